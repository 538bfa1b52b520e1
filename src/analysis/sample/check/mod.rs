//! Whether the labels look like those that the model would give.

mod agreement;
mod patterns;

pub(crate) use patterns::Patterns;

use super::Model;
use super::{Draws, Sampler};
use crate::{Annotations, Monitor, Result, Warning, WarningKind};

/// How often each of the two checks may warn of a model that is right.
const FALSE_ALARMS: f64 = 0.015;

/// What the checks found. Items with gold take no part, since they need not be typical.
#[derive(Clone, Default)]
pub(super) struct Check {
    pub patterns: Option<Patterns>,
    pub notes: Vec<String>,
    pub warning: Option<Warning>,
}

/// What a check makes of the labels.
enum Verdict {
    Fits(String),
    Dependence(String),
    /// The model expects another level of agreement altogether, which comes from its prior.
    Prior(String),
}

pub(super) fn run(
    sampler: &Sampler,
    data: &Annotations,
    draws: &Draws,
    n_parameters: usize,
    monitor: Monitor<'_>,
) -> Result<Check> {
    let can_tell = |&item: &usize| !data.prior(item).is_known() && data.votes.n_labels_on(item) > 1;
    let items: Vec<usize> = (0..data.n_items()).filter(can_tell).collect();
    if items.is_empty() || data.n_classes() == 1 {
        return Ok(Check::default());
    }
    let data = data.selected(&items);
    let patterns = Patterns::new(sampler, &data, n_parameters, monitor)?;
    let agreement = agreement::verdict(sampler, &data, patterns.as_ref(), draws, monitor)?;

    let mut notes = Vec::new();
    let mut findings = Vec::new();
    let mut remedy = match (sampler.model == Model::RandomEffects, data.n_classes()) {
        (true, _) => {
            "some workers may be more alike than this model allows; try it without one of them, or add `gold`"
        }
        _ if sampler.model != Model::DawidSkene && !data.is_anonymous() => {
            "try `model` dawid-skene, in which workers differ more"
        }
        (false, 2) if !data.is_anonymous() => {
            "workers seem to make their mistakes on the same items, so try `model` random-effects"
        }
        _ => {
            "workers seem to make their mistakes on the same items, so check a random sample with the command audit"
        }
    };
    for verdict in patterns.iter().filter_map(|patterns| patterns.verdict(&data)).chain(agreement) {
        match verdict {
            Verdict::Fits(note) => notes.push(note),
            Verdict::Dependence(finding) => findings.push(finding),
            Verdict::Prior(finding) => {
                if findings.is_empty() {
                    remedy = "the prior may outweigh each worker's few labels; give a \
                              `prior_accuracy`, or try `model` homogeneous";
                }
                findings.push(finding);
            }
        }
    }
    let warning = (!findings.is_empty()).then(|| {
        let model = &sampler.model;
        let findings = findings.join(", and ");
        let problem = format!(
            "the {model} model does not fit, so its intervals may be too narrow: {findings}"
        );
        Warning::new(WarningKind::Misfit, problem).with_remedy(remedy)
    });
    Ok(Check { patterns, notes, warning })
}
