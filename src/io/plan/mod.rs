//! From a table's first rows to a plan of how it holds its votes.
//!
//! Settings and names propose a plan, and what it yields judges it. Where there is none, other settings
//! are tried in the same way, and the best are offered.

mod blocks;
mod choose;
mod clues;
mod grid;
mod judge;
mod key;
mod layout;
mod lists;
mod long;
mod notices;
mod numbers;
mod offer;
mod one_hot;
mod propose;
mod questions;
mod regions;
mod roles;
mod stated;
mod statements;
mod tally;
mod voters;

pub(super) use choose::choose;
pub(super) use clues::{Clues, Peer};
pub(super) use key::Key;
pub(super) use layout::{Author, Layout, Plan, Vote};
pub(super) use notices::left_out;
pub(super) use offer::offer;
pub(super) use propose::propose;
pub(super) use questions::Questions;
pub(super) use stated::Stated;
pub(super) use tally::{Tally, are_too_many, describe, scores_error};
pub(super) use voters::choose as voting_columns;
