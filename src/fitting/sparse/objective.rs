//! The objective of [sparse](Sparse) matrices.
//!
//! A point holds the prevalence, then for each worker and class the *rest*, which is the probability
//! of all the labels that are not listed, and then the listed cells.

use crate::fitting::family::Sharing;
use crate::fitting::problem::log_prior;
use crate::fitting::{Landscape, Start};
use crate::kernel::{self, Cells, Sparse};
use crate::numeric::log_product::LogProduct;
use crate::numeric::{parallel, vector, vectorized};
use crate::settings::Settings;
use crate::{Annotations, Result};

/// The cells of this many items are fetched at once.
const LOOKAHEAD: usize = 16;
const MAX_CHUNKS: usize = 4;
/// About how many vectors as long as a point this holds.
pub(super) const N_POINTS: usize = MAX_CHUNKS + 1;

pub(super) struct Objective<'a> {
    data: &'a Annotations,
    /// The items by their commonest label, since those of one class read the same cells.
    order: Vec<u32>,
    sharing: Sharing,
    /// These three are for the point last evaluated.
    pub prevalence: Vec<f64>,
    pub matrices: Sparse,
    pub log_likelihood: f64,
    pub n_passes: usize,
    is_prevalence_fixed: bool,
    /// How many labels share each rest.
    n_unlisted: Vec<f64>,
    /// The prior's added count for each entry of a point.
    added: Vec<f64>,
    /// What the log prior gains when it is taken over each cell, and not over each rest.
    offset: f64,
    /// Each chunk's counts and log-likelihood. The first ends up with the totals.
    chunks: Vec<(Vec<f64>, f64)>,
}

impl<'a> Objective<'a> {
    pub fn new(
        data: &'a Annotations,
        cells: Cells,
        sharing: Sharing,
        settings: &Settings,
    ) -> Result<Self> {
        let (k, n_answers) = (data.n_classes(), data.n_answers());
        let fixed = settings.fixed_prevalence(data)?;
        let prior = settings.prior.clone().unwrap_or_default().added_counts(data)?;
        let mut n_unlisted = vec![n_answers as f64; data.n_workers() * k];
        let (mut rests, mut listed) = (Vec::new(), Vec::new());
        for (worker, n_unlisted) in n_unlisted.chunks_exact_mut(k).enumerate() {
            let own = prior.of(worker);
            for (_, class, label) in cells.each(worker) {
                n_unlisted[class] -= 1.0;
                listed.push(own[class * n_answers + label]);
            }
            // The prior treats all errors alike.
            rests.extend(n_unlisted.iter().map(|n| n * own[1]));
        }
        let offset = match sharing {
            Sharing::Unseen => -log_prior(&rests, &n_unlisted),
            Sharing::Errors | Sharing::Rows => 0.0,
        };
        let shares = if fixed.is_some() { vec![0.0; k] } else { prior.prevalence };
        let mut added = [shares, rests, listed].concat();
        if sharing == Sharing::Rows {
            vector::scale(&mut added[k..], (k as f64).recip());
        }
        // Each chunk clears and merges its own counts, which must stay cheap beside its votes.
        let affordable = data.n_labels().saturating_mul(k) / added.len() / 4;
        let n_chunks = 1 << affordable.clamp(1, MAX_CHUNKS).ilog2();
        Ok(Self {
            data,
            order: by_commonest_label(data),
            sharing,
            is_prevalence_fixed: fixed.is_some(),
            prevalence: fixed.unwrap_or_else(|| data.uniform()),
            matrices: Sparse::new(cells),
            log_likelihood: f64::NAN,
            n_passes: 0,
            n_unlisted,
            chunks: vec![(vec![0.0; added.len()], 0.0); n_chunks],
            added,
            offset,
        })
    }

    /// The point that an item-level start makes likeliest.
    pub fn start(&mut self, start: &Start) -> Vec<f64> {
        let data = self.data;
        self.tally(|_, item, _, posterior| {
            start.posterior(data, item, posterior);
            LogProduct::ONE
        });
        let mut point = self.counts().to_vec();
        self.normalize(&mut point);
        point
    }

    /// Sets the counts from what `score(matrices, item, prior, posterior)` writes, and the
    /// log-likelihood from what it returns.
    fn tally(&mut self, score: impl Fn(&Sparse, usize, &[f64], &mut [f64]) -> LogProduct + Sync) {
        let mut chunks = std::mem::take(&mut self.chunks);
        let Self { data, order, matrices, prevalence, n_unlisted, .. } = &*self;
        let (k, n_rests) = (prevalence.len(), n_unlisted.len());
        let parts_of_order = Vec::from_iter(order.chunks(order.len().div_ceil(chunks.len())));
        parallel::for_each(&mut chunks, |chunk, (counts, log_likelihood)| {
            counts.fill(0.0);
            let (classes, rows, listed) = parts(counts, k, n_rests);
            let (mut prior, mut posterior) = (vec![0.0; k], vec![0.0; k]);
            let (mut likelihood, mut spans) = (LogProduct::ONE, Vec::new());
            let items = parts_of_order.get(chunk).copied().unwrap_or_default();
            vectorized!(for (at, &item) in items.iter().enumerate() {
                if at % LOOKAHEAD == 0 {
                    let ahead = items[at..].iter().take(LOOKAHEAD);
                    matrices.fetch(
                        ahead.flat_map(|&item| data.votes.of(item as usize)),
                        listed,
                        &mut spans,
                    );
                }
                let item = item as usize;
                prior.copy_from_slice(prevalence);
                data.prior(item).weigh(&mut prior, 1);
                likelihood.include(score(matrices, item, &prior, &mut posterior));
                vector::add(classes, &posterior);
                for (worker, label) in data.votes.of(item) {
                    vector::add(&mut rows[worker * k..][..k], &posterior);
                    let span = matrices.cells.of_column(worker, label);
                    let cells = listed[span.clone()].iter_mut().zip(&matrices.cells.classes[span]);
                    cells.for_each(|(count, &class)| *count += posterior[class as usize]);
                }
            });
            *log_likelihood = likelihood.ln();
        });
        self.log_likelihood = chunks.iter().map(|chunk| chunk.1).sum();
        if let [(totals, _), others @ ..] = &mut chunks[..] {
            others.iter().for_each(|(counts, _)| vectorized!(vector::add(totals, counts)));
            self.complete(totals);
        }
        (self.chunks, self.n_passes) = (chunks, self.n_passes + 1);
    }

