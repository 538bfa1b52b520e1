//! Keeps text from a file from driving a terminal.

use std::io::{self, Write};

use crate::text::printable;

/// Writes as escapes the characters that move a cursor or turn the text, but for tabs and line feeds.
pub struct Inert<W> {
    terminal: W,
    /// The start of a character whose other bytes are yet to come.
    held: Vec<u8>,
}

impl<W> Inert<W> {
    pub fn new(terminal: W) -> Self {
        Self { terminal, held: Vec::new() }
    }
}

impl<W: Write> Write for Inert<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend(bytes);
        let n_complete = match str::from_utf8(&self.held) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => self.held.len(),
        };
        let mut safe = String::new();
        for piece in String::from_utf8_lossy(&self.held[..n_complete]).split_inclusive(['\t', '\n'])
        {
            let text = piece.trim_end_matches(['\t', '\n']);
            safe += &printable(text);
            safe += &piece[text.len()..];
        }
        self.held.drain(..n_complete);
        self.terminal.write_all(safe.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.terminal.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_override_is_escaped_even_if_it_comes_a_byte_at_a_time() {
        let mut inert = Inert::new(Vec::new());
        "é\u{202e}\u{9b}\x1b\tשלום\n".bytes().for_each(|byte| inert.write_all(&[byte]).unwrap());
        assert_eq!(inert.terminal, "é\\u{202e}\\u{9b}\\u{1b}\tשלום\n".as_bytes());
    }
}
