//! An audit in plain words, for a terminal and for the report.

use super::percent::Percent;
use crate::audit::{Audit, Interval};
use crate::text::{grouped, grouped_count as count};

/// `81.0% to 92.5%`, rounded outwards so that the claim still holds.
pub(super) fn range(interval: &Interval) -> String {
    let lower = (1000.0 * interval.lower() + 1e-6).floor() / 10.0;
    let upper = (1000.0 * interval.upper() - 1e-6).ceil().abs() / 10.0;
    format!("{lower:.1}% to {upper:.1}%")
}

pub(super) fn basis(audit: &Audit) -> String {
    format!(
        "If the {} are a random sample, each claim holds with {} probability, however wrong the \
         model is.",
        count(audit.n_checked(), "checked item"),
        exactly(audit.level())
    )
}

pub(super) fn accuracy(audit: &Audit) -> String {
    match audit.accuracy() {
        Some(accuracy) => format!(
            "The result is right on {} of the {}, most likely {:.1}.",
            range(&accuracy),
            count(audit.n_unchecked(), "unchecked item"),
            Percent(accuracy.estimate())
        ),
        None => "Every item has a known class.".to_owned(),
    }
}

/// Nothing, if no item is unchecked.
pub(super) fn threshold(audit: &Audit) -> Option<String> {
    let limit = exactly(audit.max_error());
    let failure = format!("No confidence guarantees an error of at most {limit}");
    let at_best = || {
        let sentence = |n_more| {
            format!(" If no further item is wrong, about {} more will do.", grouped(n_more))
        };
        audit.n_more_at_best().map(sentence).unwrap_or_default()
    };
    (audit.n_unchecked() > 0).then(|| match (audit.threshold(), audit.n_more_needed()) {
        (Some(threshold), _) => format!(
            "A confidence of {} or more accepts {} ({}), of which at most {limit} are wrong.",
            threshold.confidence(),
            count(threshold.n_items(), "unchecked item"),
            Percent(threshold.share())
        ),
        (None, Some(n_more)) => {
            format!(
                "{failure} yet. Checking about {} more should give one.{}",
                grouped(n_more),
                at_best()
            )
        }
        (None, None) => format!(
            "{failure}, and the sample cannot promise that checking more items would give one. It \
             may take a larger error, or better labels.{}",
            at_best()
        ),
    })
}

pub(super) fn note(audit: &Audit) -> Option<String> {
    audit.note().map(sentence)
}

/// With a capital and a full stop.
pub(super) fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// A share that the user chose, with all its digits.
fn exactly(share: f64) -> String {
    format!("{}%", (100.0 * share) as f32)
}
