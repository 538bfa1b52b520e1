//! A fit's parameters and diagnostics as JSON, and the parameters back from that.

use std::io::{self, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::error::Place;
use crate::fit::Confusions;
use crate::{Dependence, Error, Fit, Matrix, Parameters, Result, Scope, WorkerId};

/// Writes the prevalence, the confusion matrices, the model's own tables, and how fitting went,
/// as JSON. A matrix that all workers share is listed once, as `all`, if they have no names or
/// repeating it would take more than 5 × 10⁷ values.
///
/// `spell` words the settings in warnings, as for [`Error::describe`].
///
/// # Errors
/// If writing fails.
pub fn write_summary(
    fit: &Fit,
    [reading, fitting]: [Duration; 2],
    spell: impl Fn(&str) -> Option<String>,
    mut out: impl Write,
) -> Result<()> {
    let data = fit.data();
    let tables = fit.tables().iter().filter_map(|table| {
        let by_name = |names: &mut dyn Iterator<Item = &str>| {
            names.zip(table.values().rows()).map(|(name, row)| (name, json!(row))).collect()
        };
        let values = match table.scope() {
            Scope::Worker => by_name(&mut data.workers().iter()),
            Scope::Item if table.values().shape().1 == 1 => by_name(&mut data.items().iter()),
            Scope::Item => return None,
            Scope::Fit => json!(table.values()),
        };
        Some((table.name(), values))
    });
    let before = json!({
        "model": fit.model(),
        "classes": data.classes().iter().collect::<Value>(),
        "labels": data.label_names().iter().collect::<Value>(),
        "n_items": data.items().len(),
        "n_workers": (!data.is_anonymous()).then(|| data.workers().len()),
        "n_labels": data.n_labels(),
        "n_repeats": data.n_repeats(),
        "n_gold": data.n_gold(),
        "n_checked": data.n_checked(),
        "converged": fit.is_converged(),
        "iterations": fit.n_iterations(),
        "passes": fit.n_passes(),
        "starts": fit.n_starts(),
        "agreeing_starts": fit.n_agreeing_starts(),
        "log_likelihood": fit.log_likelihood(),
        "objective": fit.objective(),
        "prevalence": fit.prevalence(),
    });
    let names =
        |group: &Vec<WorkerId>| group.iter().map(|&id| &data.workers()[id]).collect::<Value>();
    let after = json!({
        "tables": tables.collect::<Value>(),
        "notes": fit.notes(),
        "warnings": fit.warnings().iter().map(|warning| warning.describe(&spell)).collect::<Value>(),
        "seconds": {"read": reading.as_secs_f64(), "fit": fitting.as_secs_f64()},
        "redundancy": fit.dependence().map(Dependence::redundancy),
        "copies": fit.dependence().map(|it| it.copies().iter().map(names).collect::<Value>()),
        "permutation": fit.permutation(),
    });
    let confusion = fit.listable_generator().map(|_| Matrices(fit));
    serde_json::to_writer_pretty(&mut out, &Written { before, confusion, after })
        .map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

#[derive(Serialize)]
struct Written<'a> {
    #[serde(flatten)]
    before: Value,
    confusion: Option<Matrices<'a>>,
    #[serde(flatten)]
    after: Value,
}

/// The matrices by worker, made one at a time: as one [`Value`] they can take gigabytes.
struct Matrices<'a>(&'a Fit);

impl Serialize for Matrices<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (fit, workers) = (self.0, self.0.data().workers());
        let is_shared =
            matches!(fit.confusions(), Some(Confusions::Whole(all, len)) if all.len() == len);
        match fit.data().is_anonymous() || (is_shared && !fit.has_small_matrices()) {
            true => serializer.collect_map([("all", fit.confusion(WorkerId(0)))]),
            false => {
                serializer.collect_map(workers.ids().map(|id| (&workers[id], fit.confusion(id))))
            }
        }
    }
}

#[derive(Deserialize)]
struct Summary {
    classes: Vec<String>,
    labels: Option<Vec<String>>,
    prevalence: Option<Vec<f64>>,
    confusion: Option<Map<String, Value>>,
}

/// The named parameters in [a summary](write_summary). Without a prevalence, the classes are
/// equally common.
///
/// # Errors
/// If the text is no such JSON, or has no matrices.
pub fn read_summary(json: &str) -> Result<Parameters> {
    let at = |path: String, problem: String| {
        Error::input(problem).at(Place { json_path: Some(path), ..Place::default() })
    };
    let summary: Summary = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::input(error.to_string()))?;
    let n_classes = summary.classes.len();
    let labels = summary.labels.unwrap_or(summary.classes);
    let prevalence =
        summary.prevalence.unwrap_or_else(|| vec![(n_classes as f64).recip(); n_classes]);
    if prevalence.len() != n_classes {
        return Err(at("$.prevalence".into(), format!("{n_classes} shares are needed")));
    }
    let confusion = summary
        .confusion
        .ok_or_else(|| at("$.confusion".into(), "there are no matrices".into()))?;
    let matrix = |(worker, rows): (&String, &Value)| {
        let matrix =
            Matrix::deserialize(rows).ok().filter(|it| it.shape() == (n_classes, labels.len()));
        let problem = || format!("{n_classes} rows of {} numbers are needed", labels.len());
        matrix.ok_or_else(|| at(format!("$.confusion[{worker:?}]"), problem()))
    };
    let matrices = confusion.iter().map(matrix).collect::<Result<Vec<_>>>()?;
    Parameters::new(prevalence, matrices)?.named(confusion.keys(), labels)
}
