//! Reads one file or sheet: as a platform's export, or by a plan.

use std::borrow::Cow;

use crate::io::answers::{Collector, read_rows};
use crate::io::plan::{self, Author, Clues, Key, Layout, Questions};
use crate::io::settings::{Answers, Missing, Reader};
use crate::io::table::{Content, InputTable, Suitability};
use crate::io::terms::columns::{REMARK, TRUTH};
use crate::io::terms::{names, own_output};
use crate::io::{comparisons, platforms};
use crate::remedy::remedy;
use crate::{Error, ItemData, Result, Suggestion};

const OWN_OUTPUT: &str = "crowdlabel's own output";

pub fn take(reader: &Reader, content: Content<'_>, collector: &mut Collector<'_>) -> Result<()> {
    if content.is_own_output() {
        return collector.leave_out(OWN_OUTPUT);
    } else if collector.revision.copy.as_deref() == Some(collector.file()) {
        return collector.leave_out("a copy of the other files' votes");
    }
    #[cfg(feature = "json")]
    let content = match content {
        Content::Json(mut records) => {
            match platforms::read_json(reader, &mut records, collector)? {
                true => return Ok(()),
                false => Content::Json(records),
            }
        }
        other => other,
    };
    let mut table = content.into_table(&Reader { holds_votes: true, ..reader.clone() })?;
    if platforms::read_table(reader, &mut table, collector)? {
        return Ok(());
    }
    let reader = &*with_key(reader, &table, &collector.keeper.data);
    let clues = collector.clues(reader, &table);
    if let Some(content) = other_content(clues) {
        return collector.leave_out(content);
    } else if reader.answers == Answers::Questions {
        let questions = Questions::find(clues).map_err(|error| table.blame_header(error))?;
        return note_questions(questions, &mut table, collector);
    }
    let plan = refuse_comparisons(clues).and_then(|()| plan::choose(clues)).and_then(|plan| {
        match plan.is_weak && collector.revision.doubts_weak_tables {
            true => Err(plan::offer(clues, Error::input("the files cover the same items, and their columns hardly agree, so each file may be one worker's"))),
            false => Ok(plan),
        }
    });
    let plan = plan.map_err(|error| table.blame_header(error))?;
    // Where columns are workers or classes, a warning names the others.
    if matches!(
        plan.layout,
        Layout::Long { .. } | Layout::Likeliest { .. } | Layout::Lists { .. } | Layout::Map { .. }
    ) {
        for column in plan::left_out(clues, &plan) {
            let position = collector.account.left_out.len();
            collector.account.left_out.entry(table.header[column].clone()).or_insert(position);
        }
    }
    let (n_before, is_weak) = (collector.account.n_rows, plan.is_weak);
    let is_plain = table.header.iter().take(3).eq(["item", "worker", "label"])
        && table.header.len() == 3 + plan.stated.columns().count();
    read_rows(plan, &mut table, collector)?;
    let (file, n_rows) = (collector.file().to_owned(), collector.account.n_rows - n_before);
    collector.account.weak_tables.extend(is_weak.then_some(n_rows));
    if is_plain {
        collector.account.plain_tables.push((file, n_rows));
    }
    Ok(())
}

fn note_questions(
    questions: Questions,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    match questions {
        Questions::Rows(column) => collector.for_each_row(table, |row, collector| {
            row.name(column, "question").map(|name| collector.note_question(name, Some(column)))
        }),
        Questions::Named(names) => {
            names.iter().for_each(|name| collector.note_question(name, None));
            Ok(())
        }
    }
}

fn refuse_comparisons(clues: Clues<'_>) -> Result<()> {
    let (reader, free) =
        (clues.reader, clues.columns().map(|column| clues.name(column).to_owned()));
    let is_told = reader.label.is_some()
        || reader.format.is_some()
        || reader.transpose
        || clues.is_list(reader.worker.as_ref());
    let has_named_votes = |plan: plan::Plan| {
        plan.layout.author().is_none()
            && plan.layout.votes().iter().all(|&at| names::is_of_votes(clues.name(at)))
    };
    if is_told
        || !comparisons::are_in(&Vec::from_iter(free))
        || plan::propose(clues).is_ok_and(has_named_votes)
    {
        return Ok(());
    }
    Err(Error::input("these are comparisons of two things").with_remedy(remedy!(
        "use rank, or workers with {flag}; or name a `label` to aggregate",
        flag = Suggestion::flag("comparisons")
    )))
}

/// A directory of labels often has their truth, or what we made of them, in it too.
fn other_content(clues: Clues<'_>) -> Option<&'static str> {
    let (header, is_truth) = (clues.header(), |name: &str| TRUTH.tier(name) == Some(0));
    let is_told = clues.reader.is_layout_told();
    if own_output::is_named(header.iter().map(String::as_str))
        && (clues.author.is_some() || !is_told)
    {
        return Some(OWN_OUTPUT);
    }
    let has_workers = header.iter().any(|name| names::is_of_worker(name));
    let is_summary = |file: &str| (is_truth(file) || REMARK.tier(file) == Some(1)) && !has_workers;
    let is_known = |file: &&str| is_summary(file) || (header.len() == 2 && is_truth(&header[1]));
    clues.author.filter(is_known).map(|_| "known classes or a summary")
}

/// A table that has the columns which named the earlier items names its own by them too.
fn with_key<'r>(reader: &'r Reader, table: &InputTable<'_>, known: &ItemData) -> Cow<'r, Reader> {
    match Key::like(known, table) {
        Some(key) if reader.item.is_none() && !reader.transpose => {
            let positions: Vec<String> = key.0.iter().map(|at| (at + 1).to_string()).collect();
            Cow::Owned(reader.clone().item(positions.join(",")))
        }
        _ => Cow::Borrowed(reader),
    }
}

/// Whether a sheet with this name holds labels.
pub fn suitability(reader: &Reader, table: &InputTable<'_>, sheet: &str) -> Suitability {
    let (reader, missing) =
        (&*with_key(reader, table, &reader.known_items), &Missing::new(reader, &reader.scheme));
    let alone = Clues { reader, table, missing, author: None, peers: &[], keeps_spaces: false };
    let own = Clues { author: Some(sheet), ..alone };
    let has_several_workers = |plan: plan::Plan| match plan.layout {
        Layout::Long { author: Author::Column(at), .. } => {
            table.column(at).min() != table.column(at).max()
        }
        _ => true,
    };
    if table.header.len() < 2 || table.sample.is_empty() {
        Suitability::None
    } else if platforms::matches_table(reader, &table.header) {
        Suitability::Whole
    } else if other_content(own).is_some() {
        Suitability::None
    } else if plan::propose(alone).is_ok_and(has_several_workers) {
        Suitability::Whole
    } else if plan::propose(own).is_ok() {
        Suitability::OneWorker
    } else if table.header.len() > 2 && table.sample.len() > 1 {
        Suitability::Doubtful
    } else {
        Suitability::None
    }
}
