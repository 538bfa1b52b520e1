//! Chooses the constants for stated confidence and for classifiers, from a small grid.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::path::Path;

use crowdlabel::io::Reader;
use crowdlabel::models::tuning::{CURRENT_EVIDENCE, EvidenceConstants, fit_with_evidence};
use crowdlabel::{Annotations, AnnotationsBuilder, Scheme};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::score::Score;

const TUNED_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/fit/tuned.rs");
/// Accuracy moves in steps, and log loss smoothly. A point of accuracy is worth this much of it.
const LOSS_PER_POINT: f64 = 0.02;
const VARIANTS: [&str; 3] =
    ["as published", "at most two labels an item", "with the evidence shuffled"];

type Fallible<T> = Result<T, Box<dyn Error>>;

/// A set in each of the [`VARIANTS`] that it has.
struct Set {
    name: String,
    study: String,
    variants: Vec<Annotations>,
    labels_alone: Annotations,
    truth: HashMap<String, String>,
}

pub fn tune(directory: &Path) -> Fallible<()> {
    let [stated, classified] = read(directory)?;
    let mut grid = Vec::new();
    for stated_floor in [0.001, 0.01, 0.1] {
        for greatest_lead in [2.0, 4.0] {
            for trust_per_slope in [1.0, 2.0, 4.0, 8.0] {
                for (trust_prior, trust_doubt) in
                    [10.0, 40.0].into_iter().flat_map(|it| [0.5, 1.0].map(|doubt| (it, doubt)))
                {
                    grid.push(EvidenceConstants {
                        stated_floor,
                        greatest_lead,
                        trust_per_slope,
                        trust_prior,
                        trust_doubt,
                        ..CURRENT_EVIDENCE
                    });
                }
            }
        }
    }
    let best = choose("Stated confidence", &stated, &grid)?;
    grid.clear();
    for classifier_floor in [0.01, 0.03, 0.1] {
        for classifier_temperature in [0.7, 1.0, 1.3, 1.6, 2.0] {
            grid.push(EvidenceConstants { classifier_floor, classifier_temperature, ..best });
        }
    }
    let best = choose("A classifier", &classified, &grid)?;
    let source = format!(
        "//! Written by `examples/tune`. To change a value, change the tuner and run it again.\n\n\
         use super::EvidenceConstants;\n\npub(crate) const EVIDENCE: EvidenceConstants = {best:#?};\n"
    );
    Ok(std::fs::write(TUNED_FILE, source)?)
}

/// The best constants for all the studies. It prints what each study scores with the best for the others.
fn choose(title: &str, sets: &[Set], grid: &[EvidenceConstants]) -> Fallible<EvidenceConstants> {
    let scores_of =
        |set: &Set, constants| set.variants.iter().map(|data| set.score(data, constants)).collect();
    let all = |constants| sets.iter().map(|set| scores_of(set, constants)).collect();
    // Constants × sets × variants.
    let scores: Vec<Vec<Vec<Score>>> = grid.iter().map(all).collect::<Fallible<_>>()?;
    let best_without = |study: &str| {
        let loss = |at: &usize| {
            let loss = |it: &Score| it.log_loss - 100.0 * LOSS_PER_POINT * it.accuracy;
            by_study(sets, |set| {
                (sets[set].study != study).then(|| scores[*at][set].iter().map(loss).sum())
            })
        };
        (0..grid.len()).min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(0)
    };
    let best = best_without("");
    let unseen = Vec::from_iter(
        sets.iter().enumerate().map(|(at, set)| &scores[best_without(&set.study)][at]),
    );
    let alone: Vec<Score> = sets
        .iter()
        .map(|set| set.score(&set.labels_alone, &grid[best]))
        .collect::<Fallible<_>>()?;

    println!("| {title} | Accuracy | Log loss |\n|---|--:|--:|");
    let print = |name: &str, score: &dyn Fn(usize) -> Score| {
        let accuracy = by_study(sets, |set| Some(score(set).accuracy));
        println!(
            "| {name} | {accuracy:.3} | {:.3} |",
            by_study(sets, |set| Some(score(set).log_loss))
        );
    };
    print("the labels alone", &|set| alone[set]);
    print("studies seen", &|set| scores[best][set][0]);
    for (variant, name) in VARIANTS.iter().enumerate().take(sets[0].variants.len()) {
        print(&format!("studies left out, {name}"), &|set| unseen[set][variant]);
    }
    for (at, set) in sets.iter().enumerate() {
        println!("{}: {:.3} to {:.3}", set.name, alone[at].accuracy, unseen[at][0].accuracy);
    }
    Ok(grid[best])
}

