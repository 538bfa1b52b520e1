//! What a model may need of its data, and how to say that it is missing.

use super::Annotations;
use crate::{Error, Result};

impl Annotations {
    pub(crate) fn require_labels(&self) -> Result<()> {
        if self.n_labels() == 0 { Err(Error::input("there are no labels")) } else { Ok(()) }
    }

    /// Checks that the labels come with their workers, as `user` needs.
    pub(crate) fn require_workers(&self, user: &str) -> Result<()> {
        if self.is_anonymous() {
            return Err(Self::lack_of_workers(user));
        }
        self.require_labels()
    }

    pub(crate) fn lack_of_workers(user: &str) -> Error {
        let problem = format!("{user} needs to know who gave each label, and counts do not say");
        let error = Error::unsupported(problem);
        if user.ends_with("model") {
            return error.with_remedy("auto, pooled and majority can use them");
        }
        error
    }

    /// Checks that the classes are ordered, as `model` needs.
    pub(crate) fn require_order(&self, model: &str) -> Result<()> {
        if self.is_ordinal() {
            return Ok(());
        }
        Err(Error::unsupported(format!("the {model} model needs ordered classes")).with_remedy(
            "set `ordinal`, and unless they are numbers \
             give their order with `classes`",
        ))
    }
}
