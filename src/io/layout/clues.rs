//! What a plan is made from, and how to ask where that is not enough.

use foldhash::HashSet;

use super::Plan;
use crate::data::spelling;
use crate::io::columns::{self, Role};
use crate::io::missing::Missing;
use crate::io::table::InputTable;
use crate::io::{Format, Reader};
use crate::{Error, Result};
use crate::{Remedy, Suggestion};

/// A column with this few values may hold labels, however short it is.
const FEW_VALUES: usize = 12;
const MAX_CHOICES: usize = 12;

#[derive(Clone, Copy)]
pub(in crate::io) struct Clues<'a> {
    pub reader: &'a Reader,
    pub table: &'a InputTable<'a>,
    pub missing: &'a Missing,
    /// Whose the file is, if it is one of several.
    pub author: Option<&'a str>,
    /// Whether the plan is only tried, to see if an option is worth suggesting.
    pub is_trial: bool,
}

/// One way to settle a doubt.
pub(super) enum Choice {
    Format(Format),
    Label(usize),
    /// A column of labels whose workers are not known.
    Counted(usize),
    /// The item, the worker and the label.
    Roles([usize; 3]),
    Workers(Vec<usize>),
    Transpose,
}

impl<'a> Clues<'a> {
    pub fn new(
        reader: &'a Reader,
        table: &'a InputTable<'a>,
        missing: &'a Missing,
        author: Option<&'a str>,
    ) -> Self {
        Self { reader, table, missing, author, is_trial: false }
    }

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

    /// An error that suggests the choices which lead to a plan, or all if none does by itself.
    pub(super) fn ask(
        self,
        problem: impl Into<String>,
        choices: impl IntoIterator<Item = Choice>,
    ) -> Error {
        let choices: Vec<Choice> = choices.into_iter().take(MAX_CHOICES).collect();
        let error = Error::input(problem);
        let any_of = |all: Vec<_>| Remedy::any_of(all.into_iter().map(|it| (it, String::new())));
        match self.viable(&choices) {
            _ if choices.is_empty() => error,
            viable if viable.is_empty() => error
                .with_remedy(any_of(choices.iter().map(|choice| self.apply(choice).1).collect())),
            viable => error.with_remedy(any_of(viable)),
        }
    }

    /// The choices that lead to a plan, as suggestions.
    pub(super) fn viable(self, choices: &[Choice]) -> Vec<Suggestion> {
        let works =
            |reader: &Reader| Plan::detect(Clues { reader, is_trial: true, ..self }).is_ok();
        let tried = choices.iter().filter(|_| !self.is_trial).map(|choice| self.apply(choice));
        tried.filter(|(reader, _)| works(reader)).map(|(_, option)| option).collect()
    }

    fn apply(self, choice: &Choice) -> (Reader, Suggestion) {
        let (reader, name) =
            (self.reader.clone(), |&column: &usize| columns::reference(self.header(), column));
        match choice {
            Choice::Format(format) => (reader.format(*format), Suggestion::set("format", format)),
            Choice::Label(column) => {
                (reader.label(name(column)), Suggestion::set("label", name(column)))
            }
            Choice::Counted(column) => (
                reader.label(name(column)).format(Format::Counts),
                Suggestion::set("label", name(column)).and("format", Format::Counts),
            ),
            Choice::Roles(columns) => {
                let [item, worker, label] = columns.each_ref().map(name);
                let roles =
                    Suggestion::set("item", &item).and("worker", &worker).and("label", &label);
                (reader.item(item).worker(worker).label(label), roles)
            }
            Choice::Transpose => (reader.transpose(true), Suggestion::flag("transpose")),
            Choice::Workers(columns) => {
                match (columns.iter().map(name).collect::<Vec<_>>().join(","), reader.transpose) {
                    (list, true) => (reader.item(&list), Suggestion::set("item", &list)),
                    (list, false) => (reader.worker(&list), Suggestion::set("worker", &list)),
                }
            }
        }
    }
}
