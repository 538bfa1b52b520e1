//! Vector arithmetic whose rounding does not depend on the CPU.

use super::{parallel, vectorized};

/// Sums keep this many partial totals, whatever the CPU's own vector width.
const LANES: usize = 16;
/// Vectors that are longer than this wait for memory, and are shared among the threads in parts of this length.
const LONG: usize = 1 << 17;

/// Σ `term(a[i], b[i])`.
#[inline(always)]
pub(crate) fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    debug_assert_eq!(a.len(), b.len());
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut totals = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            totals[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    totals.iter().sum::<f64>() + rest
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    if a.len() <= LONG {
        return vectorized!(sum_pairs(a, b, |a, b| a * b));
    }
    let parts = Vec::from_iter(a.chunks(LONG).zip(b.chunks(LONG)));
    parallel::map(parts.len(), |part| dot(parts[part].0, parts[part].1)).iter().sum()
}

pub(crate) fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

pub(crate) fn largest_magnitude(a: &[f64]) -> f64 {
    // Magnitudes order as their bits do, and a maximum of integers vectorises.
    f64::from_bits(vectorized!(a.iter().fold(0, |top, value| value.abs().to_bits().max(top))))
}

/// `target += scale × source`.
pub(crate) fn add_scaled(target: &mut [f64], scale: f64, source: &[f64]) {
    if target.len() <= LONG {
        return vectorized!(zip_with(target, source, |target, source| target + scale * source));
    }
    parallel::for_each_chunk(target, LONG, |start, part| add_scaled(part, scale, &source[start..]));
}

/// `target[i] = combine(target[i], source[i])`.
#[inline(always)]
pub(crate) fn zip_with(target: &mut [f64], source: &[f64], combine: impl Fn(f64, f64) -> f64) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target = combine(*target, source);
    }
}

/// `target += source`.
#[inline(always)]
pub(crate) fn add(target: &mut [f64], source: &[f64]) {
    zip_with(target, source, |a, b| a + b);
}

/// `target *= source`, element by element.
#[inline(always)]
pub(crate) fn multiply(target: &mut [f64], source: &[f64]) {
    zip_with(target, source, |a, b| a * b);
}

#[inline(always)]
pub(crate) fn scale(target: &mut [f64], factor: f64) {
    target.iter_mut().for_each(|value| *value *= factor);
}

#[inline(always)]
pub(crate) fn sum(values: &[f64]) -> f64 {
    let (blocks, rest) = values.as_chunks::<4>();
    let mut totals = [0.0; 4];
    blocks.iter().for_each(|block| add(&mut totals, block));
    (totals[0] + totals[2]) + (totals[1] + totals[3]) + rest.iter().sum::<f64>()
}

/// `target[index] += amount`.
#[inline(always)]
pub(crate) fn add_at(target: &mut [f64], index: usize, amount: f64) {
    const UNITS: [[f64; 4]; 4] =
        [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
    if target.len() <= 4 {
        // Adding a whole vector lets a short target stay in a register.
        zip_with(target, &UNITS[index], |total, unit| total + amount * unit);
    } else {
        target[index] += amount;
    }
}

/// Replaces each length by the sum of those before it.
pub(crate) fn running_starts(lengths: &mut [u32]) {
    lengths.iter_mut().fold(0, |start, length| start + std::mem::replace(length, start));
}

#[cfg(test)]
mod tests {
    #[test]
    fn long_vectors_are_worked_through_to_the_end() {
        let n = 2 * super::LONG + 5;
        let (counting, mut ones) = (Vec::from_iter((0..n).map(|at| at as f64)), vec![1.0; n]);
        assert_eq!(super::dot(&counting, &ones), (n * (n - 1) / 2) as f64);
        super::add_scaled(&mut ones, 2.0, &counting);
        assert!(ones.iter().enumerate().all(|(at, &odd)| odd == (2 * at + 1) as f64));
    }
}
