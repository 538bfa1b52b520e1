//! Chooses a table's layout, and the roles of its columns.

use super::clues::Choice;
use super::grid::Grid;
use super::lists::Lists;
use super::long::Long;
use super::one_hot::OneHot;
use super::{Author, Clues, Layout, Plan, numbers, voters};
use crate::data::spelling;
use crate::io::columns::{self, COUNT, ITEM, LABEL, TRUTH, WORKER};
use crate::io::{Format, answer, names, own_output, platform};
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
            _ if reader.transpose && reader.label.is_none() => Grid::transposed(clues)?,
            Some(Format::Wide | Format::Patterns) => Grid::plan(clues, reader.format)?,
            Some(Format::Votes) => Lists::given(clues)?,
            Some(Format::OneHot) => OneHot::given(clues)?,
            _ if clues.is_list(reader.worker.as_ref()) => {
                Grid::plan(clues, reader.format.or(Some(Format::Wide)))?
            }
            _ if clues.is_list(reader.label.as_ref()) => OneHot::given(clues)?,
            _ => row_per_item(clues)?.map_or_else(|| by_roles(clues), Ok)?,
        };
        let labels = match &plan.layout {
            Layout::Long(long) => &[long.label][..],
            Layout::Grid(grid) => &grid.columns,
            _ => &[],
        };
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
    clues
        .author
        .filter(|file| header.len() == 2 && (is_truth(file) || is_truth(&header[1])))
        .map(|_| "a file of known classes")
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
    let has_loose_worker = workers.clone().next().is_some();
    let has_worker = workers.any(|column| !names::has_word(clues.name(column), LOOSE_WORKERS));
    if reader.format.is_some() || reader.worker_from.is_some() {
        return Ok(None);
    } else if let Some(plan) = Lists::recognise(clues, has_worker)? {
        return Ok(Some(plan));
    } else if has_worker || reader.worker.is_some() || reader.label.is_some() {
        return Ok(None);
    }
    let is_sure = |column: &usize| {
        !(has_loose_worker || clues.author.is_some()) || names::is_of_worker(clues.name(*column))
    };
    let has_voters = voters::named(clues).iter().filter(|column| is_sure(column)).count() > 1;
    let has_total = numbers::summed(clues).is_some();
    let is_long =
        || item_column(clues).is_ok_and(|item| item.is_some_and(|item| clues.repeats_often(item)));
    ((has_voters || has_total) && !is_long()).then(|| Grid::plan(clues, None)).transpose()
}

/// The column that is given or named as the items', or else the only other identifier.
pub(super) fn item_column(clues: Clues<'_>) -> Result<Option<usize>> {
    Ok(ITEM
        .find(clues.header(), clues.reader.item.as_deref(), &[])?
        .or_else(|| only_identifier(clues, &[])))
}

fn only_identifier(clues: Clues<'_>, taken: &[Option<usize>]) -> Option<usize> {
    let is_free = |column: &usize| {
        let name = clues.name(*column);
        names::is_identifier(name)
            && WORKER.mention(name).is_none()
            && LABEL.mention(name).is_none()
            && !taken.contains(&Some(*column))
    };
    if let [only] = clues.columns().filter(is_free).collect::<Vec<_>>()[..] {
        Some(only)
    } else {
        None
    }
}

/// Who gave the labels of a table with a row for each. `convert` leaves unknown workers empty.
pub(super) fn author(clues: Clues<'_>, worker: Option<usize>) -> Option<Author> {
    let is_filled = |&column: &usize| {
        clues.table.sample.is_empty() || clues.table.column(column).next().is_some()
    };
    match (worker.filter(is_filled), clues.author) {
        (Some(column), _) => Some(Author::Column(column)),
        (None, Some(file)) if worker.is_none() || clues.header().len() != 3 => {
            Some(Author::File(file.to_owned()))
        }
        (None, _) => worker.map(|_| Author::Unknown),
    }
}

/// The columns of items, workers and labels, as far as their names and the settings tell.
pub(super) fn roles(clues: Clues<'_>, label: Option<&str>) -> Result<[Option<usize>; 3]> {
    let reader = clues.reader;
    let given =
        [(ITEM, reader.item.as_deref()), (WORKER, reader.worker.as_deref()), (LABEL, label)];
    let mut found = [None; 3];
    // Columns that the user gave come first, so that no name can claim them.
    for is_given in [true, false] {
        for (index, (role, name)) in
            given.into_iter().enumerate().filter(|(_, (_, name))| name.is_some() == is_given)
        {
            let taken: Vec<usize> = found.iter().flatten().copied().collect();
            let is_wanted = index != 1 || reader.worker_from.is_none();
            found[index] =
                is_wanted.then(|| role.find(clues.header(), name, &taken)).transpose()?.flatten();
            if found[index].is_some_and(|column| taken.contains(&column)) {
                return Err(Error::setting(
                    "`item`, `worker` and `label` must be different columns",
                ));
            }
        }
    }
    found[0] = found[0].or_else(|| only_identifier(clues, &found));
    Ok(found)
}

