//! What the report says first, in plain words.

use std::collections::BTreeMap;

use crate::{Warning, WarningKind};

use super::{Page, Percent, claims, sentence};
use crate::text::grouped_count as count;

/// Krippendorff's own thresholds, for firm and for tentative conclusions.
const RELIABLE_ALPHA: (f64, f64) = (0.8, 0.667);

pub(super) struct Finding {
    pub headline: String,
    pub detail: String,
    pub needs_action: bool,
}

pub(super) fn of(page: &Page<'_>) -> Vec<Finding> {
    let warnings =
        page.fit.warnings().iter().filter(|warning| warning.kind() != WarningKind::Copies).map(
            |warning| Finding {
                headline: "Check the data.".to_owned(),
                detail: sentence(&for_a_reader(warning)),
                needs_action: true,
            },
        );
    [
        Some(proof(page)),
        Some(settled(page)),
        disputes(page),
        workers(page),
        Some(agreement(page)),
        confusion(page),
        more_labels(page),
    ]
    .into_iter()
    .flatten()
    .chain(warnings)
    .collect()
}

/// The page's reader cannot change a setting, so advice on those is left out.
fn for_a_reader(warning: &Warning) -> String {
    match warning.remedy() {
        Some(remedy) if remedy.settings().next().is_some() => warning.problem().to_owned(),
        _ => warning.to_string(),
    }
}

fn proof(page: &Page<'_>) -> Finding {
    let Some(audit) = &page.audit else {
        return Finding {
headline: "These figures assume the model.".to_owned(),
detail: "A mistake that all workers share cannot be seen in their labels. Checking about 100 \
                     random items would give figures that hold however wrong the model is.".to_owned(),
needs_action: false,
};
    };
    let detail: Vec<_> =
        claims::threshold(audit).into_iter().chain([claims::basis(audit)]).collect();
    let (headline, detail) = (claims::accuracy(audit), detail.join(" "));
    match page.fit.warnings().iter().find(|warning| warning.kind() == WarningKind::BiasedSample) {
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

fn disputes(page: &Page<'_>) -> Option<Finding> {
    let n_disputed = page.fit.items().filter(|item| page.dispute_of(item).is_some()).count();
    (n_disputed > 0).then(|| Finding {
        headline: format!(
            "The classifier and the workers confidently differ on {}.",
            count(n_disputed, "item")
        ),
        detail: "They lead the items to review.".to_owned(),
        needs_action: true,
    })
}

fn settled(page: &Page<'_>) -> Finding {
    let (share, threshold) = (page.fit.settled_share(page.threshold), Percent(page.threshold));
    let rest = match page.n_open {
        0 => "None needs a second look.".to_owned(),
        n => format!("That leaves {} for a second look.", count(n, "item")),
    };
    Finding {
        headline: format!("{} of the items are settled.", Percent(share)),
        detail: format!("Their class is at least {threshold} certain. {rest}"),
        needs_action: share < 0.8,
    }
}

fn workers(page: &Page<'_>) -> Option<Finding> {
    let (flagged, mut kinds) = (page.flagged(), BTreeMap::<String, usize>::new());
    if flagged.is_empty() {
        let detail = "None is clearly constant, random, adversarial, copying, inaccurate or dissenting. Those with few labels are not judged.".to_owned();
        return (!page.workers.is_empty()).then(|| Finding {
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
        / page.fit.data().n_labels() as f64;
    Some(Finding {
        headline: format!(
            "{} of {} {} a closer look.",
            flagged.len(),
            count(page.workers.len(), "worker"),
            if flagged.len() == 1 { "needs" } else { "need" }
        ),
        detail: format!(
            "They gave {} of the labels. Flags: {}. {}",
            Percent(share),
            kinds.join(", "),
            Vec::from_iter(page.advice.to_string().lines().map(sentence)).join(" ")
        ),
        needs_action: true,
    })
}

fn agreement(page: &Page<'_>) -> Finding {
    let found = &page.agreement;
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

fn confusion(page: &Page<'_>) -> Option<Finding> {
    let (data, mut counts) = (page.fit.data(), BTreeMap::<_, f64>::new());
    for item in 0..data.n_items() {
        for (_, label, count) in data.votes.counted(item) {
            for (class, share) in page.fit.mistaken(item, label) {
                *counts.entry([label.min(class), label.max(class)]).or_default() += count * share;
            }
        }
    }
    let (&[a, b], &n) =
        counts.iter().max_by(|a, b| a.1.total_cmp(b.1)).filter(|_| data.classes().len() > 2)?;
    Some(Finding {
        headline: format!(
            "“{}” and “{}” are confused most.",
            data.classes().at(a),
            data.classes().at(b)
        ),
        detail: format!(
            "That pair accounts for {} of the labels that go against the result.",
            Percent(n / counts.values().sum::<f64>())
        ),
        needs_action: false,
    })
}

fn more_labels(page: &Page<'_>) -> Option<Finding> {
    let verdict = page.verdict?;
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
