//! Tests whether a worker's labels are borne out less than they were.
//!
//! A label's *credit* is the probability that the other labels give it. Credit also falls where the other workers become
//! fewer or worse, or where a batch has more of a class that the worker finds hard. So it is measured from what is usual for
//! that worker and class, given how sure the others are. And it falls for everyone where a batch is hard, so a worker must
//! also fall behind the others.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use foldhash::HashMap;

use crate::analysis::quality::leave_one_out::LeaveOneOut;
use crate::fit::MIN_LABELS;
use crate::numeric::{normal, simplex, statistics, vector};
use crate::{Annotations, Fit, Result};

/// A smaller fall of credit is of no concern, however sure it is.
const LEAST_FALL: f64 = 0.05;
const FEW_LABELS: f64 = 10.0;
/// The standard errors by which a worker must fall behind the others.
const BEHIND: f64 = 2.5;
/// A better worker has more to lose in a hard batch, and a worse one less, but by at most this factor.
const MOST_SENSITIVITY: f64 = 2.0;

/// The labels on one item are borne out together, so a fall of them all needs a higher score.
const COMMON_SCORE: f64 = 6.0;

/// For each worker.
pub(super) struct Records(Vec<Record>);

/// A tally for each batch in which a worker gave labels, in order.
pub(super) struct Record(Vec<(usize, Tally)>);

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(super) struct Fall {
    pub before: f64,
    pub after: f64,
    pub n_labels: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub n_labels: usize,
    credits: Sums,
    /// Credit beyond the worker's usual for the class.
    excesses: Sums,
    /// That, beyond the other workers'.
    leads: Sums,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    n: f64,
    total: f64,
    squares: f64,
}

/// A label that something else bears on.
#[derive(Clone, Copy)]
struct Credited {
    item: u32,
    worker: u32,
    batch: u32,
    /// The likeliest, without this label.
    class: u32,
    credit: f64,
    /// How far above chance the credit of a label that is always right would be, on average.
    clarity: f64,
}

impl Records {
    /// `batch_of` takes the position of a list of `items`, an item of it and a worker.
    pub fn new(
        fit: &Fit,
        items: &[&[u32]],
        batch_of: impl Fn(usize, usize, usize) -> usize,
    ) -> Result<Self> {
        let data =
            &fit.data().without_external().merged(&Vec::from_iter(0..fit.data().n_workers()));
        let mut tallies = vec![BTreeMap::<usize, Tally>::new(); data.n_workers()];
        let (others, known) = (LeaveOneOut::new(fit, data)?, data.checked_as_gold());
        let (mut labels, mut rows) = (Vec::new(), [data.uniform(), data.uniform()]);
        for (list, item) in items
            .iter()
            .enumerate()
            .flat_map(|(list, items)| items.iter().map(move |&it| (list, it)))
        {
            for (worker, label) in data.votes.of(item as usize) {
                let batch = batch_of(list, item as usize, worker);
                tallies[worker].entry(batch).or_default().n_labels += 1;
                if let Some(credits) =
                    others.credits(&known, item as usize, (worker, label), &mut rows)
                {
                    let (class, credit) = (simplex::winner(credits) as u32, credits[label]);
                    let clarity = vector::dot(credits, credits) - (credits.len() as f64).recip();
                    labels.push(Credited {
                        item,
                        worker: worker as u32,
                        batch: batch as u32,
                        class,
                        credit,
                        clarity,
                    });
                }
            }
        }
        add_credits(data, &labels, &mut tallies);
        Ok(Self(tallies.into_iter().map(|own| Record(own.into_iter().collect())).collect()))
    }

    /// The fall from the first batch to the second, if all the workers together agree much less.
    pub fn common_fall(&self) -> Option<Fall> {
        let mut totals = [Tally::default(); 2];
        self.0
            .iter()
            .flat_map(|record| &record.0)
            .for_each(|&(batch, tally)| totals[batch.min(1)] += tally);
        let [before, after] = totals;
        let is_large = before.excesses.mean() - after.excesses.mean() > 2.0 * LEAST_FALL;
        (is_large && after.fall_score(&before) > COMMON_SCORE).then(|| after.fall_from(&before))
    }

    pub fn workers(&self) -> impl Iterator<Item = (usize, &Record)> {
        self.0.iter().enumerate()
    }
}

