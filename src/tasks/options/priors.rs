//! What is expected before the labels are read, and where fitting starts.

use std::path::Path;

use crate::io::Reader;
use crate::models::{Init, Prior};
use crate::tasks::job::Job;
use crate::tasks::request::{Value, request};
use crate::tasks::{Argument, Arity, Input};
use crate::{Annotations, Result};

request! {
    /// The options that fitting and sampling share.
    pub struct Priors {
        /// Where to start: vote (the default), random, identity, pooled, or a file of starting classes or
        /// CmdStan output
        init: Option<Start> as "START",
        /// "flat" for maximum likelihood, or a multiple of the default prior's strength. To state an
        /// accuracy, use `prior_accuracy`
        prior: Option<PriorStrength> as "STRENGTH",
        /// The accuracy to expect, as if seen on N items of each class (10 unless given): 0.8 for all
        /// workers, ann=0.95:50 for one. Repeat it for several
        prior_accuracy: Vec<Belief> as "[WORKER=]P[:N]",
        /// Hold the prevalence at these shares, in class order
        prevalence: Vec<f64> as "P,Q",
    }
}

impl Priors {
    pub(in crate::tasks) fn to_prior(&self) -> Option<Prior> {
        let mut prior = match self.prior {
            None if self.prior_accuracy.is_empty() => return None,
            None => Prior::default(),
            Some(PriorStrength::Flat) => Prior::flat(),
            Some(PriorStrength::Times(factor)) => Prior::default().scaled(factor),
        };
        for Belief { worker, accuracy, strength } in &self.prior_accuracy {
            prior = match worker {
                Some(worker) => prior.accuracy_of(worker, *accuracy, *strength),
                None => prior.accuracy(*accuracy, *strength),
            };
        }
        Some(prior)
    }

    pub(in crate::tasks) fn to_init(
        &self,
        data: &Annotations,
        job: &Job<'_>,
    ) -> Result<Option<Init>> {
        let Some(start) = &self.init else { return Ok(None) };
        Ok(Some(match start {
            Start::Vote => Init::vote(),
            Start::Random => Init::random(),
            Start::Identity => Init::identity(),
            Start::Pooled => Init::pooled(),
            Start::From(input) => {
                let reader = Reader::new().beside(data);
                match input.path() {
                    Some(path) => reader.read_init(path, data)?,
                    None => Init::classes(reader.read_truth(input.source(job)?)?),
                }
            }
        }))
    }
}

/// Where fitting starts. [`Init`] describes each.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Start {
    /// The vote.
    Vote,
    /// Random matrices.
    Random,
    /// Matrices near the identity.
    Identity,
    /// The pooled model's fit.
    Pooled,
    /// A table with a class for each item, or a file of CmdStan output.
    From(Input),
}

impl Value for Start {
    const IS_PATH: bool = true;

    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "vote" => Ok(Self::Vote),
            "random" => Ok(Self::Random),
            "identity" => Ok(Self::Identity),
            "pooled" => Ok(Self::Pooled),
            path if Path::new(path).is_file() => Ok(Self::From(path.into())),
            _ => Err("give vote, random, identity, pooled or a file that exists".to_owned()),
        }
    }

    fn to_argument(&self) -> Argument {
        let name = match self {
            Self::Vote => "vote",
            Self::Random => "random",
            Self::Identity => "identity",
            Self::Pooled => "pooled",
            Self::From(input) => return input.to_argument(),
        };
        Argument::Text(name.to_owned())
    }

    fn from_input(input: &Input) -> Option<Self> {
        Some(Self::From(input.clone()))
    }
}

/// How strong the prior is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PriorStrength {
    /// There is none, which gives maximum likelihood.
    Flat,
    /// This multiple of the default.
    Times(f64),
}

impl Value for PriorStrength {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "flat" => Ok(Self::Flat),
            _ => text.parse().map(Self::Times).map_err(|_| "give flat or a number".to_owned()),
        }
    }

    fn to_argument(&self) -> Argument {
        match self {
            Self::Flat => Argument::Text("flat".to_owned()),
            Self::Times(factor) => factor.to_argument(),
        }
    }
}

/// An accuracy to expect of all workers, or of one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Belief {
    worker: Option<String>,
    accuracy: f64,
    strength: f64,
}

impl Belief {
    /// Of all workers, as if it had been seen on 10 items of each class.
    pub fn new(accuracy: f64) -> Self {
        Self { worker: None, accuracy, strength: 10.0 }
    }

    /// Of this worker only.
    pub fn worker(self, worker: impl Into<String>) -> Self {
        Self { worker: Some(worker.into()), ..self }
    }

    /// As if it had been seen on this many items of each class.
    pub fn strength(self, strength: f64) -> Self {
        Self { strength, ..self }
    }
}

impl Value for Belief {
    const ARITY_OF_SEVERAL: Arity = Arity::Repeated;

    fn parse(text: &str) -> Result<Self, String> {
        let (worker, numbers) = match text.rsplit_once('=') {
            Some((worker, numbers)) => (Some(worker.trim().to_owned()), numbers),
            None => (None, text),
        };
        let (accuracy, strength) = match numbers.split_once(':') {
            Some((accuracy, strength)) => (accuracy, Some(strength)),
            None => (numbers, None),
        };
        let accuracy = f64::parse(accuracy).ok().filter(|accuracy| (0.0..=1.0).contains(accuracy));
        let belief = Self { worker, ..Self::new(accuracy.ok_or("give an accuracy from 0 to 1")?) };
        match strength.map(f64::parse) {
            None => Ok(belief),
            Some(Ok(strength)) => Ok(belief.strength(strength)),
            Some(Err(_)) => Err("give a number of items after the colon, as in 0.9:20".to_owned()),
        }
    }

    fn to_argument(&self) -> Argument {
        let worker = self.worker.as_ref().map(|worker| format!("{worker}=")).unwrap_or_default();
        Argument::Text(format!("{worker}{}:{}", self.accuracy, self.strength))
    }
}
