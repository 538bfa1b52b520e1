//! A posterior predictive check of how often workers agree.
//!
//! The same workers label as many items again under some of the draws. A prior shifts all agreement
//! up or down, so the other statistics are compared at the observed level of the overall one.

use std::cmp::Reverse;

use rand::RngExt;

use super::{FALSE_ALARMS, Patterns, Verdict};
use crate::kernel::{Layout, Shape, StateTable};
use crate::numeric::random::{self, Stream};
use crate::numeric::{normal, parallel, statistics, vector};
use crate::sample::{Draws, Sampler};
use crate::{Annotations, Monitor, Result, text};

const N_REPLICATES: usize = 200;
/// Fewer replicates give no usable spread.
const MIN_REPLICATES: usize = 30;
/// Unless their patterns can stand for them, items are thinned to the labels that a sweep reads, which
/// keeps the check cheap beside the sampling, but to a number within this range.
const MIN_LABELS: usize = 7000;
const MAX_LABELS: usize = 50_000;
/// Pairs are compared among this many of the busiest workers.
const MAX_WORKERS: usize = 32;
/// Any prior moves the overall agreement a little, which is no misfit. This many deviations are.
const PRIOR_SHIFT: f64 = 3.5;

pub(super) fn verdict(
    sampler: &Sampler,
    data: &Annotations,
    patterns: Option<&Patterns>,
    draws: &Draws,
    monitor: Monitor<'_>,
) -> Result<Option<Verdict>> {
    let chosen = draws.spaced(N_REPLICATES);
    if chosen.len() < MIN_REPLICATES {
        return Ok(None);
    }
    let stand_for_all = |patterns: &&Patterns| {
        patterns.observed.len() < data.n_copies()
            && vector::sum(&patterns.observed) == data.n_copies() as f64
    };
    let design = match patterns.filter(stand_for_all) {
        Some(patterns) => Design::Tabled(patterns),
        None => {
            let n_labels =
                Layout::new(data, Shape::per_worker(data)).n_votes().clamp(MIN_LABELS, MAX_LABELS);
            let n_votes = if data.is_anonymous() { data.votes.len() } else { data.n_labels() };
            Design::Listed(data.sampled((data.n_copies() * n_labels).div_ceil(n_votes)))
        }
    };
    let panel = Panel::new(data);
    let steps = monitor.counter("checking", chosen.len());
    let replicates = parallel::map(chosen.len(), |index| {
        // The streams before these are the chains'.
        let stream = &mut sampler.options.settings.stream(sampler.chains + index);
        steps.step().map(|()| design.replicate(&draws.table(chosen[index]), &panel, stream))
    });
    let replicates = replicates.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(Some(judge(&design.observed(&panel), &replicates, data)))
}

