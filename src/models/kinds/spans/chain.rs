//! A hidden Markov chain of true tags. What a worker does depends on the true tag and on their own previous one, as in
//! Simpson and Gurevych's (2019) sequential model.

use std::collections::BTreeMap;

use super::sequence::{Candidate, Sequence, Tag};
use crate::models::kinds::marks::{PRIOR_COUNT, PRIOR_RIGHT};
use crate::numeric::{simplex, vector};

/// Spans that are less likely than this are not followed further.
const NEGLIGIBLE: f64 = 1e-3;

/// Where a worker was on the previous segment.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Outside,
    InTrueLabel,
    InOtherLabel,
}

/// What a worker does on a segment. Here labels are only told apart as true or other, which keeps a worker's table small.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    Silence,
    Continue,
    BeginTrueLabel,
    BeginOtherLabel,
}

const CONTEXTS: [Context; 3] = [Context::Outside, Context::InTrueLabel, Context::InOtherLabel];
const ACTIONS: [Action; 4] =
    [Action::Silence, Action::Continue, Action::BeginTrueLabel, Action::BeginOtherLabel];
/// The values for each worker and true tag.
pub(super) const N_CELLS: usize = CONTEXTS.len() * ACTIONS.len();

/// Expected counts, or probabilities.
#[derive(Clone)]
pub(super) struct Table {
    n_tags: usize,
    /// Tags × the tags that follow.
    transitions: Vec<f64>,
    /// Workers × true tags × contexts × actions.
    actions: Vec<f64>,
    /// Workers × true labels, or none × the other labels that they may begin a span with.
    mistakes: Vec<f64>,
}

pub(super) struct Chain(Table);

/// The forward and the backward pass over one sequence. The tables are segments × states.
pub(super) struct Lattice<'a> {
    sequence: &'a Sequence,
    /// States × states.
    transitions: Vec<f64>,
    /// Divided by each segment's evidence, so that forward × backward is a probability.
    emissions: Vec<f64>,
    forward: Vec<f64>,
    backward: Vec<f64>,
}

impl Table {
    pub fn zeros(n_workers: usize, n_labels: usize) -> Self {
        let n_tags = Tag::count(n_labels);
        Self {
            n_tags,
            transitions: vec![0.0; n_tags * n_tags],
            actions: vec![0.0; n_workers * n_tags * N_CELLS],
            mistakes: vec![0.0; n_workers * (n_labels + 1) * n_labels],
        }
    }

    fn cell(&self, worker: usize, truth: Tag, previous: Tag, tag: Tag) -> usize {
        let context = match previous.label() {
            None => Context::Outside,
            label if label == truth.label() => Context::InTrueLabel,
            _ => Context::InOtherLabel,
        };
        (worker * self.n_tags + truth.index()) * N_CELLS
            + context as usize * ACTIONS.len()
            + action(truth, tag) as usize
    }

    /// Where `mistakes` has a tag, if it begins a span with another label than the true one.
    fn mistake(&self, worker: usize, truth: Tag, tag: Tag) -> Option<usize> {
        let n_labels = self.n_tags / 2;
        let row = worker * (n_labels + 1) + truth.label().unwrap_or(n_labels);
        (action(truth, tag) == Action::BeginOtherLabel).then_some(row * n_labels + tag.label()?)
    }

    /// A segment that nobody marked is usually several words long, on each of which everyone was rightly silent.
    pub fn count_unmarked(&mut self, sequence: &Sequence, n_more_words: f64) {
        let n_words = n_more_words
            * (0..sequence.n_segments()).filter(|&segment| sequence.is_unmarked(segment)).count()
                as f64;
        self.transitions[0] += n_words;
        for (worker, _) in &sequence.answers {
            let cell = self.cell(*worker, Tag::OUTSIDE, Tag::OUTSIDE, Tag::OUTSIDE);
            self.actions[cell] += n_words;
        }
    }

