//! Gathers a task's data, in the same steps for every kind of answer: read, drop workers, add what else is known.

use super::{Reading, trimmed};
use crate::io::Reader;
use crate::tasks::answers::Kind;
use crate::tasks::input::Content;
use crate::tasks::job::Job;
use crate::tasks::{Answers, Fitted, Input};
use crate::{Error, ItemData, Result, text};

/// The options that apply to answers that have already been read.
const AFTER_READING: [&str; 11] = [
    "files",
    "fit",
    "multi_label",
    "answers",
    "gold",
    "checked",
    "probabilities",
    "item_data",
    "keep",
    "drop_workers",
    "ignore_confidence",
];

/// The options that an update applies to the earlier labels too.
const OF_MEANING: [&str; 6] =
    ["classes", "external", "ordinal", "repeats", "merge_spellings", "missing"];

impl Reading {
    pub(in crate::tasks) fn saved_fit(&self, job: &mut Job<'_>) -> Result<Option<Fitted>> {
        let Some(fit) = &self.fit else { return Ok(None) };
        if !self.files.is_empty() {
            return Err(Error::setting("give either labels or `fit`")
                .with_remedy("to add labels to a fit, use aggregate with `update`"));
        }
        let settled = [self.given_for_labels(job), job.given_in("Fitting", &["seed"])];
        job.refuse(&settled.concat(), "a finished fit, which has its own")?;
        fit.fit().map(Some)
    }

    /// Whether a fit of earlier answers would no longer be theirs.
    pub(in crate::tasks) fn changes_answers(&self) -> bool {
        self.gold.is_some()
            || !self.checked.is_empty()
            || !self.probabilities.is_empty()
            || !self.drop_workers.is_empty()
            || self.ignore_confidence
    }

    /// The kind of answer: that of a fit or of answers in memory, or else the one that is `asked` for.
    pub(in crate::tasks) fn kind(
        &self,
        asked: Option<Kind>,
        fitted: Option<&Fitted>,
        served: &[Kind],
        job: &Job<'_>,
    ) -> Result<Kind> {
        if self.all_questions {
            return Err(Error::setting("this command cannot serve `all_questions`")
                .with_remedy("choose one with `label`"));
        }
        if self.multi_label && !served.contains(&Kind::Sets) {
            return Err(Error::setting("this command cannot serve `multi_label`")
                .with_remedy(Kind::Sets.served_by()));
        }
        job.exclude("multi_label", &["comparisons"])?;
        job.exclude("answers", &["multi_label", "comparisons"])?;
        let of_marks = self.answers.map(Kind::Marks);
        if let Some(kind) = of_marks.filter(|kind| !served.contains(kind)) {
            return Err(kind.cannot_be_served());
        }
        let asked = if self.multi_label { Some(Kind::Sets) } else { of_marks.or(asked) };
        let held = fitted.map(Fitted::kind).or(self.answers_in_memory().map(Answers::kind));
        match (held, asked) {
            (Some(held), _) if !served.contains(&held) => Err(held.cannot_be_served()),
            (Some(held), Some(asked)) if held != asked => {
                Err(Error::input(format!("these are {}, not {}", held.noun(), asked.noun())))
            }
            _ => Ok(held.or(asked).unwrap_or(Kind::Classes)),
        }
    }

    /// For a task that needs no fit. Patterns may stay counts if its result has no row for an item.
    pub(in crate::tasks) fn read_project(
        &self,
        served: &[Kind],
        may_fold: bool,
        job: &mut Job<'_>,
    ) -> Result<Answers> {
        let saved = self.saved_fit(job)?;
        let kind = self.kind(None, saved.as_ref(), served, job)?;
        let names_items = self.gold.is_some() || !self.checked.is_empty();
        let reader = self.reader().fold_patterns(may_fold && !names_items);
        self.read(kind, reader, saved.as_ref().map(Fitted::answers), job)
    }

    /// What is read follows any `earlier` answers. With those, there need be no files.
    pub(in crate::tasks) fn read(
        &self,
        kind: Kind,
        reader: Reader,
        earlier: Option<Answers>,
        job: &mut Job<'_>,
    ) -> Result<Answers> {
        self.check(kind, job)?;
        let of_reading = self.given_for_labels(job);
        let answers = match (self.answers_in_memory(), earlier) {
            (Some(answers), earlier) => {
                job.refuse(&of_reading, "labels that have been read")?;
                match earlier {
                    Some(earlier) => earlier.extended(answers)?,
                    None => answers.clone(),
                }
            }
            (None, Some(earlier)) if self.files.is_empty() && of_reading.is_empty() => earlier,
            (None, None) if self.files.is_empty() => return Err(no_labels()),
            (None, earlier) if self.files.is_empty() => {
                let of_layout =
                    job.given_in("Reading", &[&AFTER_READING[..], &OF_MEANING].concat());
                job.unused(&of_layout, "without new labels");
                Answers::read(kind, reader, Vec::new(), earlier.as_ref(), job.monitor)?.0
            }
            (None, earlier) => self.read_files(kind, reader, earlier.as_ref(), job)?,
        };
        let answers = self.complete(answers, job)?;
        let n_gold = answers.classes().map_or(0, |data| data.n_gold());
        let gold = if n_gold > 0 {
            format!(", with gold for {}", text::grouped_count(n_gold, "item"))
        } else {
            String::new()
        };
        job.note(format!("using {}{gold}", answers.size()));
        // Before any long work on what may be a misreading.
        job.warn_of(answers.warnings());
        Ok(answers)
    }

