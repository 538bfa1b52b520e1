use std::path::Path;

use super::prelude::*;
use crate::io::{Stan, StanRepair};
use crate::relabel::Method;

const MAX_R_HAT: f64 = 1.05;

request! {
    /// Repair label switching in CmdStan optima and chains
    ///
    /// Each draw's classes are put in the order under which the workers are better than chance.
    /// Comments, other columns and every digit stay as they were. It takes confusion matrices, the
    /// accuracies of a class-conditional model, or sensitivities and specificities.
    pub struct Relabel {
        /// CmdStan's CSV output
        files: Vec<Input> as "FILE",
        /// How to choose the order of the classes [default: assignment]
        method: Option<Method> as "NAME",
        /// Weigh each worker by this many labels, in Stan's order; it helps on sparse crowds
        workloads: Vec<f64> as "N,M",
        /// Write one repaired file here
        output: Option<PathBuf> as "FILE",
        /// Write each repaired file into this directory, under its own name
        output_dir: Option<PathBuf> as "DIR",
        /// The variable of the prevalence, by class or of the positive one [default: tau, prev, prevalence, pi
        /// or theta]
        tau: Option<String> as "NAME",
        /// The variable of the confusion matrices, by worker, class and label or by class and label; or of
        /// accuracies, by worker and class [default: pi or theta]
        pi: Option<String> as "NAME",
        /// The variable of the sensitivities, in place of matrices [default: se, sens or sensitivity]
        se: Option<String> as "NAME",
        /// The variable of the specificities [default: sp, spec or specificity]
        sp: Option<String> as "NAME",
        /// Variables besides z that hold sampled classes
        recode: Vec<String> as "A,B",
        /// Other variables to reorder, whose last index is the class
        also: Vec<String> as "A,B",
    }
    requires [files]
}

impl Perform for Relabel {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.exclude("output", &["output_dir"])?;
        job.exclude("pi", &["se", "sp"])?;
        let has_one_output = self.output.is_some() || job.outputs.has_standard_streams;
        if self.files.is_empty() {
            return Err(Error::setting("there is no file to repair"));
        } else if let Some(directory) = &self.output_dir {
            std::fs::create_dir_all(directory).map_err(|it| Error::from(it).in_file(directory))?;
        } else if self.files.len() > 1 && has_one_output {
            return Err(Error::setting("several files need `output_dir`"));
        }

        let stan = self.stan();
        let mut repairs = Vec::new();
        for file in &self.files {
            let name = file.name().file_name().unwrap_or_default();
            let path = self.output_dir.as_ref().map(|it| it.join(name)).or(self.output.clone());
            let destination = job.outputs.open_main(path.as_deref())?;
            let destination = destination.map(|it| it.holding("draws", &["csv"])).transpose()?;
            let repair = stan.repair(&file.text(job)?).map_err(|it| it.in_file(file.name()))?;
            announce(&repair, file.name(), job);
            if let Some(destination) = destination {
                destination.write_text(repair.text())?;
            }
            repairs.push(repair);
        }
        if let Some((before, after)) = StanRepair::r_hat(&repairs) {
            job.note(format!("R-hat was at most {before:.3}, and is at most {after:.3}"));
            if after > MAX_R_HAT {
                let problem =
                    "the chains still disagree, so some may be in another optimum or too short";
                job.warn(WarningKind::NotConverged, problem);
            }
        }
        Ok(Finding::Repairs(repairs))
    }
}

impl Relabel {
    fn stan(&self) -> Stan {
        Stan::new()
            .with(self.tau.as_ref(), Stan::tau)
            .with(self.pi.as_ref(), Stan::pi)
            .with(self.se.as_ref(), Stan::se)
            .with(self.sp.as_ref(), Stan::sp)
            .recode(&self.recode)
            .also(&self.also)
            .with(self.method, Stan::method)
            .with_list(self.workloads.clone(), Stan::workloads)
    }
}

fn announce(repair: &StanRepair, path: &Path, job: &mut Job<'_>) {
    const SHOWN: usize = 3;
    let uses = repair.permutations();
    let shown =
        uses.iter().take(SHOWN).map(|(sigma, n)| format!("σ = {sigma} in {}", count(*n, "row")));
    let more = if uses.len() > SHOWN { ", and others" } else { "" };
    job.note(format!("{}: {}{more}", path.display(), Vec::from_iter(shown).join(", ")));
    for warning in repair.warnings() {
        job.warn_of(&[warning.clone().within(path.display())]);
    }
}
