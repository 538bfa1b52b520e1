//! Saving the results for other kinds of answer: rankings, and sets of classes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::envelope::{self, Kind, SectionWriter, damaged};
use super::file::{expanded, replace, with_file};
use super::format2;
use super::sections::{LabelsSection, PredictorSection};
use crate::data::batches::Batches;
use crate::data::comparisons::{Comparison, checked_count};
use crate::data::ticks::{Set, SetAnswers};
use crate::data::votes::{MAX_VOTES, Votes};
use crate::intern::Interner;
use crate::multilabel::{self, SetFit};
use crate::ranking::{self, Ranking};
use crate::{Annotations, Comparisons, ItemData, Predictor, Result, Ticks};

macro_rules! files {
    ($type:ty) => {
        impl $type {
            /// Saves it with its data, as [`Fit::save`](crate::Fit::save) does.
            ///
            /// # Errors
            /// If the file cannot be written.
            pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
                replace(path.as_ref(), |writer| self.write_to(writer))
            }

            /// Opens what was saved.
            ///
            /// # Errors
            /// As [`Fit::load`](crate::Fit::load).
            pub fn load(path: impl AsRef<Path>) -> Result<Self> {
                with_file(path.as_ref(), Self::read_from)
            }
        }
    };
}

files!(Ranking);
files!(SetFit);

#[derive(Serialize, Deserialize)]
pub(super) struct ComparisonsSection<'a> {
    pub things: Vec<Cow<'a, str>>,
    pub workers: Vec<Cow<'a, str>>,
    pub rows: Cow<'a, [Comparison]>,
    pub controls: Cow<'a, [f64]>,
    pub gold: Cow<'a, [[u32; 2]]>,
    pub counts: Cow<'a, [f64]>,
    pub cluster_names: Vec<Cow<'a, str>>,
    pub clusters: Cow<'a, [Option<u32>]>,
    pub batches: Cow<'a, Batches>,
    #[serde(default)]
    pub item_data: ItemData,
}

impl Ranking {
    /// Writes what [`save`](Self::save) does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, writer: impl Write) -> Result<()> {
        let data = &self.data;
        let comparisons = ComparisonsSection {
            things: data.things().map(Cow::from).collect(),
            workers: data.workers().map(Cow::from).collect(),
            rows: data.rows.as_slice().into(),
            controls: data.controls.as_slice().into(),
            gold: data.gold.as_slice().into(),
            counts: data.counts.as_slice().into(),
            cluster_names: data.cluster_names.strings().iter().map(Cow::from).collect(),
            clusters: data.clusters.as_slice().into(),
            batches: Cow::Borrowed(&data.batches),
            item_data: data.item_data.clone(),
        };
        let mut sections = SectionWriter::begin(writer, Kind::RANKING)?;
        sections.write("comparisons", &comparisons)?;
        sections.write("result", &self.found)?;
        sections.finish()
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let mut sections = envelope::open_sections(expanded(reader)?, Kind::RANKING)?;
        let saved: ComparisonsSection<'_> =
            sections.read::<format2::Comparisons, _>("comparisons")?;
        let found: ranking::Found = sections.read::<format2::Standings, _>("result")?;
        sections.finish()?;
        let data = Comparisons {
            things: Interner::from_iter(saved.things),
            workers: Interner::from_iter(saved.workers),
            rows: saved.rows.into(),
            controls: saved.controls.into(),
            counts: saved.counts.into(),
            cluster_names: Interner::from_iter(saved.cluster_names),
            clusters: saved.clusters.into(),
            batches: saved.batches.into_owned(),
            gold: saved.gold.into(),
            item_data: saved.item_data,
            warnings: Vec::new(),
        };
        let pairs = data.rows.iter().map(|row| &row.things).chain(&data.gold);
        let is_sound = pairs.flatten().all(|&thing| (thing as usize) < data.things().len())
            && data.rows.iter().all(|row| (row.worker as usize) < data.workers().len())
            && [0, data.rows.len()].contains(&data.controls.len())
            && data.counts.len().max(data.clusters.len()) <= data.rows.len()
            && data.counts.iter().all(|&count| checked_count(count).is_ok())
            && data
                .clusters
                .iter()
                .flatten()
                .all(|&it| (it as usize) < data.cluster_names.strings().len());
        is_sound
            .then_some(Self { data, found })
            .ok_or_else(|| damaged("its parts contradict each other"))
    }
}

