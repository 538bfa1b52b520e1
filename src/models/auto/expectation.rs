//! The E-step: from the workers' odds to each item's posterior, and on to expected counts.
//!
//! Where a matrix for each worker is affordable, the kernel's pass does it. Otherwise the items are
//! scored one by one, at a cost that does not grow with workers × classes². Both give the same counts.

use std::ops::Range;

use super::design::Design;
use crate::Result;
use crate::fitting::Start;
use crate::kernel::{self, Counted, Kernel, Layout, Mace, Shape, StateTable};
use crate::numeric::{vector, vectorized};

/// The kernel's tables may have this many values for each vote.
const VALUES_PER_VOTE: f64 = 6.0;
/// With more classes, reading a whole row for each vote costs more than the kernel saves.
const MAX_TABLE_CLASSES: usize = 32;

/// What an item's posterior follows from.
pub(super) struct Likelihood {
    pub prevalence: Vec<f64>,
    pub source: Mace,
    /// For each pair, the [odds](Mace) of the worker's label.
    pub odds: Vec<f64>,
    /// The same, with the worker's [exposure](Design::exposures) allowed for.
    pub exposed_odds: Vec<f64>,
}

pub(super) struct Counts {
    /// For each class, its items.
    pub classes: Vec<f64>,
    /// For each pair, the labels that the worker gave because they knew the class.
    pub known: Vec<f64>,
    /// The steps between those labels and their classes, in all.
    pub distance: f64,
}

/// Each way keeps the vote, which the counts are anchored to.
pub(super) enum Expectation {
    ByTable {
        kernel: Box<Kernel>,
        vote_counts: StateTable,
    },
    ByItem {
        vote_shares: Vec<f64>,
        /// The pair of each vote.
        pairs: Vec<u32>,
    },
}

impl Expectation {
    pub fn new(design: &Design) -> Result<Self> {
        let data = &design.data;
        let is_affordable = data.n_classes() <= MAX_TABLE_CLASSES
            && Shape::per_worker(data).size() <= VALUES_PER_VOTE * data.votes.len() as f64;
        // The kernel would let a crowded item's counts swamp the rest.
        if is_affordable && !data.is_anonymous() {
            Ok(Self::by_table(design))
        } else {
            Self::by_item(design)
        }
    }

    fn by_table(design: &Design) -> Self {
        let mut kernel = Kernel::new(&Layout::new(&design.data, Shape::per_worker(&design.data)));
        kernel.tally(
            #[inline(always)]
            |item, shares| design.vote_shares(item, shares),
        );
        Self::ByTable { vote_counts: kernel.counts().clone(), kernel: kernel.into() }
    }

    fn by_item(design: &Design) -> Result<Self> {
        let vote_shares = design.data.map_items(|item, shares| design.vote_shares(item, shares))?;
        Ok(Self::ByItem { vote_shares, pairs: pairs_of_votes(design) })
    }

    /// The counts if the items have the classes of `start`.
    pub fn first_counts(&self, design: &Design, likelihood: &Likelihood, start: &Start) -> Counts {
        match (self, start) {
            (Self::ByTable { vote_counts, .. }, Start::Vote) => {
                likelihood.counts_by_table(design, vote_counts, vote_counts, 1.0)
            }
            (Self::ByItem { pairs, .. }, Start::Vote) => {
                likelihood.counts_by_item(design, pairs, |item, row| design.vote_shares(item, row))
            }
            _ => likelihood.counts_by_item(design, &pairs_of_votes(design), |item, row| {
                start.posterior(&design.data, item, row)
            }),
        }
    }

    /// The counts if each item's class is drawn from the vote with the probability `anchor`, and from
    /// its posterior otherwise.
    pub fn counts(&mut self, design: &Design, likelihood: &Likelihood, anchor: f64) -> Counts {
        match self {
            Self::ByTable { kernel, vote_counts } => {
                likelihood.write_table(design, &mut kernel.table);
                kernel.pass();
                likelihood.counts_by_table(design, kernel.counts(), vote_counts, anchor)
            }
            Self::ByItem { vote_shares, pairs } => likelihood.counts_by_item(
                design,
                pairs,
                #[inline(always)]
                |item, classes| {
                    likelihood.posterior(design, pairs, item, classes);
                    let voted = &vote_shares[item * classes.len()..];
                    vector::zip_with(classes, voted, |own, voted| own + anchor * (voted - own));
                },
            ),
        }
    }

    /// Each item's posterior, items × classes. `likelihood` is that of the last counts.
    pub fn into_posteriors(self, design: &Design, likelihood: &Likelihood) -> Result<Vec<f64>> {
        match self {
            Self::ByTable { mut kernel, .. } => {
                Ok(kernel::posteriors(&design.data, &mut kernel.table))
            }
            Self::ByItem { vote_shares, pairs } => {
                drop(vote_shares);
                design.data.map_items(|item, row| likelihood.posterior(design, &pairs, item, row))
            }
        }
    }
}

fn pairs_of_votes(design: &Design) -> Vec<u32> {
    let pair = |vote| design.pair(vote) as u32;
    let of_items =
        |items: Range<usize>| Vec::from_iter(items.flat_map(|item| design.votes(item).map(pair)));
    design.data.votes.map_chunks(0, of_items).concat()
}

