//! Format 1, which release 0.1.0 wrote. It is frozen, and is read by migrating it.

use std::borrow::Cow;
use std::f64::consts::LOG2_E;

use serde::Deserialize;

use super::format3::{
    Confusion, Form, LabelsSection, Matrices, PredictorSection, Repeats, ResultSection, Scope,
    Sections, StopReason, Table, Warning, WarningKind,
};
use super::retired::Discount;
use crate::numeric::elementary;

// What that release's `auto` took from its code when it predicted.
const ANCHORED_SHARE: f64 = 0.7;
const VOTE_SHARE: f64 = 0.5;
const SATURATION_PER_BIT: f64 = 0.04;
const MAX_SATURATED_CLASSES: usize = 32;

#[derive(Deserialize)]
pub(super) struct Fit {
    model: String,
    data: Data,
    probabilities: Vec<f64>,
    prevalence: Option<Vec<f64>>,
    confusion: Option<Vec<f64>>,
    log_likelihood: Option<f64>,
    objective: Option<f64>,
    stop_reason: StopReason,
    iterations: usize,
    passes: usize,
    n_starts: usize,
    n_agreeing_starts: usize,
    tables: Vec<NamedNumbers>,
    notes: Vec<String>,
    /// The data's own come first.
    warnings: Vec<(WarningKind, String)>,
    n_data_warnings: usize,
}

#[derive(Deserialize)]
struct Data {
    items: Vec<Cow<'static, str>>,
    workers: Vec<Cow<'static, str>>,
    labels: Vec<Cow<'static, str>>,
    n_classes: usize,
    declared: bool,
    ordinal: bool,
    anonymous: bool,
    merge_spellings: bool,
    repeats: Repeats,
    n_repeats: usize,
    votes_per_item: Vec<u32>,
    vote_workers: Vec<u32>,
    vote_labels: Vec<u32>,
    gold: Vec<[usize; 2]>,
}

#[derive(Deserialize)]
struct NamedNumbers {
    name: String,
    scope: Scope,
    shape: (usize, usize),
    values: Vec<f64>,
}

impl Fit {
    pub fn migrate(self) -> Sections<'static> {
        let (form, originals) = self.predictor();
        let data = self.data;
        let mut warnings: Vec<Warning> = self.warnings.into_iter().map(warning).collect();
        let own_warnings = warnings.split_off(self.n_data_warnings.min(warnings.len()));
        let table = |NamedNumbers { name, scope, shape, values }| Table {
            name: name.into(),
            scope,
            shape,
            values: values.into(),
        };
        Sections {
            predictor: PredictorSection {
                item_columns: Default::default(),
                stating: Default::default(),
                missing: Default::default(),
                model: self.model.into(),
                workers: data.workers.iter().collect(),
                labels: data.labels,
                n_classes: data.n_classes,
                declared: data.declared,
                ordinal: data.ordinal,
                anonymous: data.anonymous,
                merge_spellings: data.merge_spellings,
                repeats: data.repeats,
                originals: originals.map(Cow::from),
                form,
            },
            labels: LabelsSection {
                batches: Vec::new(),
                codes: Default::default(),
                statements: Default::default(),
                tasks: Default::default(),
                items: data.items.iter().collect(),
                items_are_rows: false,
                n_repeats: data.n_repeats,
                votes_per_item: data.votes_per_item,
                vote_workers: data.vote_workers.into(),
                vote_labels: data.vote_labels.into(),
                vote_counts: Vec::new().into(),
                gold: data.gold,
                waiting_gold: Cow::default(),
                checked: Vec::new(),
                weights: Vec::new(),
                classifiers: Vec::new(),
                item_data: Default::default(),
                warnings,
            },
            result: ResultSection {
                settings: Default::default(),
                probabilities: self.probabilities.into(),
                prevalence: self.prevalence.map(Cow::from),
                confusion: self.confusion.map_or(Confusion::None, |own| Confusion::Own(own.into())),
                log_likelihood: self.log_likelihood,
                objective: self.objective,
                stop_reason: self.stop_reason,
                iterations: self.iterations,
                passes: self.passes,
                n_starts: self.n_starts,
                n_agreeing_starts: self.n_agreeing_starts,
                tables: self.tables.into_iter().map(table).collect(),
                diagnostics: None,
                notes: self.notes.into(),
                warnings: own_warnings,
            },
        }
    }

    /// That release chose how to predict by the model's name.
    fn predictor(&self) -> (Option<Form>, Option<Vec<usize>>) {
        match self.model.as_str() {
            "majority" => (Some(Form::Vote), None),
            "auto" if self.table("vote_only").is_some() => (Some(Form::Vote), None),
            "auto" => {
                let positions = |values: &[f64]| values.iter().map(|&at| at as usize).collect();
                (self.auto(), self.table("original").map(positions))
            }
            _ => {
                let parameters = self.prevalence.as_deref().zip(self.confusion.as_deref());
                (parameters.map(|(prevalence, confusion)| matrices(1, prevalence, confusion)), None)
            }
        }
    }

    fn auto(&self) -> Option<Form> {
        let (&[dependence, redundancy, doubt], &[scale]) =
            (self.table("discount")?, self.table("scale")?)
        else {
            return None;
        };
        let n_classes = self.data.n_classes;
        let panel = |name: &str, n_subtypes| {
            Some(matrices(n_subtypes, self.table(&format!("{name}_states"))?, self.table(name)?))
        };
        let opinion = match (self.table("weight"), panel("anchored", 2)) {
            (Some(weights), _) => Form::Weights {
                prevalence: self.table("weight_states")?.iter().map(|log| log.exp()).collect(),
                weights: weights.to_vec(),
                is_ordinal: self.data.ordinal && n_classes > 2,
            },
            (None, None) => panel("free", 1)?,
            (None, Some(anchored)) => {
                let share = ANCHORED_SHARE * dependence;
                let share = share + doubt * (1.0 - share);
                Form::Product(vec![(1.0 - share, panel("free", 1)?), (share, anchored)])
            }
        };

        let n_bits = LOG2_E * elementary::ln(n_classes as f64);
        let saturates = f64::from(n_classes <= MAX_SATURATED_CLASSES);
        let saturation = saturates * dependence * SATURATION_PER_BIT * n_bits;
        let discounted =
            Form::Discounted(Discount { redundancy, doubt, saturation }, opinion.into());
        let vote_share = VOTE_SHARE * doubt;
        let mixture = Form::Mixture(vec![(1.0 - vote_share, discounted), (vote_share, Form::Vote)]);
        Some(if scale == 1.0 { mixture } else { Form::Power(scale, mixture.into()) })
    }

    fn table(&self, name: &str) -> Option<&[f64]> {
        self.tables.iter().find(|table| table.name == name).map(|table| &table.values[..])
    }
}

fn matrices(n_subtypes: usize, prevalence: &[f64], confusion: &[f64]) -> Form {
    let (prevalence, confusion) = (prevalence.to_vec(), confusion.to_vec().into());
    Form::Matrices(Matrices { n_subtypes, prevalence, confusion })
}

/// That release kept a warning as one sentence, whose last clause might advise a setting.
fn warning((kind, sentence): (WarningKind, String)) -> Warning {
    let (problem, remedy) =
        match sentence.rsplit_once("; ").filter(|(_, advice)| advice.contains('`')) {
            Some((problem, advice)) => (problem.to_owned(), Some(advice.to_owned())),
            None => (sentence, None),
        };
    Warning { kind, problem, remedy, suggestions: Vec::new() }
}
