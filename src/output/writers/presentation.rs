//! Results that people read, and that have more to say than one table.

use serde::Serialize;
use serde_json::{Value, json};

use super::audit;
use super::text::{aligned, listed};
use crate::Annotations;
use crate::agreement::Agreement;
use crate::audit::{Audit, Subset};
use crate::compare::ModelComparison;
use crate::metrics::Scores;
use crate::output::{self, Cell, Records};

/// Text shows every pair of workers only if there are this few.
const FEW_PAIRS: usize = 15;
/// A larger confusion table fits no terminal.
const MAX_TEXT_CLASSES: usize = 20;
const MAX_JSON_CLASSES: usize = 1000;
/// Only a program reads more pairs, and indenting them takes time.
const MAX_INDENTED_PAIRS: usize = 1000;

/// A result as a table for programs, as aligned text, or as JSON.
#[expect(missing_debug_implementations, reason = "only a sealed trait names it")]
pub struct Presentation<'a> {
    table: Records<'a>,
    extra: Extra<'a>,
}

/// What the text and the JSON have beyond the table.
enum Extra<'a> {
    Nothing,
    Measures,
    Pairs(&'a Annotations, &'a Agreement),
    Scores { scores: &'a Scores, has_probabilities: bool, audit: Option<&'a Audit> },
    Audit(&'a Audit, Option<&'a Subset>),
    SameClass(&'a ModelComparison),
}

impl<'a> From<Records<'a>> for Presentation<'a> {
    fn from(table: Records<'a>) -> Self {
        Self { table, extra: Extra::Nothing }
    }
}

impl<'a> Presentation<'a> {
    /// [Agreement](output::agreement), with the pairs of workers unless they are
    /// [many](Agreement::has_many_pairs).
    pub fn agreement(data: &'a Annotations, found: &'a Agreement) -> Self {
        Self { table: output::agreement(found), extra: Extra::Pairs(data, found) }
    }

    /// [Scores](output::scores), with the table of true against found classes, a reliability plot, and
    /// what an audit makes of the items that have no truth.
    pub fn scores(scores: &'a Scores, has_probabilities: bool, audit: Option<&'a Audit>) -> Self {
        Self {
            table: output::scores(scores, has_probabilities),
            extra: Extra::Scores { scores, has_probabilities, audit },
        }
    }

    /// An [audit](output::audit) in plain words, with a reliability plot.
    pub fn audit(audit: &'a Audit, subset: Option<&'a Subset>) -> Self {
        Self { table: output::audit(audit, subset), extra: Extra::Audit(audit, subset) }
    }

    /// A [comparison](output::comparison), with how often each pair of models agree.
    pub fn comparison(comparison: &'a ModelComparison) -> Self {
        Self { table: output::comparison(comparison), extra: Extra::SameClass(comparison) }
    }

    /// A table of one row, which is shown as a line or a key for each value.
    pub fn measures(table: Records<'a>) -> Self {
        Self { table, extra: Extra::Measures }
    }

