//! An item's spans as sequences of BIO tags.
//!
//! The text is cut wherever some span starts or ends, and each *segment* between two cuts gets one tag. So it makes no
//! difference whether the offsets count characters or tokens, nor how long the text is.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::data::marks::Span;
use crate::models::kinds::marks::Case;

/// O, or the beginning or the inside of a span with some label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tag(pub u32);

impl Tag {
    pub const OUTSIDE: Self = Self(0);

    pub fn begin(label: usize) -> Self {
        Self(2 * label as u32 + 1)
    }

    pub fn inside(label: usize) -> Self {
        Self(2 * label as u32 + 2)
    }

    pub fn count(n_labels: usize) -> usize {
        2 * n_labels + 1
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn label(self) -> Option<usize> {
        Some(self.index().checked_sub(1)? / 2)
    }

    pub fn is_inside(self) -> bool {
        self.0 > 0 && self.0.is_multiple_of(2)
    }

    pub fn may_follow(self, previous: Self) -> bool {
        !self.is_inside() || previous.label() == self.label()
    }
}

/// A span, with its label's position among all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub start: usize,
    pub end: usize,
    pub label: usize,
}

/// For each span that was marked, the positions of the answers that have it, in order.
pub(super) type Markers = BTreeMap<Candidate, Vec<usize>>;

/// One layer of an item, in which no answer has two spans that overlap.
pub(super) struct Sequence {
    /// Segment `i` runs from cut `i` to cut `i + 1`.
    pub cuts: Vec<usize>,
    /// The tags that a segment may have: O, and those of the labels that were marked here.
    pub states: Vec<Tag>,
    /// Each worker with their tags.
    pub answers: Vec<(usize, Vec<Tag>)>,
    pub gold: Option<Vec<Tag>>,
    pub markers: Markers,
}

pub(super) fn markers(case: &Case<'_, Span>, labels: &[&Arc<str>]) -> Markers {
    let mut markers = Markers::new();
    for (answer, spans) in case.with_gold().enumerate() {
        for span in spans {
            let label = labels.partition_point(|label| label[..] < *span.label());
            markers
                .entry(Candidate { start: span.start(), end: span.end(), label })
                .or_default()
                .push(answer);
        }
    }
    markers
}

impl Sequence {
    /// There is one layer, unless some answer has spans that overlap.
    pub fn layers(case: &Case<'_, Span>, markers: &Markers) -> Vec<Self> {
        // The longest come first, so that the outer spans of different workers meet in the first layer.
        let mut by_length = Vec::from_iter(markers);
        by_length.sort_by_key(|(span, _)| std::cmp::Reverse(span.end - span.start));
        let mut layers = vec![Layer::default()];
        for (&span, answers) in by_length {
            let free = layers
                .iter()
                .position(|layer| layer.has_room(span, answers))
                .unwrap_or(layers.len());
            layers.resize_with(layers.len().max(free + 1), Layer::default);
            layers[free]
                .ends
                .extend(answers.iter().map(|&answer| ((answer, span.start), span.end)));
            layers[free].markers.insert(span, answers.clone());
        }
        layers.into_iter().map(|layer| Self::new(case, layer.markers)).collect()
    }

    fn new(case: &Case<'_, Span>, markers: Markers) -> Self {
        let mut cuts = BTreeSet::from_iter(markers.keys().flat_map(|span| [span.start, span.end]));
        // The unmarked text on each side is a segment too.
        cuts.extend([0, usize::MAX]);
        let cuts = Vec::from_iter(cuts);
        let mut tags = vec![vec![Tag::OUTSIDE; cuts.len() - 1]; case.with_gold().count()];
        for (span, answers) in &markers {
            let [start, end] =
                [span.start, span.end].map(|cut| cuts.partition_point(|&other| other < cut));
            for &answer in answers {
                tags[answer][start] = Tag::begin(span.label);
                tags[answer][start + 1..end].fill(Tag::inside(span.label));
            }
        }
        let labels = BTreeSet::from_iter(markers.keys().map(|span| span.label));
        let marked = labels.into_iter().flat_map(|label| [Tag::begin(label), Tag::inside(label)]);
        Self {
            states: [Tag::OUTSIDE].into_iter().chain(marked).collect(),
            gold: case.gold.and_then(|_| tags.pop()),
            answers: case.answers.iter().map(|&(worker, _)| worker).zip(tags).collect(),
            cuts,
            markers,
        }
    }

    pub fn n_segments(&self) -> usize {
        self.cuts.len() - 1
    }

    /// Whether nobody marked a segment.
    pub fn is_unmarked(&self, segment: usize) -> bool {
        self.answers
            .iter()
            .map(|(_, tags)| tags)
            .chain(&self.gold)
            .all(|tags| tags[segment] == Tag::OUTSIDE)
    }

    /// The position of a tag among the states.
    pub fn state(&self, tag: Tag) -> usize {
        self.states.partition_point(|state| state.0 < tag.0)
    }
}

#[derive(Default)]
struct Layer {
    markers: Markers,
    /// Where each span ends, by its answer and its start.
    ends: BTreeMap<(usize, usize), usize>,
}

impl Layer {
    fn has_room(&self, span: Candidate, answers: &[usize]) -> bool {
        let last_before_end = |answer| self.ends.range((answer, 0)..(answer, span.end)).next_back();
        answers
            .iter()
            .all(|&answer| last_before_end(answer).is_none_or(|(_, &end)| end <= span.start))
    }
}
