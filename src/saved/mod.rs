//! Saved fits: one module for each version of the format. See `docs/saved-fits.md`.

#[cfg(feature = "json")]
mod answers;
#[cfg(feature = "json")]
mod envelope;
#[cfg(feature = "json")]
mod file;
#[cfg(feature = "json")]
mod format1;
pub(crate) mod format2;
#[cfg(feature = "json")]
mod live;
#[cfg(feature = "json")]
mod lock;
#[cfg(feature = "json")]
mod replacement;

#[cfg(feature = "json")]
pub(crate) use file::is_saved_fit;
#[cfg(feature = "json")]
pub use lock::FitLock;
#[cfg(feature = "json")]
pub use replacement::Replacement;
