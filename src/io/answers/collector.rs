//! Where every layout and platform sends its answers.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::account::Account;
use super::confidences::Confidences;
use super::keeper::Keeper;
use super::questions::Questions;
use super::scales::Misfit;
use super::tasks::Tasks;
use crate::data::ticks::turns::Piece;
use crate::error::Place;
use crate::io::plan::{Clues, Layout, Peer, Plan};
use crate::io::settings::{Answers, Format, Missing, Reader};
use crate::io::table::{InputTable, Row};
use crate::io::terms::cells::{self, Answer, Joiners, trim};
use crate::remedy::remedy;
use crate::{
    Annotations, AnnotationsBuilder, Error, Result, Ticks, Truth, Warning, WarningKind, text,
};
use crate::{Remedy, Suggestion};

pub const UNANSWERED: &str = "without a label";
pub const NOT_A_CLASS: &str = "not about a class";
pub const UNNAMED: &str = "without an item";
const SEVERAL: &str = "with several labels";
/// A platform's answers with several labels are skipped if at most this share has.
const FEW_SEVERAL: f64 = 0.1;

/// What a first read found to be needed for a second.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revision {
    /// Label Studio's tasks go by their data, since their ids differ between the files.
    pub items_by_data: bool,
    /// `label` is the whole name of one question, and a part of others'.
    pub is_label_exact: bool,
    /// Wide tables whose workers hardly agree are taken for something else.
    pub doubts_weak_tables: bool,
    /// A file that only repeats the others.
    pub copy: Option<PathBuf>,
    /// A confidence that is not on its worker's scale, whose place is to be found.
    pub misfit: Option<Misfit>,
    /// An export's only question, which is about the items although it is named like a confidence.
    pub sole_question: Option<String>,
}

pub struct Collector<'a> {
    pub reader: &'a Reader,
    pub revision: &'a Revision,
    pub peers: &'a [Peer],
    /// Whether a file has been opened, and is not yet read to its end.
    pub is_in_file: bool,
    pub(super) builder: AnnotationsBuilder,
    pub(super) confidences: Confidences<'a>,
    pub account: Account,
    missing: Missing,
    /// How many cells said that they had no label, and the first few ways in which they did.
    markers: (usize, BTreeSet<String>),
    is_row_used: bool,
    gold: Truth,
    file: PathBuf,
    /// Who a file without workers is taken to be by.
    author: Option<String>,
    questions: Questions,
    n_answers: usize,
    /// The first of a platform's answers that has several labels.
    first_several: Option<Error>,
    tasks: Tasks,
    pub keeper: Keeper,
    /// What joins the classes of one answer in the file being read.
    pub joiners: Joiners,
    /// The patterns of which only the first copy was read, and how many they have.
    folded: Vec<(String, u32)>,
    /// The fingerprints of the items that have had a row of votes without workers.
    counted_items: foldhash::HashSet<[u64; 2]>,
    /// The first file whose rows go by their numbers, and how many it has.
    aligned: Option<(PathBuf, usize)>,
    /// What has been said of one file is not said again of the next.
    mentioned: foldhash::HashSet<String>,
}

/// Rows that each had one label, or none.
pub struct Passed {
    pub n_rows: usize,
    pub n_used: usize,
    /// How many said that they had none, as with `NA`.
    pub n_markers: usize,
}

