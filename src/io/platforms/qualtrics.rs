//! Qualtrics's responses: a row for each respondent, under up to three rows of headers.

use super::fields::{has_all, required};
use crate::io::answers::{Collector, UNANSWERED};
use crate::io::plan::voting_columns;
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Row};
use crate::io::terms::cells::Joiners;
use crate::io::terms::{columns, words};
use crate::{Result, text};

const OWN_COLUMNS: &str = "startdate enddate status ipaddress progress durationinseconds finished recordeddate \
    responseid responseset recipientlastname recipientfirstname recipientemail externalreference \
    externaldatareference locationlatitude locationlongitude distributionchannel userlanguage";
/// Typed text, the order of display, and timings.
const SIDE_ENDINGS: [&str; 6] =
    ["_TEXT", "_DO", "First Click", "Last Click", "Page Submit", "Click Count"];
/// The bits of a status for a preview, a test and spam. Others mark imported, offline and employees' responses.
const TRIAL_BITS: u32 = 1 | 2 | 8;
/// What the name of such a status has in it, in the commoner languages.
const TRIAL_WORDS: &str = "preview test spam vorschau aperçu visualis visualiz previa prévia prueba anteprima \
    voorbeeld プレビュー テスト スパム 预览 测试 垃圾";

pub fn matches(header: &[String]) -> bool {
    has_all(header, &["ResponseId", "StartDate"])
        || has_all(header, &["ResponseId", "Progress", "Finished"])
}

pub fn read(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let (header, response) = (table.header.clone(), required(table, None, "worker", "ResponseId")?);
    let worker = required(table, reader.worker.as_deref(), "worker", "ResponseId")?;
    // The row of wordings is in the user's language, but has no id, date or progress, and so no digit.
    let own = ["ResponseId", "StartDate", "Progress"].map(|name| columns::named(&header, name));
    let has_digit =
        |row: &Row| own.iter().flatten().any(|&at| row.cell(at).contains(char::is_numeric));
    let has_digits = table.sample.iter().any(has_digit);
    let is_heading = |row: &&Row| {
        let id = row.cell(response);
        words::key(id) == "responseid"
            || id.contains("ImportId")
            || (has_digits && !has_digit(row) && !id.starts_with("R_"))
    };
    let n_headings = table.sample.iter().take(2).take_while(is_heading).count();
    let ids = table.sample.drain(..n_headings).find(|row| row.cell(response).contains("ImportId"));

    // Embedded data has no question's id.
    let is_question = |&column: &usize| {
        let name = &header[column];
        OWN_COLUMNS.split(' ').all(|own| own != words::key(name))
            && SIDE_ENDINGS.iter().all(|ending| !name.ends_with(ending))
            && !name.contains("_DO_")
            && ids.as_ref().is_none_or(|ids| ids.cell(column).contains("QID"))
    };
    let questions: Vec<usize> =
        (0..header.len()).filter(|&column| column != worker).filter(is_question).collect();
    let as_rows = Reader { format: None, ..reader.clone().transpose(true) };
    let clues = collector.clues(&as_rows, table);
    let items = match &reader.item {
        Some(list) => clues.listed(list, "item"),
        None => voting_columns(clues, &questions),
    };
    let items = items.map_err(|error| table.blame_header(error))?;
    let is_item: foldhash::HashSet<&usize> = items.iter().collect();
    let others = text::list(
        questions.iter().filter(|column| !is_item.contains(column)).map(|&column| &header[column]),
    );
    if !others.is_empty() {
        collector.mention(
            format_args!("left out the questions {others}"),
            "`item` lists the ones to read",
        );
    }

    collector.joiners = Joiners::of(&[',']);
    let [status, channel] = ["Status", "DistributionChannel"].map(|it| columns::named(&header, it));
    collector.for_each_row(table, |row, collector| {
        let mut answered =
            items.iter().copied().filter(|&column| !row.cell(column).is_empty()).peekable();
        // The channel is not translated.
        if status.is_some_and(|column| is_trial(row.cell(column)))
            || channel.is_some_and(|column| ["preview", "test"].contains(&row.cell(column)))
        {
            collector.skip("previewed or spam");
        } else if answered.peek().is_none() {
            collector.skip(UNANSWERED);
        } else {
            for column in answered {
                collector.answer(
                    "answer",
                    &header[column],
                    Some(row.cell(worker)),
                    row.cell(column),
                    || row.place(column),
                );
            }
        }
        Ok(())
    })
}

fn is_trial(status: &str) -> bool {
    let status = status.to_lowercase();
    match status.trim_end_matches(".0").parse::<u32>() {
        Ok(code) => code & TRIAL_BITS != 0,
        Err(_) => TRIAL_WORDS.split(' ').any(|word| status.contains(word)),
    }
}
