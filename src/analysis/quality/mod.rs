//! How good each worker is, and who needs a closer look.
//!
//! ```
//! use crowdlabel::{AnnotationModel, models::Auto, quality, simulate::Simulation};
//!
//! let (data, _) = Simulation::new().spammers(0.1).crowd()?.annotations()?;
//! for worker in quality::workers(&Auto::new().fit(&data)?)? {
//!     for flag in worker.flags() {
//!         println!("{}: {flag}", &data.workers()[worker.id()]);
//!     }
//! }
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod flags;
mod record;

use foldhash::HashMap;

pub use flags::{Flag, FlagKind};

use crate::fitting::dependence::Copies;
use crate::numeric::simplex;
use crate::{ClassId, Fit, LabelId, Result, WorkerId};

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// A worker who agrees with a soft vote every time loses all by the formula, and yet is known.
const MIN_INFORMATION: f64 = 0.2;

/// What a fit says about one worker.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WorkerQuality {
    id: WorkerId,
    n_labels: usize,
    /// How many labels with known classes would say as much about the accuracy.
    n_effective: f64,
    accuracy: Option<f64>,
    commonest_confusion: Option<(ClassId, LabelId, usize)>,
    spammer_score: Option<f64>,
    flags: Vec<Flag>,
}

/// Each worker's quality, in the order of the fit's data.
///
/// # Errors
/// If the data has no labels, or does not say who gave them.
pub fn workers(fit: &Fit) -> Result<Vec<WorkerQuality>> {
    let data = fit.data();
    data.require_workers("judging workers")?;
    let copies = Copies::find(data)?;
    let records = record::of_workers(fit, &copies.originals)?;
    let (typical, are_rules) = (record::typical_skill(&records), flags::are_rules(data));
    let mut flags: Vec<Vec<Flag>> = records
        .iter()
        .map(|record| flags::for_record(record, typical, data, are_rules).into_iter().collect())
        .collect();
    flags::add_copies(&mut flags, &copies, data);

    let votes = data.votes.by_worker(data.n_workers());
    let quality = |((id, flags), record): ((WorkerId, Vec<Flag>), &record::Record)| {
        let votes = votes[id.index()]
            .iter()
            .map(|&(item, label)| (fit.posterior(item as usize), label as usize));
        let answered = votes.clone().filter_map(|(posterior, label)| posterior.get(label));
        let n_answered = answered.clone().count();
        let accuracy = (n_answered > 0).then(|| answered.clone().sum::<f64>() / n_answered as f64);
        // Doubt about the classes takes this share of the information (Louis 1982).
        let lost = |p: f64| {
            answered.map(|q| q * (1.0 - q)).sum::<f64>()
                / (n_answered as f64 * p * (1.0 - p) + 1e-9)
        };
        WorkerQuality {
            id,
            n_labels: votes.len(),
            n_effective: record.n_checked as f64
                * (1.0 - accuracy.map_or(0.0, lost)).clamp(MIN_INFORMATION, 1.0),
            accuracy,
            commonest_confusion: commonest_confusion(votes),
            spammer_score: record.spammer_score(typical),
            flags,
        }
    };
    Ok(data.workers().ids().zip(flags).zip(&records).map(quality).collect())
}

fn commonest_confusion<'a>(
    votes: impl Iterator<Item = (&'a [f64], usize)>,
) -> Option<(ClassId, LabelId, usize)> {
    let mut counts: HashMap<(ClassId, LabelId), usize> = HashMap::default();
    for (posterior, label) in votes.filter(|&(posterior, label)| {
        label < posterior.len() && simplex::winners(posterior).all(|class| class != label)
    }) {
        *counts
            .entry((ClassId(simplex::winner(posterior) as u32), LabelId(label as u32)))
            .or_default() += 1;
    }
    let commonest =
        counts.into_iter().min_by_key(|&(cell, count)| (std::cmp::Reverse(count), cell));
    commonest.map(|((class, label), count)| (class, label, count))
}

impl WorkerQuality {
    /// The worker.
    pub fn id(&self) -> WorkerId {
        self.id
    }

    /// How many labels they gave.
    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    /// The expected share of their labels that are right, leaving out external ones.
    pub fn accuracy(&self) -> Option<f64> {
        self.accuracy
    }

    /// A 95% Wilson interval for the accuracy. It counts only the labels that another worker or
    /// gold could check, so with none it runs from 0 to 1, and it widens as their classes are in doubt.
    pub fn accuracy_interval(&self) -> (f64, f64) {
        let (n, p) = (self.n_effective, self.accuracy.unwrap_or(0.5));
        let (center, reach) =
            (n * p + Z * Z / 2.0, Z * (n * p * (1.0 - p).max(0.0) + Z * Z / 4.0).sqrt());
        (
            ((center - reach) / (n + Z * Z)).clamp(0.0, p),
            ((center + reach) / (n + Z * Z)).max(p).min(1.0),
        )
    }

    /// The class that they most often miss, the label that they give it, and how many times.
    pub fn commonest_confusion(&self) -> Option<(ClassId, LabelId, usize)> {
        self.commonest_confusion
    }

    /// From 0, if their labels follow from the class, to 1, if they have nothing to do with it.
    /// With few labels it stays near the crowd's typical score.
    pub fn spammer_score(&self) -> Option<f64> {
        self.spammer_score
    }

    /// What is wrong with them, where the evidence is clear.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }
}
