use super::prelude::*;
use crate::error::open_share;
use crate::estimate::Estimator;

request! {
    /// Estimate each group's share of a class, or its mean rating, however wrong the judges are
    ///
    /// The intervals rest on the random sample in `checked`; without one, the figures are only the judges' view.
    /// rank is a group's place, and best_rank to worst_rank are the places that it may truly have, allowing for all
    /// the comparisons.
    pub struct Estimate {
        /// The columns about the items that name their group, such as system
        by: Vec<String> as "A,B",
        /// Give the share of these classes together [default: that of each class]
        positive: Vec<String> as "X,Y",
        /// Give the mean of classes that are numbers
        mean: bool,
        /// Give each other group less this one
        against: Option<String> as "GROUP",
        /// A column of what items share, such as a prompt: they are paired, and the claims are about new ones
        cluster: Option<String> as "COLUMN",
        /// The probability that each interval holds [default: 0.95]
        level: Option<f64> as "P",
    }
    with {
        reading: Reading without [keep],
        fitting: Fitting,
        output: Output,
    }
}

impl Perform for Estimate {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.exclude("mean", &["positive"])?;
        job.require("by", &["against"])?;
        let level = self.level.map(|level| open_share("level", level)).transpose()?;
        let estimator = (if self.mean { Estimator::new().mean() } else { Estimator::new() })
            .by(trimmed(&self.by))
            .with_list(trimmed(&self.positive), Estimator::positive)
            .with(self.against.as_deref().map(str::trim), Estimator::against)
            .with(self.cluster.as_deref().map(str::trim), Estimator::cluster)
            .with(level, Estimator::level);

        let view = self.output.open_table(job)?;
        let reading = self.reading.keeping(self.by.iter().chain(&self.cluster));
        let fit =
            self.fitting.fit_project(&reading, None, &[Kind::Classes], job)?.into_classes()?;
        self.fitting.check_seed(Some(&fit), job);
        let estimates = estimator.estimate_monitored(&fit, job.monitor)?;
        job.warn_of(estimates.warnings());
        if fit.data().n_checked() == 0 {
            job.unused(&["cluster", "level"], "without `checked`");
        }
        view.show(Finding::shown(estimates, |it| output::estimates(it).into()), job)
    }
}
