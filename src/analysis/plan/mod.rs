//! How accurate a crowd can be expected to be, before its labels are bought.
//!
//! ```
//! use crowdlabel::{AnnotationModel, models::Auto, plan::Forecast, simulate::Simulation};
//!
//! let (pilot, _) = Simulation::new().items(300).crowd()?.annotations()?;
//! let fit = Auto::new().fit(&pilot)?;
//! let outlook = Forecast::new(&fit, 0)?.for_items(5_000)?.for_budget(20_000)?;
//! assert!(outlook.range().0 < outlook.accuracy());
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod bounds;
mod curve;
mod forecast;
mod projection;
mod simulation;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub mod tuning;

pub use bounds::ErrorBounds;
pub use forecast::{Forecast, Outlook, Reach, Verdict};

const MAX_LABELS: usize = 1000;
