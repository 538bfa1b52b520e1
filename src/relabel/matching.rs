//! Repairs that solve an assignment problem.

use super::Permutation;
use crate::error::{Error, Result};
use crate::numeric::{assignment as solver, simplex, vector};
use crate::{Parameters, Warning, WarningKind};

/// A repair is doubtful if some classes could trade places and keep this share of their agreement.
const DOUBTFUL_SHARE: f64 = 0.8;

/// The best permutation, and how clearly it is the best.
#[derive(Clone, Debug)]
pub struct Matching {
    permutation: Permutation,
    /// How well each class (row) agrees with each position (column); it sums to at most 1.
    agreement: Vec<f64>,
}

/// Finds the order of the classes under which the most labels are right, in O(k³).
///
/// `workloads` weights each matrix by its worker's number of labels. Give it if you can: on real
/// crowds most workers have few labels, and their matrices are mostly noise.
///
/// # Errors
/// If `workloads` is not one finite weight, zero or more, for each matrix.
pub fn assignment(parameters: &Parameters, workloads: Option<&[f64]>) -> Result<Matching> {
    let (n_classes, n_matrices) = (parameters.n_classes(), parameters.n_matrices());
    if let Some(weights) = workloads {
        if weights.len() != n_matrices {
            let (found, size) = (weights.len(), parameters.size());
            return Err(Error::input(format!("there are {found} workloads for {size}")));
        }
        if let Some(index) =
            weights.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0))
        {
            return Err(Error::input(format!("workload {} is {}", index + 1, weights[index])));
        }
    }
    let largest = workloads.map_or(1.0, simplex::max).max(f64::MIN_POSITIVE);
    let mut counts = vec![0.0; n_classes * n_classes];
    for (worker, matrix) in parameters.confusion().enumerate() {
        let workload = workloads.map_or(1.0, |weights| weights[worker] / largest);
        for ((total, row), share) in
            counts.chunks_exact_mut(n_classes).zip(matrix.rows()).zip(parameters.prevalence())
        {
            vector::zip_with(total, row, |total, p| total + workload * share * p);
        }
    }
    Ok(Matching::from_counts(counts, n_classes))
}

/// Finds the order of the classes that brings `parameters` closest to `reference`.
///
/// This needs no worker to be any good. It maximises the overlap (the Bhattacharyya coefficient)
/// of the two fits' joint distributions of class and label, averaged over workers. Where both
/// have [names](Parameters::named), workers and labels are matched by those.
///
/// # Errors
/// If the two differ in shape.
pub fn align(parameters: &Parameters, reference: &Parameters) -> Result<Matching> {
    let [parameters, reference] = &parameters.matched(reference);
    super::check_same_shape(parameters, reference)?;
    let n_classes = parameters.n_classes();
    let mut agreement = vec![0.0; n_classes * n_classes];
    for (ours, theirs) in parameters.confusion().zip(reference.confusion()) {
        for (cell, total) in agreement.iter_mut().enumerate() {
            let (class, target) = (cell / n_classes, cell % n_classes);
            let shares = parameters.prevalence[class] * reference.prevalence[target];
            let overlap = vector::sum_pairs(ours.row(class), theirs.row(target), |p, q| {
                (shares * p * q).sqrt()
            });
            *total += overlap / parameters.n_matrices() as f64;
        }
    }
    Ok(Matching::solve(agreement, n_classes))
}

impl Matching {
    /// From expected counts, classes × class labels, summed over workers.
    pub(crate) fn from_counts(mut counts: Vec<f64>, n_classes: usize) -> Self {
        simplex::normalize(&mut counts);
        Self::solve(counts, n_classes)
    }

    fn solve(agreement: Vec<f64>, n_classes: usize) -> Self {
        Self {
            permutation: Permutation(solver::maximize(&agreement, n_classes).columns),
            agreement,
        }
    }

    /// The best permutation. It is the identity whenever that ties for best.
    pub fn permutation(&self) -> &Permutation {
        &self.permutation
    }

    /// How far the second-best permutation falls behind: as a share of all labels for
    /// [`assignment`], and in overlap for [`align`]. It is infinite with one class.
    pub fn margin(&self) -> f64 {
        solver::maximize(&self.agreement, self.permutation.0.len()).margin()
    }

    /// A warning if some classes could trade places and keep 80% of their agreement.
    ///
    /// The test is relative, so that rare classes do not make a clear repair look doubtful.
    pub fn warning(&self) -> Option<Warning> {
        let n_classes = self.permutation.0.len();
        let mut discounted = self.agreement.clone();
        self.permutation.move_rows(&mut discounted, n_classes);
        discounted.iter_mut().step_by(n_classes + 1).for_each(|kept| *kept *= DOUBTFUL_SHARE);
        let rival = solver::maximize(&discounted, n_classes).columns;
        let moved = (0..n_classes)
            .filter(|&class| rival[class] != class)
            .map(|class| (class + 1).to_string());
        let classes = crate::text::abridge(moved);
        let message = format!(
            "the classes in positions {classes} fit almost as well in another order, so they may be switched"
        );
        (!classes.is_empty()).then(|| Warning::new(WarningKind::DoubtfulRelabelling, message))
    }
}
