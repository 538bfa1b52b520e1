//! Finds the columns of a table of comparisons.

use super::outcome::{Outcome, count, flag, number};
use crate::Suggestion;
use crate::data::spelling;
use crate::io::settings::{Missing, Reader};
use crate::io::table::{InputTable, Row};
use crate::io::terms::columns::{self, COUNT, WORKER};
use crate::io::terms::words;
use crate::remedy::remedy;
use crate::{ComparisonDetails, Error, Result, Warning, WarningKind, text};

/// The word that tells the columns of the two sides apart.
const SIDES: [[&str; 2]; 7] = [
    ["left", "right"],
    ["a", "b"],
    ["1", "2"],
    ["0", "1"],
    ["first", "second"],
    ["home", "away"],
    ["x", "y"],
];
/// What the rest of the things' names may say, best first. Anything else may be their text.
const THINGS: &str = "model system method item thing player team candidate option id name";
/// Words for a number that decides who won: where more is better, and where less is.
const HIGHER: &str = "score scores points pts goals rating reward grade votes";
const LOWER: &str = "rank ranking place position error errors loss time";
const WINNERS: &str = "winner won preferred preference selected choice chosen label verdict judgment answer outcome result";
/// Words that mark the winner's column wherever they stand in its name, as in `is_a_chosen`.
const WINNING: &str = "winner won win wins preferred chosen better";
/// The columns of files that list the winner first.
const ORDERED: [[&str; 2]; 3] = [["winner", "loser"], ["chosen", "rejected"], ["better", "worse"]];
const TIES: &str = "tie tied ties draw drawn draws";
const PROMPTS: &str = "prompt question instruction query";

pub struct Plan {
    pub worker: Option<usize>,
    pub sides: [usize; 2],
    pub outcome: Outcome,
    control: Option<usize>,
    pub count: Option<usize>,
    cluster: Option<usize>,
}

/// Whether a header is plainly that of comparisons.
pub fn are_in(header: &[String]) -> bool {
    let has = |name| columns::named(header, name).is_some();
    (has("winner") || has("winner_tie")) && (has("loser") || things(header).is_some())
        || (has("left") && has("right") && has("label"))
}

/// Columns whose names differ only by a side, each pair with the rest of its name.
fn pairs(header: &[String]) -> Vec<(String, [usize; 2])> {
    let words: Vec<Vec<String>> =
        header.iter().map(|name| words::split(name.trim_start_matches("data."))).collect();
    let without = |column: usize, mark: &str| {
        let at = words[column].iter().position(|word| word == mark)?;
        Some([&words[column][..at], &words[column][at + 1..]].concat().join(" "))
    };
    let pairs = SIDES.iter().flat_map(|[first, second]| {
        (0..header.len()).filter_map(move |left| {
            let stem = without(left, first)?;
            let right =
                (0..header.len()).find(|&right| without(right, second).as_ref() == Some(&stem))?;
            Some((stem, [left, right]))
        })
    });
    pairs.collect()
}

fn is_measure(stem: &str) -> bool {
    words::has_word(stem, HIGHER) || words::has_word(stem, LOWER)
}

fn things(header: &[String]) -> Option<[usize; 2]> {
    let order = |(stem, _): &(String, _)| {
        let place = THINGS.split(' ').position(|it| stem.is_empty() || words::has_word(stem, it));
        (is_measure(stem), place.unwrap_or(usize::MAX))
    };
    let pairs = pairs(header).into_iter().filter(|(stem, _)| !words::has_word(stem, WINNING));
    pairs.min_by_key(order).map(|(_, sides)| sides)
}

/// The two columns that a pair of settings names.
fn given_pair(
    header: &[String],
    names: &[Option<String>; 2],
    [first, second]: [&str; 2],
) -> Result<Option<[usize; 2]>> {
    match names {
        [Some(left), Some(right)] => Ok(Some([
            columns::position(header, left, first)?,
            columns::position(header, right, second)?,
        ])),
        [None, None] => Ok(None),
        _ => Err(Error::setting(format!("give both `{first}` and `{second}`"))),
    }
}

