//! The items' own data, as every kind of saved file holds it.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::intern::Strings;
use crate::{Error, ItemData, Result};

#[derive(Serialize, Deserialize)]
#[serde(rename = "ItemData")]
struct SavedItemData {
    items: Strings,
    columns: Strings,
    key_columns: Vec<String>,
    kept_columns: Vec<String>,
    item_column: Option<String>,
    /// For each column, a cell for each item.
    cells: Vec<Strings>,
}

impl SavedItemData {
    fn restore(self) -> Result<ItemData> {
        let mut data = ItemData::new();
        self.items.iter().for_each(|item| data.add_item(item));
        self.columns.iter().for_each(|column| data.add_column(column));
        data.set_key(&self.key_columns);
        let mut data = data.keep(&self.kept_columns);
        data.name_item_column(self.item_column.as_deref());
        let is_sound = data.items().count() == self.items.len()
            && data.columns().eq(self.columns.iter())
            && self.cells.len() == self.columns.len()
            && self.cells.iter().all(|cells| cells.len() == self.items.len());
        if !is_sound {
            return Err(Error::input(
                "the item data does not have one cell for each item and column",
            ));
        }
        for (column, cells) in self.columns.iter().zip(&self.cells) {
            for (item, cell) in self.items.iter().zip(cells.iter()) {
                data.insert(item, column, cell)?;
            }
        }
        Ok(data)
    }
}

/// The names of the items, of the columns, of those of the key and of those that are kept, and each column's cells.
impl Serialize for ItemData {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = SavedItemData {
            items: self.items().collect(),
            columns: self.columns().collect(),
            key_columns: self.key_columns().map(String::from).collect(),
            kept_columns: self.kept_columns().map(String::from).collect(),
            item_column: self.item_column().map(String::from),
            cells: self.columns().map(|column| self.cells(column).collect()).collect(),
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ItemData {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SavedItemData::deserialize(deserializer)?.restore().map_err(D::Error::custom)
    }
}
