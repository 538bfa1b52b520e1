//! Lets a saved fit bring a form that no model makes any more.

use std::any::Any;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::WorkerMap;
use crate::{Annotations, Result};

/// Writes a row of class probabilities for each item from the given one on.
pub(crate) type RetiredScorer =
    Box<dyn Fn(&Annotations, usize, &mut [f64]) + Send + Sync + UnwindSafe + RefUnwindSafe>;

/// The methods are those of [`Form`](super::Form).
pub(crate) trait RetiredForm: Any + Debug + Send + Sync + RefUnwindSafe {
    fn for_workers(&self, worker_map: &WorkerMap) -> Result<Arc<dyn RetiredForm>>;

    fn suits(&self, terms: &Annotations, n_workers: usize) -> bool;

    fn scorer(&self, terms: &Annotations) -> RetiredScorer;
}
