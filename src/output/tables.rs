//! Each result's columns. Scripts depend on them, so new ones go last.

use std::cmp::Reverse;
use std::iter::repeat_n;

use super::ColumnType::{Count, Flag, Number, Text};
use super::{Cell, Records};
use crate::allocate::Purchases;
use crate::audit::Draw;
use crate::compare::ModelComparison;
use crate::data::weights;
use crate::live::Live;
use crate::metrics::Scores;
use crate::numeric::vector;
use crate::plan::Outlook;
use crate::quality::WorkerQuality;
use crate::{Annotations, ClassId, Fit, Item, ItemId};

/// Each item's class, and the probability of every class. Ratings that are numbers also get their [mean](Item::expected).
pub fn items(fit: &Fit) -> Records<'_> {
    let fixed = ["item", "label", "confidence", "tied", "n_labels"].map(String::from);
    let classes = fit.data().classes().iter().map(|class| format!("p_{class}"));
    let values = fit.data().class_values();
    let columns =
        fixed.into_iter().chain(classes).chain(values.as_ref().map(|_| "expected".into()));
    Records::new(columns, fit.items().len(), move |index, row| {
        let item = fit.item_at(index).expect("there is one row for each item");
        row.extend([
            item.name().into(),
            item.class().into(),
            item.confidence().into(),
            item.is_tied().into(),
            item.n_labels().into(),
        ]);
        row.extend(item.probabilities().iter().copied().map(Cell::Number));
        row.extend(values.as_ref().map(|values| vector::dot(values, item.probabilities()).into()));
    })
    .with_types([Text, Text, Number, Flag, Count, Number])
    .with_item_columns(fit.data().item_data())
}

/// The labels as they are, a row for each. The worker is missing if the data is anonymous. Any stated confidence
/// follows, and then any distribution.
#[doc(alias = "convert")]
pub fn labels(data: &Annotations) -> Records<'_> {
    // The row after each vote's last, if they have counts.
    let mut ends = data.votes.counts(0..data.votes.len()).to_vec();
    (1..ends.len()).for_each(|vote| ends[vote] += ends[vote - 1]);
    let statements = &data.votes.statements;
    let is_bare =
        |at: usize| !statements.has_distribution(at) && data.votes.confidence(at).is_some();
    let has_bare = data.has_confidence() && (0..data.votes.len()).any(is_bare);
    let has_distributions = statements.has_distributions();
    let shared = Vec::from_iter(
        (0..data.n_answers()).filter(|&label| has_distributions && statements.has_column(label)),
    );
    let columns = ["item", "worker", "label"]
        .into_iter()
        .chain(has_bare.then_some("confidence"))
        .map(String::from);
    let shares = shared.iter().map(|&label| format!("p_{}", data.label_names().at(label)));
    Records::new(Vec::from_iter(columns.chain(shares)), data.n_labels(), move |index, row| {
        let position = match ends.is_empty() {
            true => index,
            false => ends.partition_point(|&end| end <= index as f64),
        };
        let (item, worker, label) = data.votes.at(position);
        let worker = (!data.is_anonymous()).then(|| data.workers().at(worker));
        row.extend([
            data.items().at(item).into(),
            worker.into(),
            data.label_names().at(label).into(),
        ]);
        row.extend(has_bare.then(|| data.votes.confidence(position).into()));
        let has_distribution = statements.has_distribution(position);
        row.extend(
            shared
                .iter()
                .map(|&label| has_distribution.then(|| statements.share(position, label)).into()),
        );
    })
    .with_types([Text, Text, Text, Number])
    .with_item_columns(data.item_data())
}

/// Some of a fit's items, such as those [to review](Fit::items_to_review), with their votes. If it has
/// classifiers, the column `disputed` has their class where they and the workers confidently differ. The column `doubt` says
/// [why](Item::doubt) each is listed, and `truth` is empty, for a reviewer to fill in.
pub fn review<'a>(fit: &'a Fit, items: &'a [Item<'a>]) -> Records<'a> {
    review_of(fit, items.iter().map(Item::id).collect())
}

