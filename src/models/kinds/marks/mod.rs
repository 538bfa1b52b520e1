//! Spans, boxes and transcripts.
//!
//! Each is a list of *marks*: [`Span`]s, [`BoundingBox`]es or [`Word`]s. Put the workers' answers in [`Markings`], and read the
//! [`MarkFit`]. There is nothing to set.
//!
//! ```
//! use crowdlabel::marks::{MarkFit, Markings, Word};
//!
//! let mut data = Markings::new();
//! data.push("clip1", "ann", Word::split("The cat sat on the mat."))?;
//! data.push("clip1", "bo", Word::split("The cap sat on the mat."))?;
//! data.push("clip1", "cy", Word::split("the cat sat on a mat"))?;
//! let fit = MarkFit::new(&data)?;
//! assert_eq!(fit.item("clip1").map(|item| item.text()).as_deref(), Some("The cat sat on the mat."));
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # Limits
//!
//! | | In one answer | In all the answers to an item |
//! |---|--:|--:|
//! | spans | 20,000, of which 32 may overlap at one place | 200,000 |
//! | boxes | 5,000 | 20,000 |
//! | words | 30,000 | 300,000 |
//!
//! An item may have 1,000 answers.
//!
//! # The models
//!
//! **Spans.** A span's probability is the mean of two estimates. One is a vote, in which a worker's silence counts only as far as they mark
//! that label elsewhere, so that rules which find few spans can abstain. The other comes from a chain of tags that learns each
//! worker's habits, after Simpson and Gurevych (2019). Spans above 0.4 are kept, which gives a better F1 than a half. They overlap only if
//! the same workers marked both.
//!
//! **Boxes.** Boxes of different workers that overlap enough are taken for one object. Everyone who saw the image then votes on its class,
//! or that there is nothing, and the vote learns each worker's habits. A worker who seldom misses an object counts for more against one.
//! An object is kept if its probability is above 0.25. Its corners are a mean in which the workers who draw most exactly count most.
//!
//! A worker who marks far more than the others, and seldom the same spans or boxes, is left out with a warning.
//!
//! **Transcripts.** An item's answers are aligned one by one, from the one that is closest to the others, as in ROVER (Fiscus 1997). At each
//! place the workers vote, and those who agree more with the result count more. Leaving a word out counts half as much as writing one,
//! since people miss words more often than they invent them.

mod case;
mod constants;
mod fit;
mod scores;

pub(super) use case::{Case, labels};
pub(crate) use case::{Consensus, tempered};
#[cfg(not(feature = "tuning"))]
pub(super) use constants::Constants;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub use constants::Constants;
pub(super) use constants::{N_ROUNDS, PRIOR_COUNT, PRIOR_RIGHT};
pub use fit::{MarkFit, MarkedItem};
pub use scores::{MarkAgreement, MarkScores};

use crate::data::marks::Marking;
pub use crate::data::marks::{BoundingBox, KnownMarks, MarkKind, Markings, Span, Word};

/// A [`Span`], a [`BoundingBox`] or a [`Word`]. No other type can be one.
pub trait Mark: Marking + sealed::Model {}

impl<M: Marking + sealed::Model> Mark for M {}

pub(super) mod sealed {
    use super::{Case, Consensus, Constants};
    use crate::{Monitor, Result};

    /// Each kind of mark implements it in a folder of its own.
    pub trait Model: Sized {
        /// For each worker, whether they mark so blindly that they are best left out.
        fn screen(_: &[Case<'_, Self>], n_workers: usize) -> Vec<bool> {
            vec![false; n_workers]
        }

        /// Every case has an answer.
        fn fit(
            cases: &[Case<'_, Self>],
            n_workers: usize,
            constants: &Constants,
            monitor: Monitor<'_>,
        ) -> Result<Vec<Consensus<Self>>>;

        /// How many marks must be added, removed or, if they are words, replaced to turn one answer into another.
        fn distance(found: &[Self], truth: &[Self]) -> usize;
    }
}
