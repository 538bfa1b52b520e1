//! The `crowdlabel` command: arguments in, tables out, over the library's public API.

mod args;
mod commands;
mod console;
mod failure;
mod output;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::console::Console;

/// Finds each item's true class from the labels of workers who disagree.
#[derive(Parser)]
#[command(name = "crowdlabel", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Use this many threads [default: all cores]. Results do not depend on it
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = thread_count)]
    threads: Option<NonZeroUsize>,

    /// Print only warnings and errors on standard error
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  crowdlabel aggregate labels.csv --output classes.csv
  crowdlabel report labels.csv --output report.html
  crowdlabel next labels.csv --budget 500

Labels may be CSV, TSV, JSON, JSON Lines, Parquet or xlsx, long or wide, or an export of MTurk,
Label Studio, Toloka, Zooniverse, Argilla, doccano, Prodigy, Potato, CrowdFlower, Qualtrics or
peerannot. The command convert shows how a file is understood.

Exit status: 0 on success, 1 for bad data or a failed write, 2 for bad usage.";

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.quiet);
    match run(cli, &console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if failure::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            failure::exit_code(&error)
        }
    }
}

fn run(cli: Cli, console: &Console) -> anyhow::Result<()> {
    output::discard_on_interrupt();
    failure::hide_caught_panics();
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
    }
    cli.command.run(console)
}

fn thread_count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|n: &NonZeroUsize| n.get() <= 1024).ok_or("give 1 to 1024")
}
