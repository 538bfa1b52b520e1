//! gzip and zip, with a limit on how far they expand.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use crate::io::settings::limits::check_expansion;
use crate::{Error, Result};

pub fn gunzip(stream: impl Read) -> impl Read {
    Gunzip { decoder: MultiGzDecoder::new(stream.take(u64::MAX)), n_expanded: 0 }
}

struct Gunzip<R> {
    /// What the inner limit has lost is what has been read.
    decoder: MultiGzDecoder<io::Take<R>>,
    n_expanded: u64,
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let n = self.decoder.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::Other => error,
            _ => io::Error::other(damaged(error)),
        })?;
        self.n_expanded += n as u64;
        check_expansion(u64::MAX - self.decoder.get_ref().limit(), self.n_expanded)
            .map_err(io::Error::other)?;
        Ok(n)
    }
}

pub struct Zip<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Zip<'a> {
    /// Expands every member once, since the sizes that an archive states may be false.
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut n_expanded = 0;
        for index in 0..archive.len() {
            let mut member = archive.by_index(index).map_err(damaged)?;
            while let n @ 1.. =
                io::copy(&mut member.by_ref().take(1 << 20), &mut io::sink()).map_err(damaged)?
            {
                n_expanded += n;
                check_expansion(bytes.len() as u64, n_expanded)?;
            }
        }
        Ok(Self(archive))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.file_names().flatten().map(|name| name.into_owned()).collect()
    }

    pub fn member(&mut self, name: &str) -> Result<impl Read> {
        self.0.by_name(name).map_err(damaged)
    }
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::input(format!("the compressed data is damaged, cut off or locked: {error}"))
}
