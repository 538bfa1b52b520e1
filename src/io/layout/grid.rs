//! Tables with a row for each item: wide, counts and weighted patterns. Transposed, a row is a worker's.

use foldhash::HashSet;

use super::clues::Choice;
use super::{Clues, Key, Layout, Plan, count, detect, headerless, item_of, numbers, voters};
use crate::data::votes::Votes;
use crate::data::{folding, spelling};
use crate::io::collector::{Collector, UNANSWERED};
use crate::io::columns::{self, COUNT, ITEM, WORKER};
use crate::io::table::{InputTable, Row};
use crate::io::{Format, names};
use crate::{Error, Result, text};

pub(super) struct Grid {
    format: Format,
    pub is_transposed: bool,
    /// The column that names the rows. Without one, they are numbered.
    pub key: Option<Key>,
    weight: Option<usize>,
    /// The columns of workers, of counted labels, or of items.
    pub columns: Vec<usize>,
    heads: Heads,
    /// The sampled values, by which a row of totals is told from an item of that name.
    values: HashSet<String>,
}

/// What each of the columns stands for.
enum Heads {
    Names(Vec<String>),
    /// Each row names its own workers, in these other columns.
    Cells(Vec<usize>),
}

impl Grid {
    pub fn plan(clues: Clues<'_>, format: Option<Format>) -> Result<Plan> {
        let (header, named) = (clues.header(), Key::find(clues, None, None)?);
        // Two rows may have the same text, and their index tells them apart.
        let is_loose = |key: &Key| {
            clues.reader.item.is_none()
                && key.0.iter().all(|&column| {
                    !clues.is_unique(column)
                        && names::has_word(&header[column], "text sentence prompt")
                })
        };
        let named = named.filter(|key| {
            !(is_loose(key) && clues.table.index().is_some() && !key.repeats_often(clues))
        });
        let summed = format
            .is_none_or(|format| format == Format::Counts)
            .then(|| numbers::summed(clues))
            .flatten();
        let listed =
            clues.reader.worker.as_ref().map(|list| clues.listed(list, "worker")).transpose()?;
        let may_be_patterns = clues.reader.format.is_none() && !clues.is_trial || format.is_none();
        let counter = (may_be_patterns && summed.is_none())
            .then(|| clues.find(COUNT, listed.as_deref().unwrap_or_default()))
            .transpose()
            .or_else(|error| if named.is_none() { Err(error) } else { Ok(None) })?
            .flatten()
            .filter(|&column| counts_items(clues, column));
        let weight = match format {
            Some(Format::Patterns) => {
                Some(clues.find(COUNT, &[])?.or(clues.columns().next_back()).unwrap_or(0))
            }
            _ => counter.filter(|_| named.is_none()),
        };
        let unnamed = row_names(clues).filter(|&column| named.is_none() && weight != Some(column));
        let key = named.or(unnamed.map(Key::from));
        if let Some(name) = unnamed.map(|column| &header[column])
            && (WORKER.tier(name).is_some_and(|tier| tier < 2) || columns::key(name) == "timestamp")
        {
            return Err(clues
                .ask("each row seems to be a worker's", [Choice::Transpose])
                .or_try("name the column of items with `item`"));
        }
        let is_long = key.as_ref().is_some_and(|key| key.repeats_often(clues));
        if (format.is_none() && clues.table.is_unnamed)
            || (is_long && (format.is_none() || clues.is_trial))
        {
            return Err(unclear(clues));
        }

        let others: Vec<usize> = clues
            .columns()
            .filter(|column| {
                weight != Some(*column) && key.iter().all(|key| !key.0.contains(column))
            })
            .collect();
        let slots = voters::slots(clues, &others)
            .filter(|_| clues.reader.worker.is_none() && format != Some(Format::Counts));
        let (format, columns) = match (listed, &slots, format) {
            (Some(listed), ..) if weight.is_some() => (Format::Patterns, listed),
            (Some(listed), ..) => (format.unwrap_or(Format::Wide), listed),
            (_, Some([labels, _]), _) => (Format::Wide, labels.clone()),
            (_, _, Some(Format::Counts)) => {
                (Format::Counts, numbers::counted(clues, &others, summed)?)
            }
            (_, _, Some(format)) => (format, voters::choose(clues, &others)?),
            _ if weight.is_some() => (Format::Patterns, voters::choose(clues, &others)?),
            _ => numbers::counts_or_wide(clues, &others, summed)?,
        };
        let is_of_item = |&column: &usize| {
            ITEM.mention(&header[column]).is_some_and(|tier| tier < 2)
                && !names::is_of_votes(&header[column])
        };
        if clues.reader.format.is_none()
            && clues.reader.worker.is_none()
            && columns.len() > clues.table.sample.len()
            && columns.iter().all(is_of_item)
        {
            return Err(clues.ask(
                "the columns are named as items",
                [Choice::Transpose, Choice::Format(Format::Wide)],
            ));
        }
        let heads = match slots {
            Some([_, workers]) => Heads::Cells(workers),
            None => Heads::Names(heads(clues, &columns, format)?),
        };
        let doubtful = counter.filter(|column| {
            weight.is_none() && format == Format::Wide && !columns.contains(column)
        });
        let values = values(clues, &columns);
        let grid = Self { format, is_transposed: false, key, weight, values, columns, heads };
        let mut plan = grid.into_plan(clues)?;
        if let (Some(column), Some((_, remedy))) = (doubtful, plan.notices.first_mut()) {
            let name = text::quote(&header[column]);
            *remedy = format!(
                "if {name} counts the items that had a row's labels, use `format` patterns; {remedy}"
            );
        }
        Ok(plan)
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
        Self {
            format: Format::Wide,
            is_transposed: true,
            key: key.map(Key::from),
            weight: None,
            values: values(clues, &columns),
            columns,
            heads,
        }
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
        let used = self
            .columns
            .iter()
            .chain(slots)
            .chain(self.key.iter().flat_map(|key| &key.0))
            .copied()
            .chain(self.weight);
        let mut notice =
            detect::left_out(clues, used, if self.is_transposed { "item" } else { "worker" });
        if let (Some((_, remedy)), Format::Counts) = (&mut notice, self.format) {
            *remedy = format!("with `format` counts, {remedy}");
        }
        Ok(Plan { notices: notice.into_iter().collect(), ..Layout::Grid(self).into() })
    }

