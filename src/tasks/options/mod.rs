//! The groups of options that several tasks share.

mod fitting;
mod gathering;
mod grouping;
mod output;
mod priors;
mod reading;
mod saving;

pub use fitting::Fitting;
pub use grouping::Grouping;
pub use output::Output;
pub use priors::{Belief, PriorStrength, Priors, Start};
pub use reading::Reading;
pub use saving::Saving;

/// People type a space after a comma.
pub(super) fn trimmed(names: &[String]) -> Vec<&str> {
    names.iter().map(|name| name.trim()).collect()
}
