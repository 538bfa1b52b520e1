//! A buffered stream that can show more of what is to come.

use std::io::{self, Cursor, Read};

use crate::Result;

/// How much of a file decides its kind, encoding and separator.
pub const HEAD_BYTES: usize = 1 << 16;

pub struct Lookahead<R> {
    stream: R,
    buffer: Vec<u8>,
    /// The part of `buffer` that is read but not consumed.
    start: usize,
    end: usize,
}

impl<R: Read> Lookahead<R> {
    pub fn new(stream: R) -> Self {
        Self { stream, buffer: Vec::new(), start: 0, end: 0 }
    }

    /// At least the next `len` bytes, or all that are left.
    pub fn peek(&mut self, len: usize) -> io::Result<&[u8]> {
        if self.end - self.start < len {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.buffer.resize(self.buffer.len().max(len).max(HEAD_BYTES), 0);
            while self.end < len {
                match self.stream.read(&mut self.buffer[self.end..]) {
                    Ok(0) => break,
                    Ok(n) => self.end += n,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// What is buffered, which is nothing only at the end.
    #[inline(always)]
    pub fn available(&mut self) -> io::Result<&[u8]> {
        if self.start == self.end { self.peek(1) } else { Ok(&self.buffer[self.start..self.end]) }
    }

    #[inline(always)]
    pub fn consume(&mut self, len: usize) {
        self.start += len;
    }
}

/// The first bytes of a stream, and the whole stream.
pub fn peek(mut stream: impl Read) -> Result<(Vec<u8>, impl Read)> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(stream)))
}

#[cfg(any(feature = "compression", feature = "parquet", feature = "json"))]
pub fn read_whole(mut stream: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while stream.by_ref().take(bytes.len().max(1 << 24) as u64).read_to_end(&mut bytes)? > 0 {
        let what = || "holding this kind of file whole".to_owned();
        crate::numeric::memory::check(bytes.len() as f64 / 4.0, what, || {
            "convert it to CSV or JSON Lines".to_owned()
        })?;
    }
    Ok(bytes)
}
