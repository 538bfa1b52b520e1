//! Files that go with the labels: known classes, lists of items, probabilities, results and known
//! matrices.
//!
//! They get the same recognition as labels do. The reader's settings for columns apply to them too,
//! so read them with [`Reader::beside`] unless they have the labels' column names.

use std::path::Path;

use super::item_columns::ItemColumns;
use crate::data::vocabulary::Matcher;
use crate::data::{spelling, weights};
use crate::error::Place;
use crate::io::settings::{Missing, Reader};
use crate::io::stan;
use crate::io::table::{Files, InputTable, Row, Source, Suitability};
use crate::io::terms::columns::{self, ITEM, LABEL, Role, TRUTH, WORKER, has_role};
use crate::models::Init;
use crate::numeric::simplex;
use crate::{
    Annotations, AnnotationsBuilder, Error, Fit, KnownWorkers, Monitor, Probabilities, Result,
    Truth, text,
};

impl Reader {
    /// A reader for the files that go with `data`. It has our encoding and our markers of no label, and
    /// takes every class of `data` as declared, and is [keyed as](Self::keyed_as) its items are. It has none of our settings for columns or layout.
    pub fn beside(&self, data: &Annotations) -> Self {
        let Self { encoding, missing, .. } = self.clone();
        Self { scheme: data.scheme(), encoding, missing, ..Self::default() }
            .keyed_as(data.item_data())
    }

