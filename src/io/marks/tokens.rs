//! Tables with a row for each token, and its tag from one worker or from each.

use indexmap::IndexMap;

use super::collector::Collector;
use super::keys::Keys;
use super::kind::{Readable, find_parts, number};
use crate::error::Place;
use crate::io::table::InputTable;
use crate::io::terms::{columns, tags};
use crate::{Error, Result, text};

const TOKEN: &str = "token word form text";
const POSITION: &str = "position pos tokenid tokenindex tokenidx wordid wordindex index idx offset";

/// One worker's rows for an item, or those of all where each has a column.
struct Sentence {
    /// Each token's position, text and tags.
    tokens: Vec<(f64, String, Vec<String>)>,
    place: Place,
}

/// `None` if no column holds tags, or this kind of mark has none.
pub fn tag_columns<M: Readable>(table: &InputTable<'_>, given: Option<&str>) -> Option<Vec<usize>> {
    M::from_tags(&[])?.ok()?;
    let token = find_parts(table, &[TOKEN]).unwrap_or_default();
    // A worker who saw none of the first sentences has a column all the same.
    let is_unseen = |column| {
        table.column(column).next().is_some()
            && table.column(column).all(|cell| cell == tags::UNSEEN)
    };
    let holds_tags = |&column: &usize| {
        !token.contains(&column) && (tags::are_tags(table.column(column)) || is_unseen(column))
    };
    let found = match given {
        Some(given) => Vec::from_iter(columns::named(&table.header, given)),
        None => Vec::from_iter((0..table.header.len()).filter(holds_tags)),
    };
    (!found.is_empty()).then_some(found)
}

pub fn read<M: Readable>(
    table: &mut InputTable<'_>,
    columns: Vec<usize>,
    collector: &mut Collector<'_, M>,
) -> Result<()> {
    let [token, position] = [TOKEN, POSITION].map(|names| Some(find_parts(table, &[names])?[0]));
    let position = position.filter(|&column| table.column(column).all(|cell| number(cell).is_ok()));
    let taken = Vec::from_iter(columns.iter().copied().chain(token).chain(position));
    let mut keys = Keys::find(table, &taken, collector)?;
    let names = Vec::from_iter(columns.iter().map(|&column| table.header[column].clone()));
    if keys.worker.is_some() && columns.len() > 1 {
        let error = Error::input(format!("the columns {} all hold tags", text::list(names)));
        return Err(table.blame_header(error.with_remedy("choose one with `label`")));
    }

    let mut sentences = IndexMap::<_, _, foldhash::fast::RandomState>::default();
    keys.for_each_row(table, collector, |row, item, worker, _| {
        let new = || Sentence { tokens: Vec::new(), place: row.start() };
        let sentence =
            sentences.entry((item.to_owned(), worker.map(String::from))).or_insert_with(new);
        let position =
            position.map_or(Ok(sentence.tokens.len() as f64), |column| number(row.cell(column)))?;
        let tags = columns.iter().map(|&column| row.cell(column).to_owned()).collect();
        sentence.tokens.push((
            position,
            token.map_or("", |column| row.raw(column)).to_owned(),
            tags,
        ));
        Ok(())
    })?;
    for ((item, worker), Sentence { mut tokens, place }) in sentences {
        tokens.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut take = || {
            if let Some(pair) = tokens.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(Error::input(format!(
                    "item {} has two tokens at position {}",
                    text::quote(&item),
                    pair[0].0
                )));
            }
            collector.describe_tokens(&item, tokens.iter().map(|(_, text, _)| text.as_str()))?;
            for (at, name) in names.iter().enumerate() {
                let tags = Vec::from_iter(tokens.iter().map(|(_, _, tags)| tags[at].as_str()));
                if tags.iter().all(|tag| ["", tags::UNSEEN].contains(tag)) {
                    continue;
                }
                let worker =
                    collector.worker(if names.len() > 1 { Some(name) } else { worker.as_deref() });
                let marks = M::from_tags(&tags).expect("the kind has tags");
                let marks = marks.map_err(|error| {
                    error.within(format_args!(
                        "in the tags of {} from here on",
                        text::quote(&worker)
                    ))
                })?;
                collector.answer(&item, &worker, marks)?;
            }
            Ok(())
        };
        take().map_err(|error| error.at(place))?;
    }
    Ok(())
}
