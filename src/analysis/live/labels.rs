//! The labels of a live project. A class keeps its position, however many come after it.

use super::votes::Response;
use crate::data::vocabulary::Vocabulary;
use crate::{Error, Result, Scheme, text};

#[derive(Clone)]
pub(super) struct Labels {
    vocabulary: Vocabulary,
    pub classes: Vec<String>,
}

impl Labels {
    pub fn new(scheme: Scheme) -> Result<Self> {
        if scheme.ordinal && scheme.classes.is_none() {
            return Err(Error::setting("a live project with `ordinal` must declare its `classes`"));
        }
        let classes = scheme.classes.clone().unwrap_or_default();
        let vocabulary = Vocabulary::new(scheme);
        vocabulary.validate_scheme().map(|()| Self { vocabulary, classes })
    }

    pub fn scheme(&self) -> &Scheme {
        self.vocabulary.scheme()
    }

    pub fn answer(&mut self, label: &str) -> Result<Response> {
        let spelling = self.vocabulary.intern(label)?;
        let group = self.vocabulary.group(spelling);
        let Some(class) = group.checked_sub(self.scheme().external.len()) else {
            return Ok(Response::External(group as u32));
        };
        if class == self.classes.len() {
            self.classes.push(label.to_owned());
        }
        Ok(Response::Class(class as u32))
    }

    pub fn class(&mut self, label: &str) -> Result<u32> {
        match self.answer(label)? {
            Response::Class(class) => Ok(class),
            _ => Err(Error::input(format!(
                "{} is external, and so no item's class",
                text::quote(label)
            ))),
        }
    }

    pub fn name(&self, answer: Response) -> Option<&str> {
        match answer {
            Response::Class(class) => self.classes.get(class as usize).map(String::as_str),
            Response::External(label) => {
                self.scheme().external.get(label as usize).map(String::as_str)
            }
            Response::Awaited | Response::Withdrawn => None,
        }
    }

    /// Until a second class appears, one that nobody has named stands in for it.
    pub fn n_possible(&self) -> usize {
        self.classes.len().max(2)
    }
}