pub(crate) fn review_of(fit: &Fit, items: Vec<ItemId>) -> Records<'_> {
    let disputed = (fit.data().n_classifiers() > 0).then_some("disputed");
    let columns = ["item", "label", "confidence", "n_labels", "votes"]
        .into_iter()
        .chain(disputed)
        .chain(["doubt", "truth"]);
    Records::new(columns, items.len(), move |index, row| {
        let item = fit.item_at(items[index].index()).expect("the items are the fit's");
        row.extend([
            item.name().into(),
            item.class().into(),
            item.confidence().into(),
            item.n_labels().into(),
            votes(fit.data(), item.id()).into(),
        ]);
        row.extend(disputed.map(|_| fit.dispute(item.id().index()).map(|(_, class)| class).into()));
        row.extend([item.doubt().to_string().into(), Cell::Missing]);
    })
    .with_types([Text, Text, Number, Count, Text])
    .with_item_columns(fit.data().item_data())
}

/// Each worker's [quality](crate::quality::workers): flagged workers first, each group by the harm
/// that they do. If the data has checked items, further columns give the recall of each class. If it has a
/// stated confidence, the last three describe that.
pub fn workers(data: &Annotations, mut workers: Vec<WorkerQuality>) -> Records<'_> {
    sort_by_concern(&mut workers);
    let columns = [
        "worker",
        "n_labels",
        "accuracy",
        "lower",
        "upper",
        "spammer_score",
        "confuses",
        "with",
        "flags",
        "evidence",
        "harm",
        "changes",
    ];
    let recalled = data.classes().ids().filter(|_| data.n_checked() > 0);
    let recalled: Vec<ClassId> = recalled.collect();
    let recalls = recalled.iter().map(|&class| format!("recall_{}", &data.classes()[class]));
    let has_confidence = data.has_confidence();
    let of_confidence =
        ["mean_confidence", "informative", "too_sure"].into_iter().filter(|_| has_confidence);
    let columns =
        columns.map(String::from).into_iter().chain(recalls).chain(of_confidence.map(String::from));
    let columns = Vec::from_iter(columns);
    let types = [Text, Count, Number, Number, Number, Number, Text, Text, Text, Text, Count, Count];
    let types = types.into_iter().chain(repeat_n(Number, recalled.len() + 1)).chain([Flag]);
    Records::new(columns, workers.len(), move |index, row| {
        let worker = &workers[index];
        let (lower, upper) = worker.accuracy_interval();
        let confusion = worker.commonest_confusion();
        row.extend([
            data.workers()[worker.id()].into(),
            worker.n_labels().into(),
            worker.accuracy().into(),
            lower.into(),
            upper.into(),
            worker.spammer_score().into(),
            confusion.map(|(class, ..)| &data.classes()[class]).into(),
            confusion.map(|(_, label, _)| &data.label_names()[label]).into(),
        ]);
        row.extend(super::answers::flags(worker.flags()));
        row.extend([harm(worker).into(), worker.n_decided().into()]);
        row.extend(recalled.iter().map(|&class| Cell::from(worker.recall(class))));
        if has_confidence {
            row.extend([
                worker.mean_confidence().into(),
                worker.is_confidence_informative().into(),
                worker.is_too_sure().into(),
            ]);
        }
    })
    .with_types(types)
}

/// Each worker of a live project, as they stand.
pub fn live_workers(live: &Live) -> Records<'_> {
    let workers = Vec::from_iter(live.workers());
    Records::new(["worker", "n_labels", "accuracy", "flagged"], workers.len(), move |index, row| {
        let worker = &workers[index];
        row.extend([
            worker.name().into(),
            worker.n_labels().into(),
            worker.accuracy().into(),
            worker.is_flagged().into(),
        ]);
    })
    .with_types([Text, Count, Number, Flag])
}

/// The items to check, with an empty column for their true classes, and any sampling weights.
pub fn draw<'a>(data: &'a Annotations, draw: &'a Draw) -> Records<'a> {
    let weights = draw.weights();
    let columns = ["item", "truth"].into_iter().chain(weights.map(|_| weights::COLUMN));
    Records::new(columns, draw.items().len(), move |index, row| {
        row.extend([data.items()[draw.items()[index]].into(), Cell::Missing]);
        row.extend(weights.map(|weights| weights[index].into()));
    })
    .with_types([Text, Text, Number])
    .with_blind_item_columns(data.item_data())
}

