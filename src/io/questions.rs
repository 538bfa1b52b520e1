//! The questions of an export. The first that suits the reader is collected.

use foldhash::HashMap;

use super::Reader;
use super::reader::Answers;
use crate::{Error, Result, text};
use crate::{Remedy, Suggestion};

#[derive(Default)]
pub(super) struct Questions {
    /// Each one's answers, and whether it suits.
    seen: HashMap<String, (usize, bool)>,
    /// In order, each with the column that names it if a table has one for that.
    names: Vec<(String, Option<usize>)>,
    chosen: Option<String>,
    /// A fault in its answers, which matters only if it turns out to be the one meant.
    pub fault: Option<Error>,
}

impl Questions {
    pub fn note(&mut self, question: &str, column: Option<usize>, reader: &Reader) {
        if !self.seen.contains_key(question) {
            self.seen.insert(
                question.to_owned(),
                (0, reader.answers != Answers::Questions && suits(question, reader)),
            );
            self.names.push((question.to_owned(), column));
        }
    }

    pub fn into_names(self) -> Vec<(String, Option<usize>)> {
        self.names
    }

    pub fn selects(&mut self, question: &str, reader: &Reader) -> bool {
        self.note(question, None, reader);
        let Some((n_answers, suits)) = self.seen.get_mut(question) else { return false };
        *n_answers += 1;
        *suits
            && (joins(reader) || self.chosen.get_or_insert_with(|| question.to_owned()) == question)
    }

    /// Whether `label` is the whole name of one question, and suits others too.
    pub fn is_shadowed(&self, reader: &Reader) -> bool {
        self.n_suiting() > 1
            && reader.label.as_ref().is_some_and(|wanted| self.seen.contains_key(wanted))
    }

    pub fn check(self, reader: &Reader) -> Result<()> {
        let n_suiting = self.n_suiting();
        if self.seen.is_empty() || n_suiting == 1 || (n_suiting > 1 && joins(reader)) {
            return self.fault.map_or(Ok(()), Err);
        }
        let mut listed: Vec<_> =
            self.seen.iter().filter(|(_, (_, suits))| *suits || n_suiting == 0).collect();
        listed.sort_by_key(|&(name, &(n_answers, _))| (std::cmp::Reverse(n_answers), name));
        let choices = listed.iter().map(|(name, (n, _))| {
            (Suggestion::set("label", name), format!(" ({})", text::count(*n, "answer")))
        });
        let problem = match reader.label.as_ref().filter(|_| n_suiting == 0) {
            Some(wanted) => format!("there is no question {}", text::quote(wanted)),
            None => "there are several questions".to_owned(),
        };
        Err(Error::input(problem).with_remedy(Remedy::any_of(choices)))
    }

    fn n_suiting(&self) -> usize {
        self.seen.values().filter(|(_, suits)| *suits).count()
    }
}

/// A name that ends in `/*` takes all the questions that it suits as one.
fn joins(reader: &Reader) -> bool {
    reader.label.as_ref().is_some_and(|wanted| wanted.ends_with("/*"))
}

/// A part of a name will do: `T0` for `500/T0`, or `animal` for `Answer.animal.label`.
fn suits(question: &str, reader: &Reader) -> bool {
    let parts = |name: &str| format!("/{}/", name.to_lowercase().replace(['.', ':'], "/"));
    reader.label.as_deref().is_none_or(|wanted| match reader.revision.is_label_exact {
        true => question == wanted,
        false => parts(question).contains(&parts(wanted.trim().trim_end_matches("/*"))),
    })
}
