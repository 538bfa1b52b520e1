//! A classifier's output, by item and class name.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::vocabulary::Matcher;
use super::{Annotations, Names, OutsideEvidence};
use crate::error::Place;
use crate::intern::Interner;
use crate::numeric::{memory, simplex, vector};
use crate::{Error, Result, Warning, WarningKind, text};

/// A row may miss 1 by this much for each class, which is what rounding to two decimals can do.
const ROUNDING: f64 = 0.005;
const LARGEST_ROUNDING: f64 = 0.05;

/// A classifier's probability of each class, for some items. See
/// [`Annotations::with_probabilities`].
///
/// ```
/// use crowdlabel::{Annotations, Probabilities};
///
/// let mut classifier = Probabilities::new(["cat", "dog"]);
/// classifier.push("img1", &[0.8, 0.2])?;
/// let data = Annotations::from_triples([("img1", "ann", "cat"), ("img1", "bo", "dog")])?.with_probabilities(&[classifier])?;
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
pub struct Probabilities {
    classes: Vec<String>,
    items: Interner,
    rows: Vec<f64>,
    pub(crate) file: Option<PathBuf>,
}

impl Probabilities {
    /// No rows yet, for these classes in this order.
    pub fn new(classes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let classes = classes.into_iter().map(Into::into).collect();
        Self { classes, items: Interner::default(), rows: Vec::new(), file: None }
    }

    /// Adds an item's probabilities.
    ///
    /// # Errors
    /// If the item already has some, or they are not one for each class with a sum of 1, give or
    /// take rounding.
    pub fn push(&mut self, item: &str, probabilities: &[f64]) -> Result<()> {
        let refusal = |fault: String| Error::input(format!("item {} {fault}", text::quote(item)));
        let (k, total) = (self.classes.len(), vector::sum(probabilities));
        if probabilities.len() != k {
            let (n, classes) = (probabilities.len(), text::count(k, "class"));
            return Err(refusal(format!("has {}, for {classes}", text::count(n, "value"))));
        } else if let Some(at) =
            probabilities.iter().position(|p| !(0.0..=1.0 + ROUNDING).contains(p))
        {
            let (value, class) = (probabilities[at], text::quote(&self.classes[at]));
            return Err(refusal(format!("has {value} for {class}, which is not a probability")));
        } else if (total - 1.0).abs() > (ROUNDING * k as f64).min(LARGEST_ROUNDING) + simplex::TIE {
            let classes = text::list(&self.classes);
            return Err(refusal(format!(
                "has probabilities of {classes} that sum to {total:.4}, not 1"
            )));
        } else if self.items.find(item).is_some() {
            return Err(refusal("has probabilities twice".to_owned()));
        }
        self.items.intern(item);
        self.rows.extend(probabilities.iter().map(|p| p / total));
        Ok(())
    }

    /// Items × classes of `data`, which has all our items.
    fn resolve(&self, data: &Annotations) -> Result<Arc<Vec<f64>>> {
        let matcher = Matcher::new(data.classes().iter(), data.catalog.merge_spellings);
        let mut columns = Vec::new();
        for class in &self.classes {
            let (name, known) = (text::quote(class), text::list(data.classes().iter()));
            let column = matcher.find(class).ok_or_else(|| {
                self.error(format!(
                    "there are probabilities of {name}, which is not one of the classes ({known})"
                ))
                .with_remedy("if no worker chose it, declare it with `classes`")
            })?;
            if columns.contains(&(column as usize)) {
                return Err(self.error(format!("the class {name} has two columns")));
            }
            columns.push(column as usize);
        }
        let mut rows = vec![0.0; data.n_items() * data.n_classes()];
        let items = self.items.strings().iter().filter_map(|name| data.items().id(name));
        for (item, own) in items.zip(self.rows.chunks_exact(columns.len())) {
            let row = &mut rows[item.index() * data.n_classes()..];
            columns.iter().zip(own).for_each(|(&column, &share)| row[column] = share);
        }
        Ok(Arc::new(rows))
    }

    fn error(&self, problem: String) -> Error {
        Error::input(problem).at(Place { file: self.file.clone(), ..Place::default() })
    }
}

