//! Labels that are prepared on any thread, and then added to a builder in order.

use super::AnnotationsBuilder;
use super::item_column::Runs;
use crate::Result;
use crate::intern::Numbering;
use crate::intern::Spans;
use crate::numeric::parallel;

#[derive(Default)]
pub(crate) struct Batch {
    items: Runs,
    workers: Numbering,
    /// Each from [`AnnotationsBuilder::find_spellings`].
    pub spellings: Vec<u32>,
}

impl AnnotationsBuilder {
    pub(crate) fn has_spelling(&self, label: &str) -> bool {
        self.vocabulary.spellings().find(label).is_some()
    }

    /// Numbers the labels that were added before, and so are allowed.
    pub(crate) fn find_spellings(&self, labels: Spans<'_>, spellings: &mut Vec<u32>) {
        self.vocabulary.spellings().find_all(&labels, spellings);
    }

    /// Gives each of the batch's spellings its item and its worker.
    pub(crate) fn stage(&self, batch: &mut Batch, items: Spans<'_>, workers: Spans<'_>) {
        self.items.stage(&mut batch.items, items);
        batch.workers.look_up(&self.worker_names, &workers);
    }

    pub(crate) fn append<'a>(
        &mut self,
        batches: impl Iterator<Item = &'a mut Batch>,
    ) -> Result<()> {
        let (mut runs, mut others) = (Vec::new(), Vec::new());
        for Batch { items, workers, spellings } in batches {
            runs.push(items);
            others.push((workers, spellings));
        }
        if runs.is_empty() {
            return Ok(());
        }
        self.make_room(others.iter().map(|(_, spellings)| spellings.len() as u64).sum())?;
        parallel::join(
            || runs.into_iter().for_each(|runs| self.items.append(runs)),
            || {
                for (workers, spellings) in others {
                    self.workers.extend(workers.settle(&mut self.worker_names));
                    self.spellings.extend(&*spellings);
                }
            },
        );
        Ok(())
    }
}
