//! The ways to read labels: one question with single labels or with sets, or all questions.

use std::io::Read;
use std::path::Path;

use super::{course, pass};
use crate::io::answers::{Account, Revision};
use crate::io::plan::are_too_many;
use crate::io::settings::{Answers, Reader};
use crate::io::table::{Files, Source, Table};
use crate::{Annotations, Error, ErrorKind, Monitor, Result, Ticks, Warning, WarningKind, text};

/// The labels of each question, and why any others were left out.
pub type Questions = (Vec<(String, Annotations)>, Vec<Warning>);

impl Reader {
    /// Reads a file, or the files in a directory.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Annotations> {
        Ok(self.read_all([Source::path(path.as_ref())], Monitor::default())?.0)
    }

    /// Reads a stream, which messages call `name`.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_from(&self, name: impl AsRef<Path>, stream: impl Read) -> Result<Annotations> {
        Ok(self.read_all([Source::stream(name.as_ref(), stream)], Monitor::default())?.0)
    }

    /// Reads a table in memory.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_table(&self, table: &Table) -> Result<Annotations> {
        Ok(self.read_all([table.into()], Monitor::default())?.0)
    }

    /// Reads several sources as one data set, and accounts for their rows.
    ///
    /// Among several, a file without workers is taken as the labels of one, named after it.
    ///
    /// # Errors
    /// If a source cannot be read, is malformed or ambiguous, or passes a limit. The error names
    /// the file, and the line and column or the JSON path.
    pub fn read_all<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        monitor: Monitor<'a>,
    ) -> Result<(Annotations, Account)> {
        course::settle(self, &mut Files::new(sources, monitor)?)
    }

    /// Reads answers that are sets of classes, and accounts for their rows. They follow any `earlier` ones.
    ///
    /// A set may be a list, classes joined by `|`, `;` or `,`, a column for each class, or a row for each tick.
    /// `[]` is an answer with no tick, and so is an empty cell of a long table that has no lists.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all), or if the workers are not named.
    pub fn read_ticks<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        earlier: Option<&Ticks>,
        monitor: Monitor<'a>,
    ) -> Result<(Ticks, Account)> {
        if self.scheme.ordinal {
            return Err(Error::setting("`ordinal` does not go with `multi_label`"));
        }
        let mut reader = Self { answers: Answers::Sets, earlier: None, ..self.clone() };
        if let Some(earlier) = earlier {
            reader = Self { earlier_ticks: Some(earlier.clone()), ..reader.after(&earlier.names) };
        }
        let (data, account) = course::settle_ticks(&reader, &mut Files::new(sources, monitor)?)?;
        let gold = earlier.map(Ticks::named_gold).filter(|gold| !gold.0.is_empty());
        Ok((gold.map(|gold| data.with_gold(&gold)).transpose()?.unwrap_or(data), account))
    }

    /// Reads every question of an export, or of a table with a column or rows for each. One that cannot be
    /// read, such as free text, is left out with a warning.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all), or if no question can be read. The files are read once for each
    /// question, which a stream does not allow.
    pub fn read_questions<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        monitor: Monitor<'a>,
    ) -> Result<Questions> {
        if self.label.is_some() {
            return Err(Error::setting(
                "`label` chooses one question, and `all_questions` reads all",
            ));
        }
        let mut files = Files::new(sources, monitor)?;
        let names = pass::collect(
            &Self { answers: Answers::Questions, ..self.in_memory(files.are_tables()) },
            &Revision::default(),
            &mut files,
        )?
        .into_questions();
        let (mut found, mut faults) = (Vec::new(), Vec::new());
        for (name, column) in names {
            let reader = match column {
                Some(column) => Self { only: Some((column, name.clone())), ..self.clone() },
                None => Self { is_label_exact: true, ..self.clone().label(&name) },
            };
            match course::settle(&reader, &mut files).and_then(|(data, _)| refuse_free_text(data)) {
                Ok(data) => found.push((name, data)),
                Err(error) if error.kind() == ErrorKind::Input => {
                    faults.push(error.within(format_args!("question {}", text::quote(&name))))
                }
                Err(error) => return Err(error),
            }
        }
        if found.is_empty() {
            return Err(faults
                .into_iter()
                .next()
                .unwrap_or_else(|| Error::input("there is no question")));
        }
        let warning = |error: Error| {
            Warning::new(WarningKind::UnusedInput, format!("left out {}", error.problem()))
        };
        Ok((found, faults.into_iter().map(warning).collect()))
    }
}

fn refuse_free_text(data: Annotations) -> Result<Annotations> {
    match are_too_many(data.n_classes(), data.n_labels() as f64) {
        true => Err(Error::input("its answers are free text")),
        false => Ok(data),
    }
}
