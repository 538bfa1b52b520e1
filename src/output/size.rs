//! How much data there is, in words.

use crate::Annotations;
use crate::text::grouped_count as count;

pub(crate) fn of_classes(data: &Annotations) -> String {
    let mut size =
        format!("{} on {}", count(data.n_labels(), "label"), count(data.n_copies(), "item"));
    if !data.is_anonymous() {
        size += &format!(" from {}", count(data.workers().len(), "worker"));
    }
    format!("{size}, {}", count(data.n_classes(), "class"))
}

pub(crate) fn of_sets(data: &crate::Ticks) -> String {
    format!(
        "{}, {}, {}",
        count(data.items().len(), "item"),
        count(data.workers().len(), "worker"),
        count(data.classes().len(), "class")
    )
}

pub(crate) fn of_comparisons(data: &crate::Comparisons) -> String {
    format!(
        "{} of {} by {}",
        count(data.len(), "comparison"),
        count(data.things().len(), "thing"),
        count(data.workers().len(), "worker")
    )
}

pub(crate) fn of_marks<M: crate::marks::Mark>(data: &crate::marks::Markings<M>) -> String {
    format!(
        "{} on {} from {}",
        count(data.n_marks(), M::NOUN),
        count(data.items().len(), "item"),
        count(data.workers().len(), "worker")
    )
}
