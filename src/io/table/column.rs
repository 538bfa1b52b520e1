//! A typed column in memory.

use std::fmt::{self, Write};
use std::sync::Arc;

type WriteCell = dyn Fn(usize, &mut String) + Send + Sync;

/// A column of a [`Table`](crate::io::Table). Clones share their cells.
///
/// An item, a worker or a label is known by its text, so `2`, `2.0` and `"2"` are the same.
#[derive(Clone)]
pub struct Column {
    n_rows: usize,
    write: Arc<WriteCell>,
}

impl Column {
    /// Text, where an empty one is a null.
    pub fn texts(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut all, mut ends) = (String::new(), vec![0]);
        for cell in cells {
            all.push_str(cell.as_ref());
            ends.push(all.len());
        }
        Self::from_fn(ends.len() - 1, move |row, text| {
            text.push_str(&all[ends[row]..ends[row + 1]])
        })
    }

    /// Whole numbers, or `Option`s of them.
    pub fn integers(cells: impl IntoIterator<Item = impl Into<Option<i64>>>) -> Self {
        Self::displayed(cells.into_iter().map(Into::into).collect())
    }

    /// Floats, or `Option`s of them. NaN is a null.
    pub fn floats(cells: impl IntoIterator<Item = impl Into<Option<f64>>>) -> Self {
        // Adding zero makes −0 the same label as 0.
        let number = |cell: Option<f64>| cell.filter(|it| !it.is_nan()).map(|it| it + 0.0);
        Self::displayed(cells.into_iter().map(|cell| number(cell.into())).collect())
    }

    /// Booleans, or `Option`s of them. They read as `true` and `false`.
    pub fn booleans(cells: impl IntoIterator<Item = impl Into<Option<bool>>>) -> Self {
        Self::displayed(cells.into_iter().map(Into::into).collect())
    }

    /// Each row's position among `values`, from 0. `None` is a null.
    ///
    /// # Errors
    /// If a code is past the values.
    pub fn coded(
        values: Self,
        codes: impl IntoIterator<Item = impl Into<Option<u32>>>,
    ) -> crate::Result<Self> {
        let codes: Vec<Option<u32>> = codes.into_iter().map(Into::into).collect();
        if let Some(code) = codes.iter().flatten().find(|&&code| code as usize >= values.n_rows) {
            let known = crate::text::count(values.n_rows, "value");
            return Err(crate::Error::input(format!("the code {code} is past the {known}")));
        }
        Ok(Self::from_fn(codes.len(), move |row, text| {
            codes[row].into_iter().for_each(|code| values.write(code as usize, text))
        }))
    }

    /// Cells that stay where they are, such as in a data frame. `write` appends a row's cell to the
    /// text, or nothing for a null, and must leave what is there. Any thread may ask for a row, and again.
    pub fn from_fn(
        n_rows: usize,
        write: impl Fn(usize, &mut String) + Send + Sync + 'static,
    ) -> Self {
        Self { n_rows, write: Arc::new(write) }
    }

    /// How many cells it has.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// Appends a row's cell to `text`, as a reader sees it.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn write(&self, row: usize, text: &mut String) {
        assert!(row < self.n_rows, "there is no row {row}");
        (self.write)(row, text);
    }

    fn displayed<T: fmt::Display + Send + Sync + 'static>(cells: Vec<Option<T>>) -> Self {
        Self::from_fn(cells.len(), move |row, text| {
            cells[row].iter().for_each(|cell| _ = write!(text, "{cell}"))
        })
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Column").field("n_rows", &self.n_rows).finish_non_exhaustive()
    }
}
