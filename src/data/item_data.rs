//! What is known of the items apart from their answers, such as their text or their source.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::named;
use crate::intern::Interner;
use crate::{Error, Result, text};

/// What stands between the parts of the name of an item that several columns name.
pub(crate) const JOINT: &str = " | ";
const EMPTY: u32 = u32::MAX;

/// The items' own data: cells of text, by the name of the item and that of the column. No model reads it.
///
/// Clones share their memory until one of them changes.
///
/// ```
/// use crowdlabel::{Annotations, ItemData};
///
/// let mut texts = ItemData::new();
/// texts.insert("img1", "source", "camera")?;
/// let data = Annotations::from_triples([("img1", "ann", "cat")])?.with_item_data(&texts)?;
/// assert_eq!(data.item_data().get("img1", "source"), Some("camera"));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct ItemData(Option<Arc<Table>>);

#[derive(Clone, Default)]
struct Table {
    items: Interner,
    column_names: Interner,
    columns: Vec<Column>,
    /// The columns whose cells, joined in this order, are an item's name.
    key: Vec<u32>,
    /// The columns that results copy.
    kept: Vec<u32>,
    /// What the labels' table called its one column of items, so that other files can be joined on that.
    item_column: Option<String>,
}

/// Each different value is held once, since most columns have few.
#[derive(Clone, Default)]
struct Column {
    values: Interner,
    /// By item, as far as the last that has a value.
    cells: Vec<u32>,
}

impl ItemData {
    /// No item and no column.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether there is neither an item nor a column.
    pub fn is_empty(&self) -> bool {
        self.items().next().is_none() && self.columns().next().is_none()
    }

