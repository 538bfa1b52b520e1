use super::prelude::*;

request! {
    /// Write the votes as they were read: item, worker and label
    ///
    /// Use it to check how a file is understood. The worker is empty where it is not known.
    pub struct Convert {}
    with {
        reading: Reading,
        output: Output without [json],
    }
}

impl Perform for Convert {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let view = self.output.open_table(job)?;
        let answers = self.reading.read_project(
            &Kind::and_marks(&[Kind::Classes, Kind::Sets]),
            false,
            job,
        )?;
        // The outcome's answers hold all this, but a table of votes cannot.
        if view.is_written() {
            job.unused(&["ordinal", "checked", "probabilities"], "on the votes that are written");
            if let Answers::Classes(data) = &answers
                && data.n_gold() > 0
            {
                let problem =
                    format!("the gold of {} is not written", count(data.n_gold(), "item"));
                job.warn(WarningKind::UnusedInput, problem);
            }
        }
        view.show(Finding::Answers(answers), job)
    }
}
