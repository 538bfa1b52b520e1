//! How accurate a crowd can be expected to be, before its labels are bought.
//!
//! ```
//! use crowdlabel::{AnnotationModel, models::DawidSkene, plan, simulate::Simulation};
//!
//! let (pilot, _) = Simulation::new().items(300).crowd()?.annotations()?;
//! let fit = DawidSkene::new().fit(&pilot)?;
//! let accuracy = plan::expected_accuracy(&fit, &[1, 3, 5], 0)?;
//! assert!(accuracy.is_sorted());
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod bounds;
mod forecast;

pub use bounds::ErrorBounds;
pub use forecast::expected_accuracy;
