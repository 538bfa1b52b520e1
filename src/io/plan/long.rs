//! Tables with a row for each label. One that turns out to be none is taken for a grid.

use super::clues::{Clues, ask};
use super::layout::{Author, Layout, Plan};
use super::roles::{self, LOOSE_WORKERS, Roles, is_surely_worker};
use super::stated::Stated;
use super::statements::{self, LONE_JUDGE};
use super::{grid, one_hot, voters};
use crate::Result;
use crate::io::settings::Format;
use crate::io::terms::columns::{COUNT, LABEL, WORKER};
use crate::io::terms::{cells, words};

pub fn plan(clues: Clues<'_>) -> Result<Plan> {
    let (reader, header) = (clues.reader, clues.header());
    let named = Roles::find(clues, reader.label.as_deref())?;
    let found = named.clone().completed(clues);
    if reader.format.is_none()
        && named.label.is_none()
        && let Some(plan) = one_hot::recognise(clues, &Roles { label: None, ..found.clone() })
    {
        return plan;
    }
    if reader.format.is_none_or(|format| format == Format::Long)
        && named.label.is_none()
        && found.item.is_some()
        && let Some(plan) = statements::recognise(clues, &Roles { label: None, ..found.clone() })
    {
        return plan;
    }
    let items_recur = found.item.as_ref().is_some_and(|item| item.repeats_often(clues));
    match (&found.item, found.worker, found.label, reader.format) {
        (Some(item), ..) if reader.item.is_none() && item.is_reversed(clues) => Err(ask(
            "the items are pairs, which occur in both orders",
            [clues.set("item", &item.0)],
        )
        .or_try("add a column that names the pair")),
        (_, worker, Some(label), format) => {
            let key = found.key(clues)?;
            let may_count =
                format == Some(Format::Counts) || key.iter().any(|it| !clues.is_unique(it.0[0]));
            let counts_votes = |&column: &usize| {
                words::has_word(clues.name(column), "count votes tally")
                    && clues.cells(column).all(|it| cells::count(it).is_ok())
            };
            let count = clues
                .find(COUNT, &[label])
                .ok()
                .flatten()
                .or_else(|| clues.columns().find(counts_votes).filter(|_| may_count));
            let count = count.filter(|&it| !found.has(it));
            let is_counted = format == Some(Format::Counts)
                || (count.is_some() && worker.is_none())
                || (clues.columns().count() == 2 && items_recur);
            let author = match roles::author(clues, worker) {
                Some(author) if format != Some(Format::Counts) => author,
                _ if is_counted => Author::Unknown,
                _ if !items_recur
                    && !Stated::find(clues, Some(label), |it| found.has(it))?.is_empty() =>
                {
                    Author::Named(LONE_JUDGE.to_owned())
                }
                _ => {
                    let remedy = "give one file for each worker, or use `worker_from` file if this is the only one";
                    return Err(WORKER.missing(header).or_try(remedy));
                }
            };
            let count = count.filter(|_| matches!(author, Author::Unknown));
            Ok(Plan::new(clues, key, Layout::Long { author, label, count }))
        }
        (None, Some(worker), None, None)
            if clues.is_unique(worker) && voters::named(clues).len() > 1 =>
        {
            grid::plan(clues, None)
        }
        (None, Some(worker), None, None)
            if clues.is_unique(worker)
                && header.len() > 2
                && !words::has_word(clues.name(worker), LOOSE_WORKERS) =>
        {
            grid::transposed(clues)
        }
        (_, Some(worker), None, None) if is_surely_worker(clues, worker) => {
            Err(LABEL.missing(header))
        }
        (Some(_), None, None, None) if items_recur && clues.author.is_none() => {
            Err(LABEL.missing(header))
        }
        (.., format) if format == Some(Format::Long) || reader.worker_from.is_some() => {
            Err(LABEL.missing(header))
        }
        (.., format) => grid::plan(clues, format),
    }
}
