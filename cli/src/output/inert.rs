//! Keeps text from a file from driving a terminal.

use std::io::{self, Write};

/// Writes control characters as escapes, but for tabs and line feeds.
pub struct Inert<W> {
    terminal: W,
    /// Whether the last byte, which is held back, began a character from U+0080 to U+00BF.
    is_holding: bool,
}

impl<W> Inert<W> {
    pub fn new(terminal: W) -> Self {
        Self { terminal, is_holding: false }
    }
}

impl<W: Write> Write for Inert<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const LEAD: u8 = 0xc2;
        let mut safe = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            let follows_lead = std::mem::replace(&mut self.is_holding, byte == LEAD);
            let is_control = char::from(byte).is_control() && (byte.is_ascii() || follows_lead);
            match byte {
                b'\t' | b'\n' => safe.push(byte),
                _ if is_control => write!(safe, "{}", char::from(byte).escape_default())?,
                LEAD => {}
                _ => safe.extend(follows_lead.then_some(LEAD).into_iter().chain([byte])),
            }
        }
        self.terminal.write_all(&safe).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.terminal.flush()
    }
}
