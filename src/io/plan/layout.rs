//! A plan, and the votes that it finds in a row.

use foldhash::HashSet;

use super::clues::Clues;
use super::key::Key;
use super::stated::Stated;
use crate::data::spelling;
use crate::io::settings::{Answers, Format, Missing};
use crate::io::table::Row;
use crate::io::terms::cells::{self, Joiners};
use crate::io::terms::names;
use crate::{Error, Remedy, Result, Suggestion, text};

pub struct Plan {
    /// The columns that name a row's item or, if it is transposed, its worker. Without any, rows are numbered.
    pub key: Option<Key>,
    pub layout: Layout,
    pub stated: Stated,
    pub missing: Missing,
    /// What joins the classes of one answer.
    pub joiners: Joiners,
    /// What was chosen or left out, each with the setting that overrides it.
    pub notices: Vec<(String, Remedy)>,
    /// Longer names for the items, to try if workers turn out to answer them again and again.
    pub longer_keys: Vec<Suggestion>,
    /// Whether its columns were taken for workers, although they hardly agree.
    pub is_weak: bool,
    /// A column, and what it says in the rows to read.
    pub only: Option<(usize, String)>,
    /// Whether an empty cell is an answer with no tick.
    is_blank_a_set: bool,
    reads_sets: bool,
    keeps_spaces: bool,
    /// Whether it reads nothing from the list that spreads a record over several rows.
    reads_records: bool,
    /// The sampled values, by which a row of totals is told from an item of that name.
    values: HashSet<String>,
}

pub enum Layout {
    /// A row for each label, or for as many as a column counts.
    Long { author: Author, label: usize, count: Option<usize> },
    /// A row for each label, and a column to tick for each class. Where no tick is written as 0, a row of empty
    /// cells is no answer.
    OneHot { author: Author, classes: Vec<(usize, String)>, has_zeros: bool },
    /// A row for each label, which is the likeliest class of its [stated](Plan::stated) distribution.
    Likeliest { author: Author, columns: Vec<usize> },
    /// A column for each worker, and perhaps one that says how many items had the row's labels.
    Wide { workers: Vec<(usize, Author)>, weight: Option<usize> },
    /// A row for each worker, and a column for each item.
    Transposed(Vec<(usize, String)>),
    /// A column that counts each label.
    Counts(Vec<(usize, String)>),
    /// A list of labels, and perhaps of their workers and of which are drafts.
    Lists { labels: List, workers: Option<List>, statuses: Option<List> },
    /// A map from workers to labels, or from labels to counts.
    Map { column: usize, are_counts: bool },
    /// A list for each class of the workers who chose it.
    Choosers(Vec<(List, String)>),
}

/// Who gave a label.
#[derive(Clone)]
pub enum Author {
    Column(usize),
    Named(String),
    Unknown,
}

/// A column of lists.
#[derive(Clone, Copy)]
pub struct List {
    pub at: usize,
    /// What joins the elements, where they have no brackets.
    pub separator: Option<char>,
}

impl List {
    pub fn of(self, row: &Row) -> Vec<String> {
        cells::elements(row.cell(self.at), self.separator.as_slice())
    }
}

