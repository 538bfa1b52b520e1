//! Reorderings of the classes.

use std::fmt;

use crate::Parameters;
use crate::error::{Error, Result};

/// A reordering σ of the classes: what was at position `i` moves to position σ(`i`).
///
/// Positions count from 0, except in the `Display` form, which counts from 1 as papers and Stan
/// do.
///
/// ```
/// use crowdlabel::relabel::Permutation;
///
/// let cycle = Permutation::new([1, 2, 0])?;
/// assert!(cycle.then(&cycle.inverse())?.is_identity());
/// assert_eq!(cycle.to_string(), "(2, 3, 1)");
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Permutation(pub(crate) Vec<usize>);

impl Permutation {
    /// The permutation that moves position `i` to `targets[i]`.
    ///
    /// # Errors
    /// Unless `targets` holds each position once.
    pub fn new(targets: impl Into<Vec<usize>>) -> Result<Self> {
        let targets = targets.into();
        let mut free = vec![true; targets.len()];
        for (index, &target) in targets.iter().enumerate() {
            if !free.get_mut(target).is_some_and(std::mem::take) {
                let message =
                    format!("target {target}, at index {index}, is repeated or out of range");
                return Err(Error::input(message));
            }
        }
        Ok(Self(targets))
    }

    /// The permutation that moves none of `n` positions.
    pub fn identity(n: usize) -> Self {
        Self((0..n).collect())
    }

    /// Where each position moves.
    pub fn as_slice(&self) -> &[usize] {
        &self.0
    }

    /// Whether nothing moves.
    pub fn is_identity(&self) -> bool {
        self.0.is_sorted()
    }

    /// The permutation that undoes this one.
    #[must_use]
    pub fn inverse(&self) -> Self {
        let mut sources = vec![0; self.0.len()];
        self.0.iter().enumerate().for_each(|(source, &target)| sources[target] = source);
        Self(sources)
    }

    /// The composition that does this permutation and then `next`.
    ///
    /// # Errors
    /// If they differ in length.
    pub fn then(&self, next: &Self) -> Result<Self> {
        self.check_len(next.0.len())?;
        Ok(Self(self.0.iter().map(|&target| next.0[target]).collect()))
    }

    /// Moves each class's prevalence and its row of every matrix. Columns stay.
    ///
    /// # Errors
    /// If the number of classes differs.
    pub fn apply(&self, parameters: &Parameters) -> Result<Parameters> {
        self.check_len(parameters.n_classes())?;
        let mut moved = parameters.clone();
        self.move_rows(&mut moved.prevalence, 1);
        self.move_rows(&mut moved.confusion, parameters.n_answers);
        Ok(moved)
    }

    /// Permutes, in place, each consecutive group of one `row_len`-long row per class.
    pub(crate) fn move_rows(&self, values: &mut [f64], row_len: usize) {
        let mut original = vec![0.0; self.0.len() * row_len];
        for group in values.chunks_exact_mut(original.len()) {
            original.copy_from_slice(group);
            for (row, &target) in original.chunks_exact(row_len).zip(&self.0) {
                group[target * row_len..][..row_len].copy_from_slice(row);
            }
        }
    }

    pub(super) fn check_len(&self, n_classes: usize) -> Result<()> {
        match self.0.len() {
            len if len == n_classes => Ok(()),
            len => Err(Error::input(format!(
                "a permutation of {len} cannot reorder {n_classes} classes"
            ))),
        }
    }
}

impl fmt::Display for Permutation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let targets: Vec<_> = self.0.iter().map(|target| (target + 1).to_string()).collect();
        write!(f, "({})", targets.join(", "))
    }
}
