//! Tables with a row for each item: wide, counts and weighted patterns. Transposed, a row is a worker's.

use foldhash::HashSet;

use super::clues::{Clues, ask};
use super::key::{Key, row_names};
use super::layout::{Author, Layout, Plan};
use super::{numbers, voters};
use crate::io::settings::Format;
use crate::io::table::Row;
use crate::io::terms::cells::count;
use crate::io::terms::columns::{self, COUNT, ITEM, WORKER};
use crate::io::terms::{names, words};
use crate::{Error, Result, Suggestion, text};

pub fn plan(clues: Clues<'_>, format: Option<Format>) -> Result<Plan> {
    let (reader, header, named) = (clues.reader, clues.header(), named_key(clues)?);
    let may_be_counts = format.is_none_or(|format| format == Format::Counts);
    let summed = may_be_counts.then(|| numbers::summed(clues)).flatten();
    let listed = reader.worker.as_ref().map(|list| clues.listed(list, "worker")).transpose()?;
    let counter = (reader.format.is_none() && summed.is_none())
        .then(|| clues.find(COUNT, listed.as_deref().unwrap_or_default()))
        .transpose()
        .or_else(|error| if named.is_none() { Err(error) } else { Ok(None) })?
        .flatten()
        .filter(|&column| counts_items(clues, column));
    let weight = match format {
        Some(Format::Patterns) => {
            Some(clues.find(COUNT, &[])?.or(clues.columns().next_back()).unwrap_or(0))
        }
        _ => counter.filter(|_| named.is_none()),
    };
    let is_read =
        |column: usize| weight == Some(column) || listed.iter().flatten().any(|&it| it == column);
    let unnamed = row_names(clues).filter(|&column| named.is_none() && !is_read(column));
    let key = named.or(unnamed.map(Key::from));
    if let Some(name) = unnamed.map(|column| &header[column])
        && (WORKER.tier(name).is_some_and(|tier| tier < 2) || words::key(name) == "timestamp")
    {
        return Err(ask("each row seems to be a worker's", [Suggestion::flag("transpose")]));
    }
    let is_long = key.as_ref().is_some_and(|key| key.repeats_often(clues));
    if format.is_none() && (clues.table.is_unnamed || is_long) {
        return Err(voters::unclear(clues));
    }

    let is_free =
        |column: &usize| weight != Some(*column) && key.iter().all(|key| !key.0.contains(column));
    let others: Vec<usize> = clues.columns().filter(is_free).collect();
    let slots = voters::slots(clues, &others)
        .filter(|_| reader.worker.is_none() && format != Some(Format::Counts));
    let (format, columns) = match (listed, slots, format) {
        (Some(listed), ..) => (format.unwrap_or(Format::Wide), listed),
        (_, Some([labels, workers]), _) => {
            let workers = labels.into_iter().zip(workers.into_iter().map(Author::Column)).collect();
            return Ok(Plan::new(clues, key, Layout::Wide { workers, weight }));
        }
        (_, _, Some(Format::Counts)) => (Format::Counts, numbers::counted(clues, &others, summed)),
        (_, _, Some(format)) => (format, voters::choose(clues, &others)?),
        _ if weight.is_some() => (Format::Patterns, voters::choose(clues, &others)?),
        _ => numbers::counts_or_wide(clues, &others, summed)?,
    };
    let is_told = reader.format.is_some() || reader.worker.is_some();
    let is_of_item = |&column: &usize| {
        ITEM.mention(&header[column]).is_some_and(|tier| tier < 2)
            && !names::is_of_votes(&header[column])
    };
    if columns.len() < if is_told { 1 } else { 2 } {
        return Err(voters::unclear(clues));
    } else if !is_told && columns.len() > clues.table.sample.len() && columns.iter().all(is_of_item)
    {
        return Err(ask("the columns are named as items", [Suggestion::flag("transpose")]));
    }
    let layout = match format {
        Format::Counts => Layout::Counts(heads(clues, &columns, format)?),
        _ => wide(clues, &columns, weight)?,
    };
    Ok(Plan::new(clues, key, layout))
}

/// A wide table whose workers are known to be these columns.
pub fn of_workers(clues: Clues<'_>, columns: &[usize]) -> Result<Plan> {
    let unnamed = || row_names(clues).filter(|column| !columns.contains(column)).map(Key::from);
    Ok(Plan::new(clues, named_key(clues)?.or_else(unnamed), wide(clues, columns, None)?))
}

