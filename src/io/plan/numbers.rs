//! Whole numbers in a wide table may be labels, or counts of labels.

use foldhash::HashSet;

use super::clues::{Clues, ask};
use super::{blocks, voters};
use crate::data::spelling;
use crate::io::settings::Format;
use crate::io::table::Row;
use crate::io::terms::cells::count;
use crate::io::terms::columns::{COUNT, LABEL};
use crate::io::terms::{names, words};
use crate::numeric::statistics;
use crate::{Error, Result, text};

const TOTALS: &str = "count n total sum num votes all";
/// Rating scales seldom go higher.
pub const HIGHEST_RATING: u64 = 10;

/// Columns whose sum is known in every row.
pub struct Summed {
    /// The column that gives it. Without one, it is the same in every row, or a name says that they count.
    total: Option<usize>,
    parts: Vec<usize>,
}

pub fn summed(clues: Clues<'_>) -> Option<Summed> {
    const MAX_TRIED: usize = 4;
    let sample = &clues.table.sample;
    let is_counted = |column: &usize| clues.table.column(*column).all(|cell| count(cell).is_ok());
    let totals = clues
        .columns()
        .filter(|&column| words::has_word(clues.name(column), TOTALS))
        .filter(is_counted);
    let is_tally = |(name, parts): &(&str, Vec<usize>)| {
        parts.iter().all(is_counted) && are_counts(name, &Sums::of(clues, parts))
    };
    if let [(_, parts)] = &Vec::from_iter(clues.nested_groups().into_iter().filter(is_tally))[..] {
        return Some(Summed { total: None, parts: parts.clone() });
    }
    let totals = Vec::from_iter(totals.take(MAX_TRIED).filter(|_| sample.len() > 2));
    let beside = totals.iter().find_map(|&total| {
        let run = |side: &mut dyn Iterator<Item = usize>| {
            let (mut parts, mut sums) = (Vec::new(), vec![0_u64; sample.len()]);
            for column in side.skip_while(|column| !is_counted(column)).take_while(is_counted) {
                sums.iter_mut()
                    .zip(sample)
                    .for_each(|(sum, row)| *sum = sum.saturating_add(value(row, column)));
                parts.push(column);
                if parts.len() > 1
                    && sums.iter().zip(sample).all(|(&sum, row)| sum == value(row, total))
                {
                    parts.sort_unstable();
                    return Some(Summed { total: Some(total), parts });
                }
            }
            None
        };
        run(&mut clues.columns().filter(|&column| column > total))
            .or_else(|| run(&mut clues.columns().filter(|&column| column < total).rev()))
    });
    let is_part = |column: &usize| {
        let name = clues.name(*column);
        is_counted(column)
            && !totals.contains(column)
            && !names::is_beside_votes(name)
            && !names::is_of_worker(name)
            && clues.table.column(*column).next().is_some()
    };
    let anywhere = || {
        totals
            .iter()
            .copied()
            .map(Some)
            .chain([None])
            .find_map(|total| among(clues, clues.columns().filter(is_part).collect(), total))
    };
    beside.or_else(anywhere)
}

/// Drops the few columns that keep the others from adding up to the `total`, or to one number.
fn among(clues: Clues<'_>, mut parts: Vec<usize>, total: Option<usize>) -> Option<Summed> {
    const MAX_DROPPED: usize = 6;
    const FEWEST_ROWS: usize = 6;
    let rows = Vec::from_iter(clues.table.data_rows());
    let values = |column: usize| rows.iter().map(move |row| value(row, column) as f64);
    parts.retain(|&it| {
        rows.len() >= FEWEST_ROWS && (clues.n_values(it) > 1 || values(it).all(|n| n == 0.0))
    });
    let mut excess =
        total.map_or(vec![0.0; rows.len()], |total| values(total).map(|n| -n).collect());
    parts
        .iter()
        .for_each(|&part| excess.iter_mut().zip(values(part)).for_each(|(sum, n)| *sum += n));
    let without = |excess: &[f64], part: usize| {
        Vec::from_iter(excess.iter().zip(values(part)).map(|(sum, n)| sum - n))
    };
    for _ in 0..=MAX_DROPPED.min(parts.len().checked_sub(2)?) {
        if excess.iter().all(|&sum| sum == if total.is_some() { 0.0 } else { excess[0] }) {
            let is_sure = total.is_some() || Sums::of(clues, &parts).are_constant;
            return is_sure.then_some(Summed { total, parts });
        }
        let spreads = parts.iter().map(|&part| statistics::variance(&without(&excess, part)));
        let (worst, _) = spreads.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        excess = without(&excess, parts.remove(worst));
    }
    None
}

