//! How far workers depend on each other, measured without truth.

mod consensus;
mod copies;
mod correlation;
pub(crate) mod crowd;

pub(crate) mod pairs;

pub(crate) use consensus::Consensus;
pub(crate) use copies::Copies;
pub(crate) use correlation::Correlation;
