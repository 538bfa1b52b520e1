use super::prelude::*;

request! {
    /// Write one HTML page on the items, the workers and their agreement
    ///
    /// The page needs no network and no other file.
    pub struct Report {
        /// Write to this file, which is replaced only once the new one is complete
        output: Option<PathBuf> as "FILE",
        /// The page's heading [default: Labelling report]
        title: Option<String> as "TEXT",
        /// Call the workers "Worker 1" and so on, for a reader outside the team
        pseudonyms: bool,
        /// An item with at least this confidence is settled [default: 0.9]
        confidence: Option<f64> as "P",
        /// The probability that each claim from `checked` holds [default: 0.95]
        level: Option<f64> as "P",
        /// With `checked`, the share of wrong items that a threshold may accept [default: 0.05]
        max_error: Option<f64> as "P",
    }
    with {
        reading: Reading without [confidence, item_data, keep],
        fitting: Fitting,
    }
}

impl Perform for Report {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let report = output::Report::new()
            .auditor(super::audit::auditor(self.level, self.max_error)?)
            .with(self.title.as_ref(), output::Report::title)
            .confidence(super::settled_at(self.confidence)?)
            .seed(self.fitting.chosen_seed())
            .pseudonyms(self.pseudonyms);
        let file = job.outputs.open_main(self.output.as_deref())?;
        let file = file.map(|file| file.holding("a report", &["html", "htm"])).transpose()?;

        let (page, n_checked) = if self.reading.all_questions {
            let fits = self.fitting.fit_questions(&self.reading, job)?;
            (report.questions_to_html_monitored(&fits, job.monitor)?, 0)
        } else {
            let fitted = self.fitting.fit_project(&self.reading, None, &[Kind::Classes], job)?;
            let fit = fitted.classes()?;
            (report.to_html_monitored(fit, job.monitor)?, fit.data().n_checked())
        };
        if n_checked == 0 {
            job.unused(&["level", "max_error"], "on a fit without checked items");
        }
        if let Some(file) = file {
            job.listener.printing();
            file.write_text(&page)?;
        }
        Ok(Finding::Page(page))
    }
}
