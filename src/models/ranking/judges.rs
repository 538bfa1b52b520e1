//! Each worker against the ranking.

use super::objective::Point;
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
        let sound = judges.iter().enumerate().filter(|(_, judge)| judge.flags.is_empty());
        let weighed =
            sound.map(|(worker, judge)| (judge.n_comparisons as f64, point.worker(worker).0));
        let (n, total) = weighed.fold((0.0, 0.0), |(n, total), (weight, sharpness)| {
            (n + weight, total + weight * sharpness)
        });
        if n > 0.0 { total / n } else { 1.0 }
    };
    let rough = typical(&judges);
    for judge in &mut judges {
        judge.flags.extend(judge.flag(rough));
    }
    let unit = typical(&judges);
    for judge in &mut judges {
        judge.reliability = (judge.reliability.0 / unit, judge.reliability.1 / unit)
    }
    (judges, unit)
}

impl Judge {
    /// By Newton's method, with the scores held, and a sharpness that may be negative.
    fn new(own: &[Term], point: Point<'_>, redundancy: f64) -> Self {
        const MAX_STEPS: usize = 12;
        let mut sharpness = 0.0;
        let mut bias = 0.0;
        let mut error = 0.0;
        for _ in 0..MAX_STEPS {
            let mut slopes = [VAGUE * (1.0 - sharpness), -VAGUE * bias];
            let mut bends = [VAGUE; 2];
            let mut cross = 0.0;
            for term in own {
                let (slope, bend) = point.slopes(term, (sharpness, bias));
                let d = point.difference(term);
                let side = f64::from(term.side);
                slopes = [slopes[0] + slope * d, slopes[1] + slope * side];
                bends = [bends[0] + bend * d * d, bends[1] + bend * side * side];
                cross += bend * d * side;
            }
            let determinant = bends[0] * bends[1] - cross * cross;
            let step = [
                bends[1] * slopes[0] - cross * slopes[1],
                bends[0] * slopes[1] - cross * slopes[0],
            ]
            .map(|it| (it / determinant).clamp(-2.0, 2.0));
            sharpness += step[0];
            bias += step[1];
            error = (redundancy * bends[1] / determinant).sqrt();
            if step[0].abs() + step[1].abs() < 1e-2 {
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
                point.scores[term.things[0] as usize] > point.scores[term.things[1] as usize]
            }),
            left_share: share(&|term| term.side > 0.0).filter(|_| own[0].side != 0.0),
            reliability: (sharpness, error),
            bias: bias * f64::from(own[0].side.abs()),
            flags: Vec::new(),
        }
    }

    fn flag(&self, typical: f64) -> Option<Flag> {
        let n = self.n_comparisons;
        let (sharpness, error) = self.reliability;
        let accuracy = 100.0 * self.accuracy.filter(|_| n >= MIN_LABELS)?;
        let evidence = format!("agreed with the ranking in {accuracy:.0}% of {n} comparisons");
        match self
            .left_share
            .map(|share| if share > 0.5 { ("first", share) } else { ("second", 1.0 - share) })
        {
            // Where the better thing is mostly on one side, a sound worker is one-sided too.
            Some((side, share))
                if share >= ONE_SIDED
                    && accuracy < 100.0 * SOUND
                    && sharpness - Z * error < typical / 2.0 =>
            {
                Some(Flag::new(
                    FlagKind::Constant,
                    format!("chose the {side} in {:.0}% of {n} comparisons", 100.0 * share),
                ))
            }
            _ if sharpness < -(NEGLIGIBLE * typical).max(3.3 * error) => {
                Some(Flag::new(FlagKind::Adversarial, evidence))
            }
            _ if sharpness < (NEGLIGIBLE * typical).max(Z * error)
                && sharpness + 2.6 * error < typical =>
            {
                Some(Flag::new(FlagKind::Random, evidence))
            }
            _ => None,
        }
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
        (self.reliability.0 - Z * self.reliability.1, self.reliability.0 + Z * self.reliability.1)
    }

    /// The log odds that they choose the first of two equal things, if the sides are known.
    pub fn bias(&self) -> Option<f64> {
        self.left_share.map(|_| self.bias)
    }

    /// What is wrong with them, where the evidence is clear.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }
}
