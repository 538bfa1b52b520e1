//! Confusion matrices that cost what is observed.
//!
//! With many classes, a worker never makes most of the possible errors. So in each row of their
//! matrix some cells are *listed*, with values of their own, and the rest share one value.

mod sweep;

use std::ops::Range;

pub(crate) use sweep::{Given, Sweep, Tallies};

use super::{FLOOR, Source};
use crate::Annotations;
use crate::numeric::{elementary, vector, vectorized};

/// The listed cells of each matrix, column by column, so that a label reads one stretch of them.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    pub n_classes: usize,
    pub n_answers: usize,
    /// Where each column of each matrix begins, and then where the last ends.
    pub starts: Vec<u32>,
    /// Each cell's class, ascending within a column.
    pub classes: Vec<u32>,
}

impl Cells {
    /// Lists the diagonal and the external labels, and whatever `more(worker, label, classes)` adds.
    /// `None` if that makes more than `most`.
    pub fn list(
        data: &Annotations,
        most: usize,
        mut more: impl FnMut(usize, usize, &mut Vec<u32>),
    ) -> Option<Self> {
        let (n_classes, n_answers) = (data.n_classes(), data.n_answers());
        let mut cells = Self { n_classes, n_answers, starts: vec![0], classes: Vec::new() };
        let mut column = Vec::new();
        for worker in 0..data.n_workers() {
            for label in 0..n_answers {
                if label < n_classes {
                    column.push(label as u32);
                    more(worker, label, &mut column);
                    column.sort_unstable();
                    column.dedup();
                } else {
                    column.extend(0..n_classes as u32);
                }
                cells.classes.append(&mut column);
                cells.starts.push(cells.classes.len().try_into().ok()?);
            }
            if cells.len() > most {
                return None;
            }
        }
        Some(cells)
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    pub fn n_matrices(&self) -> usize {
        (self.starts.len() - 1) / self.n_answers
    }

    #[inline(always)]
    pub fn of_column(&self, matrix: usize, label: usize) -> Range<usize> {
        let column = matrix * self.n_answers + label;
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    #[inline(always)]
    pub fn of_matrix(&self, matrix: usize) -> Range<usize> {
        self.of_column(matrix, 0).start..self.of_column(matrix, self.n_answers - 1).end
    }

    /// One matrix's cells: the position, the class and the label of each.
    pub fn each(&self, matrix: usize) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..self.n_answers).flat_map(move |label| {
            self.of_column(matrix, label).map(move |at| (at, self.classes[at] as usize, label))
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sparse {
    pub cells: Cells,
    /// For each matrix and class, the probability of any one label that is not listed.
    pub shared: Vec<f64>,
    /// Each listed cell's probability, over the one that its row shares.
    pub ratios: Vec<f64>,
}

impl Sparse {
    pub fn new(cells: Cells) -> Self {
        let shared = vec![1.0; cells.n_matrices() * cells.n_classes];
        Self { shared, ratios: vec![1.0; cells.len()], cells }
    }

    /// `shared` has a probability for each matrix and class, and `listed` for each cell.
    pub fn set(&mut self, shared: impl Iterator<Item = f64>, listed: &[f64]) {
        self.shared.iter_mut().zip(shared).for_each(|(own, p)| *own = p.max(FLOOR));
        for (matrix, shared) in self.shared.chunks_exact(self.cells.n_classes).enumerate() {
            for at in self.cells.of_matrix(matrix) {
                self.ratios[at] = listed[at].max(FLOOR) / shared[self.cells.classes[at] as usize];
            }
        }
    }

    /// Adds the mean of the matrices as one more.
    pub fn push_mean(&mut self) {
        let (k, n_matrices) = (self.cells.n_classes, self.cells.n_matrices());
        let mut total = vec![0.0; k];
        // What the listed cells add to the total, by label and class.
        let mut excess = vec![std::collections::BTreeMap::new(); self.cells.n_answers];
        for (matrix, shared) in self.shared.chunks_exact(k).enumerate() {
            vector::add(&mut total, shared);
            for (at, class, label) in self.cells.each(matrix) {
                *excess[label].entry(class).or_insert(0.0) +=
                    shared[class] * (self.ratios[at] - 1.0);
            }
        }
        for column in excess {
            for (class, excess) in column {
                self.cells.classes.push(class as u32);
                self.ratios.push(f64::max(1.0 + excess / total[class], FLOOR));
            }
            self.cells.starts.push(self.cells.len() as u32);
        }
        self.shared.extend(total.iter().map(|total| total / n_matrices as f64));
    }

    #[inline(always)]
    fn shared_of(&self, matrix: usize) -> &[f64] {
        &self.shared[matrix * self.cells.n_classes..][..self.cells.n_classes]
    }

    #[inline(always)]
    fn listed(&self, matrix: usize, label: usize) -> impl Iterator<Item = (usize, f64)> {
        let span = self.cells.of_column(matrix, label);
        let classes = self.cells.classes[span.clone()].iter().map(|&class| class as usize);
        classes.zip(self.ratios[span].iter().copied())
    }

    /// How likely a label is in each class.
    pub fn column(&self, matrix: usize, label: usize) -> impl Iterator<Item = f64> {
        let mut listed = self.listed(matrix, label).peekable();
        self.shared_of(matrix).iter().enumerate().map(move |(class, shared)| {
            shared * listed.next_if(|cell| cell.0 == class).map_or(1.0, |(_, ratio)| ratio)
        })
    }

    /// Writes how likely each label is in a class.
    pub fn write_row(&self, matrix: usize, class: usize, row: &mut [f64]) {
        let shared = self.shared_of(matrix)[class];
        for (label, cell) in row.iter_mut().enumerate() {
            let span = self.cells.of_column(matrix, label);
            let found = self.cells.classes[span.clone()].binary_search(&(class as u32));
            *cell = shared * found.map_or(1.0, |at| self.ratios[span.start + at]);
        }
    }

    /// Whether it has these sizes, and is sound, which a damaged file may not be.
    #[cfg(feature = "serde")]
    pub fn suits(&self, n_matrices: usize, terms: &Annotations) -> bool {
        let Cells { n_classes, n_answers, starts, classes } = &self.cells;
        (*n_classes, *n_answers) == (terms.n_classes(), terms.n_answers())
            && n_matrices.checked_mul(*n_answers) == starts.len().checked_sub(1)
            && self.shared.len() == n_matrices * n_classes
            && starts.is_sorted()
            && starts.last().is_some_and(|&end| end as usize == classes.len())
            && self.ratios.len() == classes.len()
            && classes.iter().all(|&class| (class as usize) < *n_classes)
            && self.shared.iter().chain(&self.ratios).all(|&value| value > 0.0)
    }
}

impl Source for Sparse {
    type Label = (usize, usize);

    fn add_logs(&self, votes: impl Iterator<Item = (usize, usize)> + Clone, logs: &mut [f64]) {
        vectorized!(for vote in votes {
            self.add_counted(vote, 1.0, logs);
        });
    }

    #[inline(always)]
    fn add_counted(&self, (matrix, label): (usize, usize), count: f64, logs: &mut [f64]) {
        vector::zip_with(logs, self.shared_of(matrix), |log, p| log + count * elementary::ln(p));
        for (class, ratio) in self.listed(matrix, label) {
            logs[class] += count * elementary::ln(ratio);
        }
    }

    #[inline(always)]
    fn multiply(&self, votes: impl Iterator<Item = (usize, usize)>, joint: &mut [f64]) -> bool {
        for (matrix, label) in votes {
            vector::multiply(joint, self.shared_of(matrix));
            self.listed(matrix, label).for_each(|(class, ratio)| joint[class] *= ratio);
        }
        true
    }
}
