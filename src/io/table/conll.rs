//! Text in the layout of CoNLL: a line for each token and its tags, and a blank line after each sentence. Quotes mean nothing.

use std::io::{BufRead, BufReader, Read};

use super::row::{Row, Rows};
use crate::io::settings::limits::{self, MAX_ROW_BYTES};
use crate::io::terms::tags::{self, Tag};
use crate::{Error, Result, text};

/// Its rows are the sentence's name or number, the token, and the tags.
pub struct Lines<R> {
    stream: BufReader<R>,
    n_workers: usize,
    line: u64,
    sentence: usize,
    /// What a comment calls the sentence.
    name: Option<String>,
    is_in_sentence: bool,
}

/// How many columns of workers' tags the start of a text has; none if it is not in this layout. If only some columns after the
/// token are tags, the others are such as parts of speech and chunks, and only the last is the worker's.
pub fn n_workers(head: &[u8]) -> usize {
    let head = String::from_utf8_lossy(head);
    let whole_lines = head.rsplit_once('\n').map_or(&head[..], |(whole, _)| whole);
    let rows = Vec::from_iter(whole_lines.lines().map(fields).filter(|row| !row.is_empty()));
    let width = rows.first().map_or(0, Vec::len);
    let is_tag = |cell: &&str| *cell == tags::UNSEEN || Tag::parse(cell).is_some();
    if width < 2 {
        0
    } else if rows.iter().all(|row| row[1..].iter().all(is_tag)) {
        width - 1
    } else {
        usize::from(tags::are_tags(rows.iter().map(|row| row[row.len() - 1])))
    }
}

/// None for a line that holds no token.
fn fields(line: &str) -> Vec<&str> {
    let is_comment = line.starts_with("# ") && line.contains(" = ");
    if is_comment || line.starts_with("-DOCSTART-") {
        Vec::new()
    } else {
        line.split_ascii_whitespace().collect()
    }
}

impl<R: Read> Lines<R> {
    pub fn new(stream: R, n_workers: usize) -> Self {
        Self {
            stream: BufReader::new(stream),
            n_workers,
            line: 0,
            sentence: 0,
            name: None,
            is_in_sentence: false,
        }
    }
}

impl<R: Read> Rows for Lines<R> {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        let mut line = String::new();
        loop {
            line.clear();
            self.line += 1;
            match self.stream.by_ref().take(MAX_ROW_BYTES as u64).read_line(&mut line)? {
                0 => return Ok(false),
                MAX_ROW_BYTES => return Err(limits::row_too_long().on_line(self.line)),
                _ => {}
            }
            let fields = fields(&line);
            let was_in_sentence = std::mem::replace(&mut self.is_in_sentence, !fields.is_empty());
            let Some((token, rest)) = fields.split_first() else {
                let name =
                    ["# id = ", "# sent_id = "].iter().find_map(|start| line.strip_prefix(start));
                if was_in_sentence || name.is_some() {
                    self.name = name.map(|name| name.trim().to_owned());
                }
                continue;
            };
            if rest.len() < self.n_workers || (self.n_workers > 1 && rest.len() > self.n_workers) {
                let problem = format!(
                    "the line should have a token and {}",
                    text::count(self.n_workers, "tag")
                );
                return Err(Error::input(problem).on_line(self.line));
            }
            self.sentence += usize::from(!was_in_sentence);
            row.clear();
            row.line = Some(self.line);
            row.push(&self.name.clone().unwrap_or_else(|| self.sentence.to_string()));
            [token]
                .into_iter()
                .chain(&rest[rest.len() - self.n_workers..])
                .for_each(|cell| row.push(cell));
            return Ok(true);
        }
    }

    fn header(&self) -> Option<Vec<String>> {
        let workers = (1..=self.n_workers).map(|number| {
            if self.n_workers == 1 { "tag".to_owned() } else { format!("w{number}") }
        });
        Some(["item", "token"].map(String::from).into_iter().chain(workers).collect())
    }
}
