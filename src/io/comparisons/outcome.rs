//! The ways in which a row says who won.

use std::cmp::Ordering;

use crate::Suggestion;
use crate::data::comparisons::checked_count;
use crate::data::spelling;
use crate::io::platforms;
use crate::io::settings::{Missing, Reader};
use crate::io::table::{InputTable, Row};
use crate::io::terms::words;
use crate::remedy::remedy;
use crate::{Error, Result, Warning, WarningKind, Winner, text};

pub const WINNERS: [Winner; 3] = [Winner::Left, Winner::Right, Winner::Tie];
const TIES: &str = "tie tied draw equal same both neither bothbad";

pub struct Outcome {
    way: Way,
    /// A column that marks ties, or counts them beside tallies.
    tie: Option<usize>,
}

enum Way {
    /// The winner is listed first. A column may still say that a row is a tie.
    First(Option<usize>),
    Coded(usize, Coding),
    /// A flag for each side.
    Flags([usize; 2]),
    /// The number of wins for each side.
    Tallies([usize; 2]),
    /// A number for each side, and how the left one stands to the right when it wins.
    Scores([usize; 2], Ordering),
}

/// How a cell names the winner.
struct Coding {
    sides: [usize; 2],
    by: By,
}

enum By {
    Name,
    /// By the side's usual words, or the names of these columns.
    Side([String; 2]),
    /// The [keys](code) of the left's win, the right's, and perhaps a tie.
    Codes(Vec<String>),
}

impl Outcome {
    pub fn by_scores(columns: [usize; 2], lower_wins: bool) -> Self {
        let winning = if lower_wins { Ordering::Less } else { Ordering::Greater };
        Self { way: Way::Scores(columns, winning), tie: None }
    }

    pub fn winner_first(result: Option<usize>, tie: Option<usize>) -> Self {
        Self { way: Way::First(result), tie }
    }

    pub fn tallied(table: &InputTable<'_>, wins: [usize; 2], tie: Option<usize>) -> Self {
        let are_flags = wins.iter().any(|&column| words::has_word(&table.header[column], "winner"))
            || wins
                .iter()
                .flat_map(|&it| table.column(it))
                .all(|it| spelling::number(it).is_none());
        Self { way: if are_flags { Way::Flags(wins) } else { Way::Tallies(wins) }, tie }
    }

    /// A thing may be called `a` or `1`, so most of the rows decide how all are read.
    pub fn coded(
        table: &InputTable<'_>,
        sides: [usize; 2],
        column: usize,
        tie: Option<usize>,
        reader: &Reader,
    ) -> Result<Self> {
        let coding = |by| Coding { sides, by };
        let n_read = |coding: &Coding| {
            table.sample.iter().filter(|row| coding.winner(row, row.cell(column)).is_some()).count()
        };
        let (named, sided) =
            (coding(By::Name), coding(By::Side(sides.map(|it| table.header[it].clone()))));
        let missing = Missing::new(reader, &reader.scheme);
        let mut codes: Vec<String> =
            table.column(column).filter(|it| !missing.has(it)).map(code).collect();
        let is_binary =
            codes.iter().all(|it| ["0", "0.5", "1", "-1"].contains(&&**it) || is_tie(it))
                && n_read(&named) < codes.len()
                && table
                    .column(column)
                    .any(|it| !(["1", "1.0"].contains(&it) || is_tie(it) || missing.has(it)));
        codes.sort();
        codes.dedup();
        let coding = match reader.left_wins.as_deref() {
            Some(given) => coding(By::Codes(match given.split_once(',') {
                Some(_) => given.splitn(WINNERS.len(), ',').map(code).collect(),
                None => vec![code(given), opposite(&code(given), &codes)],
            })),
            None if is_binary => return Err(unknown_codes(table, sides, column)),
            None if n_read(&named) >= n_read(&sided) => named,
            None => sided,
        };
        Ok(Self { way: Way::Coded(column, coding), tie })
    }

    /// A warning if only the rows showed the right's code, and a batch without it would be read otherwise.
    pub fn guess(&self, reader: &Reader) -> Option<Warning> {
        let Way::Coded(_, Coding { by: By::Codes(codes), .. }) = &self.way else {
            return None;
        };
        let is_guess = !reader.left_wins.as_ref()?.contains(',') && *codes == ["1", "-1"];
        is_guess.then(|| {
            Warning::new(
                WarningKind::SuspectInput,
                "-1 is taken as a win for the second thing, and so 0 as a tie",
            )
            .with_remedy(remedy!(
                "use {codes}, so that a batch without a -1 is read alike",
                codes = Suggestion::set("left_wins", "1,-1")
            ))
        })
    }

