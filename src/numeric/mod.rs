//! Numerics that know nothing of crowds.

pub(crate) mod aligned;
pub(crate) mod assignment;
mod cgroup;
pub(crate) mod cholesky;
pub(crate) mod convergence;
pub(crate) mod dirichlet;
pub(crate) mod elementary;
pub(crate) mod hamiltonian;
pub(crate) mod laplacian;
pub mod lbfgs;
pub(crate) mod log_product;
pub(crate) mod logistic;
pub(crate) mod memory;
pub(crate) mod normal;
pub(crate) mod parallel;
pub(crate) mod quadrature;
pub(crate) mod random;
pub(crate) mod simplex;
pub(crate) mod statistics;
pub(crate) mod union_find;
pub(crate) mod vector;

/// Compiles `$body` for each instruction set and runs the best one that this CPU has.
///
/// Only code inlined into the body benefits. Nothing here fuses or reorders operations, so every
/// instruction set gives the same bits.
macro_rules! vectorized {
    ($body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => $body)
    };
}
pub(crate) use vectorized;

/// Compiles `$body` once for each usual value of `$name`, so that its loops unroll, and once for
/// any other.
macro_rules! unrolled {
    ($name:ident = $value:expr, [$($usual:literal),*], $body:expr) => {
        match $value {
            $($usual => {
                let $name = $usual;
                $body
            })*
            $name => $body,
        }
    };
}
pub(crate) use unrolled;
