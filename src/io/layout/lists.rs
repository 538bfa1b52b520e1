//! Tables with a row for each item, and a list of its votes in one cell.

use foldhash::HashSet;

use super::clues::Choice;
use super::{Clues, Key, Layout, Plan, grid, item_of};
use crate::io::collector::{Collector, UNANSWERED};
use crate::io::columns::{self, LABEL, WORKER};
use crate::io::table::{InputTable, Row};
use crate::io::{Format, answer, names};
use crate::{Error, Result, text};

/// Words that mark a list as a summary of the votes, or as a part of the item.
const NOT_VOTES: &str = "count counts counter dist distribution prob probs probabilities logits soft embedding \
    embeddings mask tokens tags choices options candidates classes status statuses times";
const SEPARATORS: [char; 4] = [',', ';', '|', ' '];

pub(super) struct Lists {
    pub item: Option<Key>,
    labels: Column,
    workers: Option<Column>,
    /// Argilla lists which of the responses are drafts.
    statuses: Option<Column>,
}

#[derive(Clone, Copy)]
struct Column {
    at: usize,
    /// What joins the elements, where they have no brackets.
    separator: Option<char>,
}

impl Column {
    /// A space separates only numbers, since labels have spaces of their own.
    fn new(clues: Clues<'_>, at: usize) -> Self {
        let bare = || clues.cells(at).filter(|cell| answer::list(cell).is_none());
        let joins = |&c: &char| {
            bare().any(|cell| cell.contains(c))
                && (c != ' ' || !bare().any(|cell| cell.contains(char::is_alphabetic)))
        };
        let has_brackets = bare().count() < clues.cells(at).count();
        Self { at, separator: SEPARATORS.into_iter().find(joins).filter(|_| !has_brackets) }
    }

    fn of(self, row: &Row) -> Vec<String> {
        answer::elements(row.cell(self.at), self.separator.as_slice())
    }

    fn sampled(self, clues: Clues<'_>) -> Vec<Vec<String>> {
        clues.table.sample.iter().map(|row| self.of(row)).collect()
    }
}

impl Lists {
    pub fn given(clues: Clues<'_>) -> Result<Plan> {
        let named = || clues.find(LABEL, &[])?.ok_or_else(|| LABEL.missing(clues.header()));
        let labels = match &candidates(clues)?[..] {
            [] => Column::new(
                clues,
                clues.reader.label.as_ref().map_or_else(named, |given| {
                    columns::position(clues.header(), given, "label")
                })?,
            ),
            [only] => *only,
            several => return Err(ask_which(clues, several)),
        };
        Self::plan(clues, labels)
    }

    /// A list may also be one worker's several labels. Those never repeat, and have no list of workers.
    pub fn recognise(clues: Clues<'_>, has_worker: bool) -> Result<Option<Plan>> {
        let candidates = candidates(clues)?;
        let is_sure = |&labels: &Column| {
            let repeats = labels
                .sampled(clues)
                .iter()
                .any(|list| list.iter().collect::<HashSet<_>>().len() < list.len());
            let is_named = names::is_of_votes(clues.name(labels.at))
                || LABEL.mention(clues.name(labels.at)).is_some()
                || clues.reader.label.is_some()
                || (labels.separator.is_some() && are_ratings(clues, labels));
            is_named
                && (partner(clues, labels, is_of_workers).is_some()
                    || (repeats && !has_worker && !are_tallies(clues, labels)))
        };
        let mut sure: Vec<Column> = candidates.iter().copied().filter(is_sure).collect();
        let is_main = |column: &Column| {
            clues.name(column.at).strip_suffix('s').is_some_and(|name| LABEL.tier(name).is_some())
        };
        if sure.iter().any(is_main) {
            sure.retain(is_main);
        }
        match (&sure[..], &candidates[..]) {
            (&[only], _) => Self::plan(clues, only).map(Some),
            ([_, _, ..], _) => Err(ask_which(clues, &sure)),
            (_, [doubtful, ..])
                if !has_worker
                    && clues.reader.worker.is_none()
                    && clues.author.is_none()
                    && doubtful.separator.is_none()
                    && super::voters::named(clues).len() < 2 =>
            {
                let problem = format!(
                    "the lists under {} could be an item's votes, or something else",
                    text::quote(clues.name(doubtful.at))
                );
                Err(clues
                    .ask(problem, [Choice::Format(Format::Votes), Choice::Format(Format::Wide)]))
            }
            _ => Ok(None),
        }
    }

