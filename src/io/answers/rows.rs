//! Carries out a plan, row by row.

use std::borrow::Cow;

use foldhash::HashSet;

use super::bulk::Bulk;
use super::collector::{Collector, UNNAMED, unnamed};
use crate::data::folding;
use crate::data::votes::Votes;
use crate::io::plan::{Author, Layout, Plan, Vote};
use crate::io::table::{BlankLines, Column, InputTable, Row};
use crate::io::terms::cells;
use crate::{Error, Result};

/// How many rows are read singly before blocks are tried again. Each try in vain doubles it.
const FIRST_PAUSE: usize = 256;
const LONGEST_PAUSE: usize = 1 << 17;

pub fn read(
    mut plan: Plan,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    collector.begin_plan(&mut plan, table);
    let begun = collector.confidences.begin_table(&plan.stated, &mut collector.builder);
    begun.map_err(|error| table.blame_header(error))?;
    let mut run = Run {
        plan: &plan,
        row_names: table.rest().row_names().filter(|names| {
            plan.key.is_none() && plan.layout.weight().is_none() && are_new(names, collector)
        }),
        n_before: collector.account.n_rows,
        blank_lines: table.blank_lines(),
        n_rows: 0,
        last_row: 0,
        n_copies: 0,
    };
    let is_ordinary = !collector.reads_sets()
        && !collector.keeper.is_active()
        && !collector.confidences.is_seeking();
    let mut bulk = Bulk::new(&plan).filter(|_| is_ordinary);
    let mut pause = FIRST_PAUSE;
    while collector.for_next_rows(table, pause, |row, collector| run.take(row, collector))? {
        let has_read = bulk.as_mut().map_or(Ok(false), |bulk| bulk.read(table, collector))?;
        pause = if has_read { FIRST_PAUSE } else { LONGEST_PAUSE.min(2 * pause) };
    }
    match (&plan.layout, &plan.key) {
        (layout, None) if layout.author().is_some() => collector.align(run.last_row)?,
        (
            Layout::Wide { .. } | Layout::Transposed(_) | Layout::Counts(_) | Layout::Choosers(_),
            _,
        ) => table.late_column().map_or(Ok(()), Err)?,
        _ => {}
    }
    collector.end_file(plan.layout.format());
    Ok(())
}

/// An index that starts afresh does not name the earlier rows again.
fn are_new(names: &Column, collector: &Collector<'_>) -> bool {
    let (Some(earlier), mut seen) = (&collector.reader.earlier, HashSet::default()) else {
        return true;
    };
    let is_new = |name: String| earlier.items().id(&name).is_none() && seen.insert(name);
    (0..names.n_rows()).map(|row| name_at(names, row)).all(is_new)
}

fn name_at(names: &Column, row: usize) -> String {
    let mut name = String::new();
    names.write(row, &mut name);
    cells::trim(&name).to_owned()
}

struct Run<'a> {
    plan: &'a Plan,
    row_names: Option<Column>,
    /// The rows of earlier files.
    n_before: usize,
    blank_lines: BlankLines,
    /// The rows so far that hold data, and the position of the last among all.
    n_rows: usize,
    last_row: usize,
    /// How many items the patterns so far stand for.
    n_copies: u64,
}

