//! Picks the items to check.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::interval::margin;
use super::{Auditor, Case, open_cases};
use crate::analysis::estimate;
use crate::data::groups::Groups;
use crate::data::weights;
use crate::error::at_least_one;
use crate::numeric::{random, simplex, vector};
use crate::{Error, Fit, ItemId, Result, text};

/// A random sample of items to check, and what checking them should buy.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Draw {
    items: Vec<ItemId>,
    weights: Option<Vec<f64>>,
    accuracy_margin: f64,
    share_margin: f64,
    group_margin: Option<f64>,
}

impl Auditor {
    /// Draws `n_items` of the items that have no gold and are not checked yet. A larger draw with the
    /// same seed starts with the same items, and the first few of any draw are a random sample too.
    ///
    /// # Errors
    /// If a setting is not between 0 and 1, or `n_items` is 0 or more than there are.
    pub fn draw(&self, fit: &Fit, n_items: usize, seed: u64) -> Result<Draw> {
        let mut cases = self.drawable(fit, n_items)?;
        let stream = &mut stream(seed);
        // The first steps of a Fisher-Yates shuffle, so that a larger draw starts with the same items.
        for index in 0..n_items {
            let chosen = stream.random_range(index..cases.len());
            cases.swap(index, chosen);
        }
        let items = cases[..n_items].iter().map(|case| ItemId(case.item as u32)).collect();
        Ok(self.foresee(fit, &cases, items, n_items))
    }

    /// Draws as many items from each group as from any other, or all of a group that has fewer. The groups are those
    /// of these columns of the [items' data](crate::ItemData). Give the checked items their
    /// [weights](Draw::weights).
    ///
    /// # Errors
    /// As [`draw`](Self::draw), or if an item has no cell in one of the columns.
    pub fn draw_by(
        &self,
        fit: &Fit,
        n_items: usize,
        columns: impl IntoIterator<Item = impl Into<String>>,
        seed: u64,
    ) -> Result<Draw> {
        let (data, cases) = (fit.data(), self.drawable(fit, n_items)?);
        let groups = Groups::new(data, &Vec::from_iter(columns.into_iter().map(Into::into)))?;
        let open = |items: &Vec<u32>| {
            Vec::from_iter(items.iter().copied().filter(|&it| data.is_open(it as usize)))
        };
        let open = Vec::from_iter(groups.items.iter().map(open));
        let quota = quota(open.iter().map(Vec::len).collect(), n_items);
        // The number of items that each drawn one stands for, as a multiple of that in a plain sample.
        let weight =
            |size: usize| (size as f64 / quota).max(1.0) * n_items as f64 / cases.len() as f64;

        // The groups take turns, and a random few get the last turn.
        let (stream, mut turns) = (&mut stream(seed), Vec::new());
        for (group, mut items) in open.iter().cloned().enumerate() {
            let (drawn, _) = items.partial_shuffle(stream, quota.ceil() as usize);
            turns.extend(drawn.iter().enumerate().map(|(turn, &item)| (turn, group, item)));
        }
        turns.shuffle(stream);
        turns.sort_by_key(|&(turn, ..)| turn);
        turns.truncate(n_items);

        let weights = Vec::from_iter(turns.iter().map(|&(_, group, _)| weight(open[group].len())));
        let shares = weights::of_unchecked(&weights, cases.len());
        let n_representative = (vector::sum(&shares) / simplex::max(&shares)).round() as usize;
        let n_checks = |(all, open): (&Vec<u32>, &Vec<u32>)| {
            let n_earlier = all.iter().filter(|&&it| !data.is_open(it as usize)).count();
            (n_earlier as f64 + quota.floor().min(open.len() as f64), all.len())
        };
        let margins = groups.items.iter().zip(&open).map(n_checks);
        let group_margin =
            margins.map(|(n, size)| estimate::widest_margin(n, size, self.level)).reduce(f64::max);
        let items = turns.into_iter().map(|(.., item)| ItemId(item)).collect();
        Ok(Draw {
            weights: Some(weights),
            group_margin,
            ..self.foresee(fit, &cases, items, n_representative)
        })
    }

    fn drawable<'a>(&self, fit: &'a Fit, n_items: usize) -> Result<Vec<Case<'a>>> {
        self.validate()?;
        at_least_one("draw", n_items)?;
        let cases: Vec<_> = open_cases(fit).collect();
        if n_items > cases.len() {
            let open = text::count(cases.len(), "item");
            return Err(Error::setting(format!(
                "`draw` asks for {n_items} of the {open} that can be checked"
            )));
        }
        Ok(cases)
    }

    /// `n_representative` of the `items` will speak for all the `cases`.
    fn foresee(
        &self,
        fit: &Fit,
        cases: &[Case<'_>],
        items: Vec<ItemId>,
        n_representative: usize,
    ) -> Draw {
        let mut of_accuracy = 0.0;
        let mut of_shares = vec![0.0; fit.data().n_classes()];
        for case in cases {
            of_accuracy += case.confidence() * (1.0 - case.confidence());
            vector::zip_with(&mut of_shares, case.probabilities, |sum, p| sum + p * (1.0 - p));
        }
        let n_checked = fit.data().n_representative() + n_representative;
        let n_unchecked = cases.len() - items.len();
        let margin = |variances: f64| match n_unchecked {
            0 => 0.0,
            _ => {
                margin(variances / cases.len() as f64, n_checked, n_unchecked, self.level).min(1.0)
            }
        };
        Draw {
            items,
            weights: None,
            accuracy_margin: margin(of_accuracy),
            share_margin: margin(simplex::max(&of_shares)) * n_unchecked as f64
                / fit.data().n_items() as f64,
            group_margin: None,
        }
    }
}

/// A stream of its own, so that the sample has nothing to do with data simulated from this seed.
fn stream(seed: u64) -> random::Stream {
    random::stream(seed, u64::MAX)
}

/// How many items each group gives on average, if those that have fewer give all theirs.
fn quota(mut sizes: Vec<usize>, mut n_items: usize) -> f64 {
    sizes.sort_unstable();
    let mut n_groups = sizes.len();
    for size in sizes {
        if size * n_groups >= n_items {
            break;
        }
        (n_items, n_groups) = (n_items - size, n_groups - 1);
    }
    n_items as f64 / n_groups as f64
}

impl Draw {
    /// The items, in the order drawn.
    pub fn items(&self) -> &[ItemId] {
        &self.items
    }

    /// If the draw was by groups, each item's sampling weight, for [`Truth::from_weighted`](crate::Truth::from_weighted).
    /// An item of a plain draw has the weight 1, so the two kinds can be joined.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// How far the accuracy's interval should reach on each side, if the fit's confidence is right.
    pub fn accuracy_margin(&self) -> f64 {
        self.accuracy_margin
    }

    /// The same for the class whose share is least sure.
    pub fn share_margin(&self) -> f64 {
        self.share_margin
    }

    /// If the draw was by groups, how far the interval of a group's [rate](crate::estimate) should reach on each side,
    /// for a rate of a half and judges who do not help.
    pub fn group_margin(&self) -> Option<f64> {
        self.group_margin
    }
}
