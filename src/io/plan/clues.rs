//! What a plan is made from.

use foldhash::HashSet;

use crate::data::spelling;
use crate::io::settings::{Missing, Reader};
use crate::io::table::{InputTable, Row};
use crate::io::terms::columns::{self, Role};
use crate::{Error, Remedy, Result, Suggestion, text};

/// A column with this few values may hold labels, however short it is.
const FEW_VALUES: usize = 12;

pub struct Peer {
    pub author: String,
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy)]
pub struct Clues<'a> {
    pub reader: &'a Reader,
    pub table: &'a InputTable<'a>,
    pub missing: &'a Missing,
    /// Whose the file is, if it is one of several.
    pub author: Option<&'a str>,
    /// The first rows of some of the other files, once a doubt has called for them.
    pub peers: &'a [Peer],
    /// Whether the spaces around a label are part of it.
    pub keeps_spaces: bool,
}

impl<'a> Clues<'a> {
    pub fn header(self) -> &'a [String] {
        &self.table.header
    }

    pub fn name(self, column: usize) -> &'a str {
        &self.table.header[column]
    }

    /// The columns that may hold votes or workers.
    pub fn columns(self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.all_columns().filter(move |&column| !self.table.is_kept(column))
    }

    /// With those that are kept as item data, which may still name the item.
    pub fn all_columns(self) -> std::ops::Range<usize> {
        0..self.header().len()
    }

    /// The best-named column for a role, among those that are neither `taken` nor kept.
    pub fn find(self, role: Role, taken: &[usize]) -> Result<Option<usize>> {
        let kept = self.table.kept.iter().map(|&(column, _)| column);
        role.find(self.header(), None, &Vec::from_iter(kept.chain(taken.iter().copied())))
    }

    /// The sampled cells that are not missing.
    pub fn cells(self, column: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.table.column(column).filter(move |cell| !self.missing.has(cell))
    }

    pub fn n_values(self, column: usize) -> usize {
        self.cells(column).collect::<HashSet<_>>().len()
    }

    pub fn is_unique(self, column: usize) -> bool {
        self.n_values(column) == self.cells(column).count()
    }

    /// Values that keep recurring mark a table with a row for each label.
    pub fn repeats_often(self, column: usize) -> bool {
        4 * self.n_values(column) < 3 * self.cells(column).count()
    }

    /// Whether a column only describes what `by` names, as an age does a worker: it is the same in all their rows.
    pub fn describes(self, column: usize, by: usize) -> bool {
        const FEWEST_REPEATS: usize = 12;
        self.cells(by).count() >= self.n_values(by) + FEWEST_REPEATS
            && self.n_values(by) > 1
            && self.is_fixed_by(column, by)
    }

    pub fn is_fixed_by(self, column: usize, by: usize) -> bool {
        let pairs = self.table.data_rows().map(|row| (row.cell(by), row.cell(column)));
        HashSet::from_iter(pairs).len() <= self.n_values(by)
    }

    /// Whether it has few enough values, and short enough ones.
    pub fn may_hold_labels(self, column: usize) -> bool {
        const LONGEST: usize = 60;
        let (n_cells, n_values) = (self.cells(column).count(), self.n_values(column));
        let is_prose =
            n_values == n_cells && self.cells(column).any(|cell| cell.split(' ').nth(3).is_some());
        n_cells > 0
            && n_values <= FEW_VALUES.max(n_cells / 4)
            && !is_prose
            && self.cells(column).map(str::len).sum::<usize>() <= LONGEST * n_cells
    }

    /// A stray word among counts must be reported, not turn them all into labels.
    pub fn are_mostly_numbers(self, columns: &[usize]) -> bool {
        let cells = columns.iter().flat_map(|&column| self.cells(column));
        4 * cells.clone().filter(|cell| spelling::number(cell).is_some()).count()
            >= 3 * cells.count()
    }

    /// The columns that a setting lists, separated by commas.
    pub fn listed(self, list: &str, setting: &str) -> Result<Vec<usize>> {
        columns::listed(self.header(), list, setting)
    }

    pub fn is_list(self, given: Option<&String>) -> bool {
        given.is_some_and(|list| list.contains(',') && !self.header().contains(list))
    }

    /// The setting that names these columns.
    pub fn set(self, setting: &str, columns: &[usize]) -> Suggestion {
        const MAX_NAMED: usize = 200;
        let names = columns.iter().map(|&column| match columns.len() > MAX_NAMED {
            true => (column + 1).to_string(),
            false => columns::reference(self.header(), column),
        });
        Suggestion::set(setting, Vec::from_iter(names).join(","))
    }

    pub fn names(self, columns: &[usize]) -> String {
        text::list(columns.iter().map(|&column| self.name(column)))
    }

    /// The columns that come from each object in a record of JSON, with its key.
    pub fn nested_groups(self) -> Vec<(&'a str, Vec<usize>)> {
        let columns = Vec::from_iter(self.columns());
        let parent = |column: &usize| self.table.nested(*column).map(|(parent, _)| parent);
        let groups = columns.chunk_by(|a, b| parent(a) == parent(b)).filter(|it| it.len() > 1);
        groups.filter_map(|group| Some((parent(&group[0])?, group.to_vec()))).collect()
    }
}

/// A doubt, with settings that may settle it. Only those that prove to are [offered](super::offer).
pub fn ask(problem: impl Into<String>, hints: impl IntoIterator<Item = Suggestion>) -> Error {
    let hints = hints.into_iter().map(|hint| (hint, String::new()));
    Error::input(problem).with_remedy(Remedy::any_of(hints))
}
