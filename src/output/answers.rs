//! The columns of rankings, of sets of classes, and of several questions.

use super::ColumnType::{self, Count, Number, Text};
use super::{Cell, Records};
use crate::multilabel::SetFit;
use crate::quality::Flag;
use crate::ranking::Ranking;
use crate::{Fit, Ticks};

/// Each thing's score, best first. If some were never compared with the rest, a column has their group. The last two have
/// its [range of ranks](Ranking::rank_ranges).
pub fn ranking(ranking: &Ranking) -> Records<'_> {
    let places = ranking.places();
    let group = places.last().filter(|last| last.group() > 1).map(|_| "group");
    let columns = ["item", "score", "lower", "upper", "rank", "n_comparisons"]
        .into_iter()
        .chain(group)
        .chain(["best_rank", "worst_rank"]);
    let ranges = ranking.rank_ranges();
    Records::new(columns, places.len(), move |index, row| {
        let (place, (lower, upper)) = (&places[index], places[index].interval());
        row.extend([place.name().into(), place.score().into(), lower.into(), upper.into()]);
        row.extend(
            [place.rank(), place.n_comparisons()]
                .into_iter()
                .chain(group.map(|_| place.group()))
                .chain([ranges[index].0, ranges[index].1])
                .map(Cell::from),
        );
    })
    .with_item_columns(ranking.data().item_data())
}

/// Those who made a ranking's comparisons: flagged ones first, each group from the least reliable.
pub fn judges(ranking: &Ranking) -> Records<'_> {
    let mut judges = Vec::from_iter(ranking.judges());
    judges.sort_by(|(_, a), (_, b)| a.concern(b));
    let columns = [
        "worker",
        "n_labels",
        "accuracy",
        "reliability",
        "lower",
        "upper",
        "bias",
        "flags",
        "evidence",
    ];
    Records::new(columns, judges.len(), move |index, row| {
        let (name, judge) = judges[index];
        let (lower, upper) = judge.reliability_interval();
        row.extend([
            name.into(),
            judge.n_comparisons().into(),
            judge.accuracy().into(),
            judge.reliability().into(),
            lower.into(),
            upper.into(),
            judge.bias().into(),
        ]);
        row.extend(flags(judge.flags()));
    })
    .with_types([Text, Count, Number, Number, Number, Number, Number, Text])
}

/// The kinds of some flags, and their evidence.
pub(super) fn flags(flags: &[Flag]) -> [Cell<'static>; 2] {
    let kinds: Vec<_> = flags.iter().map(|flag| flag.kind().to_string()).collect();
    let evidence: Vec<_> = flags.iter().map(ToString::to_string).collect();
    [kinds.join(" ").into(), evidence.join("; ").into()]
}

/// Each item's classes, joined by a vertical bar, and the probability of every class.
pub fn sets(fit: &SetFit) -> Records<'_> {
    let (data, n_answers) = (fit.data(), fit.n_answers());
    let classes = data.classes().iter().map(|class| format!("p_{class}"));
    let columns = ["item", "labels", "n_labels"].map(String::from).into_iter().chain(classes);
    Records::new(columns, n_answers.len(), move |item, row| {
        row.extend([
            data.items().at(item).into(),
            fit.labels(item).join("|").into(),
            n_answers[item].into(),
        ]);
        row.extend(fit.probabilities().row(item).iter().copied().map(Cell::Number));
    })
    .with_types([Text, Text, Count, Number])
    .with_item_columns(data.item_data())
}

/// The answers as they are, a row for each, with their classes joined by a vertical bar.
pub fn ticks(data: &Ticks) -> Records<'_> {
    let answers = Vec::from_iter(data.answers());
    Records::new(["item", "worker", "label"], answers.len(), move |index, row| {
        let answer = &answers[index];
        let classes: Vec<&str> =
            answer.classes.iter().map(|&class| data.classes().at(class)).collect();
        row.extend([
            data.items().at(answer.item).into(),
            data.workers().at(answer.worker).into(),
            classes.join("|").into(),
        ]);
    })
    .with_item_columns(data.item_data())
}

/// Those who gave a fit's ticks, from the worst.
pub fn taggers(fit: &SetFit) -> Records<'_> {
    let mut taggers = Vec::from_iter(fit.data().workers().iter().zip(fit.workers()));
    taggers.sort_by(|(_, a), (_, b)| a.merit().total_cmp(&b.merit()));
    Records::new(
        ["worker", "n_labels", "f1", "precision", "recall", "n_ticks"],
        taggers.len(),
        move |index, row| {
            let (name, tagger) = taggers[index];
            row.extend([name.into(), tagger.n_answers().into()]);
            row.extend(
                [tagger.f1(), tagger.precision(), tagger.recall(), tagger.n_ticks()]
                    .map(Cell::from),
            );
        },
    )
    .with_types([Text, Count, Number])
}

/// The [items](super::items) of each question, after its name. A class has one column, whichever questions have it.
pub fn questions(fits: &[(String, Fit)]) -> Records<'_> {
    const N_FIXED: usize = 6;
    let classes: crate::intern::Interner =
        fits.iter().flat_map(|(_, fit)| fit.data().classes().iter()).collect();
    let has_ratings = fits.iter().any(|(_, fit)| fit.data().class_values().is_some());
    let fixed = ["question", "item", "label", "confidence", "tied", "n_labels"].map(String::from);
    let columns: Vec<String> = fixed
        .into_iter()
        .chain(classes.strings().iter().map(|class| format!("p_{class}")))
        .chain(has_ratings.then(|| "expected".to_owned()))
        .collect();
    let sources = Vec::from_iter(fits.iter().map(|(_, fit)| fit.data().item_data()));
    let items: Vec<_> = fits
        .iter()
        .flat_map(|(question, fit)| fit.items().map(move |item| (question, fit, item)))
        .collect();
    Records::new(columns, items.len(), move |index, row| {
        let (question, fit, item) = items[index];
        row.extend([
            question.as_str().into(),
            item.name().into(),
            item.class().into(),
            item.confidence().into(),
            item.is_tied().into(),
            item.n_labels().into(),
        ]);
        row.resize(N_FIXED + classes.strings().len(), Cell::Missing);
        for (column, &share) in fit
            .data()
            .classes()
            .iter()
            .filter_map(|class| classes.find(class))
            .zip(item.probabilities())
        {
            row[N_FIXED + column as usize] = share.into();
        }
        row.extend(has_ratings.then(|| item.expected().into()));
    })
    .with_types([Text, Text, Text, Number, ColumnType::Flag, Count, Number])
    .with_item_columns_from(sources)
}
