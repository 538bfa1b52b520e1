//! Format 3, which release 0.3.0 writes. It only added to format 2, so these structs read that too: each field that it
//! lacks is optional or has a default.
//!
//! The structs are frozen: their names are those in the files. Only their conversions follow the rest of the crate.

#[macro_use]
mod mirror;

mod bits;
mod forms;
mod item_data;
mod labels;
#[cfg(feature = "json")]
mod live;
#[cfg(feature = "json")]
mod marks;
mod predictor;
#[cfg(feature = "json")]
mod ranking;
mod result;
#[cfg(feature = "json")]
mod sets;
mod settings;
mod warning;

pub(super) use forms::Form;
pub(super) use labels::LabelsSection;
pub(super) use mirror::Mirror;
pub(super) use predictor::PredictorSection;
pub(super) use result::ResultSection;
#[cfg(feature = "json")]
pub(super) use {
    forms::Matrices,
    live::Project,
    marks::{MarksResult, MarksSection},
    predictor::Repeats,
    ranking::{ComparisonsSection, Scale, Standings},
    result::{Confusion, Scope, StopReason, Table},
    sets::{AnswersSection, SetResult},
    warning::{Warning, WarningKind},
};

use serde::{Deserialize, Serialize};

use crate::data::Id;
use crate::intern::Strings;
use crate::{Error, Fit, Names, Result};

/// A fit of classes: a predictor that stands alone, the labels, and the result.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sections<'a> {
    pub(super) predictor: PredictorSection<'a>,
    pub(super) labels: LabelsSection<'a>,
    pub(super) result: ResultSection<'a>,
}

impl<'a> Sections<'a> {
    pub fn new(fit: &'a Fit) -> Self {
        Self {
            predictor: PredictorSection::new(fit.predictor()),
            labels: LabelsSection::new(fit.data()),
            result: ResultSection::new(fit),
        }
    }

    pub fn restore(self) -> Result<Fit> {
        let catalog = self.predictor.catalog()?;
        let data = self.labels.restore(catalog)?;
        self.result.restore(self.predictor.restore_for(&data)?, &data)
    }
}

pub(super) fn contradiction() -> Error {
    Error::input("its parts contradict each other")
}

fn distinct<I: Id>(names: Strings) -> Result<Names<I>> {
    Names::distinct(names).ok_or_else(|| Error::input("it has a name twice"))
}