    /// Turns the counts of whole rows into those of their rests, and adds the prior.
    fn complete(&self, counts: &mut [f64]) {
        let (k, cells) = (self.prevalence.len(), &self.matrices.cells);
        let (classes, rests, listed) = parts(counts, k, self.n_unlisted.len());
        if self.is_prevalence_fixed {
            // It serves as its own counts, so that no step moves it.
            classes.copy_from_slice(&self.prevalence);
        }
        for (worker, rests) in rests.chunks_exact_mut(k).enumerate() {
            cells.of_matrix(worker).for_each(|at| rests[cells.classes[at] as usize] -= listed[at]);
        }
        // Rounding leaves a little where there should be nothing.
        vector::zip_with(
            rests,
            &self.n_unlisted,
            |rest, n| if n > 0.0 { rest.max(0.0) } else { 0.0 },
        );
        if self.sharing == Sharing::Rows {
            // A worker's rests, their diagonal and each external label are a value for each class.
            for alike in counts[k..].chunks_exact_mut(k) {
                alike.fill(vector::sum(alike) / k as f64);
            }
        }
        vectorized!(vector::add(counts, &self.added));
    }

    /// Calls `change(entry, total)` on each entry of `target`, with the sum of its distribution in
    /// `source`, or in `target` itself.
    fn with_totals(
        &self,
        source: Option<&[f64]>,
        target: &mut [f64],
        change: impl Fn(f64, f64) -> f64,
    ) {
        let (k, cells) = (self.prevalence.len(), &self.matrices.cells);
        let (first_listed, mut totals) = (k + self.n_unlisted.len(), vec![0.0; k]);
        let total = vector::sum(&source.unwrap_or(target)[..k]);
        target[..k].iter_mut().for_each(|entry| *entry = change(*entry, total));
        for worker in 0..cells.n_matrices() {
            let (rests, span) = (k + worker * k..2 * k + worker * k, cells.of_matrix(worker));
            let (listed, classes) =
                (first_listed + span.start..first_listed + span.end, &cells.classes[span]);
            let values = source.unwrap_or(target);
            totals.copy_from_slice(&values[rests.clone()]);
            for (value, &class) in values[listed.clone()].iter().zip(classes) {
                totals[class as usize] += value;
            }
            vector::zip_with(&mut target[rests], &totals, &change);
            for (entry, &class) in target[listed].iter_mut().zip(classes) {
                *entry = change(*entry, totals[class as usize]);
            }
        }
    }
}

impl Landscape for Objective<'_> {
    fn evaluate(&mut self, point: &[f64]) -> f64 {
        let (prevalence, cells) = point.split_at(self.prevalence.len());
        let (rests, listed) = cells.split_at(self.n_unlisted.len());
        if !self.is_prevalence_fixed {
            vector::zip_with(&mut self.prevalence, prevalence, |_, p| p.max(kernel::FLOOR));
        }
        let shared = |(rest, &n): (&f64, &f64)| if n > 0.0 { rest / n } else { 1.0 };
        self.matrices.set(rests.iter().zip(&self.n_unlisted).map(shared), listed);
        let data = self.data;
        self.tally(
            #[inline(always)]
            |matrices, item, prior, posterior| {
                kernel::score(prior, data.votes.of(item), matrices, posterior)
            },
        );
        self.log_likelihood + log_prior(&self.added, point) + self.offset
    }

    fn counts(&self) -> &[f64] {
        &self.chunks[0].0
    }

    /// Under a flat prior a row may have no count at all. Its entries are then equal.
    fn normalize(&self, counts: &mut [f64]) {
        counts.iter_mut().for_each(|count| *count += kernel::FLOOR);
        let rests = &mut counts[self.prevalence.len()..][..self.n_unlisted.len()];
        vector::zip_with(rests, &self.n_unlisted, |rest, n| rest + (n - 1.0) * kernel::FLOOR);
        self.with_totals(None, counts, |count, total| count / total);
    }

    fn spread_totals(&self, totals: &mut [f64]) {
        self.with_totals(Some(self.counts()), totals, |_, total| total);
    }
}

/// The prevalence, the rests and the listed cells.
fn parts(point: &mut [f64], k: usize, n_rests: usize) -> (&mut [f64], &mut [f64], &mut [f64]) {
    let (prevalence, cells) = point.split_at_mut(k);
    let (rests, listed) = cells.split_at_mut(n_rests);
    (prevalence, rests, listed)
}

fn by_commonest_label(data: &Annotations) -> Vec<u32> {
    let mut order = Vec::from_iter(0..data.n_items() as u32);
    let mut labels = Vec::new();
    order.sort_by_cached_key(|&item| {
        data.votes.labels[data.votes.span(item as usize)].clone_into(&mut labels);
        labels.sort_unstable();
        labels.chunk_by(u32::eq).max_by_key(|run| run.len()).map(|run| run[0])
    });
    order
}
