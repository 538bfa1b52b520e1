//! Hands the library to Python. `crowdlabel/_native.pyi` has the same names, with their types.

mod answers;
mod buying;
mod fit;
mod input;
mod kernel;
mod labels;
mod live;
mod lock;
mod raters;
mod settings;
mod table;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        answers::{Ranking, SetFit},
        buying::buy,
        fit::{Fit, models},
        input::Input,
        kernel::{Pass, minimize},
        labels::Labels,
        live::Live,
        lock::Turn,
        raters::{Posterior, relabel},
    };
}
