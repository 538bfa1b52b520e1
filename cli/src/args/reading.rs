//! How to read labels.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use crowdlabel::io::{Format, Reader, Source, WorkerFrom};
use crowdlabel::{Annotations, Comparisons, Repeats, Scheme, Ticks};

use super::Given;
use crate::console::Console;
use crate::failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// The labels: a table or a platform's export, several, or a directory; - is standard input
    #[arg(value_name = "FILE", required = true, help_heading = "Arguments")]
    files: Vec<PathBuf>,

    /// The column of items: a name, or a position from 1; or several, as A,B
    #[arg(long, value_name = "COLUMN")]
    item: Option<String>,

    /// The column of workers; in a wide table, their columns, as A,B,C
    #[arg(long, value_name = "COLUMN")]
    worker: Option<String>,

    /// The column of labels; in an export with several questions, the one to read
    #[arg(long, value_name = "COLUMN", visible_alias = "question")]
    label: Option<String>,

    /// The layout or platform, where it is not recognised
    #[arg(long, value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(Format::names()).try_map(|name| name.parse::<Format>()))]
    format: Option<Format>,

    /// Take each file, folder or sheet as one worker's, whatever workers it names
    #[arg(long, value_name = "WHAT", conflicts_with = "worker")]
    worker_from: Option<WorkerFromArg>,

    /// Workers are the rows, or the outer keys; --item then lists the columns to read
    #[arg(long)]
    transpose: bool,

    /// An answer may tick several classes: for aggregate, predict, convert, workers and agreement
    #[arg(long)]
    pub multi_label: bool,

    /// Take every question of the export: for aggregate and report
    #[arg(long, conflicts_with_all = ["label", "gold", "multi_label", "transpose"])]
    pub all_questions: bool,

    /// The classes and their order; any other label, unless external, is an error
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Option<Vec<String>>,

    /// Labels that are never the truth, such as "not sure"
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    external: Vec<String>,

    /// The classes are ordered: as in --classes, or by value if all are numbers
    #[arg(long)]
    pub ordinal: bool,

    /// Known classes of items that are no random sample, with the columns item and truth
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,

    /// Which of a worker's labels on one item count [default: all; last with --multi-label, first for Zooniverse]
    #[arg(long, value_name = "WHICH")]
    repeats: Option<RepeatsArg>,

    /// Leave out the labels of these workers
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "multi_label")]
    drop_workers: Vec<String>,

    #[command(flatten)]
    details: Details,
}

/// What is nearly always recognised, so only the long help lists it.
#[derive(clap::Args)]
struct Details {
    /// Whether labels that differ only in case, spaces or number spelling are one [default: true]
    #[arg(long, value_name = "BOOL", hide_short_help = true)]
    merge_spellings: Option<bool>,

