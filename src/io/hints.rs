//! Shapes of data that are more often a mistake than meant.

use std::collections::HashMap;

use crate::data::spelling;
use crate::{Annotations, Warning, WarningKind};

/// Smaller data can have any shape.
const MIN_LABELS: usize = 10;

pub(super) fn for_data(data: &Annotations) -> Option<Warning> {
    let (n_labels, n_items, n_workers, n_classes) =
        (data.n_labels(), data.n_items(), data.n_workers(), data.n_classes());
    let mean_length = data.classes().iter().map(str::len).sum::<usize>() / n_classes;
    let placeholder = data
        .classes()
        .iter()
        .find(|class| ["n/a", "-", "--", "?"].contains(&&*class.to_lowercase()));
    let (problem, remedy) = if let Some(placeholder) =
        placeholder.filter(|_| !data.has_declared_classes())
    {
        (
            format!("{placeholder:?} is taken as a class"),
            "if it is none, list it in `missing` or `external`",
        )
    } else if let Some((marked, plain)) = marked_twin(data) {
        (format!("{marked:?} and {plain:?} are taken as different classes"), "is one a slip?")
    } else if n_labels < MIN_LABELS || data.is_anonymous() {
        return None;
    } else if 2 * n_classes > n_labels || (n_classes >= 10 && mean_length > 50) {
        (
            format!("{n_labels} labels take {n_classes} different values"),
            "is `label` a column of free text or of ids?",
        )
    } else if 4 * data.n_repeats() > n_labels && n_classes >= n_workers {
        (
            format!(
                "{n_workers} workers keep relabelling items, with {n_classes} different labels"
            ),
            "are `worker` and `label` swapped?",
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
    Some(Warning::new(WarningKind::SuspectInput, problem).with_remedy(remedy))
}

/// A class that is another with a full stop, quotes or Markdown, as language models write them.
fn marked_twin(data: &Annotations) -> Option<(&str, &str)> {
    if data.has_declared_classes() {
        return None;
    }
    let by_key: HashMap<_, _> = data.classes().iter().map(|c| (spelling::key(c), c)).collect();
    data.classes().iter().find_map(|class| {
        let is_mark = |c: char| "\"'`*".contains(c);
        let bare = class.trim_start_matches(is_mark).trim_end_matches(|c| is_mark(c) || c == '.');
        let plain = *by_key.get(&spelling::key(bare))?;
        (bare != class && plain != class).then_some((class, plain))
    })
}
