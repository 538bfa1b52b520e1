//! Answers and fits that are spans, boxes or transcripts, whichever they are.

use std::io::{Read, Write};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::job::Job;
use super::outcome::Finding;
use super::{Answers, Fitted, Input};
use crate::io::{Account, Readable, Reader, Source};
use crate::marks::{
    BoundingBox, Mark, MarkAgreement, MarkFit, MarkKind, MarkScores, Markings, Span, Word,
};
use crate::output::{self, Presentation, Records};
use crate::text::grouped_count as count;
use crate::{Error, ItemData, Monitor, Result, Warning, saved};

/// Declares everything that has a case for each kind of mark. The rest of this file is written once for all.
macro_rules! kinds {
    ($dollar:tt $($kind:ident: $mark:ty),*) => {
        /// [`Markings`] of any kind.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum AnyMarkings {
            $(#[doc = concat!("Of [`", stringify!($mark), "`]s.")] $kind(Arc<Markings<$mark>>),)*
        }

        /// A [`MarkFit`] of any kind.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum AnyMarkFit {
            $(#[doc = concat!("Of [`", stringify!($mark), "`]s.")] $kind(Arc<MarkFit<$mark>>),)*
        }

        pub(super) const KINDS: &[MarkKind] = &[$(MarkKind::$kind),*];

        /// Evaluates an expression with what either enum holds, or with the type `M` of a kind.
        macro_rules! each {
            ($dollar enum:ident::$dollar it:ident = $dollar value:expr => $dollar body:expr) => {
                match $dollar value { $($dollar enum::$kind($dollar it) => $dollar body,)* }
            };
            (type $dollar m:ident = $dollar value:expr => $dollar body:expr) => {
                match $dollar value { $(MarkKind::$kind => { type $dollar m = $mark; $dollar body })* }
            };
        }

        $(
            impl Erased for $mark {
                fn markings(data: Arc<Markings<Self>>) -> AnyMarkings {
                    AnyMarkings::$kind(data)
                }

                fn fit(fit: Arc<MarkFit<Self>>) -> AnyMarkFit {
                    AnyMarkFit::$kind(fit)
                }

                fn markings_in(any: &AnyMarkings) -> Option<&Markings<Self>> {
                    if let AnyMarkings::$kind(data) = any { Some(data) } else { None }
                }
            }

            impl From<Markings<$mark>> for Answers {
                fn from(data: Markings<$mark>) -> Self {
                    Self::Marks(AnyMarkings::$kind(data.into()))
                }
            }

            impl From<MarkFit<$mark>> for Fitted {
                fn from(fit: MarkFit<$mark>) -> Self {
                    Self::Marks(AnyMarkFit::$kind(fit.into()))
                }
            }

            impl From<Markings<$mark>> for Input {
                fn from(data: Markings<$mark>) -> Self {
                    Answers::from(data).into()
                }
            }

            impl From<MarkFit<$mark>> for Input {
                fn from(fit: MarkFit<$mark>) -> Self {
                    Fitted::from(fit).into()
                }
            }
        )*
    };
}

kinds!($ Spans: Span, Boxes: BoundingBox, Transcripts: Word);

trait Erased: Readable + Serialize + DeserializeOwned {
    fn markings(data: Arc<Markings<Self>>) -> AnyMarkings;
    fn fit(fit: Arc<MarkFit<Self>>) -> AnyMarkFit;
    fn markings_in(any: &AnyMarkings) -> Option<&Markings<Self>>;
}

fn kind_of<M: Mark>(_: &Markings<M>) -> MarkKind {
    M::KIND
}

impl AnyMarkings {
    /// What the marks are.
    pub fn kind(&self) -> MarkKind {
        each!(Self::data = self => kind_of(data))
    }

