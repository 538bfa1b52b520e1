//! The workers' answers, of any kind.

use std::sync::Arc;

use super::AnyMarkings;
use crate::io::{Account, Reader, Source};
use crate::marks::MarkKind;
use crate::output::{self, Records, size};
use crate::{Annotations, Comparisons, Error, ItemData, Monitor, Result, Scheme, Ticks, Warning};

/// No more rows could be read back.
const MAX_ROWS: u64 = u32::MAX as u64 - 1;

/// Answers as they were read. Clones share their memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Answers {
    /// One label in each answer.
    Classes(Arc<Annotations>),
    /// A set of classes in each answer.
    Sets(Arc<Ticks>),
    /// Which of two things is better.
    Comparisons(Arc<Comparisons>),
    /// Spans, boxes or a transcript in each answer.
    Marks(AnyMarkings),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Classes,
    Sets,
    Comparisons,
    Marks(MarkKind),
}

impl Kind {
    /// These kinds, and every kind of marks.
    pub fn and_marks(kinds: &[Self]) -> Vec<Self> {
        kinds.iter().copied().chain(super::marks::KINDS.iter().copied().map(Self::Marks)).collect()
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Classes => "answers with one label",
            Self::Sets => "answers with several labels",
            Self::Comparisons => "comparisons",
            Self::Marks(kind) => kind.name(),
        }
    }

    pub fn served_by(self) -> &'static str {
        match self {
            Self::Classes => "every command but rank can",
            Self::Sets => {
                "aggregate, predict, convert, workers, agreement, report and evaluate can"
            }
            Self::Comparisons => "rank, workers, report and evaluate can",
            Self::Marks(_) => {
                "aggregate, convert, workers, review, agreement, report and evaluate can"
            }
        }
    }

    pub fn cannot_be_served(self) -> Error {
        let problem = format!("this command cannot serve {}", self.noun());
        Error::input(problem).with_remedy(self.served_by())
    }
}

