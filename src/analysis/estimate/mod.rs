//! Each group's share of a class or mean rating, with intervals that hold however wrong the judges are.
//!
//! ```
//! use crowdlabel::estimate::Estimator;
//! use crowdlabel::{AnnotationModel, ItemData, Truth, models::Auto, simulate::Simulation};
//!
//! let (data, truth) = Simulation::new().classes(2).crowd()?.annotations()?;
//! let mut systems = ItemData::new();
//! for (item, system) in data.items().iter().zip(["ours", "theirs"].into_iter().cycle()) {
//!     systems.insert(item, "system", system)?;
//! }
//! let checked = Truth::from_pairs(truth.iter().take(100));
//! let fit = Auto::new().fit(&data.with_item_data(&systems)?.with_checked(&checked)?)?;
//!
//! let rates = Estimator::new().by(["system"]).positive(["1"]).estimate(&fit)?;
//! for rate in rates.rows() {
//!     println!("{:?} {:.2} {:.2?}", rate.group(), rate.value(), rate.interval());
//! }
//! assert_eq!(rates.rows().len(), 2);
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # Method
//!
//! A logistic regression on the checked items guesses each item's outcome, from the fit, the judges' labels, their means in the
//! group, and an effect for each group. The mean of the guesses is the estimate.
//!
//! The interval does not trust that regression. It starts from the guesses' mean error on the group's own checked items, as in
//! prediction-powered inference (Angelopoulos and others 2023). A few items may show no error by luck, so each rate is tested under the
//! variance that it would bring, as in Wilson's interval. The other groups only decide how the risk is split between the two ends,
//! which narrows the interval of a usual group and still covers an unusual one (Yu and Hoff 2018).
//!
//! A difference joins two such intervals, with the correlation that shared clusters give. Ranks test every pair, with
//! Bonferroni's correction. Above 200 groups they compare intervals that all hold at once instead, which is less sharp.

mod features;
mod interval;
mod measure;
mod rate;
mod regression;
mod rivals;

pub(super) use interval::widest_margin;

use features::Features;
use measure::{Measure, Target};
use rate::{Population, Rate};
use regression::Regression;

use crate::data::groups::Groups;
use crate::error::open_share;
use crate::numeric::{parallel, vector};
use crate::{Error, Fit, Monitor, Result, Warning, WarningKind, text};

/// The most groups × classes.
const MAX_ROWS: usize = 2_000_000;

/// Says what to estimate, and of which groups.
///
/// ```
/// use crowdlabel::{AnnotationModel, estimate::Estimator, models::Auto, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().crowd()?.annotations()?;
/// let fit = Auto::new().fit(&data.with_checked(&truth.iter().take(100).collect())?)?;
/// let estimates = Estimator::new().positive(["1"]).estimate(&fit)?;
/// assert!(estimates.rows()[0].interval().is_some());
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Estimator {
    by: Vec<String>,
    target: Target,
    pub(crate) against: Option<String>,
    cluster: Option<String>,
    pub(crate) level: f64,
}

impl Default for Estimator {
    fn default() -> Self {
        Self {
            by: Vec::new(),
            target: Target::EachClass,
            against: None,
            cluster: None,
            level: 0.95,
        }
    }
}

/// A row for each group and class.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Estimates {
    by: Vec<String>,
    rows: Vec<GroupEstimate>,
    warnings: Vec<Warning>,
    #[cfg(feature = "report")]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) estimator: Estimator,
}

/// One group's share or mean, or its difference from another's.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct GroupEstimate {
    group: Vec<String>,
    class: String,
    value: f64,
    interval: Option<(f64, f64)>,
    n_items: usize,
    n_checked: usize,
    rank: Option<Rank>,
}

/// A group's place, where 1 has the highest estimate. All the groups' ranges hold at once, at the estimator's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Rank {
    place: usize,
    best: usize,
    worst: usize,
}

impl Estimator {
    /// Each class's share of all the items.
    pub fn new() -> Self {
        Self::default()
    }

