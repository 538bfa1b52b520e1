//! A table whose rows are made on demand, whatever format it ends up in.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

/// How many cells one thread formats at a time.
const BATCH_CELLS: usize = 1 << 13;

#[derive(Clone, Debug)]
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(f64),
    Count(u64),
    Flag(bool),
    Missing,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Missing }
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

type FillRow<'a> = dyn Fn(usize, &mut Vec<Cell<'a>>) + Sync + 'a;

pub struct Records<'a> {
    pub columns: Vec<String>,
    pub n_rows: usize,
    fill: Box<FillRow<'a>>,
}

impl<'a> Records<'a> {
    /// `fill(index, row)` appends the cells of one row.
    pub fn new(
        columns: impl IntoIterator<Item = impl Into<String>>,
        n_rows: usize,
        fill: impl Fn(usize, &mut Vec<Cell<'a>>) + Sync + 'a,
    ) -> Self {
        Self {
            columns: columns.into_iter().map(Into::into).collect(),
            n_rows,
            fill: Box::new(fill),
        }
    }

    /// One row, from its columns' names and values.
    pub fn from_pairs(pairs: &'a [(&str, Cell<'a>)]) -> Self {
        Self::new(pairs.iter().map(|(name, _)| *name), 1, |_, row| {
            row.extend(pairs.iter().map(|(_, cell)| cell.clone()))
        })
    }

    pub fn for_each_row(&self, rows: Range<usize>, mut take: impl FnMut(&[Cell<'a>])) {
        let mut row = Vec::with_capacity(self.columns.len());
        for index in rows {
            row.clear();
            (self.fill)(index, &mut row);
            take(&row);
        }
    }

    /// Formats batches of rows on all threads, and hands them to `emit` in order.
    pub fn format<T: Send, E>(
        &self,
        format: impl Fn(Range<usize>) -> T + Sync,
        mut emit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let len = BATCH_CELLS.div_ceil(self.columns.len());
        let starts: Vec<usize> = (0..self.n_rows).step_by(len).collect();
        let batch = |&start: &usize| format(start..self.n_rows.min(start + len));
        let mut ready = Vec::new();
        for round in starts.chunks(4 * rayon::current_num_threads()) {
            // One round is written while the next is formatted.
            let previous = std::mem::take(&mut ready);
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| ready = round.par_iter().map(batch).collect());
                previous.into_iter().try_for_each(&mut emit)
            })?;
        }
        ready.into_iter().try_for_each(emit)
    }
}