fn value(row: &Row, column: usize) -> u64 {
    count(row.cell(column)).unwrap_or(0)
}

/// The columns that count a label.
pub fn counted(clues: Clues<'_>, columns: &[usize], summed: Option<Summed>) -> Vec<usize> {
    let mut columns = summed.map_or_else(
        || {
            columns
                .iter()
                .copied()
                .filter(|&column| {
                    !names::is_beside_votes(clues.name(column))
                        && !words::has_word(clues.name(column), "num total")
                })
                .collect()
        },
        |summed| summed.parts,
    );
    columns.retain(|&column| {
        clues.are_mostly_numbers(&[column]) || clues.cells(column).any(|cell| count(cell).is_ok())
    });
    columns
}

pub fn counts_or_wide(
    clues: Clues<'_>,
    others: &[usize],
    summed: Option<Summed>,
) -> Result<(Format, Vec<usize>)> {
    let (reader, candidates) = (clues.reader, voters::by_name(clues, others));
    if summed.is_none() && !blocks::of_table(clues).is_empty() {
        voters::choose(clues, others)?;
    }
    let named = voters::named(clues);
    let numeric: Vec<usize> = match &summed {
        Some(summed) => summed.parts.clone(),
        None if named.len() > 1 => named,
        None => candidates
            .iter()
            .copied()
            .filter(|&column| clues.cells(column).any(|cell| spelling::number(cell).is_some()))
            .collect(),
    };
    let are_words =
        |column: &usize| numeric.binary_search(column).is_err() && clues.may_hold_labels(*column);
    if numeric.len() < 2
        || !clues.are_mostly_numbers(&numeric)
        || (summed.is_none()
            && candidates.iter().filter(|column| are_words(column)).count() > numeric.len())
    {
        return Ok((Format::Wide, voters::choose(clues, others)?));
    }

    let names = || numeric.iter().map(|&column| clues.name(column));
    let is_declared = |name: &str| {
        reader.scheme.declared().any(|known| spelling::key(known) == spelling::key(name))
    };
    let series = names::series(clues.header(), &numeric)
        .into_iter()
        .find(|series| series.columns.len() == numeric.len());
    let stem = series.as_ref().map_or("", |series| &series.stem);
    let sums = Sums::of(clues, &numeric);
    let is_counted = summed.as_ref().is_some_and(|summed| {
        let Some(name) = summed.total.map(|total| clues.name(total)) else { return true };
        COUNT.mention(name).is_some()
            || words::has_word(name, "num votes")
            || (name == "All" && sums.largest > 1)
            || (sums.are_sparse && sums.largest > 1)
    });
    let are_ratings = LABEL.mention(stem).is_some()
        && stem != "class"
        && !sums.are_constant
        && (sums.largest <= 1 || !sums.are_sparse)
        && sums.largest <= HIGHEST_RATING;
    let are_alike = names().min() == names().max();

    if names().all(is_declared) {
        Ok((Format::Counts, numeric))
    } else if reader.scheme.classes.is_some() {
        Ok((Format::Wide, voters::choose(clues, others)?))
    } else if names().all(names::is_of_worker)
        || are_alike
        || sums.has_negative
        || (are_ratings && !sums.are_one_hot)
    {
        Ok((Format::Wide, voters::choose(clues, &with_their_like(clues, numeric, &candidates)?)?))
    } else if is_counted || sums.are_constant || stem == "class" {
        Ok((Format::Counts, numeric))
    } else {
        let problem = format!(
            "the numbers under {} could be workers' labels or counts of labels",
            text::list(names())
        );
        Err(Error::input(problem))
    }
}

