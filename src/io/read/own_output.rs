//! Recognises an earlier result, which a task may replace.

use std::path::Path;

use crate::Monitor;
use crate::io::settings::Reader;
use crate::io::table::{Files, Source, Suitability};
use crate::io::terms::own_output;

/// Whether a file is one that crowdlabel wrote and would not read as labels, and so may be replaced.
pub fn is_own_output(path: impl AsRef<Path>) -> bool {
    let (reader, mut is_own) = (Reader::new(), false);
    let files = Files::new([Source::path(path.as_ref())], Monitor::default());
    let outcome = files.and_then(|mut files| {
        files.for_each(&reader, &|_, _| Suitability::None, &mut |content, _| {
            is_own = content.is_own_output()
                || own_output::is_named(
                    content.into_table(&reader)?.header.iter().map(String::as_str),
                );
            Ok(())
        })
    });
    outcome.is_ok() && is_own && !path.as_ref().is_dir()
}
