//! Where every layout and platform sends its answers.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::{Account, Format, Reader, columns, hints};
use crate::data::spelling;
use crate::error::Place;
use crate::{Annotations, AnnotationsBuilder, Error, Result, Truth, Warning, WarningKind, text};

const MISSING: [&str; 6] = ["NA", "NaN", "nan", "null", "NULL", "#N/A"];
pub(super) const UNANSWERED: &str = "without a label";

pub(super) struct Collector<'a> {
    reader: &'a Reader,
    builder: AnnotationsBuilder,
    account: Account,
    missing: Vec<String>,
    n_missing: usize,
    is_row_used: bool,
    gold: Truth,
    file: PathBuf,
    /// Who a file without workers is taken to be by.
    file_worker: Option<String>,
    questions: Questions,
}

/// Rows that each had one label, or none.
pub(super) struct Passed {
    pub n_rows: usize,
    pub n_used: usize,
    /// How many said that they had none, as with `NA`.
    pub n_markers: usize,
}

/// The questions of an export. The first that suits the reader is collected.
#[derive(Default)]
struct Questions {
    /// Each one's answers, and whether it suits.
    seen: HashMap<String, (usize, bool)>,
    chosen: Option<String>,
    /// A fault in its answers, which matters only if it turns out to be the one meant.
    fault: Option<Error>,
}

impl<'a> Collector<'a> {
    pub fn new(reader: &'a Reader) -> Result<Self> {
        let mut given = reader.scheme.clone();
        let builder = match &reader.earlier {
            Some(earlier) => AnnotationsBuilder::after(earlier, given)?,
            None => {
                given.merge_spellings.get_or_insert(true);
                AnnotationsBuilder::new(given)
            }
        };
        let scheme = builder.scheme();
        let is_declared = |marker: &&str| {
            scheme.declared().any(|name| spelling::key(name) == spelling::key(marker))
        };
        let missing = reader.missing.clone().unwrap_or_else(|| {
            MISSING.into_iter().filter(|marker| !is_declared(marker)).map(String::from).collect()
        });
        Ok(Self {
            reader,
            builder,
            account: Account::default(),
            missing,
            n_missing: 0,
            is_row_used: false,
            gold: Truth::default(),
            file: PathBuf::new(),
            file_worker: None,
            questions: Questions::default(),
        })
    }

    pub fn begin_file(&mut self, name: &Path, worker: Option<String>) {
        (self.file, self.file_worker) = (name.to_owned(), worker);
    }

    pub fn end_file(&mut self, format: Format) {
        self.account.formats.push(format);
    }

    pub fn file_worker(&self) -> Option<String> {
        self.file_worker.clone()
    }

    pub fn builder(&mut self) -> &mut AnnotationsBuilder {
        &mut self.builder
    }

    pub fn collected(&self) -> &AnnotationsBuilder {
        &self.builder
    }

    pub fn warn(&mut self, warning: Warning) {
        self.builder.warn(warning);
    }

    /// Warns about the file being read.
    pub fn mention(&mut self, problem: impl std::fmt::Display, remedy: Option<&str>) {
        self.warn(notice(&self.file, problem, remedy));
    }

    /// The name of the item in a row of a table that has no column of items.
    pub fn row_item(&mut self, row: usize) -> Result<String> {
        self.builder.items_are_rows = true;
        // Rows of different files are different items.
        let name = match &self.file_worker {
            Some(file) => format!("{file}:{row}"),
            None => row.to_string(),
        };
        self.check_row_item(&name).map(|()| name)
    }

    pub fn check_row_item(&self, name: &str) -> Result<()> {
        self.reader.earlier.iter().try_for_each(|earlier| earlier.require_new_row(name))
    }

    #[inline]
    pub fn begin_row(&mut self) {
        self.account.n_rows += 1;
        self.is_row_used = false;
    }

    /// Accounts for rows that went straight to the builder.
    pub fn count_rows(&mut self, rows: Passed) {
        self.account.n_rows += rows.n_rows;
        self.account.n_rows_used += rows.n_used;
        self.n_missing += rows.n_markers;
        if rows.n_used < rows.n_rows {
            *self.account.skipped.entry(UNANSWERED).or_default() += rows.n_rows - rows.n_used;
        }
    }

    pub fn skip(&mut self, reason: &'static str) {
        *self.account.skipped.entry(reason).or_default() += 1;
    }

    #[inline]
    pub fn is_missing(&self, label: &str) -> bool {
        let label = columns::trim(label);
        label.is_empty() || self.missing.iter().any(|marker| marker == label)
    }

    /// Counts a cell without a label, and says whether it has one.
    #[inline]
    pub fn has_label(&mut self, label: &str) -> bool {
        let is_missing = self.is_missing(label);
        if is_missing {
            self.n_missing += usize::from(!label.trim().is_empty());
            self.skip(UNANSWERED);
        }
        !is_missing
    }

    /// Whether the spaces around a label are part of it.
    #[inline]
    pub fn keeps_spaces(&self) -> bool {
        self.builder.scheme().merge_spellings == Some(false)
    }

    /// Adds a label that [`has_label`](Self::has_label) has passed.
    #[inline]
    pub fn push(&mut self, item: &str, worker: &str, label: &str) -> Result<()> {
        self.use_row();
        self.builder.push(item, worker, single(label)?)
    }

