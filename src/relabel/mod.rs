//! Repairs label switching, in fits from any tool.
//!
//! Permuting the hidden classes leaves the likelihood of the pooled and Dawid-Skene models as it
//! was, so an optimiser or sampler may return any of k! copies. A repair picks the copy in which
//! workers are better than chance. This crate's own fits come out repaired.
//!
//! ```
//! use crowdlabel::{Parameters, relabel};
//!
//! let switched = Parameters::new([0.7, 0.3], [[[0.1, 0.9], [0.8, 0.2]]])?;
//! let repair = relabel::assignment(&switched, None)?;
//! assert_eq!(repair.permutation().apply(&switched)?.prevalence(), [0.3, 0.7]);
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # Method
//!
//! With symmetric priors and no gold, the fit is permuted.
//! Otherwise a switched fit is a worse optimum and no copy, so it is refitted once from the permuted
//! point, and the higher objective is kept. Groups of workers who share no item can be switched in
//! different ways, so in the three Dawid-Skene models assignment repairs each group first.
//!
//! The prevalence has no say in assignment. So if each label is likelier under its own class than under any
//! other, the right order wins, even for a rare class that tests over-call. In our own fits a class with
//! only a few labels has less say. A fit warns if another order comes close.
//!
//! In `examples/experiments`, the KL of confusion follows the notebooks of Padrós Zamora (2021): each column is normalised, a worker scores the
//! largest finite divergence, and the median is over workers. Under a flat prior it grows as
//! an optimiser takes empty cells closer to zero, so it too depends on the optimiser.
//! [`kl_by_rows`] is the usual one.

mod algorithm2;
mod divergence;
mod fit;
mod matching;
mod permutation;

pub use algorithm2::algorithm2;
pub use divergence::{kl_by_rows, kl_column_summary, kl_divergence};
pub use matching::{Matching, align, assignment};
pub use permutation::Permutation;

use crate::Parameters;
use crate::error::{Error, Result};
pub use crate::settings::Method;

fn check_same_shape(a: &Parameters, b: &Parameters) -> Result<()> {
    let shape = |p: &Parameters| (p.n_matrices(), p.n_classes(), p.n_answers);
    if shape(a) == shape(b) {
        return Ok(());
    }
    Err(Error::input(format!("the shapes differ: {} against {}", a.size(), b.size())))
}
