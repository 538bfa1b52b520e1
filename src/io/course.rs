//! The course of a read: each file is planned, and then read by its plan.
//!
//! What only shows across files, such as exports that each call their one worker 1, revises the settings
//! for a second read.

use std::path::PathBuf;

use super::collector::Collector;
use super::container::{self, Content, Judge, Suitability};
use super::layout::{Clues, Plan};
use super::missing::Missing;
use super::table::InputTable;
use super::{Account, Reader, Source, WorkerFrom, authors, hints};
use crate::{Annotations, Error, ErrorKind, Monitor, Result, Warning, WarningKind};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Revision {
    /// Label Studio's tasks go by their data, since their ids differ between the files.
    pub items_by_data: bool,
    /// `label` is the whole name of one question, and a part of others'.
    pub is_label_exact: bool,
}

pub(super) fn read<'a>(
    reader: &Reader,
    sources: impl IntoIterator<Item = Source<'a>>,
    monitor: Monitor<'a>,
) -> Result<(Annotations, Account)> {
    let mut files = Files::new(sources, monitor)?;
    let mut found = files.read(reader)?;
    if lacks_its_workers(reader, &found) {
        let revised = [WorkerFrom::File, WorkerFrom::Folder, WorkerFrom::Sheet]
            .into_iter()
            .find_map(|from| {
                let found = files.read(&reader.clone().worker_from(from)).ok()?;
                found.0.has_overlap().then_some((from, found))
            });
        if let Some((from, revised)) = revised {
            let problem = format!(
                "took each {} as one worker's, since all name the same worker for an item",
                from.noun()
            );
            found = revised;
            found.0.warn(
                Warning::new(WarningKind::SuspectInput, problem)
                    .with_remedy("`worker` or `worker_from` chooses"),
            );
        }
    }
    let (mut data, account) = found;
    hints::for_data(&data, &account).into_iter().for_each(|hint| data.warn(hint));
    Ok((data, account))
}

/// Whether several files label the same items, and yet no item has two workers.
fn lacks_its_workers(reader: &Reader, (data, account): &(Annotations, Account)) -> bool {
    let is_free =
        reader.worker.is_none() && reader.worker_from.is_none() && reader.earlier.is_none();
    is_free && account.formats.len() > 1 && data.n_repeats() > 0 && !data.has_overlap()
}

struct Files<'a> {
    /// `None` once a stream is spent.
    sources: Option<Vec<Source<'a>>>,
    monitor: Monitor<'a>,
}

impl<'a> Files<'a> {
    fn new(given: impl IntoIterator<Item = Source<'a>>, monitor: Monitor<'a>) -> Result<Self> {
        let (mut sources, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for source in given {
            sources.extend(source.expand()?);
        }
        match sources.iter().find(|source| !seen.insert(source.name.clone())) {
            Some(twice) => Err(Error::input("the file is named twice").in_file(&twice.name)),
            None => Ok(Self { sources: Some(sources), monitor }),
        }
    }

    fn read(&mut self, reader: &Reader) -> Result<(Annotations, Account)> {
        let sources = self.sources.take().ok_or_else(|| {
            Error::input("this input takes a second read, which a stream does not allow")
                .with_remedy("save it to a file")
        })?;
        self.sources = sources.iter().map(Source::again).collect();
        let only = (sources.len() == 1).then(|| sources[0].name.clone());

        let (mut collector, missing) =
            (Collector::new(reader)?, Missing::new(reader, &reader.scheme));
        let judge: &Judge<'_> = &|table, sheet| suitability(reader, table, &missing, sheet);
        let is_one_of_several = only.is_none() || reader.earlier.is_some();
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
        if collector.revision() != reader.revision {
            return self.read(&Reader { revision: collector.revision(), ..reader.clone() });
        }
        collector.finish().map_err(|error| match only {
            Some(only) if error.kind() != ErrorKind::Setting => error.in_file(&only),
            _ => error,
        })
    }
}

fn authors_of(sources: &[Source<'_>], from: Option<WorkerFrom>) -> Vec<String> {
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
    }
    #[cfg(feature = "json")]
    let content = match content {
        Content::Json(mut records) => {
            match super::platform::read_json(reader, &mut records, collector)? {
                true => return Ok(()),
                false => Content::Json(records),
            }
        }
        other => other,
    };
    let mut table = content.into_table(reader)?;
    let plan = Plan::detect(Clues::new(reader, &table, collector.missing(), collector.author()));
    plan.map_err(|error| table.blame_header(error))?.execute(reader, &mut table, collector)
}

fn suitability(
    reader: &Reader,
    table: &InputTable<'_>,
    missing: &Missing,
    sheet: &str,
) -> Suitability {
    let plan = |author| {
        Plan::detect(Clues::new(reader, table, missing, author)).ok().filter(Plan::has_votes)
    };
    match (plan(None), plan(Some(sheet))) {
        (Some(alone), _) if !alone.has_one_worker(table) => Suitability::Whole,
        (_, Some(_)) => Suitability::OneWorker,
        _ => Suitability::None,
    }
}
