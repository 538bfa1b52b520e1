//! Shares as people read them.

use std::fmt;

/// A share, shown as a percentage.
pub(super) struct Percent(pub f64);

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Nearly all must not read as all, nor a few as none.
        let decimals = f.precision().unwrap_or(0);
        let step = 0.1_f64.powi(decimals as i32);
        match 100.0 * self.0 {
            x if x > 100.0 - step / 2.0 && x < 100.0 - 1e-9 => {
                write!(f, ">{:.decimals$}%", 100.0 - step)
            }
            x if x < step / 2.0 && x > 1e-9 => write!(f, "<{step:.decimals$}%"),
            x => write!(f, "{x:.decimals$}%"),
        }
    }
}
