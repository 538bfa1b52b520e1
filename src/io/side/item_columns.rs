//! How a file beside the labels names its items: by one column, or by the several that the labels had.

use std::borrow::Cow;

use crate::data::item_data::JOINT;
use crate::io::plan::Key;
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Row};
use crate::io::terms::columns::{self, ITEM};
use crate::{ItemData, Result};

pub struct ItemColumns {
    key: Key,
    /// The parts of the names so far, by which two items with one joined name are noticed.
    known: ItemData,
}

impl From<usize> for ItemColumns {
    fn from(column: usize) -> Self {
        Self { key: column.into(), known: ItemData::new() }
    }
}

impl ItemColumns {
    /// The columns that the reader is given, or else those of the labels' key, or else the best-named one.
    pub fn find(reader: &Reader, table: &InputTable<'_>) -> Result<Option<Self>> {
        match Self::told(reader, table)? {
            None => Ok(ITEM.find(&table.header, None, &[])?.map(Self::from)),
            told => Ok(told),
        }
    }

    /// The same, without a guess from the names.
    pub fn told(reader: &Reader, table: &InputTable<'_>) -> Result<Option<Self>> {
        let mut known = reader.known_items.clone();
        let key = match &reader.item {
            Some(list) => Some(Key(columns::listed(&table.header, list, ITEM.setting)?)),
            None => Self::as_in_the_labels(&known, table),
        };
        let Some(mut key) = key else { return Ok(None) };
        key.arrange(&table.header, &known);
        if key.0.len() > 1 && key.0.len() != known.key_columns().count() {
            known = ItemData::new();
            known.set_key(key.names(&table.header));
        }
        Ok(Some(Self { key, known }))
    }

    /// The columns that named the items in the labels' table, unless this one has a column `item` for one of them.
    pub fn as_in_the_labels(known: &ItemData, table: &InputTable<'_>) -> Option<Key> {
        if known.has_key() || table.is_unnamed {
            return Key::like(known, table);
        }
        let same = columns::named(&table.header, known.item_column()?)?;
        Some(columns::named(&table.header, ITEM.setting).unwrap_or(same).into())
    }

    pub fn columns(&self) -> &[usize] {
        &self.key.0
    }

    /// What the parts of the items' names are called, if there are several columns.
    pub fn key_names(&self) -> impl Iterator<Item = &str> {
        self.known.key_columns()
    }

    pub fn is_blank(&self, row: &Row) -> bool {
        self.key.0.iter().all(|&column| row.cell(column).is_empty())
    }

    pub fn name<'r>(&mut self, row: &'r Row) -> Result<Cow<'r, str>> {
        let name = self.key.of(row, "item")?;
        let n_parts = self.key.0.len();
        if n_parts == 1 || name.matches('|').count() < n_parts {
            return Ok(name);
        } else if let Some(whole) = self.whole_name(row) {
            return Ok(whole.into());
        }
        let parts = self.key.0.iter().map(|&column| row.cell(column));
        self.known.insert_key(&name, parts).map_err(|error| error.at(row.start()))?;
        Ok(name)
    }

    /// Where one part is called `item`, a result has the joined name in that column, beside the other parts.
    fn whole_name<'r>(&self, row: &'r Row) -> Option<&'r str> {
        let position = self.known.key_columns().position(|name| name == ITEM.setting)?;
        let whole = row.cell(self.key.0[position]);
        let parts: Vec<&str> = whole.split(JOINT).collect();
        let agrees =
            |(at, &column): (usize, &usize)| at == position || parts[at] == row.cell(column);
        if parts.len() == self.key.0.len() && self.key.0.iter().enumerate().all(agrees) {
            return Some(whole);
        }
        None
    }
}
