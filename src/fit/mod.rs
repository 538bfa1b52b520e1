//! What a model found.

mod builder;
mod confusion;
mod correction;
mod diagnostics;
mod evidence;
mod flag;
mod item;
mod model;
mod naming;
mod parameters;
mod predictor;
mod review;
mod table;
mod tuned;

use std::fmt;
use std::sync::Arc;

pub use builder::FitBuilder;
pub(crate) use confusion::Confusions;
pub use diagnostics::Dependence;
pub(crate) use diagnostics::{Diagnostics, Dispute};
pub use evidence::EvidenceConstants;
pub(crate) use flag::MIN_LABELS;
pub use flag::{Flag, FlagKind};
pub use item::Item;
pub use model::AnnotationModel;
pub use parameters::Parameters;
pub use predictor::Predictor;
pub(crate) use predictor::{
    Adjustment, Calibration, Competence, Completion, Footing, Form, Leads, Matrices, Rescorer,
    RowIndex, Stated, Term, Trust, WorkerMap,
};
#[cfg(feature = "serde")]
pub(crate) use predictor::{RetiredForm, RetiredScorer, Scorer, score_votes};
pub use review::Doubt;
pub use table::{Scope, Table};
pub(crate) use tuned::EVIDENCE;

use crate::settings::Settings;
use crate::{Annotations, ItemId, Matrix, StopReason, Warning};

/// The result of fitting any [`AnnotationModel`]: each item's class probabilities and, where the
/// model has them, prevalence and confusion matrices.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Auto, simulate::Simulation};
///
/// let (data, _) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Auto::new().fit(&data)?;
/// fit.warnings().iter().for_each(|warning| eprintln!("{warning}"));
/// for item in fit.items_to_review(0.9) {
///     println!("{} may be {}, at {:.2}", item.name(), item.class(), item.confidence());
/// }
/// assert_eq!(fit.probabilities().shape(), (200, 3));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
pub struct Fit {
    pub(crate) predictor: Predictor,
    pub(crate) settings: Settings,
    pub(crate) data: Annotations,
    pub(crate) probabilities: Vec<f64>,
    pub(crate) prevalence: Option<Vec<f64>>,
    pub(crate) confusion: Option<Arc<Vec<f64>>>,
    pub(crate) log_likelihood: Option<f64>,
    pub(crate) objective: Option<f64>,
    pub(crate) stop_reason: StopReason,
    pub(crate) iterations: usize,
    pub(crate) passes: usize,
    pub(crate) starts: (usize, usize),
    pub(crate) tables: Vec<Table>,
    pub(crate) diagnostics: Diagnostics,
    pub(crate) notes: Vec<String>,
    pub(crate) warnings: Vec<Warning>,
}

impl Fit {
    /// The name of the model.
    pub fn model(&self) -> &str {
        self.predictor.model()
    }

    /// What the fit keeps in order to score new labels.
    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    /// The labels that were fitted, with the names of their items, workers and classes.
    pub fn data(&self) -> &Annotations {
        &self.data
    }

    /// Each item's result, in order of first appearance.
    pub fn items(&self) -> impl ExactSizeIterator<Item = Item<'_>> + Clone {
        self.data.items().ids().map(|id| Item { fit: self, id })
    }

    /// The result for the item with this name.
    pub fn item(&self, name: &str) -> Option<Item<'_>> {
        self.data.items().id(name).map(|id| Item { fit: self, id })
    }

    /// The result for the item at this position.
    pub fn item_at(&self, index: usize) -> Option<Item<'_>> {
        (index < self.data.n_items()).then_some(Item { fit: self, id: ItemId(index as u32) })
    }

    /// The probability of each class, items × classes.
    ///
    /// Rows follow [`items`](Self::items), in order of first appearance, even if their names are
    /// numbers. Columns follow [`Annotations::classes`].
    pub fn probabilities(&self) -> Matrix<'_> {
        Matrix::with_columns(self.data.n_classes(), &self.probabilities)
    }

    /// The share of items in each class, as the model finds it from the labels. An
    /// [audit](crate::audit) gives shares that checked items bear out.
    pub fn prevalence(&self) -> Option<&[f64]> {
        self.prevalence.as_deref()
    }

    /// The log-likelihood of the labels and any gold, without the prior.
    pub fn log_likelihood(&self) -> Option<f64> {
        self.log_likelihood
    }

    /// The value of what the model maximised, such as log-likelihood plus log prior.
    pub fn objective(&self) -> Option<f64> {
        self.objective
    }

    /// Why fitting stopped.
    pub fn stop_reason(&self) -> StopReason {
        self.stop_reason
    }

    /// Whether fitting converged.
    pub fn is_converged(&self) -> bool {
        self.stop_reason.is_converged()
    }

    /// The iterations of the run that gave this result.
    pub fn n_iterations(&self) -> usize {
        self.iterations
    }

    /// The passes over the labels, in all runs: a measure of cost that needs no clock.
    pub fn n_passes(&self) -> usize {
        self.passes
    }

    /// How many starting points were tried.
    pub fn n_starts(&self) -> usize {
        self.starts.0
    }

    /// How many starting points reached the best objective.
    pub fn n_agreeing_starts(&self) -> usize {
        self.starts.1
    }

    /// The numbers that are particular to the model. Only those that its documentation lists are
    /// kept from release to release.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The numbers of one of the [`tables`](Self::tables).
    pub fn table(&self, name: &str) -> Option<&Matrix<'static>> {
        self.tables.iter().find(|table| table.name == name).map(Table::values)
    }

    /// What the model chose, and why.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What to know before trusting the result, including the data's own warnings.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn posterior(&self, item: usize) -> &[f64] {
        let n_classes = self.data.n_classes();
        &self.probabilities[item * n_classes..][..n_classes]
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit")
            .field("model", &self.model())
            .field("data", &self.data)
            .field("stop_reason", &self.stop_reason)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
