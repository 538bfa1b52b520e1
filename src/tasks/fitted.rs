//! The result for any kind of answer.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use super::answers::Kind;
use super::job::Job;
use super::{Answers, AnyMarkFit};
use crate::multilabel::SetFit;
use crate::output::{self, Page, Records, Report};
use crate::ranking::{Ranker, Ranking};
use crate::text::{self, grouped_count};
use crate::{Fit, ItemData, Monitor, Result, Warning, saved};

/// The confidence at which an item is settled, unless the user says otherwise.
pub(super) const SETTLED: f64 = 0.9;

/// A fit of any kind. Clones share their memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fitted {
    /// One class for each item.
    Classes(Arc<Fit>),
    /// A set of classes for each item.
    Sets(Arc<SetFit>),
    /// A score for each thing.
    Ranking(Arc<Ranking>),
    /// Spans, boxes or a transcript for each item.
    Marks(AnyMarkFit),
}

impl Fitted {
    /// Opens a saved fit, as the kind that it names.
    ///
    /// # Errors
    /// As [`Fit::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        saved::with_file(path.as_ref(), Self::read_from)
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let (kind, reader) = saved::identify(reader)?;
        if let Some(kind) = AnyMarkFit::kind_in(kind) {
            return AnyMarkFit::read_from(kind, reader);
        }
        Ok(match kind {
            saved::Kind::SETS => SetFit::read_from(reader)?.into(),
            saved::Kind::RANKING => Ranking::read_from(reader)?.into(),
            _ => Fit::read_from(reader)?.into(),
        })
    }

    /// Saves it, as [`Fit::save`] does.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        saved::replace(path.as_ref(), |writer| self.write_to(writer))
    }

    /// Writes what [`save`](Self::save) does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, writer: impl Write) -> Result<()> {
        match self {
            Self::Classes(fit) => fit.write_to(writer),
            Self::Sets(fit) => fit.write_to(writer),
            Self::Ranking(ranking) => ranking.write_to(writer),
            Self::Marks(fit) => fit.write_to(writer),
        }
    }

    /// A row for each item.
    pub fn table(&self) -> Records<'_> {
        match self {
            Self::Classes(fit) => output::items(fit),
            Self::Sets(fit) => output::sets(fit),
            Self::Ranking(ranking) => output::ranking(ranking),
            Self::Marks(fit) => fit.table(),
        }
    }

    /// The answers that were fitted.
    pub fn answers(&self) -> Answers {
        match self {
            Self::Classes(fit) => fit.data().clone().into(),
            Self::Sets(fit) => fit.data().clone().into(),
            Self::Ranking(ranking) => ranking.data().clone().into(),
            Self::Marks(fit) => Answers::Marks(fit.data()),
        }
    }

    /// What to know before trusting the result.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::Classes(fit) => fit.warnings(),
            Self::Sets(fit) => fit.warnings(),
            Self::Ranking(ranking) => ranking.warnings(),
            Self::Marks(fit) => fit.warnings(),
        }
    }

    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Classes(_) => Kind::Classes,
            Self::Sets(_) => Kind::Sets,
            Self::Ranking(_) => Kind::Comparisons,
            Self::Marks(fit) => Kind::Marks(fit.data().kind()),
        }
    }

    pub(super) fn classes(&self) -> Result<&Fit> {
        match self {
            Self::Classes(fit) => Ok(fit),
            other => Err(other.kind().cannot_be_served()),
        }
    }

    pub(super) fn into_classes(self) -> Result<Arc<Fit>> {
        match self {
            Self::Classes(fit) => Ok(fit),
            other => Err(other.kind().cannot_be_served()),
        }
    }

    /// The settings of an earlier ranking, or else the defaults.
    pub(super) fn ranker_after(earlier: Option<&Self>) -> Ranker {
        match earlier {
            Some(Self::Ranking(earlier)) => earlier.ranker().clone(),
            _ => Ranker::new(),
        }
    }

    /// No model reads the items' own data, so it can change without a new fit.
    pub(super) fn add_item_data(&mut self, more: &ItemData) -> Result<()> {
        match self {
            Self::Classes(fit) => Arc::make_mut(fit).data = fit.data.with_item_data(more)?,
            Self::Sets(fit) => Arc::make_mut(fit).data = fit.data.with_item_data(more)?,
            Self::Ranking(fit) => Arc::make_mut(fit).data = fit.data.with_item_data(more)?,
            Self::Marks(fit) => fit.add_item_data(more)?,
        }
        Ok(())
    }

    /// Says how sure the result is, and what to do about the rest.
    pub(super) fn sum_up(&self, job: &mut Job<'_>) {
        let (mean, n_doubtful) = match self {
            Self::Classes(fit) if fit.items().len() > 0 => (
                fit.mean_confidence(),
                fit.items().filter(|item| !item.is_settled(SETTLED)).count(),
            ),
            Self::Marks(fit) => (fit.mean_confidence(), fit.n_to_review(SETTLED)),
            _ => return,
        };
        let mut line = format!("the mean confidence is {mean:.2}");
        if n_doubtful > 0 {
            line += &format!(
                "; the command review lists the {} below {SETTLED}",
                grouped_count(n_doubtful, "item")
            );
        }
        job.note(line);
    }

    pub(super) fn page(&self, report: &Report, monitor: Monitor<'_>) -> Result<Page> {
        match self {
            Self::Classes(fit) => report.page(&**fit, monitor),
            Self::Sets(fit) => report.page(&**fit, monitor),
            Self::Ranking(ranking) => report.page(&**ranking, monitor),
            Self::Marks(fit) => fit.page(report, monitor),
        }
    }

    /// Says what the model did beyond the usual, and what to beware of.
    pub(super) fn announce(&self, job: &mut Job<'_>) {
        match self {
            Self::Classes(fit) => announce_classes(fit, job),
            Self::Sets(fit) => announce_sets(fit, job),
            Self::Ranking(ranking) => announce_ranking(ranking, job),
            Self::Marks(_) => {}
        }
        job.warn_of(self.warnings());
    }
}

