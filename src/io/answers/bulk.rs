//! Reads the ordinary rows of a long table on all threads.
//!
//! Nothing here reports on the input. A block with anything new or wrong in it is left unread, for
//! the reader of single rows.

use super::collector::{Collector, Passed};
use crate::Result;
use crate::data::batch::Batch;
use crate::data::statements::Chance;
use crate::intern::UNKNOWN;
use crate::intern::{Span, Spans};
use crate::io::plan::{Author, Layout, Plan, Stated};
use crate::io::table::InputTable;
use crate::io::table::block::{Block, Cells, Extent};
use crate::io::terms::cells::{is_trimmed, trim};
use crate::io::terms::stated;
use crate::numeric::parallel;

const BLOCKS_PER_THREAD: usize = 8;

pub struct Bulk<'a> {
    columns: Columns<'a>,
    jobs: Vec<Job>,
}

struct Columns<'a> {
    item: usize,
    author: &'a Author,
    label: usize,
    stated: &'a Stated,
}

#[derive(Default)]
struct Job {
    buffers: (String, Vec<u32>),
    spans: [Vec<Span>; 3],
    batch: Batch,
    /// For each vote, if the table has such columns: its confidence, and each class's probability.
    numbers: Vec<f32>,
    shares: Vec<Vec<Chance>>,
    n_markers: usize,
    /// `None` if the block was not ordinary.
    extent: Option<Extent>,
}

impl<'a> Bulk<'a> {
    /// `None` if the plan is not that of an ordinary long table.
    pub fn new(plan: &'a Plan) -> Option<Self> {
        let (&[item], Layout::Long { author, label, .. }) =
            (&plan.key.as_ref()?.0[..], &plan.layout)
        else {
            return None;
        };
        let columns = Columns { item, author, label: *label, stated: &plan.stated };
        (plan.only.is_none() && !matches!(author, Author::Unknown))
            .then_some(Self { columns, jobs: Vec::new() })
    }

