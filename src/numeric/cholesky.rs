//! The diagonal of a symmetric positive definite matrix's inverse.

use super::{vector, vectorized};

/// `matrix` is n × n, and only its lower triangle is read. `None` if it is not positive definite.
pub(crate) fn inverse_diagonal(mut matrix: Vec<f64>, n: usize) -> Option<Vec<f64>> {
    vectorized!(factorize(&mut matrix, n))?;
    Some(vectorized!(column_norms_of_inverse(&matrix, n)))
}

#[inline(always)]
fn factorize(matrix: &mut [f64], n: usize) -> Option<()> {
    for at in 0..n {
        let (above, row) = matrix[..(at + 1) * n].split_at_mut(at * n);
        for (column, earlier) in above.chunks_exact(n).enumerate() {
            row[column] = (row[column] - dot(&row[..column], &earlier[..column])) / earlier[column];
        }
        row[at] =
            Some(row[at] - dot(&row[..at], &row[..at])).filter(|&square| square > 0.0)?.sqrt();
    }
    Some(())
}

#[inline(always)]
fn column_norms_of_inverse(factor: &[f64], n: usize) -> Vec<f64> {
    let (mut norms, mut column) = (Vec::with_capacity(n), vec![0.0; n]);
    for first in 0..n {
        for (at, row) in factor.chunks_exact(n).enumerate().skip(first) {
            column[at] =
                (f64::from(at == first) - dot(&row[first..at], &column[first..at])) / row[at];
        }
        norms.push(dot(&column[first..], &column[first..]));
    }
    norms
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    vector::sum_pairs(a, b, |a, b| a * b)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_has_its_known_inverse() {
        let path = vec![2.0, -1.0, 0.0, -1.0, 2.0, -1.0, 0.0, -1.0, 2.0];
        approx::assert_abs_diff_eq!(
            super::inverse_diagonal(path, 3).unwrap()[..],
            [0.75, 1.0, 0.75],
            epsilon = 1e-12
        );
        assert!(super::inverse_diagonal(vec![1.0, 2.0, 2.0, 1.0], 2).is_none());
    }
}
