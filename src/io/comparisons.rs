//! Reads comparisons: a worker, two things and the winner.

use super::columns::{self, WORKER};
use super::container::{self, Suitability};
use super::missing::Missing;
use super::table::{InputTable, Row};
use super::{Account, Format, Reader, Source, course, names, own_output, platform};
use crate::data::spelling;
use crate::{Comparisons, Error, Monitor, Result, Winner, text};

/// The last word, or the first, of the two things' columns.
const SIDES: [[&str; 2]; 7] = [
    ["left", "right"],
    ["a", "b"],
    ["1", "2"],
    ["0", "1"],
    ["first", "second"],
    ["home", "away"],
    ["x", "y"],
];
/// What the rest of those names may say, best first. Anything else may be the things' text, or a measure of them.
const THINGS: &str = "model system item thing player team candidate option id name";
const WINNERS: &str = "winner won preferred preference selected choice chosen label verdict judgment answer outcome result";
/// The columns of files that list the winner first.
const ORDERED: [[&str; 2]; 3] = [["winner", "loser"], ["chosen", "rejected"], ["better", "worse"]];
const TIES: &str = "tie draw equal same both neither";

struct Plan {
    worker: Option<usize>,
    sides: [usize; 2],
    outcome: Outcome,
    control: Option<usize>,
}

enum Outcome {
    /// The winner's name, or its side.
    Named(usize),
    Sided(usize),
    /// A flag for each of left, right and a tie.
    Flags([usize; 3]),
    AlwaysLeft,
}

impl Reader {
    /// Reads comparisons, and accounts for their rows. They follow any `earlier` ones.
    ///
    /// The winner may be a thing's name, its side (`left`, `a`, `model_a`, `1`), or a tie; [`label`](Self::label)
    /// names its column.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all), or if a thing is compared with itself, or a winner is neither.
    pub fn read_comparisons<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        earlier: Option<&Comparisons>,
        monitor: Monitor<'a>,
    ) -> Result<(Comparisons, Account)> {
        let (mut data, mut account) = (earlier.cloned().unwrap_or_default(), Account::default());
        let sources = sources
            .into_iter()
            .map(Source::expand)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect::<Vec<_>>();
        let judge = |table: &InputTable<'_>, _: &str| {
            if Plan::new(self, table).is_ok() { Suitability::Whole } else { Suitability::None }
        };
        let is_one_of_several = sources.len() > 1 || self.worker_from.is_some();
        for (author, source) in
            course::authors_of(&sources, self.worker_from).into_iter().zip(sources)
        {
            let author = is_one_of_several.then_some(&*author);
            let warnings =
                container::open(source, author, (self, &judge), monitor, &mut |content, file| {
                    let is_own = content.is_own_output();
                    let mut table = (!is_own).then(|| content.into_table(self)).transpose()?;
                    match table.as_mut().filter(|table| {
                        !own_output::is_named(table.header.iter().map(String::as_str))
                    }) {
                        Some(table) => {
                            self.take_comparisons(table, file.author, &mut data, &mut account)
                        }
                        None => Ok(()),
                    }
                })?;
            data.warnings.extend(warnings);
        }
        match data.is_empty() {
            true => Err(Error::input(format!("there are no comparisons: {account}"))),
            false => Ok((data, account)),
        }
    }

    /// Adds what is known of the order: comparisons, or `item` and `score`.
    ///
    /// # Errors
    /// As [`read_comparisons`](Self::read_comparisons) and [`Comparisons::push_gold`].
    #[doc(hidden)]
    pub fn read_gold_order<'a>(
        &self,
        source: impl Into<Source<'a>>,
        data: &mut Comparisons,
    ) -> Result<()> {
        self.with_table(source.into(), |table, file| {
            let mut known = Comparisons::new();
            match Plan::new(self, table) {
                Ok(_) => self.take_comparisons(table, None, &mut known, &mut Account::default())?,
                Err(_) => self.take_levels(table, &mut known)?,
            }
            known.rows.iter().try_for_each(|row| {
                match (
                    row.things.map(|thing| known.things.strings().get(thing as usize)),
                    row.winner,
                ) {
                    ([better, worse], Winner::Left) | ([worse, better], Winner::Right) => {
                        data.push_gold(better, worse).map_err(|error| error.in_file(file))
                    }
                    (_, Winner::Tie) => Ok(()),
                }
            })
        })
    }

    /// Each thing with a score beats one of the next level, and loses to one of the last.
    fn take_levels(&self, table: &mut InputTable<'_>, known: &mut Comparisons) -> Result<()> {
        let mut scores = self.scores_in(table)?;
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        let levels = Vec::from_iter(scores.chunk_by(|a, b| a.0 == b.0));
        let mut pairs = levels.windows(2).flat_map(|pair| {
            pair[0]
                .iter()
                .cycle()
                .zip(pair[1].iter().cycle())
                .take(pair[0].len().max(pair[1].len()))
        });
        pairs.try_for_each(|(better, worse)| known.push("gold", &better.1, &worse.1, Winner::Left))
    }

    fn take_comparisons(
        &self,
        table: &mut InputTable<'_>,
        author: Option<&str>,
        data: &mut Comparisons,
        account: &mut Account,
    ) -> Result<()> {
        let plan = Plan::new(self, table).map_err(|error| table.blame_header(error))?;
        let (missing, header) = (Missing::new(self, &self.scheme), table.header.clone());
        let cancelled = columns::named(&header, "was_cancelled");
        account.formats.push(Format::Long);
        let take = |row: &Row, skipped: Option<&'static str>| {
            account.n_rows += 1;
            let things = plan.sides.map(|column| row.cell(column));
            let is_with_itself = things[0] == things[1] && !things[0].is_empty();
            let skipped = skipped
                .or(cancelled.filter(|&column| row.cell(column) == "true").map(|_| "cancelled"))
                .or((self.skip_self && is_with_itself).then_some("of a thing with itself"));
            let Some(winner) =
                skipped.map_or_else(|| plan.winner(row, &header, &missing), |_| Ok(None))?
            else {
                *account.skipped.entry(skipped.unwrap_or("without a winner")).or_default() += 1;
                return Ok(());
            };
            let worker = plan
                .worker
                .map_or(Ok(author.unwrap_or("all")), |column| row.name(column, "worker"))?;
            let control = |column: usize| {
                let problem = || {
                    Error::input(format!(
                        "the control {} is not a number",
                        text::quote(row.cell(column))
                    ))
                    .at(row.place(column))
                };
                spelling::number(row.cell(column)).ok_or_else(problem)
            };
            account.n_rows_used += 1;
            data.add(worker, things, winner, plan.control.map(control).transpose()?)
                .map_err(|error| match is_with_itself {
                    true => error.with_remedy("use `skip_self` to leave such rows out"),
                    false => error,
                })
                .map_err(|error| error.at(row.place(plan.sides[1])))
        };
        table.visit(usize::MAX, take).map(drop)
    }
}

