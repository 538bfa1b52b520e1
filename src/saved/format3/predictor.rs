//! The section `predictor`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Form, Mirror, contradiction, distinct};
use crate::data::{self, Catalog, Origin};
use crate::intern::Strings;
use crate::{Annotations, ItemData, Predictor, Result};

mirror!(enum Repeats = crate::Repeats { All, First, Last });
mirror!(enum ConfidenceScale = crate::ConfidenceScale { Probability, Percent, Log, Score });

mirror! {
    #[derive(Default)]
    struct Stating = data::Stating { column: Option<String>, scales: BTreeMap<String, ConfidenceScale> }
}

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct PredictorSection<'a> {
    pub model: Cow<'a, str>,
    pub workers: Strings,
    /// The classes, then the external labels.
    pub labels: Vec<Cow<'a, str>>,
    pub n_classes: usize,
    pub declared: bool,
    pub ordinal: bool,
    pub anonymous: bool,
    pub merge_spellings: bool,
    pub repeats: Repeats,
    /// What the user said stands for no label.
    pub missing: Cow<'a, [String]>,
    #[serde(default)]
    pub stating: Stating,
    /// The key and the kept columns of the item data, without its items.
    #[serde(default)]
    pub item_columns: ItemData,
    pub originals: Option<Cow<'a, [usize]>>,
    pub form: Option<Form>,
}

impl<'a> PredictorSection<'a> {
    pub fn new(Predictor { model, terms, form, originals, .. }: &'a Predictor) -> Self {
        Self {
            model: model.into(),
            workers: terms.workers().iter().collect(),
            labels: terms.label_names().iter().map(Cow::from).collect(),
            n_classes: terms.n_classes(),
            declared: terms.catalog.is_declared,
            ordinal: terms.catalog.ordinal,
            anonymous: terms.catalog.anonymous,
            merge_spellings: terms.catalog.merge_spellings,
            repeats: Mirror::of(&terms.catalog.repeats),
            missing: Cow::from(&terms.catalog.origin.missing),
            stating: Mirror::of(&terms.catalog.origin.stating),
            item_columns: terms.item_data.clone(),
            originals: originals.as_ref().map(Cow::from),
            form: Mirror::of(form),
        }
    }

    #[cfg(feature = "json")]
    pub fn restore(self) -> Result<Predictor> {
        let terms = Annotations::from_parts(
            crate::Names::numbered(0),
            self.catalog()?,
            data::votes::Votes::empty(),
            Vec::new(),
        );
        self.restore_for(&terms)
    }

    pub(super) fn restore_for(self, data: &Annotations) -> Result<Predictor> {
        let mut predictor = Predictor::new(self.model.into_owned(), data);
        predictor.terms.item_data = self.item_columns;
        predictor.form = self.form.restore();
        predictor.originals = self.originals.map(Cow::into_owned);
        predictor.validate().map(|()| predictor)
    }

    pub fn catalog(&self) -> Result<Catalog> {
        let has_classes = (1..=self.labels.len()).contains(&self.n_classes);
        if !has_classes || (self.anonymous && self.workers.len() > 0) {
            return Err(contradiction());
        }
        Ok(Catalog {
            workers: distinct(self.workers.clone())?,
            classes: distinct(self.labels[..self.n_classes].iter().collect())?,
            labels: distinct(self.labels.iter().collect())?,
            is_declared: self.declared,
            ordinal: self.ordinal,
            repeats: self.repeats.clone().restore(),
            merge_spellings: self.merge_spellings,
            anonymous: self.anonymous,
            items_are_rows: false,
            n_repeats: 0,
            origin: Origin {
                missing: self.missing.to_vec(),
                stating: self.stating.clone().restore(),
                ..Origin::default()
            }
            .into(),
        })
    }
}
