use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crowdlabel::io::{Stan, StanRepair};
use crowdlabel::relabel;

use crate::args::{self, Given};
use crate::console::{self, Console, count};
use crate::failure;
use crate::output::Outputs;

const MAX_R_HAT: f64 = 1.05;

/// Repair label switching in CmdStan optima and chains
///
/// Each draw's classes are put in the order under which the workers are better than chance.
/// Comments, other columns and every digit stay as they were. It takes confusion matrices, the
/// accuracies of a class-conditional model, or sensitivities and specificities.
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

/// What the Stan program calls things.
#[derive(clap::Args)]
#[command(next_help_heading = "Variables")]
struct Variables {
    /// The prevalence, by class or of the positive one [default: tau, prev, prevalence, pi or theta]
    #[arg(long, value_name = "NAME")]
    tau: Option<String>,

    /// The confusion matrices, by worker, class and label or by class and label; or accuracies, by
    /// worker and class [default: pi or theta]
    #[arg(long, value_name = "NAME")]
    pi: Option<String>,

    /// The sensitivities, in place of matrices [default: se, sens or sensitivity]
    #[arg(long, value_name = "NAME", conflicts_with = "pi")]
    se: Option<String>,

    /// The specificities [default: sp, spec or specificity]
    #[arg(long, value_name = "NAME", conflicts_with = "pi")]
    sp: Option<String>,

    /// Variables besides z that hold sampled classes
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    recode: Vec<String>,

    /// Other variables to reorder, whose last index is the class
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    also: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    Assignment,
    Algorithm2,
}

impl Relabel {
    pub fn run(self, console: &Console) -> Result<()> {
        if self.files.len() > 1 && self.output_dir.is_none() {
            return Err(failure::usage("several files need --output-dir"));
        }
        if let Some(directory) = &self.output_dir {
            std::fs::create_dir_all(directory)
                .with_context(|| format!("cannot make {}", directory.display()))?;
        }
        let method = match self.method {
            Method::Assignment => relabel::Method::Assignment,
            Method::Algorithm2 => relabel::Method::Algorithm2,
        };
        let Variables { tau, pi, se, sp, recode, also } = self.variables;
        let stan = Stan::new()
            .with(tau, Stan::tau)
            .with(pi, Stan::pi)
            .with(se, Stan::se)
            .with(sp, Stan::sp)
            .recode(recode)
            .also(also)
            .method(method)
            .with(self.workloads, Stan::workloads);

        let mut outputs = Outputs::beside(&self.files);
        let mut repairs = Vec::new();
        for path in &self.files {
            let beside =
                self.output_dir.as_ref().zip(path.file_name()).map(|(dir, name)| dir.join(name));
            let destination = outputs
                .open_or_stdout(beside.as_deref().or(self.output.as_deref()))?
                .holding("draws", &["csv"])?;
            let repair =
                stan.repair(&args::read_text(path)?).with_context(|| path.display().to_string())?;
            announce(&repair, path, console);
            destination.write_text(repair.text())?;
            repairs.push(repair);
        }
        if let Some((before, after)) = StanRepair::r_hat(&repairs) {
            console.note(format!("R-hat was at most {before:.3}, and is at most {after:.3}"));
            if after > MAX_R_HAT {
                console.caution(
                    "the chains still disagree, so some may be in another optimum or too short",
                );
            }
        }
        outputs.commit()
    }
}

fn announce(repair: &StanRepair, path: &Path, console: &Console) {
    const SHOWN: usize = 3;
    let (path, uses) = (path.display(), repair.permutations());
    let shown =
        uses.iter().take(SHOWN).map(|(sigma, n)| format!("σ = {sigma} in {}", count(*n, "row")));
    let more = if uses.len() > SHOWN { ", and others" } else { "" };
    console.note(format!("{path}: {}{more}", shown.collect::<Vec<_>>().join(", ")));
    for warning in repair.warnings() {
        console.caution(format!("{path}: {}", warning.describe(console::flag)));
    }
}
