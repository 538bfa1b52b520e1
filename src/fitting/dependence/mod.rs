//! Workers who are no independent witnesses, found without truth: copies and rules.

mod copies;
mod outsiders;
pub(crate) mod pairs;
mod rules;

pub(crate) use copies::Copies;
pub(crate) use rules::Rules;