    pub(super) fn read<'a>(
        kind: MarkKind,
        reader: &Reader,
        sources: Vec<Source<'a>>,
        earlier: Option<&Self>,
        monitor: Monitor<'a>,
    ) -> Result<(Answers, Account)> {
        each!(type M = kind => {
            let (data, account) = reader.read_markings(sources, earlier.and_then(M::markings_in), monitor)?;
            Ok((data.into(), account))
        })
    }

    pub(super) fn table(&self) -> Records<'_> {
        each!(Self::data = self => output::markings(data))
    }

    pub(super) fn size(&self) -> String {
        each!(Self::data = self => output::size::of_marks(data))
    }

    pub(super) fn item_data(&self) -> &ItemData {
        each!(Self::data = self => data.item_data())
    }

    pub(super) fn warnings(&self) -> &[Warning] {
        each!(Self::data = self => data.warnings())
    }

    pub(super) fn n_workers(&self) -> usize {
        each!(Self::data = self => data.workers().len())
    }

    pub(super) fn extended(&self, batch: &Self) -> Result<Answers> {
        let other_kind =
            || Error::input(format!("{} cannot be added to {}", batch.kind(), self.kind()));
        each!(Self::data = self => Ok(data.extended(Erased::markings_in(batch).ok_or_else(other_kind)?)?.into()))
    }

    pub(super) fn without_workers(&self, names: &[&str]) -> Answers {
        each!(Self::data = self => data.without_workers(names).into())
    }

    pub(super) fn with_item_data(&self, more: &ItemData) -> Result<Answers> {
        each!(Self::data = self => Ok(data.with_item_data(more)?.into()))
    }

    pub(super) fn with_gold(&self, reader: &Reader, gold: Source<'_>) -> Result<Answers> {
        each!(Self::data = self => Ok(data.with_gold(&reader.read_known_marks(gold)?)?.into()))
    }

    pub(super) fn fit(&self, monitor: Monitor<'_>) -> Result<Fitted> {
        each!(Self::data = self => Ok(Fitted::Marks(Erased::fit(MarkFit::monitored(data, monitor)?.into()))))
    }

    pub(super) fn agreement(&self) -> MarkAgreement {
        each!(Self::data = self => MarkAgreement::of(data))
    }
}

impl AnyMarkFit {
    /// The answers that were fitted.
    pub fn data(&self) -> AnyMarkings {
        each!(Self::fit = self => Erased::markings(Arc::clone(&fit.data)))
    }

    /// The kind of marks that a saved file holds, if it holds such.
    pub(super) fn kind_in(saved: saved::Kind) -> Option<MarkKind> {
        KINDS.iter().copied().find(|&kind| saved::Kind::of_marks(kind) == saved)
    }

    pub(super) fn read_from(kind: MarkKind, reader: impl Read) -> Result<Fitted> {
        each!(type M = kind => Ok(MarkFit::<M>::read_from(reader)?.into()))
    }

    pub(super) fn write_to(&self, writer: impl Write) -> Result<()> {
        each!(Self::fit = self => fit.write_to(writer))
    }

    pub(super) fn table(&self) -> Records<'_> {
        each!(Self::fit = self => output::marks(fit))
    }

    pub(super) fn workers(&self) -> Records<'_> {
        each!(Self::fit = self => output::markers(fit))
    }

    pub(super) fn warnings(&self) -> &[Warning] {
        each!(Self::fit = self => fit.warnings())
    }

    pub(super) fn add_item_data(&mut self, more: &ItemData) -> Result<()> {
        each!(Self::fit = self => Arc::make_mut(fit).data = fit.data.with_item_data(more)?.into());
        Ok(())
    }

    pub(super) fn mean_confidence(&self) -> f64 {
        each!(Self::fit = self => fit.items().map(|item| item.confidence()).sum::<f64>() / fit.items().len() as f64)
    }

    pub(super) fn n_to_review(&self, confidence: f64) -> usize {
        each!(Self::fit = self => fit.items_to_review(confidence).len())
    }

    pub(super) fn page(
        &self,
        report: &output::Report,
        monitor: Monitor<'_>,
    ) -> Result<output::Page> {
        each!(Self::fit = self => report.page(&**fit, monitor))
    }

    /// The table of at most `limit` items that are below this confidence.
    pub(super) fn review(&self, confidence: f64, limit: usize, job: &mut Job<'_>) -> Finding {
        each!(Self::fit = self => {
            let n_doubtful = fit.items_to_review(confidence).len();
            job.note(format!("{n_doubtful} of {} have a confidence below {confidence}", count(fit.items().len(), "item")));
            Finding::shown((Arc::clone(fit), confidence, limit), |(fit, confidence, limit)| {
                let mut items = fit.items_to_review(*confidence);
                items.truncate(*limit);
                output::marked_items(fit, items).into()
            })
        })
    }

    pub(super) fn evaluate(&self, reader: &Reader, truth: Source<'_>) -> Result<Finding> {
        each!(Self::fit = self => Ok(shown(fit.evaluate(&reader.read_known_marks(truth)?)?)))
    }

    /// As [`evaluate`](Self::evaluate), for a result in a file.
    pub(super) fn evaluate_file(
        kind: MarkKind,
        reader: &Reader,
        [result, truth]: [Source<'_>; 2],
    ) -> Result<Finding> {
        each!(type M = kind => Ok(shown(MarkScores::of::<M>(&reader.read_known_marks(result)?, &reader.read_known_marks(truth)?)?)))
    }
}

fn shown(scores: MarkScores) -> Finding {
    Finding::shown(scores, |scores| Presentation::measures(output::mark_scores(scores)))
}
