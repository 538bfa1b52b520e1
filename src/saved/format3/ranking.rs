//! The sections `comparisons` and `result` of a ranking.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::labels::Batches;
use super::{Mirror, Warning, contradiction};
use crate::data::comparisons::{self, checked_count};
use crate::intern::Interner;
use crate::{Comparisons, ItemData, Result, quality, ranking};

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct ComparisonsSection<'a> {
    things: Vec<Cow<'a, str>>,
    workers: Vec<Cow<'a, str>>,
    rows: Vec<Comparison>,
    controls: Cow<'a, [f64]>,
    gold: Cow<'a, [[u32; 2]]>,
    #[serde(default)]
    counts: Cow<'a, [f64]>,
    #[serde(default)]
    cluster_names: Vec<Cow<'a, str>>,
    #[serde(default)]
    clusters: Cow<'a, [Option<u32>]>,
    #[serde(default)]
    batches: Batches,
    #[serde(default)]
    item_data: ItemData,
}

mirror!(struct Comparison = comparisons::Comparison { worker: u32, things: [u32; 2], winner: Winner });
mirror!(enum Winner = crate::Winner { Left, Right, Tie });

impl<'a> ComparisonsSection<'a> {
    pub fn new(data: &'a Comparisons) -> Self {
        Self {
            things: data.things().map(Cow::from).collect(),
            workers: data.workers().map(Cow::from).collect(),
            rows: Mirror::of(&data.rows),
            controls: data.controls.as_slice().into(),
            gold: data.gold.as_slice().into(),
            counts: data.counts.as_slice().into(),
            cluster_names: data.cluster_names.strings().iter().map(Cow::from).collect(),
            clusters: data.clusters.as_slice().into(),
            batches: Mirror::of(&data.batches),
            item_data: data.item_data.clone(),
        }
    }

    pub fn restore(self) -> Result<Comparisons> {
        let data = Comparisons {
            things: Interner::from_iter(self.things),
            workers: Interner::from_iter(self.workers),
            rows: self.rows.restore(),
            controls: self.controls.into(),
            counts: self.counts.into(),
            cluster_names: Interner::from_iter(self.cluster_names),
            clusters: self.clusters.into(),
            batches: self.batches.restore(),
            gold: self.gold.into(),
            item_data: self.item_data,
            warnings: Vec::new(),
        };
        let pairs = data.rows.iter().map(|row| &row.things).chain(&data.gold);
        let is_sound = pairs.flatten().all(|&thing| (thing as usize) < data.things().len())
            && data.rows.iter().all(|row| (row.worker as usize) < data.workers().len())
            && [0, data.rows.len()].contains(&data.controls.len())
            && data.counts.len().max(data.clusters.len()) <= data.rows.len()
            && data.counts.iter().all(|&count| checked_count(count).is_ok())
            && data
                .clusters
                .iter()
                .flatten()
                .all(|&it| (it as usize) < data.cluster_names.strings().len());
        is_sound.then_some(data).ok_or_else(contradiction)
    }
}

mirror! {
    /// The section `result`.
    struct Standings = ranking::Found {
        ranker: Ranker,
        places: Vec<Place>,
        judges: Vec<Judge>,
        control: Option<f64>,
        n_passes: usize,
        #[serde(default)]
        n_whole_rankings: usize,
        warnings: Vec<Warning>,
    }
}

mirror! {
    struct Ranker = ranking::Ranker {
        workers: bool,
        prior: bool,
        #[serde(default = "crate::saved::format2::scale")]
        scale: Scale,
    }
}

mirror!(enum Scale = ranking::Scale { LogOdds, Elo });

mirror! {
    struct Place = ranking::Place {
        name: String,
        score: f64,
        error: f64,
        rank: usize,
        n_comparisons: usize,
        group: usize,
    }
}

mirror! {
    struct Judge = ranking::Judge {
        n_comparisons: usize,
        accuracy: Option<f64>,
        left_share: Option<f64>,
        reliability: (f64, f64),
        bias: f64,
        flags: Vec<Flag>,
    }
}

mirror!(struct Flag = quality::Flag { kind: FlagKind, evidence: String });
mirror!(enum FlagKind = quality::FlagKind { Constant, Random, Adversarial, Copying, Inaccurate, Dissenting });
