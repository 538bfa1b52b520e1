//! CmdStan's CSV output.

mod file;
mod header;
mod program;
mod repair;
mod row;
mod write;

use file::{Line, StanFile};
pub use repair::StanRepair;

use crate::relabel::{self, Method, Permutation};
use crate::{Annotations, Error, Parameters, Result, Warning};

/// Reads and repairs CmdStan's CSV output, given what the Stan program calls things.
///
/// ```
/// use crowdlabel::io::Stan;
///
/// let switched = "tau.1,tau.2,pi.1.1,pi.1.2,pi.2.1,pi.2.2\n0.70,0.30,0.1,0.9,0.8,0.2\n";
/// assert!(Stan::new().repair(switched)?.text().ends_with("0.30,0.70,0.8,0.2,0.1,0.9\n"));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Stan {
    tau: Option<String>,
    pi: Option<String>,
    se: Option<String>,
    sp: Option<String>,
    also: Vec<String>,
    recode: Vec<String>,
    method: Method,
    workloads: Option<Vec<f64>>,
}

impl Stan {
    /// For a program whose variables have usual names, to be repaired by assignment.
    pub fn new() -> Self {
        Self::default()
    }

    /// The variable of the prevalence: indexed by class, or the share of the positive class. By default
    /// it is `tau`, `prev`, `prevalence`, `pi` or `theta`.
    pub fn tau(self, name: impl Into<String>) -> Self {
        Self { tau: Some(name.into()), ..self }
    }

    /// The variable of the confusion matrices, indexed by worker, class and label, or by class and
    /// label; or of the accuracies in a class-conditional model, indexed by worker and class. By default
    /// it is `pi` or `theta`.
    pub fn pi(self, name: impl Into<String>) -> Self {
        Self { pi: Some(name.into()), ..self }
    }

    /// The variable of the sensitivities, in a program without matrices. By default it is `se`, `sens`
    /// or `sensitivity`.
    pub fn se(self, name: impl Into<String>) -> Self {
        Self { se: Some(name.into()), ..self }
    }

    /// The variable of the specificities. By default it is `sp`, `spec` or `specificity`.
    pub fn sp(self, name: impl Into<String>) -> Self {
        Self { sp: Some(name.into()), ..self }
    }

    /// Variables that hold sampled classes, counted from 0 or 1. `z` is recoded in any case, if it holds
    /// nothing else.
    pub fn recode(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { recode: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Other variables to reorder, whose last index is the class.
    pub fn also(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { also: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// How to choose the order of the classes.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Each worker's number of labels, in Stan's order, for [`relabel::assignment`].
    pub fn workloads(self, workloads: impl Into<Vec<f64>>) -> Self {
        Self { workloads: Some(workloads.into()), ..self }
    }

    /// The last draw, which for an optimiser is the optimum.
    ///
    /// # Errors
    /// If a variable is missing or misshapen, or a row is cut off or is no set of parameters.
    pub fn last_draw(&self, csv: &str) -> Result<Parameters> {
        let mut last = None;
        for line in StanFile::parse(csv, self)?.lines() {
            if let Line::Draw(_, parameters) = line? {
                last = Some(parameters);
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

    fn choose(&self, draw: &Parameters) -> Result<(Permutation, Option<Warning>)> {
        Ok(match self.method {
            Method::Algorithm2 => (relabel::algorithm2(draw), None),
            Method::Assignment => {
                let matching = relabel::assignment(draw, self.workloads.as_deref())?;
                (matching.permutation().clone(), matching.warning())
            }
        })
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

/// Stan numbers the workers, which we take to be in the sorted order of their names.
fn stan_order(data: &Annotations) -> Vec<usize> {
    let is_numeric = data.workers().iter().all(|name| name.parse::<i64>().is_ok());
    let mut workers = Vec::from_iter(0..data.workers().len());
    workers.sort_by_key(|&worker| {
        let name = data.workers().at(worker);
        (name.parse::<i64>().ok().filter(|_| is_numeric), name)
    });
    workers
}

fn no_draw() -> Error {
    Error::input("there is no row below the header")
}
