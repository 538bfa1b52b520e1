use foldhash::HashSet;

use super::prelude::*;
use crate::allocate::{Buyer, Policy};
use crate::data::item_data::JOINT;
use crate::error::at_least_one;
use crate::{Annotations, text};

/// Far more than anyone buys at once, and few enough to hold.
const MAX_BUDGET: usize = 100_000_000;

const POLICIES: [(&str, Option<Policy>); 4] = [
    ("auto", None),
    ("opt-kg", Some(Policy::Optimistic)),
    ("kg", Some(Policy::Expected)),
    ("uniform", Some(Policy::Uniform)),
];

request! {
    /// Say which labels to buy next
    ///
    /// It writes one row for each label, best first. An item may occur more than once.
    pub struct Next {
        /// How many labels to buy
        budget: Option<usize> as "N",
        /// A list of items, one on each line; those without a label yet are added
        items: Option<Input> as "FILE",
        /// A list of items not to buy for, as for `items`
        skip: Option<Input> as "FILE",
        /// How to value a label. auto, the default: what it adds to the accuracy of the fitted model. opt-kg: the
        /// most that it could add to confidence, by the count of votes. kg: what it adds on average. uniform:
        /// items with the fewest labels come first
        policy: Option<String> as "NAME" in POLICIES.map(|(name, _)| name),
        /// Learn how reliable each worker is, and name one for each label
        assign: bool,
        /// Workers not to ask
        exclude: Vec<String> as "A,B",
        /// Give no worker more of these labels than this
        max_per_worker: Option<usize> as "N",
        /// Seeds the breaking of ties [default: 0]
        seed: Option<u64> as "N",
    }
    with {
        reading: Reading,
        output: Output without [json],
    }
    requires [budget]
}

impl Perform for Next {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let budget = self.checked_budget()?;
        job.require("assign", &["exclude", "max_per_worker"])?;
        let cap = self.max_per_worker.map(|cap| at_least_one("max_per_worker", cap)).transpose()?;
        let chosen = POLICIES.iter().find(|(name, _)| Some(*name) == self.policy.as_deref());
        let policy = chosen.and_then(|&(_, policy)| policy);
        if policy.is_some() {
            job.refuse(&["probabilities"], "a `policy` other than auto")?;
            job.unused(&["ordinal"], "with this policy");
        }
        let view = self.output.open_table(job)?;

        // Without a saved fit the buyer makes its own, since there may be no label yet.
        let served = [Kind::Classes];
        let fitted = match self.reading.fit {
            Some(_) => Some(Fitting::new().fit_project(&self.reading, None, &served, job)?),
            None => None,
        };
        let answers = match &fitted {
            Some(fitted) => fitted.answers(),
            None => self.reading.read_project(&served, false, job)?,
        };
        let data = answers.classes()?;
        self.check_data(data)?;

        let new_items = self.new_items(&answers, job)?;
        let n_items = data.items().len() + new_items.len();
        let buyer = Buyer::new()
            .with(policy, Buyer::policy)
            .new_items(new_items)
            .skip(self.list(&self.skip, &answers, job)?)
            .assign(self.assign)
            .exclude(trimmed(&self.exclude))
            .with(cap, Buyer::max_per_worker)
            .with(self.seed, Buyer::seed);
        let purchases = match &fitted {
            Some(fitted) => buyer.batch_monitored(fitted.classes()?, budget, job.monitor)?,
            None => buyer.batch_for(data, budget, job.monitor)?,
        };
        let n_chosen = HashSet::from_iter(purchases.iter().map(|purchase| purchase.item())).len();
        job.note(format!(
            "buy {} on {n_chosen} of {}",
            count(purchases.len(), "label"),
            count(n_items, "item")
        ));
        job.warn_of(purchases.warnings());
        view.show(Finding::shown(purchases, |purchases| output::requests(purchases).into()), job)
    }
}

impl Next {
    fn checked_budget(&self) -> Result<usize> {
        match *super::required("budget", &self.budget)? {
            0 => Err(Error::setting("a budget of zero buys nothing")
                .with_remedy("give a `budget` of at least 1")),
            budget @ ..=MAX_BUDGET => Ok(budget),
            _ => Err(Error::setting(format!("`budget` must be from 1 to {MAX_BUDGET}"))),
        }
    }

    fn check_data(&self, data: &Annotations) -> Result<()> {
        if self.assign && data.workers().is_empty() {
            return Err(Error::input("`assign` needs labels that name their workers"));
        }
        if data.classes().len() < 2 {
            return Err(Error::input("there is only one class so far")
                .with_remedy("name the others with `classes`"));
        }
        Ok(())
    }

    fn list(&self, list: &Option<Input>, answers: &Answers, job: &Job<'_>) -> Result<Vec<String>> {
        match list {
            Some(list) => self.reading.reader_of(answers).read_items(list.source(job)?),
            None => Ok(Vec::new()),
        }
    }

    fn new_items(&self, answers: &Answers, job: &Job<'_>) -> Result<Vec<String>> {
        let labelled = answers.classes()?.items();
        let mut seen = HashSet::default();
        let mut items = self.list(&self.items, answers, job)?;
        items.retain(|item| labelled.id(item).is_none() && seen.insert(item.clone()));
        let key = Vec::from_iter(answers.item_data().key_columns());
        if let Some(item) = items.iter().find(|item| item.split(JOINT).count() < key.len()) {
            let item = text::quote(item);
            let key = text::list(key);
            return Err(Error::input(format!(
                "`items` lists {item}, but {key} name an item together"
            ))
            .with_remedy("give a table with those columns"));
        }
        Ok(items)
    }
}