impl Plan {
    pub fn new(reader: &Reader, table: &InputTable<'_>) -> Result<Self> {
        let header = &table.header;
        let given = |name: &Option<String>, setting| {
            name.as_ref().map(|name| columns::position(header, name, setting)).transpose()
        };
        let named = |name: &str| columns::named(header, name);
        let ordered = ORDERED.iter().find_map(|names| Some([named(names[0])?, named(names[1])?]));
        let paired =
            given_pair(header, &reader.sides, ["left", "right"])?.or_else(|| things(header));
        let sides = paired.or(ordered).ok_or_else(|| {
            Error::input(format!(
                "none of the columns ({}) are recognised as the two things",
                text::list(header)
            ))
            .with_remedy("name them with `left` and `right`")
        })?;
        let outcome = outcome(reader, table, sides, paired.is_none())?;

        let (control, cluster) =
            (given(&reader.control, "control")?, given(&reader.cluster, "cluster")?);
        let mut taken: Vec<usize> = sides.into_iter().chain(outcome.columns()).collect();
        let by_platform = (reader.worker.is_none())
            .then(|| named("completed_by").or(named("completed_by.email")))
            .flatten();
        let worker = by_platform.map_or_else(
            || WORKER.find(header, reader.worker.as_deref(), &taken),
            |column| Ok(Some(column)),
        )?;
        taken.extend([worker, control, cluster].into_iter().flatten());
        let count = match reader.count.as_deref() {
            Some("") => None,
            Some(_) => given(&reader.count, "count")?,
            // Beside the wins of each side, a count is their total.
            None if outcome.is_tallied() => None,
            None => {
                (COUNT.find(header, None, &taken)?.or(named("wins").filter(|_| paired.is_none())))
                    .filter(|&it| holds_counts(table, it))
            }
        };
        let worker = worker.filter(|_| reader.worker_from.is_none());
        Ok(Self { worker, sides, outcome, control, count, cluster })
    }

    pub fn details<'r>(&self, row: &'r Row, missing: &Missing) -> Result<ComparisonDetails<'r>> {
        Ok(ComparisonDetails {
            control: self.control.map(|column| number(row, column, "control")).transpose()?,
            count: self.count.map(|column| count(row, column)).transpose()?,
            cluster: self.cluster.map(|column| row.cell(column)).filter(|cell| !missing.has(cell)),
        })
    }

    /// A warning if rows seem to share prompts, and no cluster is given.
    pub fn shared_prompts(&self, table: &InputTable<'_>) -> Option<Warning> {
        let is_shared = |&column: &usize| {
            let prompts: foldhash::HashSet<&str> = table.column(column).collect();
            words::has_word(&table.header[column], PROMPTS)
                && (2..=table.sample.len() * 3 / 4).contains(&prompts.len())
        };
        let column = (0..table.header.len()).filter(|_| self.cluster.is_none()).find(is_shared)?;
        let name = text::quote(&table.header[column]);
        let problem = format!("rows share their {name}, so the intervals may be too narrow");
        Some(Warning::new(WarningKind::UnusedInput, problem).with_remedy(remedy!(
            "use {it}",
            it = Suggestion::set("cluster", &table.header[column])
        )))
    }
}

