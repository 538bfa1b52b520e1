mod evidence;
mod panel;
mod population;
mod verdict;

use panel::{Leash, Panel};
use verdict::{Opinions, Verdict};

use super::settings;
use crate::fitting::Options;
use crate::fitting::Start;
use crate::fitting::dependence::{Consensus, Copies, Correlation, Discount};
use crate::kernel::Layout;
use crate::numeric::{memory, simplex, vector};
use crate::settings::Limits;
use crate::{
    AnnotationModel, Annotations, Fit, FitBuilder, Matrix, Monitor, Result, Scope, StopReason, text,
};

/// The model to use unless you have a reason for another. It needs no truth and no tuning,
/// and its confidence allows for workers who err together.
///
/// 1. Copies of a worker, and a worker's repeats of a label, count once.
/// 2. Each worker gets a confusion matrix, with a prior learned from the crowd; or one weight,
///    if there are too many classes for that.
/// 3. It measures how errors correlate. If they do, it adds a model in which hard items are a
///    subtype of their class, and discounts each item's labels to what they are worth.
/// 4. With gold, it rescales confidence to suit leave-one-out predictions of that gold.
///
/// The fit's [notes](Fit::notes) say what it found. Each model stops when the items'
/// probabilities move by less than `tolerance` (0.0005) on average, or after 500 rounds.
///
/// The table `worth` gives how many independent labels 1, 2 … 100 labels are worth.
/// `original` gives, for each worker, the position of the one that they count as.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Auto(Options);

settings!(Auto, "auto", [init, max_iterations, tolerance]);

const LIMITS: Limits = Limits { max_iterations: 500, tolerance: 5e-4 };
/// Beyond this a worker's matrix is mostly empty, and one weight does as well.
const MAX_MATRIX_CLASSES: usize = 32;
/// Beyond a few classes, a typical matrix learned from fewer labels than this is mostly noise.
const LABELS_PER_CELL: usize = 15;
const FEW_CLASSES: usize = 4;
/// Matrices may hold this many values for each label, or [`SMALL_MATRICES`] in all.
const VALUES_PER_LABEL: f64 = 16.0;
const SMALL_MATRICES: f64 = 1e6;

impl AnnotationModel for Auto {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let (limits, start) = (self.0.settings.limits(LIMITS)?, self.0.start(data)?);
        start.require_item_level()?;
        data.require_labels()?;
        monitor.iteration(0)?;
        let result = data.n_items() as f64 * data.n_classes() as f64;
        memory::check(
            3.0 * result,
            || format!("the auto model for {}", data.size()),
            || "split the items".to_owned(),
        )?;
        if data.n_classes() == 1 || !data.has_evidence() {
            let note = "used the vote, since there is nothing to compare";
            return Fit::learned(Self::NAME, &self.0.settings, data, data.all_vote_shares()?)
                .note(note)
                .predicts_by(crate::fit::Form::Vote, None)
                .build();
        }

        let copies = (!data.is_anonymous()).then(|| Copies::find(data)).transpose()?;
        let counted =
            copies.as_ref().map_or_else(|| data.clone(), |copies| data.merged(&copies.originals));
        let mut study = match has_room_for_matrices(&counted)? {
            true => Study::with_matrices(&counted, &start, limits, monitor)?,
            false => Study::with_weights(&counted, &start, limits, monitor)?,
        };
        if data.n_gold() > 0 {
            study.verdict.scale_to_gold(&counted)?;
        }
        let probabilities = study.verdict.probabilities(&counted)?;
        let originals = copies.as_ref().map_or(&[0][..], |copies| &copies.originals);
        let fit = study.describe(&self.0, data, originals, with_gold(data, probabilities));
        let notes = study.notes(data, &counted).into_iter();
        notes
            .fold(fit, FitBuilder::note)
            .warnings(copies.and_then(|copies| copies.warning(data)))
            .build()
    }
}

fn has_room_for_matrices(data: &Annotations) -> Result<bool> {
    let shape = Leash::Anchored.shape(data);
    let is_proportionate =
        shape.size() <= SMALL_MATRICES.max(VALUES_PER_LABEL * data.n_labels() as f64);
    let need = (10 + Layout::n_chunks(data, shape)) as f64 * shape.size()
        + 3.0 * data.n_items() as f64 * shape.stride() as f64;
    let k = data.n_classes();
    let is_supported =
        k <= FEW_CLASSES || (k <= MAX_MATRIX_CLASSES && data.n_labels() >= LABELS_PER_CELL * k * k);
    if is_supported && is_proportionate {
        memory::check(
            need,
            || format!("the auto model for {}", data.size()),
            || "split the items".to_owned(),
        )?;
    }
    Ok(is_supported && is_proportionate)
}

fn with_gold(data: &Annotations, mut probabilities: Vec<f64>) -> Vec<f64> {
    for (item, row) in probabilities.chunks_exact_mut(data.n_classes()).enumerate() {
        data.prior(item).impose(row);
    }
    probabilities
}

/// The fitted models, and what was measured with them.
struct Study {
    verdict: Verdict,
    correlation: Correlation,
    ends: Vec<(StopReason, usize)>,
}

