//! A batch of labels to buy, valued under a fitted model.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashSet;

use super::fair_queue::FairQueue;
use super::priority_queue::PriorityQueue;
use super::value::{Crowd, REACH, odds};
use super::{AllocatorBuilder, Policy, Purchases, Request};
use crate::data::named;
use crate::error::at_least_one;
use crate::intern::Interner;
use crate::models::Auto;
use crate::numeric::{elementary, memory, parallel, random, simplex};
use crate::{
    AnnotationModel, Annotations, Error, Fit, Monitor, Result, Warning, WarningKind, quality, text,
};

/// Chooses the labels that add most to the accuracy of a [`Fit`].
///
/// It goes by the fit's probabilities, so by who has answered and by any checked items or classifier.
/// Under [`Auto`](crate::models::Auto) it also knows how far workers err together, and stops buying for
/// an item that more of their labels would not settle.
///
/// ```
/// use crowdlabel::{AnnotationModel, allocate::Buyer, models::Auto, simulate::Simulation};
///
/// let (data, _) = Simulation::new().crowd()?.annotations()?;
/// let fit = Auto::new().fit(&data)?;
/// let purchases = Buyer::new().new_items(["fresh"]).assign(true).exclude(["w1"]).batch(&fit, 50)?;
/// assert_eq!(purchases.len(), 50);
/// for purchase in purchases.iter() {
///     println!("ask {:?} about {}", purchase.worker(), purchase.item());
/// }
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[doc(alias = "next")]
pub struct Buyer {
    policy: Option<Policy>,
    new_items: Vec<String>,
    skipped: Vec<String>,
    assign: bool,
    excluded: Vec<String>,
    max_per_worker: Option<usize>,
    seed: u64,
    reach: Option<f64>,
}

impl Buyer {
    /// It buys for every item without a known class, and names no worker.
    pub fn new() -> Self {
        Self::default()
    }

    /// Values labels as an [`Allocator`](super::Allocator) does, by the count of votes.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// Adds items that have no label yet. Any that the data already has are passed over.
    pub fn new_items(self, items: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { new_items: items.into_iter().map(Into::into).collect(), ..self }
    }

    /// Buys nothing for these items.
    pub fn skip(self, items: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { skipped: items.into_iter().map(Into::into).collect(), ..self }
    }

    /// Names a worker for each label, never one who has seen the item or [may be dropped](quality::WorkerQuality::may_be_dropped).
    ///
    /// Better workers get more. At least a quarter of the labels go to those with too few to be judged.
    /// Workers are known and judged by the fit's own labels, so give an updated fit, not a prediction.
    pub fn assign(self, assign: bool) -> Self {
        Self { assign, ..self }
    }

    /// Assigns nothing to these workers.
    pub fn exclude(self, workers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { excluded: workers.into_iter().map(Into::into).collect(), ..self }
    }

    /// Assigns nobody more than this many labels of a batch.
    pub fn max_per_worker(self, max_per_worker: usize) -> Self {
        Self { max_per_worker: Some(max_per_worker), ..self }
    }

    /// Seeds the breaking of ties. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The one constant of a label's value. Like [`reach`](Self::reach), it is not kept from release to release.
    #[cfg(feature = "tuning")]
    #[doc(hidden)]
    pub const REACH: f64 = REACH;

    /// Tries another value of that constant, for `examples/replay`.
    #[cfg(feature = "tuning")]
    #[doc(hidden)]
    pub fn reach(self, reach: f64) -> Self {
        Self { reach: Some(reach), ..self }
    }

    /// Up to `budget` labels, best first; fewer if no item or no worker is left.
    ///
    /// # Errors
    /// If a worker to exclude is unknown, the cap is 0 or nobody is to be assigned under it, labels are to be assigned and the
    /// fit's do not name their workers, or the batch does not fit in memory.
    pub fn batch(&self, fit: &Fit, budget: usize) -> Result<Purchases> {
        self.batch_monitored(fit, budget, Monitor::default())
    }