/// Whether a header is plainly that of comparisons.
pub(super) fn are_in(header: &[String]) -> bool {
    let has = |name| columns::named(header, name).is_some();
    (has("winner") || has("winner_tie")) && (has("loser") || sides(header).is_some())
        || (has("left") && has("right") && has("label"))
}

fn sides(header: &[String]) -> Option<[usize; 2]> {
    let words: Vec<Vec<String>> =
        header.iter().map(|name| names::words(name.trim_start_matches("data."))).collect();
    let without = |column: usize, mark: &str| {
        let at = words[column].iter().position(|word| word == mark)?;
        Some([&words[column][..at], &words[column][at + 1..]].concat().join(" "))
    };
    let pairs = SIDES.iter().flat_map(|[first, second]| {
        (0..header.len()).filter_map(move |left| {
            let stem = without(left, first).filter(|stem| !names::has_word(stem, "winner"))?;
            let right =
                (0..header.len()).find(|&right| without(right, second).as_ref() == Some(&stem))?;
            Some((
                THINGS
                    .split(' ')
                    .position(|thing| stem.is_empty() || names::has_word(&stem, thing))
                    .unwrap_or(usize::MAX),
                [left, right],
            ))
        })
    });
    pairs.min_by_key(|&(place, _)| place).map(|(_, sides)| sides)
}

impl Plan {
    fn new(reader: &Reader, table: &InputTable<'_>) -> Result<Self> {
        let header = &table.header;
        let given = |name: &Option<String>, setting| {
            name.as_ref().map(|name| columns::position(header, name, setting)).transpose()
        };
        let named = |name: &str| columns::named(header, name);
        let ordered = ORDERED.iter().find_map(|names| Some([named(names[0])?, named(names[1])?]));
        let paired = match (given(&reader.sides[0], "left")?, given(&reader.sides[1], "right")?) {
            (Some(left), Some(right)) => Some([left, right]),
            (None, None) => sides(header),
            _ => return Err(Error::setting("give both `left` and `right`")),
        };
        let sides = paired.or(ordered).ok_or_else(|| {
            Error::input(format!(
                "none of the columns ({}) are recognised as the two things",
                text::list(header)
            ))
            .with_remedy("name them with `left` and `right`")
        })?;

        let last_word = |column: usize| header[column].rsplit('.').next().map(columns::key);
        let find = |word: &str| {
            (0..header.len()).find(|column| {
                !sides.contains(column) && last_word(*column).as_deref() == Some(word)
            })
        };
        let is_selection =
            |&column: &usize| table.column(column).any(|cell| cell.contains("\"selected\""));
        let column = given(&reader.label, "label")?
            .or_else(|| WINNERS.split(' ').find_map(find))
            .or_else(|| (0..header.len()).find(is_selection));
        let flags =
            || Some([named("winner_model_a")?, named("winner_model_b")?, named("winner_tie")?]);
        let outcome = match (column.filter(|_| paired.is_some()), flags()) {
            (Some(column), _) => Self::coding(table, sides, column)?,
            (None, Some(flags)) => Outcome::Flags(flags),
            (None, None) if paired.is_none() => Outcome::AlwaysLeft,
            _ => {
                return Err(Error::input(format!(
                    "none of the columns ({}) is recognised as the winner",
                    text::list(header)
                ))
                .with_remedy("name it with `label`"));
            }
        };
        let taken: Vec<usize> = sides.into_iter().chain(column).collect();
        let by_platform = (reader.worker.is_none())
            .then(|| named("completed_by").or(named("completed_by.email")))
            .flatten();
        let worker = by_platform.map_or_else(
            || WORKER.find(header, reader.worker.as_deref(), &taken),
            |column| Ok(Some(column)),
        )?;
        Ok(Self {
            worker: worker.filter(|_| reader.worker_from.is_none()),
            sides,
            outcome,
            control: given(&reader.control, "control")?,
        })
    }

