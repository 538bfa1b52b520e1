//! CmdStan's CSV output.

mod file;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use file::{Line, StanFile};

use crate::relabel::{self, Method, Permutation};
use crate::{Annotations, Error, Parameters, Result, Warning, WarningKind, text};

/// Reads and repairs CmdStan's CSV output, given what the Stan program calls things.
///
/// ```
/// use crowdlabel::io::Stan;
///
/// let switched = "tau.1,tau.2,pi.1.1,pi.1.2,pi.2.1,pi.2.2\n0.70,0.30,0.1,0.9,0.8,0.2\n";
/// assert!(Stan::new().repair(switched)?.text().ends_with("0.30,0.70,0.8,0.2,0.1,0.9\n"));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Stan {
    tau: String,
    pi: String,
    also: Vec<String>,
    method: Method,
    workloads: Option<Vec<f64>>,
}

/// A file of draws with its classes in order.
#[derive(Clone, Debug)]
pub struct StanRepair {
    text: String,
    permutations: Vec<(Permutation, usize)>,
    warnings: Vec<Warning>,
}

impl Default for Stan {
    fn default() -> Self {
        let (tau, pi) = ("tau".to_owned(), "pi".to_owned());
        Self { tau, pi, also: Vec::new(), method: Method::default(), workloads: None }
    }
}

impl Stan {
    /// For a program with the variables `tau` and `pi`, to be repaired by assignment.
    pub fn new() -> Self {
        Self::default()
    }

    /// The variable of the prevalence, indexed by class.
    pub fn tau(self, name: impl Into<String>) -> Self {
        Self { tau: name.into(), ..self }
    }

    /// The variable of the confusion matrices, indexed by worker, class and label, or by class and
    /// label.
    pub fn pi(self, name: impl Into<String>) -> Self {
        Self { pi: name.into(), ..self }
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
            if let Line::Draw { parameters, .. } = line? {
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
        let file = StanFile::parse(csv, self)?;
        let mut text = String::with_capacity(csv.len());
        let (mut uses, mut doubts) = (BTreeMap::<Vec<usize>, usize>::new(), Vec::new());
        for line in file.lines() {
            match line? {
                Line::Other(line) => text += line,
                Line::Draw { fields, ending, parameters } => {
                    let (permutation, doubt) = self.choose(&parameters)?;
                    text += &file.permute(&fields, &permutation).join(",");
                    text += ending;
                    doubts.extend(doubt);
                    *uses.entry(permutation.0).or_default() += 1;
                }
            }
        }
        let mut permutations: Vec<_> =
            uses.into_iter().map(|(to, n)| (Permutation(to), n)).collect();
        permutations.sort_by_key(|&(_, n_draws)| Reverse(n_draws));
        if permutations.is_empty() {
            return Err(no_draw());
        }

        let rows = text::grouped_count(doubts.len(), "row");
        let mut warnings: Vec<_> = doubts
            .into_iter()
            .take(1)
            .map(|doubt| doubt.within(format_args!("in {rows}")))
            .collect();
        let has_moved = permutations.iter().any(|(permutation, _)| !permutation.is_identity());
        if has_moved && !file.suspects.is_empty() {
            let suspects = file.suspects.join(", ");
            let problem =
                format!("left in the old order, though they may be indexed by class: {suspects}");
            warnings
                .push(Warning::new(WarningKind::UnusedInput, problem).with_remedy("see `also`"));
        }
        Ok(StanRepair { text, permutations, warnings })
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

impl StanRepair {
    /// The repaired file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each permutation that was applied and its number of draws, commonest first.
    pub fn permutations(&self) -> &[(Permutation, usize)] {
        &self.permutations
    }

    /// Doubtful choices, and variables that may now be stale.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// Whether a file begins as CmdStan's do.
pub(super) fn is_output(bytes: &[u8]) -> bool {
    bytes.starts_with(b"# stan_version") || bytes.starts_with(b"lp__")
}

/// Stan numbers the workers, which we take to be in the sorted order of their names.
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
    let mut workers: Vec<&str> = data.workers().iter().collect();
    let is_numeric = workers.iter().all(|name| name.parse::<i64>().is_ok());
    workers.sort_by_key(|&name| (name.parse::<i64>().ok().filter(|_| is_numeric), name));
    fitted.named(workers, data.label_names().iter())
}

fn no_draw() -> Error {
    Error::input("there is no row below the header")
}
