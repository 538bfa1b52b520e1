//! Seeded synthetic crowds.
//!
//! ```
//! use crowdlabel::simulate::Simulation;
//!
//! let crowd = Simulation::new().items(200).workers(10).classes(3).spammers(0.2).crowd()?;
//! let (data, truth) = crowd.annotations()?;
//! assert_eq!((data.n_labels(), truth.iter().len()), (1000, 200));
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod crowd;
mod workers;

pub use crowd::{Crowd, DrawnItem};

use crate::Parameters;
use crate::error::{Error, Result, at_least_one, non_negative};
use crate::numeric::{memory, random};

/// The settings of a synthetic crowd.
///
/// By default 20 workers give 5 labels to each of 1,000 items in 3 classes.
///
/// ```
/// use crowdlabel::simulate::Simulation;
///
/// let (data, truth) = Simulation::new().items(50).labels_per_item(3).spammers(0.2).seed(7).crowd()?.annotations()?;
/// assert_eq!((data.n_labels(), truth.iter().len()), (150, 50));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Simulation {
    items: Option<usize>,
    workers: Option<usize>,
    classes: Option<usize>,
    labels_per_item: Option<usize>,
    accuracy: Option<f64>,
    unsure: Option<f64>,
    parameters: Option<Parameters>,
    spammers: f64,
    skew: f64,
    seed: u64,
}

impl Simulation {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of items.
    pub fn items(self, items: usize) -> Self {
        Self { items: Some(items), ..self }
    }

    /// The number of workers.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers: Some(workers), ..self }
    }

    /// The number of classes.
    pub fn classes(self, classes: usize) -> Self {
        Self { classes: Some(classes), ..self }
    }

    /// How many different workers label each item. The default is 5, or all if there are fewer.
    pub fn labels_per_item(self, labels_per_item: usize) -> Self {
        Self { labels_per_item: Some(labels_per_item), ..self }
    }

    /// The mean accuracy of the workers, who differ around it. The default is 0.75.
    pub fn accuracy(self, accuracy: f64) -> Self {
        Self { accuracy: Some(accuracy), ..self }
    }

    /// Adds an external label, which makes up about this share of the labels.
    pub fn unsure(self, unsure: f64) -> Self {
        Self { unsure: Some(unsure), ..self }
    }

    /// Uses this prevalence and these matrices, such as [a fit's](crate::Fit::parameters), where
    /// the default draws them. A single matrix serves any number of workers. Workers and classes
    /// keep any names that the parameters give them.
    pub fn parameters(self, parameters: Parameters) -> Self {
        Self { parameters: Some(parameters), ..self }
    }

    /// The share of workers who pick a class at random, whatever the item.
    pub fn spammers(self, spammers: f64) -> Self {
        Self { spammers, ..self }
    }

    /// Makes workloads uneven: worker `n` is chosen in proportion to 1 / `n`^`skew`. The default,
    /// 0, is even; real crowds are near 1.
    pub fn skew(self, skew: f64) -> Self {
        Self { skew, ..self }
    }

    /// Seeds both the workers and their labels. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the workers. Their labels are drawn as you ask the [`Crowd`] for them.
    ///
    /// # Errors
    /// If a setting is out of range or contradicts another.
    pub fn crowd(&self) -> Result<Crowd> {
        let given = self.parameters.as_ref();
        let own_matrices = given.map(Parameters::n_matrices).filter(|&n| n > 1);
        let n_workers = agree("workers", self.workers, own_matrices)?.unwrap_or(20);
        let n_classes =
            agree("classes", self.classes, given.map(Parameters::n_classes))?.unwrap_or(3);
        let labels_per_item = self.labels_per_item.unwrap_or(n_workers.min(5));
        if at_least_one("labels_per_item", labels_per_item)? > n_workers {
            return Err(Error::setting(format!(
                "`labels_per_item` is {labels_per_item}, but `workers` is only {n_workers}"
            )));
        }
        if non_negative("skew", self.skew)? > 10.0 {
            return Err(Error::setting("`skew` may be at most 10"));
        }
        memory::check(
            2.0 * n_workers as f64 * n_classes as f64 * (n_classes as f64 + 1.0),
            || format!("a crowd of {n_workers} workers and {n_classes} classes"),
            || "use fewer of either".to_owned(),
        )?;

        let stream = &mut random::stream(self.seed, 0);
        let mut parameters = match given {
            Some(_) if self.accuracy.or(self.unsure).is_some() => {
                return Err(Error::setting("`parameters` already fix `accuracy` and `unsure`"));
            }
            Some(given) => Parameters::unnamed(
                given.prevalence.clone(),
                given.confusion.repeat(n_workers / given.n_matrices()),
                given.n_answers,
            ),
            None => {
                let accuracy = share("accuracy", self.accuracy.unwrap_or(0.75))?;
                let unsure = share("unsure", self.unsure.unwrap_or(0.0))?;
                workers::draw(n_workers, n_classes, accuracy, unsure, stream)
            }
        };
        let spammers =
            workers::plant_spammers(&mut parameters, share("spammers", self.spammers)?, stream);
        Crowd {
            parameters,
            spammers,
            n_items: at_least_one("items", self.items.unwrap_or(1000))?,
            labels_per_item,
            skew: self.skew,
            seed: self.seed,
        }
        .named(given)
    }
}

/// A number that both a setting and the parameters may give.
fn agree(setting: &str, set: Option<usize>, implied: Option<usize>) -> Result<Option<usize>> {
    match (set, implied) {
        (Some(set), Some(implied)) if set != implied => {
            Err(Error::setting(format!("`{setting}` is {set}, but `parameters` have {implied}")))
        }
        _ => set.or(implied).map(|n| at_least_one(setting, n)).transpose(),
    }
}

fn share(setting: &str, value: f64) -> Result<f64> {
    if (0.0..=1.0).contains(&value) {
        return Ok(value);
    }
    Err(Error::setting(format!("`{setting}` must be between 0 and 1, not {value}")))
}
