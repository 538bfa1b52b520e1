//! How to read labels.

use std::path::{Path, PathBuf};

use anyhow::Result;
use crowdlabel::io::Reader;
use crowdlabel::{Annotations, Repeats, Scheme};

use crate::console::Console;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// The labels; - is standard input
    #[arg(value_name = "FILE", help_heading = "Arguments")]
    file: PathBuf,

    /// The column of items: a name, or a position from 1
    #[arg(long, value_name = "COLUMN")]
    item: Option<String>,

    /// The column of workers
    #[arg(long, value_name = "COLUMN")]
    worker: Option<String>,

    /// The column of labels
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,

    /// The classes and their order; any other label, unless external, is an error
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Option<Vec<String>>,

    /// Labels that are never the truth, such as "not sure"
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    external: Vec<String>,

    /// The classes are ordered: as in --classes, or by value if all are numbers
    #[arg(long)]
    ordinal: bool,

    /// Known classes that steer the fit, with the columns item and truth
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,

    /// Which of a worker's labels on one item count [default: all]
    #[arg(long, value_name = "WHICH")]
    repeats: Option<RepeatsArg>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RepeatsArg {
    All,
    First,
    Last,
}

impl ReadArgs {
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.file).chain(&self.gold).map(PathBuf::as_path)
    }

    pub fn read(&self, _console: &Console) -> Result<Annotations> {
        let mut scheme = Scheme::new().external(&self.external).ordinal(self.ordinal);
        if let Some(classes) = &self.classes {
            scheme = scheme.classes(classes);
        }
        if let Some(repeats) = self.repeats {
            scheme = scheme.repeats(match repeats {
                RepeatsArg::All => Repeats::All,
                RepeatsArg::First => Repeats::First,
                RepeatsArg::Last => Repeats::Last,
            });
        }
        let mut reader = Reader::new().scheme(scheme);
        if let Some(column) = &self.item {
            reader = reader.item(column);
        }
        if let Some(column) = &self.worker {
            reader = reader.worker(column);
        }
        if let Some(column) = &self.label {
            reader = reader.label(column);
        }
        let data = match self.file.to_str() {
            Some("-") => reader.read_from("standard input", std::io::stdin())?,
            _ => reader.read(&self.file)?,
        };
        Ok(match &self.gold {
            Some(gold) => data.with_gold(&Reader::new().read_truth(gold)?)?,
            None => data,
        })
    }
}
