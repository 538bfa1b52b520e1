use std::sync::Arc;

use super::prelude::*;
use crate::audit::Auditor;
use crate::data::item_data::JOINT;
use crate::io::Reader;
use crate::marks::MarkKind;
use crate::multilabel::SetScores;
use crate::output::{Presentation, Records};
use crate::tasks::AnyMarkFit;
use crate::{Fit, ItemData, Scheme, Truth, metrics, ranking};

request! {
    /// Score a result against known classes
    ///
    /// If they cover only some of its items, it also says what they prove of the rest, as a random sample.
    pub struct Evaluate {
        /// What aggregate or rank wrote or saved, or any table of item and label
        result: Option<Input> as "RESULT",
        /// The true classes, with the columns item and truth
        truth: Option<Input> as "FILE",
        /// The result has sets of classes, which its column labels usually shows
        multi_label: bool,
        /// The result is a ranking, which its columns usually show; the truth has item and score
        comparisons: bool,
        /// The result has spans, boxes or transcripts, which its columns usually show
        answers: Option<MarkKind> as "KIND",
        /// The classes are ordered, as in the result or in `classes`; adds L1 and L2
        ordinal: bool,
        /// The classes and their order
        classes: Vec<String> as "A,B,C",
        /// What stands for no truth, beside an empty cell [default: NA, NaN, null, #N/A and their like]
        missing: Vec<String> as "A,B",
    }
    with {
        output: Output,
    }
    requires [result, truth]
}

impl Perform for Evaluate {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.exclude("multi_label", &["ordinal", "classes", "comparisons"])?;
        job.exclude("comparisons", &["ordinal", "classes"])?;
        job.exclude("answers", &["multi_label", "comparisons", "ordinal", "classes"])?;
        let result = super::required("result", &self.result)?;
        let truth = super::required("truth", &self.truth)?;
        // Their columns say how to read them, so each is read twice.
        result.hold(job)?;
        truth.hold(job)?;
        let view = self.output.open_text(job)?;
        let finding = if result.holds_fit()? {
            self.of_fit(result.fit()?, truth, job)?
        } else {
            self.of_table(result, truth, job)?
        };
        view.show(finding, job)
    }
}

impl Evaluate {
    fn of_fit(&self, fitted: Fitted, truth: &Input, job: &mut Job<'_>) -> Result<Finding> {
        job.refuse(&["ordinal", "classes"], "a finished fit, which has its own")?;
        for (kind, option) in [(Kind::Sets, "multi_label"), (Kind::Comparisons, "comparisons")] {
            if fitted.kind() != kind {
                job.refuse(&[option], &format!("a fit of {}", fitted.kind().noun()))?;
            }
        }
        if self.answers.is_some_and(|kind| Kind::Marks(kind) != fitted.kind()) {
            job.refuse(&["answers"], &format!("a fit of {}", fitted.kind().noun()))?;
        }
        let reader = self.reader_of(fitted.answers().side_reader());
        let truth = truth.source(job)?;
        match fitted {
            Fitted::Classes(fit) => score_classes(fit, &reader.read_truth(truth)?, true, job),
            Fitted::Sets(fit) => Ok(show_sets(SetScores::of(&fit, &reader.read_sets(truth)?)?)),
            Fitted::Marks(fit) => fit.evaluate(&reader, truth),
            Fitted::Ranking(ranking) => score_ranking(ranking.scores(), reader.read_scores(truth)?),
        }
    }

