//! From a data set to a live project, and back.

use super::Live;
use crate::data::statements::{Chance, Statement, Statements};
use crate::{Annotations, AnnotationsBuilder, ClassId, Error, Repeats, Result, text};

impl Live {
    /// A project that starts with these labels, their stated confidence and their scheme. Gold and checked items become
    /// [known classes](Self::set_class), which do not correct the other items, and the items' own data is left behind.
    /// Call [`refit`](Self::refit) next, to score the items as a batch fit would.
    ///
    /// # Errors
    /// If the confidence is not between 0 and 1, or the data has what a project cannot hold: counts without workers, several
    /// labels from one worker on an item, or classifiers.
    pub fn from_annotations(data: &Annotations, confidence: f64) -> Result<Self> {
        if data.is_anonymous() {
            return Err(Annotations::lack_of_workers("a live project"));
        } else if data.n_classifiers() > 0 {
            return Err(Error::unsupported(
                "a live project cannot weigh a classifier's probabilities",
            ));
        } else if data.n_repeats() > 0 && data.catalog.repeats == Repeats::All {
            let repeats = text::count(data.n_repeats(), "repeated label");
            let problem = format!(
                "a live project holds one label for each worker and item, and the data has {repeats}"
            );
            return Err(Error::unsupported(problem)
                .with_remedy("choose the first or the last with `repeats`"));
        }
        let mut scheme = data.scheme();
        if !data.catalog.is_declared && !data.is_ordinal() {
            scheme.classes = None;
        }
        let mut live = Self::new(scheme, confidence)?;
        data.classes().iter().try_for_each(|class| live.labels.class(class).map(drop))?;
        data.workers().iter().try_for_each(|worker| live.add_worker(worker))?;
        let data = &data.checked_as_gold();
        for (id, item) in data.items().ids().zip(data.items().iter()) {
            live.set_class(item, data.gold(id).map(|class| &data.classes()[class]))?;
            for (position, (worker, label)) in
                data.votes.span(id.index()).zip(data.votes.of(id.index()))
            {
                let names = [item, data.workers().at(worker), data.label_names().at(label)];
                live.push_stated(names, statement(data, position))?;
            }
        }
        for [item, class] in data.waiting_gold() {
            live.set_class(item, Some(class))?;
        }
        Ok(live)
    }

    /// The labels and the known classes as they stand, with the items, workers and classes in our order.
    ///
    /// # Errors
    /// If there is no class yet, or a copy does not fit in memory.
    pub fn annotations(&self) -> Result<Annotations> {
        if self.classes().is_empty() {
            return Err(Error::input("no label names a class"));
        }
        let mut builder =
            AnnotationsBuilder::new(self.labels.scheme().clone().classes(self.classes()));
        let workers = self.worker_names.strings();
        for worker in workers.iter() {
            builder.push_worker(worker)?;
        }
        let mut statements = Statements::NONE;
        for ((item, item_votes), index) in
            self.item_names.strings().iter().zip(self.votes.all()).zip(0..)
        {
            builder.push_item(item)?;
            for vote in &item_votes.votes {
                if let Some(label) = self.labels.name(vote.answer) {
                    if let Some(statement) = self.statements.get(&(index, vote.worker)) {
                        statements.set(builder.n_votes(), statement);
                    }
                    builder.push(item, workers.get(vote.worker as usize), label)?;
                }
            }
        }
        builder.statements =
            statements.relabelled(|class| builder.spelling(&self.classes()[class as usize]))?;
        let mut data = builder.build()?;
        let votes = self.votes.all().iter().enumerate();
        data.add_gold(
            votes.filter_map(|(item, item_votes)| Some((item, ClassId(item_votes.gold?)))),
            [],
        );
        Ok(data)
    }
}

fn statement(data: &Annotations, position: usize) -> Option<Statement> {
    let statements = &data.votes.statements;
    if !statements.has_distribution(position) {
        return Some(Statement::Confidence(Chance::new(data.votes.confidence(position)?)));
    }
    let classes = (0..data.n_classes()).filter(|&class| statements.has_column(class));
    Some(Statement::Distribution(
        classes
            .map(|class| (class as u32, Chance::new(statements.share(position, class))))
            .collect(),
    ))
}
