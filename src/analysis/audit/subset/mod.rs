//! The cheapest workers who do as well as all.
//!
//! A few hundred checked items are too few to tell panels apart, and would choose another at each draw. So they only
//! correct the fit of all the workers, and a panel is scored against that fit's probabilities, on thousands of items.

mod scorer;
mod search;

use scorer::Example;
use search::Search;

use super::cases;
use crate::models::Auto;
use crate::{AnnotationModel, Annotations, Error, Fit, Monitor, Result, WorkerId, text};

const MIN_CHECKED: usize = 30;
const MAX_WORKERS: usize = 200;
const MAX_CLASSES: usize = 100;
/// Panels are scored on about this many probabilities, but on no fewer items than the next.
const MAX_VALUES: usize = 20_000;
const MIN_EXAMPLES: usize = 1000;

/// The fewest or cheapest workers who do as well as all, which is within half a point of accuracy.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Subset {
    chosen: Panel,
    accuracy_of_all: f64,
    curve: Vec<Panel>,
    is_priced: bool,
}

/// Some workers, with what they cost and give.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Panel {
    workers: Vec<WorkerId>,
    cost: f64,
    accuracy: f64,
}

impl Subset {
    /// Chooses the fewest, by a fit of [`Auto`] to data with [checked items](Annotations::with_checked). It suits a
    /// panel in which most workers label most items, such as one of language models.
    ///
    /// # Errors
    /// As [`fewest`](Self::fewest).
    pub fn choose(data: &Annotations) -> Result<Self> {
        Self::fewest(&Auto::new().fit(data)?)
    }

    /// Chooses the fewest, by a fit that has checked items.
    ///
    /// # Errors
    /// If the labels do not name their workers, there are more than 200 workers or 100 classes, or
    /// fewer than 30 items are checked.
    pub fn fewest(fit: &Fit) -> Result<Self> {
        Self::fewest_monitored(fit, Monitor::default())
    }

    /// As [`fewest`](Self::fewest), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn fewest_monitored(fit: &Fit, monitor: Monitor<'_>) -> Result<Self> {
        Self::search(fit, None, monitor)
    }

    /// Chooses the cheapest, given what one label costs from each worker. Workers who are not in the data are passed over.
    ///
    /// # Errors
    /// As [`fewest`](Self::fewest), or if a worker has no cost, two costs, or one that is below 0.
    pub fn cheapest(
        fit: &Fit,
        costs: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    ) -> Result<Self> {
        Self::cheapest_monitored(fit, costs, Monitor::default())
    }

    /// As [`cheapest`](Self::cheapest), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn cheapest_monitored(
        fit: &Fit,
        costs: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        let workers = fit.data().workers();
        let mut found = vec![None; workers.len()];
        for (name, cost) in costs {
            let (name, quoted) = (name.as_ref(), text::quote(name.as_ref()));
            if !(0.0..f64::INFINITY).contains(&cost) {
                return Err(Error::input(format!(
                    "the cost of {quoted} must be 0 or more, not {cost}"
                )));
            }
            let worker = workers.id(name).or_else(|| workers.id(text::without_apostrophe(name)));
            if worker
                .and_then(|worker| found[worker.index()].replace(cost))
                .is_some_and(|it| it != cost)
            {
                return Err(Error::input(format!("{quoted} has two different costs")));
            }
        }
        let Some(costs) = found.iter().copied().collect::<Option<Vec<f64>>>() else {
            let unpriced = workers
                .iter()
                .zip(&found)
                .filter_map(|(name, cost)| cost.is_none().then_some(name));
            return Err(Error::input(format!("there is no cost for {}", text::list(unpriced)))
                .with_remedy("give every worker one, or leave them out with `drop_workers`"));
        };
        Self::search(fit, Some(costs), monitor)
    }

    fn search(fit: &Fit, costs: Option<Vec<f64>>, monitor: Monitor<'_>) -> Result<Self> {
        let data = fit.data();
        data.require_workers("choosing a subset")?;
        if data.n_workers() > MAX_WORKERS || data.n_classes() > MAX_CLASSES {
            return Err(Error::too_large(format!(
                "`subset` is for at most {MAX_WORKERS} workers and {MAX_CLASSES} classes, not {}",
                data.size()
            )));
        }
        let mut cases = cases(fit);
        let n_checked = cases.iter().filter(|case| case.class.is_some()).count();
        if n_checked < MIN_CHECKED {
            let items = text::count(n_checked, "checked item");
            return Err(Error::input(format!(
                "{items} cannot choose a subset, which needs {MIN_CHECKED}"
            )));
        }
        // Every so many items could all be one system's, so they are taken in an order that their names give.
        cases.sort_by_cached_key(|case| {
            text::fingerprint(data.items().at(case.item).as_bytes()).swap_bytes()
        });
        cases.truncate(MIN_EXAMPLES.max(MAX_VALUES / data.n_classes()));
        let examples = Vec::from_iter(
            cases.iter().map(|case| Example::new(data, case.item, case.probabilities)),
        );
        let is_priced = costs.is_some();
        let costs = costs.unwrap_or_else(|| vec![1.0; data.n_workers()]);
        let (chosen, accuracy_of_all, curve) = Search::new(data, &examples, &costs).run(monitor)?;
        Ok(Self { chosen, accuracy_of_all, curve, is_priced })
    }

    /// The workers, most useful first.
    pub fn workers(&self) -> &[WorkerId] {
        &self.chosen.workers
    }

    /// The accuracy to expect of them.
    pub fn accuracy(&self) -> f64 {
        self.chosen.accuracy
    }

    /// The same for all the workers. A fit may ignore those who add nothing, so it is that of the best panel found.
    pub fn accuracy_of_all(&self) -> f64 {
        self.accuracy_of_all
    }

    /// What one label from each of them costs, if there are costs.
    pub fn cost(&self) -> Option<f64> {
        self.is_priced.then_some(self.chosen.cost)
    }

    /// The panels that are more accurate than any cheaper one that was found, cheapest first.
    pub fn curve(&self) -> &[Panel] {
        &self.curve
    }
}

impl Panel {
    /// The workers, most useful first.
    pub fn workers(&self) -> &[WorkerId] {
        &self.workers
    }

    /// What one label from each of them costs. Without costs, it is their number.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The accuracy to expect of them.
    pub fn accuracy(&self) -> f64 {
        self.accuracy
    }
}
