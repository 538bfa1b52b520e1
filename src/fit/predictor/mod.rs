//! What a fit keeps in order to score new labels.

mod adjustment;
mod competence;
mod completion;
mod form;
mod leads;
mod rescorer;
#[cfg(feature = "serde")]
mod retired;
mod row_index;
mod scorer;
mod stated;
mod terms;
mod worker_map;

use std::fmt;
use std::sync::OnceLock;

pub(crate) use adjustment::{Adjustment, Footing, Term};
pub(crate) use competence::{Calibration, Competence, Trust};
pub(crate) use completion::Completion;
pub(crate) use form::{Form, Matrices};
pub(crate) use leads::Leads;
pub(crate) use rescorer::Rescorer;
pub(crate) use row_index::RowIndex;
pub(crate) use stated::Stated;
pub(crate) use worker_map::WorkerMap;
#[cfg(feature = "serde")]
pub(crate) use {
    retired::{RetiredForm, RetiredScorer},
    scorer::{Scorer, score_votes},
};

use crate::{
    Annotations, ClassId, Error, Fit, Monitor, Names, Result, Scheme, Warning, WarningKind,
    WorkerId, text,
};

/// Scores new labels with what a [`Fit`] learned. It holds neither the fit's items nor its labels,
/// so it is quick to load and to clone. A prediction takes the same time however many workers it knows.
///
/// ```
/// use crowdlabel::{AnnotationModel, Annotations, models::DawidSkene, simulate::Simulation};
///
/// let (data, _) = Simulation::new().crowd()?.annotations()?;
/// let predictor = DawidSkene::new().fit(&data)?.predictor().clone();
/// let batch = Annotations::from_triples([("new", "w1", "2"), ("new", "w2", "2")])?;
/// assert_eq!(predictor.predict(&batch)?.item("new").map(|item| item.class()), Some("2"));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "predict")]
pub struct Predictor {
    pub(crate) model: String,
    /// The fit's workers, classes and labels, with no item.
    pub(crate) terms: Annotations,
    /// `None` if the model cannot predict.
    pub(crate) form: Option<Form>,
    /// For each worker, the one that they count as. With it, repeats also count once.
    pub(crate) originals: Option<Vec<usize>>,
    /// The classes and labels of batches and their results, if they are not the fit's own.
    restated: Option<Annotations>,
    /// The form with one more worker, who is average. It is made when a batch first has someone new.
    with_stranger: OnceLock<Form>,
}

impl Predictor {
    pub(crate) fn new(model: String, data: &Annotations) -> Self {
        let mut terms = data.without_items();
        terms.item_data = data.item_data.outline();
        Self {
            model,
            terms,
            form: None,
            originals: None,
            restated: None,
            with_stranger: OnceLock::new(),
        }
    }

    /// The name of the model.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The workers whom it knows.
    pub fn workers(&self) -> &Names<WorkerId> {
        self.terms.workers()
    }

    /// The classes of its results, in order.
    pub fn classes(&self) -> &Names<ClassId> {
        self.restated.as_ref().unwrap_or(&self.terms).classes()
    }

    /// Those classes, and then the external labels.
    pub(crate) fn label_names(&self) -> &Names<crate::LabelId> {
        self.restated.as_ref().unwrap_or(&self.terms).label_names()
    }

    /// The columns that named the fit's items, and those that it kept. Give them to
    /// [`Reader::keyed_as`](crate::io::Reader::keyed_as), so that a batch is read alike.
    pub fn item_columns(&self) -> &crate::ItemData {
        self.terms.item_data()
    }

    /// Whether it only counts the labels.
    pub(crate) fn is_vote(&self) -> bool {
        matches!(self.form, Some(Form::Vote))
    }

    /// A scheme that gives a batch the classes and labels that this predictor takes.
    pub fn scheme(&self) -> Scheme {
        Scheme { is_for_prediction: true, ..self.restated.as_ref().unwrap_or(&self.terms).scheme() }
    }

    /// Scores a batch, and learns nothing from it. Workers are matched by name, and new ones are
    /// taken to be average.
    ///
    /// # Errors
    /// If the model cannot predict, or the batch has a label that the fit does not know, or
    /// [classifiers](Annotations::with_probabilities) other than the fit's.
    pub fn predict(&self, batch: &Annotations) -> Result<Fit> {
        self.predict_monitored(batch, Monitor::default())
    }

