//! Shapes of data that are more often a mistake than meant.

use foldhash::{HashMap, HashSet};

use super::columns::option;
use super::{Account, Format};
use crate::data::spelling;
use crate::{Annotations, Warning, WarningKind};

/// Smaller data can have any shape.
const MIN_LABELS: usize = 10;

type Hint = (String, String);

pub(super) fn for_data(data: &Annotations, account: &Account) -> Vec<Warning> {
    let of_classes =
        (!data.has_declared_classes()).then(|| placeholder(data).or_else(|| marked_twin(data)));
    let of_shape = (data.n_labels() >= MIN_LABELS).then(|| shape(data, account));
    let warning = |(problem, remedy): Hint| {
        Warning::new(WarningKind::SuspectInput, problem).with_remedy(remedy)
    };
    [of_classes, of_shape].into_iter().flatten().flatten().map(warning).collect()
}

fn shape(data: &Annotations, account: &Account) -> Option<Hint> {
    let (n_labels, n_items, n_workers, n_classes) =
        (data.n_labels(), data.n_items(), data.n_workers(), data.n_classes());
    let mean_length = data.classes().iter().map(str::len).sum::<usize>() / n_classes;
    let (problem, remedy) = if 2 * n_classes > n_labels || (n_classes >= 10 && mean_length > 50) {
        (
            format!("{n_labels} labels take {n_classes} different values"),
            "is `label` a column of free text or of ids?",
        )
    } else if data.is_anonymous() {
        return None;
    } else if 4 * data.n_repeats() > n_labels {
        repeats(data, account)?
    } else if data.n_repeats() > 0 && account.formats() == [Format::Wide] {
        (
            "several rows name one item".to_owned(),
            "if they are different items, name the columns that tell them apart with `item`",
        )
    } else if n_labels == n_items {
        ("every item has one label".to_owned(), "is `item` a column that only numbers the rows?")
    } else if n_workers > 5 * n_items && n_workers >= 30 {
        (
            format!("there are {n_workers} workers for only {n_items} items"),
            "are `item` and `worker` swapped?",
        )
    } else {
        return None;
    };
    Some((problem, remedy.to_owned()))
}

/// A worker who really labels an item again mostly says the same.
fn repeats(data: &Annotations, account: &Account) -> Option<(String, &'static str)> {
    let (mut n_distinct, mut n_named) = (0, 0);
    for item in 0..data.n_items() {
        n_distinct += data.votes.of(item).collect::<HashSet<_>>().len();
        n_named += data.votes.of(item).map(|(_, label)| label).collect::<HashSet<_>>().len();
    }
    let always_differ = data.catalog.repeats == crate::Repeats::All
        && 10 * (data.n_labels() - n_distinct) < data.n_repeats();
    let problem = format!("{} workers keep relabelling items", data.n_workers());
    Some(match account.formats() {
        _ if always_differ && n_named == data.n_labels() => {
            (problem, "are `worker` and `label` swapped?")
        }
        _ if always_differ => {
            let problem =
                "workers keep giving an item several labels, which count as separate votes";
            (
                problem.to_owned(),
                "is each row one tag of an answer, or the answer to another question?",
            )
        }
        [_, _, ..] => {
            (problem, "if each file or folder is one worker's, say so with `worker_from`")
        }
        [Format::Wide] => (
            problem,
            "if each row is one label, name the columns with `item`, `worker` and `label`",
        ),
        _ => return None,
    })
}

/// A class that may stand for no label: a usual word for that, or a code below the others.
fn placeholder(data: &Annotations) -> Option<Hint> {
    let (numbers, words): (Vec<&str>, Vec<&str>) =
        data.classes().iter().partition(|class| spelling::number(class).is_some());
    let values = || numbers.iter().filter_map(|class| Some((*class, spelling::number(class)?)));
    let is_only_negative =
        values().filter(|&(_, value)| value < 0.0).count() == 1 && numbers.len() > 2;
    let code = values()
        .find(|&(_, value)| is_only_negative && [-1.0, -9.0, -99.0, -999.0].contains(&value));
    let odd_one = words.first().filter(|_| words.len() == 1 && numbers.len() > 1);
    let usual =
        words.iter().find(|class| ["n/a", "-", "--", "?"].contains(&&*class.to_lowercase()));
    let class = usual.or(odd_one).copied().or(code.map(|(class, _)| class))?;
    let remedy = format!(
        "if it is none, use {}, or {}",
        option("missing", class),
        option("external", class)
    );
    Some((format!("{} is taken as a class", crate::text::quote(class)), remedy))
}

/// A class that is another with a full stop, quotes or Markdown, as language models write them.
fn marked_twin(data: &Annotations) -> Option<Hint> {
    let by_key: HashMap<_, _> = data.classes().iter().map(|c| (spelling::key(c), c)).collect();
    data.classes().iter().find_map(|class| {
        let is_mark = |c: char| "\"'`*".contains(c);
        let bare = class.trim_start_matches(is_mark).trim_end_matches(|c| is_mark(c) || c == '.');
        let plain = *by_key.get(&spelling::key(bare))?;
        (bare != class && plain != class).then(|| {
            (
                format!("{class:?} and {plain:?} are taken as different classes"),
                "is one a slip?".to_owned(),
            )
        })
    })
}