impl Study {
    fn with_matrices(
        data: &Annotations,
        start: &Start,
        limits: Limits,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        let (free, end) = Panel::fit(data, Leash::Free, start, limits, monitor)?;
        let (k, n_answers) = (data.n_classes(), data.n_answers());
        let (probabilities, matrices) = (free.probabilities(), free.matrices());
        let correlation = Correlation::measure(data, &probabilities, |worker, class| {
            matrices[(worker * k + class) * n_answers + class]
        });
        let (mut discount, mut ends, mut anchored) = (Discount::new(correlation), vec![end], None);
        if discount.dependence > 0.0 {
            let (panel, end) = Panel::fit(data, Leash::Anchored, start, limits, monitor)?;
            discount.doubt = discount.dependence
                * verdict::doubt(&probabilities, &panel.probabilities(), data.n_items());
            ends.push(end);
            anchored = Some(panel);
        }
        let verdict =
            Verdict { opinions: Opinions::Panels { free, anchored }, discount, scale: 1.0 };
        Ok(Self { verdict, correlation, ends })
    }

    fn with_weights(
        data: &Annotations,
        start: &Start,
        limits: Limits,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        let (consensus, probabilities, end) = Consensus::fit(data, start, limits, monitor)?;
        let correlation =
            Correlation::measure(&data.without_external(), &probabilities, |worker, _| {
                consensus.accuracy(worker)
            });
        let verdict = Verdict {
            opinions: Opinions::Weighted(consensus),
            discount: Discount::new(correlation),
            scale: 1.0,
        };
        Ok(Self { verdict, correlation, ends: vec![end] })
    }

    fn describe(
        &self,
        options: &Options,
        data: &Annotations,
        originals: &[usize],
        probabilities: Vec<f64>,
    ) -> FitBuilder {
        let mut prevalence = vec![0.0; data.n_classes()];
        probabilities
            .chunks_exact(data.n_classes())
            .for_each(|row| vector::add(&mut prevalence, row));
        simplex::normalize(&mut prevalence);
        let unfinished = self.ends.iter().find(|(reason, _)| !reason.is_converged());
        let (reason, rounds) = *unfinished.unwrap_or(&self.ends[self.ends.len() - 1]);
        let scope = if data.is_anonymous() { Scope::Fit } else { Scope::Worker };
        let column = |values: Vec<f64>| Matrix::with_columns(1, values);
        let fit = Fit::learned(Auto::NAME, &options.settings, data, probabilities)
            .prevalence(prevalence)
            .stopped(reason, rounds, self.ends.iter().map(|(_, rounds)| rounds + 2).sum())
            .table(
                "worth",
                Scope::Fit,
                column((1..=100).map(|n| self.verdict.discount.worth(n.into())).collect()),
            )
            .table(
                "original",
                scope,
                column(originals.iter().map(|&worker| worker as f64).collect()),
            );
        self.verdict.record(fit, originals, data.n_classes())
    }

    fn notes(&self, data: &Annotations, counted: &Annotations) -> Vec<String> {
        let Self { correlation, verdict, .. } = self;
        let mut notes = vec![match &verdict.opinions {
            Opinions::Weighted(_) => format!(
                "gave each worker one weight, since the labels are too few to fill matrices for {}",
                text::count(data.n_classes(), "class")
            ),
            _ if data.is_anonymous() => {
                "fitted one confusion matrix, since counts do not say who gave each label"
                    .to_owned()
            }
            _ => "gave each worker a confusion matrix, with a prior learned from the crowd"
                .to_owned(),
        }];
        if counted.n_labels() < data.n_labels() {
            let dropped = text::count(data.n_labels() - counted.n_labels(), "label");
            notes.push(format!(
                "left out {dropped}, since this model counts repeats and copies once"
            ));
        }
        let per_item = (counted.n_labels() as f64 / counted.n_items() as f64).round().max(2.0);
        let measured =
            format!("correlation {:.3} ± {:.3}", correlation.mean, correlation.standard_error);
        let worth = format!(
            "{per_item} labels count as {:.1} independent ones",
            verdict.discount.worth(per_item)
        );
        notes.push(match verdict.discount.dependence > 0.0 {
            true if counted.is_unanimous() => format!(
                "workers never disagree, which cannot show whether they err together, so {worth}"
            ),
            true if correlation.mean > 2.0 * correlation.standard_error => {
                format!("workers err together ({measured}), so {worth}")
            }
            true => format!(
                "the labels cannot rule out that workers err together, as most do, so {worth}"
            ),
            false => {
                format!("workers err independently ({measured}), so every label counts in full")
            }
        });
        if verdict.vote_share() > 0.0 {
            notes.push(format!(
                "the answer depends much on the model, so the plain vote has {:.0}% of the say",
                100.0 * verdict.vote_share()
            ));
        }
        if data.n_gold() > 0 {
            let gold = text::count(data.n_gold(), "gold item");
            notes.push(format!(
                "scaled the log odds by {:.2}, to suit leave-one-out predictions of {gold}",
                verdict.scale
            ));
        }
        notes
    }
}
