//! The course of a read: each file is planned, and then read by its plan.
//!
//! What only shows across files, such as exports that each call their one worker 1, revises the settings
//! for a second read.

use std::borrow::Cow;
use std::path::PathBuf;

use super::collector::Collector;
use super::container::{self, Content, Judge, Suitability};
use super::layout::{Clues, Key, Plan};
use super::missing::Missing;
use super::reader::Answers;
use super::table::InputTable;
use super::{Account, Reader, Source, WorkerFrom, authors, hints, platform};
use crate::data::Catalog;
use crate::{
    Annotations, Error, ErrorKind, ItemData, Monitor, Repeats, Result, Ticks, Warning, WarningKind,
};

type Found = (Annotations, Account);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Revision {
    /// Label Studio's tasks go by their data, since their ids differ between the files.
    pub items_by_data: bool,
    /// `label` is the whole name of one question, and a part of others'.
    pub is_label_exact: bool,
    /// A file that only repeats the others.
    pub copy: Option<PathBuf>,
}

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

pub(super) fn settle(reader: &Reader, files: &mut Files<'_>) -> Result<Found> {
    let found = files.read(reader)?;
    let revised =
        without_a_copy(reader, files, &found).or_else(|| with_other_workers(reader, files, &found));
    let (mut data, account) = revised.unwrap_or(found);
    hints::refuse_joined_labels(&data)?;
    hints::for_data(&data, &account).into_iter().for_each(|hint| data.warn(hint));
    Ok((data, account))
}

/// A worker has one set for an item, so a copy of the files doubles nothing.
pub(super) fn settle_ticks(reader: &Reader, files: &mut Files<'_>) -> Result<(Ticks, Account)> {
    let found = files.read(reader)?;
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
    let revision = Revision { copy: Some(copy.clone()), ..reader.revision.clone() };
    files
        .read(&Reader { revision, ..reader.clone() })
        .ok()
        .filter(|(rest, _)| n_distinct(rest) == n_distinct(data))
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
            let (mut revised, account) = files.read::<T>(&reader.clone().worker_from(from)).ok()?;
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

pub(super) struct Files<'a> {
    /// `None` once a stream is spent.
    sources: Option<Vec<Source<'a>>>,
    monitor: Monitor<'a>,
}

impl<'a> Files<'a> {
    pub fn new(given: impl IntoIterator<Item = Source<'a>>, monitor: Monitor<'a>) -> Result<Self> {
        let (mut sources, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for source in given {
            sources.extend(source.expand()?);
        }
        match sources.iter().find(|source| !seen.insert(source.name.clone())) {
            Some(twice) => Err(Error::input("the file is named twice").in_file(&twice.name)),
            None => Ok(Self { sources: Some(sources), monitor }),
        }
    }

    fn read<T: Collected>(&mut self, reader: &Reader) -> Result<(T, Account)> {
        let only = self
            .sources
            .as_deref()
            .and_then(|sources| if let [only] = sources { Some(only.name.clone()) } else { None });
        let collector = self.collect(reader)?;
        if collector.revision() != reader.revision {
            return self.read(&Reader { revision: collector.revision(), ..reader.clone() });
        }
        T::finish(collector).map_err(|error| match only {
            Some(only) if error.kind() != ErrorKind::Setting => error.in_file(&only),
            _ => error,
        })
    }

    pub fn collect<'r>(&mut self, reader: &'r Reader) -> Result<Collector<'r>> {
        let sources = self.sources.take().ok_or_else(|| {
            Error::input("this input takes a second read, which a stream does not allow")
                .with_remedy("save it to a file")
        })?;
        self.sources = sources.iter().map(Source::again).collect();
        let (mut collector, missing) =
            (Collector::new(reader)?, Missing::new(reader, &reader.scheme));
        let judge: &Judge<'_> = &|table, sheet| suitability(reader, table, &missing, sheet);
        let is_one_of_several = sources.len() > 1 || reader.earlier.is_some();
        for (author, source) in authors_of(&sources, reader.worker_from).into_iter().zip(sources) {
            let author = (is_one_of_several || reader.worker_from.is_some()).then_some(author);
            let warnings = container::open(
                source,
                author.as_deref(),
                (reader, judge),
                self.monitor,
                &mut |content, file| {
                    collector.begin_file(file.name, file.author);
                    take(reader, content, &mut collector)
                },
            )?;
            warnings.into_iter().for_each(|warning| collector.warn(warning));
        }
        Ok(collector)
    }
}

pub(super) fn authors_of(sources: &[Source<'_>], from: Option<WorkerFrom>) -> Vec<String> {
    let paths = |is_nested: bool| -> Vec<PathBuf> {
        sources
            .iter()
            .filter(|source| source.is_nested == is_nested)
            .map(|source| source.name.clone())
            .collect()
    };
    let mut named = [authors::of_named(&paths(false), from), authors::of_found(&paths(true), from)]
        .map(Vec::into_iter);
    sources.iter().filter_map(|source| named[usize::from(source.is_nested)].next()).collect()
}

fn take(reader: &Reader, content: Content<'_>, collector: &mut Collector<'_>) -> Result<()> {
    if content.is_own_output() {
        return collector.leave_out("crowdlabel's own output");
    } else if reader.revision.copy.as_deref() == Some(collector.file()) {
        return collector.leave_out("a copy of the other files' votes");
    }
    #[cfg(feature = "json")]
    let content = match content {
        Content::Json(mut records) => match platform::read_json(reader, &mut records, collector)? {
            true => return Ok(()),
            false => Content::Json(records),
        },
        other => other,
    };
    let mut table = content.into_table(reader)?;
    let reader = &*with_key(reader, &table, &collector.keeper.data);
    let plan = Plan::detect(Clues::new(reader, &table, collector.missing(), collector.author()));
    let n_before = collector.n_rows();
    plan.map_err(|error| table.blame_header(error))?.execute(reader, &mut table, collector)?;
    if table.header == ["item", "worker", "label"] {
        collector.note_plain_table(n_before);
    }
    Ok(())
}

/// A table that has the columns which named the earlier items names its own by them too.
fn with_key<'r>(reader: &'r Reader, table: &InputTable<'_>, known: &ItemData) -> Cow<'r, Reader> {
    let is_plain = || matches!(platform::for_table(reader, &table.header), Ok(None));
    match Key::like(known, table) {
        Some(key) if reader.item.is_none() && !reader.transpose && is_plain() => {
            let positions: Vec<String> = key.0.iter().map(|at| (at + 1).to_string()).collect();
            Cow::Owned(reader.clone().item(positions.join(",")))
        }
        _ => Cow::Borrowed(reader),
    }
}

fn suitability(
    reader: &Reader,
    table: &InputTable<'_>,
    missing: &Missing,
    sheet: &str,
) -> Suitability {
    let reader = &*with_key(reader, table, &reader.known_items);
    let plan = |author| Plan::detect(Clues::new(reader, table, missing, author));
    match (plan(None), plan(Some(sheet))) {
        _ if table.header.len() < 2 || table.sample.is_empty() => Suitability::None,
        (_, Ok(own)) if !own.has_votes() => Suitability::None,
        (Ok(alone), _) if !alone.has_one_worker(table) => Suitability::Whole,
        (_, Ok(_)) => Suitability::OneWorker,
        _ if table.header.len() > 2 && table.sample.len() > 1 => Suitability::Doubtful,
        _ => Suitability::None,
    }
}
