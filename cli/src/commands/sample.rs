use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crowdlabel::output;
use crowdlabel::sample::Sampler;

use crate::args::{CheckedArg, Given, InitArg, PriorArgs, ReadArgs};
use crate::console::{Console, count};
use crate::output::{Destination, OutputArgs, Outputs};

const DEFAULT_CHAINS: usize = 4;

/// Give posterior means and intervals for prevalence and confusion, and check the model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel sample labels.csv --output posterior.csv
  crowdlabel sample labels.csv --model pooled --prior flat --level 0.95
  crowdlabel sample tests.csv --model random-effects --positive yes --save-draws draws.csv")]
pub struct Sample {
    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    checked: CheckedArg,

    #[command(flatten)]
    sampling: Sampling,

    #[command(flatten)]
    output: OutputArgs,

    /// Also write each item's probabilities, averaged over the draws, as "aggregate" would
    #[arg(long, value_name = "FILE")]
    probabilities: Option<PathBuf>,

    /// Also give each worker's sensitivity, specificity and predictive values for this class
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,

    /// Also write the draws, as CmdStan does. With {chain} in the name, each chain has a file
    #[arg(long, value_name = "FILE")]
    save_draws: Option<PathBuf>,

    /// Also write the observed and expected items of each pattern of labels, where all rate all
    #[arg(long, value_name = "FILE", conflicts_with = "no_check")]
    patterns: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sampling")]
struct Sampling {
    /// pooled, dawid-skene, class-conditional, homogeneous or random-effects
    #[arg(long, value_name = "NAME", default_value = "dawid-skene")]
    model: String,

    #[command(flatten)]
    prior: PriorArgs,

    /// Hold the prevalence at these shares, in class order
    #[arg(long, value_name = "P,Q", value_delimiter = ',')]
    prevalence: Option<Vec<f64>>,

    /// Where each chain starts: vote (the default), random, identity, pooled, or a file
    #[arg(long, value_name = "START")]
    init: Option<InitArg>,

    /// The number of chains
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CHAINS)]
    chains: usize,

    /// The sweeps that each chain discards first [default: 500]
    #[arg(long, value_name = "N")]
    warmup: Option<usize>,

    /// The draws that each chain keeps [default: 1000]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,

    /// The probability that each interval holds [default: 0.9]
    #[arg(long, value_name = "P")]
    level: Option<f64>,

    /// Leave each draw's classes in the order that it found them
    #[arg(long)]
    no_align: bool,

    /// Do not compare the labels with those that the model would give
    #[arg(long)]
    no_check: bool,

    /// Seeds the chains [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Sample {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self {
            input,
            checked,
            sampling,
            output,
            probabilities,
            positive,
            save_draws,
            patterns,
        } = self;
        let mut outputs = Outputs::beside(
            input
                .inputs()
                .chain(checked.inputs())
                .chain(sampling.init.as_ref().and_then(InitArg::file)),
        );
        let sheet = output.open(&mut outputs)?;
        let probabilities = output.open_other(probabilities.as_deref(), &mut outputs)?;
        let patterns = output.open_other(patterns.as_deref(), &mut outputs)?;
        let draws =
            save_draws.map(|path| open_draws(&path, sampling.chains, &mut outputs)).transpose()?;

        let start = sampling.init.as_ref().and_then(InitArg::file);
        let names_items = checked.inputs().chain(start).next().is_some() || probabilities.is_some();
        console.unused([("ordinal", input.ordinal)], "on the sampler's models");
        let data = checked.add_to(input.read_folded(names_items, console)?, &input)?;
        if data.n_checked() > 0 {
            console.note("these intervals assume the model; those of \"audit\" do not");
        }
        let sampler = Sampler::new()
            .model(&sampling.model)
            .with(positive, Sampler::positive)
            .with(sampling.prior.get(), Sampler::prior)
            .with(sampling.prevalence, Sampler::prevalence)
            .with(sampling.init.map(|init| init.resolve(&data)).transpose()?, Sampler::init)
            .chains(sampling.chains)
            .with(sampling.warmup, Sampler::warmup)
            .with(sampling.draws, Sampler::draws)
            .with(sampling.level, Sampler::level)
            .with(sampling.seed, Sampler::seed)
            .align(!sampling.no_align)
            .check(!sampling.no_check);
        let posterior = console.watch(|monitor| sampler.sample_monitored(&data, monitor))?;

        let estimates = || posterior.prevalence().iter().chain(posterior.confusion().flatten());
        console.note(format!(
            "{}: {}; {}, R-hat at most {:.3}, effective size at least {:.0}",
            sampling.model,
            output::size(&data),
            count(posterior.draws().len(), "draw"),
            estimates().map(|estimate| estimate.r_hat()).fold(0.0, f64::max),
            estimates().map(|estimate| estimate.effective_size()).fold(f64::INFINITY, f64::min),
        ));
        posterior.notes().iter().for_each(|note| console.note(note));
        console.warn(posterior.warnings());
        if let Some(sheet) = patterns {
            let table = output::patterns(&posterior).context(
                "--patterns needs all workers on at least half the items, and at most 4,096 possible patterns, \
                 in which a worker's repeats count too unless you give --repeats",
            )?;
            sheet.write(&table, console)?;
        }
        for (chain, mut file) in draws.into_iter().flatten() {
            file.write_with(|out| Ok(posterior.write_draws(chain, out)?))?;
            file.finish()?;
        }
        sheet.write(&output::posterior(&posterior), console)?;
        if let Some(sheet) = probabilities {
            sheet.write(&output::items(&posterior.to_fit()?), console)?;
        }
        outputs.commit()
    }
}

/// One file for all the chains, or one for each.
fn open_draws(
    path: &Path,
    n_chains: usize,
    outputs: &mut Outputs,
) -> Result<Vec<(Option<usize>, Destination)>> {
    let mut open = |path: &Path| outputs.open(path)?.holding("draws", &["csv"]);
    let Some(template) = path.to_str().filter(|name| name.contains("{chain}")) else {
        return Ok(vec![(None, open(path)?)]);
    };
    let path = |chain: usize| PathBuf::from(template.replace("{chain}", &(chain + 1).to_string()));
    (0..n_chains).map(|chain| Ok((Some(chain), open(&path(chain))?))).collect()
}