/// An item's labels are next to each other.
fn add_credits(data: &Annotations, labels: &[Credited], tallies: &mut [BTreeMap<usize, Tally>]) {
    let chance = (data.n_classes() as f64).recip();
    let mut usual = HashMap::<[u32; 2], [f64; 2]>::default();
    let (mut of_workers, mut of_all) = (vec![Sums::default(); tallies.len()], Sums::default());
    for label in labels {
        vector::add(
            usual.entry([label.worker, label.class]).or_default(),
            &[label.credit - chance, label.clarity],
        );
        of_workers[label.worker as usize].add(label.credit);
        of_all.add(label.credit);
    }
    let skill = |sums: &Sums| (sums.mean() - chance).max(simplex::TIE);
    let excess = |label: &Credited| {
        let [credit, clarity] = usual[&[label.worker, label.class]];
        label.credit - chance - label.clarity * credit / clarity.max(simplex::TIE)
    };
    // For each batch: the excesses, and how many workers it has.
    let mut of_batches = HashMap::<u32, (Sums, usize)>::default();
    for label in labels {
        let tally = tallies[label.worker as usize].entry(label.batch as usize).or_default();
        tally.credits.add(label.credit);
        tally.excesses.add(excess(label));
        let (excesses, n_workers) = of_batches.entry(label.batch).or_default();
        excesses.add(excess(label));
        *n_workers += usize::from(tally.credits.n == 1.0);
    }
    for of_item in labels.chunk_by(|a, b| a.item == b.item) {
        let total: f64 = of_item.iter().map(excess).sum();
        for label in of_item {
            let tally = tallies[label.worker as usize].entry(label.batch as usize).or_default();
            // Two labels on an item each credit the other alike, so there the whole batch is the standard, if it has others.
            let others = match (of_item.len(), of_batches[&label.batch]) {
                (n @ 3.., _) => (total - excess(label)) / (n - 1) as f64,
                (2, (_, ..=2)) => {
                    tally.leads.add(0.0);
                    continue;
                }
                (_, (batch, _)) => {
                    (batch.total - tally.excesses.total) / (batch.n - tally.excesses.n).max(1.0)
                }
            };
            let sensitivity = (skill(&of_workers[label.worker as usize]) / skill(&of_all))
                .clamp(MOST_SENSITIVITY.recip(), MOST_SENSITIVITY);
            tally.leads.add(excess(label) - sensitivity * others);
        }
    }
}

impl Record {
    pub fn tallies(&self) -> &[(usize, Tally)] {
        &self.0
    }

    /// For each tally. Each batch is compared with the sound ones before it. Small batches show little alone, so those
    /// from some point on are then tried together. All those tests share the `risk`.
    pub fn falls(&self, risk: f64) -> Vec<Option<Fall>> {
        let n_tests = (2 * self.0.len()).saturating_sub(3).max(1);
        let limit = -normal::quantile(risk / n_tests as f64);
        let fall = |after: &Tally, before: &Tally| {
            (after.fall_score(before) > limit && after.is_behind(before))
                .then(|| after.fall_from(before))
                .filter(|fall| fall.after < fall.before)
        };
        let (mut falls, mut sound, mut earlier) = (Vec::new(), Tally::default(), Vec::new());
        for (_, tally) in &self.0 {
            earlier.push(sound);
            falls.push(fall(tally, &sound));
            if falls.last() == Some(&None) {
                sound += *tally;
            }
        }
        let mut rest = Tally::default();
        let ends = (0..falls.len()).rev().filter(|&at| falls[at].is_none()).map(|start| {
            rest += self.0[start].1;
            (rest.fall_score(&earlier[start]), start, rest)
        });
        if let Some((_, start, rest)) = ends.max_by(|a, b| a.0.total_cmp(&b.0)) {
            falls[start..].iter_mut().for_each(|own| *own = own.or(fall(&rest, &earlier[start])));
        }
        falls
    }
}

impl Tally {
    pub fn agreement(&self) -> Option<f64> {
        (self.credits.n > 0.0).then(|| self.credits.mean())
    }

    fn fall_from(&self, before: &Self) -> Fall {
        Fall {
            before: before.credits.mean(),
            after: self.credits.mean(),
            n_labels: self.credits.n as usize,
        }
    }

    /// The normal score of a fall in credit; 0 if it is small, or there are too few labels.
    fn fall_score(&self, before: &Self) -> f64 {
        let (n_before, n_after) = (before.credits.n, self.credits.n);
        let fall = before.excesses.mean() - self.excesses.mean();
        if n_before < MIN_LABELS as f64 || n_after < FEW_LABELS || fall < LEAST_FALL {
            return 0.0;
        }
        // A good worker's few misses are far from normal, so the credits are taken as coins with their variance.
        let (mean, share_after) =
            (self.credits.and(before.credits).mean(), n_after / (n_before + n_after));
        let worth = mean * (1.0 - mean) / self.excesses.and(before.excesses).variance();
        let surprise = |n: f64, change: f64| {
            statistics::binomial_surprise(worth * n, (mean + change).clamp(0.0, 1.0), mean)
        };
        (2.0 * (surprise(n_before, share_after * fall)
            + surprise(n_after, (share_after - 1.0) * fall)))
        .sqrt()
    }

    fn is_behind(&self, before: &Self) -> bool {
        let variance = self.leads.and(before.leads).variance()
            * (self.leads.n.recip() + before.leads.n.recip());
        before.leads.mean() - self.leads.mean() > BEHIND * variance.sqrt()
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.n_labels += other.n_labels;
        self.credits = self.credits.and(other.credits);
        self.excesses = self.excesses.and(other.excesses);
        self.leads = self.leads.and(other.leads);
    }
}

impl Sums {
    fn add(&mut self, value: f64) {
        *self = self.and(Self { n: 1.0, total: value, squares: value * value });
    }

    fn and(self, other: Self) -> Self {
        Self {
            n: self.n + other.n,
            total: self.total + other.total,
            squares: self.squares + other.squares,
        }
    }

    fn mean(&self) -> f64 {
        self.total / self.n
    }

    fn variance(&self) -> f64 {
        (self.squares / self.n - self.mean().powi(2)).max(simplex::TIE)
    }
}
