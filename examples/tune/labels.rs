//! Labels with their truth, in a form that is easy to resample.

use crowdlabel::{Annotations, AnnotationsBuilder, Scheme};

#[derive(Clone)]
pub struct Labels {
    pub items: Vec<Item>,
    pub is_ordinal: bool,
}

#[derive(Clone)]
pub struct Item {
    /// Each worker and their label.
    pub votes: Vec<(usize, usize)>,
    pub class: Option<usize>,
}

impl Labels {
    /// The classes are the labels that occur, as they are when a user reads a file.
    pub fn annotations(&self) -> crowdlabel::Result<Annotations> {
        let triples = self.items.iter().enumerate().flat_map(|(index, item)| {
            let votes = item.votes.iter();
            votes.map(move |vote| (index.to_string(), vote.0.to_string(), vote.1.to_string()))
        });
        AnnotationsBuilder::new(Scheme::new().ordinal(self.is_ordinal)).triples(triples)
    }

    /// Each item's true class as a column of the result. A class that nobody named lies past the last.
    pub fn true_columns(&self, data: &Annotations) -> Vec<Option<usize>> {
        let column = |class: usize| {
            data.classes().id(&class.to_string()).map_or(data.classes().len(), |id| id.index())
        };
        self.items.iter().map(|item| item.class.map(column)).collect()
    }
}
