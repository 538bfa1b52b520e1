//! Assembles and checks a [`Fit`].

use super::{
    Dependence, Diagnostics, EVIDENCE, EvidenceConstants, Fit, Form, Matrices, Predictor, Scope,
    Table,
};
use crate::error::{Error, Result};
use crate::numeric::{parallel, simplex};
use crate::settings::Settings;
use crate::{Annotations, Matrix, StopReason, Warning, WarningKind, text};

/// How many rows one thread checks at a time.
const BATCH_ROWS: usize = 1 << 15;

/// Assembles a [`Fit`]. Start with [`Fit::builder`].
#[derive(Debug)]
#[must_use]
pub struct FitBuilder(pub(crate) Fit);

impl Fit {
    /// Starts a fit from each item's class probabilities, one item after another.
    pub fn builder(
        model: impl Into<String>,
        data: &Annotations,
        probabilities: Vec<f64>,
    ) -> FitBuilder {
        FitBuilder(Self {
            predictor: Predictor::new(model.into(), data),
            settings: Settings::default(),
            data: data.clone(),
            probabilities,
            prevalence: None,
            confusion: None,
            log_likelihood: None,
            objective: None,
            stop_reason: StopReason::Exact,
            iterations: 0,
            passes: 1,
            starts: (1, 1),
            tables: Vec::new(),
            diagnostics: Diagnostics::default(),
            notes: Vec::new(),
            warnings: data.warnings().to_vec(),
        })
    }

    /// As [`builder`](Self::builder), for a result that rests on these labels alone, and not on their confidence.
    pub(crate) fn learned(
        model: &str,
        settings: &Settings,
        data: &Annotations,
        probabilities: Vec<f64>,
    ) -> FitBuilder {
        let unused =
            data.unused_confidence(&format!("the model {model}"), "the model auto uses it");
        Self::learned_with_confidence(model, settings, data, probabilities).warnings(unused)
    }

    pub(crate) fn learned_with_confidence(
        model: &str,
        settings: &Settings,
        data: &Annotations,
        probabilities: Vec<f64>,
    ) -> FitBuilder {
        let mut builder = Self::builder(model, data, probabilities);
        builder.0.settings = settings.clone();
        builder.warnings(data.overlap_warning())
    }
}

impl FitBuilder {
    /// Sets the share of items in each class.
    pub fn prevalence(mut self, prevalence: Vec<f64>) -> Self {
        self.0.prevalence = Some(prevalence);
        self
    }

    /// Sets the confusion matrices: one that all workers share, or one for each worker in turn.
    /// Each is row-major, classes × labels.
    pub fn confusion(mut self, matrices: Vec<f64>) -> Self {
        self.0.confusion = Some(matrices.into());
        self
    }

    /// Sets how the fit predicts, which is otherwise by its prevalence and confusion matrices.
    pub(crate) fn predicts_by(mut self, form: Form, originals: Option<Vec<usize>>) -> Self {
        self.0.predictor.form = Some(form);
        self.0.predictor.originals = originals;
        self
    }

    /// Records where the repair of label switching moved each class, if there was one.
    pub(crate) fn repaired(mut self, targets: Option<Vec<usize>>) -> Self {
        self.0.diagnostics.permutation = targets;
        self
    }

    pub(crate) fn dependence(mut self, dependence: Dependence) -> Self {
        self.0.diagnostics.dependence = Some(dependence);
        self
    }

    /// Sets each worker's matrix from a classes × classes one that left external labels out.
    /// Those get the worker's own rate, whatever the class.
    pub(crate) fn class_confusion(self, matrices: Vec<f64>) -> Self {
        let data = &self.0.data;
        let n_classes = data.n_classes();
        let n_answers = data.n_answers();
        if n_answers == n_classes {
            return self.confusion(matrices);
        }
        let mut rates = vec![1.0 / n_answers as f64; data.n_workers() * n_answers];
        for (&worker, &label) in data.votes.workers.iter().zip(&data.votes.labels) {
            rates[worker as usize * n_answers + label as usize] += 1.0;
        }
        let mut widened = Vec::with_capacity(rates.len() * n_classes);
        for (rates, matrix) in
            rates.chunks_exact_mut(n_answers).zip(matrices.chunks_exact(n_classes * n_classes))
        {
            simplex::normalize(rates);
            let answered: f64 = rates[..n_classes].iter().sum();
            for row in matrix.chunks_exact(n_classes) {
                widened.extend(
                    row.iter().map(|p| p * answered).chain(rates[n_classes..].iter().copied()),
                );
            }
        }
        self.confusion(widened)
    }

    /// Sets the log-likelihood, without any prior.
    pub fn log_likelihood(mut self, log_likelihood: f64) -> Self {
        self.0.log_likelihood = Some(log_likelihood);
        self
    }

