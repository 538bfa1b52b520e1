//! Tries other settings on a table that has no plan, and offers the likeliest readings.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::clues::Clues;
use super::judge::Trial;
use super::layout::{Author, Layout, Plan};
use super::propose::propose;
use super::regions::Regions;
use super::roles::{LOOSE_WORKERS, Roles};
use super::tally::{Tally, scores_error};
use super::{blocks, lists, one_hot, voters};
use crate::io::settings::Format;
use crate::io::terms::columns::{ITEM, LABEL, Role, TRUTH, WORKER};
use crate::io::terms::{names, words};
use crate::{Error, ErrorKind, Remedy, Suggestion};

/// How many columns are tried in each role.
const MAX_LABELS: usize = 8;
const MAX_NAMES: usize = 3;
/// A setting may raise a doubt that takes another, this many times.
const MAX_STEPS: usize = 2;
/// How many cells all the trials together may look at.
const MAX_CELLS: usize = 4_000_000;
/// Agreement up to this is that of chance, and from that on it is plain.
const CHANCE_KAPPA: f64 = 0.05;
const PLAIN_KAPPA: f64 = 0.25;

const FEWEST_ITEMS: usize = 8;

struct Reading {
    settings: Suggestion,
    /// The columns of its votes.
    columns: BTreeSet<usize>,
    tally: Tally,
    kappa: Option<f64>,
    /// Whether it picks workers or items from among more columns, or takes many rows for workers, with no name to go by.
    is_far_fetched: bool,
    is_wide: bool,
}

/// Gives an error about a table's columns the readings that make sense, in place of its hints.
pub fn offer(clues: Clues<'_>, error: Error) -> Error {
    let Clues { reader, table, .. } = clues;
    let is_misspelt = [&reader.item, &reader.worker, &reader.label]
        .into_iter()
        .flatten()
        .any(|it| clues.listed(it, "").is_err());
    if error.kind() != ErrorKind::Input || (is_misspelt && blocks::asked_for(clues).is_none()) {
        return error;
    }
    // The names take as long to study as many rows do.
    let n_cells = table.header.len() * table.sample.len().max(200);
    let mut search =
        Search { clues, n_trials: (MAX_CELLS / n_cells.max(1)).clamp(3, 200), scores: None };
    let others = if n_cells < MAX_CELLS { candidates(clues) } else { usual_candidates(true) };
    let mut readings = Vec::<Reading>::new();
    for settings in hints(&error).iter().cloned().chain(others) {
        let is_new = |new: &Reading| {
            readings
                .iter()
                .all(|old| old.columns != new.columns || old.tally.votes != new.tally.votes)
        };
        let reading = search.try_out(settings, MAX_STEPS).filter(is_new);
        readings.extend(reading);
    }
    let readings = ranked(readings);
    let advice = error.remedy().filter(|it| it.suggestions().is_empty()).cloned();
    if readings.is_empty() {
        let advice = advice
            .unwrap_or_else(|| "give `item`, `worker` and `label` by name or position".into());
        let regions = Regions::find(clues).map(|regions| regions.error(clues));
        return regions.or(search.scores).unwrap_or_else(|| error.with_remedy(advice));
    }
    let described = readings.into_iter().map(|it| (it.settings, format!(" ({})", it.tally)));
    advice.into_iter().fold(error.with_remedy(Remedy::any_of(described)), Error::or_try)
}

fn hints(error: &Error) -> &[Suggestion] {
    error.remedy().map_or(&[], Remedy::suggestions)
}

struct Search<'a> {
    clues: Clues<'a>,
    n_trials: usize,
    /// What to say, if nothing but decimal scores is found.
    scores: Option<Error>,
}

impl Search<'_> {
    fn try_out(&mut self, settings: Suggestion, n_steps: usize) -> Option<Reading> {
        let reader = self.clues.reader.with_suggestion(&settings)?;
        self.n_trials = self.n_trials.checked_sub(1)?;
        let tried = Clues { reader: &reader, ..self.clues };
        let outcome = propose(tried).and_then(|plan| {
            let mut trial = Trial::run(tried, &plan);
            if self.scores.is_none() && trial.tally.are_decimals() {
                self.scores = Some(scores_error(&trial.tally));
            }
            trial.check_as_suggestion(self.clues.reader)?;
            Ok(Reading {
                settings: settings.clone(),
                columns: plan.layout.votes().into_iter().collect(),
                kappa: trial.tally.kappa(),
                tally: trial.tally,
                is_wide: matches!(plan.layout, Layout::Wide { .. }),
                is_far_fetched: is_far_fetched(self.clues, &plan),
            })
        });
        outcome.map_or_else(
            |error| {
                let mut hints = hints(&error).iter().filter(|_| n_steps > 0);
                hints.find_map(|hint| self.try_out(settings.clone().with(hint), n_steps - 1))
            },
            Some,
        )
    }
}

