//! Finds workers who mark much of the text with no regard to it. They would make everyone else seem to abstain.

use super::sequence::{Sequence, Tag};

/// A worker's marks say nothing if they are as dense where nobody else marks as where somebody does, within this factor. A
/// sound worker's are far denser there, and those of a rule that finds what others miss are far sparser.
const ALIKE: f64 = 1.5;
/// It takes this many segments of each kind to tell.
const LEAST_SEGMENTS: f64 = 10.0;

#[derive(Clone, Copy, Default)]
struct Coverage {
    n_segments: f64,
    length: f64,
    marked: f64,
}

pub(super) fn indiscriminate<'a>(
    sequences: impl Iterator<Item = &'a Sequence>,
    n_workers: usize,
) -> Vec<bool> {
    // For each worker: where nobody else marks, and where somebody does.
    let mut coverages = vec![[Coverage::default(); 2]; n_workers];
    // How much more they mark than the mean of the others.
    let mut surpluses = vec![0.0; n_workers];
    // Their spans that somebody else marks too, less their others.
    let mut seconded = vec![0.0; n_workers];
    for sequence in sequences.filter(|sequence| sequence.answers.len() > 1) {
        for markers in sequence.markers.values() {
            // Gold comes after the answers, and only seconds.
            for (worker, _) in markers.iter().filter_map(|&answer| sequence.answers.get(answer)) {
                seconded[*worker] += if markers.len() > 1 { 1.0 } else { -1.0 };
            }
        }
        // How far the text goes on after the last cut is not known.
        for (segment, cuts) in sequence.cuts[..sequence.n_segments()].windows(2).enumerate() {
            let length = (cuts[1] - cuts[0]) as f64;
            let marks = |tags: &[Tag]| f64::from(tags[segment] != Tag::OUTSIDE);
            let n_marking: f64 = sequence.answers.iter().map(|(_, tags)| marks(tags)).sum();
            for (worker, tags) in &sequence.answers {
                let n_others = n_marking - marks(tags);
                let coverage = &mut coverages[*worker][usize::from(n_others > 0.0)];
                coverage.n_segments += 1.0;
                coverage.length += length;
                coverage.marked += length * marks(tags);
                surpluses[*worker] +=
                    length * (marks(tags) - n_others / (sequence.answers.len() - 1) as f64);
            }
        }
    }
    let is_indiscriminate = |worker: usize| {
        let [alone, with_others] = coverages[worker];
        let lift = with_others.marked / with_others.length / (alone.marked / alone.length);
        surpluses[worker] > 0.0
            && seconded[worker] < 0.0
            && alone.n_segments.min(with_others.n_segments) >= LEAST_SEGMENTS
            && (ALIKE.recip()..ALIKE).contains(&lift)
    };
    (0..n_workers).map(is_indiscriminate).collect()
}
