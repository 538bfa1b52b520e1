//! The share of some items that have a property, from a random sample and a model's guess at each.
//!
//! This is the survey sampler's regression estimator, or prediction-powered inference (Angelopoulos
//! and others 2023): the sample's share, moved by how the other items' guesses differ from its own.
//! Good guesses narrow the interval, and bad ones cannot bias it.

use statrs::distribution::{ContinuousCDF, DiscreteCDF, Hypergeometric, StudentsT};

/// With fewer checked items than this on one side, the normal approximation covers too little.
const FEW: usize = 3;

/// An estimate of a share, and the range that holds the truth at the audit's level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Interval {
    estimate: f64,
    lower: f64,
    upper: f64,
}

impl Interval {
    /// The best guess.
    pub fn estimate(&self) -> f64 {
        self.estimate
    }

    /// The lower end.
    pub fn lower(&self) -> f64 {
        self.lower
    }

    /// The upper end.
    pub fn upper(&self) -> f64 {
        self.upper
    }

    fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self {
            estimate: change(self.estimate),
            lower: change(self.lower),
            upper: change(self.upper),
        }
    }
}

/// Sums of guesses and outcomes. A *hit* is an item that has the property.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcomes {
    n_checked: usize,
    n_hits: usize,
    guesses: f64,
    squared_guesses: f64,
    guesses_of_hits: f64,
    n_unchecked: usize,
    unchecked_guesses: f64,
    /// Items whose outcome is known, but which are not of the sample.
    n_known: usize,
    n_known_hits: usize,
    /// Added to the variance of the residuals.
    pub extra_variance: f64,
    /// Added to that for the lower end alone, where the sample may flatter the result.
    pub flattery: f64,
}

impl Outcomes {
    #[inline]
    pub fn add(&mut self, guess: f64, is_hit: Option<bool>) {
        let Some(is_hit) = is_hit else {
            self.n_unchecked += 1;
            self.unchecked_guesses += guess;
            return;
        };
        self.n_checked += 1;
        self.n_hits += usize::from(is_hit);
        self.guesses += guess;
        self.squared_guesses += guess * guess;
        self.guesses_of_hits += guess * f64::from(is_hit);
    }

    pub fn add_known(&mut self, is_hit: bool) {
        self.n_known += 1;
        self.n_known_hits += usize::from(is_hit);
    }

    /// The share of hits among all the items, unless there are none.
    pub fn of_all(&self, level: f64) -> Option<Interval> {
        let n_items = (self.n_checked + self.n_known + self.n_unchecked) as f64;
        let n_seen = (self.n_hits + self.n_known_hits) as f64;
        let nothing = Interval { estimate: 0.0, lower: 0.0, upper: 0.0 };
        let rest = self.of_unchecked(level).unwrap_or(nothing);
        (n_items > 0.0)
            .then(|| rest.map(|share| (n_seen + share * self.n_unchecked as f64) / n_items))
    }

    /// The share of hits among the unchecked items, unless there are none.
    pub fn of_unchecked(&self, level: f64) -> Option<Interval> {
        if self.n_unchecked == 0 {
            return None;
        }
        let guessed = self.unchecked_guesses / self.n_unchecked as f64;
        if self.n_checked == 0 {
            return Some(Interval { estimate: guessed, lower: 0.0, upper: 1.0 });
        }
        let n = self.n_checked as f64;
        let mean_guess = self.guesses / n;
        let mean_outcome = self.n_hits as f64 / n;
        let guess_squares = self.squared_guesses - n * mean_guess * mean_guess;
        let products = self.guesses_of_hits - n * mean_guess * mean_outcome;
        // One item that bears the model out is thrown in, for guesses that hardly vary.
        let slope = ((products + 1.0) / (guess_squares + 1.0)).max(0.0);
        let estimate = mean_outcome + slope * (guessed - mean_guess);

        let (lower, upper) = if self.n_hits.min(self.n_checked - self.n_hits) < FEW {
            self.exact(level)
        } else {
            let residual_squares = n * mean_outcome * (1.0 - mean_outcome) - 2.0 * slope * products
                + slope * slope * guess_squares;
            let variance = residual_squares / (n - 2.0) + self.extra_variance;
            let margin = |variance| margin(variance, self.n_checked, self.n_unchecked, level);
            let center = estimate.clamp(0.0, 1.0);
            (
                (center - margin(variance + self.flattery)).max(0.0),
                (center + margin(variance)).min(1.0),
            )
        };
        Some(Interval { estimate: estimate.clamp(lower, upper), lower, upper })
    }

    /// From the sample alone: every number of unchecked hits under which ours is not too unlikely.
    fn exact(&self, level: f64) -> (f64, f64) {
        let n = self.n_checked;
        let n_unchecked = self.n_unchecked;
        let tail = (1.0 - level) / 2.0;
        // Counting the rarer side keeps the sums short.
        let n_rare = self.n_hits.min(n - self.n_hits);
        let at_most =
            |count, n_others| chance_of_at_most(count, n_rare + n_others, n, n + n_unchecked);
        let fewest = n_rare.checked_sub(1).map_or(0, |below| {
            first(n_unchecked, |n_others| 1.0 - at_most(below, n_others) > tail)
        });
        let most = first(n_unchecked, |n_others| at_most(n_rare, n_others + 1) <= tail);
        let [fewest, most] = [fewest, most].map(|count| count as f64 / n_unchecked as f64);
        if n_rare == self.n_hits { (fewest, most) } else { (1.0 - most, 1.0 - fewest) }
    }
}

/// Half an interval's width, for residuals of this variance. Both the sample and the rest are
/// finite, and one more large residual is allowed for, since a few of those make most of the variance.
pub(super) fn margin(variance: f64, n_checked: usize, n_unchecked: usize, level: f64) -> f64 {
    let n = n_checked as f64;
    let quantile = StudentsT::new(0.0, 1.0, (n - 2.0).max(1.0))
        .map_or(f64::INFINITY, |t| t.inverse_cdf((1.0 + level) / 2.0));
    quantile * ((variance.max(0.0) + 1.0 / n) * (1.0 / n + 1.0 / n_unchecked as f64)).sqrt()
}

/// That a sample of `n_drawn` from `n_items` has at most `count` of the `n_marked`.
pub(super) fn chance_of_at_most(
    count: usize,
    n_marked: usize,
    n_drawn: usize,
    n_items: usize,
) -> f64 {
    Hypergeometric::new(n_items as u64, n_marked as u64, n_drawn as u64)
        .map_or(0.0, |distribution| distribution.cdf(count as u64))
}

/// The first number below `end` from which on `holds` does, or else `end`.
fn first(mut end: usize, holds: impl Fn(usize) -> bool) -> usize {
    let mut start = 0;
    while start < end {
        let middle = start.midpoint(end);
        if holds(middle) { end = middle } else { start = middle + 1 }
    }
    start
}
