//! The full report of CrowdFlower, Figure Eight and Appen: a row for each judgment.

use super::fields::{is_constant_within, required};
use crate::io::answers::{Collector, Confidences, UNANSWERED};
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Row};
use crate::io::terms::{cells, columns};
use crate::{Error, Result};

pub fn matches(header: &[String]) -> bool {
    let has = |name: &str| header.iter().any(|other| other.eq_ignore_ascii_case(name));
    has("_unit_id") && (has("_tainted") || has("_trust") || has("_trusted_judgments"))
}

pub fn read(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let header = table.header.clone();
    let exact = |name: &str| header.iter().position(|other| other.eq_ignore_ascii_case(name));
    if exact("_worker_id").is_none() && reader.worker.is_none() {
        let problem = "this is CrowdFlower's aggregated report, which has no worker's labels";
        return Err(
            table.blame_header(Error::input(problem).with_remedy("download the full report"))
        );
    }
    let item = required(table, reader.item.as_deref(), "item", "_unit_id")?;
    let worker = required(table, reader.worker.as_deref(), "worker", "_worker_id")?;
    let gold_of = |column: usize| exact(&format!("{}_gold", header[column]));
    // The job's own data is the same in all of a unit's rows. Only a question has a column for its gold.
    let varies =
        |&column: &usize| !is_constant_within(table, exact("_unit_id").unwrap_or(item), column);
    let own = (0..header.len())
        .filter(|&column| !header[column].starts_with('_') && !header[column].starts_with("orig_"));
    let disputed: Vec<usize> = own.clone().filter(varies).collect();
    let mut questions: Vec<usize> =
        match reader.label.as_ref().map(|given| columns::position(&header, given, "label")) {
            Some(given) => vec![given.map_err(|error| table.blame_header(error))?],
            None if disputed.is_empty() => {
                own.filter(|&column| gold_of(column).is_some()).collect()
            }
            None => disputed,
        };
    if questions.is_empty() {
        return Err(table.blame_header(columns::LABEL.missing(&header)));
    }
    let sure = (0..header.len()).find(|&column| Confidences::is_asked_by(&header[column], reader));
    questions.extend(sure.filter(|_| reader.label.is_some()));
    let golds: Vec<Option<usize>> = questions.iter().map(|&column| gold_of(column)).collect();
    let (tainted, golden) = (exact("_tainted"), exact("_golden"));

    collector.for_each_row(table, |row, collector| {
        if is_set(row, tainted) == Some(true) {
            collector.skip("tainted");
            return Ok(());
        } else if questions.iter().all(|&column| row.cell(column).is_empty()) {
            collector.skip(UNANSWERED);
        }
        for (&column, gold) in
            questions.iter().zip(&golds).filter(|(column, _)| !row.cell(**column).is_empty())
        {
            let question =
                reader.label.as_ref().filter(|_| column == questions[0]).unwrap_or(&header[column]);
            // Ticked boxes have a line each, and so have the answers that a test question accepts.
            let label = cells::joined(&row.cell(column).lines().collect::<Vec<_>>());
            collector.answer(question, row.cell(item), Some(row.cell(worker)), &label, || {
                row.place(column)
            });
            if let Some(gold) = gold.filter(|&gold| {
                row.cell(gold).lines().count() == 1 && is_set(row, golden) != Some(false)
            }) {
                collector
                    .answer(question, row.cell(item), None, row.cell(gold), || row.place(gold));
            }
        }
        Ok(())
    })
}

fn is_set(row: &Row, column: Option<usize>) -> Option<bool> {
    column.map(|column| row.cell(column).eq_ignore_ascii_case("true"))
}
