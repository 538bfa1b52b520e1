//! Gaussian quadrature, by the eigenvalues of the Jacobi matrix (Golub and Welsch 1969).

use nalgebra::DMatrix;

/// `(node, weight)` pairs for expectations under Beta(2, 1), exact below degree 2`n`.
pub(crate) fn beta_2_1(n: usize) -> Vec<(f64, f64)> {
    let diagonal = |i: f64| 0.5 + 0.5 / ((2.0 * i + 1.0) * (2.0 * i + 3.0));
    rule(n, diagonal, |i| 0.5 * (i * (i + 1.0)).sqrt() / (2.0 * i + 1.0))
}

fn rule(n: usize, diagonal: impl Fn(f64) -> f64, beside: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    let entry = |row: usize, column: usize| match row.abs_diff(column) {
        0 => diagonal(row as f64),
        1 => beside(row.max(column) as f64),
        _ => 0.0,
    };
    let eigen = DMatrix::from_fn(n, n, entry).symmetric_eigen();
    (0..n).map(|i| (eigen.eigenvalues[i], eigen.eigenvectors[(0, i)].powi(2))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn moments_are_exact() {
        for n in [1, 2, 7, 32] {
            let rule = super::beta_2_1(n);
            for power in 0..2 * n as i32 {
                let moment: f64 = rule.iter().map(|(node, weight)| weight * node.powi(power)).sum();
                approx::assert_relative_eq!(
                    moment,
                    2.0 / f64::from(power + 2),
                    max_relative = 1e-11
                );
            }
        }
    }
}