#[derive(Serialize, Deserialize)]
struct AnswersSection<'a> {
    answers_per_item: Vec<u32>,
    answer_workers: Cow<'a, [u32]>,
    /// Positions in `sets`.
    answer_sets: Cow<'a, [u32]>,
    sets: Cow<'a, [Set]>,
}

impl<'a> AnswersSection<'a> {
    fn new(SetAnswers { votes, sets }: &'a SetAnswers) -> Self {
        Self {
            answers_per_item: (0..votes.n_items())
                .map(|item| votes.span(item).len() as u32)
                .collect(),
            answer_workers: Cow::from(&votes.workers),
            answer_sets: Cow::from(&votes.labels),
            sets: Cow::from(sets),
        }
    }

    fn restore(self, names: Annotations) -> Result<Ticks> {
        let n_answers = self.answer_sets.len();
        let is_set = |set: &Set| {
            set.labels.is_sorted_by(|a, b| a < b)
                && set.labels.iter().all(|&label| label < names.n_answers())
        };
        let is_sound = names.n_labels() == 0
            && self.answers_per_item.len() == names.n_items()
            && self.answers_per_item.iter().map(|&n| u64::from(n)).sum::<u64>() == n_answers as u64
            && n_answers <= MAX_VOTES
            && self.answer_workers.len() == n_answers
            && self.answer_workers.iter().all(|&worker| (worker as usize) < names.workers().len())
            && self.answer_sets.iter().all(|&set| (set as usize) < self.sets.len())
            && self.sets.iter().all(is_set);
        if !is_sound {
            return Err(damaged("its parts contradict each other"));
        }
        let votes = Votes::from_lengths(
            self.answers_per_item,
            self.answer_workers.into(),
            self.answer_sets.into(),
        );
        Ok(Ticks::new(names, SetAnswers { votes, sets: self.sets.into() }))
    }
}

impl SetFit {
    /// Writes what [`save`](Self::save) does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, writer: impl Write) -> Result<()> {
        let mut sections = SectionWriter::begin(writer, Kind::SETS)?;
        sections.write(
            "names",
            &PredictorSection::new(&Predictor::new(String::new(), &self.data.names)),
        )?;
        sections.write("labels", &LabelsSection::new(&self.data.names))?;
        sections.write("answers", &AnswersSection::new(&self.data.answers))?;
        sections.write("gold", &self.data.gold)?;
        sections.write("result", &self.found)?;
        sections.finish()
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let mut sections = envelope::open_sections(expanded(reader)?, Kind::SETS)?;
        let names: PredictorSection<'_> = sections.read::<format2::Predictor, _>("names")?;
        let labels: LabelsSection<'_> = sections.read::<format2::Labels, _>("labels")?;
        let labels =
            names.catalog().and_then(|catalog| labels.restore(catalog)).map_err(damaged)?;
        if labels.is_anonymous() {
            return Err(damaged("its answers have no workers"));
        }
        let data = match sections.version {
            2 => format2::ticks(&labels),
            _ => sections.read_plain::<AnswersSection<'_>>("answers")?.restore(labels)?,
        };
        let gold: BTreeMap<usize, Vec<usize>> = sections.read_plain("gold")?;
        let found: multilabel::Found = sections.read::<format2::SetResult, _>("result")?;
        sections.finish()?;
        let n = data.items().len();
        let k = data.classes().len();
        let is_sound = n * k > 0
            && found.probabilities.len() == n * k
            && [0, n * k].contains(&found.beliefs.len())
            && gold
                .iter()
                .all(|(&item, classes)| item < n && classes.iter().all(|&class| class < k));
        is_sound
            .then_some(Self::from_parts(Ticks { gold, ..data }, found))
            .ok_or_else(|| damaged("its parts contradict each other"))
    }
}
