//! Fits a confusion matrix for each worker, by EM under a [`Population`]'s prior.

use std::sync::Arc;

use super::constants::SKILL_ROUNDS;
use super::population::{Habits, Population};
use super::work::Work;
use crate::fit::{Form, Matrices};
use crate::fitting::Start;
use crate::kernel::{Kernel, Layout, Shape, StateTable};
use crate::numeric::{simplex, vector, vectorized};
use crate::{Annotations, Result, StopReason};

/// Keeps a label that a worker's prior rules out from ruling out a class.
const SMALLEST_COUNT: f64 = 1e-9;

/// Expected counts: of the items in each class, and of each worker's labels, classes × labels.
#[derive(Clone)]
struct Counts {
    classes: Vec<f64>,
    labels: Vec<f64>,
}

impl Counts {
    fn new(table: &StateTable) -> Self {
        Self { classes: table.states().to_vec(), labels: table.to_matrices() }
    }

    fn read(&mut self, table: &StateTable) {
        self.classes.copy_from_slice(table.states());
        table.write_matrices(&mut self.labels);
    }

    fn move_towards(&mut self, other: &Self, share: f64) {
        let mix = |own, theirs| own + share * (theirs - own);
        vector::zip_with(&mut self.classes, &other.classes, mix);
        vectorized!(vector::zip_with(&mut self.labels, &other.labels, mix));
    }
}

/// What all the panels of one data set share. The data has no external label.
pub(super) struct Panels {
    kernel: Kernel,
    vote: Counts,
    start: Counts,
}

impl Panels {
    pub fn new(data: &Annotations, start: &Start) -> Self {
        let mut kernel = Kernel::new(&Layout::new(data, Shape::per_worker(data)));
        let mut counts = |start: &Start| {
            kernel.tally(
                #[inline(always)]
                |item, row| start.posterior(data, item, row),
            );
            Counts::new(kernel.counts())
        };
        let vote = counts(&Start::Vote);
        let start = if matches!(start, Start::Vote) { vote.clone() } else { counts(start) };
        Self { kernel, vote, start }
    }

    /// The panel learns from the vote's counts for the share `anchor`, and its own for the rest.
    pub fn fit(&mut self, habits: Habits, anchor: f64, work: &mut Work<'_>) -> Result<Form> {
        let mut population = Population::new(self.kernel.data(), habits);
        let (mut counts, mut previous) = (self.start.clone(), self.start.clone());
        let settled = work.limits.tolerance * self.kernel.data().n_labels() as f64;
        let mut skills_only = habits.learns_spread;
        let mut round = 0;
        let reason = loop {
            work.monitor.iteration(round)?;
            round += 1;
            counts.move_towards(&self.vote, anchor);
            // The population starts far from any counts.
            for _ in 0..if round == 1 { 3 } else { 1 } {
                match skills_only {
                    true => population.learn_skills(&counts.labels),
                    false => population.learn(&counts.labels),
                }
            }
            let own_share = if skills_only { 0.0 } else { habits.weight.recip() };
            self.set_table(&mut counts, &population, own_share, habits.learns_prevalence);
            self.kernel.pass();
            counts.read(self.kernel.counts());

            let change =
                vectorized!(vector::sum_pairs(&counts.labels, &previous.labels, |a, b| {
                    (a - b).abs()
                }));
            previous.labels.copy_from_slice(&counts.labels);
            if change <= settled && !skills_only {
                break StopReason::Parameters;
            } else if round == work.limits.max_iterations {
                break StopReason::IterationLimit;
            }
            skills_only &= change > settled && round < SKILL_ROUNDS;
        };
        work.record((reason, round));
        let table = &self.kernel.table;
        let (prevalence, confusion) = (table.states().to_vec(), table.to_matrices().into());
        Ok(Form::Matrices(Matrices { n_subtypes: 1, prevalence, confusion }))
    }

    /// Each count weighs `own_share` of a whole row of the prior. The counts are used up.
    fn set_table(
        &mut self,
        Counts { classes, labels }: &mut Counts,
        population: &Population,
        own_share: f64,
        learns_prevalence: bool,
    ) {
        vectorized!(vector::zip_with(labels, &population.means, |count, mean| {
            own_share * count + mean + SMALLEST_COUNT
        }));
        simplex::normalize_rows(labels, classes.len());
        self.kernel.table.set_matrices(labels);
        let prevalence = self.kernel.table.states_mut();
        vector::zip_with(prevalence, classes, |_, n| if learns_prevalence { n + 1.0 } else { 1.0 });
        simplex::normalize(prevalence);
    }
}

/// One panel, moved towards another of the same workers by `share`.
pub(super) fn between(mut panel: Form, other: &Form, share: f64) -> Form {
    if let (Form::Matrices(own), Form::Matrices(other)) = (&mut panel, other) {
        let mix = |own, theirs| own + share * (theirs - own);
        vector::zip_with(&mut own.prevalence, &other.prevalence, mix);
        vector::zip_with(Arc::make_mut(&mut own.confusion).as_mut_slice(), &other.confusion, mix);
    }
    panel
}
