//! Finds the scale on which each worker states their confidence, from the sizes of their numbers.

use crate::ConfidenceScale::{self, Log, Percent, Probability, Score};
use crate::{Error, text};

/// In the order in which they win a tie.
const SCALES: [ConfidenceScale; 4] = [Probability, Percent, Score, Log];
/// So few numbers are on the expected scale if they can be.
const FEW: u32 = 10;
/// How far rounding may take a probability above 1, or its logarithm above 0.
const SLACK: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Negative,
    Zero,
    Fraction,
    One,
    /// Up to 10.
    Small,
    /// Up to 100.
    Large,
    Huge,
}

const SIZES: [Size; 7] =
    [Size::Negative, Size::Zero, Size::Fraction, Size::One, Size::Small, Size::Large, Size::Huge];

impl Size {
    #[inline]
    pub fn of(number: f32) -> Self {
        match number {
            ..0.0 => Self::Negative,
            ..SLACK => Self::Zero,
            ..1.0 => Self::Fraction,
            _ if number < 1.0 + SLACK => Self::One,
            ..=10.0 => Self::Small,
            ..=100.0 => Self::Large,
            _ => Self::Huge,
        }
    }

    /// The size that is typical of this scale, and of no other.
    fn typical_of(scale: ConfidenceScale) -> Self {
        match scale {
            Probability => Self::Fraction,
            Percent => Self::Large,
            Score => Self::Small,
            Log => Self::Negative,
        }
    }

    /// Unless the scale `is_told`, a number that more likely strayed from another is not on it.
    fn is_on(self, scale: ConfidenceScale, is_told: bool) -> bool {
        match (scale, self) {
            (_, Self::Zero) | (Log, Self::Negative) => true,
            (Log, _) | (_, Self::Negative | Self::Huge) => false,
            (_, Self::One) | (Probability, Self::Fraction) => true,
            (Probability, _) | (Score, Self::Large) => false,
            (_, Self::Fraction) => is_told,
            _ => true,
        }
    }
}

/// How many numbers have each size.
#[derive(Clone, Copy, Default)]
pub struct Sizes([u32; SIZES.len()]);

impl Sizes {
    #[inline]
    pub fn add(&mut self, number: f32) {
        self.0[Size::of(number) as usize] += 1;
    }

    pub fn len(&self) -> u32 {
        self.0.iter().sum()
    }

    /// The scale of which most workers' numbers are typical.
    pub fn commonest(workers: &[Self]) -> Option<ConfidenceScale> {
        Self(SIZES.map(|size| workers.iter().map(|own| own.0[size as usize]).sum())).likeliest()
    }

    fn n_typical(&self, scale: ConfidenceScale) -> u32 {
        self.0[Size::typical_of(scale) as usize]
    }

    fn likeliest(&self) -> Option<ConfidenceScale> {
        SCALES
            .into_iter()
            .rev()
            .max_by_key(|&it| self.n_typical(it))
            .filter(|&it| self.n_typical(it) > 0)
    }

    /// A size that occurs, and is not on the scale.
    pub fn stray(&self, scale: ConfidenceScale, is_told: bool) -> Option<Size> {
        SIZES.into_iter().find(|&size| self.0[size as usize] > 0 && !size.is_on(scale, is_told))
    }

    /// The scale of a worker who is `expected` to use that of their earlier files, or of the other workers.
    pub fn scale(&self, expected: ConfidenceScale) -> ConfidenceScale {
        let fits = self.stray(expected, false).is_none();
        match self.likeliest() {
            _ if fits && (self.len() < FEW || self.n_typical(expected) > 0) => expected,
            // One number on its own is more likely a slip.
            Some(own) if self.n_typical(own) > self.n_typical(expected) && self.len() > 1 => own,
            None if self.stray(Probability, false).is_none() && !fits => Probability,
            _ => expected,
        }
    }
}

#[inline]
pub fn probability(number: f32, scale: ConfidenceScale) -> f64 {
    let number = f64::from(number);
    let probability = match scale {
        Probability => number,
        Percent => number / 100.0,
        Log => number.exp(),
        Score => (1.0 + (-number / 2.0).exp()).recip(),
    };
    probability.min(1.0)
}

/// A worker's numbers of one size are not on their scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Misfit {
    pub worker: String,
    pub scale: ConfidenceScale,
    /// The first of those numbers, and how many labels were read before it.
    pub number: f32,
    pub position: usize,
}

impl Misfit {
    /// For a stream, which cannot be read again to find the line.
    pub fn error_by_count(&self, is_told: bool) -> Error {
        let error = self.error(&self.number.to_string(), is_told);
        error.within(format_args!("label number {}", self.position + 1))
    }

    pub fn error(&self, cell: &str, is_told: bool) -> Error {
        let range = match self.scale {
            Probability => "probabilities, from 0 to 1",
            Percent => "percentages, from 0 to 100",
            Score => "scores, from 0 to 10",
            Log => "logarithms, up to 0",
        };
        let (cell, worker) = (text::quote(cell), text::quote(&self.worker));
        let error = match is_told {
            true => format!(
                "the confidence {cell} is out of range: `confidence_scale` says that they are {range}"
            ),
            false => format!(
                "the confidence {cell} does not fit: those of {worker} were taken as {range}"
            ),
        };
        Error::input(error).with_remedy(
            "correct it, say what the numbers mean with `confidence_scale`, or leave them out with `ignore_confidence`",
        )
    }
}
