//! Finds an item's spans. A span's probability is the mean of its share of a vote and its probability in a chain of tags.

mod chain;
mod screening;
mod sequence;
mod vote;

use std::sync::Arc;

use chain::{Chain, N_CELLS, Table};
use sequence::{Candidate, Markers, Sequence, Tag};
use vote::Reach;

use super::marks::sealed::Model;
use super::marks::{Case, Consensus, Constants, N_ROUNDS, labels, tempered};
use crate::data::marks::Span;
use crate::numeric::{memory, parallel};
use crate::{Monitor, Result, text};

#[derive(Clone, Copy)]
struct Scored {
    span: Candidate,
    probability: f64,
    /// The weight of the vote on it.
    n_workers: f64,
}

impl Model for Span {
    fn screen(cases: &[Case<'_, Span>], n_workers: usize) -> Vec<bool> {
        let labels = labels(cases, |span| &span.label);
        let outer = parallel::map(cases.len(), |item| {
            Sequence::layers(&cases[item], &sequence::markers(&cases[item], &labels)).swap_remove(0)
        });
        screening::indiscriminate(outer.iter(), n_workers)
    }

    fn fit(
        cases: &[Case<'_, Span>],
        n_workers: usize,
        constants: &Constants,
        monitor: Monitor<'_>,
    ) -> Result<Vec<Consensus<Span>>> {
        let labels = labels(cases, |span| &span.label);
        let n_tags = Tag::count(labels.len()) as f64;
        memory::check(
            4.0 * n_tags * (n_tags + n_workers as f64 * (N_CELLS as f64 + n_tags / 4.0)),
            || {
                format!(
                    "a model of spans with {} and {}",
                    text::count(labels.len(), "label"),
                    text::count(n_workers, "worker")
                )
            },
            || "check that the column of labels has kinds of span, and not their text".to_owned(),
        )?;
        let markers = parallel::map(cases.len(), |item| sequence::markers(&cases[item], &labels));
        let layers =
            parallel::map(cases.len(), |item| Sequence::layers(&cases[item], &markers[item]));
        let sequences = || layers.iter().flatten();
        let reach = Reach::new(sequences(), n_workers, labels.len());

        // What every round counts alike.
        let mut known = Table::zeros(n_workers, labels.len());
        sequences().for_each(|sequence| known.count_unmarked(sequence, constants.unmarked_words));
        let mut anchor = known.clone();
        for sequence in sequences() {
            let shares = reach.vote_on_tags(sequence);
            let k = sequence.states.len();
            let pair = |segment: usize, from, to| {
                shares[(segment - 1) * k + from] * shares[segment * k + to]
            };
            anchor.count(sequence, &shares, pair);
            if sequence.gold.is_some() {
                known.count(sequence, &shares, pair);
            }
        }
        let mut chain = Chain::new(anchor.clone());
        for round in 1..N_ROUNDS {
            monitor.report("fitting", round as u64, Some(N_ROUNDS as u64))?;
            let mut counts = known.clone();
            sequences()
                .filter(|sequence| sequence.gold.is_none())
                .for_each(|sequence| chain.run(sequence).add_to(&mut counts));
            chain = Chain::new(counts.anchored(&anchor));
        }
        Ok(parallel::map(cases.len(), |item| {
            let scored =
                Vec::from_iter(layers[item].iter().map(|layer| score(layer, &chain, &reach)));
            consensus(
                &scored,
                &markers[item],
                cases[item].answers.len(),
                &labels,
                constants.span_threshold,
            )
        }))
    }

    fn distance(found: &[Self], truth: &[Self]) -> usize {
        found.len() + truth.len()
            - 2 * found.iter().filter(|span| truth.binary_search(span).is_ok()).count()
    }
}

/// The spans that were marked, and those that the chain pieces together from them.
fn score(sequence: &Sequence, chain: &Chain, reach: &Reach) -> Vec<Scored> {
    let mut in_chain = chain.run(sequence).spans();
    sequence.markers.keys().for_each(|&span| _ = in_chain.entry(span).or_default());
    let scored = |(span, in_chain): (Candidate, f64)| {
        let (n_for, n_against) = reach.vote_on(sequence, span);
        Scored {
            span,
            probability: f64::midpoint(n_for / (n_for + n_against), in_chain),
            n_workers: n_for + n_against,
        }
    };
    in_chain.into_iter().map(scored).collect()
}

fn consensus(
    layers: &[Vec<Scored>],
    markers: &Markers,
    n_answers: usize,
    labels: &[&Arc<str>],
    threshold: f64,
) -> Consensus<Span> {
    let mut kept = Vec::from_iter(layers.iter().flat_map(|layer| disjoint(layer, threshold)));
    if layers.len() > 1 {
        kept = without_rivals(kept, markers);
    }
    kept.sort_by_key(|it| it.span);
    let certainty = |it: &Scored| match kept.binary_search_by_key(&it.span, |kept| kept.span) {
        Ok(_) => tempered(it.probability, it.n_workers),
        Err(_) => tempered(1.0 - it.probability, n_answers as f64),
    };
    let span = |it: &Scored| Span {
        start: it.span.start,
        end: it.span.end,
        label: Arc::clone(labels[it.span.label]),
    };
    Consensus {
        marks: kept.iter().map(span).collect(),
        confidences: kept.iter().map(certainty).collect(),
        confidence: layers
            .iter()
            .flatten()
            .map(certainty)
            .fold(tempered(1.0, n_answers as f64), f64::min),
    }
}

/// The spans without overlap that are furthest above the threshold in all, by weighted interval scheduling.
fn disjoint(scored: &[Scored], threshold: f64) -> Vec<Scored> {
    let mut likely = Vec::from_iter(scored.iter().filter(|it| it.probability > threshold));
    likely.sort_by_key(|it| it.span.end);
    let n_before =
        |at: usize| likely[..at].partition_point(|other| other.span.end <= likely[at].span.start);
    // The best total among the first so many.
    let mut totals = vec![0.0];
    for (at, it) in likely.iter().enumerate() {
        totals.push(f64::max(totals[at], totals[n_before(at)] + it.probability - threshold));
    }
    let mut chosen = Vec::new();
    let mut n = likely.len();
    while n > 0 {
        if totals[n] > totals[n - 1] {
            chosen.push(*likely[n - 1]);
            n = n_before(n - 1);
        } else {
            n -= 1;
        }
    }
    chosen
}

/// Spans of different layers may overlap if most who marked the rarer one marked both. Otherwise the likelier stays.
fn without_rivals(mut spans: Vec<Scored>, markers: &Markers) -> Vec<Scored> {
    let are_rivals = |a: &Candidate, b: &Candidate| {
        let [of_a, of_b] = [a, b].map(|span| markers.get(span).map_or(&[][..], Vec::as_slice));
        2 * of_a.iter().filter(|answer| of_b.binary_search(answer).is_ok()).count()
            <= of_a.len().min(of_b.len())
    };
    spans.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    let mut kept: Vec<Scored> = Vec::new();
    for it in spans {
        let mut overlapping = kept
            .iter()
            .filter(|other| other.span.start < it.span.end && it.span.start < other.span.end);
        if !overlapping.any(|other| are_rivals(&it.span, &other.span)) {
            kept.push(it);
        }
    }
    kept
}
