//! Gathers the marks of a read into answers, and accounts for its rows.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::kind::Readable;
use crate::data::marks::markings::{check_size, settle};
use crate::error::Place;
use crate::io::answers::Account;
use crate::io::settings::{Format, Reader};
use crate::marks::Markings;
use crate::{Error, ItemData, Repeats, Result, Warning, WarningKind, text};

pub struct Collector<'a, M> {
    pub reader: &'a Reader,
    pub account: Account,
    data: Markings<M>,
    /// What these files say of the items. It wins over what the earlier data said.
    item_data: ItemData,
    /// The answers of this file that may go on in later rows, each with the place of its first.
    open: IndexMap<(u32, String), (Vec<M>, Place), foldhash::fast::RandomState>,
    /// By worker, the items on which they have no mark, and which they may never have seen.
    maybe_unseen: BTreeMap<String, Vec<String>>,
    /// Of such workers: the items that anybody marked in these files, and how many each did.
    answered: BTreeSet<u32>,
    n_answered: BTreeMap<String, usize>,
    n_repeats: usize,
    first_in_plain_units: Option<M>,
    /// The file's own worker.
    pub author: String,
    /// Whether some answer named its worker, and whether one went by its file.
    pub has_named_workers: bool,
    pub has_authors: bool,
    /// The questions of an export that had such marks.
    pub questions: BTreeSet<String>,
}

impl<'a, M: Readable> Collector<'a, M> {
    pub fn new(reader: &'a Reader, earlier: Option<&Markings<M>>) -> Self {
        Self {
            reader,
            account: Account::default(),
            data: Markings { warnings: Vec::new(), ..earlier.cloned().unwrap_or_default() },
            item_data: ItemData::new(),
            open: IndexMap::default(),
            maybe_unseen: BTreeMap::new(),
            answered: BTreeSet::new(),
            n_answered: BTreeMap::new(),
            n_repeats: 0,
            first_in_plain_units: None,
            author: String::new(),
            has_named_workers: false,
            has_authors: false,
            questions: BTreeSet::new(),
        }
    }

    pub fn skip(&mut self, reason: &'static str) {
        *self.account.skipped.entry(reason).or_default() += 1;
    }

    /// The worker who is named, or else the file's own.
    pub fn worker(&mut self, named: Option<&str>) -> String {
        let named = if self.reader.worker_from.is_some() { None } else { named };
        self.has_named_workers |= named.is_some();
        self.has_authors |= named.is_none();
        named.unwrap_or(&self.author).to_owned()
    }

    /// The text of an item, if these files have given it.
    pub fn text_of(&self, item: &str) -> Option<&str> {
        self.item_data.get(item, "text")
    }

    /// Adds an item that may get no answer.
    pub fn mention(&mut self, item: &str) {
        self.data.enter(item);
    }

    /// Says something about an item, which must not contradict what these files have said. Nor may an update change its text,
    /// in which the earlier offsets count.
    pub fn describe(&mut self, item: &str, column: &str, value: &str) -> Result<()> {
        let of_earlier =
            self.data.item_data.get(item, column).filter(|_| ["text", "tokens"].contains(&column));
        match self
            .item_data
            .get(item, column)
            .or(of_earlier.filter(|earlier| earlier.trim() != value.trim()))
        {
            Some(earlier) if earlier != value && !value.is_empty() => {
                let [item, earlier, value] = [item, earlier, value].map(text::quote);
                Err(Error::input(format!("item {item} has two different values of {column}: {earlier} and {value}"))
                    .with_remedy("check that all the files have the same items under the same names, or say with `item` what names one. The sentences of CoNLL files are numbered from 1, unless a line such as \"# id = s7\" names each"))
            }
            None if !value.is_empty() => self.item_data.insert(item, column, value),
            _ => Ok(()),
        }
    }

