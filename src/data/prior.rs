//! What is known of an item before its labels are read. No other file looks at gold.

use std::sync::Arc;

use super::truth::find_item;
use super::vocabulary::Matcher;
use super::{Annotations, ClassId, ItemId, Truth};
use crate::numeric::simplex;
use crate::{Error, Result, Warning, WarningKind, text};

/// What one item's class is expected to be, before its labels are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ItemPrior {
    /// The item is like any other.
    Prevalence,
    Known(ClassId),
}

impl ItemPrior {
    #[inline(always)]
    pub fn is_known(self) -> bool {
        self != Self::Prevalence
    }

    pub fn class(self) -> Option<usize> {
        match self {
            Self::Prevalence => None,
            Self::Known(class) => Some(class.index()),
        }
    }

    /// Turns the prevalence of the states, `n_subtypes` to a class, into the item's own weights.
    #[inline(always)]
    pub fn weigh(self, states: &mut [f64], n_subtypes: usize) {
        self.rule_out(states, n_subtypes, 0.0);
    }

    /// As [`weigh`](Self::weigh), for logarithms.
    #[inline(always)]
    pub fn weigh_logs(self, logs: &mut [f64], n_subtypes: usize) {
        self.rule_out(logs, n_subtypes, f64::NEG_INFINITY);
    }

    /// Overrules class probabilities that were found without this prior.
    #[inline(always)]
    pub fn impose(self, probabilities: &mut [f64]) {
        if let Self::Known(class) = self {
            simplex::set_one_hot(probabilities, class.index());
        }
    }

    #[inline(always)]
    fn rule_out(self, states: &mut [f64], n_subtypes: usize, impossible: f64) {
        if let Self::Known(class) = self {
            states[..class.index() * n_subtypes].fill(impossible);
            states[(class.index() + 1) * n_subtypes..].fill(impossible);
        }
    }
}

/// The standard errors by which a sample may have more gold than chance gives on average.
const CHANCE_ERRORS: f64 = 3.0;

/// Every item's prior.
#[derive(Clone, Default)]
pub(super) struct Priors {
    gold: Option<Arc<[Option<ClassId>]>>,
    /// Pairs of item and class, for items that a later batch may bring.
    waiting: Arc<[[String; 2]]>,
}

impl Priors {
    /// The priors of some items, which are numbered afresh.
    pub fn select(&self, items: impl Iterator<Item = usize>) -> Self {
        let gold = self.gold.as_ref().map(|gold| items.map(|item| gold[item]).collect());
        Self { gold, ..self.clone() }
    }

    pub fn without_waiting(&self) -> Self {
        Self { gold: self.gold.clone(), ..Self::default() }
    }

    /// The same priors, for classes that are numbered afresh.
    pub fn renumbered(&self, renumber: impl Fn(ClassId) -> Result<ClassId>) -> Result<Self> {
        let renumber = |class: &Option<ClassId>| class.map(&renumber).transpose();
        let gold = self.gold.as_ref().map(|gold| gold.iter().map(renumber).collect());
        Ok(Self { gold: gold.transpose()?, ..self.clone() })
    }
}

impl Annotations {
    /// The same labels with known classes for some items, in addition to any that it had.
    ///
    /// Gold fixes its own items and teaches a model about the workers. However it was chosen, it does not
    /// recalibrate the other items; a random sample belongs in [`with_checked`](Self::with_checked).
    ///
    /// Gold for an item without labels draws a warning, and is not used until a
    /// [later batch](Self::extended) labels that item.
    ///
    /// # Errors
    /// If a class is unknown, an item is given two classes, or no item matches.
    pub fn with_gold(&self, gold: &Truth) -> Result<Self> {
        let resolved = gold.resolve(self, true)?;
        let known = resolved.classes.iter().enumerate();
        let waiting = gold.iter().filter(|(item, _)| find_item(self, item).is_none());
        let mut data = self.clone();
        data.add_gold(
            known.filter_map(|(item, class)| Some((item, (*class)?))),
            waiting.map(|(item, class)| [item.to_owned(), class.to_owned()]),
        );
        data.drop_checked_gold();
        if !resolved.unknown_items.is_empty() {
            let message = format!(
                "gold is not used for {} without labels: {}",
                text::count(resolved.unknown_items.len(), "item"),
                text::list(&resolved.unknown_items)
            );
            data.warn(Warning::new(WarningKind::UnusedInput, message));
        }
        Ok(data)
    }

