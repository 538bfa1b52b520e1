//! The objective of [sparse](Sparse) matrices.
//!
//! A point holds the prevalence, then for each worker and class the *rest*, which is the probability
//! of all the labels that are not listed, and then the listed cells.

use crate::fitting::family::Sharing;
use crate::fitting::problem::log_prior;
use crate::fitting::{LogPosterior, Start};
use crate::kernel::{self, Cells, Given, Sparse, Sweep, Tallies};
use crate::numeric::{parallel, vector, vectorized};
use crate::settings::Settings;
use crate::{Annotations, Result};

const MAX_CHUNKS: usize = 4;
/// About how many vectors as long as a point this holds.
pub(super) const N_POINTS: usize = MAX_CHUNKS + 1;

pub(super) struct Objective<'a> {
    data: &'a Annotations,
    sweep: Sweep<'a>,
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
        let k = data.n_classes();
        let n_answers = data.n_answers();
        let fixed = settings.fixed_prevalence(data)?;
        let prior = settings.prior.clone().unwrap_or_default().added_counts(data)?;
        let mut n_unlisted = vec![n_answers as f64; data.n_workers() * k];
        let mut rests = Vec::new();
        let mut listed = Vec::new();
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
            sweep: Sweep::new(data, &cells),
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
        self.tally(Some(&|item, posterior| start.posterior(data, item, posterior)));
        let mut point = self.counts().to_vec();
        self.normalize(&mut point);
        point
    }

    /// Sets the counts and the log-likelihood. See [`Sweep::run`].
    fn tally(&mut self, given: Option<Given<'_>>) {
        let mut chunks = std::mem::take(&mut self.chunks);
        let k = self.prevalence.len();
        let n_chunks = chunks.len();
        parallel::for_each(&mut chunks, |chunk, (counts, log_likelihood)| {
            counts.fill(0.0);
            let tallies = parts(counts, k, self.n_unlisted.len());
            let at = (&self.prevalence[..], &self.matrices);
            *log_likelihood = self.sweep.run((chunk, n_chunks), at, given, tallies);
        });
        self.log_likelihood = chunks.iter().map(|chunk| chunk.1).sum();
        if let [(totals, _), others @ ..] = &mut chunks[..] {
            for (counts, _) in others.iter() {
                vectorized!(vector::add(totals, counts));
            }
            self.complete(totals);
        }
        self.chunks = chunks;
        self.n_passes += 1;
    }

    /// Turns the counts of whole rows into those of their rests, and adds the prior.
    fn complete(&self, counts: &mut [f64]) {
        let k = self.prevalence.len();
        let cells = &self.matrices.cells;
        let Tallies { classes, rows: rests, listed } = parts(counts, k, self.n_unlisted.len());
        if self.is_prevalence_fixed {
            // It serves as its own counts, so that no step moves it.
            classes.copy_from_slice(&self.prevalence);
        }
        for (worker, rests) in rests.chunks_exact_mut(k).enumerate() {
            for at in cells.of_matrix(worker) {
                rests[cells.classes[at] as usize] -= listed[at];
            }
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
        let k = self.prevalence.len();
        let cells = &self.matrices.cells;
        let first_listed = k + self.n_unlisted.len();
        let mut totals = vec![0.0; k];
        let total = vector::sum(&source.unwrap_or(target)[..k]);
        for entry in &mut target[..k] {
            *entry = change(*entry, total);
        }
        for worker in 0..cells.n_matrices() {
            let rests = k + worker * k..2 * k + worker * k;
            let span = cells.of_matrix(worker);
            let listed = first_listed + span.start..first_listed + span.end;
            let classes = &cells.classes[span];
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

impl LogPosterior for Objective<'_> {
    fn evaluate(&mut self, point: &[f64]) -> f64 {
        let (prevalence, cells) = point.split_at(self.prevalence.len());
        let (rests, listed) = cells.split_at(self.n_unlisted.len());
        if !self.is_prevalence_fixed {
            vector::zip_with(&mut self.prevalence, prevalence, |_, p| p.max(kernel::FLOOR));
        }
        let shared = |(rest, &n): (&f64, &f64)| if n > 0.0 { rest / n } else { 1.0 };
        self.matrices.set(rests.iter().zip(&self.n_unlisted).map(shared), listed);
        self.tally(None);
        self.log_likelihood + log_prior(&self.added, point) + self.offset
    }

    fn counts(&self) -> &[f64] {
        &self.chunks[0].0
    }

    /// Under a flat prior a row may have no count at all. Its entries are then equal.
    fn normalize(&self, counts: &mut [f64]) {
        for count in counts.iter_mut() {
            *count += kernel::FLOOR;
        }
        let rests = &mut counts[self.prevalence.len()..][..self.n_unlisted.len()];
        vector::zip_with(rests, &self.n_unlisted, |rest, n| rest + (n - 1.0) * kernel::FLOOR);
        self.with_totals(None, counts, |count, total| count / total);
    }

    fn spread_totals(&self, totals: &mut [f64]) {
        self.with_totals(Some(self.counts()), totals, |_, total| total);
    }
}

fn parts(counts: &mut [f64], k: usize, n_rows: usize) -> Tallies<'_> {
    let (classes, cells) = counts.split_at_mut(k);
    let (rows, listed) = cells.split_at_mut(n_rows);
    Tallies { classes, rows, listed }
}
