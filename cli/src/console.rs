//! Everything that goes to standard error: progress, notes, warnings and errors.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use clap::CommandFactory;
use crowdlabel::multilabel::SetFit;
use crowdlabel::ranking::Ranking;
use crowdlabel::{Error, Fit, Monitor, Progress, Warning, output};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::Inert;

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Console {
    quiet: bool,
    /// A fit repeats the warnings of its data.
    cautioned: Mutex<HashSet<String>>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, cautioned: Mutex::default() }
    }

    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            print("", message);
        }
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = impl Borrow<Warning>>) {
        warnings.into_iter().for_each(|warning| self.caution(warning.borrow().describe(flag)));
    }

    pub fn caution(&self, message: impl Display) {
        if self.cautioned.lock().unwrap_or_else(PoisonError::into_inner).insert(message.to_string())
        {
            print("warning: ", message);
        }
    }

    /// Warns of each of the options that was given. `when` ends the sentence.
    pub fn unused<const N: usize>(&self, options: [(&str, bool); N], when: &str) {
        for (option, _) in options.into_iter().filter(|&(_, is_given)| is_given) {
            self.caution(format_args!("--{option} has no effect {when}"));
        }
    }

    pub fn error(&self, error: &anyhow::Error) {
        let mut parts = Vec::new();
        for cause in error.chain() {
            // The library's message already says what its source does.
            if let Some(ours) = cause.downcast_ref::<Error>() {
                parts.push(ours.describe(flag));
                break;
            }
            parts.push(cause.to_string());
        }
        print("error: ", parts.join(": "));
    }

    /// Says what was fitted, and what to beware of.
    pub fn announce(&self, fit: &Fit) {
        let mut line = format!("{}: {}", fit.model(), output::size(fit.data()));
        if fit.n_iterations() > 0 && fit.is_converged() {
            line += &format!("; converged in {}", count(fit.n_iterations(), "iteration"));
        }
        if fit.n_starts() > 1 {
            line += &format!("; {} of {} starts agree", fit.n_agreeing_starts(), fit.n_starts());
        }
        if let Some(objective) = fit.objective() {
            line += &format!("; objective {objective:.2}");
        }
        self.note(line);
        fit.notes().iter().for_each(|note| self.note(note));
        self.warn(fit.warnings());
    }

    pub fn announce_sets(&self, fit: &SetFit) {
        let data = fit.data();
        let sizes = [
            count(data.items().len(), "item"),
            count(data.workers().len(), "worker"),
            count(data.classes().len(), "class"),
        ];
        self.note(format_args!("several labels: {}", sizes.join(", ")));
        if fit.is_hedged() {
            self.note("the items seem to have one class each, and workers tick several to hedge");
        }
        self.warn(fit.warnings());
    }

    pub fn announce_ranking(&self, ranking: &Ranking) {
        let data = ranking.data();
        let (things, workers) =
            (count(data.things().len(), "thing"), count(data.workers().len(), "worker"));
        self.note(format_args!("{} of {things} by {workers}", count(data.len(), "comparison")));
        if ranking.n_whole_rankings() > 0 {
            let rankings = count(ranking.n_whole_rankings(), "whole ranking");
            self.note(format_args!(
                "the pairs seem to come from {rankings}, and the intervals allow for that"
            ));
        }
        if let Some(effect) = ranking.control_effect() {
            let digits = (2.0 - effect.abs().log10().floor()).clamp(0.0, 12.0) as usize;
            self.note(format_args!(
                "one unit of the control is worth {effect:.digits$} in score, which is taken out"
            ));
        }
        let flagged = ranking.judges().filter_map(|(name, judge)| {
            Some(format!("{name:?} ({})", judge.flags().first()?.kind()))
        });
        let flagged: Vec<String> = flagged.collect();
        if !flagged.is_empty() {
            self.note(format_args!(
                "flagged {} of {workers}: {}",
                flagged.len(),
                flagged[..flagged.len().min(20)].join(", ")
            ));
        }
        self.warn(ranking.warnings());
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
    let _ =
        writeln!(Inert::new(io::stderr()), "{prefix}{}", message.to_string().replace('\n', "\\n"));
}

/// What our user types for one of the library's settings: `--max-iterations` for `max_iterations`.
pub fn flag(setting: &str) -> Option<String> {
    let cli = crate::Cli::command();
    let arguments = cli.get_subcommands().flat_map(|command| command.get_arguments());
    let option =
        arguments.filter(|argument| argument.get_id() == setting).find_map(|it| it.get_long());
    option.map(|option| format!("--{option}"))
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
