//! The columns of spans, boxes and transcripts.

use std::iter::repeat_n;

use super::ColumnType::{self, Count, Number, Text};
use super::{Cell, Records};
use crate::marks::{Mark, MarkAgreement, MarkFit, MarkKind, MarkScores, MarkedItem, Markings};

/// The columns of a mark, or of a whole transcript, with their types.
fn columns<M: Mark>() -> Vec<(&'static str, ColumnType)> {
    let place = M::COLUMNS
        .iter()
        .map(|&name| (name, if M::KIND == MarkKind::Spans { Count } else { Number }));
    place.chain([(if M::COLUMNS.is_empty() { "text" } else { "label" }, Text)]).collect()
}

/// An answer's rows, as positions among its marks. A transcript, or an answer with no mark, is one row without a position.
fn rows<M: Mark>(marks: &[M]) -> impl Iterator<Item = Option<usize>> + use<M> {
    let n_marks = if M::COLUMNS.is_empty() { 0 } else { marks.len() };
    (0..n_marks.max(1)).map(move |at| (at < n_marks).then_some(at))
}

fn fill<'a, M: Mark>(marks: &'a [M], at: Option<usize>, row: &mut Vec<Cell<'a>>) {
    let cell = |number: f64| {
        if M::KIND == MarkKind::Spans { Cell::Count(number as u64) } else { number.into() }
    };
    match at.map(|at| &marks[at]) {
        Some(mark) => row.extend(
            mark.place()
                .into_iter()
                .map(cell)
                .chain([mark.shared_label().map(|label| &label[..]).into()]),
        ),
        None if M::COLUMNS.is_empty() => row.push(M::describe(marks).into()),
        None => row.extend(repeat_n(Cell::Missing, M::COLUMNS.len() + 1)),
    }
}

fn typed<'a>(
    columns: Vec<(&str, ColumnType)>,
    n_rows: usize,
    fill: impl Fn(usize, &mut Vec<Cell<'a>>) + Send + Sync + 'a,
) -> Records<'a> {
    let (names, types): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    Records::new(names, n_rows, fill).with_types(types)
}

/// A row for each span or box with its confidence, or for each transcript with its own and then its words'. An item with no span
/// or box has one row, in which the confidence is that of there being none.
pub fn marks<M: Mark>(fit: &MarkFit<M>) -> Records<'_> {
    let mut names = [vec![("item", Text)], columns::<M>(), vec![("confidence", Number)]].concat();
    names.extend(M::COLUMNS.is_empty().then_some(("word_confidences", Text)));
    let all =
        Vec::from_iter(fit.items().flat_map(|item| rows(item.marks()).map(move |at| (item, at))));
    typed(names, all.len(), move |index, row| {
        let (item, at) = all[index];
        row.push(item.name().into());
        fill(item.marks(), at, row);
        row.push(at.map_or(item.confidence(), |at| item.confidences()[at]).into());
        if M::COLUMNS.is_empty() {
            row.push(
                Vec::from_iter(item.confidences().iter().map(|share| format!("{share:.2}")))
                    .join(" ")
                    .into(),
            );
        }
    })
    .with_item_columns(fit.data().item_data())
}

/// The answers as they are, in the same rows.
pub fn markings<M: Mark>(data: &Markings<M>) -> Records<'_> {
    let all =
        Vec::from_iter(data.iter().flat_map(|answer| rows(answer.2).map(move |at| (answer, at))));
    typed(
        [vec![("item", Text), ("worker", Text)], columns::<M>()].concat(),
        all.len(),
        move |index, row| {
            let ((item, worker, marks), at) = all[index];
            row.extend([item.into(), worker.into()]);
            fill(marks, at, row);
        },
    )
    .with_item_columns(data.item_data())
}

/// Some items, such as those [to review](MarkFit::items_to_review), with their result and each worker's answer. Transcripts also have an empty
/// `truth`, for a reviewer to fill in.
pub fn marked_items<'a, M: Mark>(
    fit: &'a MarkFit<M>,
    items: Vec<MarkedItem<'a, M>>,
) -> Records<'a> {
    let mut columns = vec![
        ("item", Text),
        ("result", Text),
        ("confidence", Number),
        ("n_labels", Count),
        ("answers", Text),
    ];
    let has_truth = M::KIND == MarkKind::Transcripts;
    columns.extend(has_truth.then_some(("truth", Text)));
    typed(columns, items.len(), move |index, row| {
        let item = items[index];
        let answers = Vec::from_iter(
            item.answers()
                .map(|(worker, marks)| format!("{worker}: {}", M::describe_answer(marks))),
        );
        row.extend([
            item.name().into(),
            M::describe_answer(item.marks()).into(),
            item.confidence().into(),
            answers.len().into(),
            answers.join(" | ").into(),
        ]);
        row.extend(has_truth.then_some(Cell::Missing));
    })
    .with_item_columns(fit.data().item_data())
}

/// The main measure comes first.
fn measures(scores: &MarkScores) -> Vec<(&'static str, Option<f64>)> {
    match scores.are_words {
        true => vec![("word_error_rate", scores.word_error_rate())],
        false => vec![
            ("f1", scores.f1()),
            ("precision", scores.precision()),
            ("recall", scores.recall()),
        ],
    }
}

/// Each worker's [scores](MarkFit::workers), from the worst. `n_labels` counts the answers that could be scored.
pub fn markers<M: Mark>(fit: &MarkFit<M>) -> Records<'_> {
    let mut workers = fit.workers();
    workers.sort_by(|(_, a), (_, b)| a.merit().total_cmp(&b.merit()));
    let measured = measures(&MarkScores::none::<M>()).into_iter().map(|(name, _)| (name, Number));
    let columns = [("worker", Text), ("n_labels", Count)]
        .into_iter()
        .chain(measured)
        .chain([("n_marks", Count)]);
    typed(columns.collect(), workers.len(), move |index, row| {
        let (name, scores) = &workers[index];
        row.extend([Cell::from(*name), scores.n_items().into()]);
        row.extend(measures(scores).into_iter().map(|(_, value)| value.into()));
        row.push(scores.n_marks().into());
    })
}

/// One row of scores.
pub fn mark_scores<'a>(scores: &MarkScores) -> Records<'a> {
    let measures = measures(scores).into_iter().map(|(name, value)| (name, value.into()));
    Records::one_row([("n_items", scores.n_items().into())].into_iter().chain(measures).collect())
}

/// One row, with the F1 or the word error rate between two workers.
pub fn mark_agreement<'a>(agreement: &MarkAgreement) -> Records<'a> {
    let overall = agreement.overall();
    let (name, value) = measures(&overall)[0];
    Records::one_row(vec![
        ("n_items", overall.n_items().into()),
        (&format!("pairwise_{name}"), value.into()),
    ])
}

/// The same for each two workers who share at least `min_items`.
pub fn mark_pairs(agreement: &MarkAgreement, min_items: usize) -> Records<'_> {
    let pairs =
        Vec::from_iter(agreement.pairs().filter(|(_, scores)| scores.n_items() >= min_items));
    let columns = vec![
        ("worker_a", Text),
        ("worker_b", Text),
        ("n_items", Count),
        (measures(&agreement.overall())[0].0, Number),
    ];
    typed(columns, pairs.len(), move |index, row| {
        let ([a, b], scores) = &pairs[index];
        row.extend([
            Cell::from(*a),
            Cell::from(*b),
            scores.n_items().into(),
            measures(scores)[0].1.into(),
        ]);
    })
}