impl Likelihood {
    #[inline(always)]
    fn posterior(&self, design: &Design, pairs: &[u32], item: usize, posterior: &mut [f64]) {
        let data = &design.data;
        let labels = design.votes(item).zip(&pairs[data.votes.span(item)]);
        let labels = labels.map(|(vote, &pair)| (self.exposed_odds[pair as usize], vote.label));
        if data.votes.is_counted() {
            let counted = labels.zip(data.votes.counted(item).map(|(.., count)| count));
            kernel::score(&self.prevalence, counted, &Counted(&self.source), posterior);
        } else {
            kernel::score(&self.prevalence, labels, &self.source, posterior);
        }
        data.prior(item).impose(posterior);
    }

    fn write_table(&self, design: &Design, table: &mut StateTable) {
        table.states_mut().copy_from_slice(&self.prevalence);
        for (worker, pair, label) in design.pairs.iter() {
            let row = table.row_mut(table.shape.row(worker, label));
            self.source.write_row((self.exposed_odds[pair], label), row);
        }
    }

    fn counts_by_table(
        &self,
        design: &Design,
        own: &StateTable,
        voted: &StateTable,
        anchor: f64,
    ) -> Counts {
        let anchored = |own: f64, voted: f64| own + anchor * (voted - own);
        let mut counts = Counts::zeros(design);
        counts.classes.copy_from_slice(own.states());
        vector::zip_with(&mut counts.classes, voted.states(), anchored);
        for (worker, pair, label) in design.pairs.iter() {
            let row = own.shape.row(worker, label);
            let in_class = |class: usize| anchored(own.row(row)[class], voted.row(row)[class]);
            self.count(pair, label, in_class, &mut counts);
        }
        counts
    }

    /// The counts of the gold items alone.
    pub fn gold_counts(&self, design: &Design) -> Counts {
        let mut counts = Counts::zeros(design);
        for &(item, gold) in &design.gold.items {
            for vote in design.votes(item) {
                let in_class = |class: usize| if class == gold { vote.count } else { 0.0 };
                self.count(design.pair(vote), vote.label, in_class, &mut counts);
            }
        }
        counts
    }

    /// `write(item, classes)` gives each item's class probabilities.
    fn counts_by_item(
        &self,
        design: &Design,
        pairs: &[u32],
        write: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Counts {
        let parts = design.data.votes.map_chunks(design.pairs.len(), |items| {
            let mut counts = Counts::zeros(design);
            let mut classes = self.prevalence.clone();
            vectorized!(for item in items {
                write(item, &mut classes);
                vector::add(&mut counts.classes, &classes);
                for (vote, &pair) in design.votes(item).zip(&pairs[design.data.votes.span(item)]) {
                    let in_class = |class: usize| vote.count * classes[class];
                    self.count(pair as usize, vote.label, in_class, &mut counts);
                }
            });
            counts
        });
        let mut total = Counts::zeros(design);
        for part in parts {
            vector::add(&mut total.classes, &part.classes);
            vector::add(&mut total.known, &part.known);
            total.distance += part.distance;
        }
        total
    }

    /// Counts some of a pair's labels, of which `in_class(c)` are on items of class c.
    #[inline(always)]
    fn count(
        &self,
        pair: usize,
        label: usize,
        in_class: impl Fn(usize) -> f64,
        counts: &mut Counts,
    ) {
        let known = |class: usize, odds: f64| in_class(class) * odds / (1.0 + odds);
        match &self.source {
            Mace::Nominal => counts.known[pair] += known(label, self.odds[pair]),
            Mace::Ordinal(scale) => {
                let (mut n_known, mut distance) = (0.0, 0.0);
                for (class, chance) in scale.column(label).enumerate() {
                    let known = known(class, self.odds[pair] * chance);
                    n_known += known;
                    distance += known * class.abs_diff(label) as f64;
                }
                counts.known[pair] += n_known;
                counts.distance += distance;
            }
        }
    }
}

impl Counts {
    fn zeros(design: &Design) -> Self {
        Self {
            classes: vec![0.0; design.data.n_classes()],
            known: vec![0.0; design.pairs.len()],
            distance: 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::fitting::dependence::Rules;
    use crate::{Annotations, Truth};

    #[test]
    fn both_ways_give_the_counts_of_the_formula() {
        let votes = [("a", "ann", "0"), ("a", "bo", "1"), ("b", "ann", "2"), ("b", "bo", "0")];
        let data = Annotations::from_triples(votes).unwrap();
        let data = data.with_gold(&Truth::from_pairs([("b", "2")])).unwrap();
        let design = Design::new(&data, Rules::none);
        let counts = |decay| {
            // The pairs are ann's 0 and 2, and bo's 0 and 1.
            let odds = vec![3.0, 4.0, 2.0, 1.0];
            let source = Mace::new(3, decay);
            let likelihood = Likelihood {
                prevalence: vec![0.25, 0.25, 0.5],
                source,
                exposed_odds: odds.clone(),
                odds,
            };
            [Expectation::by_table(&design), Expectation::by_item(&design).unwrap()]
                .map(|mut way| way.counts(&design, &likelihood, 0.5))
        };
        // Item a has the posterior 4 : 2 : 2, and with half of the vote ½, ⅜ and ⅛.
        for found in counts(None) {
            assert_abs_diff_eq!(found.classes[..], [0.5, 0.375, 1.125][..], epsilon = 1e-12);
            assert_abs_diff_eq!(found.known[..], [0.375, 0.8, 0.0, 0.1875][..], epsilon = 1e-12);
        }
        let [by_table, by_item] = counts(Some(0.5));
        assert_abs_diff_eq!(by_table.known[..], by_item.known[..], epsilon = 1e-12);
        assert_abs_diff_eq!(by_table.distance, by_item.distance, epsilon = 1e-12);
    }
}
