//! Fits a family whose matrices are mostly empty, at the cost of what is observed.

mod objective;

use objective::Objective;

use super::family::Sharing;
use super::optimization::MANY_CLASSES;
use super::{Family, Optimization, Start, identification};
use crate::fit::{Form, RowIndex};
use crate::kernel::{Cells, Shape};
use crate::numeric::memory;
use crate::settings::{Prior, Repair};
use crate::{Annotations, Fit, Result};

/// Matrices stay whole unless there are many classes, and this many values in all.
const MIN_VALUES: f64 = 2e6;
/// They also do if more than this share of their cells is observed.
const MOST_LISTED: f64 = 0.3;

/// `None` if the matrices are to be held whole. The listed cells tie each class to its label, so that
/// is also so wherever the classes are free to switch: for a start that is not one of the items, or
/// when a repair is asked for by name.
pub(super) fn fit(
    model: &str,
    family: &dyn Family,
    data: &Annotations,
    start: &Start,
    optimization: Optimization<'_>,
) -> Result<Option<Fit>> {
    let settings = &optimization.options.settings;
    let size = Shape::per_worker(data).size();
    let suits = data.n_classes() >= MANY_CLASSES
        && size >= MIN_VALUES
        && !data.is_anonymous()
        && !data.votes.is_folded()
        && data.n_labels() > 0
        && start.require_item_level().is_ok()
        && !matches!(settings.relabel, Some(Repair::By(_)))
        && !settings.prior.as_ref().is_some_and(Prior::is_by_class);
    let sharing = match family.sharing() {
        Some(sharing) if suits => sharing,
        _ => return Ok(None),
    };

    let k = data.n_classes() as f64;
    let n_workers = data.n_workers() as f64;
    let check_memory = |n_cells: f64| {
        let point = n_workers * k + n_cells;
        let n_points = optimization.n_points() + objective::N_POINTS;
        memory::check(
            n_points as f64 * point + (data.n_items() + 2 * data.n_answers()) as f64 * k,
            || format!("the {model} model for {}", data.size()),
            || "the auto and majority models need less".to_owned(),
        )
    };
    check_memory(n_workers * k * (1 + data.n_answers() - data.n_classes()) as f64)?;
    let most = (MOST_LISTED * size) as usize;
    let cells = match sharing {
        Sharing::Unseen => observed(data, most),
        Sharing::Errors | Sharing::Rows => Cells::list(data, most, |_, _, _| ()),
    };
    let Some(cells) = cells else { return Ok(None) };
    check_memory(cells.len() as f64)?;

    let mut objective = Objective::new(data, cells, sharing, settings)?;
    let point = objective.start(start);
    let climb = optimization.ascend(&mut objective, point, data.n_classes())?;
    let log_likelihood = objective.log_likelihood;
    let n_passes = objective.n_passes + 1;
    let prevalence = objective.prevalence;
    let mut matrices = objective.matrices;
    matrices.push_mean();
    let form = Form::Sparse { prevalence: prevalence.clone(), matrices: matrices.into() };
    let probabilities = form.probabilities(data)?;
    let index = RowIndex::new((0..data.n_workers() as u32).collect(), data.n_workers() as u32);
    let note = "with so many classes, most mistakes are never seen, so those that a worker never made share one probability";
    let mut fit = Fit::learned(model, settings, data, probabilities);
    if sharing == Sharing::Unseen {
        fit = fit.note(note);
    }
    fit.prevalence(prevalence)
        .predicts_by(Form::Indexed(index, form.into()), None)
        .log_likelihood(log_likelihood)
        .objective(climb.objective)
        .stopped(climb.stop_reason, climb.iterations, n_passes)
        .warnings(identification::of_family(model, family, data, optimization.options))
        .build()
        .map(Some)
}

/// A worker is seen to give a label to a class if they gave it to an item that may well be of that
/// class: gold says so, or at least half as many workers as name any other.
fn observed(data: &Annotations, most: usize) -> Option<Cells> {
    let named = |item: usize| {
        let mut labels = data.votes.labels[data.votes.span(item)].to_vec();
        labels.retain(|&label| (label as usize) < data.n_classes());
        labels.sort_unstable();
        let most = labels.chunk_by(u32::eq).map(<[u32]>::len).max().unwrap_or(0);
        let likely = labels.chunk_by(u32::eq).filter(|votes| 2 * votes.len() >= most);
        let gold = data.prior(item).class().map(|class| class as u32);
        likely.map(|votes| votes[0]).chain(gold).collect()
    };
    let named: Vec<Vec<u32>> = (0..data.n_items()).map(named).collect();
    let mut by_worker = data.votes.by_worker(data.n_workers());
    for votes in &mut by_worker {
        votes.sort_unstable_by_key(|&(_, label)| label);
    }
    Cells::list(data, most, |worker, label, classes| {
        let votes = &by_worker[worker];
        let first = votes.partition_point(|vote| (vote.1 as usize) < label);
        for &(item, _) in votes[first..].iter().take_while(|vote| vote.1 as usize == label) {
            classes.extend(&named[item as usize]);
        }
    })
}
