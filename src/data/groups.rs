//! The items, sorted into groups by columns of their own data.

use super::{Annotations, spelling};
use crate::intern::Interner;
use crate::{Error, Result, text};

/// Groups in the order of their cells: by value where a column has only numbers, and otherwise by code point.
#[derive(Clone, Debug)]
pub(crate) struct Groups {
    /// Each group's cell in each column.
    pub names: Vec<Vec<String>>,
    /// Each group's items, in order.
    pub items: Vec<Vec<u32>>,
}

impl Groups {
    /// With no column, all the items are one group.
    pub fn new(data: &Annotations, columns: &[String]) -> Result<Self> {
        let mut groups =
            Self { names: vec![Vec::new()], items: vec![(0..data.n_items() as u32).collect()] };
        for column in columns {
            groups = groups.split(data, column)?;
        }
        Ok(groups)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Each item's group.
    pub fn of_items(&self) -> Vec<u32> {
        let mut groups = vec![0; self.items.iter().map(Vec::len).sum()];
        for (group, items) in (0..).zip(&self.items) {
            items.iter().for_each(|&item| groups[item as usize] = group);
        }
        groups
    }

    fn split(self, data: &Annotations, column: &str) -> Result<Self> {
        let (values, places) = sorted_cells(data, column)?;
        let mut groups = Self { names: Vec::new(), items: Vec::new() };
        for (name, mut items) in self.names.into_iter().zip(self.items) {
            items.sort_by_key(|&item| places[item as usize]);
            for alike in items.chunk_by(|&a, &b| places[a as usize] == places[b as usize]) {
                let value = values[places[alike[0] as usize] as usize].clone();
                groups.names.push(name.iter().cloned().chain([value]).collect());
                groups.items.push(alike.to_vec());
            }
        }
        Ok(groups)
    }
}

/// A column's different cells in order, and the place of each item's among them.
fn sorted_cells(data: &Annotations, column: &str) -> Result<(Vec<String>, Vec<u32>)> {
    data.item_data().require_column(column)?;
    let cell = |item| data.item_data().get(item, column);
    let mut values = Interner::default();
    let Some(cells) = data
        .items()
        .iter()
        .map(|item| Some(values.intern(cell(item)?)))
        .collect::<Option<Vec<_>>>()
    else {
        let blank = Vec::from_iter(data.items().iter().filter(|item| cell(item).is_none()));
        let problem = format!(
            "the column {} is empty for {}: {}",
            text::quote(column),
            text::grouped_count(blank.len(), "item"),
            text::list(blank)
        );
        return Err(Error::input(problem).with_remedy("fill it in for every item"));
    };
    let values = Vec::from_iter(values.strings().iter());
    let order = spelling::sorted_order(&values);
    let mut places = vec![0; order.len()];
    (0..).zip(&order).for_each(|(place, &value)| places[value] = place);
    let sorted = order.iter().map(|&value| values[value].to_owned()).collect();
    Ok((sorted, cells.into_iter().map(|value| places[value as usize]).collect()))
}
