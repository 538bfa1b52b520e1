//! The library, through its public API.
//!
//! Ignored tests need the public data sets, in the directory that `CROWDLABEL_DATA` names.

mod allocate;
mod auto;
mod cases;
mod compare;
mod conformance;
mod data;
mod dawid_skene;
mod lbfgs;
mod metrics;
mod minimax;
mod plan;
mod published;
mod relabel;
mod sample;
mod simulate;
mod support;
