//! A task's output files. They appear together when it has succeeded, or not at all.
//!
//! A task opens them before its work, so that a bad path fails early.

mod destination;
mod inert;
mod sheet;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

pub(super) use destination::Destination;
use destination::Sink;
pub(super) use sheet::{ONLY_SPREADSHEETS, Sheet, View};

use super::{Argument, Input, Runner, TaskOption, Unfinished};
use crate::saved::Replacement;
use crate::{Error, ErrorKind, Result};

const STANDARD_OUTPUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

pub(super) struct Outputs {
    pub has_standard_streams: bool,
    pub unfinished: Unfinished,
    /// What no output may replace, each with the option that names it.
    inputs: Vec<(&'static str, PathBuf)>,
    is_standard_output_taken: bool,
}

impl Outputs {
    pub fn new(options: &[TaskOption], runner: &Runner<'_>) -> Self {
        let mut inputs = Vec::new();
        for option in options {
            for argument in &option.arguments {
                if let Argument::Input(input) = argument
                    && let Some(Ok(path)) = Input::path(input).map(Path::canonicalize)
                {
                    inputs.push((option.name(), path));
                }
            }
        }
        Self {
            has_standard_streams: runner.has_standard_streams,
            unfinished: runner.unfinished(),
            inputs,
            is_standard_output_taken: false,
        }
    }

    /// Whether a path stands for standard input or output.
    pub fn is_standard(&self, path: &Path) -> bool {
        self.has_standard_streams && path == Path::new("-")
    }

    /// Where the main result goes: to its path, or else to standard output if the task has that.
    pub fn open_main(&mut self, path: Option<&Path>) -> Result<Option<Destination>> {
        match path {
            None if self.has_standard_streams => self.open(Some(Path::new("-"))),
            _ => self.open(path),
        }
    }

    pub fn open(&mut self, path: Option<&Path>) -> Result<Option<Destination>> {
        self.open_over(path, None)
    }

    /// As [`open`](Self::open), for an output that may replace the input of one option.
    pub fn open_over(
        &mut self,
        path: Option<&Path>,
        option: Option<&str>,
    ) -> Result<Option<Destination>> {
        let Some(path) = path else { return Ok(None) };
        let is_dash = self.is_standard(path);
        if is_dash && std::mem::replace(&mut self.is_standard_output_taken, true) {
            return Err(Error::setting("two outputs would both go to standard output"));
        }
        let sink = if is_dash || STANDARD_OUTPUT.iter().any(|name| path == Path::new(name)) {
            Sink::stream(io::stdout(), &self.unfinished)
        } else {
            self.open_file(path, option).map_err(|error| cannot_write(path, error))?
        };
        Ok(Some(Destination::new(path, sink)))
    }

    fn open_file(&self, path: &Path, replaceable: Option<&str>) -> Result<Sink> {
        let existing = fs::metadata(path).ok().filter(fs::Metadata::is_file);
        if existing.as_ref().is_some_and(|found| found.permissions().readonly()) {
            return Err(Error::new(ErrorKind::Io, "it is read-only"));
        }
        let mut staged = self.unfinished.lock();
        let (file, replacement) = Replacement::begin(path)?;
        let Some(replacement) = replacement else {
            return Ok(Sink::stream(file, &self.unfinished));
        };
        let target = replacement.target();
        // Our own earlier output may lie in a directory of labels, and is not read as labels.
        let holds_target = |input: &Path| {
            input == target
                || (existing.is_some()
                    && target.starts_with(input)
                    && !crate::io::is_own_output(target))
        };
        let mut protected = self.inputs.iter().filter(|(option, _)| Some(*option) != replaceable);
        if protected.any(|(_, input)| holds_target(input)) {
            return Err(Error::setting("it is also an input, which would be lost"));
        }
        if staged.files.iter().any(|other| other.target() == target) {
            return Err(Error::setting("it is named for two outputs"));
        }
        staged.files.push(replacement);
        Ok(Sink::Staged(file))
    }

    /// Puts every file in place. Each [`Destination`] must be finished.
    pub fn commit(&self) -> Result<()> {
        for replacement in self.unfinished.lock().files.drain(..) {
            let target = replacement.target().to_owned();
            replacement.commit().map_err(|error| cannot_write(&target, error))?;
        }
        Ok(())
    }
}

fn cannot_write(path: &Path, error: Error) -> Error {
    match path.to_str() {
        Some("-") => error.within("cannot write to standard output"),
        _ => error.within(format_args!("cannot write {}", path.display())),
    }
}
