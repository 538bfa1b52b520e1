//! The cells of a table of labels that become the items' own data.

use crate::io::plan::Key;
use crate::io::settings::Reader;
#[cfg(feature = "json")]
use crate::io::table::Json;
use crate::io::table::kept::KeptColumn;
use crate::io::table::{InputTable, Row};
use crate::io::terms::columns::ITEM;
use crate::{Error, ItemData, Result};

/// Gathers item data from the rows of all the files of a read.
pub struct Keeper {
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
                let value = owners.into_iter().find_map(|it| it.field(name));
                if let Some(value) = value {
                    self.data.insert(&item, name, &value).map_err(advised)?;
                }
            }
        }
        Ok(())
    }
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
