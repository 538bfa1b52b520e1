//! The answers, laid out to be gone through one class at a time.

use crate::Ticks;

pub(super) struct Sheet {
    /// Each answer's item and worker, in order of the items.
    pub answers: Vec<(u32, u32)>,
    /// For each class, the positions of the answers that tick it.
    pub ticks: Vec<Vec<u32>>,
    pub n_answers: Vec<f64>,
    pub n_workers: usize,
}

impl Sheet {
    pub fn new(data: &Ticks) -> Self {
        let mut sheet = Self {
            answers: Vec::new(),
            ticks: vec![Vec::new(); data.classes().len()],
            n_answers: vec![0.0; data.items().len()],
            n_workers: data.workers().len(),
        };
        for (answer, position) in data.answers().zip(0..) {
            answer.classes.iter().for_each(|&class| sheet.ticks[class].push(position));
            sheet.n_answers[answer.item] += 1.0;
            sheet.answers.push((answer.item as u32, answer.worker as u32));
        }
        sheet
    }

    pub fn n_items(&self) -> usize {
        self.n_answers.len()
    }

    /// The item and the worker of each tick of a class.
    pub fn ticks_of(&self, class: usize) -> impl Iterator<Item = (usize, usize)> {
        self.ticks[class]
            .iter()
            .map(|&at| self.answers[at as usize])
            .map(|(item, worker)| (item as usize, worker as usize))
    }

    /// The share of each item's answers that tick each class, classes × items.
    pub fn shares(&self) -> Vec<f64> {
        let mut shares = vec![0.0; self.ticks.len() * self.n_items()];
        for (class, row) in shares.chunks_exact_mut(self.n_items()).enumerate() {
            self.ticks_of(class).for_each(|(item, _)| row[item] += self.n_answers[item].recip());
        }
        shares
    }

    pub fn sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.answers.len()];
        self.ticks.iter().flatten().for_each(|&at| sizes[at as usize] += 1.0);
        sizes
    }
}
