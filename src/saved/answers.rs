//! Saving the results for other kinds of answer: rankings, and sets of classes.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::Path;

use super::envelope::{self, Kind, SectionWriter, damaged};
use super::file::{expanded, replace, with_file};
use super::format2;
use super::format3::{
    AnswersSection, ComparisonsSection, LabelsSection, Mirror, PredictorSection, SetResult,
    Standings, contradiction,
};
use crate::multilabel::SetFit;
use crate::ranking::Ranking;
use crate::{Predictor, Result, Ticks};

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

impl Ranking {
    /// Writes what [`save`](Self::save) does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, writer: impl Write) -> Result<()> {
        let mut sections = SectionWriter::begin(writer, Kind::RANKING)?;
        sections.write("comparisons", &ComparisonsSection::new(&self.data))?;
        sections.write("result", &Standings::of(&self.found))?;
        sections.finish()
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let mut sections = envelope::open_sections(expanded(reader)?, Kind::RANKING)?;
        let data: ComparisonsSection<'_> = sections.read("comparisons")?;
        let found: Standings = sections.read("result")?;
        sections.finish()?;
        Ok(Self { data: data.restore().map_err(damaged)?, found: found.restore() })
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
        sections.write("result", &SetResult::of(&self.found))?;
        sections.finish()
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let mut sections = envelope::open_sections(expanded(reader)?, Kind::SETS)?;
        let names: PredictorSection<'_> = sections.read("names")?;
        let labels: LabelsSection<'_> = sections.read("labels")?;
        let labels =
            names.catalog().and_then(|catalog| labels.restore(catalog)).map_err(damaged)?;
        if labels.is_anonymous() {
            return Err(damaged("its answers have no workers"));
        }
        let data = match sections.version {
            2 => format2::ticks(&labels),
            _ => {
                sections.read::<AnswersSection<'_>>("answers")?.restore(labels).map_err(damaged)?
            }
        };
        let gold: BTreeMap<usize, Vec<usize>> = sections.read("gold")?;
        let found = sections.read::<SetResult>("result")?.restore();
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
            .ok_or_else(|| damaged(contradiction()))
    }
}
