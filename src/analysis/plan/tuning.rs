//! Forecasts with other constants, for `examples/replay`. This module is not kept from release to release.

use super::curve::Curve;
pub use super::projection::{Constants, Projection};
use crate::{Fit, Result};

/// What a fit of `auto` says of this many labels an item.
///
/// # Errors
/// If its simulation does not fit in memory.
pub fn projection(fit: &Fit, labels_per_item: usize) -> Result<Projection> {
    Ok(Curve::new(fit, fit)?.at(&[labels_per_item], 0, crate::Monitor::default())?[0])
}