fn judge(
    observed: &TestStatistics<'_>,
    replicates: &[TestStatistics<'_>],
    data: &Annotations,
) -> Verdict {
    let series =
        |of: &dyn Fn(&TestStatistics<'_>) -> f64| replicates.iter().map(of).collect::<Vec<_>>();
    let overall = series(&|sums| sums.agreement);
    let center = statistics::mean(&overall);
    let spread = statistics::variance(&overall) + 0.25;
    let shift = observed.agreement - center;
    let [found, expected] = [observed.agreement, center].map(|n| 100.0 * n / observed.n_items);
    let level =
        format!("two labels agree {found:.1}% of the time, where {expected:.1}% is expected");
    if shift.abs() > PRIOR_SHIFT * spread.sqrt() {
        return Verdict::Prior(level);
    }

    // What a statistic should be, and by how many deviations it is off. One item's `step` in it is
    // the least that a deviation can be.
    let compare = |of: &dyn Fn(&TestStatistics<'_>) -> f64, step: f64| {
        let mut values = series(of);
        let n = replicates.len() as f64;
        let mean = statistics::mean(&values);
        let slope =
            vector::sum_pairs(&values, &overall, |y, x| (y - mean) * (x - center)) / n / spread;
        vector::add_scaled(&mut values, -slope, &overall);
        let expected = mean + slope * shift;
        let variance = statistics::variance(&values) * (1.0 + (1.0 + shift * shift / spread) / n);
        (expected, (of(observed) - expected) / (variance + step * step).sqrt())
    };
    let limit = |n_tests: usize| -normal::quantile(FALSE_ALARMS / 4.0 / n_tests as f64);
    let pairs: Vec<_> = (0..observed.pairs.len())
        .filter(|&pair| observed.pairs[pair].n_met > 0.0)
        .map(|pair| (pair, compare(&|sums| sums.pairs[pair].n_agreed, 1.0)))
        .collect();
    let worst = pairs.iter().max_by(|(_, a), (_, b)| a.1.abs().total_cmp(&b.1.abs()));
    if let Some(&(pair, (expected, _))) =
        worst.filter(|(_, (_, off))| off.abs() > limit(pairs.len()))
    {
        let [a, b] = observed.panel.pair(pair).map(|worker| text::quote(data.workers().at(worker)));
        let PairCounts { n_met, n_agreed } = observed.pairs[pair];
        let [n_met, n_agreed] = [n_met, n_agreed].map(|n| text::grouped(n as usize));
        let among = if observed.n_items < data.n_copies() as f64 {
            " on a sample of the items"
        } else {
            ""
        };
        return Verdict::Dependence(format!(
            "{a} and {b} agree {n_agreed} times in {n_met}{among}, where {expected:.0} are expected"
        ));
    }
    match compare(&|sums| sums.squares, 0.25).1 {
        off if off.abs() > limit(1) => Verdict::Dependence(format!(
            "agreement varies {} from item to item than expected",
            if off > 0.0 { "more" } else { "less" }
        )),
        _ => Verdict::Fits(format!(
            "the model passes a test of how often workers agree: {level}, give or take {:.1} points",
            200.0 * spread.sqrt() / observed.n_items
        )),
    }
}

/// Who labels which items.
enum Design<'a> {
    Tabled(&'a Patterns),
    Listed(Annotations),
}

impl Design<'_> {
    fn observed<'p>(&self, panel: &'p Panel) -> TestStatistics<'p> {
        let mut sums = TestStatistics::new(panel);
        match self {
            Self::Tabled(patterns) => sums.add_patterns(patterns, &patterns.observed),
            Self::Listed(data) if data.votes.is_counted() => {
                let mut counts = vec![0.0; data.n_answers()];
                for item in 0..data.n_items() {
                    counts.fill(0.0);
                    for (_, label, count) in data.votes.counted(item) {
                        counts[label] += count;
                    }
                    sums.add_counts(&counts);
                }
            }
            Self::Listed(data) => {
                for item in 0..data.n_items() {
                    sums.add(data.votes.of(item), 1.0);
                }
            }
        }
        sums
    }

    fn replicate<'p>(
        &self,
        table: &StateTable,
        panel: &'p Panel,
        stream: &mut Stream,
    ) -> TestStatistics<'p> {
        let mut sums = TestStatistics::new(panel);
        match self {
            Self::Tabled(patterns) => {
                let mut counts = patterns.chances(table);
                random::multinomial(vector::sum(&patterns.observed) as u64, &mut counts, stream);
                sums.add_patterns(patterns, &counts);
            }
            Self::Listed(data) if data.votes.is_counted() => {
                let mut counts = Vec::new();
                for item in 0..data.n_items() {
                    let state = random::categorical(table.states(), stream);
                    counts.clear();
                    counts.extend((0..data.n_answers()).map(|label| table.row(label)[state]));
                    random::multinomial(data.votes.n_labels_on(item) as u64, &mut counts, stream);
                    sums.add_counts(&counts);
                }
            }
            Self::Listed(data) => {
                for item in 0..data.n_items() {
                    let state = random::categorical(table.states(), stream);
                    let vote = |(worker, _)| (worker, label(table, worker, state, stream));
                    sums.add(data.votes.of(item).map(vote), 1.0);
                }
            }
        }
        sums
    }
}

