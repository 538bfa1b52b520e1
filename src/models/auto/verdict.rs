//! Turns the opinions of the fitted models into calibrated probabilities.

use super::panel::Panel;
use crate::fit::{Form, Matrices};
use crate::fitting::dependence::{Consensus, Discount};
use crate::numeric::{elementary, simplex, vector};
use crate::{Annotations, FitBuilder, Result};

/// With dependent workers, the anchored panel has this share of the say and the free one the rest.
const ANCHORED_SHARE: f64 = 0.7;
/// Panels whose probabilities differ by the first of these raise doubt, and by the second, in full.
/// Human crowds stay well below it.
const DISAGREEMENT: (f64, f64) = (0.2, 0.4);
/// The plain vote's share of the say under full doubt.
const VOTE_SHARE: f64 = 0.5;
/// A prior of this deviation on its logarithm keeps a little gold from moving the scale far.
const SCALE_DEVIATION: f64 = 0.5;

/// The models whose opinions count.
#[allow(clippy::large_enum_variant, reason = "a fit has only one")]
pub(super) enum Opinions {
    Panels { free: Panel, anchored: Option<Panel> },
    Weighted(Consensus),
}

pub(super) struct Verdict {
    pub opinions: Opinions,
    pub discount: Discount,
    /// A last factor on the log-probabilities, from gold.
    pub scale: f64,
}

impl Verdict {
    /// Each item's probabilities, ignoring any gold.
    pub fn probabilities(&self, data: &Annotations) -> Result<Vec<f64>> {
        let (anchored_share, vote_share) = (self.anchored_share(), self.vote_share());
        data.map_items_with(
            #[inline(always)]
            |item, row, (other, scratch): &mut (Vec<f64>, Vec<f64>)| {
                other.resize(row.len(), 0.0);
                match &self.opinions {
                    Opinions::Weighted(consensus) => crate::kernel::log_joint(
                        &consensus.prevalence,
                        data.votes.of(item),
                        &consensus.source,
                        row,
                    ),
                    Opinions::Panels { free, anchored } => {
                        free.log_scores(data, item, row, scratch);
                        if let Some(anchored) = anchored {
                            anchored.log_scores(data, item, other, scratch);
                            vector::zip_with(row, other, |free, anchored| {
                                free + anchored_share * (anchored - free)
                            });
                        }
                    }
                }
                self.discount.for_classes(row.len()).apply(row, data.votes.span(item).len());
                if vote_share > 0.0 {
                    data.label_shares(item, other);
                    vector::zip_with(row, other, |p, share| p + vote_share * (share - p));
                }
                if self.scale != 1.0 {
                    rescale(row, self.scale);
                }
            },
        )
    }

    /// Under doubt it is the free panel that has strayed.
    pub fn anchored_share(&self) -> f64 {
        let share = ANCHORED_SHARE * self.discount.dependence;
        share + self.discount.doubt * (1.0 - share)
    }

    pub fn vote_share(&self) -> f64 {
        VOTE_SHARE * self.discount.doubt
    }

    /// Sets the factor under which the gold is likeliest.
    pub fn scale_to_gold(&mut self, data: &Annotations) -> Result<()> {
        let probabilities = self.probabilities(data)?;
        let rows = probabilities.chunks_exact(data.n_classes()).enumerate();
        let gold: Vec<(&[f64], usize)> = rows
            .filter_map(|(item, row)| Some((row, data.gold(crate::ItemId(item as u32))?.index())))
            .collect();
        let mut scaled = data.uniform();
        let loss = |log_scale: f64| {
            let item = |&(row, class): &(&[f64], usize)| {
                scaled.copy_from_slice(row);
                rescale(&mut scaled, log_scale.exp());
                // One wrong gold answer must not outweigh all the others.
                -(scaled[class] + 1e-4).ln()
            };
            (
                gold.iter().map(item).sum::<f64>() + 0.5 * (log_scale / SCALE_DEVIATION).powi(2),
                log_scale,
            )
        };
        let best = (-50..=30)
            .map(|step| f64::from(step) / 20.0)
            .map(loss)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        self.scale = best.map_or(1.0, |(_, log_scale)| log_scale.exp());
        Ok(())
    }

    /// Adds the predictor and the matrices. A copy takes the rows of its original.
    pub fn record(&self, mut fit: FitBuilder, originals: &[usize], n_classes: usize) -> FitBuilder {
        let by_worker = |rows: &[f64]| -> Vec<f64> {
            let len = rows.len() / originals.len();
            originals.iter().flat_map(|&worker| &rows[worker * len..][..len]).copied().collect()
        };
        let matrices = |panel: &Panel| {
            Form::Matrices(Matrices {
                n_subtypes: panel.states().len() / n_classes,
                prevalence: panel.states().to_vec(),
                confusion: by_worker(&panel.matrices()).into(),
            })
        };
        let opinion = match &self.opinions {
            Opinions::Weighted(consensus) => {
                let mut form = consensus.to_form();
                if let Form::Weights { weights, .. } = &mut form {
                    *weights = by_worker(weights);
                }
                form
            }
            Opinions::Panels { free, anchored } => {
                let share = self.anchored_share();
                let leading = anchored.as_ref().filter(|_| share >= 0.5).unwrap_or(free);
                fit = fit.confusion(by_worker(&leading.confusion()));
                match anchored {
                    Some(anchored) => Form::Product(vec![
                        (1.0 - share, matrices(free)),
                        (share, matrices(anchored)),
                    ]),
                    None => matrices(free),
                }
            }
        };
        let discounted = Form::Discounted(self.discount.for_classes(n_classes), opinion.into());
        let mixture = Form::Mixture(vec![
            (1.0 - self.vote_share(), discounted),
            (self.vote_share(), Form::Vote),
        ]);
        let form =
            if self.scale == 1.0 { mixture } else { Form::Power(self.scale, mixture.into()) };
        fit.predicts_by(form, Some(originals.to_vec()))
    }
}

/// From 0 to 1, how much the answer depends on which panel is asked.
pub(super) fn doubt(free: &[f64], anchored: &[f64], n_items: usize) -> f64 {
    let total_variation =
        vector::sum_pairs(free, anchored, |a, b| (a - b).abs()) / 2.0 / n_items as f64;
    ((total_variation - DISAGREEMENT.0) / (DISAGREEMENT.1 - DISAGREEMENT.0)).clamp(0.0, 1.0)
}

/// Raises probabilities to a power.
#[inline(always)]
fn rescale(probabilities: &mut [f64], power: f64) {
    for p in probabilities.iter_mut() {
        *p = elementary::exp(power * elementary::ln(*p));
    }
    simplex::normalize(probabilities);
}
