use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use crate::dependence::Discount;
use crate::numeric::{elementary, parallel, random, simplex};
use crate::{Error, Fit, Result};

const N_BATCHES: usize = 8;
const BATCH_ITEMS: usize = 2500;
const MAX_LABELS: usize = 1000;

/// The accuracy to expect at each number of labels an item, from workers like the fit's.
///
/// It simulates 20,000 items, picking workers as often as they have worked so far, so its noise is
/// below 0.003. It takes the fit's matrices as true. Workers who err together make accuracy level
/// off sooner, which only an [`Auto`](crate::models::Auto) fit allows for.
///
/// # Errors
/// If the fit has no confusion matrices, its labels cannot show how good workers are, or
/// a number is above 1,000.
pub fn expected_accuracy(fit: &Fit, labels_per_item: &[usize], seed: u64) -> Result<Vec<f64>> {
    let most = labels_per_item.iter().copied().max().unwrap_or(0);
    if most > MAX_LABELS {
        return Err(Error::setting(format!("`labels_per_item` may be at most {MAX_LABELS}")));
    }
    let pilot = fit.data();
    if pilot.n_classes() == 1 || (pilot.n_labels() > 0 && !pilot.has_evidence()) {
        return Err(Error::unsupported(
            "a forecast needs labels of two classes, and gold or items that two workers labelled",
        ));
    }
    let parameters = fit.require_parameters("a forecast")?;
    let discount = Discount::of(fit);
    let matrices: Vec<_> = parameters.confusion().collect();
    let loads = fit.data().worker_loads().into_iter().map(|load| load as f64 + f64::EPSILON);
    let workers = WeightedAliasIndex::new(loads.collect())
        .map_err(|error| Error::input(error.to_string()))?;

    let batches = parallel::map(N_BATCHES, |batch| {
        let stream = &mut random::stream(seed, batch as u64);
        let mut totals = vec![0.0; most + 1];
        for _ in 0..BATCH_ITEMS {
            let class = random::categorical(&parameters.prevalence, stream);
            let mut posterior = parameters.prevalence.clone();
            for (n_labels, total) in totals.iter_mut().enumerate() {
                // The winner's probability is its chance of being right, without the coin's noise.
                if labels_per_item.contains(&n_labels) {
                    let mut scores: Vec<f64> =
                        posterior.iter().map(|&p| elementary::ln(p)).collect();
                    discount.apply(&mut scores, n_labels);
                    *total += simplex::max(&scores);
                }
                let matrix = &matrices[workers.sample(stream) % matrices.len()];
                let label = random::categorical(matrix.row(class), stream);
                posterior.iter_mut().zip(matrix.rows()).for_each(|(p, row)| *p *= row[label]);
                simplex::normalize(&mut posterior);
            }
        }
        totals
    });
    let accuracy = |&n: &usize| {
        batches.iter().map(|totals| totals[n]).sum::<f64>() / (N_BATCHES * BATCH_ITEMS) as f64
    };
    Ok(labels_per_item.iter().map(accuracy).collect())
}
