use super::prelude::*;
use crate::Remedy;
use crate::quality::{self, Advice};

const SERVED: [Kind; 3] = [Kind::Classes, Kind::Sets, Kind::Comparisons];

request! {
    /// Measure each worker, and flag those whom you may want to drop
    ///
    /// Flagged workers come first, each group by harm: their wrong labels beyond a median worker's.
    /// changes counts the items that would get another class without them. lower and upper are a 95%
    /// interval. spammer_score runs from 0 to 1, where labels have nothing to do with the class. With
    /// `checked`, the checked items decide, and further columns give the recall of each class.
    pub struct Workers {
        /// The file has comparisons, as for rank, which is usually recognised
        comparisons: bool,
    }
    with {
        reading: Reading without [item_data, keep],
        fitting: Fitting,
        output: Output,
    }
}

impl Perform for Workers {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let view = self.output.open_text(job)?;
        let mut fit_as = |kind| self.fitting.fit_project(&self.reading, kind, &SERVED, job);
        let fitted = match fit_as(self.comparisons.then_some(Kind::Comparisons)) {
            Err(error)
                if suggests_comparisons(&error)
                    && self.reading.files.iter().all(Input::can_be_reread) =>
            {
                fit_as(Some(Kind::Comparisons))?
            }
            fitted => fitted?,
        };
        self.fitting.check_seed(fitted.classes().ok(), job);
        let finding = match fitted {
            Fitted::Classes(fit) => {
                let workers = quality::workers(&fit)?;
                let n_flagged = workers.iter().filter(|worker| !worker.flags().is_empty()).count();
                job.note(format!("flagged {n_flagged} of {}", count(workers.len(), "worker")));
                job.note_all(Advice::of(&fit, &workers)?.to_string().lines());
                Finding::shown((fit, workers), |(fit, workers)| {
                    output::workers(fit.data(), workers.clone()).into()
                })
            }
            Fitted::Sets(fit) => Finding::shown(fit, |fit| output::taggers(fit).into()),
            Fitted::Ranking(ranking) if ranking.judges().len() == 0 => {
                return Err(Error::input("this ranking was made without regard to its workers"));
            }
            Fitted::Ranking(ranking) => Finding::shown(ranking, |it| output::judges(it).into()),
        };
        view.show(finding, job)
    }
}

fn suggests_comparisons(error: &Error) -> bool {
    let suggestions = error.remedy().map_or(&[][..], Remedy::suggestions);
    suggestions.iter().any(|it| it.changes().eq([("comparisons", "true")]))
}
