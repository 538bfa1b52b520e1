//! The numbers behind the report's charts.

use crate::Fit;
use crate::audit::Audit;
use crate::metrics::Bin;
use crate::numeric::vector;
use crate::quality::WorkerQuality;

use super::Percent;
use crate::text::grouped_count as count;

const MAX_BARS: usize = 20;
const MAX_MAP_LABELS: usize = 16;
const MAX_WORKER_MAPS: usize = 6;
const CONFIDENCE_EDGES: [f64; 8] = [0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

pub(super) struct Bar {
    pub name: String,
    pub value: String,
    /// From 0 to 1.
    pub size: f64,
    pub is_muted: bool,
}

fn bars(counts: Vec<(String, f64, bool)>, total: usize) -> Vec<Bar> {
    let largest = counts.iter().map(|&(_, n, _)| n).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |(name, n, is_muted): (String, f64, bool)| {
        let value =
            format!("{} · {}", crate::text::grouped(n.round() as usize), Percent(n / total as f64));
        Bar { name, value, size: n / largest, is_muted }
    };
    counts.into_iter().map(bar).collect()
}

pub(super) fn class_shares(fit: &Fit) -> Vec<Bar> {
    let sizes = fit.data().classes().iter().zip(fit.class_sizes());
    let mut counts: Vec<_> = sizes.map(|(class, n)| (class.to_owned(), n, false)).collect();
    if counts.len() > MAX_BARS {
        counts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rest = counts.split_off(MAX_BARS - 1);
        counts.push((
            format!("{} others", rest.len()),
            rest.iter().map(|&(_, n, _)| n).sum(),
            true,
        ));
    }
    bars(counts, fit.items().len())
}

/// The bins narrow towards 1, where decisions are made, and one ends at the threshold.
pub(super) fn histogram(fit: &Fit, threshold: f64) -> Vec<Bar> {
    let mut edges: Vec<f64> =
        CONFIDENCE_EDGES.into_iter().chain([threshold]).filter(|&edge| edge < 1.0).collect();
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    let ends = edges.iter().skip(1).chain(&[1.0]);
    let name = |low: f64, high: f64| format!("{}–{}%", (100.0 * low) as f32, (100.0 * high) as f32);
    let mut counts: Vec<_> = edges
        .iter()
        .zip(ends)
        .map(|(&low, &high)| (name(low, high), 0.0, low < threshold))
        .collect();
    fit.items()
        .for_each(|item| counts[edges.partition_point(|&edge| item.is_settled(edge)) - 1].1 += 1.0);
    counts.reverse();
    if counts.last().is_some_and(|&(_, n, _)| n == 0.0) {
        counts.pop();
    }
    bars(counts, fit.items().len())
}

/// On a square of side 100, from its top left.
pub(super) struct Dot {
    pub x: f64,
    pub y: f64,
    pub radius: f64,
    pub title: String,
}

pub(super) fn reliability(audit: &Audit) -> Vec<Dot> {
    let dot = |bin: Bin| Dot {
        x: 100.0 * bin.confidence(),
        y: 100.0 * (1.0 - bin.accuracy()),
        radius: 0.8 + 5.0 * (bin.n_items() as f64 / audit.n_checked() as f64).sqrt(),
        title: format!(
            "{}: {} sure, {} right",
            count(bin.n_items(), "item"),
            Percent(bin.confidence()),
            Percent(bin.accuracy())
        ),
    };
    audit.reliability().map(dot).collect()
}

pub(super) struct HeatMap<'a> {
    pub title: &'a str,
    pub detail: String,
    pub labels: Vec<&'a str>,
    /// Each class that has labels, with the share that each label has of them.
    pub rows: Vec<(&'a str, Vec<Tile>)>,
}

pub(super) struct Tile {
    pub share: f64,
    pub style: &'static str,
}

/// One map for the whole crowd, then the busiest flagged workers' and the busiest others'.
pub(super) fn heat_maps<'a>(fit: &'a Fit, workers: &[WorkerQuality]) -> Vec<HeatMap<'a>> {
    let data = fit.data();
    if data.label_names().len() > MAX_MAP_LABELS {
        return Vec::new();
    }
    let mut busiest: Vec<&WorkerQuality> = workers.iter().collect();
    busiest.sort_by_key(|worker| std::cmp::Reverse(worker.n_labels()));
    let (flagged, others): (Vec<_>, Vec<_>) =
        busiest.into_iter().partition(|worker| !worker.flags().is_empty());
    let chosen =
        flagged.into_iter().take(MAX_WORKER_MAPS / 2).chain(others).take(MAX_WORKER_MAPS - 1);
    let chosen = Vec::from_iter(chosen);
    let counts = confusions(fit, &chosen);
    let all = ("All workers", count(data.n_labels(), "label"));
    let headings = chosen.iter().map(|worker| {
        let flags: String =
            worker.flags().iter().map(|flag| format!(", {}", flag.kind())).collect();
        (&data.workers()[worker.id()], count(worker.n_labels(), "label") + &flags)
    });
    let headings = std::iter::once(all).chain(headings);
    headings
        .zip(counts)
        .map(|((title, detail), counts)| heat_map(fit, &counts, title, detail))
        .collect()
}

/// Counts by class and label: of all workers, and then of each chosen one.
fn confusions(fit: &Fit, chosen: &[&WorkerQuality]) -> Vec<Vec<f64>> {
    let (data, n_labels) = (fit.data(), fit.data().n_answers());
    let mut places = vec![0; data.n_workers()];
    chosen.iter().zip(1..).for_each(|(worker, place)| places[worker.id().index()] = place);
    let mut counts = vec![vec![0.0; data.n_classes() * n_labels]; 1 + chosen.len()];
    for item in 0..data.n_items() {
        for (class, share) in fit.winners(item) {
            for (worker, label, count) in data.votes.counted(item) {
                counts[places[worker]][class * n_labels + label] += count * share;
            }
        }
    }
    let (all, own) = counts.split_at_mut(1);
    own.iter().for_each(|own| vector::add(&mut all[0], own));
    counts
}

fn heat_map<'a>(fit: &'a Fit, counts: &[f64], title: &'a str, detail: String) -> HeatMap<'a> {
    let (data, counts) = (fit.data(), counts.chunks_exact(fit.data().n_answers()));
    let row = |(index, (class, row)): (usize, (&'a str, &[f64]))| {
        let total: f64 = row.iter().sum();
        let tile = |(label, n): (usize, f64)| match n / total {
            share if label != index => Tile { share, style: "wrong" },
            share => Tile { share, style: if share > 0.6 { "right dark" } else { "right" } },
        };
        (total > 0.0).then(|| (class, row.iter().copied().enumerate().map(tile).collect()))
    };
    let rows = data.classes().iter().zip(counts).enumerate().filter_map(row).collect();
    HeatMap { title, detail, labels: data.label_names().iter().collect(), rows }
}
