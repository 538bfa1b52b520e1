//! Whether a judge can replace some people: the alternative annotator test (Calderon, Reichart and Dror 2025).
//!
//! Each person is left out in turn. On each item, the judge and that person compete to be closer to the other people.

use std::collections::BTreeMap;
use std::fmt;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::{Annotations, Error, Result, WorkerId, text};

/// With two, the rest would be one person, and no consensus.
const MIN_REFERENCES: usize = 3;
/// The t-test needs this many items for each person.
const MIN_ITEMS: usize = 30;
const FALSE_DISCOVERY_RATE: f64 = 0.05;

/// Tests whether each other worker can replace some reference workers.
///
/// ```
/// use crowdlabel::{quality::ReplacementTest, simulate::Simulation};
///
/// let (data, _) = Simulation::new().workers(4).labels_per_item(4).crowd()?.annotations()?;
/// let found = ReplacementTest::new(["w1", "w2", "w3"]).run(&data)?;
/// assert_eq!(&data.workers()[found[0].worker()], "w4");
/// println!("{:?}: {}", found[0].can_replace(), found[0]);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ReplacementTest {
    references: Vec<String>,
    allowance: f64,
}

/// How one worker fares against the references. It is displayed as a sentence of evidence.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Replacement {
    worker: WorkerId,
    n_items: usize,
    /// The references who share enough items with them, and those of these whom they match.
    n_rivals: usize,
    n_wins: usize,
    /// The mean share of the items on which they are at least as close as the person left out, and the reverse.
    advantages: [f64; 2],
    allowance: f64,
}

/// Of a judge against one person: the items on which the judge is closer, neither is, and the person is.
#[derive(Clone, Copy, Default)]
struct Contest([usize; 3]);

impl ReplacementTest {
    /// The references are the people whom the others might replace.
    pub fn new(references: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { references: references.into_iter().map(Into::into).collect(), allowance: 0.2 }
    }

    /// On how much larger a share of the items a person may be closer, since a judge is cheaper. The test's authors
    /// advise 0.2, the default, for experts, 0.15 for trained people and 0.1 for a crowd.
    pub fn allowance(self, allowance: f64) -> Self {
        Self { allowance, ..self }
    }

    /// Each worker who is no reference, best first. Ordered classes are compared by their distance, and others by
    /// whether they are equal. A worker's last label on an item counts.
    ///
    /// # Errors
    /// If the allowance is not from 0 to below 1, a reference is unknown, there are fewer than three or no other
    /// worker, or nobody shares 30 items with three of them.
    pub fn run(&self, data: &Annotations) -> Result<Vec<Replacement>> {
        if !(0.0..1.0).contains(&self.allowance) {
            return Err(Error::setting(format!(
                "`allowance` must be from 0 to below 1, not {}",
                self.allowance
            )));
        }
        let is_reference = self.find_references(data)?;
        let (contests, n_items) = contests(data, &is_reference);
        let judge = |worker: usize| {
            let own = contests[worker].values().filter(|contest| contest.n_items() >= MIN_ITEMS);
            let mean = |share: fn(&Contest) -> f64| {
                own.clone().map(share).sum::<f64>() / own.clone().count() as f64
            };
            Replacement {
                worker: WorkerId(worker as u32),
                n_items: n_items[worker],
                n_rivals: own.clone().count(),
                n_wins: n_discoveries(
                    own.clone().map(|contest| contest.p_value(self.allowance)).collect(),
                ),
                advantages: [mean(|it| 1.0 - it.shares()[2]), mean(|it| 1.0 - it.shares()[0])],
                allowance: self.allowance,
            }
        };
        let mut found =
            Vec::from_iter((0..is_reference.len()).filter(|&it| !is_reference[it]).map(judge));
        if found.iter().all(|it| it.can_replace().is_none()) {
            return Err(Error::input(format!(
                "no worker can be tested: that takes {MIN_REFERENCES} references who each share {MIN_ITEMS} items with \
                 that worker and another reference"
            )));
        }
        let merit = |it: &Replacement| (it.can_replace(), it.advantage());
        found.sort_by(|a, b| merit(b).partial_cmp(&merit(a)).unwrap_or(std::cmp::Ordering::Equal));
        Ok(found)
    }

    fn find_references(&self, data: &Annotations) -> Result<Vec<bool>> {
        data.require_workers("testing workers against references")?;
        let mut is_reference = vec![false; data.n_workers()];
        for name in &self.references {
            let worker = data.workers().id(name).ok_or_else(|| {
                let (name, all) = (text::quote(name), text::list(data.workers().iter()));
                Error::setting(format!(
                    "`reference` names {name}, who is not one of the workers ({all})"
                ))
            })?;
            is_reference[worker.index()] = true;
        }
        match is_reference.iter().filter(|&&is| is).count() {
            n @ ..MIN_REFERENCES => Err(Error::setting(format!(
                "`reference` names {}, and the test needs {MIN_REFERENCES}, since it compares each with the rest",
                text::count(n, "worker")
            ))
            .with_remedy("to score workers against one person's labels, give those as `checked`")),
            n if n == is_reference.len() => Err(Error::setting("`reference` names every worker, which leaves none to test")),
            _ => Ok(is_reference),
        }
    }
}

