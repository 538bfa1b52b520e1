//! Tables with a row for each item, whose votes are in lists or in a map.

use foldhash::{HashMap, HashSet};

use super::clues::{Clues, ask};
use super::key::{self, Key};
use super::layout::{Layout, List, Plan};
use super::tally::Tally;
use super::{grid, numbers, voters};
use crate::data::spelling;
use crate::io::settings::Format;
use crate::io::terms::columns::{self, LABEL, WORKER};
use crate::io::terms::{cells, names, words};
use crate::{Error, Result, Suggestion, text};

/// Words that mark a list as a summary of the votes, or as a part of the item.
const NOT_VOTES: &str = "count counts counter dist distribution prob probs probabilities logits soft embedding \
    embeddings mask tokens tags choices options candidates classes status statuses times bbox box";
const SEPARATORS: [char; 4] = [',', ';', '|', ' '];

/// A space separates only numbers, since labels have spaces of their own.
fn list_in(clues: Clues<'_>, at: usize) -> List {
    let bare = || clues.cells(at).filter(|cell| cells::list(cell).is_none());
    let joins = |&c: &char| {
        bare().any(|cell| cell.contains(c))
            && (c != ' ' || !bare().any(|cell| cell.contains(char::is_alphabetic)))
    };
    let has_brackets = bare().count() < clues.cells(at).count();
    List { at, separator: SEPARATORS.into_iter().find(joins).filter(|_| !has_brackets) }
}

fn sampled(clues: Clues<'_>, list: List) -> Vec<Vec<String>> {
    clues.table.sample.iter().map(|row| list.of(row)).collect()
}

fn is_distinct(elements: &[String]) -> bool {
    HashSet::from_iter(elements).len() == elements.len()
}

pub fn given(clues: Clues<'_>) -> Result<Plan> {
    let reader = clues.reader;
    if let Some(list) = reader.label.as_ref().filter(|_| clues.is_list(reader.label.as_ref())) {
        return of_choosers(clues, &clues.listed(list, "label")?);
    }
    let given = reader.label.as_ref().map(|it| columns::position(clues.header(), it, "label"));
    let labels = match (&candidates(clues)?[..], &maps(clues)[..]) {
        ([], &[column]) => {
            let are_counts = reader.format == Some(Format::Counts);
            return plan(clues, Layout::Map { column, are_counts });
        }
        ([], _) => {
            let named = || clues.find(LABEL, &[])?.ok_or_else(|| LABEL.missing(clues.header()));
            list_in(clues, given.unwrap_or_else(named)?)
        }
        ([only], _) => *only,
        (several, _) => return Err(ask_which(clues, several.iter().map(|list| list.at))),
    };
    of_lists(clues, labels)
}

/// A list may also be one worker's several labels. Those never repeat, and have no list of workers.
pub fn recognise(clues: Clues<'_>, has_worker: bool) -> Result<Option<Plan>> {
    let (reader, candidates) = (clues.reader, candidates(clues)?);
    let is_sure = |&labels: &List| {
        let repeats = !sampled(clues, labels).iter().all(|list| is_distinct(list));
        let is_named = names::is_of_votes(clues.name(labels.at))
            || LABEL.mention(clues.name(labels.at)).is_some()
            || reader.label.is_some()
            || (labels.separator.is_some() && are_ratings(clues, labels));
        is_named
            && (partner(clues, labels, is_of_workers).is_some()
                || (repeats && !has_worker && !are_tallies(clues, labels)))
    };
    let mut sure: Vec<List> = candidates.iter().copied().filter(is_sure).collect();
    let is_main = |column: &List| {
        clues.name(column.at).strip_suffix('s').is_some_and(|name| LABEL.tier(name).is_some())
    };
    if sure.iter().any(is_main) {
        sure.retain(is_main);
    }
    let choosers = choosers(clues).filter(|_| !has_worker && reader.worker.is_none());
    sure.retain(|list| choosers.iter().flatten().all(|&class| class != list.at));
    match &sure[..] {
        &[only] => return of_lists(clues, only).map(Some),
        [_, _, ..] => return Err(ask_which(clues, sure.iter().map(|list| list.at))),
        [] if has_worker || reader.worker.is_some() => return Ok(None),
        [] => {}
    }
    let has_voters = voters::named(clues).len() > 1;
    let mut maps = maps(clues);
    if !maps.is_empty() && reader.label.is_none() {
        let plain = Vec::from_iter(clues.columns().filter(|it| !maps.contains(it)));
        maps.retain(|_| {
            !has_voters && voters::sharing(clues, &voters::by_name(clues, &plain)).len() < 2
        });
    }
    let maps = maps.into_iter();
    let maps = Vec::from_iter(maps.filter_map(|column| Some((column, are_counts(clues, column)?))));
    match (&maps[..], choosers, candidates.first()) {
        (&[(column, are_counts)], ..) => plan(clues, Layout::Map { column, are_counts }).map(Some),
        ([_, _, ..], ..) => Err(ask_which(clues, maps.iter().map(|&(column, _)| column))),
        (_, Some(classes), _) => of_choosers(clues, &classes).map(Some),
        (.., Some(doubtful))
            if clues.author.is_none() && doubtful.separator.is_none() && !has_voters =>
        {
            let name = text::quote(clues.name(doubtful.at));
            let problem =
                format!("the lists under {name} could be an item's votes, or something else");
            Err(ask(problem, [Suggestion::set("format", Format::Votes)]))
        }
        _ => Ok(None),
    }
}

