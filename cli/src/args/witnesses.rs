//! What is known of the items from outside the labels.

use std::path::{Path, PathBuf};

use anyhow::Result;
use crowdlabel::Annotations;

use super::{ReadArgs, source};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct CheckedArg {
    /// The true classes of a random sample of the items, as "audit --draw" asks for them
    #[arg(long, value_name = "FILE")]
    checked: Option<PathBuf>,
}

impl CheckedArg {
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.checked.as_deref().into_iter()
    }

    pub fn add_to(&self, data: Annotations, input: &ReadArgs) -> Result<Annotations> {
        let Some(path) = &self.checked else { return Ok(data) };
        Ok(data.with_checked(&input.beside(&data).read_truth(source(path))?)?)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct WitnessArgs {
    #[command(flatten)]
    checked: CheckedArg,

    /// A classifier's output: item, and a column for each class. Repeat it for several classifiers
    #[arg(long, value_name = "FILE")]
    probabilities: Vec<PathBuf>,
}

impl WitnessArgs {
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.checked.inputs().chain(self.probabilities.iter().map(PathBuf::as_path))
    }

    pub fn has_classifiers(&self) -> bool {
        !self.probabilities.is_empty()
    }

    /// Classifiers come first, since they may bring items that were checked.
    pub fn add_to(&self, data: Annotations, input: &ReadArgs) -> Result<Annotations> {
        let read = |path: &PathBuf| input.beside(&data).read_probabilities(source(path), &data);
        let classifiers = self.probabilities.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        self.checked.add_to(data.with_probabilities(&classifiers)?, input)
    }
}
