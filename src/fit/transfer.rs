//! Carries what a fit knows about workers over to other data.

use super::{Fit, Parameters};
use crate::Annotations;
use crate::numeric::vector;

impl Fit {
    /// The fit's parameters in the order of `data`'s workers. New workers get the mean matrix.
    pub(crate) fn parameters_for(&self, data: &Annotations) -> Option<Parameters> {
        let mut parameters = self.parameters()?;
        if parameters.n_matrices() > 1 {
            let len = parameters.n_classes() * parameters.n_answers;
            parameters.confusion = self.worker_rows_for(data, &parameters.confusion, len);
        }
        Some(parameters)
    }

    /// Reorders one row of `len` values for each of the fit's workers to suit `data`. New
    /// workers get the mean row.
    pub(crate) fn worker_rows_for(&self, data: &Annotations, rows: &[f64], len: usize) -> Vec<f64> {
        let mut mean = vec![0.0; len];
        rows.chunks_exact(len).for_each(|row| vector::add(&mut mean, row));
        vector::scale(&mut mean, len as f64 / rows.len() as f64);
        if data.is_anonymous() {
            return mean;
        }
        let row = |name| {
            self.data.workers().id(name).map_or(&mean[..], |id| &rows[id.index() * len..][..len])
        };
        data.workers().iter().flat_map(row).copied().collect()
    }
}
