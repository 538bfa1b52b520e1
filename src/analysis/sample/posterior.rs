//! The sampler's result.

use std::fmt;

use super::check::{Check, Patterns};
use super::{Diagnostic, Draws, Estimate, Sampler};
use crate::numeric::convergence::MAX_R_HAT;
use crate::numeric::parallel;
use crate::{Annotations, ClassId, Fit, Parameters, Result, Warning, WarningKind, relabel, text};

/// Item probabilities vary little from draw to draw, so this many give their mean.
const DRAWS_FOR_ITEMS: usize = 200;
/// Parameters that share a cache line are gathered together.
const BATCH: usize = 8;

/// Draws of the prevalence and confusion matrices, with a summary of each parameter.
#[derive(Clone)]
pub struct Posterior {
    model: String,
    pub(crate) data: Annotations,
    pub(crate) draws: Draws,
    prevalence: Vec<Estimate>,
    confusion: Vec<Estimate>,
    correlation: Vec<Estimate>,
    pub(crate) positive: Option<ClassId>,
    diagnostics: Vec<Diagnostic>,
    pub(crate) patterns: Option<Patterns>,
    notes: Vec<String>,
    warnings: Vec<Warning>,
}

impl Posterior {
    pub(super) fn new(
        sampler: &Sampler,
        data: &Annotations,
        draws: Draws,
        positive: Option<ClassId>,
        check: Check,
    ) -> Self {
        let summarize = |series: Vec<f64>| Estimate::new(series, sampler.chains, sampler.level);
        let each = |values: fn(&Parameters) -> &[f64]| -> Vec<Estimate> {
            let len = values(&draws.parameters[0]).len();
            let batches = parallel::map(len.div_ceil(BATCH), |batch| {
                let mut series = vec![Vec::new(); BATCH.min(len - batch * BATCH)];
                for draw in &draws.parameters {
                    for (series, &x) in series.iter_mut().zip(&values(draw)[batch * BATCH..]) {
                        series.push(x);
                    }
                }
                series.into_iter().map(summarize).collect::<Vec<_>>()
            });
            batches.concat()
        };
        let n_correlations = if draws.curves.is_empty() { 0 } else { 2 };
        let correlation = (0..n_correlations).map(|class| {
            summarize(draws.curves.iter().map(|curves| curves.correlations()[class]).collect())
        });
        let diagnostics = positive.map(|class| {
            parallel::map(draws.parameters[0].n_matrices(), |worker| {
                Diagnostic::new(&draws.parameters, worker, class.index(), summarize)
            })
        });
        let mut posterior = Self {
            model: sampler.model.to_string(),
            data: data.clone(),
            prevalence: each(|draw| &draw.prevalence),
            confusion: each(|draw| &draw.confusion),
            correlation: correlation.collect(),
            positive,
            diagnostics: diagnostics.unwrap_or_default(),
            patterns: check.patterns,
            notes: check.notes,
            warnings: data.warnings().to_vec(),
            draws,
        };
        posterior.warn(data.overlap_warning());
        posterior.warn(data.unused_confidence("the sampler", "the model auto uses it"));
        posterior.warn(posterior.convergence_warning(sampler));
        if sampler.align && data.can_doubt_order() {
            posterior.warn(posterior.order_warning());
        }
        posterior.warn(check.warning);
        posterior
    }

    pub(super) fn warn(&mut self, warning: Option<Warning>) {
        self.warnings.extend(warning);
    }

    fn convergence_warning(&self, sampler: &Sampler) -> Option<Warning> {
        let estimates = self.prevalence.iter().chain(&self.confusion).chain(&self.correlation);
        let unsettled = estimates.map(Estimate::r_hat).filter(|&r| r > MAX_R_HAT);
        let worst = unsettled.clone().reduce(f64::max)?;
        let remedy =
            if sampler.align { "raise `warmup` and `draws`" } else { "let them be aligned" };
        let message = format!(
            "the chains disagree on {} (R-hat up to {worst:.2})",
            text::count(unsettled.count(), "parameter")
        );
        Some(Warning::new(WarningKind::NotConverged, message).with_remedy(remedy))
    }

    fn order_warning(&self) -> Option<Warning> {
        let means = self.means();
        let loads: Vec<f64> =
            self.data.worker_loads().into_iter().map(|load| load as f64).collect();
        let matching =
            relabel::assignment(&means, (means.n_matrices() > 1).then_some(&loads[..])).ok()?;
        if matching.permutation().is_identity() {
            matching.warning()
        } else {
            Some(crate::fitting::repair::overruled(matching.permutation()))
        }
    }

    fn means(&self) -> Parameters {
        let means = |estimates: &[Estimate]| estimates.iter().map(Estimate::mean).collect();
        Parameters::unnamed(means(&self.prevalence), means(&self.confusion), self.data.n_answers())
    }

    /// The aligned draws, one chain after another.
    pub fn draws(&self) -> &[Parameters] {
        &self.draws.parameters
    }

    /// The prevalence of each class.
    pub fn prevalence(&self) -> &[Estimate] {
        &self.prevalence
    }

    /// Each worker's matrix in turn, or the one that all share: row-major, classes × labels.
    pub fn confusion(&self) -> impl ExactSizeIterator<Item = &[Estimate]> + Clone {
        self.confusion.chunks_exact(self.data.n_classes() * self.data.n_answers())
    }

    /// Under [random effects](crate::models::RandomEffects), the correlation in each class. Other
    /// models have none.
    pub fn correlation(&self) -> &[Estimate] {
        &self.correlation
    }

    /// For each of the [matrices](Self::confusion), how well it tests for the sampler's
    /// [positive](Sampler::positive) class. Without one there are none.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// G² between the observed and the expected patterns of labels, at the maximum of the likelihood,
    /// and its degrees of freedom.
    ///
    /// It needs the [check](Sampler::check), at most 4,096 possible patterns, and more of those than
    /// parameters. It is about the items that all workers labelled, which must be half of them.
    pub fn g_squared(&self) -> Option<(f64, usize)> {
        self.patterns.as_ref()?.g_squared()
    }

    /// What the [check](Sampler::check) found, where it found no misfit.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What to know before trusting the result, such as chains that disagree or a model that does not
    /// fit.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The posterior means as a fit, with each item's probabilities averaged over the draws.
    ///
    /// # Errors
    /// If the result does not fit in memory.
    pub fn to_fit(&self) -> Result<Fit> {
        let data = self.data.unfolded()?;
        data.check_result_fits()?;
        let Parameters { prevalence, confusion, .. } = self.means();
        Fit::builder(&self.model, &data, self.draws.mean_probabilities(&data, DRAWS_FOR_ITEMS))
            .prevalence(prevalence)
            .confusion(confusion)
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