impl fmt::Debug for Probabilities {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Probabilities")
            .field("classes", &self.classes)
            .field("n_items", &self.items.strings().len())
            .finish_non_exhaustive()
    }
}

impl Annotations {
    /// The same labels with the output of some classifiers. A fit takes it as each item's prior, with
    /// a weight for each classifier that it learns from the labels.
    ///
    /// Items that only a classifier knows are added, without labels. If the data already has
    /// classifiers, the first here adds to the rows of the first there, and so on.
    ///
    /// # Errors
    /// If one has no rows, or a class that the data lacks.
    pub fn with_probabilities(&self, classifiers: &[Probabilities]) -> Result<Self> {
        let mut new_items = Interner::default();
        for classifier in classifiers {
            if classifier.rows.is_empty() {
                return Err(classifier.error("there are no probabilities".to_owned()));
            }
            let names = classifier.items.strings().iter();
            names
                .filter(|name| self.items().id(name).is_none())
                .for_each(|name| _ = new_items.intern(name));
        }
        let n_items = self.n_items() + new_items.strings().len();
        memory::check(
            (classifiers.len() * n_items) as f64 * self.n_classes() as f64,
            || format!("the probabilities of {}", text::count(n_items, "item")),
            || "split the items".to_owned(),
        )?;
        let mut data = self.with_unlabelled(&new_items)?;
        let tables = classifiers.iter().map(|classifier| classifier.resolve(&data));
        data.overlay_classifiers(tables.collect::<Result<_>>()?);
        for (index, classifier) in classifiers.iter().enumerate() {
            if let Some(warning) = data.coverage_warning(index, self.n_items()) {
                let source = classifier.file.as_ref().map(|file| file.display());
                data.warn(source.into_iter().fold(warning, Warning::within));
            }
        }
        Ok(data)
    }

    /// A classifier's row for an item, if it has one.
    #[inline(always)]
    pub(crate) fn classifier_row(&self, classifier: usize, item: usize) -> Option<&[f64]> {
        let k = self.n_classes();
        let row = &self.evidence.classifiers.get(classifier)?[item * k..][..k];
        row.iter().any(|&share| share > 0.0).then_some(row)
    }

    pub(crate) fn n_classifiers(&self) -> usize {
        self.evidence.classifiers.len()
    }

    /// Each table's rows replace those of the classifier at its position.
    pub(super) fn overlay_classifiers(&mut self, tables: Vec<Arc<Vec<f64>>>) {
        let k = self.n_classes();
        for (index, table) in tables.into_iter().enumerate() {
            let Some(own) = self.evidence.classifiers.get_mut(index) else {
                self.evidence.classifiers.push(table);
                continue;
            };
            let rows = Arc::make_mut(own).chunks_exact_mut(k).zip(table.chunks_exact(k));
            rows.filter(|(_, new)| vector::sum(new) > 0.0)
                .for_each(|(old, new)| old.copy_from_slice(new));
        }
    }

    fn with_unlabelled(&self, new_items: &Interner) -> Result<Self> {
        let new_items = new_items.strings();
        if new_items.len() == 0 {
            return Ok(self.clone());
        }
        let votes = (*self.votes).clone().with_more_items(new_items.len());
        let mut data = Self {
            items: Arc::new(Names::new(self.items().iter().chain(new_items.iter()).collect())),
            item_data: self.item_data.clone(),
            warnings: self.warnings.clone(),
            ..self.with_votes(votes)
        };
        data.item_data.complete_key(new_items.iter());
        data.inherit_gold(self)?;
        data.evidence = OutsideEvidence::carried(self, &data, |item| item)?;
        Ok(data)
    }

    /// Names that are spelled differently in the two files would otherwise go unnoticed.
    fn coverage_warning(&self, classifier: usize, n_earlier_items: usize) -> Option<Warning> {
        let is_missed = |&item: &usize| self.classifier_row(classifier, item).is_none();
        let missed: Vec<&str> =
            (0..n_earlier_items).filter(is_missed).map(|item| self.items().at(item)).collect();
        let problem = format!(
            "there are no probabilities for {} of the {}: {}",
            missed.len(),
            text::count(n_earlier_items, "labelled item"),
            text::list(&missed)
        );
        (!missed.is_empty()).then(|| Warning::new(WarningKind::SuspectInput, problem))
    }
}
