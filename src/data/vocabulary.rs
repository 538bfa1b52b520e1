//! Turns the spellings that occur into classes and external labels.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{ClassId, Names, Scheme, spelling};
use crate::Suggestion;
use crate::error::{Error, Result};
use crate::intern::Interner;
use crate::intern::Strings;
use crate::remedy::remedy;
use crate::{Warning, WarningKind, text};

/// Far above real tasks, and low enough to catch a column of free text early.
pub(crate) const MAX_LABELS: usize = 100_000;

/// Finds a name in a list: exactly, or else by its spelling key if only one name has that key.
#[derive(Clone, Default)]
pub(crate) struct Matcher {
    exact: HashMap<String, u32>,
    by_key: HashMap<String, Option<u32>>,
    tolerant: bool,
}

impl Matcher {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>, tolerant: bool) -> Self {
        let mut matcher = Self { tolerant, ..Self::default() };
        names.into_iter().zip(0..).for_each(|(name, index)| matcher.insert(name, index));
        matcher
    }

    fn insert(&mut self, name: &str, index: u32) {
        self.exact.insert(name.to_owned(), index);
        if self.tolerant {
            for key in spelling::code_key(name).into_iter().chain([spelling::key(name)]) {
                self.by_key.entry(key).and_modify(|only| *only = None).or_insert(Some(index));
            }
        }
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let only = |key: String| *self.by_key.get(&key)?;
        let by_key = || only(spelling::key(name)).or_else(|| only(spelling::code_key(name)?));
        self.exact.get(name).copied().or_else(|| self.tolerant.then(by_key)?)
    }
}

/// The spellings seen so far, each in the group of the label that it stands for.
#[derive(Clone)]
pub(crate) struct Vocabulary {
    scheme: Scheme,
    spellings: Interner,
    /// Groups are the external labels, then the declared or discovered classes.
    group_of: Vec<u32>,
    n_groups: usize,
    groups: Matcher,
}

/// The final labels.
pub(super) struct Resolved {
    pub names: Strings,
    pub n_classes: usize,
    pub label_of_spelling: Vec<u32>,
    pub warning: Option<Warning>,
}

impl Vocabulary {
    pub fn new(scheme: Scheme) -> Self {
        let groups = Matcher::new(scheme.declared(), scheme.merge_spellings == Some(true));
        let n_groups = scheme.declared().count();
        Self { scheme, spellings: Interner::default(), group_of: Vec::new(), n_groups, groups }
    }

    pub fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    #[cfg(feature = "json")]
    pub fn scheme_mut(&mut self) -> &mut Scheme {
        &mut self.scheme
    }

    pub fn spellings(&self) -> &Interner {
        &self.spellings
    }

    /// Numbers a spelling, checking it against the scheme.
    #[inline]
    pub fn intern(&mut self, label: &str) -> Result<u32> {
        match self.spellings.find(label) {
            Some(spelling) => Ok(spelling),
            None => self.admit(label),
        }
    }

    /// The position of a spelling's label among the external labels and then the classes.
    pub fn group(&self, spelling: u32) -> usize {
        self.group_of[spelling as usize] as usize
    }

    #[cold]
    fn admit(&mut self, label: &str) -> Result<u32> {
        self.validate_scheme()?;
        if label.trim().is_empty() {
            return Err(Error::input("the label is empty"));
        }
        let group = match (self.groups.find(label), &self.scheme.classes) {
            (Some(group), _) => group,
            (None, Some(classes)) if self.scheme.is_for_prediction => {
                let (label, classes) = (text::quote(label), text::list(classes));
                let problem = format!(
                    "the label {label} is not one of the classes ({classes}) that the fit knows"
                );
                return Err(Error::input(problem).with_remedy(
                    "learn it in an `update` of the fit, or add it to `external` or `missing`",
                ));
            }
            (None, Some(classes)) => {
                return Err(Error::input(format!(
                    "the label {} is not one of the classes ({})",
                    text::quote(label),
                    text::list(classes)
                ))
                .with_remedy("add it to `classes` or `external`"));
            }
            (None, None) if self.n_groups == MAX_LABELS => {
                return Err(Error::too_large(format!(
                    "there are more than {MAX_LABELS} different labels"
                ))
                .with_remedy("is this free text or an id?"));
            }
            (None, None) => {
                self.groups.insert(label, self.n_groups as u32);
                self.n_groups += 1;
                self.n_groups as u32 - 1
            }
        };
        self.group_of.push(group);
        Ok(self.spellings.intern(label))
    }

