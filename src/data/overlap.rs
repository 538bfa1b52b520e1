//! Whether the labels overlap enough to compare workers.

use super::Annotations;
use crate::numeric::union_find::UnionFind;
use crate::{Warning, WarningKind, text};

impl Annotations {
    /// Whether some item has labels from two workers.
    pub(crate) fn has_overlap(&self) -> bool {
        (0..self.n_items()).any(|item| {
            let workers = &self.votes.workers[self.votes.span(item)];
            match self.is_anonymous() {
                true => self.votes.n_labels_on(item) > 1,
                false => workers.iter().any(|&worker| worker != workers[0]),
            }
        })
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
        let warning = |problem: &str| Warning::new(WarningKind::Unidentifiable, problem);
        if self.n_gold() > 0 {
            None
        } else if self.n_labels() > 0 && !self.names_a_class() {
            Some(warning("every label is external, so nothing tells the classes apart"))
        } else if !self.has_overlap() {
            let problem = "no item has labels from two workers, so reliability cannot be estimated \
                           and the confidence is not evidence";
            Some(warning(problem).with_remedy("add overlap or `gold`"))
        } else {
            let groups = text::count(self.separate_groups()?.len(), "group");
            Some(warning(&format!(
                "the workers form {groups} that share no item, so reliability compares only within a group"
            )))
        }
    }

    /// Those of the [separate groups](Self::separate_groups) that labelled no gold item.
    pub(crate) fn groups_without_gold(&self) -> Vec<Vec<usize>> {
        let Some(mut groups) = self.separate_groups() else { return Vec::new() };
        let mut has_gold = vec![false; self.n_workers()];
        for (item, _) in self.known_classes() {
            self.votes.of(item).for_each(|(worker, _)| has_gold[worker] = true);
        }
        groups.retain(|group| !group.iter().any(|&worker| has_gold[worker]));
        groups
    }

    /// The groups of workers that share no item with each other, if there are several.
    fn separate_groups(&self) -> Option<Vec<Vec<usize>>> {
        let mut sets = UnionFind::new(self.n_workers());
        let mut n_groups = self.n_workers();
        for item in 0..self.n_items() {
            if n_groups <= 1 {
                return None;
            }
            for pair in self.votes.workers[self.votes.span(item)].windows(2) {
                n_groups -= usize::from(sets.join(pair[0] as usize, pair[1] as usize));
            }
        }
        let mut groups = vec![Vec::new(); self.n_workers()];
        for (worker, _) in (0..).zip(self.worker_loads()).filter(|&(_, load)| load > 0) {
            groups[sets.first(worker)].push(worker);
        }
        groups.retain(|group| !group.is_empty());
        (groups.len() > 1).then_some(groups)
    }
}
