//! Parameters that come from files: other tools' fits, and our own summaries.

pub mod stan;
pub mod summary;

use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

/// All of a text file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let text = match path.to_str() {
        Some("-") => io::read_to_string(io::stdin()),
        _ => fs::read_to_string(path),
    };
    text.with_context(|| path.display().to_string())
}