    /// Says how many tokens an item has, and what they are, unless all are empty.
    pub fn describe_tokens<'t>(
        &mut self,
        item: &str,
        tokens: impl Iterator<Item = &'t str>,
    ) -> Result<()> {
        let tokens =
            Vec::from_iter(tokens.map(|token| token.trim().replace(char::is_whitespace, "_")));
        if tokens.iter().any(|token| !token.is_empty()) {
            let tokens = Vec::from_iter(
                tokens.iter().map(|token| if token.is_empty() { "_" } else { token }),
            );
            self.describe(item, "tokens", &tokens.join(" "))?;
        }
        self.describe(item, "length", &tokens.len().to_string())
    }

    /// Adds some marks to a worker's answer in this file.
    pub fn add(
        &mut self,
        item: &str,
        worker: String,
        marks: Vec<M>,
        place: impl Fn() -> Place,
    ) -> Result<()> {
        self.check(item, &marks)?;
        let (all, _) = self
            .open
            .entry((self.data.enter(item), worker))
            .or_insert_with(|| (Vec::new(), place()));
        all.extend(marks);
        check_size::<M>(all.len())
    }

    /// Takes a worker's whole answer.
    pub fn answer(&mut self, item: &str, worker: &str, marks: Vec<M>) -> Result<()> {
        self.check(item, &marks)?;
        self.put(item, worker, marks)
    }

    /// As [`answer`](Self::answer), where an empty one does not show that the worker saw the item.
    pub fn answer_if_seen(&mut self, item: &str, worker: &str, marks: Vec<M>) -> Result<()> {
        if marks.is_empty() {
            self.data.enter(item);
            self.maybe_unseen.entry(worker.to_owned()).or_default().push(item.to_owned());
            return Ok(());
        }
        self.answered.insert(self.data.enter(item));
        *self.n_answered.entry(worker.to_owned()).or_default() += 1;
        self.answer(item, worker, marks)
    }

    pub fn gold(&mut self, item: &str, mut marks: Vec<M>) -> Result<()> {
        self.check(item, &marks)?;
        settle(&mut marks)?;
        let item = self.data.enter(item);
        self.data.gold.insert(item, marks.into());
        Ok(())
    }

    fn check(&mut self, item: &str, marks: &[M]) -> Result<()> {
        marks.iter().try_for_each(|mark| mark.check_unit(&mut self.first_in_plain_units))?;
        [&self.reader.item_data, &self.item_data]
            .into_iter()
            .try_for_each(|about| M::check_within(marks, item, about))
    }

    fn put(&mut self, item: &str, worker: &str, mut marks: Vec<M>) -> Result<()> {
        if let Some(earlier) = self.data.get(item, worker) {
            self.n_repeats += 1;
            match self.reader.scheme.repeats {
                Some(Repeats::First) => return Ok(()),
                Some(Repeats::All) if !M::IS_WHOLE => marks.extend_from_slice(earlier),
                _ => {}
            }
        }
        self.data.push(item, worker, marks)
    }

    pub fn end_file(&mut self, format: Format) -> Result<()> {
        self.account.formats.push(format);
        for ((item, worker), (marks, place)) in std::mem::take(&mut self.open) {
            let item = self.data.items.strings().get(item as usize).to_owned();
            self.put(&item, &worker, marks).map_err(|error| error.at(place))?;
        }
        Ok(())
    }

    pub fn finish(mut self, warnings: Vec<Warning>) -> Result<(Markings<M>, Account)> {
        if self.questions.len() > 1 {
            return Err(Error::input(format!(
                "the export has {} in several questions: {}",
                M::KIND,
                text::list(&self.questions)
            ))
            .with_remedy("choose one with `label`"));
        }
        self.settle_unseen()?;
        let outcome = match self.reader.scheme.repeats {
            Some(Repeats::First) => "the first is kept",
            Some(Repeats::All) if !M::IS_WHOLE => "their marks are joined",
            _ => "the last is kept",
        };
        let mut data = self.data;
        data.warn_of_repeats(self.n_repeats, outcome);
        data.warnings.extend(warnings);
        data.item_data = data.item_data.merged(&self.item_data)?;
        data.check_within()?;
        if self.reader.scheme.merge_spellings != Some(false) {
            data.merge_spellings();
        }
        if data.n_answers() + data.gold.len() == 0 {
            return Err(Error::input(format!("there are no {}: {}", M::KIND, self.account)));
        }
        Ok((data, self.account))
    }

    /// A worker who marked at least half of the items that anybody marked has been through them all.
    fn settle_unseen(&mut self) -> Result<()> {
        let mut partial = Vec::new();
        for (worker, items) in std::mem::take(&mut self.maybe_unseen) {
            let n_own = self.n_answered.get(&worker).copied().unwrap_or(0);
            if 2 * n_own >= self.answered.len() && !M::IS_WHOLE {
                items.iter().try_for_each(|item| self.put(item, &worker, Vec::new()))?;
            } else {
                *self.account.skipped.entry("unanswered").or_default() += items.len();
                partial.push(worker);
            }
        }
        if !partial.is_empty() && !M::IS_WHOLE {
            let problem = format!(
                "doccano does not say which examples a member saw, so those who marked less than half are taken to have seen only \
                 what they marked: {}",
                text::list(partial)
            );
            self.data.warnings.push(Warning::new(WarningKind::SuspectInput, problem));
        }
        Ok(())
    }
}
