//! CSV and TSV.

use std::io::{self, Write};
use std::ops::Range;

use super::{Cell, Records};

const TYPICAL_CELL_BYTES: usize = 20;

pub(super) struct Writer {
    blank: Lines,
    has_header: bool,
    n_escaped: usize,
}

impl Writer {
    pub fn new(separator: u8) -> Self {
        let blank = Lines { separator, escape_formulas: true, bytes: Vec::new(), n_escaped: 0 };
        Self { blank, has_header: false, n_escaped: 0 }
    }

    pub fn escape_formulas(&mut self, escapes: bool) {
        self.blank.escape_formulas = escapes;
    }

    pub fn n_escaped(&self) -> usize {
        self.n_escaped
    }

    pub fn write(&mut self, records: &Records<'_>, out: &mut dyn Write) -> io::Result<()> {
        let mut emit = |lines: Lines| {
            self.n_escaped += lines.n_escaped;
            out.write_all(&lines.bytes)
        };
        if !std::mem::replace(&mut self.has_header, true) {
            let mut header = self.blank.clone();
            header.push(
                &records.columns().iter().map(|name| name.as_str().into()).collect::<Vec<_>>(),
            );
            emit(header)?;
        }
        let format = |rows: Range<usize>| {
            let mut lines = self.blank.clone();
            lines.bytes.reserve(rows.len() * records.columns().len() * TYPICAL_CELL_BYTES);
            records.for_each_row(rows, |row| lines.push(row));
            lines
        };
        super::in_batches(records, format, emit)
    }
}

#[derive(Clone)]
struct Lines {
    separator: u8,
    escape_formulas: bool,
    bytes: Vec<u8>,
    n_escaped: usize,
}

impl Lines {
    fn push(&mut self, row: &[Cell<'_>]) {
        for (index, cell) in row.iter().enumerate() {
            if index > 0 {
                self.bytes.push(self.separator);
            }
            match cell {
                Cell::Text(text) => self.push_text(text),
                Cell::Number(x) => self.push_plain(zmij::Buffer::new().format_finite(*x)),
                Cell::Count(n) => self.push_plain(itoa::Buffer::new().format(*n)),
                Cell::Flag(flag) => self.push_plain(if *flag { "true" } else { "false" }),
                Cell::Missing => {}
            }
        }
        self.bytes.push(b'\n');
    }

    fn push_plain(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    fn push_text(&mut self, text: &str) {
        let escaped = self.escape_formulas && is_formula(text);
        // A spreadsheet may split on any usual separator, whichever one we chose. The csv crate quotes only for its own.
        let quoted = text.bytes().any(|b| matches!(b, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r'));
        self.bytes.extend(quoted.then_some(b'"'));
        self.bytes.extend(escaped.then_some(b'\''));
        self.n_escaped += usize::from(escaped);
        if quoted {
            self.push_plain(&text.replace('"', "\"\""));
            self.bytes.push(b'"');
        } else {
            self.push_plain(text);
        }
    }
}

fn is_formula(text: &str) -> bool {
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    text.starts_with(['\t', '\r'])
        || (text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
            && !is_number())
}
