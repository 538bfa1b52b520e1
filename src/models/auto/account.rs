//! Says what `auto` found, and when its answer needs checking.

use std::ops::Range;

use super::design::Design;
use crate::numeric::{simplex, unrolled, vector};
use crate::{Annotations, Dependence, Warning, WarningKind, text};

// When to warn. None of these changes the answer.

/// The share of the unanimous items that are given another class.
const OVERRULED_UNANIMOUS: f64 = 0.02;
/// The share of all the items that are given another class than the vote's, times the redundancy.
/// Among independent workers, a model may overrule the vote often and be right.
const OVERRULED: f64 = 0.025;
/// The share of the items by which the sizes of the classes differ from those of the vote.
const SHIFTED: f64 = 0.15;

pub(super) fn on_rules(design: &Design) -> Option<String> {
    (design.rule_share > 0.5).then(|| {
        "most workers give one label or none, as rules do, so each is weighed by how often the others agree with it".to_owned()
    })
}

/// `counted` is `data` without its repeats and copies.
pub(super) fn left_out(data: &Annotations, counted: &Annotations) -> Option<String> {
    let n_dropped = data.n_labels() - counted.n_labels();
    (n_dropped > 0).then(|| {
        let dropped = text::grouped_count(n_dropped, "label");
        format!("left out {dropped}, since repeats and copies count only once")
    })
}

/// Where the answer rests on the model more than on the labels.
pub(super) fn warning(
    data: &Annotations,
    probabilities: &[f64],
    dependence: &Dependence,
) -> Option<Warning> {
    let departure = Departure::measure(data, probabilities);
    let from_vote = departure.shifted(data).or_else(|| departure.overruled(dependence.redundancy));
    let problems: Vec<String> =
        departure.overruled_unanimous().into_iter().chain(from_vote).collect();
    (!problems.is_empty()).then(|| {
        Warning::new(
            WarningKind::NeedsChecking,
            problems.join(", and ") + ", so much rests on the model being right",
        )
        .with_remedy(
            "draw a sample with the command audit, check it by hand, and give it as `checked`",
        )
    })
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// How the classes of the items without gold differ from the vote.
struct Departure {
    n_overruled: usize,
    n_unanimous: usize,
    n_unanimous_overruled: usize,
    /// The items that each class wins, in the vote and in the fit.
    voted: Vec<f64>,
    found: Vec<f64>,
}

impl Departure {
    fn none(n_classes: usize) -> Self {
        let (voted, found) = (vec![0.0; n_classes], vec![0.0; n_classes]);
        Self { n_unanimous: 0, n_overruled: 0, n_unanimous_overruled: 0, voted, found }
    }

    fn measure(data: &Annotations, probabilities: &[f64]) -> Self {
        let count = |items| {
            unrolled!(k = data.n_classes(), [2, 3, 4], Self::count(data, probabilities, items, k))
        };
        let mut total = Self::none(data.n_classes());
        for part in data.votes.map_chunks(data.n_classes(), count) {
            total.n_overruled += part.n_overruled;
            total.n_unanimous += part.n_unanimous;
            total.n_unanimous_overruled += part.n_unanimous_overruled;
            vector::add(&mut total.voted, &part.voted);
            vector::add(&mut total.found, &part.found);
        }
        total
    }

    #[inline(always)]
    fn count(data: &Annotations, probabilities: &[f64], items: Range<usize>, k: usize) -> Self {
        let mut departure = Self::none(k);
        let mut shares = vec![0.0; k];
        for item in items {
            if data.prior(item).is_known() || !data.is_classified(item) {
                continue;
            }
            data.label_shares(item, &mut shares);
            let (class, top) =
                (simplex::winner(&probabilities[item * k..][..k]), simplex::max(&shares));
            // Breaking a tie is no departure.
            let voted = if shares[class] == top { class } else { simplex::winner(&shares) };
            departure.found[class] += 1.0;
            departure.voted[voted] += 1.0;
            departure.n_overruled += usize::from(class != voted);
            let is_unanimous = (top == 1.0) & (data.n_class_labels(item) > 1);
            departure.n_unanimous += usize::from(is_unanimous);
            departure.n_unanimous_overruled += usize::from(is_unanimous & (class != voted));
        }
        departure
    }

    fn overruled_unanimous(&self) -> Option<String> {
        let (n, all) = (self.n_unanimous_overruled, self.n_unanimous);
        is_many(n as f64, OVERRULED_UNANIMOUS * all as f64).then(|| {
            format!("the fit overrules {n} of the {all} items on which the workers all agree")
        })
    }

    fn overruled(&self, redundancy: f64) -> Option<String> {
        let (n, all) = (self.n_overruled as f64, vector::sum(&self.found));
        is_many(n, OVERRULED * all / redundancy)
            .then(|| format!("the fit overrules the vote on {} of the items", percent(n / all)))
    }

    fn shifted(&self, data: &Annotations) -> Option<String> {
        let n_items = vector::sum(&self.found);
        let n_moved = vector::sum_pairs(&self.found, &self.voted, |a, b| (a - b).abs()) / 2.0;
        let gap = |class: &usize| (self.found[*class] - self.voted[*class]).abs();
        let class = (0..data.n_classes()).max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        is_many(n_moved, SHIFTED * n_items).then(|| {
            format!(
                "the class {} has {} of the items, against {} in the vote",
                text::quote(data.classes().at(class)),
                percent(self.found[class] / n_items),
                percent(self.voted[class] / n_items)
            )
        })
    }
}

/// An item or two can be chance, however few there are in all.
fn is_many(n_items: f64, limit: f64) -> bool {
    n_items > limit.max(2.0)
}