/// `is_ordered` says that the first of the `sides` is the winner.
fn outcome(
    reader: &Reader,
    table: &InputTable<'_>,
    sides: [usize; 2],
    is_ordered: bool,
) -> Result<Outcome> {
    let header = &table.header;
    let scores = given_pair(header, &reader.side_scores, ["left_score", "right_score"])?;
    if let Some(columns) = scores {
        return match reader.label.is_some() || reader.left_wins.is_some() {
            true => Err(Error::setting(
                "`left_score` decides the winner, so `label` and `left_wins` cannot",
            )),
            false => Ok(Outcome::by_scores(columns, reader.lower_wins)),
        };
    } else if reader.lower_wins {
        return Err(Error::setting("`lower_wins` needs `left_score` and `right_score`"));
    }

    let others = || (0..header.len()).filter(|column| !sides.contains(column));
    let last_word = |column: usize| header[column].rsplit('.').next().map(words::key);
    let by_name = |word: &str| others().find(|&column| last_word(column).as_deref() == Some(word));
    let is_selection =
        |&column: &usize| table.column(column).any(|cell| cell.contains("\"selected\""));
    let given =
        reader.label.as_ref().map(|name| columns::position(header, name, "label")).transpose()?;
    let column = given
        .or_else(|| WINNERS.split(' ').find_map(by_name))
        .or_else(|| others().find(is_selection));
    let pairs = pairs(header);
    let wins = pairs.iter().find(|(stem, _)| words::has_word(stem, WINNING));
    // Beside numbers of wins, ties are counted. Elsewhere a `draw` that is no flag is something else.
    let (is_tallied, missing) =
        (column.is_none() && wins.is_some(), Missing::new(reader, &reader.scheme));
    let holds_flags = |column| {
        let n_others = table
            .sample
            .iter()
            .filter(|row| !missing.has(row.cell(column)) && flag(row, column).is_err())
            .count();
        10 * n_others < table.sample.len()
    };
    let tie = others().find(|&it| {
        Some(it) != column && is_tie_column(&header[it]) && (is_tallied || holds_flags(it))
    });
    let mentions_winning =
        |&column: &usize| Some(column) != tie && words::has_word(&header[column], WINNING);
    match (column, wins) {
        _ if is_ordered && reader.left_wins.is_some() => {
            Err(Error::setting("`left_wins` has no use where the winner is listed first"))
        }
        _ if is_ordered => Ok(Outcome::winner_first(column, tie)),
        (None, Some(_)) if reader.left_wins.is_some() => {
            Err(Error::setting("`left_wins` has no use where each side has a column of its wins"))
        }
        (Some(column), _) => Outcome::coded(table, sides, column, tie, reader),
        (None, Some(&(_, wins))) => Ok(Outcome::tallied(table, wins, tie)),
        (None, None) => match others().find(mentions_winning) {
            Some(column) => Outcome::coded(table, sides, column, tie, reader),
            None => Err(no_winner(
                header,
                pairs.iter().find(|(stem, it)| is_measure(stem) && *it != sides),
            )),
        },
    }
}

/// Such as `tie`, `is_draw` and `n_ties`, but not `draw_size`.
fn is_tie_column(name: &str) -> bool {
    words::split(name).last().is_some_and(|last| words::has_word(last, TIES))
}

fn no_winner(header: &[String], measure: Option<&(String, [usize; 2])>) -> Error {
    let error = Error::input(format!(
        "none of the columns ({}) is recognised as the winner",
        text::list(header)
    ));
    let Some((stem, columns)) = measure else { return error.with_remedy("name it with `label`") };
    let [left, right] = columns.map(|column| &header[column]);
    let scores = Suggestion::set("left_score", left).and("right_score", right);
    error.with_remedy(if words::has_word(stem, LOWER) {
        remedy!("if the lower number wins, use {it}", it = scores.and_flag("lower_wins"))
    } else {
        remedy!("if the higher number wins, use {it}", it = scores)
    })
}

/// A column called `n` may also number the rows, and one called `weight` may name a class of them.
fn holds_counts(table: &InputTable<'_>, column: usize) -> bool {
    let cells = table.column(column).filter(|cell| !cell.is_empty());
    let numbers: Vec<f64> = cells.clone().filter_map(spelling::number).collect();
    let n_steps = numbers.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
    let is_serial = numbers.len() > 3 && 2 * n_steps > numbers.len();
    2 * numbers.len() > cells.count() && !is_serial
}