    /// Counts a sequence by its beliefs, segments × states, and by `pair(segment, from, to)`: the belief that the state
    /// changes so on entering that segment.
    pub fn count(
        &mut self,
        sequence: &Sequence,
        beliefs: &[f64],
        pair: impl Fn(usize, usize, usize) -> f64,
    ) {
        for (segment, row) in beliefs.chunks_exact(sequence.states.len()).enumerate() {
            for (to, (&truth, &belief)) in sequence
                .states
                .iter()
                .zip(row)
                .enumerate()
                .filter(|(_, (_, belief))| **belief > 0.0)
            {
                for (worker, tags) in &sequence.answers {
                    let cell = self.cell(*worker, truth, previous(tags, segment), tags[segment]);
                    self.actions[cell] += belief;
                    if let Some(mistake) = self.mistake(*worker, truth, tags[segment]) {
                        self.mistakes[mistake] += belief;
                    }
                }
                if segment == 0 {
                    self.transitions[truth.index()] += belief;
                    continue;
                }
                for (from, before) in sequence.states.iter().enumerate() {
                    self.transitions[before.index() * self.n_tags + truth.index()] +=
                        pair(segment, from, to);
                }
            }
        }
    }

    /// The mean of these counts and the `anchor`'s.
    pub fn anchored(mut self, anchor: &Self) -> Self {
        vector::zip_with(&mut self.transitions, &anchor.transitions, f64::midpoint);
        vector::zip_with(&mut self.actions, &anchor.actions, f64::midpoint);
        vector::zip_with(&mut self.mistakes, &anchor.mistakes, f64::midpoint);
        self
    }
}

fn previous(tags: &[Tag], segment: usize) -> Tag {
    segment.checked_sub(1).map_or(Tag::OUTSIDE, |before| tags[before])
}

fn action(truth: Tag, tag: Tag) -> Action {
    match tag.label() {
        None => Action::Silence,
        _ if tag.is_inside() => Action::Continue,
        label if label == truth.label() => Action::BeginTrueLabel,
        _ => Action::BeginOtherLabel,
    }
}

impl Chain {
    pub fn new(mut counts: Table) -> Self {
        let n_tags = counts.n_tags;
        for (from, row) in (0..).map(Tag).zip(counts.transitions.chunks_exact_mut(n_tags)) {
            for (to, count) in (0..).map(Tag).zip(&mut *row) {
                *count = if to.may_follow(from) { *count + 1.0 } else { 0.0 };
            }
            simplex::normalize(row);
        }
        let truths = (0..n_tags as u32).map(Tag).cycle();
        for (truth, cells) in truths.zip(counts.actions.chunks_exact_mut(N_CELLS)) {
            for (context, row) in CONTEXTS.into_iter().zip(cells.chunks_exact_mut(ACTIONS.len())) {
                for (action, count) in ACTIONS.into_iter().zip(&mut *row) {
                    *count += prior(truth, context, action, n_tags / 2);
                }
                simplex::normalize(row);
            }
        }
        let n_labels = n_tags / 2;
        for (truth, row) in
            (0..=n_labels).cycle().zip(counts.mistakes.chunks_exact_mut(n_labels.max(1)))
        {
            row.iter_mut()
                .enumerate()
                .for_each(|(label, count)| *count += PRIOR_COUNT * f64::from(label != truth));
            simplex::normalize(row);
        }
        Self(counts)
    }

    fn chance(&self, worker: usize, truth: Tag, previous: Tag, tag: Tag) -> f64 {
        let Self(table) = self;
        let of_label =
            table.mistake(worker, truth, tag).map_or(1.0, |mistake| table.mistakes[mistake]);
        table.actions[table.cell(worker, truth, previous, tag)] * of_label
    }

