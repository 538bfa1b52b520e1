use super::prelude::*;
use crate::Annotations;
use crate::sample::{Posterior, Sampler};
use crate::tasks::files::Destination;
use crate::tasks::{Priors, Start};

const DEFAULT_MODEL: &str = "dawid-skene";
const DEFAULT_CHAINS: usize = 4;

request! {
    /// Give posterior means and intervals for prevalence and confusion, and check the model
    pub struct Sample {
        /// pooled, dawid-skene (the default), class-conditional, homogeneous or random-effects
        model: Option<String> as "NAME",
        /// Also give each worker's sensitivity, specificity and predictive values for this class
        positive: Option<String> as "CLASS",
        /// The number of chains [default: 4]
        chains: Option<usize> as "N",
        /// The sweeps that each chain discards first [default: 500]
        warmup: Option<usize> as "N",
        /// The draws that each chain keeps [default: 1000]
        draws: Option<usize> as "N",
        /// 0.95 gives 95% intervals [default: 0.9]
        level: Option<f64> as "P",
        /// Leave each draw's classes in the order that it found them
        no_align: bool,
        /// Do not compare the labels with those that the model would give
        no_check: bool,
        /// Seeds the chains [default: 0]
        seed: Option<u64> as "N",
        /// Also write each item's probabilities, averaged over the draws, as aggregate would
        save_probabilities: Option<PathBuf> as "FILE",
        /// Also write the draws, as CmdStan does. With {chain} in the name, each chain has a file
        save_draws: Option<PathBuf> as "FILE",
        /// Also write how often each combination of labels occurs, and how often the model expects it. That counts the
        /// items that every worker labelled
        patterns: Option<PathBuf> as "FILE",
    }
    with {
        reading: Reading without [probabilities, item_data, keep],
        priors: Priors,
        output: Output without [json],
    }
}

impl Perform for Sample {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.exclude("no_check", &["patterns"])?;
        // On the command line it is also called --probabilities, which is an input of the other commands.
        if let Some(path) = &self.save_probabilities
            && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
            && !crate::io::is_own_output(path)
        {
            let problem = "sample writes its probabilities, and this file is no earlier result";
            return Err(Error::setting(problem).with_remedy("name another file").in_file(path));
        }
        let view = self.output.open_table(job)?;
        let probabilities = self.output.open_other(&self.save_probabilities, job)?;
        let patterns = self.output.open_other(&self.patterns, job)?;
        let draws = self.open_draws(job)?;

        job.unused(&["ordinal"], "on the sampler's models");
        let names_items =
            probabilities.is_some() || matches!(self.priors.init, Some(Start::From(_)));
        let answers = self.reading.read_project(&[Kind::Classes], !names_items, job)?;
        let data = answers.classes()?;
        if data.n_checked() > 0 {
            job.note("these intervals hold only if the model is right; the command audit gives some that hold in any case");
        }
        let posterior = self.sampler(data, job)?.sample_monitored(data, job.monitor)?;
        self.announce(&posterior, job);

        if let Some(sheet) = patterns {
            let table = output::patterns(&posterior).ok_or_else(|| {
                Error::unsupported(
                    "`patterns` needs all workers on at least half the items, and at most 4,096 possible \
                     patterns, in which a worker's repeats count too unless you give `repeats`",
                )
            })?;
            sheet.write(&table, job)?;
        }
        for (chain, file) in draws {
            file.write(|out| posterior.write_draws(chain, out))?;
        }
        if let Some(sheet) = probabilities {
            sheet.write(&output::items(&posterior.to_fit()?), job)?;
        }
        view.show(Finding::Posterior(posterior.into()), job)
    }
}

impl Sample {
    fn chosen_model(&self) -> &str {
        self.model.as_deref().unwrap_or(DEFAULT_MODEL)
    }

    fn n_chains(&self) -> usize {
        self.chains.unwrap_or(DEFAULT_CHAINS)
    }

    fn sampler(&self, data: &Annotations, job: &Job<'_>) -> Result<Sampler> {
        Ok(Sampler::new()
            .model(self.chosen_model().parse()?)
            .with(self.positive.as_ref(), Sampler::positive)
            .with(self.priors.to_prior(), Sampler::prior)
            .with_list(self.priors.prevalence.clone(), Sampler::prevalence)
            .with(self.priors.to_init(data, job)?, Sampler::init)
            .chains(self.n_chains())
            .with(self.warmup, Sampler::warmup)
            .with(self.draws, Sampler::draws)
            .with(self.level, Sampler::level)
            .with(self.seed, Sampler::seed)
            .align(!self.no_align)
            .check(!self.no_check))
    }

    /// One file for all the chains, or one for each.
    fn open_draws(&self, job: &mut Job<'_>) -> Result<Vec<(Option<usize>, Destination)>> {
        let Some(path) = &self.save_draws else { return Ok(Vec::new()) };
        let paths = match path.to_str() {
            Some(template) if template.contains("{chain}") => {
                let path = |chain: usize| template.replace("{chain}", &(chain + 1).to_string());
                Vec::from_iter((0..self.n_chains()).map(|chain| (Some(chain), path(chain).into())))
            }
            _ => vec![(None, path.clone())],
        };
        let mut files = Vec::new();
        for (chain, path) in paths {
            if let Some(file) = job.outputs.open(Some(&path))? {
                files.push((chain, file.holding("draws", &["csv"])?));
            }
        }
        Ok(files)
    }

    fn announce(&self, posterior: &Posterior, job: &mut Job<'_>) {
        let estimates = || posterior.prevalence().iter().chain(posterior.confusion().flatten());
        job.note(format!(
            "the intervals are {}% ones, from {2} of the {1} model (R-hat at most {3:.3}, at least {4:.0} effective draws)",
(100.0 * self.level.unwrap_or(0.9)) as f32,
            self.chosen_model(),
            count(posterior.draws().len(), "draw"),
            estimates().map(|estimate| estimate.r_hat()).fold(0.0, f64::max),
            estimates().map(|estimate| estimate.effective_size()).fold(f64::INFINITY, f64::min),
        ));
        job.note_all(posterior.notes());
        job.warn_of(posterior.warnings());
    }
}
