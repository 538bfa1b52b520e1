//! A ranking.

use std::collections::BTreeMap;

use super::terms::Variation;
use super::{Judge, Ranker, Scale};
use crate::data::spelling;
use crate::numeric::statistics::mean;
use crate::{Comparisons, Warning, WarningKind, text};

const Z: f64 = 1.959_963_984_540_054;

/// What a [`Ranker`] found.
#[derive(Clone, Debug)]
pub struct Ranking {
    pub(crate) data: Comparisons,
    pub(crate) found: Found,
}

#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub ranker: Ranker,
    pub places: Vec<Place>,
    pub judges: Vec<Judge>,
    pub control: Option<f64>,
    pub n_passes: usize,
    pub n_whole_rankings: usize,
    pub warnings: Vec<Warning>,
}

/// Where one thing stands.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Place {
    pub(crate) name: String,
    pub(crate) score: f64,
    pub(crate) error: f64,
    pub(crate) rank: usize,
    pub(crate) n_comparisons: usize,
    pub(crate) group: usize,
}

impl Ranking {
    /// The comparisons that were ranked.
    pub fn data(&self) -> &Comparisons {
        &self.data
    }

    /// The settings that made it.
    pub fn ranker(&self) -> &Ranker {
        &self.found.ranker
    }

    /// The things, best first within each group, and the largest group first.
    pub fn places(&self) -> &[Place] {
        &self.found.places
    }

    /// The best and the worst rank that each thing may truly have, in the order of the [places](Self::places). They count the things
    /// of its group whose intervals lie wholly above its own, and wholly below.
    pub fn rank_ranges(&self) -> Vec<(usize, usize)> {
        self.places().chunk_by(|a, b| a.group == b.group).flat_map(rank_ranges).collect()
    }

    /// Each thing with its score, in the order of the [places](Self::places).
    pub fn scores(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        self.places().iter().map(|place| (place.name(), place.score()))
    }

    /// Each worker with what is known of them; none for plain Bradley-Terry.
    pub fn judges(&self) -> impl ExactSizeIterator<Item = (&str, &Judge)> {
        self.data.workers().zip(&self.found.judges)
    }

    /// What one unit of the [control](Comparisons::push_controlled) is worth, in score.
    pub fn control_effect(&self) -> Option<f64> {
        self.found.control
    }

    /// How many stretches of comparisons were recognised as one worker's ranking, broken into pairs.
    pub fn n_whole_rankings(&self) -> usize {
        self.found.n_whole_rankings
    }

    /// The passes over the comparisons: a measure of cost that needs no clock.
    pub fn n_passes(&self) -> usize {
        self.found.n_passes
    }

    /// What to know before trusting it.
    pub fn warnings(&self) -> &[Warning] {
        &self.found.warnings
    }
}

impl Place {
    /// The thing's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A difference of two scores is the log odds that a typical sound worker prefers the first. A group's
    /// scores have the mean 0. The ranker may have another [scale](Ranker::scale).
    pub fn score(&self) -> f64 {
        self.score
    }

    /// A 95% interval for the score.
    pub fn interval(&self) -> (f64, f64) {
        (self.score - Z * self.error, self.score + Z * self.error)
    }

    /// 1, plus the things of its group whose intervals lie wholly above its own. It is never better than the rank of a thing with a
    /// higher score.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// How often it was compared.
    pub fn n_comparisons(&self) -> usize {
        self.n_comparisons
    }

    /// From 1. No chain of comparisons links two groups, so their scores say nothing of each other.
    pub fn group(&self) -> usize {
        self.group
    }
}