    pub fn run<'s>(&self, sequence: &'s Sequence) -> Lattice<'s> {
        let states = &sequence.states;
        let k = states.len();
        let Self(table) = self;
        let from = |from: &Tag| {
            let row = &table.transitions[from.index() * table.n_tags..];
            states.iter().map(move |to| row[to.index()])
        };
        let transitions = Vec::from_iter(states.iter().flat_map(from));
        let mut emissions = vec![1.0; sequence.n_segments() * k];
        for (segment, row) in emissions.chunks_exact_mut(k).enumerate() {
            for (worker, tags) in &sequence.answers {
                for (emission, &truth) in row.iter_mut().zip(states) {
                    *emission *=
                        self.chance(*worker, truth, previous(tags, segment), tags[segment]);
                }
                // However many workers there are, no state may underflow.
                let top = simplex::max(row);
                row.iter_mut().for_each(|emission| *emission = (*emission / top).max(1e-100));
            }
        }

        let mut forward = vec![0.0; emissions.len()];
        for (segment, emissions) in emissions.chunks_exact_mut(k).enumerate() {
            let (before, row) = forward.split_at_mut(segment * k);
            let row = &mut row[..k];
            // A text starts as if after an O.
            let before = if segment == 0 { &[1.0][..] } else { &before[before.len() - k..] };
            for (&belief, onward) in before.iter().zip(transitions.chunks_exact(k)) {
                vector::add_scaled(row, belief, onward);
            }
            vector::multiply(row, emissions);
            vector::scale(emissions, simplex::normalize(row).recip());
        }
        let mut backward = vec![1.0; emissions.len()];
        for at in (0..backward.len() - k).rev() {
            let next = (at / k + 1) * k;
            let onward = &transitions[at % k * k..][..k];
            backward[at] =
                (0..k).map(|to| onward[to] * emissions[next + to] * backward[next + to]).sum();
        }
        Lattice { sequence, transitions, emissions, forward, backward }
    }
}

fn prior(truth: Tag, context: Context, action: Action, n_labels: usize) -> f64 {
    let is_in_span = truth != Tag::OUTSIDE;
    let (n_ways, is_right) = match action {
        Action::Silence => (1, !is_in_span),
        Action::Continue => (
            usize::from(context != Context::Outside),
            truth.is_inside() && context == Context::InTrueLabel,
        ),
        Action::BeginTrueLabel => (usize::from(is_in_span), is_in_span && !truth.is_inside()),
        Action::BeginOtherLabel => ((n_labels - usize::from(is_in_span)).min(1), false),
    };
    PRIOR_COUNT * n_ways as f64 + PRIOR_RIGHT * f64::from(is_right)
}

impl Lattice<'_> {
    pub fn add_to(&self, counts: &mut Table) {
        let k = self.sequence.states.len();
        let beliefs = Vec::from_iter(
            self.forward.iter().zip(&self.backward).map(|(forward, backward)| forward * backward),
        );
        counts.count(self.sequence, &beliefs, |segment, from, to| {
            self.forward[(segment - 1) * k + from]
                * self.step(segment, from, to)
                * self.backward[segment * k + to]
        });
    }

    /// What entering a segment multiplies a path's probability by.
    fn step(&self, segment: usize, from: usize, to: usize) -> f64 {
        let k = self.sequence.states.len();
        self.transitions[from * k + to] * self.emissions[segment * k + to]
    }

    /// The probability of each span that is not negligible: of a B, of Is up to its end, and then of no I.
    pub fn spans(&self) -> BTreeMap<Candidate, f64> {
        let Sequence { cuts, states, .. } = self.sequence;
        let k = states.len();
        // No span reaches into the segment after the last cut.
        let last = self.sequence.n_segments() - 1;
        let mut spans = BTreeMap::new();
        for (first, begin) in
            (0..last).flat_map(|first| (1..k).step_by(2).map(move |begin| (first, begin)))
        {
            let label = states[begin].label().expect("only the first state is O");
            let inside = begin + 1;
            let mut state = begin;
            let mut path = self.forward[first * k + begin];
            for next in first + 1..=last {
                let so_far = path * self.backward[(next - 1) * k + state];
                if so_far < NEGLIGIBLE {
                    break;
                }
                path *= self.step(next, state, inside);
                state = inside;
                let ends_here = so_far - path * self.backward[next * k + inside];
                spans.insert(
                    Candidate { start: cuts[first], end: cuts[next], label },
                    ends_here.clamp(0.0, 1.0),
                );
            }
        }
        spans
    }
}
