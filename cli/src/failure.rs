//! What an error means for the exit status.

use std::io;
use std::process::ExitCode;

use crowdlabel::{Error, ErrorKind};

/// An error in how the command was called.
pub fn usage(message: impl Into<String>) -> anyhow::Error {
    Error::new(ErrorKind::Setting, message).into()
}

pub fn exit_code(error: &anyhow::Error) -> ExitCode {
    match error.downcast_ref::<Error>().map(Error::kind) {
        Some(ErrorKind::Setting) => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}

/// Whether the reader of our output has left, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let ours = || error.downcast_ref::<Error>()?.io_kind();
    error.downcast_ref().map(io::Error::kind).or_else(ours) == Some(io::ErrorKind::BrokenPipe)
}

/// The parquet crate panics on some damaged files, and the library turns that into an error.
pub fn hide_caught_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("parquet-")) {
            usual(panic);
        }
    }));
}
