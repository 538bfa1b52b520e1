//! Saved fits: every version of the format. `CONTRIBUTING.md` describes it.

#[cfg(feature = "json")]
mod answers;
#[cfg(feature = "json")]
mod envelope;
#[cfg(feature = "json")]
mod file;
#[cfg(feature = "json")]
mod format1;
#[cfg(feature = "json")]
mod format2;
mod forms;
#[cfg(feature = "json")]
mod held;
mod item_data;
#[cfg(feature = "json")]
mod live;
#[cfg(feature = "json")]
mod lock;
#[cfg(feature = "json")]
mod marks;
#[cfg(feature = "json")]
mod replacement;
mod retired;
pub(crate) mod sections;

#[cfg(feature = "json")]
pub use lock::FitLock;
#[cfg(feature = "json")]
pub(crate) use replacement::Replacement;
#[cfg(feature = "tasks")]
pub(crate) use {
    envelope::Kind,
    file::{identify, is_saved_fit, replace, with_file},
};
