//! The course of a read: each file is planned, and then read by its plan.
//!
//! What only shows across files, such as exports that each call their one worker 1, revises the settings
//! for a second read.

use std::path::Path;

use super::{hints, table};
use crate::data::Catalog;
use crate::io::answers::{Account, Collector, Revision};
use crate::io::plan::{Peer, describe};
use crate::io::settings::{Answers, Reader, WorkerFrom};
use crate::io::table::{Files, InputTable};
use crate::{
    Annotations, Error, ErrorKind, Remedy, Repeats, Result, Ticks, Warning, WarningKind, text,
};

type Found = (Annotations, Account);

/// What the course needs of a kind of answer.
trait Collected: Sized {
    fn finish(collector: Collector<'_>) -> Result<(Self, Account)>;
    /// The names of the workers, and the count of repeats.
    fn catalog(&self) -> &Catalog;
    fn n_labels(&self) -> usize;
    fn has_overlap(&self) -> bool;
    fn warn(&mut self, warning: Warning);
}

impl Collected for Annotations {
    fn finish(collector: Collector<'_>) -> Result<(Self, Account)> {
        collector.finish()
    }

    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn n_labels(&self) -> usize {
        Annotations::n_labels(self)
    }

    fn has_overlap(&self) -> bool {
        Annotations::has_overlap(self)
    }

    fn warn(&mut self, warning: Warning) {
        Annotations::warn(self, warning);
    }
}

impl Collected for Ticks {
    fn finish(collector: Collector<'_>) -> Result<(Self, Account)> {
        collector.finish_ticks()
    }

    fn catalog(&self) -> &Catalog {
        &self.names.catalog
    }

    fn n_labels(&self) -> usize {
        self.answers.iter().map(|(.., set)| set.n_labels()).sum()
    }

    fn has_overlap(&self) -> bool {
        self.answers.votes.has_overlap(self.catalog())
    }

