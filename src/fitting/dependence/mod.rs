//! Workers who give no independent evidence, found without truth: copies and rules.

mod copies;
mod outsiders;
pub(crate) mod pairs;
mod rules;

pub(crate) use copies::Copies;
pub(crate) use rules::Rules;