fn of_lists(clues: Clues<'_>, labels: List) -> Result<Plan> {
    let workers = match &clues.reader.worker {
        Some(given) => Some(list_in(clues, columns::position(clues.header(), given, "worker")?)),
        None => partner(clues, labels, is_of_workers),
    };
    let statuses = partner(clues, labels, |name| name.ends_with(".responses.status"));
    plan(clues, Layout::Lists { labels, workers, statuses })
}

fn of_choosers(clues: Clues<'_>, classes: &[usize]) -> Result<Plan> {
    let heads = grid::heads(clues, classes, Format::Counts)?.into_iter();
    plan(clues, Layout::Choosers(heads.map(|(at, class)| (list_in(clues, at), class)).collect()))
}

fn plan(clues: Clues<'_>, layout: Layout) -> Result<Plan> {
    let id = columns::named(clues.header(), "id")
        .filter(|&id| clues.reader.item.is_none() && clues.is_unique(id));
    let named = id.map_or_else(|| Key::find(clues, None, None), |id| Ok(Some(id.into())))?;
    let mut plan = Plan::new(clues, None, layout);
    let key = named.or_else(|| key::row_names(clues).map(Key::from));
    match key.filter(|key| key.0.iter().all(|column| !plan.columns().contains(column))) {
        // Rows that share an id, such as several models' answers to one prompt, are different items.
        Some(key)
            if clues.reader.item.is_none()
                && key.repeats_often(clues)
                && !clues.table.sample.iter().any(|row| row.is_continued) =>
        {
            let name = text::quote(clues.name(key.0[0]));
            let problem = format!("took each row as an item, since {name} recurs");
            plan.notices.push((problem, "`item` chooses".into()));
            Ok(plan)
        }
        key => Ok(Plan::new(clues, key, plan.layout)),
    }
}

/// The columns that hold maps, or the one that `label` gives if it does.
pub fn maps(clues: Clues<'_>) -> Vec<usize> {
    let given =
        clues.reader.label.as_ref().map(|it| columns::position(clues.header(), it, "").ok());
    let holds_maps = |&column: &usize| {
        given.is_none_or(|given| given == Some(column))
            && clues.cells(column).any(|cell| cells::map(cell).is_some_and(|map| map.len() > 1))
    };
    clues.columns().filter(holds_maps).collect()
}

/// Whether a column's maps count labels, or else give workers' labels; `None` if they may do neither.
fn are_counts(clues: Clues<'_>, column: usize) -> Option<bool> {
    let (name, mut tally) = (clues.name(column), Tally::default());
    let maps = Vec::from_iter(clues.cells(column).filter_map(cells::map));
    let rows =
        Vec::from_iter(maps.iter().map(|map| Vec::from_iter(map.iter().map(|[_, it]| &**it))));
    for (row, map) in maps.iter().enumerate() {
        map.iter().for_each(|[key, value]| tally.add(row, &row.to_string(), Some(key), value, 1));
    }
    let are_numbers =
        rows.iter().flatten().all(|it| it.is_empty() || spelling::number(it).is_some());
    let are_workers = maps.iter().flatten().all(|[key, _]| names::is_of_worker(key));
    match are_numbers && !are_workers {
        _ if names::is_aside(name) && clues.reader.label.is_none() => None,
        true if rows.iter().flatten().any(|it| cells::count(it).is_err()) => None,
        true => numbers::are_counts(name, &numbers::Sums::of_rows(&rows)).then_some(true),
        false => {
            let is_named = are_workers || names::is_of_votes(name) || clues.reader.label.is_some();
            let are_flags = tally.labels.iter().all(|label| spelling::is_boolean(label));
            let do_agree = !are_flags && tally.kappa().is_some_and(|kappa| kappa > 0.2);
            (tally.are_labels_shared() && (is_named || do_agree)).then_some(false)
        }
    }
}

