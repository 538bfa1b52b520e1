//! Everything that goes to standard error: progress, notes, warnings and errors.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crowdlabel::tasks::{self, Listener, Note};
use crowdlabel::{Error, Progress, Warning};
use indicatif::{ProgressBar, ProgressStyle};

use crate::arguments::flag;

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Console {
    is_quiet: bool,
    shows_progress: bool,
    began: Instant,
    bar: Mutex<Option<ProgressBar>>,
}

impl Console {
    pub fn new(is_quiet: bool) -> Self {
        let shows_progress = !is_quiet && io::stderr().is_terminal();
        Self { is_quiet, shows_progress, began: Instant::now(), bar: Mutex::new(None) }
    }

    pub fn error(&self, error: &Error) {
        self.print("error: ", &error.describe(|option| self.spell(option)));
    }

    pub fn clear_progress(&self) {
        if let Some(bar) = self.bar().take() {
            bar.finish_and_clear();
        }
    }

    fn print(&self, prefix: &str, message: &str) {
        self.clear_progress();
        // Nobody can be told that standard error has closed.
        let _ = writeln!(io::stderr(), "{prefix}{message}");
    }

    fn draw(&self, progress: Progress<'_>) {
        let mut shown = self.bar();
        let is_over = |bar: &mut ProgressBar| {
            bar.message() != progress.stage() || bar.length() != length(progress)
        };
        if let Some(bar) = shown.take_if(is_over) {
            bar.finish_and_clear();
        }
        shown.get_or_insert_with(|| new_bar(progress)).set_position(progress.done());
    }

    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener for Console {
    fn note(&self, note: &Note) {
        if !self.is_quiet {
            self.print("", &note.describe(|option| self.spell(option)));
        }
    }

    fn warning(&self, warning: &Warning) {
        self.print("warning: ", &warning.describe(|option| self.spell(option)));
    }

    fn spell(&self, option: &str) -> Option<String> {
        let mut options = tasks::all().into_iter().flat_map(|task| task.options());
        (option == "threads" || options.any(|own| own.name() == option)).then(|| flag(option))
    }

    fn progress(&self, progress: Progress<'_>) -> ControlFlow<()> {
        if self.shows_progress && self.began.elapsed() >= PATIENCE {
            self.draw(progress);
        }
        ControlFlow::Continue(())
    }

    fn printing(&self) {
        self.clear_progress();
    }
}

/// A bar towards a limit that is seldom reached would look stuck.
fn length(progress: Progress<'_>) -> Option<u64> {
    if progress.may_end_early() { None } else { progress.total() }
}

fn new_bar(progress: Progress<'_>) -> ProgressBar {
    let (bar, template) = match length(progress) {
        Some(total) => (ProgressBar::new(total), "{msg} {wide_bar} {percent}%"),
        None => (ProgressBar::no_length(), "{spinner} {msg} {human_pos} ({elapsed})"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.with_style(style).with_message(progress.stage().to_owned())
}
