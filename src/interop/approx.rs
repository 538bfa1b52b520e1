//! Comparisons within a tolerance: the shapes must be equal, and each number close.

use approx::{AbsDiffEq, RelativeEq, UlpsEq};

use crate::{Matrix, Parameters};

trait Numbers {
    /// Whether the shapes are equal, and `are_close` holds for each pair of slices.
    fn compare(&self, other: &Self, are_close: impl Fn(&[f64], &[f64]) -> bool) -> bool;
}

impl Numbers for Matrix<'_> {
    fn compare(&self, other: &Self, are_close: impl Fn(&[f64], &[f64]) -> bool) -> bool {
        self.shape() == other.shape() && are_close(self.as_slice(), other.as_slice())
    }
}

impl Numbers for Parameters {
    fn compare(&self, other: &Self, are_close: impl Fn(&[f64], &[f64]) -> bool) -> bool {
        self.n_answers == other.n_answers
            && are_close(&self.prevalence, &other.prevalence)
            && are_close(&self.confusion, &other.confusion)
    }
}

macro_rules! approximate {
    ($numbers:ty) => {
        impl AbsDiffEq for $numbers {
            type Epsilon = f64;

            fn default_epsilon() -> f64 {
                f64::default_epsilon()
            }

            fn abs_diff_eq(&self, other: &Self, epsilon: f64) -> bool {
                self.compare(other, |ours, theirs| ours.abs_diff_eq(theirs, epsilon))
            }
        }

        impl RelativeEq for $numbers {
            fn default_max_relative() -> f64 {
                f64::default_max_relative()
            }

            fn relative_eq(&self, other: &Self, epsilon: f64, max_relative: f64) -> bool {
                self.compare(other, |ours, theirs| ours.relative_eq(theirs, epsilon, max_relative))
            }
        }

        impl UlpsEq for $numbers {
            fn default_max_ulps() -> u32 {
                f64::default_max_ulps()
            }

            fn ulps_eq(&self, other: &Self, epsilon: f64, max_ulps: u32) -> bool {
                self.compare(other, |ours, theirs| ours.ulps_eq(theirs, epsilon, max_ulps))
            }
        }
    };
}

approximate!(Matrix<'_>);
approximate!(Parameters);
