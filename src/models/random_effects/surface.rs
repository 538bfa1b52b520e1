//! The negative log posterior, and the climb to its optimum.
//!
//! A *point* holds the log odds of the second class, the two slopes, and each worker's two probits.

use super::curves::{self, N_LEVELS};
use super::{Curves, RandomEffects};
use crate::fitting::restarts::{self, Attempt, Best};
use crate::fitting::{
    Climb, Evaluator, Optimization, Options, Problem, Unrestricted, identification, start,
};
use crate::kernel::{self, FLOOR, Kernel, Layout};
use crate::lbfgs::Objective;
use crate::numeric::{elementary, normal, parallel, vector};
use crate::settings::{AddedCounts, Limits};
use crate::{Annotations, Error, Monitor, Parameters, Result, Warning, relabel, text};

const NAME: &str = RandomEffects::NAME;
const LIMITS: Limits = Limits { max_iterations: 2000, tolerance: 1e-13 };
/// The dependence may lie in either class or in both, and each can be an optimum.
const STARTING_SLOPES: [[f64; 2]; 3] = [[0.3, 0.3], [0.3, 1.5], [1.5, 0.3]];
/// Starts keep this far from 0 and 1, where the surface is flat.
const MARGIN: f64 = 0.01;
/// Where a point's probits begin.
const PROBITS: usize = 3;

pub(crate) struct Surface<'a> {
    data: &'a Annotations,
    options: &'a Options,
    layout: Layout,
    prior: AddedCounts,
    fixed_prevalence: Option<Vec<f64>>,
    workloads: Vec<f64>,
    /// Of the slopes' normal prior. It is near 1 unless an item's labels outnumber the items, whose
    /// effects could then stand in for their classes.
    slope_deviation: f64,
    /// Whether it includes the Jacobian from probabilities to the point, as sampling needs.
    is_density: bool,
}

impl<'a> Surface<'a> {
    pub fn new(data: &'a Annotations, options: &'a Options) -> Result<Self> {
        data.require_workers("the random-effects model")?;
        if data.n_classes() != 2 {
            let (n, classes) = (data.n_classes(), text::list(data.classes().iter()));
            let problem =
                format!("the {NAME} model needs two classes, and there are {n} ({classes})");
            return Err(
                Error::unsupported(problem).with_remedy("auto allows for dependence among more")
            );
        }
        let shape = curves::shape(data.n_workers());
        let n_runs = STARTING_SLOPES.len().min(parallel::width());
        kernel::check_memory(NAME, data, shape, n_runs, 2.0 * shape.size())?;
        Ok(Self {
            data,
            options,
            layout: Layout::new(&data.without_external(), shape),
            prior: options.settings.prior.clone().unwrap_or_default().added_counts(data)?,
            fixed_prevalence: options.settings.fixed_prevalence(data)?,
            workloads: data.worker_loads().into_iter().map(|load| load as f64).collect(),
            slope_deviation: (data.n_labels() as f64 / (data.n_copies() as f64).powi(2))
                .hypot(1.0)
                .recip(),
            is_density: false,
        })
    }

    pub fn into_density(self) -> Self {
        Self { is_density: true, ..self }
    }

    pub fn workloads(&self) -> Option<&[f64]> {
        Some(&self.workloads)
    }

    pub fn n_parameters(&self) -> usize {
        usize::from(self.fixed_prevalence.is_none()) + 2 + 2 * self.data.n_active_workers()
    }

    pub fn identification_warning(&self) -> Option<Warning> {
        identification::of_count(NAME, &self.data.classes_only(), self.n_parameters(), false)
    }

    pub fn curves(&self, point: &[f64]) -> Curves {
        let prevalence = match self.fixed_prevalence.as_deref() {
            Some(&[first, second]) => [first, second],
            _ => [-point[0], point[0]].map(elementary::logistic),
        };
        let probits = point[PROBITS..].as_chunks().0.to_vec();
        Curves { prevalence, slopes: [point[1], point[2]], probits }
    }

    /// Whether the workers would look better with the classes in the other order, and nothing pins them.
    pub fn is_switched(&self, curves: &Curves) -> bool {
        self.data.n_gold() == 0
            && self.fixed_prevalence.is_none()
            && relabel::assignment(&curves.averages(), self.workloads())
                .is_ok_and(|repair| !repair.permutation().is_identity())
    }

