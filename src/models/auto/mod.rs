mod account;
mod constants;
mod damping;
mod design;
mod estimate;
mod expectation;
mod gold;
mod maximization;
mod prevalence;
mod redundancy;
mod tallies;
mod trust;
mod tuned;
#[cfg(feature = "tuning")]
pub mod tuning;

use constants::Constants;
use design::Design;
use estimate::Estimate;
use tuned::TUNED;

use super::settings;
use crate::fit::{Competence, Completion, EVIDENCE, EvidenceConstants, Form, RowIndex, Stated};
use crate::fitting::Options;
use crate::fitting::dependence::{Copies, Rules};
use crate::numeric::memory;
use crate::settings::Limits;
use crate::{
    AnnotationModel, Annotations, Dependence, Fit, FitBuilder, Matrix, Monitor, Result, Scope,
};

const LIMITS: Limits = Limits { max_iterations: 500, tolerance: 3e-4 };
/// Those that score items outside EM: the vote, the posteriors, and the answer.
const OTHER_PASSES: usize = 3;

/// The model to use unless you have a reason for another. It needs no truth and no tuning,
/// and its confidence allows for workers who err together.
///
/// It is a hierarchical form of MACE. Each worker knows the class of a share of the items, and
/// guesses the rest by a habit of their own. Both are drawn from what the whole crowd is like. Copies
/// of a worker, and a worker's repeats of a label, count once. The probabilities are then softened as
/// far as the labels repeat each other's errors, which [`Fit::dependence`] reports.
///
/// If labels come with their workers' [confidence](crate::AnnotationsBuilder::push_with_confidence), a surer label counts
/// for more, as far as that worker's confidence proves to mean anything.
///
/// It warns with [`NeedsChecking`](crate::WarningKind::NeedsChecking) when the answer is far from the
/// labels. EM stops when the number of labels that each worker is expected to have known moves by less
/// than `tolerance` (0.0003) of all the labels, or after 500 rounds.
///
/// The confusion matrices count each worker's labels against the final probabilities, and are left out
/// where they would be large and mostly empty. The table `worth` gives how many independent labels
/// 1, 2 … 100 labels are worth. `original` gives, for each worker, the position of the one that they
/// count as.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Auto, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Auto::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
///
#[doc = include_str!("method.md")]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Auto(Options);

settings!(Auto, "auto", [init, max_iterations, tolerance]);

impl AnnotationModel for Auto {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        self.fit_with(data, &EVIDENCE, monitor)
    }
}

impl Auto {
    fn fit_with(
        &self,
        data: &Annotations,
        evidence: &EvidenceConstants,
        monitor: Monitor<'_>,
    ) -> Result<Fit> {
        let limits = self.0.settings.limits(LIMITS)?;
        let start = self.0.start(data)?;
        start.require_item_level()?;
        data.require_labels()?;
        monitor.iteration(0, limits.max_iterations)?;
        check_memory(data)?;

        // The model sees only labels that name a class, and only the items that have some.
        let is_classified = |item| data.is_classified(item);
        let classified = data.selected_if(is_classified).classes_only();
        if data.n_classes() == 1 || classified.n_items() == 0 || !classified.has_evidence() {
            let (form, probabilities, basis) = if data.has_confidence() {
                let form = Form::Stated(Stated::of(data));
                let probabilities = form.probabilities(data)?;
                (form, probabilities, "stated confidence as it is")
            } else {
                (Form::Vote, data.all_vote_shares()?, "vote")
            };
            return Fit::learned_with_confidence(Self::NAME, &self.0.settings, data, probabilities)
                .note(format!("used the {basis}, since there is nothing to compare"))
                .predicts_by(form, None)
                .build_with(evidence);
        }
        let copies = Copies::find(&classified);
        let originals = &copies.originals;
        let counted = data.merged(originals);
        let is_all =
            classified.n_items() == data.n_items() && classified.n_answers() == data.n_answers();
        let classified = if is_all { counted.clone() } else { classified.merged(originals) };

        let design = Design::new(&classified, Rules::find);
        let start = start.selected_if(data, is_classified);
        let mut estimate = Estimate::new(&design, &start, &TUNED, limits, monitor)?;
        let dependence =
            Dependence { redundancy: estimate.redundancy, copies: Dependence::groups(originals) };
        let mut notes = Vec::from_iter(account::on_rules(&design));
        drop(design);
        if classified.has_confidence() {
            let trust = trust::learn(&estimate.competence, &classified, evidence);
            notes.push(trust::note(&trust));
            estimate.competence.trust = Some(trust);
        }

        let form = seated(estimate.competence, originals);
        let (form, probabilities) = completed(form, &estimate.class_shares, &counted)?;
        let warning = account::warning(&counted, &probabilities, &dependence);
        let confusion = tallies::confusion(&counted, &probabilities, originals);
        let fit = Fit::learned_with_confidence(Self::NAME, &self.0.settings, data, probabilities)
            .prevalence(estimate.class_shares)
            .predicts_by(form, Some(originals.clone()))
            .stopped(estimate.stop_reason, estimate.n_rounds, estimate.n_rounds + OTHER_PASSES)
            .warnings(copies.warning(data))
            .warnings(warning);
        let fit = confusion.into_iter().fold(fit, FitBuilder::confusion);
        let notes = notes.into_iter().chain(account::left_out(data, &counted));
        let fit = notes.fold(fit, FitBuilder::note);
        with_tables(fit, data, &dependence, originals).dependence(dependence).build_with(evidence)
    }
}

/// A copy takes the seat of its original.
fn seated(competence: Competence, originals: &[usize]) -> Form {
    let seats = originals.iter().map(|&original| original as u32).collect();
    let seats = RowIndex::new(seats, originals.len() as u32);
    Form::Indexed(seats, Form::Competence(competence.into()).into())
}

/// Extends the form to external labels and to items without labels, and scores every item.
fn completed(form: Form, prevalence: &[f64], data: &Annotations) -> Result<(Form, Vec<f64>)> {
    let mut external_logs = Vec::new();
    if data.n_answers() > data.n_classes() {
        external_logs = tallies::external_logs(data, &form.probabilities(data)?);
    }
    let completion = Completion { prevalence: prevalence.to_vec(), external_logs };
    let form = Form::Completed(completion, form.into());
    let probabilities = form.probabilities(data)?;
    Ok((form, probabilities))
}

/// The dependence as numbers, which is how a summary shows it.
fn with_tables(
    fit: FitBuilder,
    data: &Annotations,
    dependence: &Dependence,
    originals: &[usize],
) -> FitBuilder {
    let column = |values: Vec<f64>| Matrix::with_columns(1, values);
    let scope = if data.is_anonymous() { Scope::Fit } else { Scope::Worker };
    fit.table("worth", Scope::Fit, column((1..=100).map(|n| dependence.worth(n)).collect())).table(
        "original",
        scope,
        column(originals.iter().map(|&at| at as f64).collect()),
    )
}

fn check_memory(data: &Annotations) -> Result<()> {
    let result = data.n_items() as f64 * data.n_classes() as f64;
    memory::check(
        2.0 * result + data.votes.len() as f64 + 3.0 * tallies::n_reported_values(data),
        || format!("the auto model for {}", data.size()),
        || "split the items".to_owned(),
    )
}