impl<'a> Collector<'a> {
    pub fn new(reader: &'a Reader, revision: &'a Revision) -> Result<Self> {
        let mut given = reader.scheme.clone();
        if let Some(missing @ [_, ..]) = reader.missing.as_deref() {
            given.missing = missing.to_vec();
        }
        let mut builder = match &reader.earlier {
            Some(earlier) => AnnotationsBuilder::after(earlier, given)?,
            None => {
                given.merge_spellings.get_or_insert(true);
                AnnotationsBuilder::new(given)
            }
        };
        if let Some(earlier) = &reader.earlier_ticks {
            let pushed = builder.push_earlier_ticks(earlier, 0);
            pushed.map_err(|error| error.within("in the earlier data"))?;
        }
        Ok(Self {
            reader,
            revision,
            peers: &[],
            is_in_file: false,
            counted_items: Default::default(),
            aligned: None,
            missing: Missing::new(reader, builder.scheme()),
            tasks: Tasks::after(builder.tasks.clone()),
            keeper: Keeper::new(reader),
            confidences: Confidences::new(reader, revision.misfit.as_ref(), &builder),
            builder,
            account: Account::default(),
            markers: Default::default(),
            is_row_used: false,
            gold: Truth::default(),
            file: PathBuf::new(),
            author: None,
            questions: Questions::default(),
            n_answers: 0,
            first_several: None,
            joiners: Joiners::of(&[]),
            folded: Vec::new(),
            mentioned: Default::default(),
        })
    }

    pub fn begin_file(&mut self, name: &Path, author: Option<&str>) {
        (self.file, self.author) = (name.to_owned(), author.map(str::to_owned));
        self.joiners = Joiners::of(&['|']);
        self.keeper.begin_file();
    }

    pub fn end_file(&mut self, format: Format) {
        self.confidences.end_record();
        if let Some(repeated) = self.builder.end_batch() {
            self.warn(repeated.within(self.file.display()));
        }
        self.account.formats.push(format);
        self.account.authors.extend(self.author.clone());
    }

    /// Passes over a file that holds something else than votes, which is an error if it is the only one.
    pub fn leave_out(&mut self, content: &str) -> Result<()> {
        if self.author.is_none() {
            return Err(Error::input(format!("this is {content}, and no worker's labels")));
        }
        self.warn(notice(&self.file, format_args!("left out, since it is {content}")));
        Ok(())
    }

    /// What to plan a table of the current file from.
    pub fn clues<'c>(&'c self, reader: &'c Reader, table: &'c InputTable<'c>) -> Clues<'c> {
        Clues {
            reader,
            table,
            missing: &self.missing,
            author: self.author(),
            peers: self.peers,
            keeps_spaces: self.keeps_spaces(),
        }
    }

    /// Takes on what a plan says of the table that is to be read.
    pub fn begin_plan(&mut self, plan: &mut Plan, table: &InputTable<'_>) {
        for (problem, remedy) in plan.notices.drain(..) {
            self.mention(problem, remedy);
        }
        (self.missing, self.joiners) = (plan.missing.clone(), plan.joiners.clone());
        if self.account.formats.is_empty() {
            self.account.longer_keys = std::mem::take(&mut plan.longer_keys);
        }
        if !matches!(plan.layout, Layout::Transposed(_)) {
            self.keeper.begin_table(table, plan.key.as_mut());
        }
    }

    /// Calls `take` with each row of data, and accounts for the others.
    pub fn for_each_row(
        &mut self,
        table: &mut InputTable<'_>,
        take: impl FnMut(&Row, &mut Self) -> Result<()>,
    ) -> Result<()> {
        self.for_next_rows(table, usize::MAX, take).map(drop)
    }

    /// As [`for_each_row`](Self::for_each_row), for the sample and `n` rows more. Returns whether others may follow.
    #[inline]
    pub fn for_next_rows(
        &mut self,
        table: &mut InputTable<'_>,
        n: usize,
        mut take: impl FnMut(&Row, &mut Self) -> Result<()>,
    ) -> Result<bool> {
        if let n_above @ 1.. = std::mem::take(&mut table.n_above) {
            let problem = format!("skipped {} above the table", text::count(n_above, "row"));
            self.mention(problem, "`header_row` overrides that");
        }
        table.visit(n, |row, skipped| {
            self.begin_row();
            match skipped {
                Some(reason) => self.skip(reason),
                None => take(row, self)?,
            }
            self.keeper.end_row(row)
        })
    }

