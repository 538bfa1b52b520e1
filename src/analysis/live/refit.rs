//! A full fit of a live project, and what the project keeps of it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Live;
use crate::allocate::value::Crowd;
use crate::fit::Rescorer;
use crate::models::{Auto, Init};
use crate::numeric::simplex;
use crate::{AnnotationModel, Error, Fit, Matrix, Monitor, Predictor, Result, quality};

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

/// A refit that has been [started](Live::start_refit). Run it on any thread.
#[derive(Clone, Debug)]
#[must_use]
pub struct Refit {
    copy: Live,
    ticket: Ticket,
}

/// Numbers a project's refits as they start, since they may finish in another order.
#[derive(Default)]
pub(super) struct Refits {
    n_started: Arc<AtomicUsize>,
    /// The number of the one that the project goes on from.
    latest: usize,
}

#[derive(Clone, Debug)]
struct Ticket {
    /// Its address tells the project.
    counter: Arc<AtomicUsize>,
    number: usize,
}

impl Refits {
    fn start(&self) -> Ticket {
        Ticket {
            counter: Arc::clone(&self.n_started),
            number: self.n_started.fetch_add(1, Ordering::Relaxed),
        }
    }
}

/// A clone goes its own way, and so is another project.
impl Clone for Refits {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A refit that has run. Give it to [`Live::finish_refit`].
#[derive(Clone)]
#[must_use]
pub struct Refitted {
    fit: Fit,
    learned: Option<Learned>,
    /// By worker.
    are_flagged: Vec<bool>,
    ticket: Ticket,
}

impl Refit {
    /// Fits the labels, as [`Live::refit`] does.
    ///
    /// # Errors
    /// If there is no label, or the fit does not fit in memory.
    pub fn run(self) -> Result<Refitted> {
        self.run_monitored(Monitor::default())
    }

    /// As [`run`](Self::run), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn run_monitored(self, monitor: Monitor<'_>) -> Result<Refitted> {
        self.copy.fitted(self.ticket, monitor)
    }
}

impl fmt::Debug for Refitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Refitted").field("fit", &self.fit).finish_non_exhaustive()
    }
}

impl Live {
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
        let refitted = self.fitted(self.refits.start(), monitor)?;
        Ok(self.adopt(refitted))
    }

    /// Copies the labels for a refit that runs elsewhere, while the project goes on taking labels.
    ///
    /// ```
    /// use crowdlabel::{Scheme, live::Live};
    ///
    /// let mut live = Live::new(Scheme::new(), 0.9)?;
    /// live.push("img1", "ann", "cat")?;
    /// let refit = live.start_refit();
    /// let background = std::thread::spawn(move || refit.run());
    /// live.push("img2", "bo", "dog")?;
    /// live.finish_refit(background.join().expect("fitting does not panic")?)?;
    /// assert_eq!(live.n_labels(), 2);
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    pub fn start_refit(&self) -> Refit {
        Refit { copy: self.clone(), ticket: self.refits.start() }
    }

    /// Goes on from a refit that has run, and returns its fit, which is of the labels as they were when it started. The
    /// labels that have come since all stay, and are scored by it. If a refit that started later has finished first, the
    /// project stays with that one.
    ///
    /// Like [`start_refit`](Self::start_refit), this passes once over the labels, which is a small part of a refit.
    ///
    /// # Errors
    /// If the refit was started by another project, which a clone is too. Nothing changes then.
    pub fn finish_refit(&mut self, refitted: Refitted) -> Result<Fit> {
        if !Arc::ptr_eq(&self.refits.n_started, &refitted.ticket.counter) {
            return Err(Error::input("this refit was started by another project"));
        }
        Ok(self.adopt(refitted))
    }

    fn fitted(&self, ticket: Ticket, monitor: Monitor<'_>) -> Result<Refitted> {
        let data = self.annotations()?;
        let start = data.map_items(|item, row| {
            row.copy_from_slice(&self.probabilities(item as u32)[..row.len()]);
            simplex::normalize(row);
        })?;
        let start = Init::probabilities(Matrix::with_columns(data.n_classes(), start));
        let fit = Auto::new().init(start).fit_monitored(&data, monitor)?;
        let workers = quality::workers_monitored(&fit, monitor)?;
        let learned = Crowd::of(&fit)
            .map(|crowd| Learned::new(fit.predictor().clone(), crowd))
            .transpose()?;
        Ok(Refitted {
            are_flagged: workers.iter().map(|worker| worker.may_be_dropped()).collect(),
            learned,
            fit,
            ticket,
        })
    }

    fn adopt(&mut self, Refitted { fit, learned, are_flagged, ticket }: Refitted) -> Fit {
        if ticket.number < self.refits.latest {
            return fit;
        }
        self.refits.latest = ticket.number;
        self.learned = learned;
        if self.learned.is_some() {
            self.credit_by(&fit);
        }
        // The running model then has its own say once, so that later changes in it are news.
        for item in 0..self.votes.len() as u32 {
            self.rejudge(item);
        }
        for worker in 0..self.worker_states.len() as u32 {
            // The fit takes a worker who came after it started to be average.
            let is_flagged = are_flagged.get(worker as usize);
            let edge = self.worker_states.edge(worker, self.labels.n_possible());
            self.worker_states[worker].fitted_edge = if is_flagged.is_some() { edge } else { 0.0 };
            self.worker_states[worker].is_flagged = is_flagged == Some(&true);
        }
        fit
    }

    fn credit_by(&mut self, fit: &Fit) {
        for item in 0..fit.data().n_items() {
            for vote in
                self.votes[item as u32].votes.iter_mut().filter(|vote| vote.credit.is_some())
            {
                if let Some(&credit) =
                    vote.answer.class().and_then(|class| fit.posterior(item).get(class))
                {
                    self.worker_states.credit(vote, Some(credit));
                }
            }
        }
    }
}
