//! What fitting measured, beside the answer itself.

use super::Fit;
use crate::{ClassId, WorkerId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostics {
    pub dependence: Option<Dependence>,
    /// Checked items × classes: what the fit would say of each, had it not been checked.
    pub held_out: Vec<f64>,
    /// The share of the checked items that the correction gives another class once it has seen them.
    pub swayed_share: f64,
    /// The share of the unchecked items to which it gives another class than the model does.
    pub overruled_share: f64,
    /// In the items' order.
    pub disputes: Vec<Dispute>,
    /// Where the repair of label switching moved each class.
    pub permutation: Option<Vec<usize>>,
}

/// An item on which the classifiers and the workers are sure of different classes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispute {
    pub item: usize,
    /// The classifiers' class.
    pub class: ClassId,
    /// The confidence of the side that is less sure.
    pub strength: f64,
}

/// How far a fit's workers repeat each other's errors.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Auto, simulate::Simulation};
///
/// let (data, _) = Simulation::new().crowd()?.annotations()?;
/// let fit = Auto::new().fit(&data)?;
/// let dependence = fit.dependence().expect("auto measures it");
/// assert!(dependence.worth(5) <= 5.0 && dependence.copies().is_empty());
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Dependence {
    pub(crate) redundancy: f64,
    pub(crate) copies: Vec<Vec<WorkerId>>,
}

impl Dependence {
    /// From 0, if each label on an item is news, to 1, if each only repeats the first.
    ///
    /// Only items with four or more labels can show it. As far as they do not, it is that of a
    /// usual crowd. It also has an allowance for what a panel of few workers can hide.
    pub fn redundancy(&self) -> f64 {
        self.redundancy
    }

    /// How many independent labels this many on one item are worth, by Kish's design effect.
    pub fn worth(&self, n_labels: usize) -> f64 {
        n_labels as f64 / (1.0 + n_labels.saturating_sub(1) as f64 * self.redundancy)
    }

    /// The groups of workers who share even their errors. Each group counts as its first worker.
    pub fn copies(&self) -> &[Vec<WorkerId>] {
        &self.copies
    }

    /// Groups the workers by the one that each counts as, leaving out those who stand alone.
    pub(crate) fn groups(originals: &[usize]) -> Vec<Vec<WorkerId>> {
        let mut copies: Vec<usize> =
            (0..originals.len()).filter(|&worker| originals[worker] != worker).collect();
        copies.sort_by_key(|&copy| originals[copy]);
        let group = |copies: &[usize]| {
            let members = std::iter::once(&originals[copies[0]]).chain(copies);
            members.map(|&worker| WorkerId(worker as u32)).collect()
        };
        copies.chunk_by(|&a, &b| originals[a] == originals[b]).map(group).collect()
    }
}

impl Fit {
    /// How far the workers repeat each other's errors, if the model measures that, as
    /// [`Auto`](crate::models::Auto) does.
    pub fn dependence(&self) -> Option<&Dependence> {
        self.diagnostics.dependence.as_ref()
    }

    /// How sure the classifiers and the workers both are of different classes, and the first's class.
    pub(crate) fn dispute(&self, item: usize) -> Option<(f64, &str)> {
        let disputes = &self.diagnostics.disputes;
        let dispute = disputes[disputes.binary_search_by_key(&item, |it| it.item).ok()?];
        self.data.is_open(item).then(|| (dispute.strength, &self.data.classes()[dispute.class]))
    }
}

#[cfg(feature = "serde")]
impl Diagnostics {
    /// Whether they are about this data, which those of a damaged file may not be.
    pub fn suit(&self, data: &crate::Annotations) -> bool {
        let is_sound = |dependence: &Dependence| {
            (0.0..=1.0).contains(&dependence.redundancy)
                && dependence.copies.iter().flatten().all(|id| id.index() < data.workers().len())
        };
        self.dependence.iter().all(is_sound)
            && self.permutation.iter().all(|targets| is_permutation(targets, data.n_classes()))
            && [0, data.n_checked() * data.n_classes()].contains(&self.held_out.len())
            && self.disputes.iter().all(|dispute| dispute.class.index() < data.n_classes())
    }
}

#[cfg(feature = "serde")]
pub(super) fn is_permutation(targets: &[usize], n: usize) -> bool {
    let mut sorted = targets.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..n)
}
