//! Which sheets of a workbook to read.

use super::Suitability::{Doubtful, OneWorker, Whole};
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
        &self,
        workbook: &mut Workbook<'_>,
        names: &'n [String],
    ) -> (Vec<&'n String>, bool) {
        let is_told = self.reader.worker_from == Some(WorkerFrom::Sheet);
        if names.len() == 1 || self.reader.sheet.is_some() {
            return (names.iter().collect(), is_told);
        }
        let judged = names.iter().filter_map(|name| {
            let table = InputTable::new(workbook.rows(name).ok()?, self.reader).ok()?;
            Some((name, (self.judge)(&table, name)))
                .filter(|&(_, found)| found != Suitability::None)
        });
        let judged: Vec<_> = judged.collect();
        let with = |wanted: &[Suitability]| -> Vec<&String> {
            judged
                .iter()
                .filter(|(_, found)| wanted.contains(found))
                .map(|&(name, _)| name)
                .collect()
        };
        let (workers, readable) = (with(&[OneWorker]), with(&[OneWorker, Whole]));
        if is_told && !readable.is_empty() {
            return (readable, true);
        } else if workers.len() > 1 && workers[0] == readable[0] {
            return (workers, true);
        }
        let best = [Whole, OneWorker, Doubtful]
            .iter()
            .find_map(|&wanted| with(&[wanted]).first().copied());
        (vec![best.unwrap_or(&names[0])], is_told)
    }
}
