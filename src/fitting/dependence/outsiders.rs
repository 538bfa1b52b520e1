//! Whether the workers outside a group show that the group makes errors.
//!
//! If the group is always right, its label is the class, and the outsiders dissent from it
//! independently. If it is sometimes wrong, they dissent together. A lazy outsider or a rare class
//! cannot fake that, since each outsider is held to their own usual dissent from each label.

use foldhash::HashMap;

use crate::Annotations;
use crate::numeric::{simplex, vector};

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
struct SharedItem {
    label: usize,
    /// Each outsider there, and their label. There are at least two.
    outsiders: Vec<(usize, usize)>,
}

impl SharedItem {
    /// Each label that the outsiders give, and how many of them do.
    fn label_counts(&self) -> Vec<(usize, f64)> {
        let mut labels: Vec<usize> = self.outsiders.iter().map(|vote| vote.1).collect();
        labels.sort_unstable();
        labels.chunk_by(PartialEq::eq).map(|alike| (alike[0], alike.len() as f64)).collect()
    }

    fn n_pairs(&self) -> f64 {
        (self.outsiders.len() * (self.outsiders.len() - 1)) as f64
    }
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
    let shared_item = |&(item, label): &(u32, u32)| {
        let outsiders = data.votes.of(item as usize).filter(|vote| is_outsider(vote.0)).collect();
        SharedItem { label: label as usize, outsiders }
    };
    let mut items: Vec<SharedItem> =
        votes.iter().map(shared_item).filter(|item| item.outsiders.len() >= 2).collect();
    items.sort_by_key(|item| item.label);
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
        let counts = item.label_counts();
        let n_for = counts.iter().find(|it| it.0 == item.label).map_or(0.0, |it| it.1);
        let against = counts.iter().filter(|it| it.0 != item.label).map(|it| it.1);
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
    let votes = others.flat_map(|item| &item.outsiders);
    let n_votes = votes.clone().count() as f64;
    let n_against = votes.filter(|vote| vote.1 == commonest).count() as f64;
    let is_outvoted = 2.0 * n_against - n_votes > SIGNIFICANCE * n_votes.sqrt();

    let share = 1.0 - agreement.group_shares[commonest];
    let are_lazy = 1.0 - agreement.outsider_shares[commonest] < share / 2.0;
    (is_outvoted && !are_lazy).then_some(share)
}

/// Between two outsiders' labels, given the group's, if it is significant. It is scaled so that a group
/// that is wrong on a share ε of the items gives at most ε. The items are sorted by label.
fn covariance_of_dissent(items: &[SharedItem]) -> Option<f64> {
    let agreement = |item: &SharedItem| {
        let n_agreeing = item.outsiders.iter().filter(|vote| vote.1 == item.label).count();
        n_agreeing as f64 / item.outsiders.len() as f64
    };
    let agreement = items.iter().map(agreement).sum::<f64>() / items.len() as f64;
    let mut products = 0.0;
    let mut variance = LEAST_VARIANCE;
    for alike in items.chunk_by(|a, b| a.label == b.label) {
        let responses = Responses::count(alike);
        for item in alike {
            let [product, its_variance] = responses.residual_product(item, agreement);
            products += product;
            variance += its_variance;
        }
    }
    let n_pairs: f64 = items.iter().map(SharedItem::n_pairs).sum();
    (products > SIGNIFICANCE * f64::sqrt(variance)).then(|| products / n_pairs / 2.0)
}

/// What the outsiders say where the group gives one label.
struct Responses {
    /// Those that occur, in ascending order.
    labels: Vec<usize>,
    /// The count of each, in all and for each outsider.
    pooled: Vec<f64>,
    by_worker: HashMap<usize, Vec<f64>>,
}

impl Responses {
    fn count(items: &[SharedItem]) -> Self {
        let votes = items.iter().flat_map(|item| &item.outsiders);
        let mut labels = Vec::from_iter(votes.clone().map(|vote| vote.1).chain([items[0].label]));
        labels.sort_unstable();
        labels.dedup();
        let zeros = vec![0.0; labels.len()];
        let mut responses = Self { labels, pooled: zeros.clone(), by_worker: HashMap::default() };
        for &(worker, label) in votes {
            let position = responses.position(label);
            responses.pooled[position] += 1.0;
            responses.by_worker.entry(worker).or_insert_with(|| zeros.clone())[position] += 1.0;
        }
        responses
    }

    fn position(&self, label: usize) -> usize {
        self.labels.partition_point(|&other| other < label)
    }

    /// The sum, over an item's pairs of outsiders, of the product of their labels' residuals; and its
    /// variance if they are independent. `agreement` is how often outsiders give the group's label.
    fn residual_product(&self, item: &SharedItem, agreement: f64) -> [f64; 2] {
        // A label must not predict itself. So a usual item stands in for this one among all the
        // outsiders' labels, and those stand in for this one among a worker's own.
        let mut usual = self.pooled.clone();
        for vote in &item.outsiders {
            usual[self.position(vote.1)] -= 1.0;
        }
        usual[self.position(item.label)] += agreement * item.outsiders.len() as f64;
        vector::scale(&mut usual, vector::sum(&self.pooled).recip());

        let mut sum = vec![0.0; usual.len()];
        let mut squares = 0.0;
        for &(worker, label) in &item.outsiders {
            let own = &self.by_worker[&worker];
            let n_labels = vector::sum(own);
            let given = self.position(label);
            for (position, sum) in sum.iter_mut().enumerate() {
                let observed = f64::from(position == given);
                let residual = observed - (own[position] - observed + usual[position]) / n_labels;
                *sum += residual;
                squares += residual * residual;
            }
        }
        let [matching, cubes] =
            [2, 3].map(|power| usual.iter().map(|p| p.powi(power)).sum::<f64>());
        let variance_of_pair = matching - 2.0 * cubes + matching * matching;
        [vector::dot(&sum, &sum) - squares, 2.0 * item.n_pairs() * variance_of_pair]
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
            for (label, count) in item.label_counts() {
                let share = weight * count / item.outsiders.len() as f64;
                outsider_shares[label] += share;
                with_group += if label == item.label { share } else { 0.0 };
                among_outsiders += weight * count * (count - 1.0) / item.n_pairs();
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
