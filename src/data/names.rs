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

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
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

/// Finds a string's position.
///
/// A slot holds a short name itself, or the hash of a long one. So short names are found, and the
/// table grows, without reading the strings.
#[derive(Clone, Default)]
struct Lookup {
    slots: HashTable<([u8; 8], u32)>,
    hasher: RandomState,
}

const LONGEST_INLINE: usize = 7;

impl Lookup {
    fn of(strings: &Strings) -> Self {
        let mut lookup = Self { slots: HashTable::with_capacity(strings.len()), ..Self::default() };
        strings.iter().zip(0..).for_each(|(name, index)| lookup.insert(lookup.key(name), index));
        lookup
    }

    #[inline(always)]
    fn key(&self, name: &str) -> u64 {
        match name.len() {
            // The leading 1 marks where the bytes start.
            ..=LONGEST_INLINE => name.bytes().fold(1, |key, byte| key << 8 | u64::from(byte)),
            _ => self.hasher.hash_one(name) | 1 << 63,
        }
    }

    #[inline(always)]
    fn find(&self, strings: &Strings, key: u64, name: &str) -> Option<u32> {
        let is_name = |&(other, index): &([u8; 8], u32)| {
            u64::from_ne_bytes(other) == key
                && (name.len() <= LONGEST_INLINE || strings.get(index as usize) == name)
        };
        self.slots.find(self.hasher.hash_one(key), is_name).map(|&(_, index)| index)
    }

    /// The first position with this key, which for a long name may be another's.
    #[inline(always)]
    fn guess(&self, key: u64) -> Option<u32> {
        self.slots
            .find(self.hasher.hash_one(key), |&(other, _)| u64::from_ne_bytes(other) == key)
            .map(|&(_, index)| index)
    }

    fn insert(&mut self, key: u64, index: u32) {
        let rehash = |&(key, _): &([u8; 8], u32)| self.hasher.hash_one(u64::from_ne_bytes(key));
        self.slots.insert_unique(self.hasher.hash_one(key), (key.to_ne_bytes(), index), rehash);
    }
}

/// Numbers names in order of first appearance.
#[derive(Clone, Default)]
pub(crate) struct Interner {
    strings: Strings,
    lookup: Lookup,
}

impl Interner {
    /// From names that are known to be distinct.
    pub fn of(strings: Strings) -> Self {
        Self { lookup: Lookup::of(&strings), strings }
    }

    #[inline(always)]
    pub fn intern(&mut self, name: &str) -> u32 {
        let key = self.lookup.key(name);
        self.lookup.find(&self.strings, key, name).unwrap_or_else(|| self.add(key, name))
    }

    /// Numbers many names. In a large table nearly every lookup waits for memory, so they go in
    /// tight loops, where those waits overlap.
    pub fn intern_all(&mut self, names: &Strings, mut take: impl FnMut(u32)) {
        let keys: Vec<u64> = names.iter().map(|name| self.lookup.key(name)).collect();
        let guesses: Vec<Option<u32>> = keys.iter().map(|&key| self.lookup.guess(key)).collect();
        let confirm = |(name, guess): (&str, Option<u32>)| {
            guess.filter(|&index| {
                name.len() <= LONGEST_INLINE || self.strings.get(index as usize) == name
            })
        };
        let known: Vec<Option<u32>> = names.iter().zip(guesses).map(confirm).collect();
        names
            .iter()
            .zip(known)
            .for_each(|(name, known)| take(known.unwrap_or_else(|| self.intern(name))));
    }

    fn add(&mut self, key: u64, name: &str) -> u32 {
        let index = self.strings.len() as u32;
        self.strings.push(name);
        self.lookup.insert(key, index);
        index
    }

    #[inline(always)]
    pub fn find(&self, name: &str) -> Option<u32> {
        self.lookup.find(&self.strings, self.lookup.key(name), name)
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
        let lookup = self.lookup.get_or_init(|| Lookup::of(&self.strings));
        lookup
            .find(&self.strings, lookup.key(name), name)
            .map(|index| I::from_index(index as usize))
    }

    /// The id at this position.
    pub fn id_at(&self, index: usize) -> Option<I> {
        (index < self.len()).then(|| I::from_index(index))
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
