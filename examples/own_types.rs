//! The whole job with `u64` ids and an enum: split, fit, soft labels into ndarray, and predict.

use crowdlabel::{models::Auto, simulate::Simulation, typed::Labels};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Mood {
    Sad,
    Calm,
    Glad,
}
const MOODS: [Mood; 3] = [Mood::Sad, Mood::Calm, Mood::Glad];

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A stand-in for your own rows of (item, worker, label), and for the truth.
    let crowd = Simulation::new().classes(3).crowd()?;
    let truth = (7_000_u64..).zip(crowd.items().map(|item| MOODS[item.class()]));
    let mut rows = Vec::new();
    for (id, item) in (7_000_u64..).zip(crowd.items()) {
        rows.extend(item.labels().iter().map(|&(who, label)| (id, who as u64, MOODS[label])));
    }

    let (training, validation) = Labels::new(MOODS, rows)?.split(0.2, 0)?;
    let fit = training.fit(&Auto::new())?;

    // The rows follow `fit.items()`, and the columns follow MOODS.
    let soft = fit.probabilities();
    let soft = ndarray::ArrayView2::from_shape(soft.shape(), soft.as_slice())?;
    println!("the first soft label is {:.2}", soft.row(0));

    let predicted = fit.predictor().predict(&validation)?;
    for item in predicted.items().take(3) {
        println!("item {} is {:?}, at {:.2}", item.id(), item.class(), item.confidence());
    }
    assert!(predicted.evaluate(truth)?.accuracy() > 0.85);
    Ok(())
}
