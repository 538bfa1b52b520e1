//! What the report on a fit of classes says first, in plain words.

use std::collections::BTreeMap;

use super::classes::Analysis;
use super::layout::{Finding, short_name};
use crate::WarningKind;
use crate::output::claims::{self, sentence};
use crate::output::percent::Percent;
use crate::text::grouped_count as count;

/// Krippendorff's own thresholds, for firm and for tentative conclusions.
const RELIABLE_ALPHA: (f64, f64) = (0.8, 0.667);

pub(super) fn of(analysis: &Analysis<'_>) -> Vec<Finding> {
    let warnings = analysis
        .fit
        .warnings()
        .iter()
        .filter(|warning| warning.kind() != WarningKind::Copies)
        .map(Finding::of_warning);
    [
        Some(proof(analysis)),
        Some(settled(analysis.doubtful.len(), analysis.fit.items().len(), analysis.threshold)),
        disputes(analysis),
        workers(analysis),
        Some(agreement(analysis)),
        confusion(analysis),
        more_labels(analysis),
    ]
    .into_iter()
    .flatten()
    .chain(warnings)
    .collect()
}

fn proof(analysis: &Analysis<'_>) -> Finding {
    let Some(audit) = &analysis.audit else {
        let detail = "A mistake that all workers share cannot be seen in their labels. Checking about 100 random items would give \
                      figures that hold however wrong the model is.";
        return Finding::new("These figures assume the model.", detail, false);
    };
    let detail: Vec<_> =
        claims::threshold(audit).into_iter().chain([claims::basis(audit)]).collect();
    let (headline, detail) = (claims::accuracy(audit), detail.join(" "));
    match analysis.fit.warnings().iter().find(|warning| warning.kind() == WarningKind::BiasedSample)
    {
        Some(doubt) => Finding {
            headline: "The checked items prove nothing about the rest.".to_owned(),
            detail: format!(
                "{} A random sample of all the items would.",
                sentence(doubt.problem())
            ),
            needs_action: true,
        },
        None => Finding { headline, detail, needs_action: false },
    }
}

fn disputes(analysis: &Analysis<'_>) -> Option<Finding> {
    let n_disputed =
        analysis.fit.items().filter(|item| analysis.dispute_of(item).is_some()).count();
    (n_disputed > 0).then(|| Finding {
        headline: format!(
            "The classifier and the workers confidently differ on {}.",
            count(n_disputed, "item")
        ),
        detail: "They lead the items to review.".to_owned(),
        needs_action: true,
    })
}

pub(super) fn settled(n_open: usize, n_items: usize, threshold: f64) -> Finding {
    let share = 1.0 - n_open as f64 / n_items.max(1) as f64;
    let rest = match n_open {
        0 => "None needs a second look.".to_owned(),
        n => format!("That leaves {} for a second look.", count(n, "item")),
    };
    Finding {
        headline: format!("{} of the items are settled.", Percent(share)),
        detail: format!(
            "An item is settled if its confidence is at least {}. {rest}",
            Percent(threshold)
        ),
        needs_action: share < 0.8,
    }
}

fn workers(analysis: &Analysis<'_>) -> Option<Finding> {
    let (flagged, mut kinds) = (analysis.flagged(), BTreeMap::<String, usize>::new());
    if flagged.is_empty() {
        let detail = "None is clearly constant, random, adversarial, copying, inaccurate or dissenting. Those with few labels are not judged.".to_owned();
        return (!analysis.workers.is_empty()).then(|| Finding {
            headline: "No worker stands out.".to_owned(),
            detail,
            needs_action: false,
        });
    }
    flagged
        .iter()
        .flat_map(|worker| worker.flags())
        .for_each(|flag| *kinds.entry(flag.kind().to_string()).or_default() += 1);
    let kinds: Vec<String> = kinds.into_iter().map(|(kind, n)| format!("{n} {kind}")).collect();
    let share = flagged.iter().map(|worker| worker.n_labels()).sum::<usize>() as f64
        / analysis.fit.data().n_labels() as f64;
    Some(Finding {
        headline: format!(
            "{} of {} {} a closer look.",
            flagged.len(),
            count(analysis.workers.len(), "worker"),
            if flagged.len() == 1 { "needs" } else { "need" }
        ),
        detail: format!(
            "They gave {} of the labels. Flags: {}. {}",
            Percent(share),
            kinds.join(", "),
            Vec::from_iter(analysis.advice.to_string().lines().map(sentence)).join(" ")
        ),
        needs_action: true,
    })
}

fn agreement(analysis: &Analysis<'_>) -> Finding {
    let found = &analysis.agreement;
    let Some((alpha, raw)) = found.alpha().zip(found.pairwise()) else {
        let detail = sentence(found.why_undefined().unwrap_or_default());
        return Finding {
            headline: "Agreement cannot be measured.".to_owned(),
            detail,
            needs_action: false,
        };
    };
    let (headline, advice) = match alpha {
        _ if alpha >= RELIABLE_ALPHA.0 => ("Workers agree well.", ""),
        _ if alpha >= RELIABLE_ALPHA.1 => ("Workers agree fairly well.", ""),
        _ if raw > 0.8 => (
            "Workers agree mostly on the commonest class.",
            " They agree much less on the rare ones.",
        ),
        _ => (
            "Workers often disagree.",
            " A single label is not reliable, and clearer guidelines may help.",
        ),
    };
    let detail = format!(
        "Two labels on one item match {} of the time (Krippendorff's alpha {alpha:.2}).{advice}",
        Percent(raw)
    );
    Finding { headline: headline.to_owned(), detail, needs_action: alpha < RELIABLE_ALPHA.1 }
}

fn confusion(analysis: &Analysis<'_>) -> Option<Finding> {
    let (data, mut counts) = (analysis.fit.data(), BTreeMap::<_, f64>::new());
    for item in 0..data.n_items() {
        for (_, label, count) in data.votes.counted(item) {
            for (class, share) in analysis.fit.mistaken(item, label) {
                *counts.entry([label.min(class), label.max(class)]).or_default() += count * share;
            }
        }
    }
    let (&[a, b], &n) =
        counts.iter().max_by(|a, b| a.1.total_cmp(b.1)).filter(|_| data.classes().len() > 2)?;
    Some(Finding {
        headline: format!(
            "“{}” and “{}” are confused most.",
            short_name(data.classes().at(a)),
            short_name(data.classes().at(b))
        ),
        detail: format!(
            "That pair accounts for {} of the labels that go against the result.",
            Percent(n / counts.values().sum::<f64>())
        ),
        needs_action: false,
    })
}

fn more_labels(analysis: &Analysis<'_>) -> Option<Finding> {
    let verdict = analysis.verdict?;
    let headline = match verdict.would_more_help() {
        true => "More labels would help.",
        false => "More labels on every item would add little.",
    };
    Some(Finding {
        headline: headline.to_owned(),
        detail: Vec::from_iter(
            verdict.doubt().into_iter().chain([verdict.to_string()]).map(|it| sentence(&it)),
        )
        .join(" "),
        needs_action: false,
    })
}
