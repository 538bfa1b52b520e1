//! What a worker is expected to be like, before their own labels say otherwise.
//!
//! P(label | class) ∝ exp(skill × (custom − distance) + bias), where the distance is 0 or 1, or the
//! number of steps along a scale. The skill and a bias for each label are the worker's. The custom
//! is the crowd's, and says which classes look alike. So a few labels reveal a spammer or an expert
//! in every class at once, and ordered classes stay where their labels are.

use crate::Annotations;
use crate::numeric::{elementary, simplex, unrolled, vector, vectorized};

/// How far workers are expected to stray from each other and from the plain distances.
#[derive(Clone, Copy)]
pub(super) struct Habits {
    /// The standard deviation of the skills: in multiples of their mean, unless it is learned.
    pub skill: f64,
    /// The standard deviation of the biases.
    pub bias: f64,
    /// The standard deviation of the custom.
    pub custom: f64,
    /// The labels' worth of belief in each row of a worker's expected matrix.
    pub weight: f64,
    /// Whether the first two are only where learning starts.
    pub learns_spread: bool,
    pub learns_prevalence: bool,
}

/// Newton's steps overshoot far from the optimum, so none is longer than this.
const LONGEST_STEP: f64 = 1.0;

/// All matrices here are row-major, classes × labels.
pub(super) struct Population {
    habits: Habits,
    n_classes: usize,
    /// The custom less the distance: what skill multiplies.
    contrast: Vec<f64>,
    custom: Vec<f64>,
    skills: Vec<f64>,
    mean_skill: f64,
    skill_variance: f64,
    biases: Vec<f64>,
    bias_variance: f64,
    /// Each worker's expected matrix.
    pub means: Vec<f64>,
}

impl Population {
    pub fn new(data: &Annotations, habits: Habits) -> Self {
        let (k, n_workers) = (data.n_classes(), data.n_workers());
        let farthest = if data.is_ordinal() { k } else { 1 };
        let distance = |cell: usize| (cell / k).abs_diff(cell % k).min(farthest) as f64;
        let mut population = Self {
            habits,
            n_classes: k,
            contrast: (0..k * k).map(|cell| -distance(cell)).collect(),
            custom: vec![0.0; k * k],
            skills: vec![1.0; n_workers],
            mean_skill: 1.0,
            skill_variance: habits.skill.powi(2),
            biases: vec![0.0; n_workers * k],
            bias_variance: habits.bias.powi(2),
            means: vec![0.0; n_workers * k * k],
        };
        population.set_means();
        population
    }

    /// One Newton step for each part in turn, given each worker's counts.
    pub fn learn(&mut self, counts: &[f64]) {
        // Counts beyond the prior's weight speak for the worker's own matrix, and say no more of
        // how widely workers vary.
        let limit = if self.habits.learns_spread { self.habits.weight } else { f64::INFINITY };
        self.improve_skills(counts, limit);
        self.improve_biases(counts, limit);
        if self.habits.custom > 0.0 {
            self.improve_custom(counts);
            self.set_means();
        }
    }

    pub fn learn_skills(&mut self, counts: &[f64]) {
        self.improve_skills(counts, f64::INFINITY);
    }

    fn set_means(&mut self) {
        unrolled!(k = self.n_classes, [2, 3, 4, 5], {
            let workers = self.skills.iter().zip(self.biases.chunks_exact(k));
            for (matrix, (skill, biases)) in self.means.chunks_exact_mut(k * k).zip(workers) {
                for (row, contrast) in matrix.chunks_exact_mut(k).zip(self.contrast.chunks_exact(k))
                {
                    (0..k).for_each(|label| row[label] = skill * contrast[label] + biases[label]);
                }
            }
        });
        vectorized!(elementary::exp_in_place(&mut self.means));
        simplex::normalize_rows(&mut self.means, self.n_classes);
    }

    /// A row of counts stands for at most `limit` labels.
    fn improve_skills(&mut self, counts: &[f64], limit: f64) {
        let derivatives: Vec<(f64, f64)> = unrolled!(k = self.n_classes, [2, 3, 4, 5], {
            let of_worker = |(counts, means): (&[f64], &[f64])| {
                let (mut slope, mut curvature) = (0.0, 0.0);
                for (row, contrast) in
                    rows(counts, means, k, limit).zip(self.contrast.chunks_exact(k))
                {
                    let (mut expected, mut square) = (0.0, 0.0);
                    for (label, x) in contrast.iter().enumerate() {
                        slope += row.excess(label) * x;
                        expected += row.means[label] * x;
                        square += row.means[label] * x * x;
                    }
                    curvature += row.n_labels * (square - expected * expected).max(0.0);
                }
                (slope, curvature)
            };
            counts.chunks_exact(k * k).zip(self.means.chunks_exact(k * k)).map(of_worker).collect()
        });

        let unit = if self.habits.learns_spread { 1.0 } else { self.mean_skill };
        let precision = (self.skill_variance * unit * unit).recip();
        // The mean of each worker's own best skill, by its precision, with one of 1 thrown in.
        let (mut sum, mut weight) = (1.0, 1.0);
        for (skill, (slope, curvature)) in self.skills.iter().zip(&derivatives) {
            let share = precision / (precision + curvature);
            sum += share * (slope + curvature * skill);
            weight += share * curvature;
        }
        self.mean_skill = (sum / weight).max(0.01);

        let mut squares = 3.0 * self.habits.skill.powi(2);
        for (skill, (slope, curvature)) in self.skills.iter_mut().zip(derivatives) {
            let variance = (curvature + precision).recip();
            *skill += step((slope - precision * (*skill - self.mean_skill)) * variance);
            squares += (*skill - self.mean_skill).powi(2) + variance;
        }
        if self.habits.learns_spread {
            self.skill_variance = squares / (self.skills.len() + 3) as f64;
        }
        self.set_means();
    }

