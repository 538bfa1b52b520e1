//! The options that say what the data is.

use super::trimmed;
use crate::io::{Format, Reader, WorkerFrom};
use crate::marks::MarkKind;
use crate::tasks::request::{Given, request};
use crate::tasks::{Answers, Input};
use crate::{ConfidenceScale, Repeats, Scheme};

request! {
    /// The answers, how to read them, and what else is known of the items.
    pub struct Reading {
        /// The labels: a table or a platform's export, several, or a directory
        files: Vec<Input> as "FILE",
        /// Use a saved fit and its labels, in place of files
        fit: Option<Input> as "FIT",
        /// The column of items: a name, or a position from 1; or several, as A,B
        item: Option<String> as "COLUMN",
        /// The column of workers; in a wide table, their columns, as A,B,C
        worker: Option<String> as "COLUMN",
        /// The column of labels; in an export with several questions, the one to read
        label: Option<String> as "COLUMN",
        /// The column in which workers say how sure they are [default: confidence, or p_ and each class]
        confidence: Option<String> as "COLUMN",
        /// What the numbers of the confidence mean, where they do not show it
        confidence_scale: Option<ConfidenceScale> as "SCALE",
        /// Read the labels without their confidence
        ignore_confidence: bool,
        /// The layout or platform, where it is not recognised
        format: Option<Format> as "NAME",
        /// Take each file, folder or sheet as one worker's, whatever workers it names
        worker_from: Option<WorkerFrom> as "WHAT",
        /// Workers are the rows, or the outer keys; `item` then lists the columns to read
        transpose: bool,
        /// An answer may tick several classes: for aggregate, predict, convert, workers, agreement and report
        multi_label: bool,
        /// Each answer is spans, boxes or transcripts, and not a class
        answers: Option<MarkKind> as "KIND",
        /// Take every question of the export: for aggregate and report
        all_questions: bool,
        /// The classes and their order; any other label, unless external, is an error
        classes: Vec<String> as "A,B,C",
        /// Labels that are never the truth, such as "not sure"
        external: Vec<String> as "A,B",
        /// The classes are ordered: as in `classes`, or by value if all are numbers
        ordinal: bool,
        /// The true classes of items that you chose yourself, with the columns item and truth. For spans and boxes, give
        /// the columns of the result
        gold: Option<Input> as "FILE",
        /// The true classes of a random sample of the items, such as the command audit draws. Repeat it for
        /// several samples
        checked: Vec<Input> as "FILE",
        /// A classifier's output: item, and a column for each class. Repeat it for several classifiers
        probabilities: Vec<Input> as "FILE",
        /// A table with a column of items, and any columns about them
        item_data: Option<Input> as "FILE",
        /// Copy these columns about the items into the result, from the labels' table or from `item_data`
        keep: Vec<String> as "A,B",
        /// Which of a worker's labels on one item count [default: all; last with `multi_label` or `answers`, first for
        /// Zooniverse]
        repeats: Option<Repeats> as "WHICH",
        /// Leave out the labels of these workers
        drop_workers: Vec<String> as "A,B",
        /// Whether labels that differ only in case, spaces or number spelling are one [default: true]
        merge_spellings: Option<bool> as "BOOL" in ["true", "false"],
        /// What stands for no label, beside an empty cell [default: NA, NaN, null, #N/A and their like]
        missing: Vec<String> as "A,B",
        /// The character between fields, or "tab"
        separator: Option<char> as "CHAR",
        /// The encoding of text, such as windows-1252
        encoding: Option<String> as "NAME",
        /// The line that names the columns; 0 if none does
        header_row: Option<u64> as "LINE",
        /// The sheet of a workbook, or * for all [default: the first that holds labels]
        sheet: Option<String> as "NAME",
        /// Where the records are in JSON: keys, joined by dots
        records: Option<String> as "PATH",
        /// Skip and count the answers that have several labels
        skip_several: bool,
        /// Skip and count the rows that name no item
        skip_unnamed: bool,
        /// Skip and count the comparisons of a thing with itself
        skip_self: bool,
    }
}

impl Reading {
    /// What these options say the labels mean.
    pub fn scheme(&self) -> Scheme {
        Scheme::new()
            .with_list(trimmed(&self.classes), Scheme::classes)
            .external(trimmed(&self.external))
            .ordinal(self.ordinal)
            .with(self.repeats, Scheme::repeats)
            .with(self.merge_spellings, Scheme::merge_spellings)
    }

    pub(in crate::tasks) fn reader(&self) -> Reader {
        self.for_text(Reader::new().scheme(self.scheme()))
            .with(self.format, Reader::format)
            .with(self.item.as_ref(), Reader::item)
            .with(self.worker.as_ref(), Reader::worker)
            .with(self.label.as_ref(), Reader::label)
            .with(self.confidence.as_ref(), Reader::confidence)
            .with(self.confidence_scale, Reader::confidence_scale)
            .ignore_confidence(self.ignore_confidence)
            .with(self.worker_from, Reader::worker_from)
            .with(self.separator, Reader::separator)
            .with(self.header_row, Reader::header_row)
            .with(self.sheet.as_ref(), Reader::sheet)
            .with(self.records.as_ref(), Reader::records)
            .transpose(self.transpose)
            .skip_several(self.skip_several)
            .skip_unnamed(self.skip_unnamed)
            .skip_self(self.skip_self)
    }

    /// A reader for a file that goes with the answers.
    pub(in crate::tasks) fn reader_of(&self, answers: &Answers) -> Reader {
        self.for_text(answers.side_reader())
    }

    /// The options that every file shares.
    pub(in crate::tasks) fn for_text(&self, reader: Reader) -> Reader {
        let reader = reader.with(self.encoding.as_ref(), Reader::encoding);
        reader.with_list(trimmed(&self.missing), Reader::missing)
    }
}
