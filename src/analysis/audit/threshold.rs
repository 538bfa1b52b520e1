//! The lowest confidence above which the error can be guaranteed: learn then test (Angelopoulos and
//! others 2021).
//!
//! Ever larger shares of the most confident items are tested exactly, until one fails. A few early
//! errors would end that at once, so half of the risk is kept for a second start (Wiens's fallback).

use super::Case;
use super::interval::chance_of_at_most;
use crate::numeric::simplex;

const N_LOOKS: usize = 40;
/// The shares of the items at which testing starts, at the latest.
const STARTS: [f64; 2] = [0.25, 0.5];
/// A large sample starts sooner: where it would have this many errors at the largest rate allowed.
const ERRORS_AT_START: f64 = 8.0;

/// A confidence at or above which unchecked items may be accepted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Threshold {
    confidence: f64,
    n_items: usize,
    share: f64,
}

impl Threshold {
    /// The lowest confidence to accept.
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// How many unchecked items it accepts.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// The same, as a share of the unchecked items.
    pub fn share(&self) -> f64 {
        self.share
    }
}

/// The items at or above one confidence.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Look {
    pub confidence: f64,
    pub n_items: usize,
    pub n_checked: usize,
    pub n_wrong: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Looks {
    /// Each holds those before it, and the last holds every item.
    looks: Vec<Look>,
    risk: f64,
    max_error: f64,
}

impl Looks {
    pub fn new(cases: &[Case<'_>], level: f64, max_error: f64) -> Self {
        let mut items: Vec<_> =
            cases.iter().map(|case| (case.confidence(), case.is_right())).collect();
        items.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut looks = Vec::<Look>::new();
        let mut look = Look::default();
        let step = |look: &Look| N_LOOKS * look.n_items / items.len();
        for (index, &(confidence, is_right)) in items.iter().enumerate() {
            look.n_items += 1;
            look.n_checked += usize::from(is_right.is_some());
            look.n_wrong += usize::from(is_right == Some(false));
            let next = items.get(index + 1).map_or(0.0, |&(confidence, _)| confidence);
            if confidence - next > simplex::TIE && step(&look) > looks.last().map_or(0, step) {
                looks.push(Look { confidence: roundest_between(next, confidence), ..look });
            }
        }
        Self { looks, risk: 1.0 - level, max_error }
    }

    pub fn threshold(&self) -> Option<Threshold> {
        let all = self.looks.last()?;
        let look = self.largest_passing(&self.looks)?;
        let n_items = look.n_items - look.n_checked;
        let share = n_items as f64 / (all.n_items - all.n_checked) as f64;
        Some(Threshold { confidence: look.confidence, n_items, share })
    }

    pub fn all(&self) -> &[Look] {
        &self.looks
    }

    pub fn largest_passing(&self, looks: &[Look]) -> Option<Look> {
        let all = looks.last()?;
        let early = ERRORS_AT_START / (self.max_error * all.n_checked as f64);
        let mut starts = [STARTS[0].min(early), STARTS[1]].into_iter().peekable();
        let mut risk = 0.0;
        let mut best = None;
        for look in looks {
            while starts
                .next_if(|start| look.n_items as f64 >= start * all.n_items as f64)
                .is_some()
            {
                risk += self.risk / STARTS.len() as f64;
            }
            // A test that even no error would fail is not made, and so spends nothing.
            if risk == 0.0 || self.p_value(&Look { n_wrong: 0, ..*look }) > risk {
                continue;
            } else if self.p_value(look) <= risk {
                best = Some(*look);
            } else {
                risk = 0.0;
            }
        }
        best
    }

    /// The chance of so few checked errors, if the unchecked items had one more than is allowed.
    fn p_value(&self, look: &Look) -> f64 {
        let n_unchecked = look.n_items - look.n_checked;
        if n_unchecked == 0 || look.n_wrong as f64 > self.max_error * look.n_checked as f64 {
            return 1.0;
        }
        let n_allowed = (self.max_error * n_unchecked as f64 + simplex::TIE) as usize;
        let n_errors = look.n_wrong + n_unchecked.min(n_allowed + 1);
        chance_of_at_most(look.n_wrong, n_errors, look.n_checked, look.n_items)
    }
}

/// A number with few decimals that is above `low` and at most `high`, so that users can type it.
fn roundest_between(low: f64, high: f64) -> f64 {
    let rounded =
        (2..12).map(|decimals| 10.0_f64.powi(decimals)).map(|unit| (high * unit).floor() / unit);
    rounded.into_iter().find(|&value| low < value && value <= high).unwrap_or(high)
}
