//! Work whose time must follow its size: minimax entropy, many classes, and the allocator.

#![allow(missing_docs, reason = "criterion generates a public function")]

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use crowdlabel::AnnotationModel;
use crowdlabel::allocate::AllocatorBuilder;
use crowdlabel::models::{Auto, Minimax, Penalty};
use crowdlabel::simulate::Simulation;

fn minimax(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("minimax, by labels");
    for scale in [1, 4, 16] {
        let simulation = Simulation::new()
            .items(2500 * scale)
            .workers(177 * scale)
            .classes(5)
            .labels_per_item(6);
        let (data, _) = simulation.crowd().unwrap().annotations().unwrap();
        let model = Minimax::new().penalty(Penalty::fixed(0.25));
        group.throughput(Throughput::Elements(data.n_labels() as u64));
        group.bench_function(BenchmarkId::from_parameter(data.n_labels()), |bencher| {
            bencher.iter(|| model.fit(&data).unwrap())
        });
    }
}

fn many_classes(criterion: &mut Criterion) {
    let (data, _) =
        Simulation::new().workers(3).classes(1000).crowd().unwrap().annotations().unwrap();
    criterion.bench_function("auto, 1,000 items and classes", |bencher| {
        bencher.iter(|| Auto::new().fit(&data).unwrap())
    });
}

fn allocator(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("allocator step, by items");
    for n_items in [1000, 1_000_000] {
        let mut allocator = AllocatorBuilder::new().start(n_items, 2).unwrap();
        group.bench_function(BenchmarkId::from_parameter(n_items), |bencher| {
            bencher.iter(|| {
                allocator
                    .ask()
                    .map(|request| allocator.record(request.item(), None, request.item() % 2))
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = minimax, many_classes, allocator
}
criterion_main!(benches);
