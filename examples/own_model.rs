//! A model of your own, which then works wherever the crate's do.

use crowdlabel::compare::Holdout;
use crowdlabel::models::{Auto, Majority};
use crowdlabel::simulate::Simulation;
use crowdlabel::{AnnotationModel, Annotations, Fit, Matrix, Monitor, Result, Scope, metrics};

/// A vote in which each worker counts by the square of their agreement with the plain vote.
#[derive(Debug)]
struct WeightedVote;

impl AnnotationModel for WeightedVote {
    fn name(&self) -> &str {
        "my/weighted"
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let vote = Majority::new().fit_monitored(data, monitor)?;
        let votes = |item| {
            data.labels_on(item).filter_map(|(worker, label)| {
                Some((worker?.index(), data.class_of(label)?.index()))
            })
        };

        let mut records = vec![(0.5, 1.0); data.workers().len()];
        for item in vote.items() {
            for (worker, class) in votes(item.id()) {
                records[worker] =
                    (records[worker].0 + item.probabilities()[class], records[worker].1 + 1.0);
            }
        }
        let weights: Vec<f64> =
            records.iter().map(|(agreed, given): &(f64, f64)| (agreed / given).powi(2)).collect();

        let mut probabilities = Vec::new();
        for item in data.items().ids() {
            let mut scores = vec![0.01; data.classes().len()];
            votes(item).for_each(|(worker, class)| scores[class] += weights[worker]);
            probabilities.extend(scores.iter().map(|score| score / scores.iter().sum::<f64>()));
        }
        Fit::builder(self.name(), data, probabilities)
            .table("weight", Scope::Worker, Matrix::new(weights.len(), 1, weights)?)
            .build()
    }
}

fn main() -> Result<()> {
    let (data, truth) = Simulation::new().spammers(0.3).crowd()?.annotations()?;
    let holdout = Holdout::new(&data, 0)?;
    let models: [&dyn AnnotationModel; 3] = [&Majority::new(), &WeightedVote, &Auto::new()];
    for model in models {
        let accuracy = metrics::evaluate(&model.fit(&data)?, &truth)?.accuracy();
        println!(
            "{:<14} accuracy {accuracy:.3}, held-out {:.3}",
            model.name(),
            holdout.score(model)?
        );
    }
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
