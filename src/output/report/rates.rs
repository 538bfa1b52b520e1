//! The section on rates by group.

use indexmap::IndexMap;

use super::layout::{Cell, MAX_ROWS, Section, short_name};
use crate::estimate::{Estimates, GroupEstimate};
use crate::output::claims::exactly;
use crate::output::pictures::intervals::{self, Axis, Row, number, rank_range};
use crate::text::grouped;

const MAX_DRAWN: usize = 50;
const MAX_PICTURES: usize = 8;

pub(super) fn section(estimates: &Estimates) -> Section {
    let estimator = &estimates.estimator;
    let (scale, n_decimals) = if estimator.is_of_mean() { (1.0, 2) } else { (100.0, 1) };
    let title = match (estimator.is_of_mean(), &estimator.against) {
        (true, None) => "Mean",
        (true, Some(_)) => "Difference",
        (false, None) => "Share, %",
        (false, Some(_)) => "Difference, points",
    };
    let has_intervals = estimates.rows().iter().any(|row| row.interval().is_some());
    let basis = match has_intervals {
        true => format!("Lines are {} intervals.", exactly(estimator.level)),
        false => "It is only the judges' view.".to_owned(),
    };
    let to_row = |name: String, estimate: &GroupEstimate| Row {
        name: if name.is_empty() { "all items".to_owned() } else { name },
        value: scale * estimate.value(),
        interval: estimate.interval().map(|(lower, upper)| (scale * lower, scale * upper)),
        ranks: estimate.rank().map(|rank| rank.range()),
    };

    // The groups of the first column are rivals. Any further columns say where they meet.
    let mut contests = IndexMap::<_, Vec<Row>, foldhash::fast::RandomState>::default();
    for estimate in estimates.rows() {
        let (name, within) = estimate
            .group()
            .split_first()
            .map_or((String::new(), &[][..]), |(name, within)| (name.clone(), within));
        contests.entry((estimate.class(), within)).or_default().push(to_row(name, estimate));
    }
    let picture = |((class, within), mut rows): ((&str, &[String]), Vec<Row>)| {
        let mut caption = if estimator.is_of_mean() {
            "The mean rating".to_owned()
        } else {
            format!("The share of “{}”", short_name(&class.replace('|', " or ")))
        };
        caption.extend(
            estimator
                .against
                .iter()
                .map(|other| format!(", minus that of “{}”", short_name(other))),
        );
        caption.extend(within.iter().map(|cell| format!(", in “{}”", short_name(cell))));
        if rows.len() > MAX_DRAWN {
            caption += &format!(": the highest {MAX_DRAWN} of {}", grouped(rows.len()));
        }
        rows.sort_by(|a, b| b.value.total_cmp(&a.value));
        rows.truncate(MAX_DRAWN);
        intervals::draw(
            "rates",
            &caption,
            &rows,
            &Axis {
                title,
                note: &format!("{caption}. {basis}"),
                n_decimals,
                reference: estimator.against.as_ref().map(|_| 0.0),
            },
        )
    };

    let cells = |estimate: &GroupEstimate| {
        let row = to_row(estimate.group().join(" · "), estimate);
        let show = |value: f64| number(value, n_decimals);
        vec![
            Cell::name(&row.name),
            Cell::name(if estimator.is_of_mean() { "" } else { estimate.class() }),
            Cell::number(row.value, show),
            row.interval.map_or_else(Cell::default, |(lower, upper)| {
                Cell::number(lower, |_| format!("{} to {}", show(lower), show(upper)))
            }),
            row.ranks.map_or_else(Cell::default, |ranks| {
                Cell::number(ranks.0 as f64, |_| rank_range(ranks))
            }),
            Cell::count(estimate.n_items()),
            Cell::count(estimate.n_checked()),
        ]
    };
    let introduction = match has_intervals {
        true => format!(
            "Each line is a {} interval. It rests on the checked items, so it holds however wrong the judges are.",
            exactly(estimator.level)
        ),
        false => "No item has been checked, so these figures are only the judges' view.".to_owned(),
    };
    let columns = ["Group", "Class", title, "Interval", "Rank", "Items", "Checked"];
    Section::new("rates", "Rates by group", introduction)
        .with_pictures(contests.into_iter().map(picture), MAX_PICTURES)
        .with_table(&columns, estimates.rows().iter().map(cells), MAX_ROWS)
}
