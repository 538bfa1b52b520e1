//! Turns names into numbers, fast. It knows nothing of files or crowds.

mod interner;
mod lookup;
#[cfg(feature = "serde")]
mod serde;
mod strings;

pub(crate) use interner::{Interner, Numbering};
pub(crate) use lookup::Lookup;
#[cfg(feature = "csv")]
pub(crate) use lookup::UNKNOWN;
pub(crate) use strings::Strings;
#[cfg(feature = "csv")]
pub(crate) use strings::{Excerpt, Excerpts, Span, Spans};