fn is_far_fetched(clues: Clues<'_>, plan: &Plan) -> bool {
    let is_unnamed = |role: Role, column: usize| {
        !clues.reader.is_given(role.setting)
            && role.mention(clues.name(column)).is_none()
            && !names::is_identifier(clues.name(column))
    };
    let Some(worker) = plan.layout.author().map(Author::column) else {
        return matches!(plan.layout, Layout::Transposed(_))
            && clues.header().len() <= clues.table.sample.len();
    };
    clues.columns().count() > 3
        && (worker.is_some_and(|column| is_unnamed(WORKER, column))
            || plan.key.as_ref().is_some_and(|key| {
                key.0.iter().all(|&it| is_unnamed(ITEM, it) && !clues.is_unique(it))
            }))
}

/// Readings of the same columns are rivals, and the one with the most agreement is likeliest. Otherwise they
/// keep their order, but for those in which workers agree only by chance, or always.
fn ranked(mut readings: Vec<Reading>) -> Vec<Reading> {
    let standing = |reading: &Reading| match reading.kappa {
        Some(kappa) if kappa > 0.999 => 2,
        Some(kappa) if kappa < CHANCE_KAPPA => 1,
        _ => 0,
    };
    let is_plain =
        |it: &Reading| standing(it) == 0 && it.kappa.is_some_and(|kappa| kappa >= PLAIN_KAPPA);
    if readings.iter().any(is_plain) {
        readings.retain(|reading| reading.kappa.is_none_or(|kappa| kappa >= CHANCE_KAPPA));
    }
    // More columns are the same workers' only if they agree as well.
    let parts = Vec::from_iter(
        readings.iter().filter(|it| it.is_wide).map(|it| (it.columns.clone(), it.kappa)),
    );
    readings.retain(|whole| {
        let is_better_part = |(part, kappa): &(BTreeSet<usize>, Option<f64>)| {
            part.is_subset(&whole.columns) && whole.kappa < kappa.map(|it| it - 0.1)
        };
        !whole.is_wide || !parts.iter().any(is_better_part)
    });
    // Among many columns, some three always agree a little.
    let is_sound = |it: &Reading| {
        let n_overlapping = it.tally.agreements().len();
        // A table that is sorted by worker may show only the first.
        let is_sorted = it.tally.is_partial && it.tally.n_workers() == 1;
        standing(it) == 0
            && (is_sorted
                || n_overlapping >= FEWEST_ITEMS && 5 * n_overlapping >= it.tally.n_items())
    };
    let likely = || readings.iter().filter(|it| !it.is_far_fetched && standing(it) == 0);
    let (has_likely, has_workers) =
        (likely().count() > 0, likely().any(|it| it.tally.n_workers() > 0));
    let has_sound = has_likely || readings.iter().any(is_sound);
    readings.retain(|it| {
        !it.is_far_fetched || !has_workers && (is_sound(it) || !has_sound && standing(it) == 0)
    });
    let order = Vec::from_iter(readings.iter().map(|reading| reading.columns.clone()));
    readings.sort_by_cached_key(|reading| {
        let first = order.iter().position(|columns| *columns == reading.columns);
        (standing(reading), first, Reverse(reading.kappa.map(|kappa| (10.0 * kappa) as i64)))
    });
    readings
}

fn usual_candidates(may_be_counts: bool) -> Vec<Suggestion> {
    let formats =
        [Some(Format::Wide), may_be_counts.then_some(Format::Counts)].into_iter().flatten();
    formats
        .map(|format| Suggestion::set("format", format))
        .chain([Suggestion::flag("transpose")])
        .collect()
}

