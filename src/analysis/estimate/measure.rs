//! What is averaged over a group's items.

use crate::data::spelling;
use crate::data::vocabulary::Matcher;
use crate::{Annotations, Error, Result, text};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    EachClass,
    Together(Vec<String>),
    Mean,
}

/// An item of a class counts as `least` + `span` × that class's outcome.
pub(super) struct Measure {
    pub name: String,
    /// From 0 to 1.
    pub outcomes: Vec<f64>,
    pub least: f64,
    pub span: f64,
}

impl Target {
    pub fn measures(&self, data: &Annotations) -> Result<Vec<Measure>> {
        let share = |classes: &[usize]| Measure {
            name: Vec::from_iter(classes.iter().map(|&class| data.classes().at(class))).join("|"),
            outcomes: (0..data.n_classes())
                .map(|class| f64::from(classes.contains(&class)))
                .collect(),
            least: 0.0,
            span: 1.0,
        };
        Ok(match self {
            Self::EachClass => (0..data.n_classes()).map(|class| share(&[class])).collect(),
            Self::Together(names) => vec![share(&find_classes(data, names)?)],
            Self::Mean => vec![mean(data)?],
        })
    }
}

fn find_classes(data: &Annotations, names: &[String]) -> Result<Vec<usize>> {
    let matcher = Matcher::new(data.classes().iter(), data.catalog.merge_spellings);
    let find = |name: &String| {
        matcher.find(name).map(|class| class as usize).ok_or_else(|| {
            let (name, classes) = (text::quote(name), text::list(data.classes().iter()));
            Error::setting(format!(
                "`positive` names {name}, which is not one of the classes ({classes})"
            ))
            .with_remedy("if no worker chose it, declare it with `classes`")
        })
    };
    let mut classes = names.iter().map(find).collect::<Result<Vec<_>>>()?;
    classes.sort_unstable();
    classes.dedup();
    if classes.is_empty() { Err(Error::setting("`positive` names no class")) } else { Ok(classes) }
}

fn mean(data: &Annotations) -> Result<Measure> {
    let value = |class| {
        spelling::number(class).ok_or_else(|| {
            Error::setting(format!(
                "`mean` needs classes that are numbers, and {} is none",
                text::quote(class)
            ))
            .with_remedy("if it is no rating, name it in `external`")
        })
    };
    let values = data.classes().iter().map(value).collect::<Result<Vec<_>>>()?;
    let least = values.iter().copied().fold(f64::MAX, f64::min);
    let span = values.iter().map(|value| value - least).fold(0.0, f64::max);
    let outcomes =
        values.iter().map(|value| if span > 0.0 { (value - least) / span } else { 0.0 }).collect();
    Ok(Measure { name: "mean".to_owned(), outcomes, least, span })
}
