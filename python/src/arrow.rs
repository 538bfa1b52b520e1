//! Arrow's arrays as the library's columns. A cell has the text that `name_of` gives its value in Python.
//!
//! Nothing is copied or converted until a cell is asked for, so a column that is not used costs next to nothing.

use std::fmt::Write;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, downcast_dictionary_array, downcast_integer_array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use crowdlabel::io::Column;

type Writer = Box<dyn Fn(usize, &mut String) + Send + Sync>;

pub fn column(chunks: &[ArrayRef]) -> Column {
    let writers = Vec::from_iter(chunks.iter().map(|chunk| writer(chunk)));
    let mut starts = vec![0];
    chunks.iter().for_each(|chunk| starts.push(starts[starts.len() - 1] + chunk.len()));
    Column::from_fn(starts[chunks.len()], move |row, text| {
        let chunk = starts.partition_point(|&start| start <= row) - 1;
        writers[chunk](row - starts[chunk], text);
    })
}

pub fn kind(own: &DataType) -> &'static str {
    match own {
        DataType::Dictionary(_, values) => kind(values),
        DataType::Boolean => "bool",
        _ if own.is_string() => "str",
        _ if own.is_integer() => "int",
        _ if own.is_floating() => "float",
        _ => "object",
    }
}

fn writer(array: &dyn Array) -> Writer {
    let write = value_writer(array);
    match array.logical_nulls().filter(|nulls| nulls.null_count() > 0) {
        None => write,
        Some(nulls) => Box::new(move |row, text| {
            if nulls.is_valid(row) {
                write(row, text);
            }
        }),
    }
}

fn value_writer(array: &dyn Array) -> Writer {
    macro_rules! each {
        ($array:expr, $write:expr) => {{
            let array = $array.clone();
            Box::new(move |row, text| $write(text, array.value(row)))
        }};
    }
    macro_rules! lists {
        ($array:expr, $write:ident) => {{
            let (offsets, write) = ($array.offsets().clone(), $write);
            Box::new(move |row, text| write(offsets[row] as usize..offsets[row + 1] as usize, text))
        }};
    }
    downcast_integer_array!(
        array => each!(array, |text: &mut String, n| text.push_str(itoa::Buffer::new().format(n))),
        DataType::Utf8 => each!(array.as_string::<i32>(), String::push_str),
        DataType::LargeUtf8 => each!(array.as_string::<i64>(), String::push_str),
        DataType::Utf8View => each!(array.as_string_view(), String::push_str),
        DataType::Boolean => each!(array.as_boolean(), boolean),
        DataType::Float16 => each!(array.as_primitive::<Float16Type>(), float),
        DataType::Float32 => each!(array.as_primitive::<Float32Type>(), float),
        DataType::Float64 => each!(array.as_primitive::<Float64Type>(), float),
        DataType::Binary => each!(array.as_binary::<i32>(), bytes),
        DataType::LargeBinary => each!(array.as_binary::<i64>(), bytes),
        DataType::BinaryView => each!(array.as_binary_view(), bytes),
        DataType::FixedSizeBinary(_) => each!(array.as_fixed_size_binary(), bytes),
        DataType::Dictionary(..) => downcast_dictionary_array!(
            array => {
                let (keys, write) = (array.keys().clone(), writer(array.values()));
                Box::new(move |row, text| write(keys.value(row) as usize, text))
            }
            _ => unreachable!("its type is a dictionary"),
        ),
        DataType::List(_) => {
            let write = list(array.as_list::<i32>().values());
            lists!(array.as_list::<i32>(), write)
        }
        DataType::LargeList(_) => {
            let write = list(array.as_list::<i64>().values());
            lists!(array.as_list::<i64>(), write)
        }
        DataType::FixedSizeList(_, n) => {
            let (write, n) = (list(array.as_fixed_size_list().values()), *n as usize);
            Box::new(move |row, text| write(row * n..(row + 1) * n, text))
        }
        DataType::Map(..) => {
            let (keys, values) = (writer(array.as_map().keys()), writer(array.as_map().values()));
            let write = move |entries: Range<usize>, text: &mut String| {
                object(entries.map(|at| (cell(&keys, at), cell(&values, at))), text)
            };
            lists!(array.as_map(), write)
        }
        DataType::Struct(fields) => {
            let writers = array.as_struct().columns().iter().map(|it| writer(it));
            let fields = Vec::from_iter(fields.iter().map(|it| it.name().clone()).zip(writers));
            Box::new(move |row, text| {
                object(fields.iter().map(|(name, write)| (name.clone(), cell(write, row))), text)
            })
        }
        _ => other(array.slice(0, array.len())),
    )
}

fn boolean(text: &mut String, flag: bool) {
    text.push_str(if flag { "True" } else { "False" });
}

fn float(text: &mut String, number: impl Into<f64>) {
    match number.into() + 0.0 {
        number if number.is_nan() => {}
        number if number.fract() == 0.0 && number.abs() < 1e15 => {
            text.push_str(itoa::Buffer::new().format(number as i64))
        }
        number if number.fract() == 0.0 => _ = write!(text, "{number:.0}"),
        number => _ = write!(text, "{number}"),
    }
}

fn bytes(text: &mut String, bytes: &[u8]) {
    match str::from_utf8(bytes) {
        Ok(own) => text.push_str(own),
        Err(_) => bytes.iter().for_each(|byte| _ = write!(text, "{byte:02x}")),
    }
}

/// Dates, times, decimals and whatever else Arrow can print.
fn other(array: ArrayRef) -> Writer {
    const OPTIONS: FormatOptions<'static> = FormatOptions::new()
        .with_time_format(Some("%H:%M:%S%.9f"))
        .with_timestamp_format(Some("%Y-%m-%d %H:%M:%S%.9f"))
        .with_timestamp_tz_format(Some("%Y-%m-%d %H:%M:%S%.9f%:z"));
    use DataType::{Time32, Time64, Timestamp};
    let is_time = matches!(array.data_type(), Time32(_) | Time64(_) | Timestamp(..));
    Box::new(move |row, text| {
        let start = text.len();
        match ArrayFormatter::try_new(&array, &OPTIONS) {
            Ok(formatter) => _ = formatter.value(row).write(text),
            Err(_) => _ = write!(text, "{}", array.data_type()),
        }
        // Python prints no fraction of a second, or six digits, or nine.
        if let Some(dot) = text[start..].find('.').map(|at| start + at).filter(|_| is_time) {
            match text.get(dot..dot + 10) {
                Some(".000000000") => text.replace_range(dot..dot + 10, ""),
                Some(it) if it.ends_with("000") => text.replace_range(dot + 7..dot + 10, ""),
                _ => {}
            }
        }
    })
}

fn cell(write: &Writer, row: usize) -> String {
    let mut text = String::new();
    write(row, &mut text);
    text
}

fn quoted(text: String) -> String {
    serde_json::Value::String(text).to_string()
}

fn list(values: &dyn Array) -> impl Fn(Range<usize>, &mut String) + Send + Sync + use<> {
    let write = writer(values);
    move |elements, text| {
        let elements = Vec::from_iter(elements.map(|at| quoted(cell(&write, at))));
        _ = write!(text, "[{}]", elements.join(", "));
    }
}

/// A struct has a null for each key that only other rows have.
fn object(entries: impl Iterator<Item = (String, String)>, text: &mut String) {
    let entries = entries.filter(|(_, value)| !value.is_empty());
    let entries = entries.map(|(key, value)| format!("{}: {}", quoted(key), quoted(value)));
    _ = write!(text, "{{{}}}", Vec::from_iter(entries).join(", "));
}