/// From each thing's score with its standard error, and the first thing of its group.
pub(super) fn places(
    data: &Comparisons,
    scores: Vec<(f64, f64)>,
    groups: &[usize],
    scale: Scale,
) -> Vec<Place> {
    let mut counts = vec![0.0; scores.len()];
    for (index, row) in data.rows.iter().enumerate() {
        for &thing in &row.things {
            counts[thing as usize] += data.count(index);
        }
    }
    let mut by_group: BTreeMap<usize, Vec<Place>> = BTreeMap::new();
    for (thing, (name, (score, error))) in data.things().zip(scores).enumerate() {
        let place = Place {
            name: name.to_owned(),
            score,
            error,
            rank: 0,
            n_comparisons: counts[thing].round() as usize,
            group: 0,
        };
        by_group.entry(groups[thing]).or_default().push(place);
    }
    let mut groups = Vec::from_iter(by_group.into_values());
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    for (places, group) in groups.iter_mut().zip(1..) {
        let centre = mean(&places.iter().map(Place::score).collect::<Vec<_>>());
        for place in &mut *places {
            place.score = scale.middle() + scale.unit() * (place.score - centre);
            place.error *= scale.unit();
        }
        places.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut rank = 1;
        for ((best, _), place) in rank_ranges(places).into_iter().zip(places) {
            rank = rank.max(best);
            place.rank = rank;
            place.group = group;
        }
    }
    groups.concat()
}

fn rank_ranges(group: &[Place]) -> Vec<(usize, usize)> {
    let (mut lowers, mut uppers): (Vec<f64>, Vec<f64>) = group.iter().map(Place::interval).unzip();
    lowers.sort_by(|a, b| b.total_cmp(a));
    uppers.sort_by(|a, b| b.total_cmp(a));
    let range = |(lower, upper): (f64, f64)| {
        (
            1 + lowers.partition_point(|&other| other > upper),
            uppers.partition_point(|&other| other >= lower),
        )
    };
    group.iter().map(Place::interval).map(range).collect()
}

/// Ids may differ in no more than case, so they are not merged as classes are.
pub(super) fn spellings_warning(data: &Comparisons) -> Option<Warning> {
    let mut firsts = foldhash::HashMap::default();
    let pair =
        data.things().find_map(|name| Some([firsts.insert(spelling::key(name), name)?, name]))?;
    let problem = format!(
        "names that differ only in spelling are ranked as different things, such as {}",
        text::list(pair)
    );
    Some(Warning::new(WarningKind::SuspectInput, problem))
}

pub(super) fn groups_warning(places: &[Place]) -> Option<Warning> {
    const SHOWN: usize = 3;
    let groups = places.chunk_by(|a, b| a.group == b.group);
    let describe = |group: &[Place]| {
        let more = if group.len() > SHOWN {
            format!(" and {} more", group.len() - SHOWN)
        } else {
            String::new()
        };
        format!("({}{more})", text::list(group.iter().take(SHOWN).map(Place::name)))
    };
    let n_groups = places.last()?.group;
    if n_groups <= 1 {
        return None;
    }
    let problem = format!(
        "{n_groups} groups were never compared with each other, so each is ranked alone: {}",
        text::abridge(groups.map(describe))
    );
    Some(Warning::new(WarningKind::Unidentifiable, problem))
}

/// For a side or a control that goes with the things so closely that little or nothing is learned of it.
pub(super) fn confounding_warnings(variation: Variation) -> impl Iterator<Item = Warning> {
    const LITTLE: f64 = 0.05;
    let problems = [
        (
            variation.side,
            "things are always or nearly always on the same side, so a preference for one side cannot be told apart from their scores",
            "to measure it, show each pair in both orders",
        ),
        (
            variation.control,
            "the control hardly varies between comparisons of the same things, so its effect cannot be told apart from their scores and stays in them",
            "use a `control` that is measured for each comparison",
        ),
    ];
    let warning = |(_, problem, remedy)| {
        Warning::new(WarningKind::Unidentifiable, problem).with_remedy(remedy)
    };
    problems
        .into_iter()
        .filter(|(share, ..)| share.is_some_and(|share| share < LITTLE))
        .map(warning)
}
