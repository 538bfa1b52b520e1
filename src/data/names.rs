//! Interned names.

use std::fmt;
use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::ids::sealed::Id;

/// Many strings in one allocation.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<T: IntoIterator<Item = S>>(texts: T) -> Self {
        let mut strings = Self::default();
        texts.into_iter().for_each(|text| strings.push(text.as_ref()));
        strings
    }
}

/// Finds a string's position. Slots keep part of the hash, so growing never reads the strings.
#[derive(Clone, Default)]
struct Lookup {
    slots: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Lookup {
    #[inline]
    fn tag(&self, name: &str) -> u32 {
        self.hasher.hash_one(name) as u32
    }

    #[inline]
    fn spread(tag: u32) -> u64 {
        u64::from(tag) << 32 | u64::from(tag)
    }

    #[inline]
    fn find(&self, strings: &Strings, tag: u32, name: &str) -> Option<u32> {
        let is_name =
            |&(other, index): &(u32, u32)| other == tag && strings.get(index as usize) == name;
        self.slots.find(Self::spread(tag), is_name).map(|&(_, index)| index)
    }

    #[inline]
    fn insert(&mut self, tag: u32, index: u32) {
        self.slots.insert_unique(Self::spread(tag), (tag, index), |&(tag, _)| Self::spread(tag));
    }
}

/// Numbers names in order of first appearance.
#[derive(Clone, Default)]
pub(crate) struct Interner {
    strings: Strings,
    lookup: Lookup,
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        let tag = self.lookup.tag(name);
        self.lookup.find(&self.strings, tag, name).unwrap_or_else(|| {
            let index = self.strings.len() as u32;
            self.strings.push(name);
            self.lookup.insert(tag, index);
            index
        })
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        self.lookup.find(&self.strings, self.lookup.tag(name), name)
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }
}

/// The names of the items, workers, labels or classes. Index it with an id to get a name.
pub struct Names<I> {
    strings: Strings,
    /// Built on first use, since most runs never look a name up.
    lookup: OnceLock<Lookup>,
    id: PhantomData<I>,
}

impl<I: Id> Names<I> {
    /// The names must be distinct.
    pub(crate) fn new(strings: Strings) -> Self {
        Self { strings, lookup: OnceLock::new(), id: PhantomData }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.strings.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The names, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.strings.iter()
    }

    /// The ids, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = I> + Clone + use<I> {
        (0..self.len()).map(I::from_index)
    }

    /// The id with exactly this name.
    pub fn id(&self, name: &str) -> Option<I> {
        let lookup = self.lookup.get_or_init(|| {
            let mut lookup = Lookup::default();
            self.iter().zip(0..).for_each(|(name, index)| lookup.insert(lookup.tag(name), index));
            lookup
        });
        lookup
            .find(&self.strings, lookup.tag(name), name)
            .map(|index| I::from_index(index as usize))
    }

    pub(crate) fn at(&self, index: usize) -> &str {
        self.strings.get(index)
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
        self.strings == other.strings
    }
}

impl<I> fmt::Debug for Names<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", crate::text::list(self.strings.iter()))
    }
}
