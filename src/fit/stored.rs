//! A fit as it is saved. See `docs/saved-fits.md` before changing a field or a name.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Fit, FitBuilder, Scope, Table};
use crate::data::stored::StoredData;
use crate::{Error, Matrix, Result, StopReason, Warning, WarningKind, text};

const SCOPES: &[(Scope, &str)] =
    &[(Scope::Item, "item"), (Scope::Worker, "worker"), (Scope::Fit, "fit")];
const STOP_REASONS: &[(StopReason, &str)] = &[
    (StopReason::Exact, "exact"),
    (StopReason::Parameters, "parameters"),
    (StopReason::Objective, "objective"),
    (StopReason::RelativeObjective, "relative_objective"),
    (StopReason::Gradient, "gradient"),
    (StopReason::IterationLimit, "iteration_limit"),
    (StopReason::Stalled, "stalled"),
];
const WARNING_KINDS: &[(WarningKind, &str)] = &[
    (WarningKind::Other, "other"),
    (WarningKind::RepeatedLabels, "repeated_labels"),
    (WarningKind::MergedSpellings, "merged_spellings"),
    (WarningKind::UnusedInput, "unused_input"),
    (WarningKind::SuspectInput, "suspect_input"),
    (WarningKind::Unidentifiable, "unidentifiable"),
    (WarningKind::NotConverged, "not_converged"),
    (WarningKind::DoubtfulRelabelling, "doubtful_relabelling"),
    (WarningKind::RestartsDisagree, "restarts_disagree"),
    (WarningKind::Collapsed, "collapsed"),
    (WarningKind::Copies, "copies"),
    (WarningKind::NewWorkers, "new_workers"),
];

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFit<'a> {
    model: Cow<'a, str>,
    data: StoredData<'a>,
    probabilities: Cow<'a, [f64]>,
    prevalence: Option<Cow<'a, [f64]>>,
    confusion: Option<Cow<'a, [f64]>>,
    log_likelihood: Option<f64>,
    objective: Option<f64>,
    stop_reason: String,
    iterations: usize,
    passes: usize,
    n_starts: usize,
    n_agreeing_starts: usize,
    tables: Vec<StoredTable<'a>>,
    notes: Cow<'a, [String]>,
    /// Pairs of kind and message. The data's own come first.
    warnings: Vec<[String; 2]>,
    n_data_warnings: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredTable<'a> {
    name: Cow<'a, str>,
    scope: String,
    shape: (usize, usize),
    values: Cow<'a, [f64]>,
}

impl<'a> StoredFit<'a> {
    pub fn new(fit: &'a Fit) -> Self {
        let table = |Table { name, scope, values }: &'a Table| StoredTable {
            name: name.into(),
            scope: name_of(SCOPES, *scope),
            shape: values.shape(),
            values: values.as_slice().into(),
        };
        Self {
            model: Cow::from(&fit.model),
            data: StoredData::new(&fit.data),
            probabilities: Cow::from(&fit.probabilities),
            prevalence: fit.prevalence.as_ref().map(Cow::from),
            confusion: fit.confusion.as_ref().map(Cow::from),
            log_likelihood: fit.log_likelihood,
            objective: fit.objective,
            stop_reason: name_of(STOP_REASONS, fit.stop_reason),
            iterations: fit.iterations,
            passes: fit.passes,
            n_starts: fit.starts.0,
            n_agreeing_starts: fit.starts.1,
            tables: fit.tables.iter().map(table).collect(),
            notes: Cow::from(&fit.notes),
            warnings: fit
                .warnings
                .iter()
                .map(|warning| [name_of(WARNING_KINDS, warning.kind()), warning.to_string()])
                .collect(),
            n_data_warnings: fit.data.warnings().len(),
        }
    }

    pub fn restore(self) -> Result<Fit> {
        let warning = |[kind, message]: [String; 2]| {
            Warning::new(named(WARNING_KINDS, &kind).unwrap_or(WarningKind::Other), message)
        };
        let warnings: Vec<Warning> = self.warnings.into_iter().map(warning).collect();
        let table = |table: StoredTable<'_>| {
            let values = Matrix::new(table.shape.0, table.shape.1, table.values.into_owned())?;
            Ok(Table { name: table.name.into_owned(), scope: named(SCOPES, &table.scope)?, values })
        };
        let fit = Fit {
            model: self.model.into_owned(),
            data: self
                .data
                .restore(warnings.iter().take(self.n_data_warnings).cloned().collect())?,
            probabilities: self.probabilities.into_owned(),
            prevalence: self.prevalence.map(Cow::into_owned),
            confusion: self.confusion.map(Cow::into_owned),
            log_likelihood: self.log_likelihood,
            objective: self.objective,
            stop_reason: named(STOP_REASONS, &self.stop_reason)?,
            iterations: self.iterations,
            passes: self.passes,
            starts: (self.n_starts, self.n_agreeing_starts),
            tables: self.tables.into_iter().map(table).collect::<Result<_>>()?,
            notes: self.notes.into_owned(),
            warnings,
        };
        FitBuilder(fit).build()
    }
}

fn name_of<T: PartialEq>(names: &[(T, &str)], value: T) -> String {
    names.iter().find(|(known, _)| *known == value).unwrap_or(&names[0]).1.to_owned()
}

fn named<T: Copy>(names: &[(T, &str)], name: &str) -> Result<T> {
    let found = names.iter().find(|(_, known)| *known == name);
    found
        .map(|&(value, _)| value)
        .ok_or_else(|| Error::input(format!("{} is not known", text::quote(name))))
}
