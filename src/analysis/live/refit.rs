//! A full fit of a live project, and what the project keeps of it.

use std::sync::Arc;

use super::Live;
use crate::allocate::value::Crowd;
use crate::data::statements::Statements;
use crate::fit::Rescorer;
use crate::models::{Auto, Init};
use crate::numeric::simplex;
use crate::{
    AnnotationModel, Annotations, AnnotationsBuilder, ClassId, Error, Fit, Matrix, Monitor,
    Predictor, Result, quality,
};

#[derive(Clone)]
pub(super) struct Learned {
    pub predictor: Predictor,
    pub rescorer: Arc<Rescorer>,
    pub crowd: Crowd,
}

impl Learned {
    pub fn new(predictor: Predictor, crowd: Crowd) -> Result<Self> {
        Ok(Self { rescorer: Arc::new(Rescorer::new(&predictor)?), predictor, crowd })
    }
}

impl Live {
    /// The labels and the known classes as they stand, with the items, workers and classes in our order.
    ///
    /// # Errors
    /// If there is no class yet, or a copy does not fit in memory.
    pub fn annotations(&self) -> Result<Annotations> {
        if self.classes().is_empty() {
            return Err(Error::input("no label names a class"));
        }
        let mut builder =
            AnnotationsBuilder::new(self.labels.scheme().clone().classes(self.classes()));
        let workers = self.worker_names.strings();
        for worker in workers.iter() {
            builder.push_worker(worker)?;
        }
        let mut statements = Statements::NONE;
        for ((item, item_votes), index) in
            self.item_names.strings().iter().zip(self.votes.all()).zip(0..)
        {
            builder.push_item(item)?;
            for vote in &item_votes.votes {
                if let Some(label) = self.labels.name(vote.answer) {
                    if let Some(statement) = self.statements.get(&(index, vote.worker)) {
                        statements.set(builder.n_votes(), statement);
                    }
                    builder.push(item, workers.get(vote.worker as usize), label)?;
                }
            }
        }
        builder.statements =
            statements.relabelled(|class| builder.spelling(&self.classes()[class as usize]))?;
        let mut data = builder.build()?;
        let votes = self.votes.all().iter().enumerate();
        data.add_gold(
            votes.filter_map(|(item, item_votes)| Some((item, ClassId(item_votes.gold?)))),
            [],
        );
        Ok(data)
    }

    /// Fits [`Auto`] to all the labels, starting from the current probabilities, and goes on from there.
    /// It also decides anew who is [flagged](quality::Flag).
    ///
    /// # Errors
    /// If there is no label, or the fit does not fit in memory. Nothing changes then.
    pub fn refit(&mut self) -> Result<Fit> {
        self.refit_monitored(Monitor::default())
    }

    /// As [`refit`](Self::refit), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn refit_monitored(&mut self, monitor: Monitor<'_>) -> Result<Fit> {
        let data = self.annotations()?;
        let start = data.map_items(|item, row| {
            row.copy_from_slice(&self.probabilities(item as u32)[..row.len()]);
            simplex::normalize(row);
        })?;
        let start = Init::probabilities(Matrix::with_columns(data.n_classes(), start));
        let fit = Auto::new().init(start).fit_monitored(&data, monitor)?;
        let workers = quality::workers(&fit)?;
        self.learned = Crowd::of(&fit)
            .map(|crowd| Learned::new(fit.predictor().clone(), crowd))
            .transpose()?;

        if self.learned.is_some() {
            self.credit_by(&fit);
        }
        // The running model then has its own say once, so that later changes in it are news.
        for item in 0..self.votes.len() as u32 {
            self.rejudge(item);
        }
        for (worker, quality) in (0..).zip(workers) {
            self.worker_states[worker].fitted_edge =
                self.worker_states.edge(worker, self.labels.n_possible());
            self.worker_states[worker].is_flagged = quality.may_be_dropped();
        }
        Ok(fit)
    }

    fn credit_by(&mut self, fit: &Fit) {
        for item in 0..self.votes.len() {
            for vote in
                self.votes[item as u32].votes.iter_mut().filter(|vote| vote.credit.is_some())
            {
                let credit = vote.answer.class().map(|class| fit.posterior(item)[class]);
                self.worker_states.credit(vote, credit);
            }
        }
    }
}
