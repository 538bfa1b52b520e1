//! Exports whose task ids do not stand for the same data in every file.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::text::fingerprint;

#[derive(Default)]
pub struct Tasks {
    /// For each id the data, and for each piece of data the id, with the file that had them first. All
    /// are fingerprints.
    partners: [HashMap<u64, (u64, usize)>; 2],
    pub disagree: bool,
    /// The data of each item that was read in an earlier run, and the reverse.
    earlier: BTreeMap<String, u64>,
    earlier_items: HashMap<u64, String>,
}

impl Tasks {
    pub fn after(earlier: BTreeMap<String, u64>) -> Self {
        let earlier_items = earlier.iter().map(|(item, &data)| (data, item.clone())).collect();
        Self { earlier, earlier_items, ..Self::default() }
    }

    pub fn add(&mut self, id: &str, data: u64, file: usize) {
        let id = fingerprint(id.as_bytes());
        for (partners, (key, partner)) in self.partners.iter_mut().zip([(id, data), (data, id)]) {
            let &mut (first, first_file) = partners.entry(key).or_insert((partner, file));
            self.disagree |= first != partner && first_file != file;
        }
    }

    /// The earlier item that has this data, by preference the one with this id.
    pub fn earlier_item<'a>(&'a self, id: &'a str, data: u64) -> Option<&'a str> {
        let is_same = self.earlier.get(id) == Some(&data);
        if is_same { Some(id) } else { self.earlier_items.get(&data).map(String::as_str) }
    }

    pub fn is_taken(&self, id: &str) -> bool {
        self.earlier.contains_key(id)
    }
}
