//! Tables of spans or boxes, whose labels are not those of whole items.

use super::clues::Clues;
use crate::Error;
use crate::data::spelling;
use crate::io::terms::{places, words};

/// For each kind, the names that its columns may have.
const KINDS: [(&str, &[&str]); 5] = [
    ("boxes", &places::CORNERS),
    ("boxes", &places::CORNER_AND_SIZE),
    ("boxes", &places::CENTER_AND_SIZE),
    ("spans", &places::SPAN),
    ("regions", &["bbox bboxes box boxes spans entities"]),
];
/// Larger numbers are times of day, in seconds since 1970.
const LARGEST: f64 = 1e8;

pub struct Regions {
    kind: &'static str,
    pub columns: Vec<usize>,
}

impl Regions {
    pub fn find(clues: Clues<'_>) -> Option<Self> {
        let is_position = |cell: &str| {
            cell.starts_with('[') || spelling::number(cell).is_some_and(|number| number < LARGEST)
        };
        let keys = Vec::from_iter(
            clues.header().iter().map(|name| words::key(name.rsplit('.').next().unwrap_or(name))),
        );
        KINDS.iter().find_map(|&(kind, parts)| {
            let mut columns = Vec::new();
            for names in parts {
                let is_named = |at: &usize| names.split(' ').any(|name| name == keys[*at]);
                let column = clues.columns().filter(|at| !columns.contains(at)).find(is_named)?;
                clues.cells(column).next().filter(|_| clues.cells(column).all(is_position))?;
                columns.push(column);
            }
            Some(Self { kind, columns })
        })
    }

    pub fn error(&self, clues: Clues<'_>) -> Error {
        let (names, kind) = (clues.names(&self.columns), self.kind);
        let option = if kind == "regions" { "spans or boxes" } else { kind };
        Error::input(format!("the columns {names} mark {kind}, and not whole items")).with_remedy(format!(
            "use `answers` {option}; or if the workers were all given the same {kind} to label, add those columns to `item`"
        ))
    }
}
