//! Whether the labels overlap enough to compare workers.

use super::votes::Votes;
use super::{Annotations, Catalog};
use crate::numeric::union_find::UnionFind;
use crate::{Warning, WarningKind, text};

impl Annotations {
    /// Whether some item has labels from two workers.
    pub(crate) fn has_overlap(&self) -> bool {
        self.votes.has_overlap(&self.catalog)
    }

    /// Whether anything ties the labels to the classes: gold, or workers who meet and name some.
    pub(crate) fn has_evidence(&self) -> bool {
        self.n_gold() > 0 || (self.has_overlap() && self.names_a_class())
    }

    /// Whether a close call between orders of the classes is worth a warning. Gold anchors them, and
    /// labels that are no evidence have a warning of their own.
    pub(crate) fn can_doubt_order(&self) -> bool {
        self.n_gold() == 0 && self.has_evidence() && !self.is_unanimous()
    }

    fn names_a_class(&self) -> bool {
        self.votes.labels.iter().any(|&label| (label as usize) < self.n_classes())
    }

    /// Whether no item has two different labels.
    pub(crate) fn is_unanimous(&self) -> bool {
        (0..self.n_items()).all(|item| {
            self.votes.labels[self.votes.span(item)].windows(2).all(|pair| pair[0] == pair[1])
        })
    }

    /// Warns if no fit to this data can compare its workers.
    pub(crate) fn overlap_warning(&self) -> Option<Warning> {
        if self.n_gold() > 0 || (self.n_checked() > 0 && !self.has_overlap()) {
            return None;
        }
        self.votes.overlap_warning(&self.catalog, self.names_a_class())
    }

    /// Those of the [separate groups](Votes::separate_groups) that labelled no gold item.
    pub(crate) fn groups_without_gold(&self) -> Vec<Vec<usize>> {
        let Some(mut groups) = self.votes.separate_groups(self.n_workers()) else {
            return Vec::new();
        };
        let mut has_gold = vec![false; self.n_workers()];
        for (item, _) in self.known_classes() {
            self.votes.of(item).for_each(|(worker, _)| has_gold[worker] = true);
        }
        groups.retain(|group| !group.iter().any(|&worker| has_gold[worker]));
        groups
    }
}

/// These look only at who answered, so they serve any kind of answer.
impl Votes {
    pub fn has_overlap(&self, catalog: &Catalog) -> bool {
        (0..self.n_items()).any(|item| {
            let workers = &self.workers[self.span(item)];
            match catalog.anonymous {
                true => self.n_labels_on(item) > 1,
                false => workers.iter().any(|&worker| worker != workers[0]),
            }
        })
    }

    pub(super) fn overlap_warning(
        &self,
        catalog: &Catalog,
        names_a_class: bool,
    ) -> Option<Warning> {
        let warning = |problem: &str| Warning::new(WarningKind::Unidentifiable, problem);
        if self.n_labels() > 0 && !names_a_class {
            Some(warning("every label is external, so nothing tells the classes apart"))
        } else if catalog.workers.len() == 1 {
            let problem = "there is only one worker, so nothing shows how often they are right, and the result \
                           takes them at their word";
            Some(warning(problem).with_remedy(
                "add a second worker, or give a random sample of true classes as `checked`",
            ))
        } else if !self.has_overlap(catalog) {
            let problem = "no item has labels from two workers, so reliability cannot be estimated and the confidence means little";
            Some(warning(problem).with_remedy("add overlap or `gold`"))
        } else {
            let groups = text::count(self.separate_groups(catalog.workers.len())?.len(), "group");
            Some(warning(&format!(
                "the workers form {groups} that share no item, so workers can be compared only within their own group"
            )))
        }
    }

    /// The groups of workers that share no item with each other, if there are several.
    fn separate_groups(&self, n_workers: usize) -> Option<Vec<Vec<usize>>> {
        let mut sets = UnionFind::new(n_workers);
        let mut n_groups = n_workers;
        for item in 0..self.n_items() {
            if n_groups <= 1 {
                return None;
            }
            for pair in self.workers[self.span(item)].windows(2) {
                n_groups -= usize::from(sets.join(pair[0] as usize, pair[1] as usize));
            }
        }
        let mut is_active = vec![false; n_workers];
        self.workers.iter().for_each(|&worker| is_active[worker as usize] = true);
        let mut groups = vec![Vec::new(); n_workers];
        for worker in (0..n_workers).filter(|&worker| is_active[worker]) {
            groups[sets.first(worker)].push(worker);
        }
        groups.retain(|group| !group.is_empty());
        (groups.len() > 1).then_some(groups)
    }
}
