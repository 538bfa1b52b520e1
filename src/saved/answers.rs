//! Saving the results for other kinds of answer: rankings, and sets of classes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::envelope::{self, Kind, SectionWriter, damaged};
use super::file::{expanded, replace, with_file};
use super::sections::{LabelsSection, PredictorSection};
use crate::data::comparisons::Comparison;
use crate::intern::Interner;
use crate::multilabel::{self, SetFit};
use crate::ranking::{self, Ranking};
use crate::{Comparisons, Predictor, Result, Ticks};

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
struct ComparisonsSection<'a> {
    things: Vec<Cow<'a, str>>,
    workers: Vec<Cow<'a, str>>,
    rows: Cow<'a, [Comparison]>,
    controls: Cow<'a, [f64]>,
    gold: Cow<'a, [[u32; 2]]>,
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
        let ComparisonsSection { things, workers, rows, controls, gold } =
            sections.read("comparisons")?;
        let found: ranking::Found = sections.read("result")?;
        sections.finish()?;
        let [things, workers] = [things, workers].map(Interner::from_iter);
        let data = Comparisons {
            things,
            workers,
            rows: rows.into(),
            controls: controls.into(),
            gold: gold.into(),
            warnings: Vec::new(),
        };
        let pairs = data.rows.iter().map(|row| &row.things).chain(&data.gold);
        let is_sound = pairs.flatten().all(|&thing| (thing as usize) < data.things().len())
            && data.rows.iter().all(|row| (row.worker as usize) < data.workers().len())
            && [0, data.len()].contains(&data.controls.len());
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
        let (names, labels): (PredictorSection<'_>, LabelsSection<'_>) =
            (sections.read("names")?, sections.read("labels")?);
        let (gold, found): (BTreeMap<usize, Vec<usize>>, multilabel::Found) =
            (sections.read("gold")?, sections.read("result")?);
        sections.finish()?;
        let labels =
            names.catalog().and_then(|catalog| labels.restore(catalog)).map_err(damaged)?;
        let (n, k) = (labels.n_items(), labels.n_classes());
        let is_sound = n > 0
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
