//! A predictor in the user's types.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use super::{Classes, Fit, Ids, Labels};
use crate::{Monitor, Names, Result};

/// Scores new [`Labels`] with what a [`Fit`] learned. A prediction takes the same time however many workers it knows, and
/// clones share their memory.
///
/// ```
/// use crowdlabel::{models::Auto, typed::Labels};
///
/// let triples = (0..50_u64).flat_map(|item| [1_u32, 2, 3].map(|worker| (item, worker, item % 2 == 0)));
/// let predictor = Labels::new([false, true], triples)?.fit(&Auto::new())?.predictor();
///
/// // The items may have another type, and the workers may be new.
/// let scored = predictor.predict(&Labels::new([false, true], [("new", 2, true), ("new", 99, true)])?)?;
/// assert!(scored.item(&"new").is_some_and(|item| item.probability(&true) > 0.9));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
pub struct Predictor<W, C> {
    pub(super) workers: Arc<Ids<W>>,
    pub(super) classes: Classes<C>,
    /// Its workers and labels have the positions of ours.
    pub(super) predictor: Arc<crate::Predictor>,
}

impl<W, C> Predictor<W, C> {
    /// The workers whom it knows.
    pub fn workers(&self) -> impl ExactSizeIterator<Item = &W> + Clone {
        self.workers.iter()
    }

    /// The classes of its results, in order.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = &C> + Clone {
        self.classes.iter()
    }
}

impl<W: Hash + Eq, C: Hash + Eq> Predictor<W, C> {
    /// Scores a batch, and learns nothing from it. New workers are taken to be average. The result has the fit's classes in
    /// the fit's order, whatever the batch declared.
    ///
    /// # Errors
    /// As [`Predictor::predict`](crate::Predictor::predict).
    pub fn predict<I>(&self, batch: &Labels<I, W, C>) -> Result<Fit<I, W, C>> {
        self.predict_monitored(batch, Monitor::default())
    }

    /// As [`predict`](Self::predict), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn predict_monitored<I>(
        &self,
        batch: &Labels<I, W, C>,
        monitor: Monitor<'_>,
    ) -> Result<Fit<I, W, C>> {
        let workers = names_in(&batch.workers, &self.workers, |at| self.predictor.workers().at(at));
        let labels = names_in(&batch.classes.labels, &self.classes.labels, |at| {
            self.predictor.label_names().at(at)
        });
        let data = batch.data.renamed(
            Names::placeholders(batch.items.len()),
            Names::new(workers),
            Names::new(labels),
        );
        let fit = self.predictor.predict_monitored(&data, monitor)?;
        Ok(Fit::new(&Labels { classes: self.classes.clone(), ..batch.clone() }, fit))
    }
}

/// What the predictor calls each of a batch's ids.
fn names_in<'a, T: Hash + Eq>(
    batch: &Ids<T>,
    known: &Ids<T>,
    name: impl Fn(usize) -> &'a str,
) -> crate::intern::Strings {
    let name = |(position, id)| match known.get_index_of::<T>(id) {
        Some(known) => name(known).to_owned(),
        None => format!("#{position} of the batch"),
    };
    batch.iter().enumerate().map(name).collect()
}

impl<W, C> Clone for Predictor<W, C> {
    fn clone(&self) -> Self {
        Self {
            workers: Arc::clone(&self.workers),
            classes: self.classes.clone(),
            predictor: Arc::clone(&self.predictor),
        }
    }
}

impl<W, C> fmt::Debug for Predictor<W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictor")
            .field("model", &self.predictor.model())
            .field("n_workers", &self.workers.len())
            .finish_non_exhaustive()
    }
}