fn label(table: &StateTable, worker: usize, state: usize, stream: &mut Stream) -> usize {
    let target = stream.random::<f64>();
    let mut passed = 0.0;
    let is_passed = |&label: &usize| {
        passed += table.row(table.shape.row(worker, label))[state];
        passed <= target
    };
    (0..table.shape.n_answers - 1).filter(is_passed).count()
}

/// The workers whose pairs are compared.
struct Panel {
    members: Vec<usize>,
    /// Each worker's place among those.
    places: Vec<Option<usize>>,
    n_answers: usize,
}

impl Panel {
    fn new(data: &Annotations) -> Self {
        let loads = data.worker_loads();
        let mut members = Vec::from_iter(0..data.workers().len());
        members.sort_by_key(|&worker| Reverse(loads[worker]));
        members.truncate(MAX_WORKERS);
        let mut places = vec![None; data.n_workers()];
        for (place, &worker) in members.iter().enumerate() {
            places[worker] = Some(place);
        }
        Self { members, places, n_answers: data.n_answers() }
    }

    fn pair(&self, pair: usize) -> [usize; 2] {
        [pair / self.members.len(), pair % self.members.len()].map(|place| self.members[place])
    }
}

#[derive(Clone, Copy, Default)]
struct PairCounts {
    n_met: f64,
    n_agreed: f64,
}

/// What the check compares between the labels and their replicates, as sums over the items.
struct TestStatistics<'p> {
    panel: &'p Panel,
    n_items: f64,
    /// Of the share of an item's pairs of labels that agree.
    agreement: f64,
    /// Of its square, which grows when some items are hard for everyone.
    squares: f64,
    /// For each two members of the panel.
    pairs: Vec<PairCounts>,
    label_counts: Vec<usize>,
    panel_votes: Vec<(usize, usize)>,
}

impl<'p> TestStatistics<'p> {
    fn new(panel: &'p Panel) -> Self {
        Self {
            panel,
            n_items: 0.0,
            agreement: 0.0,
            squares: 0.0,
            pairs: vec![PairCounts::default(); panel.members.len().pow(2)],
            label_counts: vec![0; panel.n_answers],
            panel_votes: Vec::new(),
        }
    }

    fn add_patterns(&mut self, patterns: &Patterns, counts: &[f64]) {
        for (pattern, &n_items) in counts.iter().enumerate().filter(|&(_, &n_items)| n_items > 0.0)
        {
            self.add(patterns.votes(pattern), n_items);
        }
    }

    fn add(&mut self, votes: impl Iterator<Item = (usize, usize)>, n_items: f64) {
        let mut n_labels = 0;
        let mut n_agreeing = 0;
        self.label_counts.fill(0);
        self.panel_votes.clear();
        for (worker, label) in votes {
            n_labels += 1;
            n_agreeing += self.label_counts[label];
            self.label_counts[label] += 1;
            let Some(place) = self.panel.places[worker] else { continue };
            // A worker's first label speaks for them.
            if self.panel_votes.iter().all(|&(other, _)| other != place) {
                for &(other, theirs) in &self.panel_votes {
                    let pair = &mut self.pairs
                        [place.min(other) * self.panel.members.len() + place.max(other)];
                    pair.n_met += n_items;
                    pair.n_agreed += n_items * f64::from(label == theirs);
                }
                self.panel_votes.push((place, label));
            }
        }
        self.add_share(n_agreeing as f64, f64::from(n_labels), n_items);
    }

    /// One item, by the count of each label.
    fn add_counts(&mut self, counts: &[f64]) {
        let n_agreeing = counts.iter().map(|count| count * (count - 1.0) / 2.0).sum();
        self.add_share(n_agreeing, vector::sum(counts), 1.0);
    }

    fn add_share(&mut self, n_agreeing: f64, n_labels: f64, n_items: f64) {
        let share = 2.0 * n_agreeing / (n_labels * (n_labels - 1.0));
        self.n_items += n_items;
        self.agreement += n_items * share;
        self.squares += n_items * share * share;
    }
}
