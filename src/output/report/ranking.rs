//! The report on a ranking.

use super::Report;
use super::layout::{Cell, Finding, MAX_ROWS, Part, Section, short_name};
use crate::output::pictures::intervals::{self, Axis, Row, number, rank_range};
use crate::output::size;
use crate::ranking::{Judge, Place, Ranking, Scale};
use crate::text::{grouped, grouped_count as count};

const MAX_DRAWN: usize = 50;
const MAX_GROUPS: usize = 4;

/// A thing, with its best and its worst rank.
type Standing<'a> = (&'a Place, (usize, usize));

pub(super) fn part(ranking: &Ranking, report: &Report) -> Part {
    let standings = Vec::from_iter(ranking.places().iter().zip(ranking.rank_ranges()));
    let n_flagged = ranking.judges().filter(|(_, judge)| !judge.flags().is_empty()).count();
    let mut findings = vec![leader(&standings)];
    if n_flagged > 0 {
        let detail = "Their choices count for less. The table of workers has the evidence.";
        findings.push(Finding::new(
            format!("Flagged {n_flagged} of {}.", count(ranking.judges().len(), "worker")),
            detail,
            true,
        ));
    }
    findings.extend(report.findings_of(ranking.warnings()));
    Part {
        question: None,
        size: size::of_comparisons(ranking.data()),
        tiles: vec![
            ("Things ranked", grouped(standings.len())),
            (
                "Comparisons",
                grouped(
                    standings.iter().map(|(place, _)| place.n_comparisons()).sum::<usize>() / 2,
                ),
            ),
            ("Workers", grouped(ranking.data().workers().len())),
            ("Workers flagged", n_flagged.to_string()),
        ],
        findings,
        sections: vec![leaderboard(ranking, &standings), judges(ranking, report)],
        footer: method(ranking),
    }
}

fn leader(standings: &[Standing<'_>]) -> Finding {
    let first = short_name(standings[0].0.name());
    let of_first_group = Vec::from_iter(standings.iter().filter(|(place, _)| place.group() == 1));
    let scope = if of_first_group.len() < standings.len() { " in its group" } else { "" };
    match of_first_group.iter().filter(|(_, (best, _))| *best == 1).count() - 1 {
        0 => Finding::new(
            format!("“{first}” is clearly the best{scope}."),
            "Its interval lies above those of all its rivals.",
            false,
        ),
        n => {
            let detail = format!(
                "These comparisons cannot tell it apart from {}, so it may not be the best.",
                count(n, "other")
            );
            Finding::new(format!("“{first}” has the highest score{scope}."), detail, false)
        }
    }
}

fn method(ranking: &Ranking) -> String {
    let mut method = "The model is Bradley-Terry".to_owned();
    if ranking.judges().len() > 0 {
        method += ", with a reliability and a bias for each worker";
    }
    method += ".";
    if ranking.control_effect().is_some() {
        method += " The scores are adjusted for an advantage that was measured in each comparison, such as length.";
    }
    if !ranking.data().clusters.is_empty() {
        method += " The intervals allow for clusters of comparisons.";
    }
    method
}

fn leaderboard(ranking: &Ranking, standings: &[Standing<'_>]) -> Section {
    let (title, n_decimals, meaning) = match ranking.ranker().scale {
        Scale::Elo => {
            ("Elo rating", 0, "A thing that is 400 points ahead wins ten times for each loss.")
        }
        Scale::LogOdds => {
            ("Score", 2, "A thing that is one point ahead wins about 73% of the time.")
        }
    };
    let groups = Vec::from_iter(standings.chunk_by(|a, b| a.0.group() == b.0.group()));
    let picture = |group: &&[Standing<'_>]| {
        let row = |&(place, ranks): &Standing<'_>| Row {
            name: place.name().to_owned(),
            value: place.score(),
            interval: Some(place.interval()),
            ranks: Some(ranks),
        };
        let mut caption = "Scores with 95% intervals".to_owned();
        if groups.len() > 1 {
            caption += &format!(", in group {}", group[0].0.group());
        }
        if group.len() > MAX_DRAWN {
            caption += &format!(": the best {MAX_DRAWN} of {}", grouped(group.len()));
        }
        let rows = Vec::from_iter(group.iter().take(MAX_DRAWN).map(row));
        intervals::draw(
            "leaderboard",
            &caption,
            &rows,
            &Axis { title, note: "Lines are 95% intervals.", n_decimals, reference: None },
        )
    };
    let row = |&(place, ranks): &Standing<'_>| {
        let (lower, upper) = place.interval();
        vec![
            Cell::name(place.name()),
            Cell::about(place.name(), ranking.data().item_data()),
            Cell::number(place.score(), |score| number(score, n_decimals)),
            Cell::number(lower, |_| {
                format!("{} to {}", number(lower, n_decimals), number(upper, n_decimals))
            }),
            Cell::number(ranks.0 as f64, |_| rank_range(ranks)),
            Cell::count(place.n_comparisons()),
            if groups.len() > 1 { Cell::count(place.group()) } else { Cell::default() },
        ]
    };
    let introduction = format!(
        "{meaning} A rank such as 2–4 gives the places that a thing may truly have, since its interval overlaps others."
    );
    let columns = ["Name", "Text", title, "95% interval", "Rank", "Comparisons", "Group"];
    Section::new("leaderboard", "Leaderboard", introduction)
        .with_pictures(groups.iter().map(picture), MAX_GROUPS)
        .with_table(&columns, standings.iter().map(row), MAX_ROWS)
}

fn judges(ranking: &Ranking, report: &Report) -> Section {
    let mut judges = Vec::from_iter(ranking.judges().enumerate());
    judges.sort_by(|(_, (_, a)), (_, (_, b))| a.concern(b));
    let row = |(position, (name, judge)): (usize, (&str, &Judge))| {
        vec![
            Cell::name(&report.worker_name(position, name)),
            Cell::count(judge.n_comparisons()),
            Cell::percent(judge.accuracy()),
            Cell::number(judge.reliability(), |value| number(value, 2)),
            Cell::number(judge.bias(), |value| number(value, 2)),
            Cell::flags(judge.flags()),
        ]
    };
    let introduction = "Reliability is about 1 for a sound worker, and 0 for one who guesses. Bias is the head start, in log odds, that a worker \
                        gives to whichever thing is shown first.";
    let columns = ["Worker", "Comparisons", "Accuracy", "Reliability", "Bias", "Flags"];
    Section::new("workers", "Workers", introduction).with_table(
        &columns,
        judges.into_iter().map(row),
        MAX_ROWS,
    )
}
