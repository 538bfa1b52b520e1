//! The accuracy of a crowd that is just as its fit says.

use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use crate::data::votes::Votes;
use crate::numeric::{parallel, random, simplex, vector};
use crate::{Error, Fit, Result};

const N_BATCHES: usize = 8;
const BATCH_ITEMS: usize = 2500;

/// It simulates 20,000 items, picking workers as often as they have worked so far, so its noise is
/// below 0.003.
pub(super) fn accuracy(fit: &Fit, labels_per_item: &[usize], seed: u64) -> Result<Vec<f64>> {
    let (pilot, most) = (fit.data(), labels_per_item.iter().copied().max().unwrap_or(0));
    let (prevalence, matrices) = fit.require_generator("a forecast")?;
    let loads = fit.data().worker_loads().into_iter().map(|load| load as f64 + f64::EPSILON);
    let workers = WeightedAliasIndex::new(loads.collect())
        .map_err(|error| Error::input(error.to_string()))?;

    let form =
        fit.predictor.form.as_ref().ok_or_else(|| Error::unsupported("the fit cannot predict"))?;

    let n_drawn = most + 1;
    let batch = |index: usize| -> Result<Vec<f64>> {
        let stream = &mut random::stream(seed, index as u64);
        let (mut authors, mut labels) = (Vec::new(), Vec::new());
        let mut row = vec![0.0; pilot.n_answers()];
        for _ in 0..BATCH_ITEMS {
            let class = random::categorical(prevalence, stream);
            for _ in 0..n_drawn {
                let worker = workers.sample(stream);
                matrices.write_row(worker, class, &mut row);
                authors.push(worker as u32);
                labels.push(random::categorical(&row, stream) as u32);
            }
        }
        // The winner's probability is its chance of being right, without the coin's noise.
        let n_right = |&n_labels: &usize| {
            let first = |column: &[u32]| {
                Vec::from_iter(column.chunks_exact(n_drawn).map(|item| &item[..n_labels])).concat()
            };
            let lengths = vec![n_labels as u32; BATCH_ITEMS];
            let votes = Votes::from_lengths(lengths, first(&authors), first(&labels));
            let probabilities = form.probabilities(&pilot.with_votes(votes))?;
            Ok(probabilities.chunks_exact(pilot.n_classes()).map(simplex::max).sum::<f64>())
        };
        labels_per_item.iter().map(n_right).collect()
    };
    let mut accuracy = vec![0.0; labels_per_item.len()];
    for n_right in parallel::map(N_BATCHES, batch) {
        vector::add_scaled(&mut accuracy, ((N_BATCHES * BATCH_ITEMS) as f64).recip(), &n_right?);
    }
    Ok(accuracy)
}
