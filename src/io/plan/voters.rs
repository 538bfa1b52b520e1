//! Which columns of a wide table hold votes.

use foldhash::{HashMap, HashSet};

use super::blocks;
use super::clues::{Clues, ask};
use crate::data::spelling;
use crate::io::terms::columns::{LABEL, WORKER};
use crate::io::terms::names::{self, Series};
use crate::io::terms::words;
use crate::{Error, Result, text};

/// The columns that are named as votes and hold labels, if there are several.
pub fn named(clues: Clues<'_>) -> Vec<usize> {
    let mut columns = by_name(clues, &Vec::from_iter(clues.columns()));
    let series = names::series(clues.header(), &columns);
    let is_rating = |series: &&Series| {
        LABEL.mention(&series.stem).is_some()
            && !words::has_word(&series.stem, "choice class category tag code output")
    };
    let mut in_series: HashSet<usize> =
        series.iter().filter(is_rating).flat_map(|series| &series.columns).copied().collect();
    // An object whose keys all have the same few words under them maps workers to labels.
    for (_, group) in clues.nested_groups().into_iter().filter(|_| clues.author.is_none()) {
        let is_word = |cell: &str| spelling::number(cell).is_none() && !spelling::is_boolean(cell);
        let is_worker = |column: &usize| {
            clues.table.nested(*column).is_some_and(|(_, key)| names::is_of_worker(key))
        };
        if group.iter().all(|it| is_worker(it) || clues.cells(*it).all(is_word))
            && sharing(clues, &group) == group
        {
            in_series.extend(group);
        }
    }
    columns.retain(|column| {
        let name = clues.name(*column);
        let is_part = names::is_of_votes(name)
            && WORKER.tier(name).is_none()
            && LABEL.tier(name).is_none()
            && !names::is_identifier(name);
        (is_part || in_series.contains(column)) && clues.may_hold_labels(*column)
    });
    sharing(clues, &columns)
}

/// Leaves out what is named as something else. A word that nearly all the columns have says nothing.
pub fn by_name(clues: Clues<'_>, columns: &[usize]) -> Vec<usize> {
    // A second `label` becomes `label.1` or `label_2`, and then the first is no summary.
    let in_series: HashSet<usize> = names::series(clues.header(), columns)
        .into_iter()
        .filter(|series| {
            LABEL.tier(&series.stem).is_some()
                && series.marks[0].is_empty()
                && series.marks[1] != "0"
        })
        .filter(|series| series.marks[1] != "1" || clues.name(series.columns[1]).contains('.'))
        .flat_map(|series| series.columns)
        .collect();
    let plain = columns.iter().copied().filter(|column| {
        in_series.contains(column) || !names::is_beside_votes(clues.name(*column))
    });
    let (doubtful, others): (Vec<usize>, Vec<usize>) = plain.clone().partition(|&column| {
        names::hints_at_no_vote(clues.name(column)) || names::is_identifier(clues.name(column))
    });
    if others.len() < 2 && !names::series(clues.header(), &doubtful).is_empty() {
        plain.collect()
    } else {
        others
    }
}

/// Columns of labels, each with the one that names its worker: `worker_1`, `label_1`, `worker_2`, `label_2`.
pub fn slots(clues: Clues<'_>, columns: &[usize]) -> Option<[Vec<usize>; 2]> {
    let series = names::series(clues.header(), columns);
    let is_of_labels = |series: &&Series| {
        LABEL.mention(&series.stem).is_some() && !names::hints_at_no_vote(&series.stem)
    };
    let [labels] = series.iter().filter(is_of_labels).collect::<Vec<_>>()[..] else { return None };
    let workers = series
        .iter()
        .find(|series| WORKER.tier(&series.stem).is_some() && series.marks == labels.marks)?;
    // One worker does not fill two slots of a row, where two workers often give one label.
    let is_distinct = clues.table.sample.iter().all(|row| {
        let mut seen = HashSet::default();
        workers
            .columns
            .iter()
            .map(|&column| row.cell(column))
            .all(|cell| clues.missing.has(cell) || seen.insert(cell))
    });
    is_distinct.then(|| [labels.columns.clone(), workers.columns.clone()])
}

/// The workers among `columns`. A column that is named like one stays, whatever it says.
pub fn choose(clues: Clues<'_>, columns: &[usize]) -> Result<Vec<usize>> {
    let candidates = by_name(clues, columns);
    let mut series = names::series(clues.header(), &candidates);
    let shared = Shared::new(clues, &candidates);
    series.retain(|series| series.columns.iter().any(|&column| shared.n_cells(column) > 0));
    let filled = Vec::from_iter(
        candidates
            .iter()
            .copied()
            .filter(|&it| shared.n_cells(it) > 0 || clues.may_hold_labels(it)),
    );
    if let blocks @ [_, _, ..] = &blocks::find(clues, &filled)[..] {
        let names = text::list(blocks.iter().map(|block| &block.name));
        let hint = |block: &blocks::Block| match clues.reader.transpose {
            true => clues.set("item", &block.columns),
            false => block.suggestion(clues),
        };
        return Err(ask(
            format!("there are several questions, {names}, each with its own columns"),
            blocks.iter().map(hint),
        ));
    }
    let kin = series.iter().flat_map(|series| series.columns.iter().copied());
    let named = candidates.iter().copied().filter(|&column| {
        names::is_of_worker(clues.name(column)) && !names::is_identifier(clues.name(column))
    });
    let kin: HashSet<usize> =
        kin.chain(named).filter(|&column| clues.may_hold_labels(column)).collect();

    let mut chosen = shared.columns(&kin);
    if chosen.is_empty() {
        let is_told = clues.reader.format.is_some();
        return if is_told { Ok(candidates) } else { Err(unclear(clues)) };
    }
    if let [odd] =
        chosen.iter().copied().filter(|column| !kin.contains(column)).collect::<Vec<_>>()[..]
        && is_majority(clues, odd, &chosen)
    {
        chosen.retain(|&column| column != odd);
    }
    let (linked, outsiders) = linked_to_first(clues, &chosen, &kin);
    let Some(&outsider) = outsiders.first() else { return Ok(chosen) };
    let is_panel = |columns: &[usize]| {
        columns
            .iter()
            .filter(|&column| kin.contains(column) && names::is_of_votes(clues.name(*column)))
            .count()
            > 1
    };
    if is_panel(&linked) && !is_panel(&outsiders) {
        return Ok(linked);
    }
    let [first, outsider] = [linked[0], outsider].map(|column| text::quote(clues.name(column)));
    let setting = if clues.reader.transpose { "item" } else { "worker" };
    Err(ask(
        format!("the columns {first} and {outsider} hold different kinds of value"),
        [linked, outsiders].map(|columns| clues.set(setting, &columns)),
    ))
}

