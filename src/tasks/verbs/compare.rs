use super::prelude::*;
use crate::compare::ModelComparison;
use crate::output::Presentation;

request! {
    /// Fit several models, and show them side by side
    ///
    /// held_out is the mean log-probability of a fifth of the labels under a fit to the rest; higher
    /// is better. It shows which model explains the labels, which is not always the most accurate.
    pub struct Compare {
        /// The models [default: all that apply]
        models: Vec<String> as "A,B" in crate::models::names(),
        /// True classes to score the models against; they do not steer the fits
        truth: Option<Input> as "FILE",
        /// Seeds the held-out labels, and the models that start at random [default: 0]
        seed: Option<u64> as "N",
    }
    with {
        reading: Reading without [item_data, keep],
        output: Output,
    }
}

impl Perform for Compare {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let view = self.output.open_text(job)?;
        let answers = self.reading.read_project(&[Kind::Classes], false, job)?;
        let read = |truth: &Input| self.reading.reader_of(&answers).read_truth(truth.source(job)?);
        let truth = self.truth.as_ref().map(read).transpose()?;
        let comparison = ModelComparison::run(
            answers.classes()?,
            &trimmed(&self.models),
            truth.as_ref(),
            self.seed.unwrap_or(0),
            job.monitor,
        )?;
        job.warn_of(comparison.warnings());
        if !comparison.left_out().is_empty() {
            let models = comparison.left_out().join(", ");
            job.note(format!("left out the models that do not apply or are too large: {models}"));
        }
        view.show(Finding::shown(comparison, |found| Presentation::comparison(found)), job)
    }
}
