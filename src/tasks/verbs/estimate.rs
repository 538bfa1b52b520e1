use super::prelude::*;

request! {
    /// Estimate each group's share of a class, or its mean rating, however wrong the judges are
    ///
    /// The intervals rest on the random sample in `checked`; without one, the figures are only the judges' view.
    /// rank is a group's place, and best_rank to worst_rank are the places that it may truly have, allowing for all
    /// the comparisons.
    pub struct Estimate {
        /// 0.9 gives 90% intervals [default: 0.95]
        level: Option<f64> as "P",
    }
    with {
        grouping: Grouping,
        reading: Reading without [keep],
        fitting: Fitting,
        output: Output,
    }
}

impl Perform for Estimate {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let estimator = self.grouping.estimator(self.level, job)?;
        let view = self.output.open_table(job)?;
        let reading = self.grouping.added_to(&self.reading);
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
