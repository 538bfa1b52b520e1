//! Audits and reliability plots, as text and as JSON.

use serde_json::{Map, Value, json};

use super::text::aligned;
use crate::audit::{Audit, Interval, Panel, Subset};
use crate::metrics::Bin;
use crate::output::percent::Percent;
use crate::output::{Records, claims};
use crate::{WorkerId, text};

/// Text lists the least accurate of more workers than this.
const MAX_TEXT_WORKERS: usize = 40;
const PLOT_WIDTH: usize = 30;

/// The claims about the result, and the shares.
pub(super) fn claims_text(audit: &Audit) -> String {
    let claims =
        [claims::basis(audit), claims::accuracy(audit)].into_iter().chain(claims::threshold(audit));
    let claims: String = claims.map(|claim| claim + "\n").collect();
    let note = claims::note(audit).map(|note| format!("\n{note}\n")).unwrap_or_default();
    format!("{claims}\n{}{note}", intervals(["class", "share"], shares(audit).collect()))
}

pub(super) fn text(audit: &Audit, subset: Option<&Subset>) -> String {
    let mut parts = vec![claims_text(audit), plot(audit.reliability())];
    let mut workers: Vec<_> = workers(audit).collect();
    workers.sort_by(|a, b| a.1.upper().total_cmp(&b.1.upper()));
    let n_hidden = workers.drain(MAX_TEXT_WORKERS.min(workers.len())..).count();
    parts.extend((!workers.is_empty()).then(|| intervals(["worker", "accuracy"], workers)));
    parts.extend((n_hidden > 0).then(|| {
        format!("A table or JSON also has the other {}.\n", text::grouped_count(n_hidden, "worker"))
    }));
    parts.extend(subset.map(|subset| subset_text(audit, subset)));
    parts.extend(subset.filter(|it| it.cost().is_some()).map(|it| curve_text(audit, it.curve())));
    parts.join("\n")
}

fn curve_text(audit: &Audit, curve: &[Panel]) -> String {
    aligned(&Records::new(["cost", "accuracy", "panel"], curve.len(), |index, row| {
        let panel = &curve[index];
        row.extend([
            price(panel.cost()).into(),
            panel.accuracy().into(),
            names(audit, panel.workers()).join(", ").into(),
        ]);
    }))
}

/// Four significant digits, since a label may cost a thousandth of a cent.
fn price(cost: f64) -> String {
    format!("{cost:.3e}").parse().unwrap_or(cost).to_string()
}

fn names<'a>(audit: &'a Audit, workers: &[WorkerId]) -> Vec<&'a str> {
    workers.iter().map(|&worker| &audit.data.workers()[worker]).collect()
}

fn subset_text(audit: &Audit, subset: &Subset) -> String {
    let (n_chosen, all) = (subset.workers().len(), audit.data.workers());
    if n_chosen == all.len() {
        return "No smaller set of workers does as well as all.\n".to_owned();
    }
    let names: Vec<_> = subset.workers().iter().map(|&worker| text::quote(&all[worker])).collect();
    format!(
        "{n_chosen} of the {} {} as well as all, with an expected accuracy of {:.1} against {:.1}{}: {}\n",
        text::count(all.len(), "worker"),
        if n_chosen == 1 { "does" } else { "do" },
        Percent(subset.accuracy()),
        Percent(subset.accuracy_of_all()),
        subset.cost().map(|cost| format!(", for {} an item", price(cost))).unwrap_or_default(),
        names.join(", ")
    )
}

/// A bar of accuracy for each bin, with a mark where its confidence is.
pub(super) fn plot(bins: impl Iterator<Item = Bin>) -> String {
    let bins: Vec<Bin> = bins.collect();
    let position = |share: f64| (share * PLOT_WIDTH as f64).round() as usize;
    let columns = [
        "confidence",
        "accuracy",
        "n_items",
        "the bar is the accuracy, and | marks the confidence",
    ];
    aligned(&Records::new(columns, bins.len(), |index, row| {
        let bin = bins[index];
        let cell = |at| match at {
            _ if at == position(bin.confidence()) => '|',
            _ if at < position(bin.accuracy()) => '#',
            _ => ' ',
        };
        let bar: String = (0..=PLOT_WIDTH).map(cell).collect();
        row.extend([
            bin.confidence().into(),
            bin.accuracy().into(),
            bin.n_items().into(),
            bar.into(),
        ]);
    }))
}

fn intervals(columns: [&str; 2], rows: Vec<(&str, Interval)>) -> String {
    aligned(&Records::new(
        columns.into_iter().chain(["lower", "upper"]),
        rows.len(),
        |index, row| {
            let (name, interval) = rows[index];
            row.push(name.into());
            row.extend([interval.estimate(), interval.lower(), interval.upper()].map(Into::into));
        },
    ))
}

fn shares(audit: &Audit) -> impl Iterator<Item = (&str, Interval)> {
    audit.data.classes().iter().zip(audit.shares().iter().copied())
}

fn workers(audit: &Audit) -> impl Iterator<Item = (&str, Interval)> {
    let all = audit.data.workers().iter().zip(audit.workers());
    all.filter_map(|(name, interval)| Some((name, (*interval)?)))
}

/// As [`claims_text`].
pub(super) fn claims_json(audit: &Audit) -> Value {
    let threshold = audit.threshold().map(|threshold| {
        json!({
            "confidence": threshold.confidence(),
            "share": threshold.share(),
            "n_items": threshold.n_items(),
        })
    });
    json!({
        "n_checked": audit.n_checked(),
        "n_unchecked": audit.n_unchecked(),
        "level": audit.level(),
        "max_error": audit.max_error(),
        "accuracy": audit.accuracy().map(interval),
        "shares": by_name(shares(audit)),
        "threshold": threshold,
        "n_more_needed": audit.n_more_needed(),
        "n_more_at_best": audit.n_more_at_best(),
        "note": audit.note(),
    })
}

pub(super) fn json(audit: &Audit, subset: Option<&Subset>) -> Value {
    let subset = subset.map(|subset| {
        let panel = |it: &Panel| json!({"workers": names(audit, it.workers()), "cost": it.cost(), "accuracy": it.accuracy()});
        json!({
            "workers": names(audit, subset.workers()),
            "accuracy": subset.accuracy(),
            "accuracy_of_all": subset.accuracy_of_all(),
            "cost": subset.cost(),
            "curve": subset.curve().iter().map(panel).collect::<Value>(),
        })
    });
    let mut json = claims_json(audit);
    json["workers"] = by_name(workers(audit)).into();
    json["reliability"] = bins(audit.reliability());
    json["subset"] = subset.into();
    json
}

pub(super) fn bins(bins: impl Iterator<Item = Bin>) -> Value {
    let object = |bin: Bin| {
        json!({
            "confidence": bin.confidence(),
            "accuracy": bin.accuracy(),
            "n_items": bin.n_items(),
        })
    };
    bins.map(object).collect()
}

fn interval(interval: Interval) -> Value {
    json!({"estimate": interval.estimate(), "lower": interval.lower(), "upper": interval.upper()})
}

fn by_name<'a>(intervals: impl Iterator<Item = (&'a str, Interval)>) -> Map<String, Value> {
    intervals.map(|(name, own)| (name.to_owned(), interval(own))).collect()
}
