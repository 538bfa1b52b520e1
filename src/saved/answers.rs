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
use crate::intern::Interner;
use crate::multilabel::{self, SetFit};
use crate::ranking::{self, Ranking};
use crate::{Comparisons, ItemData, Predictor, Repeats, Result, Ticks};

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

impl SetFit {
    /// Writes what [`save`](Self::save) does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, writer: impl Write) -> Result<()> {
        let mut sections = SectionWriter::begin(writer, Kind::SETS)?;
        sections.write(
            "names",
            &PredictorSection::new(&Predictor::new(String::new(), &self.data.labels)),
        )?;
        sections.write("labels", &LabelsSection::new(&self.data.labels))?;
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
        let mut labels: LabelsSection<'_> = sections.read::<format2::Labels, _>("labels")?;
        let gold: BTreeMap<usize, Vec<usize>> = sections.read_plain("gold")?;
        let found: multilabel::Found = sections.read::<format2::SetResult, _>("result")?;
        let mut catalog = names.catalog().map_err(damaged)?;
        // Format 2 offered no choice among repeated answers, and counted every further tick as a repeat.
        if sections.version == 2 {
            (catalog.repeats, labels.n_repeats) = (Repeats::Last, 0);
        }
        sections.finish()?;
        let labels = labels.restore(catalog).map_err(damaged)?;
        let (n, k) = (labels.n_items(), labels.n_classes());
        let is_sound = n * k > 0
            && found.probabilities.len() == n * k
            && [0, n * k].contains(&found.beliefs.len())
            && gold
                .iter()
                .all(|(&item, classes)| item < n && classes.iter().all(|&class| class < k));
        is_sound
            .then_some(Self { data: Ticks { labels, gold }, found })
            .ok_or_else(|| damaged("its parts contradict each other"))
    }
}