/// The points of a [forecast](crate::plan::Forecast), with their ranges and their cost.
pub fn outlooks(outlooks: &[Outlook]) -> Records<'_> {
    let columns = ["labels_per_item", "accuracy", "lower", "upper", "more_labels"];
    let are_whole = outlooks.iter().all(|outlook| outlook.labels_per_item().fract() == 0.0);
    Records::new(columns, outlooks.len(), move |index, row| {
        let outlook = outlooks[index];
        let (n, (lower, upper)) = (outlook.labels_per_item(), outlook.range());
        row.push(if are_whole { Cell::Count(n as u64) } else { n.into() });
        row.extend([outlook.accuracy(), lower, upper].map(Cell::from));
        row.push(outlook.n_more_labels().into());
    })
    .with_types([if are_whole { Count } else { Number }, Number, Number, Number, Count])
}

/// The labels to buy. The column `worker` is there if they were assigned.
pub fn requests(purchases: &Purchases) -> Records<'_> {
    let names_workers = purchases.are_assigned;
    let columns = ["item", "worker", "n_labels", "gain"];
    let columns = columns.into_iter().filter(|&column| names_workers || column != "worker");
    Records::new(columns, purchases.len(), move |index, row| {
        let purchase = purchases.at(index);
        row.push(purchase.item().into());
        row.extend(names_workers.then(|| purchase.worker().into()));
        row.extend([purchase.n_labels().into(), purchase.gain().into()]);
    })
    .with_types([Text].into_iter().chain(names_workers.then_some(Text)).chain([Count, Number]))
    .with_item_columns(purchases.data.item_data())
}

/// One row of scores. A result without probabilities has no log loss or calibration error.
pub fn scores(scores: &Scores, has_probabilities: bool) -> Records<'_> {
    let measures = measures(scores, has_probabilities).map(|(name, value)| (name, value.into()));
    Records::one_row([("n_items", scores.n_items().into())].into_iter().chain(measures).collect())
}

/// A row for each model.
pub fn comparison(comparison: &ModelComparison) -> Records<'_> {
    let cells = |index: usize| {
        let entry = &comparison.entries[index];
        let mut cells = vec![
            ("model", Cell::from(entry.fit.model())),
            ("held_out", entry.held_out.into()),
            ("confidence", entry.fit.mean_confidence().into()),
        ];
        let measures = entry.scores.iter().flat_map(|scores| measures(scores, true));
        cells.extend(measures.filter_map(|(name, value)| Some((name, value?.into()))));
        cells.push(("converged", entry.fit.is_converged().into()));
        cells.push(("seconds", entry.duration.as_secs_f64().into()));
        cells
    };
    let first = Records::one_row(cells(0));
    Records::new(first.columns(), comparison.entries.len(), move |index, row| {
        row.extend(cells(index).into_iter().map(|(_, cell)| cell));
    })
    .with_types(first.types())
}

fn measures(scores: &Scores, has_probabilities: bool) -> [(&'static str, Option<f64>); 6] {
    [
        ("accuracy", Some(scores.accuracy())),
        ("macro_f1", Some(scores.macro_f1())),
        ("l1", scores.l1()),
        ("l2", scores.l2()),
        ("log_loss", has_probabilities.then(|| scores.log_loss())),
        ("calibration_error", has_probabilities.then(|| scores.calibration_error())),
    ]
}

/// An item's labels with their counts, commonest first.
pub(super) fn votes(data: &Annotations, item: ItemId) -> String {
    let votes = data.votes.counted(item.index());
    let mut votes: Vec<_> = votes.map(|(_, label, count)| (label, count as usize)).collect();
    votes.sort_unstable();
    let total = |alike: &[(usize, usize)]| {
        (data.label_names().at(alike[0].0), alike.iter().map(|(_, count)| count).sum::<usize>())
    };
    let mut counts: Vec<_> = votes.chunk_by(|a, b| a.0 == b.0).map(total).collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    Vec::from_iter(counts.iter().map(|(label, count)| format!("{label} ×{count}"))).join(", ")
}

/// In whole labels. A worker who is better than the median does none.
pub(super) fn harm(worker: &WorkerQuality) -> usize {
    worker.harm().max(0.0).round() as usize
}

pub(super) fn sort_by_concern(workers: &mut [WorkerQuality]) {
    // Workers are large and may be many, so keys are sorted in their place.
    workers.sort_by_cached_key(|worker| (worker.flags().is_empty(), (-1e9 * worker.harm()) as i64));
}
