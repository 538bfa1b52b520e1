//! The diagonal of a symmetric positive definite matrix's inverse.

use super::{parallel, vectorized};

/// This many systems are solved side by side, so that their sums stay in registers.
const WIDTH: usize = 32;
type Lanes = [f64; WIDTH];

/// `matrix` is n × n, and only its lower triangle is read. `None` if it is not positive definite.
pub(crate) fn inverse_diagonal(mut matrix: Vec<f64>, n: usize) -> Option<Vec<f64>> {
    (0..n)
        .step_by(WIDTH)
        .try_for_each(|first| vectorized!(factorize_rows(&mut matrix, n, first)))?;
    let norms = |block: usize| vectorized!(column_norms_of_inverse(&matrix, n, block * WIDTH));
    Some(parallel::map(n.div_ceil(WIDTH), norms).concat()[..n].to_vec())
}

/// Turns the rows from `first` into those of the factor, which the rows above already are.
#[inline(always)]
fn factorize_rows(matrix: &mut [f64], n: usize, first: usize) -> Option<()> {
    let (end, mut columns) = (n.min(first + WIDTH), Vec::<Lanes>::with_capacity(n));
    for at in 0..end {
        let mut lanes = [0.0; WIDTH];
        (at.max(first)..end).for_each(|row| lanes[row - first] = matrix[row * n + at]);
        let (row, lane) = (&mut matrix[at * n..][..=at], at.checked_sub(first));
        if let Some(lane) = lane {
            row.iter_mut().zip(&columns).for_each(|(value, column)| *value = column[lane]);
        }
        let lanes = less_products(lanes, row, &columns);
        if let Some(lane) = lane {
            row[at] = Some(lanes[lane]).filter(|&square| square > 0.0)?.sqrt();
        }
        columns.push(lanes.map(|value| value / row[at]));
    }
    Some(())
}

#[inline(always)]
fn column_norms_of_inverse(factor: &[f64], n: usize, first: usize) -> Lanes {
    let (mut norms, mut rows) = ([0.0; WIDTH], Vec::<Lanes>::with_capacity(n));
    for (at, row) in factor.chunks_exact(n).enumerate().skip(first) {
        let unit = std::array::from_fn(|lane| f64::from(first + lane == at));
        let lanes = less_products(unit, &row[first..], &rows).map(|value| value / row[at]);
        norms.iter_mut().zip(lanes).for_each(|(norm, value)| *norm += value * value);
        rows.push(lanes);
    }
    norms
}

#[inline(always)]
fn less_products(mut lanes: Lanes, weights: &[f64], solved: &[Lanes]) -> Lanes {
    for (weight, values) in weights.iter().zip(solved) {
        for lane in 0..WIDTH {
            lanes[lane] -= weight * values[lane];
        }
    }
    lanes
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_has_its_known_inverse() {
        for n in [3_usize, 32, 70] {
            let cell = |at: usize| [2.0, -1.0, 0.0][(at / n).abs_diff(at % n).min(2)];
            let found = super::inverse_diagonal((0..n * n).map(cell).collect(), n).unwrap();
            let known = Vec::from_iter((1..=n).map(|i| (i * (n + 1 - i)) as f64 / (n + 1) as f64));
            approx::assert_abs_diff_eq!(found[..], known[..], epsilon = 1e-10);
        }
        assert!(super::inverse_diagonal(vec![1.0, 2.0, 2.0, 1.0], 2).is_none());
    }
}
