//! A row-major matrix that owns or borrows its values.

use std::borrow::Cow;
use std::ops::Index;
use std::slice::ChunksExact;

use crate::error::{Error, Result};

/// A row-major matrix of `f64`, owned or borrowed.
///
/// [`as_slice`](Self::as_slice) and [`shape`](Self::shape) are what ndarray, burn and candle ask
/// for. nalgebra converts with `From`, both ways.
///
/// ```
/// use crowdlabel::Matrix;
///
/// let matrix = Matrix::from([[0.9, 0.1], [0.2, 0.8]]);
/// assert_eq!(matrix[(1, 0)], 0.2);
/// assert_eq!(nalgebra::DMatrix::from(matrix)[(1, 0)], 0.2);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<'a> {
    values: Cow<'a, [f64]>,
    n_columns: usize,
}

impl<'a> Matrix<'a> {
    /// Wraps a `Vec` or a slice that holds one row after another.
    ///
    /// # Errors
    /// If there are not `n_rows × n_columns` values.
    pub fn new(n_rows: usize, n_columns: usize, values: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        let values = values.into();
        if n_rows.checked_mul(n_columns) != Some(values.len()) {
            let found = values.len();
            return Err(Error::input(format!(
                "{found} values do not make a {n_rows} × {n_columns} matrix"
            )));
        }
        Ok(Self { values, n_columns })
    }

    pub(crate) fn with_columns(n_columns: usize, values: impl Into<Cow<'a, [f64]>>) -> Self {
        Self { values: values.into(), n_columns }
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows().len(), self.n_columns)
    }

    /// All values, one row after another.
    pub fn as_slice(&self) -> &[f64] {
        &self.values
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.n_columns..][..self.n_columns]
    }

    /// Every row, in order.
    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.n_columns.max(1))
    }

    /// A matrix that borrows nothing.
    pub fn into_owned(self) -> Matrix<'static> {
        Matrix::with_columns(self.n_columns, self.into_vec())
    }

    /// All values, one row after another.
    pub fn into_vec(self) -> Vec<f64> {
        self.values.into_owned()
    }
}

impl Index<(usize, usize)> for Matrix<'_> {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.row(row)[column]
    }
}

impl<const ROWS: usize, const COLUMNS: usize> From<[[f64; COLUMNS]; ROWS]> for Matrix<'_> {
    fn from(rows: [[f64; COLUMNS]; ROWS]) -> Self {
        Self::with_columns(COLUMNS, rows.as_flattened().to_vec())
    }
}

impl From<nalgebra::DMatrix<f64>> for Matrix<'_> {
    fn from(matrix: nalgebra::DMatrix<f64>) -> Self {
        Self::with_columns(matrix.ncols(), Vec::from(matrix.transpose().data))
    }
}

impl From<Matrix<'_>> for nalgebra::DMatrix<f64> {
    fn from(matrix: Matrix<'_>) -> Self {
        let (n_rows, n_columns) = matrix.shape();
        Self::from_row_slice(n_rows, n_columns, matrix.as_slice())
    }
}
