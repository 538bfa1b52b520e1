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
mod relabel;
mod sample;
mod simulate;

commands! {
    aggregate::Aggregate,
    sample::Sample,
    relabel::Relabel,
    simulate::Simulate,
}
