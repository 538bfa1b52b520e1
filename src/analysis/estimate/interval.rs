//! An interval for a mean of outcomes between 0 and 1, from a few checked items and a guess at every item.
//!
//! It is Wilson's score interval, made to work with guesses. A few checked items may show no error by luck, so their
//! variance cannot be trusted alone. A higher mean is tested under the variance that there would be, had just enough
//! of the items been turned to 1 to give it; and a lower one likewise. With no guesses, that is Wilson's exactly.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::numeric::normal;

const N_HALVINGS: usize = 40;
/// How far a forecast may shift the risk from one end to the other, in standard errors. More would gain little, and
/// would stretch the interval of a group that defies its forecast.
const MOST_LEAN: f64 = 1.0;

/// What is expected of a mean, from anything but its own checked items.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forecast {
    pub mean: f64,
    pub variance: f64,
}

/// An estimate that the guesses cannot bias, and what its error may be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Doubt {
    pub center: f64,
    /// As the sample shows it.
    pub variance: f64,
    /// How many degrees of freedom that has, where it comes from clusters.
    pub freedom: Option<usize>,
    /// The estimate's variance for each unit of variance among the items.
    pub factor: f64,
    /// Among the items.
    pub guess_variance: f64,
}

impl Doubt {
    /// For a mean that is known, or of which nothing is.
    pub fn plain(center: f64, variance: f64) -> Self {
        Self { center, variance, freedom: None, factor: 0.0, guess_variance: 0.0 }
    }

    /// Every mean that a test at this level does not reject.
    ///
    /// With a forecast, each test spends more of its risk on the side where the estimate is expected, which narrows the
    /// interval for usual groups, and holds for all (Yu and Hoff 2018; the p-value is that of Hoff 2022).
    pub fn interval(&self, level: f64, forecast: Option<Forecast>) -> (f64, f64) {
        let variance =
            self.variance * self.freedom.map_or(1.0, |it| student_ratio(it, level).powi(2));
        if variance == f64::INFINITY {
            return (0.0, 1.0);
        }
        let end = |extreme: f64| {
            let reach = extreme - self.center;
            let is_accepted = |turned: f64| {
                let added = turned * (self.guess_variance + (1.0 - turned) * reach * reach);
                let error = ((1.0 - turned) * variance + self.factor * added).sqrt();
                let (mean, score) = (self.center + turned * reach, -turned * reach / error);
                let lean = forecast.map_or(0.0, |it| {
                    2.0 * (it.mean - mean) * error / it.variance.max(f64::MIN_POSITIVE)
                });
                let below = |x: f64| normal::tails(x)[1];
                (below(score + lean.clamp(-MOST_LEAN, MOST_LEAN)) - below(-score)).abs() < level
            };
            let (mut inside, mut outside) = (0.0_f64, 1.0);
            if is_accepted(outside) {
                return extreme;
            }
            for _ in 0..N_HALVINGS {
                let middle = inside.midpoint(outside);
                if is_accepted(middle) { inside = middle } else { outside = middle }
            }
            self.center + inside * reach
        };
        (end(0.0), end(1.0))
    }
}

/// How much wider an interval must be because its variance is itself estimated.
fn student_ratio(freedom: usize, level: f64) -> f64 {
    let share = (1.0 + level) / 2.0;
    StudentsT::new(0.0, 1.0, freedom as f64)
        .map_or(1.0, |t| t.inverse_cdf(share) / normal::quantile(share))
}

/// Half the width of the interval for a share of a half, with no guesses.
pub(in crate::analysis) fn widest_margin(n_checked: f64, n_items: usize, level: f64) -> f64 {
    let factor = finite_factor(n_checked, n_items);
    0.5 - Doubt { factor, ..Doubt::plain(0.5, factor / 4.0) }.interval(level, None).0
}

/// The variance of a sample's mean for each unit of variance among the items, if it is drawn without replacement.
pub(super) fn finite_factor(n_checked: f64, n_items: usize) -> f64 {
    (n_items as f64 - n_checked).max(0.0) / (n_checked * (n_items.max(2) - 1) as f64)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::Doubt;

    #[test]
    fn without_guesses_it_is_wilson_s() {
        // Newcombe 1998, table I, method 3.
        for (n_hits, n, lower, upper) in
            [(81.0, 263.0, 0.2553, 0.3662), (0.0, 20.0, 0.0, 0.1611), (1.0, 29.0, 0.0061, 0.1718)]
        {
            let share = n_hits / n;
            let found = Doubt { factor: 1.0 / n, ..Doubt::plain(share, share * (1.0 - share) / n) }
                .interval(0.95, None);
            assert_abs_diff_eq!([found.0, found.1][..], [lower, upper][..], epsilon = 1e-4);
        }
    }
}