    /// Groups the items by these columns of their [own data](crate::ItemData). The values of the first are ranked,
    /// among the groups that are alike in the others.
    pub fn by(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { by: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Estimates the share of these classes together.
    pub fn positive(self, classes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { target: Target::Together(classes.into_iter().map(Into::into).collect()), ..self }
    }

    /// Estimates the mean of classes that are numbers.
    pub fn mean(self) -> Self {
        Self { target: Target::Mean, ..self }
    }

    /// Gives each other group less this one. With several columns it is their cells, joined by commas, or the cell of
    /// one column: each group is then compared with the one that differs from it only in having that cell.
    pub fn against(self, group: impl Into<String>) -> Self {
        Self { against: Some(group.into()), ..self }
    }

    /// Items that share a cell in this column, such as a prompt, are not independent. They are paired in differences
    /// and ranks, and every interval is then about new such prompts.
    pub fn cluster(self, column: impl Into<String>) -> Self {
        Self { cluster: Some(column.into()), ..self }
    }

    /// The probability that each interval holds. The default is 0.95.
    pub fn level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Estimates by the data's [checked items](crate::Annotations::with_checked). Without any, the values are only
    /// the fit's view, and there are no intervals or ranks.
    ///
    /// # Errors
    /// If a column, class or group is unknown, an item has no cell in a column, or there would be over two million rows.
    pub fn estimate(&self, fit: &Fit) -> Result<Estimates> {
        self.estimate_monitored(fit, Monitor::default())
    }

    /// As [`estimate`](Self::estimate), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn estimate_monitored(&self, fit: &Fit, monitor: Monitor<'_>) -> Result<Estimates> {
        open_share("level", self.level)?;
        let data = fit.data();
        let measures = self.target.measures(data)?;
        let groups = Groups::new(data, &self.by)?;
        if groups.len() * measures.len() > MAX_ROWS {
            let size = format!(
                "{} × {} classes",
                text::grouped_count(groups.len(), "group"),
                measures.len()
            );
            return Err(Error::too_large(format!(
                "{size} is more than the {} rows that are allowed",
                text::grouped(MAX_ROWS)
            ))
            .with_remedy("choose some classes with `positive`"));
        }
        let baselines =
            self.against.as_deref().map(|name| rivals::baselines(&groups, name)).transpose()?;
        let population = Population::new(fit, groups, self.cluster.as_ref())?;

        let steps = monitor.counter("estimating", measures.len());
        let rates = parallel::map(measures.len(), |at| {
            steps.step()?;
            population.rates(&measures[at], self.level)
        });
        let mut rates = rates.into_iter().collect::<Result<Vec<_>>>()?;
        if self.target == Target::EachClass {
            make_shares_whole(&mut rates);
        }
        let columns = parallel::map(measures.len(), |at| match &baselines {
            Some(baselines) => self.differences(&population, &measures[at], &rates[at], baselines),
            None => self.levels(&population, &measures[at], &rates[at]),
        });
        let n_groups = columns.first().map_or(0, Vec::len);
        let rows =
            (0..n_groups).flat_map(|group| columns.iter().map(move |rows| rows[group].clone()));
        let mut warnings = population.warnings();
        warnings
            .extend(baselines.and_then(|it| rivals::unmatched_warning(&population.groups, &it)));
        Ok(Estimates {
            by: self.by.clone(),
            rows: rows.collect(),
            warnings,
            #[cfg(feature = "report")]
            estimator: self.clone(),
        })
    }

    #[cfg(feature = "report")]
    pub(crate) fn is_of_mean(&self) -> bool {
        matches!(self.target, Target::Mean)
    }

    fn levels(
        &self,
        population: &Population<'_>,
        measure: &Measure,
        rates: &[Rate],
    ) -> Vec<GroupEstimate> {
        let is_ranked = population.is_checked() && rates.len() > 1;
        let ranks = is_ranked.then(|| rivals::ranks(&population.groups, rates, self.level));
        let row = |(group, rate): (usize, &Rate)| {
            let (lower, upper) = (rate.interval.0.min(rate.value), rate.interval.1.max(rate.value));
            let [value, lower, upper] =
                [rate.value, lower, upper].map(|it| measure.least + measure.span * it);
            let rank = ranks.as_ref().map(|ranks| ranks[group]);
            GroupEstimate { rank, ..population.row(group, measure, value, (lower, upper)) }
        };
        rates.iter().enumerate().map(row).collect()
    }

    fn differences(
        &self,
        population: &Population<'_>,
        measure: &Measure,
        rates: &[Rate],
        baselines: &[Option<usize>],
    ) -> Vec<GroupEstimate> {
        let row = |(group, baseline): (usize, &Option<usize>)| {
            let (own, other) = (&rates[group], &rates[baseline.filter(|&it| it != group)?]);
            let [value, lower, upper] =
                rivals::difference(own, other, self.level).map(|it| measure.span * it);
            Some(population.row(group, measure, value, (lower, upper)))
        };
        baselines.iter().enumerate().filter_map(row).collect()
    }
}

/// Each class has a regression of its own, so the parts that they guess are scaled to make a group's shares sum to 1.
fn make_shares_whole(rates: &mut [Vec<Rate>]) {
    for group in 0..rates.first().map_or(0, Vec::len) {
        let known: f64 = rates.iter().map(|rates| rates[group].known).sum();
        let guessed =
            vector::sum(&Vec::from_iter(rates.iter().map(|it| it[group].value - it[group].known)));
        for rate in rates.iter_mut().map(|rates| &mut rates[group]).filter(|_| guessed > 0.0) {
            rate.value = rate.known + (rate.value - rate.known) * (1.0 - known).max(0.0) / guessed;
        }
    }
}

impl Population<'_> {
    fn rates(&self, measure: &Measure, level: f64) -> Result<Vec<Rate>> {
        if !self.is_checked() {
            return Ok((0..self.groups.len())
                .map(|group| self.judged_rate(group, measure))
                .collect());
        }
        let features = Features::new(self, measure);
        let regression = Regression::fit(self, &features, measure)?;
        Ok(parallel::map(self.groups.len(), |group| {
            self.rate(
                group,
                measure,
                &regression.guesses(group, &self.groups.items[group], &features),
                level,
            )
        }))
    }