/// The columns that each list the workers who chose one class: a name is under several, but never twice in a row.
fn choosers(clues: Clues<'_>) -> Option<Vec<usize>> {
    let is_free = |&column: &usize| {
        let name = clues.table.nested(column).map_or(clues.name(column), |(_, key)| key);
        !names::is_beside_votes(name) && !names::is_of_votes(name) && !names::is_identifier(name)
    };
    clues.reader.label.is_none().then_some(())?;
    let lists = clues.columns().filter(is_free).map(|at| (at, sampled(clues, list_in(clues, at))));
    let mut lists = Vec::from_iter(lists);
    let has_several = |cells: &[Vec<String>]| cells.iter().any(|list| list.len() > 1);
    lists.iter().find(|(_, cells)| has_several(cells))?;
    let mut n_holders: HashMap<String, usize> = HashMap::default();
    for (_, cells) in &lists {
        let names = HashSet::from_iter(cells.iter().flatten());
        names.into_iter().for_each(|name| *n_holders.entry(name.clone()).or_default() += 1);
    }
    lists.retain(|(at, cells)| {
        let is_shared = |name: &&String| n_holders[*name] > 1;
        let names = cells.iter().flatten();
        let is_listed = clues.table.column(*at).any(|cell| cell == cells::NO_LABELS);
        is_listed && HashSet::from_iter(names.clone()).len() <= n_holders.len() / 2
            || 2 * names.clone().filter(is_shared).count() > names.count()
    });
    let rows = || {
        (0..clues.table.sample.len())
            .map(|row| Vec::from_iter(lists.iter().flat_map(|(_, cells)| cells[row].clone())))
    };
    let n_several = rows().filter(|names| names.len() > 1).count();
    let is_sure = lists.len() > 1
        && lists.iter().any(|(_, cells)| has_several(cells))
        && n_several > 2
        && 10 * rows().filter(|names| !is_distinct(names)).count() <= n_several;
    is_sure.then(|| lists.iter().map(|(at, _)| *at).collect())
}

pub fn columns(clues: Clues<'_>) -> Result<Vec<usize>> {
    Ok(candidates(clues)?.iter().map(|column| column.at).collect())
}

/// The columns that hold lists of a few short values.
fn candidates(clues: Clues<'_>) -> Result<Vec<List>> {
    const FEW_VALUES: usize = 20;
    let given = clues
        .reader
        .label
        .as_ref()
        .map(|given| columns::position(clues.header(), given, "label"))
        .transpose()?;
    let is_named = |at: usize| {
        let name = clues.name(at);
        !words::has_word(name, NOT_VOTES)
            && !names::hints_at_no_vote(name)
            && !name.ends_with("_list")
            || name.starts_with("annot")
    };
    let holds_lists = |column: &List| {
        let is_plural = || {
            clues.name(column.at).ends_with(['s', 'S'])
                && LABEL.mention(clues.name(column.at)).is_some()
        };
        let is_list = column.separator.map_or_else(
            || clues.cells(column.at).any(|cell| cells::list(cell).is_some()),
            |_| given.is_some() || is_plural() || are_ratings(clues, *column),
        );
        let lists = if is_list { sampled(clues, *column) } else { Vec::new() };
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
    Ok(columns
        .into_iter()
        .map(|at| list_in(clues, at))
        .filter(|list| !clues.cells(list.at).any(|cell| cells::map(cell).is_some()))
        .filter(holds_lists)
        .collect())
}

/// By the last part of the name, since `annotators.label` holds labels.
fn is_of_workers(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    let is_named = WORKER.mention(last).is_some()
        || (WORKER.mention(name).is_some() && names::is_identifier(last));
    is_named && LABEL.mention(last).is_none()
}

/// A column with such a name, whose lists are as long as those of the labels.
fn partner(clues: Clues<'_>, labels: List, is_named: fn(&str) -> bool) -> Option<List> {
    let lengths = |column: List| sampled(clues, column).iter().map(Vec::len).collect::<Vec<_>>();
    let columns = clues.columns().filter(|&at| at != labels.at && is_named(clues.name(at)));
    let mut columns: Vec<List> = columns
        .map(|at| list_in(clues, at))
        .filter(|&column| lengths(column) == lengths(labels))
        .collect();
    // Lists of the workers' ages or countries are as long, but repeat within a row.
    columns.retain(|column| {
        clues.name(column.at).ends_with("status")
            || sampled(clues, *column).iter().all(|list| is_distinct(list))
    });
    let stem = clues.name(labels.at);
    columns
        .iter()
        .find(|column| clues.name(column.at).starts_with(stem))
        .or(columns.first())
        .copied()
}

/// Whether the lists are of small whole numbers, and at least three long.
fn are_ratings(clues: Clues<'_>, column: List) -> bool {
    let mut lists =
        clues.table.sample.iter().map(|row| column.of(row)).filter(|list| !list.is_empty());
    lists.all(|list| list.len() > 2 && list.iter().all(|element| element.parse::<i8>().is_ok()))
}

/// Whether the lists have one length and one sum, as counts or shares of the classes do.
fn are_tallies(clues: Clues<'_>, labels: List) -> bool {
    let measure = |list: &Vec<String>| {
        let sum = list.iter().map(|element| element.parse::<f64>().ok()).sum::<Option<f64>>();
        sum.map(|sum| (list.len(), (100.0 * sum).round() as i64))
    };
    let measures: HashSet<_> = sampled(clues, labels).iter().map(measure).collect();
    clues.table.sample.len() > 2 && measures.len() == 1 && !measures.contains(&None)
}

fn ask_which(clues: Clues<'_>, columns: impl Iterator<Item = usize>) -> Error {
    let columns = Vec::from_iter(columns);
    let problem = format!("the columns {} could each hold the votes", clues.names(&columns));
    ask(problem, columns.iter().map(|&column| clues.set("label", &[column])))
}
