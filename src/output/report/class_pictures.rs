//! The numbers behind the pictures of a fit of classes.

use super::Picture;
use crate::Fit;
use crate::audit::Audit;
use crate::numeric::{simplex, vector};
use crate::output::pictures::bars::{self, Bar};
use crate::output::pictures::heat_map;
use crate::output::pictures::intervals::{self, Axis};
use crate::plan::Outlook;
use crate::quality::WorkerQuality;
use crate::text::grouped_count as count;

use super::layout::short_name;

const MAX_SHARES: usize = 30;
const MAX_MAP_LABELS: usize = 16;
const MAX_WORKER_MAPS: usize = 6;
const CONFIDENCE_EDGES: [f64; 8] = [0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

pub(super) fn class_sizes(fit: &Fit) -> Picture {
    let sizes = fit.data().classes().iter().zip(fit.class_sizes());
    let bars = sizes.map(|(class, count)| Bar { name: class.to_owned(), count, is_amber: false });
    bars::draw("classes", "Items by their likeliest class", bars.collect(), fit.items().len())
}

/// The bins narrow towards 1, where decisions are made, and one ends at the threshold.
pub(super) fn histogram(
    confidences: impl ExactSizeIterator<Item = f64>,
    threshold: f64,
) -> Picture {
    let mut edges =
        Vec::from_iter(CONFIDENCE_EDGES.into_iter().chain([threshold]).filter(|&edge| edge < 1.0));
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    let bar = |(&low, &high): (&f64, &f64)| Bar {
        name: format!("{}–{}%", (100.0 * low) as f32, (100.0 * high) as f32),
        count: 0.0,
        is_amber: low < threshold,
    };
    let mut bars = Vec::from_iter(edges.iter().zip(edges.iter().skip(1).chain(&[1.0])).map(bar));
    let n_items = confidences.len();
    for confidence in confidences {
        bars[edges.partition_point(|&edge| confidence >= edge - simplex::TIE) - 1].count += 1.0;
    }
    bars.reverse();
    bars.pop_if(|bar| bar.count == 0.0);
    bars::draw("confidence", "Items by confidence", bars, n_items)
}

/// Of very many classes, the commonest.
pub(super) fn true_shares(fit: &Fit, audit: &Audit) -> Picture {
    let mut rows =
        Vec::from_iter(fit.data().classes().iter().zip(audit.shares()).map(|(class, share)| {
            in_percent(class.to_owned(), share.estimate(), (share.lower(), share.upper()))
        }));
    let mut caption = "Each class's true share of the items".to_owned();
    if rows.len() > MAX_SHARES {
        rows.sort_by(|a, b| b.value.total_cmp(&a.value));
        rows.truncate(MAX_SHARES);
        caption = format!("The true shares of the {MAX_SHARES} commonest classes");
    }
    intervals::draw(
        "shares",
        &caption,
        &rows,
        &Axis { title: "Share, %", note: "", n_decimals: 0, reference: None },
    )
}

pub(super) fn forecast(outlooks: &[Outlook]) -> Picture {
    let row = |it: &Outlook| {
        in_percent(count(it.labels_per_item() as usize, "label"), it.accuracy(), it.range())
    };
    let axis = Axis { title: "Accuracy, %", note: "", n_decimals: 1, reference: None };
    intervals::draw(
        "forecast",
        "Accuracy by the number of labels per item",
        &Vec::from_iter(outlooks.iter().map(row)),
        &axis,
    )
}

fn in_percent(name: String, share: f64, (lower, upper): (f64, f64)) -> intervals::Row {
    intervals::Row {
        name,
        value: 100.0 * share,
        interval: Some((100.0 * lower, 100.0 * upper)),
        ranks: None,
    }
}

/// One map for the whole crowd, then the busiest flagged workers' and the busiest others'.
pub(super) fn heat_maps(fit: &Fit, workers: &[WorkerQuality]) -> Vec<Picture> {
    let data = fit.data();
    if data.label_names().len() > MAX_MAP_LABELS {
        return Vec::new();
    }
    let mut busiest: Vec<&WorkerQuality> = workers.iter().collect();
    busiest.sort_by_key(|worker| std::cmp::Reverse(worker.n_labels()));
    let (flagged, others): (Vec<_>, Vec<_>) =
        busiest.into_iter().partition(|worker| !worker.flags().is_empty());
    let chosen = Vec::from_iter(
        flagged.into_iter().take(MAX_WORKER_MAPS / 2).chain(others).take(MAX_WORKER_MAPS - 1),
    );
    let of_workers = chosen.iter().map(|worker| {
        let flags: String =
            worker.flags().iter().map(|flag| format!(", {}", flag.kind())).collect();
        format!(
            "{}: {}{flags}",
            short_name(&data.workers()[worker.id()]),
            count(worker.n_labels(), "label")
        )
    });
    let captions = std::iter::once(format!("All workers: {}", count(data.n_labels(), "label")))
        .chain(of_workers);
    captions
        .zip(confusions(fit, &chosen))
        .map(|(caption, counts)| heat_map(fit, &counts, &caption))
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

fn heat_map(fit: &Fit, counts: &[f64], caption: &str) -> Picture {
    let data = fit.data();
    let mut rows = Vec::new();
    for (diagonal, (class, counts)) in
        data.classes().iter().zip(counts.chunks_exact(data.n_answers())).enumerate()
    {
        let total = vector::sum(counts);
        if total > 0.0 {
            rows.push(heat_map::Row {
                class,
                diagonal,
                shares: counts.iter().map(|count| count / total).collect(),
            });
        }
    }
    heat_map::draw("confusion", caption, &Vec::from_iter(data.label_names().iter()), &rows)
}
