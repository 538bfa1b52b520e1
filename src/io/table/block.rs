//! Stretches of delimited text that can be split into cells on any thread, 64 bytes at a time.
//!
//! Only regular text is split here. Anything odd is left to the parser of single rows, which is
//! more tolerant and knows where it is. The use of bit masks is that of Langdale and Lemire,
//! "Parsing Gigabytes of JSON per Second" (2019).

use fearless_simd::{Level, Simd, SimdBase, SimdMask, dispatch, u8x64};

use super::column::Column;
use crate::intern::{Excerpt, Span};
use crate::numeric::vectorized;

pub const BLOCK_BYTES: usize = 1 << 17;

#[derive(Clone, Copy)]
pub enum Block<'a> {
    Text(Lines<'a>),
    /// Rows of a table in memory.
    Typed {
        columns: &'a [Column],
        start: usize,
        end: usize,
    },
}

impl<'a> Block<'a> {
    /// Finds the cells, or writes those of the `wanted` columns to `text`. `None` if the rows are irregular.
    pub fn cells(
        self,
        n_columns: usize,
        wanted: &[usize],
        (text, stops): &'a mut (String, Vec<u32>),
    ) -> Option<Cells<'a>> {
        let (columns, rows) = match self {
            Self::Text(lines) => return lines.split(n_columns, stops),
            Self::Typed { columns, start, end } => (columns, start..end),
        };
        let scan = Scan { margins: 1, n_rows: rows.len(), ..Scan::default() };
        text.clear();
        stops.clear();
        for row in rows {
            for (at, column) in columns.iter().enumerate() {
                if wanted.contains(&at) {
                    column.write(row, text);
                }
                stops.push(text.len().try_into().ok()?);
                text.push(' ');
            }
        }
        Some(Cells { text, stops, n_columns, scan })
    }
}

/// Whole rows, if the quotes in and before them are regular.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    bytes: &'a [u8],
    separator: u8,
}

/// How much of a file a block took.
#[derive(Clone, Copy)]
pub struct Extent {
    pub n_bytes: usize,
    pub n_lines: u64,
    pub n_rows: usize,
}

impl<'a> Lines<'a> {
    /// Takes the first block off `text`, if a row ends soon enough.
    pub fn cut(text: &mut &'a [u8], separator: u8) -> Option<Self> {
        let window = &text[..text.len().min(BLOCK_BYTES)];
        let mut is_quoted = vectorized!(window.iter().fold(0, |odd, &b| odd ^ u8::from(b == b'"')));
        let last = window.iter().rposition(|&byte| {
            is_quoted ^= u8::from(byte == b'"');
            byte == b'\n' && is_quoted == 0
        })?;
        Some(Self { bytes: text.split_off(..=last)?, separator })
    }