    pub fn is_tallied(&self) -> bool {
        matches!(self.way, Way::Tallies(_))
    }

    pub fn columns(&self) -> Vec<usize> {
        let own = match &self.way {
            Way::First(column) => column.as_slice(),
            Way::Coded(column, _) => std::slice::from_ref(column),
            Way::Flags(columns) | Way::Tallies(columns) | Way::Scores(columns, _) => columns,
        };
        own.iter().copied().chain(self.tie).collect()
    }

    /// How many comparisons of the row had each of [`WINNERS`], or `None` if it does not say.
    pub fn of(&self, row: &Row, missing: &Missing) -> Result<Option<[f64; 3]>> {
        let is_missing = |column: usize| missing.has(row.cell(column));
        let is_set = |column: usize| if is_missing(column) { Ok(false) } else { flag(row, column) };
        let is_marked_tie = || self.tie.map_or(Ok(false), is_set);
        let winner = match self.way {
            Way::Tallies([left, right]) => {
                let tally = |column: Option<usize>| {
                    column.filter(|&it| !is_missing(it)).map_or(Ok(0.0), |it| count(row, it))
                };
                let tallies = [tally(Some(left))?, tally(Some(right))?, tally(self.tie)?];
                return Ok((tallies != [0.0; 3]).then_some(tallies));
            }
            Way::Flags([left, right]) => match [is_set(left)?, is_set(right)?, is_marked_tie()?] {
                [false, false, false] => None,
                [true, false, false] => Some(Winner::Left),
                [false, true, false] => Some(Winner::Right),
                [false, false, true] => Some(Winner::Tie),
                _ => return Err(Error::input("the row has two winners").at(row.place(right))),
            },
            _ if is_marked_tie()? => Some(Winner::Tie),
            Way::First(Some(result)) if is_tie(row.cell(result)) => Some(Winner::Tie),
            Way::First(_) => Some(Winner::Left),
            Way::Scores([left, right], _) if is_missing(left) || is_missing(right) => None,
            Way::Scores([left, right], winning) => {
                let (left, right) = (number(row, left, "score")?, number(row, right, "score")?);
                Some(match left.partial_cmp(&right) {
                    Some(Ordering::Equal) => Winner::Tie,
                    order if order == Some(winning) => Winner::Left,
                    _ => Winner::Right,
                })
            }
            Way::Coded(column, ref coding) => match coding.winner(row, row.cell(column)) {
                None if is_missing(column) => None,
                None if is_tie(row.cell(column)) => Some(Winner::Tie),
                None => return Err(coding.refusal(row, column)),
                winner => winner,
            },
        };
        Ok(winner.map(|winner| WINNERS.map(|it| f64::from(it == winner))))
    }
}

impl Coding {
    #[inline]
    fn winner(&self, row: &Row, cell: &str) -> Option<Winner> {
        self.side(row, cell).or_else(|| self.verdict(row, cell)).or_else(|| self.halfway(cell))
    }

    fn side(&self, row: &Row, cell: &str) -> Option<Winner> {
        let at = match &self.by {
            By::Name => {
                let find = |name: &str| self.sides.iter().position(|&side| row.cell(side) == name);
                // A data frame with gaps writes the id 7 as `7.0`.
                find(cell).or_else(|| find(cell.strip_suffix(".0")?))
            }
            By::Side(columns) => side(cell, columns),
            By::Codes(codes) => codes.iter().position(|known| *known == code(cell)),
        };
        at.map(|at| WINNERS[at])
    }

    /// Such as `A>B`, `[[B>>A]]` and `ash = elm`.
    fn verdict(&self, row: &Row, cell: &str) -> Option<Winner> {
        const SIGNS: [char; 5] = ['>', '<', '=', '~', '≈'];
        let cell = cell.trim_matches(['[', ']']);
        let (first, rest) = cell.split_at(cell.find(SIGNS)?);
        let sign = rest.strip_suffix(rest.trim_start_matches(SIGNS))?;
        let (first, second) =
            (self.side(row, first.trim())?, self.side(row, rest[sign.len()..].trim())?);
        match sign {
            _ if first == second => None,
            ">" | ">>" | ">>>" => Some(first),
            "<" | "<<" | "<<<" => Some(second),
            "=" | "==" | "~" | "~=" | "≈" => Some(Winner::Tie),
            _ => None,
        }
    }

