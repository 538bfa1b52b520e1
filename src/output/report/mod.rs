//! The HTML report. A file for each kind of result says what its page shows, and the templates lay that out.

mod class_findings;
mod class_pictures;
mod classes;
mod layout;
mod mark_examples;
mod marks;
mod pseudonyms;
mod ranking;
mod rates;
mod sets;

use std::collections::BTreeMap;

use askama::Template;
use layout::{Document, Finding, Part};

use super::pictures::Picture;
use crate::audit::Auditor;
use crate::estimate::Estimates;
use crate::marks::{Mark, MarkFit};
use crate::multilabel::SetFit;
use crate::ranking::Ranking;
use crate::{Error, Fit, Monitor, Result, Warning};

/// One HTML page on a result of any kind, with its items and its workers. It needs no network and no other file.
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
    rates: Option<Estimates>,
}

/// A finished report.
///
/// ```
/// use crowdlabel::{Comparisons, Monitor, Winner, output::Report, ranking::Ranker};
///
/// let mut data = Comparisons::new();
/// data.push("ann", "tea", "coffee", Winner::Left)?;
/// let page = Report::new().page(&Ranker::new().rank(&data)?, Monitor::default())?;
/// assert_eq!(page.pictures()[0].name(), "leaderboard");
/// assert!(page.html().contains(page.pictures()[0].svg()));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Page {
    html: String,
    pictures: Vec<Picture>,
}

impl Page {
    /// The whole document.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// Its pictures, from the top.
    pub fn pictures(&self) -> &[Picture] {
        &self.pictures
    }
}

/// What a [`Report`] can describe: a [`Fit`], a [`SetFit`], a [`Ranking`], a [`MarkFit`], or a slice of questions with their fits.
#[expect(private_bounds, reason = "no other type can be one")]
pub trait Subject: Described {}

impl<T: Described + ?Sized> Subject for T {}

trait Described {
    fn parts(&self, report: &Report, monitor: Monitor<'_>) -> Result<Vec<Part>>;
}

impl Described for Fit {
    fn parts(&self, report: &Report, monitor: Monitor<'_>) -> Result<Vec<Part>> {
        Ok(vec![classes::part(self, report, monitor)?])
    }
}

impl Described for [(String, Fit)] {
    fn parts(&self, report: &Report, monitor: Monitor<'_>) -> Result<Vec<Part>> {
        let part = |(question, fit): &(String, Fit)| {
            Ok(Part { question: Some(question.clone()), ..classes::part(fit, report, monitor)? })
        };
        self.iter().map(part).collect()
    }
}

impl Described for SetFit {
    fn parts(&self, report: &Report, _: Monitor<'_>) -> Result<Vec<Part>> {
        Ok(vec![sets::part(self, report)])
    }
}

impl Described for Ranking {
    fn parts(&self, report: &Report, _: Monitor<'_>) -> Result<Vec<Part>> {
        Ok(vec![ranking::part(self, report)])
    }
}

impl<M: Mark> Described for MarkFit<M> {
    fn parts(&self, report: &Report, _: Monitor<'_>) -> Result<Vec<Part>> {
        Ok(vec![marks::part(self, report)])
    }
}

impl Default for Report {
    fn default() -> Self {
        Self {
            title: "Labelling report".to_owned(),
            confidence: 0.9,
            seed: 0,
            auditor: Auditor::new(),
            pseudonyms: false,
            rates: None,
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

    /// Opens the page with these rates by group.
    pub fn rates(self, estimates: Estimates) -> Self {
        Self { rates: Some(estimates), ..self }
    }

    /// The page on a result of any kind, with its pictures.
    ///
    /// # Errors
    /// If the confidence or a setting of the auditor is not between 0 and 1, a fit has no labels, or the monitor cancels.
    pub fn page(&self, subject: &(impl Subject + ?Sized), monitor: Monitor<'_>) -> Result<Page> {
        if !(0.0..=1.0).contains(&self.confidence) {
            return Err(Error::setting(format!(
                "`confidence` must be between 0 and 1, not {}",
                self.confidence
            )));
        }
        let mut parts = subject.parts(self, monitor)?;
        if let (Some(estimates), Some(first)) = (&self.rates, parts.first_mut()) {
            first.sections.insert(0, rates::section(estimates));
            first.findings.extend(estimates.warnings().iter().map(Finding::of_warning));
        }
        let mut pictures = Vec::new();
        let mut n_named = BTreeMap::<String, usize>::new();
        let n_parts = parts.len();
        for part in &mut parts {
            part.sections.retain(|section| !section.is_empty());
            part.sections.iter_mut().for_each(|section| section.share_with(n_parts));
            for picture in part.sections.iter_mut().flat_map(|section| &mut section.pictures) {
                let n = n_named.entry(picture.name.clone()).or_default();
                *n += 1;
                if *n > 1 {
                    picture.name += &format!("-{n}");
                }
                pictures.push(picture.clone());
            }
        }
        let html = Document { title: &self.title, parts: &parts }
            .render()
            .map_err(askama::Error::into_io_error)?;
        Ok(Page { html, pictures })
    }

    /// The HTML of a fit's [page](Self::page).
    ///
    /// # Errors
    /// As [`page`](Self::page).
    pub fn to_html(&self, fit: &Fit) -> Result<String> {
        Ok(self.page(fit, Monitor::default())?.html)
    }

    /// The HTML of one page with a part for each question.
    ///
    /// # Errors
    /// As [`page`](Self::page).
    pub fn questions_to_html(&self, fits: &[(String, Fit)]) -> Result<String> {
        Ok(self.page(fits, Monitor::default())?.html)
    }

    fn worker_name(&self, position: usize, name: &str) -> String {
        if self.pseudonyms { pseudonyms::of(position) } else { name.to_owned() }
    }

    fn findings_of(&self, warnings: &[Warning]) -> Vec<Finding> {
        let shown =
            if self.pseudonyms { pseudonyms::nameless(warnings) } else { warnings.to_vec() };
        shown.iter().map(Finding::of_warning).collect()
    }
}