    fn improve_biases(&mut self, counts: &[f64], limit: f64) {
        let precision = self.bias_variance.recip();
        let (mut squares, mut n_determined) = (0.0, 0.0);
        let mut steps = vec![0.0; self.biases.len()];
        unrolled!(k = self.n_classes, [2, 3, 4, 5], {
            let mut curvatures = vec![0.0; k];
            let matrices = counts.chunks_exact(k * k).zip(self.means.chunks_exact(k * k));
            let workers = self.biases.chunks_exact_mut(k).zip(steps.chunks_exact_mut(k));
            for ((counts, means), (biases, slopes)) in matrices.zip(workers) {
                curvatures.fill(precision);
                for row in rows(counts, means, k, limit) {
                    for label in 0..k {
                        slopes[label] += row.excess(label);
                        curvatures[label] += row.n_labels * row.means[label];
                    }
                }
                for ((bias, slope), curvature) in biases.iter_mut().zip(slopes).zip(&curvatures) {
                    *slope = step((*slope - precision * *bias) / curvature);
                    *bias += *slope;
                    squares += *bias * *bias;
                    n_determined += 1.0 - precision / curvature;
                }
            }
        });
        if self.habits.learns_spread {
            // MacKay's update. One bias of each worker is redundant.
            let n_free = n_determined * (1.0 - (self.n_classes as f64).recip());
            self.bias_variance = (squares + self.habits.bias.powi(2)) / (n_free + 1.0);
        }

        vectorized!(elementary::exp_in_place(&mut steps));
        unrolled!(k = self.n_classes, [2, 3, 4, 5], {
            for (matrix, factors) in self.means.chunks_exact_mut(k * k).zip(steps.chunks_exact(k)) {
                matrix.chunks_exact_mut(k).for_each(|row| vector::multiply(row, factors));
            }
        });
        simplex::normalize_rows(&mut self.means, self.n_classes);
    }

    fn improve_custom(&mut self, counts: &[f64]) {
        let precision = self.habits.custom.powi(-2);
        let mut derivatives: Vec<[f64; 2]> =
            self.custom.iter().map(|custom| [-precision * custom, precision]).collect();
        // A busy worker is still one worker.
        let limit = 2.0 * self.habits.weight;
        unrolled!(k = self.n_classes, [2, 3, 4, 5], {
            let matrices = counts.chunks_exact(k * k).zip(self.means.chunks_exact(k * k));
            for ((counts, means), skill) in matrices.zip(&self.skills) {
                for (row, cells) in
                    rows(counts, means, k, limit).zip(derivatives.chunks_exact_mut(k))
                {
                    for (label, [slope, curvature]) in cells.iter_mut().enumerate() {
                        *slope += skill * row.excess(label);
                        *curvature += skill * skill * row.n_labels * row.means[label];
                    }
                }
            }
        });
        let cells = self.custom.iter_mut().zip(&mut self.contrast);
        for ((custom, contrast), [slope, curvature]) in cells.zip(derivatives) {
            // The skills multiply this step, so it is kept shorter.
            let change = step(2.0 * slope / curvature) / 2.0;
            *custom += change;
            *contrast += change;
        }
    }
}

#[inline(always)]
fn step(newton: f64) -> f64 {
    newton.clamp(-LONGEST_STEP, LONGEST_STEP)
}

/// One worker's labels on one class, beside what was expected of them.
struct Row<'a> {
    counts: &'a [f64],
    means: &'a [f64],
    /// What each count is worth, and all of them together.
    discount: f64,
    n_labels: f64,
}

impl Row<'_> {
    #[inline(always)]
    fn excess(&self, label: usize) -> f64 {
        self.discount * self.counts[label] - self.n_labels * self.means[label]
    }
}

#[inline(always)]
fn rows<'a>(
    counts: &'a [f64],
    means: &'a [f64],
    n_classes: usize,
    limit: f64,
) -> impl Iterator<Item = Row<'a>> {
    let per_label = limit.recip();
    counts.chunks_exact(n_classes).zip(means.chunks_exact(n_classes)).map(move |(counts, means)| {
        let total: f64 = counts.iter().sum();
        let discount = (1.0 + total * per_label).recip();
        Row { counts, means, discount, n_labels: discount * total }
    })
}
