//! Softens one member of a blend, in fits from release 0.2.0.

use crate::Annotations;
use crate::numeric::{elementary, simplex, unrolled, vector};

/// Multiplies the log odds of an item with n labels by `scale` ÷ (1 + (n − 1) × `redundancy`), which is
/// Kish's design effect.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Temper {
    pub scale: f64,
    pub redundancy: f64,
    /// A lead of x nats then counts as ln(1 + this × x) / this, since the errors that remain behind
    /// a large one are those that the workers share. It is above 0.
    pub saturation: f64,
    /// Added last, to each class's logarithm.
    pub offsets: Vec<f64>,
}

impl Temper {
    /// Changes the log scores of the items from `first` on. External labels do not count.
    pub fn apply(&self, data: &Annotations, first: usize, logs: &mut [f64]) {
        unrolled!(k = self.offsets.len(), [2, 3, 4, 5], {
            for (item, row) in (first..).zip(logs.chunks_exact_mut(k)) {
                let n_others = data.n_class_labels(item).saturating_sub(1) as f64;
                let factor = self.saturation * self.scale / (1.0 + n_others * self.redundancy);
                let top = simplex::max(row);
                row.iter_mut().for_each(|log| *log = 1.0 + factor * (top - *log));
            }
            elementary::ln_in_place(logs);
            let stretch = self.saturation.recip();
            for row in logs.chunks_exact_mut(k) {
                vector::zip_with(row, &self.offsets, |lead, offset| offset - stretch * lead);
            }
        });
    }
}
