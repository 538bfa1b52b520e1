//! Tables with a row for each item: wide, counts and weighted patterns.

use foldhash::{HashMap, HashSet};

use super::count;
use crate::data::spelling;
use crate::io::collector::Collector;
use crate::io::columns::{self, COUNT, ITEM, REMARK, TRUTH, WORKER};
use crate::io::table::InputTable;
use crate::io::{Format, Reader};
use crate::{Error, Result, text};

pub(super) struct Grid {
    format: Format,
    /// Without one, rows are numbered.
    item: Option<usize>,
    weight: Option<usize>,
    /// The columns of workers, or of counted labels.
    columns: Vec<usize>,
    ignored: Vec<usize>,
}

impl Grid {
    pub fn plan(
        reader: &Reader,
        table: &InputTable<'_>,
        named_item: Option<usize>,
        collector: &Collector<'_>,
    ) -> Result<Self> {
        let header = &table.header;
        let unclear = || {
            let names = if table.is_unnamed {
                "there is no header".to_owned()
            } else {
                format!("the columns ({}) are not recognised", text::list(header))
            };
            Error::input(names).with_remedy(
                "give `item`, `worker` and `label` by name or position, or set `format` to wide or \
                 counts",
            )
        };
        let is_counted = |column: &usize| {
            table.column(*column).all(|cell| count(cell).is_ok() || collector.is_missing(cell))
        };
        let weight = match reader.format {
            Some(Format::Patterns) => {
                Some(COUNT.find(header, None, &[])?.unwrap_or(header.len().saturating_sub(1)))
            }
            None if named_item.is_none() => COUNT.find(header, None, &[])?.filter(is_counted),
            _ => None,
        };
        let item = named_item
            .or_else(|| first_column_names_items(table).then_some(0).filter(|_| weight != Some(0)));
        if let Some(name) = item.filter(|_| named_item.is_none()).map(|column| &header[column])
            && (WORKER.tier(name).is_some_and(|tier| tier < 2) || columns::key(name) == "timestamp")
        {
            return Err(Error::input("each row seems to be a worker's")
                .with_remedy("transpose the table, or name its column of items with `item`"));
        }
        let is_beside = |column: usize| {
            let name = &header[column];
            name.is_empty()
                || name.starts_with("Unnamed:")
                || REMARK.tier(name).is_some()
                || ITEM.tier(name).is_some()
                || TRUTH.tier(name).is_some_and(|tier| tier < 2)
        };
        let others = (0..header.len()).filter(|&column| ![item, weight].contains(&Some(column)));
        let mut columns: Vec<usize> = match &reader.worker {
            Some(list) => list
                .split(',')
                .map(|name| columns::position(header, name, "worker"))
                .collect::<Result<_>>()?,
            None => others.clone().filter(|&column| !is_beside(column)).collect(),
        };

        let format = match reader.format {
            Some(format) => format,
            None if table.is_unnamed
                || columns.len() < 2
                || item.is_some_and(|item| repeats_often(table, item)) =>
            {
                return Err(unclear());
            }
            None if weight.is_some() => Format::Patterns,
            None if is_mostly_numbers(table, &columns) => counts_or_wide(reader, table, &columns)?,
            None => Format::Wide,
        };
        if format != Format::Counts && reader.worker.is_none() {
            let workers = sharing_labels(table, &columns, collector);
            match (workers.len(), reader.format) {
                (0, Some(_)) => {}
                (0, None) => return Err(unclear()),
                _ => columns = workers,
            }
            if let Some(outsider) = outsider(table, &columns) {
                let (first, outsider) =
                    (text::quote(&header[columns[0]]), text::quote(&header[outsider]));
                return Err(Error::input(format!(
                    "the columns {first} and {outsider} hold different kinds of value"
                ))
                .with_remedy("list the workers' columns with `worker`"));
            }
        }
        let mut names = HashSet::default();
        if let Some(&twice) = columns.iter().find(|&&column| !names.insert(&header[column])) {
            return Err(Error::input(format!(
                "two columns are named {}",
                text::quote(&header[twice])
            ))
            .in_column(twice));
        }
        let used: HashSet<usize> = columns.iter().copied().collect();
        let ignored = others
            .filter(|column| !used.contains(column) && table.column(*column).next().is_some())
            .collect();
        Ok(Self { format, item, weight, columns, ignored })
    }

