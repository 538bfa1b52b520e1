//! What stands for no label.

use super::reader::{Answers, Reader};
use crate::Scheme;
use crate::data::spelling;
use crate::io::terms::cells::{self, NO_LABELS};

/// As R, pandas and databases write it, and then a spreadsheet's errors.
const MARKERS: &str = "NA NaN nan null NULL <NA> #N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL!";

#[derive(Clone)]
pub(in crate::io) struct Missing(Vec<String>);

impl Missing {
    pub fn new(reader: &Reader, scheme: &Scheme) -> Self {
        let declared: foldhash::HashSet<String> = scheme.declared().map(spelling::key).collect();
        let is_free = |marker: &&str| !declared.contains(&spelling::key(marker));
        let mut markers: Vec<String> = match (reader.missing.as_deref(), &scheme.missing[..]) {
            (Some(given @ [_, ..]), _) | (Some(given), []) => given.to_vec(),
            (None, []) => MARKERS.split(' ').filter(is_free).map(String::from).collect(),
            (_, earlier) => {
                earlier.iter().filter(|marker| is_free(&marker.as_str())).cloned().collect()
            }
        };
        markers.extend((reader.answers != Answers::Sets).then(|| NO_LABELS.to_owned()));
        Self(markers)
    }

    pub fn add(&mut self, marker: &str) {
        if !self.has(marker) {
            self.0.push(marker.to_owned());
        }
    }

    #[inline]
    pub fn has(&self, label: &str) -> bool {
        let label = cells::trim(label);
        label.is_empty() || self.0.iter().any(|marker| marker == label)
    }
}
