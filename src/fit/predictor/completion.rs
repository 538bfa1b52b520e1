//! Extends a form that reads only the labels that name a class.

use crate::Annotations;
use crate::numeric::{elementary, simplex, vector};

#[derive(Clone, Debug)]
pub(crate) struct Completion {
    /// The probabilities of an item on which no label names a class.
    pub prevalence: Vec<f64>,
    /// For each external label, its log-likelihood in each class, up to a constant. n of them on
    /// one item count as √n.
    pub external_logs: Vec<f64>,
}

impl Completion {
    /// Changes the probabilities of the items from `first` on.
    pub fn apply(&self, data: &Annotations, first: usize, rows: &mut [f64]) {
        let k = self.prevalence.len();
        for (item, row) in (first..).zip(rows.chunks_exact_mut(k)) {
            let n_naming = data.n_class_labels(item);
            if n_naming == 0 {
                row.copy_from_slice(&self.prevalence);
            }
            let n_external = data.votes.n_labels_on(item) - n_naming;
            if n_external > 0 {
                elementary::ln_in_place(row);
                let discount = (n_external as f64).sqrt().recip();
                for (_, label, count) in data.votes.counted(item).filter(|vote| vote.1 >= k) {
                    let logs = &self.external_logs[(label - k) * k..][..k];
                    vector::add_scaled(row, count * discount, logs);
                }
                simplex::softmax(row);
            }
        }
    }
}