    pub fn push_count(&mut self, item: &str, label: &str, count: u64) -> Result<()> {
        self.use_row();
        self.builder.push_count(item, single(label)?, count)
    }

    #[inline]
    fn use_row(&mut self) {
        self.account.n_rows_used += usize::from(!std::mem::replace(&mut self.is_row_used, true));
    }

    /// Adds an export's answer, if it is to the question being collected. Without a worker it is
    /// the platform's gold.
    pub fn answer(
        &mut self,
        question: &str,
        item: &str,
        worker: Option<&str>,
        label: &str,
        place: impl FnOnce() -> Place,
    ) {
        if !self.has_label(label) {
            return;
        }
        if !self.questions.selects(question, self.reader.label.as_deref()) {
            self.skip("for other questions");
        } else if self.questions.fault.is_none() {
            let place = || Place { file: Some(self.file.clone()), ..place() };
            let (item, worker) = (item.trim(), worker.map(str::trim));
            let outcome = match worker {
                _ if item.is_empty() => Err(Error::input("the answer has no item")),
                Some("") => Err(Error::input("the answer has no worker")),
                Some(worker) => {
                    single(label).and_then(|label| self.builder.push(item, worker, label))
                }
                None => single(label).and_then(|label| self.builder.push_label(label)),
            };
            match (outcome, worker) {
                (Err(error), _) => self.questions.fault = Some(error.at(place())),
                (Ok(()), None) => self.gold.push(item, label, place()),
                (Ok(()), Some(_)) => {}
            }
            self.use_row();
        }
    }

    pub fn finish(mut self) -> Result<(Annotations, Account)> {
        std::mem::take(&mut self.questions).check(self.reader.label.as_deref())?;
        if self.n_missing > 0 && self.reader.missing.is_none() {
            let cells = text::count(self.n_missing, "cell");
            let problem = format!("took NA, NaN or null in {cells} as no label");
            let warning = Warning::new(WarningKind::UnusedInput, problem);
            self.warn(warning.with_remedy("if it is one, set `missing` to nothing"));
        }
        if self.account.n_rows_used == 0
            && self.reader.scheme.classes.is_none()
            && self.reader.earlier.is_none()
        {
            return Err(Error::input(format!("there are no labels: {}", self.account)));
        }
        let mut data = self.builder.build()?;
        if self.gold.iter().any(|(item, _)| data.items().id(item).is_some()) {
            data = data.with_gold(&self.gold)?;
        }
        hints::for_data(&data).into_iter().for_each(|hint| data.warn(hint));
        Ok((data, self.account))
    }
}

/// Lists and objects reach us as JSON text.
#[inline]
fn single(label: &str) -> Result<&str> {
    match label.as_bytes() {
        [b'[' | b'{', b'"' | b'\'' | b'{' | b'[', ..] | [b'[', b'0'..=b'9', .., b',', _, b']'] => {
            Err(Error::input(format!(
                "the answer {} is not a single label, and an item has one class",
                text::quote(label)
            )))
        }
        _ => Ok(label),
    }
}

impl Questions {
    fn selects(&mut self, question: &str, wanted: Option<&str>) -> bool {
        if !self.seen.contains_key(question) {
            // A part of a name will do: `T0` for `500/T0`, or `animal` for `Answer.animal.label`.
            let is_named = |wanted: &str| {
                let parts =
                    |name: &str| format!("/{}/", name.to_lowercase().replace(['.', ':'], "/"));
                parts(question).contains(&parts(wanted.trim()))
            };
            self.seen.insert(question.to_owned(), (0, wanted.is_none_or(is_named)));
        }
        let Some((n_answers, suits)) = self.seen.get_mut(question) else { return false };
        *n_answers += 1;
        *suits && self.chosen.get_or_insert_with(|| question.to_owned()) == question
    }

    fn check(self, wanted: Option<&str>) -> Result<()> {
        let n_suiting = self.seen.values().filter(|(_, suits)| *suits).count();
        if self.seen.is_empty() || n_suiting == 1 {
            return self.fault.map_or(Ok(()), Err);
        }
        let mut listed: Vec<_> =
            self.seen.iter().filter(|(_, (_, suits))| *suits || n_suiting == 0).collect();
        listed.sort_by_key(|&(name, &(n_answers, _))| (std::cmp::Reverse(n_answers), name));
        let list = text::abridge(listed.iter().map(|(name, (n, _))| {
            format!("{} ({})", text::quote(name), text::count(*n, "answer"))
        }));
        Err(match wanted.filter(|_| n_suiting == 0) {
            Some(wanted) => Error::input(format!("there is no question {}", text::quote(wanted)))
                .with_remedy(format!("give `label` one of {list}")),
            None => Error::input("there are several questions")
                .with_remedy(format!("choose one with `label`: {list}")),
        })
    }
}

/// A warning about how a file was read.
pub(super) fn notice(
    file: &Path,
    problem: impl std::fmt::Display,
    remedy: Option<&str>,
) -> Warning {
    let warning = Warning::new(WarningKind::UnusedInput, format!("{}: {problem}", file.display()));
    remedy.into_iter().fold(warning, Warning::with_remedy)
}
