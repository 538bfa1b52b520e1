//! Shapes of data that are more often a mistake than meant.

use foldhash::{HashMap, HashSet};

use crate::data::item_data::JOINT;
use crate::data::votes::Votes;
use crate::data::{Id, spelling};
use crate::io::answers::Account;
use crate::io::plan::{Tally, scores_error};
use crate::io::settings::{Format, Reader};
use crate::io::terms::cells;
use crate::remedy::remedy;
use crate::{Annotations, Error, Names, Remedy, Result, Suggestion, Warning, WarningKind};

/// Smaller data can have any shape.
const MIN_LABELS: usize = 10;

type Hint = (String, Remedy);

pub fn for_data(data: &Annotations, account: &Account) -> Vec<Warning> {
    let of_classes = (!data.has_declared_classes()).then(|| {
        let problem = |class| format!("{} is taken as one class", crate::text::quote(class));
        let joined = [';', ','].into_iter().find_map(|joiner| joined_class(data, joiner));
        let joined = joined.map(|class| {
            (
                problem(class),
                remedy!("if it is several, use {sets}", sets = Suggestion::flag("multi_label")),
            )
        });
        joined
            .or_else(|| placeholder(data))
            .or_else(|| marked_twin(data))
            .or_else(|| unused_external(data))
    });
    let of_shape = (data.n_labels() >= MIN_LABELS).then(|| shape(data, account));
    let warning = |(problem, remedy): Hint| {
        Warning::new(WarningKind::SuspectInput, problem).with_remedy(remedy)
    };
    let hints =
        [of_classes, of_shape, Some(unmatched_column(data))].into_iter().flatten().flatten();
    hints.map(warning).chain(for_names(data)).collect()
}

pub fn for_names(data: &Annotations) -> impl Iterator<Item = Warning> + use<> {
    [float_twin("items", data.items()), float_twin("workers", data.workers())].into_iter().flatten()
}

/// Both `1` and `1.0`, as pandas writes a column of whole numbers that has a gap. They may also be
/// a chapter and its section, so they are not merged.
fn float_twin<I: Id>(what: &str, names: &Names<I>) -> Option<Warning> {
    fn whole(part: &str) -> &str {
        let number = part.trim_end_matches('0').strip_suffix('.');
        number.filter(|number| number.parse::<i64>().is_ok()).unwrap_or(part)
    }
    let is_dotted = |name: &&str| name.as_bytes().windows(2).any(|pair| pair == b".0");
    // Where all are written alike, no name is looked up.
    names.iter().find(|name| !is_dotted(name))?;
    let (float, plain) = names.iter().filter(is_dotted).find_map(|name| {
        let plain = Vec::from_iter(name.split(JOINT).map(whole)).join(JOINT);
        (plain != name && names.id(&plain).is_some()).then_some((name, plain))
    })?;
    let problem = format!("{plain:?} and {float:?} are taken as different {what}");
    let remedy =
        "if they are one, write the ids as whole numbers, in pandas with astype(\"Int64\")";
    Some(Warning::new(WarningKind::SuspectInput, problem).with_remedy(remedy))
}

/// Refuses scores, and sets: a vertical bar joins the classes that we write.
pub fn refuse_other_answers(data: &Annotations, reader: &Reader) -> Result<()> {
    let is_told = data.has_declared_classes() || data.catalog.ordinal || reader.earlier.is_some();
    if !is_told && data.classes().iter().any(|class| class.contains(['.', ','])) {
        let tally = Tally::of(data);
        if tally.are_scores() {
            return Err(scores_error(&tally));
        }
    }
    match joined_class(data, '|').filter(|_| !data.has_declared_classes()) {
        Some(class) => Err(cells::not_single(class).with_remedy(remedy!(
            "use {sets}, or declare it as one of the `classes`",
            sets = Suggestion::flag("multi_label")
        ))),
        None => Ok(()),
    }
}

/// Refuses a confidence that is the probability of one of two classes, whichever the label is.
pub fn refuse_fixed_class(data: &Annotations) -> Result<()> {
    if data.n_classes() != 2 || !data.has_confidence() {
        return Ok(());
    }
    // For each worker and label, how many confidences are below a half, and how many above.
    let mut counts = vec![[[0; 2]; 2]; data.n_workers()];
    for (position, (&worker, &label)) in
        data.votes.workers.iter().zip(&data.votes.labels).enumerate()
    {
        if let Some(confidence) =
            data.votes.confidence(position).filter(|&it| it != 0.5 && label < 2)
        {
            counts[worker as usize][label as usize][usize::from(confidence > 0.5)] += 1;
        }
    }
    let favoured = |counts: &[[usize; 2]; 2]| {
        (0..2).find(|&label| {
            matches!([counts[label], counts[1 - label]], [[0, above], [below, 0]] if above.min(below) >= MIN_LABELS)
        })
    };
    let Some((worker, class)) =
        counts.iter().enumerate().find_map(|(worker, own)| Some((worker, favoured(own)?)))
    else {
        return Ok(());
    };
    let [worker, class] =
        [data.workers().at(worker), data.classes().at(class)].map(crate::text::quote);
    Err(Error::input(format!(
        "the confidence of {worker} is above a half just where their label is {class}, so it looks like the probability of that class"
    ))
    .with_remedy("give each label's own probability, or a column p_<class> for each class; or use `ignore_confidence`"))
}

