//! Every number that `auto` chooses, with its reason.

use super::population::Habits;
use crate::settings::Limits;

pub(super) const LIMITS: Limits = Limits { max_iterations: 500, tolerance: 5e-4 };

// The panels. Real crowds prefer weak priors to a model's own estimate of them, which takes errors
// that workers share for signal.

/// Learns everything from the labels, which is best where workers err independently.
pub(super) const FREE: Habits = Habits {
    skill: 1.0,
    bias: 0.5,
    custom: 0.0,
    weight: 30.0,
    learns_spread: true,
    learns_prevalence: true,
};
/// Learns as much, but partly from the vote, so that shared errors cannot redefine a class.
pub(super) const ANCHORED: Habits = Habits {
    skill: 1.5,
    bias: 1.5,
    custom: 0.25,
    weight: 100.0,
    learns_spread: false,
    learns_prevalence: true,
};
/// Little more than one accuracy a worker, which a handful of items can show.
pub(super) const SIMPLE: Habits = Habits {
    skill: 1.5,
    bias: 0.2,
    custom: 0.0,
    weight: 1e9,
    learns_spread: false,
    learns_prevalence: false,
};
/// The free panel learns skills alone for up to this many rounds. Matrices that start from the vote
/// would otherwise explain the errors on a rare class as items of it.
pub(super) const SKILL_ROUNDS: usize = 30;
/// The vote's share of what the simple panel learns from.
pub(super) const SIMPLE_ANCHOR: f64 = 0.4;

/// The same for the anchored panel: the more errors correlate, the less a fit may stray.
pub(super) fn anchor(correlation: f64) -> f64 {
    0.15 + 0.6 * correlation.abs() / (correlation.abs() + 0.06)
}

// When the free panel is believed.

/// The correlation of errors in a usual crowd, give or take.
pub(super) const USUAL_CORRELATION: (f64, f64) = (0.05, 0.03);
/// A fit to independent workers leaves about this much, since its prior is never exact.
pub(super) const MISFIT: f64 = 0.004;
/// And on one item, this much more, since it is measured on the labels that it was fitted to.
pub(super) const OVERFIT: f64 = 0.1;
/// Independence is rare, so belief grows over these log odds of the evidence for it.
pub(super) const INDEPENDENCE: Ramp = Ramp(0.65, 2.15);
/// The spread of the correlation over the classes, which independent workers do not have.
pub(super) const UNEVEN: Ramp = Ramp(0.015, 0.035);
/// A free panel that gives this share of the probability to other classes than the rest do has
/// explained the correlation away, by redefining the classes.
pub(super) const STRAYING: Ramp = Ramp(0.14, 0.26);
/// That is, unless the labels agree this well with its classes. A very rare class is one that the
/// rest cannot find.
pub(super) const STRONG_CROWD: Ramp = Ramp(0.2, 0.35);
/// A strong crowd whose kappa is this low agrees only by chance, so nearly all items have one class.
/// The other members would take its errors for items of the rest.
pub(super) const KAPPA: Ramp = Ramp(0.035, 0.055);
/// A believed panel's matrices are still estimates, which makes it a little too sure.
pub(super) const FREE_POWER: f64 = 0.92;

// How the members are weighed otherwise. These were fitted to public data, as `docs/accuracy.md`
// describes, and each slope is measured from the usual crowd below.

pub(super) const USUAL_DISAGREEMENT: f64 = 0.1;
/// A pool's breadth is workers ÷ (workers + this), and usually [`USUAL_BREADTH`].
pub(super) const HALF_BREADTH: f64 = 100.0;
pub(super) const USUAL_BREADTH: f64 = 0.3;
/// Scarcity is this ÷ (this + labels). Among few labels, what a model learns is mostly noise.
pub(super) const HALF_SCARCITY: f64 = 400.0;
/// Correlation and disagreement enter as logarithms, with this added since less is mostly noise.
pub(super) const NOISE_FLOOR: f64 = 0.03;

