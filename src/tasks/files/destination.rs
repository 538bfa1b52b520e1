//! One open output: a file that is staged until the task has succeeded, or a stream.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::cannot_write;
use super::inert::Inert;
use crate::tasks::Unfinished;
use crate::{Error, Result};

/// Extensions that promise a format. Any other, such as `.txt` or `.out`, may hold anything.
const FORMATS: &str = "csv tsv tab json jsonl ndjson parquet pq html htm svg png jpg jpeg gif pdf eps md tex rtf doc \
    docx xls xlsx xlsm ods xml yaml yml toml feather arrow ipc avro orc pkl pickle npy npz h5 hdf5 nc mat db sqlite \
    duckdb rds rda rdata dta sav zip tar 7z bz2 xz zst";

pub struct Destination {
    path: PathBuf,
    writer: BufWriter<Sink>,
    /// Compresses into memory, which is handed on after each write.
    gzip: Option<GzEncoder<Vec<u8>>>,
}

impl Destination {
    pub(super) fn new(path: &Path, sink: Sink) -> Self {
        let is_gzip = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
        Self {
            path: path.to_owned(),
            writer: BufWriter::with_capacity(1 << 16, sink),
            gzip: is_gzip.then(|| GzEncoder::new(Vec::new(), Compression::fast())),
        }
    }

    /// The extension that says what the file holds, in lower case: `csv` for `a.CSV.gz`.
    pub fn extension(&self) -> Option<String> {
        let path =
            if self.gzip.is_some() { self.path.with_extension("") } else { self.path.clone() };
        Some(path.extension()?.to_string_lossy().to_lowercase())
    }

    /// Refuses a name that promises another format than those in which `content` can be written.
    pub fn holding(self, content: &str, extensions: &[&str]) -> Result<Self> {
        if let Some(own) = self.extension()
            && FORMATS.split(' ').any(|format| format == own)
            && !extensions.contains(&own.as_str())
        {
            let mut remedy = format!("use .{}", extensions.join(", ."));
            if ["html", "svg"].contains(&own.as_str()) {
                remedy += ". The command report writes a page, and with `pictures` its SVG files";
            }
            return Err(
                Error::setting(format!("cannot write {content} as .{own}")).with_remedy(remedy)
            );
        }
        Ok(self)
    }

    /// Runs `write`, naming this output in any error.
    pub fn append(&mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let written = match &mut self.gzip {
            Some(gzip) => write(gzip)
                .and_then(|()| Ok(self.writer.write_all(&std::mem::take(gzip.get_mut()))?)),
            None => write(&mut self.writer),
        };
        written.map_err(|error| cannot_write(&self.path, error))
    }

    /// Appends the last of it, and finishes the file.
    pub fn write(mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.append(write)?;
        self.flush().map_err(|error| cannot_write(&self.path, error.into()))
    }

    /// For what may turn out to be impossible halfway. Nothing is written then, and the error is no fault of the file's.
    pub fn write_whole(self, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        self.write(|out| Ok(out.write_all(&bytes)?))
    }

    pub fn write_text(self, text: &str) -> Result<()> {
        self.write(|out| Ok(out.write_all(text.as_bytes())?))
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Some(gzip) = self.gzip.take() {
            self.writer.write_all(&gzip.finish()?)?;
        }
        self.writer.flush()?;
        // A full disk must show before any other file is put in place.
        match self.writer.get_ref() {
            Sink::Staged(file) => file.sync_data(),
            Sink::Stream { .. } => Ok(()),
        }
    }
}

pub(super) enum Sink {
    Staged(File),
    /// Standard output, a pipe or a device, which cannot be replaced.
    Stream {
        out: Box<dyn Write>,
        is_closed: bool,
        others: Unfinished,
    },
}

impl Sink {
    pub fn stream(out: impl Write + IsTerminal + 'static, others: &Unfinished) -> Self {
        let out: Box<dyn Write> =
            if out.is_terminal() { Box::new(Inert::new(out)) } else { Box::new(out) };
        Self::Stream { out, is_closed: false, others: others.clone() }
    }

    /// Once the reader of a stream has left, we go on only if there are files to finish.
    fn with<T>(
        &mut self,
        skipped: T,
        act: impl Fn(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        match self {
            Self::Staged(file) => act(file),
            Self::Stream { is_closed: true, .. } => Ok(skipped),
            Self::Stream { out, is_closed, others } => match act(out) {
                Err(error)
                    if error.kind() == io::ErrorKind::BrokenPipe
                        && !others.lock().files.is_empty() =>
                {
                    *is_closed = true;
                    Ok(skipped)
                }
                outcome => outcome,
            },
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(bytes.len(), |out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with((), |out| out.flush())
    }
}