/// For each judge: their contest with each person, and the number of their items that two people labelled.
fn contests(
    data: &Annotations,
    is_reference: &[bool],
) -> (Vec<BTreeMap<usize, Contest>>, Vec<usize>) {
    let places = || (0..data.n_classes()).map(|class| class as f64).collect();
    let values: Option<Vec<f64>> =
        data.is_ordinal().then(|| data.class_values().unwrap_or_else(places));
    let (mut contests, mut n_items) =
        (vec![BTreeMap::new(); is_reference.len()], vec![0; is_reference.len()]);
    let mut counts = vec![0.0; data.n_answers()];
    for item in 0..data.n_items() {
        // An external label has no place on a scale.
        let votes = data
            .votes
            .of(item)
            .filter(|&(_, label)| values.as_ref().is_none_or(|it| label < it.len()));
        let mut last = BTreeMap::new();
        last.extend(votes);
        let (people, judges): (Vec<(usize, usize)>, Vec<_>) =
            last.into_iter().partition(|&(it, _)| is_reference[it]);
        if people.len() < 2 {
            continue;
        }
        people.iter().for_each(|&(_, label)| counts[label] += 1.0);
        let total: f64 =
            values.iter().flat_map(|values| people.iter().map(|&(_, label)| values[label])).sum();
        // The squared error against the rest grows with the distance from their mean.
        let distance = |label: usize, left_out: usize| match &values {
            Some(values) => {
                ((people.len() - 1) as f64 * values[label] - (total - values[left_out])).abs()
            }
            None => f64::from(label == left_out) - counts[label],
        };
        for (judge, label) in judges {
            n_items[judge] += 1;
            for &(person, theirs) in &people {
                let lag = distance(label, theirs) - distance(theirs, theirs);
                let contest: &mut Contest = contests[judge].entry(person).or_default();
                contest.0[usize::from(lag > -1e-9) + usize::from(lag > 1e-9)] += 1;
            }
        }
        people.iter().for_each(|&(_, label)| counts[label] = 0.0);
    }
    (contests, n_items)
}

impl Contest {
    fn n_items(&self) -> usize {
        self.0.iter().sum()
    }

    fn shares(&self) -> [f64; 3] {
        self.0.map(|n| n as f64 / self.n_items() as f64)
    }

    /// Of a t-test that the person leads by at least the allowance.
    fn p_value(&self, allowance: f64) -> f64 {
        let ([won, _, lost], freedom) = (self.shares(), (self.n_items() - 1) as f64);
        let error = ((won + lost - (lost - won).powi(2)) / freedom).sqrt().max(f64::EPSILON);
        StudentsT::new(0.0, 1.0, freedom).map_or(1.0, |t| t.cdf((lost - won - allowance) / error))
    }
}

/// By Benjamini and Yekutieli (2001), since the tests share their items.
fn n_discoveries(mut p_values: Vec<f64>) -> usize {
    p_values.sort_unstable_by(f64::total_cmp);
    let n = p_values.len();
    let step = FALSE_DISCOVERY_RATE / n as f64 / (1..=n).map(|it| (it as f64).recip()).sum::<f64>();
    (1..=n).rfind(|&rank| p_values[rank - 1] <= rank as f64 * step).unwrap_or(0)
}

impl Replacement {
    /// The worker who was tested.
    pub fn worker(&self) -> WorkerId {
        self.worker
    }

    /// How many items they share with at least two references.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// Whether they match at least half of the references. `None` if they share too few items with them.
    pub fn can_replace(&self) -> Option<bool> {
        self.winning_rate().map(|rate| rate >= 0.5)
    }

    /// The share of the references whom they are shown to match, within the allowance.
    pub fn winning_rate(&self) -> Option<f64> {
        (self.n_rivals >= MIN_REFERENCES).then(|| self.n_wins as f64 / self.n_rivals as f64)
    }

    /// The share of the items on which they are at least as close to the rest as the reference who was left out.
    /// Judges are best compared by this.
    pub fn advantage(&self) -> Option<f64> {
        self.winning_rate().map(|_| self.advantages[0])
    }
}

impl fmt::Display for Replacement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.can_replace().is_none() {
            return write!(
                f,
                "shares {MIN_ITEMS} items with fewer than {MIN_REFERENCES} references"
            );
        }
        let [own, theirs] = self.advantages.map(|share| 100.0 * share);
        write!(
            f,
            "is closer to the other references than the one left out on {:.0}% of the items, and further on {:.0}%; \
             allowing {:.0} points, that is shown to match {} of the {}",
            100.0 - theirs,
            100.0 - own,
            100.0 * self.allowance,
            self.n_wins,
            self.n_rivals
        )
    }
}
