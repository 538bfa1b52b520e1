//! Folded data, in which a row of a table of patterns is one item that stands for all its copies.
//!
//! Only agreement and the sampler take it, since their results have no row for an item. It has named
//! workers, and no gold, checked item or classifier.

use super::{Annotations, Names};
use crate::numeric::memory;
use crate::{Result, text};

/// The name of a copy of a pattern, counted from 1.
pub(crate) fn copy_name(pattern: &str, copy: u64) -> String {
    format!("{pattern}.{copy}")
}

/// Refuses copies that could be read, but not fitted.
pub(crate) fn check_copies(n_items: u64, n_workers: usize) -> Result<()> {
    const VALUES_PER_ITEM: f64 = 12.0;
    memory::check(
        n_items as f64 * (VALUES_PER_ITEM + 2.0 * n_workers as f64),
        || format!("giving a result for each of {}", text::grouped_count(n_items as usize, "item")),
        || "divide the counts by a common factor".to_owned(),
    )
}

impl Annotations {
    /// Lets the first copy of each of these patterns stand for that many.
    #[cfg(feature = "csv")]
    pub(crate) fn folded(self, patterns: &[(String, u32)]) -> Result<Self> {
        if patterns.is_empty() {
            return Ok(self);
        }
        let mut copies = vec![1; self.n_items()];
        for (pattern, n_copies) in patterns {
            if let Some(item) = self.items.id(&copy_name(pattern, 1)) {
                copies[item.index()] = *n_copies;
            }
        }
        let votes = (*self.votes).clone().with_copies(copies);
        super::Votes::check_limit(votes.n_labels() as u64)?;
        Ok(Self { votes: votes.into(), ..self })
    }

    /// How many items there are, with every copy.
    pub(crate) fn n_copies(&self) -> usize {
        match self.votes.is_folded() {
            true => (0..self.n_items()).map(|item| self.votes.copies(item) as usize).sum(),
            false => self.n_items(),
        }
    }

    /// The copies at these positions, which ascend, each as an item without a name.
    pub(super) fn copies_at(&self, positions: impl Iterator<Item = usize>) -> Self {
        let (mut n_items, mut n_passed) = (0, 0);
        let item = |position| {
            while n_passed <= position {
                n_passed += self.votes.copies(n_items) as usize;
                n_items += 1;
            }
            n_items - 1
        };
        self.with_votes(self.votes.select_copies(positions.map(item)))
    }

    /// With every copy as an item of its own.
    pub(crate) fn unfolded(&self) -> Result<Self> {
        if !self.votes.is_folded() {
            return Ok(self.clone());
        }
        check_copies(self.n_copies() as u64, self.n_workers())?;
        let names = self.items.iter().enumerate().flat_map(|(item, first)| {
            let pattern = first.strip_suffix(".1").unwrap_or(first);
            let others = (2..=self.votes.copies(item)).map(|copy| copy_name(pattern, copy.into()));
            std::iter::once(first.to_owned()).chain(others)
        });
        let votes = self.copies_at(0..self.n_copies()).votes;
        Ok(Self { items: Names::new(names.collect()).into(), votes, ..self.clone() })
    }
}
