//! Numbers names in order of first appearance.

use super::lookup::{self, Key, Lookup, UNKNOWN};
use super::strings::{Excerpt, Excerpts, Strings};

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
    pub fn find(&self, name: &str) -> Option<u32> {
        self.lookup.find(&self.strings, self.lookup.key(name.into()), name.into()).ok()
    }

    /// Sets `numbers` to those of the names, with [`UNKNOWN`] for strangers.
    pub fn find_all(&self, names: &impl Excerpts, numbers: &mut Vec<u32>) {
        self.lookup.find_all(&self.strings, names, numbers);
    }

    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        self.intern_keyed(self.lookup.key(name.into()), name.into())
    }

    #[inline(always)]
    fn intern_keyed(&mut self, key: Key, name: Excerpt<'_>) -> u32 {
        match self.lookup.find(&self.strings, key, name) {
            Ok(index) => index,
            Err(key) => {
                let index = self.strings.len() as u32;
                self.strings.push(name.as_str());
                self.lookup.insert(key, index);
                index
            }
        }
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }
}

impl<S: AsRef<str>> FromIterator<S> for Interner {
    fn from_iter<T: IntoIterator<Item = S>>(names: T) -> Self {
        let mut interner = Self::default();
        names.into_iter().for_each(|name| _ = interner.intern(name.as_ref()));
        interner
    }
}

/// A column of names, numbered in two steps. Looking them up changes no [`Interner`], so it can
/// run on many threads. Only the strangers are left for the step that does.
#[derive(Default)]
pub(crate) struct Numbering {
    numbers: Vec<u32>,
    strangers: Strings,
    /// Each stranger's place in `numbers`.
    gaps: Vec<u32>,
}

impl Numbering {
    pub fn look_up(&mut self, known: &Interner, names: &impl Excerpts) {
        known.find_all(names, &mut self.numbers);
        self.strangers.clear();
        self.gaps.clear();
        if !self.numbers.contains(&UNKNOWN) {
            return;
        }
        // Listing the gaps first has no branch to mispredict.
        self.gaps.resize(self.numbers.len(), 0);
        let mut n_gaps = 0;
        for (&number, place) in self.numbers.iter().zip(0..) {
            self.gaps[n_gaps] = place;
            n_gaps += usize::from(number == UNKNOWN);
        }
        self.gaps.truncate(n_gaps);
        self.gaps.iter().for_each(|&gap| self.strangers.push(names.at(gap as usize).as_str()));
    }

    /// Interns the strangers, and returns every name's number.
    pub fn settle(&mut self, known: &mut Interner) -> &[u32] {
        let mut keys = Vec::new();
        for batch in lookup::batches(self.gaps.len()) {
            known.lookup.prefetch(&self.strangers, batch.clone(), &mut keys);
            for (&key, stranger) in keys.iter().zip(batch) {
                let name = self.strangers.at(stranger);
                self.numbers[self.gaps[stranger] as usize] = known.intern_keyed(key, name);
            }
        }
        &self.numbers
    }
}
