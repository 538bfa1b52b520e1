//! The sections `answers` and `result` of a fit of spans, boxes or transcripts. A mark is saved in its public serde form.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mirror::each;
use super::{Mirror, Warning, contradiction};
use crate::data::marks::markings::settle;
use crate::marks::{Consensus, Mark, MarkFit, Markings};
use crate::{ItemData, Result};

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct MarksSection<'a, M: Clone> {
    items: Vec<Cow<'a, str>>,
    workers: Vec<Cow<'a, str>>,
    /// For each item, each worker's position with their marks.
    answers: Vec<Vec<(u32, Cow<'a, [M]>)>>,
    /// Each item's position with its marks.
    gold: Vec<(u32, Cow<'a, [M]>)>,
    item_data: ItemData,
}

impl<'a, M: Mark> MarksSection<'a, M> {
    pub fn new(data: &'a Markings<M>) -> Self {
        let listed = |marks: &'a BTreeMap<u32, Arc<[M]>>| {
            marks.iter().map(|(&position, marks)| (position, Cow::from(&marks[..]))).collect()
        };
        Self {
            items: data.items().map(Cow::from).collect(),
            workers: data.workers().map(Cow::from).collect(),
            answers: data.answers.iter().map(listed).collect(),
            gold: listed(&data.gold),
            item_data: data.item_data.clone(),
        }
    }

    pub fn restore(self) -> Result<Markings<M>> {
        let mut data = Markings { workers: self.workers.iter().collect(), ..Markings::new() };
        for (item, answers) in self.items.iter().zip(self.answers) {
            data.enter(item);
            for (worker, marks) in answers {
                data.push(
                    item,
                    self.workers.get(worker as usize).ok_or_else(contradiction)?,
                    marks.into_owned(),
                )?;
            }
        }
        for (item, marks) in self.gold {
            let mut marks = marks.into_owned();
            settle(&mut marks)?;
            data.answers.get(item as usize).ok_or_else(contradiction)?;
            data.gold.insert(item, marks.into());
        }
        Ok(Markings { item_data: self.item_data, ..data })
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct MarksResult<'a, M: Clone> {
    items: Vec<ItemResult<'a, M>>,
    warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
struct ItemResult<'a, M: Clone> {
    marks: Cow<'a, [M]>,
    confidences: Cow<'a, [f64]>,
    confidence: f64,
}

impl<'a, M: Mark> MarksResult<'a, M> {
    pub fn new(fit: &'a MarkFit<M>) -> Self {
        let item = |Consensus { marks, confidences, confidence }: &'a Consensus<M>| ItemResult {
            marks: marks.into(),
            confidences: confidences.into(),
            confidence: *confidence,
        };
        Self { items: fit.found.iter().map(item).collect(), warnings: each(&fit.warnings) }
    }

    pub fn restore(self, data: Markings<M>) -> Result<MarkFit<M>> {
        let is_sound = |found: &ItemResult<'_, M>| {
            found.marks.len() == found.confidences.len()
                && M::settle(&mut found.marks.to_vec()).is_ok()
        };
        if self.items.len() != data.answers.len() || !self.items.iter().all(is_sound) {
            return Err(contradiction());
        }
        let item = |ItemResult { marks, confidences, confidence }: ItemResult<'_, M>| Consensus {
            marks: marks.into(),
            confidences: confidences.into(),
            confidence,
        };
        let found = self.items.into_iter().map(item).collect();
        Ok(MarkFit { data: data.into(), found, warnings: self.warnings.restore() })
    }
}
