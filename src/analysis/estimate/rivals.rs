//! Differences between groups, and their ranks.
//!
//! These ask which group is better, so they allow for the luck of which items each was given, and they take nothing
//! from the other groups' forecast.

use std::collections::BTreeMap;

use super::{Rank, Rate};
use crate::data::groups::Groups;
use crate::{Error, Result, Warning, WarningKind, text};

/// With more rivals, comparing every pair would cost too much, and their own intervals are compared instead.
const MAX_PAIRED: usize = 200;
/// A correlation from this many clusters is believed by half, since a few may agree by luck.
const DOUBTED_CLUSTERS: f64 = 8.0;

/// A rate, with how far its interval reaches below and above its center.
struct Rival<'a> {
    rate: &'a Rate,
    below: f64,
    above: f64,
}

impl<'a> Rival<'a> {
    fn new(rate: &'a Rate, level: f64) -> Self {
        let (lower, upper) = rate.beyond.interval(level, None);
        Self { rate, below: rate.beyond.center - lower, above: upper - rate.beyond.center }
    }

    /// The interval for our rate less another's, from the two intervals' arms (Newcombe 1998; Zou and Donner 2008).
    fn less(&self, other: &Self) -> (f64, f64) {
        let (own, theirs) = (&self.rate.beyond, &other.rate.beyond);
        // Where one rate may be anything, the arms add up.
        let is_unknown = own.variance.max(theirs.variance) == f64::INFINITY;
        let correlation = if is_unknown { -1.0 } else { correlation(self.rate, other.rate) };
        let arm = |a: f64, b: f64| (a * a + b * b - 2.0 * correlation * a * b).sqrt();
        let center = own.center - theirs.center;
        (center - arm(self.below, other.above), center + arm(self.above, other.below))
    }
}

/// Of two rates' errors, through the clusters that they share.
fn correlation(own: &Rate, other: &Rate) -> f64 {
    let (mut theirs, mut covariance) = (other.influences.iter().peekable(), 0.0);
    for (cluster, part) in &own.influences {
        while theirs.next_if(|(other, _)| other < cluster).is_some() {}
        covariance +=
            theirs.next_if(|(other, _)| other == cluster).map_or(0.0, |(_, other)| part * other);
    }
    let correlation =
        covariance / (own.beyond.variance * other.beyond.variance).sqrt().max(f64::MIN_POSITIVE);
    let n = own.beyond.freedom.min(other.beyond.freedom).unwrap_or(0) as f64;
    correlation.min(correlation * n / (n + DOUBTED_CLUSTERS))
}

/// The estimate of one rate less another, and its interval.
pub(super) fn difference(own: &Rate, other: &Rate, level: f64) -> [f64; 3] {
    let (value, (lower, upper)) =
        (own.value - other.value, Rival::new(own, level).less(&Rival::new(other, level)));
    [value, lower.clamp(-1.0, 1.0).min(value), upper.clamp(-1.0, 1.0).max(value)]
}

/// Each group's rank among those that differ from it only in the first column.
pub(super) fn ranks(groups: &Groups, rates: &[Rate], level: f64) -> Vec<Rank> {
    let mut contests = BTreeMap::<&[String], Vec<usize>>::new();
    for (group, name) in groups.names.iter().enumerate() {
        contests.entry(&name[1..]).or_default().push(group);
    }
    let mut ranks = vec![Rank { place: 1, best: 1, worst: 1 }; groups.len()];
    for members in contests.values().filter(|members| members.len() > 1) {
        let own = Vec::from_iter(members.iter().map(|&group| &rates[group]));
        let values = sorted(own.iter().map(|rate| rate.value));
        let counts =
            if own.len() <= MAX_PAIRED { by_pairs(&own, level) } else { by_overlap(&own, level) };
        for (&group, [n_above, n_below]) in members.iter().zip(counts) {
            let place =
                1 + own.len() - values.partition_point(|&value| value <= rates[group].value);
            ranks[group] =
                Rank { place, best: place.min(1 + n_above), worst: place.max(own.len() - n_below) };
        }
    }
    ranks
}

/// How many rates are surely above each, and how many below. The pairs share the risk (Bonferroni).
fn by_pairs(rates: &[&Rate], level: f64) -> Vec<[usize; 2]> {
    let n_pairs = rates.len() * (rates.len() - 1) / 2;
    let rivals = Vec::from_iter(
        rates.iter().map(|rate| Rival::new(rate, 1.0 - (1.0 - level) / n_pairs as f64)),
    );
    let mut counts = vec![[0; 2]; rates.len()];
    for (first, second) in
        (0..rates.len()).flat_map(|first| (0..first).map(move |second| (first, second)))
    {
        let (lower, upper) = rivals[first].less(&rivals[second]);
        if lower > 0.0 || upper < 0.0 {
            counts[first][usize::from(lower > 0.0)] += 1;
            counts[second][usize::from(upper < 0.0)] += 1;
        }
    }
    counts
}

/// The same, by intervals that all hold at once (Klein, Wright and Wieczorek 2020).
fn by_overlap(rates: &[&Rate], level: f64) -> Vec<[usize; 2]> {
    let level = 1.0 - (1.0 - level) / rates.len() as f64;
    let ends = Vec::from_iter(rates.iter().map(|rate| rate.beyond.interval(level, None)));
    let (lowers, uppers) = (sorted(ends.iter().map(|it| it.0)), sorted(ends.iter().map(|it| it.1)));
    let counts = |&(lower, upper): &(f64, f64)| {
        [
            rates.len() - lowers.partition_point(|&it| it <= upper),
            uppers.partition_point(|&it| it < lower),
        ]
    };
    ends.iter().map(counts).collect()
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The group that each is compared with, if it has one. `name` is all of a group's cells, or one of them.
pub(super) fn baselines(groups: &Groups, name: &str) -> Result<Vec<Option<usize>>> {
    if groups.len() < 2 {
        return Err(Error::setting("`against` needs at least two groups")
            .with_remedy("name their column in `by`"));
    }
    let is_whole =
        |cells: &Vec<String>| [",", ", ", " | "].iter().any(|joint| cells.join(joint) == name);
    if let Some(group) = groups.names.iter().position(is_whole) {
        return Ok(vec![Some(group); groups.len()]);
    }
    let has_it = |&column: &usize| groups.names.iter().any(|cells| cells[column] == name);
    let Some(column) = (0..groups.names[0].len()).find(has_it) else {
        let (name, all) =
            (text::quote(name), text::list(groups.names.iter().map(|cells| cells.join(","))));
        return Err(Error::setting(format!(
            "`against` names {name}, which is not one of the groups ({all})"
        )));
    };
    let positions = BTreeMap::from_iter(groups.names.iter().zip(0..));
    let baseline = |cells: &Vec<String>| {
        let mut cells = cells.clone();
        name.clone_into(&mut cells[column]);
        positions.get(&cells).copied()
    };
    Ok(groups.names.iter().map(baseline).collect())
}

pub(super) fn unmatched_warning(groups: &Groups, baselines: &[Option<usize>]) -> Option<Warning> {
    let unmatched = groups.names.iter().zip(baselines).filter(|(_, baseline)| baseline.is_none());
    let names = Vec::from_iter(unmatched.map(|(cells, _)| cells.join(",")));
    let problem = format!(
        "left out the groups that have no counterpart under `against`: {}",
        text::list(&names)
    );
    (!names.is_empty()).then(|| Warning::new(WarningKind::UnusedInput, problem))
}
