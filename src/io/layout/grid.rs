//! Tables with a row for each item: wide, counts and weighted patterns. Transposed, a row is a worker's.

use foldhash::HashSet;

use super::clues::Choice;
use super::{Clues, Layout, Plan, count, detect, item_of, numbers, voters};
use crate::data::spelling;
use crate::io::collector::{Collector, UNANSWERED};
use crate::io::columns::{self, COUNT, WORKER};
use crate::io::table::{InputTable, Row};
use crate::io::{Format, names};
use crate::{Error, Result, text};

pub(super) struct Grid {
    format: Format,
    is_transposed: bool,
    /// The column that names the rows. Without one, they are numbered.
    key: Option<usize>,
    weight: Option<usize>,
    /// The columns of workers, of counted labels, or of items.
    pub columns: Vec<usize>,
    heads: Heads,
}

/// What each of the columns stands for.
enum Heads {
    Names(Vec<String>),
    /// Each row names its own workers, in these other columns.
    Cells(Vec<usize>),
}

impl Grid {
    pub fn plan(clues: Clues<'_>, format: Option<Format>) -> Result<Plan> {
        let (header, named) = (clues.header(), detect::item_column(clues)?);
        let summed = format
            .is_none_or(|format| format == Format::Counts)
            .then(|| numbers::summed(clues))
            .flatten();
        let is_counted = |&column: &usize| clues.cells(column).all(|cell| count(cell).is_ok());
        let weight = match format {
            Some(Format::Patterns) => {
                Some(COUNT.find(header, None, &[])?.unwrap_or(header.len().saturating_sub(1)))
            }
            None if named.is_none() && summed.is_none() => {
                COUNT.find(header, None, &[])?.filter(is_counted)
            }
            _ => None,
        };
        let key = named.or_else(|| row_names(clues).filter(|&column| weight != Some(column)));
        if let Some(name) = key.filter(|_| named.is_none()).map(|column| &header[column])
            && (WORKER.tier(name).is_some_and(|tier| tier < 2) || columns::key(name) == "timestamp")
        {
            return Err(clues
                .ask("each row seems to be a worker's", [Choice::Transpose])
                .or_try("name the column of items with `item`"));
        }
        let is_long = key.is_some_and(|key| clues.repeats_often(key));
        if format.is_none() && (clues.table.is_unnamed || is_long) {
            return Err(unclear(clues));
        }

        let others: Vec<usize> =
            clues.columns().filter(|&column| ![key, weight].contains(&Some(column))).collect();
        let slots = voters::slots(clues, &others)
            .filter(|_| clues.reader.worker.is_none() && format != Some(Format::Counts));
        let (format, columns) = match (&clues.reader.worker, &slots, format) {
            (Some(list), ..) => (format.unwrap_or(Format::Wide), clues.listed(list, "worker")?),
            (_, Some([labels, _]), _) => (Format::Wide, labels.clone()),
            (_, _, Some(Format::Counts)) => {
                (Format::Counts, numbers::counted(clues, &others, summed)?)
            }
            (_, _, Some(format)) => (format, voters::choose(clues, &others)?),
            _ if weight.is_some() => (Format::Patterns, voters::choose(clues, &others)?),
            _ => numbers::counts_or_wide(clues, &others, summed)?,
        };
        let heads = match slots {
            Some([_, workers]) => Heads::Cells(workers),
            None => Heads::Names(heads(clues, &columns, format)?),
        };
        Self { format, is_transposed: false, key, weight, columns, heads }.into_plan(clues)
    }

    pub fn transposed(clues: Clues<'_>) -> Result<Plan> {
        let reader = clues.reader;
        if reader.format.is_some_and(|format| format != Format::Wide) {
            return Err(Error::setting("`transpose` goes with a wide table"));
        }
        let key = WORKER
            .find(clues.header(), reader.worker.as_deref(), &[])?
            .or_else(|| row_names(clues));
        let others: Vec<usize> = clues.columns().filter(|&column| Some(column) != key).collect();
        let columns = match &reader.item {
            Some(list) => clues.listed(list, "item")?,
            None => {
                voters::choose(Clues { reader: &reader.clone().transpose(true), ..clues }, &others)?
            }
        };
        let heads = Heads::Names(heads(clues, &columns, Format::Wide)?);
        Self { format: Format::Wide, is_transposed: true, key, weight: None, columns, heads }
            .into_plan(clues)
    }

    fn into_plan(self, clues: Clues<'_>) -> Result<Plan> {
        let is_told = clues.reader.format.is_some()
            || clues.reader.worker.is_some()
            || clues.reader.item.is_some() && self.is_transposed;
        if self.columns.len() < if is_told && !clues.is_trial { 1 } else { 2 } {
            return Err(unclear(clues));
        }
        let slots = if let Heads::Cells(workers) = &self.heads { &workers[..] } else { &[] };
        let used = self.columns.iter().chain(slots).copied().chain(self.key).chain(self.weight);
        let notice =
            detect::left_out(clues, used, if self.is_transposed { "item" } else { "worker" });
        Ok(Plan { notices: notice.into_iter().collect(), ..Layout::Grid(self).into() })
    }

