//! Each worker against the ranking.

use super::point::{Derivatives, Point, WorkerEffects};
use super::terms::{Term, Terms};
use crate::fit::{Flag, FlagKind, MIN_LABELS};

const Z: f64 = 1.96;
/// A sharpness that is this share of a typical one is worth next to nothing.
const NEGLIGIBLE: f64 = 0.2;
const ONE_SIDED: f64 = 0.95;
const SOUND: f64 = 0.8;
/// The precision of a prior that only keeps a worker's own fit finite.
const VAGUE: f64 = 0.25;

/// What a [`Ranking`](super::Ranking) says about one worker.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Judge {
    pub(crate) n_comparisons: usize,
    pub(crate) accuracy: Option<f64>,
    pub(crate) left_share: Option<f64>,
    /// With its standard error.
    pub(crate) reliability: (f64, f64),
    pub(crate) bias: f64,
    pub(crate) flags: Vec<Flag>,
}

/// The judges, and the sharpness of a typical sound one, which is the unit of the scores.
pub(super) fn of(terms: &Terms, point: Point<'_>, redundancies: &[f64]) -> (Vec<Judge>, f64) {
    let workers = terms.by_worker().filter(|&(worker, _)| worker < terms.n_workers);
    let mut judges: Vec<Judge> =
        workers.map(|(worker, own)| Judge::new(own, point, redundancies[worker])).collect();
    let typical = |judges: &[Judge]| {
        let mut n = 0.0;
        let mut total = 0.0;
        for (worker, judge) in judges.iter().enumerate() {
            if judge.flags.is_empty() {
                n += judge.n_comparisons as f64;
                total += judge.n_comparisons as f64 * point.worker(worker).sharpness;
            }
        }
        if n > 0.0 { total / n } else { 1.0 }
    };
    // Flags need a typical sharpness, which is then measured again without the flagged workers.
    let rough = typical(&judges);
    for judge in &mut judges {
        judge.flags.extend(judge.flag(rough));
    }
    let unit = typical(&judges);
    for judge in &mut judges {
        let (sharpness, error) = judge.reliability;
        judge.reliability = (sharpness / unit, error / unit);
    }
    (judges, unit)
}

impl Judge {
    /// By Newton's method, with the scores held, and a sharpness that may be negative.
    fn new(own: &[Term], point: Point<'_>, redundancy: f64) -> Self {
        const MAX_STEPS: usize = 12;
        let mut effects = WorkerEffects { sharpness: 0.0, bias: 0.0 };
        let mut error = 0.0;
        for _ in 0..MAX_STEPS {
            // The prior is centred on a sharpness of 1 and no bias.
            let mut sharpness =
                Derivatives { slope: VAGUE * (1.0 - effects.sharpness), curvature: VAGUE };
            let mut bias = Derivatives { slope: -VAGUE * effects.bias, curvature: VAGUE };
            let mut cross = 0.0;
            for term in own {
                let odds = point.derivatives(term, effects);
                let difference = point.difference(term);
                let side = f64::from(term.side);
                sharpness.add(odds, difference);
                bias.add(odds, side);
                cross += odds.curvature * difference * side;
            }
            // Cramer's rule, with a limit on each step.
            let determinant = sharpness.curvature * bias.curvature - cross * cross;
            let step = |numerator: f64| (numerator / determinant).clamp(-2.0, 2.0);
            let sharpness_step = step(bias.curvature * sharpness.slope - cross * bias.slope);
            let bias_step = step(sharpness.curvature * bias.slope - cross * sharpness.slope);
            effects.sharpness += sharpness_step;
            effects.bias += bias_step;
            error = (redundancy * bias.curvature / determinant).sqrt();
            if sharpness_step.abs() + bias_step.abs() < 1e-2 {
                break;
            }
        }
        let wins = || own.iter().filter(|term| term.margin < 0.0);
        let n_wins = wins().map(Term::count).sum::<f64>();
        let share = |holds: &dyn Fn(&Term) -> bool| {
            (n_wins > 0.0)
                .then(|| wins().filter(|term| holds(term)).map(Term::count).sum::<f64>() / n_wins)
        };
        Self {
            n_comparisons: own.iter().map(Term::count).sum::<f64>().round() as usize,
            accuracy: share(&|term| {
                let [winner, loser] = term.ends();
                point.scores[winner] > point.scores[loser]
            }),
            left_share: if own[0].side == 0.0 { None } else { share(&|term| term.side > 0.0) },
            reliability: (effects.sharpness, error),
            bias: effects.bias * f64::from(own[0].side.abs()),
            flags: Vec::new(),
        }
    }

    fn flag(&self, typical: f64) -> Option<Flag> {
        let n = self.n_comparisons;
        if n < MIN_LABELS {
            return None;
        }
        let (sharpness, error) = self.reliability;
        let accuracy = 100.0 * self.accuracy?;
        if let Some(left) = self.left_share {
            let (side, share) = if left > 0.5 { ("first", left) } else { ("second", 1.0 - left) };
            // Where the better thing is mostly on one side, a sound worker is one-sided too.
            let is_poor = accuracy < 100.0 * SOUND && sharpness - Z * error < typical / 2.0;
            if share >= ONE_SIDED && is_poor {
                let percent = 100.0 * share;
                let evidence = format!("chose the {side} in {percent:.0}% of {n} comparisons");
                return Some(Flag::new(FlagKind::Constant, evidence));
            }
        }
        let negligible = NEGLIGIBLE * typical;
        let kind = if sharpness < -negligible.max(3.3 * error) {
            FlagKind::Adversarial
        } else if sharpness < negligible.max(Z * error) && sharpness + 2.6 * error < typical {
            FlagKind::Random
        } else {
            return None;
        };
        let evidence = format!("agreed with the ranking in {accuracy:.0}% of {n} comparisons");
        Some(Flag::new(kind, evidence))
    }

    /// How many comparisons they made.
    pub fn n_comparisons(&self) -> usize {
        self.n_comparisons
    }

    /// The share of their winners that rank above their losers.
    pub fn accuracy(&self) -> Option<f64> {
        self.accuracy
    }

    /// How sharply they tell things apart: 1 for a typical sound worker, and 0 at random.
    pub fn reliability(&self) -> f64 {
        self.reliability.0
    }

    /// A 95% interval for that.
    pub fn reliability_interval(&self) -> (f64, f64) {
        let (estimate, error) = self.reliability;
        (estimate - Z * error, estimate + Z * error)
    }

    /// The log odds that they choose the first of two equal things, if the sides are known.
    pub fn bias(&self) -> Option<f64> {
        self.left_share.map(|_| self.bias)
    }

    /// What is wrong with them, where the evidence is clear.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }

    /// Flagged workers come first, and each group goes from the least reliable.
    pub(crate) fn concern(&self, other: &Self) -> std::cmp::Ordering {
        let by_flags = self.flags.is_empty().cmp(&other.flags.is_empty());
        by_flags.then(self.reliability().total_cmp(&other.reliability()))
    }
}