    pub fn read(self, table: &mut InputTable<'_>, collector: &mut Collector<'_>) -> Result<Format> {
        let header = table.header.clone();
        if !self.ignored.is_empty() {
            let names = text::list(self.ignored.iter().map(|&column| &header[column]));
            collector.mention(
                format_args!("left out the columns {names}"),
                Some("`worker` lists the ones to read"),
            );
        }
        let mut n_rows = 0;
        table.for_each_row(collector, |row, collector| {
            n_rows += 1;
            let is_blank = self.columns.iter().all(|&column| row.cell(column).is_empty());
            if is_blank {
                collector.skip(crate::io::collector::UNANSWERED);
                return Ok(());
            }
            let item = match self.item {
                Some(column) => row.name(column, "item")?.to_owned(),
                None => collector.row_item(n_rows).map_err(|error| error.at(row.start()))?,
            };
            if self.format == Format::Counts && item.eq_ignore_ascii_case("total") {
                collector.skip("giving totals");
                return Ok(());
            }
            let count_in = |column: usize| {
                count(row.cell(column)).map_err(|error| error.at(row.place(column)))
            };
            let n_copies = self.weight.map_or(Ok(1), count_in)?;
            collector
                .builder()
                .make_room(n_copies.saturating_mul(self.columns.len() as u64))
                .map_err(|error| error.at(row.start()))?;
            for copy in 1..=n_copies {
                let item = if self.weight.is_some() { &format!("{item}.{copy}") } else { &item };
                if self.item.is_none() && self.weight.is_some() {
                    collector.check_row_item(item).map_err(|error| error.at(row.start()))?;
                }
                for &column in self.columns.iter().filter(|&&column| !row.cell(column).is_empty()) {
                    let label = row.label(column, collector.keeps_spaces());
                    match self.format {
                        _ if !collector.has_label(label) => Ok(()),
                        Format::Counts => {
                            collector.push_count(item, &header[column], count_in(column)?)
                        }
                        _ => collector.push(item, &header[column], label),
                    }
                    .map_err(|error| error.at(row.place(column)))?;
                }
            }
            Ok(())
        })?;
        table.late_column().map_or(Ok(self.format), Err)
    }
}

/// Whether the first column holds no labels: nearly all its values occur once, and only there.
fn first_column_names_items(table: &InputTable<'_>) -> bool {
    let values: HashSet<&str> = table.column(0).collect();
    let elsewhere: HashSet<&str> =
        (1..table.header.len()).flat_map(|column| table.column(column)).collect();
    let is_numeric = |cell: &&str| spelling::number(cell).is_some();
    let has_own_values = 2 * values.difference(&elsewhere).count() > values.len();
    let counts_rows = values.iter().all(is_numeric)
        && values.len() == table.column(0).count()
        && values.len() > elsewhere.len();
    table.header.first().is_some_and(String::is_empty) || has_own_values || counts_rows
}

/// Items that keep recurring mark a table with a row for each label.
fn repeats_often(table: &InputTable<'_>, item: usize) -> bool {
    4 * table.column(item).collect::<HashSet<_>>().len() < 3 * table.column(item).count()
}

