//! The sections `predictor`, `labels` and `result` of a fit.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::forms::Form;
use super::settings::Settings;
use super::{Warning, each};
use crate::intern::Strings;
use crate::saved::sections::{self, LabelsSection, PredictorSection, ResultSection, SavedTable};

frozen_enum!(Repeats => crate::Repeats { All, First, Last });
frozen_enum!(Scope => crate::Scope { Item, Worker, Fit });
frozen_enum!(StopReason => crate::StopReason {
    Exact, Parameters, Objective, RelativeObjective, Gradient, IterationLimit, Stalled
});

#[derive(Deserialize)]
pub(in crate::saved) struct Predictor {
    model: String,
    workers: Strings,
    labels: Vec<String>,
    n_classes: usize,
    declared: bool,
    ordinal: bool,
    anonymous: bool,
    merge_spellings: bool,
    repeats: Repeats,
    missing: Vec<String>,
    originals: Option<Vec<usize>>,
    form: Option<Form>,
}

impl From<Predictor> for PredictorSection<'static> {
    fn from(saved: Predictor) -> Self {
        Self {
            item_columns: Default::default(),
            stating: Default::default(),
            model: saved.model.into(),
            workers: saved.workers,
            labels: each(saved.labels),
            n_classes: saved.n_classes,
            declared: saved.declared,
            ordinal: saved.ordinal,
            anonymous: saved.anonymous,
            merge_spellings: saved.merge_spellings,
            repeats: saved.repeats.into(),
            missing: saved.missing.into(),
            originals: saved.originals.map(Cow::from),
            form: saved.form.map(Into::into),
        }
    }
}

#[derive(Deserialize)]
pub(in crate::saved) struct Labels {
    items: Strings,
    items_are_rows: bool,
    tasks: BTreeMap<String, u64>,
    n_repeats: usize,
    votes_per_item: Vec<u32>,
    vote_workers: Vec<u32>,
    vote_labels: Vec<u32>,
    vote_counts: Vec<f64>,
    gold: Vec<[usize; 2]>,
    waiting_gold: Vec<[String; 2]>,
    checked: Vec<[usize; 2]>,
    classifiers: Vec<Vec<f64>>,
    warnings: Vec<Warning>,
}

impl From<Labels> for LabelsSection<'static> {
    fn from(saved: Labels) -> Self {
        Self {
            items: saved.items,
            items_are_rows: saved.items_are_rows,
            tasks: Cow::Owned(saved.tasks),
            batches: Cow::default(),
            codes: Default::default(),
            statements: Cow::default(),
            n_repeats: saved.n_repeats,
            votes_per_item: saved.votes_per_item,
            vote_workers: saved.vote_workers.into(),
            vote_labels: saved.vote_labels.into(),
            vote_counts: saved.vote_counts.into(),
            gold: saved.gold,
            waiting_gold: saved.waiting_gold.into(),
            checked: saved.checked,
            weights: Vec::new(),
            classifiers: each(saved.classifiers),
            item_data: Default::default(),
            warnings: Cow::Owned(each(saved.warnings)),
        }
    }
}

/// The section `result`.
#[derive(Deserialize)]
pub(in crate::saved) struct Outcome {
    settings: Settings,
    probabilities: Vec<f64>,
    prevalence: Option<Vec<f64>>,
    confusion: Confusion,
    log_likelihood: Option<f64>,
    objective: Option<f64>,
    stop_reason: StopReason,
    iterations: usize,
    passes: usize,
    n_starts: usize,
    n_agreeing_starts: usize,
    tables: Vec<Table>,
    notes: Vec<String>,
    warnings: Vec<Warning>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Confusion {
    None,
    InPredictor,
    Own(Vec<f64>),
}

#[derive(Deserialize)]
struct Table {
    name: String,
    scope: Scope,
    shape: (usize, usize),
    values: Vec<f64>,
}

impl From<Outcome> for ResultSection<'static> {
    fn from(saved: Outcome) -> Self {
        let table = |table: Table| SavedTable {
            name: table.name.into(),
            scope: table.scope.into(),
            shape: table.shape,
            values: table.values.into(),
        };
        Self {
            settings: Cow::Owned(saved.settings.into()),
            probabilities: saved.probabilities.into(),
            prevalence: saved.prevalence.map(Cow::from),
            confusion: match saved.confusion {
                Confusion::None => sections::Confusion::None,
                Confusion::InPredictor => sections::Confusion::InPredictor,
                Confusion::Own(own) => sections::Confusion::Own(own.into()),
            },
            log_likelihood: saved.log_likelihood,
            objective: saved.objective,
            stop_reason: saved.stop_reason.into(),
            iterations: saved.iterations,
            passes: saved.passes,
            n_starts: saved.n_starts,
            n_agreeing_starts: saved.n_agreeing_starts,
            tables: saved.tables.into_iter().map(table).collect(),
            // They are among the tables.
            diagnostics: None,
            notes: saved.notes.into(),
            warnings: Cow::Owned(each(saved.warnings)),
        }
    }
}
