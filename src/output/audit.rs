//! The columns of an audit.

use super::ColumnType::{Number, Text};
use super::{Cell, Records, claims};
use crate::audit::{Audit, Interval, Subset};
use crate::text::quote;

struct Claim {
    measure: &'static str,
    name: Option<String>,
    /// The estimate, and the ends of its interval.
    values: [Option<f64>; 3],
    cost: Option<f64>,
    statement: String,
}

impl Claim {
    fn new(
        measure: &'static str,
        name: Option<&str>,
        estimate: Option<f64>,
        statement: String,
    ) -> Self {
        Self {
            measure,
            name: name.map(String::from),
            values: [estimate, None, None],
            cost: None,
            statement,
        }
    }

    fn ranged(
        measure: &'static str,
        name: Option<&str>,
        interval: &Interval,
        statement: String,
    ) -> Self {
        let values = [interval.estimate(), interval.lower(), interval.upper()].map(Some);
        Self { values, ..Self::new(measure, name, None, statement) }
    }
}

/// A row for each of an audit's claims, and for each worker of a subset. With costs, a row for each panel of its curve
/// follows, with the panel's workers joined by `|`, its accuracy and its `cost`. The last column says each row in words.
pub fn audit<'a>(audit: &'a Audit, subset: Option<&Subset>) -> Records<'a> {
    let mut rows = proven(audit);
    rows.extend(subset.into_iter().flat_map(|subset| panels(audit, subset)));
    let has_costs = rows.iter().any(|claim| claim.cost.is_some());
    let columns = ["measure", "name", "estimate", "lower", "upper"]
        .into_iter()
        .chain(has_costs.then_some("cost"));
    let types = [Text, Text, Number, Number, Number].into_iter().chain(has_costs.then_some(Number));
    Records::new(columns.chain(["statement"]), rows.len(), move |index, row| {
        let claim = &rows[index];
        row.extend([claim.measure.into(), claim.name.clone().into()]);
        row.extend(claim.values.map(Cell::from));
        row.extend(has_costs.then(|| claim.cost.into()));
        row.push(claim.statement.clone().into());
    })
    .with_types(types.chain([Text]))
}

fn proven(audit: &Audit) -> Vec<Claim> {
    let mut rows = Vec::new();
    if let Some(interval) = audit.accuracy() {
        rows.push(Claim::ranged(
            "accuracy",
            None,
            &interval,
            format!("{} {}", claims::accuracy(audit), claims::basis(audit)),
        ));
    }
    let threshold = audit.threshold();
    let statement = claims::threshold(audit).unwrap_or_else(|| claims::accuracy(audit));
    rows.push(Claim::new(
        "threshold_confidence",
        None,
        threshold.map(|it| it.confidence()),
        statement.clone(),
    ));
    rows.push(Claim::new("threshold_share", None, threshold.map(|it| it.share()), statement));
    for (class, share) in audit.data.classes().iter().zip(audit.shares()) {
        let statement = format!("{} of the items are {}.", claims::range(share), quote(class));
        rows.push(Claim::ranged("share", Some(class), share, statement));
    }
    for (worker, interval) in audit.data.workers().iter().zip(audit.workers()) {
        let Some(interval) = interval else { continue };
        let statement =
            format!("{} is right on {} of their labels.", quote(worker), claims::range(interval));
        rows.push(Claim::ranged("worker_accuracy", Some(worker), interval, statement));
    }
    rows
}

fn panels(audit: &Audit, subset: &Subset) -> Vec<Claim> {
    let workers = audit.data.workers();
    let chosen = subset.workers().iter().map(|&worker| {
        let statement = format!(
            "{} is in the panel that does as well as all the workers.",
            quote(&workers[worker])
        );
        Claim::new("subset", Some(&workers[worker]), None, statement)
    });
    let curve = subset.curve().iter().filter(|_| subset.cost().is_some()).map(|panel| {
        let names =
            Vec::from_iter(panel.workers().iter().map(|&worker| &workers[worker])).join("|");
        let statement = "This is the best panel that was found at its price.".to_owned();
        Claim {
            cost: panel.cost().into(),
            ..Claim::new("panel", Some(&names), panel.accuracy().into(), statement)
        }
    });
    chosen.chain(curve).collect()
}
