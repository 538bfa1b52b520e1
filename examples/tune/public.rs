//! The public sets, as published and as smaller projects would have them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::path::Path;

use crowdlabel::io::Reader;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::labels::{Item, Labels};

const PANEL_SIZES: [usize; 4] = [2, 3, 3, 5];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Published,
    /// At most three labels an item.
    Thin,
    /// The commonest class, and a fifth of the other items.
    Skew,
    /// A few workers who share their items.
    Panel,
    /// The same, beside one who always gives the same label.
    Lazy,
}

impl Variant {
    pub const ALL: [Self; 5] = [Self::Published, Self::Thin, Self::Skew, Self::Panel, Self::Lazy];
}

pub struct Set {
    pub name: String,
    /// `crowd`, `llm` or `weak`.
    pub kind: String,
    pub study: String,
    labels: Labels,
}

pub fn read(directory: &Path) -> Result<Vec<Set>, Box<dyn Error>> {
    let mut sets = Vec::new();
    for line in std::fs::read_to_string(directory.join("index.csv"))?.lines() {
        let cells: Vec<&str> = line.split(',').collect();
        if let [name, kind @ ("crowd" | "llm" | "weak"), study, ordered, ..] = cells[..] {
            let items = read_items(&directory.join(name))?;
            let labels = Labels { items, is_ordinal: ordered == "yes" };
            sets.push(Set { name: name.into(), kind: kind.into(), study: study.into(), labels });
        }
    }
    Ok(sets)
}

fn read_items(folder: &Path) -> Result<Vec<Item>, Box<dyn Error>> {
    let data = Reader::new().read(folder.join("label.csv"))?;
    let truth = Reader::new().read_truth(folder.join("truth.csv"))?;
    let truth: HashMap<&str, &str> = truth.iter().collect();
    let class = |name: &&str| data.classes().id(name).map_or(data.classes().len(), |id| id.index());
    let item = |id| {
        let votes = data.labels_on(id).filter_map(|(who, what)| Some((who?.index(), what.index())));
        Item { votes: votes.collect(), class: truth.get(&data.items()[id]).map(class) }
    };
    Ok(data.items().ids().map(item).filter(|item| !item.votes.is_empty()).collect())
}

impl Set {
    /// Rules come in no panels.
    pub fn draws(&self, variant: Variant, seed: u64) -> Vec<Labels> {
        let stream = &mut ChaCha8Rng::seed_from_u64(seed);
        let all = &self.labels.items;
        let draws = match variant {
            Variant::Published => vec![all.clone()],
            Variant::Thin => vec![thin(all, stream)],
            Variant::Skew => vec![skew(all, stream)],
            _ if self.kind == "weak" => Vec::new(),
            Variant::Panel => PANEL_SIZES.map(|size| panel(all, size, stream)).into(),
            Variant::Lazy => {
                PANEL_SIZES.map(|size| with_lazy(panel(all, size, stream), stream)).into()
            }
        };
        draws.into_iter().map(|items| Labels { items, ..self.labels }).collect()
    }
}

fn thin(items: &[Item], stream: &mut ChaCha8Rng) -> Vec<Item> {
    let thinned =
        |item: &Item| Item { votes: item.votes.sample(stream, 3).copied().collect(), ..*item };
    items.iter().map(thinned).collect()
}

fn skew(items: &[Item], stream: &mut ChaCha8Rng) -> Vec<Item> {
    let commonest = by_frequency(items.iter().filter_map(|item| item.class))[0];
    let is_kept = |item: &&Item| {
        item.class.is_some_and(|class| class == commonest || stream.random_bool(0.2))
    };
    items.iter().filter(is_kept).cloned().collect()
}

/// One of the twenty busiest workers, and some of the ten who share the most items with them.
fn panel(items: &[Item], size: usize, stream: &mut ChaCha8Rng) -> Vec<Item> {
    let mut items: Vec<Item> = items.iter().filter(|item| item.class.is_some()).cloned().collect();
    let busiest = |items: &[Item], n: usize| {
        let workers = by_frequency(items.iter().flat_map(|item| &item.votes).map(|vote| vote.0));
        Vec::from_iter(workers.into_iter().take(n))
    };
    let first = *busiest(&items, 20).choose(stream).expect("a set has workers");
    items.retain(|item| item.votes.iter().any(|vote| vote.0 == first));
    let mut others = busiest(&items, 11);
    others.retain(|&worker| worker != first);
    let chosen: BTreeSet<usize> = others.sample(stream, size - 1).copied().chain([first]).collect();
    items.iter_mut().for_each(|item| item.votes.retain(|vote| chosen.contains(&vote.0)));
    items
}

fn with_lazy(mut items: Vec<Item>, stream: &mut ChaCha8Rng) -> Vec<Item> {
    let item = items.choose(stream).expect("a panel has items");
    let &(_, label) = item.votes.choose(stream).expect("an item has labels");
    items.iter_mut().for_each(|item| item.votes.push((usize::MAX, label)));
    items
}

/// The distinct values, commonest first.
fn by_frequency(values: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    let mut values: Vec<usize> = counts.keys().copied().collect();
    values.sort_by_key(|value| std::cmp::Reverse(counts[value]));
    values
}
