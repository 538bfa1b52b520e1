//! A task while it runs: the options that it was given, what it has said, and the files that it writes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::files::Outputs;
use super::outcome::Finding;
use super::runner::Staged;
use super::{Listener, Note, Outcome, Runner, TaskOption};
use crate::{Error, Monitor, Result, Warning, WarningKind};

#[expect(missing_debug_implementations, reason = "only a sealed trait names it")]
pub struct Job<'a> {
    pub(super) monitor: Monitor<'a>,
    pub(super) outputs: Outputs,
    pub(super) listener: &'a dyn Listener,
    /// What came through the pipes that are read twice.
    pub(super) piped: HashMap<PathBuf, Arc<[u8]>>,
    /// Whether a person will read the items, so that their text is worth keeping.
    pub(super) shows_items: bool,
    given: Vec<TaskOption>,
    notes: Vec<Note>,
    warnings: Vec<Warning>,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        mut options: Vec<TaskOption>,
        runner: &Runner<'a>,
        monitor: Monitor<'a>,
    ) -> Result<Self> {
        options.retain(TaskOption::is_given);
        for option in &options {
            if !option.is_offered {
                return Err(Error::setting(format!("this task takes no `{}`", option.name)));
            }
            option.check_choices()?;
        }
        Ok(Self {
            monitor,
            outputs: Outputs::new(&options, runner),
            listener: runner.listener,
            piped: HashMap::new(),
            shows_items: false,
            given: options,
            notes: Vec::new(),
            warnings: Vec::new(),
        })
    }

    pub(super) fn finish(mut self, finding: Finding) -> Result<Outcome> {
        self.outputs.commit()?;
        let notes = std::mem::take(&mut self.notes);
        let warnings = std::mem::take(&mut self.warnings);
        Ok(Outcome { finding, notes, warnings })
    }

    pub(super) fn note(&mut self, text: impl ToString) {
        let note = Note::new(text.to_string());
        self.listener.note(&note);
        self.notes.push(note);
    }

    pub(super) fn note_all(&mut self, texts: impl IntoIterator<Item = impl ToString>) {
        for text in texts {
            self.note(text);
        }
    }

    pub(super) fn warn(&mut self, kind: WarningKind, problem: impl Into<String>) {
        self.warn_of(&[Warning::new(kind, problem)]);
    }

    /// A fit repeats the warnings of its data, which are not given again.
    pub(super) fn warn_of<'w>(&mut self, warnings: impl IntoIterator<Item = &'w Warning>) {
        for warning in warnings {
            if !self.warnings.contains(warning) {
                self.listener.warning(warning);
                self.warnings.push(warning.clone());
            }
        }
    }

    /// Those of these options that were given.
    pub(super) fn given(&self, names: &[&str]) -> Vec<&'static str> {
        debug_assert!(are_options(names), "a check would never apply: {names:?}");
        self.given.iter().map(TaskOption::name).filter(|name| names.contains(name)).collect()
    }

    /// The options of a group that were given, but for some.
    pub(super) fn given_in(&self, group: &str, except: &[&str]) -> Vec<&'static str> {
        debug_assert!(are_options(except), "an exception would never apply: {except:?}");
        let members = self.given.iter().filter(|option| option.group == Some(group));
        members.map(TaskOption::name).filter(|name| !except.contains(name)).collect()
    }

    /// Warns of each of these options that was given. `when` ends the sentence.
    pub(super) fn unused(&mut self, names: &[&str], when: &str) {
        for name in self.given(names) {
            self.warn(WarningKind::UnusedInput, format!("`{name}` has no effect {when}"));
        }
    }

    /// Fails if one of these options was given.
    pub(super) fn refuse(&self, names: &[&str], circumstance: &str) -> Result<()> {
        match self.given(names).first() {
            Some(name) => Err(Error::setting(format!("`{name}` does not go with {circumstance}"))),
            None => Ok(()),
        }
    }

    /// Fails if `name` was given, and one of the `others` too.
    pub(super) fn exclude(&self, name: &str, others: &[&str]) -> Result<()> {
        if self.given(&[name]).is_empty() {
            return Ok(());
        }
        self.refuse(others, &format!("`{name}`"))
    }

    /// Fails if one of these options was given without `needed`.
    pub(super) fn require(&self, needed: &str, names: &[&str]) -> Result<()> {
        match self.given(names).first() {
            Some(name) if self.given(&[needed]).is_empty() => {
                Err(Error::setting(format!("`{name}` needs `{needed}`")))
            }
            _ => Ok(()),
        }
    }
}

fn are_options(names: &[&str]) -> bool {
    static ALL: LazyLock<Vec<TaskOption>> =
        LazyLock::new(|| super::all().iter().flat_map(|task| task.options()).collect());
    names.iter().all(|name| ALL.iter().any(|option| option.name == *name))
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        *self.outputs.unfinished.lock() = Staged::default();
    }
}