    /// Files whose rows go by their numbers must have equally many.
    pub fn align(&mut self, n_rows: usize) -> Result<()> {
        let (first, n_first) = self.aligned.get_or_insert_with(|| (self.file.clone(), n_rows));
        if *n_first == n_rows {
            return Ok(());
        }
        let (first, own) = (first.display(), text::count(n_rows, "row"));
        Err(Error::input(format!(
            "it has {own} and {first} has {n_first}, so rows cannot be matched"
        ))
        .with_remedy("add a column that names the items, or write NA in the rows without a label"))
    }

    /// Takes in that a row holds an item's votes without their workers, which cannot show a repeat.
    pub fn note_row_of_votes(&mut self, item_and_label: [&str; 2]) {
        let is_new =
            self.counted_items.insert(item_and_label.map(|it| text::fingerprint(it.as_bytes())));
        self.account.n_summed += usize::from(!is_new);
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    pub fn author(&self) -> Option<&str> {
        self.author.as_deref()
    }

    pub fn missing(&self) -> &Missing {
        &self.missing
    }

    pub fn builder(&mut self) -> &mut AnnotationsBuilder {
        &mut self.builder
    }

    pub fn collected(&self) -> &AnnotationsBuilder {
        &self.builder
    }

    pub fn warn(&mut self, warning: Warning) {
        self.builder.warn(warning);
    }

    /// Warns about the file being read.
    pub fn mention(&mut self, problem: impl std::fmt::Display, remedy: impl Into<Remedy>) {
        if self.mentioned.insert(problem.to_string()) {
            self.warn(notice(&self.file, problem).with_remedy(remedy));
        }
    }

    /// The name of a row of a table that has no column for it.
    pub fn row_name(&self, row: usize) -> String {
        // Rows of different files are different.
        self.author.as_ref().map_or_else(|| row.to_string(), |file| format!("{file}:{row}"))
    }

    /// The same, for an item.
    pub fn row_item(&mut self, row: usize) -> Result<String> {
        self.builder.items_are_rows = true;
        let name = self.row_name(row);
        self.check_row_item(&name).map(|()| name)
    }

    pub fn check_row_item(&self, name: &str) -> Result<()> {
        self.reader.earlier.iter().try_for_each(|earlier| earlier.require_new_row(name))
    }

    pub fn folds_patterns(&self) -> bool {
        self.reader.fold_patterns && !self.keeper.is_active()
    }

    pub fn fold(&mut self, pattern: &str, n_copies: u32) {
        self.folded.push((pattern.to_owned(), n_copies));
    }

    /// The name of a task that has both an id and data of its own.
    pub fn task_item(&mut self, id: &str, data: impl FnOnce() -> String) -> String {
        let Some(data) = self.reader.item.is_none().then(data).filter(|data| !data.is_empty())
        else {
            return id.to_owned();
        };
        let fingerprint = text::fingerprint(data.as_bytes());
        let item = match self.tasks.earlier_item(id, fingerprint) {
            Some(earlier) => earlier.to_owned(),
            None if self.revision.items_by_data || self.tasks.is_taken(id) => data,
            None => {
                self.tasks.add(id, fingerprint, self.account.formats.len());
                id.to_owned()
            }
        };
        if item != id {
            self.mention(
                "the files' task ids do not match, so tasks are matched by their data",
                "`item` chooses a field",
            );
        }
        self.builder.tasks.insert(item.clone(), fingerprint);
        item
    }

    #[inline]
    pub fn begin_row(&mut self) {
        self.confidences.end_record();
        self.account.n_rows += 1;
        self.is_row_used = false;
    }

    /// Accounts for rows that went straight to the builder.
    pub fn count_rows(&mut self, rows: Passed) {
        self.account.n_rows += rows.n_rows;
        self.account.n_rows_used += rows.n_used;
        self.markers.0 += rows.n_markers;
        if rows.n_used < rows.n_rows {
            *self.account.skipped.entry(UNANSWERED).or_default() += rows.n_rows - rows.n_used;
        }
    }

    pub fn skip(&mut self, reason: &'static str) {
        *self.account.skipped.entry(reason).or_default() += 1;
    }

    /// Counts a cell that says `marker` in place of a label.
    #[inline]
    pub fn miss(&mut self, marker: &str) {
        self.skip(UNANSWERED);
        if !["", cells::NO_LABELS].contains(&trim(marker)) {
            self.markers.0 += 1;
            self.markers.1.insert(trim(marker).to_owned());
        }
    }

    /// Whether the spaces around a label are part of it.
    #[inline]
    pub fn keeps_spaces(&self) -> bool {
        self.builder.scheme().merge_spellings == Some(false)
    }

    /// Adds a label that is not missing.
    #[inline]
    pub fn push(&mut self, item: &str, worker: &str, label: &str) -> Result<()> {
        if self.builder.items_are_rows {
            self.builder.add_to_batch([item, worker, label], 1);
        }
        if self.reads_sets() {
            return self.push_set(item, worker, label);
        }
        self.single(label)?.map_or(Ok(()), |label| self.builder.push(item, worker, &label))
    }

    pub fn push_count(&mut self, item: &str, label: &str, count: u64) -> Result<()> {
        self.single(label)?.map_or(Ok(()), |label| self.builder.push_count(item, &label, count))
    }

    #[inline]
    pub fn reads_sets(&self) -> bool {
        self.reader.answers == Answers::Sets
    }

    fn push_set(&mut self, item: &str, worker: &str, cell: &str) -> Result<()> {
        let answer = cells::array(cell).map_or_else(|| Answer::of(cell), Answer::Listed);
        let is_listed = matches!(answer, Answer::Listed(_));
        let classes = match answer {
            _ if self.builder.scheme().declared().any(|label| label == cell) => {
                vec![cell.to_owned()]
            }
            Answer::Plain => self.joiners.elements(cell),
            Answer::Listed(classes) => classes,
            Answer::Nested => {
                return Err(Error::input(format!(
                    "the answer {} is no list of classes",
                    text::quote(cell)
                )));
            }
        };
        self.use_row();
        let piece = match classes.len() {
            0 if is_listed => Piece::Nothing,
            0 | 1 if !is_listed => Piece::Tick,
            _ => Piece::Whole,
        };
        self.builder.push_ticks(item, worker, &classes, piece)
    }

    /// Takes in that a worker finished an item and chose nothing.
    pub fn blank(&mut self, item: &str, worker: &str) -> Result<()> {
        self.keeper.note_answer(trim(item));
        if !self.reads_sets() || worker.is_empty() {
            self.skip(UNANSWERED);
            return Ok(());
        }
        let author = self.reader.worker_from.and(self.author.clone());
        self.push_set(trim(item), author.as_deref().unwrap_or(trim(worker)), "")
    }

    #[inline]
    fn use_row(&mut self) {
        self.account.n_rows_used += usize::from(!std::mem::replace(&mut self.is_row_used, true));
    }

    /// Notes a question of a table, where only those are wanted.
    pub fn note_question(&mut self, name: &str, column: Option<usize>) {
        self.questions.note(name, column, self.reader);
    }

    pub fn into_questions(self) -> Vec<(String, Option<usize>)> {
        self.questions.into_names()
    }

    /// An answer's one label, which marks its row as used; `None` if it is skipped.
    #[inline]
    fn single<'c>(&mut self, cell: &'c str) -> Result<Option<Cow<'c, str>>> {
        let label = match Answer::of(cell) {
            Answer::Plain => Ok(cell.into()),
            _ if self.builder.scheme().declared().any(|label| label == cell) => Ok(cell.into()),
            Answer::Listed(mut labels) if labels.len() <= 1 => {
                labels.pop().map(Cow::from).ok_or(UNANSWERED)
            }
            Answer::Listed(_) if self.reader.skip_several => Err(SEVERAL),
            Answer::Listed(_) => return Err(several(cell)),
            Answer::Nested => return Err(cells::not_single(cell)),
        };
        match label {
            Ok(_) => self.use_row(),
            Err(reason) => self.skip(reason),
        }
        Ok(label.ok())
    }

    /// Adds an export's answer, if it is to the question being collected. Without a worker it is
    /// the platform's gold.
    pub fn answer(
        &mut self,
        question: &str,
        item: &str,
        worker: Option<&str>,
        label: &str,
        place: impl FnOnce() -> Place,
    ) {
        self.keeper.note_answer(trim(item));
        if Confidences::is_asked_by(question, self.reader) {
            question.clone_into(&mut self.confidences.name);
            return worker.map_or((), |worker| self.claim(question, item, worker, label, place));
        } else if self.missing.has(label) {
            return self.miss(label);
        } else if self.reader.skip_unnamed && trim(item).is_empty() {
            return self.skip(UNNAMED);
        } else if !self.questions.selects(
            question,
            [item, worker.unwrap_or_default(), label],
            self.reader,
        ) {
            return self.skip("for other questions");
        }
        self.n_answers += 1;
        let place = |file: &Path| Place { file: Some(file.to_owned()), ..place() };
        if self.reads_sets() && worker.is_none() {
            return self.skip("giving the platform's gold");
        } else if !self.reads_sets()
            && matches!(Answer::of(label), Answer::Listed(labels) if labels.len() > 1)
        {
            self.first_several.get_or_insert_with(|| several(label).at(place(&self.file)));
            return self.skip(SEVERAL);
        }
        let author = self.reader.worker_from.and(self.author.clone());
        let (item, worker) =
            (trim(item), worker.map(|named| author.as_deref().unwrap_or(trim(named))));
        let outcome = match worker {
            _ if self.questions.fault.is_some() => return,
            _ if item.is_empty() => Err(unnamed(Error::input("the answer has no item"))),
            Some("") => Err(Error::input("the answer has no worker")),
            Some(worker) => {
                let position = self.builder.n_votes();
                let pushed = self.push(item, worker, label);
                if self.builder.n_votes() > position {
                    self.confidences.note_answer(question, [item, worker], position);
                }
                pushed.map(|()| None)
            }
            None => self.single(label).and_then(|gold| {
                gold.map(|gold| self.builder.push_label(&gold).map(|()| gold)).transpose()
            }),
        };
        match outcome {
            Ok(Some(gold)) => self.gold.push(item, &gold, place(&self.file)),
            Ok(None) => {}
            Err(error) => self.questions.fault = Some(error.at(place(&self.file))),
        }
    }

    /// Takes a worker's answer to the question of how sure they are.
    fn claim(
        &mut self,
        question: &str,
        item: &str,
        worker: &str,
        cell: &str,
        place: impl FnOnce() -> Place,
    ) {
        let (reader, cell) = (self.reader, trim(cell));
        // A form has its own words, which only its author can put in order.
        let is_own_word = self.confidences.parse(cell).is_none() && cell.parse::<f64>().is_err();
        if reader.ignore_confidence {
            return self.skip("giving a confidence");
        } else if is_own_word && reader.confidence.is_none() {
            return self.skip("giving a confidence in words that are not known");
        }
        let author = reader.worker_from.and(self.author.as_deref());
        if let Err(error) =
            self.confidences.claim(question, [trim(item), author.unwrap_or(trim(worker))], cell)
        {
            self.questions
                .fault
                .get_or_insert(error.at(Place { file: Some(self.file.clone()), ..place() }));
        }
    }

    pub fn revised(&self) -> Revision {
        let mut revision = self.revision.clone();
        revision.misfit = revision.misfit.or_else(|| self.confidences.scales(&self.builder).err());
        let is_open = self.reader.label.is_none() && self.reader.confidence.is_none();
        if is_open
            && self.builder.n_votes() == 0
            && self.n_answers == 0
            && !self.confidences.name.is_empty()
        {
            revision.sole_question = Some(self.confidences.name.clone());
        }
        revision.items_by_data |= self.tasks.disagree;
        revision.is_label_exact |= self.questions.is_shadowed(self.reader);
        revision
    }

    /// Says what could only be seen once all was read.
    fn conclude(&mut self) -> Result<()> {
        std::mem::take(&mut self.questions).check(self.reader)?;
        if let Some(first) = self.first_several.take().filter(|_| !self.reader.skip_several) {
            let n_several = self.account.skipped[SEVERAL];
            if n_several as f64 > FEW_SEVERAL * self.n_answers as f64 {
                return Err(first);
            }
            let problem = format!("skipped {} {SEVERAL}", text::count(n_several, "answer"));
            self.warn(Warning::new(WarningKind::UnusedInput, problem));
        }
        if self.account.n_summed > 0 {
            let rows = text::count(self.account.n_summed, "row");
            let problem =
                format!("added the votes of {rows} to those of an earlier row with the same item");
            let remedy =
                "if they are different items, name the columns that tell them apart with `item`";
            self.warn(Warning::new(WarningKind::SuspectInput, problem).with_remedy(remedy));
        }
        let is_told = self.reader.missing.is_some() || !self.builder.scheme().missing.is_empty();
        if let ((n_cells @ 1.., seen), false) = (&self.markers, is_told) {
            let markers =
                if seen.is_empty() { "NA or its like".to_owned() } else { text::list(seen) };
            let problem =
                format!("took {markers} in {} as no label", text::count(*n_cells, "cell"));
            self.warn(
                Warning::new(WarningKind::UnusedInput, problem)
                    .with_remedy("if it is one, set `missing` to nothing"),
            );
        }
        if self.account.n_rows_used == 0
            && self.reader.scheme.classes.is_none()
            && self.reader.earlier.is_none()
        {
            let error = Error::input(format!("there are no labels: {}", self.account));
            return Err(match self.account.skipped.contains_key(NOT_A_CLASS) {
                true => error.with_remedy("if the workers marked spans, drew boxes or wrote transcripts, say which with `answers`"),
                false => error,
            });
        }
        self.builder.item_data = std::mem::take(&mut self.keeper.data);
        Ok(())
    }

    pub fn finish_ticks(mut self) -> Result<(Ticks, Account)> {
        self.conclude()?;
        Ok((self.builder.build_ticks()?, self.account))
    }

    pub fn finish(mut self) -> Result<(Annotations, Account)> {
        self.conclude()?;
        self.confidences.finish(&mut self.builder)?;
        let mut data = self.builder.build()?.folded(&self.folded)?;
        if self.gold.iter().any(|(item, _)| data.items().id(item).is_some()) {
            data = data.unfolded()?.with_gold(&self.gold)?;
        }
        Ok((data, self.account))
    }
}

fn several(cell: &str) -> Error {
    cells::not_single(cell).with_remedy(remedy!(
        "use {sets}, or {skip} to leave such answers out",
        sets = Suggestion::flag("multi_label"),
        skip = Suggestion::flag("skip_several")
    ))
}

/// Gives the error of a row that names no item its remedy.
#[cold]
pub fn unnamed(error: Error) -> Error {
    error.with_remedy(remedy!(
        "use {skip} to leave such rows out",
        skip = Suggestion::flag("skip_unnamed")
    ))
}

/// A warning about how a file was read.
fn notice(file: &Path, problem: impl std::fmt::Display) -> Warning {
    Warning::new(WarningKind::UnusedInput, format!("{}: {problem}", file.display()))
}
