//! Whether the workers outside a group show that the group makes errors.
//!
//! If the group is always right, its label is the class, and the outsiders dissent from it
//! independently. If it is sometimes wrong, they dissent together. A lazy outsider or a rare class
//! cannot fake that, since each outsider is held to their own usual dissent from each label.

use std::ops::Range;

use foldhash::HashMap;

use crate::Annotations;
use crate::numeric::{simplex, unrolled, vector};

/// In standard errors.
const SIGNIFICANCE: f64 = 3.0;
/// The same, for a check that only has to confirm that test.
const SIDING_MARGIN: f64 = 1.64;
/// Keeps one coincidence among accurate outsiders from being significant.
const LEAST_VARIANCE: f64 = 4.0;
/// Outsiders who are less [reliable](Reliability) prove nobody wrong.
const UNRELIABLE: f64 = 0.02;

/// Outsiders who are this [reliable](Reliability) are believed against a group, which may then
/// disagree as often as it is shown to be wrong.
const RELIABLE: f64 = 0.4;
/// Weaker outsiders may all be misled by hard items that a few experts solve. A group must then be
/// shown wrong this many times for each disagreement, which even experts do not come near.
const ERRORS_PER_DISAGREEMENT: f64 = 6.0;
/// A group that is this much more reliable than the outsiders may simply be right.
const EXPERT_MARGIN: f64 = 0.06;
/// Workers who nearly always give one label agree by chance, so copies must disagree less than this
/// share of what chance gives.
const SHARE_OF_CHANCE: f64 = 0.2;

/// An item that the group labelled.
struct SharedItem<'a> {
    label: usize,
    /// Each outsider there, and their label. There are at least two.
    outsiders: &'a [(u32, u32)],
    /// Each label that the outsiders give, and how many of them do.
    label_counts: &'a [(usize, f64)],
}

/// What a group's [`SharedItem`]s borrow.
#[derive(Default)]
struct Surroundings {
    /// The group's label on each item, and where its other fields are.
    items: Vec<(usize, Range<usize>, Range<usize>)>,
    outsiders: Vec<(u32, u32)>,
    label_counts: Vec<(usize, f64)>,
}

impl Surroundings {
    fn new(data: &Annotations, votes: &[(u32, u32)], is_outsider: impl Fn(usize) -> bool) -> Self {
        let mut found = Self::default();
        found
            .outsiders
            .reserve(votes.iter().map(|vote| data.votes.span(vote.0 as usize).len()).sum());
        let mut counts = vec![0; data.n_answers()];
        let mut votes = votes.to_vec();
        votes.sort_by_key(|vote| vote.1);
        for (item, label) in votes {
            let (first, first_count) = (found.outsiders.len(), found.label_counts.len());
            let others = data.votes.of(item as usize).filter(|vote| is_outsider(vote.0));
            found.outsiders.extend(others.map(|(worker, label)| (worker as u32, label as u32)));
            let outsiders = &found.outsiders[first..];
            if outsiders.len() < 2 {
                found.outsiders.truncate(first);
                continue;
            }
            outsiders.iter().for_each(|vote| counts[vote.1 as usize] += 1);
            for label in outsiders.iter().map(|vote| vote.1 as usize) {
                let count = std::mem::take(&mut counts[label]);
                if count > 0 {
                    found.label_counts.push((label, f64::from(count)));
                }
            }
            let (end, count_end) = (found.outsiders.len(), found.label_counts.len());
            found.items.push((label as usize, first..end, first_count..count_end));
        }
        found
    }

    /// They are sorted by label.
    fn items(&self) -> Vec<SharedItem<'_>> {
        let item = |(label, outsiders, counts): &(usize, Range<usize>, Range<usize>)| SharedItem {
            label: *label,
            outsiders: &self.outsiders[outsiders.clone()],
            label_counts: &self.label_counts[counts.clone()],
        };
        self.items.iter().map(item).collect()
    }
}

impl SharedItem<'_> {
    fn n_giving(&self, label: usize) -> f64 {
        self.label_counts.iter().map(|&(own, count)| if own == label { count } else { 0.0 }).sum()
    }

    fn n_pairs(&self) -> f64 {
        (self.outsiders.len() * (self.outsiders.len() - 1)) as f64
    }
}

/// No group may disagree more often than this, whatever the outsiders show.
pub(super) fn most_tolerated(n_classes: usize) -> f64 {
    SHARE_OF_CHANCE * (1.0 - (n_classes as f64).recip())
}

