//! What typed ids cost beside positions, and what one prediction costs as the workers grow.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;

use crowdlabel::models::{self, Auto, Options};
use crowdlabel::simulate::Simulation;
use crowdlabel::typed::Labels;
use crowdlabel::{AnnotationModel, Annotations, Result};
use rand::SeedableRng;
use rand::seq::SliceRandom;

const CLASSES: [u8; 3] = [0, 1, 2];
const N_RUNS: usize = 9;

/// Ids are spread over all of `u64`.
fn rows(n_items: usize, n_workers: usize) -> Result<Vec<(u64, u64, u8)>> {
    let id = |position: usize| (position as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let crowd = Simulation::new()
        .items(n_items)
        .workers(n_workers)
        .classes(3)
        .labels_per_item(5)
        .crowd()?;
    let mut rows = Vec::new();
    for (position, item) in crowd.items().enumerate() {
        rows.extend(
            item.labels().iter().map(|&(worker, label)| (id(position), id(worker), label as u8)),
        );
    }
    Ok(rows)
}

/// The median seconds of each job. They take turns, so that a busy machine slows them alike.
fn seconds<const N: usize>(jobs: [&dyn Fn() -> Result<()>; N]) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..N_RUNS {
        for (job, times) in jobs.iter().zip(&mut times) {
            let began = Instant::now();
            job()?;
            times.push(began.elapsed());
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    Ok(times.map(|times| times[N_RUNS / 2].as_secs_f64()))
}

fn by_hand(rows: &[(u64, u64, u8)]) -> Result<Annotations> {
    fn positions(ids: impl Iterator<Item = u64>) -> (Vec<usize>, usize) {
        let mut known = HashMap::<_, _, foldhash::fast::RandomState>::default();
        let column = ids.map(|id| {
            let next = known.len();
            *known.entry(id).or_insert(next)
        });
        (column.collect(), known.len())
    }
    let (items, n_items) = positions(rows.iter().map(|row| row.0));
    let (workers, n_workers) = positions(rows.iter().map(|row| row.1));
    let labels = Vec::from_iter(rows.iter().map(|row| row.2));
    Annotations::from_indices([n_items, n_workers, 3], &items, &workers, &labels)
}

fn main() -> Result<()> {
    let mut labels = rows(200_000, 1000)?;
    println!(
        "| 10⁶ labels | `from_indices` and a hash map | `typed::Labels` | Ratio |\n|---|--:|--:|--:|"
    );
    for order in ["item by item", "shuffled"] {
        let typed = || Labels::new(CLASSES, labels.iter().copied());
        let times = seconds([
            &|| by_hand(&labels).map(drop),
            &|| typed().map(drop),
            &|| Auto::new().fit(&by_hand(&labels)?).map(drop),
            &|| typed()?.fit(&Auto::new()).map(drop),
        ])?;
        for (job, [plain, typed]) in
            ["built", "built and fitted"].into_iter().zip(times.as_chunks().0)
        {
            println!(
                "| {order}, {job} | {:.0} ms | {:.0} ms | {:.2} |",
                1e3 * plain,
                1e3 * typed,
                typed / plain
            );
        }
        labels.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
    }

    println!("\n| One prediction | 10 workers | 10,000 workers | Ratio |\n|---|--:|--:|--:|");
    for (name, is_checked) in [("auto", false), ("auto", true), ("dawid-skene", false)] {
        let job = |n_workers| -> Result<_> {
            let (data, truth) = Simulation::new()
                .items(40_000)
                .workers(n_workers)
                .classes(3)
                .crowd()?
                .annotations()?;
            let data = if is_checked {
                data.with_checked(&truth.iter().take(300).collect())?
            } else {
                data
            };
            let predictor = models::by_name(name, Options::new())?.fit(&data)?.predictor().clone();
            let batch = Annotations::from_triples(
                ["w1", "w2", "someone new"].map(|worker| ("item", worker, "1")),
            )?;
            Ok(move || (0..1000).try_for_each(|_| black_box(predictor.predict(&batch)).map(drop)))
        };
        let [few, many] = seconds([&job(10)?, &job(10_000)?])?;
        let checked = if is_checked { ", with checked items" } else { "" };
        println!(
            "| `{name}`{checked} | {:.1} µs | {:.1} µs | {:.2} |",
            1e3 * few,
            1e3 * many,
            many / few
        );
    }
    Ok(())
}
