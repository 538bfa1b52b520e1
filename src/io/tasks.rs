//! Notices exports whose task ids do not stand for the same data in every file.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

#[derive(Default)]
pub(super) struct Tasks {
    /// For each id the data, and for each piece of data the id, with the file that had them first. All
    /// are hashed.
    partners: [HashMap<u64, (u64, usize)>; 2],
    pub disagree: bool,
}

impl Tasks {
    pub fn add(&mut self, id: &str, data: &str, file: usize) {
        let [id, data] = [id, data].map(|text| FixedState::default().hash_one(text));
        for (partners, (key, partner)) in self.partners.iter_mut().zip([(id, data), (data, id)]) {
            let &mut (first, first_file) = partners.entry(key).or_insert((partner, file));
            self.disagree |= first != partner && first_file != file;
        }
    }
}