/// One member's part in the blend.
pub(super) struct Voice {
    /// The logarithm of its share, and the slopes of that on log correlation, log breadth and scarcity.
    pub share: [f64; 4],
    /// The logarithm of what its log odds are multiplied by.
    pub volume: f64,
}

/// The free panel counts where errors hardly correlate, and the vote where they do or labels
/// are scarce. The anchored one leads, and yields to the simple one in a broad pool, where each
/// worker has few labels.
pub(super) const VOICES: [Voice; 4] = [
    Voice { share: [-1.45, -1.16, 0.18, 0.0], volume: 1.45 },
    Voice { share: [1.61, 0.09, -0.52, 0.0], volume: -0.84 },
    Voice { share: [-0.2, 0.28, 0.69, 0.0], volume: 0.67 },
    Voice { share: [-0.47, 0.79, -0.35, 1.5], volume: 0.29 },
];
/// The slope of the volume on log breadth: a few workers who label everything share more errors
/// than a large crowd does.
pub(super) const PER_BREADTH: f64 = 0.13;
/// The slope of the volume on ½ − 2 ÷ classes: with more classes, agreement is less often chance.
pub(super) const PER_CLASSES: f64 = 0.87;
/// The power of the prevalence that is put back, since discounting the labels discounts it too.
/// Scarcity takes it away again.
pub(super) const PREVALENCE_POWER: f64 = 0.3;
/// See [`Temper`](crate::fit::Temper).
pub(super) const SATURATION: f64 = 0.078;
/// An average is less sure than its members, so a power sharpens it. This is its logarithm, and the
/// slope of that on log disagreement.
pub(super) const SHARPNESS: (f64, f64) = (0.54, -0.16);

// Rules.

/// The share of the labels that come from workers with only one label to give.
pub(super) const RULES: Ramp = Ramp(0.35, 0.7);
/// A rule is expected to fire for cause this often, with this many labels' worth of belief.
pub(super) const RULE_PRECISION: (f64, f64) = (0.5, 5.0);
/// A rule that fires on as many items as a class has loses this much of its credit.
pub(super) const RULE_COVERAGE: f64 = 0.5;
/// The two above rank the rules well but are too cautious, so their log odds are multiplied by this.
pub(super) const RULE_VOLUME: f64 = 3.4;

// Cost. Matrices give way to one weight a worker where they would be large and mostly empty.

pub(super) const CLASSES: Ramp = Ramp(48.0, 96.0);
/// Values in the matrices for each label. Fewer labels count as [`FEW_LABELS`].
pub(super) const VALUES_PER_LABEL: Ramp = Ramp(16.0, 32.0);
pub(super) const FEW_LABELS: f64 = 62_500.0;
/// From this many workers with a single label, they share one matrix.
pub(super) const MANY_PASSERS_BY: usize = 1000;
/// Correlation and disagreement are measured on at most this many probabilities.
pub(super) const SAMPLE_VALUES: usize = 400_000;

/// Gold that was chosen for being doubtful or wrong misleads about the workers. So a panel keeps this
/// share of what it found without gold, unless the gold overturns that.
pub(super) const GOLD_DOUBT: f64 = 0.4;
/// The labels' worth of belief that a row of a worker's reported matrix is like the crowd's.
pub(super) const REPORT_WEIGHT: f64 = 2.0;

// Warnings. Each is about where the answer on public data starts to be worse than the vote's.

/// The share of unanimous items that are given another class.
pub(super) const OVERRULED_UNANIMOUS: f64 = 0.02;
/// The share of all items that are, against a clear vote, where errors correlate as usual.
pub(super) const OVERRULED: f64 = 0.1;
/// The share of the items by which the classes differ from those of the vote.
pub(super) const SHIFTED: f64 = 0.15;
/// The share of the probability on which two panels differ, likewise.
pub(super) const DISAGREEING: f64 = 0.2;

/// A change from 0 at the first value to 1 at the second, so that no one label can switch it.
#[derive(Clone, Copy)]
pub(super) struct Ramp(f64, f64);

impl Ramp {
    pub fn at(self, value: f64) -> f64 {
        ((value - self.0) / (self.1 - self.0)).clamp(0.0, 1.0)
    }
}
