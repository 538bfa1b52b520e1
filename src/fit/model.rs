//! The trait that every method implements.

use std::fmt::Debug;

use crate::{Annotations, Fit, Monitor, Result};

/// A way to find each item's class from its labels.
///
/// The crate's own are in [`models`](crate::models). To write another, compute each item's class
/// probabilities and hand them to [`Fit::builder`]. A reference, a `Box` and an `Arc` of a model are models too.
///
/// ```
/// use std::sync::Arc;
/// use crowdlabel::{AnnotationModel, Annotations, models::{Auto, Majority}};
///
/// let data = Annotations::from_triples([("img1", "ann", "cat"), ("img1", "bo", "cat")])?;
/// let models: [Arc<dyn AnnotationModel>; 2] = [Arc::new(Auto::new()), Arc::new(Majority::new())];
/// for model in models {
///     assert_eq!(model.fit(&data)?.item("img1").map(|item| item.class()), Some("cat"));
/// }
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[doc(alias = "aggregate")]
pub trait AnnotationModel: Debug + Send + Sync {
    /// A short name, such as `dawid-skene`. Put a `/` in yours, as in `mycrate/model`, since ours
    /// never have one.
    fn name(&self) -> &str;

    /// Fits the model, reporting progress to `monitor`.
    ///
    /// Running out of iterations is no error: the fit carries a warning.
    ///
    /// # Errors
    /// If a setting is invalid, the model does not apply to the data, its tables do not fit in
    /// memory, or the monitor cancels.
    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit>;

    /// Fits the model.
    ///
    /// # Errors
    /// As [`fit_monitored`](Self::fit_monitored).
    fn fit(&self, data: &Annotations) -> Result<Fit> {
        self.fit_monitored(data, Monitor::default())
    }

    /// Scores new labels with what an earlier fit of this model learned, without refitting.
    ///
    /// Workers are matched by name, and new ones are taken to be average. By default it uses the
    /// fit's [predictor](Fit::predictor), which for your own model is its prevalence and matrices.
    ///
    /// # Errors
    /// If the model cannot predict, or `data` has a label that the fit does not know.
    fn predict(&self, fit: &Fit, data: &Annotations) -> Result<Fit> {
        fit.predictor().predict(data)
    }

    /// Fits this model to the labels of an earlier fit and [a new batch](Annotations::extended).
    ///
    /// By default it fits them afresh, with this model's own settings. For one of the crate's models,
    /// [`models::update`](crate::models::update) needs only the fit, and keeps the settings that it was made with.
    ///
    /// # Errors
    /// As [`Annotations::extended`] and [`fit_monitored`](Self::fit_monitored).
    fn update(&self, earlier: &Fit, batch: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        self.fit_monitored(&earlier.data().extended(batch)?, monitor)
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<M: AnnotationModel + ?Sized> AnnotationModel for $pointer {
            fn name(&self) -> &str {
                (**self).name()
            }

            fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
                (**self).fit_monitored(data, monitor)
            }

            fn predict(&self, fit: &Fit, data: &Annotations) -> Result<Fit> {
                (**self).predict(fit, data)
            }

            fn update(&self, earlier: &Fit, batch: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
                (**self).update(earlier, batch, monitor)
            }
        }
    )*};
}

forward!(&M, Box<M>, std::sync::Arc<M>);