    /// Reads up to the first block that is not ordinary, and says whether any came before it.
    pub fn read(
        &mut self,
        table: &mut InputTable<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<bool> {
        let (header, columns) = (table.header.clone(), &self.columns);
        // Starting small wastes little on a file where few blocks are ordinary.
        let (mut n_blocks, mut has_read) = (1, false);
        loop {
            self.jobs.resize_with(self.jobs.len().max(n_blocks), Job::default);
            let blocks = table.rest().peek_blocks(n_blocks)?;
            let (jobs, known) = (&mut self.jobs[..blocks.len()], &*collector);
            parallel::for_each(jobs, |index, job| {
                job.extent = job.run(blocks[index], columns, &header, known);
            });

            let (mut n_ordinary, mut n_votes) = (0, collector.builder.n_votes());
            for (job, extent) in jobs.iter().map_while(|job| Some((job, job.extent?))) {
                table.rest().skip_block(extent);
                let (n_rows, n_markers) = (extent.n_rows, job.n_markers);
                collector.count_rows(Passed {
                    n_rows,
                    n_used: job.batch.spellings.len(),
                    n_markers,
                });
                collector.confidences.take_block(
                    n_votes,
                    &job.numbers,
                    &job.shares,
                    &mut collector.builder,
                );
                n_votes += job.batch.spellings.len();
                n_ordinary += 1;
            }
            let builder = collector.builder();
            let batches = jobs[..n_ordinary].iter_mut().map(|job| &mut job.batch);
            if n_ordinary < n_blocks {
                return builder.append(batches).map(|()| has_read || n_ordinary > 0);
            }
            (n_blocks, has_read) =
                ((2 * n_blocks).min(BLOCKS_PER_THREAD * parallel::width()), true);
            let read_ahead = || table.rest().peek_blocks(n_blocks).map(drop);
            let (read, appended) = parallel::meanwhile(read_ahead, || builder.append(batches));
            appended.and(read)?;
        }
    }
}

impl Job {
    /// Goes column by column, since short loops are the fast ones.
    fn run(
        &mut self,
        block: Block<'_>,
        at: &Columns<'_>,
        header: &[String],
        known: &Collector<'_>,
    ) -> Option<Extent> {
        let Self {
            buffers,
            spans: [items, workers, labels],
            batch,
            numbers,
            shares,
            n_markers,
            ..
        } = self;
        let worker = if let Author::Column(worker) = at.author { *worker } else { at.item };
        let wanted =
            Vec::from_iter([at.item, worker, at.label].into_iter().chain(at.stated.columns()));
        let cells = block.cells(header.len(), &wanted, buffers)?;
        let builder = known.collected();
        // A row that repeats the header has to fail, as one with a new label does.
        if builder.has_spelling(&header[at.label]) || known.missing().has(&header[at.label]) {
            return None;
        }

        cells.column(at.label, labels)?;
        if !known.keeps_spaces() {
            trim_all(cells, labels);
        }
        builder.find_spellings(Spans { text: cells.text, spans: labels }, &mut batch.spellings);
        let has_gaps = batch.spellings.contains(&UNKNOWN);
        *n_markers = 0;
        if has_gaps {
            for (&label, _) in labels.iter().zip(&batch.spellings).filter(|(_, s)| **s == UNKNOWN) {
                let label =
                    Some(cells.excerpt(label).as_str()).filter(|l| known.missing().has(l))?;
                *n_markers += usize::from(!label.trim().is_empty());
            }
        }

        // The labels' spans have served.
        let of_votes = |column: usize, spans: &mut Vec<Span>| {
            cells.column(column, spans)?;
            trim_all(cells, spans);
            let mut spellings = batch.spellings.iter();
            spans.retain(|_| !has_gaps || spellings.next() != Some(&UNKNOWN));
            Some(())
        };
        numbers.clear();
        if let Some(column) = at.stated.confidence {
            of_votes(column, labels)?;
            for &span in &*labels {
                numbers.push(known.confidences.parse(cells.excerpt(span).as_str())?);
            }
        }
        read_distributions(
            at.stated,
            cells,
            |column| of_votes(column, labels).map(|()| labels.clone()),
            shares,
        )?;

        let names = |column: usize, spans: &mut Vec<Span>| {
            cells.column(column, spans)?;
            trim_all(cells, spans);
            let is_filled = spans.iter().fold(true, |all, [start, end]| all & (start < end));
            if has_gaps {
                let mut spellings = batch.spellings.iter();
                spans.retain(|_| spellings.next() != Some(&UNKNOWN));
            }
            is_filled.then_some(())
        };
        names(at.item, items)?;
        let workers_text = match at.author {
            Author::Column(column) => names(*column, workers).map(|()| cells.text)?,
            Author::Named(worker) => {
                *workers = vec![[0, worker.len() as u32]; items.len()];
                worker
            }
            Author::Unknown => return None,
        };
        builder.stage(
            batch,
            Spans { text: cells.text, spans: items },
            Spans { text: workers_text, spans: workers },
        );
        if has_gaps {
            batch.spellings.retain(|&spelling| spelling != UNKNOWN);
        }
        Some(cells.extent())
    }
}

/// Sets `shares` to a column for each class. `None` if a row is at fault.
fn read_distributions(
    columns: &Stated,
    cells: Cells<'_>,
    mut spans_of: impl FnMut(usize) -> Option<Vec<Span>>,
    shares: &mut Vec<Vec<Chance>>,
) -> Option<()> {
    let spans: Vec<Vec<Span>> =
        columns.shares.iter().map(|&(column, _)| spans_of(column)).collect::<Option<_>>()?;
    shares.resize_with(spans.len(), Vec::new);
    shares.iter_mut().for_each(Vec::clear);
    let mut row = vec![0.0; spans.len()];
    for vote in 0..spans.first().map_or(0, Vec::len) {
        for (share, spans) in row.iter_mut().zip(&spans) {
            *share = stated::share(cells.excerpt(spans[vote]).as_str()).ok()?;
        }
        let has_distribution = stated::distribution(&mut row).ok()?;
        for (column, &share) in shares.iter_mut().zip(&row) {
            column.push(if has_distribution { Chance::new(share) } else { Chance::ZERO });
        }
    }
    Some(())
}

fn trim_all(cells: Cells<'_>, spans: &mut [Span]) {
    if !cells.has_margins() {
        return;
    }
    for span in spans {
        let cell = cells.excerpt(*span);
        if !is_trimmed(cell.as_bytes()) {
            let kept = trim(cell.as_str());
            let start = kept.as_ptr().addr() - cells.text.as_ptr().addr();
            *span = [start as u32, (start + kept.len()) as u32];
        }
    }
}
