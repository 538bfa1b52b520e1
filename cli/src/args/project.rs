//! A project to describe: its labels and how to fit them, or its saved fit.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Command, Id};
use crowdlabel::Fit;

use super::{ModelArgs, ReadArgs};
use crate::console::Console;

#[derive(Args)]
pub struct ProjectArgs {
    /// Describe a fit that "aggregate --save" wrote, in place of fitting labels
    #[arg(long, value_name = "FIT", conflicts_with_all = settled_by_a_fit())]
    pub fit: Option<PathBuf>,

    #[command(flatten)]
    pub input: ReadArgs,

    #[command(flatten)]
    pub model: ModelArgs,
}

impl ProjectArgs {
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.input.inputs().chain(self.model.inputs()).chain(self.fit.as_deref())
    }

    pub fn seed(&self) -> u64 {
        self.model.seed()
    }

    pub fn fit(&self, console: &Console) -> Result<Fit> {
        let Some(path) = &self.fit else { return self.model.read_and_fit(&self.input, console) };
        self.input.require_one_label()?;
        let fit = Fit::load(path)?;
        console.announce(&fit);
        Ok(fit)
    }

    /// For commands that draw nothing at random themselves.
    pub fn check_seed(&self, fit: Option<&Fit>, console: &Console) {
        self.model.check_seed(fit.filter(|_| self.fit.is_none()), console);
    }
}

/// The seed also serves forecasts and intervals.
fn settled_by_a_fit() -> Vec<Id> {
    let options = ModelArgs::augment_args(ReadArgs::augment_args(Command::new("")));
    options
        .get_arguments()
        .map(|option| option.get_id().clone())
        .filter(|id| id != "seed" && id != "multi_label")
        .collect()
}
