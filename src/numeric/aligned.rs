//! A buffer that starts on a cache line, so that no vector load straddles two.

use std::ops::{Deref, DerefMut};

const CACHE_LINE: usize = 64;
const SLACK: usize = CACHE_LINE / size_of::<f64>();

#[derive(Debug)]
pub(crate) struct Aligned {
    storage: Vec<f64>,
    start: usize,
    len: usize,
}

impl Aligned {
    pub fn zeros(len: usize) -> Self {
        let storage = vec![0.0; len + 2 * SLACK];
        let start = storage.as_ptr().align_offset(CACHE_LINE).min(SLACK);
        Self { storage, start, len }
    }
}

impl Clone for Aligned {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.len);
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..][..self.len]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..][..self.len]
    }
}
