//! Chooses a table's layout, and the roles of its columns.

use super::clues::Choice;
use super::grid::Grid;
use super::lists::Lists;
use super::long::Long;
use super::one_hot::OneHot;
use super::questions::Questions;
use super::{Author, Clues, Key, Layout, Plan, headerless, numbers, voters};
use crate::Suggestion;
use crate::data::spelling;
use crate::io::columns::{self, COUNT, ITEM, LABEL, REMARK, TRUTH, WORKER};
use crate::io::reader::Answers;
use crate::io::{Format, answer, comparisons, names, own_output, platform};
use crate::remedy::remedy;
use crate::{Error, Result, text};

/// These may name who answered, or only where an item came from.
const LOOSE_WORKERS: &str = "model llm source author expert";

impl Plan {
    pub fn detect(clues: Clues<'_>) -> Result<Self> {
        let Clues { reader, table, .. } = clues;
        if let Some(export) = platform::for_table(reader, &table.header)? {
            return Ok(Layout::Export(export).into());
        } else if let Some(content) = other_content(clues) {
            return Ok(Layout::Other(content).into());
        }
        let mut plan = match reader.format {
            _ if reader.answers == Answers::Questions => return Questions::plan(clues),
            _ if reader.transpose && reader.label.is_none() => Grid::transposed(clues)?,
            Some(Format::Wide | Format::Patterns) => Grid::plan(clues, reader.format)?,
            Some(Format::Votes) => Lists::given(clues)?,
            Some(Format::OneHot) => OneHot::given(clues)?,
            _ if clues.is_list(reader.worker.as_ref()) => {
                Grid::plan(clues, reader.format.or(Some(Format::Wide)))?
            }
            _ if clues.is_list(reader.label.as_ref()) => OneHot::given(clues)?,
            None if table.is_unnamed
                && table.header.len() > 2
                && [&reader.item, &reader.worker, &reader.label]
                    .iter()
                    .all(|given| given.is_none()) =>
            {
                headerless::plan(clues)?
            }
            _ => row_per_item(clues)?.map_or_else(|| by_roles(clues), Ok)?,
        };
        let labels = match &plan.layout {
            Layout::Long(long) => &[long.label][..],
            Layout::Grid(grid) => &grid.columns,
            _ => &[],
        };
        if reader.answers == Answers::Sets && !labels.is_empty() {
            plan.joiners =
                answer::Joiners::in_cells(labels.iter().flat_map(|&column| clues.cells(column)));
        }
        plan.marker = none_among_numbers(clues, labels);
        Ok(plan)
    }
}

