//! The HTML report. This module gathers the numbers, and the templates lay them out.

mod charts;
mod findings;
mod pseudonyms;

use std::collections::BTreeSet;

use crate::agreement::{self, Agreement, Level};
use crate::audit::{Audit, Auditor, MIN_CHECKED};
use crate::numeric::parallel;
use crate::plan::{Forecast, Outlook, Verdict};
use crate::quality::{self, Advice, WorkerQuality};
use crate::{Error, Fit, Item, Monitor, Result};
use askama::Template;
use charts::{Bar, HeatMap};
use findings::Finding;

use super::claims::sentence;
use super::percent::Percent;
use super::{claims, tables};
use crate::text::grouped_count as count;

/// The page stays small and quick however large the data.
const MAX_WORKERS: usize = 2000;
const MAX_ITEMS: usize = 100;
const FORECAST_LABELS: [usize; 6] = [1, 3, 5, 7, 10, 15];

/// One HTML page on a fit's items, its workers and their agreement. It needs no network and no
/// other file.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Auto, output::Report, simulate::Simulation};
///
/// let (data, _) = Simulation::new().items(100).crowd()?.annotations()?;
/// let html = Report::new().title("Week 1").to_html(&Auto::new().fit(&data)?)?;
/// assert!(html.contains("<title>Week 1</title>"));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    title: String,
    confidence: f64,
    seed: u64,
    auditor: Auditor,
    pseudonyms: bool,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            title: "Labelling report".to_owned(),
            confidence: 0.9,
            seed: 0,
            auditor: Auditor::new(),
            pseudonyms: false,
        }
    }
}

impl Report {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The page's heading.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// An item with at least this confidence is settled. The default is 0.9.
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Seeds the forecast and the bootstrap. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How to audit a fit that has [checked items](crate::Annotations::with_checked).
    pub fn auditor(self, auditor: Auditor) -> Self {
        Self { auditor, ..self }
    }

    /// Calls the workers “Worker 1”, “Worker 2” and so on, in order of first appearance, and leaves out
    /// the warnings that could name one.
    pub fn pseudonyms(self, pseudonyms: bool) -> Self {
        Self { pseudonyms, ..self }
    }

    /// The page.
    ///
    /// # Errors
    /// If the confidence or a setting of the auditor is not between 0 and 1, or the fit has no labels.
    pub fn to_html(&self, fit: &Fit) -> Result<String> {
        self.to_html_monitored(fit, Monitor::default())
    }

    /// As [`to_html`](Self::to_html), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn to_html_monitored(&self, fit: &Fit, monitor: Monitor<'_>) -> Result<String> {
        let pages = vec![self.page(fit, &self.title, String::new(), monitor)?];
        rendered(&Shell { title: &self.title, questions: Vec::new(), pages })
    }

    /// One page with a section for each question.
    ///
    /// # Errors
    /// As [`to_html`](Self::to_html).
    pub fn questions_to_html(&self, fits: &[(String, Fit)]) -> Result<String> {
        self.questions_to_html_monitored(fits, Monitor::default())
    }

    /// As [`questions_to_html`](Self::questions_to_html), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn questions_to_html_monitored(
        &self,
        fits: &[(String, Fit)],
        monitor: Monitor<'_>,
    ) -> Result<String> {
        let pages = fits.iter().zip(1..).map(|((question, fit), number)| {
            self.page(fit, question, format!("-{number}"), monitor)
        });
        let questions = fits.iter().map(|(question, _)| question.as_str()).collect();
        rendered(&Shell { title: &self.title, questions, pages: pages.collect::<Result<_>>()? })
    }

    fn page(&self, fit: &Fit, title: &str, number: String, monitor: Monitor<'_>) -> Result<String> {
        if !(0.0..=1.0).contains(&self.confidence) {
            return Err(Error::setting(format!(
                "`confidence` must be between 0 and 1, not {}",
                self.confidence
            )));
        }
        fit.data().require_labels()?;
        let renamed = self.pseudonyms.then(|| pseudonyms::applied(fit));
        rendered(&Page {
            title,
            number,
            ..Page::new(renamed.as_ref().unwrap_or(fit), self, monitor)?
        })
    }
}

fn rendered(template: &impl Template) -> Result<String> {
    template.render().map_err(|error| error.into_io_error().into())
}

#[derive(Template)]
#[template(path = "report.html")]
struct Shell<'a> {
    title: &'a str,
    questions: Vec<&'a str>,
    pages: Vec<String>,
}

#[derive(Template)]
#[template(path = "question.html")]
struct Page<'a> {
    title: &'a str,
    /// What tells its ids from those of the other questions.
    number: String,
    fit: &'a Fit,
    threshold: f64,
    n_open: usize,
    /// The mean confidence, which is the accuracy to expect if it is calibrated.
    accuracy: f64,
    /// Those of most concern first.
    workers: Vec<WorkerQuality>,
    doubtful: Vec<Item<'a>>,
    agreement: Agreement,
    audit: Option<Audit>,
    advice: Advice,
    forecast: Vec<Outlook>,
    verdict: Option<Verdict>,
}

