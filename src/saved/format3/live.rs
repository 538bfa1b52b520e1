//! The section `project` of a live project.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::mirror::each;
use super::{Mirror, Repeats};
use crate::allocate::value;
use crate::analysis::design_effect::DesignEffect;
use crate::data::statements;
use crate::live::{Snapshot, item_queue, votes, workers};

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct Project<'a> {
    confidence: f64,
    scheme: Scheme,
    classes: Cow<'a, [String]>,
    items: Vec<Cow<'a, str>>,
    workers: Vec<Cow<'a, str>>,
    ballots: Vec<Ballot>,
    /// Each with its item and its worker.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    statements: Vec<((u32, u32), Statement)>,
    standings: Standings,
    agenda: Agenda,
    crowd: Option<Crowd>,
}

impl<'a> Project<'a> {
    pub fn new(snapshot: Snapshot<'a>) -> Self {
        Self {
            confidence: snapshot.confidence,
            scheme: Scheme::of(&snapshot.scheme),
            classes: snapshot.classes,
            items: snapshot.items,
            workers: snapshot.workers,
            ballots: each(&*snapshot.votes),
            statements: each(&snapshot.statements),
            standings: Standings::of(&snapshot.worker_states),
            agenda: Agenda::of(&snapshot.queue),
            crowd: Mirror::of(&snapshot.crowd),
        }
    }

    pub fn restore(self) -> Snapshot<'a> {
        Snapshot {
            confidence: self.confidence,
            scheme: Cow::Owned(self.scheme.restore()),
            classes: self.classes,
            items: self.items,
            workers: self.workers,
            votes: Cow::Owned(self.ballots.restore()),
            statements: self.statements.restore(),
            worker_states: Cow::Owned(self.standings.restore()),
            queue: Cow::Owned(self.agenda.restore()),
            crowd: self.crowd.restore(),
        }
    }
}

mirror! {
    struct Scheme = crate::Scheme {
        classes: Option<Vec<String>>,
        external: Vec<String>,
        ordinal: bool,
        repeats: Option<Repeats>,
        merge_spellings: Option<bool>,
    } unsaved { missing, stating, is_for_prediction }
}

mirror!(struct Ballot = votes::ItemVotes { votes: Vec<Vote>, gold: Option<u32> });
mirror!(struct Vote = votes::Vote { worker: u32, answer: Answer, credit: Option<f32> });
mirror!(enum Answer = votes::Response { Class(class: u32), External(label: u32), Awaited, Withdrawn });
mirror!(enum Statement = statements::Statement { Confidence(chance: u32), Distribution(shares: Vec<(u32, u32)>) });

mirror!(struct Standings = workers::WorkerStates { workers: Vec<Standing>, crowd: Tally });
mirror!(struct Tally = workers::AccuracyCounts { n_checked: f64, right: f64 });

mirror! {
    struct Standing = workers::WorkerState {
        n_labels: usize,
        tally as counts: Tally,
        fitted_edge: f64,
        is_flagged: bool,
        is_dismissed: bool,
        turn: f64,
    }
}

mirror! {
    struct Agenda = item_queue::ItemQueue {
        gains: Vec<Option<f64>>,
        stale: Vec<u32>,
        parked: BTreeSet<u32>,
        clock: f64,
    } unsaved { is_stale, order }
}

mirror!(struct Crowd = value::Crowd { accuracy: f64, worth as design_effect: Worth });

mirror! {
    struct Worth = DesignEffect {
        #[serde(default = "crate::saved::format2::redundancy")]
        redundancy: f64,
        independence: f64,
    }
}