    /// The main table.
    pub fn into_table(self) -> Records<'a> {
        self.table
    }

    /// Text for a terminal, in which no name can move the cursor.
    pub fn to_text(&self) -> String {
        let (main, more) = match &self.extra {
            Extra::Nothing => (aligned(&self.table), None),
            Extra::Measures => (listed(&self.table.first_row()), None),
            Extra::Pairs(data, found) => {
                let mut measures = self.table.first_row();
                // Each interval follows its statistic.
                let names: Vec<&str> = measures.iter().map(|&(name, _)| name).collect();
                measures
                    .sort_by_key(|(name, _)| names.iter().position(|stem| name.starts_with(stem)));
                if let Some(reason) = found.why_undefined() {
                    measures.retain(|&(name, _)| name != "why_undefined");
                    for (_, cell) in measures.iter_mut().filter(|(name, _)| *name == "alpha") {
                        *cell = format!("undefined: {reason}").into();
                    }
                }
                let pairs = found.listed_pairs(data, FEW_PAIRS).filter(|pairs| !pairs.is_empty());
                (listed(&measures), pairs.map(|pairs| aligned(&output::pairs(data, &pairs))))
            }
            Extra::Scores { scores, has_probabilities, audit } => {
                let is_small = scores.classes().len() <= MAX_TEXT_CLASSES;
                let more = [
                    is_small.then(|| aligned(&confusion(scores))),
                    has_probabilities.then(|| audit::plot(scores.reliability())),
                    audit.map(audit::claims_text),
                ];
                let more =
                    more.into_iter().flatten().reduce(|above, below| format!("{above}\n{below}"));
                (listed(&self.table.first_row()), more)
            }
            Extra::Audit(found, subset) => (audit::text(found, *subset), None),
            Extra::SameClass(comparison) => {
                (aligned(&self.table), Some(aligned(&same_class(comparison))))
            }
        };
        more.into_iter().fold(main, |main, more| format!("{main}\n{more}"))
    }

    /// Indented JSON.
    pub fn to_json(&self) -> String {
        let mut rows = json!(self.table);
        let json = match &self.extra {
            Extra::Nothing => rows,
            Extra::Measures => rows[0].take(),
            Extra::Pairs(data, found) => {
                let pairs = found.listed_pairs(data, usize::MAX);
                let pairs = pairs.as_ref().map(|pairs| output::pairs(data, pairs));
                return WithPairs { measures: &rows[0], pairs }.to_json();
            }
            Extra::Audit(found, subset) => audit::json(found, *subset),
            Extra::Scores { scores, has_probabilities, audit } => {
                let classes = 0..scores.classes().len();
                let row = |truth| {
                    classes.clone().map(|found| scores.count(truth, found)).collect::<Value>()
                };
                let counts = (classes.len() <= MAX_JSON_CLASSES)
                    .then(|| classes.clone().map(row).collect::<Value>());
                rows[0]["classes"] = json!(scores.classes());
                rows[0]["confusion"] = json!(counts);
                rows[0]["reliability"] =
                    has_probabilities.then(|| audit::bins(scores.reliability())).into();
                rows[0]["audit"] = audit.map(audit::claims_json).into();
                rows[0].take()
            }
            Extra::SameClass(comparison) => {
                json!({"models": rows, "agreement": comparison.same_class})
            }
        };
        format!("{json:#}\n")
    }
}

/// A tree of values for a million pairs would take most of the time, so they are serialised row by row.
#[derive(Serialize)]
struct WithPairs<'a> {
    #[serde(flatten)]
    measures: &'a Value,
    pairs: Option<Records<'a>>,
}

impl WithPairs<'_> {
    fn to_json(&self) -> String {
        let n_pairs = self.pairs.as_ref().map_or(0, Records::n_rows);
        let json = if n_pairs <= MAX_INDENTED_PAIRS {
            serde_json::to_string_pretty(self)
        } else {
            serde_json::to_string(self)
        };
        json.expect("the keys are text") + "\n"
    }
}

fn confusion(scores: &Scores) -> Records<'_> {
    let classes = scores.classes();
    let columns = std::iter::once("truth \\ result").chain(classes.iter().map(String::as_str));
    // Ties share an item out, so a count need not be whole.
    let cell = |count: f64| match (count - count.round()).abs() < 1e-9 {
        true => Cell::Count(count.round() as u64),
        false => count.into(),
    };
    Records::new(columns, classes.len(), move |truth, row| {
        row.push(classes[truth].as_str().into());
        row.extend((0..classes.len()).map(|found| cell(scores.count(truth, found))));
    })
}

fn same_class(ModelComparison { entries, same_class, .. }: &ModelComparison) -> Records<'_> {
    let numbers = (1..=entries.len()).map(|number| number.to_string());
    let columns = std::iter::once("same class, %".to_owned()).chain(numbers);
    Records::new(columns, entries.len(), |index, row| {
        row.push(format!("{:>2} {}", index + 1, entries[index].fit.model()).into());
        row.extend(
            same_class[index].iter().map(|share| Cell::Count((100.0 * share).round() as u64)),
        );
    })
}
