//! What a kind of mark says of how it is read.

use crate::data::spelling;
use crate::io::settings::{Missing, Reader};
use crate::io::table::{InputTable, Json, Row};
use crate::io::terms::columns::LABEL;
use crate::io::terms::words;
use crate::marks::Mark;
use crate::{Error, Result, text};

/// The columns of a table that hold marks.
pub struct Layout<M> {
    pub columns: Vec<usize>,
    #[expect(clippy::type_complexity)]
    pub(super) read: Box<dyn Fn(&Row, &Missing) -> Result<Vec<M>>>,
}

/// Every kind of [`Mark`] is.
pub(crate) trait Readable: Mark {
    /// Whether each row is a whole answer, where otherwise a worker's rows for an item add up.
    const IS_WHOLE: bool = false;
    /// The columns that a plain table has, for messages.
    const EXPECTED: &'static str;

    /// `None` if the table has no columns for such marks.
    fn layout(reader: &Reader, table: &InputTable<'_>) -> Result<Option<Layout<Self>>>;

    /// The marks in one element of an export's list, if it is of this kind. `outer` is the object around it.
    fn from_json(value: &Json, outer: &Json) -> Result<Option<Vec<Self>>>;

    /// Corrects the offsets that a browser has counted, by the item's text and any that the export quotes.
    fn align(&mut self, _text: &str, _quoted: Option<&str>) {}

    /// The marks that BIO tags stand for, if this kind has such.
    fn from_tags(_: &[&str]) -> Option<Result<Vec<Self>>> {
        None
    }

    /// Checks a mark against the `first` whose units were plain, which it may become.
    fn check_unit(&self, _first: &mut Option<Self>) -> Result<()> {
        Ok(())
    }
}

/// The column for each part, by the names that it may have.
pub fn find_parts(table: &InputTable<'_>, parts: &[&str]) -> Option<Vec<usize>> {
    let keys = Vec::from_iter(
        table.header.iter().map(|name| words::key(name.rsplit('.').next().unwrap_or(name))),
    );
    let mut columns = Vec::new();
    for names in parts {
        let named = |name| {
            (0..keys.len())
                .find(|at| keys[*at] == name && !columns.contains(at) && !table.is_kept(*at))
        };
        columns.push(names.split(' ').find_map(named)?);
    }
    Some(columns)
}

impl<M: Mark> Layout<M> {
    /// A mark on each row, from the numbers in some columns and any label. A row with none of those has no mark.
    pub(super) fn of_places(
        reader: &Reader,
        table: &InputTable<'_>,
        places: Vec<usize>,
        new: impl Fn(&[f64], &str) -> Result<M> + 'static,
    ) -> Result<Self> {
        let label = match LABEL.find(&table.header, reader.label.as_deref(), &places)? {
            Some(label) if reader.label.is_some() || !is_number(&table.header[label]) => {
                Some(label)
            }
            _ => find_parts(table, &["class category type entity entitytype name tag truth"])
                .map(|found| found[0]),
        };
        let columns = Vec::from_iter(places.iter().copied().chain(label));
        let read = move |row: &Row, missing: &Missing| {
            let name = label.map(|column| row.cell(column));
            if places.iter().all(|&column| missing.has(row.cell(column))) {
                return match name.filter(|name| !missing.has(name)) {
                    Some(name) => Err(Error::input(format!(
                        "the label {} has no position",
                        text::quote(name)
                    ))
                    .at(row.place(places[0]))),
                    None => Ok(Vec::new()),
                };
            }
            let numbers = places.iter().map(|&column| {
                number(row.cell(column)).map_err(|error| error.at(row.place(column)))
            });
            let numbers = numbers.collect::<Result<Vec<_>>>()?;
            let name = label.map_or(Ok(M::NOUN), |column| row.name(column, "label"))?;
            Ok(vec![new(&numbers, name).map_err(|error| error.at(row.place(places[0])))?])
        };
        Ok(Self { columns, read: Box::new(read) })
    }
}

/// A detector's score is no label.
fn is_number(column: &str) -> bool {
    words::key(column) == "score"
}

pub fn number(cell: &str) -> Result<f64> {
    spelling::number(cell).ok_or_else(|| match cell {
        "" => Error::input("a position is missing"),
        _ => Error::input(format!("the position {} is not a number", text::quote(cell))),
    })
}

/// The labels of an export's span or box, or else `usual`.
pub fn labels(value: &Json, keys: &[&str], usual: &str) -> Vec<String> {
    match value.first_of(keys) {
        Json::Scalar(label) => vec![label.clone()],
        Json::List(labels) if !labels.is_empty() => {
            labels.iter().map(|label| label.text().into_owned()).collect()
        }
        _ => vec![usual.to_owned()],
    }
}
