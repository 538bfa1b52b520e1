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
    let failure = format!(
        "With {}, no part of the result can be shown to have at most {limit} errors",
        count(audit.n_checked(), "checked item")
    );
    let at_best = || {
        let sentence = |n_more| format!(" It takes at least {} more checks.", grouped(n_more));
        audit.n_more_at_best().map(sentence).unwrap_or_default()
    };
    (audit.n_unchecked() > 0).then(|| match (audit.threshold(), audit.n_more_needed()) {
        (Some(threshold), _) => format!(
            "Keep the items with a confidence of {} or more: that is {} ({}), of which at most {limit} are wrong.",
            threshold.confidence(),
            count(threshold.n_items(), "unchecked item"),
            Percent(threshold.share())
        ),
        (None, Some(n_more)) => {
            format!(
                "{failure}.{1} About {0} more should be enough.",
                grouped(n_more),
                at_best()
            )
        }
        (None, None) => format!(
            "{failure}.{} It may also take better labels, or a higher limit on errors.",
            at_best()
        ),
    })
}

#[cfg(feature = "report")]
pub(super) fn note(audit: &Audit) -> Option<String> {
    audit.note().map(sentence)
}

/// With a capital and a full stop.
#[cfg(feature = "report")]
pub(super) fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// A share that the user chose, with all its digits.
pub(super) fn exactly(share: f64) -> String {
    format!("{}%", (100.0 * share) as f32)
}
