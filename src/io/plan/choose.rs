//! The plan for a table, or the readings to choose from.

use super::clues::Clues;
use super::judge::Trial;
use super::layout::{Layout, Plan};
use super::notices;
use super::offer::offer;
use super::propose::propose;
use crate::Result;
use crate::io::settings::Format;
use crate::io::terms::names;
use crate::remedy::remedy;

/// Workers who agree less than this may be something else.
const WEAK_KAPPA: f64 = 0.3;

pub fn choose(clues: Clues<'_>) -> Result<Plan> {
    let (reader, mut plan) = (clues.reader, propose(clues).map_err(|error| offer(clues, error))?);
    let trial = Trial::run(clues, &plan);
    if !reader.is_layout_told()
        && trial.are_workers_labels()
        && let Ok(wide) = choose(Clues { reader: &reader.clone().format(Format::Wide), ..clues })
        && plan.columns().is_subset(&wide.columns())
    {
        return Ok(wide);
    } else if let Err(fault) = trial.check(reader) {
        let key = plan.key.iter().filter(|_| trial.distinction().is_some_and(|it| it.is_common));
        return Err(key.fold(offer(clues, fault), |error, key| {
            error.or_try(format!(
                "if they are the same item, say so with {}",
                clues.set("item", &key.0)
            ))
        }));
    }

    let merged = trial
        .distinction()
        .map(|found| (found.problem, remedy!("if they are, use {item}", item = found.item)));
    let key =
        plan.key.as_ref().filter(|_| reader.item.is_none() && reader.scheme.repeats.is_none());
    // A table that is sorted by a part of its items' names shows few of that part's values.
    let parts = trial.spare().into_iter().filter(|&column| clues.may_hold_labels(column)).take(3);
    let longer_keys = parts.filter_map(|part| {
        let mut columns = [&key?.0[..], &[part]].concat();
        columns.sort_unstable();
        Some(clues.set("item", &columns))
    });
    let longer_keys = longer_keys.collect();
    plan.is_weak = !reader.is_layout_told()
        && matches!(plan.layout, Layout::Wide { .. })
        && !plan.layout.votes().iter().any(|&column| names::is_of_votes(clues.name(column)))
        && trial.tally.kappa().is_some_and(|kappa| kappa < WEAK_KAPPA);
    plan.longer_keys = longer_keys;
    plan.notices.extend(notices::of(clues, &plan).into_iter().chain(merged));
    Ok(plan)
}
