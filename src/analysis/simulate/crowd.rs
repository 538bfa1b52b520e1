//! Draws items and their labels.

use rand::RngExt;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use crate::data::votes::Votes;
use crate::numeric::random::{self, Stream};
use crate::{Annotations, AnnotationsBuilder, Parameters, Result, Scheme, Truth};

/// Simulated workers, ready to label. It gives the same labels each time that it is asked.
#[derive(Clone, Debug)]
pub struct Crowd {
    pub(super) parameters: Parameters,
    pub(super) spammers: Vec<usize>,
    pub(super) n_items: usize,
    pub(super) labels_per_item: usize,
    pub(super) skew: f64,
    pub(super) seed: u64,
}

/// One simulated item. Classes, workers and labels are positions in the crowd's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawnItem {
    class: usize,
    votes: Vec<(usize, usize)>,
}

impl DrawnItem {
    /// The true class.
    pub fn class(&self) -> usize {
        self.class
    }

    /// The `(worker, label)` pairs.
    pub fn labels(&self) -> &[(usize, usize)] {
        &self.votes
    }
}

impl Crowd {
    /// The true prevalence, and each worker's true matrix.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Names the parameters as the `given` ones are, and by numbers where those have no names.
    pub(super) fn named(mut self, given: Option<&Parameters>) -> Result<Self> {
        let n_classes = self.parameters.n_classes();
        let n_workers = self.parameters.n_matrices();
        // One matrix that all share names no worker.
        let has_own_workers = |given: &&Parameters| given.n_matrices() == n_workers;
        let workers = given.filter(has_own_workers).and_then(Parameters::worker_names);
        let workers: Vec<String> = match workers.filter(|names| names.len() == n_workers) {
            Some(names) => names.map(String::from).collect(),
            None => (1..=n_workers).map(|number| format!("w{number}")).collect(),
        };
        let numbered = |label: usize| match label.checked_sub(n_classes) {
            None => label.to_string(),
            Some(0) => "unsure".to_owned(),
            Some(external) => format!("unsure{}", external + 1),
        };
        let labels: Vec<String> = match given.and_then(Parameters::label_names) {
            Some(names) => names.map(String::from).collect(),
            None => (0..self.parameters.n_answers).map(numbered).collect(),
        };
        self.parameters = self.parameters.named(workers, labels)?;
        Ok(self)
    }

    /// The positions of the spammers.
    pub fn spammers(&self) -> &[usize] {
        &self.spammers
    }

    /// Draws one item at a time, so that a crowd of any size needs little memory.
    pub fn items(&self) -> impl ExactSizeIterator<Item = DrawnItem> + '_ {
        let Parameters { prevalence, confusion, n_answers, .. } = &self.parameters;
        let mut stream = random::stream(self.seed, 1);
        let mut sampler = WorkerSampler::new(self.parameters.n_matrices(), self.skew);
        (1..self.n_items + 1).map(move |turn| {
            let class = random::categorical(prevalence, &mut stream);
            let vote = |_| {
                let worker = sampler.pick(turn, &mut stream);
                let row =
                    &confusion[(worker * prevalence.len() + class) * n_answers..][..*n_answers];
                (worker, random::categorical(row, &mut stream))
            };
            DrawnItem { class, votes: (0..self.labels_per_item).map(vote).collect() }
        })
    }

    /// The names of the labels. Unless the given parameters name them, classes count from `0`, and external
    /// labels are `unsure`, `unsure2` and so on.
    pub fn label_names(&self) -> Vec<String> {
        self.parameters.label_names().into_iter().flatten().map(String::from).collect()
    }

    /// All the [`items`](Self::items), and their true classes.
    ///
    /// Items are named `i1`, `i2` …. Workers have their names in the given parameters, or else `w1`, `w2` ….
    ///
    /// # Errors
    /// If the labels do not fit in memory.
    pub fn annotations(&self) -> Result<(Annotations, Truth)> {
        let labels = self.label_names();
        let (classes, external) = labels.split_at(self.parameters.n_classes());
        Votes::check_room((self.n_items as u64).saturating_mul(self.labels_per_item as u64), 0)?;
        let mut builder =
            AnnotationsBuilder::new(Scheme::new().classes(classes).external(external));
        let workers: Vec<&str> = self.parameters.worker_names().into_iter().flatten().collect();
        for worker in &workers {
            builder.push_worker(worker)?;
        }
        let mut truth = Truth::default();
        for (item, number) in self.items().zip(1_usize..) {
            let name = format!("i{number}");
            truth.push(&name, &labels[item.class], Default::default());
            for (worker, label) in item.votes {
                builder.push(&name, workers[worker], &labels[label])?;
            }
        }
        Ok((builder.build()?, truth))
    }
}

/// Picks workers by weight, none twice in one turn.
struct WorkerSampler {
    weights: Vec<f64>,
    alias: WeightedAliasIndex<f64>,
    last_turn: Vec<usize>,
}

impl WorkerSampler {
    fn new(n_workers: usize, skew: f64) -> Self {
        let weights: Vec<f64> = (1..=n_workers).map(|rank| (rank as f64).powf(-skew)).collect();
        let alias = WeightedAliasIndex::new(weights.clone()).expect("the weights are positive");
        Self { weights, alias, last_turn: vec![0; n_workers] }
    }

    fn pick(&mut self, turn: usize, stream: &mut Stream) -> usize {
        const TRIES: usize = 16;
        let is_free = |worker: &usize| self.last_turn[*worker] != turn;
        // Rejection sampling is quick until the heavy workers are taken. Then it draws among the rest.
        let quick = (&self.alias).sample_iter(&mut *stream).take(TRIES).find(is_free);
        let worker = quick.unwrap_or_else(|| {
            let free = || (0..self.weights.len()).filter(is_free);
            let mut rest = stream.random::<f64>() * free().map(|w| self.weights[w]).sum::<f64>();
            let reaches = |worker: &usize| {
                rest -= self.weights[*worker];
                rest < 0.0
            };
            free().find(reaches).or_else(|| free().next()).expect("there are workers enough")
        });
        self.last_turn[worker] = turn;
        worker
    }
}
