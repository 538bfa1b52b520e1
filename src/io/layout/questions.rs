//! The questions of a table that is no platform's export.

use super::detect::{self, Roles};
use super::lists;
use super::{Clues, Layout, Plan};
use crate::io::collector::Collector;
use crate::io::columns::LABEL;
use crate::io::names;
use crate::io::table::InputTable;
use crate::{Error, Result};

const ASKED: &str = "question aspect criterion dimension metric attribute";

pub(super) enum Questions {
    /// Each has a column of answers.
    Columns(Vec<usize>),
    /// This column says which one a row answers.
    Rows(usize),
}

impl Questions {
    pub fn plan(clues: Clues<'_>) -> Result<Plan> {
        let labels: Vec<usize> =
            clues.columns().filter(|&column| LABEL.tier(clues.name(column)).is_some()).collect();
        let is_asked = |&column: &usize| {
            names::has_word(clues.name(column), ASKED)
                && clues.may_hold_labels(column)
                && clues.repeats_often(column)
        };
        let asked = clues
            .columns()
            .filter(|column| !labels.contains(column))
            .find(is_asked)
            .filter(|_| labels.len() == 1);
        let lists = lists::columns(clues)?;
        let questions = match asked {
            Some(column) => Self::Rows(column),
            None if !lists.is_empty() => Self::Columns(lists),
            None => {
                let first = labels.first().map(|label| (label + 1).to_string());
                let roles = Roles { label: None, ..Roles::find(clues, first.as_deref())? };
                if roles.worker.is_none() && clues.author.is_none() {
                    let problem = "a table with several questions needs a column of workers, or a file for each";
                    return Err(Error::input(problem).with_remedy("name it with `worker`"));
                }
                Self::Columns(
                    detect::label_candidates(clues, &roles).into_iter().chain(labels).collect(),
                )
            }
        };
        Ok(Layout::Questions(questions).into())
    }

    pub fn list(self, table: &mut InputTable<'_>, collector: &mut Collector<'_>) -> Result<()> {
        match self {
            Self::Rows(column) => table.for_each_row(collector, |row, collector| {
                row.name(column, "question").map(|name| collector.note_question(name, Some(column)))
            }),
            Self::Columns(mut columns) => {
                columns.sort_unstable();
                columns
                    .into_iter()
                    .for_each(|column| collector.note_question(&table.header[column], None));
                Ok(())
            }
        }
    }
}
