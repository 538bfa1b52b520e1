//! The constants of the models of marks.

/// `examples/tune_marks.rs` scores them against a grid, with each study left out. The studies are few, so these lie inside the grid
/// and near its best, where that is on an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constants {
    /// A span is kept above this probability. The best threshold for F1 is below a half.
    pub span_threshold: f64,
    /// How many more words a stretch of text that nobody marked counts as.
    pub unmarked_words: f64,
    /// A box is kept above this probability.
    pub box_threshold: f64,
    /// In the vote, a worker who drew no box counts as their recall to this power.
    pub recall_exponent: f64,
    /// What a worker who heard no word counts for, beside one who did.
    pub gap_weight: f64,
}

impl Constants {
    /// Those that every fit uses.
    pub const CURRENT: Self = Self {
        span_threshold: 0.4,
        unmarked_words: 3.0,
        box_threshold: 0.25,
        recall_exponent: 3.0,
        gap_weight: 0.5,
    };
}

/// EM is anchored: it takes its counts from the mean of its own beliefs and the vote's, for this many rounds. Left to itself, it
/// drifts to where the workers' shared habits are explained best.
pub const N_ROUNDS: usize = 10;
/// Added to each count of a worker's answers.
pub const PRIOR_COUNT: f64 = 0.3;
/// Added further to the count of the right answer.
pub const PRIOR_RIGHT: f64 = 1.0;
