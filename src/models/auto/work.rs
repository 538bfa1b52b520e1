//! The limits on fitting the members, and what that took.

use crate::settings::Limits;
use crate::{Monitor, StopReason};

pub(super) struct Work<'a> {
    pub limits: Limits,
    pub monitor: Monitor<'a>,
    /// The first reason that is not convergence, if there is one.
    pub stop_reason: StopReason,
    /// The most that any member took.
    pub iterations: usize,
    pub passes: usize,
}

impl<'a> Work<'a> {
    pub fn new(limits: Limits, monitor: Monitor<'a>) -> Self {
        Self { limits, monitor, stop_reason: StopReason::Parameters, iterations: 0, passes: 2 }
    }

    pub fn record(&mut self, (reason, rounds): (StopReason, usize)) {
        if self.stop_reason.is_converged() {
            self.stop_reason = reason;
        }
        self.iterations = self.iterations.max(rounds);
        self.passes += rounds;
    }
}
