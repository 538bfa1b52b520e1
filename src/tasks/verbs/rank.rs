use super::prelude::*;
use crate::io::Reader;
use crate::ranking::{Ranker, Scale};

request! {
    /// Rank things from comparisons of two at a time
    ///
    /// The columns are a worker, two things and the winner: its name, its side, or a tie. lower and upper are
    /// a 95% interval. rank is 1 plus the number of things that are clearly better, and best_rank to worst_rank are the places that each may
    /// truly have. For a picture, `save` the ranking and give it to the command report. `gold` takes comparisons that are
    /// known to be right, or item and score.
    pub struct Rank {
        /// The model. auto, the default, also learns each worker's reliability and their bias for the first position.
        /// bradley-terry ignores who answered
        model: Option<String> as "NAME" in ["auto", "bradley-terry"],
        /// "flat" maximises the likelihood, which fails if a thing never loses
        prior: Option<String> as "NAME" in ["default", "flat"],
        /// The column of the thing that was shown first; `label` is that of the winner
        left: Option<String> as "COLUMN",
        /// The column of the thing that was shown second
        right: Option<String> as "COLUMN",
        /// The winner's code for the first thing. Or give three codes, for the first, the second and a tie, as in 1,2,0
        left_wins: Option<String> as "VALUE",
        /// The column of the first thing's number; the side with the higher one wins
        left_score: Option<String> as "COLUMN",
        /// The column of the second thing's number
        right_score: Option<String> as "COLUMN",
        /// The side with the lower number wins, as with ranks
        lower_wins: bool,
        /// The column that says how many comparisons a row stands for; "" for none [default: count, n or weight]
        count: Option<String> as "COLUMN",
        /// The column of what rows share, such as a prompt; intervals then allow for that
        cluster: Option<String> as "COLUMN",
        /// The scale of the scores. In log-odds, the default, their mean is 0. In elo it is 1,000, and a
        /// difference of 400 means odds of ten to one
        scale: Option<Scale> as "NAME",
        /// Correct the scores for this column of numbers, such as the first answer's length minus the second's
        control: Option<String> as "COLUMN",
        /// Write each worker's reliability, bias and flags
        workers: Option<PathBuf> as "FILE",
    }
    with {
        saving: Saving,
        reading: Reading without [confidence, confidence_scale, ignore_confidence, fit, checked, probabilities],
        output: Output without [json],
    }
}

impl Perform for Rank {
    fn saving(&self, _: Seal) -> Option<&Saving> {
        Some(&self.saving)
    }

    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.require("right", &["left"])?;
        job.require("left", &["right"])?;
        job.require("right_score", &["left_score"])?;
        job.require("left_score", &["right_score", "lower_wins"])?;
        let learns_workers = self.model.as_deref().map(|model| model == "auto");
        if learns_workers == Some(false) {
            job.refuse(&["workers"], "bradley-terry, which ignores who answered")?;
        }
        let save = self.saving.open(job)?;
        let view = self.output.open_table(job)?;
        let workers = self.output.open_other(&self.workers, job)?;

        let earlier = self.saving.earlier()?;
        let kind = Kind::Comparisons;
        self.reading.kind(Some(kind), earlier.as_ref(), &[kind], job)?;
        let answers =
            self.reading.read(kind, self.reader(), earlier.as_ref().map(Fitted::answers), job)?;
        let Answers::Comparisons(data) = answers else {
            return Err(answers.kind().cannot_be_served());
        };
        let ranking = Fitted::ranker_after(earlier.as_ref())
            .with(learns_workers, Ranker::workers)
            .with(self.prior.as_deref().map(|prior| prior != "flat"), Ranker::prior)
            .with(self.scale, Ranker::scale)
            .rank_monitored(&data, job.monitor)?;

        let ranking = std::sync::Arc::new(ranking);
        let fitted = Fitted::Ranking(ranking.clone());
        fitted.announce(job);
        let finding = view.show(Finding::Fit(fitted), job)?;
        if let Some(sheet) = workers {
            sheet.write(&output::judges(&ranking), job)?;
        }
        if let Some(file) = save {
            file.write(|out| ranking.write_to(out))?;
        }
        Ok(finding)
    }
}

impl Rank {
    fn reader(&self) -> Reader {
        self.reading
            .reader()
            .with(self.left.as_ref(), Reader::left)
            .with(self.right.as_ref(), Reader::right)
            .with(self.left_wins.as_ref(), Reader::left_wins)
            .with(self.left_score.as_ref(), Reader::left_score)
            .with(self.right_score.as_ref(), Reader::right_score)
            .lower_wins(self.lower_wins)
            .with(self.count.as_ref(), Reader::count)
            .with(self.cluster.as_ref(), Reader::cluster)
            .with(self.control.as_ref(), Reader::control)
    }
}
