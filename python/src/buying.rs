//! Which labels to buy next.

use std::collections::HashSet;

use crowdlabel::allocate::{Buyer, Policy};
use crowdlabel::{Result, output};
use pyo3::prelude::*;

use crate::fit::Fit;
use crate::labels::Labels;
use crate::settings::{Given, With, choice, get};
use crate::table::{Table, table};
use crate::work::{exception, refuse, texts, watch};

const MAX_BUDGET: usize = 100_000_000;
const POLICIES: [(&str, Option<Policy>); 4] = [
    ("auto", None),
    ("opt-kg", Some(Policy::Optimistic)),
    ("kg", Some(Policy::Expected)),
    ("uniform", Some(Policy::Uniform)),
];

/// The requests, and the warnings.
#[pyfunction]
pub fn buy(
    py: Python<'_>,
    data: &Labels,
    fit: Option<&Fit>,
    given: &Given<'_>,
) -> PyResult<(Table, Vec<String>)> {
    let (data, names) =
        (&data.0, |name| get::<Vec<String>>(given, name).map(Option::unwrap_or_default));
    let budget = get(given, "budget")?.filter(|budget| (1..=MAX_BUDGET).contains(budget));
    let budget = budget
        .ok_or_else(|| exception(refuse(format!("`budget` must be from 1 to {MAX_BUDGET}"))))?;
    let (policy, assign) =
        (choice(given, "policy", POLICIES)?.flatten(), get(given, "assign")? == Some(true));
    let (cap, seed) = (get(given, "max_per_worker")?, get(given, "seed")?.unwrap_or(0));
    let (mut new_items, skip, exclude) = (names("items")?, names("skip")?, names("exclude")?);

    watch(py, &None, |monitor| {
        let (skip, mut seen) =
            (HashSet::<_>::from_iter(skip.iter().map(String::as_str)), HashSet::new());
        new_items.retain(|item| data.items().id(item).is_none() && seen.insert(item.clone()));
        let all = data.items().iter().chain(new_items.iter().map(String::as_str));
        let skipped = all.enumerate().filter(|(_, name)| skip.contains(name)).map(|(at, _)| at);
        let position = |name: &String| {
            let found = data.workers().id(name).map(|worker| worker.index());
            found.ok_or_else(|| {
                refuse(format!("`exclude` names {name:?}, who is not among the workers"))
            })
        };
        let excluded = exclude.iter().map(position).collect::<Result<Vec<_>>>()?;

        let buyer = Buyer::new()
            .with(policy, Buyer::policy)
            .new_items(new_items.len())
            .skip(skipped)
            .assign(assign)
            .exclude(excluded)
            .with(cap, Buyer::max_per_worker)
            .seed(seed);
        let (requests, warnings) = match fit {
            Some(Fit(fit)) => (buyer.batch(fit, budget)?, fit.warnings().to_vec()),
            None => buyer.batch_for(data, budget, monitor)?,
        };
        let mut warnings = texts(&warnings);
        if requests.len() < budget {
            warnings.push(format!("only {} labels can be bought", requests.len()));
        }
        Ok((table(&output::requests(data, &new_items, &requests, assign))?, warnings))
    })
}
