//! Finds a string's position among [`Strings`].
//!
//! Among millions of names, a lookup's time goes to waiting for memory and to branches that cannot
//! be predicted. So, unlike a general hash table, this one finds a short name within one cache
//! line and without a branch, and it can fetch the lines for many names at once.

use std::hash::{BuildHasher, Hasher};
use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use foldhash::quality::RandomState;

use super::strings::{Excerpt, Excerpts, Strings};

/// In place of the position of a name that is not there.
pub(crate) const UNKNOWN: u32 = u32::MAX;

/// How many names are fetched at once: few enough that all are still cached when they are used.
const BATCH: usize = 256;
const BUCKET_KEYS: usize = 5;
const MIN_BUCKETS: usize = 16;
/// A table below this size stays in the cache, and can afford to be sparse.
const CACHED_BUCKETS: usize = 1 << 12;

/// Stands for one name: its own bytes if they fit, or else a hash that no other name was given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Key(u64);

impl Key {
    /// These go in the first byte, where UTF-8 never has them.
    const HASHED: u8 = 0xfe;
    const VACANT: Self = Self(0xfd);

    #[inline(always)]
    fn is_hashed(self) -> bool {
        self.0 as u8 == Self::HASHED
    }

    /// The key to try when a long name's hash is another's.
    fn successor(self) -> Self {
        Self(self.0.wrapping_add(1 << 8))
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bucket {
    keys: [Key; BUCKET_KEYS],
    indices: [u32; BUCKET_KEYS],
    /// How many keys have come here. Those that found it full went on to the next.
    n_offered: u32,
}

impl Bucket {
    const EMPTY: Self =
        Self { keys: [Key::VACANT; BUCKET_KEYS], indices: [0; BUCKET_KEYS], n_offered: 0 };
}

#[derive(Clone)]
pub(crate) struct Lookup {
    /// Their number is a power of two.
    buckets: Vec<Bucket>,
    hasher: RandomState,
}

impl Default for Lookup {
    fn default() -> Self {
        Self::with_room(0)
    }
}

impl Lookup {
    fn with_room(n_names: usize) -> Self {
        let mut n_buckets = MIN_BUCKETS;
        while is_crowded(n_names, n_buckets) {
            n_buckets *= 2;
        }
        Self { buckets: vec![Bucket::EMPTY; n_buckets], hasher: RandomState::default() }
    }

    /// A string that comes again is passed over.
    pub fn of(strings: &Strings) -> Self {
        let mut lookup = Self::with_room(strings.len());
        let mut keys = Vec::new();
        for batch in batches(strings.len()) {
            lookup.prefetch(strings, batch.clone(), &mut keys);
            for (&key, index) in keys.iter().zip(batch) {
                if let Err(key) = lookup.find(strings, key, strings.at(index)) {
                    lookup.place(key, index as u32);
                }
            }
        }
        lookup
    }

    /// How many different names it has.
    #[cfg(feature = "serde")]
    pub fn len(&self) -> usize {
        self.buckets.iter().map(|bucket| BUCKET_KEYS.min(bucket.n_offered as usize)).sum()
    }

    #[inline(always)]
    pub fn key(&self, name: Excerpt<'_>) -> Key {
        name.as_word().map_or_else(|| self.hashed_key(name.as_bytes()), Key)
    }

    #[inline]
    fn hashed_key(&self, name: &[u8]) -> Key {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name);
        Key(hasher.finish() << 8 | u64::from(Key::HASHED))
    }

    /// The name's position, or else the key to [`insert`](Self::insert) it under.
    #[inline(always)]
    pub fn find(&self, strings: &Strings, mut key: Key, name: Excerpt<'_>) -> Result<u32, Key> {
        loop {
            let index = Some(self.probe(key)).filter(|&index| index != UNKNOWN).ok_or(key)?;
            if !key.is_hashed() || strings.at(index as usize).as_bytes() == name.as_bytes() {
                return Ok(index);
            }
            key = key.successor();
        }
    }

    /// Adds the name that follows `index` others.
    #[inline(always)]
    pub fn insert(&mut self, key: Key, index: u32) {
        if is_crowded(index as usize + 1, self.buckets.len()) {
            self.grow();
        }
        self.place(key, index);
    }

    /// Sets `indices` to the names' positions, or [`UNKNOWN`]. Loads from memory overlap only in
    /// short loops, so it goes in stages.
    pub fn find_all(&self, strings: &Strings, names: &impl Excerpts, indices: &mut Vec<u32>) {
        let mut keys = Vec::new();
        indices.clear();
        for batch in batches(names.len()) {
            self.prefetch(names, batch.clone(), &mut keys);
            indices.extend(keys.iter().map(|&key| self.probe(key)));
            if !keys.iter().fold(false, |any, key| any | key.is_hashed()) {
                continue;
            }
            let guesses = &mut indices[batch.clone()];
            if self.buckets.len() >= CACHED_BUCKETS {
                strings.touch(guesses);
            }
            for ((guess, &key), place) in guesses.iter_mut().zip(&keys).zip(batch) {
                if *guess != UNKNOWN && strings.at(*guess as usize) != names.at(place) {
                    *guess = self.find(strings, key, names.at(place)).unwrap_or(UNKNOWN);
                }
            }
        }
    }

    /// Sets `keys` to those of a [batch](batches) of names, and brings their buckets into the cache.
    #[inline(always)]
    pub fn prefetch(&self, names: &impl Excerpts, batch: Range<usize>, keys: &mut Vec<Key>) {
        keys.clear();
        keys.extend(batch.map(|place| self.key(names.at(place))));
        if self.buckets.len() >= CACHED_BUCKETS {
            let mut homes: Vec<usize> = keys.iter().map(|&key| self.home(key)).collect();
            let touch = |positions: &[usize]| {
                black_box(positions.iter().fold(0, |sum, &at| sum ^ self.buckets[at].n_offered));
            };
            touch(&homes);
            for at in &mut homes {
                let overflows = self.buckets[*at].n_offered as usize > BUCKET_KEYS;
                *at = (*at + usize::from(overflows)) & (self.buckets.len() - 1);
            }
            touch(&homes);
        }
    }

    /// The hash's top bits keep the keys in order when the table grows, so growing reads and
    /// writes in sequence.
    #[inline(always)]
    fn home(&self, key: Key) -> usize {
        let hash = self.hasher.hash_one(key.0);
        (hash >> (u64::BITS - self.buckets.len().trailing_zeros())) as usize
    }

    #[inline(always)]
    fn probe(&self, key: Key) -> u32 {
        let mut position = self.home(key);
        loop {
            let bucket = &self.buckets[position];
            let mut index = UNKNOWN;
            for (&other, &own) in bucket.keys.iter().zip(&bucket.indices) {
                index = select_unpredictable(other == key, own, index);
            }
            // One comparison, since whether a name is known is often unpredictable.
            let n_rivals = select_unpredictable(index == UNKNOWN, bucket.n_offered, 0);
            if n_rivals as usize <= BUCKET_KEYS {
                return index;
            }
            position = (position + 1) & (self.buckets.len() - 1);
        }
    }

    #[inline(always)]
    fn place(&mut self, key: Key, index: u32) {
        let mut position = self.home(key);
        loop {
            let bucket = &mut self.buckets[position];
            let slot = bucket.n_offered as usize;
            bucket.n_offered += 1;
            if slot < BUCKET_KEYS {
                return (bucket.keys[slot], bucket.indices[slot]) = (key, index);
            }
            position = (position + 1) & (self.buckets.len() - 1);
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Bucket::EMPTY; 2 * self.buckets.len()];
        for bucket in &std::mem::replace(&mut self.buckets, larger) {
            let entries = bucket.keys.iter().zip(&bucket.indices).take(bucket.n_offered as usize);
            entries.for_each(|(&key, &index)| self.place(key, index));
        }
    }
}

pub(crate) fn batches(len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(BATCH).map(move |start| start..len.min(start + BATCH))
}

fn is_crowded(n_names: usize, n_buckets: usize) -> bool {
    n_names > n_buckets * if n_buckets < CACHED_BUCKETS { 2 } else { 4 }
}

#[cfg(test)]
mod tests {
    use super::{Excerpts, Lookup, Strings};

    #[test]
    fn long_names_with_one_hash_stay_apart() {
        let strings: Strings = ["the first long name", "the second long name"].iter().collect();
        let mut lookup = Lookup::default();
        let shared = lookup.key(strings.at(0));
        for index in 0..2 {
            let free = lookup.find(&strings, shared, strings.at(index)).unwrap_err();
            lookup.insert(free, index as u32);
        }
        let found = [0, 1].map(|index| lookup.find(&strings, shared, strings.at(index)).ok());
        assert_eq!(found, [Some(0), Some(1)]);
    }
}
