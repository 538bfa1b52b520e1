//! Recognises which platform's export a file is, and hands it to that platform's reader.

#[cfg(feature = "json")]
use super::{argilla, peerannot, prodigy, zooniverse};
use super::{crowdflower, doccano, label_studio, mturk, potato, qualtrics, toloka};
use crate::io::answers::Collector;
use crate::io::settings::{Format, Reader};
use crate::io::table::InputTable;
#[cfg(feature = "json")]
use crate::io::table::{Json, Record, Records, kept};
use crate::{Error, Result};

/// A format, how to recognise it, and how to read it.
type Export<Seen, Read> = (Format, fn(&Seen) -> bool, Read);
type ReadTable = fn(&Reader, &mut InputTable<'_>, &mut Collector<'_>) -> Result<()>;

type TableExport = Export<[String], ReadTable>;

const TABLES: &[TableExport] = &[
    (Format::Mturk, mturk::matches, mturk::read),
    (Format::Toloka, toloka::matches, toloka::read),
    (Format::LabelStudio, label_studio::matches_table, label_studio::read_table),
    #[cfg(feature = "json")]
    (Format::Zooniverse, zooniverse::matches, zooniverse::read),
    (Format::Crowdflower, crowdflower::matches, crowdflower::read),
    (Format::Qualtrics, qualtrics::matches, qualtrics::read),
    (Format::Doccano, doccano::matches_table, doccano::read_table),
    (Format::Potato, potato::matches_table, potato::read_table),
];

pub fn matches_table(reader: &Reader, header: &[String]) -> bool {
    !matches!(for_table(reader, header), Ok(None))
}

/// Reads the table if it is a platform's export, and says whether it was.
pub fn read_table(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<bool> {
    let export = for_table(reader, &table.header).map_err(|error| table.blame_header(error))?;
    let Some(&(format, _, read)) = export else { return Ok(false) };
    // A row of a survey is a worker's.
    if format != Format::Qualtrics {
        collector.keeper.begin_table(table, None);
        collector.keeper.listen(collector.keeper.is_active());
    }
    read(reader, table, collector)?;
    end_file(format, collector);
    Ok(true)
}

fn end_file(format: Format, collector: &mut Collector<'_>) {
    let ignored: &[&str] = match format {
        Format::Peerannot | Format::Qualtrics => &[],
        Format::Doccano | Format::Argilla => &["worker", "transpose"],
        _ => &["transpose"],
    };
    if let Some(problem) = collector.reader.ignored(ignored, &format!("an export of {format}")) {
        collector.mention(problem, "leave that out");
    }
    collector.end_file(format);
}

fn for_table(reader: &Reader, header: &[String]) -> Result<Option<&'static TableExport>> {
    let suits = |(format, matches, _): &&TableExport| {
        reader.format.map_or_else(|| matches(header), |given| given == *format)
    };
    match (TABLES.iter().find(suits), reader.format) {
        (None, Some(format)) if !format.is_layout() => Err(Error::input(format!(
            "this is not what {format} exports, although `format` says so"
        ))),
        (found, _) => Ok(found),
    }
}

/// Reads the records if they are a platform's export that is no table, and says whether they were.
#[cfg(feature = "json")]
pub fn read_json(
    reader: &Reader,
    records: &mut Records<'_>,
    collector: &mut Collector<'_>,
) -> Result<bool> {
    type ReadRecord<'a> = &'a dyn Fn(&Reader, &Record, &mut Collector<'_>) -> Result<()>;
    let read_potato = potato::reader_of(records.sample.iter());
    let exports: [Export<Json, ReadRecord<'_>>; 6] = [
        (Format::Peerannot, peerannot::matches, &peerannot::read),
        (Format::LabelStudio, label_studio::matches_task, &label_studio::read_task),
        (Format::Argilla, argilla::matches, &argilla::read),
        (Format::Prodigy, prodigy::matches, &prodigy::read),
        (Format::Potato, potato::matches, &read_potato),
        (Format::Doccano, doccano::matches, &doccano::read),
    ];
    let suits = |&(format, matches, _): &Export<Json, ReadRecord<'_>>| {
        let is_recognised = || records.sample.iter().any(|record| matches(&record.value));
        // Label Studio also exports tables, as flat records.
        let is_given =
            |given| given == format && (format != Format::LabelStudio || is_recognised());
        records.is_keyed == (format == Format::Peerannot)
            && reader.format.map_or_else(is_recognised, is_given)
    };
    let Some((format, _, read)) = exports.into_iter().find(suits) else { return Ok(false) };
    if format == Format::Doccano
        && doccano::are_votes(records, collector)
        && reader.format.is_none()
    {
        return Ok(false);
    }
    if records.is_worker_first && !reader.transpose {
        collector
            .mention("took the outer keys as workers", "if they are items, use `format` peerannot");
    }
    let kept = kept::fields(reader);
    collector.keeper.listen(!kept.is_empty());
    while let Some(record) = records.next()? {
        collector.begin_row();
        if !record.value.is_object() && !records.is_keyed {
            return Err(Error::input(format!("a record of {format} must be an object"))
                .at(record.place("")));
        }
        if record.value.has_oversized() {
            collector.skip("with a part too large to read");
        }
        read(reader, &record, collector)
            .and_then(|()| collector.keeper.end_record(&record.value, &kept))
            .map_err(|error| error.at(record.place("")))?;
    }
    end_file(format, collector);
    Ok(true)
}
