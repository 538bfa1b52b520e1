//! A family, a prior and data, as a function of a flat vector of probabilities.
//!
//! A *point* holds the prevalence and then each matrix's free distributions.

use super::{Family, LogPosterior};
use crate::fitting::Options;
use crate::kernel::{self, Kernel, Layout, Shape, StateTable};
use crate::numeric::{elementary, simplex, unrolled, vector, vectorized};
use crate::{Annotations, Error, Parameters, Result};

pub(crate) struct Problem<'a> {
    pub family: &'a dyn Family,
    pub layout: Layout,
    /// The prior's added count for each entry of a point.
    pub added: Vec<f64>,
    /// Whether those are all zero.
    is_flat: bool,
    pub fixed_prevalence: Option<Vec<f64>>,
    /// Whether permuting the classes gives an exact copy of a fit.
    pub is_symmetric: bool,
}

impl<'a> Problem<'a> {
    /// `n_runs` will each hold `n_points` vectors as long as a point, which must fit in memory.
    pub fn new(
        model: &str,
        family: &'a dyn Family,
        data: &Annotations,
        options: &Options,
        (n_runs, n_points): (usize, usize),
    ) -> Result<Self> {
        let shape = if family.is_shared() {
            data.require_labels().map(|()| Shape::shared(data))?
        } else {
            data.require_workers(&format!("the {model} model")).map(|()| Shape::per_worker(data))?
        };
        let fixed_prevalence = options.settings.fixed_prevalence(data)?;
        let (n_distributions, len) = family.distributions(shape);
        let point_len = shape.n_matrices as f64 * n_distributions as f64 * len as f64;
        kernel::check_memory(model, data, shape, n_runs, n_points as f64 * point_len)?;

        let prior = options.settings.prior.clone().unwrap_or_default();
        if family.is_shared() && prior.names_workers() {
            return Err(Error::setting(format!(
                "the {model} model has one matrix for all workers, so its prior cannot name any"
            )));
        }
        let prior = prior.added_counts(data)?;
        let tied = |confusion: &[f64]| {
            let mut one_matrix = StateTable::zeros(Shape::shared(data));
            one_matrix.set_matrices(confusion);
            let mut counts = vec![0.0; n_distributions * len];
            family.collect(shape, &one_matrix.values, &mut counts);
            vector::scale(&mut counts, n_distributions as f64 / shape.n_classes as f64);
            counts
        };
        let per_matrix = tied(&prior.confusion);

        let is_fixed = fixed_prevalence.is_some();
        let mut added =
            if is_fixed { vec![0.0; shape.n_classes] } else { prior.prevalence.clone() };
        for _ in 0..shape.n_matrices {
            added.extend(&per_matrix);
        }
        for (worker, confusion) in prior.named() {
            added[shape.n_classes + worker * per_matrix.len()..][..per_matrix.len()]
                .copy_from_slice(&tied(confusion));
        }
        let is_symmetric =
            family.is_symmetric() && prior.is_symmetric() && data.n_gold() == 0 && !is_fixed;
        let layout = Layout::new(data, shape);
        let is_flat = added.iter().all(|&count| count == 0.0);
        Ok(Self { family, layout, added, is_flat, fixed_prevalence, is_symmetric })
    }

    pub fn data(&self) -> &Annotations {
        &self.layout.data
    }

    pub fn shape(&self) -> Shape {
        self.layout.shape
    }

    pub fn dimension(&self) -> usize {
        self.added.len()
    }

    pub fn n_parameters(&self) -> usize {
        self.family.n_parameters(self.data(), self.fixed_prevalence.is_some())
    }

    /// The length of each distribution after the prevalence.
    fn row_len(&self) -> usize {
        self.family.distributions(self.shape()).1
    }

