//! The report on a fit of answers with several labels.

use super::layout::{Cell, Finding, MAX_ITEMS, MAX_ROWS, Part, Section};
use super::{Report, class_findings, classes};
use crate::multilabel::{SetFit, Tagger};
use crate::numeric::simplex;
use crate::output::percent::Percent;
use crate::output::pictures::bars::{self, Bar, MAX_BARS};
use crate::output::size;
use crate::text::grouped;

pub(super) fn part(fit: &SetFit, report: &Report) -> Part {
    let data = fit.data();
    let n_items = data.items().len();
    let probabilities = fit.probabilities();
    let mut counts = vec![0.0; data.classes().len()];
    // Each item's class that is nearest to even odds, with the confidence of that call.
    let mut closest = Vec::new();
    for item in 0..n_items {
        let row = probabilities.row(item);
        counts.iter_mut().zip(row).for_each(|(count, &share)| *count += f64::from(share > 0.5));
        let calls = row.iter().map(|share| share.max(1.0 - share)).enumerate();
        closest.push(calls.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 1.0)));
    }
    let mut doubtful = Vec::from_iter(
        (0..n_items).filter(|&item| closest[item].1 < report.confidence - simplex::TIE),
    );
    doubtful.sort_by(|&a, &b| closest[a].1.total_cmp(&closest[b].1));
    let row = |&item: &usize| {
        let name = data.items().at(item);
        let (class, _) = closest[item];
        vec![
            Cell::name(name),
            Cell::about(name, data.item_data()),
            Cell::prose(&fit.labels(item).join(", ")),
            Cell::name(data.classes().at(class)),
            Cell::percent(probabilities.row(item)[class]),
        ]
    };
    let review = Section::new(
        "review",
        "Items to review",
        "The items on which some class is in doubt, most doubtful first.",
    )
    .with_table(
        &["Item", "Text", "Classes", "Class in doubt", "Its probability"],
        doubtful.iter().map(row),
        MAX_ITEMS,
    );

    let sizes = data.classes().iter().zip(&counts).map(|(class, &count)| Bar {
        name: class.to_owned(),
        count,
        is_amber: false,
    });
    let mut sizes = Vec::from_iter(sizes);
    let mut caption = "Items that have each class".to_owned();
    // Classes overlap, so the rest cannot be added up.
    if sizes.len() > MAX_BARS {
        sizes.sort_by(|a, b| b.count.total_cmp(&a.count));
        sizes.truncate(MAX_BARS);
        caption = format!("Items that have each of the {MAX_BARS} commonest classes");
    }
    let mut findings = vec![class_findings::settled(doubtful.len(), n_items, report.confidence)];
    if fit.is_hedged() {
        findings.push(Finding::new(
            "Each item seems to have just one class.",
            "Workers seem to tick several when they are unsure.",
            false,
        ));
    }
    findings.extend(report.findings_of(fit.warnings()));
    Part {
        question: None,
        size: size::of_sets(data),
        tiles: vec![
            (
                "Items settled",
                Percent(1.0 - doubtful.len() as f64 / n_items.max(1) as f64).to_string(),
            ),
            (
                "Classes per item",
                format!("{:.1}", counts.iter().sum::<f64>() / n_items.max(1) as f64),
            ),
            ("Items", grouped(n_items)),
            ("Workers", grouped(data.workers().len())),
        ],
        findings,
        sections: vec![
            Section::new("classes", "Classes", "An item may have several, or none.")
                .beside_another(bars::draw("classes", &caption, sizes, n_items)),
            classes::confidence(
                closest.iter().map(|&(_, confidence)| confidence),
                report.confidence,
            ),
            workers(fit, report),
            review,
        ],
        footer: "An item's confidence is that of its most doubtful class.".to_owned(),
    }
}

fn workers(fit: &SetFit, report: &Report) -> Section {
    let mut taggers = Vec::from_iter(fit.workers().into_iter().enumerate());
    taggers.sort_by(|(_, a), (_, b)| a.merit().total_cmp(&b.merit()));
    let row = |(position, tagger): (usize, Tagger)| {
        let name = report.worker_name(position, fit.data().workers().at(position));
        let scores = [tagger.f1(), tagger.precision(), tagger.recall()].map(Cell::percent);
        [Cell::name(&name), Cell::count(tagger.n_answers())].into_iter().chain(scores).collect()
    };
    let introduction = "Precision is the share of a worker's ticks that are right, and recall the share of the true classes that they \
                        ticked. F1 combines the two.";
    Section::new("workers", "Workers", introduction).with_table(
        &["Worker", "Answers", "F1", "Precision", "Recall"],
        taggers.into_iter().map(row),
        MAX_ROWS,
    )
}
