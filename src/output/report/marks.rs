//! The report on spans, boxes or transcripts.

use std::collections::BTreeMap;

use super::layout::{Cell, Finding, MAX_ITEMS, MAX_ROWS, Part, Section};
use super::{Report, class_findings, classes, mark_examples};
use crate::marks::{Mark, MarkAgreement, MarkFit, MarkKind, MarkScores, MarkedItem};
use crate::output::percent::Percent;
use crate::output::pictures::bars::{self, Bar};
use crate::output::size;
use crate::text::grouped;

pub(super) fn part<M: Mark>(fit: &MarkFit<M>, report: &Report) -> Part {
    let data = fit.data();
    let n_items = fit.items().len();
    let doubtful = fit.items_to_review(report.confidence);
    let n_marks = fit.items().map(|item| item.marks().len()).sum();
    let mut findings = vec![class_findings::settled(doubtful.len(), n_items, report.confidence)];
    findings.extend(agreement(MarkAgreement::of(data).overall()));
    let about = data.item_data();
    if M::KIND == MarkKind::Spans
        && about.columns().all(|column| !["text", "tokens"].contains(&column))
    {
        findings.push(Finding::new(
            "The spans are not shown on their text.",
            "The input did not have the texts.",
            false,
        ));
    }
    findings.extend(report.findings_of(fit.warnings()));

    let mut sections = Vec::from_iter(labels(fit, n_marks));
    sections.extend([
        classes::confidence(fit.items().map(|item| item.confidence()), report.confidence),
        mark_examples::section(fit, report),
        workers(fit, report),
        review(fit, &doubtful),
    ]);
    let (tile, footer) = match M::KIND {
        MarkKind::Spans => (
            "Spans found",
            "crowdlabel keeps or drops each span that a worker marked. An item's confidence is the lowest among those choices.",
        ),
        MarkKind::Boxes => (
            "Boxes found",
            "crowdlabel keeps or drops each box that a worker drew. An image's confidence is the lowest among those choices.",
        ),
        MarkKind::Transcripts => (
            "Words",
            "A transcript's confidence is the share of its words that are expected to be right.",
        ),
    };
    Part {
        question: None,
        size: size::of_marks(data),
        tiles: vec![
            ("Items settled", Percent(1.0 - doubtful.len() as f64 / n_items as f64).to_string()),
            (tile, grouped(n_marks)),
            ("Answers per item", format!("{:.1}", data.n_answers() as f64 / n_items as f64)),
            ("Workers", grouped(data.workers().len())),
        ],
        findings,
        sections,
        footer: footer.to_owned(),
    }
}

fn agreement(scores: MarkScores) -> Option<Finding> {
    Some(match scores.word_error_rate() {
        Some(rate) => Finding::new(
            format!("Two workers differ on {} of the words.", Percent(rate)),
            "Case and punctuation do not count.",
            false,
        ),
        None => {
            let headline =
                format!("Two workers agree on {} of what they mark.", Percent(scores.f1()?));
            Finding::new(headline, "That is the F1 between two answers to the same item.", false)
        }
    })
}

fn labels<M: Mark>(fit: &MarkFit<M>, n_marks: usize) -> Option<Section> {
    let mut counts = BTreeMap::<&str, f64>::new();
    for label in fit.items().flat_map(|item| item.marks()).filter_map(M::shared_label) {
        *counts.entry(label).or_default() += 1.0;
    }
    let bars = Vec::from_iter(counts.into_iter().map(|(label, count)| Bar {
        name: label.to_owned(),
        count,
        is_amber: false,
    }));
    let caption = format!("The result's {} by label", M::KIND);
    (!bars.is_empty()).then(|| {
        Section::new("classes", "Labels", "")
            .beside_another(bars::draw("classes", &caption, bars, n_marks))
    })
}

fn workers<M: Mark>(fit: &MarkFit<M>, report: &Report) -> Section {
    let mut workers = Vec::from_iter(fit.workers().into_iter().enumerate());
    workers.sort_by(|(_, (_, a)), (_, (_, b))| a.merit().total_cmp(&b.merit()));
    let row = |(position, (name, scores)): (usize, (&str, MarkScores))| {
        let shares = [scores.f1(), scores.precision(), scores.recall(), scores.word_error_rate()]
            .map(Cell::percent);
        [Cell::name(&report.worker_name(position, name)), Cell::count(scores.n_items())]
            .into_iter()
            .chain(shares)
            .collect()
    };
    let introduction = match M::KIND {
        MarkKind::Transcripts => {
            "Each worker is scored against the result, by the share of words that are wrong, added or left out."
        }
        _ => {
            "Precision is the share of a worker's marks that are in the result, and recall the share of the result that they marked. F1 combines the two."
        }
    };
    let columns = ["Worker", "Answers scored", "F1", "Precision", "Recall", "Word errors"];
    Section::new("workers", "Workers", introduction).with_table(
        &columns,
        workers.into_iter().map(row),
        MAX_ROWS,
    )
}

fn review<M: Mark>(fit: &MarkFit<M>, doubtful: &[MarkedItem<'_, M>]) -> Section {
    let row = |item: &MarkedItem<'_, M>| {
        vec![
            Cell::name(item.name()),
            Cell::about(item.name(), fit.data().item_data()),
            Cell::prose(&M::describe_answer(item.marks())),
            Cell::percent(item.confidence()),
        ]
    };
    Section::new(
        "review",
        "Items to review",
        "The items that are not settled, most doubtful first.",
    )
    .with_table(&["Item", "Text", "Result", "Confidence"], doubtful.iter().map(row), MAX_ITEMS)
}