    /// Reads known classes, from columns such as `item` and `truth`, or from any two. A column `sampling_weight` holds
    /// [weights](Truth::from_weighted), where an empty cell is 1.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_truth<'a>(&self, source: impl Into<Source<'a>>) -> Result<Truth> {
        let (mut truth, mut unanswered) = (Truth::default(), Vec::new());
        self.with_table(source.into(), |table, file| {
            let missing = Missing::new(&self.in_memory(table.is_in_memory()), &self.scheme);
            let (mut item, class) = self.item_and(TRUTH, table)?;
            let is_review = ["confidence", "votes"]
                .iter()
                .all(|name| columns::named(&table.header, name).is_some());
            if is_review && TRUTH.tier(&table.header[class]) != Some(0) {
                return Err(table.blame_header(
                    Error::input("this list's labels are the model's")
                        .with_remedy("put your own in a column named truth"),
                ));
            }
            let weights = columns::named(&table.header, weights::COLUMN);
            rows(table, |row| {
                let place = Place { file: Some(file.to_owned()), ..row.place(class) };
                let is_answered = !missing.has(row.cell(class));
                if is_answered {
                    truth.push(&item.name(row)?, row.cell(class), place);
                } else if !item.is_blank(row) {
                    truth.push_unanswered(&item.name(row)?);
                }
                if let Some(column) = weights.filter(|&column| !missing.has(row.cell(column))) {
                    let weight = amount(row, column)?;
                    match is_answered {
                        true => {
                            truth.weigh_last(weight).map_err(|error| error.at(row.place(column)))?
                        }
                        false => unanswered.push(weight),
                    }
                }
                Ok(())
            })?;
            match truth.iter().len() {
                0 => Err(Error::input("there are no known classes")
                    .with_remedy("fill in the true class of each item")),
                _ => Ok(()),
            }
        })?;
        truth.stand_in_for(&unanswered);
        Ok(truth)
    }

    /// Reads what each worker's label costs, from the columns `worker` and `cost` or `price`, or from any two.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_costs<'a>(&self, source: impl Into<Source<'a>>) -> Result<Vec<(String, f64)>> {
        let mut costs = Vec::new();
        self.with_table(source.into(), |table, _| {
            let cost =
                ["cost", "price"].iter().find_map(|name| columns::named(&table.header, name));
            let (worker, cost) =
                match (WORKER.find(&table.header, None, &[])?, cost, table.header.len()) {
                    (Some(worker), Some(cost), _) => (worker, cost),
                    (_, Some(cost), 2) => (1 - cost, cost),
                    (worker, None, 2) => (worker.unwrap_or(0), 1 - worker.unwrap_or(0)),
                    _ => {
                        return Err(table
                            .blame_header(Error::input("costs need the columns worker and cost")));
                    }
                };
            if spelling::number(table.header[cost].trim_matches(CURRENCIES)).is_some() {
                table.demote_header();
            }
            rows(table, |row| {
                costs.push((row.name(worker, "worker")?.to_owned(), amount(row, cost)?));
                Ok(())
            })
        })?;
        Ok(costs)
    }

    /// Reads the names of items: one on each line, or a table's column of them.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_items<'a>(&self, source: impl Into<Source<'a>>) -> Result<Vec<String>> {
        let mut items = Vec::new();
        self.with_table(source.into(), |table, _| {
            let mut item = match ItemColumns::find(self, table)? {
                Some(item) => item,
                None if table.header.len() == 1 => {
                    table.demote_header();
                    0.into()
                }
                None => return Err(table.blame_header(ITEM.missing(&table.header))),
            };
            rows(table, |row| item.name(row).map(|name| items.push(name.into_owned())))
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

    /// Reads a classifier's output for the classes of `data`: `item`, and a column `p_<class>` or
    /// `<class>` for each class.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all) and [`Probabilities::push`].
    pub fn read_probabilities<'a>(
        &self,
        source: impl Into<Source<'a>>,
        data: &Annotations,
    ) -> Result<Probabilities> {
        let mut found: Option<(Vec<String>, Probabilities)> = None;
        self.with_table(source.into(), |table, file| {
            let mut item = ItemColumns::find(self, table)?.ok_or_else(|| {
                let problem = format!(
                    "none of the columns ({}) is recognised as the item",
                    text::list(&table.header)
                );
                table.blame_header(Error::input(problem).with_remedy("call that column item"))
            })?;
            let (columns, classes): (Vec<_>, Vec<_>) =
                class_columns(table, item.columns(), data)?.into_iter().unzip();
            let (first, probabilities) =
                found.get_or_insert_with(|| (classes.clone(), Probabilities::new(&classes)));
            if *first != classes {
                return Err(
                    table.blame_header(Error::input("the classes differ from the first file's"))
                );
            }
            probabilities.file.get_or_insert_with(|| file.to_owned());
            // A misspelled class shows as rows that do not sum to 1.
            let others = table.header.iter().enumerate().filter(|(column, _)| {
                !item.columns().contains(column) && !columns.contains(column)
            });
            let others = text::list(others.map(|(_, name)| name));
            let explain = |error: Error| match others.is_empty() {
                true => error,
                false => error.within(format_args!("leaving out {others}, which is no class")),
            };
            rows(table, |row| {
                let shares = columns
                    .iter()
                    .map(|&column| number(row, column))
                    .collect::<Result<Vec<_>>>()?;
                let name = item.name(row)?;
                probabilities.push(&name, &shares).map_err(|error| explain(error).at(row.start()))
            })
        })?;
        found
            .map(|(_, probabilities)| probabilities)
            .ok_or_else(|| Error::input("there are no probabilities"))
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

    /// Reads where fitting `data` should start: CmdStan output, whose workers are in the sorted
    /// order of their names, or a class for each item.
    ///
    /// # Errors
    /// As [`read_truth`](Self::read_truth) and [`Stan::last_draw`](crate::io::Stan::last_draw).
    pub fn read_init(&self, path: impl AsRef<Path>, data: &Annotations) -> Result<Init> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| Error::from(error).in_file(path))?;
        if !stan::is_output(&bytes) {
            return self.read_truth(Source::stream(path, &bytes[..])).map(Init::classes);
        }
        let start = stan::start_for(&String::from_utf8_lossy(&bytes), data);
        start.map(Init::parameters).map_err(|error| error.in_file(path))
    }

    pub(in crate::io) fn with_table(
        &self,
        source: Source<'_>,
        mut take: impl FnMut(&mut InputTable<'_>, &Path) -> Result<()>,
    ) -> Result<()> {
        let judge = |table: &InputTable<'_>, _: &str| match table
            .header
            .iter()
            .any(|name| has_role(name))
        {
            true => Suitability::Whole,
            false => Suitability::None,
        };
        let mut files = Files::new([source], Monitor::default())?;
        files
            .for_each(self, &judge, &mut |content, file| {
                take(&mut content.into_table(self)?, file.name)
            })
            .map(drop)
    }

    /// The columns of items and of their classes. Where there are just two, one name is enough.
    pub(super) fn item_and(
        &self,
        role: Role,
        table: &mut InputTable<'_>,
    ) -> Result<(ItemColumns, usize)> {
        // Taking a header for data adds one unknown item, which is reported. The reverse loses one.
        if self.header_row.is_none()
            && !table.header.iter().any(|name| has_role(name))
            && self.item.is_none()
            && ItemColumns::as_in_the_labels(&self.known_items, table).is_none()
        {
            table.demote_header();
        }
        let header = &table.header;
        let find = || {
            let index = table.index().filter(|_| header.len() == 2);
            let item = ItemColumns::find(self, table)?.or(index.map(ItemColumns::from));
            let taken = item.as_ref().map_or(&[][..], ItemColumns::columns);
            let class = role.find(header, self.label.as_deref(), taken)?;
            let n_named =
                header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
            let is_free = |column: &usize| !taken.contains(column) && Some(*column) != class;
            let free: Vec<usize> = (0..n_named).filter(is_free).collect();
            match (item, class, &free[..]) {
                (Some(item), Some(class), _) | (Some(item), None, &[class]) => Ok((item, class)),
                (None, Some(class), &[item]) | (None, None, &[item, class]) => {
                    Ok((item.into(), class))
                }
                _ => Err(Error::input(format!(
                    "the columns are {}, where item and {} are needed",
                    text::list(header),
                    role.setting
                ))),
            }
        };
        find().map_err(|error| table.blame_header(error))
    }

    fn result_in(&self, table: &mut InputTable<'_>) -> Result<Fit> {
        let shares = share_columns(table);
        let mut scheme = self.scheme.clone();
        scheme.merge_spellings.get_or_insert(true);
        let (mut item, label) = match ItemColumns::find(self, table)? {
            Some(item) if !shares.is_empty() => {
                scheme
                    .classes
                    .get_or_insert_with(|| shares.iter().map(|(_, class)| class.clone()).collect());
                (item, None)
            }
            _ => self.item_and(LABEL, table).map(|(item, label)| (item, Some(label)))?,
        };

        let (mut builder, mut seen, mut given) =
            (AnnotationsBuilder::new(scheme), crate::intern::Interner::default(), Vec::new());
        let first = item.columns()[0];
        match item.columns() {
            [_] => builder.item_data.set_key(self.known_items.key_columns()),
            _ => builder.item_data.set_key(item.key_names()),
        }
        rows(table, |row| {
            let name = &*item.name(row)?;
            if seen.strings().len() != seen.intern(name) as usize {
                return Err(Error::input(format!("the item {} occurs twice", text::quote(name)))
                    .with_remedy("is this a result?")
                    .at(row.place(first)));
            }
            if let Some(label) = label {
                return builder
                    .push(name, "result", row.cell(label))
                    .map_err(|error| error.at(row.place(label)));
            }
            builder.push_item(name).map_err(|error| error.at(row.place(first)))?;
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

/// The columns named `p_<class>`, with their classes.
pub fn share_columns(table: &InputTable<'_>) -> Vec<(usize, String)> {
    let names = table.header.iter().enumerate();
    names.filter_map(|(column, name)| Some((column, name.strip_prefix("p_")?.to_owned()))).collect()
}

/// The columns named `p_<class>`, or else those named after a class of `data`.
fn class_columns(
    table: &InputTable<'_>,
    item: &[usize],
    data: &Annotations,
) -> Result<Vec<(usize, String)>> {
    let classes = Matcher::new(data.classes().iter(), data.catalog.merge_spellings);
    let is_class =
        |(column, name): &(usize, String)| !item.contains(column) && classes.find(name).is_some();
    let plain: Vec<_> = table.header.iter().cloned().enumerate().filter(is_class).collect();
    let prefixed = share_columns(table);
    let columns = if prefixed.len() > plain.len() { prefixed } else { plain };
    if columns.is_empty() {
        return Err(table.blame_header(Error::input(format!(
            "the columns are {}, where one is needed for each class: {}",
            text::list(&table.header),
            text::list(data.classes().iter())
        ))));
    }
    Ok(columns)
}

pub fn rows(table: &mut InputTable<'_>, mut take: impl FnMut(&Row) -> Result<()>) -> Result<()> {
    let unless_skipped =
        |row: &Row, skipped: Option<_>| skipped.map_or_else(|| take(row), |_| Ok(()));
    table.visit(usize::MAX, unless_skipped).map(drop)
}

pub fn number(row: &Row, column: usize) -> Result<f64> {
    let cell = row.cell(column);
    cell.replace(',', ".").parse().map_err(|_| {
        Error::input(format!("{} is not a number", text::quote(cell))).at(row.place(column))
    })
}

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', ' '];

/// A number that may be in the thousands, or have the sign of a currency.
fn amount(row: &Row, column: usize) -> Result<f64> {
    let cell = row.cell(column).trim_matches(CURRENCIES);
    let problem = match (cell.split_once(','), cell.replace(',', ".").parse()) {
        (Some((whole, rest)), Ok(_))
            if rest.len() == 3 && (1..=3).contains(&whole.len()) && whole != "0" =>
        {
            "may have a decimal comma, or one for thousands"
        }
        (_, Ok(number)) => return Ok(number),
        _ => "is not a number",
    };
    Err(Error::input(format!("{} {problem}", text::quote(row.cell(column))))
        .with_remedy("write it as 1200 or 1.2")
        .at(row.place(column)))
}
