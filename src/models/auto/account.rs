//! Says what `auto` did, and when its answer needs checking.

use super::constants::{DISAGREEING, OVERRULED, OVERRULED_UNANIMOUS, SHIFTED, USUAL_CORRELATION};
use super::council::{Council, Opinions};
use crate::numeric::{simplex, vector};
use crate::{Annotations, Warning, WarningKind, text};

/// `data` is what the council was fitted to.
pub(super) fn notes(council: &Council, data: &Annotations) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some((share, _)) = council.rules {
        notes.push(format!(
            "many workers give one label or none, so took them for rules, weighed by how often the \
             others bear them out{}",
            say(share)
        ));
    }
    if let Some((share, _)) = council.weights {
        notes.push(format!(
            "gave each worker one weight, since the labels are too few to fill matrices for {}{}",
            text::count(data.n_classes(), "class"),
            say(share)
        ));
    }
    if let Some((share, opinions)) = &council.matrices {
        notes.push(format!("{}{}", method(opinions, data), say(*share)));
    }
    notes.extend(council.leading().map(|opinions| dependence(council, opinions, data)));
    notes
}

fn say(share: f64) -> String {
    if share < 1.0 { format!("; that has {} of the say", percent(share)) } else { String::new() }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn method(opinions: &Opinions, data: &Annotations) -> String {
    if data.is_anonymous() {
        return "fitted one confusion matrix, since counts do not say who gave each label"
            .to_owned();
    } else if opinions.trust == 1.0 {
        return "gave each worker a confusion matrix, with a prior learned from the crowd"
            .to_owned();
    }
    let names = [
        "a confusion matrix for each worker",
        "such matrices held close to the vote",
        "one skill for each worker",
        "the vote",
    ];
    let heard = names.into_iter().zip(opinions.says()).filter(|&(_, share)| share >= 0.005);
    let opinions: Vec<String> =
        heard.map(|(name, share)| format!("{name} ({})", percent(share))).collect();
    format!("averaged these opinions: {}", opinions.join(", "))
}

fn dependence(council: &Council, opinions: &Opinions, data: &Annotations) -> String {
    let Opinions { correlation, trust, .. } = *opinions;
    let per_item = (data.n_labels() as f64 / data.n_items() as f64).round().max(2.0);
    let measured =
        format!("correlation {:.3} ± {:.3}", correlation.mean, correlation.standard_error);
    let worth =
        format!("{per_item} labels count as {:.1} independent ones", council.worth(per_item));
    if trust == 1.0 {
        format!("workers err independently ({measured}), so every label counts in full")
    } else if data.is_unanimous() {
        format!("workers never disagree, which cannot show whether they err together, so {worth}")
    } else if correlation.mean > 2.0 * correlation.standard_error {
        format!("workers err together ({measured}), so {worth}")
    } else {
        format!("the labels cannot rule out that workers err together, as most do, so {worth}")
    }
}

/// Where the answer rests on the model more than on the labels.
pub(super) fn warning(
    council: &Council,
    data: &Annotations,
    probabilities: &[f64],
) -> Option<Warning> {
    let departure = Departure::measure(data, probabilities);
    let trust = council.leading().map_or(0.0, |opinions| opinions.trust);
    let correlation = council.leading().map_or(0.0, |opinions| opinions.correlation.mean);
    let risk = (1.0 - trust) * (correlation / USUAL_CORRELATION.0).max(1.0);
    let disagreement = council.matrices.as_ref().map(|(_, opinions)| opinions.disagreement);
    let disagreeing =
        disagreement.filter(|share| (1.0 - trust) * share > DISAGREEING).map(|share| {
            format!("the models that were tried differ on {} of the answer", percent(share))
        });

    let from_vote = departure.shifted(data).or_else(|| departure.overruled(risk));
    let problems: Vec<String> =
        [departure.overruled_unanimous(), from_vote, disagreeing].into_iter().flatten().collect();
    (!problems.is_empty()).then(|| {
        Warning::new(WarningKind::NeedsChecking, problems.join(", and "))
            .with_remedy("check a random sample of the items, and give it as `checked`")
    })
}

/// How the classes of the items without gold differ from the vote.
struct Departure {
    n_overruled: usize,
    n_unanimous: usize,
    n_unanimous_overruled: usize,
    /// The items that each class wins, in the vote and in the fit.
    voted: Vec<f64>,
    found: Vec<f64>,
}

impl Departure {
    fn measure(data: &Annotations, probabilities: &[f64]) -> Self {
        let k = data.n_classes();
        let mut departure = Self {
            n_unanimous: 0,
            n_overruled: 0,
            n_unanimous_overruled: 0,
            voted: vec![0.0; k],
            found: vec![0.0; k],
        };
        let mut shares = vec![0.0; k];
        for (item, posterior) in probabilities.chunks_exact(k).enumerate() {
            if data.prior(item).is_known() || !data.is_classified(item) {
                continue;
            }
            data.label_shares(item, &mut shares);
            let (class, top) = (simplex::winner(posterior), simplex::max(&shares));
            // Breaking a tie is no departure.
            let voted = if shares[class] == top { class } else { simplex::winner(&shares) };
            departure.found[class] += 1.0;
            departure.voted[voted] += 1.0;
            departure.n_overruled += usize::from(class != voted);
            if top == 1.0 && data.n_class_labels(item) > 1 {
                departure.n_unanimous += 1;
                departure.n_unanimous_overruled += usize::from(class != voted);
            }
        }
        departure
    }

    fn overruled_unanimous(&self) -> Option<String> {
        let (n, all) = (self.n_unanimous_overruled, self.n_unanimous);
        is_many(n as f64, OVERRULED_UNANIMOUS * all as f64).then(|| {
            format!("the fit overrules {n} of the {all} items on which the workers all agree")
        })
    }

    /// `risk` is 1 for a usual crowd, and grows with the errors that its workers share.
    fn overruled(&self, risk: f64) -> Option<String> {
        let (n, all) = (self.n_overruled as f64, vector::sum(&self.found));
        is_many(n, OVERRULED * all / risk)
            .then(|| format!("the fit overrules the vote on {} of the items", percent(n / all)))
    }

    fn shifted(&self, data: &Annotations) -> Option<String> {
        let n_items = vector::sum(&self.found);
        let n_moved = vector::sum_pairs(&self.found, &self.voted, |a, b| (a - b).abs()) / 2.0;
        let gap = |class: &usize| (self.found[*class] - self.voted[*class]).abs();
        let class = (0..data.n_classes()).max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        is_many(n_moved, SHIFTED * n_items).then(|| {
            format!(
                "the class {} has {} of the items, against {} in the vote",
                text::quote(data.classes().at(class)),
                percent(self.found[class] / n_items),
                percent(self.voted[class] / n_items)
            )
        })
    }
}

/// An item or two can be chance, however few there are in all.
fn is_many(n_items: f64, limit: f64) -> bool {
    n_items > limit.max(2.0)
}
