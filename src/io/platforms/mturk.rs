//! Amazon Mechanical Turk's batch results: a row for each assignment.

use std::collections::BTreeMap;

#[cfg(feature = "json")]
use super::fields::parse_cell;
use super::fields::{joined, prefixed, required};
use crate::Result;
use crate::io::answers::{Collector, Confidences, UNANSWERED};
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Row};
use crate::io::terms::{cells, columns, names, words};

pub fn matches(header: &[String]) -> bool {
    prefixed(header, "Answer.").next().is_some()
        && ["WorkerId", "HITId"].iter().any(|name| columns::named(header, name).is_some())
}

/// Words of the inputs that describe a task, and not its items.
const BOOKKEEPING: &str = "id hit batch index idx seed group list version instructions";

/// An answer's name, value and column.
type Field = (String, String, usize);

pub fn read(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let worker = required(table, reader.worker.as_deref(), "worker", "WorkerId")?;
    let header = table.header.clone();
    let (status, reject) =
        (columns::named(&header, "AssignmentStatus"), columns::named(&header, "Reject"));
    let items = Items::find(reader, table)?;
    let answers: Vec<(usize, &str)> = prefixed(&header, "Answer.").collect();
    // Amazon leaves the last two columns, for the requester's verdict, off every row.
    let n_needed = answers.last().map_or(0, |&(column, _)| column + 1);
    table.needed_fields = Some(n_needed);

    collector.for_each_row(table, |row, collector| {
        let is_rejected =
            status.is_some_and(|column| row.cell(column).eq_ignore_ascii_case("Rejected"));
        if is_rejected || reject.is_some_and(|column| !row.cell(column).is_empty()) {
            collector.skip("rejected");
            return Ok(());
        }
        let fields = chosen_buttons(fields(row, &answers)?, reader.label.as_deref());
        if fields.is_empty() {
            collector.skip(UNANSWERED);
        }
        for (name, value, column) in fields {
            let (question, item) = items.pair(row, &name);
            if reader.label.is_none()
                && answers.len() > 1
                && !Confidences::is_asked_by(&question, reader)
                && (names::is_aside(&question) || question == "na")
            {
                collector.skip("beside the answer");
                continue;
            }
            collector.answer(
                &format!("Answer.{question}"),
                &item,
                Some(row.cell(worker)),
                &value,
                || row.place(column),
            );
        }
        Ok(())
    })
}

/// A row's answers, with those inside `taskAnswers` brought out.
fn fields(row: &Row, answers: &[(usize, &str)]) -> Result<Vec<Field>> {
    let mut fields = Vec::new();
    // `{}` is Amazon's way to write no answer.
    for &(column, name) in
        answers.iter().filter(|&&(column, _)| !matches!(row.cell(column), "" | "{}"))
    {
        #[cfg(feature = "json")]
        if name.eq_ignore_ascii_case("taskAnswers") {
            let mut leaves = Vec::new();
            parse_cell(row, column)?
                .elements()
                .iter()
                .for_each(|form| form.flatten("", &mut leaves));
            fields.extend(leaves.into_iter().map(|(name, value)| (name, value, column)));
            continue;
        }
        fields.push((name.to_owned(), row.cell(column).to_owned(), column));
    }
    Ok(fields)
}

/// A group of radio buttons comes as a Boolean for each: `animal.cat` true, `animal.dog` false. Buttons
/// that have only names come as `cat.on` and `dog.on`, which are one question unless `wanted` is one of them.
fn chosen_buttons(fields: Vec<Field>, wanted: Option<&str>) -> Vec<Field> {
    let is_wanted = |name: &str| {
        wanted.is_some_and(|wanted| {
            wanted.trim_start_matches("Answer.").trim_end_matches(".on").eq_ignore_ascii_case(name)
        })
    };
    let sizes = fields.iter().filter_map(|(name, ..)| name.rsplit_once('.')).fold(
        BTreeMap::new(),
        |mut sizes, (group, _)| {
            *sizes.entry(group.to_owned()).or_insert(0) += 1;
            sizes
        },
    );
    let button = |(name, value, _): &Field| {
        let ((group, label), is_on) =
            (name.rsplit_once('.')?, value.to_lowercase().parse::<bool>().ok()?);
        let is_lone = sizes[group] == 1 && (label == "on" || label == group) && !is_wanted(group);
        Some(
            match numbered(group).filter(|(stem, _)| !stem.is_empty() && group.contains(['_', '-']))
            {
                _ if !is_lone => (group.to_owned(), label.to_owned(), is_on),
                Some((label, slot)) => (format!("choice_{slot}"), label, is_on),
                None => ("choice".to_owned(), group.to_owned(), is_on),
            },
        )
    };
    let mut groups: BTreeMap<String, (usize, Vec<String>, usize)> = BTreeMap::new();
    for (field, (group, label, is_on)) in
        fields.iter().filter_map(|field| Some((field, button(field)?)))
    {
        let (size, chosen, _) = groups.entry(group).or_insert((0, Vec::new(), field.2));
        *size += 1;
        chosen.extend(is_on.then_some(label));
    }
    groups.retain(|_, (size, ..)| *size > 1);
    let mut fields: Vec<Field> = fields
        .into_iter()
        .filter(|field| button(field).is_none_or(|(group, ..)| !groups.contains_key(&group)))
        .collect();
    fields.extend(
        groups
            .into_iter()
            .map(|(group, (_, chosen, column))| (group, cells::joined(&chosen), column)),
    );
    fields
}

