//! The public sets that have enough truths.

use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::path::Path;

use crowdlabel::io::Reader;
use crowdlabel::models::Auto;
use crowdlabel::{AnnotationModel, Annotations, AnnotationsBuilder, Fit, Scheme, Truth};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

const MIN_TRUTHS: usize = 500;

/// A set cut to its items with truth, and its fit.
pub struct Set {
    pub name: String,
    pub is_crowd: bool,
    pub fit: Fit,
    /// Each item's true class.
    pub classes: Vec<usize>,
}

pub fn read(directory: &Path) -> Result<Vec<Set>, Box<dyn Error>> {
    let mut sets = Vec::new();
    for line in std::fs::read_to_string(directory.join("index.csv"))?.lines() {
        let cells: Vec<&str> = line.split(',').collect();
        let [name, kind @ ("crowd" | "llm" | "weak"), _, ordered, ..] = cells[..] else { continue };
        let all = Reader::new().read(directory.join(name).join("label.csv"))?;
        let truth = Reader::new().read_truth(directory.join(name).join("truth.csv"))?;
        let truth: HashMap<&str, &str> = truth.iter().collect();

        let names: BTreeSet<&str> = all.classes().iter().chain(truth.values().copied()).collect();
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|name| name.parse::<i64>().ok());
        let scheme = Scheme::new().classes(names.iter().copied()).ordinal(ordered == "yes");
        let data = keep(&all, scheme, |item, _| truth.contains_key(item))?;
        if data.items().len() >= MIN_TRUTHS {
            let class = |item| names.iter().position(|&name| name == truth[item]);
            let classes = data.items().iter().filter_map(class).collect();
            let fit = Auto::new().fit(&data)?;
            sets.push(Set { name: name.to_owned(), is_crowd: kind == "crowd", fit, classes });
        }
    }
    Ok(sets)
}

/// The labels for which `is_kept(item, worker)`.
pub fn keep(
    data: &Annotations,
    scheme: Scheme,
    is_kept: impl Fn(&str, &str) -> bool,
) -> crowdlabel::Result<Annotations> {
    let triples = data.items().ids().flat_map(|item| {
        data.labels_on(item).filter_map(move |(worker, label)| {
            Some((&data.items()[item], &data.workers()[worker?], &data.label_names()[label]))
        })
    });
    AnnotationsBuilder::new(scheme)
        .triples(triples.filter(|&(item, worker, _)| is_kept(item, worker)))
}

impl Set {
    pub fn data(&self) -> &Annotations {
        self.fit.data()
    }

    pub fn sample(&self, n_items: usize, seed: u64) -> Vec<usize> {
        let stream = &mut ChaCha8Rng::seed_from_u64(seed);
        rand::seq::index::sample(stream, self.classes.len(), n_items).into_vec()
    }

    pub fn truth_of(&self, items: impl IntoIterator<Item = usize>) -> Truth {
        let names: Vec<&str> = self.data().classes().iter().collect();
        let items = items.into_iter().filter_map(|index| self.fit.item_at(index));
        Truth::from_pairs(items.map(|item| (item.name(), names[self.classes[item.id().index()]])))
    }

    pub fn others(&self, items: &[usize]) -> Vec<usize> {
        let mut is_other = vec![true; self.classes.len()];
        items.iter().for_each(|&item| is_other[item] = false);
        (0..is_other.len()).filter(|&item| is_other[item]).collect()
    }

    /// The fit of `data`, which is ours with checked items or classifiers. The model sees neither,
    /// so its probabilities need not be fitted again.
    pub fn refit(&self, data: &Annotations) -> crowdlabel::Result<Fit> {
        Fit::builder("auto", data, self.fit.probabilities().into_vec()).build()
    }
}
