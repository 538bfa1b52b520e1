use std::path::PathBuf;

use anyhow::Result;
use crowdlabel::models::Prior;
use crowdlabel::output;
use crowdlabel::sample::Sampler;

use crate::args::{self, CheckedArg, Given, InitArg, ReadArgs};
use crate::console::{Console, count};
use crate::output::{OutputArgs, Outputs};

/// Give posterior means and intervals for prevalence and confusion, by Gibbs sampling
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel sample labels.csv --output posterior.csv
  crowdlabel sample labels.csv --model pooled --prior flat --level 0.95")]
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
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sampling")]
struct Sampling {
    /// pooled, dawid-skene, class-conditional or homogeneous
    #[arg(long, value_name = "NAME", default_value = "dawid-skene")]
    model: String,

    /// "flat", or a multiple of the default prior's strength
    #[arg(long, value_name = "STRENGTH", value_parser = args::prior, allow_negative_numbers = true)]
    prior: Option<Prior>,

    /// Hold the prevalence at these shares, in class order
    #[arg(long, value_name = "P,Q", value_delimiter = ',')]
    prevalence: Option<Vec<f64>>,

    /// Where each chain starts: vote (the default), random, identity, pooled, or a file
    #[arg(long, value_name = "START")]
    init: Option<InitArg>,

    /// The number of chains [default: 4]
    #[arg(long, value_name = "N")]
    chains: Option<usize>,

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

    /// Seeds the chains [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Sample {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { input, checked, sampling, output, probabilities } = self;
        let mut outputs = Outputs::beside(
            input
                .inputs()
                .chain(checked.inputs())
                .chain(sampling.init.as_ref().and_then(InitArg::file)),
        );
        let sheet = output.open(&mut outputs)?;
        let probabilities = output.open_other(probabilities.as_deref(), &mut outputs)?;

        let data = checked.add_to(input.read(console)?, &input)?;
        if data.n_checked() > 0 {
            console.note("these intervals assume the model; those of \"audit\" do not");
        }
        let sampler = Sampler::new()
            .model(&sampling.model)
            .with(sampling.prior, Sampler::prior)
            .with(sampling.prevalence, Sampler::prevalence)
            .with(sampling.init.map(|init| init.resolve(&data)).transpose()?, Sampler::init)
            .with(sampling.chains, Sampler::chains)
            .with(sampling.warmup, Sampler::warmup)
            .with(sampling.draws, Sampler::draws)
            .with(sampling.level, Sampler::level)
            .with(sampling.seed, Sampler::seed)
            .align(!sampling.no_align);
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
        console.warn(posterior.warnings());
        sheet.write(&output::posterior(&posterior), console)?;
        if let Some(sheet) = probabilities {
            sheet.write(&output::items(&posterior.to_fit()?), console)?;
        }
        outputs.commit()
    }
}
