//! Repairs that solve an assignment problem.

use super::Permutation;
use crate::error::{Error, Result};
use crate::numeric::{assignment as solver, simplex, vector};
use crate::{Parameters, Warning, WarningKind};

/// A repair is doubtful if some classes could trade places and keep this share of their agreement.
const DOUBTFUL_SHARE: f64 = 0.8;
/// A class with this many labels has half the say of a large one. From 30 to 1,000, it made no
/// difference to the repair of nine public crowds.
const FEW_LABELS: f64 = 30.0;

/// The best permutation, and how clearly it is the best.
#[derive(Clone, Debug)]
pub struct Matching {
    permutation: Permutation,
    /// How well each class (row) agrees with each position (column); it sums to at most 1.
    agreement: Vec<f64>,
}

/// Finds the order of the classes under which the workers' mean matrix has the largest diagonal, in
/// O(k³).
///
/// Padrós Zamora (2021) left open how to use the matrices where [Algorithm 2](super::algorithm2) has two classes claim one
/// position. This answers that: the clash goes to the order with the largest diagonal.
///
/// The prevalence has no say. So if each label is likelier under its own class than under any other,
/// that order wins, however rare a class is and however often it is over-called.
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
    let mut rows = vec![0.0; n_classes * n_classes];
    for (worker, matrix) in parameters.confusion().enumerate() {
        let workload = workloads.map_or(1.0, |weights| weights[worker] / largest);
        for (total, row) in rows.chunks_exact_mut(n_classes).zip(matrix.rows()) {
            vector::zip_with(total, row, |total, p| total + workload * p);
        }
    }
    simplex::normalize(&mut rows);
    Ok(Matching::solve(rows, n_classes))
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
    ///
    /// Each class has the same say, unless it is nearly empty. Its row is then mostly noise, and gives
    /// way to the shares of all labels, which favour no order.
    pub(crate) fn from_counts(mut counts: Vec<f64>, n_classes: usize) -> Self {
        let (mut overall, mut most) = (vec![0.0; n_classes], f64::MIN_POSITIVE);
        for row in counts.chunks_exact(n_classes) {
            vector::add(&mut overall, row);
            most = most.max(vector::sum(row));
        }
        simplex::normalize(&mut overall);
        let say = |n_labels: f64| n_labels / (n_labels + FEW_LABELS);
        for row in counts.chunks_exact_mut(n_classes) {
            let say = say(simplex::normalize(row)) / say(most);
            vector::zip_with(row, &overall, |own, overall| overall + say * (own - overall));
        }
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

    /// How far the second-best permutation falls behind: for [`assignment`] as a share of all labels,
    /// were the classes equally common, and for [`align`] in overlap. It is infinite with one class.
    pub fn margin(&self) -> f64 {
        solver::maximize(&self.agreement, self.permutation.0.len()).margin()
    }

    /// A warning if some classes could trade places and keep 80% of their agreement.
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
