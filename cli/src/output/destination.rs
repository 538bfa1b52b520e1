//! Output files that change only when a command has succeeded.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempPath;

use crate::failure;

/// The files being written, each with the path that it will replace. They are global so that an
/// interrupt can remove them.
static STAGED: Mutex<Vec<(TempPath, PathBuf)>> = Mutex::new(Vec::new());

fn staged() -> MutexGuard<'static, Vec<(TempPath, PathBuf)>> {
    STAGED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn discard_on_interrupt() {
    // Without a handler an interrupt only leaves a hidden temporary file behind.
    let _ = ctrlc::set_handler(|| {
        let mut files = staged();
        files.clear();
        std::process::exit(130);
    });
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

    /// `-` is standard output.
    pub fn open(&mut self, path: &Path) -> Result<Destination> {
        let sink = if path != Path::new("-") {
            self.open_file(path).with_context(|| format!("cannot write {}", path.display()))?
        } else if std::mem::replace(&mut self.uses_stdout, true) {
            return Err(failure::usage("two outputs would both go to standard output"));
        } else {
            Sink::Stdout { is_closed: false }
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
        let existing = fs::metadata(path).ok();
        match &existing {
            Some(found) if found.is_dir() => bail!("it is a directory"),
            Some(found) if !found.is_file() => {
                return Ok(Sink::Device(File::options().write(true).open(path)?));
            }
            Some(found) if found.permissions().readonly() => bail!("it is read-only"),
            _ => {}
        }
        let target = resolve(path)?;
        let is_input = |input: &PathBuf| {
            *input == target || (existing.is_some() && target.parent() == Some(input))
        };
        if self.inputs.iter().any(is_input) {
            return Err(failure::usage("it is also an input, which would be lost"));
        }
        let mut files = staged();
        if files.iter().any(|(_, other)| *other == target) {
            return Err(failure::usage("it is named for two outputs"));
        }
        // Creating the file ourselves gives it the usual permissions, not a temporary file's.
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".crowdlabel-")
            .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?
            .into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        files.push((temporary, target));
        Ok(Sink::Staged(file))
    }

    /// Puts every file in place. Each [`Destination`] must be finished.
    pub fn commit(self) -> Result<()> {
        staged().drain(..).try_for_each(|(temporary, target)| {
            let persisted = temporary.persist(&target).map_err(|failure| failure.error);
            persisted.with_context(|| format!("cannot write {}", target.display()))
        })
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        staged().clear();
    }
}

/// Follows links, so that the file is replaced and not a link to it.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|missing| {
        let directory = path.parent().filter(|parent| *parent != Path::new(""));
        let name = path.file_name().ok_or(missing)?;
        Ok(directory.unwrap_or(Path::new(".")).canonicalize()?.join(name))
    })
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

    /// Runs `write`, naming this output in any error.
    pub fn write_with(&mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match &mut self.gzip {
            Some(gzip) => write(gzip)
                .and_then(|()| Ok(self.writer.write_all(&std::mem::take(gzip.get_mut()))?)),
            None => write(&mut self.writer),
        }
        .with_context(|| self.failure())
    }

    pub fn write_text(mut self, text: &str) -> Result<()> {
        self.write_with(|out| Ok(out.write_all(text.as_bytes())?))?;
        self.finish()
    }

    pub fn write_json(self, value: &serde_json::Value) -> Result<()> {
        self.write_text(&format!("{value:#}\n"))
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
        match self.writer.get_ref() {
            Sink::Stdout { .. } => "cannot write to standard output".to_owned(),
            _ => format!("cannot write {}", self.path.display()),
        }
    }
}

enum Sink {
    Stdout {
        is_closed: bool,
    },
    Staged(File),
    /// A pipe or device, which cannot be replaced.
    Device(File),
}

impl Sink {
    /// Once the reader of standard output has left, we go on only if there are files to finish.
    fn with<T>(
        &mut self,
        skipped: T,
        act: impl Fn(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        match self {
            Self::Staged(file) | Self::Device(file) => act(file),
            Self::Stdout { is_closed: true } => Ok(skipped),
            Self::Stdout { is_closed } => match act(&mut io::stdout().lock()) {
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
