//! Whole jobs, from files to tables: each command of the command line, and each function in Python.
//!
//! A task is plain data. Fill it in, [run](Task::run) it, and read its [`Outcome`].
//!
//! ```
//! use crowdlabel::tasks::{Next, Reading, Task};
//!
//! let labels = Reading::new().files(["examples/data/pets.csv"]).drop_workers(["w8"]);
//! let outcome = Next::new().budget(20).assign(true).reading(labels).run()?;
//! assert_eq!(outcome.table()?.columns(), ["item", "worker", "n_labels", "gain"]);
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! The setters have the names of the command line's options. With serde, a task is a map of those names.

mod answers;
mod files;
mod fitted;
mod input;
mod job;
mod marks;
mod options;
mod outcome;
mod request;
mod runner;
mod verbs;

pub use answers::Answers;
pub use fitted::Fitted;
pub use input::Input;
pub use marks::{AnyMarkFit, AnyMarkings};
pub use options::{
    Belief, Fitting, Grouping, Output, PriorStrength, Priors, Reading, Saving, Start,
};
pub use outcome::{Note, Outcome};
pub use request::{Argument, Arity, Request, TaskOption};
pub use runner::{Listener, Runner, Task, Unfinished};
pub use verbs::*;
