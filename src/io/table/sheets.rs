//! Which sheets of a workbook to read.

use super::content::Content;
use super::input::InputTable;
use super::input::Suitability::{self, Doubtful, OneWorker, Whole};
use super::xlsx::Workbook;
use crate::io::bytes::unpack::{File, Unpacker};
use crate::io::settings::{Reader, WorkerFrom};
use crate::{Error, Result, text};

pub fn open(
    bytes: &[u8],
    file: File<'_>,
    unpacker: &Unpacker<'_>,
    suits: &dyn Fn(&InputTable<'_>, &str) -> Suitability,
    take: &mut dyn FnMut(Content<'_>, File<'_>) -> Result<()>,
) -> Result<()> {
    let reader = unpacker.reader;
    let mut workbook = Workbook::open(bytes)?;
    let names = workbook.names(reader.sheet.as_deref())?;
    let (chosen, are_workers) = choose(&mut workbook, &names, reader, suits);
    let others: Vec<&String> = names.iter().filter(|name| !chosen.contains(name)).collect();
    if !others.is_empty() {
        let notice =
            format!("read the sheet {} and not {}", text::list(&chosen), text::list(others));
        unpacker.mention(
                file,
                notice,
                "`sheet` chooses, or with \"*\" reads all; `worker_from` sheet takes each as one worker's",
            );
    }
    chosen.iter().try_for_each(|name| {
        let sheet = File { author: if are_workers { Some(name) } else { file.author }, ..file };
        let in_sheet = |error: Error| match names.len() {
            1 => error,
            _ => error.within(format_args!("sheet {}", text::quote(name))),
        };
        workbook.rows(name).and_then(|rows| take(Content::Rows(rows), sheet)).map_err(in_sheet)
    })
}

/// The first sheet that holds labels, or all that each hold one worker's; and which it is.
fn choose<'n>(
    workbook: &mut Workbook<'_>,
    names: &'n [String],
    reader: &Reader,
    suits: &dyn Fn(&InputTable<'_>, &str) -> Suitability,
) -> (Vec<&'n String>, bool) {
    let is_told = reader.worker_from == Some(WorkerFrom::Sheet);
    if names.len() == 1 || reader.sheet.is_some() {
        return (names.iter().collect(), is_told);
    }
    let judged = names.iter().filter_map(|name| {
        let table = InputTable::new(workbook.rows(name).ok()?, reader).ok()?;
        Some((name, suits(&table, name))).filter(|&(_, found)| found != Suitability::None)
    });
    let judged: Vec<_> = judged.collect();
    let with = |wanted: &[Suitability]| -> Vec<&String> {
        judged.iter().filter(|(_, found)| wanted.contains(found)).map(|&(name, _)| name).collect()
    };
    let (workers, readable) = (with(&[OneWorker]), with(&[OneWorker, Whole]));
    if is_told && !readable.is_empty() {
        return (readable, true);
    } else if workers.len() > 1 && workers[0] == readable[0] {
        return (workers, true);
    }
    let best =
        [Whole, OneWorker, Doubtful].iter().find_map(|&wanted| with(&[wanted]).first().copied());
    (vec![best.unwrap_or(&names[0])], is_told)
}
