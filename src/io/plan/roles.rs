//! The columns of items, workers and labels, in a table with a row for each label.

use super::clues::Clues;
use super::key::{self, Key};
use super::layout::Author;
use crate::io::settings::Format;
use crate::io::terms::columns::{self, ITEM, LABEL, WORKER};
use crate::io::terms::{names, words};
use crate::remedy::remedy;
use crate::{Error, Result, Suggestion};

/// These may name who answered, or only where an item came from.
pub const LOOSE_WORKERS: &str = "model llm source author expert";

pub fn items_recur(clues: Clues<'_>) -> bool {
    Key::find(clues, None, None)
        .is_ok_and(|item| item.is_some_and(|item| item.repeats_often(clues)))
}

/// Who gave the labels of a table with a row for each. `convert` leaves unknown workers empty.
pub fn author(clues: Clues<'_>, worker: Option<usize>) -> Option<Author> {
    let is_filled = |&column: &usize| {
        clues.table.sample.is_empty() || clues.table.column(column).next().is_some()
    };
    match (worker.filter(is_filled), clues.author) {
        (Some(column), _) => Some(Author::Column(column)),
        (None, Some(file)) if worker.is_none() || clues.columns().count() != 3 => {
            Some(Author::Named(file.to_owned()))
        }
        (None, _) => worker.map(|_| Author::Unknown),
    }
}

/// The columns of items, workers and labels, as far as they are known.
#[derive(Clone)]
pub struct Roles {
    pub item: Option<Key>,
    pub worker: Option<usize>,
    pub label: Option<usize>,
}

impl Roles {
    /// By the settings, which come first so that no name can claim their columns, and then by names.
    pub fn find(clues: Clues<'_>, label: Option<&str>) -> Result<Self> {
        let (reader, header) = (clues.reader, clues.header());
        let given = |name: Option<&str>, setting| {
            name.map(|name| columns::position(header, name, setting)).transpose()
        };
        let (worker, label) = (given(reader.worker.as_deref(), "worker")?, given(label, "label")?);
        let items = reader.item.as_ref().map(|list| clues.listed(list, "item")).transpose()?;
        let mut taken: Vec<usize> =
            items.into_iter().flatten().chain(worker).chain(label).collect();
        if taken.iter().collect::<foldhash::HashSet<_>>().len() < taken.len() {
            return Err(Error::setting("`item`, `worker` and `label` must be different columns"));
        }
        taken.extend(given(reader.confidence.as_deref(), "confidence")?);
        // A `source` that is the same in all of an item's rows says where the item is from.
        let item =
            ITEM.find(header, None, &taken).ok().flatten().filter(|&it| clues.repeats_often(it));
        let is_of_item = |&column: &usize| {
            WORKER.tier(clues.name(column)) == Some(2)
                && item.is_some_and(|item| clues.is_fixed_by(column, item))
                && clues.n_values(column) > 1
        };
        let no_workers = Vec::from_iter(clues.columns().filter(is_of_item).chain(taken.clone()));
        let worker = match worker {
            None if reader.worker_from.is_none() => clues.find(WORKER, &no_workers)?,
            given => given,
        };
        taken.extend(worker);
        let label = label.map_or_else(|| clues.find(LABEL, &taken), |given| Ok(Some(given)))?;
        Ok(Self { item: Key::find(clues, worker, label)?, worker, label })
    }

    pub fn has(&self, column: usize) -> bool {
        [self.worker, self.label].contains(&Some(column))
            || self.item.iter().any(|item| item.0.contains(&column))
    }

    /// The items' columns. Where each file is told to be a worker's, its rows may go by their numbers.
    pub fn key(&self, clues: Clues<'_>) -> Result<Option<Key>> {
        let error = || ITEM.missing(clues.header());
        match (&self.item, self.worker) {
            (Some(item), _) => Ok(Some(item.clone())),
            (None, None) if clues.reader.worker_from.is_some() => Ok(None),
            (None, None) if clues.author.is_some() => Err(error().or_try(remedy!(
                "use {it} if the same row of each file is the same item",
                it = Suggestion::set("worker_from", "file")
            ))),
            (None, _) => Err(error()),
        }
    }

    /// With all others known, what is left over needs no name.
    pub fn completed(mut self, clues: Clues<'_>) -> Self {
        let others: Vec<usize> = clues
            .columns()
            .filter(|&column| !self.has(column) && !names::is_index(clues.name(column)))
            .collect();
        let is_pair = clues.author.is_some() && others.len() == 1;
        let names_rows = |column: usize| {
            let name = clues.name(column);
            !clues.repeats_often(column) && !names::is_of_occasion(name) && !names::is_aside(name)
        };
        match (&self.item, self.worker, self.label, &others[..]) {
            (None, None, None, &[item, worker, label])
                if clues.reader.format == Some(Format::Long) =>
            {
                self = Self { item: Some(item.into()), worker: Some(worker), label: Some(label) };
            }
            // A kept column may be needed to tell the items apart.
            (None, Some(worker), Some(label), _)
                if !clues.table.kept.is_empty() && others.len() < 2 =>
            {
                let only = others.first().copied().or(clues.table.index());
                self.item = Key::of_the_rest(clues, worker, label).or(only.map(Key::from));
            }
            (None, worker, Some(_), &[item])
                if worker.is_some() || (is_pair && names_rows(item)) =>
            {
                self.item = Some(item.into())
            }
            (None, _, Some(_), []) => self.item = clues.table.index().map(Key::from),
            (None, Some(worker), Some(label), _) => {
                self.item = Key::of_the_rest(clues, worker, label)
            }
            (Some(_), None, None, &[label]) if is_pair => self.label = Some(label),
            (None, None, ..) if clues.author.is_some() && !clues.table.is_unnamed => {
                self.item = key::row_names(clues)
                    .filter(|&it| names_rows(it) && !self.has(it))
                    .map(Key::from);
                if self.item.is_some() {
                    return self.completed(clues);
                }
            }
            (Some(_), worker, None, _)
                if worker
                    .map_or(clues.author.is_some(), |worker| is_surely_worker(clues, worker)) =>
            {
                self.label =
                    if let [only] = label_candidates(clues, &self)[..] { Some(only) } else { None };
            }
            _ => {}
        }
        self
    }
}

pub fn label_candidates(clues: Clues<'_>, found: &Roles) -> Vec<usize> {
    let is_free = |&column: &usize| {
        let name = clues.name(column);
        !found.has(column)
            && !names::is_beside_votes(name)
            && !names::hints_at_no_vote(name)
            && !names::is_identifier(name)
            && found.worker.is_none_or(|worker| !clues.describes(column, worker))
    };
    clues.columns().filter(is_free).filter(|&column| clues.may_hold_labels(column)).collect()
}

/// A wide table may have a worker who is called `model` or `user`. Their labels recur in other columns.
pub fn is_surely_worker(clues: Clues<'_>, column: usize) -> bool {
    let name = clues.name(column);
    let is_in_runs = || {
        10 * clues.table.sample.chunk_by(|a, b| a.cell(column) == b.cell(column)).count()
            <= clues.table.sample.len()
    };
    clues.reader.worker.is_some()
        || WORKER.tier(name) != Some(2)
        || names::is_identifier(name)
        || items_recur(clues)
        || (is_in_runs() && !words::has_word(name, LOOSE_WORKERS))
}