/// Where the items are: one to a task, or several in numbered slots.
struct Items {
    whole: Vec<usize>,
    slots: BTreeMap<u64, Vec<usize>>,
}

impl Items {
    fn find(reader: &Reader, table: &InputTable<'_>) -> Result<Self> {
        let inputs = prefixed(&table.header, "Input.");
        let is_wanted = |name: &str| {
            reader.item.as_ref().is_none_or(|given| {
                [name.to_owned(), format!("Input.{name}")]
                    .iter()
                    .any(|name| words::key(name) == words::key(given))
            })
        };
        let mut slots: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
        for (column, (stem, slot)) in
            inputs.clone().filter_map(|(column, name)| Some((column, numbered(name)?)))
        {
            slots.entry(slot).or_default().extend(is_wanted(&stem).then_some(column));
        }
        // An input that only one slot has, such as a check, does not name that slot's item.
        let stem = |column: usize| numbered(&table.header[column]).map(|(stem, _)| stem);
        let mut n_slots: BTreeMap<_, usize> = BTreeMap::new();
        slots.values().flatten().for_each(|&column| *n_slots.entry(stem(column)).or_default() += 1);
        slots.values_mut().for_each(|columns| columns.retain(|&column| n_slots[&stem(column)] > 1));
        slots.retain(|_, columns| !columns.is_empty());
        // Numbered inputs are slots only if one question is asked of several.
        let mut asked: BTreeMap<String, Vec<u64>> = BTreeMap::new();
        let answers: Vec<_> = prefixed(&table.header, "Answer.").collect();
        let sampled = table
            .sample
            .iter()
            .flat_map(|row| fields(row, &answers).unwrap_or_default())
            .map(|(name, ..)| name);
        for (stem, slot) in sampled
            .chain(answers.iter().map(|(_, name)| (*name).to_owned()))
            .filter_map(|name| numbered(&name))
        {
            asked.entry(stem).or_default().push(slot);
        }
        if !asked.values().any(|asked| {
            asked.iter().any(|&slot| slot != asked[0])
                && asked.iter().all(|slot| slots.contains_key(slot))
        }) {
            slots.clear();
        }

        let shared = inputs.clone().filter(|(_, name)| {
            reader.item.is_none() && numbered(name).is_none() && !words::has_word(name, BOOKKEEPING)
        });
        let shared: Vec<usize> = shared
            .map(|(column, _)| column)
            .filter(|&column| tells_items_apart(table, column, &slots))
            .collect();
        slots.values_mut().for_each(|columns| *columns = [&shared[..], columns].concat());

        let wanted: Vec<usize> =
            inputs.filter(|(_, name)| is_wanted(name)).map(|(column, _)| column).collect();
        let whole = match &wanted[..] {
            [_] => wanted,
            _ if !slots.is_empty() => columns::named(&table.header, "HITId").into_iter().collect(),
            _ => vec![required(table, reader.item.as_deref(), "item", "HITId")?],
        };
        Ok(Self { whole, slots })
    }

    /// An answer's question and item. Amazon sorts answers as text, so only numbers can pair them.
    fn pair(&self, row: &Row, answer: &str) -> (String, String) {
        match numbered(answer).and_then(|(stem, slot)| Some((stem, self.slots.get(&slot)?))) {
            Some((question, columns)) => (question, joined(row, columns)),
            None => (answer.to_owned(), joined(row, &self.whole)),
        }
    }
}

/// Whether the slots' values recur under other values of an input that they share.
fn tells_items_apart(
    table: &InputTable<'_>,
    shared: usize,
    slots: &BTreeMap<u64, Vec<usize>>,
) -> bool {
    let mut contexts = BTreeMap::new();
    table.sample.iter().any(|row| {
        slots.values().any(|columns| {
            *contexts.entry(joined(row, columns)).or_insert(row.cell(shared)) != row.cell(shared)
        })
    })
}

/// A name without its last number, and that number.
fn numbered(name: &str) -> Option<(String, u64)> {
    let end = name.rfind(|c: char| c.is_ascii_digit())? + 1;
    let stem = name[..end].trim_end_matches(|c: char| c.is_ascii_digit());
    Some((
        stem.trim_end_matches(['_', '-']).to_owned() + &name[end..],
        name[stem.len()..end].parse().ok()?,
    ))
}