    /// As [`predict`](Self::predict), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn predict_monitored(&self, batch: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        self.terms.require_comparable_names(batch, "typed::Predictor::predict")?;
        let batch = &batch.checked_as_gold();
        match &self.restated {
            Some(restated) => self.predict_restated(&batch.conformed(restated)?, monitor),
            None => self.predict_conformed(&batch.conformed(&self.terms)?, monitor),
        }
    }

    fn predict_conformed(&self, batch: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let form = self.form.as_ref().ok_or_else(|| {
            Error::unsupported(format!("the {} model cannot predict", self.model))
                .with_remedy("update it with the new labels, or use auto")
        })?;
        let lacks_classifiers = match_classifiers(form, batch)?;
        let worker_map = WorkerMap::new(&self.terms, batch);
        let warning = if self.is_vote() || self.terms.workers().is_empty() {
            None
        } else {
            worker_map.warning(batch)
        };
        let unused = batch
            .unused_confidence("this fit", "to use it, fit the model auto to labels that have it");
        let unused = unused.filter(|_| !form.reads_confidence());
        let form = self.for_workers(form, &worker_map)?;
        let originals = self.originals.as_ref().map(|originals| worker_map.originals(originals));
        let counted = originals.as_ref().map_or_else(|| batch.clone(), |ones| batch.merged(ones));

        let mut result =
            Fit::builder(&self.model, batch, form.probabilities_monitored(&counted, monitor)?);
        if let Form::Matrices(matrices) = &form
            && matrices.n_subtypes == 1
        {
            result.0.prevalence = Some(matrices.prevalence.clone());
            result.0.confusion = Some(matrices.confusion.clone());
        } else if let Form::Indexed(_, inner) = &form
            && let Form::Sparse { prevalence, .. } = &**inner
        {
            result.0.prevalence = Some(prevalence.clone());
        }
        result
            .predicts_by(form, originals)
            .warnings([warning, lacks_classifiers, unused].into_iter().flatten())
            .assemble()
    }

    /// Our `form` for the workers of a batch, in a time that does not grow with the workers that we know.
    fn for_workers(&self, form: &Form, worker_map: &WorkerMap) -> Result<Form> {
        if !worker_map.has_strangers() {
            return form.for_workers(worker_map);
        }
        let with_stranger = match self.with_stranger.get() {
            Some(known) => known,
            None => {
                let made = form.for_workers(&WorkerMap::with_stranger(&self.terms))?;
                self.with_stranger.get_or_init(|| made)
            }
        };
        with_stranger.for_workers(&worker_map.onto_stranger())
    }

    /// Checks the numbers against the workers, classes and labels.
    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self) -> Result<()> {
        let n_workers = self.terms.n_workers();
        let is_sound = |originals: &Vec<usize>| {
            originals.len() == n_workers && originals.iter().all(|&worker| worker < n_workers)
        };
        if self.originals.iter().all(is_sound)
            && self.form.iter().all(|form| form.suits(&self.terms, n_workers))
        {
            return Ok(());
        }
        Err(Error::input("the predictor does not suit its workers and classes"))
    }
}

/// A batch may come without the fit's classifiers, which draws a warning.
fn match_classifiers(form: &Form, batch: &Annotations) -> Result<Option<Warning>> {
    let n_fitted = form.n_classifiers();
    let n_given = batch.n_classifiers();
    let problem = format!(
        "the fit weighs {}, and the batch has {n_given}",
        text::count(n_fitted, "classifier")
    );
    match n_given {
        _ if n_given == n_fitted => Ok(None),
        0 => Ok(Some(
            Warning::new(WarningKind::SuspectInput, problem)
                .with_remedy("give the batch's `probabilities`"),
        )),
        _ => Err(Error::setting(problem)
            .with_remedy("give the same `probabilities` as to the fit, or fit again")),
    }
}

impl fmt::Debug for Predictor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictor")
            .field("model", &self.model)
            .field("workers", self.terms.workers())
            .field("classes", self.terms.classes())
            .finish_non_exhaustive()
    }
}
