//! Which sheets of a workbook to read.

use super::xlsx::Workbook;
use super::{Content, File, Opener, Suitability, Take};
use crate::io::WorkerFrom;
use crate::io::table::InputTable;
use crate::{Error, Result, text};

impl Opener<'_> {
    pub(super) fn workbook(&self, bytes: &[u8], file: File<'_>, take: &mut Take<'_>) -> Result<()> {
        let mut workbook = Workbook::open(bytes)?;
        let names = workbook.names(self.reader.sheet.as_deref())?;
        let (chosen, are_workers) = self.choose(&mut workbook, &names);
        let others: Vec<&String> = names.iter().filter(|name| !chosen.contains(name)).collect();
        if !others.is_empty() {
            let notice =
                format!("read the sheet {} and not {}", text::list(&chosen), text::list(others));
            self.mention(
                file,
                notice,
                "`sheet` chooses, and `worker_from` sheet takes each as one worker's",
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
        &self,
        workbook: &mut Workbook<'_>,
        names: &'n [String],
    ) -> (Vec<&'n String>, bool) {
        let is_told = self.reader.worker_from == Some(WorkerFrom::Sheet);
        if let [only] = names {
            return (vec![only], is_told);
        }
        let judged = names.iter().filter_map(|name| {
            let table = InputTable::new(workbook.rows(name).ok()?, self.reader).ok()?;
            Some((name, (self.judge)(&table, name)))
                .filter(|&(_, found)| found != Suitability::None)
        });
        let judged: Vec<_> = judged.collect();
        let with = |wanted| {
            judged
                .iter()
                .filter(move |(_, found)| is_told || *found == wanted)
                .map(|&(name, _)| name)
        };
        let workers: Vec<_> = with(Suitability::OneWorker).collect();
        match judged.first() {
            Some(&(_, first))
                if is_told || (first == Suitability::OneWorker && workers.len() > 1) =>
            {
                (workers, true)
            }
            first => (
                vec![
                    with(Suitability::Whole)
                        .next()
                        .or(first.map(|&(name, _)| name))
                        .unwrap_or(&names[0]),
                ],
                is_told,
            ),
        }
    }
}
