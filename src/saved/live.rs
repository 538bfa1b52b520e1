//! Saving and resuming a live project.

use std::io::{Read, Write};
use std::path::Path;

use super::envelope::{self, Kind, SectionWriter, damaged};
use super::file::{expanded, replace, with_file};
use super::format3::{PredictorSection, Project};
use crate::Result;
use crate::live::{Live, Snapshot};

impl Live {
    /// Saves the project with its open requests, as [`Fit::save`](crate::Fit::save) does a fit. Once
    /// [loaded](Self::load), it goes on with the same bits.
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
        let (snapshot, predictor) = Snapshot::of(self);
        let mut sections = SectionWriter::begin(writer, Kind::LIVE)?;
        sections.write("predictor", &predictor.map(PredictorSection::new))?;
        sections.write("project", &Project::new(snapshot))?;
        sections.finish()
    }

    /// Resumes a saved project.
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
        let mut sections = envelope::open_sections(expanded(reader)?, Kind::LIVE)?;
        let predictor: Option<PredictorSection<'_>> = sections.read("predictor")?;
        let snapshot = sections.read::<Project<'_>>("project")?.restore();
        sections.finish()?;
        let predictor = predictor.map(PredictorSection::restore).transpose();
        predictor.and_then(|predictor| snapshot.restore(predictor)).map_err(damaged)
    }
}
