use crate::analysis::design_effect::DesignEffect;
use crate::numeric::statistics::mean;
use crate::{Error, Fit, Result, Warning, WarningKind, quality};

/// The rates at which error falls with more workers (Gao and Zhou 2013).
///
/// They assume two classes and independent workers who each label every item. They hold up to
/// constant factors, so they are no guarantee; to plan, use a
/// [`Forecast`](super::Forecast).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ErrorBounds {
    /// Each number of workers that an item has, with the share of the items that have it.
    panels: Vec<(f64, f64)>,
    wisdom: f64,
    mean_accuracy: f64,
}

impl ErrorBounds {
    /// From each worker's accuracy.
    ///
    /// # Errors
    /// If there is none, or one is not between 0 and 1.
    pub fn new(accuracies: &[f64]) -> Result<Self> {
        if let Some(index) = accuracies.iter().position(|p| !(0.0..=1.0).contains(p)) {
            return Err(Error::input(format!(
                "accuracy {} is {}, which is not a probability",
                index + 1,
                accuracies[index]
            )));
        } else if accuracies.is_empty() {
            return Err(Error::input("there are no accuracies"));
        }
        let edges: Vec<f64> = accuracies.iter().map(|p| (2.0 * p - 1.0).powi(2)).collect();
        Ok(Self {
            panels: vec![(accuracies.len() as f64, 1.0)],
            wisdom: mean(&edges),
            mean_accuracy: mean(accuracies),
        })
    }

    /// From the accuracies that a fit gives its workers; `None` unless it has two classes, and
    /// workers who named them. Each worker counts by their labels, and the bounds are a mean over the items.
    /// Each has its own labels, or as many independent ones as the fit finds those to be [worth](crate::Dependence::worth).
    ///
    /// # Errors
    /// If the fit has no labels.
    pub fn of(fit: &Fit) -> Result<Option<Self>> {
        if fit.data().n_classes() != 2 || fit.data().is_anonymous() {
            return Ok(None);
        }
        fit.data().require_labels()?;
        let data = fit.data();
        let workers = quality::accuracies(fit);
        let n_labels: f64 = workers.iter().map(|&(_, n_labels)| n_labels).sum();
        let mean_of = |value: fn(f64) -> f64| {
            workers.iter().map(|&(accuracy, n)| n * value(accuracy.min(1.0))).sum::<f64>()
                / n_labels
        };
        let sizes = (0..data.n_items()).map(|item| data.n_class_labels(item));
        let mut sizes: Vec<usize> = sizes.filter(|&size| size > 0).collect();
        sizes.sort_unstable();
        let design_effect = DesignEffect::in_fit(fit).unwrap_or(DesignEffect::INDEPENDENT);
        let panel = |alike: &[usize]| {
            (
                design_effect.effective_labels(alike[0] as f64),
                alike.len() as f64 / sizes.len() as f64,
            )
        };
        Ok((n_labels > 0.0).then(|| Self {
            panels: sizes.chunk_by(PartialEq::eq).map(panel).collect(),
            wisdom: mean_of(|accuracy| (2.0 * accuracy - 1.0).powi(2)),
            mean_accuracy: mean_of(|accuracy| accuracy),
        }))
    }

    /// q, the crowd's collective wisdom: the mean of (2p − 1)².
    pub fn wisdom(&self) -> f64 {
        self.wisdom
    }

    /// μ, the mean accuracy.
    pub fn mean_accuracy(&self) -> f64 {
        self.mean_accuracy
    }

    /// D = (2μ − 1) ln(μ / (1 − μ)), which is infinite if μ is 0 or 1.
    pub fn divergence(&self) -> f64 {
        (2.0 * self.mean_accuracy - 1.0) * (self.mean_accuracy / (1.0 - self.mean_accuracy)).ln()
    }

    /// The slowest and the fastest fall in ln(error) for each worker: E/4 and 8E, where
    /// E = max(2q, D/2).
    pub fn exponents(&self) -> (f64, f64) {
        let rate = f64::max(2.0 * self.wisdom, self.divergence() / 2.0);
        (rate / 4.0, 8.0 * rate)
    }

    /// The error that one-coin Dawid-Skene stays under.
    pub fn upper(&self) -> f64 {
        self.error_at(self.exponents().0)
    }

    /// The error that no method beats on the hardest crowd with this q and μ.
    pub fn lower(&self) -> f64 {
        self.error_at(self.exponents().1)
    }

    fn error_at(&self, rate: f64) -> f64 {
        self.panels.iter().map(|(n_workers, share)| share * (-rate * n_workers).exp()).sum()
    }

    /// A warning if the crowd is no better than chance on average.
    pub fn warning(&self) -> Option<Warning> {
        let message =
            "the workers' mean accuracy is at most ½, so the bounds may be of swapped classes";
        (self.mean_accuracy <= 0.5).then(|| Warning::new(WarningKind::DoubtfulRelabelling, message))
    }
}
