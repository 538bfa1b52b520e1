//! From plans and exports to answers, with an account of every row.

mod account;
mod bulk;
mod collector;
mod confidences;
mod keeper;
mod questions;
mod rows;
mod scales;
mod tasks;

pub use account::Account;
pub(super) use collector::{Collector, NOT_A_CLASS, Revision, UNANSWERED};
pub(super) use confidences::Confidences;
pub(super) use rows::read as read_rows;
