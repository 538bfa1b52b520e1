//! Reads a table about the items.

use super::files::rows;
use super::item_columns::ItemColumns;
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Source};
use crate::io::terms::columns::ITEM;
use crate::io::terms::{names, words};
use crate::{Error, ItemData, Result, text};

impl Reader {
    /// Reads the items' own data: a table with a column of items, and any others.
    ///
    /// The items are in a column `item`, or in the columns that the labels [had for them](Self::keyed_as), or
    /// else in the first that is named like an identifier.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all), or if there is no item, or one is given twice with different cells.
    pub fn read_item_data<'a>(&self, source: impl Into<Source<'a>>) -> Result<ItemData> {
        let mut data = ItemData::new();
        self.with_table(source.into(), |table, _| self.take_item_data(table, &mut data))?;
        Ok(data)
    }

    fn take_item_data(&self, table: &mut InputTable<'_>, data: &mut ItemData) -> Result<()> {
        if table.is_unnamed {
            let error = Error::input("the item data has no header to name its columns");
            return Err(table.blame_header(error));
        }
        let told = ItemColumns::told(self, table).map_err(|error| table.blame_header(error))?;
        let guessed = || item_column(&table.header).or(table.index()).map(ItemColumns::from);
        let Some(mut item) = told.or_else(guessed) else {
            let columns = text::list(&table.header);
            let error =
                Error::input(format!("none of the columns ({columns}) is recognised as the item"));
            return Err(table.blame_header(error.with_remedy("call that column item")));
        };
        let is_keyed = item.columns().len() > 1;
        if is_keyed {
            data.set_key(item.key_names());
        }
        let mut others: Vec<(usize, String)> = table.header.iter().cloned().enumerate().collect();
        others.retain(|(column, name)| {
            // A column `item` beside the key holds the joined name, as in a result.
            let is_name = item.columns().contains(column) || name == ITEM.setting;
            !is_name && !names::is_index(name)
        });
        others.iter().for_each(|(_, name)| data.add_column(name));

        rows(table, |row| {
            let name = item.name(row)?;
            data.add_item(&name);
            if is_keyed {
                let parts = item.columns().iter().map(|&column| row.cell(column));
                data.insert_key(&name, parts).map_err(|error| error.at(row.start()))?;
            }
            others.iter().try_for_each(|(column, heading)| {
                let inserted = data.insert(&name, heading, row.cell(*column));
                inserted.map_err(|error| error.at(row.place(*column)))
            })
        })?;
        if data.items().next().is_none() {
            return Err(Error::input("the item data has no rows"));
        }
        table.late_column().map_or(Ok(()), Err)
    }
}

/// Many columns about items are named like one, such as `question` and `text`, so their order decides.
fn item_column(header: &[String]) -> Option<usize> {
    let is_identifier = |name: &String| {
        names::is_identifier(name)
            || (ITEM.tier(name).is_some() && !words::has_word(name, "text prompt sentence input"))
    };
    (header.iter().position(|name| ITEM.tier(name) == Some(0)))
        .or_else(|| header.iter().position(is_identifier))
}
