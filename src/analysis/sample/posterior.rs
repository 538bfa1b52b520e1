//! The sampler's result.

use std::fmt;

use super::{Estimate, Sampler, stephens};
use crate::numeric::parallel;
use crate::{Annotations, Fit, Parameters, Result, Warning, WarningKind, text};

const MAX_R_HAT: f64 = 1.05;
/// Item probabilities vary little from draw to draw, so this many give their mean.
const DRAWS_FOR_ITEMS: usize = 200;
/// Parameters that share a cache line are gathered together.
const BATCH: usize = 8;

/// Draws of the prevalence and confusion matrices, with a summary of each parameter.
#[derive(Clone)]
pub struct Posterior {
    model: String,
    data: Annotations,
    draws: Vec<Parameters>,
    prevalence: Vec<Estimate>,
    confusion: Vec<Estimate>,
    warnings: Vec<Warning>,
}

impl Posterior {
    pub(super) fn new(sampler: &Sampler, data: &Annotations, draws: Vec<Parameters>) -> Self {
        let summarize = |values: fn(&Parameters) -> &[f64]| -> Vec<Estimate> {
            let len = values(&draws[0]).len();
            let batches = parallel::map(len.div_ceil(BATCH), |batch| {
                let mut series = vec![Vec::new(); BATCH.min(len - batch * BATCH)];
                for draw in &draws {
                    series
                        .iter_mut()
                        .zip(&values(draw)[batch * BATCH..])
                        .for_each(|(series, &x)| series.push(x));
                }
                series
                    .into_iter()
                    .map(|series| Estimate::new(series, sampler.chains, sampler.level))
                    .collect::<Vec<_>>()
            });
            batches.concat()
        };
        let (prevalence, confusion) =
            (summarize(|draw| &draw.prevalence), summarize(|draw| &draw.confusion));

        let mut warnings = data.warnings().to_vec();
        warnings.extend(data.overlap_warning());
        let unsettled =
            prevalence.iter().chain(&confusion).map(Estimate::r_hat).filter(|&r| r > MAX_R_HAT);
        if let Some(worst) = unsettled.clone().reduce(f64::max) {
            let remedy =
                if sampler.align { "raise `warmup` and `draws`" } else { "let them be aligned" };
            let message = format!(
                "the chains disagree on {} (R-hat up to {worst:.2})",
                text::count(unsettled.count(), "parameter")
            );
            warnings.push(Warning::new(WarningKind::NotConverged, message).with_remedy(remedy));
        }
        Self {
            model: sampler.model.clone(),
            data: data.clone(),
            draws,
            prevalence,
            confusion,
            warnings,
        }
    }

    pub(crate) fn data(&self) -> &Annotations {
        &self.data
    }

    /// The aligned draws, one chain after another.
    pub fn draws(&self) -> &[Parameters] {
        &self.draws
    }

    /// The prevalence of each class.
    pub fn prevalence(&self) -> &[Estimate] {
        &self.prevalence
    }

    /// Each worker's matrix in turn, or the one that all share: row-major, classes × labels.
    pub fn confusion(&self) -> impl ExactSizeIterator<Item = &[Estimate]> + Clone {
        self.confusion.chunks_exact(self.data.n_classes() * self.data.n_answers())
    }

    /// What to know before trusting the result, such as chains that disagree.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The posterior means as a fit, with each item's probabilities averaged over the draws.
    ///
    /// # Errors
    /// If the result does not fit in memory.
    pub fn to_fit(&self) -> Result<Fit> {
        self.data.check_result_fits()?;
        let draws = self.draws.iter().step_by(self.draws.len().div_ceil(DRAWS_FOR_ITEMS));
        let means = |estimates: &[Estimate]| estimates.iter().map(Estimate::mean).collect();
        Fit::builder(&self.model, &self.data, stephens::mean_probabilities(&self.data, draws))
            .prevalence(means(&self.prevalence))
            .confusion(means(&self.confusion))
            .warnings(self.warnings[self.data.warnings().len()..].iter().cloned())
            .build()
    }
}

impl fmt::Debug for Posterior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Posterior")
            .field("model", &self.model)
            .field("prevalence", &self.prevalence)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