pub fn unclear(clues: Clues<'_>) -> Error {
    Error::input(match clues.table.is_unnamed {
        true => "there is no header".to_owned(),
        false => format!("the columns ({}) are not recognised", text::list(clues.header())),
    })
}

/// The columns that have labels in common with another.
pub fn sharing(clues: Clues<'_>, columns: &[usize]) -> Vec<usize> {
    Shared::new(clues, columns).columns(&HashSet::default())
}

/// Whether a column always says what most of the others do, although they often differ.
fn is_majority(clues: Clues<'_>, odd: usize, columns: &[usize]) -> bool {
    const FEWEST_DISPUTES: usize = 20;
    let mut n_disputes = 0;
    let follows = clues.table.sample.iter().all(|row| {
        let mut votes: HashMap<&str, usize> = HashMap::default();
        let cells = columns.iter().filter(|&&column| column != odd).map(|&column| row.cell(column));
        cells
            .filter(|cell| !clues.missing.has(cell))
            .for_each(|cell| *votes.entry(cell).or_default() += 1);
        n_disputes += usize::from(votes.len() > 1);
        votes.get(row.cell(odd)) == votes.values().max()
    });
    follows && columns.len() > 3 && n_disputes >= FEWEST_DISPUTES
}

/// Which labels occur in more than one of some columns.
struct Shared<'a> {
    clues: Clues<'a>,
    candidates: &'a [usize],
    labels: HashSet<&'a str>,
}

impl<'a> Shared<'a> {
    fn new(clues: Clues<'a>, candidates: &'a [usize]) -> Self {
        let mut keys: HashMap<&str, String> = HashMap::default();
        let mut owners: HashMap<String, Option<usize>> = HashMap::default();
        for &column in candidates {
            for cell in clues.cells(column).collect::<HashSet<_>>() {
                let key = keys.entry(cell).or_insert_with(|| spelling::key(cell));
                let only = owners.entry(key.clone()).or_insert(Some(column));
                *only = only.filter(|&only| only == column);
            }
        }
        let labels = keys
            .into_iter()
            .filter(|(_, key)| owners[key].is_none())
            .map(|(cell, _)| cell)
            .collect();
        Self { clues, candidates, labels }
    }

    fn n_cells(&self, column: usize) -> usize {
        self.clues.cells(column).filter(|cell| self.labels.contains(cell)).count()
    }

    /// The `kin`, the columns that hold such labels, and any that are empty so far. None, if no two share any.
    fn columns(&self, kin: &HashSet<usize>) -> Vec<usize> {
        let clues = self.clues;
        let is_kept = |column: &usize| {
            let n_shared = self.n_cells(*column);
            let dissents = n_shared > 0
                && clues.n_values(*column) <= 2 * self.labels.len()
                && !clues.are_mostly_numbers(&[*column]);
            kin.contains(column) || dissents || 4 * n_shared >= clues.cells(*column).count()
        };
        self.candidates
            .iter()
            .copied()
            .filter(|column| !self.labels.is_empty() && is_kept(column))
            .collect()
    }
}

/// The columns that a chain of shared values or of names links to the first that is kin, and the others.
fn linked_to_first(
    clues: Clues<'_>,
    columns: &[usize],
    kin: &HashSet<usize>,
) -> (Vec<usize>, Vec<usize>) {
    let ties = |column: usize| -> Vec<String> {
        let values = clues.cells(column).collect::<HashSet<_>>().into_iter().map(spelling::key);
        values.chain(kin.contains(&column).then(String::new)).collect()
    };
    let mut holders: HashMap<String, Vec<usize>> = HashMap::default();
    columns.iter().for_each(|&column| {
        ties(column).into_iter().for_each(|tie| holders.entry(tie).or_default().push(column))
    });
    let filled = || columns.iter().copied().filter(|&column| clues.cells(column).next().is_some());
    let mut waiting =
        Vec::from_iter(filled().find(|column| kin.contains(column)).or(filled().next()));
    let mut linked = HashSet::default();
    while let Some(column) = waiting.pop() {
        if linked.insert(column) {
            waiting.extend(ties(column).iter().filter_map(|tie| holders.remove(tie)).flatten());
        }
    }
    columns
        .iter()
        .partition(|&column| linked.contains(column) || clues.cells(*column).next().is_none())
}
