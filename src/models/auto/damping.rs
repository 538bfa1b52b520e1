//! On a few items EM can swing between two states for ever. Shorter steps find the fixed point between them.

use super::expectation::Counts;
use crate::numeric::vector;

/// Most fits end sooner than this, and take only whole steps.
const UNDAMPED_ROUNDS: usize = 50;
/// A step that turns back halves the steps, and one that goes on lengthens them by this.
const RECOVERY: f64 = 1.2;

pub(super) struct Damping {
    last_step: Vec<f64>,
    /// How much of each step is taken.
    share: f64,
}

impl Damping {
    pub fn new() -> Self {
        Self { last_step: Vec::new(), share: 1.0 }
    }

    /// Draws `next` back towards `last`.
    pub fn apply(&mut self, round: usize, last: &Counts, next: &mut Counts) {
        if round < UNDAMPED_ROUNDS {
            return;
        }
        let step =
            Vec::from_iter(next.known.iter().zip(&last.known).map(|(next, last)| next - last));
        let turns_back = !self.last_step.is_empty() && vector::dot(&step, &self.last_step) < 0.0;
        self.share =
            if turns_back { self.share / 2.0 } else { f64::min(self.share * RECOVERY, 1.0) };
        self.last_step = step;

        let shortened = |next: f64, last: f64| next + (1.0 - self.share) * (last - next);
        vector::zip_with(&mut next.classes, &last.classes, shortened);
        vector::zip_with(&mut next.known, &last.known, shortened);
        next.distance = shortened(next.distance, last.distance);
    }
}