    /// The distributions in a point, or in anything shaped like one.
    pub fn split_mut<'v>(
        &self,
        point: &'v mut [f64],
    ) -> impl Iterator<Item = &'v mut [f64]> + use<'v> {
        let (prevalence, rest) = point.split_at_mut(self.shape().n_classes);
        std::iter::once(prevalence).chain(rest.chunks_exact_mut(self.row_len()))
    }

    /// Turns counts into the point that they make likeliest: EM's M-step.
    pub fn normalize(&self, counts: &mut [f64]) {
        let (prevalence, rest) = counts.split_at_mut(self.shape().n_classes);
        simplex::normalize(prevalence);
        simplex::normalize_rows(rest, self.row_len());
    }

    pub fn expand(&self, point: &[f64], table: &mut StateTable) {
        let (prevalence, rest) = point.split_at(self.shape().n_classes);
        table.states_mut().copy_from_slice(self.fixed_prevalence.as_deref().unwrap_or(prevalence));
        for (free, block) in
            rest.chunks_exact(rest.len() / self.shape().n_matrices).zip(table.blocks_mut())
        {
            self.family.expand(self.shape(), free, block);
        }
    }

    /// Sums a table into a count for each entry of a point, without the prior.
    ///
    /// A fixed prevalence serves as its own counts, so that no step moves it.
    pub fn collect(&self, table: &StateTable, counts: &mut [f64]) {
        let (prevalence, rest) = counts.split_at_mut(self.shape().n_classes);
        prevalence.copy_from_slice(self.fixed_prevalence.as_deref().unwrap_or(table.states()));
        let len = rest.len() / self.shape().n_matrices;
        for (free, block) in rest.chunks_exact_mut(len).zip(table.blocks()) {
            self.family.collect(self.shape(), block, free);
        }
    }

    /// The point that a table of counts and the prior make likeliest.
    pub fn maximize(&self, counts: &StateTable) -> Vec<f64> {
        let mut point = vec![0.0; self.dimension()];
        self.collect(counts, &mut point);
        vector::add(&mut point, &self.added);
        self.normalize(&mut point);
        point
    }

    pub fn parameters(&self, point: &[f64]) -> Parameters {
        let mut table = StateTable::zeros(self.shape());
        self.expand(point, &mut table);
        Parameters::from_table(&table)
    }
}

/// The working memory of one run on a [`Problem`].
pub(crate) struct Evaluator<'a> {
    pub problem: &'a Problem<'a>,
    pub kernel: Kernel,
    counts: Vec<f64>,
    pub log_likelihood: f64,
}

impl<'a> Evaluator<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let counts = vec![0.0; problem.dimension()];
        Self { problem, kernel: Kernel::new(&problem.layout), counts, log_likelihood: f64::NAN }
    }
}

impl LogPosterior for Evaluator<'_> {
    fn counts(&self) -> &[f64] {
        &self.counts
    }

    fn normalize(&self, counts: &mut [f64]) {
        self.problem.normalize(counts);
    }

    fn spread_totals(&self, totals: &mut [f64]) {
        let counts = &self.counts;
        let n_classes = self.problem.shape().n_classes;
        totals[..n_classes].fill(counts[..n_classes].iter().sum());
        unrolled!(len = self.problem.row_len(), [2, 3, 4, 5], {
            let rows = counts[n_classes..].chunks_exact(len);
            for (totals, counts) in totals[n_classes..].chunks_exact_mut(len).zip(rows) {
                totals.fill(counts.iter().sum());
            }
        });
    }

    fn evaluate(&mut self, point: &[f64]) -> f64 {
        let added = &self.problem.added;
        self.problem.expand(point, &mut self.kernel.table);
        self.log_likelihood = self.kernel.pass();
        self.problem.collect(self.kernel.counts(), &mut self.counts);
        vectorized!(vector::add(&mut self.counts, added));
        if self.problem.is_flat {
            return self.log_likelihood;
        }
        self.log_likelihood + log_prior(added, point)
    }
}

pub(super) fn log_prior(added: &[f64], point: &[f64]) -> f64 {
    vectorized!(vector::sum_pairs(
        added,
        point,
        #[inline(always)]
        |count, p| count * elementary::ln(p)
    ))
}
