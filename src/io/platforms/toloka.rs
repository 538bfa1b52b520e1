//! Toloka's results: a row for each task of each assignment.

use super::fields::{joined, prefixed, required};
use crate::Result;
use crate::io::answers::Collector;
use crate::io::settings::Reader;
use crate::io::table::InputTable;
use crate::io::terms::columns;

pub fn matches(header: &[String]) -> bool {
    ["INPUT:", "OUTPUT:"].iter().all(|prefix| prefixed(header, prefix).next().is_some())
}

pub fn read(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let worker = required(table, reader.worker.as_deref(), "worker", "ASSIGNMENT:worker_id")?;
    let header = table.header.clone();
    let inputs: Vec<usize> = prefixed(&header, "INPUT:").map(|(column, _)| column).collect();
    let input =
        reader.item.as_ref().and_then(|given| columns::named(&header, &format!("INPUT:{given}")));
    let item = match (&reader.item, input) {
        (_, Some(column)) => vec![column],
        (None, _) if !inputs.is_empty() => inputs,
        (given, _) => vec![required(table, given.as_deref(), "item", "ASSIGNMENT:task_id")?],
    };
    let status = columns::named(&header, "ASSIGNMENT:status");
    let outputs: Vec<_> = prefixed(&header, "OUTPUT:")
        .map(|(column, name)| (column, columns::named(&header, &format!("GOLDEN:{name}"))))
        .collect();

    collector.for_each_row(table, |row, collector| {
        match status.map(|column| row.cell(column).to_uppercase()).as_deref() {
            Some("REJECTED") => collector.skip("rejected"),
            Some("SKIPPED" | "EXPIRED" | "ACTIVE") => collector.skip("not submitted"),
            _ => {
                let item = joined(row, &item);
                for &(output, golden) in &outputs {
                    collector.answer(
                        &header[output],
                        &item,
                        Some(row.cell(worker)),
                        row.cell(output),
                        || row.place(output),
                    );
                    if let Some(golden) = golden.filter(|&golden| !row.cell(golden).is_empty()) {
                        collector.answer(&header[output], &item, None, row.cell(golden), || {
                            row.place(golden)
                        });
                    }
                }
            }
        }
        Ok(())
    })
}
