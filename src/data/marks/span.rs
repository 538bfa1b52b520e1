//! A span of a text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::{MarkKind, Marking, Markings};
use crate::data::{ItemData, named, spelling};
use crate::{Error, Result, text};

/// The most spans of one answer that may cover the same place.
const MAX_DEPTH: usize = 32;
/// A word has several characters, so offsets in characters are at least this many times those in tokens.
const CHARACTERS_PER_TOKEN: f64 = 3.0;
/// It takes this many items to tell that apart from chance.
const LEAST_ITEMS: usize = 3;

/// A stretch of a text with a label, such as a named entity. Its offsets count characters or tokens from 0, and the end is
/// exclusive.
///
/// ```
/// let span = crowdlabel::marks::Span::new(4, 10, "city")?;
/// assert_eq!(&"See Lisbon."[span.start()..span.end()], "Lisbon");
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) label: Arc<str>,
}

impl Span {
    /// A span from `start` up to, but without, `end`.
    ///
    /// # Errors
    /// If the end is not after the start, or is past 2³² − 1, or the label is empty.
    pub fn new(start: usize, end: usize, label: impl Into<Arc<str>>) -> Result<Self> {
        let span = Self { start, end, label: label.into() };
        span.check().map(|()| span)
    }

    fn check(&self) -> Result<()> {
        let Self { start, end, label } = self;
        if end < start {
            return Err(Error::input(format!(
                "the span ends at {end}, before its start at {start}"
            )));
        } else if end == start {
            let error =
                Error::input(format!("the span starts and ends at {start}, so it is empty"));
            return Err(error.with_remedy("an end is the first position after the span; if yours is its last, add 1 to every end"));
        } else if *end >= u32::MAX as usize {
            return Err(Error::too_large(format!(
                "the span ends at {end}, which is past any text"
            )));
        }
        named("label", label).map(drop)
    }

    /// Its first position.
    pub fn start(&self) -> usize {
        self.start
    }

    /// The first position after it.
    pub fn end(&self) -> usize {
        self.end
    }

    /// What it is.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// An item's tokens, if its offsets count those: as `tokens` gives them, or the words of a `text` that has `length` of them.
    #[cfg(any(feature = "report", feature = "writers"))]
    pub(crate) fn tokens<'a>(item: &str, about: &'a ItemData) -> Option<Vec<&'a str>> {
        if let Some(tokens) = about.get(item, "tokens") {
            return Some(tokens.split(' ').collect());
        }
        let words = Vec::from_iter(about.get(item, "text")?.split_whitespace());
        (spelling::number(about.get(item, "length")?)? == words.len() as f64).then_some(words)
    }

    /// How long an item's text is, if its data says: by `length`, or else by `tokens` between spaces, or by `text`.
    pub(crate) fn text_length(item: &str, about: &ItemData) -> Result<Option<usize>> {
        let Some(cell) = about.get(item, "length") else {
            let n_tokens = about.get(item, "tokens").map(|tokens| tokens.split(' ').count());
            return Ok(n_tokens.or_else(|| Some(about.get(item, "text")?.chars().count())));
        };
        match spelling::number(cell) {
            Some(length) if length >= 0.0 && length.fract() == 0.0 => Ok(Some(length as usize)),
            _ => Err(Error::input(format!(
                "the length of item {} is {}, which is no whole number",
                text::quote(item),
                text::quote(cell)
            ))),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}-{}", self.label, self.start, self.end)
    }
}

