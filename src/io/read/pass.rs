//! One pass over the files of a read. If it ends in a doubt, the readings on offer are tried on more of the input.

use std::path::Path;

use super::table;
use crate::io::answers::{Account, Collector, Revision};
use crate::io::plan::{Peer, Tally, describe};
use crate::io::settings::{Answers, Reader};
use crate::io::table::{Files, InputTable};
use crate::{Annotations, Error, ErrorKind, Remedy, Result, Suggestion, Ticks};

/// What a read needs of a kind of answer.
pub trait Collected: Sized {
    fn finish(collector: Collector<'_>) -> Result<(Self, Account)>;
    /// The items, workers and classes, and the count of repeats.
    fn names(&self) -> &Annotations;
    fn names_mut(&mut self) -> &mut Annotations;
    fn n_labels(&self) -> usize;
    fn has_overlap(&self) -> bool;
}

impl Collected for Annotations {
    fn finish(collector: Collector<'_>) -> Result<(Self, Account)> {
        collector.finish()
    }

    fn names(&self) -> &Annotations {
        self
    }

    fn names_mut(&mut self) -> &mut Annotations {
        self
    }

    fn n_labels(&self) -> usize {
        Annotations::n_labels(self)
    }

    fn has_overlap(&self) -> bool {
        Annotations::has_overlap(self)
    }
}

impl Collected for Ticks {
    fn finish(collector: Collector<'_>) -> Result<(Self, Account)> {
        collector.finish_ticks()
    }

    fn names(&self) -> &Annotations {
        &self.names
    }

    fn names_mut(&mut self) -> &mut Annotations {
        &mut self.names
    }

    fn n_labels(&self) -> usize {
        self.answers.iter().map(|(.., set)| set.n_labels()).sum()
    }

    fn has_overlap(&self) -> bool {
        self.answers.votes.has_overlap(&self.names.catalog)
    }
}

/// The result of a read that was only a try. Its faults do not matter, but a request to stop does.
pub fn tried<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
        outcome => Ok(outcome.ok()),
    }
}

pub fn read<T: Collected>(
    reader: &Reader,
    revision: &Revision,
    files: &mut Files<'_>,
) -> Result<(T, Account)> {
    let reader = &reader.in_memory(files.are_tables());
    let only = files.only_name().map(Path::to_owned);
    let collector = collect(reader, revision, files)?;
    let revised = collector.revised();
    if let Some(misfit) = revised.misfit.as_ref().filter(|_| files.are_spent()) {
        let error = misfit.error_by_count(reader.confidence_scale.is_some());
        return Err(only.iter().fold(error, |error, only| error.in_file(only)));
    } else if revised != *revision {
        let is_label_exact = reader.is_label_exact || revised.is_label_exact;
        let label = reader.label.clone().or(revised.sole_question.clone());
        return read(&Reader { is_label_exact, label, ..reader.clone() }, &revised, files);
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
    if !collector.is_in_file {
        return Err(with_readings(reader, files, error)?);
    }
    // Which reading is right may only show beside the other files.
    let has_readings = error.remedy().is_some_and(|remedy| !remedy.suggestions().is_empty());
    let peers = if has_readings && collector.author().is_some() {
        peers(reader, files)?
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
        collector.is_in_file = true;
        table::take(reader, content, collector).map(|()| collector.is_in_file = false)
    })?;
    warnings.into_iter().for_each(|warning| collector.warn(warning));
    Ok(())
}

/// Tries the suggestions of an error that came before there was a table to plan, such as where JSON's records are.
fn with_readings(reader: &Reader, files: &mut Files<'_>, error: Error) -> Result<Error> {
    let suggestions =
        |error: &Error| error.remedy().map_or(Vec::new(), |it| it.suggestions().to_vec());
    let mut try_out = |settings: &Suggestion| {
        let reader = reader.with_suggestion(settings).filter(|it| it.answers == Answers::Single)?;
        Some(read::<Annotations>(&reader, &Revision::default(), files))
    };
    let mut readings = Vec::new();
    for mut settings in suggestions(&error) {
        let mut outcome = try_out(&settings);
        if let Some(Err(doubt)) = &outcome
            && let Some(more) = suggestions(doubt).first()
        {
            settings = settings.with(more);
            outcome = try_out(&settings);
        }
        let Some((data, _)) = outcome.map(tried).transpose()?.flatten() else { continue };
        let tally = Tally::of(&data);
        if tally.are_labels_shared() && data.has_overlap() {
            readings.push((
                tally.kappa().unwrap_or(0.0),
                settings,
                format!(" ({})", describe(&data)),
            ));
        }
    }
    readings.sort_by_key(|&(kappa, ..)| std::cmp::Reverse((5.0 * kappa) as i64));
    Ok(match readings.is_empty() {
        true => error,
        false => error
            .with_remedy(Remedy::any_of(readings.into_iter().map(|(_, it, words)| (it, words)))),
    })
}

/// The first rows of the first few files, as far as they can be read.
fn peers(reader: &Reader, files: &mut Files<'_>) -> Result<Vec<Peer>> {
    const MOST: usize = 5;
    let (reader, mut peers) = (&Reader { holds_votes: true, ..reader.clone() }, Vec::new());
    let suits = |table: &InputTable<'_>, sheet: &str| table::suitability(reader, table, sheet);
    let outcome = files.first(MOST).for_each(reader, &suits, &mut |content, file| {
        let (table, author) =
            (content.into_table(reader)?, file.author.unwrap_or_default().to_owned());
        peers.push(Peer {
            author,
            rows: table.data_rows().cloned().collect(),
            header: table.header,
        });
        Ok(())
    });
    peers.truncate(MOST);
    tried(outcome).map(|_| peers)
}
