//! Saving and loading.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::Replacement;
use super::envelope::{self, Kind, Opened, SectionWriter, damaged};
use super::format3::{PredictorSection, Sections};
use crate::{Error, Fit, Predictor, Result};

const GZIP: [u8; 2] = [0x1f, 0x8b];

impl Fit {
    /// Saves the fit, with its labels and settings, in a format that every later release opens.
    ///
    /// An existing file is replaced only once the new one is complete. With the feature
    /// `compression`, a name that ends in `.gz` gets a compressed file.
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
        let Sections { predictor, labels, result } = Sections::new(self);
        let mut sections = SectionWriter::begin(writer, Kind::CLASSES)?;
        sections.write("predictor", &predictor)?;
        sections.write("labels", &labels)?;
        sections.write("result", &result)?;
        sections.finish()
    }

    /// Opens a saved fit. To update one that others may be updating too, use a
    /// [`FitLock`](crate::FitLock).
    ///
    /// # Errors
    /// If the file cannot be read, is no saved fit, is cut off or edited, or is from a later
    /// release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        with_file(path.as_ref(), Self::read_from)
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let sections = match envelope::open(expanded(reader)?, Kind::CLASSES)? {
            Opened::Format1(fit) => fit.migrate(),
            Opened::Sections(mut reader) => {
                let sections = Sections {
                    predictor: reader.read("predictor")?,
                    labels: reader.read("labels")?,
                    result: reader.read("result")?,
                };
                reader.finish().map(|()| sections)?
            }
        };
        sections.restore().map_err(damaged)
    }
}

impl Predictor {
    /// Opens the predictor of a saved fit, without reading the fit's labels. Only a fit from
    /// release 0.1.0 has to be read whole.
    ///
    /// # Errors
    /// As [`Fit::load`]. An edit is noticed only in the part that is read.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        with_file(path.as_ref(), |file| Self::read_checking(&file, || check_end(&file)))
    }

    /// Reads the start of what [`Fit::write_to`] wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        Self::read_checking(reader, || Ok(()))
    }

    fn read_checking(reader: impl Read, check_rest: impl FnOnce() -> Result<()>) -> Result<Self> {
        let section: PredictorSection<'_> = match envelope::open(expanded(reader)?, Kind::CLASSES)?
        {
            Opened::Format1(fit) => fit.migrate().predictor,
            Opened::Sections(mut reader) => {
                let section = reader.read("predictor")?;
                check_rest().map(|()| section)?
            }
        };
        section.restore().map_err(damaged)
    }
}

/// The kind of a saved fit, and a reader that is still at its start.
#[cfg(feature = "tasks")]
pub(crate) fn identify<'a>(reader: impl Read + 'a) -> Result<(Kind, impl Read + 'a)> {
    let mut reader = expanded(reader)?;
    let mut head = Vec::new();
    reader.by_ref().take(envelope::HEAD_LEN).read_to_end(&mut head)?;
    Ok((Kind::named_in(&head), std::io::Cursor::new(head).chain(reader)))
}

/// Whether a file begins as a saved fit does.
#[cfg(feature = "tasks")]
pub(crate) fn is_saved_fit(path: &Path) -> Result<bool> {
    with_file(path, |file| {
        let mut head = Vec::new();
        expanded(file)?.take(envelope::HEAD_LEN).read_to_end(&mut head)?;
        Ok(String::from_utf8_lossy(&head).contains(envelope::FORMAT))
    })
}

pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let save = || {
        let (file, replacement) = Replacement::begin(path)?;
        match path.extension() {
            #[cfg(feature = "compression")]
            Some(extension) if extension.eq_ignore_ascii_case("gz") => {
                let mut gzip = flate2::write::GzEncoder::new(&file, flate2::Compression::fast());
                write(&mut gzip)?;
                gzip.finish()?;
            }
            _ => write(&mut BufWriter::new(&file))?,
        }
        replacement.map_or(Ok(()), Replacement::commit)
    };
    save().map_err(|error: Error| error.in_file(path))
}

pub(crate) fn with_file<T>(path: &Path, read: impl FnOnce(File) -> Result<T>) -> Result<T> {
    File::open(path).map_err(Error::from).and_then(read).map_err(|error| error.in_file(path))
}

pub(super) fn expanded<'a>(reader: impl Read + 'a) -> Result<Box<dyn BufRead + 'a>> {
    let mut reader = BufReader::with_capacity(1 << 16, reader);
    if !reader.fill_buf()?.starts_with(&GZIP) {
        return Ok(Box::new(reader));
    }
    #[cfg(feature = "compression")]
    return Ok(Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(reader))));
    #[cfg(not(feature = "compression"))]
    Err(Error::unsupported("this is gzip, which needs crowdlabel's feature compression"))
}

/// Looks at the last line, where a file is plain and lets us skip to it.
fn check_end(mut file: &File) -> Result<()> {
    if !file.metadata()?.is_file() {
        return Ok(());
    }
    let (mut start, mut end) = ([0; 2], [0; 8]);
    file.rewind()?;
    file.read_exact(&mut start)?;
    file.seek(SeekFrom::End(-(end.len() as i64)))?;
    file.read_exact(&mut end)?;
    let last_line = end.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
    let is_whole = start == GZIP || last_line == Some(envelope::END.as_bytes());
    if is_whole { Ok(()) } else { Err(envelope::cut_off()) }
}
