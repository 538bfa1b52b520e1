//! Labels that come with their workers' confidence.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::statements::{Chance, Statement, Statements};
use super::{Annotations, AnnotationsBuilder, ItemId, named};
use crate::{Result, Warning, WarningKind};

/// What the numbers in a column of confidence mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum ConfidenceScale {
    /// From 0 to 1.
    Probability,
    /// From 0 to 100.
    Percent,
    /// The natural logarithm of a probability.
    Log,
    /// A rating from 0 to at most 10, such as one to five stars. A score s is taken as the log odds s ÷ 2.
    Score,
}

/// How the confidence was stated in earlier files, which settles what later ones leave open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stating {
    /// The column, if the user named it.
    pub column: Option<String>,
    /// By worker.
    pub scales: BTreeMap<String, ConfidenceScale>,
}

impl Stating {
    pub fn then(self, later: Self) -> Self {
        Self {
            column: later.column.or(self.column),
            scales: self.scales.into_iter().chain(later.scales).collect(),
        }
    }
}

impl AnnotationsBuilder {
    /// Adds one label, with the probability that its worker gives it of being right.
    ///
    /// [`Auto`](crate::models::Auto) learns how far each worker's confidence means anything. Other models ignore it.
    ///
    /// ```
    /// use crowdlabel::{AnnotationModel, AnnotationsBuilder, models::Auto};
    ///
    /// let mut builder = AnnotationsBuilder::default();
    /// builder.push_with_confidence("q1", "judge", "pass", 0.8)?;
    /// builder.push_with_distribution("q2", "judge", "fail", &[("pass", 0.3), ("fail", 0.7)])?;
    /// let fit = Auto::new().fit(&builder.build()?)?;
    /// assert!(fit.item("q2").is_some_and(|item| (item.confidence() - 0.7).abs() < 1e-6));
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`push`](Self::push), or if the confidence is not between 0 and 1.
    pub fn push_with_confidence(
        &mut self,
        item: &str,
        worker: &str,
        label: &str,
        confidence: f64,
    ) -> Result<()> {
        let statement = Statement::confidence(confidence)?;
        self.push(item, worker, label)?;
        self.statements.set(self.n_votes() - 1, &statement);
        Ok(())
    }

    /// Adds one label, with the probability that its worker gives each class. A class that is left out has none.
    ///
    /// # Errors
    /// As [`push`](Self::push), or if the probabilities do not sum to 1, give or take rounding.
    pub fn push_with_distribution(
        &mut self,
        item: &str,
        worker: &str,
        label: &str,
        probabilities: &[(&str, f64)],
    ) -> Result<()> {
        let (item, worker, label) =
            (named("item", item)?, named("worker", worker)?, named("label", label)?);
        let n_labels = self.vocabulary.spellings().strings().len().max(probabilities.len());
        self.statements.check_room(self.n_votes() + 1, n_labels)?;
        let statement = Statement::distribution(probabilities, |class| {
            self.vocabulary.intern(class).map(Some)
        })?;
        self.push(item, worker, label)?;
        self.statements.set(self.n_votes() - 1, &statement);
        // The label has a probability even if it was left out.
        let own = self.spellings[self.n_votes() - 1] as usize;
        self.statements.add_share(self.n_votes() - 1, own, Chance::ZERO);
        Ok(())
    }

    /// The number of a label's column among the statements. No vote need use the label.
    pub(crate) fn spelling(&mut self, label: &str) -> Result<u32> {
        self.vocabulary.intern(label)
    }

    /// The workers' names, and each vote's worker.
    #[cfg(feature = "csv")]
    pub(crate) fn vote_workers(&self) -> (&crate::intern::Strings, &[u32]) {
        (self.worker_names.strings(), &self.workers)
    }

    #[cfg(feature = "csv")]
    pub(crate) fn worker_of(&self, position: usize) -> &str {
        self.worker_names.strings().get(self.workers[position] as usize)
    }

    pub(crate) fn n_votes(&self) -> usize {
        self.workers.len()
    }
}

impl Annotations {
    /// Whether any label has a confidence or a distribution.
    pub fn has_confidence(&self) -> bool {
        self.votes.statements.has_any()
    }

    /// The stated confidence of each of the [labels on an item](Self::labels_on), as a probability. That of a
    /// label with a distribution is its own share.
    ///
    /// # Panics
    /// If the id is from larger data.
    pub fn confidences_on(&self, item: ItemId) -> impl ExactSizeIterator<Item = Option<f64>> {
        let (first, is_stated) = (self.votes.span(item.index()).start, !self.is_anonymous());
        (0..self.votes.n_labels_on(item.index()))
            .map(move |nth| is_stated.then(|| self.votes.confidence(first + nth)).flatten())
    }

    /// The same labels without their confidences and distributions.
    #[must_use]
    pub fn without_confidence(&self) -> Self {
        let mut data = self.clone();
        if !self.votes.statements.is_empty() {
            Arc::make_mut(&mut data.votes).statements = Statements::NONE;
        }
        data
    }

    /// What to say, if there is a confidence and `who` has no use for it.
    pub(crate) fn unused_confidence(&self, who: &str, remedy: &str) -> Option<Warning> {
        self.has_confidence().then(|| {
            let problem = format!("{who} ignores the confidence that the workers stated");
            Warning::new(WarningKind::UnusedInput, problem).with_remedy(remedy)
        })
    }
}
