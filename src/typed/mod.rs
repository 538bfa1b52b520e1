//! Your own types in, and your own types out.
//!
//! Items and workers may be any `Hash + Eq` type, such as `u64` or a UUID, and so may the classes, which are usually an
//! enum. You list the classes once, and every result has them in that order. Nothing is printed or parsed.
//!
//! ```
//! use crowdlabel::{models::Auto, typed::Labels};
//!
//! #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
//! enum Mood { Sad, Calm, Glad }
//! use Mood::*;
//!
//! let labels = Labels::new([Sad, Calm, Glad], [
//!     (901_u64, "ann", Glad), (901, "bo", Glad), (901, "cy", Calm),
//!     (77, "ann", Sad), (77, "bo", Sad), (77, "cy", Sad),
//! ])?;
//! let fit = labels.fit(&Auto::new())?;
//! assert_eq!(fit.item(&901).map(|item| *item.class()), Some(Glad));
//! assert_eq!(fit.probabilities().shape(), (2, 3)); // The rows are 901 and 77, and the columns Sad, Calm and Glad.
//!
//! let batch = Labels::new([Sad, Calm, Glad], [(5_u64, "bo", Calm)])?;
//! assert_eq!(fit.predictor().predict(&batch)?.item(&5).map(|item| *item.class()), Some(Calm));
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! The rest of the crate takes the [`Labels::untyped`] and the [`Fit::untyped`]. Index the [`Labels`] with an
//! [`ItemId`](crate::ItemId), [`WorkerId`](crate::WorkerId) or [`ClassId`](crate::ClassId) from there to get your own value
//! back. Since your ids need not print, messages call them by their positions: `#0` is the first item, worker or class.
//! Where a setting takes such a name, `labels.untyped().workers()[id]` gives it.
//!
//! If your types have serde, [`Fit::to_named`] gives a fit with their real names, to save or to report on.

mod builder;
mod fit;
mod labels;
mod live;
#[cfg(feature = "json")]
mod named;
mod predictor;

use std::hash::Hash;
use std::sync::Arc;

pub use builder::LabelsBuilder;
pub use fit::{Fit, Item};
pub use labels::Labels;
pub use live::{Live, LiveItem};
pub use predictor::Predictor;

use crate::data::placeholder;
use crate::{Error, Result, Scheme};

/// Ids in order of first appearance.
type Ids<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

/// The classes in their declared order, and then the external labels.
struct Classes<C> {
    labels: Arc<Ids<C>>,
    n_classes: usize,
}

impl<C> Clone for Classes<C> {
    fn clone(&self) -> Self {
        Self { labels: Arc::clone(&self.labels), n_classes: self.n_classes }
    }
}

impl<C> Classes<C> {
    fn iter(&self) -> impl ExactSizeIterator<Item = &C> + Clone {
        self.labels.iter().take(self.n_classes)
    }

    fn scheme(&self) -> Scheme {
        Scheme::new()
            .classes((0..self.n_classes).map(placeholder))
            .external((self.n_classes..self.labels.len()).map(placeholder))
    }
}

impl<C: Hash + Eq> Classes<C> {
    fn new(
        classes: impl IntoIterator<Item = C>,
        external: impl IntoIterator<Item = C>,
    ) -> Result<Self> {
        let classes = Vec::from_iter(classes);
        let n_classes = classes.len();
        if n_classes == 0 {
            return Err(Error::setting("there must be at least one class"));
        }
        let mut labels = Ids::default();
        for (position, label) in classes.into_iter().chain(external).enumerate() {
            if let (earlier, false) = labels.insert_full(label) {
                return Err(Error::setting(format!(
                    "the classes and external labels at positions {earlier} and {position} are the same"
                )));
            }
        }
        Ok(Self { labels: labels.into(), n_classes })
    }

    fn label(&self, label: &C) -> Result<usize> {
        self.labels.get_index_of(label).ok_or_else(|| {
            Error::input("the label is not among the declared classes")
                .with_remedy("add it to the list of classes")
        })
    }

    fn class(&self, class: &C) -> Result<usize> {
        let position =
            self.labels.get_index_of(class).filter(|&position| position < self.n_classes);
        position.ok_or_else(|| Error::input("the class is not among the declared classes"))
    }
}

/// Says which entry of an iterator is at fault.
fn at_index(index: usize) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("index {index}"))
}
