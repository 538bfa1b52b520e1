//! The sections `comparisons` and `result` of a ranking.

use std::borrow::Cow;

use serde::Deserialize;

use super::{Warning, each};
use crate::data::comparisons;
use crate::saved::answers::ComparisonsSection;
use crate::{quality, ranking};

frozen_enum!(Winner => crate::Winner { Left, Right, Tie });
frozen_enum!(FlagKind => quality::FlagKind { Constant, Random, Adversarial, Copying, Inaccurate });

#[derive(Deserialize)]
pub(in crate::saved) struct Comparisons {
    things: Vec<String>,
    workers: Vec<String>,
    rows: Vec<Comparison>,
    controls: Vec<f64>,
    gold: Vec<[u32; 2]>,
}

#[derive(Deserialize)]
struct Comparison {
    worker: u32,
    things: [u32; 2],
    winner: Winner,
}

impl From<Comparisons> for ComparisonsSection<'static> {
    fn from(saved: Comparisons) -> Self {
        let row = |Comparison { worker, things, winner }| comparisons::Comparison {
            worker,
            things,
            winner: winner.into(),
        };
        Self {
            things: each(saved.things),
            workers: each(saved.workers),
            rows: saved.rows.into_iter().map(row).collect(),
            controls: saved.controls.into(),
            gold: saved.gold.into(),
            counts: Cow::default(),
            cluster_names: Vec::new(),
            clusters: Cow::default(),
            batches: Cow::default(),
            item_data: Default::default(),
        }
    }
}

/// The section `result`.
#[derive(Deserialize)]
pub(in crate::saved) struct Standings {
    ranker: Ranker,
    places: Vec<Place>,
    judges: Vec<Judge>,
    control: Option<f64>,
    n_passes: usize,
    warnings: Vec<Warning>,
}

#[derive(Deserialize)]
struct Ranker {
    workers: bool,
    prior: bool,
}

impl From<Standings> for ranking::Found {
    fn from(saved: Standings) -> Self {
        Self {
            ranker: ranking::Ranker::new().workers(saved.ranker.workers).prior(saved.ranker.prior),
            places: each(saved.places),
            judges: each(saved.judges),
            control: saved.control,
            n_passes: saved.n_passes,
            n_whole_rankings: 0,
            warnings: each(saved.warnings),
        }
    }
}

#[derive(Deserialize)]
struct Place {
    name: String,
    score: f64,
    error: f64,
    rank: usize,
    n_comparisons: usize,
    group: usize,
}

impl From<Place> for ranking::Place {
    fn from(Place { name, score, error, rank, n_comparisons, group }: Place) -> Self {
        Self { name, score, error, rank, n_comparisons, group }
    }
}

#[derive(Deserialize)]
struct Judge {
    n_comparisons: usize,
    accuracy: Option<f64>,
    left_share: Option<f64>,
    reliability: (f64, f64),
    bias: f64,
    flags: Vec<Flag>,
}

#[derive(Deserialize)]
struct Flag {
    kind: FlagKind,
    evidence: String,
}

impl From<Judge> for ranking::Judge {
    fn from(
        Judge { n_comparisons, accuracy, left_share, reliability, bias, flags }: Judge,
    ) -> Self {
        let flag = |flag: Flag| quality::Flag::new(flag.kind.into(), flag.evidence);
        let flags = flags.into_iter().map(flag).collect();
        Self { n_comparisons, accuracy, left_share, reliability, bias, flags }
    }
}
