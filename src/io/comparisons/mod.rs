//! Reads comparisons: a worker, two things and the winner.

mod outcome;
mod plan;
mod read;

pub(super) use plan::are_in;
