//! Reads answers that have several labels, and exports that have several questions.

use super::answer::{self, Joiners};
use super::columns::{self, TRUTH};
use super::course::{self, Files, Revision};
use super::item_columns::ItemColumns;
use super::missing::Missing;
use super::reader::Answers;
use super::side_files::{number, rows, share_columns};
use super::table::InputTable;
use super::{Account, Reader, Source};
use crate::multilabel::SetScores;
use crate::{
    Annotations, Error, ErrorKind, Monitor, Result, Sets, Ticks, Truth, Warning, WarningKind, text,
};

/// The labels of each question, and why any others were left out.
pub type Questions = (Vec<(String, Annotations)>, Vec<Warning>);

impl Reader {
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

    /// Reads known sets of classes, from columns such as `item` and `truth`.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_sets<'a>(&self, source: impl Into<Source<'a>>) -> Result<Sets> {
        let (mut pairs, missing) = (
            Vec::new(),
            Missing::new(&Self { answers: Answers::Sets, ..self.clone() }, &self.scheme),
        );
        self.with_table(source.into(), |table, _| {
            let (mut item, set) = self.item_and(TRUTH, table)?;
            let mut joiners = Joiners::in_cells(
                table.column(set).filter(|cell| self.scheme.declared().all(|class| class != *cell)),
            );
            rows(table, |row| {
                let cell = row.cell(set);
                if !row.is_null(set) && (cell.is_empty() || !missing.has(cell)) {
                    pairs.push((item.name(row)?.into_owned(), joiners.elements(cell)));
                }
                Ok(())
            })
        })?;
        Ok(Sets::from_pairs(pairs))
    }

    /// Scores a result for sets: `item`, `labels`, and perhaps a column `p_<class>` for each class.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all), or if no item has a truth.
    pub fn evaluate_sets<'a>(
        &self,
        result: impl Into<Source<'a>>,
        truth: &Sets,
    ) -> Result<SetScores> {
        let mut found = Vec::new();
        self.with_table(result.into(), |table, _| {
            let named =
                ItemColumns::find(self, table)?.zip(columns::named(&table.header, "labels"));
            let (mut item, set) = named.map_or_else(|| self.item_and(columns::LABEL, table), Ok)?;
            let shares = share_columns(table);
            rows(table, |row| {
                let shares =
                    shares.iter().map(|(column, class)| Ok((class.clone(), number(row, *column)?)));
                found.push((
                    item.name(row)?.into_owned(),
                    answer::elements(row.cell(set), &['|']),
                    shares.collect::<Result<_>>()?,
                ));
                Ok(())
            })
        })?;
        SetScores::of_rows(found, truth)
    }

    /// Reads the names of a table's columns.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_header<'a>(&self, source: impl Into<Source<'a>>) -> Result<Vec<String>> {
        let mut header = Vec::new();
        self.with_table(source.into(), |table, _| {
            header.clone_from(&table.header);
            Ok(())
        })?;
        Ok(header)
    }

    /// Reads each thing's `score`, as text.
    ///
    /// # Errors
    /// As [`read_truth`](Self::read_truth).
    pub fn read_scores<'a>(&self, source: impl Into<Source<'a>>) -> Result<Truth> {
        let mut scores = Vec::new();
        self.with_table(source.into(), |table, _| {
            self.scores_in(table).map(|found| scores.extend(found))
        })?;
        Ok(Truth::from_pairs(scores.into_iter().map(|(score, thing)| (thing, score.to_string()))))
    }

    /// From the column `score`, or else from one that could hold a truth.
    pub(super) fn scores_in(&self, table: &mut InputTable<'_>) -> Result<Vec<(f64, String)>> {
        let label =
            columns::named(&table.header, "score").map(|column| table.header[column].clone());
        let (mut item, score) = Self { label, ..self.clone() }.item_and(TRUTH, table)?;
        let (mut scores, missing) = (Vec::new(), Missing::new(self, &self.scheme));
        rows(table, |row| {
            if !missing.has(row.cell(score)) {
                scores.push((number(row, score)?, item.name(row)?.into_owned()));
            }
            Ok(())
        })?;
        Ok(scores)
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
        let names =
            files.collect(&Self { answers: Answers::Questions, ..self.clone() })?.into_questions();
        let (mut found, mut faults) = (Vec::new(), Vec::new());
        for (name, column) in names {
            let reader = match column {
                Some(column) => Self { only: Some((column, name.clone())), ..self.clone() },
                None => Self {
                    revision: Revision { is_label_exact: true, ..Revision::default() },
                    ..self.clone().label(&name)
                },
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
    const FEW_CLASSES: usize = 7;
    match 2 * data.n_classes() > data.n_labels() && data.n_classes() > FEW_CLASSES {
        true => Err(Error::input("its answers are free text")),
        false => Ok(data),
    }
}
