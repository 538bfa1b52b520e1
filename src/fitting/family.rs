//! How a model's free parameters fill confusion matrices.

use crate::Annotations;
use crate::kernel::Shape;
use crate::numeric::unrolled;

/// A set of confusion matrices whose free parameters are some probability distributions.
///
/// Mapping those to a matrix, and expected counts back to them, earns a model EM, L-BFGS, every
/// start, restarts, repair and sampling. A `block` is one matrix, indexed by [`Shape::cell`].
pub(crate) trait Family: Sync {
    /// Whether all workers share one matrix.
    fn is_shared(&self) -> bool {
        false
    }

    /// Whether a matrix with its rows permuted is still in the family.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// Which cells may share a value, if the matrices are too large to hold whole.
    fn sharing(&self) -> Option<Sharing>;

    /// How many numbers are free to vary, among those that bear on the labels.
    fn n_parameters(&self, data: &Annotations, has_fixed_prevalence: bool) -> usize {
        let (n_distributions, len) = self.distributions(Shape::shared(data));
        let n_matrices = if self.is_shared() { 1 } else { data.n_active_workers() };
        let n_shares = if has_fixed_prevalence { 0 } else { data.n_classes() - 1 };
        n_shares + n_matrices * n_distributions * (len - 1)
    }

    /// How many distributions make one matrix, and the length of each.
    fn distributions(&self, shape: Shape) -> (usize, usize);

    /// Fills a matrix from its distributions.
    fn expand(&self, shape: Shape, free: &[f64], block: &mut [f64]);

    /// Sums a matrix of counts into a count for each free parameter.
    fn collect(&self, shape: Shape, block: &[f64], free: &mut [f64]);
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    /// In each row, the errors that the worker was never seen to make.
    Unseen,
    /// In each row, all errors.
    Errors,
    /// All errors, and a worker's rows are alike too.
    Rows,
}

/// Every row is a distribution of its own.
pub(crate) struct Unrestricted {
    shared: bool,
}

impl Unrestricted {
    pub const POOLED: Self = Self { shared: true };
    pub const PER_WORKER: Self = Self { shared: false };
}

impl Family for Unrestricted {
    fn is_shared(&self) -> bool {
        self.shared
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn sharing(&self) -> Option<Sharing> {
        (!self.shared).then_some(Sharing::Unseen)
    }

    fn distributions(&self, shape: Shape) -> (usize, usize) {
        (shape.n_classes, shape.n_answers)
    }

    fn expand(&self, shape: Shape, free: &[f64], block: &mut [f64]) {
        with_usual_sizes(
            shape,
            #[inline(always)]
            |shape| {
                let len = shape.n_classes * shape.n_answers;
                let free = &free[..len];
                let block = &mut block[..shape.n_answers * shape.stride()];
                for label in 0..shape.n_answers {
                    for class in 0..shape.n_classes {
                        block[shape.cell(class, label)] = free[class * shape.n_answers + label];
                    }
                }
            },
        );
    }

    fn collect(&self, shape: Shape, block: &[f64], free: &mut [f64]) {
        with_usual_sizes(
            shape,
            #[inline(always)]
            |shape| {
                let len = shape.n_classes * shape.n_answers;
                let free = &mut free[..len];
                let block = &block[..shape.n_answers * shape.stride()];
                for class in 0..shape.n_classes {
                    for label in 0..shape.n_answers {
                        free[class * shape.n_answers + label] = block[shape.cell(class, label)];
                    }
                }
            },
        );
    }
}

/// Compiles `work` for each small square shape, so that its loops unroll, and once for any other.
#[inline(always)]
fn with_usual_sizes(shape: Shape, mut work: impl FnMut(Shape)) {
    if (shape.n_answers, shape.n_subtypes) != (shape.n_classes, 1) {
        return work(shape);
    }
    unrolled!(k = shape.n_classes, [2, 3, 4, 5], {
        work(Shape { n_classes: k, n_answers: k, n_subtypes: 1, ..shape });
    });
}

/// A row is a distribution over right, wrong and each external label. Wrong labels are equally
/// likely.
pub(crate) struct EvenErrors {
    per_class: bool,
}

impl EvenErrors {
    pub const PER_CLASS: Self = Self { per_class: true };
    pub const PER_WORKER: Self = Self { per_class: false };

    /// The free parameter behind a cell.
    fn parameter(&self, shape: Shape, class: usize, label: usize) -> usize {
        let outcome = label
            .checked_sub(shape.n_classes)
            .map_or(usize::from(label != class), |external| 2 + external);
        outcome + if self.per_class { class * self.distributions(shape).1 } else { 0 }
    }
}

impl Family for EvenErrors {
    fn sharing(&self) -> Option<Sharing> {
        Some(if self.per_class { Sharing::Errors } else { Sharing::Rows })
    }

    fn distributions(&self, shape: Shape) -> (usize, usize) {
        (if self.per_class { shape.n_classes } else { 1 }, 2 + shape.n_answers - shape.n_classes)
    }

    fn expand(&self, shape: Shape, free: &[f64], block: &mut [f64]) {
        let each_wrong = ((shape.n_classes - 1) as f64).recip();
        for label in 0..shape.n_answers {
            for class in 0..shape.n_classes {
                let share =
                    if label != class && label < shape.n_classes { each_wrong } else { 1.0 };
                block[shape.cell(class, label)] = share * free[self.parameter(shape, class, label)];
            }
        }
    }

    fn collect(&self, shape: Shape, block: &[f64], free: &mut [f64]) {
        free.fill(0.0);
        for label in 0..shape.n_answers {
            for class in 0..shape.n_classes {
                free[self.parameter(shape, class, label)] += block[shape.cell(class, label)];
            }
        }
    }
}