    fn read_files(
        &self,
        kind: Kind,
        reader: Reader,
        earlier: Option<&Answers>,
        job: &mut Job<'_>,
    ) -> Result<Answers> {
        let mut reader = reader.keep(self.kept_from_labels(job)?);
        // So that a span past its text is found while its line is known.
        if let (Kind::Marks(_), Some(table)) = (kind, &self.item_data) {
            table.hold(job)?;
            reader.item_data =
                self.for_text(Reader::new()).read_item_data(table.source(job)?).unwrap_or_default();
        }
        let read = |reader: Reader, job: &mut Job<'_>| {
            let sources = self.files.iter().map(|file| file.source(job)).collect::<Result<_>>()?;
            Answers::read(kind, reader, sources, earlier, job.monitor)
        };
        let (mut answers, mut account) = read(reader.clone(), job)?;
        // Only now is it known that a column such as `text` or `question` is neither the item nor the label.
        let contents = account.content_columns();
        let is_wanted = (job.shows_items || !job.given(&["save"]).is_empty())
            && self.item_data.is_none()
            && kind != Kind::Comparisons;
        if is_wanted && !contents.is_empty() && self.files.iter().all(Input::can_be_reread) {
            let with_contents =
                reader.keep(trimmed(&self.keep).into_iter().chain(trimmed(&contents)));
            // A column that differs within an item is not about the item, and stays out.
            if let Ok((fuller, its_account)) = read(with_contents, job)
                && let Ok(described) = answers.with_item_data(&fuller.item_data().only(&contents)?)
            {
                answers = described;
                account = its_account;
            }
        }
        if !account.is_plain() {
            job.note(account);
        }
        Ok(answers)
    }

    /// The options that were given, and that only a file of labels can honour.
    fn given_for_labels(&self, job: &Job<'_>) -> Vec<&'static str> {
        let mut given = job.given_in("Reading", &AFTER_READING);
        if !job.given(&["gold", "checked", "probabilities", "item_data"]).is_empty() {
            given.retain(|name| !["encoding", "missing"].contains(name));
        }
        given
    }

    pub(super) fn read_questions(&self, job: &mut Job<'_>) -> Result<Vec<(String, Answers)>> {
        let of_one = [
            "label",
            "gold",
            "checked",
            "probabilities",
            "multi_label",
            "answers",
            "transpose",
            "fit",
        ];
        job.refuse(&of_one, "`all_questions`")?;
        self.check(Kind::Classes, job)?;
        if self.files.is_empty() {
            return Err(no_labels());
        }
        let sources = self.files.iter().map(|file| file.source(job)).collect::<Result<Vec<_>>>()?;
        let reader = self.reader().keep(self.kept_from_labels(job)?);
        let (questions, warnings) = reader.read_questions(sources, job.monitor)?;
        job.warn_of(&warnings);
        let complete = |(name, data)| Ok((name, self.complete(Answers::from(data), job)?));
        questions.into_iter().map(complete).collect()
    }

    /// Adds `item_data` and `keep` to a finished fit.
    pub(super) fn describe_items(&self, mut fitted: Fitted, job: &mut Job<'_>) -> Result<Fitted> {
        if self.item_data.is_some() || !self.keep.is_empty() {
            fitted.add_item_data(self.complete(fitted.answers(), job)?.item_data())?;
        }
        // One that is in memory was announced when it was made.
        if self.fit.as_ref().is_some_and(|fit| fit.path().is_some()) {
            job.note(format!("using {}", fitted.answers().size()));
            job.warn_of(fitted.warnings());
        }
        Ok(fitted)
    }

    /// Whether the answers are new, and so come with nothing that the options do not say.
    pub(in crate::tasks) fn is_from_files(&self) -> bool {
        self.fit.is_none() && self.answers_in_memory().is_none()
    }

    fn answers_in_memory(&self) -> Option<&Answers> {
        match &self.files[..] {
            [Input(Content::Answers(answers))] => Some(answers),
            _ => None,
        }
    }

    fn check(&self, kind: Kind, job: &mut Job<'_>) -> Result<()> {
        job.exclude("worker_from", &["worker"])?;
        job.exclude("ignore_confidence", &["confidence_scale"])?;
        if self.ignore_confidence && self.confidence.is_some() {
            return Err(Error::setting("give either `confidence` or `ignore_confidence`"));
        }
        if self.files.iter().any(Input::is_table) {
            let of_files = ["separator", "encoding", "header_row", "sheet", "records"];
            job.refuse(&of_files, "a table in memory")?;
        }
        if kind != Kind::Classes {
            job.refuse(&["checked", "probabilities"], kind.noun())?;
            // Some tasks have a `confidence` of their own.
            let unused = ["skip_several", "confidence_scale", "ignore_confidence"]
                .into_iter()
                .chain(self.confidence.as_ref().map(|_| "confidence"));
            job.unused(&Vec::from_iter(unused), &format!("on {}", kind.noun()));
        }
        if let Kind::Marks(_) = kind {
            job.refuse(&["classes", "external", "ordinal", "transpose"], kind.noun())?;
            job.unused(
                &["format"],
                &format!("on {}, whose format is always recognised", kind.noun()),
            );
        }
        if kind == Kind::Comparisons {
            let of_classes =
                ["classes", "external", "ordinal", "repeats", "item", "format", "transpose"];
            job.refuse(&of_classes, "comparisons, which have no classes, items or layout to set")?;
            job.unused(&["merge_spellings", "skip_unnamed"], "on comparisons");
        } else {
            job.unused(&["skip_self"], "except on comparisons");
        }
        Ok(())
    }

    fn complete(&self, mut answers: Answers, job: &mut Job<'_>) -> Result<Answers> {
        if self.ignore_confidence
            && let Ok(data) = answers.classes()
        {
            answers = data.without_confidence().into();
        }
        if !self.drop_workers.is_empty() {
            let n_workers = answers.n_workers();
            answers = answers.without_workers(&trimmed(&self.drop_workers));
            if answers.n_workers() == 0 && n_workers > 0 {
                return Err(Error::input("`drop_workers` leaves no worker"));
            }
        }
        if let Some(gold) = &self.gold {
            let reader = self.reader_of(&answers);
            answers = answers.with_gold(&reader, gold.source(job)?)?;
        }
        // Classifiers come before the checked items, since they may bring some of those.
        if !self.probabilities.is_empty() {
            let data = answers.classes()?;
            let read = |input: &Input| {
                self.reader_of(&answers).read_probabilities(input.source(job)?, data)
            };
            let classifiers = self.probabilities.iter().map(read).collect::<Result<Vec<_>>>()?;
            answers = data.with_probabilities(&classifiers)?.into();
        }
        for checked in &self.checked {
            let truth = self.reader_of(&answers).read_truth(checked.source(job)?)?;
            answers = answers.classes()?.with_checked(&truth)?.into();
        }
        if let Some(table) = &self.item_data {
            let more = self.reader_of(&answers).read_item_data(table.source(job)?)?;
            answers = answers.with_item_data(&more).map_err(|error| error.in_file(table.name()))?;
            let is_for_marks = matches!(answers, Answers::Marks(_));
            if !is_for_marks
                && !job.shows_items
                && self.keep.is_empty()
                && answers.item_data().kept_columns().next().is_none()
            {
                let columns = text::list(more.columns());
                job.note(format!(
                    "the items have the columns {columns}; `keep` copies some into the result"
                ));
            }
        }
        if !self.keep.is_empty() {
            answers = answers.with_item_data(&self.kept(answers.item_data())?)?;
        }
        Ok(answers)
    }

    /// The columns to keep that `item_data` lacks. It may well have a `label`, which is not that of the votes.
    fn kept_from_labels(&self, job: &mut Job<'_>) -> Result<Vec<&str>> {
        let mut keep = trimmed(&self.keep);
        // That is never about an item, and would only hide the workers from the reader.
        keep.retain(|&name| name != "worker");
        if let Some(table) = &self.item_data
            && !keep.is_empty()
        {
            table.hold(job)?;
            let columns = self.for_text(Reader::new()).read_header(table.source(job)?)?;
            keep.retain(|name| columns.iter().all(|column| column != name));
        }
        Ok(keep)
    }

    fn kept(&self, item_data: &ItemData) -> Result<ItemData> {
        let keep = trimmed(&self.keep);
        keep.iter().try_for_each(|name| item_data.require_column(name))?;
        Ok(ItemData::new().keep(keep))
    }

    /// The same, reading these columns about the items too.
    pub(in crate::tasks) fn keeping<'a>(
        &self,
        columns: impl IntoIterator<Item = &'a String>,
    ) -> Self {
        let mut reading = self.clone();
        reading.keep.extend(columns.into_iter().cloned());
        reading
    }
}

fn no_labels() -> Error {
    Error::setting("there are no labels to read").with_remedy("give a file of labels")
}
