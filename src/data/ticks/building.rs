//! How a builder collects answers that are sets.
//!
//! It holds an item and a worker for each row, and a spelling for each tick.

use super::Ticks;
use super::turns::Piece;
use crate::data::votes::Votes;
use crate::data::{Annotations, AnnotationsBuilder, Repeats, named};
use crate::{Error, Result};

impl AnnotationsBuilder {
    pub(crate) fn push_ticks(
        &mut self,
        item: &str,
        worker: &str,
        classes: &[impl AsRef<str>],
        piece: Piece,
    ) -> Result<()> {
        self.push_row(item, worker, classes)?;
        self.turns.push(self.spellings.len(), [item, worker], piece);
        Ok(())
    }

    /// Adds the answers of earlier data, whose names the builder [already has](Self::after), as one turn.
    pub(crate) fn push_earlier_ticks(&mut self, earlier: &Ticks, turn: u32) -> Result<()> {
        for (item, worker, set) in earlier.answers.iter() {
            let item = earlier.items().at(item);
            let worker = earlier.workers().at(worker);
            let name = |&label: &usize| earlier.names.label_names().at(label);
            let labels: Vec<&str> = set.labels.iter().map(name).collect();
            if !labels.is_empty() {
                self.push_row(item, worker, &labels)?;
                self.turns.push_settled(self.spellings.len(), turn);
            }
            if set.has_blank {
                self.push_row(item, worker, &labels[..0])?;
                self.turns.push_settled(self.spellings.len(), turn);
            }
        }
        Ok(())
    }

    fn push_row(&mut self, item: &str, worker: &str, classes: &[impl AsRef<str>]) -> Result<()> {
        named("item", item)?;
        named("worker", worker)?;
        self.make_room(1)?;
        for class in classes {
            self.spellings.push(self.vocabulary.intern(class.as_ref())?);
        }
        self.items.push(item, 1);
        self.workers.push(self.worker_names.intern(worker));
        Ok(())
    }

    /// As [`build`](Self::build), for answers that are sets.
    pub(crate) fn build_ticks(mut self) -> Result<Ticks> {
        if self.anonymous {
            return Err(Annotations::lack_of_workers("an answer with several labels"));
        } else if self.workers.is_empty() {
            return Err(Error::input("there are no labels"));
        }
        let labels = self.resolve_labels()?;
        let workers = std::mem::take(&mut self.workers);
        let positions = (0..workers.len() as u32).collect();
        let (items, rows) = std::mem::take(&mut self.items).group(workers, positions);
        let policy = self.scheme().repeats.unwrap_or(Repeats::Last);
        let settled = self.turns.settle(&rows, &self.spellings, policy);
        self.warnings.extend(settled.notice);
        self.n_repeats += settled.n_repeats;
        let no_votes = Votes::empty().with_more_items(items.len());
        let names = self.assemble(items, labels, no_votes, policy)?;
        Ok(Ticks::new(names, settled.answers))
    }
}
