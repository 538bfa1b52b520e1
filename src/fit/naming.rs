//! Matches the workers and classes of two sets of parameters by name.

use std::borrow::Cow;
use std::fmt;

use super::Parameters;
use crate::{Annotations, AnnotationsBuilder, Error, Result, Scheme, text};

/// The workers, classes and labels that parameters are about. They take no part in comparisons.
#[derive(Clone, Default)]
pub(crate) struct Naming(pub Option<Annotations>);

impl PartialEq for Naming {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Naming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map(|terms| (terms.workers(), terms.label_names())).fmt(f)
    }
}

impl Parameters {
    /// Names the workers, and the labels: the classes, then any external ones. One matrix that all
    /// share needs no workers.
    ///
    /// Where two sets of parameters both have names, as those of a [`Fit`](crate::Fit) do,
    /// [`relabel`](crate::relabel) matches them by name and not by position.
    ///
    /// # Errors
    /// If there is not one name for each, or a name is empty or occurs twice.
    pub fn named(
        self,
        workers: impl IntoIterator<Item = impl AsRef<str>>,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self> {
        let mut classes: Vec<String> = labels.into_iter().map(Into::into).collect();
        let n_labels = classes.len();
        let external = classes.split_off(self.n_classes().min(n_labels));
        let mut builder =
            AnnotationsBuilder::new(Scheme::new().classes(classes).external(external));
        for worker in workers {
            builder.push_worker(worker.as_ref())?;
        }
        let terms = builder.build()?;
        let n_workers = terms.workers().len();
        if n_labels != self.n_answers || ![1, n_workers].contains(&self.n_matrices()) {
            let workers = text::count(n_workers, "worker");
            let labels = text::count(n_labels, "label");
            return Err(Error::input(format!(
                "{workers} and {labels} do not name {}",
                self.size()
            )));
        }
        Ok(Self { naming: Naming(Some(terms)), ..self })
    }

    /// The workers' names, if the parameters have them.
    pub fn worker_names(&self) -> Option<impl ExactSizeIterator<Item = &str> + Clone> {
        Some(self.naming.0.as_ref()?.workers().iter())
    }

    /// The classes' names and then the external labels', if the parameters have them.
    pub fn label_names(&self) -> Option<impl ExactSizeIterator<Item = &str> + Clone> {
        Some(self.naming.0.as_ref()?.label_names().iter())
    }

    /// These parameters and `other`, with the latter in our order, on the workers that both have.
    /// Names that match nothing leave the positions to decide.
    pub(crate) fn matched<'a>(&'a self, other: &'a Self) -> [Cow<'a, Self>; 2] {
        let Some((ours, theirs)) = self.naming.0.as_ref().zip(other.naming.0.as_ref()) else {
            return [Cow::Borrowed(self), Cow::Borrowed(other)];
        };
        let mut pair = [Cow::Borrowed(self), other.with_labels_of(ours)];
        let in_both = |(own, name)| Some((own, theirs.workers().id(name)?.index()));
        let (our_workers, their_workers): (Vec<_>, Vec<_>) =
            ours.workers().iter().enumerate().filter_map(in_both).unzip();
        if !our_workers.is_empty() && self.n_matrices() > 1 && other.n_matrices() > 1 {
            pair = [pair[0].of_workers(&our_workers), pair[1].of_workers(&their_workers)]
                .map(Cow::Owned);
        }
        pair
    }

    /// The parameters in the order of the workers and labels of `data`, as far as they name them all.
    pub(crate) fn in_order_of(&self, data: &Annotations) -> Self {
        let ordered = self.with_labels_of(data);
        let position = |name| Some(self.naming.0.as_ref()?.workers().id(name)?.index());
        match data.workers().iter().map(position).collect::<Option<Vec<_>>>() {
            Some(workers) if self.n_matrices() > 1 && !workers.is_empty() => {
                ordered.of_workers(&workers)
            }
            _ => ordered.into_owned(),
        }
    }

    fn with_labels_of(&self, terms: &Annotations) -> Cow<'_, Self> {
        let n_classes = self.n_classes();
        let position = |name| Some(self.naming.0.as_ref()?.label_names().id(name)?.index());
        let labels: Vec<usize> = terms.label_names().iter().filter_map(position).collect();
        let is_reordering = (terms.n_classes(), terms.n_answers()) == (n_classes, self.n_answers)
            && labels.len() == self.n_answers
            && labels[..n_classes].iter().all(|&label| label < n_classes);
        if !is_reordering {
            return Cow::Borrowed(self);
        }
        let mut confusion = Vec::with_capacity(self.confusion.len());
        for matrix in self.confusion() {
            for &class in &labels[..n_classes] {
                confusion.extend(labels.iter().map(|&label| matrix[(class, label)]));
            }
        }
        let prevalence = labels[..n_classes].iter().map(|&class| self.prevalence[class]).collect();
        Cow::Owned(Self::unnamed(prevalence, confusion, self.n_answers))
    }

    fn of_workers(&self, workers: &[usize]) -> Self {
        let len = self.n_classes() * self.n_answers;
        let matrices = workers.iter().flat_map(|worker| &self.confusion[worker * len..][..len]);
        Self::unnamed(self.prevalence.clone(), matrices.copied().collect(), self.n_answers)
    }
}
