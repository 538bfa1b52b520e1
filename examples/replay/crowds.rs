//! The public crowds that have enough labels and truths to replay.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crowdlabel::io::Reader;
use crowdlabel::models::Auto;
use crowdlabel::{AnnotationModel, Annotations, Fit, Result, Truth, metrics};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

const MIN_TRUTHS: usize = 100;
/// Workers are measured only on sets with this many.
const MANY_TRUTHS: usize = 400;
const MAX_ITEMS: usize = 3500;
const MIN_LABELS_PER_ITEM: f64 = 5.0;

#[derive(Clone)]
pub struct Crowd {
    pub name: String,
    pub study: String,
    /// Whether the workers are people, and not language models.
    pub is_human: bool,
    /// The items that have a truth.
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub truth: String,
    /// Workers and their labels.
    pub votes: Vec<[String; 2]>,
}

pub fn read(directory: &Path) -> Result<Vec<Crowd>> {
    let mut crowds = Vec::new();
    for line in std::fs::read_to_string(directory.join("index.csv"))?.lines() {
        let [name, kind @ ("crowd" | "llm"), study, ..] = line.split(',').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let data = Reader::new().read(directory.join(name).join("label.csv"))?;
        let truth = Reader::new().read_truth(directory.join(name).join("truth.csv"))?;
        let item = |(name, truth): (&str, &str)| {
            let votes = data.labels_on(data.items().id(name)?).filter_map(|(worker, label)| {
                Some([&data.workers()[worker?], &data.label_names()[label]].map(String::from))
            });
            Some(Item { name: name.to_owned(), truth: truth.to_owned(), votes: votes.collect() })
        };
        let items = truth.iter().filter_map(item).take(MAX_ITEMS).collect();
        let crowd = Crowd {
            name: name.to_owned(),
            study: study.to_owned(),
            is_human: kind == "crowd",
            items,
        };
        if crowd.items.len() >= MIN_TRUTHS && crowd.labels_per_item() >= MIN_LABELS_PER_ITEM {
            crowds.push(crowd);
        }
    }
    Ok(crowds)
}

/// The crowds of people that have many truths.
pub fn large(crowds: &[Crowd]) -> Vec<Crowd> {
    crowds.iter().filter(|it| it.is_human && it.items.len() >= MANY_TRUTHS).cloned().collect()
}

pub fn stream(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// The mean in which a study counts once, however many values it has.
pub fn by_study<'a>(values: impl IntoIterator<Item = (&'a Crowd, f64)>) -> f64 {
    let mut studies: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    values
        .into_iter()
        .for_each(|(crowd, value)| studies.entry(&crowd.study).or_default().push(value));
    mean(studies.into_values().map(mean))
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (n, total) =
        values.into_iter().fold((0.0, 0.0), |(n, total), value| (n + 1.0, total + value));
    total / n
}

impl Crowd {
    pub fn labels_per_item(&self) -> f64 {
        mean(self.items.iter().map(|item| item.votes.len() as f64))
    }

    /// With each item's labels in random order.
    pub fn shuffled(&self, seed: u64) -> Self {
        let (mut crowd, stream) = (self.clone(), &mut stream(seed));
        crowd.items.iter_mut().for_each(|item| item.votes.shuffle(stream));
        crowd
    }

    pub fn triples(
        &self,
        n_labels: impl Fn(usize) -> usize,
    ) -> impl Iterator<Item = (&str, &str, &str)> {
        self.items.iter().enumerate().flat_map(move |(index, item)| {
            item.votes
                .iter()
                .take(n_labels(index))
                .map(|[worker, label]| (&*item.name, &**worker, &**label))
        })
    }

    /// The fit of each item's first labels.
    pub fn fit(&self, n_labels: impl Fn(usize) -> usize) -> Result<Fit> {
        Auto::new().fit(&Annotations::from_triples(self.triples(n_labels))?)
    }

    pub fn truths(&self) -> HashMap<&str, &str> {
        self.items.iter().map(|item| (&*item.name, &*item.truth)).collect()
    }

    pub fn accuracy(&self, fit: &Fit) -> Result<f64> {
        Ok(metrics::evaluate(fit, &Truth::from_pairs(self.truths()))?.accuracy())
    }
}