impl<'a> Page<'a> {
    fn new(fit: &'a Fit, report: &'a Report, monitor: Monitor<'_>) -> Result<Self> {
        let (data, threshold, seed) = (fit.data(), report.confidence, report.seed);
        let level = if data.is_ordinal() { Level::Ordinal } else { Level::Nominal };
        let (workers, (agreement, forecast)) = parallel::meanwhile(
            || {
                if data.is_anonymous() {
                    Ok(Vec::new())
                } else {
                    quality::workers_monitored(fit, monitor)
                }
            },
            || {
                (
                    agreement::measure_monitored(data, level, seed, monitor),
                    forecast(fit, seed, monitor),
                )
            },
        );
        let mut workers = workers?;
        tables::sort_by_concern(&mut workers);
        let mut doubtful = fit.items_to_review(threshold);
        let n_open = doubtful.len();
        doubtful.truncate(MAX_ITEMS);
        let advice = Advice::of(fit, &workers)?;
        let (forecast, verdict) = match forecast {
            Err(error) if error.kind() == crate::ErrorKind::Cancelled => return Err(error),
            forecast => forecast.ok().unzip(),
        };
        Ok(Self {
            title: &report.title,
            number: String::new(),
            audit: (data.n_representative() >= MIN_CHECKED)
                .then(|| report.auditor.audit(fit))
                .transpose()?,
            fit,
            threshold,
            n_open,
            accuracy: fit.mean_confidence(),
            workers,
            doubtful,
            agreement: agreement?,
            advice,
            forecast: forecast.unwrap_or_default(),
            verdict,
        })
    }

    fn findings(&self) -> Vec<Finding> {
        findings::of(self)
    }

    fn size(&self) -> String {
        super::size::of_classes(self.fit.data())
    }

    fn labels_per_item(&self) -> f64 {
        self.fit.data().n_labels() as f64 / self.fit.items().len() as f64
    }

    fn flagged(&self) -> &[WorkerQuality] {
        &self.workers[..self.workers.partition_point(|worker| !worker.flags().is_empty())]
    }

    fn shown_workers(&self) -> &[WorkerQuality] {
        &self.workers[..self.workers.len().min(MAX_WORKERS)]
    }

    fn name_of(&self, worker: &WorkerQuality) -> &str {
        &self.fit.data().workers()[worker.id()]
    }

    fn confusion_of(&self, worker: &WorkerQuality) -> String {
        let data = self.fit.data();
        let describe = |(class, label, n)| {
            format!("{} as {} ×{n}", &data.classes()[class], &data.label_names()[label])
        };
        worker.commonest_confusion().map(describe).unwrap_or_default()
    }

    fn dispute_of(&self, item: &Item<'_>) -> Option<&str> {
        self.fit.dispute(item.id().index()).map(|(_, class)| class)
    }

    fn votes_on(&self, item: &Item<'_>) -> Vec<(&str, usize)> {
        tables::votes(self.fit.data(), item.id())
    }

    fn class_shares(&self) -> Vec<Bar> {
        charts::class_shares(self.fit)
    }

    fn histogram(&self) -> Vec<Bar> {
        charts::histogram(self.fit, self.threshold)
    }

    fn forecast_bars(&self) -> Vec<Bar> {
        let bar = |outlook: &Outlook| {
            let (lower, upper) = outlook.range();
            Bar {
                name: count(outlook.labels_per_item() as usize, "label"),
                value: format!(
                    "{:.1} · {} to {}",
                    Percent(outlook.accuracy()),
                    Percent(lower),
                    Percent(upper)
                ),
                size: outlook.accuracy(),
                is_muted: false,
            }
        };
        self.forecast.iter().map(bar).collect()
    }

    fn heat_maps(&self) -> Vec<HeatMap<'_>> {
        charts::heat_maps(self.fit, &self.workers)
    }

    fn remarks(&self) -> Vec<String> {
        self.fit.notes().iter().map(|note| sentence(note)).collect()
    }
}

fn forecast(fit: &Fit, seed: u64, monitor: Monitor<'_>) -> Result<(Vec<Outlook>, Verdict)> {
    let forecast = Forecast::monitored(fit, seed, monitor)?;
    let verdict = forecast.verdict()?;
    let compared = verdict.outlooks().map(|outlook| outlook.labels_per_item() as usize);
    let counts = BTreeSet::from_iter(FORECAST_LABELS.into_iter().chain(compared));
    Ok((forecast.at(&Vec::from_iter(counts))?, verdict))
}

fn percent(share: f64) -> Percent {
    Percent(share)
}
