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
    error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
