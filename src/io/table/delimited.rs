//! CSV, TSV and their kin.

use std::io::Read;

use csv_core::ReadRecordResult;

use super::block::{BLOCK_BYTES, Block, Extent, Lines};
use super::quotes::QuoteCheck;
use super::row::{Row, Rows};
use crate::data::item_data::JOINT;
use crate::io::bytes::lookahead::Lookahead;
use crate::io::settings::Reader;
use crate::io::settings::limits::{self, MAX_COLUMNS, MAX_ROW_BYTES};
use crate::{Error, Result};

/// In order of preference. A space separates only if nothing else does.
const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];
const SNIFFED_ROWS: usize = 100;

pub fn open<R: Read>(head: &[u8], stream: R, reader: &Reader) -> Result<Delimited<R>> {
    // Excel can announce its separator on a line of its own.
    let announced = match head {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => Some(*separator),
        _ => None,
    };
    let separator = match reader.separator.map(u8::try_from) {
        Some(Ok(byte)) if byte.is_ascii() && !b"\"\r\n".contains(&byte) => byte,
        Some(_) => {
            return Err(Error::setting(
                "`separator` must be an ASCII character, and no quote or line ending",
            ));
        }
        None => announced.filter(u8::is_ascii).unwrap_or_else(|| sniff(head, reader)),
    };
    let mut rows = Delimited::new(stream, separator);
    if announced.is_some() {
        rows.next(&mut Row::default())?;
    }
    Ok(rows)
}

/// The separator that splits the most rows into the same number of fields. A tab wins a tie, since cells hardly
/// ever hold one.
fn sniff(head: &[u8], reader: &Reader) -> u8 {
    let has_joined_names = has_joined_names(head, reader.known_items.key_columns().count());
    let score = |separator: u8| {
        if has_joined_names && JOINT.as_bytes().contains(&separator) {
            return None;
        }
        let (mut rows, mut row, mut widths) =
            (Delimited::new(head, separator), Row::default(), Vec::new());
        while widths.len() < SNIFFED_ROWS && rows.next(&mut row).unwrap_or(false) {
            widths.push(row.ends.len());
        }
        let n_rows = widths.len();
        widths.retain(|&width| width > 1);
        widths.sort_unstable();
        let alike = widths.chunk_by(PartialEq::eq).map(|alike| (alike.len(), alike[0])).max()?;
        Some((alike, 2 * widths.len() >= n_rows))
    };
    let best = SEPARATORS
        .into_iter()
        .rev()
        .filter_map(|separator| Some((score(separator)?, separator)))
        .max_by_key(|&(((n_alike, width), _), separator)| (n_alike, separator == b'\t', width));
    match (best, score(b' ')) {
        (Some((_, separator)), _) => separator,
        (None, Some(((_, 3..), true))) => b' ',
        _ => b',',
    }
}

/// Whether the vertical bars are too few for anything but the names of items that have this many parts.
fn has_joined_names(head: &[u8], n_parts: usize) -> bool {
    let n_bars = |line: &[u8]| line.iter().filter(|&&byte| byte == b'|').count();
    head.split(|byte| b"\r\n".contains(byte)).all(|line| n_bars(line) < n_parts)
        && head.windows(JOINT.len()).any(|window| window == JOINT.as_bytes())
}

pub struct Delimited<R> {
    stream: Lookahead<R>,
    separator: u8,
    parser: csv_core::Reader,
    /// The parser's output for a row with quotes.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    line: u64,
    /// Whether the last byte was a CR, whose line an LF does not end again.
    is_after_cr: bool,
}

impl<R: Read> Delimited<R> {
    fn new(stream: R, separator: u8) -> Self {
        let mut parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
        // Otherwise it would treat the first row that it sees as the start of the file.
        parser.read_record(b"\n", &mut [0], &mut [0]);
        Self {
            stream: Lookahead::new(stream),
            separator,
            parser,
            bytes: vec![0; 256],
            ends: vec![0; 16],
            line: 1,
            is_after_cr: false,
        }
    }

    /// Returns whether a row follows.
    #[inline(always)]
    fn skip_line_endings(&mut self) -> Result<bool> {
        loop {
            match self.stream.available()?.first() {
                Some(&byte @ (b'\r' | b'\n')) => self.pass_ending(byte),
                other => return Ok(other.is_some()),
            }
            self.stream.consume(1);
        }
    }

