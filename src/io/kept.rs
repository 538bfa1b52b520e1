//! The cells of a table of labels that become the items' own data.

use super::Reader;
use super::columns::{self, ITEM, LABEL, WORKER};
#[cfg(feature = "json")]
use super::container::json::Json;
use super::layout::Key;
use super::table::{InputTable, Row};
use crate::{Error, ItemData, Result};

/// A column to keep: its position in the table, and its name in the item data.
pub(super) type KeptColumn = (usize, String);

/// The columns of a table that the reader is told to keep, or that the earlier data has.
pub(super) fn columns_in(header: &[String], reader: &Reader) -> Vec<KeptColumn> {
    let find = |name: &str| Some((position(header, name)?, name.to_owned()));
    let mut kept: Vec<KeptColumn> = reader.keep.iter().filter_map(|name| find(name)).collect();
    let inherited: Vec<KeptColumn> = reader.known_items.columns().filter_map(find).collect();
    if !inherited.is_empty() {
        let answers = answer_columns(header, reader, &inherited);
        kept.extend(inherited.into_iter().filter(|(column, _)| !answers.contains(column)));
    }
    kept
}

/// Mechanical Turk and Toloka put a prefix before the names of a task's own fields.
fn position(header: &[String], name: &str) -> Option<usize> {
    let is_input = |column: &String| {
        ["Input.", "INPUT:"].iter().any(|prefix| column.strip_prefix(prefix) == Some(name))
    };
    columns::named(header, name).or_else(|| header.iter().position(is_input))
}

/// The columns that plainly hold the workers or the labels. Item data from a file of its own may
/// have a `label` too, which must not hide that of an update.
fn answer_columns(header: &[String], reader: &Reader, inherited: &[KeptColumn]) -> Vec<usize> {
    let given = [&reader.worker, &reader.label].into_iter().flatten();
    let mut answers: Vec<usize> =
        given.flat_map(|list| columns::listed(header, list, "").unwrap_or_default()).collect();
    let is_worker = |&column: &usize| match WORKER.tier(&header[column]) {
        // A column such as `model` or `source` may well describe the item.
        Some(2) => inherited.iter().all(|&(other, _)| other != column),
        tier => tier.is_some(),
    };
    answers.extend((0..header.len()).filter(is_worker));
    let is_long = !answers.is_empty() || header.len() == 2;
    if is_long && reader.label.is_none() {
        answers.extend(LABEL.find(header, None, &[]).ok().flatten());
    }
    answers
}

/// Gathers item data from the rows of all the files of a read.
pub(super) struct Keeper {
    pub data: ItemData,
    /// Those of the table that is being read.
    columns: Vec<KeptColumn>,
    /// That table's columns that name an item together, if they are as many as the key's.
    key: Vec<usize>,
    /// Whether the rows of an export are to be kept.
    is_listening: bool,
    /// The items that the export's current row has answers to.
    answered: Vec<String>,
}

impl Keeper {
    pub fn new(reader: &Reader) -> Self {
        let mut data = ItemData::new();
        data.set_key(reader.known_items.key_columns());
        Self { data, columns: Vec::new(), key: Vec::new(), is_listening: false, answered: vec![] }
    }

    /// Forgets the last file's columns. A table whose rows are workers has none to keep.
    pub fn begin_file(&mut self) {
        self.columns.clear();
        self.key.clear();
        self.is_listening = false;
    }

    /// Begins a table whose rows each belong to an item, and puts its `key` in the order of the earlier ones.
    pub fn begin_table(&mut self, table: &InputTable<'_>, key: Option<&mut Key>) {
        if let Some(&mut Key(ref columns)) = key
            && let [column] = columns[..]
            && !table.is_unnamed
            && !["", ITEM.setting].contains(&table.header[column].as_str())
        {
            self.data.name_item_column(Some(&table.header[column]));
        }
        if let Some(key) = key.filter(|key| key.0.len() > 1) {
            if !self.data.has_key() {
                self.data.set_key(key.names(&table.header));
            }
            key.arrange(&table.header, &self.data);
            if key.0.len() == self.data.key_columns().count() {
                self.key.clone_from(&key.0);
            }
        }
        self.columns.clone_from(&table.kept);
        self.columns.iter().for_each(|(_, name)| self.data.add_column(name));
    }

    /// Begins an export, whose reader only names the items as it gives their answers.
    pub fn listen(&mut self, is_wanted: bool) {
        self.is_listening = is_wanted;
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        !(self.columns.is_empty() && self.key.is_empty())
    }

    /// Keeps a row that may have no label. One that names no item is left to the reader of labels.
    #[inline]
    pub fn keep_by(&mut self, key: &Key, row: &Row) -> Result<()> {
        if self.is_active()
            && let Ok(item) = key.of(row, "item")
        {
            return self.keep(&item, row);
        }
        Ok(())
    }

    pub fn keep(&mut self, item: &str, row: &Row) -> Result<()> {
        if !self.key.is_empty() {
            let parts = self.key.iter().map(|&column| row.cell(column));
            self.data.insert_key(item, parts).map_err(|error| error.at(row.start()))?;
        }
        for (column, name) in &self.columns {
            let inserted = self.data.insert(item, name, row.cell(*column));
            inserted.map_err(|error| advised(error).at(row.place(*column)))?;
        }
        Ok(())
    }

    pub fn note_answer(&mut self, item: &str) {
        if self.is_listening && !item.is_empty() && self.answered.last().is_none_or(|it| it != item)
        {
            self.answered.push(item.to_owned());
        }
    }

    /// Keeps an export's row for each item that it had answers to.
    #[inline]
    pub fn end_row(&mut self, row: &Row) -> Result<()> {
        if self.answered.is_empty() {
            return Ok(());
        }
        std::mem::take(&mut self.answered).iter().try_for_each(|item| self.keep(item, row))
    }

    /// The same for a record, whose fields are `names`.
    #[cfg(feature = "json")]
    pub fn end_record(&mut self, record: &Json, names: &[&str]) -> Result<()> {
        for item in std::mem::take(&mut self.answered) {
            for name in names {
                // Label Studio's storage holds each annotation with its task inside it.
                let owners = [record.get("task"), record];
                let value = owners.into_iter().find_map(|it| super::platform::field(it, name));
                if let Some(value) = value {
                    self.data.insert(&item, name, &value).map_err(advised)?;
                }
            }
        }
        Ok(())
    }
}

/// The fields to keep of an export's records.
#[cfg(feature = "json")]
pub(super) fn fields(reader: &Reader) -> Vec<&str> {
    let is_no_answer =
        |name: &&str| [WORKER, LABEL].iter().all(|role| role.tier(name).is_none_or(|it| it == 2));
    let mut names: Vec<&str> = reader.keep.iter().map(String::as_str).collect();
    if reader.earlier.is_some() {
        names.extend(reader.known_items.columns().filter(is_no_answer));
    }
    names
}

fn advised(error: Error) -> Error {
    if error.remedy().is_some() {
        return error;
    }
    error.with_remedy(
        "an item's own column must be the same in all its rows; \
         if this one tells items apart, add it to `item`",
    )
}
