//! Output files that change only when a command has succeeded.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use crowdlabel::output::Replacement;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::failure;

const STANDARD_OUTPUT: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

/// Extensions that promise a format. Any other, such as `.txt` or `.out`, may hold anything.
const FORMATS: &str = "csv tsv tab json jsonl ndjson parquet pq html htm svg png jpg jpeg gif pdf eps md tex rtf doc \
    docx xls xlsx xlsm ods xml yaml yml toml feather arrow ipc avro orc pkl pickle npy npz h5 hdf5 nc mat db sqlite \
    duckdb rds rda rdata dta sav zip tar 7z bz2 xz zst";

/// The files being written. They are global so that an interrupt can remove them.
static STAGED: Mutex<Vec<Replacement>> = Mutex::new(Vec::new());

pub(super) fn staged() -> MutexGuard<'static, Vec<Replacement>> {
    STAGED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A command's output files. They appear together on [`commit`](Self::commit), or not at all.
///
/// Open them before the work, so that a bad path fails early.
#[derive(Default)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    uses_stdout: bool,
}

impl Outputs {
    /// No output may replace one of `inputs`.
    pub fn beside(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut outputs = Self::default();
        outputs.protect(inputs);
        outputs
    }

    /// Adds inputs that later outputs may not replace.
    pub fn protect(&mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.inputs.extend(inputs.into_iter().filter_map(|path| path.as_ref().canonicalize().ok()));
    }

    pub fn open_or_stdout(&mut self, path: Option<&Path>) -> Result<Destination> {
        self.open(path.unwrap_or(Path::new("-")))
    }

    pub fn open_if(&mut self, path: Option<&Path>) -> Result<Option<Destination>> {
        path.map(|path| self.open(path)).transpose()
    }

    /// For a saved fit.
    pub fn open_fit(&mut self, path: Option<&Path>) -> Result<Option<Destination>> {
        self.open_if(path)?.map(|file| file.holding("a fit", &["fit", "json", "jsonl"])).transpose()
    }

    /// `-` is standard output.
    pub fn open(&mut self, path: &Path) -> Result<Destination> {
        let sink = if !STANDARD_OUTPUT.iter().any(|name| path == Path::new(name)) {
            self.open_file(path).with_context(|| format!("cannot write {}", path.display()))?
        } else if path == Path::new("-") && std::mem::replace(&mut self.uses_stdout, true) {
            return Err(failure::usage("two outputs would both go to standard output"));
        } else {
            Sink::stream(io::stdout())
        };
        let is_gzip =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let gzip = is_gzip.then(|| GzEncoder::new(Vec::new(), Compression::fast()));
        Ok(Destination {
            path: path.to_owned(),
            writer: BufWriter::with_capacity(1 << 16, sink),
            gzip,
        })
    }

    fn open_file(&self, path: &Path) -> Result<Sink> {
        let existing = fs::metadata(path).ok().filter(fs::Metadata::is_file);
        if existing.as_ref().is_some_and(|found| found.permissions().readonly()) {
            bail!("it is read-only");
        }
        let mut files = staged();
        let (file, replacement) = Replacement::begin(path)?;
        let Some(replacement) = replacement else {
            return Ok(Sink::stream(file));
        };
        let target = replacement.target();
        let is_input = |input: &PathBuf| {
            input == target
                || (existing.is_some()
                    && target.starts_with(input)
                    && !crowdlabel::io::is_own_output(target))
        };
        if self.inputs.iter().any(is_input) {
            return Err(failure::usage("it is also an input, which would be lost"));
        }
        if files.iter().any(|other| other.target() == target) {
            return Err(failure::usage("it is named for two outputs"));
        }
        files.push(replacement);
        Ok(Sink::Staged(file))
    }

    /// Puts every file in place. Each [`Destination`] must be finished.
    pub fn commit(self) -> Result<()> {
        staged().drain(..).try_for_each(|replacement| {
            let failure = format!("cannot write {}", replacement.target().display());
            replacement.commit().context(failure)
        })
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        staged().clear();
    }
}

/// One open output.
pub struct Destination {
    path: PathBuf,
    writer: BufWriter<Sink>,
    /// Compresses into memory, which is handed on after each write.
    gzip: Option<GzEncoder<Vec<u8>>>,
}

impl Destination {
    /// The extension that says what the file holds, in lower case: `csv` for `a.CSV.gz`.
    pub fn extension(&self) -> Option<String> {
        let path =
            if self.gzip.is_some() { self.path.with_extension("") } else { self.path.clone() };
        Some(path.extension()?.to_string_lossy().to_lowercase())
    }

    /// Refuses a name that promises another format than those in which `content` can be written.
    pub fn holding(self, content: &str, extensions: &[&str]) -> Result<Self> {
        let is_other =
            |own: &String| FORMATS.split(' ').any(|it| it == own) && !extensions.contains(&&**own);
        match self.extension().filter(is_other) {
            Some(own) => Err(failure::usage(format!(
                "cannot write {content} as .{own}; use .{}",
                extensions.join(", .")
            ))),
            None => Ok(self),
        }
    }

    /// Runs `write`, naming this output in any error.
    pub fn write_with(&mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match &mut self.gzip {
            Some(gzip) => write(gzip)
                .and_then(|()| Ok(self.writer.write_all(&std::mem::take(gzip.get_mut()))?)),
            None => write(&mut self.writer),
        }
        .with_context(|| self.failure())
    }

    pub fn write_all(
        mut self,
        write: impl FnOnce(&mut dyn Write) -> crowdlabel::Result<()>,
    ) -> Result<()> {
        self.write_with(|out| Ok(write(out)?))?;
        self.finish()
    }

    pub fn write_text(mut self, text: &str) -> Result<()> {
        self.write_with(|out| Ok(out.write_all(text.as_bytes())?))?;
        self.finish()
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(gzip) = self.gzip.take() {
            self.write_with(|out| Ok(out.write_all(&gzip.finish()?)?))?;
        }
        let flushed = self.writer.flush().and_then(|()| match self.writer.get_ref() {
            Sink::Staged(file) => file.sync_data(),
            _ => Ok(()),
        });
        flushed.with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        match self.path.to_str() {
            Some("-") => "cannot write to standard output".to_owned(),
            _ => format!("cannot write {}", self.path.display()),
        }
    }
}

enum Sink {
    Staged(File),
    /// Standard output, a pipe or a device, which cannot be replaced.
    Stream {
        out: Box<dyn Write>,
        is_closed: bool,
    },
}

impl Sink {
    fn stream(out: impl Write + io::IsTerminal + 'static) -> Self {
        let out: Box<dyn Write> =
            if out.is_terminal() { Box::new(super::Inert::new(out)) } else { Box::new(out) };
        Self::Stream { out, is_closed: false }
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
            Self::Stream { out, is_closed } => match act(out) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe && !staged().is_empty() => {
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
