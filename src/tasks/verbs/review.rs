use super::prelude::*;

request! {
    /// List the items that are not settled, most doubtful first, with their votes
    ///
    /// With `probabilities`, the items on which the classifier and the workers confidently differ come first.
    pub struct Review {
        /// An item with at least this confidence is settled [default: 0.9]
        confidence: Option<f64> as "P",
        /// List at most this many items
        limit: Option<usize> as "N",
    }
    with {
        reading: Reading without [confidence],
        fitting: Fitting,
        output: Output,
    }
}

impl Perform for Review {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let confidence = super::settled_at(self.confidence)?;
        let view = self.output.open_text(job)?;
        let fitted = self.fitting.fit_project(
            &self.reading,
            None,
            &Kind::and_marks(&[Kind::Classes]),
            job,
        )?;
        if let Fitted::Marks(fit) = &fitted {
            self.fitting.check_seed(None, job);
            return view.show(fit.review(confidence, self.limit.unwrap_or(usize::MAX), job), job);
        }
        let fit = fitted.into_classes()?;
        self.fitting.check_seed(Some(&fit), job);

        let doubtful = fit.items_to_review(confidence);
        job.note(format!(
            "{:.1}% of the items are settled at {confidence}, which leaves {} to review",
            100.0 * fit.settled_share(confidence),
            count(doubtful.len(), "item")
        ));
        let listed = doubtful.iter().take(self.limit.unwrap_or(usize::MAX)).map(|item| item.id());
        let listed = Vec::from_iter(listed);
        let finding = Finding::shown((fit, listed), |(fit, listed)| {
            output::review_of(fit, listed.clone()).into()
        });
        view.show(finding, job)
    }
}
