//! Picks the items to check.

use rand::RngExt;

use super::interval::margin;
use super::{Auditor, open_cases};
use crate::error::at_least_one;
use crate::numeric::{random, simplex, vector};
use crate::{Error, Fit, ItemId, Result, text};

/// A random sample of items to check, and what checking them should buy.
#[derive(Clone, Debug)]
pub struct Draw {
    items: Vec<ItemId>,
    accuracy_margin: f64,
    share_margin: f64,
}

impl Auditor {
    /// Draws `n_items` of the items that have no gold and are not checked yet. A larger draw with the
    /// same seed starts with the same items, and the first few of any draw are a random sample too.
    ///
    /// # Errors
    /// If a setting is not between 0 and 1, or `n_items` is 0 or more than there are.
    pub fn draw(&self, fit: &Fit, n_items: usize, seed: u64) -> Result<Draw> {
        self.validate()?;
        at_least_one("draw", n_items)?;
        let mut cases: Vec<_> = open_cases(fit).collect();
        if n_items > cases.len() {
            let open = text::count(cases.len(), "item");
            return Err(Error::setting(format!(
                "`draw` asks for {n_items} of the {open} that can be checked"
            )));
        }
        // A stream of its own, so that the sample has nothing to do with data simulated from this seed.
        let stream = &mut random::stream(seed, u64::MAX);
        // The first steps of a Fisher-Yates shuffle, so that a larger draw starts with the same items.
        for index in 0..n_items {
            let chosen = stream.random_range(index..cases.len());
            cases.swap(index, chosen);
        }

        let mut of_accuracy = 0.0;
        let mut of_shares = vec![0.0; fit.data().n_classes()];
        for case in &cases {
            of_accuracy += case.confidence() * (1.0 - case.confidence());
            vector::zip_with(&mut of_shares, case.probabilities, |sum, p| sum + p * (1.0 - p));
        }
        let n_checked = fit.data().n_checked() + n_items;
        let n_unchecked = cases.len() - n_items;
        let margin = |variances: f64| match n_unchecked {
            0 => 0.0,
            _ => {
                margin(variances / cases.len() as f64, n_checked, n_unchecked, self.level).min(1.0)
            }
        };
        Ok(Draw {
            items: cases[..n_items].iter().map(|case| ItemId(case.item as u32)).collect(),
            accuracy_margin: margin(of_accuracy),
            share_margin: margin(simplex::max(&of_shares)) * n_unchecked as f64
                / fit.data().n_items() as f64,
        })
    }
}

impl Draw {
    /// The items, in the order drawn.
    pub fn items(&self) -> &[ItemId] {
        &self.items
    }

    /// How far the accuracy's interval should reach on each side, if the fit's confidence is right.
    pub fn accuracy_margin(&self) -> f64 {
        self.accuracy_margin
    }

    /// The same for the class whose share is least sure.
    pub fn share_margin(&self) -> f64 {
        self.share_margin
    }
}
