//! What some votes come to: the measures by which a reading is judged, and the words for it.

use std::fmt;

use foldhash::{HashMap, HashSet};

use crate::data::spelling;
use crate::intern::Interner;
use crate::io::terms::cells;
use crate::{Annotations, Error, text};

/// Later votes would say no more.
const MAX_VOTES: usize = 20_000;
/// Fewer items with several votes say nothing of agreement.
const FEWEST_ITEMS: usize = 3;

#[derive(Default)]
pub struct Tally {
    pub votes: Vec<Counted>,
    /// Whether these are only the first votes.
    pub is_partial: bool,
    /// Whether each file is a worker's, so that there may be more.
    pub is_by_file: bool,
    /// Whether each label is a set of classes.
    pub is_of_sets: bool,
    pub items: Interner,
    pub workers: Interner,
    /// Each label in its first spelling.
    pub labels: Vec<String>,
    by_spelling: HashMap<String, u32>,
    by_key: Interner,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Counted {
    pub row: usize,
    pub item: u32,
    pub worker: Option<u32>,
    pub label: u32,
    pub count: u64,
}

impl Tally {
    pub fn of(data: &Annotations) -> Self {
        let mut tally = Self::default();
        for item in data.items().ids().take(MAX_VOTES) {
            for (_, label) in data.labels_on(item).take(MAX_VOTES - tally.votes.len()) {
                tally.add(0, &data.items()[item], None, &data.label_names()[label], 1);
            }
        }
        tally
    }

    pub fn add(&mut self, row: usize, item: &str, worker: Option<&str>, label: &str, count: u64) {
        if self.votes.len() == MAX_VOTES {
            self.is_partial = true;
            return;
        }
        let label = self.by_spelling.get(label).copied().unwrap_or_else(|| {
            let id = self.by_key.intern(&spelling::key(label));
            self.labels.extend((id as usize == self.labels.len()).then(|| label.to_owned()));
            *self.by_spelling.entry(label.to_owned()).or_insert(id)
        });
        let (item, worker) = (self.items.intern(item), worker.map(|it| self.workers.intern(it)));
        self.votes.push(Counted { row, item, worker, label, count });
    }

    pub fn label(&self, name: &str) -> Option<u32> {
        self.by_key.find(&spelling::key(name))
    }

    pub fn n_items(&self) -> usize {
        self.items.strings().len()
    }

    pub fn n_workers(&self) -> usize {
        self.workers.strings().len()
    }

    fn n_votes(&self) -> f64 {
        self.votes.iter().map(|vote| vote.count as f64).sum()
    }

    /// For each item with several votes, the share of their pairs that agree.
    pub fn agreements(&self) -> Vec<f64> {
        let mut votes = self.votes.clone();
        votes.sort_by_key(|vote| (vote.item, vote.label));
        let n_pairs = |votes: &[Counted]| {
            let n: f64 = votes.iter().map(|vote| vote.count as f64).sum();
            n * (n - 1.0)
        };
        let items = votes.chunk_by(|a, b| a.item == b.item).filter(|own| n_pairs(own) > 0.0);
        let agreeing =
            |own: &[Counted]| own.chunk_by(|a, b| a.label == b.label).map(n_pairs).sum::<f64>();
        items.map(|own| agreeing(own) / n_pairs(own)).collect()
    }

    /// Fleiss's kappa. A misreading mostly has none beyond chance, or all there can be.
    pub fn kappa(&self) -> Option<f64> {
        let (agreements, mut totals) = (self.agreements(), vec![0.0; self.labels.len()]);
        self.votes.iter().for_each(|vote| totals[vote.label as usize] += vote.count as f64);
        let n_votes = self.n_votes();
        let chance: f64 = totals.iter().map(|total| (total / n_votes).powi(2)).sum();
        let observed = agreements.iter().sum::<f64>() / agreements.len() as f64;
        (agreements.len() >= FEWEST_ITEMS && chance < 1.0)
            .then(|| (observed - chance) / (1.0 - chance))
    }

    /// The same, for some of the votes and with other items for them.
    pub fn kappa_with(&self, item: impl FnMut(&Counted) -> Option<u32>) -> Option<f64> {
        let items = self.votes.iter().map(item);
        let votes = self
            .votes
            .iter()
            .zip(items)
            .filter_map(|(vote, item)| Some(Counted { item: item?, ..*vote }));
        Self { votes: votes.collect(), labels: self.labels.clone(), ..Self::default() }.kappa()
    }