    /// The columns in order of appearance, with the [key](Self::key_columns) among them.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.table().column_names.strings().iter()
    }

    /// The columns that name an item together, in the order in which its name joins them with ` | `.
    /// There are none if one column names it.
    pub fn key_columns(&self) -> impl Iterator<Item = &str> {
        let table = self.table();
        table.key.iter().map(|&column| table.column_name(column))
    }

    /// Has the [tables](crate::output) with a row for each item copy these columns, after their own and the
    /// key. Joined to other item data, it replaces the columns that were kept there.
    #[must_use]
    pub fn keep(mut self, columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut kept = Vec::new();
        for name in columns {
            let column = self.table_mut().add_column(name.as_ref());
            if !kept.contains(&column) {
                kept.push(column);
            }
        }
        if !kept.is_empty() {
            self.table_mut().kept = kept;
        }
        self
    }

    /// The columns that results [copy](Self::keep).
    pub fn kept_columns(&self) -> impl Iterator<Item = &str> {
        let table = self.table();
        table.kept.iter().map(|&column| table.column_name(column))
    }

    /// The items in order of appearance, whether or not they have labels.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.table().items.strings().iter()
    }

    /// A cell, unless it is empty.
    pub fn get(&self, item: &str, column: &str) -> Option<&str> {
        let table = self.table();
        table.cell(table.items.find(item)?, table.column_names.find(column)?)
    }

    /// Fills a cell. An empty value only adds the item and the column.
    ///
    /// # Errors
    /// If a name is empty, or the cell already holds another value.
    pub fn insert(&mut self, item: &str, column: &str, value: &str) -> Result<()> {
        named("item", item)?;
        named("column", column)?;
        let table = self.table_mut();
        let row = table.items.intern(item);
        let column = table.add_column(column);
        table.fill(row, column, value)
    }

    #[cfg(any(feature = "csv", feature = "serde"))]
    pub(crate) fn add_item(&mut self, item: &str) {
        self.table_mut().items.intern(item);
    }

    #[cfg(any(feature = "csv", feature = "serde"))]
    pub(crate) fn add_column(&mut self, column: &str) {
        self.table_mut().add_column(column);
    }

    pub(crate) fn set_key<S: AsRef<str>>(&mut self, columns: impl IntoIterator<Item = S>) {
        let add = |name: S| self.table_mut().add_column(name.as_ref());
        let key: Vec<u32> = columns.into_iter().map(add).collect();
        if !key.is_empty() {
            self.table_mut().key = key;
        }
    }

    /// Records the parts of an item's name, which are in the order of the key.
    #[cfg(feature = "csv")]
    pub(crate) fn insert_key<'a>(
        &mut self,
        item: &str,
        parts: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let table = self.table_mut();
        let row = table.items.intern(item);
        for (position, part) in parts.enumerate().take(table.key.len()) {
            table.fill(row, table.key[position], part)?;
        }
        Ok(())
    }

    /// Gives their parts to items that came by their joined names, where those split in only one way.
    pub(crate) fn complete_key<'a>(&mut self, items: impl Iterator<Item = &'a str>) {
        let n_parts = self.table().key.len();
        if n_parts == 0 {
            return;
        }
        for item in items {
            let table = self.table();
            let has_parts = |row| table.key.iter().all(|&column| table.cell(row, column).is_some());
            if item.split(JOINT).count() != n_parts || table.items.find(item).is_some_and(has_parts)
            {
                continue;
            }
            let table = self.table_mut();
            let row = table.items.intern(item);
            for (position, part) in item.split(JOINT).enumerate() {
                table.set(row, table.key[position], part);
            }
        }
    }

    #[cfg(any(feature = "csv", feature = "serde"))]
    pub(crate) fn item_column(&self) -> Option<&str> {
        self.table().item_column.as_deref()
    }

    /// The first name stays.
    pub(crate) fn name_item_column(&mut self, name: Option<&str>) {
        if self.table().item_column.is_none() && name.is_some() {
            self.table_mut().item_column = name.map(String::from);
        }
    }

    /// The key and the kept columns, without any item.
    pub(crate) fn outline(&self) -> Self {
        let mut outline = Self::new();
        outline.set_key(self.key_columns());
        outline.keep(self.kept_columns())
    }

    pub(crate) fn require_column(&self, name: &str) -> Result<()> {
        if self.columns().any(|column| column == name) {
            return Ok(());
        }
        let mut problem = format!("{} is no column about the items", text::quote(name));
        if self.columns().next().is_some() {
            problem += &format!(" (there are {})", text::list(self.columns()));
        }
        Err(Error::setting(problem).with_remedy(
            "name a column of the labels' table or of `item_data`, other than that of the items",
        ))
    }

    pub(crate) fn has_key(&self) -> bool {
        !self.table().key.is_empty()
    }

    /// Ours and `later`, whose cells win. The parts of an item's name cannot change.
    pub(crate) fn merged(&self, later: &Self) -> Result<Self> {
        let mut merged = match (self.is_empty(), later.is_empty()) {
            (_, true) => self.clone(),
            (true, false) => later.clone(),
            (false, false) => self.merged_cells(later)?,
        };
        for data in [self, later] {
            merged.name_item_column(data.table().item_column.as_deref());
        }
        Ok(merged)
    }

    fn merged_cells(&self, later: &Self) -> Result<Self> {
        self.require_order_of(later)?;
        let mut merged = self.clone();
        let table = merged.table_mut();
        let theirs = later.table();
        let rows: Vec<u32> = later.items().map(|item| table.items.intern(item)).collect();
        for (name, source) in later.columns().zip(0..) {
            // Two files may call the same parts of a name differently.
            let column = match theirs.key.iter().position(|&part| part == source) {
                Some(position) if theirs.key.len() == table.key.len() => table.key[position],
                _ => table.add_column(name),
            };
            for (&row, their_row) in rows.iter().zip(0..) {
                match theirs.cell(their_row, source) {
                    Some(part) if table.key.contains(&column) => table.fill(row, column, part)?,
                    Some(value) => table.set(row, column, value),
                    None => {}
                }
            }
        }
        if !self.has_key() {
            merged.set_key(later.key_columns());
        }
        merged.complete_key(self.items().chain(later.items()));
        Ok(merged.keep(later.kept_columns()))
    }

    /// As [`merged`](Self::merged), for answers to these items, of which `more` must have at least one.
    pub(super) fn joined<'a>(
        &self,
        more: &Self,
        items: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<Self> {
        let is_described = |item| more.table().items.find(item).is_some();
        if more.items().next().is_some() && !items.clone().any(is_described) {
            let problem = format!(
                "none of the items in the item data ({}) is among the labelled items ({})",
                text::list(more.items().take(3)),
                text::list(items.take(3))
            );
            return Err(Error::input(problem).with_remedy("call the column that names them item"));
        }
        let mut joined = self.merged(more)?;
        joined.complete_key(items);
        Ok(joined)
    }

    /// The same columns in another order would give one item two names.
    fn require_order_of(&self, later: &Self) -> Result<()> {
        let mut ours: Vec<&str> = self.key_columns().collect();
        let mut theirs: Vec<&str> = later.key_columns().collect();
        let is_in_order = ours == theirs;
        ours.sort_unstable();
        theirs.sort_unstable();
        if is_in_order || ours != theirs {
            return Ok(());
        }
        let problem = format!(
            "the items are named by {}, and the later ones by {}",
            text::list(self.key_columns()),
            text::list(later.key_columns())
        );
        Err(Error::input(problem).with_remedy("list the columns in the same order in `item`"))
    }

    fn table(&self) -> &Table {
        static NONE: LazyLock<Table> = LazyLock::new(Table::default);
        self.0.as_deref().unwrap_or_else(|| &NONE)
    }

    fn table_mut(&mut self) -> &mut Table {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    /// Whether a column's name says that it holds the item itself: its text, or the address of its image or recording.
    #[cfg(feature = "report")]
    pub(crate) fn holds_content(column: &str) -> bool {
        const NAMES: &str = "text sentence tokens content passage document title headline abstract body message review post prompt question query response completion \
                             premise hypothesis claim tweet utterance image audio url";
        let mut words = column.split(|character: char| !character.is_alphabetic());
        words
            .rfind(|word| !word.is_empty())
            .is_some_and(|last| NAMES.split(' ').any(|name| name.eq_ignore_ascii_case(last)))
    }

    /// The cells of some columns, none of which is kept in results.
    #[cfg(feature = "tasks")]
    pub(crate) fn only(&self, columns: &[String]) -> Result<Self> {
        let mut data = Self::new();
        for column in columns {
            for (item, cell) in
                self.items().zip(self.cells(column)).filter(|(_, cell)| !cell.is_empty())
            {
                data.insert(item, column, cell)?;
            }
        }
        Ok(data)
    }

    /// A column's cells, one for each item.
    pub(crate) fn cells(&self, column: &str) -> impl Iterator<Item = &str> {
        let table = self.table();
        let column = table.column_names.find(column);
        let rows = 0..table.items.strings().len() as u32;
        rows.map(move |row| column.and_then(|column| table.cell(row, column)).unwrap_or_default())
    }
}