    #[inline(always)]
    fn pass_ending(&mut self, byte: u8) {
        self.line += u64::from(byte == b'\r' || !self.is_after_cr);
        self.is_after_cr = byte == b'\r';
    }

    /// Splits a row that is all in the buffer and has no quote, which is nearly every row.
    #[inline(always)]
    fn split_plain(&mut self, row: &mut Row) -> Result<bool> {
        let buffer = self.stream.available()?;
        for (index, &byte) in buffer.iter().enumerate() {
            if byte == self.separator {
                row.ends.push(index);
            } else if byte <= b'"' && matches!(byte, b'\n' | b'\r' | b'"') {
                let Some(text) = str::from_utf8(&buffer[..index]).ok().filter(|_| byte != b'"')
                else {
                    break;
                };
                row.text.push_str(text);
                row.ends.push(index);
                self.stream.consume(index + 1);
                self.is_after_cr = false;
                self.pass_ending(byte);
                return Ok(true);
            }
        }
        row.clear();
        Ok(false)
    }

    fn parse(&mut self, row: &mut Row) -> Result<()> {
        let (mut n_bytes, mut n_fields, first_line) = (0, 0, self.parser.line());
        let mut quotes = QuoteCheck::default();
        // Files that were joined have a byte-order mark each, which would hide a cell's quote.
        if self.stream.peek(4)?.starts_with("\u{feff}\"".as_bytes()) {
            self.stream.consume(3);
        }
        let ending = loop {
            let buffer = self.stream.available()?;
            let (input, is_last) =
                if buffer.is_empty() { (&b"\n"[..], true) } else { (buffer, false) };
            let (outcome, n_read, written, ended) = self.parser.read_record(
                input,
                &mut self.bytes[n_bytes..],
                &mut self.ends[n_fields..],
            );
            quotes.feed(&input[..n_read], self.separator)?;
            let last_read = input[..n_read].last().copied();
            (n_bytes, n_fields) = (n_bytes + written, n_fields + ended);
            self.stream.consume(if is_last { 0 } else { n_read });
            match outcome {
                ReadRecordResult::Record | ReadRecordResult::End => break last_read,
                ReadRecordResult::InputEmpty if is_last => {
                    return Err(
                        Error::input("a quote opens here and never closes").in_column(n_fields)
                    );
                }
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull if n_bytes >= MAX_ROW_BYTES => {
                    return Err(limits::row_too_long().in_column(n_fields));
                }
                ReadRecordResult::OutputFull => {
                    self.bytes.resize((2 * n_bytes).min(MAX_ROW_BYTES), 0)
                }
                ReadRecordResult::OutputEndsFull if n_fields >= MAX_COLUMNS => {
                    return Err(limits::too_many_columns());
                }
                ReadRecordResult::OutputEndsFull => {
                    self.ends.resize((2 * n_fields).min(MAX_COLUMNS), 0)
                }
            }
        };
        self.is_after_cr = ending == Some(b'\r');
        self.line += self.parser.line() - first_line + u64::from(self.is_after_cr);

        let mut start = 0;
        for (column, &end) in self.ends[..n_fields].iter().enumerate() {
            let cell = str::from_utf8(&self.bytes[start..end]);
            row.push(cell.map_err(|_| {
                Error::input("the text is not valid UTF-8")
                    .with_remedy("name its `encoding`")
                    .in_column(column)
            })?);
            start = end;
        }
        Ok(())
    }
}

impl<R: Read> Rows for Delimited<R> {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        if !self.skip_line_endings()? {
            return Ok(false);
        }
        let line = *row.line.insert(self.line);
        if !self.split_plain(row)? {
            self.parse(row).map_err(|error| error.on_line(line))?;
        }
        Ok(true)
    }

    fn peek_blocks(&mut self, n: usize) -> Result<Vec<Block<'_>>> {
        self.skip_line_endings()?;
        let (separator, mut text) = (self.separator, self.stream.peek(n * BLOCK_BYTES)?);
        Ok((0..n).map_while(|_| Lines::cut(&mut text, separator)).map(Block::Text).collect())
    }

    fn skip_block(&mut self, extent: Extent) {
        self.stream.consume(extent.n_bytes);
        self.line += extent.n_lines;
        self.is_after_cr = false;
    }

    fn is_rectangular(&self) -> bool {
        true
    }
}
