//! One module for each command.

use anyhow::Result;

use crate::console::Console;

macro_rules! commands {
    ($($module:ident::$command:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($command(Box<$module::$command>),)*
        }

        impl Command {
            pub fn run(self, console: &Console) -> Result<()> {
                match self {
                    $(Self::$command(command) => command.run(console),)*
                }
            }
        }
    };
}

mod aggregate;
mod agreement;
mod audit;
mod compare;
mod completions;
mod convert;
mod evaluate;
mod next;
mod plan;
mod predict;
mod rank;
mod relabel;
mod report;
mod review;
mod sample;
mod simulate;
mod workers;

commands! {
    aggregate::Aggregate,
    convert::Convert,
    rank::Rank,
    audit::Audit,
    report::Report,
    workers::Workers,
    review::Review,
    agreement::Agreement,
    next::Next,
    plan::Plan,
    predict::Predict,
    evaluate::Evaluate,
    compare::Compare,
    sample::Sample,
    relabel::Relabel,
    simulate::Simulate,
    completions::Completions,
}
