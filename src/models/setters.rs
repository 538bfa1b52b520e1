//! The one macro that models share.

/// Gives a model, which wraps [`Options`](super::Options), its name, its entry for the registry,
/// `new`, and a setter for each setting that it honours.
macro_rules! settings {
    ($model:ident, $name:literal, [$($setting:ident),*]) => {
        impl $model {
            pub(crate) const NAME: &str = $name;
            pub(in crate::models) const ENTRY: $crate::models::registry::Entry = $crate::models::registry::Entry {
                name: $name,
                settings: &[$(stringify!($setting)),*],
                build: |options| Box::new(Self(options)),
            };

            /// The model with its default settings.
            pub fn new() -> Self {
                Self::default()
            }

            $(settings!($setting);)*
        }
    };
    (optimizer) => { settings!(optimizer: $crate::models::Optimizer); };
    (lbfgs) => { settings!(lbfgs: $crate::lbfgs::Lbfgs); };
    (init) => { settings!(init: $crate::models::Init); };
    (prior) => { settings!(prior: $crate::models::Prior); };
    (prevalence) => { settings!(prevalence: impl Into<Vec<f64>>); };
    (relabel) => { settings!(relabel: impl Into<Option<$crate::relabel::Method>>); };
    (penalty) => { settings!(penalty: $crate::models::Penalty); };
    (seed) => { settings!(seed: u64); };
    (tolerance) => { settings!(tolerance: f64); };
    ($count:ident) => { settings!($count: usize); };
    ($setting:ident: $type:ty) => {
        #[doc = concat!("See [`Options::", stringify!($setting), "`].")]
        pub fn $setting(self, $setting: $type) -> Self {
            Self(self.0.$setting($setting))
        }
    };
}
pub(super) use settings;