/// How often the members of a group may disagree and still be copies, or `None` if the outsiders do
/// not show that the group is ever wrong.
///
/// `votes` are the group's, which `data` has as one worker's. `is_outsider` says who may judge them.
pub(super) fn tolerated_disagreement(
    data: &Annotations,
    votes: &[(u32, u32)],
    is_outsider: impl Fn(usize) -> bool,
) -> Option<f64> {
    let surroundings = Surroundings::new(data, votes, is_outsider);
    let items = surroundings.items();
    let agreement = Agreement::measure(&items, data.n_answers());
    let reliability = agreement.reliability();
    if reliability.is_some_and(|it| it.group > f64::midpoint(it.outsiders, 1.0)) {
        return None;
    }
    let dissent = if reliability.is_some() && is_worse_than_guessing(&items) {
        covariance_of_dissent(&items)
    } else {
        None
    };
    let error_rate = dissent.or_else(|| outvoted_share(&items, &agreement))?;
    let is_outdone = reliability
        .is_some_and(|it| it.outsiders >= RELIABLE && it.group < it.outsiders + EXPERT_MARGIN);
    let tolerated = if is_outdone { error_rate } else { error_rate / ERRORS_PER_DISAGREEMENT };
    Some(tolerated.min(SHARE_OF_CHANCE * agreement.chance_disagreement()))
}

/// Whether the outsiders side with each other against the group, as they would not on items that
/// merely make them guess.
///
/// Where two outsiders agree against the group, a third must side with them more often than with the
/// group. Two alone cannot show that, so then it is enough that they are not shown to do the opposite.
fn is_worse_than_guessing(items: &[SharedItem]) -> bool {
    let n_with_three = items.iter().filter(|item| item.outsiders.len() > 2).count();
    let has_three = 2 * n_with_three > items.len();
    let lead = |item: &SharedItem| -> f64 {
        let n_for = item.n_giving(item.label);
        let against = item.label_counts.iter().filter(|it| it.0 != item.label).map(|it| it.1);
        let leads = against.map(|n| {
            if has_three {
                n * (n - 1.0) * (n - 2.0 - n_for) / item.outsiders.len() as f64
            } else {
                n * (n - 1.0 - n_for)
            }
        });
        leads.sum::<f64>() / item.n_pairs()
    };
    let leads: Vec<f64> = items.iter().map(lead).collect();
    let margin = SIDING_MARGIN * vector::norm(&leads);
    vector::sum(&leads) > if has_three { margin } else { -margin }
}

/// Where nearly all items have one class, a group's other labels are mostly errors, and outsiders
/// dissent from all of them alike. This is the share of the items with such a label, if outsiders
/// significantly outvote those. It does not count if they are lazy, and seldom give another label.
fn outvoted_share(items: &[SharedItem], agreement: &Agreement) -> Option<f64> {
    let commonest = simplex::winner(&agreement.outsider_shares);
    let others = items.iter().filter(|item| item.label != commonest);
    let n_votes = others.clone().map(|item| item.outsiders.len()).sum::<usize>() as f64;
    let n_against: f64 = others.map(|item| item.n_giving(commonest)).sum();
    let is_outvoted = 2.0 * n_against - n_votes > SIGNIFICANCE * n_votes.sqrt();

    let share = 1.0 - agreement.group_shares[commonest];
    let are_lazy = 1.0 - agreement.outsider_shares[commonest] < share / 2.0;
    (is_outvoted && !are_lazy).then_some(share)
}

/// Between two outsiders' labels, given the group's, if it is significant. It is scaled so that a group
/// that is wrong on a share ε of the items gives at most ε. The items are sorted by label.
fn covariance_of_dissent(items: &[SharedItem]) -> Option<f64> {
    let agreement = |item: &SharedItem| item.n_giving(item.label) / item.outsiders.len() as f64;
    let agreement = items.iter().map(agreement).sum::<f64>() / items.len() as f64;
    let mut products = 0.0;
    let mut variance = LEAST_VARIANCE;
    for alike in items.chunk_by(|a, b| a.label == b.label) {
        let [product, its_variance] = Responses::count(alike).residual_products(alike, agreement);
        products += product;
        variance += its_variance;
    }
    let n_pairs: f64 = items.iter().map(SharedItem::n_pairs).sum();
    (products > SIGNIFICANCE * f64::sqrt(variance)).then(|| products / n_pairs / 2.0)
}

/// What the outsiders say where the group gives one label.
struct Responses {
    /// For each label that occurs, its position in `pooled` and in a row of `shares`.
    positions: Vec<usize>,
    /// The count of each.
    pooled: Vec<f64>,
    /// A row for each outsider, with each label's share of theirs.
    shares: Vec<f64>,
    /// For each outsider, the share of their labels that one is.
    share_of_one: Vec<f64>,
    /// The outsider of each vote, item after item.
    rows: Vec<u32>,
}