/// A column of probabilities whose class is spelt otherwise among the labels.
fn unmatched_column(data: &Annotations) -> Option<Hint> {
    let Votes { statements, labels, .. } = &*data.votes;
    let lacks_column = |&at: &usize| {
        statements.has_distribution(at) && !statements.has_column(labels[at] as usize)
    };
    let is_class = |&at: &usize| (labels[at] as usize) < data.n_classes();
    let position = statements
        .has_distributions()
        .then(|| (0..labels.len()).filter(is_class).find(lacks_column))??;
    let label = crate::text::quote(data.label_names().at(labels[position] as usize));
    let problem = format!(
        "the label {label} has no column of probabilities, so those of its rows are not used"
    );
    Some((
        problem,
        "name each column p_ and then the label, or list the label in `external`".into(),
    ))
}

/// A class whose parts are all classes themselves.
fn joined_class(data: &Annotations, joiner: char) -> Option<&str> {
    let is_class = |part: &str| data.classes().id(part.trim()).is_some();
    data.classes().iter().find(|class| {
        class.contains(joiner)
            && spelling::number(class).is_none()
            && class.split(joiner).all(is_class)
    })
}

fn shape(data: &Annotations, account: &Account) -> Option<Hint> {
    let (n_labels, n_items, n_workers, n_classes) =
        (data.n_labels(), data.n_copies(), data.n_workers(), data.n_classes());
    let mean_length = data.classes().iter().map(str::len).sum::<usize>() / n_classes;
    let (problem, remedy) = if 2 * n_classes > n_labels || (n_classes >= 10 && mean_length > 50) {
        (
            format!("{n_labels} labels take {n_classes} different values"),
            "is `label` a column of free text or of ids?",
        )
    } else if account.formats() == [Format::Votes] && n_classes > 100 * n_items {
        (
            format!("{n_items} lists of votes take {n_classes} different values"),
            "if each list is a column, as in Stan's data, save them as a table",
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
    } else if has_namesakes(data, account) {
        (
            "files of the same name in different folders are taken as different workers".to_owned(),
            "if they are one worker's, use `worker_from` file",
        )
    } else if n_labels == n_items && n_workers > 1 {
        ("every item has one label".to_owned(), "is `item` a column that only numbers the rows?")
    } else if n_workers > 5 * n_items && n_workers >= 30 {
        (
            format!("there are {n_workers} workers for only {n_items} items"),
            "are `item` and `worker` swapped?",
        )
    } else {
        return None;
    };
    Some((problem, remedy.into()))
}

/// Folders that each hold a batch have the same files, and share no item.
fn has_namesakes(data: &Annotations, account: &Account) -> bool {
    let files = data.workers().iter().filter(|worker| account.authors.contains(*worker));
    let names: Vec<&str> = files.filter_map(|file| Some(file.rsplit_once('/')?.1)).collect();
    HashSet::from_iter(&names).len() < names.len() && data.overlap_warning().is_some()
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
            (problem.to_owned(), "if each row is one tag of an answer, use `multi_label`")
        }
        [_, _, ..] => (
            problem,
            "if each file or folder is one worker's, say so with `worker_from`; if several columns tell the items apart, list them in `item`",
        ),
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
    if words.len() > 1 && words.len() < numbers.len() {
        let problem =
            format!("{} are taken as classes, beside the numbers", crate::text::list(&words));
        return Some((problem, "if they are none, list them in `missing` or `external`".into()));
    }
    let odd_one = words.first().filter(|_| words.len() == 1 && numbers.len() > 1);
    let usual =
        words.iter().find(|class| ["n/a", "-", "--", "?"].contains(&&*class.to_lowercase()));
    let class = usual.or(odd_one).copied().or(code.map(|(class, _)| class))?;
    let remedy = remedy!(
        "if it is none, use {missing}, or {external}",
        missing = Suggestion::set("missing", class),
        external = Suggestion::set("external", class),
    );
    Some((format!("{} is taken as a class", crate::text::quote(class)), remedy))
}

/// If it is misspelt, the label that was meant has become a class.
fn unused_external(data: &Annotations) -> Option<Hint> {
    let mut externals = data.n_classes()..data.n_answers();
    let unused = externals.find(|&label| !data.votes.labels.contains(&(label as u32)))?;
    let problem = format!(
        "nobody gave the external label {}",
        crate::text::quote(data.label_names().at(unused))
    );
    Some((problem, "is it misspelt in `external`?".into()))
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
                "is one a slip?".into(),
            )
        })
    })
}
