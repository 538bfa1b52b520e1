use crate::numeric::{memory, parallel};
use crate::{AnnotationModel, Annotations, Fit, Monitor, Result};

model! {
    /// Majority vote: an item's probabilities are its shares of the votes.
    ///
    /// External labels do not count, and an item with no other label is a tie of all classes.
    /// Gold overrides the vote.
    Majority, "majority", []
}

impl AnnotationModel for Majority {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        data.require_labels()?;
        monitor.iteration(0)?;
        Fit::learned(Self::NAME, data, vote_shares(data)?).build()
    }
}

/// Every item's vote shares, items × classes.
pub(super) fn vote_shares(data: &Annotations) -> Result<Vec<f64>> {
    let n_classes = data.n_classes();
    let what = || format!("the result for {}", data.size());
    memory::check(data.n_items() as f64 * n_classes as f64, what, || "split the items".to_owned())?;
    let mut shares = vec![0.0; data.n_items() * n_classes];
    parallel::for_each_chunk(&mut shares, 4096 * n_classes, |start, rows| {
        (start / n_classes..)
            .zip(rows.chunks_exact_mut(n_classes))
            .for_each(|(item, row)| data.vote_shares(item, row));
    });
    Ok(shares)
}
