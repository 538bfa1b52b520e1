//! What a page is made of, whatever it describes. The template lays these out.

use askama::Template;

use super::Picture;
use crate::output::claims::sentence;
use crate::output::percent::Percent;
use crate::quality::Flag;
use crate::text::{grouped, printable};
use crate::{ItemData, Warning};

// The page stays small and quick however large the data.
pub const MAX_ROWS: usize = 2000;
pub const MAX_ITEMS: usize = 100;
const LONGEST_NAME: usize = 120;
pub const LONGEST_TEXT: usize = 600;

#[derive(Template)]
#[template(path = "report.html")]
pub struct Document<'a> {
    pub title: &'a str,
    pub parts: &'a [Part],
}

/// All that is said of one fit.
#[derive(Debug, Default)]
pub struct Part {
    /// On a page of several.
    pub question: Option<String>,
    pub size: String,
    /// A few figures, each after its name.
    pub tiles: Vec<(&'static str, String)>,
    pub findings: Vec<Finding>,
    pub sections: Vec<Section>,
    pub footer: String,
}

#[derive(Debug)]
pub struct Finding {
    pub headline: String,
    pub detail: String,
    pub needs_action: bool,
}

#[derive(Debug, Default)]
pub struct Section {
    pub id: &'static str,
    pub heading: &'static str,
    pub introduction: String,
    /// Two such stand side by side on a wide screen.
    pub is_half: bool,
    pub pictures: Vec<Picture>,
    pub examples: Vec<Example>,
    pub table: Table,
}

/// One item's text, once for the result and once for each worker.
#[derive(Debug)]
pub struct Example {
    pub title: String,
    pub versions: Vec<(String, Vec<Piece>)>,
}

/// A stretch of a text.
#[derive(Debug, Default)]
pub struct Piece {
    pub text: String,
    pub is_marked: bool,
    /// Those of the spans that end with it.
    pub labels: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Table {
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<Cell>>,
    /// With those that are not shown.
    pub n_rows: usize,
}

#[derive(Debug, Default)]
pub struct Cell {
    /// A class of the style sheet.
    pub kind: &'static str,
    pub text: String,
    /// What it is sorted by, if not its text.
    pub value: Option<f64>,
    /// The lower end, the estimate and the upper end, from 0 to 1.
    pub band: Option<[f64; 3]>,
    /// Each is a word that stands out, with its explanation.
    pub tags: Vec<(String, String)>,
}

impl Finding {
    pub fn new(headline: impl Into<String>, detail: impl Into<String>, needs_action: bool) -> Self {
        Self { headline: headline.into(), detail: detail.into(), needs_action }
    }

    /// The page's reader cannot change a setting, so advice on those is left out.
    pub fn of_warning(warning: &Warning) -> Self {
        let text = match warning.remedy() {
            Some(remedy) if remedy.settings().next().is_some() => warning.problem().to_owned(),
            _ => warning.to_string(),
        };
        Self::new("Take care.", sentence(&text), true)
    }
}

impl Section {
    pub fn new(id: &'static str, heading: &'static str, introduction: impl Into<String>) -> Self {
        Self { id, heading, introduction: introduction.into(), ..Self::default() }
    }

    pub fn beside_another(self, picture: Picture) -> Self {
        Self { is_half: true, pictures: vec![picture], ..self }
    }

    /// Adds at most `limit` rows, and says so if there are more. A column that is empty throughout is left out.
    pub fn with_table(
        mut self,
        columns: &[&'static str],
        rows: impl ExactSizeIterator<Item = Vec<Cell>>,
        limit: usize,
    ) -> Self {
        self.table = Table {
            columns: columns.to_vec(),
            n_rows: rows.len(),
            rows: rows.take(limit).collect(),
        };
        for column in (0..columns.len()).rev() {
            if self
                .table
                .rows
                .iter()
                .all(|row| row[column].text.is_empty() && row[column].tags.is_empty())
            {
                self.table.columns.remove(column);
                self.table.rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    /// Keeps the first pictures, and says so if there are more.
    pub fn with_pictures(
        mut self,
        pictures: impl ExactSizeIterator<Item = Picture>,
        limit: usize,
    ) -> Self {
        if pictures.len() > limit {
            self.introduction += &format!(
                " Only the first {limit} of {} pictures are drawn.",
                grouped(pictures.len())
            );
        }
        Self { pictures: pictures.take(limit).collect(), ..self }
    }

    /// Leaves room for the same section of other questions.
    pub fn share_with(&mut self, n_parts: usize) {
        self.table.rows.truncate((MAX_ROWS / n_parts).max(10));
        self.pictures.truncate((MAX_ITEMS / 4 / n_parts).max(1));
    }

    pub fn is_empty(&self) -> bool {
        self.pictures.is_empty() && self.examples.is_empty() && self.table.rows.is_empty()
    }
}

impl Cell {
    pub fn name(name: &str) -> Self {
        Self { kind: "name", text: short_name(name), ..Self::default() }
    }

    pub fn prose(text: &str) -> Self {
        Self {
            kind: "prose",
            text: clipped(&Vec::from_iter(text.split_whitespace()).join(" "), LONGEST_TEXT),
            ..Self::default()
        }
    }

    /// It is empty if there is no value.
    pub fn number(value: impl Into<Option<f64>>, show: impl FnOnce(f64) -> String) -> Self {
        let value = value.into();
        Self { kind: "number", text: value.map(show).unwrap_or_default(), value, ..Self::default() }
    }

    pub fn count(n: usize) -> Self {
        Self::number(n as f64, |_| grouped(n))
    }

    pub fn percent(share: impl Into<Option<f64>>) -> Self {
        Self::number(share, |share| Percent(share).to_string())
    }

    pub fn flags(flags: &[Flag]) -> Self {
        let tags = flags
            .iter()
            .map(|flag| (flag.kind().to_string(), clipped(&flag.to_string(), 2 * LONGEST_NAME)));
        Self { tags: tags.collect(), ..Self::prose("") }
    }

    /// What is known of an item: its text, and the columns that were kept.
    pub fn about(item: &str, data: &ItemData) -> Self {
        let columns = data.columns().filter(|&column| {
            ItemData::holds_content(column) || data.kept_columns().any(|kept| kept == column)
        });
        Self::prose(
            &Vec::from_iter(columns.filter_map(|column| data.get(item, column))).join(" · "),
        )
    }
}

pub fn short_name(name: &str) -> String {
    clipped(name, LONGEST_NAME)
}

fn clipped(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}
