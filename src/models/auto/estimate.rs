//! Fits the model by EM, and calibrates it.

use super::Constants;
use super::damping::Damping;
use super::design::Design;
use super::expectation::{Expectation, Likelihood};
use super::maximization::{Parameters, coarsened, odds};
use super::prevalence;
use super::redundancy;
use crate::fit::{Calibration, Competence};
use crate::fitting::Start;
use crate::kernel::Mace;
use crate::numeric::vector;
use crate::settings::Limits;
use crate::{Monitor, Result, StopReason};

pub(super) struct Estimate {
    pub competence: Competence,
    pub class_shares: Vec<f64>,
    pub redundancy: f64,
    pub stop_reason: StopReason,
    pub n_rounds: usize,
}

impl Estimate {
    pub fn new(
        design: &Design,
        start: &Start,
        constants: &Constants,
        limits: Limits,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        let exposures = design.exposures(constants);
        let mut expectation = Expectation::new(design)?;
        let mut parameters = Parameters::initial(design, constants);
        let mut likelihood = Likelihood::new(&parameters, &exposures);
        let mut counts = expectation.first_counts(design, &likelihood, start);
        let settled = limits.tolerance * vector::sum(&design.pair_loads);
        // Typical gold is a better anchor than the vote, and takes its place.
        let n_gold = design.gold.typicality * design.gold.items.len() as f64;
        let anchor = constants.anchor * coarsened(n_gold, constants.coarsening);
        let mut n_rounds = 0;
        let mut damping = Damping::new();
        let stop_reason = loop {
            monitor.iteration(n_rounds, limits.max_iterations)?;
            n_rounds += 1;
            parameters.update(design, &counts, &likelihood.gold_counts(design), constants);
            likelihood = Likelihood::new(&parameters, &exposures);
            let mut next = expectation.counts(design, &likelihood, anchor);
            let change = vector::sum_pairs(&next.known, &counts.known, |a, b| (a - b).abs());
            damping.apply(n_rounds, &counts, &mut next);
            counts = next;
            if change <= settled {
                break StopReason::Parameters;
            } else if n_rounds == limits.max_iterations {
                break StopReason::IterationLimit;
            }
        };

        let posteriors = expectation.into_posteriors(design, &likelihood)?;
        let redundancy = redundancy::measure(design, &posteriors, constants);
        let class_shares = prevalence::class_shares(design, &posteriors);
        let calibration = calibration(&parameters.prevalence, redundancy, constants);
        let competence = competence(design, parameters, calibration);
        Ok(Self { competence, class_shares, redundancy, stop_reason, n_rounds })
    }
}

impl Likelihood {
    fn new(parameters: &Parameters, exposures: &[f64]) -> Self {
        let exposed = |(odds, exposure): (&f64, &f64)| (1.0 + odds) * exposure - 1.0;
        Self {
            prevalence: parameters.prevalence.clone(),
            source: Mace::new(parameters.prevalence.len(), parameters.decay),
            odds: parameters.odds.clone(),
            exposed_odds: parameters.odds.iter().zip(exposures).map(exposed).collect(),
        }
    }
}

fn calibration(prevalence: &[f64], redundancy: f64, constants: &Constants) -> Calibration {
    Calibration {
        log_prevalence: prevalence.iter().map(|share| share.ln()).collect(),
        redundancy,
        tempered_power: constants.tempered_prevalence,
        untempered_power: constants.untempered_prevalence,
        saturation: redundancy * constants.saturation,
        vote_share: redundancy * constants.vote_share,
    }
}

/// Exposure is left out, since the next batch may be of another class.
fn competence(design: &Design, parameters: Parameters, calibration: Calibration) -> Competence {
    let mut competence = Competence {
        pairs: design.pairs.clone(),
        odds: parameters.odds,
        new_label_odds: parameters.new_label_odds,
        vote_weights: design.rules.vote_weights.clone(),
        crowd_habit: parameters.crowd.habit,
        decay: parameters.decay,
        calibration,
        trust: None,
    };
    competence.pairs.push_worker(&[]);
    competence.new_label_odds.push(odds(parameters.crowd.competence));
    competence.vote_weights.push(1.0);
    competence
}
