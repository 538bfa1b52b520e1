//! Which model to fit, and how.

use std::path::Path;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use crowdlabel::models::{self, Init, Optimizer, Options, Penalty};
use crowdlabel::multilabel::SetFit;
use crowdlabel::{Annotations, Fit, Ticks, relabel};

use super::{Given, InitArg, PriorArgs, ReadArgs, WitnessArgs};
use crate::console::Console;

const DEFAULT_MODEL: &str = "auto";

#[derive(clap::Args)]
#[command(next_help_heading = "Fitting")]
pub struct ModelArgs {
    /// The model
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MODEL)]
    #[arg(value_parser = PossibleValuesParser::new(models::names()))]
    model: String,

    #[command(flatten)]
    tuning: Tuning,

    #[command(flatten)]
    witnesses: WitnessArgs,
}

impl ModelArgs {
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.tuning.init.iter().filter_map(InitArg::file).chain(self.witnesses.inputs())
    }

    pub fn seed(&self) -> u64 {
        self.tuning.seed.unwrap_or(0)
    }

    /// For commands in which only the fit could be random.
    pub fn check_seed(&self, fit: Option<&Fit>, console: &Console) {
        let Tuning { init, penalty, restarts, hops, seed, .. } = &self.tuning;
        let may_draw = init.is_some() || penalty.is_some() || restarts.or(*hops).is_some();
        let is_random = may_draw || fit.is_some_and(|fit| fit.n_starts() > 1);
        console.unused([("seed", seed.is_some() && !is_random)], "where nothing is random");
    }

    /// Checks what can be checked before the labels are read.
    pub fn check(&self, earlier: Option<&Fit>) -> Result<()> {
        Ok(models::by_name(earlier.map_or(&self.model, Fit::model), self.tuning.options())
            .map(drop)?)
    }

    /// Other kinds of answer have one model, and no settings.
    pub fn require_defaults(&self, kind: &str) -> Result<()> {
        // The vote takes no setting, and so refuses any.
        let is_tuned = models::by_name("majority", self.tuning.options()).is_err();
        match self.model != DEFAULT_MODEL || is_tuned || self.witnesses.inputs().next().is_some() {
            true => Err(crate::failure::usage(format!(
                "{kind} take no other model, no settings for one, and no --checked or --probabilities"
            ))),
            false => Ok(()),
        }
    }

    pub fn fit_ticks(
        &self,
        input: &ReadArgs,
        earlier: Option<&Ticks>,
        console: &Console,
    ) -> Result<SetFit> {
        self.require_defaults("answers with several labels")?;
        self.check_seed(None, console);
        let data = input.read_ticks(earlier, console)?;
        let fit = console.watch(|monitor| SetFit::monitored(&data, monitor))?;
        console.announce_sets(&fit);
        Ok(fit)
    }

    pub fn fit_questions(&self, input: &ReadArgs, console: &Console) -> Result<Vec<(String, Fit)>> {
        self.check(None)?;
        if self.witnesses.inputs().next().is_some() {
            return Err(crate::failure::usage(
                "--checked and --probabilities are of one question; choose it with --label",
            ));
        }
        let fit = |(question, data): (String, Annotations)| {
            console.note(format_args!("question {question:?}"));
            let fit = self.fit(&data, console).with_context(|| format!("question {question:?}"))?;
            console.announce(&fit);
            Ok((question, fit))
        };
        input.read_questions(console)?.into_iter().map(fit).collect()
    }

    /// Adds what else is known of the items to their labels.
    pub fn complete(
        &self,
        data: Annotations,
        input: &ReadArgs,
        console: &Console,
    ) -> Result<Annotations> {
        let data = self.witnesses.add_to(data, input)?;
        if input.has_gold() && data.n_checked() == 0 {
            console.note(
                "gold does not recalibrate the other items; a random sample belongs in --checked",
            );
        }
        Ok(data)
    }

    pub fn fit(&self, data: &Annotations, console: &Console) -> Result<Fit> {
        let init = self.tuning.init.as_ref().map(|init| init.resolve(data)).transpose()?;
        let model = models::by_name(&self.model, self.tuning.options().with(init, Options::init))?;
        Ok(console.watch(|monitor| model.fit_monitored(data, monitor))?)
    }

    pub fn refit(&self, earlier: &Fit, data: &Annotations, console: &Console) -> Result<Fit> {
        Ok(console.watch(|monitor| models::refit(earlier, data, self.tuning.options(), monitor))?)
    }

    pub fn read_and_fit(&self, input: &ReadArgs, console: &Console) -> Result<Fit> {
        self.check(None)?;
        let fit = self.fit(&self.complete(input.read(console)?, input, console)?, console)?;
        console.announce(&fit);
        Ok(fit)
    }
}