/// With all others known, the one column left over needs no name.
fn with_leftover(clues: Clues<'_>, found: [Option<usize>; 3]) -> [Option<usize>; 3] {
    let others = clues
        .columns()
        .filter(|&column| !found.contains(&Some(column)) && !names::is_index(clues.name(column)));
    let others: Vec<usize> = others.collect();
    let is_pair = clues.author.is_some() && others.len() == 1;
    match (found, &others[..]) {
        ([None, None, None], &[item, worker, label])
            if clues.reader.format == Some(Format::Long) =>
        {
            [item, worker, label].map(Some)
        }
        ([None, worker, label @ Some(_)], &[item]) if worker.is_some() || is_pair => {
            [Some(item), worker, label]
        }
        ([None, worker, label @ Some(_)], []) => [clues.table.index(), worker, label],
        ([item @ Some(_), None, None], &[label]) if is_pair => [item, None, Some(label)],
        ([item @ Some(_), worker, None], _)
            if worker.map_or(clues.author.is_some(), |worker| is_surely_worker(clues, worker)) =>
        {
            let label =
                if let [only] = label_candidates(clues, found)[..] { Some(only) } else { None };
            [item, worker, label]
        }
        _ => found,
    }
}

fn label_candidates(clues: Clues<'_>, found: [Option<usize>; 3]) -> Vec<usize> {
    let is_free = |&column: &usize| {
        let name = clues.name(column);
        !found.contains(&Some(column))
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
        || item_column(clues).is_ok_and(|item| item.is_some_and(|item| clues.repeats_often(item)))
        || (is_in_runs() && !names::has_word(name, LOOSE_WORKERS))
}

fn by_roles(clues: Clues<'_>) -> Result<Plan> {
    let (reader, header) = (clues.reader, clues.header());
    let named = roles(clues, reader.label.as_deref())?;
    if reader.format.is_none()
        && named[2].is_none()
        && let Some(plan) = OneHot::recognise(clues, named)
    {
        return Ok(plan);
    }
    let found = with_leftover(clues, named);
    let ask_for_label = || {
        let problem =
            format!("none of the columns ({}) is recognised as the label", text::list(header));
        let choices: Vec<Choice> =
            label_candidates(clues, found).into_iter().map(Choice::Label).collect();
        match choices.is_empty() {
            true => LABEL.missing(header),
            false => clues.ask(problem, choices),
        }
    };
    match (found, reader.format) {
        ([Some(item), worker, Some(label)], format) => {
            let count = COUNT.find(header, None, &[item, label]).ok().flatten();
            let is_bare = header.len() == 2 && clues.repeats_often(item);
            let author = match author(clues, worker) {
                Some(author) if format != Some(Format::Counts) => author,
                _ if format == Some(Format::Counts)
                    || (count.is_some() && worker.is_none())
                    || is_bare =>
                {
                    Author::Unknown
                }
                _ => return Err(ask_for_worker(clues, item)),
            };
            let count = count.filter(|_| matches!(author, Author::Unknown));
            Ok(Long { item, author, label, count }.into_plan(clues, named))
        }
        ([None, _, Some(_)], _) => Err(ITEM.missing(header)),
        ([None, Some(worker), None], None)
            if clues.is_unique(worker)
                && header.len() > 2
                && !names::has_word(clues.name(worker), LOOSE_WORKERS) =>
        {
            Grid::transposed(clues)
        }
        ([_, Some(worker), None], None) if is_surely_worker(clues, worker) => {
            let wide = clues.viable(&[Choice::Format(Format::Wide)]).into_iter().filter(|_| {
                found[0].is_none_or(|item| clues.is_unique(item))
                    && !names::is_identifier(clues.name(worker))
            });
            Err(wide.fold(ask_for_label(), |error, option| error.or_try(&option)))
        }
        ([_, _, None], Some(Format::Long)) => Err(ask_for_label()),
        _ if reader.worker_from.is_some() => Err(ask_for_label()),
        (_, format) => Grid::plan(clues, format),
    }
}

fn ask_for_worker(clues: Clues<'_>, item: usize) -> Error {
    let layout = if clues.repeats_often(item) { Format::Counts } else { Format::Wide };
    let error = WORKER.missing(clues.header()).or_try("give one file for each worker");
    clues
        .viable(&[Choice::Format(layout)])
        .iter()
        .fold(error, |error, option| error.or_try(&format!("use {option}")))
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
    fn into_plan(self, clues: Clues<'_>, named: [Option<usize>; 3]) -> Plan {
        let (reader, header) = (clues.reader, clues.header());
        let mut notices = Vec::new();
        for (role, given, chosen) in
            [(ITEM, &reader.item, self.item), (LABEL, &reader.label, self.label)]
        {
            let is_guess = role.tier(&header[chosen]).is_none();
            let others = clues
                .columns()
                .filter(|&column| column != chosen && !named.contains(&Some(column)));
            let is_rival = |name: &&String| {
                role.tier(name).is_some()
                    || (is_guess && role.setting == LABEL.setting && !names::is_beside_votes(name))
            };
            let rivals = text::list(others.map(|column| &header[column]).filter(is_rival));
            // Only `item` leaves no doubt: beside an `answer`, a `label` may be the truth.
            if given.is_none()
                && !rivals.is_empty()
                && columns::key(&header[chosen]) != ITEM.setting
            {
                let (chosen, setting) = (text::quote(&header[chosen]), role.setting);
                notices.push((
                    format!("took {chosen} as the {setting}, and not {rivals}"),
                    format!("`{setting}` chooses"),
                ));
            }
        }
        Plan { notices, ..Layout::Long(self).into() }
    }
}