/// The columns that mostly hold labels which another also holds, and any that are empty so far.
/// None, if no two share any.
fn sharing_labels(
    table: &InputTable<'_>,
    columns: &[usize],
    collector: &Collector<'_>,
) -> Vec<usize> {
    let mut keys: HashMap<&str, String> = HashMap::default();
    let cells = |column: usize| table.column(column).filter(|cell| !collector.is_missing(cell));
    columns
        .iter()
        .flat_map(|&column| cells(column))
        .for_each(|cell| _ = keys.entry(cell).or_insert_with(|| spelling::key(cell)));
    let mut owners: HashMap<&str, Option<usize>> = HashMap::default();
    for &column in columns {
        for cell in cells(column) {
            let only = owners.entry(&keys[cell]).or_insert(Some(column));
            *only = only.filter(|&only| only == column);
        }
    }
    let n_shared =
        |column: usize| cells(column).filter(|cell| owners[&keys[cell][..]].is_none()).count();
    match columns.iter().any(|&column| n_shared(column) > 0) {
        true => columns
            .iter()
            .copied()
            .filter(|&column| 4 * n_shared(column) >= cells(column).count())
            .collect(),
        false => Vec::new(),
    }
}

/// A column that no chain of shared values links to the first.
fn outsider(table: &InputTable<'_>, columns: &[usize]) -> Option<usize> {
    let values = |&column: &usize| {
        (
            column,
            table
                .column(column)
                .collect::<HashSet<_>>()
                .into_iter()
                .map(spelling::key)
                .collect::<HashSet<_>>(),
        )
    };
    let mut waiting: Vec<_> =
        columns.iter().map(values).filter(|(_, values)| !values.is_empty()).collect();
    let mut linked = waiting.first()?.1.clone();
    loop {
        let (joined, rest): (Vec<_>, Vec<_>) =
            waiting.into_iter().partition(|(_, values)| !values.is_disjoint(&linked));
        if joined.is_empty() {
            return rest.first().map(|&(column, _)| column);
        }
        linked.extend(joined.into_iter().flat_map(|(_, values)| values));
        waiting = rest;
    }
}

/// A stray word among counts must be reported, not turn them all into labels.
fn is_mostly_numbers(table: &InputTable<'_>, columns: &[usize]) -> bool {
    let cells = columns.iter().flat_map(|&column| table.column(column));
    4 * cells.clone().filter(|cell| spelling::number(cell).is_some()).count() >= 3 * cells.count()
}

/// Whole numbers may be labels or counts of labels.
fn counts_or_wide(reader: &Reader, table: &InputTable<'_>, columns: &[usize]) -> Result<Format> {
    let names = || columns.iter().map(|&column| table.header[column].as_str());
    let stem = |name: &str| {
        columns::key(name.trim_end_matches(|c: char| c.is_numeric() || c.is_uppercase()))
    };
    let is_declared = |name: &str| {
        reader.scheme.declared().any(|known| spelling::key(known) == spelling::key(name))
    };
    let first_stem = names().next().map(stem).unwrap_or_default();
    let is_series = !first_stem.is_empty() && names().all(|name| stem(name) == first_stem);
    let total = |row: &crate::io::table::Row| {
        columns
            .iter()
            .filter_map(|&column| count(row.cell(column)).ok())
            .fold(0, u64::saturating_add)
    };
    let totals: Vec<u64> = table.sample.iter().map(total).filter(|&total| total > 0).collect();
    let has_tallies = columns
        .iter()
        .flat_map(|&column| table.column(column))
        .any(|cell| count(cell).is_ok_and(|n| n > 1));
    let is_constant = has_tallies
        && totals.len() >= 3
        && totals.iter().all(|&total| total == totals[0] && total > 1);

    if names().all(is_declared) {
        Ok(Format::Counts)
    } else if reader.scheme.classes.is_some()
        || (is_series
            && (WORKER.tier(&first_stem).is_some()
                || ["w", "r", "j", "a", "ann"].contains(&&first_stem[..])))
    {
        Ok(Format::Wide)
    } else if is_constant || (is_series && first_stem == "class") {
        Ok(Format::Counts)
    } else {
        Err(Error::input(format!(
            "the numbers under {} could be workers' labels or counts of labels",
            text::list(names())
        ))
        .with_remedy("set `format` to wide or counts"))
    }
}
