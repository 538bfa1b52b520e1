//! Buys labels in rounds, where they help most, and aggregates what came back.
//!
//! The judges here are simulated. In a pipeline, `judge` would call a model or a labelling service.

use crowdlabel::allocate::AllocatorBuilder;
use crowdlabel::models::Auto;
use crowdlabel::{AnnotationModel, AnnotationsBuilder, Result, Scheme};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CLASSES: [&str; 2] = ["safe", "unsafe"];
const ACCURACIES: [f64; 8] = [0.92, 0.88, 0.85, 0.8, 0.8, 0.75, 0.6, 0.5];
const N_ITEMS: usize = 400;

fn main() -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut judge =
        |item: usize, worker: usize| (item % 2) ^ usize::from(!rng.random_bool(ACCURACIES[worker]));

    let mut allocator =
        AllocatorBuilder::new().workers(ACCURACIES.len()).start(N_ITEMS, CLASSES.len())?;
    let mut labels = AnnotationsBuilder::new(Scheme::new().classes(CLASSES));
    for _round in 0..28 {
        for request in allocator.batch(50) {
            let (item, worker) =
                (request.item(), request.worker().expect("this allocator names workers"));
            let class = judge(item, worker);
            allocator.record(item, Some(worker), class)?;
            labels.push(&item.to_string(), &format!("judge {worker}"), CLASSES[class])?;
        }
    }

    let fit = Auto::new().fit(&labels.build()?)?;
    let is_right = |item: &crowdlabel::Item<'_>| {
        item.name().parse().is_ok_and(|index: usize| CLASSES[index % 2] == item.class())
    };
    println!(
        "{} labels got {} of {N_ITEMS} items right",
        fit.data().n_labels(),
        fit.items().filter(is_right).count()
    );
    for item in &fit.items_by_doubt()[..3] {
        println!(
            "review item {}: {} at {:.2}, from {} labels",
            item.name(),
            item.class(),
            item.confidence(),
            item.n_labels()
        );
    }
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
