//! One iteration of Dawid-Skene beside the least that any pass must do.
//!
//! The crowd has 10⁶ labels, 5 on each item, from 1,000 workers. An iteration is the kernel's pass
//! plus EM's update of the matrices, so it bounds the pass from above.

#![allow(missing_docs, reason = "criterion generates a public function")]

use std::hint::black_box;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use crowdlabel::models::{DawidSkene, Optimizer};
use crowdlabel::simulate::Simulation;
use crowdlabel::{AnnotationModel, Annotations, Monitor};
use fearless_simd::{Level, Simd, SimdBase, dispatch, f64x2, f64x4};

const LABELS_PER_ITEM: usize = 5;
const N_WORKERS: usize = 1000;

/// Rows that start on a cache line, as the kernel's do.
#[repr(align(64))]
struct Rows([f64; 16 * N_WORKERS]);

/// Sums each item's table rows, and adds that sum to each of its count rows.
#[inline(always)]
fn gather_and_scatter<S: Simd, V: SimdBase<S, Element = f64>, const K: usize>(
    simd: S,
    votes: &[u32],
    per_item: usize,
    table: &Rows,
    counts: &mut Rows,
) {
    let (table, counts) = (table.0.as_chunks::<K>().0, counts.0.as_chunks_mut::<K>().0);
    for item in votes.chunks_exact(per_item) {
        let mut sum = V::splat(simd, 0.0);
        for &row in item {
            sum += V::from_slice(simd, &table[row as usize]);
        }
        for &row in item {
            let count = &mut counts[row as usize];
            (V::from_slice(simd, count) + sum).store_slice(count);
        }
    }
}

/// The time of `n` iterations, without what a fit does before and after them.
fn iterations(data: &Annotations, n: u64) -> Duration {
    let model = DawidSkene::new().optimizer(Optimizer::Em).tolerance(0.0);
    let mut gaps = Vec::new();
    while gaps.len() < n as usize {
        let (stamps, wanted) = (Mutex::new(Vec::new()), n - gaps.len() as u64);
        let stamp = |progress: crowdlabel::Progress<'_>| {
            stamps.lock().unwrap().push(Instant::now());
            if progress.done() == wanted {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        drop(model.fit_monitored(data, Monitor::new(&stamp)));
        gaps.extend(stamps.into_inner().unwrap().windows(2).map(|pair| pair[1] - pair[0]));
    }
    gaps.iter().sum()
}

fn kernel(criterion: &mut Criterion) {
    for n_classes in [2, 4] {
        let crowd =
            Simulation::new().items(200_000).workers(N_WORKERS).classes(n_classes).crowd().unwrap();
        let (data, _) = crowd.annotations().unwrap();
        let mut group = criterion.benchmark_group(format!("{n_classes} classes"));
        group.throughput(Throughput::Elements(data.n_labels() as u64));

        let row = |&(worker, label): &(usize, usize)| (worker * n_classes + label) as u32;
        let votes: Vec<u32> = crowd
            .items()
            .flat_map(|item| item.labels().iter().map(row).collect::<Vec<_>>())
            .collect();
        let (table, mut counts) =
            (Box::new(Rows([0.25; 16 * N_WORKERS])), Box::new(Rows([0.0; 16 * N_WORKERS])));
        group.bench_function("bare gather and scatter", |bencher| {
            bencher.iter(|| {
                let (per_item, counts) = (black_box(LABELS_PER_ITEM), black_box(&mut *counts));
                dispatch!(Level::new(), simd => match n_classes {
                    2 => gather_and_scatter::<_, f64x2<_>, 2>(simd, &votes, per_item, &table, counts),
                    _ => gather_and_scatter::<_, f64x4<_>, 4>(simd, &votes, per_item, &table, counts),
                });
            });
        });
        for (threads, name) in [(1, "iteration, one thread"), (2, "iteration, two threads")] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|n| pool.install(|| iterations(&data, n)))
            });
        }
        group.finish();
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    targets = kernel
}
criterion_main!(benches);
