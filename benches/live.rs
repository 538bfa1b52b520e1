//! What a push costs as a live project grows, on one core.
//!
//!     cargo bench --bench live

use std::time::Instant;

use crowdlabel::live::Live;
use crowdlabel::{Result, Scheme};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CLASSES: [&str; 4] = ["a", "b", "c", "d"];
const BATCH: usize = 50_000;

fn main() -> Result<()> {
    let (mut live, mut rng) = (Live::new(Scheme::new(), 0.95)?, ChaCha8Rng::seed_from_u64(0));
    println!(
        "{:>12}{:>16}{:>16}{:>16}",
        "labels held", "ns a push", "labels a second", "ns a read"
    );
    for size in [100_000, 1_000_000, 10_000_000] {
        while live.n_labels() < size {
            push_batch(&mut live, &mut rng)?;
        }
        if size == 100_000 {
            live.refit()?;
        }
        let (held, seconds) = (live.n_labels(), push_batch(&mut live, &mut rng)?);
        let began = Instant::now();
        std::hint::black_box(live.items().take(10_000).filter(|item| item.is_settled()).count());
        let read = began.elapsed().as_secs_f64() / 10_000.0;
        println!("{held:>12}{:>16.0}{:>16.0}{:>16.0}", 1e9 * seconds, seconds.recip(), 1e9 * read);
    }
    Ok(())
}

/// Returns the seconds for each push. They go to random items, of which there is one for five labels,
/// so that little is in the cache.
fn push_batch(live: &mut Live, rng: &mut ChaCha8Rng) -> Result<f64> {
    let n_items = (live.n_labels() + BATCH) / 5;
    let label = |_| {
        let (item, worker) = (rng.random_range(0..n_items), rng.random_range(0..1000));
        let class = if rng.random_bool(0.7) { item } else { rng.random_range(0..CLASSES.len()) };
        (format!("item-{item}"), format!("worker-{worker}"), CLASSES[class % CLASSES.len()])
    };
    let labels: Vec<_> = (0..BATCH).map(label).collect();
    let began = Instant::now();
    labels.iter().try_for_each(|(item, worker, label)| live.push(item, worker, label))?;
    Ok(began.elapsed().as_secs_f64() / BATCH as f64)
}
