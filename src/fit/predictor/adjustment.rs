//! A log-linear correction of a model's probabilities.

use super::form::BATCH;
use super::{Calibration, Leads, WorkerMap};
use crate::numeric::{parallel, simplex};
use crate::{Annotations, Result};

/// This share of the model's probability is spread over all the classes, so that none is ruled out.
const MODEL_FLOOR: f64 = 1e-3;

/// An item's new log-probabilities are a weighted sum of [terms](Term). An empty list of weights
/// leaves its terms out.
#[derive(Clone, Debug)]
pub(crate) struct Adjustment {
    /// What a classifier's probabilities replace.
    pub prevalence: Vec<f64>,
    pub floors: [f64; 2],
    pub power: f64,
    pub classifiers: Vec<f64>,
    pub offsets: Vec<f64>,
    pub workers: Vec<f64>,
    /// Labels × classes.
    pub confusion: Vec<f64>,
    /// Without it, a classifier is measured against the prevalence, and counts alike on every item.
    pub footing: Option<Footing>,
    /// With a weight for each worker.
    pub stated: Option<(Leads, Vec<f64>)>,
}

/// Puts classifiers on the same footing as the labels.
#[derive(Clone, Debug)]
pub(crate) struct Footing {
    /// Classifiers × classes: what each says of an item of which it knows nothing.
    pub centers: Vec<f64>,
    /// Whether each only repeats the workers, and so has a say only on items without labels.
    pub is_echo: Vec<bool>,
    /// That of the labels.
    pub redundancy: f64,
    /// The labels' temperature up to which a classifier counts in full.
    pub temperature: f64,
}

impl Footing {
    fn scale(&self, classifier: usize, n_labels: usize) -> f64 {
        match n_labels {
            0 => 1.0,
            _ if self.is_echo[classifier] => 0.0,
            n => (self.temperature / Calibration::temperature(self.redundancy, n as f64)).min(1.0),
        }
    }
}

/// What one weight of an [`Adjustment`] multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Term {
    /// The model's log-probability.
    Power,
    /// A classifier's log-probability, less that of its center, on its [`Footing`].
    Classifier(usize),
    /// 1 for this class.
    Offset(usize),
    /// For the class that this worker named, 1 ÷ √(the item's labels).
    Worker(usize),
    /// For one class, the share that one label has of the item's.
    Confusion(usize),
    /// As for `Worker`, times how much surer than usual they said that they were.
    Stated(usize),
}

impl Adjustment {
    /// It changes nothing until its weights are set.
    pub fn new(prevalence: Vec<f64>, n_classifiers: usize, classifier_floor: f64) -> Self {
        Self {
            prevalence,
            floors: [MODEL_FLOOR, classifier_floor],
            power: 1.0,
            classifiers: vec![0.0; n_classifiers],
            offsets: Vec::new(),
            workers: Vec::new(),
            confusion: Vec::new(),
            footing: None,
            stated: None,
        }
    }

    /// The same, for the workers of a batch.
    pub(super) fn for_workers(&self, worker_map: &WorkerMap) -> Result<Self> {
        let stated = self.stated.as_ref();
        Ok(Self {
            workers: if self.workers.is_empty() {
                Vec::new()
            } else {
                worker_map.rows(&self.workers)?
            },
            stated: stated.map(|(leads, weights)| {
                (leads.for_workers(worker_map), worker_map.or_zero(weights))
            }),
            prevalence: self.prevalence.clone(),
            classifiers: self.classifiers.clone(),
            offsets: self.offsets.clone(),
            confusion: self.confusion.clone(),
            footing: self.footing.clone(),
            ..*self
        })
    }

    #[inline(always)]
    pub fn weight(&self, term: Term) -> f64 {
        match term {
            Term::Power => self.power,
            Term::Classifier(index) => self.classifiers[index],
            Term::Offset(class) => self.offsets[class],
            Term::Worker(worker) => self.workers[worker],
            Term::Confusion(cell) => self.confusion[cell],
            Term::Stated(worker) => {
                self.stated.as_ref().map_or(0.0, |(_, weights)| weights[worker])
            }
        }
    }

