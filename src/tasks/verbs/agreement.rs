use super::prelude::*;
use crate::agreement::{self, Level};
use crate::multilabel;
use crate::output::{Presentation, Records};
use crate::tasks::AnyMarkings;
use crate::{Annotations, Ticks};

request! {
    /// Measure how far the workers agree
    ///
    /// alpha is Krippendorff's, and pairwise is how often two labels of an item match. pairwise, fleiss_kappa and gwet_ac1 give
    /// every item the same weight. mean_cohen_kappa weighs each pair of workers by the items that they share. Ordered
    /// labels also get weighted_kappa. Each has a 95% interval. Only different workers are compared, and
    /// missing and external labels are left out. With `multi_label`, alpha has the MASI distance. With
    /// `answers`, it gives the F1 or the word error rate between two workers.
    pub struct Agreement {
        /// How far apart different labels are [default: ordinal with `ordinal`, else nominal]
        level: Option<Level> as "LEVEL",
        /// Show only a table of Cohen's kappa for each pair of workers
        pairs: bool,
        /// Compare only workers who share this many items [default: 2]
        min_items: Option<usize> as "N",
        /// Seeds the bootstrap [default: 0]
        seed: Option<u64> as "N",
    }
    with {
        reading: Reading without [confidence, confidence_scale, ignore_confidence, checked, probabilities, item_data, keep],
        output: Output,
    }
}

impl Perform for Agreement {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let view = self.output.open_text(job)?;
        job.unused(&["gold"], "on agreement, which compares workers with each other");
        // A level that measures distances takes any number as a label.
        let is_measured = matches!(self.level, Some(Level::Interval | Level::Ordinal));
        let mut reading = self.reading.clone().ignore_confidence(true);
        reading.ordinal |= is_measured && reading.is_from_files();
        let finding = match reading.read_project(
            &Kind::and_marks(&[Kind::Classes, Kind::Sets]),
            true,
            job,
        )? {
            Answers::Marks(data) => self.of_marks(&data, job)?,
            Answers::Sets(data) => of_sets(&data, job)?,
            answers if self.pairs => self.of_pairs(answers.classes()?, job)?,
            answers => self.of_classes(answers.classes()?, view.is_json(), job)?,
        };
        view.show(finding, job)
    }
}

impl Agreement {
    fn fewest_shared(&self) -> usize {
        self.min_items.unwrap_or(2)
    }

    fn of_marks(&self, data: &AnyMarkings, job: &mut Job<'_>) -> Result<Finding> {
        job.refuse(&["level"], data.kind().name())?;
        job.unused(&["seed"], &format!("on {}", data.kind()));
        if self.pairs {
            return Ok(Finding::shown(
                (data.agreement(), self.fewest_shared()),
                |(found, fewest)| output::mark_pairs(found, *fewest).into(),
            ));
        }
        job.unused(&["min_items"], &format!("on {} without `pairs`", data.kind()));
        Ok(Finding::shown(data.agreement(), |found| {
            Presentation::measures(output::mark_agreement(found))
        }))
    }

    fn of_pairs(&self, data: &Annotations, job: &mut Job<'_>) -> Result<Finding> {
        job.unused(&["level", "seed", "ordinal"], "with `pairs`");
        let pairs = agreement::pairs(data, self.fewest_shared())?;
        Ok(Finding::shown((data.clone(), pairs), |(data, pairs)| output::pairs(data, pairs).into()))
    }

    fn of_classes(&self, data: &Annotations, is_json: bool, job: &mut Job<'_>) -> Result<Finding> {
        if data.is_anonymous() {
            job.unused(&["min_items"], "on labels that name no worker");
        }
        let usual = if data.is_ordinal() { Level::Ordinal } else { Level::Nominal };
        let seed = self.seed.unwrap_or(0);
        let found =
            agreement::measure_monitored(data, self.level.unwrap_or(usual), seed, job.monitor)?;
        let found = found.with_cohen(data, self.fewest_shared(), seed);
        if found.has_many_pairs() && is_json {
            let problem = "the pairs of workers are too many to list here; `pairs` writes them all";
            job.warn(WarningKind::Other, problem);
        }
        job.note_all(found.caveat());
        Ok(Finding::shown((data.clone(), found), |(data, found)| {
            Presentation::agreement(data, found)
        }))
    }
}

fn of_sets(data: &Ticks, job: &mut Job<'_>) -> Result<Finding> {
    job.refuse(&["level", "pairs"], Kind::Sets.noun())?;
    job.unused(&["min_items", "seed"], "on sets of classes");
    Ok(Finding::shown(multilabel::alpha(data), |&(alpha, n_items)| {
        Presentation::measures(Records::one_row(vec![
            ("n_items", n_items.into()),
            ("level", "masi".into()),
            ("alpha", alpha.into()),
        ]))
    }))
}
