//! Which rates to estimate.

use super::{Reading, trimmed};
use crate::Result;
use crate::error::open_share;
use crate::estimate::Estimator;
use crate::tasks::job::Job;
use crate::tasks::request::{Given, request};

request! {
    /// The groups of items, and what is estimated for each.
    pub struct Grouping {
        /// The columns about the items that name their group, such as system
        by: Vec<String> as "A,B",
        /// Give the share of these classes together [default: that of each class]
        positive: Vec<String> as "X,Y",
        /// Give the mean of classes that are numbers
        mean: bool,
        /// Give each other group's difference from this one
        against: Option<String> as "GROUP",
        /// A column of what items share, such as a prompt: they are paired, and the claims are about new ones
        cluster: Option<String> as "COLUMN",
    }
}

impl Grouping {
    pub(in crate::tasks) fn estimator(
        &self,
        level: Option<f64>,
        job: &Job<'_>,
    ) -> Result<Estimator> {
        job.exclude("mean", &["positive"])?;
        job.require("by", &["against"])?;
        let level = level.map(|level| open_share("level", level)).transpose()?;
        Ok((if self.mean { Estimator::new().mean() } else { Estimator::new() })
            .by(trimmed(&self.by))
            .with_list(trimmed(&self.positive), Estimator::positive)
            .with(self.against.as_deref().map(str::trim), Estimator::against)
            .with(self.cluster.as_deref().map(str::trim), Estimator::cluster)
            .with(level, Estimator::level))
    }

    /// Reads the columns that it needs too.
    pub(in crate::tasks) fn added_to(&self, reading: &Reading) -> Reading {
        reading.keeping(self.by.iter().chain(&self.cluster))
    }
}
