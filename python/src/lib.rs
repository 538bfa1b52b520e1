//! Hands the library to Python. `crowdlabel/_native.pyi` has the same names, with their types.

mod arrow;
mod column;
mod fit;
mod input;
mod kernel;
mod labels;
mod live;
mod rover;
mod table;
mod task;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        column::Column,
        fit::{Fit, Turn},
        input::Input,
        kernel::{Pass, minimize},
        labels::Labels,
        live::Live,
        rover::rover,
        task::{Outcome, options, perform},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The pickles of release 0.2.0 name a class for each kind of fit.
    #[pymodule_init]
    fn init(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        use pyo3::prelude::*;
        ["Ranking", "SetFit"]
            .into_iter()
            .try_for_each(|name| module.add(name, module.getattr("Fit")?))
    }
}
