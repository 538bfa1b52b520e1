//! Files that go with the labels: known classes, lists of items, results and known matrices.
//!
//! They get the same recognition as labels do. The reader's settings for columns apply to them too,
//! so use a new reader unless they have the labels' column names.

use std::path::Path;

use super::columns::{self, ITEM, LABEL, Role, TRUTH, WORKER};
use super::table::{Row, Table, has_role};
use super::{Reader, Source, container};
use crate::data::vocabulary::Matcher;
use crate::error::Place;
use crate::numeric::simplex;
use crate::{AnnotationsBuilder, Error, Fit, KnownWorkers, Monitor, Result, Truth, text};

impl Reader {
    /// Reads known classes, from columns such as `item` and `truth`, or from any two.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_truth<'a>(&self, source: impl Into<Source<'a>>) -> Result<Truth> {
        let mut truth = Truth::default();
        self.with_table(source.into(), |table, file| {
            let [item, class] = self.item_and(TRUTH, table)?;
            let is_review = ["confidence", "votes"]
                .iter()
                .all(|name| columns::named(&table.header, name).is_some());
            if is_review && TRUTH.tier(&table.header[class]) != Some(0) {
                return Err(table.blame_header(Error::input(
                    "this list's labels are the model's; put your own in a column named truth",
                )));
            }
            rows(table, |row| {
                if !matches!(row.cell(class), "" | "NA" | "NaN" | "nan") {
                    truth.push(
                        row.name(item, "item")?,
                        row.cell(class),
                        Place { file: Some(file.to_owned()), ..row.place(class) },
                    );
                }
                Ok(())
            })?;
            match truth.iter().len() {
                0 => Err(Error::input("there are no known classes")),
                _ => Ok(()),
            }
        })?;
        Ok(truth)
    }

    /// Reads the names of items: one on each line, or a table's column of them.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_items<'a>(&self, source: impl Into<Source<'a>>) -> Result<Vec<String>> {
        let mut items = Vec::new();
        self.with_table(source.into(), |table, _| {
            let column = match ITEM.find(&table.header, self.item.as_deref(), &[])? {
                Some(column) => column,
                None if table.header.len() == 1 => {
                    table.demote_header();
                    0
                }
                None => return Err(table.blame_header(ITEM.missing(&table.header))),
            };
            rows(table, |row| row.name(column, "item").map(|item| items.push(item.to_owned())))
        })?;
        Ok(items)
    }

    /// Reads a result, to [score](crate::metrics) it: `item` and either a column `p_<class>` for
    /// each class, or `label`. With only `label`, the fit has a [note](Fit::notes) that says so.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all), or if an item occurs twice.
    pub fn read_result<'a>(&self, source: impl Into<Source<'a>>) -> Result<Fit> {
        let mut fit = None;
        self.with_table(source.into(), |table, _| {
            self.result_in(table).map(|found| fit = Some(found))
        })?;
        fit.ok_or_else(|| Error::input("there is no result"))
    }

    /// Reads known confusion matrices: a row for each `worker`, `truth` and `label`, with its `prob`.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_known_workers<'a>(&self, source: impl Into<Source<'a>>) -> Result<KnownWorkers> {
        let mut known = KnownWorkers::new();
        self.with_table(source.into(), |table, _| {
            let find = |name: &str, others: &[&str]| {
                let found = std::iter::once(&name)
                    .chain(others)
                    .find_map(|name| columns::named(&table.header, name));
                let message = format!(
                    "there is no column {name}; known matrices need worker, truth, label and prob"
                );
                found.ok_or_else(|| table.blame_header(Error::input(message)))
            };
            let worker =
                WORKER.find(&table.header, None, &[])?.map_or_else(|| find("worker", &[]), Ok)?;
            let (class, label, share) = (
                find("truth", &["class"])?,
                find("label", &[])?,
                find("prob", &["probability", "p"])?,
            );
            rows(table, |row| {
                let cell = known.push(
                    row.name(worker, "worker")?,
                    row.name(class, "truth")?,
                    row.name(label, "label")?,
                    number(row, share)?,
                );
                cell.map_err(|error| error.at(row.place(share)))
            })
        })?;
        Ok(known)
    }

    fn with_table(
        &self,
        source: Source<'_>,
        mut take: impl FnMut(&mut Table<'_>, &Path) -> Result<()>,
    ) -> Result<()> {
        source.expand()?.into_iter().try_for_each(|source| {
            container::open(source, self, Monitor::default(), &mut |content, file| {
                take(&mut content.into_table(self)?, file.name)
            })
            .map(drop)
        })
    }

    /// The columns of items and of their classes. Where there are just two, one name is enough.
    fn item_and(&self, role: Role, table: &mut Table<'_>) -> Result<[usize; 2]> {
        // Taking a header for data adds one unknown item, which is reported. The reverse loses one.
        if self.header_row.is_none()
            && !table.header.iter().any(|name| has_role(name))
            && self.item.is_none()
        {
            table.demote_header();
        }
        let header = &table.header;
        let find = || {
            let item = ITEM.find(header, self.item.as_deref(), &[])?;
            let class = role.find(header, self.label.as_deref(), item.as_slice())?;
            let is_pair = header.iter().rposition(|name| !name.is_empty()) == Some(1);
            match (item, class) {
                (Some(item), Some(class)) => Ok([item, class]),
                (Some(known @ 0..2), None) if is_pair => Ok([known, 1 - known]),
                (None, Some(known @ 0..2)) if is_pair => Ok([1 - known, known]),
                (None, None) if is_pair => Ok([0, 1]),
                _ => Err(Error::input(format!(
                    "the columns are {}, where item and {} are needed",
                    text::list(header),
                    role.setting
                ))),
            }
        };
        find().map_err(|error| table.blame_header(error))
    }

    fn result_in(&self, table: &mut Table<'_>) -> Result<Fit> {
        let shares: Vec<(usize, String)> = table
            .header
            .iter()
            .enumerate()
            .filter_map(|(column, name)| Some((column, name.strip_prefix("p_")?.to_owned())))
            .collect();
        let mut scheme = self.scheme.clone();
        scheme.merge_spellings.get_or_insert(true);
        let (item, label) = match ITEM.find(&table.header, self.item.as_deref(), &[])? {
            Some(item) if !shares.is_empty() => {
                scheme
                    .classes
                    .get_or_insert_with(|| shares.iter().map(|(_, class)| class.clone()).collect());
                (item, None)
            }
            _ => self.item_and(LABEL, table).map(|[item, label]| (item, Some(label)))?,
        };

        let (mut builder, mut seen, mut given) = (
            AnnotationsBuilder::new(scheme),
            crate::data::interner::Interner::default(),
            Vec::new(),
        );
        rows(table, |row| {
            let name = without_apostrophe(row.name(item, "item")?);
            if seen.strings().len() != seen.intern(name) as usize {
                return Err(Error::input(format!(
                    "the item {} occurs twice; is this a result?",
                    text::quote(name)
                ))
                .at(row.place(item)));
            }
            if let Some(label) = label {
                return builder
                    .push(name, "result", without_apostrophe(row.cell(label)))
                    .map_err(|error| error.at(row.place(label)));
            }
            builder.push_item(name).map_err(|error| error.at(row.place(item)))?;
            let start = given.len();
            shares
                .iter()
                .try_for_each(|&(column, _)| number(row, column).map(|share| given.push(share)))?;
            simplex::validate(&given[start..]).map_err(|error| error.at(row.start()))
        })?;
        let data = builder.build()?;
        if label.is_some() {
            return Fit::builder("result", &data, data.all_vote_shares()?)
                .note("the result has no probabilities")
                .build();
        }
        let classes = Matcher::new(data.classes().iter(), true);
        let position = |(_, class): &(usize, String)| {
            classes.find(class).ok_or_else(|| {
                Error::input(format!(
                    "the result's class {} is not in `classes`",
                    text::quote(class)
                ))
            })
        };
        let positions = shares.iter().map(position).collect::<Result<Vec<_>>>()?;
        let probabilities = data.map_items(|item, row| {
            positions
                .iter()
                .zip(&given[item * positions.len()..])
                .for_each(|(&class, share)| row[class as usize] += share);
        })?;
        Fit::builder("result", &data, probabilities).build()
    }
}

fn rows(table: &mut Table<'_>, mut take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
    let unless_skipped =
        |row: &Row, skipped: Option<_>| skipped.map_or_else(|| take(row), |_| Ok(()));
    table.visit(usize::MAX, unless_skipped).map(drop)
}

fn number(row: &Row, column: usize) -> Result<f64> {
    let cell = row.cell(column);
    cell.replace(',', ".").parse().map_err(|_| {
        Error::input(format!("{} is not a number", text::quote(cell))).at(row.place(column))
    })
}

/// Undoes what keeps a spreadsheet from running text as a formula.
fn without_apostrophe(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']))
        .unwrap_or(cell)
}
