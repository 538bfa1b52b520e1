//! One point of a forecast: from what a pilot shows, to an accuracy and its range.

use crate::numeric::elementary::{logistic, logit};

/// Keeps log odds finite.
pub(super) const EXTREME: f64 = 1e-3;

/// What public crowds say of forecasts. `examples/replay` derives them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constants {
    /// The log odds grow by this, times the logarithm of what the labels are worth.
    pub growth: f64,
    /// Workers with this redundancy or more are a usual crowd. As theirs falls to 0, a simulation of independent
    /// workers takes over.
    pub redundancy: f64,
    /// The true growth may differ by this, times that logarithm.
    pub growth_reach: f64,
    /// How far the true log odds may lie below and above a fit's own.
    pub reach: [f64; 2],
}

impl Constants {
    /// Those that forecasts use.
    pub const CURRENT: Self =
        Self { growth: 0.6, redundancy: 0.2, growth_reach: 2.0, reach: [1.0, 1.25] };
}

/// Where a pilot stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    /// Of today's accuracy.
    pub log_odds: f64,
    /// How far the truth may lie below and above them, by chance alone.
    pub noise: [f64; 2],
    /// Whether checked items gave them, and not the fit's own confidence.
    pub is_proven: bool,
    /// The accuracy of always naming the commonest class.
    pub floor: f64,
}

/// What a pilot says of one number of labels an item.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    pub(super) anchor: Anchor,
    /// The logarithm of how much more a usual crowd's labels would be worth.
    pub(super) gain: f64,
    /// The growth in a simulation of independent workers, unless they are plainly not.
    pub(super) simulated: Option<f64>,
    pub(super) redundancy: f64,
}

impl Projection {
    /// How far the log odds rise from today's.
    pub fn growth(&self, constants: &Constants) -> f64 {
        let usual = constants.growth * self.gain;
        usual + self.independence(constants) * (self.simulated.unwrap_or(usual) - usual)
    }

    fn independence(&self, constants: &Constants) -> f64 {
        (1.0 - self.redundancy / constants.redundancy).max(0.0)
    }

    /// The accuracy, and the two ends of its range. A pilot can look more or less independent than
    /// it is, so the range takes in both a usual crowd's growth and the simulated one.
    pub fn accuracy(&self, constants: &Constants) -> [f64; 3] {
        let Anchor { log_odds, noise, is_proven, floor } = self.anchor;
        let accuracy = |growth: f64| logistic(log_odds + growth).max(floor);
        let end = |growth: f64, side: usize| {
            let bias = if is_proven { 0.0 } else { constants.reach[side] };
            let reach = noise[side].hypot(bias).hypot(constants.growth_reach * self.gain);
            logistic(logit(accuracy(growth).min(1.0 - EXTREME)) + [-reach, reach][side])
        };
        let usual = constants.growth * self.gain;
        let simulated = self.simulated.unwrap_or(usual);
        let own = self.growth(constants);
        [accuracy(own), end(own.min(usual), 0), end(simulated.max(usual), 1).max(accuracy(own))]
    }
}
