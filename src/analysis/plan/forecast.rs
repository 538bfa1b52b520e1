use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use crate::data::votes::Votes;
use crate::numeric::{parallel, random, simplex, vector};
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

    let matrices: Vec<_> = parameters.confusion().collect();
    let loads = fit.data().worker_loads().into_iter().map(|load| load as f64 + f64::EPSILON);
    let workers = WeightedAliasIndex::new(loads.collect())
        .map_err(|error| Error::input(error.to_string()))?;

    let form =
        fit.predictor.form.as_ref().ok_or_else(|| Error::unsupported("the fit cannot predict"))?;

    let n_drawn = most + 1;
    let batch = |index: usize| -> Result<Vec<f64>> {
        let stream = &mut random::stream(seed, index as u64);
        let (mut authors, mut labels) = (Vec::new(), Vec::new());
        for _ in 0..BATCH_ITEMS {
            let class = random::categorical(&parameters.prevalence, stream);
            for _ in 0..n_drawn {
                let worker = workers.sample(stream);
                let row = matrices[worker % matrices.len()].row(class);
                authors.push(worker as u32);
                labels.push(random::categorical(row, stream) as u32);
            }
        }
        let all = pilot.with_votes(Votes::from_lengths(
            vec![n_drawn as u32; BATCH_ITEMS],
            authors,
            labels,
        ));
        // The winner's probability is its chance of being right, without the coin's noise.
        let n_right = |&n_labels: &usize| {
            let probabilities =
                form.probabilities(&all.filtered(|vote| vote % n_drawn < n_labels))?;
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