pub enum Vote<'a> {
    Given {
        /// The worker or, in a transposed table, the item.
        by: Option<&'a str>,
        label: &'a str,
        count: u64,
    },
    /// A worker saw the item, and ticked nothing.
    Blank(&'a str),
    /// What a cell says in place of a label.
    Missing(&'a str),
    Skipped(&'static str),
}

impl Author {
    #[inline]
    fn of<'a>(&'a self, row: &'a Row) -> Result<Option<&'a str>> {
        match self {
            Self::Column(column) => row.name(*column, "worker").map(Some),
            Self::Named(worker) => Ok(Some(worker)),
            Self::Unknown => Ok(None),
        }
    }

    pub fn column(&self) -> Option<usize> {
        if let Self::Column(column) = self { Some(*column) } else { None }
    }
}

impl Layout {
    /// The columns that hold the votes.
    pub fn votes(&self) -> Vec<usize> {
        match self {
            Self::Long { label: column, .. } | Self::Map { column, .. } => vec![*column],
            Self::OneHot { classes: named, .. } | Self::Transposed(named) | Self::Counts(named) => {
                named.iter().map(|(column, _)| *column).collect()
            }
            Self::Wide { workers, .. } => workers.iter().map(|(column, _)| *column).collect(),
            Self::Likeliest { columns, .. } => columns.clone(),
            Self::Lists { labels, .. } => vec![labels.at],
            Self::Choosers(classes) => classes.iter().map(|(list, _)| list.at).collect(),
        }
    }

    /// Who gave a row's label, if a row is one label.
    pub fn author(&self) -> Option<&Author> {
        match self {
            Self::Long { author, .. }
            | Self::OneHot { author, .. }
            | Self::Likeliest { author, .. } => Some(author),
            _ => None,
        }
    }

    pub fn weight(&self) -> Option<usize> {
        if let Self::Wide { weight, .. } = self { *weight } else { None }
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Long { author: Author::Unknown, .. }
            | Self::Counts(_)
            | Self::Map { are_counts: true, .. } => Format::Counts,
            Self::Long { .. } | Self::Likeliest { .. } => Format::Long,
            Self::OneHot { .. } => Format::OneHot,
            Self::Wide { weight: Some(_), .. } => Format::Patterns,
            Self::Wide { .. } | Self::Transposed(_) => Format::Wide,
            Self::Lists { .. } | Self::Map { .. } | Self::Choosers(_) => Format::Votes,
        }
    }
}

impl Plan {
    pub fn new(clues: Clues<'_>, key: Option<Key>, layout: Layout) -> Self {
        let (reader, votes) = (clues.reader, layout.votes());
        let cells = || votes.iter().flat_map(|&column| clues.cells(column));
        let reads_sets = reader.answers == Answers::Sets;
        let are_labels = matches!(
            layout,
            Layout::Long { .. } | Layout::Wide { .. } | Layout::Transposed(_) | Layout::Counts(_)
        );
        let rows = clues.table.sample.iter().filter(|row| !names::is_total(row.cell(0)));
        let values = rows.flat_map(|row| votes.iter().map(|&column| row.cell(column)));
        let mut plan = Self {
            missing: clues.missing.clone(),
            joiners: if reads_sets && are_labels {
                Joiners::in_cells(cells())
            } else {
                Joiners::of(&['|'])
            },
            stated: Stated::default(),
            notices: Vec::new(),
            longer_keys: Vec::new(),
            is_weak: false,
            only: reader.only.clone(),
            // Where sets are printed as lists, an empty one is too.
            is_blank_a_set: reads_sets && !cells().any(|cell| cell.starts_with('[')),
            reads_sets,
            keeps_spaces: clues.keeps_spaces,
            reads_records: false,
            values: HashSet::from_iter(values).into_iter().map(str::to_owned).collect(),
            key,
            layout,
        };
        plan.reads_records = !plan.columns().into_iter().any(|it| clues.table.is_listed(it));
        // Python prints a missing number as `None`.
        let (nones, others): (Vec<_>, Vec<_>) = cells().partition(|&cell| cell == "None");
        let is_free = reader.missing.is_none() && reader.scheme.declared().all(|it| it != "None");
        let is_numeric = others.iter().min() != others.iter().max()
            && others.iter().all(|cell| spelling::number(cell).is_some());
        if is_free && !nones.is_empty() && is_numeric {
            plan.missing.add("None");
        }
        plan
    }

    /// All the columns that it reads.
    pub fn columns(&self) -> HashSet<usize> {
        let others = match &self.layout {
            Layout::Long { author, count, .. } => vec![author.column(), *count],
            Layout::OneHot { author, .. } | Layout::Likeliest { author, .. } => {
                vec![author.column()]
            }
            Layout::Wide { workers, weight } => {
                workers.iter().map(|(_, author)| author.column()).chain([*weight]).collect()
            }
            Layout::Lists { workers, statuses, .. } => {
                vec![workers.map(|list| list.at), statuses.map(|list| list.at)]
            }
            _ => Vec::new(),
        };
        let key =
            self.key.iter().flat_map(|key| key.0.clone()).chain(self.only.as_ref().map(|it| it.0));
        key.chain(self.layout.votes())
            .chain(others.into_iter().flatten())
            .chain(self.stated.columns())
            .collect()
    }

    /// Why a row holds no votes to read, if it does not.
    #[inline]
    pub fn reason_to_skip(&self, row: &Row) -> Option<&'static str> {
        if self.only.as_ref().is_some_and(|(column, question)| row.cell(*column) != question) {
            Some("for other questions")
        } else if row.is_continued && self.reads_records {
            Some("repeating their record")
        } else {
            (self.layout.author().is_none() && self.gives_totals(row)).then_some("giving totals")
        }
    }

    fn gives_totals(&self, row: &Row) -> bool {
        let Some(key) = &self.key else {
            // Among patterns, the word stands where a label would. `average` may well be one.
            let votes = self.layout.weight().map_or(Vec::new(), |_| self.layout.votes());
            let filled = Vec::from_iter(
                votes.iter().map(|&at| row.cell(at)).filter(|cell| !cell.is_empty()),
            );
            return matches!(filled[..], [only] if names::is_total(only) && !only.eq_ignore_ascii_case("average"));
        };
        let name = row.cell(key.0[0]);
        let is_new = |cell: &str| spelling::number(cell).is_some() && !self.values.contains(cell);
        match self.layout {
            _ if !names::is_total(name) => false,
            Layout::Counts(_) if name.eq_ignore_ascii_case("total") => true,
            Layout::Lists { .. } | Layout::Map { .. } | Layout::Choosers(_) => false,
            _ => self.layout.votes().into_iter().any(|column| is_new(row.cell(column))),
        }
    }

    /// Calls `take` at least once for any row, and places its errors.
    #[inline]
    pub fn votes(&self, row: &Row, mut take: impl FnMut(Vote<'_>) -> Result<()>) -> Result<()> {
        let mut is_empty = true;
        self.find(row, |vote, column| {
            is_empty = false;
            vote.and_then(&mut take).map_err(|error| error.at(row.place(column)))
        })?;
        if is_empty { take(Vote::Missing("")) } else { Ok(()) }
    }

    #[inline]
    fn find(
        &self,
        row: &Row,
        mut take: impl FnMut(Result<Vote<'_>>, usize) -> Result<()>,
    ) -> Result<()> {
        let label = |column: usize| row.label(column, self.keeps_spaces);
        let is_filled = |column: usize| !row.cell(column).is_empty();
        match &self.layout {
            Layout::Long { author, label: at, count } => {
                let vote = match count {
                    _ if self.is_blank_a_set && !is_filled(*at) && !row.is_null(*at) => {
                        author.of(row).map(|worker| Vote::Blank(worker.unwrap_or_default()))
                    }
                    Some(count) if !self.missing.has(label(*at)) => cells::count(row.cell(*count))
                        .map(|count| Vote::Given { by: None, label: label(*at), count })
                        .map_err(|error| error.at(row.place(*count))),
                    _ => self.given(author.of(row), label(*at)),
                };
                take(vote, *at)
            }
            Layout::OneHot { author, classes, has_zeros } => take(
                self.given(author.of(row), &self.ticked(row, classes, *has_zeros)?),
                classes[0].0,
            ),
            Layout::Likeliest { author, columns } => {
                take(self.given(author.of(row), self.stated.likeliest(row)?), columns[0])
            }
            Layout::Wide { workers, .. } => (workers.iter().filter(|it| is_filled(it.0)))
                .try_for_each(|(at, author)| take(self.given(author.of(row), label(*at)), *at)),
            Layout::Transposed(items) => (items.iter().filter(|it| is_filled(it.0)))
                .try_for_each(|(at, item)| take(self.given(Ok(Some(item)), label(*at)), *at)),
            Layout::Counts(classes) => (classes.iter().filter(|it| is_filled(it.0)))
                .try_for_each(|(at, class)| take(self.counted(class, row.cell(*at)), *at)),
            Layout::Lists { labels, workers, statuses } => {
                let (at, labels) = (labels.at, labels.of(row));
                let [workers, statuses] = [workers, statuses].map(|list| list.map(|it| it.of(row)));
                if let Some(workers) =
                    workers.as_ref().filter(|it| it.len() != labels.len() && !labels.is_empty())
                {
                    let [labels, workers] =
                        [text::count(labels.len(), "label"), text::count(workers.len(), "worker")];
                    return take(
                        Err(Error::input(format!("there are {labels} and {workers}"))),
                        at,
                    );
                }
                labels.iter().enumerate().try_for_each(|(index, label)| {
                    let worker = workers.as_ref().map(|workers| cells::trim(&workers[index]));
                    let vote =
                        match statuses.as_ref().and_then(|it| it.get(index)).map(String::as_str) {
                            Some("draft") => Ok(Vote::Skipped("drafted")),
                            Some("discarded") => Ok(Vote::Skipped("discarded")),
                            _ => self.given(Ok(worker), label),
                        };
                    take(vote, at)
                })
            }
            &Layout::Map { column, are_counts } => match cells::map(row.cell(column)) {
                Some(entries) => entries.iter().try_for_each(|[key, value]| match are_counts {
                    true => take(self.counted(key, value), column),
                    false => take(self.given(Ok(Some(cells::trim(key))), value), column),
                }),
                None if self.missing.has(row.cell(column)) => Ok(()),
                None => {
                    let problem = format!("{} is no flat map", text::quote(row.cell(column)));
                    take(Err(Error::input(problem)), column)
                }
            },
            Layout::Choosers(classes) => classes.iter().try_for_each(|(list, class)| {
                let workers = list.of(row);
                let mut workers = workers.iter().filter(|worker| !self.missing.has(worker));
                workers.try_for_each(|worker| {
                    take(Ok(Vote::Given { by: Some(worker), label: class, count: 1 }), list.at)
                })
            }),
        }
    }

    /// A missing label needs no worker.
    #[inline]
    fn given<'a>(&self, by: Result<Option<&'a str>>, label: &'a str) -> Result<Vote<'a>> {
        match self.missing.has(label) {
            true => Ok(Vote::Missing(label)),
            false => Ok(Vote::Given { by: by?, label, count: 1 }),
        }
    }

    fn counted<'a>(&self, label: &'a str, cell: &'a str) -> Result<Vote<'a>> {
        match self.missing.has(cell) {
            true => Ok(Vote::Missing(cell)),
            false => Ok(Vote::Given { by: None, label, count: cells::count(cell)? }),
        }
    }

    /// The classes that a row has ticked, as one cell.
    fn ticked(&self, row: &Row, classes: &[(usize, String)], has_zeros: bool) -> Result<String> {
        let is_missing = |column: usize| self.missing.has(row.cell(column));
        let mut labels = Vec::new();
        for (column, class) in classes.iter().filter(|(column, _)| !is_missing(*column)) {
            let is_ticked = cells::tick(row.cell(*column)).ok_or_else(|| {
                let cell = text::quote(row.cell(*column));
                Error::input(format!("{cell} is neither 0 nor 1")).at(row.place(*column))
            })?;
            labels.extend(is_ticked.then_some(class));
        }
        let is_null =
            classes.iter().all(|&(at, _)| row.is_null(at) || (has_zeros && is_missing(at)));
        Ok(match self.reads_sets {
            _ if is_null => String::new(),
            // A row is a whole answer, even if it has one tick.
            true => cells::listed(&labels),
            false => cells::joined(&labels),
        })
    }
}