impl Marking for Span {
    const KIND: MarkKind = MarkKind::Spans;
    const NOUN: &'static str = "span";
    const LIMITS: [usize; 2] = [20_000, 200_000];
    const COLUMNS: &'static [&'static str] = &["start", "end"];

    fn place(&self) -> Vec<f64> {
        vec![self.start as f64, self.end as f64]
    }

    fn shared_label(&self) -> Option<&Arc<str>> {
        Some(&self.label)
    }

    fn set_label(&mut self, label: Arc<str>) {
        self.label = label;
    }

    fn describe(spans: &[Self]) -> String {
        Vec::from_iter(spans.iter().map(Self::to_string)).join(", ")
    }

    fn settle(spans: &mut Vec<Self>) -> Result<()> {
        spans.sort_unstable();
        spans.dedup();
        let mut open_ends = Vec::new();
        for span in spans {
            span.check()?;
            open_ends.retain(|&end| end > span.start);
            open_ends.push(span.end);
            if open_ends.len() > MAX_DEPTH {
                return Err(Error::too_large(format!(
                    "more than {MAX_DEPTH} spans of one answer overlap at {}",
                    span.start
                )));
            }
        }
        Ok(())
    }

    fn check_within(spans: &[Self], item: &str, about: &ItemData) -> Result<()> {
        let Some(last) = spans.iter().max_by_key(|span| span.end) else { return Ok(()) };
        match Self::text_length(item, about)? {
            Some(length) if last.end > length => {
                let problem = format!(
                    "the span from {} to {} goes past the text of item {}, whose length is {length}",
                    last.start,
                    last.end,
                    text::quote(item)
                );
                Err(Error::input(problem).with_remedy(
                    "check that the offsets and the length both count characters, or both tokens",
                ))
            }
            _ => Ok(()),
        }
    }

    /// Two workers count in different units if, label for label, one's spans lie several times as far along, are several times as
    /// long, and never match the other's. Each worker is compared with the next by name on the item.
    fn check_units(data: &Markings<Self>) -> Result<()> {
        let mut contrasts = BTreeMap::<&str, Contrast<'_>>::new();
        for (item, answers) in data.items().zip(&data.answers) {
            let mut answers = Vec::from_iter(
                answers
                    .iter()
                    .filter(|(_, spans)| !spans.is_empty())
                    .map(|(&worker, spans)| (data.workers.strings().get(worker as usize), spans)),
            );
            answers.sort_unstable_by_key(|&(worker, _)| worker);
            for (&(worker, own), &(other, theirs)) in
                answers.iter().zip(answers.iter().cycle().skip(1))
            {
                contrasts.entry(worker).or_default().add(own, theirs, [item, other]);
            }
        }
        for (worker, contrast) in contrasts {
            let Some([item, other]) = contrast.example.filter(|_| contrast.is_scaled()) else {
                continue;
            };
            let pair = if contrast.sums[0][0] > contrast.sums[1][0] {
                [worker, other]
            } else {
                [other, worker]
            };
            let [larger, smaller] = pair.map(text::quote);
            let problem = format!(
                "worker {larger} seems to count characters, and worker {smaller} tokens, as on item {}",
                text::quote(item)
            );
            return Err(Error::input(problem).with_remedy("give all the offsets in one unit"));
        }
        Ok(())
    }
}

/// How one worker's spans differ from those with the same labels in other answers.
#[derive(Default)]
struct Contrast<'a> {
    n_items: usize,
    /// For the worker and for the others: the sums of the mean starts, and of the mean lengths.
    sums: [[f64; 2]; 2],
    has_match: bool,
    /// An item, and the other worker.
    example: Option<[&'a str; 2]>,
}

impl<'a> Contrast<'a> {
    fn add(&mut self, own: &[Span], theirs: &[Span], example: [&'a str; 2]) {
        self.has_match |= own.iter().any(|span| theirs.binary_search(span).is_ok());
        if self.has_match {
            return;
        }
        let [own_labels, their_labels] =
            [own, theirs].map(|spans| BTreeSet::from_iter(spans.iter().map(Span::label)));
        let shared = &own_labels & &their_labels;
        if shared.is_empty() {
            return;
        }
        for ([starts, lengths], spans) in self.sums.iter_mut().zip([own, theirs]) {
            let spans = Vec::from_iter(spans.iter().filter(|span| shared.contains(span.label())));
            for span in &spans {
                *starts += span.start as f64 / spans.len() as f64;
                *lengths += (span.end - span.start) as f64 / spans.len() as f64;
            }
        }
        self.n_items += 1;
        self.example.get_or_insert(example);
    }

    fn is_scaled(&self) -> bool {
        let exceeds = |large: [f64; 2], small: [f64; 2]| {
            (0..2).all(|at| large[at] > CHARACTERS_PER_TOKEN * small[at] && small[at] > 0.0)
        };
        let [own, theirs] = self.sums;
        self.n_items >= LEAST_ITEMS
            && !self.has_match
            && (exceeds(own, theirs) || exceeds(theirs, own))
    }
}