    /// Finds the cells, unless the text is irregular or a row has not `n_columns` of them.
    fn split(self, n_columns: usize, stops: &'a mut Vec<u32>) -> Option<Cells<'a>> {
        let text = str::from_utf8(self.bytes).ok()?;
        stops.clear();
        let scan = dispatch!(Level::new(), simd => self.scan(simd, stops));
        let ends_line = |row: &[u32]| self.bytes[row[n_columns - 1] as usize] == b'\n';
        let is_regular = scan.faults == 0
            && Some(stops.len()) == scan.n_rows.checked_mul(n_columns)
            && stops.chunks_exact(n_columns).all(ends_line);
        is_regular.then_some(Cells { text, stops, n_columns, scan })
    }

    /// Lists the separators and line feeds that are outside quotes. Each mask has a bit for each
    /// of 64 bytes.
    #[inline(always)]
    fn scan<S: Simd>(self, simd: S, stops: &mut Vec<u32>) -> Scan {
        let (chunks, rest) = self.bytes.as_chunks::<64>();
        let mut padded = [if self.separator == b'x' { b'y' } else { b'x' }; 64];
        padded[..rest.len()].copy_from_slice(rest);

        let mut scan = Scan::default();
        let [mut was_quoted, mut was_closing, mut was_return, mut was_unusual] = [0; 4];
        let [mut was_stop, mut was_border] = [1; 2];
        for (chunk, offset) in chunks.iter().chain([&padded]).zip((0_u32..).step_by(64)) {
            let bytes = u8x64::from_slice(simd, chunk);
            let separators = bytes.simd_eq(self.separator).to_bitmask();
            let feeds = bytes.simd_eq(b'\n').to_bitmask();
            let returns = bytes.simd_eq(b'\r').to_bitmask();
            let quotes = bytes.simd_eq(b'"').to_bitmask();

            let quoted = running_parity(quotes ^ was_quoted);
            was_quoted = quoted >> 63;
            let (opening, mut found) = (quotes & quoted, (separators | feeds) & !quoted);
            let after_closing = following(quotes & !quoted, &mut was_closing);
            scan.faults |= opening & !(following(found, &mut was_stop) | after_closing)
                | after_closing & !(found | returns | opening)
                | following(returns, &mut was_return) & !feeds;
            let breaks = found | returns & !quoted;
            let apostrophes = (bytes - b'\'').simd_lt(1).to_bitmask();
            let unusual = !(bytes - b'!').simd_lt(0x80 - b'!').to_bitmask() & !breaks | apostrophes;
            scan.margins |= unusual & following(breaks | quotes, &mut was_border)
                | (breaks | quotes) & following(unusual, &mut was_unusual);
            scan.has_marks |= quotes | returns != 0;
            scan.has_escapes |= after_closing & opening != 0;
            scan.n_lines += u64::from(feeds.count_ones());
            scan.n_rows += (feeds & !quoted).count_ones() as usize;
            stops.extend((0..found.count_ones()).map(|_| {
                let position = offset + found.trailing_zeros();
                found &= found - 1;
                position
            }));
        }
        scan
    }
}

#[derive(Clone, Copy, Default)]
struct Scan {
    /// Quotes in the middle of a cell, and carriage returns without their line feed.
    faults: u64,
    /// Bytes at the edge of a cell that are apostrophes, or not visible ASCII.
    margins: u64,
    /// Whether there is any quote or carriage return.
    has_marks: bool,
    has_escapes: bool,
    n_lines: u64,
    n_rows: usize,
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline(always)]
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// The bytes that follow those of `mask`. `carry` links one mask to the next.
#[inline(always)]
fn following(mask: u64, carry: &mut u64) -> u64 {
    mask << 1 | std::mem::replace(carry, mask >> 63)
}

/// The cells of a block.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub text: &'a str,
    stops: &'a [u32],
    n_columns: usize,
    scan: Scan,
}

impl<'a> Cells<'a> {
    pub fn extent(self) -> Extent {
        Extent { n_bytes: self.text.len(), n_lines: self.scan.n_lines, n_rows: self.scan.n_rows }
    }

    /// Whether some cell may need trimming.
    pub fn has_margins(self) -> bool {
        self.scan.margins != 0
    }

    #[inline(always)]
    pub fn excerpt(self, [start, end]: Span) -> Excerpt<'a> {
        Excerpt { text: self.text, start: start as usize, end: end as usize }
    }

    /// Sets `spans` to a column's cells without their quotes. Fails if one has an escaped quote.
    pub fn column(self, column: usize, spans: &mut Vec<Span>) -> Option<()> {
        // A cell starts after the stop before its own, which the block's first cell lacks.
        let first = (column == 0).then(|| [0, self.stops[0]]);
        let from = if column == 0 { self.n_columns - 1 } else { column - 1 };
        let pairs = self.stops[from..].windows(2).step_by(self.n_columns);
        spans.clear();
        spans.extend(first);
        spans.extend(pairs.map(|pair| [pair[0] + 1, pair[1]]));
        if self.scan.has_marks {
            let bytes = self.text.as_bytes();
            for [start, end] in &mut *spans {
                *end -= u32::from(start < end && bytes[*end as usize - 1] == b'\r');
                let is_quoted = u32::from(bytes[*start as usize] == b'"');
                (*start, *end) = (*start + is_quoted, *end - is_quoted);
            }
        }
        let has_quote = |&span: &Span| self.excerpt(span).as_bytes().contains(&b'"');
        (!(self.scan.has_escapes && spans.iter().any(has_quote))).then_some(())
    }
}
