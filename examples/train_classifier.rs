//! Hands soft labels and sample weights to ndarray, and trains a linfa classifier on them.

use std::error::Error;

use crowdlabel::AnnotationModel;
use crowdlabel::models::Auto;
use crowdlabel::simulate::Simulation;
use linfa::prelude::{Dataset, Fit as _, Predict};
use linfa_trees::DecisionTree;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn main() -> Result<(), Box<dyn Error>> {
    let crowd = Simulation::new().items(600).labels_per_item(3).accuracy(0.65).crowd()?;
    let fit = Auto::new().fit(&crowd.annotations()?.0)?;

    // Stand-ins for your own features, one row for each item in the fit's order.
    let classes: Array1<usize> = crowd.items().map(|item| item.class()).collect();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let features = Array2::from_shape_fn((classes.len(), 3), |(item, axis)| {
        f64::from(classes[item] == axis) + rng.random_range(-0.6..0.6)
    });

    // Soft labels, without a copy: what a cross-entropy loss in burn or candle takes.
    let probabilities = fit.probabilities();
    let soft = ArrayView2::from_shape(probabilities.shape(), probabilities.as_slice())?;
    println!("class shares {:.2}", soft.sum_axis(Axis(0)) / soft.nrows() as f64);

    // A learner that needs hard labels can weigh each by its confidence.
    let targets: Array1<usize> = fit.items().map(|item| item.class_id().index()).collect();
    let weights: Array1<f32> = fit.items().map(|item| item.confidence() as f32).collect();
    let tree = DecisionTree::params()
        .max_depth(Some(4))
        .fit(&Dataset::new(features.clone(), targets.clone()).with_weights(weights))?;

    let accuracy = |found: &Array1<usize>| {
        found.iter().zip(&classes).filter(|(a, b)| a == b).count() as f64 / classes.len() as f64
    };
    println!(
        "accuracy of the crowd {:.3}, and of the tree that it taught {:.3}",
        accuracy(&targets),
        accuracy(&tree.predict(&features))
    );
    Ok(())
}

#[test]
fn runs() -> Result<(), Box<dyn Error>> {
    main()
}
