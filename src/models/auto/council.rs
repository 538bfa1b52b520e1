//! Fits the members, and measures how far each can be believed.

use super::constants::{
    ANCHORED, CLASSES, FEW_LABELS, FREE, GOLD_DOUBT, HALF_BREADTH, HALF_SCARCITY, INDEPENDENCE,
    KAPPA, MISFIT, OVERFIT, RULES, SAMPLE_VALUES, SIMPLE, SIMPLE_ANCHOR, STRAYING, STRONG_CROWD,
    UNEVEN, USUAL_CORRELATION, USUAL_DISAGREEMENT, VALUES_PER_LABEL, anchor,
};
use super::panel::{self, Panels};
use super::rules;
use super::work::Work;
use crate::fit::Form;
use crate::fitting::Start;
use crate::fitting::dependence::{Consensus, Correlation, crowd};
use crate::kernel::Shape;
use crate::numeric::{simplex, vector};
use crate::{Annotations, Result};

/// The members of the blend. Those with no share are not fitted.
pub(super) struct Council {
    /// Each with its share.
    pub matrices: Option<(f64, Opinions)>,
    pub weights: Option<(f64, Opinions)>,
    pub rules: Option<(f64, Form)>,
}

/// Three views of the same labels, and what they show of each other.
pub(super) struct Opinions {
    /// The free, the anchored and the simple one.
    pub members: [Form; 3],
    pub prevalence: Vec<f64>,
    pub correlation: Correlation,
    /// How far the workers are a large crowd, from 0 to 1.
    pub breadth: f64,
    /// How far the labels are too few to measure workers by, from 0 to 1.
    pub scarcity: f64,
    /// The share of the probability on which two members differ, on average.
    pub disagreement: f64,
    /// From 0 to 1, how far the labels show that the free member is right as it stands.
    pub trust: f64,
}

/// From 0 to 1, how far a matrix for each worker is worth its cost.
pub(super) fn matrix_share(data: &Annotations) -> f64 {
    let values_per_label = Shape::per_worker(data).size() / FEW_LABELS.max(data.n_labels() as f64);
    (1.0 - CLASSES.at(data.n_classes() as f64)) * (1.0 - VALUES_PER_LABEL.at(values_per_label))
}

impl Council {
    /// Every item of the data has a label, and no label is external. `people` has the same labels, but
    /// there no two workers are fitted as one.
    pub fn fit(
        data: &Annotations,
        people: &Annotations,
        start: &Start,
        work: &mut Work<'_>,
    ) -> Result<Self> {
        let (of_rules, breadth) = (RULES.at(crowd::rule_share(people)), breadth(people));
        let of_matrices = (1.0 - of_rules) * matrix_share(data);
        let sample = data.sampled(SAMPLE_VALUES.div_ceil(data.n_classes())).without_gold();
        Ok(Self {
            matrices: member(of_matrices, || {
                Opinions::of_panels(data, &sample, breadth, start, work)
            })?,
            weights: member(1.0 - of_rules - of_matrices, || {
                Opinions::of_weights(data, &sample, breadth, start, work)
            })?,
            rules: member(of_rules, || rules::fit(data, work))?,
        })
    }

    /// The opinions with the largest share, which the fit's notes describe.
    pub fn leading(&self) -> Option<&Opinions> {
        let all = self.matrices.iter().chain(&self.weights);
        all.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, opinions)| opinions)
    }
}

fn member<T>(share: f64, fit: impl FnOnce() -> Result<T>) -> Result<Option<(f64, T)>> {
    (share > 0.0).then(|| Ok((share, fit()?))).transpose()
}

