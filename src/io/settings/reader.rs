//! The settings of a read.

use super::format::Format;
use crate::{Annotations, ConfidenceScale, ItemData, Scheme, Suggestion, Ticks};

/// Where the name of a file's one worker comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WorkerFrom {
    /// The file's name, without its extension.
    File,
    /// The name of the folder or archive that the file is in.
    Folder,
    /// The name of each sheet of a workbook.
    Sheet,
}

impl WorkerFrom {
    pub(in crate::io) fn noun(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Folder => "folder",
            Self::Sheet => "sheet",
        }
    }
}

/// What is read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::io) enum Answers {
    #[default]
    Single,
    Sets,
    /// Only which questions there are.
    Questions,
    /// Spans, boxes or transcripts.
    #[cfg(feature = "json")]
    Marks,
}

/// Reads labels. It recognises whatever it is not told, and where a file could be read in two
/// ways, its error names the setting that decides.
///
/// Labels that differ only in spelling are [merged](Scheme::merge_spellings) unless the scheme says
/// otherwise. Items and workers lose only the spaces around them, and an apostrophe that guards a formula.
///
/// ```
/// use crowdlabel::io::Reader;
///
/// let sheet = "photo,by,animal\np1,ann,cat\np1,bo,Cat\n";
/// let data = Reader::new().item("photo").worker("by").label("animal").read_from("sheet.csv", sheet.as_bytes())?;
/// assert_eq!((data.n_labels(), data.classes().len()), (2, 1));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    pub(in crate::io) scheme: Scheme,
    pub(in crate::io) format: Option<Format>,
    pub(in crate::io) item: Option<String>,
    pub(in crate::io) worker: Option<String>,
    pub(in crate::io) label: Option<String>,
    pub(in crate::io) confidence: Option<String>,
    pub(in crate::io) confidence_scale: Option<ConfidenceScale>,
    pub(in crate::io) ignore_confidence: bool,
    pub(in crate::io) separator: Option<char>,
    pub(in crate::io) encoding: Option<String>,
    pub(in crate::io) header_row: Option<u64>,
    pub(in crate::io) sheet: Option<String>,
    pub(in crate::io) missing: Option<Vec<String>>,
    pub(in crate::io) earlier: Option<Annotations>,
    /// The answers that go with `earlier`, if they are sets.
    pub(in crate::io) earlier_ticks: Option<Ticks>,
    pub(in crate::io) keep: Vec<String>,
    /// The item data of the labels that this read follows, or goes with.
    pub(in crate::io) known_items: ItemData,
    /// What spans are checked against as they are read.
    #[cfg(feature = "json")]
    pub(crate) item_data: ItemData,
    pub(in crate::io) worker_from: Option<WorkerFrom>,
    pub(in crate::io) transpose: bool,
    pub(in crate::io) records: Option<String>,
    pub(in crate::io) skip_several: bool,
    pub(in crate::io) skip_unnamed: bool,
    pub(in crate::io) fold_patterns: bool,
    /// Whether the tables are of workers' labels, and not ones that go with those.
    #[cfg_attr(not(feature = "json"), expect(dead_code))]
    pub(in crate::io) holds_votes: bool,
    pub(in crate::io) answers: Answers,
    pub(in crate::io) sides: [Option<String>; 2],
    pub(in crate::io) side_scores: [Option<String>; 2],
    pub(in crate::io) lower_wins: bool,
    pub(in crate::io) left_wins: Option<String>,
    pub(in crate::io) control: Option<String>,
    pub(in crate::io) count: Option<String>,
    pub(in crate::io) cluster: Option<String>,
    pub(in crate::io) skip_self: bool,
    /// The column that says which question a row answers, and the one to read.
    pub(in crate::io) only: Option<(usize, String)>,
    /// Whether `label` is the whole name of a question, and so no part of another's.
    pub(in crate::io) is_label_exact: bool,
}

impl Reader {
    /// A reader that recognises everything.
    pub fn new() -> Self {
        Self::default()
    }

    pub(in crate::io) fn reads_marks(&self) -> bool {
        #[cfg(feature = "json")]
        return self.answers == Answers::Marks;
        #[cfg(not(feature = "json"))]
        false
    }

    /// Says what the labels mean.
    pub fn scheme(self, scheme: Scheme) -> Self {
        Self { scheme, ..self }
    }

    /// Adds what is read to `earlier`, with the result of reading all the files at once.
    ///
    /// The earlier data's scheme holds, but for what [`scheme`](Self::scheme) says. Where that
    /// needs labels which the earlier data has not kept, reading fails and says so.
    pub fn after(self, earlier: &Annotations) -> Self {
        Self { earlier: Some(earlier.clone()), ..self.keyed_as(earlier.item_data()) }
    }