    pub fn read(self, table: &mut InputTable<'_>, collector: &mut Collector<'_>) -> Result<Format> {
        let (mut n_rows, mut n_items) = (0, 0_u64);
        table.for_each_row(collector, |row, collector| {
            n_rows += 1;
            if self.columns.iter().all(|&column| row.cell(column).is_empty()) {
                collector.skip(UNANSWERED);
                return self.key.iter().try_for_each(|key| collector.keeper.keep_by(key, row));
            }
            let key = match (self.is_transposed, self.key.as_ref()) {
                (true, None) => collector.row_name(n_rows),
                (true, Some(key)) => key.of(row, "worker")?.into_owned(),
                (false, key) => item_of(row, key, n_rows, collector)?,
            };
            let is_new = |&column: &usize| {
                !row.cell(column).is_empty() && !self.values.contains(row.cell(column))
            };
            if (self.format == Format::Counts && key.eq_ignore_ascii_case("total"))
                || (is_total(&key) && self.columns.iter().any(is_new))
            {
                collector.skip("giving totals");
                return Ok(());
            }
            let Some(weight) = self.weight else { return self.take(row, &key, collector) };
            let n_copies = count(row.cell(weight)).map_err(|error| error.at(row.place(weight)))?;
            n_items = n_items.saturating_add(n_copies);
            let n_read = self.admit(&key, n_copies, n_items, collector);
            let n_read = n_read.map_err(|error| error.at(row.start()))?;
            (1..=n_read).map(|copy| folding::copy_name(&key, copy)).try_for_each(|item| {
                if self.key.is_none() {
                    collector.check_row_item(&item).map_err(|error| error.at(row.start()))?;
                }
                self.take(row, &item, collector)
            })
        })?;
        table.late_column().map_or(Ok(self.format), Err)
    }