impl Opinions {
    /// Gold is often the hardest items. So it teaches the members, but how far they are believed is
    /// measured without it.
    fn of_panels(
        data: &Annotations,
        sample: &Annotations,
        breadth: f64,
        start: &Start,
        work: &mut Work<'_>,
    ) -> Result<Self> {
        let mut panels = Panels::new(&data.without_gold(), start);
        let free = panels.fit(FREE, 0.0, work)?;
        let of_free = free.probabilities(sample)?;
        let correlation = Correlation::measure(sample, &of_free);
        let anchored = panels.fit(ANCHORED, anchor(correlation.mean), work)?;
        let simple = panels.fit(SIMPLE, SIMPLE_ANCHOR, work)?;

        let [of_anchored, of_simple] =
            [anchored.probabilities(sample)?, simple.probabilities(sample)?];
        let distance = |a: &[f64], b: &[f64]| {
            vector::sum_pairs(a, b, |a, b| (a - b).abs()) / 2.0 / sample.n_items() as f64
        };
        let distances = [
            distance(&of_free, &of_anchored),
            distance(&of_free, &of_simple),
            distance(&of_anchored, &of_simple),
        ];
        let strength = STRONG_CROWD.at(crowd::strength(sample, &of_free));
        let straying = STRAYING.at(distances[0]) * (1.0 - strength);
        let all_one_class = strength * (1.0 - KAPPA.at(crowd::largest_kappa(sample)));
        let mut members = [free, anchored, simple];
        if data.n_gold() > 0 {
            let mut panels = Panels::new(data, start);
            let recipes =
                [(FREE, 0.0), (ANCHORED, anchor(correlation.mean)), (SIMPLE, SIMPLE_ANCHOR)];
            let blind = members.iter_mut().zip([&of_free, &of_anchored, &of_simple]);
            for ((member, before), (habits, anchor)) in blind.zip(recipes) {
                let taught = panels.fit(habits, anchor, work)?;
                let is_overturned = STRAYING.at(distance(before, &taught.probabilities(sample)?));
                *member = panel::between(taught, member, GOLD_DOUBT * (1.0 - is_overturned));
            }
        }
        Ok(Self {
            members,
            prevalence: prevalence(&of_anchored, data.n_classes()),
            correlation,
            breadth,
            scarcity: scarcity(data),
            disagreement: distances.iter().sum::<f64>() / 3.0,
            trust: all_one_class.max(independence(correlation, sample) * (1.0 - straying)),
        })
    }

    /// One weighted vote stands in for all three.
    fn of_weights(
        data: &Annotations,
        sample: &Annotations,
        breadth: f64,
        start: &Start,
        work: &mut Work<'_>,
    ) -> Result<Self> {
        let (consensus, _, end) = Consensus::fit(data, start, work.limits, work.monitor)?;
        work.record(end);
        let form = consensus.to_form();
        let correlation = Correlation::measure(sample, &form.probabilities(sample)?);
        Ok(Self {
            members: [form.clone(), form.clone(), form],
            prevalence: consensus.prevalence,
            correlation,
            breadth,
            scarcity: scarcity(data),
            disagreement: USUAL_DISAGREEMENT,
            trust: independence(correlation, sample),
        })
    }
}

/// Counts do not say who gave them, and mostly come from large crowds.
fn breadth(data: &Annotations) -> f64 {
    let n_workers = data.worker_loads().into_iter().filter(|&load| load > 0).count() as f64;
    if data.is_anonymous() { 1.0 } else { n_workers / (n_workers + HALF_BREADTH) }
}

fn scarcity(data: &Annotations) -> f64 {
    HALF_SCARCITY / (HALF_SCARCITY + data.n_labels() as f64)
}

/// With one item added to each class.
fn prevalence(probabilities: &[f64], n_classes: usize) -> Vec<f64> {
    let mut prevalence = vec![1.0; n_classes];
    probabilities.chunks_exact(n_classes).for_each(|row| vector::add(&mut prevalence, row));
    simplex::normalize(&mut prevalence);
    prevalence
}

/// From 0 to 1, how much better no correlation explains the measured one than the usual one does.
fn independence(correlation: Correlation, sample: &Annotations) -> f64 {
    let (usual, deviation) = USUAL_CORRELATION;
    let noise = correlation.standard_error.powi(2)
        + MISFIT.powi(2)
        + OVERFIT.powi(2) / sample.n_items() as f64;
    let log_density = |center: f64, variance: f64| {
        -0.5 * (variance.ln() + (correlation.mean - center).powi(2) / variance)
    };
    let log_odds = log_density(0.0, noise) - log_density(usual, noise + deviation.powi(2));
    INDEPENDENCE.at(log_odds) * (1.0 - UNEVEN.at(correlation.spread))
}