impl Run<'_> {
    #[inline]
    fn take(&mut self, row: &Row, collector: &mut Collector<'_>) -> Result<()> {
        let plan = self.plan;
        self.n_rows += usize::from(!(row.is_continued && plan.reason_to_skip(row).is_some()));
        self.last_row = match self.blank_lines.before(row) {
            Some(n_blank) => self.n_rows + n_blank,
            None => collector.account.n_rows - self.n_before,
        };
        let is_unnamed = || {
            collector.reader.skip_unnamed
                && plan.key.as_ref().is_some_and(|key| key.is_missing_in(row))
        };
        if let Some(reason) = plan.reason_to_skip(row).or_else(|| is_unnamed().then_some(UNNAMED)) {
            collector.skip(reason);
            return Ok(());
        }
        let Some(weight) = plan.layout.weight() else {
            plan.key.iter().try_for_each(|key| collector.keeper.keep_by(key, row))?;
            let n_votes = collector.builder.n_votes();
            self.push(row, None, collector)?;
            let is_stated = !plan.stated.is_empty() && !collector.reader.ignore_confidence;
            if is_stated && collector.builder.n_votes() > n_votes {
                collector.confidences.take(&plan.stated, row, &mut collector.builder)?;
            }
            return Ok(());
        };
        let n_copies =
            cells::count(row.cell(weight)).map_err(|error| error.at(row.place(weight)))?;
        let pattern = self.name(row, collector)?;
        let n_read =
            self.admit(&pattern, n_copies, collector).map_err(|error| error.at(row.start()))?;
        (1..=n_read).map(|copy| folding::copy_name(&pattern, copy)).try_for_each(|item| {
            if plan.key.is_none() {
                collector.check_row_item(&item).map_err(|error| error.at(row.start()))?;
            }
            collector.keeper.keep(&item, row)?;
            self.push(row, Some(item.into()), collector)
        })
    }

    /// A row needs a `name` only once it turns out to have a vote.
    #[inline]
    fn push<'r>(
        &self,
        row: &'r Row,
        mut name: Option<Cow<'r, str>>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        let layout = &self.plan.layout;
        self.plan.votes(row, |vote| {
            let (by, label, count) = match vote {
                Vote::Given { by, label, count } => (by, Some(label), count),
                Vote::Blank(worker) => (Some(worker), None, 0),
                Vote::Missing(marker) => {
                    collector.miss(marker);
                    return Ok(());
                }
                Vote::Skipped(reason) => {
                    collector.skip(reason);
                    return Ok(());
                }
            };
            let name = match &mut name {
                Some(name) => name,
                unknown => {
                    let name = unknown.insert(self.name(row, collector)?);
                    if self.plan.key.is_none() {
                        collector.keeper.keep(name, row)?;
                    } else if let (Layout::Long { count: Some(_), .. }, Some(label)) =
                        (layout, label)
                    {
                        collector.note_row_of_votes([name, label]);
                    } else if by.is_none() && layout.author().is_none() {
                        collector.note_row_of_votes([name, ""]);
                    }
                    name
                }
            };
            match (by, label) {
                (Some(item), Some(label)) if matches!(layout, Layout::Transposed(_)) => {
                    collector.push(item, name, label)
                }
                (Some(worker), Some(label)) => collector.push(name, worker, label),
                (None, Some(label)) => collector.push_count(name, label, count),
                (worker, None) => collector.blank(name, worker.unwrap_or_default()),
            }
        })
    }

    /// The row's item or, in a transposed table, its worker.
    #[inline]
    fn name<'r>(&self, row: &'r Row, collector: &mut Collector<'_>) -> Result<Cow<'r, str>> {
        match (&self.plan.key, &self.plan.layout) {
            (Some(key), Layout::Transposed(_)) => key.of(row, "worker"),
            (Some(key), _) => key.of(row, "item").map_err(unnamed),
            (None, Layout::Transposed(_)) => Ok(collector.row_name(self.n_rows).into()),
            (None, layout) if layout.author().is_some() => Ok(self.last_row.to_string().into()),
            (None, _) => match self.row_names.as_ref().zip(row.position) {
                Some((names, at)) => Some(name_at(names, at))
                    .filter(|name| !name.is_empty())
                    .ok_or_else(|| Error::input("the row's name is empty")),
                None => collector.row_item(self.n_rows),
            }
            .map(Cow::from)
            .map_err(|error| error.at(row.start())),
        }
    }

    /// Makes room for a pattern's copies, and says how many to read.
    fn admit(
        &mut self,
        pattern: &str,
        n_copies: u64,
        collector: &mut Collector<'_>,
    ) -> Result<u64> {
        let Layout::Wide { workers, .. } = &self.plan.layout else { return Ok(n_copies) };
        self.n_copies = self.n_copies.saturating_add(n_copies);
        Votes::check_limit(self.n_copies.saturating_mul(workers.len() as u64))?;
        // Rows that share a name, or workers who do, are repeats, which are counted copy by copy.
        let mut names = HashSet::default();
        let is_new =
            |(_, author): &_| matches!(author, Author::Named(name) if names.insert(name.clone()));
        if self.plan.key.is_none()
            && collector.folds_patterns()
            && n_copies > 1
            && workers.iter().all(is_new)
        {
            collector.fold(pattern, n_copies as u32);
            return Ok(1);
        }
        folding::check_copies(self.n_copies, workers.len())?;
        collector.builder().make_room(n_copies * workers.len() as u64).map(|()| n_copies)
    }
}