/// Adds the other columns that hold only such labels. One of two numbers could as well be a flag.
fn with_their_like(
    clues: Clues<'_>,
    panel: Vec<usize>,
    candidates: &[usize],
) -> Result<Vec<usize>> {
    let labels: HashSet<&str> = panel.iter().flat_map(|&column| clues.cells(column)).collect();
    let is_member: HashSet<&usize> = panel.iter().collect();
    let is_like = |column: &usize| {
        is_member.contains(column)
            || (clues.n_values(*column) > 1
                && clues.cells(*column).all(|cell| labels.contains(cell)))
    };
    let all: Vec<usize> = candidates.iter().copied().filter(is_like).collect();
    let is_flag = |column: &&usize| {
        !is_member.contains(column)
            && clues.n_values(**column) == 2
            && clues.cells(**column).all(|cell| spelling::number(cell).is_some())
    };
    match all.iter().find(is_flag) {
        None => Ok(if all.len() > panel.len() { all } else { panel }),
        Some(&flag) => {
            let problem = format!(
                "the column {} could be a worker's, or say something else",
                text::quote(clues.name(flag))
            );
            Err(ask(problem, [panel, all].map(|columns| clues.set("worker", &columns))))
        }
    }
}

/// Whether a map with this name, and these numbers in it, plainly counts labels.
pub fn are_counts(name: &str, sums: &Sums) -> bool {
    let is_named =
        words::has_word(name, "count counts counter tally tallies freq frequency histogram");
    !sums.has_negative && (sums.are_constant || is_named)
}

/// How far some columns look like counts.
pub struct Sums {
    largest: u64,
    has_negative: bool,
    /// Whether a fair share of the cells are 0.
    are_sparse: bool,
    /// Whether every row has one total, and that cannot be chance among a few ratings, or ranks.
    are_constant: bool,
    are_one_hot: bool,
}

impl Sums {
    fn of(clues: Clues<'_>, columns: &[usize]) -> Self {
        let cells = |row| columns.iter().map(|&column| Row::cell(row, column)).collect();
        Self::of_rows(&Vec::from_iter(clues.table.sample.iter().map(cells)))
    }

    pub fn of_rows(cells: &[Vec<&str>]) -> Self {
        let n_columns = cells.iter().map(Vec::len).max().unwrap_or(0);
        let rows =
            cells.iter().map(|row| row.iter().map(|cell| count(cell).unwrap_or(0)).collect());
        let rows = Vec::from_iter(rows.filter(|row: &Vec<u64>| row.iter().any(|&n| n > 0)));
        let totals: Vec<u64> =
            rows.iter().map(|row| row.iter().copied().fold(0, u64::saturating_add)).collect();
        let (largest, n_zeros) = (
            rows.iter().flatten().copied().max().unwrap_or(0),
            rows.iter().flatten().filter(|&&n| n == 0).count(),
        );
        let are_ranks =
            rows.iter().all(|row| row.iter().collect::<HashSet<_>>().len() == row.len())
                && largest as usize <= n_columns;
        let is_one_total = totals.len() >= 3 && totals.iter().all(|&total| total == totals[0]);
        let is_telling = n_zeros > 0
            || rows.iter().any(|row| row.len() < n_columns)
            || largest > HIGHEST_RATING
            || rows.len() >= 20;
        Self {
            largest,
            has_negative: cells
                .iter()
                .flatten()
                .any(|cell| cell.parse::<i8>().is_ok_and(|n| n < 0)),
            are_sparse: 4 * n_zeros >= rows.len() * n_columns,
            are_constant: is_one_total
                && largest > 1
                && is_telling
                && !(are_ranks && n_columns > 2),
            are_one_hot: is_one_total && totals[0] == 1,
        }
    }
}
