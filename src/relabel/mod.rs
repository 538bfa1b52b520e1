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
