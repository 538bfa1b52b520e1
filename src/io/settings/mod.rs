//! What a read is told, and its limits.

mod format;
pub(super) mod limits;
mod missing;
mod reader;

pub use format::Format;
pub(super) use missing::Missing;
pub(super) use reader::Answers;
pub use reader::{Reader, WorkerFrom};
