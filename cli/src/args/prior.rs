//! What is expected of the workers before their labels are read.

use std::str::FromStr;

use crowdlabel::models::Prior;

const DEFAULT_STRENGTH: f64 = 10.0;

#[derive(clap::Args)]
pub struct PriorArgs {
    /// "flat" for maximum likelihood, or a multiple of the default prior's strength. To state an
    /// accuracy, use --prior-accuracy
    #[arg(long, value_name = "STRENGTH", value_parser = strength, allow_negative_numbers = true)]
    prior: Option<Prior>,

    /// The accuracy to expect, as if seen on N items of each class (10 unless given): 0.8 for all
    /// workers, ann=0.95:50 for one. Repeat it for several
    #[arg(long, value_name = "[WORKER=]P[:N]")]
    prior_accuracy: Vec<Belief>,
}

impl PriorArgs {
    pub fn get(&self) -> Option<Prior> {
        self.prior_accuracy.iter().fold(
            self.prior.clone(),
            |prior, Belief { worker, accuracy, strength }| {
                Some(match worker {
                    Some(worker) => {
                        prior.unwrap_or_default().accuracy_of(worker, *accuracy, *strength)
                    }
                    None => prior.unwrap_or_default().accuracy(*accuracy, *strength),
                })
            },
        )
    }
}

#[derive(Clone)]
struct Belief {
    worker: Option<String>,
    accuracy: f64,
    strength: f64,
}

impl FromStr for Belief {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (worker, numbers) = text.rsplit_once('=').unzip();
        let numbers = numbers.unwrap_or(text);
        let (accuracy, strength) = numbers.split_once(':').unzip();
        let strength = strength.map_or(Ok(DEFAULT_STRENGTH), |strength| strength.trim().parse());
        Ok(Self {
            worker: worker.map(|worker| worker.trim().to_owned()),
            accuracy: super::probability(accuracy.unwrap_or(numbers).trim())?,
            strength: strength.or(Err("give a number of items after the colon, as in 0.9:20"))?,
        })
    }
}

fn strength(text: &str) -> Result<Prior, &'static str> {
    match text {
        "flat" => Ok(Prior::flat()),
        _ => text
            .parse()
            .map(|strength| Prior::default().scaled(strength))
            .or(Err("give flat or a number")),
    }
}