pub fn transposed(clues: Clues<'_>) -> Result<Plan> {
    let reader = clues.reader;
    if reader.format.is_some_and(|format| format != Format::Wide) {
        return Err(Error::setting("`transpose` goes with a wide table"));
    }
    let key =
        WORKER.find(clues.header(), reader.worker.as_deref(), &[])?.or_else(|| row_names(clues));
    let others: Vec<usize> = clues.columns().filter(|&column| Some(column) != key).collect();
    let columns = match &reader.item {
        Some(list) => clues.listed(list, "item")?,
        None => {
            voters::choose(Clues { reader: &reader.clone().transpose(true), ..clues }, &others)?
        }
    };
    let is_told = ["format", "worker", "item"].iter().any(|setting| reader.is_given(setting));
    if columns.len() < if is_told { 1 } else { 2 } {
        return Err(voters::unclear(clues));
    }
    Ok(Plan::new(
        clues,
        key.map(Key::from),
        Layout::Transposed(heads(clues, &columns, Format::Wide)?),
    ))
}

fn wide(clues: Clues<'_>, columns: &[usize], weight: Option<usize>) -> Result<Layout> {
    let heads = heads(clues, columns, Format::Wide)?.into_iter();
    let workers = heads.map(|(column, name)| (column, Author::Named(name))).collect();
    Ok(Layout::Wide { workers, weight })
}

/// Two rows may have the same text, and then their index tells them apart.
fn named_key(clues: Clues<'_>) -> Result<Option<Key>> {
    let is_text = |&column: &usize| {
        !clues.is_unique(column) && words::has_word(clues.name(column), "text sentence prompt")
    };
    let is_loose = |key: &Key| {
        clues.reader.item.is_none()
            && key.0.iter().all(is_text)
            && clues.table.index().is_some()
            && !key.repeats_often(clues)
    };
    Ok(Key::find(clues, None, None)?.filter(|key| !is_loose(key)))
}

/// Whether a column that is named as a count says how many items a row stands for. A few cells that
/// are no counts are then errors, but a weight may well be a fraction.
pub fn counts_items(clues: Clues<'_>, column: usize) -> bool {
    let n_faults = clues.cells(column).filter(|cell| count(cell).is_err()).count();
    let is_sure = COUNT.tier(clues.name(column)).is_some_and(|tier| tier < 2);
    (n_faults == 0 || is_sure && 2 * n_faults < clues.cells(column).count())
        && !counts_votes(clues, column)
}

/// Whether a count is that of its row's labels, and not of items like it.
fn counts_votes(clues: Clues<'_>, column: usize) -> bool {
    let n_others =
        1 + usize::from(row_names(clues).is_some_and(|column| !clues.table.is_kept(column)));
    let n_votes = |row: &Row| {
        let filled = clues.columns().filter(|&column| !clues.missing.has(row.cell(column)));
        filled.count().saturating_sub(n_others) as u64
    };
    clues.table.sample.len() > 2
        && clues
            .table
            .sample
            .iter()
            .all(|row| count(row.cell(column)).is_ok_and(|n| n == n_votes(row)))
}

/// Columns that share a name go by their positions, unless they count a label. Those of one object in JSON go by
/// their own keys.
pub fn heads(clues: Clues<'_>, columns: &[usize], format: Format) -> Result<Vec<(usize, String)>> {
    let mut seen = HashSet::default();
    let twice: HashSet<&str> = columns
        .iter()
        .map(|&column| clues.name(column))
        .filter(|name| !seen.insert(*name))
        .collect();
    let is_generic = |name: &&str| {
        format != Format::Counts
            && (names::is_of_votes(name)
                || columns::LABEL.tier(name).is_some()
                || (seen.len() == 1 && columns.len() > 2))
    };
    if let Some(&column) = columns
        .iter()
        .rfind(|&&column| twice.get(clues.name(column)).is_some_and(|name| !is_generic(name)))
    {
        return Err(Error::input(format!(
            "two columns are named {}",
            text::quote(clues.name(column))
        ))
        .with_remedy("rename one, or list the columns to read by position")
        .in_column(column));
    }
    let parent = |column: &usize| clues.table.nested(*column).map(|(parent, _)| parent);
    let are_siblings = columns.iter().map(parent).min() == columns.iter().map(parent).max();
    let head = |column: usize| match (clues.name(column), clues.table.nested(column)) {
        (_, Some((_, key))) if are_siblings && !key.is_empty() => key.to_owned(),
        (name, _) if name.is_empty() || twice.contains(name) => (column + 1).to_string(),
        (name, _) => name.to_owned(),
    };
    Ok(columns.iter().map(|&column| (column, head(column))).collect())
}