    /// Makes these columns of the labels' table [the items' own data](ItemData), so that they are never
    /// taken for votes or workers. A name that the table lacks is passed over.
    ///
    /// Each must be the same in all the rows of an item, apart from empty cells. An [update](Self::after)
    /// also keeps the columns that the earlier data has. A table of comparisons has none to keep.
    pub fn keep(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { keep: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Lets a table name its items by the [key columns](ItemData::key_columns) of `data`, in any order.
    /// One that lacks them gives the joined names. A table of labels also [keeps](Self::keep) its other columns.
    pub fn keyed_as(self, data: &ItemData) -> Self {
        Self { known_items: data.clone(), ..self }
    }

    /// How the labels are arranged.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The column or field of items: a name, or a position from 1. Several, separated by commas, name an
    /// item together: its name joins them with ` | `, and they become its [own data](ItemData::key_columns).
    pub fn item(self, column: impl Into<String>) -> Self {
        Self { item: Some(column.into()), ..self }
    }

    /// The column of workers; in a wide table, their columns, separated by commas.
    pub fn worker(self, column: impl Into<String>) -> Self {
        Self { worker: Some(column.into()), ..self }
    }

    /// The column of labels; in a one-hot table, their columns, separated by commas; in an export with several questions, the one to read.
    pub fn label(self, column: impl Into<String>) -> Self {
        Self { label: Some(column.into()), ..self }
    }

    /// The column, or an export's question, in which workers say how sure they are of their labels.
    ///
    /// By default it is one called `confidence`, `certainty` or `logprob`, and columns `p_<class>` are read as the
    /// worker's whole distribution. An empty cell states nothing.
    pub fn confidence(self, column: impl Into<String>) -> Self {
        Self { confidence: Some(column.into()), ..self }
    }

    /// What the numbers of the [confidence](Self::confidence) mean. By default each worker's numbers show that, and
    /// it is an error if they do not.
    pub fn confidence_scale(self, scale: ConfidenceScale) -> Self {
        Self { confidence_scale: Some(scale), ..self }
    }

    /// The column that was named for the earlier data, or for a fit.
    pub(in crate::io) fn earlier_confidence(&self) -> Option<&str> {
        let earlier = self.earlier.as_ref().map(|data| &data.catalog.origin.stating);
        earlier
            .into_iter()
            .chain([&self.scheme.stating])
            .find_map(|stating| stating.column.as_deref())
    }

    /// Whether to read the labels without any [confidence](Self::confidence).
    pub fn ignore_confidence(self, ignore_confidence: bool) -> Self {
        Self { ignore_confidence, ..self }
    }

    /// Takes each file, folder or sheet as one worker's, whatever workers it names.
    ///
    /// If they name no items, the same row of each is the same item.
    pub fn worker_from(self, worker_from: WorkerFrom) -> Self {
        Self { worker_from: Some(worker_from), ..self }
    }

    /// Whether the workers are the rows of a wide table, or the outer keys of JSON. Then
    /// [`worker`](Self::worker) is their column, and [`item`](Self::item) lists the columns to read.
    pub fn transpose(self, transpose: bool) -> Self {
        Self { transpose, ..self }
    }

    /// Where the records are in JSON: keys, joined by dots.
    pub fn records(self, path: impl Into<String>) -> Self {
        Self { records: Some(path.into()), ..self }
    }

    /// Whether to skip and count an answer that has several labels. By default that is an error, unless
    /// at most a tenth of a platform's answers have.
    pub fn skip_several(self, skip_several: bool) -> Self {
        Self { skip_several, ..self }
    }

    /// Whether to skip and count a row that names no item, which is otherwise an error.
    pub fn skip_unnamed(self, skip_unnamed: bool) -> Self {
        Self { skip_unnamed, ..self }
    }

    /// Whether a pattern's copies stay one item. Such data serves only `agreement` and the sampler, and
    /// takes nothing that names items.
    #[cfg(feature = "tasks")]
    pub(crate) fn fold_patterns(self, fold_patterns: bool) -> Self {
        Self { fold_patterns, ..self }
    }

    /// For [comparisons](Self::read_comparisons), the column of the thing that was shown first.
    pub fn left(mut self, column: impl Into<String>) -> Self {
        self.sides[0] = Some(column.into());
        self
    }

    /// The same, for the thing that was shown second.
    pub fn right(mut self, column: impl Into<String>) -> Self {
        self.sides[1] = Some(column.into());
        self
    }

    /// For comparisons, the winner's code for the first thing, where the codes are such as 0 and 1. The
    /// second thing's may follow after a comma, as in `1,-1`, and then that of a tie.
    pub fn left_wins(self, code: impl Into<String>) -> Self {
        Self { left_wins: Some(code.into()), ..self }
    }

    /// For comparisons, the column of the first thing's number. The side with the higher number wins.
    pub fn left_score(mut self, column: impl Into<String>) -> Self {
        self.side_scores[0] = Some(column.into());
        self
    }

    /// The same, for the second thing.
    pub fn right_score(mut self, column: impl Into<String>) -> Self {
        self.side_scores[1] = Some(column.into());
        self
    }

    /// Whether the side with the lower [number](Self::left_score) wins, as with ranks.
    pub fn lower_wins(self, lower_wins: bool) -> Self {
        Self { lower_wins, ..self }
    }

    /// For comparisons, the column that says [how many](crate::ComparisonDetails::count) a row stands for.
    /// `count`, `n` and `weight` are recognised, and an empty name takes none.
    pub fn count(self, column: impl Into<String>) -> Self {
        Self { count: Some(column.into()), ..self }
    }

    /// For comparisons, the column of [what rows share](crate::ComparisonDetails::cluster), such as a prompt.
    pub fn cluster(self, column: impl Into<String>) -> Self {
        Self { cluster: Some(column.into()), ..self }
    }

    /// For comparisons, the column of a [number that may favour the left](crate::Comparisons::push_controlled).
    pub fn control(self, column: impl Into<String>) -> Self {
        Self { control: Some(column.into()), ..self }
    }

    /// Whether to skip and count a comparison of a thing with itself, which is otherwise an error.
    pub fn skip_self(self, skip_self: bool) -> Self {
        Self { skip_self, ..self }
    }

    /// The ASCII character between fields.
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// The encoding of text, such as `windows-1252`.
    pub fn encoding(self, encoding: impl Into<String>) -> Self {
        Self { encoding: Some(encoding.into()), ..self }
    }

    /// The line that names the columns, counting from 1; 0 if none does.
    pub fn header_row(self, line: u64) -> Self {
        Self { header_row: Some(line), ..self }
    }

    /// The sheet of a workbook, or `*` for all. The default is the first that holds labels.
    pub fn sheet(self, name: impl Into<String>) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }

    /// What stands for no label, beside an empty cell. The default is `NA`, `NaN`, `nan`, `null`,
    /// `NULL`, `<NA>` and a spreadsheet's errors, such as `#N/A`, unless the scheme declares them.
    pub fn missing(self, markers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { missing: Some(markers.into_iter().map(Into::into).collect()), ..self }
    }

    /// A table in memory has nulls of its own, so no text stands for one unless it is named.
    pub(in crate::io) fn in_memory(&self, is_in_memory: bool) -> Self {
        let missing = self.missing.clone().or(is_in_memory.then(Vec::new));
        Self { missing, ..self.clone() }
    }

    /// These settings and the suggested ones, unless that would change one that is given.
    pub(in crate::io) fn with_suggestion(&self, suggestion: &Suggestion) -> Option<Self> {
        suggestion.changes().try_fold(self.clone(), |reader, (setting, value)| {
            Some(match setting {
                _ if reader.is_given(setting) => return None,
                "item" => reader.item(value),
                "worker" if reader.worker_from.is_none() => reader.worker(value),
                "label" => reader.label(value),
                "records" => reader.records(value),
                "format" => reader.format(value.parse().ok()?),
                "worker_from" if reader.worker.is_none() && value == WorkerFrom::File.noun() => {
                    reader.worker_from(WorkerFrom::File)
                }
                "transpose" => reader.transpose(true),
                "skip_unnamed" => reader.skip_unnamed(true),
                "multi_label" => Self { answers: Answers::Sets, ..reader },
                _ => return None,
            })
        })
    }

    pub(in crate::io) fn is_given(&self, setting: &str) -> bool {
        match setting {
            "item" => self.item.is_some(),
            "worker" => self.worker.is_some(),
            "label" => self.label.is_some(),
            "confidence" => self.confidence.is_some(),
            "confidence_scale" => self.confidence_scale.is_some(),
            "format" => self.format.is_some(),
            "worker_from" => self.worker_from.is_some(),
            "transpose" => self.transpose,
            "skip_unnamed" => self.skip_unnamed,
            "multi_label" => self.answers != Answers::Single,
            "separator" => self.separator.is_some(),
            "header_row" => self.header_row.is_some(),
            "records" => self.records.is_some(),
            _ => false,
        }
    }

    pub(in crate::io) fn is_layout_told(&self) -> bool {
        self.worker.is_some() || self.label.is_some() || self.format.is_some()
    }

    /// What to say if any of these settings is given, although it does not apply to `what`.
    pub(in crate::io) fn ignored(&self, settings: &[&str], what: &str) -> Option<String> {
        let given = settings.iter().filter(|setting| self.is_given(setting));
        let given = Vec::from_iter(given.map(|setting| format!("`{setting}`"))).join(" and ");
        (!given.is_empty()).then(|| format!("ignored {given}, which {what} has no use for"))
    }
}
