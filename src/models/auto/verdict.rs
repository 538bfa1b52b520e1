//! Turns the opinions of the fitted models into calibrated probabilities.

use super::panel::{Leash, Panel};
use crate::dependence::{Consensus, Discount};
use crate::numeric::{elementary, simplex, vector};
use crate::{Annotations, Fit, FitBuilder, Matrix, Result, Scope};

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
                    Opinions::Weighted(consensus) => consensus.log_scores(data.votes.of(item), row),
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
                self.discount.apply(row, data.votes.span(item).len());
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
        let gold: Vec<(&[f64], usize)> =
            rows.filter_map(|(item, row)| Some((row, data.gold_at(item)?))).collect();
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

    /// Adds what [`restore`](Self::restore) needs. A copy takes the rows of its original.
    pub fn record(&self, mut fit: FitBuilder, originals: &[usize], scope: Scope) -> FitBuilder {
        let by_worker = |rows: &[f64]| {
            let len = rows.len() / originals.len();
            Matrix::with_columns(
                len,
                originals
                    .iter()
                    .flat_map(|&worker| &rows[worker * len..][..len])
                    .copied()
                    .collect::<Vec<_>>(),
            )
        };
        let mut keep = |name: &str, workers: &[f64], states: &[f64]| {
            fit.add_table(name, scope, by_worker(workers));
            fit.add_table(
                format!("{name}_states"),
                Scope::Fit,
                Matrix::with_columns(states.len(), states),
            );
        };
        match &self.opinions {
            Opinions::Weighted(consensus) => {
                keep("weight", &consensus.weights, &consensus.log_prevalence)
            }
            Opinions::Panels { free, anchored } => {
                keep("free", &free.matrices(), free.states());
                anchored
                    .iter()
                    .for_each(|panel| keep("anchored", &panel.matrices(), panel.states()));
                let leading =
                    anchored.as_ref().filter(|_| self.anchored_share() >= 0.5).unwrap_or(free);
                fit = fit.confusion(by_worker(&leading.confusion()).into_vec());
            }
        }
        fit.table(Discount::TABLE, Scope::Fit, self.discount.to_table()).table(
            "scale",
            Scope::Fit,
            [[self.scale]].into(),
        )
    }

    /// The verdict of `fit`, for the workers of new data.
    pub fn restore(fit: &Fit, data: &Annotations) -> Option<Self> {
        let part = |name: &str, worker_len: usize, n_states: usize| {
            let workers = fit
                .table(name)
                .filter(|table| table.shape() == (fit.data().n_workers(), worker_len))?;
            let states = fit
                .table(&format!("{name}_states"))
                .filter(|table| table.shape() == (1, n_states))?;
            Some((fit.worker_rows_for(data, workers.as_slice(), worker_len), states.as_slice()))
        };
        let panel = |name: &str, leash: Leash| {
            let shape = leash.shape(data);
            let (matrices, states) =
                part(name, shape.n_states() * shape.n_answers, shape.n_states())?;
            Some(Panel::restore(shape, &matrices, states))
        };
        let opinions = match part("weight", 1, data.n_classes()) {
            Some((weights, states)) => {
                Opinions::Weighted(Consensus::new(data, weights, states.to_vec()))
            }
            None => Opinions::Panels {
                free: panel("free", Leash::Free)?,
                anchored: panel("anchored", Leash::Anchored),
            },
        };
        Some(Self {
            opinions,
            discount: Discount::of(fit),
            scale: *fit.table("scale")?.as_slice().first()?,
        })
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
