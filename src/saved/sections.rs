//! Today's format: a predictor that stands alone, the labels, and the result.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::forms::SavedForm;
use super::retired;
use crate::data::batches::Batches;
use crate::data::statements::Statements;
use crate::data::votes::{MAX_COUNTED, MAX_VOTES, Votes};
use crate::data::{Catalog, Id, Origin, OutsideEvidence, Stating};
use crate::fit::{Diagnostics, Form};
use crate::intern::Strings;
use crate::settings::Settings;
use crate::{
    Annotations, ClassId, Error, Fit, FitBuilder, ItemData, Matrix, Names, Predictor, Repeats,
    Result, Scope, StopReason, Table, Warning,
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Sections<'a> {
    pub predictor: PredictorSection<'a>,
    pub labels: LabelsSection<'a>,
    pub result: ResultSection<'a>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PredictorSection<'a> {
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
    pub item_columns: ItemData,
    pub originals: Option<Cow<'a, [usize]>>,
    pub form: Option<SavedForm>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LabelsSection<'a> {
    pub items: Strings,
    pub items_are_rows: bool,
    /// The fingerprint of each item's data, where an export has both.
    pub tasks: Cow<'a, BTreeMap<String, u64>>,
    /// Whether spellings such as `2.1` and `2.10` are different codes, by their key.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub codes: BTreeMap<String, bool>,
    pub batches: Cow<'a, Batches>,
    pub n_repeats: usize,
    pub votes_per_item: Vec<u32>,
    pub vote_workers: Cow<'a, [u32]>,
    pub vote_labels: Cow<'a, [u32]>,
    /// Empty if all are 1, as they are unless the labels are anonymous.
    pub vote_counts: Cow<'a, [f64]>,
    #[serde(default, skip_serializing_if = "Statements::is_empty")]
    pub statements: Cow<'a, Statements>,
    /// Pairs of item and class.
    pub gold: Vec<[usize; 2]>,
    /// The same by name, for items that have no label yet.
    pub waiting_gold: Cow<'a, [[String; 2]]>,
    /// Pairs of item and class.
    pub checked: Vec<[usize; 2]>,
    /// Pairs of checked item and sampling weight.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weights: Vec<(usize, f64)>,
    /// Each is items × classes.
    pub classifiers: Vec<Cow<'a, [f64]>>,
    #[serde(default)]
    pub item_data: ItemData,
    pub warnings: Cow<'a, [Warning]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ResultSection<'a> {
    pub settings: Cow<'a, Settings>,
    pub probabilities: Cow<'a, [f64]>,
    pub prevalence: Option<Cow<'a, [f64]>>,
    pub confusion: Confusion<'a>,
    pub log_likelihood: Option<f64>,
    pub objective: Option<f64>,
    pub stop_reason: StopReason,
    pub iterations: usize,
    pub passes: usize,
    pub n_starts: usize,
    pub n_agreeing_starts: usize,
    pub tables: Vec<SavedTable<'a>>,
    /// `None` in a fit that was migrated from a format that kept them among its tables.
    pub diagnostics: Option<Cow<'a, Diagnostics>>,
    pub notes: Cow<'a, [String]>,
    /// Those beyond the labels' own.
    pub warnings: Cow<'a, [Warning]>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Confusion<'a> {
    None,
    /// The predictor is just these matrices, which are too large to save twice.
    InPredictor,
    Own(Cow<'a, [f64]>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedTable<'a> {
    pub name: Cow<'a, str>,
    pub scope: Scope,
    pub shape: (usize, usize),
    pub values: Cow<'a, [f64]>,
}

impl<'a> Sections<'a> {
    pub fn new(fit: &'a Fit) -> Self {
        Self {
            predictor: PredictorSection::new(fit.predictor()),
            labels: LabelsSection::new(fit.data()),
            result: ResultSection::new(fit),
        }
    }

    pub fn restore(self) -> Result<Fit> {
        let catalog = self.predictor.catalog()?;
        let data = self.labels.restore(catalog)?;
        self.result.restore(self.predictor.restore_for(&data)?, &data)
    }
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
            repeats: terms.catalog.repeats,
            missing: Cow::from(&terms.catalog.origin.missing),
            stating: terms.catalog.origin.stating.clone(),
            item_columns: terms.item_data.clone(),
            originals: originals.as_ref().map(Cow::from),
            form: form.clone().map(SavedForm::from),
        }
    }

    #[cfg(feature = "json")]
    pub fn restore(self) -> Result<Predictor> {
        let terms = Annotations::from_parts(
            Names::numbered(0),
            self.catalog()?,
            Votes::empty(),
            Vec::new(),
        );
        self.restore_for(&terms)
    }

    fn restore_for(self, data: &Annotations) -> Result<Predictor> {
        let mut predictor = Predictor::new(self.model.into_owned(), data);
        predictor.terms.item_data = self.item_columns;
        predictor.form = self.form.map(Form::from);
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
            repeats: self.repeats,
            merge_spellings: self.merge_spellings,
            anonymous: self.anonymous,
            items_are_rows: false,
            n_repeats: 0,
            origin: Origin {
                missing: self.missing.to_vec(),
                stating: self.stating.clone(),
                ..Origin::default()
            }
            .into(),
        })
    }
}

impl<'a> LabelsSection<'a> {
    pub fn new(data: &'a Annotations) -> Self {
        let n_votes = |item| data.votes.span(item).len() as u32;
        Self {
            items: data.items().iter().collect(),
            items_are_rows: data.catalog.items_are_rows,
            tasks: Cow::Borrowed(&data.catalog.origin.tasks),
            codes: data.catalog.origin.codes.clone(),
            batches: Cow::Borrowed(&data.catalog.origin.batches),
            n_repeats: data.n_repeats(),
            votes_per_item: (0..data.n_items()).map(n_votes).collect(),
            vote_workers: Cow::from(&data.votes.workers),
            vote_labels: Cow::from(&data.votes.labels),
            vote_counts: data.votes.counts(0..data.votes.len()).into(),
            statements: Cow::Borrowed(&data.votes.statements),
            gold: data.known_classes().map(|(item, class)| [item, class.index()]).collect(),
            waiting_gold: data.waiting_gold().into(),
            checked: data.checked_classes().map(|(item, class)| [item, class.index()]).collect(),
            weights: data.evidence.weights.iter().map(|(&item, &weight)| (item, weight)).collect(),
            classifiers: data
                .evidence
                .classifiers
                .iter()
                .map(|rows| rows.as_slice().into())
                .collect(),
            item_data: data.item_data.clone(),
            warnings: data.warnings().into(),
        }
    }

    pub fn restore(self, catalog: Catalog) -> Result<Annotations> {
        let (n_items, n_votes) = (self.items.len(), self.vote_labels.len());
        let n_workers = if catalog.anonymous { 1 } else { catalog.workers.len() };
        let is_consistent = self.votes_per_item.len() == n_items
            && self.votes_per_item.iter().map(|&n| u64::from(n)).sum::<u64>() == n_votes as u64
            && self.vote_workers.len() == n_votes
            && n_votes <= MAX_VOTES
            && (self.vote_counts.is_empty()
                || catalog.anonymous && self.vote_counts.len() == n_votes)
            && self.vote_counts.iter().all(|&count| count >= 1.0 && count.fract() == 0.0)
            && self.vote_counts.iter().sum::<f64>() <= MAX_COUNTED as f64
            && self
                .statements
                .suit(if catalog.anonymous { 0 } else { n_votes }, catalog.labels.len())
            && self.vote_workers.iter().all(|&worker| (worker as usize) < n_workers)
            && self.vote_labels.iter().all(|&label| (label as usize) < catalog.labels.len())
            && self
                .gold
                .iter()
                .chain(&self.checked)
                .all(|&[item, class]| item < n_items && class < catalog.classes.len())
            && self
                .weights
                .iter()
                .all(|&(item, weight)| item < n_items && crate::data::weights::is_valid(weight))
            && self.classifiers.iter().all(|rows| {
                rows.len() == n_items * catalog.classes.len()
                    && rows.iter().all(|share| (0.0..=1.0).contains(share))
            });
        if !is_consistent {
            return Err(contradiction());
        }
        let (workers, labels) = (self.vote_workers.into_owned(), self.vote_labels.into_owned());
        let (tasks, batches) = (self.tasks.into_owned(), self.batches.into_owned());
        let origin =
            Origin { tasks, codes: self.codes, batches, ..(*catalog.origin).clone() }.into();
        let mut votes = Votes::from_lengths(self.votes_per_item, workers, labels)
            .with_counts(self.vote_counts.into_owned());
        votes.statements = self.statements.into_owned();
        let mut data = Annotations::from_parts(
            distinct(self.items)?,
            Catalog {
                items_are_rows: self.items_are_rows,
                n_repeats: self.n_repeats,
                origin,
                ..catalog
            },
            votes,
            self.warnings.into_owned(),
        );
        let known = |[item, class]: [usize; 2]| (item, ClassId(class as u32));
        data.add_gold(self.gold.into_iter().map(known), self.waiting_gold.into_owned());
        data.item_data = self.item_data;
        data.evidence = OutsideEvidence {
            checked: Arc::new(self.checked.into_iter().map(known).collect()),
            weights: Arc::new(self.weights.into_iter().collect()),
            classifiers: self
                .classifiers
                .into_iter()
                .map(|rows| rows.into_owned().into())
                .collect(),
        };
        Ok(data)
    }
}

impl<'a> ResultSection<'a> {
    fn new(fit: &'a Fit) -> Self {
        let table = |Table { name, scope, values }: &'a Table| SavedTable {
            name: name.into(),
            scope: *scope,
            shape: values.shape(),
            values: values.as_slice().into(),
        };
        let confusion = match (&fit.confusion, &fit.predictor.form) {
            (None, _) => Confusion::None,
            (Some(own), Some(Form::Matrices(theirs))) if *own == theirs.confusion => {
                Confusion::InPredictor
            }
            (Some(own), _) => Confusion::Own(own.as_slice().into()),
        };
        Self {
            settings: Cow::Borrowed(&fit.settings),
            probabilities: Cow::from(&fit.probabilities),
            prevalence: fit.prevalence().map(Cow::from),
            confusion,
            log_likelihood: fit.log_likelihood(),
            objective: fit.objective(),
            stop_reason: fit.stop_reason(),
            iterations: fit.n_iterations(),
            passes: fit.n_passes(),
            n_starts: fit.n_starts(),
            n_agreeing_starts: fit.n_agreeing_starts(),
            tables: fit.tables().iter().map(table).collect(),
            diagnostics: Some(Cow::Borrowed(&fit.diagnostics)),
            notes: fit.notes().into(),
            warnings: fit.warnings()[fit.data().warnings().len()..].into(),
        }
    }

    fn restore(self, predictor: Predictor, data: &Annotations) -> Result<Fit> {
        let table = |SavedTable { name, scope, shape, values }| {
            let values = Matrix::new(shape.0, shape.1, values.into_owned())?;
            Ok(Table { name: name.into_owned(), scope, values })
        };
        let confusion = match (self.confusion, &predictor.form) {
            (Confusion::None, _) => None,
            (Confusion::Own(own), _) => Some(Arc::new(own.into_owned())),
            (Confusion::InPredictor, Some(Form::Matrices(theirs))) => {
                Some(theirs.confusion.clone())
            }
            (Confusion::InPredictor, _) => return Err(contradiction()),
        };
        let mut fit = Fit {
            predictor,
            settings: self.settings.into_owned(),
            data: data.clone(),
            probabilities: self.probabilities.into_owned(),
            prevalence: self.prevalence.map(Cow::into_owned),
            confusion,
            log_likelihood: self.log_likelihood,
            objective: self.objective,
            stop_reason: self.stop_reason,
            iterations: self.iterations,
            passes: self.passes,
            starts: (self.n_starts, self.n_agreeing_starts),
            tables: self.tables.into_iter().map(table).collect::<Result<_>>()?,
            diagnostics: Diagnostics::default(),
            notes: self.notes.into_owned(),
            warnings: [data.warnings(), &self.warnings].concat(),
        };
        fit.diagnostics = match self.diagnostics {
            Some(diagnostics) => diagnostics.into_owned(),
            None => retired::take_diagnostics(&mut fit),
        };
        if !fit.diagnostics.suit(data) {
            return Err(contradiction());
        }
        FitBuilder(fit).assemble()
    }
}

fn contradiction() -> Error {
    Error::input("its parts contradict each other")
}

fn distinct<I: Id>(names: Strings) -> Result<Names<I>> {
    Names::distinct(names).ok_or_else(|| Error::input("it has a name twice"))
}
