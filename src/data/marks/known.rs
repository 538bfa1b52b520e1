//! Known marks, by item name.

use indexmap::IndexMap;

use super::Marking;
use crate::{Result, text};

/// The true marks of some items: gold that steers a fit, or truth to score one against.
#[derive(Clone, Debug)]
pub struct KnownMarks<M>(IndexMap<String, Vec<M>, foldhash::fast::RandomState>);

impl<M: Marking> KnownMarks<M> {
    /// From `(item, marks)` pairs. An item's pairs add up, and an item with no marks is known to have none.
    ///
    /// # Errors
    /// If too many spans of an item overlap.
    pub fn from_pairs(
        pairs: impl IntoIterator<Item = (impl Into<String>, impl IntoIterator<Item = M>)>,
    ) -> Result<Self> {
        let mut known = Self(IndexMap::default());
        for (item, marks) in pairs {
            known.0.entry(item.into()).or_default().extend(marks);
        }
        for (item, marks) in &mut known.0 {
            M::settle(marks)
                .map_err(|error| error.within(format_args!("item {}", text::quote(item))))?;
        }
        Ok(known)
    }

    /// The `(item, marks)` pairs, in the order given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &[M])> + Clone {
        self.0.iter().map(|(item, marks)| (item.as_str(), marks.as_slice()))
    }

    /// One item's marks.
    pub fn get(&self, item: &str) -> Option<&[M]> {
        self.0.get(item).map(Vec::as_slice)
    }
}