    fn plan(clues: Clues<'_>, labels: Column) -> Result<Plan> {
        let workers = match &clues.reader.worker {
            Some(given) => {
                Some(Column::new(clues, columns::position(clues.header(), given, "worker")?))
            }
            None => partner(clues, labels, is_of_workers),
        };
        let id = columns::named(clues.header(), "id")
            .filter(|&id| clues.reader.item.is_none() && clues.is_unique(id));
        let named = id.map_or_else(|| Key::find(clues, None, None), |id| Ok(Some(id.into())))?;
        let is_free = |key: &Key| {
            !key.0.contains(&labels.at)
                && workers.is_none_or(|workers| !key.0.contains(&workers.at))
        };
        let item = named.or_else(|| grid::row_names(clues).map(Key::from)).filter(is_free);
        // Rows that share an id, such as several models' answers to one prompt, are different items.
        let names_rows = |key: &Key| clues.reader.item.is_some() || !key.repeats_often(clues);
        let notice = item.as_ref().filter(|key| !names_rows(key)).map(|key| {
            (
                format!(
                    "took each row as an item, since {} recurs",
                    text::quote(clues.name(key.0[0]))
                ),
                "`item` chooses".to_owned(),
            )
        });
        let statuses = partner(clues, labels, |name| name.ends_with(".responses.status"));
        let lists = Self { item: item.filter(names_rows), labels, workers, statuses };
        Ok(Plan { notices: notice.into_iter().collect(), ..Layout::Lists(lists).into() })
    }

