//! The section `project` of a live project.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::Deserialize;

use super::{Repeats, each};
use crate::allocate::value;
use crate::analysis::design_effect::DesignEffect;
use crate::live::{Snapshot, item_queue, votes, workers};

#[derive(Deserialize)]
pub(in crate::saved) struct Project {
    confidence: f64,
    scheme: Scheme,
    classes: Vec<String>,
    items: Vec<String>,
    workers: Vec<String>,
    ballots: Vec<Ballot>,
    standings: Standings,
    agenda: Agenda,
    crowd: Option<Crowd>,
}

#[derive(Deserialize)]
struct Agenda {
    gains: Vec<Option<f64>>,
    stale: Vec<u32>,
    parked: BTreeSet<u32>,
    clock: f64,
}

#[derive(Deserialize)]
struct Crowd {
    accuracy: f64,
    worth: Worth,
}

#[derive(Deserialize)]
struct Worth {
    independence: f64,
}

/// What that release took the labels that are not independent to have.
const REDUNDANCY: f64 = 0.4;

impl From<Project> for Snapshot<'static> {
    fn from(saved: Project) -> Self {
        let Agenda { gains, stale, parked, clock } = saved.agenda;
        let crowd = |crowd: Crowd| value::Crowd {
            accuracy: crowd.accuracy,
            design_effect: DesignEffect {
                redundancy: REDUNDANCY,
                independence: crowd.worth.independence,
            },
        };
        Self {
            confidence: saved.confidence,
            statements: Vec::new(),
            scheme: Cow::Owned(saved.scheme.into()),
            classes: saved.classes.into(),
            items: each(saved.items),
            workers: each(saved.workers),
            votes: Cow::Owned(each(saved.ballots)),
            worker_states: Cow::Owned(workers::WorkerStates {
                workers: each(saved.standings.workers),
                crowd: saved.standings.crowd.into(),
            }),
            queue: Cow::Owned(item_queue::ItemQueue {
                gains,
                stale,
                parked,
                clock,
                ..Default::default()
            }),
            crowd: saved.crowd.map(crowd),
        }
    }
}

#[derive(Deserialize)]
struct Scheme {
    classes: Option<Vec<String>>,
    external: Vec<String>,
    ordinal: bool,
    repeats: Option<Repeats>,
    merge_spellings: Option<bool>,
}

impl From<Scheme> for crate::Scheme {
    fn from(Scheme { classes, external, ordinal, repeats, merge_spellings }: Scheme) -> Self {
        let repeats = repeats.map(Into::into);
        Self { classes, external, ordinal, repeats, merge_spellings, ..Self::new() }
    }
}

#[derive(Deserialize)]
struct Ballot {
    votes: Vec<Vote>,
    gold: Option<u32>,
}

#[derive(Deserialize)]
struct Vote {
    worker: u32,
    answer: Answer,
    credit: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Class(u32),
    External(u32),
    Awaited,
    Withdrawn,
}

impl From<Ballot> for votes::ItemVotes {
    fn from(saved: Ballot) -> Self {
        let vote = |Vote { worker, answer, credit }| {
            let answer = match answer {
                Answer::Class(class) => votes::Response::Class(class),
                Answer::External(label) => votes::Response::External(label),
                Answer::Awaited => votes::Response::Awaited,
                Answer::Withdrawn => votes::Response::Withdrawn,
            };
            votes::Vote { worker, answer, credit }
        };
        Self { votes: saved.votes.into_iter().map(vote).collect(), gold: saved.gold }
    }
}

#[derive(Deserialize)]
struct Standings {
    workers: Vec<Standing>,
    crowd: Tally,
}

#[derive(Deserialize)]
struct Standing {
    n_labels: usize,
    tally: Tally,
    fitted_edge: f64,
    is_flagged: bool,
    is_dismissed: bool,
    turn: f64,
}

impl From<Standing> for workers::WorkerState {
    fn from(saved: Standing) -> Self {
        let Standing { n_labels, tally, fitted_edge, is_flagged, is_dismissed, turn } = saved;
        Self { n_labels, counts: tally.into(), fitted_edge, is_flagged, is_dismissed, turn }
    }
}

#[derive(Deserialize)]
struct Tally {
    n_checked: f64,
    right: f64,
}

impl From<Tally> for workers::AccuracyCounts {
    fn from(Tally { n_checked, right }: Tally) -> Self {
        Self { n_checked, right }
    }
}
