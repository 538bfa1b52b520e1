//! The course of a read: each file is planned, and then read by its plan.
//!
//! What only shows across files, such as exports that each call their one worker 1, revises the settings
//! for a second read.

use super::hints;
use super::pass::{Collected, collect, read, tried};
use crate::data::Catalog;
use crate::io::answers::{Account, Revision};
use crate::io::plan::describe;
use crate::io::settings::{Answers, Reader, WorkerFrom};
use crate::io::table::Files;
use crate::{Annotations, Error, Remedy, Repeats, Result, Ticks, Warning, WarningKind};

type Found = (Annotations, Account);

pub fn settle(reader: &Reader, files: &mut Files<'_>) -> Result<Found> {
    let found = read(reader, &Revision::default(), files)?;
    let revised = match without_a_copy(reader, files, &found)? {
        None => with_other_workers(reader, files, &found)?,
        revised => revised,
    };
    let found = revised.unwrap_or(found);
    refuse_weak_tables(reader, files, &found)?;
    refuse_merged_items(reader, files, &found)?;
    let (mut data, account) = found;
    hints::refuse_other_answers(&data, reader)?;
    hints::refuse_fixed_class(&data)?;
    if let Some(problem) =
        reader.ignored(&["confidence", "confidence_scale"], "a table without a confidence")
        && !data.has_confidence()
    {
        let remedy = "a confidence goes beside its label, in a table with a row for each label";
        data.warn(Warning::new(WarningKind::UnusedInput, problem).with_remedy(remedy));
    }
    hints::for_data(&data, &account).into_iter().for_each(|hint| data.warn(hint));
    Ok((data, account))
}

/// A worker has one set for an item, so a copy of the files doubles nothing.
pub fn settle_ticks(reader: &Reader, files: &mut Files<'_>) -> Result<(Ticks, Account)> {
    let found = read::<Ticks>(reader, &Revision::default(), files)?;
    let found = with_other_workers(reader, files, &found)?.unwrap_or(found);
    refuse_merged_items(reader, files, &found)?;
    let (mut data, account) = found;
    hints::for_names(&data.names).for_each(|hint| data.names.warn(hint));
    Ok((data, account))
}

/// A table that `convert` made of the other files doubles every vote.
fn without_a_copy(
    reader: &Reader,
    files: &mut Files<'_>,
    (data, account): &Found,
) -> Result<Option<Found>> {
    let mut tables = account
        .plain_tables
        .iter()
        .filter(|_| data.catalog.repeats == Repeats::All && reader.earlier.is_none());
    let is_half = |n_rows: usize| 2 * n_rows == data.n_labels() && n_rows <= data.n_repeats();
    let Some((copy, _)) = tables.rfind(|(_, n_rows)| is_half(*n_rows)) else { return Ok(None) };
    let n_distinct = |data: &Annotations| -> usize {
        (0..data.n_items())
            .map(|item| data.votes.of(item).collect::<foldhash::HashSet<_>>().len())
            .sum()
    };
    let revision = Revision { copy: Some(copy.clone()), ..Revision::default() };
    Ok(tried(read(reader, &revision, files))?
        .filter(|(rest, _)| n_distinct(rest) == n_distinct(data)))
}

/// Several files label the same items, and yet no item has two workers; or the files' names repeat.
fn with_other_workers<T: Collected>(
    reader: &Reader,
    files: &mut Files<'_>,
    (data, account): &(T, Account),
) -> Result<Option<(T, Account)>> {
    let Catalog { workers, n_repeats, .. } = &*data.names().catalog;
    let is_free = reader.worker.is_none()
        && reader.worker_from.is_none()
        && reader.earlier.is_none()
        && reader.scheme.repeats.is_none();
    let are_files = workers.iter().all(|worker| account.authors.contains(worker));
    let is_doubtful = is_free
        && account.formats.len() > 1
        && 5 * n_repeats > data.n_labels()
        && (are_files || !data.has_overlap());
    for from in [WorkerFrom::File, WorkerFrom::Folder, WorkerFrom::Sheet]
        .into_iter()
        .filter(|_| is_doubtful)
    {
        let outcome = read::<T>(&reader.clone().worker_from(from), &Revision::default(), files);
        if let Some((mut revised, account)) = tried(outcome)?
            && revised.has_overlap()
            && (4 * revised.names().n_repeats() <= *n_repeats
                || (reader.answers == Answers::Sets && !data.has_overlap()))
        {
            let noun = from.noun();
            let problem = format!(
                "took each {noun} as one worker's, since otherwise workers would label items again"
            );
            let warning = Warning::new(WarningKind::SuspectInput, problem);
            revised.names_mut().warn(warning.with_remedy("`worker` or `worker_from` chooses"));
            return Ok(Some((revised, account)));
        }
    }
    Ok(None)
}

/// Rows that are taken for one item may only show far down a table, as when it is sorted by system.
fn refuse_merged_items<T: Collected>(
    reader: &Reader,
    files: &mut Files<'_>,
    (data, account): &(T, Account),
) -> Result<()> {
    let n_merged = |data: &T, account: &Account| data.names().n_repeats() + account.n_summed;
    let is_by_label = reader.answers == Answers::Single && !data.names().is_anonymous();
    let n_rows = if is_by_label { data.n_labels() } else { account.n_rows_used };
    let is_doubtful = 4 * n_merged(data, account) > n_rows && reader.earlier.is_none();
    for item in account.longer_keys.iter().filter(|_| is_doubtful) {
        if let Some(reader) = reader.with_suggestion(item)
            && let Some((revised, its_account)) =
                tried(read::<T>(&reader, &Revision::default(), files))?
            && 10 * n_merged(&revised, &its_account) <= n_merged(data, account)
            && revised.has_overlap()
        {
            let reading = (item.clone(), format!(" ({})", describe(revised.names())));
            return Err(Error::input(
                "many rows name an item again, and another column tells them apart",
            )
            .with_remedy(Remedy::any_of([reading]))
            .or_try("if they are the same item, say so with `repeats`"));
        }
    }
    Ok(())
}

/// Several wide tables on the same items, whose columns hardly agree, are more likely each one worker's.
fn refuse_weak_tables(
    reader: &Reader,
    files: &mut Files<'_>,
    (data, account): &Found,
) -> Result<()> {
    let sizes = &account.weak_tables;
    let are_aligned = data.catalog.items_are_rows && sizes.iter().min() == sizes.iter().max();
    let are_same_items = are_aligned || 4 * data.n_repeats() > data.n_labels();
    if sizes.len() > 1 && 2 * sizes.len() > account.formats.len() && are_same_items {
        collect(reader, &Revision { doubts_weak_tables: true, ..Revision::default() }, files)?;
    }
    Ok(())
}
