//! `exp`, `ln` and ψ without branches or calls, so that loops over them vectorise.
//!
//! The first two are series after the usual range reduction, good to about two units in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// ln 2 in two parts; the first has trailing zeros, so its integer multiples are exact.
const LN_2_HIGH: f64 = 6.931_471_803_691_238e-1;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding 1.5 × 2⁵² rounds to an integer and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// Arguments beyond ±700 count as ±700, so the result is always a normal number.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    const INVERSE_FACTORIALS: [f64; 14] = {
        let (mut terms, mut n) = ([1.0; 14], 1);
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as f64;
            n += 1;
        }
        terms
    };
    let x = x.clamp(-700.0, 700.0);
    let rounded = x * LOG2_E + ROUNDER;
    let power = rounded - ROUNDER;
    let rest = (x - power * LN_2_HIGH) - power * LN_2_LOW;
    polynomial(&INVERSE_FACTORIALS, rest)
        * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

#[inline(always)]
pub(crate) fn exp_in_place(values: &mut [f64]) {
    for value in values {
        *value = exp(*value);
    }
}

/// 1 / (1 + e⁻ˣ).
#[inline(always)]
pub(crate) fn logistic(x: f64) -> f64 {
    (1.0 + exp(-x)).recip()
}

/// The inverse of [`logistic`].
pub(crate) fn logit(share: f64) -> f64 {
    ln(share) - ln(1.0 - share)
}

/// Arguments below the smallest normal number, zero included, count as that number.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    const ODD_RECIPROCALS: [f64; 10] = {
        let (mut terms, mut n) = ([0.0; 10], 0);
        while n < terms.len() {
            terms[n] = 2.0 / (2 * n + 1) as f64;
            n += 1;
        }
        terms
    };
    let x = if x > f64::MIN_POSITIVE { x } else { f64::MIN_POSITIVE };
    // Splits x into 2^power × mantissa, with the mantissa between √½ and √2.
    let shifted = x.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let power = f64::from_bits(ROUNDER.to_bits() | shifted >> 52) - (ROUNDER + 1023.0);
    let mantissa =
        f64::from_bits((shifted & ((1 << 52) - 1)).wrapping_add(FRAC_1_SQRT_2.to_bits()));
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    power * LN_2_HIGH + (s * polynomial(&ODD_RECIPROCALS, s * s) + power * LN_2_LOW)
}

pub(crate) fn ln_in_place(values: &mut [f64]) {
    super::vectorized!(for value in values {
        *value = ln(*value);
    });
}

/// ψ, the derivative of ln Γ, for positive arguments; good to about 10⁻¹³.
///
/// statrs has it too, but with branches that keep the variational models' loops scalar.
#[inline(always)]
pub(crate) fn digamma(x: f64) -> f64 {
    const SERIES: [f64; 6] =
        [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0, -691.0 / 32760.0];
    // ψ(x) = ψ(x + 8) − Σ 1 / (x + i), with that sum brought over one denominator.
    let (mut numerator, mut denominator, mut shifted) = (0.0, 1.0, x);
    for _ in 0..8 {
        (numerator, denominator) = (numerator * shifted + denominator, denominator * shifted);
        shifted += 1.0;
    }
    let inverse = shifted.recip();
    let square = inverse * inverse;
    ln(shifted) - 0.5 * inverse - square * polynomial(&SERIES, square) - numerator / denominator
}

/// Horner's rule on the even and the odd terms, which halves the chain of dependent operations.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let square = x * x;
    let (mut even, mut odd) = (coefficients[N - 2], coefficients[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        even = even * square + coefficients[2 * pair];
        odd = odd * square + coefficients[2 * pair + 1];
    }
    even + odd * x
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    #[test]
    fn digamma_agrees_with_statrs() {
        for x in (-50..200).map(|step| 1.1_f64.powi(step)) {
            let expected = statrs::function::gamma::digamma(x);
            assert_relative_eq!(super::digamma(x), expected, epsilon = 1e-12, max_relative = 1e-12);
        }
    }

    #[test]
    fn agree_with_the_standard_library() {
        for step in -69_999..70_000 {
            let x = f64::from(step) * 0.009_973;
            assert_relative_eq!(super::exp(x), x.exp(), epsilon = 0.0, max_relative = 6e-16);
            for y in [x.exp(), 1.0 + x * 1e-3] {
                assert_relative_eq!(super::ln(y), y.ln(), epsilon = 0.0, max_relative = 6e-16);
            }
        }
    }
}