    /// The number halfway between the sides' codes is a tie.
    fn halfway(&self, cell: &str) -> Option<Winner> {
        let halfway = match &self.by {
            By::Name => return None,
            By::Side(_) => 1.5,
            By::Codes(codes) => spelling::number(&codes[0])?.midpoint(spelling::number(&codes[1])?),
        };
        (spelling::number(cell)? == halfway).then_some(Winner::Tie)
    }

    fn refusal(&self, row: &Row, column: usize) -> Error {
        let [left, right] = match &self.by {
            By::Codes(codes) => [0, 1].map(|side| text::quote(&codes[side])),
            _ => self.sides.map(|side| text::quote(row.cell(side))),
        };
        let cell = text::quote(row.cell(column));
        Error::input(format!("the winner {cell} is neither {left} nor {right}, nor a tie"))
            .with_remedy(match spelling::number(row.cell(column)) {
                Some(_) => "give `left_wins` the codes of the first thing, the second and a tie, such as 1,2,0, or list one for no answer in `missing`",
                None => "if it stands for no answer, list it in `missing`",
            })
            .at(row.place(column))
    }
}

/// The same for every spelling of a code, with Booleans as 1 and 0.
fn code(cell: &str) -> String {
    match cell.trim().to_lowercase().as_str() {
        "true" | "yes" => "1".to_owned(),
        "false" | "no" => "0".to_owned(),
        other => {
            spelling::number(other).map_or_else(|| other.to_owned(), |it| (it + 0.0).to_string())
        }
    }
}

/// The code of the right's win, among those that were `seen`.
fn opposite(left: &str, seen: &[String]) -> String {
    let has = |code: &str| seen.iter().any(|it| it == code);
    let other = || seen.iter().find(|&it| it != left && !is_tie(it)).map_or("", String::as_str);
    let right = match left {
        "1" if has("-1") => "-1",
        "1" if has("2") => "2",
        "1" => "0",
        "0" | "2" | "-1" => "1",
        _ => other(),
    };
    right.to_owned()
}

fn unknown_codes(table: &InputTable<'_>, sides: [usize; 2], column: usize) -> Error {
    let [winner, left] = [column, sides[0]].map(|it| text::quote(&table.header[it]));
    let problem = format!(
        "the winners in {winner} are such as 0 and 1, and either could mean the first thing"
    );
    let is_signed = table.column(column).any(|cell| code(cell) == "-1");
    let [usual, other] = if is_signed { ["1,-1", "-1,1"] } else { ["1", "0"] };
    Error::input(problem).with_remedy(remedy!(
        "use {usual} if 1 or true means that {left} won, and otherwise {other}",
        usual = Suggestion::set("left_wins", usual),
        other = Suggestion::set("left_wins", other),
    ))
}

pub fn flag(row: &Row, column: usize) -> Result<bool> {
    match code(row.cell(column)).as_str() {
        "1" | "t" | "y" | "x" => Ok(true),
        "0" | "f" | "n" => Ok(false),
        other if is_tie(other) => Ok(true),
        _ => {
            let cell = text::quote(row.cell(column));
            Err(Error::input(format!("the mark {cell} is neither true nor false"))
                .at(row.place(column)))
        }
    }
}

fn side(cell: &str, columns: &[String; 2]) -> Option<usize> {
    let is = |names: &[&str]| names.iter().any(|name| cell.eq_ignore_ascii_case(name));
    let quick = [is(&["left", "a", "1", &columns[0]]), is(&["right", "b", "2", &columns[1]])];
    let by_key = || {
        let key = words::key(&platforms::cell_label(cell)?.replace(".0", ""));
        let bare = ["model", "response", "answer", "option", "output"]
            .iter()
            .find_map(|word| key.strip_prefix(word))
            .unwrap_or(&key);
        [["left", "a", "1", "first"], ["right", "b", "2", "second"]]
            .iter()
            .position(|names| names.contains(&bare))
    };
    quick.iter().position(|&is| is).or_else(by_key).filter(|_| !cell.starts_with('-'))
}

/// Such as `tie (bothbad)` and `both_bad`.
fn is_tie(cell: &str) -> bool {
    words::split(cell).first().is_some_and(|first| words::has_word(first, TIES))
}

pub fn number(row: &Row, column: usize, what: &str) -> Result<f64> {
    spelling::number(row.cell(column)).ok_or_else(|| {
        let cell = text::quote(row.cell(column));
        Error::input(format!("the {what} {cell} is not a number")).at(row.place(column))
    })
}

pub fn count(row: &Row, column: usize) -> Result<f64> {
    checked_count(number(row, column, "count")?).map_err(|error| error.at(row.place(column)))
}
