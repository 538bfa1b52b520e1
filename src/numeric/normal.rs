//! The standard normal distribution.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use statrs::distribution::{ContinuousCDF, Normal};

use super::elementary;

pub(crate) fn density(x: f64) -> f64 {
    elementary::exp(-0.5 * x * x) / TAU.sqrt()
}

/// The mass above `x` and the mass below it, each to full precision however small.
pub(crate) fn tails(x: f64) -> [f64; 2] {
    let small = 0.5 * libm::erfc(x.abs() * FRAC_1_SQRT_2);
    if x < 0.0 { [1.0 - small, small] } else { [small, 1.0 - small] }
}

pub(crate) fn quantile(share: f64) -> f64 {
    Normal::standard().inverse_cdf(share)
}
