//! Fits [`Auto`](super::Auto) with other constants, for the tuner in `examples/tune`.
//!
//! This module follows the model as it changes, and is not kept from release to release.

pub use super::constants::Constants;
use super::design::Design;
use super::estimate::Estimate;
use super::{Auto, LIMITS, TUNED, seated};
pub use crate::fit::EvidenceConstants;
use crate::fitting::Start;
use crate::fitting::dependence::{Copies, Rules};
use crate::{Annotations, Fit, Monitor, Result};

/// The constants that `Auto` has.
pub const CURRENT: Constants = TUNED;

/// The constants by which it weighs stated confidence and classifiers.
pub const CURRENT_EVIDENCE: EvidenceConstants = crate::fit::EVIDENCE;

/// Fits `Auto`, with other constants for stated confidence and classifiers.
///
/// # Errors
/// As `Auto` itself.
pub fn fit_with_evidence(data: &Annotations, constants: &EvidenceConstants) -> Result<Fit> {
    Auto::new().fit_with(data, constants, Monitor::default())
}

/// A part of the model that no constant turns off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Copies count once.
    Copies,
    /// Workers who have one label to give are weighed by their choice of items.
    Rules,
}

/// Labels with the work done that no constant changes. They have at least two classes and no
/// external label, and every item has some.
pub struct Prepared {
    design: Design,
}

impl Prepared {
    /// For the whole model, or the model `without` a part.
    pub fn new(data: &Annotations, without: Option<Part>) -> Self {
        let copies =
            if without == Some(Part::Copies) { Copies::none(data) } else { Copies::find(data) };
        let data = data.merged(&copies.originals);
        let rules = if without == Some(Part::Rules) { Rules::none } else { Rules::find };
        Self { design: Design::new(&data, rules) }
    }

    /// The probability of each class, items × classes.
    ///
    /// # Errors
    /// If they do not fit in memory.
    pub fn probabilities(&self, constants: &Constants) -> Result<Vec<f64>> {
        let design = &self.design;
        let estimate = Estimate::new(design, &Start::Vote, constants, LIMITS, Monitor::default())?;
        let workers = Vec::from_iter(0..design.workers.len());
        seated(estimate.competence, &workers).probabilities(&design.data)
    }
}

impl std::fmt::Debug for Prepared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Prepared").field(&self.design.data).finish()
    }
}
