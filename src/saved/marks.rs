//! Saving a fit of spans, boxes or transcripts.

use std::io::{Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::envelope::{self, Kind, SectionWriter, damaged};
use super::file::{expanded, replace, with_file};
use super::format3::{MarksResult, MarksSection};
use crate::Result;
use crate::marks::{Mark, MarkFit};

impl<M: Mark + Serialize + DeserializeOwned> MarkFit<M> {
    /// Saves it with its data, as [`Fit::save`](crate::Fit::save) does.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), |writer| self.write_to(writer))
    }

    /// Writes what [`save`](Self::save) does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, writer: impl Write) -> Result<()> {
        let mut sections = SectionWriter::begin(writer, Kind::of_marks(M::KIND))?;
        sections.write("answers", &MarksSection::new(self.data()))?;
        sections.write("result", &MarksResult::new(self))?;
        sections.finish()
    }

    /// Opens what was saved.
    ///
    /// # Errors
    /// As [`Fit::load`](crate::Fit::load).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        with_file(path.as_ref(), Self::read_from)
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let mut sections = envelope::open_sections(expanded(reader)?, Kind::of_marks(M::KIND))?;
        let answers: MarksSection<'_, M> = sections.read("answers")?;
        let result: MarksResult<'_, M> = sections.read("result")?;
        sections.finish()?;
        answers.restore().and_then(|data| result.restore(data)).map_err(damaged)
    }
}