    /// A thing may be called `a` or `1`, so most of the rows decide how all are read.
    fn coding(table: &InputTable<'_>, sides: [usize; 2], column: usize) -> Result<Outcome> {
        let n_named = table
            .sample
            .iter()
            .filter(|row| named_side(row, sides, row.cell(column)).is_some())
            .count();
        let n_sided =
            table.column(column).filter(|cell| side(cell, &table.header, sides).is_some()).count();
        let is_binary = table.column(column).any(|cell| cell == "0")
            && table.column(column).all(|cell| ["0", "1"].contains(&cell));
        match n_named >= n_sided {
            _ if is_binary && n_named < table.column(column).count() => {
                Err(Error::input("the winners are 0 and 1, and either could mean the left")
                    .with_remedy("write left and right, or the winner's name"))
            }
            true => Ok(Outcome::Named(column)),
            false => Ok(Outcome::Sided(column)),
        }
    }

    fn winner(&self, row: &Row, header: &[String], missing: &Missing) -> Result<Option<Winner>> {
        let (column, found) = match self.outcome {
            Outcome::AlwaysLeft => return Ok(Some(Winner::Left)),
            Outcome::Flags(columns) => {
                let set = [Winner::Left, Winner::Right, Winner::Tie].into_iter().zip(columns);
                let mut set = set.filter(|&(_, column)| {
                    ["1", "1.0", "true"].contains(&&*row.cell(column).to_lowercase())
                });
                return match (set.next(), set.next()) {
                    (_, Some((_, second))) => {
                        Err(Error::input("the row has two winners").at(row.place(second)))
                    }
                    (first, None) => Ok(first.map(|(winner, _)| winner)),
                };
            }
            Outcome::Named(column) => (column, named_side(row, self.sides, row.cell(column))),
            Outcome::Sided(column) => (column, side(row.cell(column), header, self.sides)),
        };
        match (found, row.cell(column)) {
            (Some(winner), _) => Ok(Some(winner)),
            (None, cell) if missing.has(cell) => Ok(None),
            (None, cell) if is_tie(cell) => Ok(Some(Winner::Tie)),
            (None, cell) => {
                let [cell, left, right] =
                    [cell, row.cell(self.sides[0]), row.cell(self.sides[1])].map(text::quote);
                Err(Error::input(format!(
                    "the winner {cell} is neither {left} nor {right}, nor a tie"
                ))
                .with_remedy("if it stands for no answer, list it in `missing`")
                .at(row.place(column)))
            }
        }
    }
}

/// A data frame with gaps writes the id 7 as `7.0`.
#[inline]
fn named_side(row: &Row, sides: [usize; 2], winner: &str) -> Option<Winner> {
    let find = |name: &str| {
        sides
            .iter()
            .position(|&side| row.cell(side) == name)
            .map(|at| [Winner::Left, Winner::Right][at])
    };
    find(winner).or_else(|| find(winner.strip_suffix(".0")?))
}

fn side(cell: &str, header: &[String], sides: [usize; 2]) -> Option<Winner> {
    let is = |names: &[&str]| names.iter().any(|name| cell.eq_ignore_ascii_case(name));
    let quick =
        [is(&["left", "a", "1", &header[sides[0]]]), is(&["right", "b", "2", &header[sides[1]]])];
    let by_key = || {
        let key = columns::key(&platform::cell_label(cell)?.replace(".0", ""));
        let bare = ["model", "response", "answer", "option", "output"]
            .iter()
            .find_map(|word| key.strip_prefix(word))
            .unwrap_or(&key);
        [["left", "a", "1", "first"], ["right", "b", "2", "second"]]
            .iter()
            .position(|names| names.contains(&bare))
    };
    quick
        .iter()
        .position(|&is| is)
        .or_else(by_key)
        .filter(|_| !cell.starts_with('-'))
        .map(|at| [Winner::Left, Winner::Right][at])
}

/// Such as `tie (bothbad)` and `both_bad`.
fn is_tie(cell: &str) -> bool {
    names::words(cell)
        .first()
        .is_some_and(|first| names::has_word(first, TIES) || first == "bothbad")
}
