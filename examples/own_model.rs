//! A confusion model of your own, on the crate's pass: EM for workers whose matrices are pulled
//! towards the crowd's. It then predicts, saves, updates and compares as the crate's models do.

use crowdlabel::compare::ModelComparison;
use crowdlabel::models::DawidSkene;
use crowdlabel::{AnnotationModel, Annotations, Fit, Monitor, Pass, Result, metrics, simulate};

const ROUNDS: u64 = 50;

/// How many labels' worth of the crowd's matrix each row of a worker's own is given.
#[derive(Debug)]
pub struct Shrunk(pub f64);

impl AnnotationModel for Shrunk {
    fn name(&self) -> &str {
        "my/shrunk"
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let (n_classes, n_answers) = (data.classes().len(), data.label_names().len());
        let mostly_right = |cell| if cell / n_answers == cell % n_answers { 3.0 } else { 1.0 };
        let guess: Vec<f64> = (0..n_classes * n_answers).map(mostly_right).collect();
        let mut prevalence = shares(vec![1.0; n_classes], n_classes);
        let mut confusion = shares(guess.repeat(data.workers().len()), n_answers);
        let logs = |values: &[f64]| values.iter().map(|p| p.ln()).collect::<Vec<_>>();
        let mut pass = Pass::per_worker(data)?;
        for round in 0..ROUNDS {
            monitor.report("fitting", round, Some(ROUNDS))?;
            pass.run(&logs(&prevalence), &logs(&confusion))?;
            let (counts, mut crowd) = (pass.label_counts(), guess.clone());
            for matrix in counts.chunks(guess.len()) {
                crowd.iter_mut().zip(matrix).for_each(|(total, count)| *total += count);
            }
            let crowd = shares(crowd, n_answers);
            let pulled = counts.iter().zip(crowd.iter().cycle()).map(|(own, p)| own + self.0 * p);
            confusion = shares(pulled.collect(), n_answers);
            prevalence = shares(pass.class_counts().to_vec(), n_classes);
        }
        let log_likelihood = pass.run(&logs(&prevalence), &logs(&confusion))?;
        let fit = Fit::builder(self.name(), data, pass.posteriors()).log_likelihood(log_likelihood);
        fit.prevalence(prevalence).confusion(confusion).build()
    }
}

fn shares(mut counts: Vec<f64>, row_len: usize) -> Vec<f64> {
    for row in counts.chunks_mut(row_len) {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|count| *count /= total);
    }
    counts
}

fn main() -> Result<()> {
    let (data, truth) = simulate::Simulation::new().spammers(0.3).crowd()?.annotations()?;
    let own = Shrunk(5.0);
    let comparison =
        ModelComparison::of(&data, &[&own, &DawidSkene::new()], None, 0, Monitor::default())?;
    for fit in comparison.fits() {
        println!("{}: accuracy {:.3}", fit.model(), metrics::evaluate(fit, &truth)?.accuracy());
    }

    let batch = Annotations::from_triples([("new", "w1", "2")])?;
    let updated = own.update(&own.fit(&data)?, &batch, Monitor::default())?;
    println!("{} items after an update", updated.items().len());
    Ok(())
}
