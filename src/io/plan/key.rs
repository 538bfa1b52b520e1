//! The column or columns that name a row's item.

use std::borrow::Cow;

use foldhash::HashSet;

use super::clues::Clues;
use crate::data::item_data::JOINT;
use crate::data::spelling;
use crate::io::table::{InputTable, Row};
use crate::io::terms::columns::{self, ITEM, LABEL, WORKER};
use crate::io::terms::{names, words};
use crate::{ItemData, Result};

/// No more columns than this are tried as parts of a name.
const MAX_PARTS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Key(pub Vec<usize>);

impl From<usize> for Key {
    fn from(column: usize) -> Self {
        Self(vec![column])
    }
}

impl Key {
    /// The columns that are given, or named as the items'. Where names leave a doubt, or the best-named
    /// column has one worker label an item again and again, the values decide.
    pub fn find(
        clues: Clues<'_>,
        worker: Option<usize>,
        label: Option<usize>,
    ) -> Result<Option<Self>> {
        if let Some(list) = &clues.reader.item {
            return clues.listed(list, ITEM.setting).map(|columns| Some(Self(columns)));
        }
        let taken: Vec<usize> = worker
            .into_iter()
            .chain(label)
            .chain(clues.reader.only.as_ref().map(|only| only.0))
            .collect();
        let free = || clues.all_columns().filter(|column| !taken.contains(column));
        let is_identifier = |name: &str| {
            names::is_identifier(name)
                && WORKER.mention(name).is_none()
                && LABEL.mention(name).is_none()
        };
        let mut candidates: Vec<usize> = free()
            .filter(|&column| {
                ITEM.tier(clues.name(column)).is_some() || is_identifier(clues.name(column))
            })
            .collect();
        candidates.sort_by_key(|&column| ITEM.tier(clues.name(column)).unwrap_or(usize::MAX));
        candidates.truncate(MAX_PARTS);

        let named = ITEM.find(clues.header(), None, &taken);
        // Without a column of workers, a table with a row for each label repeats its items by design.
        let can_tell = worker.is_some() || label.is_none() || clues.author.is_some();
        let settles = |key: &Self| {
            can_tell
                && key.n_distinct(clues, worker) == Self::n_rows(clues)
                && key.has_overlap(clues, worker)
        };
        let single = || candidates.iter().map(|&column| Self::from(column)).find(settles);
        let joint = || Self::shortest(&candidates, settles);
        Ok(match named {
            Ok(Some(best)) => {
                let recurs =
                    4 * Self::from(best).n_distinct(clues, worker) < 3 * Self::n_rows(clues);
                let is_doubtful = recurs && words::key(clues.name(best)) != ITEM.setting;
                is_doubtful.then(|| single().or_else(joint)).flatten().or(Some(best.into()))
            }
            Ok(None) if candidates.len() == 1 => Some(candidates[0].into()),
            Ok(None) => single().or_else(joint),
            Err(error) => Some(single().or_else(joint).ok_or(error)?),
        })
    }

    /// The first of the other columns that together tell a worker's rows apart.
    pub fn of_the_rest(clues: Clues<'_>, worker: usize, label: usize) -> Option<Self> {
        let is_free = |&column: &usize| {
            let name = clues.name(column);
            ![worker, label].contains(&column)
                && !names::is_beside_votes(name)
                && !names::hints_at_no_vote(name)
        };
        let mut candidates: Vec<usize> = clues.all_columns().filter(is_free).collect();
        candidates.sort_by_key(|&column| clues.table.is_kept(column));
        candidates.truncate(MAX_PARTS);
        Self::shortest(&candidates, |key| {
            key.n_distinct(clues, Some(worker)) == Self::n_rows(clues)
                && key.has_overlap(clues, Some(worker))
        })
    }

    /// The columns that are named as the key of `known`, if it has one and the table has them all.
    pub fn like(known: &ItemData, table: &InputTable<'_>) -> Option<Self> {
        if !known.has_key() || table.is_unnamed {
            return None;
        }
        known
            .key_columns()
            .map(|name| columns::named(&table.header, name))
            .collect::<Option<_>>()
            .map(Self)
    }

