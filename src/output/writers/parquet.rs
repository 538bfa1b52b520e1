//! Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::{Cell, Records};
use crate::output::ColumnType;

const GROUP_CELLS: usize = 1 << 21;

/// The file is built in memory one group of rows at a time, and handed on after each.
#[derive(Default)]
pub(super) struct Writer(Option<SerializedFileWriter<Vec<u8>>>);

impl Writer {
    pub fn write(&mut self, records: &Records<'_>, out: &mut dyn Write) -> io::Result<()> {
        let len = GROUP_CELLS.div_ceil(records.columns().len().max(1));
        for start in (0..records.n_rows().max(1)).step_by(len) {
            let mut columns = vec![Vec::new(); records.columns().len()];
            records.for_each_row(start..records.n_rows().min(start + len), |row| {
                columns.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell.clone()));
            });
            let file = match &mut self.0 {
                Some(file) => file,
                None => self.0.insert(begin(records)?),
            };
            let mut group = file.next_row_group()?;
            for cells in &columns {
                if let Some(mut column) = group.next_column()? {
                    write_column(column.untyped(), cells)?;
                    column.close()?;
                }
            }
            group.close()?;
            out.write_all(&std::mem::take(file.inner_mut()))?;
        }
        Ok(())
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        self.0.into_iter().try_for_each(|file| out.write_all(&file.into_inner()?))
    }
}

fn begin(records: &Records<'_>) -> Result<SerializedFileWriter<Vec<u8>>> {
    let field = |(name, own): (&String, ColumnType)| {
        let (physical, logical) = match own {
            ColumnType::Number => (Physical::DOUBLE, None),
            ColumnType::Count => (Physical::INT64, None),
            ColumnType::Flag => (Physical::BOOLEAN, None),
            ColumnType::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        Type::primitive_type_builder(name, physical)
            .with_logical_type(logical)
            .with_repetition(Repetition::OPTIONAL)
            .build()
            .map(Arc::new)
    };
    let fields = records.columns().iter().zip(records.types()).map(field).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))
}

fn write_column(column: &mut ColumnWriter<'_>, cells: &[Cell<'_>]) -> Result<()> {
    macro_rules! write_as {
        ($writer:ident, $pattern:pat => $value:expr) => {{
            let values: Vec<_> = cells
                .iter()
                .map(|cell| if let $pattern = cell { Some($value) } else { None })
                .collect();
            let is_present: Vec<i16> = values.iter().map(|value| value.is_some().into()).collect();
            $writer.write_batch(
                &values.into_iter().flatten().collect::<Vec<_>>(),
                Some(&is_present),
                None,
            )?
        }};
    }
    match column {
        ColumnWriter::DoubleColumnWriter(writer) => {
            write_as!(writer, Cell::Number(number) => *number)
        }
        ColumnWriter::Int64ColumnWriter(writer) => {
            write_as!(writer, Cell::Count(count) => *count as i64)
        }
        ColumnWriter::BoolColumnWriter(writer) => write_as!(writer, Cell::Flag(flag) => *flag),
        ColumnWriter::ByteArrayColumnWriter(writer) => {
            write_as!(writer, Cell::Text(text) => ByteArray::from(&**text))
        }
        _ => unreachable!("the schema has no other type"),
    };
    Ok(())
}
