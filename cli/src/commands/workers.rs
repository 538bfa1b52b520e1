use anyhow::Result;
use crowdlabel::io::Reader;
use crowdlabel::multilabel::SetFit;
use crowdlabel::quality::{self, Advice};
use crowdlabel::ranking::{Ranker, Ranking};
use crowdlabel::{Error, output};

use crate::args::ProjectArgs;
use crate::console::{Console, count};
use crate::output::{Outputs, ShowArgs};

/// Measure each worker, and flag those whom you may want to drop
///
/// Flagged workers come first, each group by harm: their wrong labels beyond a median worker's.
/// changes counts the items that would get another class without them. lower and upper are a 95%
/// interval. spammer_score runs from 0 to 1, where labels have nothing to do with the class. With
/// --checked, the checked items decide, and further columns give the recall of each class.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel workers labels.csv
  crowdlabel workers labels.csv --gold known.csv --output workers.csv")]
pub struct Workers {
    /// The file has comparisons, as for "rank", which is usually recognised
    #[arg(long, conflicts_with = "multi_label")]
    comparisons: bool,

    #[command(flatten)]
    project: ProjectArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Workers {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.project.inputs());
        let view = self.show.open(&mut outputs, console)?;
        let project = &self.project;
        if project.input.multi_label {
            let fit = match &project.fit {
                Some(path) => SetFit::load(path)?,
                None => project.model.fit_ticks(&project.input, None, console)?,
            };
            project.check_seed(None, console);
            view.show(output::taggers(&fit), console)?;
            return outputs.commit();
        }
        let fit = match (!self.comparisons).then(|| project.fit(console)) {
            Some(fit) if !fit.as_ref().is_err_and(is_about_comparisons) => fit?,
            _ => {
                view.show(output::judges(&ranking(project, console)?), console)?;
                return outputs.commit();
            }
        };
        project.check_seed(Some(&fit), console);
        let workers = quality::workers(&fit)?;
        let n_flagged = workers.iter().filter(|worker| !worker.flags().is_empty()).count();
        console.note(format!("flagged {n_flagged} of {}", count(workers.len(), "worker")));
        Advice::of(&fit, &workers)?.to_string().lines().for_each(|line| console.note(line));
        view.show(output::workers(fit.data(), workers), console)?;
        outputs.commit()
    }
}

fn is_about_comparisons(error: &anyhow::Error) -> bool {
    let remedy = error.downcast_ref::<Error>().and_then(Error::remedy);
    remedy.is_some_and(|remedy| remedy.settings().any(|setting| setting == "comparisons"))
}

fn ranking(project: &ProjectArgs, console: &Console) -> Result<Ranking> {
    project.model.require_defaults("comparisons")?;
    project.check_seed(None, console);
    let ranking = match &project.fit {
        Some(path) => Ranking::load(path)?,
        None => {
            Ranker::new().rank(&project.input.read_comparisons(Reader::new(), None, console)?)?
        }
    };
    anyhow::ensure!(
        ranking.judges().len() > 0,
        "this ranking was made without regard to its workers"
    );
    console.announce_ranking(&ranking);
    Ok(ranking)
}