    pub fn weight_mut(&mut self, term: Term) -> &mut f64 {
        match term {
            Term::Power => &mut self.power,
            Term::Classifier(index) => &mut self.classifiers[index],
            Term::Offset(class) => &mut self.offsets[class],
            Term::Worker(worker) => &mut self.workers[worker],
            Term::Confusion(cell) => &mut self.confusion[cell],
            Term::Stated(worker) => &mut self.stated.as_mut().expect("it gave the term").1[worker],
        }
    }

    /// Hands `take` each term of an item, with its class and its value. Fitting and scoring both go
    /// through here.
    #[inline(always)]
    pub fn terms(
        &self,
        data: &Annotations,
        item: usize,
        probabilities: &[f64],
        mut take: impl FnMut(Term, usize, f64),
    ) {
        let k = self.prevalence.len();
        let [model_floor, classifier_floor] = self.floors;
        let floored = |share: f64, floor: f64| (1.0 - floor) * share + floor / k as f64;
        for (class, &share) in probabilities.iter().enumerate() {
            take(Term::Power, class, floored(share, model_floor).ln());
        }
        for classifier in 0..self.classifiers.len() {
            let row = data.classifier_row(classifier, item).unwrap_or_default();
            let (center, scale) = self.footing.as_ref().map_or((&self.prevalence[..], 1.0), |it| {
                (
                    &it.centers[classifier * k..][..k],
                    it.scale(classifier, data.n_class_labels(item)),
                )
            });
            for (class, (&share, usual)) in row.iter().zip(center).enumerate() {
                let ratio = floored(share, classifier_floor) / floored(*usual, classifier_floor);
                take(Term::Classifier(classifier), class, scale * ratio.ln());
            }
        }
        for class in 0..self.offsets.len() {
            take(Term::Offset(class), class, 1.0);
        }

        let share = (data.votes.n_labels_on(item) as f64).recip();
        if let Some((leads, _)) = &self.stated {
            let mut others = Vec::new();
            for position in data.votes.span(item) {
                if let Some(excess) = leads.excess(data, position, &mut others) {
                    let (worker, label) =
                        (data.votes.workers[position], data.votes.labels[position]);
                    take(Term::Stated(worker as usize), label as usize, excess * share.sqrt());
                }
            }
        }
        for (worker, label, count) in data.votes.counted(item) {
            if label < k && !self.workers.is_empty() {
                take(Term::Worker(worker), label, count * share.sqrt());
            }
            if !self.confusion.is_empty() {
                for class in 0..k {
                    take(Term::Confusion(label * k + class), class, count * share);
                }
            }
        }
    }

    /// Changes the probabilities of the items from `first` on.
    pub fn apply(&self, data: &Annotations, first: usize, rows: &mut [f64]) {
        let mut logs = self.prevalence.clone();
        for (item, row) in (first..).zip(rows.chunks_exact_mut(logs.len())) {
            logs.fill(0.0);
            self.terms(data, item, row, |term, class, value| {
                logs[class] += self.weight(term) * value
            });
            row.copy_from_slice(&logs);
        }
        simplex::softmax_rows(rows, logs.len());
    }

    pub fn apply_to_all(&self, data: &Annotations, rows: &mut [f64]) {
        let k = self.prevalence.len();
        parallel::for_each_chunk(rows, BATCH.next_multiple_of(k), |start, rows| {
            self.apply(data, start / k, rows)
        });
    }

    /// Whether it has the sizes for these workers and labels.
    #[cfg(feature = "serde")]
    pub fn suits(&self, terms: &Annotations) -> bool {
        let k = terms.n_classes();
        let n_classifiers = self.classifiers.len();
        self.prevalence.len() == k
            && self.footing.iter().all(|it| {
                it.centers.len() == n_classifiers * k
                    && it.is_echo.len() == n_classifiers
                    && it.redundancy >= 0.0
            })
            && self.stated.iter().all(|(leads, weights)| {
                leads.suit(terms.n_workers(), k) && weights.len() == terms.n_workers()
            })
            && [0, k].contains(&self.offsets.len())
            && [0, terms.n_workers()].contains(&self.workers.len())
            && [0, k * terms.n_answers()].contains(&self.confusion.len())
    }
}
