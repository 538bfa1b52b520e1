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
mod format3;
#[cfg(feature = "json")]
mod held;
#[cfg(feature = "json")]
mod live;
#[cfg(feature = "json")]
mod lock;
#[cfg(feature = "json")]
mod marks;
#[cfg(feature = "json")]
mod replacement;
mod retired;

pub(crate) use format3::Sections;
#[cfg(feature = "json")]
pub use lock::FitLock;
#[cfg(feature = "json")]
pub(crate) use replacement::Replacement;
#[cfg(feature = "tasks")]
pub(crate) use {
    envelope::Kind,
    file::{identify, is_saved_fit, replace, with_file},
};
