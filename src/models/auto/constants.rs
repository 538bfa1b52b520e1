//! The numbers that `auto` is tuned by. The manual's page on `auto` has their formulas.

/// Declares the constants, each with the bound that it stays below. All are above 0.
macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident < $bound:expr,)*) => {
        /// The numbers that [`Auto`](super::Auto) is tuned by.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Constants {
            $($(#[$doc])* pub $name: f64,)*
        }

        #[cfg(feature = "tuning")]
        impl Constants {
            /// Each constant's name, the bound that it stays below, and its value.
            pub fn entries(&mut self) -> Vec<(&'static str, f64, &mut f64)> {
                vec![$((stringify!($name), $bound, &mut self.$name)),*]
            }
        }
    };
}

constants! {
    /// The share of the items whose class a usual worker knows.
    usual_competence < 1.0,
    /// The labels' worth of belief that a worker is as competent as the crowd.
    competence_prior < f64::INFINITY,
    /// The guesses' worth of belief, for each class, that a worker guesses as the crowd does.
    habit_prior < f64::INFINITY,
    /// The variance among the workers' habits at which half of a habit that they share is believed.
    habit_variance < f64::INFINITY,
    /// The imagined items of each class.
    prevalence_prior < f64::INFINITY,
    /// No number of labels or items counts as more than this many, since the model is never exact.
    coarsening < f64::INFINITY,
    /// The vote's share of what the workers are measured against.
    anchor < 1.0,
    /// The power with which the mix of classes that a worker was shown is allowed for.
    exposure_power < f64::INFINITY,
    /// The labels' worth of belief that a worker was shown the usual mix.
    exposure_prior < f64::INFINITY,
    /// How much further ratings stray from the true class than from the fitted one.
    scale_spread < f64::INFINITY,
    /// The redundancy of a usual large crowd.
    usual_redundancy < 1.0,
    /// The information's worth of belief that a crowd is as redundant as usual.
    redundancy_prior < f64::INFINITY,
    /// The redundancy for each unit of measured correlation. A fit takes most shared errors for truth.
    redundancy_per_correlation < f64::INFINITY,
    /// This, divided by the number of workers, is the redundancy that a panel is too small to show.
    panel_redundancy < f64::INFINITY,
    /// The redundancy falls among more classes, by this power of their number.
    class_exponent < 1.0,
    /// The power of the prevalence that the temperature divides.
    tempered_prevalence < 1.0,
    /// The power of the prevalence that it does not.
    untempered_prevalence < 1.0,
    /// How far large leads are cut back, for each unit of redundancy.
    saturation < f64::INFINITY,
    /// The vote's share of the answer, for each unit of redundancy.
    vote_share < 1.0,
}
