//! Prevalence and confusion matrices, apart from any data.

use super::naming::Naming;
use super::{Form, Matrices, Predictor};
use crate::Matrix;
use crate::error::{Error, Result};
use crate::kernel::{Shape, StateTable};
use crate::numeric::simplex;

/// The prevalence of each class and a confusion matrix for each worker.
///
/// Row `c` of a matrix is the worker's distribution over labels when the class is `c`. Its
/// columns are the classes and then any external labels. A single matrix stands for all workers.
/// Equality compares the numbers, position by position, and not any [names](Self::named).
///
/// ```
/// use crowdlabel::Parameters;
///
/// // Two classes, and two workers, of whom the second only guesses.
/// let parameters = Parameters::new([0.7, 0.3], [[[0.9, 0.1], [0.2, 0.8]], [[0.5, 0.5], [0.5, 0.5]]])?;
/// assert_eq!(parameters.confusion().len(), 2);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    pub(crate) prevalence: Vec<f64>,
    /// The matrices one after another, each row-major.
    pub(crate) confusion: Vec<f64>,
    pub(crate) n_answers: usize,
    pub(crate) naming: Naming,
}

impl Parameters {
    /// Checks and collects the numbers, which are kept exactly as given.
    ///
    /// # Errors
    /// If there is no matrix, the shapes disagree, or the prevalence or a row is not a
    /// distribution (to within 0.001). The message counts matrices and rows from 1.
    pub fn new<'a>(
        prevalence: impl Into<Vec<f64>>,
        confusion: impl IntoIterator<Item = impl Into<Matrix<'a>>>,
    ) -> Result<Self> {
        let mut parameters = Self::unnamed(prevalence.into(), Vec::new(), 0);
        simplex::validate(&parameters.prevalence).map_err(|error| error.within("prevalence"))?;
        let n_classes = parameters.n_classes();
        for (matrix, number) in confusion.into_iter().map(Into::into).zip(1..) {
            let (n_rows, n_columns) = matrix.shape();
            if number == 1 {
                parameters.n_answers = n_columns.max(n_classes);
            }
            if (n_rows, n_columns) != (n_classes, parameters.n_answers) {
                return Err(Error::input(format!(
                    "confusion matrix {number} is {n_rows} × {n_columns}, where {n_classes} × {} is needed",
                    parameters.n_answers
                )));
            }
            for (row, row_number) in matrix.rows().zip(1..) {
                let place = format_args!("confusion matrix {number}, row {row_number}");
                simplex::validate(row).map_err(|error| error.within(place))?;
            }
            parameters.confusion.extend(matrix.as_slice());
        }
        if parameters.confusion.is_empty() {
            return Err(Error::input("there is no confusion matrix"));
        }
        Ok(parameters)
    }

    /// The share of items in each class.
    pub fn prevalence(&self) -> &[f64] {
        &self.prevalence
    }

    /// The matrices, in the workers' order.
    pub fn confusion(&self) -> impl ExactSizeIterator<Item = Matrix<'_>> + Clone {
        let matrices = self.confusion.chunks_exact(self.n_classes() * self.n_answers);
        matrices.map(|values| Matrix::with_columns(self.n_answers, values))
    }

    /// A predictor that scores labels by these numbers. Without [names](Self::named), the workers and the labels are called
    /// `0`, `1` and so on, as in [`Annotations::from_indices`](crate::Annotations::from_indices).
    ///
    /// ```
    /// use crowdlabel::{Annotations, Parameters};
    ///
    /// let parameters = Parameters::new([0.5, 0.5], [[[0.9, 0.1], [0.3, 0.7]]])?.named(["ann"], ["cat", "dog"])?;
    /// let scored = parameters.predictor()?.predict(&Annotations::from_triples([("img1", "ann", "cat")])?)?;
    /// assert!((scored.probabilities()[(0, 0)] - 0.9 / (0.9 + 0.3)).abs() < 1e-9);
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are more labels than a data set may have.
    pub fn predictor(&self) -> Result<Predictor> {
        let is_pooled = self.n_matrices() == 1;
        let Some(terms) = &self.naming.0 else {
            let numbers = |n: usize| (0..n).map(|position| position.to_string());
            let n_workers = if is_pooled { 0 } else { self.n_matrices() };
            return self.clone().named(numbers(n_workers), numbers(self.n_answers))?.predictor();
        };
        let model = if is_pooled { "pooled" } else { "dawid-skene" };
        let mut predictor = Predictor::new(model.to_owned(), terms);
        let confusion = self.confusion.clone().into();
        predictor.form = Some(Form::Matrices(Matrices {
            n_subtypes: 1,
            prevalence: self.prevalence.clone(),
            confusion,
        }));
        Ok(predictor)
    }

    pub(crate) fn unnamed(prevalence: Vec<f64>, confusion: Vec<f64>, n_answers: usize) -> Self {
        Self { prevalence, confusion, n_answers, naming: Naming::default() }
    }

    pub(crate) fn from_table(table: &StateTable) -> Self {
        Self::unnamed(table.states().to_vec(), table.to_matrices(), table.shape.n_answers)
    }

    pub(crate) fn to_table(&self) -> StateTable {
        let n_matrices = self.n_matrices();
        let n_classes = self.n_classes();
        let mut table = StateTable::zeros(Shape {
            n_matrices,
            n_classes,
            n_answers: self.n_answers,
            n_subtypes: 1,
        });
        table.states_mut().copy_from_slice(&self.prevalence);
        table.set_matrices(&self.confusion);
        table
    }

    pub(crate) fn n_classes(&self) -> usize {
        self.prevalence.len()
    }

    pub(crate) fn n_matrices(&self) -> usize {
        self.confusion().len()
    }

    /// `3 matrices of 2 × 2`, for messages.
    pub(crate) fn size(&self) -> String {
        let noun = if self.n_matrices() == 1 { "matrix" } else { "matrices" };
        format!("{} {noun} of {} × {}", self.n_matrices(), self.n_classes(), self.n_answers)
    }
}