    /// Whether the labels are few enough for classes, and workers have some in common.
    pub fn are_labels_shared(&self) -> bool {
        let uses: HashSet<_> = self.votes.iter().map(|vote| (vote.label, vote.worker)).collect();
        (self.is_of_sets || !are_too_many(self.labels.len(), self.n_votes()))
            && (self.n_workers() < 2 || uses.len() > self.labels.len())
    }

    /// Whether the labels are measured on a scale too fine for workers to choose the same one, as they do codes
    /// such as 2.1.
    pub fn are_scores(&self) -> bool {
        self.are_decimals() && self.kappa().is_none_or(|kappa| kappa < 0.4)
    }

    /// Whether many labels are fractions, and not only a few half steps.
    pub fn are_decimals(&self) -> bool {
        const MANY: usize = 20;
        const SEVERAL: usize = 6;
        let numbers = Vec::from_iter(self.labels.iter().filter_map(|it| spelling::number(it)));
        let n_decimals = numbers.iter().filter(|number| number.fract() != 0.0).count();
        let are_own = 2.0 * self.labels.len() as f64 > self.n_votes();
        (n_decimals > MANY || (n_decimals >= SEVERAL && are_own))
            && 2 * numbers.len() > self.labels.len()
    }
}

/// Whether there are so many different labels that they are more likely free text or ids.
pub fn are_too_many(n_labels: usize, n_votes: f64) -> bool {
    const FEW_LABELS: usize = 7;
    n_labels > FEW_LABELS && 2.0 * n_labels as f64 > n_votes
}

pub fn scores_error(tally: &Tally) -> Error {
    let examples = tally.labels.iter().filter(|label| label.contains(['.', ','])).take(3);
    Error::input(format!(
        "the labels are decimal scores, such as {}, and not classes",
        text::list(examples)
    ))
    .with_remedy(
        "round them to a few steps, or use `ordinal` to take each value as a step of its own",
    )
}

/// What a whole read gave.
pub fn describe(data: &Annotations) -> String {
    in_words(data.n_items(), &workers(data.workers().len(), data.n_labels()), data.classes().iter())
}

fn workers(n_workers: usize, n_votes: usize) -> String {
    match n_workers {
        0 => format!("{} without workers", text::grouped_count(n_votes, "vote")),
        n => text::grouped_count(n, "worker"),
    }
}

/// As in `18 items, 3 workers, the labels yes and no`.
fn in_words<'a>(n_items: usize, workers: &str, labels: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 6;
    let mut labels = Vec::from_iter(labels);
    if labels.iter().all(|label| spelling::number(label).is_some()) {
        labels = spelling::sorted_order(&labels).into_iter().map(|at| labels[at]).collect();
    }
    let shown = |label: &&str| match label.len() < 20
        && label.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
    {
        true => (*label).to_owned(),
        false => text::quote(label),
    };
    let few = |labels: &[&str]| Vec::from_iter(labels.iter().map(shown)).join(", ");
    let labels = match &labels[..] {
        all if all.len() > SHOWN => format!("{} labels such as {}", all.len(), few(&all[..3])),
        [others @ .., last] if !others.is_empty() => {
            format!("the labels {} and {}", few(others), shown(last))
        }
        only => format!("the label {}", few(only)),
    };
    format!("{}, {workers}, {labels}", text::grouped_count(n_items, "item"))
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let workers = match self.is_by_file {
            true => "a worker for each file".to_owned(),
            false => workers(self.n_workers(), self.n_votes() as usize),
        };
        let mut labels = Interner::default();
        let joiners: &[char] = if self.is_of_sets { &['|', ';', ','] } else { &[] };
        self.labels
            .iter()
            .flat_map(|label| cells::elements(label, joiners))
            .for_each(|label| _ = labels.intern(&label));
        f.write_str(&in_words(self.n_items(), &workers, labels.strings().iter()))?;
        f.write_str(if self.is_of_sets { ", any number of which may be ticked" } else { "" })?;
        f.write_str(if self.is_partial { ", in the first rows" } else { "" })
    }
}
