//! How fits of spans, boxes and transcripts grow with the items, and the memory of one very large item.
//!
//!     cargo bench --bench marks

use std::time::Instant;

use crowdlabel::Result;
use crowdlabel::marks::{BoundingBox, Mark, MarkFit, Markings, Span, Word};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A worker's version of an item's mark at some position. It is often a little off.
type Draw<M> = fn(usize, usize, &mut ChaCha8Rng) -> Result<M>;

fn main() -> Result<()> {
    println!("{:>12}{:>16}{:>16}{:>8}", "", "2,000 items, ms", "20,000, ms", "ratio");
    growth("spans", span)?;
    growth("boxes", bounding_box)?;
    growth("transcripts", word)?;
    println!("\n{:>40}{:>10}{:>10}", "", "ms", "peak MB");
    one_item("an hour's speech from seven workers", &crowd(1, 7, 10_000, word)?)?;
    one_item("1,000 boxes from each of ten workers", &crowd(1, 10, 1100, bounding_box)?)
}

fn growth<M: Mark>(name: &str, draw: Draw<M>) -> Result<()> {
    let crowds = [crowd(2000, 5, 12, draw)?, crowd(20_000, 5, 12, draw)?];
    let mut best = [f64::MAX; 2];
    for _ in 0..5 {
        for (best, data) in best.iter_mut().zip(&crowds) {
            *best = best.min(milliseconds(data)?);
        }
    }
    println!("{name:>12}{:>16.1}{:>16.1}{:>8.1}", best[0], best[1], best[1] / best[0]);
    Ok(())
}

fn one_item<M: Mark>(name: &str, data: &Markings<M>) -> Result<()> {
    // Allocations are counted on one thread.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    let peak = pool.install(|| allocation_counter::measure(|| drop(MarkFit::new(data))));
    println!("{name:>40}{:>10.0}{:>10.0}", milliseconds(data)?, peak.bytes_max as f64 / 1e6);
    Ok(())
}

fn milliseconds<M: Mark>(data: &Markings<M>) -> Result<f64> {
    let began = Instant::now();
    MarkFit::new(data)?;
    Ok(1e3 * began.elapsed().as_secs_f64())
}

/// Each worker misses a tenth of the marks.
fn crowd<M: Mark>(
    n_items: usize,
    n_each: usize,
    n_marks: usize,
    draw: Draw<M>,
) -> Result<Markings<M>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut data = Markings::new();
    for item in 0..n_items {
        for turn in 0..n_each {
            let seen = Vec::from_iter((0..n_marks).filter(|_| rng.random_bool(0.9)));
            let marks = seen.into_iter().map(|at| draw(item, at, &mut rng));
            let marks = marks.collect::<Result<Vec<_>>>()?;
            data.push(&item.to_string(), &((item + 7 * turn) % 100).to_string(), marks)?;
        }
    }
    Ok(data)
}

fn span(item: usize, at: usize, rng: &mut ChaCha8Rng) -> Result<Span> {
    Span::new(
        6 * at,
        6 * at + 2 + usize::from(rng.random_bool(0.2)),
        ["person", "place", "firm"][(item + at) % 3],
    )
}

fn bounding_box(item: usize, at: usize, rng: &mut ChaCha8Rng) -> Result<BoundingBox> {
    let corner = [at % 33, at / 33].map(|step| 40.0 * step as f64 + rng.random_range(0.0..8.0));
    BoundingBox::with_size(corner, [50.0; 2], ["cat", "dog"][(item + at) % 2])
}

fn word(item: usize, at: usize, rng: &mut ChaCha8Rng) -> Result<Word> {
    let number =
        if rng.random_bool(0.1) { rng.random_range(0..2000) } else { (item + at * at) % 1999 };
    Ok(Word::split(&format!("w{number}")).remove(0))
}
