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
//!
//! # Method
//!
//! The forecast starts from the fit's mean confidence. Its log odds then grow with the logarithm of what the
//! labels are worth, and by simulation as far as the workers are shown to be independent. A pilot cannot show
//! how far its workers share their errors, so the range is wide, and should be read first.
//! Checked items say where the fit really stands, and narrow it. Other models than `auto` are
//! simulated as independent, which promises too much, so their range takes in that of `auto`.
//!
//! An item with 20 times the median's labels is taken for a test, and counts as a usual one.
//!
//! For two classes, [`ErrorBounds`] has the bounds of Gao and Zhou (2013) on how fast error falls. Those are rates up to constant
//! factors, and their ends differ 32-fold, so plan with the forecast.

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