    /// Sets the value of what the model maximised.
    pub fn objective(mut self, objective: f64) -> Self {
        self.0.objective = Some(objective);
        self
    }

    /// Records why iterating stopped, and after how much work. Stopping short adds a warning.
    pub fn stopped(mut self, reason: StopReason, iterations: usize, passes: usize) -> Self {
        self.0.stop_reason = reason;
        self.0.iterations = iterations;
        self.0.passes = passes;
        if reason.is_converged() {
            return self;
        }
        let done = text::count(iterations, "iteration");
        let problem = format!("the fit did not converge in {done}: {reason}");
        let warning = Warning::new(WarningKind::NotConverged, problem);
        self.warnings([match reason {
            StopReason::IterationLimit => warning.with_remedy("raise `max_iterations`"),
            _ => warning,
        }])
    }

    /// Records how many starts were tried, and how many reached the best objective.
    pub fn starts(mut self, n_starts: usize, n_agreeing: usize) -> Self {
        self.0.starts = (n_starts, n_agreeing);
        self
    }

    /// Adds numbers that are particular to the model.
    pub fn table(mut self, name: impl Into<String>, scope: Scope, values: Matrix<'_>) -> Self {
        self.0.tables.push(Table { name: name.into(), scope, values: values.into_owned() });
        self
    }

    /// Adds a sentence on what the model chose and why.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Adds warnings.
    pub fn warnings(mut self, warnings: impl IntoIterator<Item = Warning>) -> Self {
        self.0.warnings.extend(warnings);
        self
    }

    /// Checks the parts against the data. If that has [classifiers](Annotations::with_probabilities) or
    /// [checked items](Annotations::with_checked), it brings them in, so the probabilities that you gave
    /// must not rest on those already.
    ///
    /// # Errors
    /// If a shape is wrong, a number is not finite, or probabilities are not a distribution.
    pub fn build(self) -> Result<Fit> {
        self.build_with(&EVIDENCE)
    }

    pub(crate) fn build_with(self, constants: &EvidenceConstants) -> Result<Fit> {
        let mut fit = self.assemble()?;
        fit.apply_corrections(constants)?;
        Ok(fit)
    }

    /// As [`build`](Self::build), for probabilities that are final.
    pub(crate) fn assemble(self) -> Result<Fit> {
        let mut fit = self.0;
        check(&fit).map_err(|error| error.within(format_args!("the {} fit", fit.model())))?;
        if let (None, Some(prevalence), Some(confusion)) =
            (&fit.predictor.form, &fit.prevalence, &fit.confusion)
        {
            let prevalence = prevalence.clone();
            let confusion = confusion.clone();
            fit.predictor.form =
                Some(Form::Matrices(Matrices { n_subtypes: 1, prevalence, confusion }));
        }
        Ok(fit)
    }
}

fn check(fit: &Fit) -> Result<()> {
    let data = &fit.data;
    let n_classes = data.n_classes();
    let n_answers = data.n_answers();
    distributions("probabilities", &fit.probabilities, data.n_items(), n_classes)?;
    if let Some(prevalence) = &fit.prevalence {
        distributions("prevalence", prevalence, 1, n_classes)?;
    }
    if let Some(confusion) = &fit.confusion {
        let n_matrices =
            if confusion.len() == n_classes * n_answers { 1 } else { data.n_workers() };
        distributions("confusion", confusion, n_matrices * n_classes, n_answers)?;
    }
    if fit.log_likelihood.iter().chain(&fit.objective).any(|value| !value.is_finite()) {
        return Err(Error::input("the log-likelihood or the objective is not finite"));
    }
    for (index, Table { name, scope, values }) in fit.tables.iter().enumerate() {
        let (n_rows, _) = values.shape();
        let fault = match scope {
            Scope::Item if n_rows != data.n_items() => "needs one row for each item",
            Scope::Worker if n_rows != data.workers().len() => "needs one row for each worker",
            _ if values.as_slice().iter().any(|value| !value.is_finite()) => {
                "has a value that is not finite"
            }
            _ if fit.tables[..index].iter().any(|other| other.name == *name) => "occurs twice",
            _ => continue,
        };
        return Err(Error::input(format!("the table {} {fault}", text::quote(name))));
    }
    Ok(())
}

fn distributions(what: &str, values: &[f64], n_rows: usize, n_columns: usize) -> Result<()> {
    let matrix = Matrix::new(n_rows, n_columns, values).map_err(|error| error.within(what))?;
    let check = |row: usize| {
        simplex::validate(matrix.row(row))
            .map_err(|error| error.within(format_args!("{what}, row {}", row + 1)))
    };
    let batch = |index: usize| (index * BATCH_ROWS..n_rows).take(BATCH_ROWS).try_for_each(check);
    parallel::map(n_rows.div_ceil(BATCH_ROWS), batch).into_iter().collect()
}
