//! The report on a fit of one class for each item.

use std::collections::BTreeSet;

use super::layout::{Cell, MAX_ITEMS, MAX_ROWS, Part, Section, short_name};
use super::{Report, class_findings, class_pictures, pseudonyms};
use crate::agreement::{self, Agreement, Level};
use crate::audit::{Audit, MIN_CHECKED};
use crate::numeric::parallel;
use crate::output::claims::{self, sentence};
use crate::output::percent::Percent;
use crate::output::pictures::reliability;
use crate::output::{size, tables};
use crate::plan::{Forecast, Outlook, Verdict};
use crate::quality::{self, Advice, WorkerQuality};
use crate::text::grouped_count as count;
use crate::{ErrorKind, Fit, Item, Monitor, Result};

const FORECAST_LABELS: [usize; 6] = [1, 3, 5, 7, 10, 15];

pub(super) fn part(fit: &Fit, report: &Report, monitor: Monitor<'_>) -> Result<Part> {
    fit.data().require_labels()?;
    let renamed = report.pseudonyms.then(|| pseudonyms::applied(fit));
    Ok(Analysis::new(renamed.as_ref().unwrap_or(fit), report, monitor)?.part())
}

/// All that is worked out for the page.
pub(super) struct Analysis<'a> {
    pub fit: &'a Fit,
    pub threshold: f64,
    /// Those of most concern first.
    pub workers: Vec<WorkerQuality>,
    pub doubtful: Vec<Item<'a>>,
    pub agreement: Agreement,
    pub audit: Option<Audit>,
    pub advice: Advice,
    forecast: Vec<Outlook>,
    pub verdict: Option<Verdict>,
}