    fn warn(&mut self, warning: Warning) {
        self.names.warn(warning);
    }
}

pub fn settle(reader: &Reader, files: &mut Files<'_>) -> Result<Found> {
    let found = read(reader, &Revision::default(), files)?;
    let revised =
        without_a_copy(reader, files, &found).or_else(|| with_other_workers(reader, files, &found));
    let found = revised.unwrap_or(found);
    refuse_weak_tables(reader, files, &found)?;
    refuse_merged_items(reader, files, &found)?;
    let (mut data, account) = found;
    hints::refuse_other_answers(&data, reader)?;
    hints::for_data(&data, &account).into_iter().for_each(|hint| data.warn(hint));
    Ok((data, account))
}

/// A worker has one set for an item, so a copy of the files doubles nothing.
pub fn settle_ticks(reader: &Reader, files: &mut Files<'_>) -> Result<(Ticks, Account)> {
    let found = read(reader, &Revision::default(), files)?;
    Ok(with_other_workers(reader, files, &found).unwrap_or(found))
}

/// A table that `convert` made of the other files doubles every vote.
fn without_a_copy(
    reader: &Reader,
    files: &mut Files<'_>,
    (data, account): &Found,
) -> Option<Found> {
    let mut tables = account
        .plain_tables
        .iter()
        .filter(|_| data.catalog.repeats == Repeats::All && reader.earlier.is_none());
    let (copy, _) = tables
        .rfind(|&&(_, n_rows)| 2 * n_rows == data.n_labels() && n_rows <= data.n_repeats())?;
    let n_distinct = |data: &Annotations| -> usize {
        (0..data.n_items())
            .map(|item| data.votes.of(item).collect::<foldhash::HashSet<_>>().len())
            .sum()
    };
    let revision = Revision { copy: Some(copy.clone()), ..Revision::default() };
    read(reader, &revision, files).ok().filter(|(rest, _)| n_distinct(rest) == n_distinct(data))
}

/// Several files label the same items, and yet no item has two workers; or the files' names repeat.
fn with_other_workers<T: Collected>(
    reader: &Reader,
    files: &mut Files<'_>,
    (data, account): &(T, Account),
) -> Option<(T, Account)> {
    let Catalog { workers, n_repeats, .. } = data.catalog();
    let is_free = reader.worker.is_none()
        && reader.worker_from.is_none()
        && reader.earlier.is_none()
        && reader.scheme.repeats.is_none();
    let are_files = workers.iter().all(|worker| account.authors.contains(worker));
    let is_doubtful = is_free
        && account.formats.len() > 1
        && 5 * n_repeats > data.n_labels()
        && (are_files || !data.has_overlap());
    [WorkerFrom::File, WorkerFrom::Folder, WorkerFrom::Sheet]
        .into_iter()
        .filter(|_| is_doubtful)
        .find_map(|from| {
            let (mut revised, account) =
                read::<T>(&reader.clone().worker_from(from), &Revision::default(), files).ok()?;
            let problem = format!(
                "took each {} as one worker's, since otherwise workers would label items again",
                from.noun()
            );
            revised.warn(
                Warning::new(WarningKind::SuspectInput, problem)
                    .with_remedy("`worker` or `worker_from` chooses"),
            );
            (revised.has_overlap()
                && (4 * revised.catalog().n_repeats <= *n_repeats
                    || (reader.answers == Answers::Sets && !data.has_overlap())))
            .then_some((revised, account))
        })
}

/// Rows that are taken for one item may only show far down a table, as when it is sorted by system.
fn refuse_merged_items(
    reader: &Reader,
    files: &mut Files<'_>,
    (data, account): &Found,
) -> Result<()> {
    let n_merged = |data: &Annotations, account: &Account| data.n_repeats() + account.n_summed;
    let n_rows = if data.is_anonymous() { account.n_rows_used } else { data.n_labels() };
    let is_doubtful = 4 * n_merged(data, account) > n_rows && reader.earlier.is_none();
    for item in account.longer_keys.iter().filter(|_| is_doubtful) {
        let revised = reader
            .with_suggestion(item)
            .map(|reader| read::<Annotations>(&reader, &Revision::default(), files));
        if let Some(Ok((revised, its_account))) = revised
            && 10 * n_merged(&revised, &its_account) <= n_merged(data, account)
            && revised.has_overlap()
        {
            let workers = text::grouped_count(revised.n_workers(), "worker");
            let reading = describe(revised.n_items(), &workers, revised.classes().iter());
            return Err(Error::input(
                "many rows name an item again, and another column tells them apart",
            )
            .with_remedy(Remedy::any_of([(item.clone(), format!(" ({reading})"))]))
            .or_try("give `item` as it is, if they are the same item"));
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

fn read<T: Collected>(
    reader: &Reader,
    revision: &Revision,
    files: &mut Files<'_>,
) -> Result<(T, Account)> {
    let reader = &reader.in_memory(files.are_tables());
    let only = files.only_name().map(Path::to_owned);
    let collector = collect(reader, revision, files)?;
    let revised = collector.revised();
    if revised != *revision {
        let is_label_exact = reader.is_label_exact || revised.is_label_exact;
        return read(&Reader { is_label_exact, ..reader.clone() }, &revised, files);
    }
    T::finish(collector).map_err(|error| match only {
        Some(only) if error.kind() != ErrorKind::Setting => error.in_file(&only),
        _ => error,
    })
}

pub fn collect<'r>(
    reader: &'r Reader,
    revision: &'r Revision,
    files: &mut Files<'_>,
) -> Result<Collector<'r>> {
    let mut collector = Collector::new(reader, revision)?;
    let Err(error) = fill(&mut collector, files) else { return Ok(collector) };
    // Which reading is right may only show beside the other files.
    let has_readings = error.remedy().is_some_and(|remedy| !remedy.suggestions().is_empty());
    let peers = if has_readings && collector.author().is_some() {
        peers(reader, files)
    } else {
        Vec::new()
    };
    let mut again = Collector::new(reader, revision)?;
    again.peers = &peers;
    Err((peers.len() > 1).then(|| fill(&mut again, files).err()).flatten().unwrap_or(error))
}

fn fill(collector: &mut Collector<'_>, files: &mut Files<'_>) -> Result<()> {
    let reader = collector.reader;
    let suits = |table: &InputTable<'_>, sheet: &str| table::suitability(reader, table, sheet);
    let warnings = files.for_each(reader, &suits, &mut |content, file| {
        collector.begin_file(file.name, file.author);
        table::take(reader, content, collector)
    })?;
    warnings.into_iter().for_each(|warning| collector.warn(warning));
    Ok(())
}

/// The first rows of the first few files, as far as they can be read.
fn peers(reader: &Reader, files: &mut Files<'_>) -> Vec<Peer> {
    const MOST: usize = 5;
    let (reader, mut peers) = (&Reader { holds_votes: true, ..reader.clone() }, Vec::new());
    let suits = |table: &InputTable<'_>, sheet: &str| table::suitability(reader, table, sheet);
    _ = files.for_each(reader, &suits, &mut |content, file| {
        let (table, author) =
            (content.into_table(reader)?, file.author.unwrap_or_default().to_owned());
        peers.push(Peer {
            author,
            rows: table.data_rows().cloned().collect(),
            header: table.header,
        });
        if peers.len() < MOST { Ok(()) } else { Err(Error::input("that is enough")) }
    });
    peers
}
