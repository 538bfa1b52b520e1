//! Which labels to buy next.

use std::collections::HashSet;

use crowdlabel::allocate::{AllocatorBuilder, Buyer, Policy};
use crowdlabel::models::Auto;
use crowdlabel::{AnnotationModel, Result, output};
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
        let mut skipped = all.enumerate().filter(|(_, name)| skip.contains(name)).map(|(at, _)| at);
        let position = |name: &String| {
            let found = data.workers().id(name).map(|worker| worker.index());
            found.ok_or_else(|| {
                refuse(format!("`exclude` names {name:?}, who is not among the workers"))
            })
        };
        let excluded = exclude.iter().map(position).collect::<Result<Vec<_>>>()?;

        let mut warnings = texts(data.warnings());
        let requests = if let Some(policy) = policy {
            let mut allocator = AllocatorBuilder::new()
                .policy(policy)
                .seed(seed)
                .with(assign.then_some(data.workers().len()), AllocatorBuilder::workers)
                .with(cap, AllocatorBuilder::max_per_worker)
                .resume(data)?;
            new_items.iter().for_each(|_| _ = allocator.add_item());
            skipped.try_for_each(|item| allocator.retire(item))?;
            excluded.into_iter().try_for_each(|worker| allocator.dismiss(worker))?;
            allocator.batch(budget)
        } else {
            let (n, k) = (data.items().len(), data.classes().len());
            let fit = match fit {
                Some(fit) => &fit.0,
                None if data.n_labels() == 0 => {
                    &crowdlabel::Fit::builder("auto", data, vec![(k as f64).recip(); n * k])
                        .build()?
                }
                None => &Auto::new().fit_monitored(data, monitor)?,
            };
            warnings = texts(fit.warnings());
            let buyer = Buyer::new().new_items(new_items.len()).skip(skipped).assign(assign);
            buyer
                .exclude(excluded)
                .with(cap, Buyer::max_per_worker)
                .seed(seed)
                .batch(fit, budget)?
        };
        if requests.len() < budget {
            warnings.push(format!("only {} labels can be bought", requests.len()));
        }
        Ok((table(&output::requests(data, &new_items, &requests, assign))?, warnings))
    })
}
