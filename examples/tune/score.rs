//! How good one result is.

/// The confidence from which an item is sure.
const SURE: f64 = 0.95;
/// The search sees items as partly sure within this distance, so that its objective is continuous.
const NEARLY_SURE: f64 = 0.01;
const TIE: f64 = 1e-9;
const SMALLEST_PROBABILITY: f64 = 1e-6;

/// Each is a mean over the items that have a truth.
#[derive(Clone, Copy, Default)]
pub struct Score {
    /// Classes that tie share the credit.
    pub accuracy: f64,
    pub log_loss: f64,
    /// In ten equal bins.
    pub calibration_error: f64,
    pub sure: f64,
    pub sure_and_wrong: f64,
    pub nearly_sure: f64,
    pub nearly_sure_and_wrong: f64,
}

impl Score {
    /// `probabilities` is items × classes, and `truth` has each item's column.
    pub fn new(probabilities: &[f64], truth: &[Option<usize>]) -> Self {
        let weight = (truth.iter().flatten().count() as f64).recip();
        let mut score = Self::default();
        let mut gaps = [0.0; 10];
        for (row, class) in probabilities.chunks_exact(probabilities.len() / truth.len()).zip(truth)
        {
            let Some(class) = *class else { continue };
            let confidence = row.iter().copied().fold(0.0, f64::max);
            let n_tied = row.iter().filter(|&&share| share >= confidence - TIE).count();
            let of_truth = row.get(class).copied().unwrap_or(0.0);
            let credit = f64::from(of_truth >= confidence - TIE) / n_tied as f64;
            let sure = f64::from(confidence >= SURE);
            let nearly_sure = (0.5 + (confidence - SURE) / (2.0 * NEARLY_SURE)).clamp(0.0, 1.0);

            score.accuracy += weight * credit;
            score.log_loss -= weight * of_truth.max(SMALLEST_PROBABILITY).ln();
            score.sure += weight * sure;
            score.sure_and_wrong += weight * sure * (1.0 - credit);
            score.nearly_sure += weight * nearly_sure;
            score.nearly_sure_and_wrong += weight * nearly_sure * (1.0 - credit);
            gaps[((confidence * 10.0) as usize).min(9)] += weight * (confidence - credit);
        }
        score.calibration_error = gaps.iter().map(|gap| gap.abs()).sum();
        score
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::Score;

    #[test]
    fn a_tie_earns_half_and_an_item_without_truth_nothing() {
        let score = Score::new(&[0.5, 0.5, 0.96, 0.04, 1.0, 0.0], &[Some(0), Some(1), None]);
        assert_abs_diff_eq!(score.accuracy, 0.25);
        assert_abs_diff_eq!(score.log_loss, 50.0_f64.ln() / 2.0, epsilon = 1e-12);
        assert_abs_diff_eq!(score.calibration_error, 0.48, epsilon = 1e-12);
        assert_eq!((score.sure, score.sure_and_wrong), (0.5, 0.5));
    }
}