impl Table {
    fn column_name(&self, column: u32) -> &str {
        self.column_names.strings().get(column as usize)
    }

    fn add_column(&mut self, name: &str) -> u32 {
        let column = self.column_names.intern(name);
        self.columns.resize_with(self.column_names.strings().len(), Column::default);
        column
    }

    fn cell(&self, row: u32, column: u32) -> Option<&str> {
        let Column { values, cells } = &self.columns[column as usize];
        match cells.get(row as usize) {
            None | Some(&EMPTY) => None,
            Some(&value) => Some(values.strings().get(value as usize)),
        }
    }

    fn set(&mut self, row: u32, column: u32, value: &str) {
        if value.is_empty() {
            return;
        }
        let Column { values, cells } = &mut self.columns[column as usize];
        cells.resize(cells.len().max(row as usize + 1), EMPTY);
        cells[row as usize] = values.intern(value);
    }

    /// Sets a cell that is empty, and otherwise checks that it agrees.
    fn fill(&mut self, row: u32, column: u32, value: &str) -> Result<()> {
        match self.cell(row, column) {
            None => self.set(row, column, value),
            Some(known) if known == value || value.is_empty() => {}
            Some(known) => return Err(self.conflict(row, column, [known, value])),
        }
        Ok(())
    }

    #[cold]
    fn conflict(&self, row: u32, column: u32, values: [&str; 2]) -> Error {
        let item = text::quote(self.items.strings().get(row as usize));
        let name = text::quote(self.column_name(column));
        let [first, second] = values.map(text::quote);
        if self.key.contains(&column) {
            let problem = format!(
                "two different items would both be called {item}: one has {first} in the column {name}, \
                 and the other {second}"
            );
            return Error::input(problem).with_remedy("take the vertical bar out of those cells");
        }
        Error::input(format!("item {item} has both {first} and {second} in the column {name}"))
    }
}

impl PartialEq for ItemData {
    fn eq(&self, other: &Self) -> bool {
        self.items().eq(other.items())
            && self.columns().eq(other.columns())
            && self.key_columns().eq(other.key_columns())
            && self.kept_columns().eq(other.kept_columns())
            && self.columns().all(|column| self.cells(column).eq(other.cells(column)))
    }
}

impl fmt::Debug for ItemData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ItemData")
            .field("items", &format_args!("[{}]", text::list(self.items())))
            .field("columns", &Vec::from_iter(self.columns()))
            .field("key_columns", &Vec::from_iter(self.key_columns()))
            .finish_non_exhaustive()
    }
}
