//! Whether a worker's stated confidence means anything, and whether it is too high.

use super::WorkerQuality;
use super::leave_one_out::LeaveOneOut;
use crate::fit::MIN_LABELS;
use crate::{ConfidenceScale, Fit, Result};

/// Confidence that is unrelated to being right seems this many standard errors from it once in 100 times.
const INFORMATIVE_ERRORS: f64 = 2.33;
/// A worker is too sure if their mean confidence is this far above all that their accuracy may be.
const TOO_SURE: f64 = 0.05;

/// What a worker's stated confidence shows.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Sureness {
    pub mean: Option<f64>,
    pub is_informative: Option<bool>,
    pub is_too_sure: Option<bool>,
}

/// Running moments of a worker's confidence (x) and of the credit that something else gives their label (y).
#[derive(Clone, Copy, Default)]
struct Moments {
    n: f64,
    means: [f64; 2],
    /// The sums of squares of x and of y about their means, and of their products.
    spreads: [f64; 3],
}

impl Moments {
    fn add(&mut self, x: f64, y: f64) {
        self.n += 1.0;
        let [dx, dy] = [x - self.means[0], y - self.means[1]];
        self.means = [self.means[0] + dx / self.n, self.means[1] + dy / self.n];
        let ([xx, yy, xy], [x, y]) = (self.spreads, [x - self.means[0], y - self.means[1]]);
        self.spreads = [xx + dx * x, yy + dy * y, xy + dx * y];
    }

    /// `None` if there are too few labels, or all have the same credit.
    fn is_rising(&self) -> Option<bool> {
        let [xx, yy, xy] = self.spreads;
        (self.n >= MIN_LABELS as f64 && (yy > 0.0 || xx == 0.0))
            .then(|| xy * self.n.sqrt() > INFORMATIVE_ERRORS * (xx * yy).sqrt())
    }
}

/// A label is credited by its item's known class or, without one, by the other workers' labels alone. The fit's own
/// probabilities rest on the confidence, and would bear it out.
pub(super) fn describe(fit: &Fit, workers: &mut [WorkerQuality]) -> Result<()> {
    let data = &fit.data().without_external().merged(&Vec::from_iter(0..workers.len()));
    let (known, others) = (data.checked_as_gold(), LeaveOneOut::new(fit, data)?);
    // For each worker: all their stated labels, and those that can be credited.
    let mut moments = vec![[Moments::default(); 2]; workers.len()];
    let mut rows = [data.uniform(), data.uniform()];
    for item in 0..data.n_items() {
        for (position, (worker, label)) in data.votes.span(item).zip(data.votes.of(item)) {
            let Some(confidence) = data.votes.confidence(position) else { continue };
            let [all, credited] = &mut moments[worker];
            all.add(confidence, 0.0);
            if let Some(credits) = others.credits(&known, item, (worker, label), &mut rows) {
                credited.add(confidence, credits[label]);
            }
        }
    }
    for (worker, [all, credited]) in workers.iter_mut().zip(moments) {
        // A score is no claim about how often they are right.
        let is_score = data.catalog.origin.stating.scales.get(&data.workers()[worker.id])
            == Some(&ConfidenceScale::Score);
        let mean = (all.n > 0.0 && !is_score).then_some(all.means[0]);
        let upper = worker.accuracy_interval().1;
        worker.sureness = Sureness {
            mean,
            is_informative: credited.is_rising(),
            is_too_sure: mean
                .filter(|_| credited.n >= MIN_LABELS as f64)
                .map(|mean| mean > upper + TOO_SURE),
        };
    }
    Ok(())
}
