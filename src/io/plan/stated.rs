//! The columns in which a row's worker says how sure they are.

use super::clues::Clues;
use crate::Result;
use crate::data::spelling;
use crate::io::settings::Answers;
use crate::io::table::Row;
use crate::io::terms::{columns, stated};
use crate::numeric::simplex;

#[derive(Clone, Default)]
pub struct Stated {
    pub confidence: Option<usize>,
    /// That column's name.
    pub name: String,
    /// The column of each class's probability.
    pub shares: Vec<(usize, String)>,
}

impl Stated {
    /// Among the columns that are not `taken`, for a table whose labels are in the column `label`.
    pub fn find(
        clues: Clues<'_>,
        label: Option<usize>,
        taken: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let reader = clues.reader;
        if reader.answers != Answers::Single {
            return Ok(Self::default());
        } else if let Some(given) = &reader.confidence {
            let column = columns::position(clues.header(), given, "confidence")?;
            return Ok(Self {
                confidence: Some(column),
                name: clues.name(column).to_owned(),
                shares: Vec::new(),
            });
        }
        let free = || clues.columns().filter(|&column| !taken(column));
        // A column of sentences is a remark, while a stray cell among numbers is a fault.
        let is_stated = |&column: &usize| {
            let cells = clues
                .table
                .column(column)
                .filter(|cell| !stated::is_blank(cell) && cell.parse::<f64>().is_err());
            2 * cells.filter(|cell| stated::confidence(cell).is_none()).count()
                <= clues.table.column(column).count()
        };
        let as_earlier = reader
            .earlier_confidence()
            .and_then(|name| columns::position(clues.header(), name, "confidence").ok());
        let by_name =
            || free().filter(|&column| stated::is_confidence(clues.name(column))).find(is_stated);
        let confidence = as_earlier.filter(|&column| !taken(column)).or_else(by_name);

        let sampled = label.into_iter().flat_map(|label| clues.cells(label));
        let mut labels = Vec::from_iter(reader.scheme.declared().chain(sampled));
        let mut seen = foldhash::HashSet::default();
        labels.retain(|&label| seen.insert(label));
        let keys: foldhash::HashMap<String, &str> =
            labels.iter().rev().map(|&label| (spelling::key(label), label)).collect();
        let spelt = |class: &str| {
            [class, &class.replace('_', " "), &class.replace('_', "-")]
                .iter()
                .find_map(|it| keys.get(&spelling::key(it)).copied())
        };
        let mut named = Vec::from_iter(
            free().filter_map(|column| Some((column, stated::class_of(clues.name(column))?))),
        );
        // `p_value` is a test's, unless that is a label.
        named.retain(|(_, class)| {
            !matches!(&*class.to_lowercase(), "value" | "val") || spelt(class).is_some()
        });
        // A table may have each probability and its logarithm too.
        let prefix = |&(column, class): &(usize, &str)| {
            &clues.name(column)[..clues.name(column).len() - class.len()]
        };
        let first = named.iter().find(|(_, class)| label.is_none() || spelt(class).is_some());
        let alike = named.iter().filter(|it| Some(prefix(it)) == first.map(prefix));
        let mut shares = Vec::from_iter(
            alike.map(|&(column, class)| (column, spelt(class).unwrap_or(class).to_owned())),
        );
        if shares.len() < 2 {
            shares.clear();
        }
        Ok(Self {
            confidence,
            name: confidence.map(|it| clues.name(it).to_owned()).unwrap_or_default(),
            shares,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.confidence.is_none() && self.shares.is_empty()
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.shares.iter().map(|&(column, _)| column).chain(self.confidence)
    }

    /// Sets `probabilities` to a row's distribution, and returns whether it has one.
    pub fn distribution(&self, row: &Row, probabilities: &mut Vec<f64>) -> Result<bool> {
        probabilities.clear();
        for &(column, _) in &self.shares {
            probabilities.push(
                stated::share(row.cell(column)).map_err(|error| error.at(row.place(column)))?,
            );
        }
        stated::distribution(probabilities).map_err(|error| error.at(row.place(self.shares[0].0)))
    }

    /// The first of the classes to which a row gives the highest probability; empty if it has no distribution.
    pub fn likeliest(&self, row: &Row) -> Result<&str> {
        let mut probabilities = Vec::new();
        Ok(match self.distribution(row, &mut probabilities)? {
            true => &self.shares[simplex::winner(&probabilities)].1,
            false => "",
        })
    }
}