/// A directory of labels often has their truth, or what we made of them, in it too.
fn other_content(clues: Clues<'_>) -> Option<&'static str> {
    let (header, is_truth) = (clues.header(), |name: &str| TRUTH.tier(name) == Some(0));
    let is_told = clues.reader.label.is_some()
        || clues.reader.worker.is_some()
        || clues.reader.format.is_some();
    if own_output::is_named(header.iter().map(String::as_str))
        && (clues.author.is_some() || !is_told)
    {
        return Some("crowdlabel's own output");
    }
    let has_workers = header.iter().any(|name| names::is_of_worker(name));
    let is_summary = |file: &str| (is_truth(file) || REMARK.tier(file) == Some(1)) && !has_workers;
    let is_known = |file: &&str| is_summary(file) || (header.len() == 2 && is_truth(&header[1]));
    clues.author.filter(is_known).map(|_| "known classes or a summary")
}

/// Python prints a missing number as `None`.
fn none_among_numbers(clues: Clues<'_>, labels: &[usize]) -> Option<&'static str> {
    const NONE: &str = "None";
    let is_free =
        clues.reader.missing.is_none() && clues.reader.scheme.declared().all(|label| label != NONE);
    let (nones, others): (Vec<_>, Vec<_>) =
        labels.iter().flat_map(|&column| clues.cells(column)).partition(|&cell| cell == NONE);
    let is_numeric = others.iter().min() != others.iter().max()
        && others.iter().all(|cell| spelling::number(cell).is_some());
    (is_free && !nones.is_empty() && is_numeric).then_some(NONE)
}

/// The layouts that hold all of an item's votes in one row, where a column called `label` is only their summary.
fn row_per_item(clues: Clues<'_>) -> Result<Option<Plan>> {
    let reader = clues.reader;
    let is_plain = |&column: &usize| clues.cells(column).all(|cell| answer::list(cell).is_none());
    let mut workers = clues
        .columns()
        .filter(|&column| WORKER.tier(clues.name(column)).is_some())
        .filter(is_plain);
    // A table that is sorted by worker may show only one.
    let may_be_long =
        clues.author.is_some() || workers.clone().any(|column| clues.n_values(column) == 1);
    let has_worker = workers.any(|column| !names::has_word(clues.name(column), LOOSE_WORKERS));
    if reader.format.is_some() || reader.worker_from.is_some() {
        return Ok(None);
    } else if reader.answers == Answers::Single
        && reader.only.is_none()
        && let Some(plan) = Lists::recognise(clues, has_worker)?
    {
        return Ok(Some(plan));
    } else if has_worker || reader.worker.is_some() || reader.label.is_some() {
        return Ok(None);
    }
    let is_sure = |column: &usize| !may_be_long || names::is_of_worker(clues.name(*column));
    let has_voters = voters::named(clues).iter().filter(|column| is_sure(column)).count() > 1;
    let has_total = numbers::summed(clues).is_some();
    ((has_voters || has_total) && !items_recur(clues)).then(|| Grid::plan(clues, None)).transpose()
}

fn items_recur(clues: Clues<'_>) -> bool {
    Key::find(clues, None, None)
        .is_ok_and(|item| item.is_some_and(|item| item.repeats_often(clues)))
}

/// Who gave the labels of a table with a row for each. `convert` leaves unknown workers empty.
pub(super) fn author(clues: Clues<'_>, worker: Option<usize>) -> Option<Author> {
    let is_filled = |&column: &usize| {
        clues.table.sample.is_empty() || clues.table.column(column).next().is_some()
    };
    match (worker.filter(is_filled), clues.author) {
        (Some(column), _) => Some(Author::Column(column)),
        (None, Some(file)) if worker.is_none() || clues.columns().count() != 3 => {
            Some(Author::File(file.to_owned()))
        }
        (None, _) => worker.map(|_| Author::Unknown),
    }
}

/// The columns of items, workers and labels, as far as they are known.
#[derive(Clone)]
pub(super) struct Roles {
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
        let worker = match worker {
            None if reader.worker_from.is_none() => clues.find(WORKER, &taken)?,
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

    /// With all others known, what is left over needs no name.
    fn completed(mut self, clues: Clues<'_>) -> Self {
        let others: Vec<usize> = clues
            .columns()
            .filter(|&column| !self.has(column) && !names::is_index(clues.name(column)))
            .collect();
        let is_pair = clues.author.is_some() && others.len() == 1;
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
            (None, worker, Some(_), &[item]) if worker.is_some() || is_pair => {
                self.item = Some(item.into())
            }
            (None, _, Some(_), []) => self.item = clues.table.index().map(Key::from),
            (None, Some(worker), Some(label), _) => {
                self.item = Key::of_the_rest(clues, worker, label)
            }
            (Some(_), None, None, &[label]) if is_pair => self.label = Some(label),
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

pub(super) fn label_candidates(clues: Clues<'_>, found: &Roles) -> Vec<usize> {
    let is_free = |&column: &usize| {
        let name = clues.name(column);
        !found.has(column)
            && !names::is_beside_votes(name)
            && !names::hints_at_no_vote(name)
            && !names::is_identifier(name)
    };
    clues.columns().filter(is_free).filter(|&column| clues.may_hold_labels(column)).collect()
}

/// A wide table may have a worker who is called `model` or `user`. Their labels recur in other columns.
fn is_surely_worker(clues: Clues<'_>, column: usize) -> bool {
    let name = clues.name(column);
    let is_in_runs = || {
        10 * clues.table.sample.chunk_by(|a, b| a.cell(column) == b.cell(column)).count()
            <= clues.table.sample.len()
    };
    clues.reader.worker.is_some()
        || WORKER.tier(name) != Some(2)
        || names::is_identifier(name)
        || items_recur(clues)
        || (is_in_runs() && !names::has_word(name, LOOSE_WORKERS))
}

fn by_roles(clues: Clues<'_>) -> Result<Plan> {
    let (reader, header) = (clues.reader, clues.header());
    let free: Vec<String> = clues.columns().map(|column| header[column].clone()).collect();
    if reader.label.is_none() && comparisons::are_in(&free) {
        return Err(Error::input("these are comparisons of two things").with_remedy(remedy!(
            "use rank, or workers with {flag}; or name a `label` to aggregate",
            flag = Suggestion::flag("comparisons")
        )));
    }
    let named = Roles::find(clues, reader.label.as_deref())?;
    if reader.format.is_none()
        && named.label.is_none()
        && let Some(plan) = OneHot::recognise(clues, &named)
    {
        return Ok(plan);
    }
    let found = named.completed(clues);
    let ask_for_label = |choice: fn(usize) -> Choice| {
        let problem =
            format!("none of the columns ({}) is recognised as the label", text::list(header));
        let choices: Vec<Choice> =
            label_candidates(clues, &found).into_iter().map(choice).collect();
        let error =
            if choices.is_empty() { LABEL.missing(header) } else { clues.ask(problem, choices) };
        if OneHot::may_be_sets(clues, &found) {
            error.or_try(remedy!(
                "{sets} if each column is a class to tick",
                sets = Suggestion::flag("multi_label")
            ))
        } else {
            error
        }
    };
    match (found.item.clone(), found.worker, found.label, reader.format) {
        (Some(item), ..) if reader.item.is_none() && item.is_reversed(clues) => {
            let list: Vec<String> =
                item.0.iter().map(|&column| columns::reference(header, column)).collect();
            let remedy = remedy!(
                "use {item} to keep the orders apart, or add a column that names the pair",
                item = Suggestion::set("item", list.join(",")),
            );
            Err(Error::input("the items are pairs, which occur in both orders").with_remedy(remedy))
        }
        (Some(item), worker, Some(label), format) => {
            let count =
                clues.find(COUNT, &[label]).ok().flatten().filter(|&count| !found.has(count));
            let is_bare = clues.columns().count() == 2 && item.repeats_often(clues);
            let author = match author(clues, worker) {
                Some(author) if format != Some(Format::Counts) => author,
                _ if format == Some(Format::Counts)
                    || (count.is_some() && worker.is_none())
                    || is_bare =>
                {
                    Author::Unknown
                }
                _ => return Err(ask_for_worker(clues, &item)),
            };
            let count = count.filter(|_| matches!(author, Author::Unknown));
            Ok(Long {
                item,
                author,
                label,
                count,
                only: reader.only.clone(),
                is_blank_a_set: is_blank_a_set(clues, label),
            }
            .into_plan(clues, &found))
        }
        (None, _, Some(_), _) => Err(ITEM.missing(header)),
        (None, Some(worker), None, None)
            if clues.is_unique(worker)
                && header.len() > 2
                && !names::has_word(clues.name(worker), LOOSE_WORKERS) =>
        {
            Grid::transposed(clues)
        }
        (item, Some(worker), None, None) if is_surely_worker(clues, worker) => {
            let may_be_wide = item.is_none_or(|item| !item.repeats_often(clues))
                && clues.may_hold_labels(worker)
                && !names::is_identifier(clues.name(worker));
            let wide =
                clues.viable(&[Choice::Format(Format::Wide)]).into_iter().filter(|_| may_be_wide);
            Err(wide.fold(ask_for_label(Choice::Label), |error, option| {
                error.or_try(remedy!("{it}", it = option))
            }))
        }
        (Some(item), None, None, None) if item.repeats_often(clues) && clues.author.is_none() => {
            Err(ask_for_label(Choice::Counted).or_try("give `item`, `worker` and `label`"))
        }
        (.., format) if format == Some(Format::Long) || reader.worker_from.is_some() => {
            Err(ask_for_label(Choice::Label))
        }
        (.., format) => Grid::plan(clues, format),
    }
}

/// Where sets are printed as lists, an empty one is too.
fn is_blank_a_set(clues: Clues<'_>, label: usize) -> bool {
    clues.reader.answers == Answers::Sets && !clues.cells(label).any(|cell| cell.starts_with('['))
}

fn ask_for_worker(clues: Clues<'_>, item: &Key) -> Error {
    let layout = if item.repeats_often(clues) { Format::Counts } else { Format::Wide };
    let error = WORKER.missing(clues.header()).or_try("give one file for each worker");
    clues
        .viable(&[Choice::Format(layout)])
        .into_iter()
        .fold(error, |error, option| error.or_try(remedy!("use {it}", it = option)))
}

/// A notice of the columns that hold something and are not read.
pub(super) fn left_out(
    clues: Clues<'_>,
    used: impl IntoIterator<Item = usize>,
    setting: &str,
) -> Option<(String, String)> {
    let used: foldhash::HashSet<usize> = used.into_iter().collect();
    let others = clues
        .columns()
        .filter(|column| !used.contains(column) && !names::is_index(clues.name(*column)));
    let names = text::list(
        others
            .filter(|&column| clues.table.column(column).next().is_some())
            .map(|column| clues.name(column)),
    );
    (!names.is_empty()).then(|| {
        (format!("left out the columns {names}"), format!("`{setting}` lists the ones to read"))
    })
}

impl Long {
    /// Says so where a better name or a guess, not the user, chose between columns.
    fn into_plan(self, clues: Clues<'_>, found: &Roles) -> Plan {
        let (reader, mut notices) = (clues.reader, Vec::new());
        for (role, given, chosen) in
            [(ITEM, &reader.item, &self.item.0[..]), (LABEL, &reader.label, &[self.label])]
        {
            let first = clues.name(chosen[0]);
            let is_guess = role.tier(first).is_none() && role.setting == LABEL.setting;
            let others = clues
                .columns()
                .filter(|&column| !found.has(column))
                .map(|column| clues.name(column));
            let rivals = text::list(others.filter(|name| {
                role.tier(name).is_some() || (is_guess && !names::is_beside_votes(name))
            }));
            // Only `item` leaves no doubt: beside an `answer`, a `label` may be the truth.
            if given.is_none()
                && (chosen.len() > 1 || (!rivals.is_empty() && columns::key(first) != ITEM.setting))
            {
                let (chosen, setting) =
                    (text::list(chosen.iter().map(|&column| clues.name(column))), role.setting);
                let rivals = if rivals.is_empty() { rivals } else { format!(", and not {rivals}") };
                notices.push((
                    format!("took {chosen} as the {setting}{rivals}"),
                    format!("`{setting}` chooses"),
                ));
            }
        }
        Plan { notices, ..Layout::Long(self).into() }
    }
}
