//! Why an iterative method stopped.

use std::fmt;

/// Why fitting or minimising stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum StopReason {
    /// The answer needed no iteration.
    Exact,
    /// The last step moved the parameters by no more than the tolerance.
    Parameters,
    /// The last step changed the objective by less than the tolerance.
    Objective,
    /// As [`Objective`](Self::Objective), relative to the objective's size.
    RelativeObjective,
    /// The gradient's norm fell below the tolerance.
    Gradient,
    /// The iterations ran out. This is not convergence.
    IterationLimit,
    /// No step improved the objective, although one should have. This is not convergence.
    Stalled,
}

impl StopReason {
    /// Whether the method found what it was looking for.
    pub fn is_converged(self) -> bool {
        !matches!(self, Self::IterationLimit | Self::Stalled)
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exact => "no iteration was needed",
            Self::Parameters => "the parameters stopped moving",
            Self::Objective | Self::RelativeObjective => "the objective stopped improving",
            Self::Gradient => "the gradient vanished",
            Self::IterationLimit => "the iteration limit was reached",
            Self::Stalled => "no step improved the objective",
        })
    }
}
