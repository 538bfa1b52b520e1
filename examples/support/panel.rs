//! Five raters of two classes, after the model of Qu, Tan and Kutner (1996).

use crowdlabel::sample::Posterior;
use crowdlabel::{Annotations, AnnotationsBuilder, Scheme};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use statrs::distribution::{ContinuousCDF, Normal};

pub struct Panel {
    pub prevalence: f64,
    pub slopes: [f64; 2],
    /// For each class, how often each rater gives the label 1.
    pub rates: [[f64; 5]; 2],
}

impl Panel {
    /// Near a NumPy fit to the dentists of Espeland and Handelman (1989).
    pub const DEPENDENT: Self = Self {
        prevalence: 0.14,
        slopes: [0.77, 0.53],
        rates: [[0.02, 0.14, 0.03, 0.06, 0.35], [0.5, 0.72, 0.71, 0.48, 0.91]],
    };
    pub const INDEPENDENT: Self = Self { slopes: [0.0; 2], ..Self::DEPENDENT };

    /// Each label is given with the probability `kept`.
    pub fn labels(&self, n_items: usize, kept: f64, seed: u64) -> Annotations {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let probits =
            self.rates.map(|rates| rates.map(|rate| Normal::standard().inverse_cdf(rate)));
        let mut rows: Vec<(String, String, String)> = Vec::new();
        for item in 0..n_items {
            let class = usize::from(rng.random_bool(self.prevalence));
            let (slope, effect): (f64, f64) = (self.slopes[class], rng.sample(StandardNormal));
            for (rater, probit) in probits[class].iter().enumerate() {
                let noise: f64 = rng.sample(StandardNormal);
                let label = u8::from(probit * slope.hypot(1.0) + slope * effect > noise);
                if item == 0 || rng.random_bool(kept) {
                    rows.push([item, rater, label.into()].map(|n| n.to_string()).into());
                }
            }
        }
        let builder = AnnotationsBuilder::new(Scheme::new().classes(["0", "1"]));
        builder.triples(rows).expect("the labels are classes")
    }

    /// For each rater, 1 if the posterior's interval holds their sensitivity.
    pub fn covers(&self, posterior: &Posterior) -> [f64; 5] {
        std::array::from_fn(|rater| {
            let (lower, upper) = posterior.diagnostics()[rater].sensitivity().interval();
            f64::from((lower..=upper).contains(&self.rates[1][rater]))
        })
    }
}