    /// Takes the order of the key of `known`, if that has the same columns.
    pub fn arrange(&mut self, header: &[String], known: &ItemData) {
        let theirs = known.key_columns().filter_map(|name| columns::named(header, name));
        let theirs: Vec<usize> = theirs.collect();
        if theirs.len() == self.0.len() && self.0.iter().all(|column| theirs.contains(column)) {
            self.0 = theirs;
        }
    }

    /// What its columns are called in the item data. One without a name of its own goes by its position.
    pub fn names(&self, header: &[String]) -> Vec<String> {
        let name = |&column: &usize| match &header[column] {
            name if name.is_empty() || header[..column].contains(name) => (column + 1).to_string(),
            name => name.clone(),
        };
        self.0.iter().map(name).collect()
    }

    fn shortest(candidates: &[usize], settles: impl Fn(&Self) -> bool) -> Option<Self> {
        let mut key =
            (1..=candidates.len()).map(|len| Self(candidates[..len].to_vec())).find(settles)?;
        key.0.sort_unstable();
        Some(key)
    }

    /// Whether it is a pair that also occurs the other way round, which may or may not be the same item.
    pub fn is_reversed(&self, clues: Clues<'_>) -> bool {
        let [first, second] = self.0[..] else { return false };
        let pairs: HashSet<_> =
            clues.table.sample.iter().map(|row| (row.cell(first), row.cell(second))).collect();
        let is_series = !names::series(clues.header(), &self.0).is_empty();
        is_series && pairs.iter().any(|&(a, b)| a != b && pairs.contains(&(b, a)))
    }

    #[inline]
    pub fn of<'r>(&self, row: &'r Row, what: &str) -> Result<Cow<'r, str>> {
        match self.0[..] {
            [only] => row.name(only, what).map(Cow::from),
            _ => Ok(self
                .0
                .iter()
                .map(|&column| row.name(column, what))
                .collect::<Result<Vec<_>>>()?
                .join(JOINT)
                .into()),
        }
    }

    pub fn is_missing_in(&self, row: &Row) -> bool {
        self.0.iter().any(|&column| row.cell(column).is_empty())
    }

    /// Items that keep recurring mark a table with a row for each label.
    pub fn repeats_often(&self, clues: Clues<'_>) -> bool {
        4 * self.n_distinct(clues, None) < 3 * Self::n_rows(clues)
    }

    fn has_overlap(&self, clues: Clues<'_>, worker: Option<usize>) -> bool {
        worker.is_none_or(|worker| {
            clues.n_values(worker) == 1 || self.n_distinct(clues, None) < Self::n_rows(clues)
        })
    }

    fn n_distinct(&self, clues: Clues<'_>, with: Option<usize>) -> usize {
        let rows = clues.table.sample.iter().filter(|row| row.width() > 0);
        let cells = |row| {
            self.0.iter().chain(&with).map(|&column| Row::cell(row, column)).collect::<Vec<_>>()
        };
        rows.map(cells).collect::<HashSet<_>>().len()
    }

    fn n_rows(clues: Clues<'_>) -> usize {
        clues.table.sample.iter().filter(|row| row.width() > 0).count()
    }
}

/// A data frame's index, or a first column that holds no labels: nearly all its values occur only there.
pub fn row_names(clues: Clues<'_>) -> Option<usize> {
    let table = clues.table;
    if table.is_kept(0) && !clues.is_unique(0) {
        return table.index();
    }
    let values: HashSet<&str> = table.column(0).filter(|cell| !names::is_total(cell)).collect();
    let elsewhere: HashSet<&str> = clues
        .columns()
        .filter(|&column| column > 0 && clues.may_hold_labels(column))
        .flat_map(|column| table.column(column))
        .collect();
    let has_own_values =
        !clues.table.sample.is_empty() && 2 * values.difference(&elsewhere).count() > values.len();
    let counts_rows = values.iter().all(|cell| spelling::number(cell).is_some())
        && values.len() == table.column(0).filter(|cell| !names::is_total(cell)).count()
        && values.len() > elsewhere.len();
    let is_voter = || {
        names::series(clues.header(), &Vec::from_iter(clues.columns()))
            .first()
            .is_some_and(|series| series.columns[0] == 0 && !series.stem.is_empty())
    };
    table.index().or_else(|| {
        ((has_own_values && !(is_voter() && clues.repeats_often(0))) || counts_rows).then_some(0)
    })
}
