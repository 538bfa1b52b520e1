//! The questions of an export. The first that suits the reader is collected.

use foldhash::HashMap;

use crate::io::plan::Tally;
use crate::io::settings::{Answers, Reader};
use crate::{Error, Result, text};
use crate::{Remedy, Suggestion};

#[derive(Default)]
pub struct Questions {
    /// Each one's number of answers, whether it suits, and what its first answers come to.
    seen: HashMap<String, (usize, bool, Tally)>,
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
                (
                    0,
                    reader.answers != Answers::Questions && suits(question, reader),
                    Tally::default(),
                ),
            );
            self.names.push((question.to_owned(), column));
        }
    }

    pub fn into_names(self) -> Vec<(String, Option<usize>)> {
        self.names
    }

    pub fn selects(
        &mut self,
        question: &str,
        [item, worker, label]: [&str; 3],
        reader: &Reader,
    ) -> bool {
        self.note(question, None, reader);
        let Some((n_answers, suits, tally)) = self.seen.get_mut(question) else { return false };
        if !worker.is_empty() {
            tally.add(0, item, Some(worker), label, 1);
        }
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
        let in_order = self.names.iter().filter_map(|(name, _)| self.seen.get_key_value(name));
        let mut listed: Vec<_> =
            in_order.filter(|(_, (_, suits, _))| *suits || n_suiting == 0).collect();
        listed.sort_by_key(|&(_, (n_answers, _, tally))| {
            (tally.labels.len() < 2, std::cmp::Reverse(*n_answers))
        });
        let names = text::list(listed.iter().map(|(name, _)| name));
        listed.retain(|(_, (.., tally))| tally.are_labels_shared() && !tally.are_scores());
        let choices = listed
            .iter()
            .map(|(name, (.., tally))| (Suggestion::set("label", name), format!(" ({tally})")));
        let problem = match reader.label.as_ref().filter(|_| n_suiting == 0) {
            Some(wanted) => format!("there is no question {}, among {names}", text::quote(wanted)),
            None => format!("there are several questions: {names}"),
        };
        let remedy = if listed.is_empty() {
            "choose one with `label`".into()
        } else {
            Remedy::any_of(choices)
        };
        Err(Error::input(problem).with_remedy(remedy))
    }

    fn n_suiting(&self) -> usize {
        self.seen.values().filter(|(_, suits, _)| *suits).count()
    }
}

/// A name that ends in `/*` takes all the questions that it suits as one.
fn joins(reader: &Reader) -> bool {
    reader.label.as_ref().is_some_and(|wanted| wanted.ends_with("/*"))
}

/// A part of a name will do: `T0` for `500/T0`, or `animal` for `Answer.animal.label`.
fn suits(question: &str, reader: &Reader) -> bool {
    let parts = |name: &str| format!("/{}/", name.to_lowercase().replace(['.', ':'], "/"));
    reader.label.as_deref().is_none_or(|wanted| match reader.is_label_exact {
        true => question == wanted,
        false => parts(question).contains(&parts(wanted.trim().trim_end_matches("/*"))),
    })
}