    /// An item's known class.
    #[inline(always)]
    pub fn gold(&self, item: ItemId) -> Option<ClassId> {
        *self.priors.gold.as_ref()?.get(item.index())?
    }

    /// How many items have gold.
    pub fn n_gold(&self) -> usize {
        self.known_classes().count()
    }

    #[inline(always)]
    pub(crate) fn prior(&self, item: usize) -> ItemPrior {
        self.gold(ItemId(item as u32)).map_or(ItemPrior::Prevalence, ItemPrior::Known)
    }

    /// Each item that has gold, with its class.
    pub(crate) fn known_classes(&self) -> impl Iterator<Item = (usize, ClassId)> {
        let gold = self.priors.gold.as_deref().unwrap_or_default();
        gold.iter().enumerate().filter_map(|(item, class)| Some((item, (*class)?)))
    }

    /// An item is gold or checked, since a model that is told a checked item's class could not be scored on it.
    ///
    /// Gold that a sample has met by chance is like the other gold, and unlike the items that the sample speaks for, so
    /// it leaves the sample. Gold that was plainly copied from the sample does not.
    pub(super) fn drop_checked_gold(&mut self) {
        let items = self.checked_classes().map(|(item, _)| item);
        let both: Vec<usize> = items.filter(|&item| self.prior(item).is_known()).collect();
        if both.is_empty() {
            return;
        }
        let by_chance = self.n_checked() as f64 * self.n_gold() as f64 / self.n_items() as f64;
        if both.len() < self.n_checked()
            && both.len() as f64 <= by_chance + CHANCE_ERRORS * by_chance.sqrt()
        {
            let checked = Arc::make_mut(&mut self.evidence.checked);
            let moved = Vec::from_iter(both.iter().filter_map(|item| checked.remove_entry(item)));
            Arc::make_mut(&mut self.evidence.weights)
                .retain(|item, _| both.binary_search(item).is_err());
            self.add_gold(moved, []);
            let problem = format!(
                "the gold has {} too, which therefore do not count as part of the random sample",
                text::count(both.len(), "checked item")
            );
            return self.warn(Warning::new(WarningKind::UnusedInput, problem));
        }
        let Some(gold) = self.priors.gold.as_mut() else { return };
        let gold = Arc::make_mut(gold);
        both.iter().for_each(|&item| gold[item] = None);
        let message = format!(
            "gold is not used for {}: {}",
            text::count(both.len(), "checked item"),
            text::list(both.iter().map(|&item| self.items().at(item)))
        );
        self.warn(Warning::new(WarningKind::UnusedInput, message));
    }

    /// The gold of items that have no label yet.
    pub(crate) fn waiting_gold(&self) -> &[[String; 2]] {
        &self.priors.waiting
    }

    /// Later gold wins over earlier.
    pub(crate) fn add_gold(
        &mut self,
        known: impl IntoIterator<Item = (usize, ClassId)>,
        waiting: impl IntoIterator<Item = [String; 2]>,
    ) {
        let mut known = known.into_iter().peekable();
        if known.peek().is_some() {
            let mut gold: Vec<_> = self.items().ids().map(|item| self.gold(item)).collect();
            known.for_each(|(item, class)| gold[item] = Some(class));
            self.priors.gold = Some(gold.into());
        }
        self.priors.waiting = self.priors.waiting.iter().cloned().chain(waiting).collect();
    }

    /// Takes over the gold of data whose items are all among ours.
    pub(super) fn inherit_gold(&mut self, part: &Self) -> Result<()> {
        let classes = Matcher::new(self.classes().iter(), self.catalog.merge_spellings);
        let find = |item: &str, class: &str| {
            Some((self.items().id(item)?.index(), ClassId(classes.find(class)?)))
        };
        let (mut known, mut waiting) = (Vec::new(), Vec::new());
        for pair @ [item, class] in part.waiting_gold() {
            match find(item, class) {
                Some(found) => known.push(found),
                None => waiting.push(pair.clone()),
            }
        }
        for (item, class) in part.known_classes() {
            let (item, class) = (part.items().at(item), &part.classes()[class]);
            known.push(find(item, class).ok_or_else(|| {
                let (item, class) = (text::quote(item), text::quote(class));
                Error::input(format!("item {item} has the gold {class}, which must stay a class"))
            })?);
        }
        self.add_gold(known, waiting);
        Ok(())
    }
}
