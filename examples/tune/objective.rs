//! What the search minimises. Not collapsing comes first, then honest confidence, then accuracy.

use crate::public::Variant;
use crate::score::Score;
use crate::trial::{Outcomes, Source};

/// A point of accuracy is worth this many hundredths of log loss.
const ERROR_COST: f64 = 12.0;

pub fn loss(outcomes: &Outcomes<'_>) -> f64 {
    mean_loss(outcomes) + collapse_penalty(outcomes) + confidence_penalty(outcomes)
}

fn mean_loss(outcomes: &Outcomes<'_>) -> f64 {
    let weights = [
        (Source::Public(Variant::Published), 0.35),
        (Source::Public(Variant::Thin), 0.15),
        (Source::Public(Variant::Skew), 0.1),
        (Source::Public(Variant::Panel), 0.15),
        (Source::Public(Variant::Lazy), 0.1),
        (Source::Cell, 0.05),
        (Source::Independent, 0.3),
    ];
    let of_trial = |score: &Score| score.log_loss + ERROR_COST * (1.0 - score.accuracy);
    let of_source =
        |(source, weight)| weight * outcomes.only(|trial| trial.source == source).mean(of_trial);
    weights.into_iter().map(of_source).sum()
}

/// It starts before a collapse does, so that a near miss costs something.
fn collapse_penalty(outcomes: &Outcomes<'_>) -> f64 {
    let public: Vec<f64> =
        outcomes.shortfalls().map(|(_, shortfall)| (shortfall - 0.06).clamp(0.0, 0.08)).collect();
    let simulated = outcomes.simulated_shortfalls().into_values();
    let simulated: f64 = simulated.map(|shortfall| f64::max(shortfall - 0.015, 0.0)).sum();
    80.0 * public.iter().sum::<f64>() / public.len() as f64 + 0.3 * simulated
}

/// A sixth of the items should be sure. Of those, 4.5% may be wrong, or 9% on a small panel.
fn confidence_penalty(outcomes: &Outcomes<'_>) -> f64 {
    let too_often_wrong = |outcomes: &Outcomes<'_>, allowed: f64| {
        let excess = outcomes.mean(|it| it.nearly_sure_and_wrong - allowed * it.nearly_sure);
        f64::max(excess, 0.0)
    };
    let published = outcomes.of(Variant::Published);
    let too_seldom_sure = f64::max(1.0 / 6.0 - published.mean(|score| score.nearly_sure), 0.0);
    too_seldom_sure
        + 10.0 * too_often_wrong(&published, 0.045)
        + 5.0 * too_often_wrong(&outcomes.of(Variant::Panel), 0.09)
}
