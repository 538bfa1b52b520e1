//! Other crates' traits for our types, each behind a feature of that crate's name.

#[cfg(feature = "approx")]
mod approx;
#[cfg(feature = "serde")]
mod results;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "proptest")]
pub mod strategies;