    /// Makes room for a pattern's copies, which bring the table's to `n_items`, and says how many to read.
    fn admit(
        &self,
        pattern: &str,
        n_copies: u64,
        n_items: u64,
        collector: &mut Collector<'_>,
    ) -> Result<u64> {
        let n_columns = self.columns.len() as u64;
        Votes::check_limit(n_items.saturating_mul(n_columns))?;
        // Rows that share a name, or workers who do, are repeats, which are counted copy by copy.
        let has_no_repeats = self.key.is_none()
            && matches!(&self.heads, Heads::Names(names) if HashSet::from_iter(names).len() == names.len());
        if has_no_repeats && collector.folds_patterns() && n_copies > 1 {
            collector.fold(pattern, n_copies as u32);
            return Ok(1);
        }
        folding::check_copies(n_items, self.columns.len())?;
        collector.builder().make_room(n_copies * n_columns).map(|()| n_copies)
    }

    fn take(&self, row: &Row, key: &str, collector: &mut Collector<'_>) -> Result<()> {
        collector.keeper.keep(key, row)?;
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

fn is_total(name: &str) -> bool {
    ["total", "totals", "all", "sum", "mean", "average"]
        .iter()
        .any(|total| name.eq_ignore_ascii_case(total))
}

fn values(clues: Clues<'_>, columns: &[usize]) -> HashSet<String> {
    let rows = clues.table.sample.iter().filter(|row| !is_total(row.cell(0)));
    let cells: HashSet<&str> =
        rows.flat_map(|row| columns.iter().map(|&column| row.cell(column))).collect();
    cells.into_iter().map(str::to_owned).collect()
}

/// Whether a column that is named as a count says how many items a row stands for. A few cells that
/// are no counts are then errors, but a weight may well be a fraction.
fn counts_items(clues: Clues<'_>, column: usize) -> bool {
    let n_faults = clues.cells(column).filter(|cell| count(cell).is_err()).count();
    let is_sure = COUNT.tier(clues.name(column)).is_some_and(|tier| tier < 2);
    (n_faults == 0 || is_sure && 2 * n_faults < clues.cells(column).count())
        && !counts_votes(clues, column)
}

/// Whether a count is that of its row's labels, and not of items like it.
fn counts_votes(clues: Clues<'_>, column: usize) -> bool {
    let n_others =
        1 + usize::from(row_names(clues).is_some_and(|column| !clues.table.is_kept(column)));
    let n_votes = |row: &Row| {
        let filled = clues.columns().filter(|&column| !clues.missing.has(row.cell(column)));
        filled.count().saturating_sub(n_others) as u64
    };
    clues.table.sample.len() > 2
        && clues
            .table
            .sample
            .iter()
            .all(|row| count(row.cell(column)).is_ok_and(|n| n == n_votes(row)))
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
            && (names::is_of_votes(name)
                || columns::LABEL.tier(name).is_some()
                || (seen.len() == 1 && columns.len() > 2))
    };
    if let Some(&column) = columns
        .iter()
        .rfind(|&&column| twice.get(clues.name(column)).is_some_and(|name| !is_generic(name)))
    {
        return Err(Error::input(format!(
            "two columns are named {}",
            text::quote(clues.name(column))
        ))
        .with_remedy("rename one, or list the columns to read by position")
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
    headerless::ask_for_roles(clues, &problem)
}

/// A data frame's index, or a first column that holds no labels: nearly all its values occur only there.
pub(super) fn row_names(clues: Clues<'_>) -> Option<usize> {
    let table = clues.table;
    if table.is_kept(0) && !clues.is_unique(0) {
        return table.index();
    }
    let values: HashSet<&str> = table.column(0).collect();
    let elsewhere: HashSet<&str> = clues
        .columns()
        .filter(|&column| column > 0 && clues.may_hold_labels(column))
        .flat_map(|column| table.column(column))
        .collect();
    let has_own_values =
        !clues.table.sample.is_empty() && 2 * values.difference(&elsewhere).count() > values.len();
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
