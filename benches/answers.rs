//! How ranking grows with the comparisons, and the memory of a multi-label fit with the classes.
//!
//!     cargo bench --bench answers

use std::time::Instant;

use crowdlabel::multilabel::SetFit;
use crowdlabel::ranking::Ranker;
use crowdlabel::{Comparisons, Result, Ticks, Winner};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const N_THINGS: usize = 500;
const N_ITEMS: usize = 2000;

fn main() -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    println!("{:>12}{:>12}{:>12}", "comparisons", "ms", "ms a pass");
    for n in [100_000, 1_000_000] {
        let (data, mut best) = (comparisons(n, &mut rng)?, (f64::MAX, 0));
        for _ in 0..5 {
            let began = Instant::now();
            let n_passes = Ranker::new().rank(&data)?.n_passes();
            best = (best.0.min(1e3 * began.elapsed().as_secs_f64()), n_passes);
        }
        println!("{n:>12}{:>12.1}{:>12.2}", best.0, best.0 / best.1 as f64);
    }
    println!("\n{:>12}{:>12}{:>12}{:>12}", "classes", "answers", "result MB", "peak MB");
    for (n_classes, n_each) in [(20, 5), (200, 5), (200, 50)] {
        let data = ticks(n_classes, n_each, &mut rng)?;
        // Allocations are counted on one thread.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
        let peak = pool.install(|| allocation_counter::measure(|| drop(SetFit::new(&data))));
        let [result, peak] =
            [8 * N_ITEMS * n_classes, peak.bytes_max as usize].map(|n| n as f64 / 1e6);
        println!("{n_classes:>12}{:>12}{result:>12.1}{peak:>12.1}", N_ITEMS * n_each);
    }
    Ok(())
}

fn comparisons(n: usize, rng: &mut ChaCha8Rng) -> Result<Comparisons> {
    let mut data = Comparisons::new();
    for _ in 0..n {
        let left = rng.random_range(0..N_THINGS);
        let right = (left + rng.random_range(1..N_THINGS)) % N_THINGS;
        let chance = 0.5 + 0.45 * (left as f64 - right as f64) / N_THINGS as f64;
        let winner = if rng.random_bool(chance) { Winner::Left } else { Winner::Right };
        let [worker, left, right] = [rng.random_range(0..1000), left, right].map(|n| n.to_string());
        data.push(&worker, &left, &right, winner)?;
    }
    Ok(data)
}

fn ticks(n_classes: usize, n_each: usize, rng: &mut ChaCha8Rng) -> Result<Ticks> {
    Ticks::from_answers((0..N_ITEMS * n_each).map(|answer| {
        let item = answer / n_each;
        let classes = [item, item / 7, rng.random_range(0..n_classes)];
        let worker = rng.random_range(0..1000_u32).to_string();
        (item.to_string(), worker, classes.map(|class| (class % n_classes).to_string()))
    }))
}
