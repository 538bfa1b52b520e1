//! A fit's confusion matrices, however it holds them.

use super::naming::Naming;
use super::{Fit, Parameters, RowIndex, WorkerMap};
use crate::kernel::Sparse;
use crate::{Annotations, Error, Matrix, Result, WorkerId};

/// Matrices that are not held whole are written out for every worker only up to this many values.
const MAX_WRITTEN_OUT: usize = 50_000_000;

#[derive(Clone, Copy)]
pub(crate) enum Confusions<'a> {
    /// One for each worker, or one that all share. Each is row-major, with this many values.
    Whole(&'a [f64], usize),
    Sparse(&'a RowIndex, &'a Sparse),
}

impl<'a> Confusions<'a> {
    /// Replaces each class's entry by `change(entry, p)`, where p is the chance of the vote there.
    #[inline(always)]
    pub fn zip_column(
        self,
        (worker, label): (usize, usize),
        entries: &mut [f64],
        change: impl Fn(f64, f64) -> f64,
    ) {
        match self {
            Self::Whole(matrices, len) => {
                let matrix = Self::own(matrices, len, worker);
                let n_answers = len / entries.len();
                for (class, entry) in entries.iter_mut().enumerate() {
                    *entry = change(*entry, matrix[class * n_answers + label]);
                }
            }
            Self::Sparse(index, sparse) => {
                let column = sparse.column(index.of_workers[worker] as usize, label);
                for (entry, p) in entries.iter_mut().zip(column) {
                    *entry = change(*entry, p);
                }
            }
        }
    }

    /// Writes how likely each of a worker's labels is in a class.
    pub fn write_row(self, worker: usize, class: usize, row: &mut [f64]) {
        match self {
            Self::Whole(matrices, len) => {
                let matrix = Self::own(matrices, len, worker);
                row.copy_from_slice(&matrix[class * row.len()..][..row.len()]);
            }
            Self::Sparse(index, sparse) => {
                sparse.write_row(index.of_workers[worker] as usize, class, row)
            }
        }
    }

    #[inline(always)]
    fn own(matrices: &'a [f64], len: usize, worker: usize) -> &'a [f64] {
        if matrices.len() == len { matrices } else { &matrices[worker * len..][..len] }
    }
}

impl Fit {
    /// A worker's confusion matrix, classes × labels: row `c` is the distribution of the worker's
    /// labels when the class is `c`.
    pub fn confusion(&self, worker: WorkerId) -> Option<Matrix<'_>> {
        let n_answers = self.data.n_answers();
        match self.confusions()? {
            Confusions::Whole(matrices, len) => {
                let index = if matrices.len() == len { 0 } else { worker.index() };
                Some(Matrix::with_columns(n_answers, matrices.chunks_exact(len).nth(index)?))
            }
            _ if worker.index() >= self.data.n_workers() => None,
            sparse => {
                let mut values = vec![0.0; self.data.n_classes() * n_answers];
                for (class, row) in values.chunks_exact_mut(n_answers).enumerate() {
                    sparse.write_row(worker.index(), class, row);
                }
                Some(Matrix::with_columns(n_answers, values))
            }
        }
    }

    /// A copy of the prevalence and all confusion matrices, with their names, if the model has both.
    ///
    /// Matrices that were fitted sparsely, and would have more than 5 × 10⁷ values in all, come only
    /// [one at a time](Self::confusion).
    pub fn parameters(&self) -> Option<Parameters> {
        let data = &self.data;
        let (prevalence, confusions) = self.listable_generator()?;
        let confusion = match confusions {
            Confusions::Whole(matrices, _) => matrices.to_vec(),
            Confusions::Sparse(..) => {
                let matrix = |worker| self.confusion(WorkerId(worker)).map(Matrix::into_vec);
                (0..data.n_workers() as u32).filter_map(matrix).flatten().collect()
            }
        };
        let prevalence = prevalence.to_vec();
        let naming = Naming(Some(self.predictor.terms.clone()));
        Some(Parameters { prevalence, confusion, n_answers: data.n_answers(), naming })
    }

    pub(crate) fn confusions(&self) -> Option<Confusions<'_>> {
        if let Some(matrices) = &self.confusion {
            let len = self.data.n_classes() * self.data.n_answers();
            return Some(Confusions::Whole(matrices, len));
        }
        let (index, sparse) = self.predictor.form.as_ref()?.sparse()?;
        Some(Confusions::Sparse(index, sparse))
    }

    /// The prevalence and the matrices, if the model has both.
    pub(crate) fn generator(&self) -> Option<(&[f64], Confusions<'_>)> {
        self.prevalence().zip(self.confusions())
    }

    /// The same, unless the matrices are sparse and too large to write out.
    pub(crate) fn listable_generator(&self) -> Option<(&[f64], Confusions<'_>)> {
        let is_small = self.has_small_matrices();
        self.generator()
            .filter(|(_, matrices)| is_small || matches!(matrices, Confusions::Whole(..)))
    }

    /// Whether a matrix for each worker would be few enough values to write out.
    pub(crate) fn has_small_matrices(&self) -> bool {
        let len = self.data.n_classes().saturating_mul(self.data.n_answers());
        self.data.n_workers().saturating_mul(len) <= MAX_WRITTEN_OUT
    }

    /// The [`generator`](Self::generator), which `user` cannot do without.
    pub(crate) fn require_generator(&self, user: &str) -> Result<(&[f64], Confusions<'_>)> {
        self.generator().ok_or_else(|| {
            let model = self.model();
            Error::unsupported(format!(
                "{user} needs confusion matrices, which this {model} fit lacks"
            ))
            .with_remedy("dawid-skene has them")
        })
    }

    /// The parameters in the order of `data`'s workers. New workers get the mean matrix.
    pub(crate) fn parameters_for(&self, data: &Annotations) -> Result<Option<Parameters>> {
        let Some(own) = self.parameters() else { return Ok(None) };
        let confusion = match own.n_matrices() {
            1 => own.confusion,
            _ => WorkerMap::new(&self.data, data).rows(&own.confusion)?,
        };
        Ok(Some(Parameters::unnamed(own.prevalence, confusion, own.n_answers)))
    }
}
