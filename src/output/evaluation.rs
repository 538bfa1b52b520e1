//! The columns of rates by group, of judges against people, and of workers by batch.

use std::iter::repeat_n;

use super::ColumnType::{Count, Flag, Number, Text};
use super::{Cell, Records};
use crate::Annotations;
use crate::estimate::Estimates;
use crate::quality::{Batches, Replacement};

/// The groups' own columns, and then each estimate. Any ranks come last.
pub fn estimates(estimates: &Estimates) -> Records<'_> {
    let (by, rows) = (estimates.by(), estimates.rows());
    let mut own = vec!["class", "estimate", "lower", "upper", "n_items", "n_checked"];
    if rows.iter().any(|row| row.rank().is_some()) {
        own.extend(["rank", "best_rank", "worst_rank"]);
    }
    let columns =
        by.iter().map(|name| apart_from(&own, name)).chain(own.iter().map(|&name| name.to_owned()));
    Records::new(columns, rows.len(), |index, row| {
        let estimate = &rows[index];
        let (lower, upper) = estimate.interval().unzip();
        row.extend(estimate.group().iter().map(|cell| Cell::from(cell.as_str())));
        row.extend([estimate.class().into(), estimate.value().into(), lower.into(), upper.into()]);
        row.extend([estimate.n_items(), estimate.n_checked()].map(Cell::from));
        row.extend(
            estimate
                .rank()
                .iter()
                .flat_map(|rank| [rank.place(), rank.range().0, rank.range().1])
                .map(Cell::from),
        );
    })
    .with_types(repeat_n(Text, by.len() + 1).chain([Number, Number, Number, Count]))
}

/// Whether each worker can replace the references.
pub fn replacements<'a>(data: &'a Annotations, found: &'a [Replacement]) -> Records<'a> {
    let columns = ["worker", "n_items", "can_replace", "winning_rate", "advantage", "evidence"];
    Records::new(columns, found.len(), |index, row| {
        let own = &found[index];
        row.extend([
            data.workers()[own.worker()].into(),
            own.n_items().into(),
            own.can_replace().into(),
        ]);
        row.extend([own.winning_rate().into(), own.advantage().into(), own.to_string().into()]);
    })
    .with_types([Text, Count, Flag, Number, Number, Text])
}

/// Each worker in each batch, with those who drift first.
pub fn batches<'a>(data: &'a Annotations, batches: &'a Batches) -> Records<'a> {
    let mut columns = Vec::from(["worker", "n_labels", "agreement", "flags", "evidence"]);
    let column = apart_from(&columns, batches.column());
    columns.insert(1, &column);
    let mut workers = Vec::from_iter(batches.stints().chunk_by(|a, b| a.worker() == b.worker()));
    workers.sort_by_key(|stints| stints.iter().all(|stint| stint.drift().is_none()));
    let stints = Vec::from_iter(workers.into_iter().flatten());
    Records::new(columns, stints.len(), move |index, row| {
        let stint = stints[index];
        let [flag, evidence] = stint
            .drift()
            .map_or_else(Default::default, |it| ["drifting".to_owned(), it.to_string()]);
        row.extend([
            data.workers()[stint.worker()].into(),
            batches.names()[stint.batch()].as_str().into(),
        ]);
        row.extend([
            stint.n_labels().into(),
            stint.agreement().into(),
            flag.into(),
            evidence.into(),
        ]);
    })
    .with_types([Text, Text, Count, Number, Text])
}

/// The name of a column about the items, beside a table's own.
fn apart_from(own: &[&str], name: &str) -> String {
    if own.contains(&name) { format!("item_{name}") } else { name.to_owned() }
}
