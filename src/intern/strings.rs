//! Many strings in one allocation.

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &str {
        self.at(index).as_str()
    }

    #[inline(always)]
    pub fn last(&self) -> Option<Excerpt<'_>> {
        Some(self.at(self.len().checked_sub(1)?))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    /// Appends the strings of `other`, from position `first` on.
    pub fn append(&mut self, other: &Self, first: usize) {
        let (from, to) = (other.start(first), self.text.len());
        self.text.push_str(&other.text[from..]);
        self.ends.extend(other.ends[first..].iter().map(|end| end - from + to));
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// Brings the strings at these positions into the cache, ignoring any past the end.
    pub fn touch(&self, indices: &[u32]) {
        let known = indices.iter().map(|&index| index as usize).filter(|&index| index < self.len());
        let edges: Vec<[usize; 2]> = known.map(|at| [self.start(at), self.ends[at]]).collect();
        let bytes = edges.as_flattened().iter().filter_map(|&edge| self.text.as_bytes().get(edge));
        std::hint::black_box(bytes.fold(0, |sum, byte| sum ^ byte));
    }

    #[inline(always)]
    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |previous| self.ends[previous])
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<T: IntoIterator<Item = S>>(texts: T) -> Self {
        let mut strings = Self::default();
        texts.into_iter().for_each(|text| strings.push(text.as_ref()));
        strings
    }
}

/// A list of strings.
pub(crate) trait Excerpts {
    fn len(&self) -> usize;

    fn at(&self, index: usize) -> Excerpt<'_>;
}

impl Excerpts for Strings {
    #[inline(always)]
    fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    fn at(&self, index: usize) -> Excerpt<'_> {
        Excerpt { text: &self.text, start: self.start(index), end: self.ends[index] }
    }
}

/// Where a string starts and ends.
#[cfg(feature = "csv")]
pub(crate) type Span = [u32; 2];

/// Strings that are picked out of a text.
#[cfg(feature = "csv")]
#[derive(Clone, Copy)]
pub(crate) struct Spans<'a> {
    pub text: &'a str,
    pub spans: &'a [Span],
}

#[cfg(feature = "csv")]
impl Excerpts for Spans<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline(always)]
    fn at(&self, index: usize) -> Excerpt<'_> {
        let [start, end] = self.spans[index];
        Excerpt { text: self.text, start: start as usize, end: end as usize }
    }
}

/// A string within a longer text. The bytes after it let a short one be loaded all at once.
#[derive(Clone, Copy)]
pub(crate) struct Excerpt<'a> {
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
}

impl<'a> Excerpt<'a> {
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        &self.text[self.start..self.end]
    }

    #[inline(always)]
    pub fn as_bytes(self) -> &'a [u8] {
        &self.text.as_bytes()[self.start..self.end]
    }

    /// Up to eight bytes as a little-endian number, padded with 0xff, which UTF-8 never has.
    #[inline(always)]
    pub fn as_word(self) -> Option<u64> {
        let len = Some(self.end - self.start).filter(|&len| len <= 8)?;
        let word = match self.text.as_bytes().get(self.start..).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => self.as_bytes().iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        Some(word | u64::MAX.unbounded_shl(8 * len as u32))
    }
}

impl PartialEq for Excerpt<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self.as_word(), other.as_word()) {
            (None, None) => self.as_bytes() == other.as_bytes(),
            (ours, theirs) => ours == theirs,
        }
    }
}

impl<'a> From<&'a str> for Excerpt<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        Self { text, start: 0, end: text.len() }
    }
}