    pub fn energy(&self) -> Energy<'_> {
        let curvature = vec![1.0; PROBITS + 2 * self.data.n_workers()];
        Energy { surface: self, kernel: Kernel::new(&self.layout), log_likelihood: 0.0, curvature }
    }

    /// The best optimum, with its log-likelihood.
    pub fn summit(&self, monitor: Monitor<'_>) -> Result<Best<(Climb, f64)>> {
        let lbfgs = self
            .options
            .settings
            .lbfgs_or(self.options.settings.limits(LIMITS)?.lbfgs().max_step(1.0));
        let independent = self.independent_fit(monitor)?;
        let attempt = |index: usize| {
            let mut energy = self.energy();
            let mut point = point_near(
                &independent,
                STARTING_SLOPES[index].map(|slope| slope * self.slope_deviation),
            );
            let mut minimum = lbfgs.minimize_monitored(&mut energy, &mut point, monitor)?;
            let curves = self.curves(&point);
            if self.is_switched(&curves) {
                let other = curves.switched();
                point = point_near(&other.averages(), other.slopes);
                minimum = lbfgs.minimize_monitored(&mut energy, &mut point, monitor)?;
            }
            let objective = -energy.evaluate(&point, &mut point.clone());
            let (stop_reason, iterations) = (minimum.stop_reason(), minimum.n_iterations());
            let result =
                (Climb { point, objective, stop_reason, iterations }, energy.log_likelihood);
            Ok(Attempt { result, objective, n_passes: energy.kernel.n_passes })
        };
        let posteriors = |(climb, _): &(Climb, f64)| {
            kernel::posteriors(&self.layout.data, &mut self.curves(&climb.point).to_table())
        };
        // Where the labels cannot choose among optima, the even start favours neither class.
        let n_starts =
            if self.identification_warning().is_some() { 1 } else { STARTING_SLOPES.len() };
        restarts::best_of(n_starts, 2, attempt, posteriors)
    }

    fn independent_fit(&self, monitor: Monitor<'_>) -> Result<Parameters> {
        let optimization = Optimization::new(self.options, monitor)?;
        let room = (1, optimization.n_points());
        let problem = Problem::new(NAME, &Unrestricted::PER_WORKER, self.data, self.options, room)?;
        let (evaluator, first) = (&mut Evaluator::new(&problem), self.options.start(self.data)?);
        let stream = &mut self.options.settings.stream(0);
        let point = start::starting_point(evaluator, &first, optimization, stream)?;
        Ok(problem.parameters(&optimization.run(evaluator, point)?.climb.point))
    }
}

fn point_near(parameters: &Parameters, slopes: [f64; 2]) -> Vec<f64> {
    let second = |row: &[f64]| {
        ((row[1] + FLOOR) / (row[0] + row[1] + 2.0 * FLOOR)).clamp(MARGIN, 1.0 - MARGIN)
    };
    let share = second(&parameters.prevalence);
    let probits =
        parameters.confusion.chunks_exact(parameters.n_answers).map(second).map(normal::quantile);
    [(share / (1.0 - share)).ln(), slopes[0], slopes[1]].into_iter().chain(probits).collect()
}

/// The working memory of one run on a [`Surface`].
pub(crate) struct Energy<'a> {
    surface: &'a Surface<'a>,
    kernel: Kernel,
    log_likelihood: f64,
    /// The information that each entry would have if the items' states were known.
    curvature: Vec<f64>,
}

impl Objective for Energy<'_> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let curves = self.surface.curves(point);
        curves.fill(&mut self.kernel.table);
        self.log_likelihood = self.kernel.pass();
        gradient.fill(0.0);
        self.curvature.fill(1.0);
        let mut log_prior = self.add_prevalence(&curves, point[0], gradient);
        let precision = self.surface.slope_deviation.powi(-2);
        for (class, slope) in curves.slopes.iter().enumerate() {
            log_prior -= precision * slope * slope / 2.0;
            gradient[1 + class] -= precision * slope;
            self.curvature[1 + class] = precision;
            for worker in 0..curves.probits.len() {
                log_prior += self.add_probit(&curves, worker, class, gradient);
            }
        }
        vector::scale(gradient, -1.0);
        -(self.log_likelihood + log_prior)
    }

    fn curvature(&self, diagonal: &mut [f64]) {
        diagonal.copy_from_slice(&self.curvature);
    }
}