    pub fn validate_scheme(&self) -> Result<()> {
        if !self.group_of.is_empty() {
            return Ok(());
        }
        if self.scheme.classes.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::setting("`classes` is empty"));
        }
        for (name, index) in self.scheme.declared().zip(0..) {
            if name.trim().is_empty() {
                return Err(Error::setting("a name in `classes` or `external` is empty"));
            }
            if self.groups.find(name) != Some(index) {
                let name = text::quote(name);
                return Err(Error::setting(format!(
                    "{name} occurs twice in `classes` and `external`"
                )));
            }
        }
        Ok(())
    }

    /// Ends the input by parting `2.1` from `2.10` if one worker uses both, given each vote's worker and spelling.
    ///
    /// What `settled` says of a key stands: earlier votes have lost their own spellings, and so prove nothing.
    pub(super) fn part_codes(
        &mut self,
        votes: impl Iterator<Item = (u32, u32)>,
        settled: &mut BTreeMap<String, bool>,
    ) -> Option<Warning> {
        let (spellings, n_declared) = (self.spellings.strings(), self.scheme.declared().count());
        let mut doubtful: BTreeMap<u32, BTreeMap<usize, &str>> = BTreeMap::new();
        for (name, &group) in spellings.iter().zip(&self.group_of) {
            if let Some(zeros) = spelling::code_zeros(name).filter(|_| group as usize >= n_declared)
            {
                doubtful.entry(group).or_default().entry(zeros).or_insert(name);
            }
        }
        doubtful.retain(|_, codes| codes.len() > 1);
        if doubtful.is_empty() {
            return None;
        }

        let zeros = Vec::from_iter(spellings.iter().map(spelling::code_zeros));
        let (mut first, mut mixed) = (HashMap::default(), HashSet::default());
        for (worker, spelling) in votes {
            let group = self.group_of[spelling as usize];
            if let Some(zeros) = zeros[spelling as usize]
                && *first.entry((worker, group)).or_insert(zeros) != zeros
            {
                mixed.insert(group);
            }
        }
        let (mut new_groups, mut parted) = (HashMap::default(), BTreeSet::new());
        for (group, codes) in doubtful {
            let Some(key) = codes.values().next().map(|name| spelling::key(name)) else { continue };
            let is_new = !settled.contains_key(&key);
            let is_apart = settled.entry(key).or_insert(mixed.contains(&group));
            *is_apart &= !self.scheme.ordinal;
            if *is_apart {
                parted.extend(codes.values().copied().filter(|_| is_new));
                for &zeros in codes.keys().skip(1) {
                    new_groups.insert((group, Some(zeros)), self.n_groups as u32);
                    self.n_groups += 1;
                }
            }
        }
        for (group, zeros) in self.group_of.iter_mut().zip(zeros) {
            *group = new_groups.get(&(*group, zeros)).copied().unwrap_or(*group);
        }
        (!parted.is_empty()).then(|| {
            let codes = text::list(parted);
            let problem =
                format!("took {codes} as different codes, since one worker writes both forms");
            Warning::new(WarningKind::SuspectInput, problem)
                .with_remedy("if they are numbers, declare the `classes`, or use `ordinal`")
        })
    }

    /// Names and orders the labels, given the spelling of every vote, and the names of any earlier classes.
    pub(super) fn resolve(
        &self,
        votes: &[u32],
        earlier: Option<&Names<ClassId>>,
    ) -> Result<Resolved> {
        self.validate_scheme()?;
        let members = self.members(votes, earlier);
        let mut names: Vec<&str> = self.scheme.declared().collect();
        let tidy = |spelling| if self.groups.tolerant { str::trim(spelling) } else { spelling };
        names.extend(members[names.len()..].iter().map(|spellings| tidy(spellings[0])));

        let n_external = self.scheme.external.len();
        let mut order = self.class_order(&names[n_external..])?;
        let n_classes = order.len();
        order.iter_mut().for_each(|class| *class += n_external);
        order.extend(0..n_external);
        let mut label_of_group = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&group, label)| label_of_group[group] = label);

        Ok(Resolved {
            names: order.iter().map(|&group| names[group]).collect(),
            n_classes,
            label_of_spelling: self.group_of.iter().map(|&g| label_of_group[g as usize]).collect(),
            warning: merge_notice(order.iter().map(|&group| (names[group], &members[group][..]))),
        })
    }

    /// Each group's spellings, commonest first, so that row order cannot change a class's name.
    ///
    /// Two classes are named alike, as Booleans or as digits: as they were earlier, or as most labels have them.
    fn members(&self, votes: &[u32], earlier: Option<&Names<ClassId>>) -> Vec<Vec<&str>> {
        let spellings = self.spellings.strings();
        let mut uses = vec![0_usize; spellings.len()];
        votes.iter().for_each(|&spelling| uses[spelling as usize] += 1);
        let mut order: Vec<usize> = (0..spellings.len()).collect();
        let n_boolean: usize = order
            .iter()
            .filter(|&&s| spelling::is_boolean(spellings.get(s)))
            .map(|&s| uses[s])
            .sum();
        let are_boolean =
            earlier.map_or(2 * n_boolean >= votes.len(), |it| it.iter().any(spelling::is_boolean));
        order.sort_by_key(|&s| {
            let name = spellings.get(s);
            (
                spelling::is_boolean(name) != are_boolean,
                std::cmp::Reverse(uses[s]),
                name.len(),
                name,
            )
        });
        let mut members = vec![Vec::new(); self.n_groups];
        order.into_iter().for_each(|s| members[self.group_of[s] as usize].push(spellings.get(s)));
        members
    }

    fn class_order(&self, classes: &[&str]) -> Result<Vec<usize>> {
        if self.scheme.classes.is_some() {
            return Ok((0..classes.len()).collect());
        }
        if self.scheme.ordinal
            && let Some(word) = classes.iter().find(|class| spelling::number(class).is_none())
        {
            return Err(Error::input(format!(
                "the classes have no order, since {} is not a number",
                text::quote(word)
            ))
            .with_remedy("give their order with `classes`, or list any label that is no class in `missing` or `external`"));
        }
        Ok(spelling::sorted_order(classes))
    }
}

fn merge_notice<'a>(labels: impl Iterator<Item = (&'a str, &'a [&'a str])>) -> Option<Warning> {
    let merges = text::abridge(labels.flat_map(|(name, spellings)| {
        let others = spellings.iter().filter(move |&&spelling| spelling != name);
        others.map(move |other| format!("{} as {}", text::quote(other), text::quote(name)))
    }));
    let notice = Warning::new(WarningKind::MergedSpellings, format!("read {merges}"));
    (!merges.is_empty()).then(|| {
        notice.with_remedy(remedy!(
            "use {it} to keep them apart",
            it = Suggestion::set("merge_spellings", false)
        ))
    })
}