    pub fn read(self, table: &mut InputTable<'_>, collector: &mut Collector<'_>) -> Result<Format> {
        let mut n_rows = 0;
        table.for_each_row(collector, |row, collector| {
            n_rows += 1;
            if self.columns.iter().all(|&column| row.cell(column).is_empty()) {
                collector.skip(UNANSWERED);
                return Ok(());
            }
            let key = match (self.is_transposed, self.key) {
                (true, None) => collector.row_name(n_rows),
                (true, Some(column)) => row.name(column, "worker")?.to_owned(),
                (false, column) => item_of(row, column, n_rows, collector)?,
            };
            if self.format == Format::Counts && key.eq_ignore_ascii_case("total") {
                collector.skip("giving totals");
                return Ok(());
            }
            let Some(weight) = self.weight else { return self.take(row, &key, collector) };
            let n_copies = count(row.cell(weight)).map_err(|error| error.at(row.place(weight)))?;
            let n_labels = n_copies.saturating_mul(self.columns.len() as u64);
            collector.builder().make_room(n_labels).map_err(|error| error.at(row.start()))?;
            (1..=n_copies).map(|copy| format!("{key}.{copy}")).try_for_each(|item| {
                if self.key.is_none() {
                    collector.check_row_item(&item).map_err(|error| error.at(row.start()))?;
                }
                self.take(row, &item, collector)
            })
        })?;
        table.late_column().map_or(Ok(self.format), Err)
    }

    fn take(&self, row: &Row, key: &str, collector: &mut Collector<'_>) -> Result<()> {
        for (index, &column) in self.columns.iter().enumerate() {
            let label = row.label(column, collector.keeps_spaces());
            if row.cell(column).is_empty() || !collector.has_label(label) {
                continue;
            }
            let head = match &self.heads {
                Heads::Names(names) => &names[index],
                Heads::Cells(columns) => row.name(columns[index], "worker")?,
            };
            match self.format {
                Format::Counts => {
                    count(row.cell(column)).and_then(|count| collector.push_count(key, head, count))
                }
                _ if self.is_transposed => collector.push(head, Some(key), label),
                _ => collector.push(key, Some(head), label),
            }
            .map_err(|error| error.at(row.place(column)))?;
        }
        Ok(())
    }
}

/// Columns that share a name go by their positions, unless they count a label.
fn heads(clues: Clues<'_>, columns: &[usize], format: Format) -> Result<Vec<String>> {
    let mut seen = HashSet::default();
    let twice: HashSet<&str> = columns
        .iter()
        .map(|&column| clues.name(column))
        .filter(|name| !seen.insert(*name))
        .collect();
    let is_generic = |name: &&str| {
        format != Format::Counts
            && (names::is_of_votes(name) || columns::LABEL.tier(name).is_some() || seen.len() == 1)
    };
    if let Some(&column) = columns
        .iter()
        .rfind(|&&column| twice.get(clues.name(column)).is_some_and(|name| !is_generic(name)))
    {
        return Err(Error::input(format!(
            "two columns are named {}",
            text::quote(clues.name(column))
        ))
        .in_column(column));
    }
    let head = |&column: &usize| match clues.name(column) {
        name if name.is_empty() || twice.contains(name) => (column + 1).to_string(),
        name => name.to_owned(),
    };
    Ok(columns.iter().map(head).collect())
}

pub(super) fn unclear(clues: Clues<'_>) -> Error {
    let problem = match clues.table.is_unnamed {
        true => "there is no header".to_owned(),
        false => format!("the columns ({}) are not recognised", text::list(clues.header())),
    };
    let error =
        Error::input(problem).with_remedy("give `item`, `worker` and `label` by name or position");
    let layouts = clues.viable(&[Format::Wide, Format::Counts].map(Choice::Format));
    layouts.iter().fold(error, |error, option| error.or_try(&format!("use {option}")))
}

/// A data frame's index, or a first column that holds no labels: nearly all its values occur only there.
pub(super) fn row_names(clues: Clues<'_>) -> Option<usize> {
    let table = clues.table;
    let values: HashSet<&str> = table.column(0).collect();
    let elsewhere: HashSet<&str> =
        clues.columns().skip(1).flat_map(|column| table.column(column)).collect();
    let has_own_values = 2 * values.difference(&elsewhere).count() > values.len();
    let counts_rows = values.iter().all(|cell| spelling::number(cell).is_some())
        && values.len() == table.column(0).count()
        && values.len() > elsewhere.len();
    let is_voter = || {
        names::series(clues.header(), &Vec::from_iter(clues.columns()))
            .first()
            .is_some_and(|series| series.columns[0] == 0 && !series.stem.is_empty())
    };
    table.index().or_else(|| {
        ((has_own_values && !(is_voter() && clues.repeats_often(0))) || counts_rows).then_some(0)
    })
}