impl Responses {
    fn count(items: &[SharedItem]) -> Self {
        let (mut positions, mut pooled) = (Vec::new(), Vec::new());
        let counts = items.iter().flat_map(|item| item.label_counts);
        for &(label, count) in counts.chain(&[(items[0].label, 0.0)]) {
            positions.resize(positions.len().max(label + 1), usize::MAX);
            if positions[label] == usize::MAX {
                positions[label] = pooled.len();
                pooled.push(0.0);
            }
            pooled[positions[label]] += count;
        }
        let (mut row_of, mut rows, mut shares) = (HashMap::default(), Vec::new(), Vec::new());
        for &(worker, label) in items.iter().flat_map(|item| item.outsiders) {
            let row = *row_of.entry(worker).or_insert_with(|| {
                shares.resize(shares.len() + pooled.len(), 0.0);
                shares.len() / pooled.len() - 1
            });
            shares[row * pooled.len() + positions[label as usize]] += 1.0;
            rows.push(row as u32);
        }
        let share_of_one = shares
            .chunks_exact_mut(pooled.len())
            .map(|row| simplex::normalize(row).recip())
            .collect();
        Self { positions, pooled, shares, share_of_one, rows }
    }

    /// The sum, over each item's pairs of outsiders, of the product of their labels' residuals; and its
    /// variance if they are independent. `agreement` is how often outsiders give the group's label.
    fn residual_products(&self, items: &[SharedItem], agreement: f64) -> [f64; 2] {
        let (mut products, mut variance) = (0.0, 0.0);
        let mut rows = self.rows.iter();
        let share_of_one = vector::sum(&self.pooled).recip();
        unrolled!(n = self.pooled.len(), [2, 3, 4], {
            let [mut usual, mut residuals, mut sum, mut squares] = [(); 4].map(|()| vec![0.0; n]);
            for item in items {
                // A label must not predict itself. So a usual item stands in for this one among all the
                // outsiders' labels, and those stand in for this one among a worker's own.
                usual.copy_from_slice(&self.pooled);
                for &(label, count) in item.label_counts {
                    vector::add_at(&mut usual, self.positions[label], -count);
                }
                vector::add_at(
                    &mut usual,
                    self.positions[item.label],
                    agreement * item.outsiders.len() as f64,
                );
                vector::scale(&mut usual, share_of_one);

                sum.fill(0.0);
                squares.fill(0.0);
                for (&(_, label), &row) in item.outsiders.iter().zip(rows.by_ref()) {
                    let (label, row) = (label as usize, row as usize);
                    let one = self.share_of_one[row];
                    residuals.copy_from_slice(&self.shares[row * n..][..n]);
                    vector::zip_with(&mut residuals, &usual, |own, usual| -own - one * usual);
                    vector::add_at(&mut residuals, self.positions[label], 1.0 + one);
                    vector::add(&mut sum, &residuals);
                    vector::zip_with(&mut squares, &residuals, |total, it| total + it * it);
                }
                products +=
                    sum.iter().zip(&squares).map(|(sum, square)| sum * sum - square).sum::<f64>();
                let matching: f64 = usual.iter().map(|p| p * p).sum();
                let cubes: f64 = usual.iter().map(|p| p * p * p).sum();
                variance += 2.0 * item.n_pairs() * (matching - 2.0 * cubes + matching * matching);
            }
        });
        [products, variance]
    }
}

/// How often a group and its outsiders give each label, and the same one.
struct Agreement {
    group_shares: Vec<f64>,
    outsider_shares: Vec<f64>,
    with_group: f64,
    among_outsiders: f64,
}

/// The kappa that a worker would have with an independent twin.
///
/// Outsiders also dissent together on items that are hard for them, where experts are right. But they
/// then agree with the experts more than with each other, which shows in the group's reliability.
#[derive(Clone, Copy)]
struct Reliability {
    /// It follows from the triplet of the group and two outsiders.
    group: f64,
    outsiders: f64,
}

impl Agreement {
    fn measure(items: &[SharedItem], n_labels: usize) -> Self {
        let mut group_shares = vec![0.0; n_labels];
        let mut outsider_shares = vec![0.0; n_labels];
        let mut with_group = 0.0;
        let mut among_outsiders = 0.0;
        let weight = (items.len() as f64).recip();
        for item in items {
            group_shares[item.label] += weight;
            let (of_vote, of_pair) =
                (weight / item.outsiders.len() as f64, weight / item.n_pairs());
            for &(label, count) in item.label_counts {
                let share = of_vote * count;
                outsider_shares[label] += share;
                with_group += if label == item.label { share } else { 0.0 };
                among_outsiders += of_pair * count * (count - 1.0);
            }
        }
        Self { group_shares, outsider_shares, with_group, among_outsiders }
    }

    /// How often the group's labels on two random items differ.
    fn chance_disagreement(&self) -> f64 {
        1.0 - vector::dot(&self.group_shares, &self.group_shares)
    }

    /// `None` if the outsiders agree hardly more than chance gives.
    fn reliability(&self) -> Option<Reliability> {
        let chance = vector::dot(&self.outsider_shares, &self.outsider_shares);
        let among = self.among_outsiders - chance;
        let across = self.with_group - vector::dot(&self.group_shares, &self.outsider_shares);
        (among > UNRELIABLE * (1.0 - chance)).then(|| Reliability {
            group: across.max(0.0).powi(2) / among / self.chance_disagreement(),
            outsiders: among / (1.0 - chance),
        })
    }
}