    fn of_table(&self, result: &Input, truth: &Input, job: &mut Job<'_>) -> Result<Finding> {
        let reader = Reader::new();
        let columns = if self.answers.is_some() {
            Vec::new()
        } else {
            reader.read_header(result.source(job)?)?
        };
        if let Some(kind) = self.answers.or_else(|| marks_in(&columns)) {
            job.refuse(&["multi_label", "comparisons", "ordinal", "classes"], kind.name())?;
            return AnyMarkFit::evaluate_file(
                kind,
                &self.reader_of(reader),
                [result.source(job)?, truth.source(job)?],
            );
        }
        let has = |name: &str| columns.iter().any(|column| column == name);
        // A result's own columns come before those that were kept, which may have any name.
        let answer = columns.iter().find(|it| ["label", "labels", "score"].contains(&it.as_str()));
        let is_first = |name: &str| answer.is_some_and(|answer| answer == name);
        let key = self.shared_key(result, truth, &columns, job)?;
        let beside = |reader: Reader| self.reader_of(reader.keyed_as(&key));

        if self.multi_label || (!self.comparisons && is_first("labels") && has("n_labels")) {
            job.unused(&["ordinal", "classes", "missing"], "on sets of classes");
            let known = beside(Reader::new()).read_sets(truth.source(job)?)?;
            Ok(show_sets(reader.evaluate_sets(result.source(job)?, &known)?))
        } else if self.comparisons || (is_first("score") && has("rank")) {
            job.unused(&["ordinal", "classes", "missing"], "on a ranking");
            let known = beside(Reader::new()).read_scores(truth.source(job)?)?;
            score_ranking(reader.read_scores(result.source(job)?)?, known)
        } else {
            let scheme = Scheme::new()
                .ordinal(self.ordinal)
                .with_list(trimmed(&self.classes), Scheme::classes);
            let fit = reader.scheme(scheme).read_result(result.source(job)?)?;
            let known = beside(Reader::new().beside(fit.data())).read_truth(truth.source(job)?)?;
            // A result that was read has a note only if it lacks probabilities.
            job.note_all(fit.notes());
            let has_probabilities = fit.notes().is_empty();
            score_classes(fit.into(), &known, has_probabilities, job)
        }
    }

    /// The columns that name an item in the truth, if it has no column `item` and the result has them beside that.
    fn shared_key(
        &self,
        result: &Input,
        truth: &Input,
        columns: &[String],
        job: &Job<'_>,
    ) -> Result<ItemData> {
        let known = Reader::new().read_header(truth.source(job)?)?;
        let shared = Vec::from_iter(columns.iter().filter(|column| known.contains(column)));
        if shared.len() < 2 || known.iter().any(|column| column == "item") {
            return Ok(ItemData::new());
        }
        let found = Reader::new().read_item_data(result.source(job)?)?;
        let Some(item) = found.items().next() else { return Ok(ItemData::new()) };
        let mut key = ItemData::new();
        for columns in shared.windows(item.split(JOINT).count()) {
            let parts = columns.iter().map(|column| found.get(item, column).unwrap_or_default());
            if Vec::from_iter(parts).join(JOINT) == item {
                key.set_key(columns);
            }
        }
        Ok(key)
    }

    fn reader_of(&self, reader: Reader) -> Reader {
        reader.with_list(trimmed(&self.missing), Reader::missing)
    }
}

/// By the columns that aggregate writes first.
fn marks_in(columns: &[String]) -> Option<MarkKind> {
    match Vec::from_iter(columns.iter().map(String::as_str))[..] {
        ["item", "start", "end", "label", ..] => Some(MarkKind::Spans),
        ["item", "x0", "y0", "x1", "y1", "label", ..] => Some(MarkKind::Boxes),
        ["item", "text", "confidence", "word_confidences", ..] => Some(MarkKind::Transcripts),
        _ => None,
    }
}

fn score_classes(
    fit: Arc<Fit>,
    truth: &Truth,
    has_probabilities: bool,
    job: &mut Job<'_>,
) -> Result<Finding> {
    let scores = metrics::evaluate(&fit, truth)?;
    job.warn_of(scores.warnings());
    let mut audit = None;
    if scores.n_items() < fit.items().len() {
        match Auditor::new().audit_against(&fit, truth) {
            Ok(found) => audit = Some(found),
            Err(reason) => job.note(reason),
        }
    }
    Ok(Finding::shown((scores, has_probabilities, audit), |(scores, has_probabilities, audit)| {
        Presentation::scores(scores, *has_probabilities, audit.as_ref())
    }))
}

fn show_sets(scores: SetScores) -> Finding {
    Finding::shown(scores, |scores| {
        Presentation::measures(Records::one_row(vec![
            ("n_items", scores.n_items().into()),
            ("accuracy", scores.accuracy().into()),
            ("macro_f1", scores.macro_f1().into()),
            ("micro_f1", scores.micro_f1().into()),
            ("log_loss", scores.log_loss().into()),
        ]))
    })
}

fn score_ranking(
    result: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    truth: Vec<(String, f64)>,
) -> Result<Finding> {
    Ok(Finding::shown(ranking::kendall_tau(result, truth)?, |&(tau, n_items)| {
        let measures = vec![("n_items", n_items.into()), ("kendall_tau", tau.into())];
        Presentation::measures(Records::one_row(measures))
    }))
}
