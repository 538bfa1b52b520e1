//! Carries what a fit knows about workers over to other data.

use super::{Fit, FitBuilder, Parameters};
use crate::kernel::{self, Shape};
use crate::numeric::vector;
use crate::{Annotations, Error, Result, Warning, WarningKind, text};

impl Fit {
    pub(crate) fn predict_with_matrices(&self, data: &Annotations) -> Result<Self> {
        let data = data.conformed(&self.data)?;
        let cannot = || {
            Error::unsupported(format!(
                "the {} model cannot predict; update it with the new labels, or use auto",
                self.model
            ))
        };
        let n_matrices = self.parameters().ok_or_else(cannot)?.n_matrices();
        let shape = if n_matrices == 1 { Shape::shared(&data) } else { Shape::per_worker(&data) };
        kernel::check_memory(&self.model, &data, shape, 1, 0.0)?;
        let parameters = self.parameters_for(&data).ok_or_else(cannot)?;
        let probabilities = kernel::posteriors(&data, &mut parameters.to_table());
        self.prediction(&data, probabilities)
            .prevalence(parameters.prevalence)
            .confusion(parameters.confusion)
            .build()
    }

    /// Starts the result for new data, with a warning about workers who are new to this fit.
    pub(crate) fn prediction(&self, data: &Annotations, probabilities: Vec<f64>) -> FitBuilder {
        let is_new =
            |worker: &&str| !self.data.is_anonymous() && self.data.workers().id(worker).is_none();
        let new = data.workers().iter().filter(is_new);
        let message = format!(
            "the fit has not seen {}, and takes them to be average: {}",
            text::count(new.clone().count(), "worker"),
            text::list(new.clone())
        );
        Self::builder(&self.model, data, probabilities)
            .warnings(new.clone().next().map(|_| Warning::new(WarningKind::NewWorkers, message)))
    }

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
