//! The section `result` of a fit of classes.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mirror::each;
use super::settings::Settings;
use super::warning::Warning;
use super::{Mirror, contradiction};
use crate::fit::{self, Form};
use crate::saved::retired;
use crate::{Annotations, Fit, FitBuilder, Matrix, Predictor, Result};

mirror!(enum Scope = crate::Scope { Item, Worker, Fit });
mirror! {
    enum StopReason = crate::StopReason {
        Exact, Parameters, Objective, RelativeObjective, Gradient, IterationLimit, Stalled
    }
}

mirror! {
    struct Diagnostics = fit::Diagnostics {
        dependence: Option<Dependence>,
        held_out: Vec<f64>,
        swayed_share: f64,
        overruled_share: f64,
        disputes: Vec<Dispute>,
        #[serde(skip_serializing_if = "Option::is_none")]
        permutation: Option<Vec<usize>>,
    }
}

mirror!(struct Dependence = fit::Dependence { redundancy: f64, copies: Vec<Vec<u32>> });
mirror!(struct Dispute = fit::Dispute { item: usize, class: u32, strength: f64 });
mirror!(type u32 = crate::ClassId(_));
mirror!(type u32 = crate::WorkerId(_));

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct ResultSection<'a> {
    pub settings: Settings,
    pub probabilities: Cow<'a, [f64]>,
    pub prevalence: Option<Cow<'a, [f64]>>,
    pub confusion: Confusion<'a>,
    pub log_likelihood: Option<f64>,
    pub objective: Option<f64>,
    pub stop_reason: StopReason,
    pub iterations: usize,
    pub passes: usize,
    pub n_starts: usize,
    pub n_agreeing_starts: usize,
    pub tables: Vec<Table<'a>>,
    /// Formats 1 and 2 kept them among the tables.
    #[serde(default)]
    pub diagnostics: Option<Diagnostics>,
    pub notes: Cow<'a, [String]>,
    /// Those beyond the labels' own.
    pub warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::saved) enum Confusion<'a> {
    None,
    /// The predictor is just these matrices, which are too large to save twice.
    InPredictor,
    Own(Cow<'a, [f64]>),
}

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct Table<'a> {
    pub name: Cow<'a, str>,
    pub scope: Scope,
    pub shape: (usize, usize),
    pub values: Cow<'a, [f64]>,
}

impl<'a> ResultSection<'a> {
    pub fn new(fit: &'a Fit) -> Self {
        let table = |fit::Table { name, scope, values }: &'a fit::Table| Table {
            name: name.into(),
            scope: Mirror::of(scope),
            shape: values.shape(),
            values: values.as_slice().into(),
        };
        let confusion = match (&fit.confusion, &fit.predictor.form) {
            (None, _) => Confusion::None,
            (Some(own), Some(Form::Matrices(theirs))) if *own == theirs.confusion => {
                Confusion::InPredictor
            }
            (Some(own), _) => Confusion::Own(own.as_slice().into()),
        };
        Self {
            settings: Mirror::of(&fit.settings),
            probabilities: Cow::from(&fit.probabilities),
            prevalence: fit.prevalence().map(Cow::from),
            confusion,
            log_likelihood: fit.log_likelihood(),
            objective: fit.objective(),
            stop_reason: Mirror::of(&fit.stop_reason()),
            iterations: fit.n_iterations(),
            passes: fit.n_passes(),
            n_starts: fit.n_starts(),
            n_agreeing_starts: fit.n_agreeing_starts(),
            tables: fit.tables().iter().map(table).collect(),
            diagnostics: Some(Mirror::of(&fit.diagnostics)),
            notes: fit.notes().into(),
            warnings: each(&fit.warnings()[fit.data().warnings().len()..]),
        }
    }

    pub fn restore(self, predictor: Predictor, data: &Annotations) -> Result<Fit> {
        let table = |Table { name, scope, shape, values }| {
            let values = Matrix::new(shape.0, shape.1, values.into_owned())?;
            Ok(fit::Table { name: name.into_owned(), scope: scope.restore(), values })
        };
        let confusion = match (self.confusion, &predictor.form) {
            (Confusion::None, _) => None,
            (Confusion::Own(own), _) => Some(Arc::new(own.into_owned())),
            (Confusion::InPredictor, Some(Form::Matrices(theirs))) => {
                Some(theirs.confusion.clone())
            }
            (Confusion::InPredictor, _) => return Err(contradiction()),
        };
        let mut fit = Fit {
            predictor,
            settings: self.settings.restore(),
            data: data.clone(),
            probabilities: self.probabilities.into_owned(),
            prevalence: self.prevalence.map(Cow::into_owned),
            confusion,
            log_likelihood: self.log_likelihood,
            objective: self.objective,
            stop_reason: self.stop_reason.restore(),
            iterations: self.iterations,
            passes: self.passes,
            starts: (self.n_starts, self.n_agreeing_starts),
            tables: self.tables.into_iter().map(table).collect::<Result<_>>()?,
            diagnostics: fit::Diagnostics::default(),
            notes: self.notes.into_owned(),
            warnings: [data.warnings().to_vec(), self.warnings.restore()].concat(),
        };
        fit.diagnostics = match self.diagnostics {
            Some(diagnostics) => diagnostics.restore(),
            None => retired::take_diagnostics(&mut fit),
        };
        if !fit.diagnostics.suit(data) {
            return Err(contradiction());
        }
        FitBuilder(fit).assemble()
    }
}