    pub fn read(self, table: &mut InputTable<'_>, collector: &mut Collector<'_>) -> Result<()> {
        let mut n_rows = 0;
        table.for_each_row(collector, |row, collector| {
            n_rows += 1;
            let (labels, place) = (self.labels.of(row), || row.place(self.labels.at));
            let [workers, statuses] =
                [self.workers, self.statuses].map(|column| column.map(|column| column.of(row)));
            if labels.is_empty() {
                collector.skip(UNANSWERED);
                return self.item.iter().try_for_each(|key| collector.keeper.keep_by(key, row));
            } else if let Some(workers) =
                workers.as_ref().filter(|workers| workers.len() != labels.len())
            {
                let problem = format!(
                    "there are {} and {}",
                    text::count(labels.len(), "label"),
                    text::count(workers.len(), "worker")
                );
                return Err(Error::input(problem).at(place()));
            }
            let item = item_of(row, self.item.as_ref(), n_rows, collector)?;
            collector.keeper.keep(&item, row)?;
            for (index, label) in labels.iter().enumerate() {
                let worker = workers.as_ref().map(|workers| columns::trim(&workers[index]));
                match statuses.as_ref().and_then(|statuses| statuses.get(index)).map(String::as_str)
                {
                    Some("draft") => collector.skip("drafted"),
                    Some("discarded") => collector.skip("discarded"),
                    _ if collector.has_label(label) => {
                        collector.push(&item, worker, label).map_err(|error| error.at(place()))?
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }
}

pub(super) fn columns(clues: Clues<'_>) -> Result<Vec<usize>> {
    Ok(candidates(clues)?.iter().map(|column| column.at).collect())
}

/// The columns that hold lists of a few short values.
fn candidates(clues: Clues<'_>) -> Result<Vec<Column>> {
    const FEW_VALUES: usize = 20;
    let given = clues
        .reader
        .label
        .as_ref()
        .map(|given| columns::position(clues.header(), given, "label"))
        .transpose()?;
    let is_named = |at: usize| {
        let name = clues.name(at);
        !names::has_word(name, NOT_VOTES)
            && !is_of_workers(name)
            && !names::hints_at_no_vote(name)
            && !name.ends_with("_list")
            || name.starts_with("annot")
    };
    let holds_lists = |column: &Column| {
        let is_plural = || {
            clues.name(column.at).ends_with(['s', 'S'])
                && LABEL.mention(clues.name(column.at)).is_some()
        };
        let is_list = column.separator.map_or_else(
            || clues.cells(column.at).any(|cell| answer::list(cell).is_some()),
            |_| given.is_some() || is_plural() || are_ratings(clues, *column),
        );
        let lists = if is_list { column.sampled(clues) } else { Vec::new() };
        let (values, n_elements) = (
            lists.iter().flatten().collect::<HashSet<_>>(),
            lists.iter().map(Vec::len).sum::<usize>(),
        );
        lists.iter().any(|list| list.len() > 1)
            && (given.is_some() || values.len() <= FEW_VALUES.max(n_elements / 8))
    };
    let columns = match given {
        Some(given) => vec![given],
        None => {
            clues.columns().filter(|&at| is_named(at) && !is_of_workers(clues.name(at))).collect()
        }
    };
    Ok(columns.into_iter().map(|at| Column::new(clues, at)).filter(holds_lists).collect())
}

/// By the last part of the name, since `annotators.label` holds labels.
fn is_of_workers(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    let is_named = WORKER.mention(last).is_some()
        || (WORKER.mention(name).is_some() && names::is_identifier(last));
    is_named && LABEL.mention(last).is_none()
}

/// A column with such a name, whose lists are as long as those of the labels.
fn partner(clues: Clues<'_>, labels: Column, is_named: fn(&str) -> bool) -> Option<Column> {
    let lengths = |column: Column| column.sampled(clues).iter().map(Vec::len).collect::<Vec<_>>();
    let columns = clues.columns().filter(|&at| at != labels.at && is_named(clues.name(at)));
    let mut columns: Vec<Column> = columns
        .map(|at| Column::new(clues, at))
        .filter(|&column| lengths(column) == lengths(labels))
        .collect();
    // Lists of the workers' ages or countries are as long, but repeat within a row.
    columns.retain(|column| {
        clues.name(column.at).ends_with("status")
            || column
                .sampled(clues)
                .iter()
                .all(|list| list.iter().collect::<HashSet<_>>().len() == list.len())
    });
    let stem = clues.name(labels.at);
    columns
        .iter()
        .find(|column| clues.name(column.at).starts_with(stem))
        .or(columns.first())
        .copied()
}

/// Whether the lists are of small whole numbers, and at least three long.
fn are_ratings(clues: Clues<'_>, column: Column) -> bool {
    let mut lists =
        clues.table.sample.iter().map(|row| column.of(row)).filter(|list| !list.is_empty());
    lists.all(|list| list.len() > 2 && list.iter().all(|element| element.parse::<i8>().is_ok()))
}

/// Whether the lists have one length and one sum, as counts or shares of the classes do.
fn are_tallies(clues: Clues<'_>, labels: Column) -> bool {
    let measure = |list: &Vec<String>| {
        let sum = list.iter().map(|element| element.parse::<f64>().ok()).sum::<Option<f64>>();
        sum.map(|sum| (list.len(), (100.0 * sum).round() as i64))
    };
    let measures: HashSet<_> = labels.sampled(clues).iter().map(measure).collect();
    clues.table.sample.len() > 2 && measures.len() == 1 && !measures.contains(&None)
}

fn ask_which(clues: Clues<'_>, columns: &[Column]) -> Error {
    let problem = format!(
        "the columns {} could each hold the votes",
        text::list(columns.iter().map(|column| clues.name(column.at)))
    );
    clues.ask(problem, columns.iter().map(|column| Choice::Label(column.at)))
}
