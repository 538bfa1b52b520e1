//! Takes one starting point to an optimum with its classes in order.

use super::{Evaluator, LogPosterior, em, repair, restarts, roots};
use crate::fitting::Options;
use crate::lbfgs::Lbfgs;
use crate::relabel::{Method, Permutation};
use crate::settings::{Limits, Optimizer};
use crate::{Monitor, Result, StopReason, Warning};

const LIMITS: Limits = Limits { max_iterations: 2000, tolerance: 1e-13 };

/// With this many classes, labels seldom agree by chance, and so leave little doubt of an item's class. EM then often ends in a few steps,
/// each of which costs far less than one of L-BFGS on such large matrices.
pub(super) const MANY_CLASSES: usize = 24;
/// If it has not after this many, L-BFGS takes over.
const EM_STEPS: usize = 30;

/// Where an optimiser ended.
pub(crate) struct Climb {
    pub point: Vec<f64>,
    pub objective: f64,
    pub stop_reason: StopReason,
    pub iterations: usize,
}

/// A climb with its classes in order.
pub(crate) struct Repaired {
    pub climb: Climb,
    pub log_likelihood: f64,
    pub doubt: Option<Warning>,
    /// `None` if no repair was asked for.
    pub permutation: Option<Permutation>,
}

#[derive(Clone, Copy)]
pub(crate) struct Optimization<'a> {
    pub options: &'a Options,
    optimizer: Optimizer,
    limits: Limits,
    monitor: Monitor<'a>,
}

impl<'a> Optimization<'a> {
    pub fn new(options: &'a Options, monitor: Monitor<'a>) -> Result<Self> {
        let optimizer = options.settings.chosen_optimizer()?;
        Ok(Self { options, optimizer, limits: options.settings.limits(LIMITS)?, monitor })
    }

    /// How many vectors as long as a point a run holds.
    pub fn n_points(self) -> usize {
        let of_hops = 2 * usize::from(self.options.settings.hops.is_some());
        match self.optimizer {
            Optimizer::Lbfgs => {
                of_hops + 13 + 2 * (self.options.settings.lbfgs_or(Lbfgs::new()).n_remembered() + 1)
            }
            Optimizer::Em => of_hops + 6,
        }
    }

    pub fn run(self, evaluator: &mut Evaluator<'_>, point: Vec<f64>) -> Result<Repaired> {
        let problem = evaluator.problem;
        let climb = self.climb(evaluator, point)?;
        let mut run = Repaired {
            climb,
            log_likelihood: evaluator.log_likelihood,
            doubt: None,
            permutation: None,
        };
        let Some(method) = self.options.settings.relabel_method() else { return Ok(run) };
        if method == Method::Assignment {
            run = self.repair_groups(evaluator, run)?;
        }
        let choose = |evaluator: &Evaluator<'_>, point: &[f64]| {
            repair::choose(method, evaluator.kernel.counts(), || problem.parameters(point))
        };

        let (permutation, doubt) = choose(evaluator, &run.climb.point);
        run.permutation = Some(Permutation::identity(problem.shape().n_classes));
        if permutation.is_identity() {
            run.doubt = doubt;
        } else if problem.is_symmetric {
            let (prevalence, rows) = run.climb.point.split_at_mut(problem.shape().n_classes);
            permutation.move_rows(prevalence, 1);
            permutation.move_rows(rows, problem.shape().n_answers);
            run.doubt = doubt;
            run.permutation = Some(permutation);
        } else {
            // The permuted point is no copy here, only a new start that has to prove itself.
            let point =
                problem.maximize(&repair::permuted(evaluator.kernel.counts(), &permutation));
            let refit = self.climb(evaluator, point)?;
            if refit.objective > run.climb.objective
                || restarts::equally_good(refit.objective, run.climb.objective)
            {
                let doubt = choose(evaluator, &refit.point).1;
                run = Repaired {
                    climb: refit,
                    log_likelihood: evaluator.log_likelihood,
                    doubt,
                    permutation: Some(permutation),
                };
            } else if method == Method::Assignment {
                run.doubt = Some(repair::overruled(&permutation));
            }
        }
        if run.doubt.is_some() && !problem.data().can_doubt_order() {
            run.doubt = None;
        }
        Ok(run)
    }

    /// Leaves the evaluator at the result.
    fn repair_groups(self, evaluator: &mut Evaluator<'_>, run: Repaired) -> Result<Repaired> {
        let problem = evaluator.problem;
        if problem.shape().n_matrices <= 1 {
            return Ok(run);
        }
        let groups = problem.data().groups_without_gold();
        let Some(moved) = repair::permuted_by_group(evaluator.kernel.counts(), &groups) else {
            return Ok(run);
        };
        let climb = self.climb(evaluator, problem.maximize(&moved))?;
        // A switched group may suit a learned prevalence better by chance, so the objective has a
        // say only under a fixed one.
        if problem.fixed_prevalence.is_none() || climb.objective > run.climb.objective {
            return Ok(Repaired {
                climb,
                log_likelihood: evaluator.log_likelihood,
                doubt: None,
                permutation: None,
            });
        }
        evaluator.evaluate(&run.climb.point);
        Ok(run)
    }

    pub(super) fn climb(self, evaluator: &mut Evaluator<'_>, point: Vec<f64>) -> Result<Climb> {
        let n_classes = evaluator.problem.shape().n_classes;
        self.ascend(evaluator, point, n_classes)
    }

    /// Leaves `posterior` at the result.
    pub(super) fn ascend(
        self,
        posterior: &mut impl LogPosterior,
        point: Vec<f64>,
        n_classes: usize,
    ) -> Result<Climb> {
        let Self { limits, monitor, .. } = self;
        let settings = &self.options.settings;
        // With one class nothing is hidden, and one step of EM is exact.
        if self.optimizer == Optimizer::Em || n_classes == 1 {
            return em::climb(posterior, point, limits, monitor);
        }
        let is_asked_for = settings.optimizer.is_some() || settings.lbfgs.is_some();
        if is_asked_for || n_classes < MANY_CLASSES {
            return roots::climb(posterior, point, settings.lbfgs_or(limits.lbfgs()), monitor);
        }
        let (limit, at_most) =
            (limits.max_iterations, |max_iterations| Limits { max_iterations, ..limits });
        let first = monitor.part(0, limit, |monitor| {
            em::climb(posterior, point, at_most(limit.min(EM_STEPS)), monitor)
        })?;
        if first.stop_reason.is_converged() || first.iterations == limit {
            return Ok(first);
        }
        let lbfgs = at_most(limit - first.iterations).lbfgs();
        let rest = monitor.part(first.iterations, limit, |monitor| {
            roots::climb(posterior, first.point, lbfgs, monitor)
        })?;
        Ok(Climb { iterations: first.iterations + rest.iterations, ..rest })
    }
}
