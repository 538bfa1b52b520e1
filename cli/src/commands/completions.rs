use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::console::Console;
use crate::output::Outputs;

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(crowdlabel completions bash)
  crowdlabel completions fish > ~/.config/fish/completions/crowdlabel.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, _: &Console) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "crowdlabel", &mut script);
        Outputs::default().open_or_stdout(None)?.write_text(&String::from_utf8(script)?)
    }
}