/// Every setting that might help, the more usual first.
fn candidates(clues: Clues<'_>) -> Vec<Suggestion> {
    let format = |format: Format| Suggestion::set("format", format);
    let counts = |settings: Suggestion| match clues.reader.format {
        None => settings.and("format", Format::Counts),
        Some(_) => settings,
    };
    let roles = Roles::find(clues, clues.reader.label.as_deref());
    let roles = roles.unwrap_or(Roles { item: None, worker: None, label: None });
    let labels = label_columns(clues, &roles);
    // A label that is given needs no second mention.
    let with_label = |settings: Suggestion, column: usize| match clues.reader.label {
        None => settings.with(&clues.set("label", &[column])),
        Some(_) => settings,
    };

    let blocks = blocks::of_table(clues);
    let mut all = Vec::from_iter(blocks.iter().map(|block| block.suggestion(clues)));
    for column in lists::maps(clues) {
        all.extend([Format::Votes, Format::Counts].map(|it| with_label(format(it), column)));
    }
    for column in lists::columns(clues).unwrap_or_default() {
        all.push(with_label(format(Format::Votes), column));
    }
    for (_, group) in clues.nested_groups() {
        all.extend([counts(clues.set("worker", &group)), clues.set("worker", &group)]);
    }
    let has_worker = roles.worker.is_some_and(|it| !words::has_word(clues.name(it), LOOSE_WORKERS));
    all.extend(usual_candidates(!has_worker));
    all.extend(
        Some(voters::named(clues)).filter(|it| it.len() > 1).map(|it| clues.set("worker", &it)),
    );
    let ticks = one_hot::ticked(clues, &roles);
    if ticks.len() > 1 && (roles.worker.is_some() || clues.author.is_some()) {
        let is_main = labels.first().is_some_and(|first| ticks.contains(first));
        all.extend(is_main.then(|| Suggestion::flag("multi_label")));
    }
    all.extend(labels.iter().map(|&column| clues.set("label", &[column])));
    for names in name_columns(clues, &roles) {
        all.extend(labels.iter().take(MAX_NAMES).map(|&label| with_label(names.clone(), label)));
    }
    if roles.worker.is_none() && clues.author.is_none() {
        all.extend(labels.iter().map(|&label| counts(with_label(Suggestion::default(), label))));
    }
    let mut columns = Vec::from_iter(labels.iter().copied().chain(roles.worker));
    columns.sort_unstable();
    let sharing = voters::sharing(clues, &columns);
    all.extend(
        (sharing.len() > 1 && labels.len() < MAX_LABELS).then(|| clues.set("worker", &sharing)),
    );
    all
}

/// The columns that may hold labels: first those named so, and last those named as something else.
fn label_columns(clues: Clues<'_>, roles: &Roles) -> Vec<usize> {
    if let Some(given) = roles.label.filter(|_| clues.reader.label.is_some()) {
        return vec![given];
    }
    let is_free = |&column: &usize| {
        let name = clues.name(column);
        (roles.label == Some(column) || !roles.has(column))
            && (LABEL.tier(name).is_some() || !names::is_beside_votes(name))
            && TRUTH.tier(name) != Some(0)
            && !names::is_aside(name)
            && roles.worker.is_none_or(|worker| !clues.describes(column, worker))
            && (clues.cells(column).count() < 5
                || !clues.is_unique(column)
                || LABEL.mention(name).is_some())
            && (clues.may_hold_labels(column)
                || clues.are_mostly_numbers(&[column]) && !names::is_identifier(name))
    };
    let mut columns = Vec::from_iter(clues.columns().filter(is_free));
    columns.sort_by_cached_key(|&column| {
        let name = clues.name(column);
        let is_other = names::hints_at_no_vote(name)
            || names::is_identifier(name)
            || WORKER.mention(name).is_some();
        // Where no name tells, it is the column with the fewest values.
        let n_values = if clues.table.is_unnamed { clues.n_values(column) } else { 0 };
        (!clues.may_hold_labels(column), is_other, LABEL.mention(name).is_none(), n_values)
    });
    columns.truncate(MAX_LABELS);
    columns
}

/// Settings for the item and the worker, as far as no name shows them. Items mostly outnumber workers.
fn name_columns(clues: Clues<'_>, roles: &Roles) -> Vec<Suggestion> {
    let is_free = |&column: &usize| {
        !roles.has(column)
            && !names::is_of_occasion(clues.name(column))
            && !names::is_aside(clues.name(column))
    };
    let recurs = |&column: &usize| {
        !clues.table.is_sample_whole
            || clues.n_values(column) > 1 && (!clues.is_unique(column) || clues.author.is_some())
    };
    let mut columns =
        Vec::from_iter(clues.columns().filter(is_free).filter(recurs).take(4 * MAX_LABELS));
    columns.sort_by_cached_key(|&column| Reverse(clues.n_values(column)));
    let items = Vec::from_iter(columns.iter().copied().take(MAX_NAMES));
    columns.retain(|&column| clues.cells(column).all(|cell| cell.split(' ').nth(3).is_none()));
    columns.retain(|&column| {
        clues.repeats_often(column) || WORKER.mention(clues.name(column)).is_some()
    });
    columns.sort_by_key(|&it| (WORKER.mention(clues.name(it)).is_none(), clues.n_values(it) > 1));
    let workers =
        || columns.iter().take(MAX_LABELS).map(|&column| (column, clues.set("worker", &[column])));
    match (&roles.item, roles.worker) {
        (Some(_), None) => workers().map(|(_, worker)| worker).collect(),
        (None, None) => {
            let pairs = items.iter().flat_map(|&item| {
                let workers = workers().filter(move |(column, _)| *column != item).take(MAX_NAMES);
                workers.map(move |(_, worker)| clues.set("item", &[item]).with(&worker))
            });
            pairs.chain(items.iter().map(|&item| clues.set("item", &[item]))).collect()
        }
        (None, Some(_)) => items.iter().map(|&item| clues.set("item", &[item])).collect(),
        (Some(_), Some(_)) => Vec::new(),
    }
}