impl Answers {
    /// A row for each answer: item, worker and label.
    ///
    /// # Errors
    /// If they are comparisons, or are counts that stand for more rows than could be read back.
    pub fn table(&self) -> Result<Records<'_>> {
        match self {
            Self::Classes(data) if data.n_labels() as u64 > MAX_ROWS => {
                Err(Error::too_large(format!("the counts stand for more than {MAX_ROWS} rows")))
            }
            Self::Classes(data) => Ok(output::labels(data)),
            Self::Sets(data) => Ok(output::ticks(data)),
            Self::Marks(data) => Ok(data.table()),
            Self::Comparisons(_) => Err(Error::unsupported("comparisons have no table of labels")),
        }
    }

    /// How many there are, as in `18 labels on 6 items from 3 workers, 3 classes`.
    pub fn size(&self) -> String {
        match self {
            Self::Classes(data) => size::of_classes(data),
            Self::Sets(data) => size::of_sets(data),
            Self::Comparisons(data) => size::of_comparisons(data),
            Self::Marks(data) => data.size(),
        }
    }

    /// The items' own data.
    pub fn item_data(&self) -> &ItemData {
        match self {
            Self::Classes(data) => data.item_data(),
            Self::Sets(data) => data.item_data(),
            Self::Comparisons(data) => data.item_data(),
            Self::Marks(data) => data.item_data(),
        }
    }

    /// What came up while they were read.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::Classes(data) => data.warnings(),
            Self::Sets(data) => data.warnings(),
            Self::Comparisons(data) => data.warnings(),
            Self::Marks(data) => data.warnings(),
        }
    }

    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Classes(_) => Kind::Classes,
            Self::Sets(_) => Kind::Sets,
            Self::Comparisons(_) => Kind::Comparisons,
            Self::Marks(data) => Kind::Marks(data.kind()),
        }
    }

    pub(super) fn classes(&self) -> Result<&Annotations> {
        match self {
            Self::Classes(data) => Ok(data),
            other => Err(other.kind().cannot_be_served()),
        }
    }

    pub(super) fn n_workers(&self) -> usize {
        match self {
            Self::Classes(data) => data.workers().len(),
            Self::Sets(data) => data.workers().len(),
            Self::Comparisons(data) => data.workers().len(),
            Self::Marks(data) => data.n_workers(),
        }
    }

    pub(super) fn extended(&self, batch: &Self) -> Result<Self> {
        match (self, batch) {
            (Self::Classes(earlier), Self::Classes(batch)) => Ok(earlier.extended(batch)?.into()),
            (Self::Sets(earlier), Self::Sets(batch)) => Ok(earlier.extended(batch)?.into()),
            (Self::Comparisons(earlier), Self::Comparisons(batch)) => {
                Ok(earlier.extended(batch)?.into())
            }
            (Self::Marks(earlier), Self::Marks(batch)) => earlier.extended(batch),
            _ => Err(Error::input(format!(
                "{} cannot be added to {}",
                batch.kind().noun(),
                self.kind().noun()
            ))),
        }
    }

    /// What is read follows any `earlier` answers, which are of this kind.
    pub(super) fn read<'a>(
        kind: Kind,
        reader: Reader,
        sources: Vec<Source<'a>>,
        earlier: Option<&Self>,
        monitor: Monitor<'a>,
    ) -> Result<(Self, Account)> {
        fn erased(read: Result<(impl Into<Answers>, Account)>) -> Result<(Answers, Account)> {
            read.map(|(data, account)| (data.into(), account))
        }
        match (kind, earlier) {
            (_, Some(Self::Classes(earlier))) => {
                erased(reader.after(earlier).read_all(sources, monitor))
            }
            (_, Some(Self::Sets(earlier))) => {
                erased(reader.read_ticks(sources, Some(earlier), monitor))
            }
            (_, Some(Self::Comparisons(earlier))) => {
                erased(reader.read_comparisons(sources, Some(earlier), monitor))
            }
            (_, Some(Self::Marks(earlier))) => {
                AnyMarkings::read(earlier.kind(), &reader, sources, Some(earlier), monitor)
            }
            (Kind::Marks(kind), None) => AnyMarkings::read(kind, &reader, sources, None, monitor),
            (Kind::Classes, None) => erased(reader.read_all(sources, monitor)),
            (Kind::Sets, None) => erased(reader.read_ticks(sources, None, monitor)),
            (Kind::Comparisons, None) => erased(reader.read_comparisons(sources, None, monitor)),
        }
    }

    /// A reader for the files that go with these answers.
    pub(super) fn side_reader(&self) -> Reader {
        let reader = match self {
            Self::Classes(data) => Reader::new().beside(data),
            Self::Sets(data) => Reader::new().scheme(Scheme::new().classes(data.classes().iter())),
            Self::Comparisons(_) | Self::Marks(_) => Reader::new(),
        };
        reader.keyed_as(self.item_data())
    }

    pub(super) fn without_workers(&self, names: &[&str]) -> Self {
        match self {
            Self::Classes(data) => data.without_workers(names).into(),
            Self::Sets(data) => data.without_workers(names).into(),
            Self::Comparisons(data) => data.without_workers(names).into(),
            Self::Marks(data) => data.without_workers(names),
        }
    }

    pub(super) fn with_item_data(&self, more: &ItemData) -> Result<Self> {
        Ok(match self {
            Self::Classes(data) => data.with_item_data(more)?.into(),
            Self::Sets(data) => data.with_item_data(more)?.into(),
            Self::Comparisons(data) => data.with_item_data(more)?.into(),
            Self::Marks(data) => data.with_item_data(more)?,
        })
    }

    pub(super) fn with_gold(self, reader: &Reader, gold: Source<'_>) -> Result<Self> {
        Ok(match self {
            Self::Classes(data) => data.with_gold(&reader.read_truth(gold)?)?.into(),
            Self::Sets(data) => data.with_gold(&reader.read_sets(gold)?)?.into(),
            Self::Marks(data) => data.with_gold(reader, gold)?,
            Self::Comparisons(mut data) => {
                reader.read_gold_order(gold, Arc::make_mut(&mut data))?;
                Self::Comparisons(data)
            }
        })
    }
}

impl From<Annotations> for Answers {
    fn from(data: Annotations) -> Self {
        Self::Classes(data.into())
    }
}

impl From<Ticks> for Answers {
    fn from(data: Ticks) -> Self {
        Self::Sets(data.into())
    }
}

impl From<Comparisons> for Answers {
    fn from(data: Comparisons) -> Self {
        Self::Comparisons(data.into())
    }
}
