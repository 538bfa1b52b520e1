//! What a later read must know of the files that labels came from.

use std::collections::BTreeMap;

use super::Stating;
use super::batches::Batches;

#[derive(Clone, Default)]
pub(crate) struct Origin {
    /// What the user said stands for no label.
    pub missing: Vec<String>,
    pub stating: Stating,
    /// The [fingerprint](crate::text::fingerprint) of each item's data, where an export has both.
    pub tasks: BTreeMap<String, u64>,
    /// For the key of each number that was spelt both like `2.1` and like `2.10`, whether those are different codes.
    pub codes: BTreeMap<String, bool>,
    /// The batches of counts, or of items that are named after their rows.
    pub batches: Batches,
}
