//! Pictures as SVG. Each file here draws one kind from plain numbers, and knows nothing of fits.

pub(super) mod bars;
pub(super) mod boxes;
mod canvas;
pub(super) mod heat_map;
pub(super) mod intervals;
pub(super) mod reliability;

/// One picture of a [`Page`](super::Page), which also stands alone as an SVG file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Picture {
    pub(super) name: String,
    caption: String,
    svg: String,
}

impl Picture {
    /// A name that suits a file, such as `leaderboard` or `confusion-2`. No other picture of its page has it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it shows.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// The SVG document: dark on white, with its text as text.
    pub fn svg(&self) -> &str {
        &self.svg
    }
}
