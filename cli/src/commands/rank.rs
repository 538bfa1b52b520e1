use std::path::PathBuf;

use anyhow::Result;
use crowdlabel::io::Reader;
use crowdlabel::output;
use crowdlabel::ranking::{Ranker, Ranking, Scale};

use crate::args::{Given, ReadArgs};
use crate::console::Console;
use crate::failure;
use crate::output::{OutputArgs, Outputs, Turn};

/// Rank things from comparisons of two at a time
///
/// The columns are a worker, two things and the winner: its name, its side, or a tie. lower and upper are
/// a 95% interval, and things that cannot be told apart share a rank. --gold takes comparisons that are
/// known to be right, or item and score.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel rank battles.jsonl --cluster question_id --scale elo --workers judges.csv
  crowdlabel rank pairs.csv --control length_difference --save pairs.fit")]
pub struct Rank {
    /// The model [default: auto]
    #[arg(long, value_name = "NAME")]
    model: Option<ModelArg>,

    /// "flat" maximises the likelihood, which fails if a thing never loses
    #[arg(long, value_name = "NAME", value_parser = ["default", "flat"])]
    prior: Option<String>,

    /// The column of the thing that was shown first; --label is that of the winner
    #[arg(long, value_name = "COLUMN", requires = "right")]
    left: Option<String>,

    /// The column of the thing that was shown second
    #[arg(long, value_name = "COLUMN", requires = "left")]
    right: Option<String>,

    /// The winner's code for the first thing, where the codes are such as 0 and 1; or those of both and a tie, as 1,2,0
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    left_wins: Option<String>,

    /// The column of the first thing's number; the side with the higher one wins
    #[arg(long, value_name = "COLUMN", requires = "right_score")]
    left_score: Option<String>,

    /// The column of the second thing's number
    #[arg(long, value_name = "COLUMN", requires = "left_score")]
    right_score: Option<String>,

    /// The side with the lower number wins, as with ranks
    #[arg(long, requires = "left_score")]
    lower_wins: bool,

    /// The column that says how many comparisons a row stands for; "" for none [default: count, n or weight]
    #[arg(long, value_name = "COLUMN")]
    count: Option<String>,

    /// The column of what rows share, such as a prompt; intervals then allow for that
    #[arg(long, value_name = "COLUMN")]
    cluster: Option<String>,

    /// The scale of the scores [default: log-odds]
    #[arg(long, value_name = "NAME")]
    scale: Option<ScaleArg>,

    /// A column of numbers that favour the first of the two, whose effect is taken out
    #[arg(long, value_name = "COLUMN")]
    control: Option<String>,

    /// Add the comparisons to those of a saved ranking, and rank again with its settings
    #[arg(long, value_name = "FIT")]
    update: Option<PathBuf>,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// Write each worker's reliability, bias and flags
    #[arg(long, value_name = "FILE")]
    workers: Option<PathBuf>,

    /// Save the ranking with its comparisons, for --update and "workers --fit"
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ModelArg {
    /// Also learns each worker's reliability, and their bias for the first position
    Auto,
    /// Ignores who answered
    BradleyTerry,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScaleArg {
    /// A difference is the log odds of a win, and the mean is 0
    LogOdds,
    /// A difference of 400 means odds of ten to one, and the mean is 1,000
    Elo,
}

impl Rank {
    pub fn run(self, console: &Console) -> Result<()> {
        if self.workers.is_some() && self.model == Some(ModelArg::BradleyTerry) {
            return Err(failure::usage(
                "bradley-terry ignores who answered, and so has no --workers",
            ));
        }
        let _turn = Turn::take(self.save.as_deref(), self.update.is_some(), console)?;
        let earlier = self.update.as_ref().map(Ranking::load).transpose()?;
        let mut outputs = Outputs::beside(self.input.inputs());
        let save = outputs.open_fit(self.save.as_deref())?;
        outputs.protect(&self.update);
        let sheet = self.output.open(&mut outputs)?;
        let workers = self.output.open_other(self.workers.as_deref(), &mut outputs)?;

        let reader = Reader::new()
            .with(self.left, Reader::left)
            .with(self.right, Reader::right)
            .with(self.left_wins, Reader::left_wins)
            .with(self.left_score, Reader::left_score)
            .with(self.right_score, Reader::right_score)
            .lower_wins(self.lower_wins)
            .with(self.count, Reader::count)
            .with(self.cluster, Reader::cluster)
            .with(self.control, Reader::control);
        let data =
            self.input.read_comparisons(reader, earlier.as_ref().map(Ranking::data), console)?;
        let scale = self.scale.map(|scale| match scale {
            ScaleArg::LogOdds => Scale::LogOdds,
            ScaleArg::Elo => Scale::Elo,
        });
        let ranker = earlier
            .map_or_else(Ranker::new, |earlier| earlier.ranker().clone())
            .with(self.model.map(|model| model == ModelArg::Auto), Ranker::workers)
            .with(self.prior.map(|prior| prior != "flat"), Ranker::prior)
            .with(scale, Ranker::scale);
        let ranking = console.watch(|monitor| ranker.rank_monitored(&data, monitor))?;

        console.announce_ranking(&ranking);
        sheet.write(&output::ranking(&ranking), console)?;
        workers.map_or(Ok(()), |sheet| sheet.write(&output::judges(&ranking), console))?;
        save.map_or(Ok(()), |save| save.write_all(|out| ranking.write_to(out)))?;
        outputs.commit()
    }
}
