//! The accuracy of a crowd that is just as its fit says.

use rand::RngExt;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use crate::data::votes::Votes;
use crate::numeric::{parallel, random, simplex, vector};
use crate::{Error, Fit, Monitor, Result};

const N_BATCHES: usize = 8;
const BATCH_ITEMS: usize = 2500;
/// With many classes, a batch has only as many items as make this many probabilities.
const BATCH_VALUES: usize = 250_000;

/// It picks workers as often as they have worked so far. Up to 100 classes it simulates 20,000 items,
/// so its noise is below 0.003. Workers who have no matrix spread their errors evenly.
pub(super) fn accuracy(
    fit: &Fit,
    labels_per_item: &[usize],
    seed: u64,
    monitor: Monitor<'_>,
) -> Result<Vec<f64>> {
    let pilot = fit.data();
    let most = labels_per_item.iter().copied().max().unwrap_or(0);
    let prevalence = fit.prevalence().map_or_else(|| pilot.uniform(), <[f64]>::to_vec);
    let matrices = fit.confusions();
    let k = pilot.n_classes();
    let accuracies = if matrices.is_none() { accuracies(fit) } else { Vec::new() };
    let n_items = BATCH_ITEMS.min(BATCH_VALUES.div_ceil(k));
    let loads = fit.data().worker_loads().into_iter().map(|load| load as f64 + f64::EPSILON);
    let workers = WeightedAliasIndex::new(loads.collect())
        .map_err(|error| Error::input(error.to_string()))?;

    let form =
        fit.predictor.form.as_ref().ok_or_else(|| Error::unsupported("the fit cannot predict"))?;

    let n_drawn = most + 1;
    let steps = monitor.counter("forecasting", N_BATCHES * labels_per_item.len());
    let batch = |index: usize| -> Result<Vec<f64>> {
        let stream = &mut random::stream(seed, index as u64);
        let mut classes = Vec::new();
        let mut authors = Vec::new();
        let mut labels = Vec::new();
        let mut row = vec![0.0; pilot.n_answers()];
        for _ in 0..n_items {
            let class = random::categorical(&prevalence, stream);
            classes.push(class);
            for _ in 0..n_drawn {
                let worker = workers.sample(stream);
                let label = match matrices {
                    Some(matrices) => {
                        matrices.write_row(worker, class, &mut row);
                        random::categorical(&row, stream)
                    }
                    None if stream.random_bool(accuracies[worker]) => class,
                    None => (class + stream.random_range(1..k)) % k,
                };
                authors.push(worker as u32);
                labels.push(label as u32);
            }
        }
        let n_right = |&n_labels: &usize| {
            steps.step()?;
            let first = |column: &[u32]| {
                Vec::from_iter(column.chunks_exact(n_drawn).map(|item| &item[..n_labels])).concat()
            };
            let lengths = vec![n_labels as u32; n_items];
            let votes = Votes::from_lengths(lengths, first(&authors), first(&labels));
            let probabilities = form.probabilities(&pilot.with_votes(votes))?;
            // The winner's probability is its chance of being right, without the coin's noise. But a fit that
            // allows for dependence is less sure than these independent labels warrant.
            let credit = |(row, &class): (&[f64], &usize)| match fit.dependence() {
                None => simplex::max(row),
                Some(_) => f64::from(simplex::winner(row) == class),
            };
            Ok(probabilities.chunks_exact(k).zip(&classes).map(credit).sum::<f64>())
        };
        labels_per_item.iter().map(n_right).collect()
    };
    let mut accuracy = vec![0.0; labels_per_item.len()];
    for n_right in parallel::map(N_BATCHES, batch) {
        vector::add_scaled(&mut accuracy, ((N_BATCHES * n_items) as f64).recip(), &n_right?);
    }
    Ok(accuracy)
}

/// Each worker's expected share of right labels.
fn accuracies(fit: &Fit) -> Vec<f64> {
    let data = fit.data();
    let mut right = vec![0.0; data.n_workers()];
    for item in 0..data.n_items() {
        for (worker, label, count) in data.votes.counted(item) {
            right[worker] += count * fit.posterior(item).get(label).unwrap_or(&0.0);
        }
    }
    let share = |(right, load): (f64, usize)| (right / load.max(1) as f64).min(1.0);
    right.into_iter().zip(data.worker_loads()).map(share).collect()
}
