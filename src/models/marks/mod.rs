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

mod case;
mod constants;
mod fit;
mod scores;

pub(crate) use case::Consensus;
pub(super) use case::{Case, labels, tempered};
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
