//! Plans for tables in which workers say how sure they are.

use super::clues::Clues;
use super::layout::{Author, Layout, Plan};
use super::roles::{self, Roles};
use super::stated::Stated;
use crate::io::table::Row;
use crate::{Error, Result, text};

/// The name of the one worker of a table that has no column for them.
pub const LONE_JUDGE: &str = "judge";

/// Gives a plan its columns of confidence, if a row is one worker's label.
pub fn add(clues: Clues<'_>, plan: &mut Plan) -> Result<()> {
    let label = match &plan.layout {
        _ if clues.reader.ignore_confidence => return Ok(()),
        Layout::Long { author: Author::Unknown, .. } | Layout::Likeliest { .. } => return Ok(()),
        Layout::Long { label, .. } => Some(*label),
        Layout::OneHot { .. } => None,
        _ => return Ok(()),
    };
    let used = plan.columns();
    plan.stated = Stated::find(clues, label, |column| used.contains(&column))?;
    match plan.stated.confidence.filter(|column| used.contains(column)) {
        Some(column) => Err(Error::setting(format!(
            "`confidence` names {}, which has another use",
            text::quote(clues.name(column))
        ))),
        None => Ok(()),
    }
}

/// A table that has a distribution in each row, and no label.
pub fn recognise(clues: Clues<'_>, roles: &Roles) -> Option<Result<Plan>> {
    let Stated { shares, .. } = Stated::find(clues, None, |column| roles.has(column)).ok()?;
    let stated = Stated { shares, ..Stated::default() };
    // Rows of only 0 and 1 are ticks.
    let is_graded = |row: &Row| {
        let mut probabilities = Vec::new();
        stated.distribution(row, &mut probabilities).is_ok()
            && probabilities.iter().any(|&it| it > 0.0 && it < 1.0)
    };
    if stated.is_empty() || !clues.table.sample.iter().any(is_graded) {
        return None;
    }
    let author = roles::author(clues, roles.worker).unwrap_or(Author::Named(LONE_JUDGE.to_owned()));
    let layout = Layout::Likeliest { author, columns: stated.columns().collect() };
    Some(roles.key(clues).map(|key| {
        let mut plan = Plan::new(clues, key, layout);
        plan.stated = stated;
        plan
    }))
}