/// The mean over the studies, of the mean over each one's sets.
fn by_study(sets: &[Set], figure: impl Fn(usize) -> Option<f64>) -> f64 {
    let mut studies: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for (at, set) in sets.iter().enumerate() {
        figure(at)
            .into_iter()
            .for_each(|figure| studies.entry(&set.study).or_default().push(figure));
    }
    let mean = |figures: &[f64]| figures.iter().sum::<f64>() / figures.len() as f64;
    mean(&Vec::from_iter(studies.values().map(|figures| mean(figures))))
}

impl Set {
    fn score(&self, data: &Annotations, constants: &EvidenceConstants) -> Fallible<Score> {
        let fit = fit_with_evidence(data, constants)?;
        let class = |name: &String| data.classes().id(name).map_or(usize::MAX, |id| id.index());
        let truth = fit
            .items()
            .map(|item| self.truth.get(item.name()).filter(|_| item.n_labels() > 0).map(class));
        let probabilities = fit.items().flat_map(|item| item.probabilities().to_vec());
        Ok(Score::new(&Vec::from_iter(probabilities), &Vec::from_iter(truth)))
    }
}

/// The sets that have a stated confidence, and those that have a classifier.
fn read(directory: &Path) -> Fallible<[Vec<Set>; 2]> {
    let [mut stated, mut classified] = [Vec::new(), Vec::new()];
    for line in std::fs::read_to_string(directory.join("index.csv"))?.lines() {
        let [name, "crowd" | "llm" | "weak", study, ordered, ..] =
            line.split(',').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let folder = directory.join(name);
        let reader = Reader::new().scheme(Scheme::new().ordinal(ordered == "yes"));
        let text = std::fs::read_to_string(folder.join("label.csv"))?;
        let data = reader.read_from(name, text.as_bytes())?;
        let truth = Reader::new().read_truth(folder.join("truth.csv"))?;
        let set = |variants| Set {
            name: name.into(),
            study: study.into(),
            variants,
            labels_alone: data.without_confidence(),
            truth: truth.iter().map(|(item, class)| (item.into(), class.into())).collect(),
        };
        if data.has_confidence() {
            let thin = reader.read_from(name, thinned(&text).as_bytes())?;
            stated.push(set(vec![data.clone(), thin, shuffled(&data)?]));
        } else if let Ok(table) = std::fs::read(folder.join("classifier.csv")) {
            let witnessed = |data: &Annotations| {
                let source = crowdlabel::io::Source::bytes("classifier.csv", &table[..]);
                data.with_probabilities(&[Reader::new().read_probabilities(source, data)?])
            };
            let thin =
                reader.clone().scheme(data.scheme()).read_from(name, thinned(&text).as_bytes())?;
            classified.push(set(vec![witnessed(&data)?, witnessed(&thin)?]));
        }
    }
    Ok([stated, classified])
}

/// Two random rows for each item of a long table.
fn thinned(text: &str) -> String {
    let mut lines = Vec::from_iter(text.lines());
    lines[1..].shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    let mut seen = BTreeSet::new();
    lines.retain(|line| (0..2).any(|nth| seen.insert((line.split(',').next(), nth))));
    lines.join("\n")
}

/// Each label with the confidence of a random one.
fn shuffled(data: &Annotations) -> Fallible<Annotations> {
    let mut confidences =
        Vec::from_iter(data.items().ids().flat_map(|item| data.confidences_on(item)));
    confidences.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    let mut builder = AnnotationsBuilder::new(data.scheme());
    let votes =
        data.items().ids().flat_map(|item| data.labels_on(item).map(move |vote| (item, vote)));
    for ((item, (worker, label)), confidence) in votes.zip(confidences) {
        let worker = &data.workers()[worker.ok_or("the workers have no names")?];
        let (item, label) = (&data.items()[item], &data.label_names()[label]);
        match confidence {
            Some(confidence) => builder.push_with_confidence(item, worker, label, confidence)?,
            None => builder.push(item, worker, label)?,
        }
    }
    Ok(builder.build()?)
}
