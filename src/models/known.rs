//! Workers whose confusion matrices are already known.

use std::collections::BTreeMap;

use super::DawidSkene;
use crate::intern::Interner;
use crate::numeric::{memory, simplex};
use crate::settings::Settings;
use crate::{AnnotationModel, AnnotationsBuilder, Error, Fit, Result, Scheme, text};

/// Confusion matrices from earlier work, entered cell by cell, to predict with.
///
/// ```
/// use crowdlabel::{Annotations, KnownWorkers};
///
/// let mut known = KnownWorkers::new();
/// for (class, label, share) in [("cat", "cat", 0.9), ("cat", "dog", 0.1), ("dog", "dog", 1.0)] {
///     known.push("ann", class, label, share)?;
/// }
/// let batch = Annotations::from_triples([("img1", "ann", "cat")])?;
/// assert!(known.to_fit(None)?.predictor().predict(&batch)?.items().all(|item| item.confidence() > 0.99));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct KnownWorkers {
    workers: Interner,
    labels: Interner,
    cells: BTreeMap<[u32; 3], f64>,
}

impl KnownWorkers {
    /// No workers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the probability that a worker gives `label` to an item of `class`. Cells that are never
    /// set are zero, and a label that is never a class is external.
    ///
    /// # Errors
    /// If that is no probability, or the cell has been set before.
    pub fn push(&mut self, worker: &str, class: &str, label: &str, probability: f64) -> Result<()> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(Error::input(format!("{probability} is not a probability")));
        }
        let cell =
            [self.workers.intern(worker), self.labels.intern(class), self.labels.intern(label)];
        match self.cells.insert(cell, probability) {
            Some(_) => Err(Error::input(format!(
                "the cell {} is given twice",
                text::list([worker, class, label])
            ))),
            None => Ok(()),
        }
    }

    /// A Dawid-Skene fit with these matrices and no items. `prevalence` is in the sorted order of
    /// the classes, and equal if not given.
    ///
    /// # Errors
    /// If there is no worker, or a row or the prevalence is not a distribution.
    pub fn to_fit(&self, prevalence: Option<&[f64]>) -> Result<Fit> {
        let (workers, names) = (self.workers.strings(), self.labels.strings());
        let mut is_class = vec![false; names.len()];
        self.cells.keys().for_each(|&[_, class, _]| is_class[class as usize] = true);
        let of_kind = |kind: bool| {
            names
                .iter()
                .zip(&is_class)
                .filter(move |(_, is_class)| **is_class == kind)
                .map(|(name, _)| name)
        };
        let classes: Vec<&str> = of_kind(true).collect();
        if classes.is_empty() {
            return Err(Error::input("there are no known workers"));
        }
        let sorted = crate::data::spelling::sorted_order(&classes)
            .into_iter()
            .map(|position| classes[position]);
        let mut builder =
            AnnotationsBuilder::new(Scheme::new().classes(sorted).external(of_kind(false)));
        workers.iter().try_for_each(|worker| builder.push_worker(worker))?;
        let data = builder.build()?;

        let (n_classes, n_answers) = (data.n_classes(), data.n_answers());
        let size = workers.len() as f64 * n_classes as f64 * n_answers as f64;
        memory::check(
            size,
            || "holding the known matrices".to_owned(),
            || "give fewer".to_owned(),
        )?;
        let mut confusion = vec![0.0; size as usize];
        let position = |label: u32| {
            data.label_names().id(names.get(label as usize)).map_or(0, |id| id.index())
        };
        for (&[worker, class, label], &share) in &self.cells {
            confusion
                [(worker as usize * n_classes + position(class)) * n_answers + position(label)] =
                share;
        }
        for (index, row) in confusion.chunks_exact(n_answers).enumerate() {
            let (worker, class) = (
                text::quote(workers.get(index / n_classes)),
                text::quote(data.classes().at(index % n_classes)),
            );
            simplex::validate(row)
                .map_err(|error| error.within(format_args!("worker {worker}, class {class}")))?;
        }
        let settings =
            Settings { prevalence: prevalence.map(<[f64]>::to_vec), ..Settings::default() };
        let prevalence = settings.fixed_prevalence(&data)?.unwrap_or_else(|| data.uniform());
        Fit::builder(DawidSkene::new().name(), &data, Vec::new())
            .prevalence(prevalence)
            .confusion(confusion)
            .build()
    }
}

impl std::fmt::Debug for KnownWorkers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("KnownWorkers").field("n_cells", &self.cells.len()).finish_non_exhaustive()
    }
}