fn announce_classes(fit: &Fit, job: &mut Job<'_>) {
    // Whoever chose a model with an objective will want to know how its search went.
    if let Some(objective) = fit.objective() {
        let mut line = format!("the {} model reached an objective of {objective:.2}", fit.model());
        if fit.n_iterations() > 0 && fit.is_converged() {
            line +=
                &format!(", and converged in {}", grouped_count(fit.n_iterations(), "iteration"));
        }
        if fit.n_starts() > 1 {
            line += &format!("; {} of {} starts agree", fit.n_agreeing_starts(), fit.n_starts());
        }
        job.note(line);
    }
    job.note_all(fit.notes());
}

fn announce_sets(fit: &SetFit, job: &mut Job<'_>) {
    if fit.is_hedged() {
        job.note(
            "each item seems to have just one class, and workers seem to tick several to hedge",
        );
    }
}

fn announce_ranking(ranking: &Ranking, job: &mut Job<'_>) {
    if ranking.n_whole_rankings() > 0 {
        let rankings = grouped_count(ranking.n_whole_rankings(), "whole ranking");
        job.note(format!(
            "the pairs seem to come from {rankings}, and the intervals allow for that"
        ));
    }
    if let Some(effect) = ranking.control_effect() {
        let digits = (2.0 - effect.abs().log10().floor()).clamp(0.0, 12.0) as usize;
        job.note(format!(
            "each unit of `control` is worth {effect:.digits$} points to whichever thing is shown first; the scores are corrected for that"
        ));
    }
    let flagged = Vec::from_iter(ranking.judges().filter_map(|(name, judge)| {
        Some(format!("{} ({})", text::quote(name), judge.flags().first()?.kind()))
    }));
    if !flagged.is_empty() {
        let workers = grouped_count(ranking.data().workers().len(), "worker");
        job.note(format!("flagged {} of {workers}: {}", flagged.len(), text::abridge(flagged)));
    }
}

impl From<Fit> for Fitted {
    fn from(fit: Fit) -> Self {
        Self::Classes(fit.into())
    }
}

impl From<SetFit> for Fitted {
    fn from(fit: SetFit) -> Self {
        Self::Sets(fit.into())
    }
}

impl From<Ranking> for Fitted {
    fn from(ranking: Ranking) -> Self {
        Self::Ranking(ranking.into())
    }
}
