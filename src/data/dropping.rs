//! Which workers stay when some are dropped by name, for every kind of answer.

use crate::{Warning, WarningKind, text};

pub(super) struct Remaining {
    /// Each worker's position among those who stay.
    positions: Vec<Option<u32>>,
    /// About the names that are no worker's.
    pub warning: Option<Warning>,
}

impl Remaining {
    /// `find` gives the position of the worker who has a name.
    pub fn without(
        names: impl IntoIterator<Item = impl AsRef<str>>,
        n_workers: usize,
        find: impl Fn(&str) -> Option<usize>,
    ) -> Self {
        let mut positions = vec![Some(0); n_workers];
        let mut unknown = Vec::new();
        for name in names {
            match find(name.as_ref()) {
                Some(worker) => positions[worker] = None,
                None => unknown.push(name.as_ref().to_owned()),
            }
        }
        for (position, next) in positions.iter_mut().flatten().zip(0..) {
            *position = next;
        }
        let mut warning = None;
        if !unknown.is_empty() {
            let problem = format!("there is no worker to drop called {}", text::list(&unknown));
            warning = Some(Warning::new(WarningKind::UnusedInput, problem));
        }
        Self { positions, warning }
    }

    pub fn are_all(&self) -> bool {
        !self.positions.contains(&None)
    }

    /// A worker's new position, unless they are dropped.
    pub fn position(&self, worker: u32) -> Option<u32> {
        self.positions[worker as usize]
    }

    /// Each worker's new position, with 0 for those who are dropped.
    pub fn positions(&self) -> Vec<u32> {
        self.positions.iter().map(|position| position.unwrap_or(0)).collect()
    }

    /// The names of those who stay, given those of all.
    pub fn names<'a>(&self, all: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
        all.zip(&self.positions).filter(|(_, position)| position.is_some()).map(|(name, _)| name)
    }
}
