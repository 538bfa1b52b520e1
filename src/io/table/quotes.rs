//! Notices a stray quote that a later one seems to close.
//!
//! A tolerant parser takes all the rows between the two for one cell. What gives that away is a
//! cell that spans lines and then goes on after its closing quote.

use crate::{Error, Result};

/// Follows the bytes of one row.
#[derive(Default)]
pub struct QuoteCheck {
    state: State,
    column: usize,
    spans_lines: bool,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    CellStart,
    Plain,
    Quoted,
    /// Just after a quote that either closes the cell or is the first of two.
    Closed,
}

impl QuoteCheck {
    pub fn feed(&mut self, bytes: &[u8], separator: u8) -> Result<()> {
        for &byte in bytes {
            self.state = match (self.state, byte) {
                (State::Quoted, b'"') => State::Closed,
                (State::Quoted, _) => {
                    self.spans_lines |= matches!(byte, b'\n' | b'\r');
                    State::Quoted
                }
                (State::CellStart | State::Closed, b'"') => State::Quoted,
                _ if byte == separator => {
                    (self.column, self.spans_lines) = (self.column + 1, false);
                    State::CellStart
                }
                _ if self.spans_lines && !byte.is_ascii_whitespace() => {
                    let problem =
                        "a quote opens here and closes in the middle of a cell on a later line";
                    let remedy = "if it is part of the text, quote the cell and double it";
                    return Err(Error::input(problem).with_remedy(remedy).in_column(self.column));
                }
                _ => State::Plain,
            };
        }
        Ok(())
    }
}
