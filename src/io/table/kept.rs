//! Which columns of a table of labels are the items' own data.

use crate::io::settings::Reader;
use crate::io::terms::columns::{self, LABEL, WORKER};

/// A column to keep: its position in the table, and its name in the item data.
pub type KeptColumn = (usize, String);

/// The columns of a table that the reader is told to keep, or that the earlier data has.
pub fn columns_in(header: &[String], reader: &Reader) -> Vec<KeptColumn> {
    let find = |name: &str| Some((position(header, name)?, name.to_owned()));
    let mut kept: Vec<KeptColumn> = reader.keep.iter().filter_map(|name| find(name)).collect();
    let inherited: Vec<KeptColumn> = reader.known_items.columns().filter_map(find).collect();
    if !inherited.is_empty() {
        let answers = answer_columns(header, reader, &inherited);
        kept.extend(inherited.into_iter().filter(|(column, _)| !answers.contains(column)));
    }
    kept
}

/// Mechanical Turk and Toloka put a prefix before the names of a task's own fields.
fn position(header: &[String], name: &str) -> Option<usize> {
    let is_input = |column: &String| {
        ["Input.", "INPUT:"].iter().any(|prefix| column.strip_prefix(prefix) == Some(name))
    };
    columns::named(header, name).or_else(|| header.iter().position(is_input))
}

/// The columns that plainly hold the workers or the labels. Item data from a file of its own may
/// have a `label` too, which must not hide that of an update.
fn answer_columns(header: &[String], reader: &Reader, inherited: &[KeptColumn]) -> Vec<usize> {
    let given = [&reader.worker, &reader.label].into_iter().flatten();
    let mut answers: Vec<usize> =
        given.flat_map(|list| columns::listed(header, list, "").unwrap_or_default()).collect();
    let is_worker = |&column: &usize| match WORKER.tier(&header[column]) {
        // A column such as `model` or `source` may well describe the item.
        Some(2) => inherited.iter().all(|&(other, _)| other != column),
        tier => tier.is_some(),
    };
    answers.extend((0..header.len()).filter(is_worker));
    let is_long = !answers.is_empty() || header.len() == 2;
    if is_long && reader.label.is_none() {
        answers.extend(LABEL.find(header, None, &[]).ok().flatten());
    }
    answers
}

/// The fields to keep of an export's records.
#[cfg(feature = "json")]
pub fn fields(reader: &Reader) -> Vec<&str> {
    let is_no_answer =
        |name: &&str| [WORKER, LABEL].iter().all(|role| role.tier(name).is_none_or(|it| it == 2));
    let mut names: Vec<&str> = reader.keep.iter().map(String::as_str).collect();
    if reader.earlier.is_some() {
        names.extend(reader.known_items.columns().filter(is_no_answer));
    }
    names
}