/// An option that the model cannot honour is an error.
#[derive(clap::Args)]
#[command(next_help_heading = "Fitting")]
pub struct Tuning {
    /// How to climb to the optimum
    #[arg(long, value_name = "NAME")]
    optimizer: Option<OptimizerArg>,

    /// Where fitting starts: vote (the default), random, identity, pooled, or a file of starting
    /// classes or CmdStan output
    #[arg(long, value_name = "START")]
    init: Option<InitArg>,

    #[command(flatten)]
    prior: PriorArgs,

    /// Hold the prevalence at these shares, in class order
    #[arg(long, value_name = "P,Q", value_delimiter = ',')]
    prevalence: Option<Vec<f64>>,

    /// How to repair label switching [default: assignment]
    #[arg(long, value_name = "METHOD")]
    relabel: Option<RelabelArg>,

    /// For minimax: how strongly scores are pulled to zero, or "cv" to cross-validate it
    #[arg(long, value_name = "GAMMA", value_parser = penalty, allow_negative_numbers = true, hide_short_help = true)]
    penalty: Option<Penalty>,

    /// For belief-propagation: 1 accuracy for each worker, or 2 (the default)
    #[arg(long, value_name = "N", hide_short_help = true)]
    coins: Option<usize>,

    /// For ebcc: the subtypes of each class [default: 10]
    #[arg(long, value_name = "N", hide_short_help = true)]
    subtypes: Option<usize>,

    /// Also fit from this many random starts, and keep the best
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,

    /// Search harder: look this many times for a higher peak near the best so far
    #[arg(long, value_name = "N")]
    hops: Option<usize>,

    /// Seeds whatever is random [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Give up, with a warning, after this many iterations
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,

    /// Stop once an iteration changes the fit by less than this
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    tolerance: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OptimizerArg {
    Lbfgs,
    Em,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RelabelArg {
    Assignment,
    Algorithm2,
    None,
}

impl Tuning {
    /// With a stand-in for `init`, which may need the data.
    fn options(&self) -> Options {
        let optimizer = self.optimizer.map(|optimizer| match optimizer {
            OptimizerArg::Lbfgs => Optimizer::Lbfgs,
            OptimizerArg::Em => Optimizer::Em,
        });
        let relabel = self.relabel.map(|method| match method {
            RelabelArg::Assignment => Some(relabel::Method::Assignment),
            RelabelArg::Algorithm2 => Some(relabel::Method::Algorithm2),
            RelabelArg::None => None,
        });
        Options::new()
            .with(optimizer, Options::optimizer)
            .with(self.init.as_ref().map(|_| Init::vote()), Options::init)
            .with(self.prior.get(), Options::prior)
            .with(self.prevalence.clone(), Options::prevalence)
            .with(relabel, Options::relabel)
            .with(self.penalty, Options::penalty)
            .with(self.coins, Options::coins)
            .with(self.subtypes, Options::subtypes)
            .with(self.restarts, Options::restarts)
            .with(self.hops, Options::hops)
            .with(self.seed, Options::seed)
            .with(self.max_iterations, Options::max_iterations)
            .with(self.tolerance, Options::tolerance)
    }
}

fn penalty(text: &str) -> Result<Penalty, &'static str> {
    match text {
        "cv" => Ok(Penalty::cross_validated()),
        _ => text.parse().map(Penalty::fixed).or(Err("give cv or a number")),
    }
}
