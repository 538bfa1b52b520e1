//! The prevalence and confusion matrices in what `--summary` writes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use crowdlabel::{Matrix, Parameters};
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
struct Summary {
    classes: Vec<String>,
    labels: Option<Vec<String>>,
    prevalence: Option<Vec<f64>>,
    confusion: Option<Map<String, Value>>,
}

/// Parameters with the names that they go by.
pub struct NamedParameters {
    pub parameters: Parameters,
    pub workers: Vec<String>,
    /// The classes, then the external labels.
    pub labels: Vec<String>,
}

pub fn read(path: &Path) -> Result<NamedParameters> {
    parse(&super::read_text(path)?).with_context(|| path.display().to_string())
}

pub fn parse(text: &str) -> Result<NamedParameters> {
    let summary: Summary = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let (n_classes, labels) = (summary.classes.len(), summary.labels.unwrap_or(summary.classes));
    let prevalence =
        summary.prevalence.unwrap_or_else(|| vec![(n_classes as f64).recip(); n_classes]);
    ensure!(prevalence.len() == n_classes, "at $.prevalence: {n_classes} shares are needed");
    let confusion = summary.confusion.context("at $.confusion: there are no matrices")?;
    let matrix = |rows: &Value| -> Result<Matrix<'static>> {
        let rows = Vec::<Vec<f64>>::deserialize(rows)?;
        let is_rectangular = rows.iter().all(|row| row.len() == labels.len());
        ensure!(
            rows.len() == n_classes && is_rectangular,
            "{n_classes} rows of {} are needed",
            labels.len()
        );
        Ok(Matrix::new(n_classes, labels.len(), rows.concat())?)
    };
    let matrices = confusion
        .iter()
        .map(|(worker, rows)| matrix(rows).with_context(|| format!("at $.confusion[{worker:?}]")));
    let parameters = Parameters::new(prevalence, matrices.collect::<Result<Vec<_>>>()?)?;
    Ok(NamedParameters { parameters, workers: confusion.keys().cloned().collect(), labels })
}
