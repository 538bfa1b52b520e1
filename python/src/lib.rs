//! Hands the library to Python. `crowdlabel/_native.pyi` has the same names, with their types.

mod fit;
mod input;
mod kernel;
mod labels;
mod live;
mod table;
mod task;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        fit::{Fit, Turn},
        input::Input,
        kernel::{Pass, minimize},
        labels::Labels,
        live::Live,
        task::{Outcome, options, perform},
    };
}
