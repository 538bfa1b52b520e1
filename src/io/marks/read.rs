//! Reads all the files of some marks.

use super::coco;
use super::collector::Collector;
use super::exports::Export;
use super::kind::Readable;
use super::rows;
use crate::io::answers::Account;
use crate::io::settings::{Answers, Format, Reader};
use crate::io::table::{Content, Files, InputTable, Source, Suitability};
use crate::io::terms::{columns, own_output};
use crate::marks::{KnownMarks, Markings};
use crate::{Error, Monitor, Result, Warning, text};

#[expect(private_bounds, reason = "every kind of mark can be read, and how is no concern of users")]
impl Reader {
    /// Reads [spans, boxes or transcripts](crate::marks), and accounts for their rows. They follow any `earlier` ones.
    ///
    /// They may be in plain tables, in BIO tags, in COCO, or in the exports of Label Studio, doccano and Prodigy. Where files
    /// name no workers, each file is one worker's.
    ///
    /// ```
    /// use crowdlabel::io::{Reader, Source};
    /// use crowdlabel::{Monitor, marks::Span};
    ///
    /// let table = "item,worker,start,end,label\ndoc1,ann,0,3,person\ndoc1,bo,,,\n";
    /// let (data, _) = Reader::new().read_markings::<Span>([Source::bytes("spans.csv", table.as_bytes())], None, Monitor::default())?;
    /// assert_eq!((data.n_answers(), data.n_marks()), (2, 1));
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all) and [`Markings::push`], or if a span is empty, a box has no area, or units are mixed.
    pub fn read_markings<'a, M: Readable>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        earlier: Option<&Markings<M>>,
        monitor: Monitor<'a>,
    ) -> Result<(Markings<M>, Account)> {
        let reader = Self { answers: Answers::Marks, ..self.clone() };
        let mut collector = Collector::new(&reader, earlier);
        let warnings = collect(Files::new(sources, monitor)?, &mut collector)?;
        if collector.has_authors && self.worker_from.is_none() {
            if collector.has_named_workers {
                return Err(Error::input(
                    "some of the files name their workers, and others do not",
                )
                .with_remedy(
                    "give those a column worker, or leave them out if they are results or truth",
                ));
            } else if collector.account.formats.len() == 1 && earlier.is_none() {
                return Err(Error::input("the file does not say who gave each answer")
                    .with_remedy("name the column or field of workers with `worker`, or give one file for each worker"));
            }
        }
        collector.finish(warnings)
    }

    /// Reads one answer for each item, such as gold, truth or a result, in any of the forms of
    /// [`read_markings`](Self::read_markings).
    ///
    /// # Errors
    /// Also if an item has answers from several workers.
    pub fn read_known_marks<'a, M: Readable>(
        &self,
        source: impl Into<Source<'a>>,
    ) -> Result<KnownMarks<M>> {
        let reader = Self { answers: Answers::Marks, ..self.clone() };
        let mut collector = Collector::new(&reader, None);
        let mut files = Files::new([source.into()], Monitor::default())?;
        let name = files.only_name().map(ToOwned::to_owned).unwrap_or_default();
        files.for_each(&reader, &judge, &mut |content, _| {
            collector.author = "known".to_owned();
            take(content, &mut collector, rows::read_reviewed)
        })?;
        let (data, _) = collector.finish(Vec::new()).map_err(|error| error.in_file(&name))?;
        let mut pairs = Vec::new();
        for ((item, answers), position) in data.items().zip(&data.answers).zip(0..) {
            match data.gold.get(&position) {
                Some(gold) => pairs.push((item, gold.to_vec())),
                None if answers.len() > 1 => {
                    let problem = format!(
                        "item {} has answers from several workers, where one is needed",
                        text::quote(item)
                    );
                    return Err(Error::input(problem).in_file(&name));
                }
                None => pairs.extend(answers.values().map(|marks| (item, marks.to_vec()))),
            }
        }
        KnownMarks::from_pairs(pairs)
    }
}

fn judge(table: &InputTable<'_>, _: &str) -> Suitability {
    if table.header.iter().any(|name| columns::has_role(name)) {
        Suitability::Whole
    } else {
        Suitability::None
    }
}

fn collect<M: Readable>(
    mut files: Files<'_>,
    collector: &mut Collector<'_, M>,
) -> Result<Vec<Warning>> {
    files.for_each(collector.reader, &judge, &mut |content, file| {
        collector.author = file.author.unwrap_or_default().to_owned();
        if content.is_own_output() { Ok(()) } else { take(content, collector, |_, _| Ok(())) }
    })
}

/// `of_own_output` takes a table that crowdlabel wrote, other than a result.
fn take<M: Readable>(
    mut content: Content<'_>,
    collector: &mut Collector<'_, M>,
    of_own_output: fn(&mut InputTable<'_>, &mut Collector<'_, M>) -> Result<()>,
) -> Result<()> {
    if let Content::Json(records) = &mut content {
        if let Some(document) = records.sample.front().filter(|record| coco::matches(&record.value))
        {
            coco::read(document, collector)?;
            return collector.end_file(Format::Coco);
        } else if let Some(export) = Export::of::<M>(records, collector.reader.label.as_deref()) {
            let format = export.read(records, collector)?;
            return collector.end_file(format);
        }
    }
    let mut table = content.into_table(collector.reader)?;
    if own_output::is_named(table.header.iter().map(String::as_str)) {
        return of_own_output(&mut table, collector);
    }
    let format = rows::read(&mut table, collector)?;
    collector.end_file(format)
}