impl<'a> Analysis<'a> {
    fn new(fit: &'a Fit, report: &Report, monitor: Monitor<'_>) -> Result<Self> {
        let data = fit.data();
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
                    agreement::measure_monitored(data, level, report.seed, monitor),
                    forecast(fit, report.seed, monitor),
                )
            },
        );
        let mut workers = workers?;
        tables::sort_by_concern(&mut workers);
        let (forecast, verdict) = match forecast {
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            forecast => forecast.ok().unzip(),
        };
        Ok(Self {
            fit,
            threshold: report.confidence,
            advice: Advice::of(fit, &workers)?,
            workers,
            doubtful: fit.items_to_review(report.confidence),
            agreement: agreement?,
            audit: (data.n_representative() >= MIN_CHECKED)
                .then(|| report.auditor.audit(fit))
                .transpose()?,
            forecast: forecast.unwrap_or_default(),
            verdict,
        })
    }

    pub fn flagged(&self) -> &[WorkerQuality] {
        &self.workers[..self.workers.partition_point(|worker| !worker.flags().is_empty())]
    }

    pub fn dispute_of(&self, item: &Item<'_>) -> Option<&str> {
        self.fit.dispute(item.id().index()).map(|(_, class)| class)
    }

    fn part(&self) -> Part {
        let fit = self.fit;
        let mut sections = self.proof();
        sections.extend([
            Section::new("classes", "Classes", "").beside_another(class_pictures::class_sizes(fit)),
            confidence(fit.items().map(|item| item.confidence()), self.threshold),
            self.confusion(),
            self.worker_table(),
            self.review(),
            self.agreement_table(),
        ]);
        if !self.forecast.is_empty() {
            let introduction = "The accuracy to expect from workers like these. Each line is the range in which it may lie.";
            sections.push(
                Section::new("forecast", "What more labels would buy", introduction)
                    .beside_another(class_pictures::forecast(&self.forecast)),
            );
        }
        Part {
            question: None,
            size: size::of_classes(fit.data()),
            tiles: vec![
                ("Items settled", Percent(fit.settled_share(self.threshold)).to_string()),
                ("Mean confidence", Percent(fit.mean_confidence()).to_string()),
                (
                    "Labels per item",
                    format!("{:.1}", fit.data().n_labels() as f64 / fit.items().len() as f64),
                ),
                (
                    "Workers flagged",
                    if self.workers.is_empty() {
                        "–".to_owned()
                    } else {
                        self.flagged().len().to_string()
                    },
                ),
            ],
            findings: class_findings::of(self),
            sections,
            footer: self.footer(),
        }
    }

    fn proof(&self) -> Vec<Section> {
        let Some(audit) = &self.audit else { return Vec::new() };
        let of_shares = format!(
            "Estimated from the checked items. Each line is an interval. {}",
            claims::note(audit).unwrap_or_default()
        );
        let of_reliability =
            "Dots below the line are too sure of themselves, and larger dots stand for more items.";
        let bins = Vec::from_iter(audit.reliability());
        vec![
            Section::new("shares", "True shares", of_shares)
                .beside_another(class_pictures::true_shares(self.fit, audit)),
            Section::new("reliability", "Reliability", of_reliability).beside_another(
                reliability::draw(
                    "reliability",
                    "Accuracy on the checked items, by confidence",
                    &bins,
                ),
            ),
        ]
    }

    fn confusion(&self) -> Section {
        let introduction = "Each row is a class in the result, and shows which labels its items got, in percent. Blue is right and amber is wrong.";
        Section {
            pictures: class_pictures::heat_maps(self.fit, &self.workers),
            ..Section::new("confusion", "Confusion", introduction)
        }
    }

    fn worker_table(&self) -> Section {
        let data = self.fit.data();
        let mut introduction = "Select a heading to sort. The band is a 95% interval, so it is wide for those with few labels. “Harm” is how \
             many more labels a worker got wrong than a typical one would. “Changes” is how many items would get another class without them."
            .to_owned();
        if self.audit.is_some() {
            introduction += " Accuracy and its band come from the checked items.";
        }
        let row = |worker: &WorkerQuality| {
            let (lower, upper) = worker.accuracy_interval();
            let mistake = worker.commonest_confusion().map(|(class, label, n)| {
                format!(
                    "{} as {} ×{n}",
                    short_name(&data.classes()[class]),
                    short_name(&data.label_names()[label])
                )
            });
            vec![
                Cell::name(&data.workers()[worker.id()]),
                Cell::count(worker.n_labels()),
                Cell {
                    band: worker.accuracy().map(|accuracy| [lower, accuracy, upper]),
                    ..Cell::percent(worker.accuracy())
                },
                Cell::count(tables::harm(worker)),
                Cell::count(worker.n_decided()),
                Cell::name(&mistake.unwrap_or_default()),
                Cell::flags(worker.flags()),
            ]
        };
        let columns =
            ["Worker", "Labels", "Accuracy", "Harm", "Changes", "Commonest mistake", "Flags"];
        Section::new("workers", "Workers", introduction).with_table(
            &columns,
            self.workers.iter().map(row),
            MAX_ROWS,
        )
    }

    fn review(&self) -> Section {
        let data = self.fit.data();
        let row = |item: &Item<'_>| {
            let explanation = match self.dispute_of(item) {
                Some(class) => format!("the classifier says {}", short_name(class)),
                None if item.is_tied() => "the classes are tied".to_owned(),
                None => String::new(),
            };
            vec![
                Cell::name(item.name()),
                Cell::about(item.name(), data.item_data()),
                Cell::name(item.class()),
                Cell::percent(item.confidence()),
                Cell::prose(&tables::votes(data, item.id())),
                Cell { tags: vec![(item.doubt().to_string(), explanation)], ..Cell::default() },
            ]
        };
        let introduction = "The items that are not settled, most doubtful first. Where one is “mislabelled”, the class that most workers gave \
                            it is probably wrong. Where it is “ambiguous”, the workers are divided.";
        let columns = ["Item", "Text", "Likeliest class", "Confidence", "Votes", "Doubt"];
        Section::new("review", "Items to review", introduction).with_table(
            &columns,
            self.doubtful.iter().map(row),
            MAX_ITEMS,
        )
    }

    fn agreement_table(&self) -> Section {
        let found = &self.agreement;
        let alpha = if self.fit.data().is_ordinal() {
            "Krippendorff's alpha (ordinal)"
        } else {
            "Krippendorff's alpha"
        };
        let decimal = |value: f64| format!("{value:.2}");
        let percent = |share: f64| Percent(share).to_string();
        let measures = [
            (alpha, Some(found.alpha().map_or("undefined".to_owned(), decimal))),
            (
                "Its 95% interval",
                found.alpha_interval().map(|(lower, upper)| format!("{lower:.2} to {upper:.2}")),
            ),
            ("Fleiss's kappa", found.fleiss_kappa().map(decimal)),
            ("Pairs of labels that match", found.pairwise().map(percent)),
            ("Unanimous items", found.unanimous().map(percent)),
        ];
        let rows = Vec::from_iter(measures.into_iter().filter_map(|(name, value)| {
            Some(vec![Cell::name(name), Cell { kind: "number", text: value?, ..Cell::default() }])
        }));
        let introduction = format!(
            "On the {} with two labels or more. Alpha and kappa are 1 for perfect agreement and 0 for chance.",
            count(found.n_items(), "item")
        );
        Section { is_half: true, ..Section::new("agreement", "Agreement", introduction) }
            .with_table(&["Measure", "Value"], rows.into_iter(), MAX_ROWS)
    }

    fn footer(&self) -> String {
        let fit = self.fit;
        let mut sentences = vec![format!("The model is {}.", fit.model())];
        let n_each = (fit.data().n_labels() as f64 / fit.items().len() as f64).round() as usize;
        if let Some(dependence) = fit.dependence().filter(|_| n_each > 1) {
            sentences.push(format!(
                "Workers tend to make the same mistakes, so it counts {n_each} labels on an item as {:.1} independent ones.",
                dependence.worth(n_each)
            ));
        }
        sentences.extend(fit.notes().iter().map(|note| sentence(note)));
        if self.audit.is_some() {
            sentences.push(
                "Figures that are not said to come from the checked items assume the model."
                    .to_owned(),
            );
        }
        sentences.join(" ")
    }
}

pub(super) fn confidence(
    confidences: impl ExactSizeIterator<Item = f64>,
    threshold: f64,
) -> Section {
    Section::new("confidence", "Confidence", format!("Amber is below {}.", Percent(threshold)))
        .beside_another(class_pictures::histogram(confidences, threshold))
}

fn forecast(fit: &Fit, seed: u64, monitor: Monitor<'_>) -> Result<(Vec<Outlook>, Verdict)> {
    let forecast = Forecast::monitored(fit, seed, monitor)?;
    let verdict = forecast.verdict()?;
    let compared = verdict.outlooks().map(|outlook| outlook.labels_per_item() as usize);
    let counts = BTreeSet::from_iter(FORECAST_LABELS.into_iter().chain(compared));
    Ok((forecast.at(&Vec::from_iter(counts))?, verdict))
}
