use super::prelude::*;
use crate::audit::{Auditor, Subset};
use crate::error::open_share;
use crate::io::Reader;
use crate::output::Presentation;

const FEW_FOR_A_SUBSET: usize = 100;

request! {
    /// Draw items to check, and then say what they prove, however wrong the model is
    ///
    /// Shares concern all the items. Accuracy and the threshold concern those that are not checked, as
    /// aggregate gives them with `checked`.
    pub struct Audit {
        /// Write this many random items, with an empty column truth to fill in; with `checked`, further ones
        draw: Option<usize> as "N",
        /// Spread the draw evenly over the groups that these columns about the items name
        by: Vec<String> as "A,B",
        /// The probability that each claim holds [default: 0.95]
        level: Option<f64> as "P",
        /// Find the confidence above which at most this share of the items is wrong [default: 0.05]
        max_error: Option<f64> as "P",
        /// Also find the fewest workers who do as well as all
        subset: bool,
        /// A table of worker and cost, for one label: find the cheapest such workers, and the accuracy at each price
        cost: Option<Input> as "FILE",
    }
    with {
        reading: Reading,
        fitting: Fitting,
        output: Output,
    }
}

impl Perform for Audit {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let auditor = auditor(self.level, self.max_error)?;
        job.require("draw", &["by"])?;
        job.require("subset", &["cost"])?;
        match self.draw {
            Some(n_items) => self.draw_sample(&auditor, n_items, job),
            None => self.judge_sample(&auditor, job),
        }
    }
}

impl Audit {
    fn draw_sample(&self, auditor: &Auditor, n_items: usize, job: &mut Job<'_>) -> Result<Finding> {
        self.output.protect_answers()?;
        job.unused(&["max_error", "subset", "cost"], "with `draw`");
        let view = self.output.open_table(job)?;
        let reading = self.reading.keeping(&self.by);
        let fit = self.fitting.fit_for_reviewer(&reading, &[Kind::Classes], job)?.into_classes()?;
        let draw = match self.by.is_empty() {
            true => auditor.draw(&fit, n_items, self.fitting.chosen_seed())?,
            false => {
                auditor.draw_by(&fit, n_items, trimmed(&self.by), self.fitting.chosen_seed())?
            }
        };
        job.note(format!(
            "drew {} at random, which should show the accuracy to about ±{:.0}% and each class's share to ±{:.0}%",
            count(n_items, "item"),
            100.0 * draw.accuracy_margin(),
            100.0 * draw.share_margin()
        ));
        if let Some(margin) = draw.group_margin() {
            if margin >= 0.5 {
                job.warn(
                    WarningKind::NeedsChecking,
                    "there are more groups than items drawn, so some will have no interval",
                );
            }
            job.note(format!(
                "the command estimate should then give each group's rate to about ±{:.0}% or better",
                100.0 * margin
            ));
        }
        let weights =
            if draw.weights().is_some() { ", keep the column sampling_weight," } else { "," };
        job.note(format!(
            "fill in the column truth on every row{weights} and give the file as `checked`"
        ));
        view.show(
            Finding::shown((fit, draw), |(fit, draw)| output::draw(fit.data(), draw).into()),
            job,
        )
    }

    fn judge_sample(&self, auditor: &Auditor, job: &mut Job<'_>) -> Result<Finding> {
        let nothing_to_do = || {
            Error::setting("there are no checked items")
                .with_remedy("ask for some with `draw`, and then give them as `checked`")
        };
        if self.reading.checked.is_empty() && self.reading.is_from_files() {
            return Err(nothing_to_do());
        }
        job.unused(&["item_data", "keep"], "without `draw`");
        let view = self.output.open_text(job)?;
        let read_costs =
            |file: &Input| self.reading.for_text(Reader::new()).read_costs(file.source(job)?);
        let costs = self.cost.as_ref().map(read_costs).transpose()?;
        let fit =
            self.fitting.fit_project(&self.reading, None, &[Kind::Classes], job)?.into_classes()?;
        if fit.data().n_checked() == 0 {
            return Err(nothing_to_do());
        }
        self.fitting.check_seed(Some(&fit), job);
        let audit = auditor.audit(&fit)?;
        // Text and JSON have this sentence in them.
        if let Some(note) = audit.note().filter(|_| view.is_table()) {
            job.warn(WarningKind::Other, note);
        }
        let subset = match costs {
            Some(costs) => Some(Subset::cheapest_monitored(&fit, costs, job.monitor)?),
            None => self.subset.then(|| Subset::fewest_monitored(&fit, job.monitor)).transpose()?,
        };
        if subset.is_some() && audit.n_checked() < FEW_FOR_A_SUBSET {
            let problem = "with so few checked items, the subset may leave out a good worker whom the others outvote; check about 300";
            job.warn(WarningKind::NeedsChecking, problem);
        }
        let finding = Finding::shown((audit, subset), |(audit, subset)| {
            Presentation::audit(audit, subset.as_ref())
        });
        view.show(finding, job)
    }
}

/// The settings are checked here, so that a mistake shows before the fit.
pub(super) fn auditor(level: Option<f64>, max_error: Option<f64>) -> Result<Auditor> {
    let level = level.map(|level| open_share("level", level)).transpose()?;
    let max_error = max_error.map(|share| open_share("max_error", share)).transpose()?;
    Ok(Auditor::new().with(level, Auditor::level).with(max_error, Auditor::max_error))
}