    /// What stands for no label, beside an empty cell [default: NA, NaN, null, #N/A and their like]
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        allow_hyphen_values = true,
        hide_short_help = true
    )]
    missing: Option<Vec<String>>,

    /// The character between fields, or "tab"
    #[arg(long, value_name = "CHAR", value_parser = separator, hide_short_help = true)]
    separator: Option<char>,

    /// The encoding of text, such as windows-1252
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    encoding: Option<String>,

    /// The line that names the columns; 0 if none does
    #[arg(long, value_name = "LINE", hide_short_help = true)]
    header_row: Option<u64>,

    /// The sheet of a workbook, or * for all [default: the first that holds labels]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    sheet: Option<String>,

    /// Where the records are in JSON: keys, joined by dots
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    records: Option<String>,

    /// Skip and count the answers that have several labels
    #[arg(long, hide_short_help = true)]
    skip_several: bool,

    /// Skip and count the comparisons of a thing with itself
    #[arg(long, hide_short_help = true)]
    skip_self: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum WorkerFromArg {
    File,
    Folder,
    Sheet,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RepeatsArg {
    All,
    First,
    Last,
}

impl ReadArgs {
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().chain(&self.gold).map(PathBuf::as_path)
    }

    pub fn read(&self, console: &Console) -> Result<Annotations> {
        self.read_with(Reader::new().scheme(self.scheme()), console)
    }

    /// For a result with no row for an item, where patterns can stay counts unless items are named.
    pub fn read_folded(&self, names_items: bool, console: &Console) -> Result<Annotations> {
        let reader = Reader::new().fold_patterns(!names_items && !self.has_gold());
        self.read_with(reader.scheme(self.scheme()), console)
    }

    /// What our options say the labels mean.
    pub fn scheme(&self) -> Scheme {
        let repeats = self.repeats.map(|repeats| match repeats {
            RepeatsArg::All => Repeats::All,
            RepeatsArg::First => Repeats::First,
            RepeatsArg::Last => Repeats::Last,
        });
        Scheme::new()
            .with(self.classes.as_deref().map(trimmed), Scheme::classes)
            .with((!self.external.is_empty()).then(|| trimmed(&self.external)), Scheme::external)
            .with(self.ordinal.then_some(true), Scheme::ordinal)
            .with(repeats, Scheme::repeats)
            .with(self.details.merge_spellings, Scheme::merge_spellings)
    }

    /// Adds our other options to a reader that has its scheme, and reads.
    pub fn read_with(&self, reader: Reader, console: &Console) -> Result<Annotations> {
        self.require_one_label()?;
        self.check_unused(console);
        let (data, account) =
            console.watch(|monitor| self.configured(reader).read_all(self.sources(), monitor))?;
        console.note(account);
        let data = data.without_workers(trimmed(&self.drop_workers));
        let gold = self
            .gold
            .as_ref()
            .map(|gold| self.beside(&data).read_truth(source(gold)))
            .transpose()?;
        let data = gold.map(|gold| data.with_gold(&gold)).transpose()?.unwrap_or(data);
        // Before any long work on what may be a misreading.
        console.warn(data.warnings());
        Ok(data)
    }

    pub fn require_one_label(&self) -> Result<()> {
        match (self.multi_label, self.all_questions) {
            (true, _) => Err(failure::usage(
                "this command cannot serve --multi-label; aggregate, predict, convert, workers, agreement and evaluate can",
            )),
            (_, true) => Err(failure::usage(
                "this command cannot serve --all-questions; choose one with --label",
            )),
            _ => Ok(()),
        }
    }

    fn check_unused(&self, console: &Console) {
        console.unused([("skip-self", self.details.skip_self)], "except on comparisons");
        let skips_several = self.details.skip_several && self.multi_label;
        console.unused([("skip-several", skips_several)], "with --multi-label");
    }

    pub fn read_ticks(&self, earlier: Option<&Ticks>, console: &Console) -> Result<Ticks> {
        self.check_unused(console);
        let reader = self.configured(Reader::new().scheme(self.scheme()));
        let (data, account) =
            console.watch(|monitor| reader.read_ticks(self.sources(), earlier, monitor))?;
        console.note(account);
        let beside = Reader::new()
            .scheme(Scheme::new().classes(data.classes().iter()))
            .with(self.details.encoding.as_ref(), Reader::encoding);
        let gold = self.gold.as_ref().map(|gold| beside.read_sets(source(gold))).transpose()?;
        let data = gold.map(|gold| data.with_gold(&gold)).transpose()?.unwrap_or(data);
        console.warn(data.warnings());
        Ok(data)
    }

    pub fn read_questions(&self, console: &Console) -> Result<Vec<(String, Annotations)>> {
        self.check_unused(console);
        let reader = self.configured(Reader::new().scheme(self.scheme()));
        let (questions, warnings) =
            console.watch(|monitor| reader.read_questions(self.sources(), monitor))?;
        console.warn(warnings);
        let without = |(question, data): (String, Annotations)| {
            (question, data.without_workers(trimmed(&self.drop_workers)))
        };
        Ok(questions.into_iter().map(without).collect())
    }

    /// `reader` has the settings that only comparisons take.
    pub fn read_comparisons(
        &self,
        reader: Reader,
        earlier: Option<&Comparisons>,
        console: &Console,
    ) -> Result<Comparisons> {
        let of_classes = self.classes.is_some()
            || !self.external.is_empty()
            || self.ordinal
            || self.repeats.is_some()
            || self.multi_label;
        if of_classes
            || self.item.is_some()
            || self.format.is_some()
            || self.transpose
            || self.all_questions
        {
            return Err(failure::usage("comparisons have no classes, items or layout to set"));
        }
        let Details { merge_spellings, skip_several, .. } = self.details;
        let of_labels = [
            ("merge-spellings", merge_spellings.is_some()),
            ("skip-several", skip_several),
            ("drop-workers", !self.drop_workers.is_empty()),
        ];
        console.unused(of_labels, "on comparisons");
        let (mut data, account) = console.watch(|monitor| {
            self.configured(reader).read_comparisons(self.sources(), earlier, monitor)
        })?;
        console.note(account);
        let beside = Reader::new().with(self.details.encoding.as_ref(), Reader::encoding);
        self.gold.iter().try_for_each(|gold| beside.read_gold_order(source(gold), &mut data))?;
        Ok(data)
    }

    fn sources<'a>(&self) -> impl Iterator<Item = Source<'a>> {
        self.files.iter().map(|path| source(path))
    }

    /// A reader for the files that go with the labels.
    pub fn beside(&self, data: &Annotations) -> Reader {
        self.configured(Reader::new()).beside(data)
    }

    fn configured(&self, reader: Reader) -> Reader {
        let worker_from = self.worker_from.map(|from| match from {
            WorkerFromArg::File => WorkerFrom::File,
            WorkerFromArg::Folder => WorkerFrom::Folder,
            WorkerFromArg::Sheet => WorkerFrom::Sheet,
        });
        let details = &self.details;
        reader
            .with(self.format, Reader::format)
            .with(self.item.as_ref(), Reader::item)
            .with(self.worker.as_ref(), Reader::worker)
            .with(self.label.as_ref(), Reader::label)
            .with(worker_from, Reader::worker_from)
            .transpose(self.transpose)
            .with(details.missing.as_deref().map(trimmed), Reader::missing)
            .with(details.separator, Reader::separator)
            .with(details.encoding.as_ref(), Reader::encoding)
            .with(details.header_row, Reader::header_row)
            .with(details.sheet.as_ref(), Reader::sheet)
            .with(details.records.as_ref(), Reader::records)
            .skip_several(details.skip_several)
            .skip_self(details.skip_self)
    }

    pub fn has_gold(&self) -> bool {
        self.gold.is_some()
    }
}

/// `-` is standard input.
pub fn source<'a>(path: &Path) -> Source<'a> {
    match path.to_str() {
        Some("-") => Source::stream("standard input", std::io::stdin()),
        _ => Source::path(path),
    }
}

/// All of a text file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let text = match path.to_str() {
        Some("-") => std::io::read_to_string(std::io::stdin()),
        _ => std::fs::read_to_string(path),
    };
    text.with_context(|| path.display().to_string())
}

pub fn trimmed(names: &[String]) -> Vec<&str> {
    names.iter().map(|name| name.trim()).collect()
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().or(Err("give one character, or tab")),
    }
}
