//! From directories, archives and encodings to the bytes of single files.

#[cfg(feature = "compression")]
mod archive;
pub mod authors;
pub mod directory;
#[cfg(feature = "encodings")]
mod encoding;
pub mod lookahead;
pub mod unpack;
