//! Results as a service returns them: with the names and the intervals that their methods give.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::allocate::Purchases;
use crate::audit::Audit;
use crate::compare::ModelComparison;
use crate::live::{LiveItem, LiveWorker};
use crate::marks::{Mark, MarkAgreement, MarkFit, MarkScores, MarkedItem};
use crate::multilabel::{SetFit, SetScores, Tagger};
use crate::plan::{Outlook, Verdict};
use crate::ranking::Ranking;
use crate::sample::Posterior;
use crate::{Error, Item, output, typed};

/// Serialises a type as a struct of these fields, each computed from `$it`.
macro_rules! fields {
    ($([$($generics:tt)*] $name:literal $type:ty: |$it:ident| { $($field:ident: $value:expr),* $(,)? })*) => {$(
        #[doc = concat!("A struct with the fields", $(" `", stringify!($field), "`",)* ".")]
        impl<$($generics)*> Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let $it = self;
                let mut fields = serializer.serialize_struct($name, [$(stringify!($field)),*].len())?;
                $(fields.serialize_field(stringify!($field), &$value)?;)*
                fields.end()
            }
        }
    )*};
}

/// Pairs that are serialised as a map, in their order.
struct Map<K, V>(Vec<(K, V)>);

fn map<K, V>(keys: impl IntoIterator<Item = K>, values: impl IntoIterator<Item = V>) -> Map<K, V> {
    Map(keys.into_iter().zip(values).collect())
}

impl<K: Serialize, V: Serialize> Serialize for Map<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

fields! {
    [] "Item" Item<'_>: |it| {
        item: it.name(),
        class: it.class(),
        confidence: it.confidence(),
        is_tied: it.is_tied(),
        n_labels: it.n_labels(),
        probabilities: map(it.fit.data().classes().iter(), it.probabilities()),
    }
    [I: Serialize, C: Serialize] "Item" typed::Item<'_, I, C>: |it| {
        item: it.id(),
        class: it.class(),
        confidence: it.confidence(),
        is_tied: it.is_tied(),
        n_labels: it.n_labels(),
        classes: Vec::from_iter(it.classes()),
        probabilities: it.probabilities(),
    }
    [I: Serialize, W, C: Serialize] "Fit" typed::Fit<I, W, C>: |it| {
        model: it.untyped().model(),
        items: Vec::from_iter(it.items()),
        warnings: it.warnings(),
    }
    [] "LiveItem" LiveItem<'_>: |it| {
        item: it.name(),
        class: it.class(),
        confidence: it.confidence(),
        is_settled: it.is_settled(),
        n_labels: it.n_labels(),
        probabilities: map(it.live.classes(), it.probabilities()),
    }
    [I: Serialize, C: Serialize] "LiveItem" typed::LiveItem<'_, I, C>: |it| {
        item: it.id(),
        class: it.class(),
        confidence: it.confidence(),
        is_settled: it.is_settled(),
        n_labels: it.n_labels(),
        classes: Vec::from_iter(it.classes()),
        probabilities: it.probabilities(),
    }
    [] "LiveWorker" LiveWorker<'_>: |it| {
        worker: it.name(),
        n_labels: it.n_labels(),
        accuracy: it.accuracy(),
        is_flagged: it.is_flagged(),
    }
    [] "Audit" Audit: |it| {
        level: it.level(),
        max_error: it.max_error(),
        n_checked: it.n_checked(),
        n_unchecked: it.n_unchecked(),
        accuracy: it.accuracy(),
        threshold: it.threshold(),
        shares: map(it.data.classes().iter(), it.shares()),
        workers: map(it.data.workers().iter(), it.workers()),
        reliability: Vec::from_iter(it.reliability()),
        note: it.note(),
    }
    [] "Outlook" Outlook: |it| {
        labels_per_item: it.labels_per_item(),
        n_more_labels: it.n_more_labels(),
        accuracy: it.accuracy(),
        range: it.range(),
    }
    [] "Verdict" Verdict: |it| { would_more_help: it.would_more_help(), outlooks: it.outlooks(), doubt: it.doubt() }
    [] "Purchases" Purchases: |it| { labels: Vec::from_iter(it.iter()), warnings: it.warnings() }
    [] "Ranking" Ranking: |it| {
        things: output::ranking(it),
        workers: output::judges(it),
        control_effect: it.control_effect(),
        warnings: it.warnings(),
    }
    [] "SetFit" SetFit: |it| {
        items: Vec::from_iter((0..it.data().items().len()).map(|item| SetItem { fit: it, item })),
        workers: output::taggers(it),
        warnings: it.warnings(),
    }
    [] "SetItem" SetItem<'_>: |it| {
        item: it.fit.data().items().at(it.item),
        classes: it.fit.labels(it.item),
        probabilities: map(it.fit.data().classes().iter(), it.fit.probabilities().row(it.item).to_vec()),
    }
    [] "Tagger" Tagger: |it| {
        n_answers: it.n_answers(),
        n_ticks: it.n_ticks(),
        precision: it.precision(),
        recall: it.recall(),
        f1: it.f1(),
    }
    [] "SetScores" SetScores: |it| {
        n_items: it.n_items(),
        micro_f1: it.micro_f1(),
        macro_f1: it.macro_f1(),
        accuracy: it.accuracy(),
        log_loss: it.log_loss(),
    }
    [M: Mark + Serialize] "MarkedItem" MarkedItem<'_, M>: |it| {
        item: it.name(),
        marks: it.marks(),
        confidences: it.confidences(),
        confidence: it.confidence(),
    }
    [M: Mark + Serialize] "MarkFit" MarkFit<M>: |it| { items: Vec::from_iter(it.items()), warnings: it.warnings() }
    [] "MarkScores" MarkScores: |it| {
        n_items: it.n_items(),
        f1: it.f1(),
        precision: it.precision(),
        recall: it.recall(),
        word_error_rate: it.word_error_rate(),
    }
    [] "MarkAgreement" MarkAgreement: |it| { overall: it.overall(), pairs: output::mark_pairs(it, 1) }
    [] "Posterior" Posterior: |it| { parameters: output::posterior(it), notes: it.notes(), warnings: it.warnings() }
    [] "ModelComparison" ModelComparison: |it| { models: output::comparison(it), warnings: it.warnings() }
    [] "Error" Error: |it| { kind: it.kind(), message: it.to_string(), problem: it.problem(), remedy: it.remedy() }
}

#[cfg(feature = "tasks")]
fields! {
    [] "Outcome" crate::tasks::Outcome: |it| {
        table: it.table().ok(),
        page: it.page(),
        notes: Vec::from_iter(it.notes().iter().map(ToString::to_string)),
        warnings: it.warnings(),
    }
}

struct SetItem<'a> {
    fit: &'a SetFit,
    item: usize,
}
