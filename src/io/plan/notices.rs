//! What a user should know of a plan: what it chose, left out and ignored.

use super::clues::Clues;
use super::grid;
use super::layout::{Author, Layout, Plan};
use crate::Remedy;
use crate::io::terms::columns::{COUNT, ITEM, LABEL};
use crate::io::terms::{names, words};

type Notice = (String, Remedy);

pub fn of(clues: Clues<'_>, plan: &Plan) -> Vec<Notice> {
    let others = left_out(clues, plan);
    let mut notices = match plan.layout {
        Layout::Long { label, .. } => choices(clues, plan, label, &others),
        _ => Vec::from_iter(unread_votes(clues, plan, &others)),
    };
    if plan.key.is_none() && plan.layout.author().is_some() {
        let problem = "took the same row of each file as the same item".to_owned();
        notices.push((problem, "if a column names the items, give it as `item`".into()));
    }
    let is_block = clues.reader.label.as_ref().is_some_and(|it| clues.listed(it, "").is_err());
    let ignored: &[&str] = match &plan.layout {
        Layout::Transposed(_) => &["worker_from"],
        Layout::Wide { .. } if is_block => &["worker_from", "transpose"],
        Layout::Wide { .. } | Layout::Counts(_) => &["label", "worker_from", "transpose"],
        layout => match layout.author() {
            Some(Author::Named(_)) => &["transpose"],
            Some(Author::Column(_)) => &["worker_from", "transpose"],
            None if matches!(layout, Layout::Lists { .. }) => &["worker_from", "transpose"],
            _ => &["worker", "worker_from", "transpose"],
        },
    };
    let layout = format!("the layout {}", plan.layout.format());
    notices.extend(clues.reader.ignored(ignored, &layout).map(|it| (it, "leave that out".into())));
    notices
}

/// The columns that hold something and are not read.
pub fn left_out(clues: Clues<'_>, plan: &Plan) -> Vec<usize> {
    let used = plan.columns();
    let is_left_out = |column: &usize| {
        !used.contains(column)
            && !names::is_index(clues.name(*column))
            && clues.table.column(*column).next().is_some()
    };
    clues.columns().filter(is_left_out).collect()
}

/// Where columns are workers or classes, one that is left out may be a loss of votes.
fn unread_votes(clues: Clues<'_>, plan: &Plan, others: &[usize]) -> Option<Notice> {
    let counts_items = |&&column: &&usize| {
        COUNT.tier(clues.name(column)).is_some() && grid::counts_items(clues, column)
    };
    let remedy = match (&plan.layout, others.iter().find(counts_items)) {
        (Layout::Wide { weight: None, .. }, Some(&count)) if clues.reader.format.is_none() => {
            format!(
                "if {} counts the items that had a row's labels, use `format` patterns; `worker` lists",
                clues.names(&[count])
            )
        }
        (Layout::Wide { .. }, _) => "`worker` lists".to_owned(),
        (Layout::Counts(_), _) => "with `format` counts, `worker` lists".to_owned(),
        (Layout::Transposed(_), _) => "`item` lists".to_owned(),
        (Layout::OneHot { .. }, _) => "`label` lists".to_owned(),
        (Layout::Choosers(_), _) => "with `format` votes, `label` lists".to_owned(),
        _ => return None,
    };
    let problem = format!("left out the columns {}", clues.names(others));
    (!others.is_empty()).then(|| (problem, format!("{remedy} the ones to read").into()))
}

/// Where a better name or a guess, and not the user, chose between columns.
fn choices(clues: Clues<'_>, plan: &Plan, label: usize, others: &[usize]) -> Vec<Notice> {
    let item = plan.key.as_ref().map(|key| (ITEM, key.0.clone()));
    let roles = item.into_iter().chain([(LABEL, vec![label])]);
    let notices = roles.filter(|(role, _)| !clues.reader.is_given(role.setting)).filter_map(
        |(role, chosen)| {
            let (first, setting) = (clues.name(chosen[0]), role.setting);
            let is_guess = role.tier(first).is_none() && setting == LABEL.setting;
            let is_rival = |name: &str| {
                role.tier(name).is_some() || (is_guess && !names::is_beside_votes(name))
            };
            let rivals =
                Vec::from_iter(others.iter().copied().filter(|&it| is_rival(clues.name(it))));
            let mut problem = format!("took {} as the {setting}", clues.names(&chosen));
            if !rivals.is_empty() {
                problem += &format!(", and not {}", clues.names(&rivals));
            }
            // Only `item` leaves no doubt: beside an `answer`, a `label` may be the truth.
            let is_doubtful =
                chosen.len() > 1 || (!rivals.is_empty() && words::key(first) != ITEM.setting);
            is_doubtful.then(|| (problem, format!("`{setting}` chooses").into()))
        },
    );
    notices.collect()
}
