//! Holds the flags against the truth, and drops whom they name.

use std::collections::{HashMap, HashSet};

use crowdlabel::models::Auto;
use crowdlabel::{AnnotationModel, AnnotationsBuilder, Result, quality};

use crate::crowds::{Crowd, mean};

/// A worker's real accuracy is known from this many labels.
const MIN_LABELS: usize = 50;

struct Outcome {
    /// The flagged shares of the worst tenth and of the better half, if there are ten to rank.
    flagged: Option<[f64; 2]>,
    /// What dropping them does to the accuracy.
    change: f64,
}

pub fn run(crowds: &[Crowd]) -> Result<()> {
    let outcomes = crowds.iter().map(outcome).collect::<Result<Vec<_>>>()?;
    for (crowd, Outcome { flagged, change }) in crowds.iter().zip(&outcomes) {
        println!("{:<24}{change:>+8.4}  {flagged:.2?}", crowd.name);
    }
    let [worst, better] = flagged_shares(&outcomes);
    let change = mean(outcomes.iter().map(|outcome| outcome.change));
    println!(
        "flagged {worst:.3} of the worst tenth and {better:.3} of the better half; dropping them adds {change:+.4}"
    );
    Ok(())
}

fn flagged_shares(outcomes: &[Outcome]) -> [f64; 2] {
    [0, 1].map(|group| mean(outcomes.iter().filter_map(|outcome| Some(outcome.flagged?[group]))))
}

fn outcome(crowd: &Crowd) -> Result<Outcome> {
    let fit = crowd.fit(|_| usize::MAX)?;
    let workers = quality::workers(&fit)?;
    let flagged = workers.iter().filter(|worker| worker.may_be_dropped());
    let flagged: HashSet<&str> = flagged.map(|worker| &fit.data().workers()[worker.id()]).collect();

    let (truths, mut records) = (crowd.truths(), HashMap::<&str, Vec<f64>>::new());
    let mut rest = AnnotationsBuilder::new(fit.data().scheme());
    for (item, worker, label) in crowd.triples(|_| usize::MAX) {
        records.entry(worker).or_default().push(f64::from(truths[item] == label));
        match flagged.contains(worker) {
            true => rest.push_item(item)?,
            false => rest.push(item, worker, label)?,
        }
    }
    let known = records.into_iter().filter(|(_, record)| record.len() >= MIN_LABELS);
    let mut ranked: Vec<(f64, &str)> =
        known.map(|(worker, record)| (mean(record), worker)).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
    let share = |group: &[(f64, &str)]| {
        mean(group.iter().map(|(_, worker)| f64::from(flagged.contains(worker))))
    };
    let n = ranked.len();
    Ok(Outcome {
        flagged: (n >= 10).then(|| [share(&ranked[..n / 10]), share(&ranked[n / 2..])]),
        change: crowd.accuracy(&Auto::new().fit(&rest.build()?)?)? - crowd.accuracy(&fit)?,
    })
}

#[test]
#[ignore = "needs the public data"]
fn the_flags_find_the_worst_and_spare_the_better() {
    let outcomes: Vec<_> = crate::crowds::large(&crate::public_crowds())
        .iter()
        .map(|crowd| outcome(crowd).unwrap())
        .collect();
    let [worst, better] = flagged_shares(&outcomes);
    assert!(worst >= 0.5 && better <= 0.05, "{worst} {better}");
    assert!(mean(outcomes.iter().map(|outcome| outcome.change)) > 0.0);
}