    /// As [`batch`](Self::batch), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn batch_monitored(
        &self,
        fit: &Fit,
        budget: usize,
        monitor: Monitor<'_>,
    ) -> Result<Purchases> {
        let order = self.order(fit.data(), budget, monitor)?;
        let requests = match self.policy {
            Some(policy) => self.by_counts(policy, &order)?,
            None => self.by_value(fit, &order)?,
        };
        Ok(self.purchases(order, requests, &[]))
    }

    /// As [`batch`](Self::batch), from the labels themselves, of which there need be none yet. Unless a
    /// [policy](Self::policy) is set it fits `Auto`. The warnings include those of that fit, or of the data.
    ///
    /// # Errors
    /// Also if fitting fails, or the monitor cancels.
    pub fn batch_for(
        &self,
        data: &Annotations,
        budget: usize,
        monitor: Monitor<'_>,
    ) -> Result<Purchases> {
        let order = self.order(data, budget, monitor)?;
        if let Some(policy) = self.policy {
            let requests = self.by_counts(policy, &order)?;
            return Ok(self.purchases(order, requests, data.warnings()));
        }
        let fit = match data.n_labels() {
            0 => Fit::builder("auto", data, data.uniform().repeat(data.n_items())).build()?,
            _ => Auto::new().fit_monitored(data, monitor)?,
        };
        let requests = self.by_value(&fit, &order)?;
        Ok(self.purchases(order, requests, fit.warnings()))
    }

    fn order<'a>(
        &self,
        data: &'a Annotations,
        budget: usize,
        monitor: Monitor<'a>,
    ) -> Result<Order<'a>> {
        let mut new_items = Interner::default();
        for item in self.new_items.iter().filter(|item| data.items().id(item).is_none()) {
            new_items.intern(named("item", item)?);
        }
        let item = |name: &str| match data.items().id(name) {
            Some(item) => Some(item.index()),
            None => Some(data.n_items() + new_items.find(name)? as usize),
        };
        let worker = |name: &String| match data.workers().id(name) {
            Some(worker) => Ok(worker.index()),
            None => Err(Error::input(format!(
                "`exclude` names {}, who is not among the workers",
                text::quote(name)
            ))),
        };
        let n_items = data.n_items() + new_items.strings().len();
        self.check(data, n_items, budget)?;
        Ok(Order {
            skipped: self.skipped.iter().filter_map(|name| item(name)).collect(),
            n_unknown: HashSet::from_iter(self.skipped.iter().filter(|name| item(name).is_none()))
                .len(),
            excluded: self.excluded.iter().map(worker).collect::<Result<_>>()?,
            new_items: new_items.strings().iter().map(String::from).collect(),
            data,
            n_items,
            budget,
            monitor,
        })
    }

    fn purchases(
        &self,
        order: Order<'_>,
        requests: Vec<Request>,
        warnings: &[Warning],
    ) -> Purchases {
        let mut warnings = warnings.to_vec();
        if order.n_unknown > 0 {
            let unknown = text::count(order.n_unknown, "item");
            let problem =
                format!("`skip` lists {unknown} that neither the labels nor the new items have");
            warnings.push(Warning::new(WarningKind::UnusedInput, problem));
        }
        if requests.len() < order.budget {
            let reason = match self.assign {
                true => "no item that is left has a worker who may be asked",
                false => "every item has a known class, or is skipped",
            };
            warnings.push(Warning::new(
                WarningKind::UnusedInput,
                format!("the budget is not used up: {reason}"),
            ));
        }
        Purchases {
            data: order.data.clone(),
            new_items: order.new_items,
            requests,
            are_assigned: self.assign,
            warnings,
        }
    }

    fn by_value(&self, fit: &Fit, order: &Order<'_>) -> Result<Vec<Request>> {
        let &Order { data, n_items, budget, .. } = order;
        let valuation = Valuation::new(fit, self.reach.unwrap_or(REACH));
        let mut fair_queue =
            if self.assign { Some(self.fair_queue(fit, &valuation.crowd, order)?) } else { None };
        let stream = &mut random::stream(self.seed, 0);

        let mut offers =
            parallel::map(n_items, |item| Offer { n_open: 0, gain: valuation.gain(item, 0) });
        let has_all =
            |item| data.n_repeats() == 0 && data.votes.span(item).len() == data.n_workers();
        let is_wanted = |item| data.is_open(item) && !(self.assign && has_all(item));
        let mut is_open: Vec<bool> =
            (0..n_items).map(|item| item >= data.n_items() || is_wanted(item)).collect();
        for &item in &order.skipped {
            is_open[item] = false;
        }
        let ranks = (0..n_items).map(|item| is_open[item].then(|| rank(offers[item].gain, 0)));
        let mut queue = PriorityQueue::of(ranks, stream);

        let mut requests = Vec::new();
        let mut asked = HashSet::default();
        while requests.len() < budget && !fair_queue.as_ref().is_some_and(FairQueue::is_empty) {
            order.report(requests.len())?;
            let Some(item) = queue.items().next() else { break };
            if self.assign && offers[item].n_open == 0 && item < data.n_items() {
                asked.extend(data.votes.of(item).map(|(worker, _)| (item, worker)));
            }
            let is_free = |worker| !asked.contains(&(item, worker));
            let worker = fair_queue.as_mut().and_then(|fair_queue| fair_queue.assign(is_free));
            if self.assign && worker.is_none() {
                queue.remove(item);
                continue;
            }
            asked.extend(worker.map(|worker| (item, worker)));
            let Offer { n_open, gain } = &mut offers[item];
            requests.push(Request { item, worker, gain: Some(*gain) });
            *n_open += 1;
            *gain = gain.min(valuation.gain(item, *n_open));
            queue.set(item, rank(*gain, *n_open), stream);
        }
        Ok(requests)
    }

    fn by_counts(&self, policy: Policy, order: &Order<'_>) -> Result<Vec<Request>> {
        let data = order.data;
        let workers = self.assign.then_some(data.workers().len());
        let Self { max_per_worker, seed, .. } = *self;
        let mut allocator =
            AllocatorBuilder { policy, workers, max_per_worker, seed }.resume(data)?;
        for _ in &order.new_items {
            _ = allocator.add_item();
        }
        order.skipped.iter().try_for_each(|&item| allocator.retire(item))?;
        order.excluded.iter().try_for_each(|&worker| allocator.dismiss(worker))?;
        order.report(0)?;
        Ok(allocator.batch(order.budget))
    }

    fn check(&self, data: &Annotations, n_items: usize, budget: usize) -> Result<()> {
        if !self.assign && (self.max_per_worker.is_some() || !self.excluded.is_empty()) {
            return Err(Error::setting("`exclude` and `max_per_worker` need `assign`"));
        }
        /// A request, in a list that doubles as it grows, and the record that it was made.
        const VALUES_PER_REQUEST: f64 = 14.0;
        let per_worker = n_items.min(self.max_per_worker.unwrap_or(usize::MAX));
        let most =
            if self.assign { per_worker.saturating_mul(data.n_workers()) } else { usize::MAX };
        memory::check(
            VALUES_PER_REQUEST * (budget.min(most) as f64 + n_items as f64),
            || format!("a batch of {}", text::grouped_count(budget, "label")),
            || "lower `budget`, and ask again when those labels are in".to_owned(),
        )
    }

    fn fair_queue(&self, fit: &Fit, crowd: &Crowd, order: &Order<'_>) -> Result<FairQueue> {
        let cap = self
            .max_per_worker
            .map_or(Ok(usize::MAX), |cap| at_least_one("max_per_worker", cap))?;
        let workers = quality::judge(fit, quality::Detail::Flags, order.monitor)?;
        let crowd = (crowd.accuracy, fit.data().n_classes().max(2));
        Ok(FairQueue::new(&workers, crowd, cap, |worker| !order.excluded.contains(&worker)))
    }
}

