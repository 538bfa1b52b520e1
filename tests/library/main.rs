//! The library, through its public API.
//!
//! Ignored tests need the public data sets, in the directory that `CROWDLABEL_DATA` names.

mod agreement;
mod allocate;
mod audit;
mod auto;
mod auto_properties;
mod buyer;
mod cases;
mod classifiers;
mod compare;
mod confidence;
mod conformance;
mod data;
mod dawid_skene;
mod designs;
mod dropping;
mod estimate;
mod hard_designs;
mod interop;
mod io;
mod item_data;
mod judging;
mod large_tables;
mod layers;
mod layouts;
mod lbfgs;
mod live;
mod marks;
mod metrics;
mod minimax;
mod multilabel;
#[path = "../../examples/support/panel.rs"]
mod panel;
mod parts;
mod pass;
mod plan;
mod plans;
mod published;
mod quality;
mod ranking;
mod ranking_designs;
mod raters;
mod relabel;
mod releases;
mod sample;
mod saved;
mod service;
mod shapes;
mod simulate;
mod support;
mod tables;
mod typed;
