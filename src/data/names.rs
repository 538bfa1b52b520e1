//! The names behind ids.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::OnceLock;

use super::ids::sealed::Id;
use crate::intern::Lookup;
use crate::intern::Strings;

const PLACEHOLDER: &str = "#";

/// One of the [`Names::placeholders`].
pub(crate) fn placeholder(position: usize) -> String {
    format!("{PLACEHOLDER}{position}")
}

/// The names of the items, workers, labels or classes. Index it with an id to get a name.
pub struct Names<I> {
    len: usize,
    /// Numbered names are printed on first use.
    strings: OnceLock<Strings>,
    /// What stands before each number.
    prefix: &'static str,
    /// Built on first use, since most runs never look a name up.
    lookup: OnceLock<Lookup>,
    id: PhantomData<I>,
}

impl<I: Id> Names<I> {
    /// The names must be distinct.
    pub(crate) fn new(strings: Strings) -> Self {
        let numbered = Self::numbered(strings.len());
        Self { strings: strings.into(), ..numbered }
    }

    /// `None` if a name comes twice.
    #[cfg(feature = "serde")]
    pub(crate) fn distinct(strings: Strings) -> Option<Self> {
        let lookup = Lookup::of(&strings);
        (lookup.len() == strings.len())
            .then(|| Self { lookup: lookup.into(), ..Self::new(strings) })
    }

    /// `0`, `1` and so on.
    pub(crate) fn numbered(len: usize) -> Self {
        Self { len, strings: OnceLock::new(), prefix: "", lookup: OnceLock::new(), id: PhantomData }
    }

    /// `#0`, `#1` and so on, which nobody takes for their own ids.
    pub(crate) fn placeholders(len: usize) -> Self {
        Self { prefix: PLACEHOLDER, ..Self::numbered(len) }
    }

    pub(crate) fn are_placeholders(&self) -> bool {
        self.prefix == PLACEHOLDER
    }

    pub(crate) fn copy(&self) -> Self {
        Self { strings: self.strings.clone(), prefix: self.prefix, ..Self::numbered(self.len) }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The names, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.strings().iter()
    }

    /// The ids, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = I> + Clone + use<I> {
        (0..self.len()).map(I::from_index)
    }

    /// The id with exactly this name.
    pub fn id(&self, name: &str) -> Option<I> {
        let lookup = self.lookup.get_or_init(|| Lookup::of(self.strings()));
        let index = lookup.find(self.strings(), lookup.key(name.into()), name.into()).ok()?;
        Some(I::from_index(index as usize))
    }

    /// The id at this position.
    pub fn id_at(&self, index: usize) -> Option<I> {
        (index < self.len()).then(|| I::from_index(index))
    }

    pub(crate) fn at(&self, index: usize) -> &str {
        self.strings().get(index)
    }
}

impl<I> Names<I> {
    #[inline]
    fn strings(&self) -> &Strings {
        self.strings.get_or_init(|| {
            (0..self.len).map(|position| format!("{}{position}", self.prefix)).collect()
        })
    }
}

impl<I: Id> Index<I> for Names<I> {
    type Output = str;

    fn index(&self, id: I) -> &str {
        self.at(id.to_index())
    }
}

impl<I> PartialEq for Names<I> {
    fn eq(&self, other: &Self) -> bool {
        self.strings() == other.strings()
    }
}

impl<I> fmt::Debug for Names<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", crate::text::list(self.strings().iter()))
    }
}
