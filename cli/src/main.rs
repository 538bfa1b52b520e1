//! The `crowdlabel` command: arguments in, text out. Each command is one of the library's tasks.

mod arguments;
mod console;
mod interrupt;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::ArgMatches;
use clap_complete::Shell;
use crowdlabel::tasks::Runner;
use crowdlabel::{ErrorKind, Result};

use crate::arguments::Help;
use crate::console::Console;

/// The most that a [`Runner`] takes.
const MAX_THREADS: usize = 1024;

fn main() -> ExitCode {
    let help =
        if std::env::args_os().any(|argument| argument == "-h") { Help::Short } else { Help::Long };
    let matches = arguments::command(help).get_matches();
    let (verb, given) = matches.subcommand().expect("clap requires a command");
    let console = Console::new(given.get_flag("quiet"));
    let outcome = match verb {
        "completions" => print_completions(given),
        _ => run(verb, given, &console),
    };
    console.clear_progress();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of our output has left, as `head` does.
        Err(error) if error.io_kind() == Some(io::ErrorKind::BrokenPipe) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            if error.kind() == ErrorKind::Setting { ExitCode::from(2) } else { ExitCode::FAILURE }
        }
    }
}

fn run(verb: &str, given: &ArgMatches, console: &Console) -> Result<()> {
    let task = arguments::task(verb, given)?;
    // Inside a pool of its own, a short pass does not wait for a thread to wake.
    let cores = || std::thread::available_parallelism().map_or(1, |n| n.get().min(MAX_THREADS));
    let threads = given.get_one("threads").copied().unwrap_or_else(cores);
    let runner = Runner::new().listener(console).standard_streams(true).threads(threads);
    interrupt::discard_on_interrupt(runner.unfinished());
    hide_caught_panics();
    task.run_with(runner).map(drop)
}

fn print_completions(given: &ArgMatches) -> Result<()> {
    let shell: Shell = *given.get_one("shell").expect("clap requires a shell");
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut arguments::command(Help::Long), "crowdlabel", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// The parquet crate panics on some damaged files, and the library turns that into an error.
fn hide_caught_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("parquet-")) {
            usual(panic);
        }
    }));
}
