//! Wide tables with a column for each question and worker.

use std::collections::BTreeMap;

use super::clues::Clues;
use super::tally::Tally;
use crate::Suggestion;
use crate::io::settings::Format;
use crate::io::terms::columns::{self, WORKER};
use crate::io::terms::{names, words};

/// The columns of one question.
pub struct Block {
    pub name: String,
    pub columns: Vec<usize>,
}

impl Block {
    /// By its name, unless that would be taken for a column's.
    pub fn suggestion(&self, clues: Clues<'_>) -> Suggestion {
        match columns::position(clues.header(), &self.name, "").is_ok() || self.name.contains(',') {
            true => clues.set("worker", &self.columns),
            false => Suggestion::set("label", &self.name),
        }
    }
}

/// The columns of the question that `label` names, if it names no column.
pub fn asked_for(clues: Clues<'_>) -> Option<Vec<usize>> {
    let is_wide = clues.reader.format.is_none_or(|format| format == Format::Wide);
    let label = clues.reader.label.as_ref().filter(|_| is_wide && clues.reader.worker.is_none())?;
    columns::listed(clues.header(), label, "").err()?;
    let mut blocks = of_table(clues);
    let is_whole = |block: &Block| words::key(&block.name) == words::key(label);
    let has_whole = blocks.iter().any(is_whole);
    blocks.retain(|block| match has_whole {
        true => is_whole(block),
        false => words::split(&block.name).starts_with(&words::split(label)),
    });
    blocks.pop().filter(|_| blocks.is_empty()).map(|block| block.columns)
}

pub fn of_table(clues: Clues<'_>) -> Vec<Block> {
    let is_free = |&column: &usize| {
        clues.may_hold_labels(column)
            && !names::is_beside_votes(clues.name(column))
            && !names::hints_at_no_vote(clues.name(column))
    };
    find(clues, &Vec::from_iter(clues.columns().filter(is_free)))
}

/// The questions, if the names have two parts of which one is a question and the other a worker.
pub fn find(clues: Clues<'_>, columns: &[usize]) -> Vec<Block> {
    const JOINTS: [char; 6] = ['_', '.', '-', ' ', ':', '/'];
    type Split = fn(&str) -> Option<(String, String)>;
    let splits: [Split; 4] = [
        |name| {
            let (first, second) = name.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
            Some((first.trim().into(), second.into()))
        },
        |name| name.rsplit_once(JOINTS).map(|(first, second)| (first.into(), second.into())),
        |name| name.split_once(JOINTS).map(|(first, second)| (first.into(), second.into())),
        |name| Some(names::stem_and_mark(name)),
    ];
    let found = splits.into_iter().find_map(|split| {
        let parts = columns.iter().filter_map(|&column| Some((split(clues.name(column))?, column)));
        let [first, second] = crossed(parts)?;
        let [of_first, of_second] = [&first, &second].map(|blocks| agreement(clues, blocks));
        // Answers to different questions hardly agree, where one model's different runs do.
        let is_clear = |within: Option<f64>, across: Option<f64>| {
            within.zip(across).is_some_and(|(within, across)| across < 0.2 && within > across + 0.2)
        };
        match (are_workers(&first), are_workers(&second)) {
            (_, false) if is_clear(of_second, of_first) => Some(second),
            (false, _) if is_clear(of_first, of_second) => Some(first),
            (true, false)
                if !are_numbered(&second)
                    && first.iter().all(|it| names::is_of_worker(&it.name))
                    && of_second >= of_first =>
            {
                Some(second)
            }
            (false, _)
                if are_numbered(&second)
                    || second.iter().all(|it| names::is_of_worker(&it.name)) =>
            {
                Some(first)
            }
            _ => None,
        }
    });
    found.unwrap_or_default()
}

/// The most columns whose names join each of several first parts with each of several second ones, in blocks by
/// the first part and by the second.
fn crossed(parts: impl Iterator<Item = ((String, String), usize)>) -> Option<[Vec<Block>; 2]> {
    let mut by_first: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
    parts.for_each(|((first, second), at)| {
        _ = by_first.entry(first).or_default().insert(second, at)
    });
    let mut alike: BTreeMap<Vec<&String>, Vec<Block>> = BTreeMap::new();
    for (name, seconds) in by_first.iter().filter(|(_, seconds)| seconds.len() > 1) {
        let block = Block { name: name.clone(), columns: seconds.values().copied().collect() };
        alike.entry(seconds.keys().collect()).or_default().push(block);
    }
    let crosses = alike.into_iter().filter(|(_, first)| first.len() > 1);
    let (seconds, first) = crosses.max_by_key(|(seconds, first)| seconds.len() * first.len())?;
    let across = |(at, name): (usize, &String)| Block {
        name: name.clone(),
        columns: first.iter().map(|block| block.columns[at]).collect(),
    };
    let second = seconds.into_iter().enumerate().map(across).collect();
    Some([first, second].map(|mut blocks: Vec<Block>| {
        blocks.iter_mut().for_each(|block| block.columns.sort_unstable());
        blocks.sort_by_key(|block| block.columns[0]);
        blocks
    }))
}

/// `expert1` beside `novice1` are two kinds of worker.
fn are_workers(blocks: &[Block]) -> bool {
    blocks.iter().map(|block| &*block.name).any(|name| {
        name.len() < 2
            || names::is_of_worker(name)
            || WORKER.tier(name).is_some()
            || words::has_word(name, "human gpt lf")
            || names::is_of_occasion(name)
    })
}

fn are_numbered(blocks: &[Block]) -> bool {
    ["0", "1", "01", "a"].contains(&&*blocks[0].name.to_lowercase())
}

/// How far the columns of a block agree, on average. It says nothing of a few rows, or of columns that are items.
fn agreement(clues: Clues<'_>, blocks: &[Block]) -> Option<f64> {
    const FEWEST_ROWS: usize = 8;
    let of_block = |block: &Block| {
        let mut tally = Tally::default();
        for (index, row) in clues.table.data_rows().enumerate() {
            let cells = block.columns.iter().map(|&column| row.cell(column));
            cells
                .filter(|cell| !clues.missing.has(cell))
                .for_each(|cell| tally.add(index, &index.to_string(), None, cell, 1));
        }
        tally.kappa()
    };
    let is_telling = clues.table.sample.len() >= FEWEST_ROWS && !clues.reader.transpose;
    let kappas = Vec::from_iter(blocks.iter().filter(|_| is_telling).filter_map(of_block));
    (!kappas.is_empty()).then(|| kappas.iter().sum::<f64>() / kappas.len() as f64)
}