/// What is asked for, with positions in place of names.
struct Order<'a> {
    data: &'a Annotations,
    /// Their positions follow those of the data.
    new_items: Vec<String>,
    n_items: usize,
    skipped: Vec<usize>,
    /// How many of the items to skip are none of ours.
    n_unknown: usize,
    excluded: BTreeSet<usize>,
    budget: usize,
    monitor: Monitor<'a>,
}

impl Order<'_> {
    fn report(&self, n_chosen: usize) -> Result<()> {
        const LABELS_PER_REPORT: usize = 4096;
        match n_chosen % LABELS_PER_REPORT {
            0 => self.monitor.report("choosing labels", n_chosen as u64, Some(self.budget as u64)),
            _ => Ok(()),
        }
    }
}

/// An item's labels in this batch, and the gain of its next.
struct Offer {
    n_open: usize,
    gain: f64,
}

/// Once gains are too small to tell apart, items take turns.
fn rank(gain: f64, n_open: usize) -> f64 {
    const NEGLIGIBLE: f64 = 1e-12;
    elementary::ln(gain.max(NEGLIGIBLE / (n_open + 1) as f64))
}

/// The value of information: what one more label gains, for the fit's items and then any new ones.
struct Valuation<'a> {
    fit: &'a Fit,
    crowd: Crowd,
    reach: f64,
    /// Vote shares call an item with one label certain, so its labels are weighed as a usual crowd's.
    is_vote: bool,
    prior: Vec<f64>,
}

impl<'a> Valuation<'a> {
    fn new(fit: &'a Fit, reach: f64) -> Self {
        let data = fit.data();
        let learned = Crowd::of(fit);
        Self {
            fit,
            reach,
            crowd: learned.unwrap_or(Crowd::usual(data.n_classes())),
            is_vote: learned.is_none() && data.n_classifiers() == 0,
            prior: fit.prevalence().map_or_else(|| data.uniform(), <[f64]>::to_vec),
        }
    }

    fn gain(&self, item: usize, n_open: usize) -> f64 {
        let data = self.fit.data();
        if item >= data.n_items() {
            return self.crowd.gain_at(self.reach, &self.prior, 0, n_open);
        }
        let n_labels = data.n_class_labels(item);
        let mut probabilities = Cow::from(self.fit.posterior(item));
        if self.is_vote {
            let weight = self.crowd.design_effect.effective_labels(n_labels as f64)
                * odds(self.crowd.accuracy, data.n_classes()).ln();
            for share in probabilities.to_mut() {
                *share *= weight;
            }
            simplex::softmax(probabilities.to_mut());
        }
        self.crowd.gain_at(self.reach, &probabilities, n_labels, n_open)
    }
}
