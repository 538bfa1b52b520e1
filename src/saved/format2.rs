//! Where format 2, which release 0.2.0 wrote, is more than [format 3](super::format3) with some fields left out.

use super::format3::Scale;
use crate::data::Catalog;
use crate::data::ticks::{Set, SetAnswers};
use crate::data::votes::Votes;
use crate::{Annotations, Names, Repeats, Ticks};

/// The external label that stood for an answer with no tick.
const BLANK: &str = "∅";

/// A fit of sets had no section `answers`, but a label for each tick.
pub(super) fn ticks(labels: &Annotations) -> Ticks {
    let blank = labels.label_names().id(BLANK).filter(|&label| labels.class_of(label).is_none());
    let blank = blank.map_or(usize::MAX, |label| label.index());
    let mut answers = Vec::new();
    for item in 0..labels.n_items() {
        let mut votes: Vec<(usize, usize)> = labels.votes.of(item).collect();
        votes.sort_unstable();
        for own in votes.chunk_by(|a, b| a.0 == b.0) {
            let mut set = Set::default();
            for &(_, label) in own {
                if label == blank {
                    set.has_blank = true;
                } else {
                    set.labels.push(label - usize::from(label > blank));
                }
            }
            answers.push((item, own[0].0, set));
        }
    }

    let others = labels.label_names().iter().enumerate().filter(|&(label, _)| label != blank);
    // Format 2 offered no choice among repeated answers, and counted every further tick as a repeat.
    let catalog = Catalog {
        labels: Names::new(others.map(|(_, name)| name).collect()),
        repeats: Repeats::Last,
        n_repeats: 0,
        ..labels.catalog.copy()
    };
    let no_votes = Votes::empty().with_more_items(labels.n_items());
    let warnings = labels.warnings().to_vec();
    let names = Annotations::from_parts(labels.items().copy(), catalog, no_votes, warnings);
    Ticks::new(names, SetAnswers::collect(labels.n_items(), answers))
}

/// What a live project took the labels that are not independent to have.
pub(super) fn redundancy() -> f64 {
    0.4
}

/// The only one that a ranking could have.
pub(super) fn scale() -> Scale {
    Scale::LogOdds
}
