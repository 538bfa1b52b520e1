//! Tables of marks: a row for each, or a cell that lists an answer's.

use super::collector::Collector;
use super::exports::listed;
use super::keys::Keys;
use super::kind::{Layout, Readable};
use super::{literal, tokens};
use crate::io::settings::{Format, Missing};
use crate::io::table::{InputTable, Json, Row};
use crate::io::terms::columns;
use crate::io::terms::tags;
use crate::{Error, Result, text};

pub fn read<M: Readable>(
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_, M>,
) -> Result<Format> {
    let reader = collector.reader;
    if let Some(workers) =
        reader.worker.as_deref().filter(|names| M::IS_WHOLE && names.contains(','))
    {
        return read_wide(table, workers, collector).map(|()| Format::Wide);
    }
    let in_lists = in_lists::<M>(table, reader.label.as_deref());
    let is_whole = M::IS_WHOLE || in_lists.is_some();
    let Some(layout) =
        in_lists.map_or_else(|| M::layout(reader, table), |layout| Ok(Some(layout)))?
    else {
        if let Some(columns) = tokens::tag_columns::<M>(table, reader.label.as_deref()) {
            return tokens::read(table, columns, collector).map(|()| Format::Bio);
        }
        let problem =
            format!("none of the columns ({}) holds {}", text::list(&table.header), M::KIND);
        return Err(table.blame_header(
            Error::input(problem).with_remedy(format!("they should be called {}", M::EXPECTED)),
        ));
    };
    let mut keys = Keys::find(table, &layout.columns, collector)?;
    let missing = Missing::new(&reader.in_memory(table.is_in_memory()), &reader.scheme);
    keys.for_each_row(table, collector, |row, item, worker, collector| {
        let marks = (layout.read)(row, &missing)?;
        let worker = collector.worker(worker);
        match is_whole {
            true => collector.answer(item, &worker, marks),
            false => collector.add(item, worker, marks, || row.start()),
        }
    })?;
    Ok(Format::Long)
}

/// A sheet of transcripts to review, in which some rows have been given a `truth`.
pub fn read_reviewed<M: Readable>(
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_, M>,
) -> Result<()> {
    if !M::IS_WHOLE {
        let error = Error::input(format!("a list to review cannot be read back as {}", M::KIND));
        return Err(error.with_remedy(format!(
            "give a table with the columns item, {} and label",
            M::COLUMNS.join(", ")
        )));
    }
    read_wide(table, "truth", collector)?;
    collector.end_file(Format::Wide)
}

/// A column of transcripts for each worker. An empty cell is no answer.
fn read_wide<M: Readable>(
    table: &mut InputTable<'_>,
    workers: &str,
    collector: &mut Collector<'_, M>,
) -> Result<()> {
    let position = |name: &str| columns::position(&table.header, name.trim(), "worker");
    let columns = workers.split(',').map(position).collect::<Result<Vec<_>>>()?;
    let names = table.header.clone();
    Keys::of_items(table, &columns, collector)?.for_each_row(
        table,
        collector,
        |row, item, _, collector| {
            collector.mention(item);
            for &column in columns.iter().filter(|&&column| !row.cell(column).is_empty()) {
                let worker = collector.worker(Some(&names[column]));
                let words = M::from_json(&Json::Scalar(row.cell(column).to_owned()), &Json::Null)?;
                collector.answer(item, &worker, words.unwrap_or_default())?;
            }
            Ok(())
        },
    )
}

/// A column in which each cell is a whole answer: a list as JSON or Python writes it, or tags between spaces.
fn in_lists<M: Readable>(table: &InputTable<'_>, given: Option<&str>) -> Option<Layout<M>> {
    let read = |cell: &str| -> Result<Option<Vec<M>>> {
        match cell.starts_with('[') {
            true => listed(&literal::parse(cell)?),
            false => M::from_tags(&Vec::from_iter(cell.split_whitespace())).transpose(),
        }
    };
    let holds_answers = |&column: &usize| {
        let is_tags = |cell: &str| cell.contains(' ') && tags::are_tags(cell.split_whitespace());
        let is_list =
            |cell: &str| cell.starts_with('[') && cell != "[]" && literal::parse(cell).is_ok();
        let example = table.column(column).find(|cell| is_list(cell) || is_tags(cell));
        !M::IS_WHOLE
            && !table.is_kept(column)
            && example.is_some_and(|cell| !matches!(read(cell), Ok(None)))
    };
    let column = match given {
        Some(given) => columns::named(&table.header, given).filter(holds_answers),
        None => (0..table.header.len()).find(holds_answers),
    }?;
    let read = move |row: &Row, missing: &Missing| match row.cell(column) {
        cell if missing.has(cell) => Ok(Vec::new()),
        cell => read(cell)
            .and_then(|marks| {
                marks.ok_or_else(|| Error::input(format!("the cell holds no {}", M::KIND)))
            })
            .map_err(|error| error.at(row.place(column))),
    };
    Some(Layout { columns: vec![column], read: Box::new(read) })
}
