//! Scores the models of spans, boxes and transcripts on public data, and searches a grid for their constants.
//!
//!     cargo run --release --features tuning --example tune_marks -- DATA
//!
//! Each study is also scored with the constants that are best on the other studies of its kind.

use std::collections::BTreeMap;
use std::path::Path;

use crowdlabel::io::{Reader, Source};
use crowdlabel::marks::{
    BoundingBox, Constants, KnownMarks, Mark, MarkFit, MarkScores, Markings, Span, Word,
};
use crowdlabel::{Monitor, Result};

struct Set<M> {
    name: String,
    study: String,
    data: Markings<M>,
    truth: KnownMarks<M>,
}

/// The sets of one kind in the index, whose first columns are a name, a kind and a study.
macro_rules! sets {
    ($mark:ty, $directory:expr, $kind:literal) => {{
        let mut sets = Vec::<Set<$mark>>::new();
        for line in std::fs::read_to_string($directory.join("index.csv"))?.lines() {
            if let [name, $kind, study, ..] = Vec::from_iter(line.split(','))[..] {
                let [labels, truth] = ["label.csv", "truth.csv"]
                    .map(|file| Source::path($directory.join(name).join(file)));
                let (data, _) = Reader::new().read_markings([labels], None, Monitor::default())?;
                sets.push(Set {
                    name: name.into(),
                    study: study.into(),
                    data,
                    truth: Reader::new().read_known_marks(truth)?,
                });
            }
        }
        sets
    }};
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let directory = std::env::args().nth(1).ok_or("give the directory of the public data")?;
    let directory = Path::new(&directory);
    let usual = Constants::CURRENT;
    let of_spans = [0.3, 0.35, 0.4, 0.45, 0.5].into_iter().flat_map(|span_threshold| {
        [1.0, 3.0, 10.0].map(|unmarked_words| Constants { span_threshold, unmarked_words, ..usual })
    });
    let of_boxes = [0.2, 0.25, 0.3, 0.4, 0.5].into_iter().flat_map(|box_threshold| {
        [1.0, 2.0, 3.0, 4.0].map(|recall_exponent| Constants {
            box_threshold,
            recall_exponent,
            ..usual
        })
    });
    let of_words = [0.25, 0.5, 0.75, 1.0].map(|gap_weight| Constants { gap_weight, ..usual });
    tune(&sets!(Span, directory, "spans"), &Vec::from_iter(of_spans))?;
    tune(&sets!(BoundingBox, directory, "boxes"), &Vec::from_iter(of_boxes))?;
    Ok(tune(&sets!(Word, directory, "transcripts"), &of_words)?)
}

fn tune<M: Mark>(sets: &[Set<M>], grid: &[Constants]) -> Result<()> {
    let merits_with = |constants: &Constants| -> Result<Vec<f64>> {
        sets.iter()
            .map(|set| {
                Ok(merit(&MarkFit::with_constants(&set.data, constants)?.evaluate(&set.truth)?))
            })
            .collect()
    };
    let merits = grid.iter().map(merits_with).collect::<Result<Vec<_>>>()?;
    let best_without = |study: &str| {
        let on_others = |at: &usize| {
            mean_by_study(
                sets.iter().zip(merits[*at].clone()).filter(|(set, _)| set.study != study),
            )
        };
        (0..grid.len())
            .max_by(|a, b| on_others(a).total_cmp(&on_others(b)))
            .expect("the grid has constants")
    };
    let left_out = Vec::from_iter(
        sets.iter().enumerate().map(|(at, set)| merits[best_without(&set.study)][at]),
    );
    let current = merits_with(&Constants::CURRENT)?;
    let sure = sets.iter().map(right_when_sure).collect::<Result<Vec<_>>>()?;

    println!(
        "\n| Set | Today's constants | Its study left out | Right when sure |\n|---|--:|--:|--:|"
    );
    let print = |name: &str, figures: [f64; 3]| {
        let [current, left_out, sure] = figures.map(|share| 100.0 * share.abs());
        println!("| {name} | {current:.2} | {left_out:.2} | {sure:.0} |");
    };
    for (at, set) in sets.iter().enumerate() {
        print(&set.name, [current[at], left_out[at], sure[at]]);
    }
    print(
        "mean by study",
        [current, left_out, sure].map(|figures| mean_by_study(sets.iter().zip(figures))),
    );
    println!("\nBest on all the studies: {:?}", grid[best_without("")]);
    Ok(())
}

/// More is better.
fn merit(scores: &MarkScores) -> f64 {
    scores.f1().or(scores.word_error_rate().map(|rate| -rate)).unwrap_or(0.0)
}

/// The precision of the spans or boxes that have a confidence of 0.9. It is NaN for words, and where there are none.
fn right_when_sure<M: Mark>(set: &Set<M>) -> Result<f64> {
    let fit = MarkFit::new(&set.data)?;
    let sure = KnownMarks::from_pairs(fit.items().map(|item| {
        let marks = item.marks().iter().zip(item.confidences());
        (
            item.name(),
            marks.filter(|&(_, &confidence)| confidence >= 0.9).map(|(mark, _)| mark.clone()),
        )
    }))?;
    Ok(MarkScores::of(&sure, &set.truth)?.precision().unwrap_or(f64::NAN))
}

fn mean_by_study<'a, M: 'a>(figures: impl Iterator<Item = (&'a Set<M>, f64)>) -> f64 {
    let mut studies = BTreeMap::<&str, Vec<f64>>::new();
    for (set, figure) in figures.filter(|(_, figure)| !figure.is_nan()) {
        studies.entry(&set.study).or_default().push(figure);
    }
    let mean = |figures: &Vec<f64>| figures.iter().sum::<f64>() / figures.len() as f64;
    mean(&studies.values().map(mean).collect())
}
