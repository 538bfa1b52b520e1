//! The items' own columns, which follow those of a result.

use super::{Cell, ColumnType, Records};
use crate::ItemData;
use crate::data::item_data::JOINT;
use crate::data::weights;

impl<'a> Records<'a> {
    /// Adds the parts of an item's name, and the columns that are kept, to a table that has a column `item`.
    pub(super) fn with_item_columns(self, data: &'a ItemData) -> Self {
        self.with_item_columns_from(vec![data])
    }

    /// The same for a checker, who must not see an earlier result that is among them.
    pub(super) fn with_blind_item_columns(self, data: &'a ItemData) -> Self {
        let has_result =
            ["label", "confidence"].iter().all(|name| data.columns().any(|column| column == *name));
        let is_of_result = |name: &str| {
            name.starts_with("p_") || ["label", "confidence", "tied", "expected"].contains(&name)
        };
        self.with_some_item_columns(vec![data], |name| !(has_result && is_of_result(name)))
    }

    /// The same, where each source has the same columns for some of the items.
    pub(super) fn with_item_columns_from(self, sources: Vec<&'a ItemData>) -> Self {
        self.with_some_item_columns(sources, |_| true)
    }

    fn with_some_item_columns(
        self,
        sources: Vec<&'a ItemData>,
        is_shown: impl Fn(&str) -> bool,
    ) -> Self {
        let Some(&data) = sources.first() else { return self };
        let mut added = Vec::from_iter(data.key_columns());
        let n_parts = added.len();
        added.extend(
            data.kept_columns()
                .filter(|kept| is_shown(kept) && data.key_columns().all(|key| key != *kept)),
        );
        if added.is_empty() {
            return self;
        }
        let item = self.columns().iter().position(|column| column == "item");
        let item = item.expect("the table has a column of items");

        let mut columns = self.columns().to_vec();
        for name in &added {
            let mut name = (*name).to_owned();
            // A reader would take these for the probability of a class, or for the weights of a sample.
            while columns.contains(&name) || name.starts_with("p_") || name == weights::COLUMN {
                name.insert_str(0, "item_");
            }
            columns.push(name);
        }
        let types = self.types().into_iter().chain([ColumnType::Text]);
        Self::new(columns, self.n_rows(), move |index, row| {
            self.fill_row(index, row);
            let Cell::Text(name) = row[item].clone() else { return };
            for (position, column) in added.iter().enumerate() {
                row.push(match sources.iter().find_map(|data| data.get(&name, column)) {
                    // An item that has no label yet is known only by its joined name.
                    None if position < n_parts => {
                        name.split(JOINT).nth(position).map(String::from).into()
                    }
                    value => value.into(),
                });
            }
        })
        .with_types(types)
    }
}
