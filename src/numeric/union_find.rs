//! Disjoint sets of the numbers below a bound.

pub(crate) struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    /// Each number starts in a set of its own.
    pub fn new(len: usize) -> Self {
        Self { parents: (0..len as u32).collect() }
    }

    /// The smallest number in the same set.
    pub fn first(&mut self, member: usize) -> usize {
        let mut at = member;
        while self.parents[at] as usize != at {
            self.parents[at] = self.parents[self.parents[at] as usize];
            at = self.parents[at] as usize;
        }
        at
    }

    /// Makes one set of two members' sets, and says whether they were two.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.first(a), self.first(b));
        self.parents[a.max(b)] = a.min(b) as u32;
        a != b
    }
}