    fn row(
        &self,
        group: usize,
        measure: &Measure,
        value: f64,
        interval: (f64, f64),
    ) -> GroupEstimate {
        GroupEstimate {
            group: self.groups.names[group].clone(),
            class: measure.name.clone(),
            value,
            interval: self.is_checked().then_some(interval),
            n_items: self.groups.items[group].len(),
            n_checked: self.checks[group].len(),
            rank: None,
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        if self.fit.data().n_gold() == self.fit.data().n_items() {
            return Vec::new();
        } else if !self.is_checked() {
            let problem = "no item has been checked, so these figures are only the judges' view and have no intervals. Judges can be far off, and may favour some groups";
            let remedy =
                "draw a sample with the command audit, check it by hand, and give it as `checked`";
            return vec![Warning::new(WarningKind::NeedsChecking, problem).with_remedy(remedy)];
        }
        let unchecked = (0..self.groups.len()).filter(|&group| {
            self.checks[group].is_empty()
                && self.groups.items[group]
                    .iter()
                    .any(|&item| self.fit.data().is_open(item as usize))
        });
        let names = Vec::from_iter(unchecked.map(|group| self.groups.names[group].join(",")));
        let problem = format!(
            "no item is checked in {}, whose estimates rest on the judges and the other groups, and whose intervals rule \
             nothing out: {}",
            text::grouped_count(names.len(), "group"),
            text::list(&names)
        );
        let warning = Warning::new(WarningKind::NeedsChecking, problem);
        Vec::from_iter((!names.is_empty()).then(|| {
            warning
                .with_remedy("the command audit spreads a sample over them, with `draw` and `by`")
        }))
    }
}

impl Estimates {
    /// The columns that name the groups.
    pub fn by(&self) -> &[String] {
        &self.by
    }

    /// By group and then by class. Groups are sorted by value where a column has only numbers, and otherwise as text.
    pub fn rows(&self) -> &[GroupEstimate] {
        &self.rows
    }

    /// What to know before trusting them.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl GroupEstimate {
    /// The group's cell in each column.
    pub fn group(&self) -> &[String] {
        &self.group
    }

    /// The class, the positive classes joined by `|`, or "mean".
    pub fn class(&self) -> &str {
        &self.class
    }

    /// The best guess, which borrows from the other groups.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The range that holds the truth, unless no item at all is checked.
    ///
    /// That of a share or a mean is about the items of the data, unless there are [clusters](Estimator::cluster).
    /// That of a difference also allows for the luck of which items those are.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.interval
    }

    /// How many items the group has.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// How many of them are checked.
    pub fn n_checked(&self) -> usize {
        self.n_checked
    }

    /// There is none for a difference, for a lone group, or without checked items.
    pub fn rank(&self) -> Option<Rank> {
        self.rank
    }
}

impl Rank {
    /// The place of its estimate.
    pub fn place(&self) -> usize {
        self.place
    }

    /// The best and the worst place that it may truly have.
    pub fn range(&self) -> (usize, usize) {
        (self.best, self.worst)
    }
}
