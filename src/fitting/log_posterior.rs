//! What EM and L-BFGS need to know of an objective.

/// An objective over *points*: flat vectors that hold several probability distributions.
pub(crate) trait LogPosterior {
    /// One pass. Returns the log-likelihood plus the log prior.
    fn evaluate(&mut self, point: &[f64]) -> f64;

    /// Expected plus added counts at the point last evaluated, shaped like a point.
    fn counts(&self) -> &[f64];

    /// Turns counts into the point that they make likeliest: EM's M-step.
    fn normalize(&self, counts: &mut [f64]);

    /// Sets each entry of `totals` to the sum of its distribution's [counts](Self::counts).
    fn spread_totals(&self, totals: &mut [f64]);
}
