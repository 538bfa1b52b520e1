//! The options that several commands share.

mod fitting;
mod init;
mod prior;
mod project;
mod reading;
mod witnesses;

pub use fitting::ModelArgs;
pub use init::InitArg;
pub use prior::PriorArgs;
pub use project::ProjectArgs;
pub use reading::{ReadArgs, read_text, source, trimmed};
pub use witnesses::{CheckedArg, WitnessArgs};

pub fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|p| (0.0..=1.0).contains(p)).ok_or("give a number from 0 to 1")
}

pub fn open_share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&p| 0.0 < p && p < 1.0)
        .ok_or("give a number above 0 and below 1, such as 0.9")
}

/// Calls a chained setter only for an option that the user gave.
pub trait Given: Sized {
    fn with<T>(self, value: Option<T>, setter: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => setter(self, value),
            None => self,
        }
    }
}

impl<T> Given for T {}
