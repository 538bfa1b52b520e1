//! CmdStan's CSV output.

mod file;
mod header;
mod program;
mod repair;
mod row;
mod settings;
mod write;

use file::{Line, StanFile, no_draw};
pub use repair::StanRepair;
pub use settings::Stan;
use write::stan_order;

use crate::relabel::Method;
use crate::{Annotations, Error, Parameters, Result};

impl Stan {
    /// The last draw, which for an optimiser is the optimum.
    ///
    /// # Errors
    /// If a variable is missing or misshapen, or a row is cut off or is no set of parameters.
    pub fn last_draw(&self, csv: &str) -> Result<Parameters> {
        let mut last = None;
        for line in StanFile::parse(csv, self)?.lines() {
            if let Line::Draw(_, parameters) = line? {
                last = Some(*parameters);
            }
        }
        last.ok_or_else(no_draw)
    }

    /// Puts each draw's classes in order. Comments, other columns and every digit stay as they were.
    ///
    /// # Errors
    /// As [`last_draw`](Self::last_draw), or if the workloads do not suit the method or the draws.
    pub fn repair(&self, csv: &str) -> Result<StanRepair> {
        if self.workloads.is_some() && self.method == Method::Algorithm2 {
            return Err(Error::setting("algorithm2 does not take `workloads`"));
        }
        StanRepair::new(self, &StanFile::parse(csv, self)?)
    }
}

/// Whether a file begins as CmdStan's do.
pub(super) fn is_output(bytes: &[u8]) -> bool {
    bytes.starts_with(b"# stan_version") || bytes.starts_with(b"lp__")
}

pub(super) fn start_for(csv: &str, data: &Annotations) -> Result<Parameters> {
    let fitted = Stan::new().last_draw(csv)?;
    let (n_matrices, n_workers) = (fitted.n_matrices(), data.workers().len());
    if n_matrices == 1 {
        return Ok(fitted);
    } else if n_matrices != n_workers {
        return Err(Error::input(format!(
            "it has {n_matrices} workers, but the labels have {n_workers}"
        )));
    }
    let workers = stan_order(data).into_iter().map(|worker| data.workers().at(worker));
    fitted.named(workers, data.label_names().iter())
}
