//! What the names of columns say, taken word by word.

use std::collections::BTreeMap;

use super::columns::{ITEM, LABEL, REMARK, TRUTH, WORKER};
use super::words::{has_word, split};

/// Words that mark what was worked out from the votes, or is known without them.
const DERIVED: &str = "gold golden truth gt groundtruth true correct expected reference majority maj mv mode plurality consensus final \
    adjudicated aggregate aggregated agg resolved merged total sum mean avg average median std agree agreement \
    disagreement entropy hard soft count num number mace dawid glad";
/// Words that mark what goes with a vote.
const ASIDE: &str = "comment comments feedback note notes remark remarks reason reasoning rationale explanation justification \
    confidence conf sure certainty time timestamp date duration seconds";
/// Words that say when or how a label was given, and not to what.
const OCCASION: &str = "round trial run rep repeat repetition replicate seed session pass attempt day week wave \
    phase visit order iteration batch occasion reading retest temperature assignment hit created updated \
    time timestamp date duration seconds rt latency sample";
/// Short for a worker, before a number.
const INITIALS: &str = "w r j a ann anno annot lf judge expert";

pub fn is_identifier(name: &str) -> bool {
    split(name)
        .last()
        .is_some_and(|word| ["id", "ids", "uid", "uuid", "identifier", "idx"].contains(&&**word))
}

pub fn is_index(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed:") || name.starts_with("__index_level_")
}

/// Whether the whole name is that of something other than a worker.
pub fn is_beside_votes(name: &str) -> bool {
    is_index(name)
        || REMARK.tier(name).is_some()
        || ITEM.tier(name).is_some()
        || TRUTH.tier(name).is_some_and(|tier| tier < 2)
}

/// Whether a part of the name is.
pub fn hints_at_no_vote(name: &str) -> bool {
    has_word(name, DERIVED)
        || is_aside(name)
        || split(name).first().is_some_and(|first| first == "n" && name.ends_with('s'))
}

pub fn is_aside(name: &str) -> bool {
    has_word(name, ASIDE)
}

pub fn is_of_occasion(name: &str) -> bool {
    has_word(name, OCCASION)
}

/// Whether a name says that it is a worker's.
pub fn is_of_worker(name: &str) -> bool {
    let (stem, mark) = stem_and_mark(name);
    WORKER.mention(name).is_some_and(|tier| tier < 2)
        || (!mark.is_empty()
            && (WORKER.tier(&stem).is_some() || INITIALS.split(' ').any(|initial| initial == stem)))
}

/// Whether a name says that it is a worker's, or holds labels.
pub fn is_of_votes(name: &str) -> bool {
    is_of_worker(name) || LABEL.mention(name).is_some_and(|tier| tier < 2)
}

/// Columns whose names differ only by a number or a letter, such as `rater_1` and `rater_2`.
pub struct Series {
    pub stem: String,
    pub columns: Vec<usize>,
    pub marks: Vec<String>,
}

/// In the order of their first columns.
pub fn series(header: &[String], columns: &[usize]) -> Vec<Series> {
    let mut groups: BTreeMap<String, (Vec<usize>, Vec<String>)> = BTreeMap::new();
    for &column in columns {
        let (stem, mark) = stem_and_mark(&header[column]);
        let (columns, marks) = groups.entry(stem).or_default();
        columns.push(column);
        marks.push(mark);
    }
    let groups = groups.into_iter().filter(|(_, (columns, _))| columns.len() > 1);
    let mut all: Vec<_> =
        groups.map(|(stem, (columns, marks))| Series { stem, columns, marks }).collect();
    all.sort_by_key(|series| series.columns[0]);
    all
}

/// The mark follows a word for a worker, or else is the last there is.
pub fn stem_and_mark(name: &str) -> (String, String) {
    let mut words = split(name);
    let is_mark = |at: &usize| {
        words[*at].starts_with(char::is_numeric) || (words[*at].len() == 1 && words.len() > 1)
    };
    let marks = (0..words.len()).filter(is_mark);
    let of_worker = marks.clone().find(|&at| at > 0 && WORKER.tier(&words[at - 1]).is_some());
    let mark = of_worker.or(marks.max()).map(|at| words.remove(at));
    (words.join(" "), mark.unwrap_or_default())
}

/// Whether a row with this name may sum up the others.
pub fn is_total(name: &str) -> bool {
    const TOTALS: [&str; 7] = ["total", "totals", "grand total", "all", "sum", "mean", "average"];
    TOTALS.iter().any(|total| name.eq_ignore_ascii_case(total))
}
