//! Everything that goes to standard error: progress, notes, warnings and errors.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use clap::CommandFactory;
use crowdlabel::{Monitor, Progress};
use indicatif::{ProgressBar, ProgressStyle};

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Console {
    quiet: bool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            print("", message);
        }
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = impl Display>) {
        warnings.into_iter().for_each(|warning| print("warning: ", warning));
    }

    pub fn error(&self, error: &anyhow::Error) {
        print("error: ", format_args!("{error:#}"));
    }

    /// Runs `work`, with a progress bar if it is long and standard error is a terminal.
    pub fn watch<T>(&self, work: impl FnOnce(Monitor<'_>) -> T) -> T {
        let bar = ProgressBar::no_length();
        if self.quiet || bar.is_hidden() {
            return work(Monitor::default());
        }
        let (began, stage) = (Instant::now(), Mutex::new(String::new()));
        let result = work(Monitor::new(&|progress| {
            if began.elapsed() >= PATIENCE {
                draw(&bar, &mut stage.lock().unwrap_or_else(PoisonError::into_inner), progress);
            }
            ControlFlow::Continue(())
        }));
        bar.finish_and_clear();
        result
    }
}

fn draw(bar: &ProgressBar, stage: &mut String, progress: Progress<'_>) {
    if stage != progress.stage() || bar.length() != progress.total() {
        progress.stage().clone_into(stage);
        let template = match progress.total() {
            Some(total) => {
                bar.set_length(total);
                "{msg} {wide_bar} {percent}%"
            }
            None => {
                bar.unset_length();
                "{spinner} {msg} {human_pos} ({elapsed})"
            }
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        bar.set_message(stage.clone());
    }
    bar.set_position(progress.done());
}

fn print(prefix: &str, message: impl Display) {
    // Nobody can be told that standard error has closed.
    let _ = writeln!(io::stderr(), "{prefix}{}", in_our_terms(message));
}

/// The library names a setting as `` `max_iterations` ``, where our user types `--max-iterations`.
pub fn in_our_terms(message: impl Display) -> String {
    let mut message = message.to_string();
    if message.contains('`') {
        let cli = crate::Cli::command();
        let arguments = cli.get_subcommands().flat_map(|command| command.get_arguments());
        for argument in arguments {
            if let Some(option) = argument.get_long() {
                let setting = format!("`{}`", argument.get_id());
                message = message.replace(&setting, &format!("--{option}"));
            }
        }
    }
    message
}

/// `1 item`, `12,000 items`.
pub fn count(n: usize, noun: &str) -> String {
    let ending = match (n, noun.ends_with('s')) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{} {noun}{ending}", indicatif::HumanCount(n as u64))
}
