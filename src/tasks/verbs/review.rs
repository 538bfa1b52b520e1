use super::prelude::*;
use crate::Doubt;
use crate::text::grouped;

request! {
    /// List the most doubtful items, as a sheet for a reviewer to fill in
    ///
    /// The column doubt says whether an item is probably mislabelled, is ambiguous, or has few labels. Put your classes
    /// in the column truth, and give the sheet to aggregate as `gold`. With `probabilities`, the items on which the
    /// classifier and the workers confidently differ come first. A list of spans or boxes is only for reading.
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
        self.output.protect_answers()?;
        let view = self.output.open_text(job)?;
        let fitted = self.fitting.fit_for_reviewer(
            &self.reading,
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
        let n_mislabelled =
            doubtful.iter().filter(|item| item.doubt() == Doubt::Mislabelled).count();
        job.note(format!(
            "{} of {} have a confidence below {confidence}; {} of them are probably mislabelled",
            grouped(doubtful.len()),
            count(fit.items().len(), "item"),
            grouped(n_mislabelled)
        ));
        if view.is_table() {
            let has_text = fit.data().item_data().kept_columns().next().is_some();
            let hint = if has_text {
                ""
            } else {
                "; to show the items themselves, give `keep` or `item_data`"
            };
            job.note(format!("fill in the column truth where you are sure, and give the file to aggregate as `gold`{hint}"));
        }
        let listed = doubtful.iter().take(self.limit.unwrap_or(usize::MAX)).map(|item| item.id());
        let listed = Vec::from_iter(listed);
        let finding = Finding::shown((fit, listed), |(fit, listed)| {
            output::review_of(fit, listed.clone()).into()
        });
        view.show(finding, job)
    }
}
