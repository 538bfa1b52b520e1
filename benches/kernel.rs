//! One iteration of Dawid-Skene beside the least that any pass must do.
//!
//! The crowd has 10⁶ labels, 5 on each item, from 1,000 workers. An iteration is the kernel's pass
//! plus EM's update of the matrices, so it bounds the pass from above.
//!
//! Criterion times the iteration. For the ratio the two take turns, so that both meet the same noise.
//! The model of `examples/own_model.rs`, on the public pass, takes its turns too.

use std::hint::black_box;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use crowdlabel::models::{DawidSkene, Optimizer};
use crowdlabel::simulate::Simulation;
use crowdlabel::{AnnotationModel, Annotations, Monitor, Progress};
use fearless_simd::{Level, Simd, SimdBase, dispatch, f64x2, f64x4};

#[allow(dead_code, reason = "its main function")]
#[path = "../examples/own_model.rs"]
mod own_model;

const LABELS_PER_ITEM: usize = 5;
const N_WORKERS: usize = 1000;
const N_TURNS: u64 = 2000;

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

/// The times of `n` iterations, each with that of `other`, which runs after it.
fn take_turns(
    model: &dyn AnnotationModel,
    data: &Annotations,
    n: u64,
    other: impl FnMut() + Send,
) -> Vec<[Duration; 2]> {
    let state = Mutex::new((other, Instant::now(), Vec::new()));
    let between_iterations = |progress: Progress<'_>| {
        let (other, began, turns) = &mut *state.lock().unwrap();
        let (iteration, ended) = (began.elapsed(), Instant::now());
        other();
        if progress.done() > 0 {
            turns.push([iteration, ended.elapsed()]);
        }
        *began = Instant::now();
        if turns.len() < n as usize { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    // A fit may converge before the turns are over.
    while model.fit_monitored(data, Monitor::new(&between_iterations)).is_ok() {}
    state.into_inner().unwrap().2
}

fn median_seconds(turns: &mut [[Duration; 2]]) -> [f64; 2] {
    [0, 1].map(|side| {
        turns.sort_by_key(|turn| turn[side]);
        turns[turns.len() / 2][side].as_secs_f64()
    })
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let model = DawidSkene::new().optimizer(Optimizer::Em).tolerance(0.0);
    for n_classes in [2, 4] {
        let crowd =
            Simulation::new().items(200_000).workers(N_WORKERS).classes(n_classes).crowd().unwrap();
        let (data, _) = crowd.annotations().unwrap();
        let row = |&(worker, label): &(usize, usize)| (worker * n_classes + label) as u32;
        let votes: Vec<u32> = crowd
            .items()
            .flat_map(|item| item.labels().iter().map(row).collect::<Vec<_>>())
            .collect();
        let (table, mut counts) =
            (Box::new(Rows([0.25; 16 * N_WORKERS])), Box::new(Rows([0.0; 16 * N_WORKERS])));
        let mut bare = || {
            let (per_item, counts) = (black_box(LABELS_PER_ITEM), black_box(&mut *counts));
            dispatch!(Level::new(), simd => match n_classes {
                2 => gather_and_scatter::<_, f64x2<_>, 2>(simd, &votes, per_item, &table, counts),
                _ => gather_and_scatter::<_, f64x4<_>, 4>(simd, &votes, per_item, &table, counts),
            });
        };
        let pool = |n| rayon::ThreadPoolBuilder::new().num_threads(n).build().unwrap();

        let mut group = criterion.benchmark_group(format!("{n_classes} classes"));
        group.throughput(Throughput::Elements(data.n_labels() as u64));
        for (pool, name) in [(pool(1), "one thread"), (pool(2), "two threads")] {
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|n| {
                    pool.install(|| take_turns(&model, &data, n, || ()))
                        .iter()
                        .map(|turn| turn[0])
                        .sum()
                });
            });
        }
        group.finish();

        for model in [&model as &dyn AnnotationModel, &own_model::Shrunk(5.0)] {
            let mut turns = pool(1).install(|| take_turns(model, &data, N_TURNS, &mut bare));
            let ([iteration, bare], name) = (median_seconds(&mut turns), model.name());
            println!(
                "in turns, {n_classes} classes, {name}: iteration {iteration:.6} s, bare {bare:.6} s"
            );
        }
    }
}
