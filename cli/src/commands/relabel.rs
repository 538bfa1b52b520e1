use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use crowdlabel::{Warning, relabel};

use crate::console::{Console, count};
use crate::foreign::stan::{Line, StanFile, Variables};
use crate::output::Outputs;
use crate::{failure, foreign};

/// Repair label switching in CmdStan optima and chains
///
/// Each draw's classes are put in the order under which the workers are mostly right. Comments,
/// other columns and every digit stay as they were.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel relabel optimum.csv > repaired.csv
  crowdlabel relabel chain-*.csv --output-dir repaired
  crowdlabel relabel fit.csv --tau pi --pi theta --also log_p_z")]
pub struct Relabel {
    /// CmdStan's CSV output; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// How to choose the order of the classes
    #[arg(long, value_name = "NAME", default_value = "assignment")]
    method: Method,

    /// Weigh each worker by this many labels, in Stan's order; it helps on sparse crowds
    #[arg(long, value_name = "N,M", value_delimiter = ',')]
    workloads: Option<Vec<f64>>,

    /// Write one repaired file here
    #[arg(short, long, value_name = "FILE", conflicts_with = "output_dir")]
    output: Option<PathBuf>,

    /// Write each repaired file into this directory, under its own name
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,

    #[command(flatten)]
    variables: Variables,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    Assignment,
    Algorithm2,
}

impl Relabel {
    pub fn run(self, console: &Console) -> Result<()> {
        if self.files.len() > 1 && self.output_dir.is_none() {
            return Err(failure::usage("several files need --output-dir"));
        }
        if self.workloads.is_some() && self.method == Method::Algorithm2 {
            return Err(failure::usage("algorithm2 does not take --workloads"));
        }
        if let Some(directory) = &self.output_dir {
            std::fs::create_dir_all(directory)
                .with_context(|| format!("cannot make {}", directory.display()))?;
        }
        let mut outputs = Outputs::beside(&self.files);
        for path in &self.files {
            let beside =
                self.output_dir.as_ref().zip(path.file_name()).map(|(dir, name)| dir.join(name));
            let destination =
                outputs.open_or_stdout(beside.as_deref().or(self.output.as_deref()))?;
            let text = foreign::read_text(path)?;
            let repaired =
                self.repair(&text, path, console).with_context(|| path.display().to_string())?;
            destination.write_text(&repaired)?;
        }
        outputs.commit()
    }

    fn repair(&self, text: &str, path: &Path, console: &Console) -> Result<String> {
        let file = StanFile::parse(text, &self.variables)?;
        let mut repaired = String::with_capacity(text.len());
        let (mut uses, mut doubts) = (BTreeMap::<String, usize>::new(), Vec::<Warning>::new());
        let mut has_moved = false;
        for line in file.lines() {
            match line? {
                Line::Other(line) => repaired += line,
                Line::Draw { fields, ending, parameters } => {
                    let permutation = match self.method {
                        Method::Algorithm2 => relabel::algorithm2(&parameters),
                        Method::Assignment => {
                            let matching =
                                relabel::assignment(&parameters, self.workloads.as_deref())?;
                            doubts.extend(matching.warning());
                            matching.permutation().clone()
                        }
                    };
                    repaired += &file.permute(&fields, &permutation).join(",");
                    repaired += ending;
                    has_moved |= !permutation.is_identity();
                    *uses.entry(permutation.to_string()).or_default() += 1;
                }
            }
        }
        ensure!(!uses.is_empty(), "there is no row below the header");

        let mut uses: Vec<_> = uses.into_iter().collect();
        uses.sort_by_key(|&(_, n_rows)| std::cmp::Reverse(n_rows));
        let shown = uses
            .iter()
            .take(3)
            .map(|(permutation, n)| format!("σ = {permutation} in {}", count(*n, "row")));
        let (path, more) = (path.display(), if uses.len() > 3 { ", and others" } else { "" });
        console.note(format!("{path}: {}{more}", shown.collect::<Vec<_>>().join(", ")));
        console.warn(
            doubts
                .first()
                .map(|doubt| format!("{path}: in {}, {doubt}", count(doubts.len(), "row"))),
        );
        console.warn((has_moved && !file.suspects.is_empty()).then(|| {
            let suspects = file.suspects.join(", ");
            format!("{path}: left in the old order, though they may be indexed by class: {suspects}; see --also")
        }));
        Ok(repaired)
    }
}
