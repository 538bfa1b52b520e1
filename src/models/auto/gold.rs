//! Rescales confidence to suit the gold.

use super::constants::GOLD_DEVIATION;
use super::council::Council;
use super::work::Work;
use crate::fitting::Start;
use crate::numeric::{elementary, simplex};
use crate::{Annotations, Result};

const FOLDS: usize = 2;

/// The power on the probabilities under which gold that a fit has not seen is likeliest.
pub(super) fn power(data: &Annotations, work: &mut Work<'_>) -> Result<f64> {
    let gold: Vec<_> = data.known_classes().collect();
    let (mut logs, mut classes) = (Vec::new(), Vec::new());
    for fold in 0..FOLDS.min(gold.len()) {
        let held = gold.iter().skip(fold).step_by(FOLDS);
        let items: Vec<usize> = held.clone().map(|&(item, _)| item).collect();
        let rest = data.without_gold_on(&items);
        let form = Council::fit(&rest, &Start::Vote, work)?.form(&rest);
        logs.extend(form.probabilities(&rest.selected(&items))?);
        classes.extend(held.map(|(_, class)| class.index()));
    }
    elementary::ln_in_place(&mut logs);

    let loss = |log_power: f64| {
        let power = log_power.exp();
        let mut scaled: Vec<f64> = logs.iter().map(|log| power * log).collect();
        simplex::softmax_rows(&mut scaled, data.n_classes());
        // One wrong gold answer must not outweigh all the others.
        let surprise = |(row, &class): (&[f64], &usize)| -(row[class] + 1e-4).ln();
        let surprises = scaled.chunks_exact(data.n_classes()).zip(&classes).map(surprise);
        (surprises.sum::<f64>() + 0.5 * (log_power / GOLD_DEVIATION).powi(2), power)
    };
    let losses = (-50..=30).map(|step| loss(f64::from(step) / 20.0));
    Ok(losses.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, power)| power))
}