impl Energy<'_> {
    /// Adds the prevalence's part of the log posterior's gradient, and returns its log prior.
    fn add_prevalence(&mut self, curves: &Curves, log_odds: f64, gradient: &mut [f64]) -> f64 {
        let Surface { prior, fixed_prevalence, is_density, .. } = self.surface;
        if fixed_prevalence.is_some() {
            // The entry has no effect, and only needs a proper density.
            gradient[0] -= log_odds;
            return -log_odds * log_odds / 2.0;
        }
        let added = [0, 1].map(|class| prior.prevalence[class] + f64::from(*is_density));
        let n_items = self.kernel.counts().states().as_chunks::<N_LEVELS>().0;
        let [first, second] = [0, 1].map(|class| vector::sum(&n_items[class]) + added[class]);
        let [p, q] = curves.prevalence;
        gradient[0] += second * p - first * q;
        self.curvature[0] += (first + second) * p * q;
        added[0] * p.max(FLOOR).ln() + added[1] * q.max(FLOOR).ln()
    }

    /// As [`add_prevalence`](Self::add_prevalence), for one worker's labels in one class.
    fn add_probit(
        &mut self,
        curves: &Curves,
        worker: usize,
        class: usize,
        gradient: &mut [f64],
    ) -> f64 {
        let (probit, slope) = (curves.probits[worker][class], curves.slopes[class]);
        let (stretch, own) = ((1.0 + slope * slope).sqrt(), PROBITS + 2 * worker + class);
        let rows = [0, 1].map(|label| self.kernel.table.shape.row(worker, label));
        let [counts, chances] =
            [self.kernel.counts(), &self.kernel.table].map(|table| rows.map(|row| table.row(row)));
        for index in 0..N_LEVELS {
            let at = |rows: [&[f64]; 2]| rows.map(|row| row[class * N_LEVELS + index]);
            let (score, information) =
                binomial(curves.probit_at(worker, class, index), at(counts), at(chances));
            let along_slope = probit * slope / stretch + curves::level(index);
            for (entry, rate) in [(own, stretch), (1 + class, along_slope)] {
                gradient[entry] += score * rate;
                self.curvature[entry] += information * rate * rate;
            }
        }

        let added = &self.surface.prior.of(worker)[class * self.surface.data.n_answers()..];
        let (added, chances) = ([added[0], added[1]], normal::tails(probit).map(|p| p.max(FLOOR)));
        let (score, information) = binomial(probit, added, chances);
        let jacobian = f64::from(self.surface.is_density);
        gradient[own] += score - jacobian * probit;
        self.curvature[own] += information;
        added[0] * chances[0].ln() + added[1] * chances[1].ln() - jacobian * probit * probit / 2.0
    }
}

/// The score and the information for a probit, from the counts and the chances of the two labels.
fn binomial(probit: f64, counts: [f64; 2], chances: [f64; 2]) -> (f64, f64) {
    let density = normal::density(probit);
    let [down, up] = chances.map(|chance| density / chance);
    (counts[1] * up - counts[0] * down, (counts[0] + counts[1]) * up * down)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::random;
    use crate::settings::Prior;
    use crate::simulate::Simulation;

    #[test]
    fn gradients_match_finite_differences() {
        let crowd = Simulation::new().items(40).workers(6).classes(2).unsure(0.1).crowd().unwrap();
        let (data, _) = crowd.annotations().unwrap();
        let stated = Options::new().prior(Prior::default().accuracy_of("w2", 0.9, 20.0));
        let fixed = Options::new().prevalence([0.3, 0.7]);
        let stream = &mut random::stream(1, 0);
        for options in [&stated, &fixed] {
            let surface = || Surface::new(&data, options).unwrap();
            for surface in [surface(), surface().into_density()] {
                let point: Vec<f64> = (0..15).map(|_| stream.random_range(-1.5..1.5)).collect();
                let (mut energy, mut gradient) = (surface.energy(), point.clone());
                energy.evaluate(&point, &mut gradient);
                for (index, found) in gradient.iter().enumerate() {
                    let [behind, ahead] = [-1e-5, 1e-5].map(|shift| {
                        let mut moved = point.clone();
                        moved[index] += shift;
                        energy.evaluate(&moved, &mut point.clone())
                    });
                    approx::assert_abs_diff_eq!(*found, (ahead - behind) / 2e-5, epsilon = 1e-5);
                }
            }
        }
    }
}
