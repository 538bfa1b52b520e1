use super::prelude::*;

request! {
    /// Write one HTML page on the result, its items and its workers
    ///
    /// It serves every kind of answer, and saved rankings. With `by`, it opens with the rates that the command
    /// estimate gives. The page needs no network and no other file.
    pub struct Report {
        /// Write to this file, which is replaced only once the new one is complete
        output: Option<PathBuf> as "FILE",
        /// Also write each of its pictures into this directory, as SVG
        pictures: Option<PathBuf> as "DIRECTORY",
        /// The file has comparisons, as for rank, which is usually recognised
        comparisons: bool,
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
        grouping: Grouping,
        reading: Reading without [confidence],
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

        job.shows_items = true;
        let page = if self.reading.all_questions {
            job.refuse(&job.given_in("Grouping", &[]), "`all_questions`")?;
            job.unused(&["level", "max_error", "comparisons"], "with `all_questions`");
            report.page(&self.fitting.fit_questions(&self.reading, job)?[..], job.monitor)?
        } else {
            self.of_one_fit(report, job)?
        };
        if let Some(directory) = &self.pictures {
            std::fs::create_dir_all(directory).map_err(|it| Error::from(it).in_file(directory))?;
            for picture in page.pictures() {
                let file =
                    job.outputs.open(Some(&directory.join(format!("{}.svg", picture.name()))))?;
                file.into_iter().try_for_each(|file| file.write_text(picture.svg()))?;
            }
        }
        if let Some(file) = file {
            job.listener.printing();
            file.write_text(page.html())?;
        }
        Ok(Finding::Page(page))
    }
}

impl Report {
    fn of_one_fit(&self, mut report: output::Report, job: &mut Job<'_>) -> Result<output::Page> {
        let estimator = self.grouping.estimator(self.level, job)?;
        let fitted = self.fitting.fit_any_kind(
            &self.grouping.added_to(&self.reading),
            self.comparisons,
            job,
        )?;
        if let Ok(fit) = fitted.classes() {
            if fit.data().n_checked() == 0 {
                job.unused(&["level", "max_error", "cluster"], "on a fit without checked items");
            }
            if !job.given_in("Grouping", &[]).is_empty() {
                let estimates = estimator.estimate_monitored(fit, job.monitor)?;
                job.warn_of(estimates.warnings());
                report = report.rates(estimates);
            }
        } else {
            job.refuse(&job.given_in("Grouping", &[]), fitted.kind().noun())?;
            job.unused(&["level", "max_error", "seed"], &format!("on {}", fitted.kind().noun()));
        }
        if let Fitted::Ranking(_) = fitted {
            job.unused(&["confidence"], "on a ranking");
            if self.reading.is_from_files() {
                job.note("for a control, clusters or the Elo scale, save a ranking with the command rank, and give it as `fit`");
            }
        }
        fitted.page(&report, job.monitor)
    }
}
