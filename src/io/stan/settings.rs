//! What a Stan program calls things.

use crate::relabel::{self, Method, Permutation};
use crate::{Parameters, Result, Warning};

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
    pub(super) tau: Option<String>,
    pub(super) pi: Option<String>,
    pub(super) se: Option<String>,
    pub(super) sp: Option<String>,
    pub(super) also: Vec<String>,
    pub(super) recode: Vec<String>,
    pub(super) method: Method,
    pub(super) workloads: Option<Vec<f64>>,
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

    pub(super) fn choose(&self, draw: &Parameters) -> Result<(Permutation, Option<Warning>)> {
        Ok(match self.method {
            Method::Algorithm2 => (relabel::algorithm2(draw), None),
            Method::Assignment => {
                let matching = relabel::assignment(draw, self.workloads.as_deref())?;
                (matching.permutation().clone(), matching.warning())
            }
        })
    }
}
