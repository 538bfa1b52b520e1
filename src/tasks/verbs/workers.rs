use super::prelude::*;
use crate::quality::{self, Advice, Batches, ReplacementTest};
use crate::text;

request! {
    /// Measure each worker, and flag those whom you may want to drop
    ///
    /// Flagged workers come first. harm is how many more labels a worker got wrong than the median worker would.
    /// changes counts the items that would get another class without them. lower and upper are a 95%
    /// interval. spammer_score runs from 0 to 1, where labels have nothing to do with the class. With
    /// `checked`, the checked items decide, and further columns give the recall of each class. Rankings, spans and other kinds of answer
    /// have columns of their own, where n_labels counts a worker's answers.
    pub struct Workers {
        /// The file has comparisons, as for rank, which is usually recognised
        comparisons: bool,
        /// Test whether each other worker can replace these people, of whom there must be three
        reference: Vec<String> as "A,B,C",
        /// How far a worker may lag behind a reference, for being cheaper [default: 0.2, which suits experts]
        allowance: Option<f64> as "P",
        /// Show each worker in each batch that this column about the items names, and flag those who get worse
        by: Option<String> as "COLUMN",
    }
    with {
        reading: Reading without [keep],
        fitting: Fitting,
        output: Output,
    }
}

impl Perform for Workers {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.exclude("reference", &["by", "comparisons", "gold", "checked", "probabilities"])?;
        job.exclude("by", &["comparisons"])?;
        job.require("reference", &["allowance"])?;
        job.require("by", &["item_data"])?;
        let view = self.output.open_text(job)?;
        let finding = match &self.by {
            Some(column) => self.follow(column, job)?,
            None if self.reference.is_empty() => self.measure(job)?,
            None => self.test(job)?,
        };
        view.show(finding, job)
    }
}

impl Workers {
    fn test(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.unused(&job.given_in("Fitting", &[]), "with `reference`, which needs no model");
        let data = self.reading.read_project(&[Kind::Classes], false, job)?.classes()?.clone();
        let test = ReplacementTest::new(trimmed(&self.reference))
            .with(self.allowance, ReplacementTest::allowance);
        let found = test.run(&data)?;
        let n_passed = found.iter().filter(|it| it.can_replace() == Some(true)).count();
        job.note(format!(
            "{n_passed} of {} can replace the references",
            count(found.len(), "worker")
        ));
        Ok(Finding::shown((data, found), |(data, found)| output::replacements(data, found).into()))
    }

    fn follow(&self, column: &String, job: &mut Job<'_>) -> Result<Finding> {
        let reading = self.reading.keeping([column]);
        let fit =
            self.fitting.fit_project(&reading, None, &[Kind::Classes], job)?.into_classes()?;
        self.fitting.check_seed(Some(&fit), job);
        let batches = Batches::of(&fit, column.trim())?;
        let workers = batches.stints().chunk_by(|a, b| a.worker() == b.worker());
        let n_flagged = workers.filter(|own| own.iter().any(|it| it.drift().is_some())).count();
        job.note(format!("took the batches in the order {}", text::list(batches.names())));
        job.note(format!(
            "flagged {n_flagged} of {} as drifting",
            count(fit.data().workers().len(), "worker")
        ));
        Ok(Finding::shown((fit, batches), |(fit, batches)| {
            output::batches(fit.data(), batches).into()
        }))
    }

    fn measure(&self, job: &mut Job<'_>) -> Result<Finding> {
        let fitted = self.fitting.fit_any_kind(&self.reading, self.comparisons, job)?;
        self.fitting.check_seed(fitted.classes().ok(), job);
        Ok(match fitted {
            Fitted::Classes(fit) => {
                let workers = quality::workers_monitored(&fit, job.monitor)?;
                let n_flagged = workers.iter().filter(|worker| !worker.flags().is_empty()).count();
                job.note(format!("flagged {n_flagged} of {}", count(workers.len(), "worker")));
                job.note_all(Advice::of(&fit, &workers)?.to_string().lines());
                Finding::shown((fit, workers), |(fit, workers)| {
                    output::workers(fit.data(), workers.clone()).into()
                })
            }
            Fitted::Sets(fit) => Finding::shown(fit, |fit| output::taggers(fit).into()),
            Fitted::Marks(fit) => Finding::shown(fit, |fit| fit.workers().into()),
            Fitted::Ranking(ranking) if ranking.judges().len() == 0 => {
                return Err(Error::input("this ranking was made without regard to its workers"));
            }
            Fitted::Ranking(ranking) => Finding::shown(ranking, |it| output::judges(it).into()),
        })
    }
}
