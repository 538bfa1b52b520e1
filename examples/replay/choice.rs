//! What the studies choose: all together, and with each left out.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::crowds::Crowd;

pub struct Choice<'a, T> {
    of_all: T,
    without: BTreeMap<&'a str, T>,
}

impl<'a, T: Send> Choice<'a, T> {
    /// `choose` is told which crowds it may look at.
    pub fn new(crowds: &'a [Crowd], choose: impl Fn(&dyn Fn(&Crowd) -> bool) -> T + Sync) -> Self {
        let studies: BTreeSet<&str> = crowds.iter().map(|crowd| &*crowd.study).collect();
        let without = |study| (study, choose(&|crowd| crowd.study != study));
        Self { of_all: choose(&|_| true), without: studies.into_par_iter().map(without).collect() }
    }

    pub fn of_all(&self) -> &T {
        &self.of_all
    }

    /// What the studies choose that this crowd is not of.
    pub fn without(&self, crowd: &Crowd) -> &T {
        &self.without[&*crowd.study]
    }
}

/// The first candidate that has the least loss.
pub fn best<T>(candidates: impl IntoIterator<Item = T>, loss: impl Fn(&T) -> f64) -> T {
    let scored = candidates.into_iter().map(|candidate| (loss(&candidate), candidate));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates").1
}
