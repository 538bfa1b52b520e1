//! The questions of a table that is no platform's export.

use super::clues::Clues;
use super::roles::{self, Roles};
use super::{blocks, lists};
use crate::io::terms::columns::LABEL;
use crate::io::terms::words;
use crate::{Error, Result};

const ASKED: &str = "question aspect criterion dimension metric attribute";

pub enum Questions {
    /// Each has a column of answers, or a block of them.
    Named(Vec<String>),
    /// This column says which one a row answers.
    Rows(usize),
}

impl Questions {
    pub fn find(clues: Clues<'_>) -> Result<Self> {
        let labels: Vec<usize> =
            clues.columns().filter(|&column| LABEL.tier(clues.name(column)).is_some()).collect();
        let is_asked = |&column: &usize| {
            words::has_word(clues.name(column), ASKED)
                && clues.may_hold_labels(column)
                && clues.repeats_often(column)
        };
        let asked = clues
            .columns()
            .filter(|column| !labels.contains(column))
            .find(is_asked)
            .filter(|_| labels.len() == 1);
        let named = |mut columns: Vec<usize>| {
            columns.sort_unstable();
            Self::Named(columns.into_iter().map(|column| clues.name(column).to_owned()).collect())
        };
        let lists = [lists::columns(clues)?, lists::maps(clues)].concat();
        Ok(match asked {
            Some(column) => Self::Rows(column),
            None if !lists.is_empty() => named(lists),
            None => {
                let first = labels.first().map(|label| (label + 1).to_string());
                let roles = Roles { label: None, ..Roles::find(clues, first.as_deref())? };
                let blocks = blocks::of_table(clues);
                if roles.worker.is_none() && !blocks.is_empty() {
                    return Ok(Self::Named(blocks.into_iter().map(|block| block.name).collect()));
                } else if roles.worker.is_none() && clues.author.is_none() {
                    let problem = "a table with several questions needs a column of workers, or a file for each";
                    return Err(Error::input(problem).with_remedy("name it with `worker`"));
                }
                named(roles::label_candidates(clues, &roles).into_iter().chain(labels).collect())
            }
        })
    }
}
