//! Kullback-Leibler divergences, in nats, for comparing a fit with the truth.

use crate::error::{Error, Result};
use crate::numeric::{simplex, statistics};
use crate::{Matrix, Parameters};

/// KL(`p` ‖ `q`) = Σ p ln(p / q). It is infinite if `q` rules out something that `p` allows.
///
/// # Errors
/// If the two differ in length, or either is not a distribution.
pub fn kl_divergence(p: &[f64], q: &[f64]) -> Result<f64> {
    if p.len() != q.len() {
        return Err(Error::input(format!(
            "the distributions have {} and {} entries",
            p.len(),
            q.len()
        )));
    }
    simplex::validate(p).map_err(|error| error.within("the first distribution"))?;
    simplex::validate(q).map_err(|error| error.within("the second distribution"))?;
    Ok(divergence(p, q))
}

/// The divergence of each row of `fitted` from the same row of `truth`.
///
/// # Errors
/// If the two differ in shape, or a row is not a distribution.
pub fn kl_by_rows(truth: &Matrix<'_>, fitted: &Matrix<'_>) -> Result<Vec<f64>> {
    if truth.shape() != fitted.shape() {
        let ((a, b), (c, d)) = (truth.shape(), fitted.shape());
        return Err(Error::input(format!("the matrices are {a} × {b} and {c} × {d}")));
    }
    let rows = truth.rows().zip(fitted.rows()).zip(1..);
    rows.map(|((p, q), row)| {
        kl_divergence(p, q).map_err(|error| error.within(format_args!("row {row}")))
    })
    .collect()
}

/// The figure for confusion matrices in the tables of Padrós Zamora (2021).
///
/// Each column of both matrices is scaled to sum to 1. A worker scores the largest finite
/// divergence among the columns, and the result is the median over workers. Where both have
/// [names](Parameters::named), workers and labels are matched by those.
///
/// # Errors
/// If the two differ in shape.
pub fn kl_column_summary(truth: &Parameters, fitted: &Parameters) -> Result<f64> {
    let [truth, fitted] = &truth.matched(fitted);
    super::check_same_shape(truth, fitted)?;
    let column = |matrix: &Matrix<'_>, label: usize| {
        let mut column: Vec<f64> = matrix.rows().map(|row| row[label]).collect();
        (simplex::normalize(&mut column) > 0.0).then_some(column)
    };
    let worst_column = |(p, q): (Matrix<'_>, Matrix<'_>)| {
        let columns =
            (0..truth.n_answers).filter_map(|l| Some(divergence(&column(&p, l)?, &column(&q, l)?)));
        columns.filter(|kl| kl.is_finite()).reduce(f64::max).unwrap_or(f64::INFINITY)
    };
    let mut workers: Vec<f64> =
        truth.confusion().zip(fitted.confusion()).map(worst_column).collect();
    Ok(statistics::quantile(&mut workers, 0.5))
}

fn divergence(p: &[f64], q: &[f64]) -> f64 {
    p.iter()
        .zip(q)
        .filter(|&(&p, _)| p > 0.0)
        .map(|(p, q)| p * (p.ln() - q.ln()))
        .sum::<f64>()
        .max(0.0)
}
