//! Scores sets of classes against the true ones.

use std::collections::{BTreeMap, BTreeSet};

use super::SetFit;
use crate::data::spelling;
use crate::{Error, Result, Sets, text};

/// Probabilities are kept this far from 0 and 1.
const CLIP: f64 = 1e-6;

/// An item, the classes that a result gives it, and the probability of each class if it has those.
pub(crate) type Row = (String, Vec<String>, Vec<(String, f64)>);

/// How well a result matches the truth, on the items that have both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SetScores {
    n_items: usize,
    micro_f1: f64,
    macro_f1: f64,
    exact: f64,
    log_loss: Option<f64>,
}

impl SetScores {
    /// Scores a fit.
    ///
    /// # Errors
    /// If no item has a truth.
    pub fn of(fit: &SetFit, truth: &Sets) -> Result<Self> {
        let (data, probabilities) = (fit.data(), fit.probabilities());
        let row = |(item, (name, row)): (usize, (&str, &[f64]))| {
            let shares = data.classes().iter().map(String::from).zip(row.iter().copied());
            (
                name.to_owned(),
                fit.labels(item).into_iter().map(String::from).collect(),
                shares.collect(),
            )
        };
        Self::of_rows(data.items().iter().zip(probabilities.rows()).enumerate().map(row), truth)
    }

    pub(crate) fn of_rows(rows: impl IntoIterator<Item = Row>, truth: &Sets) -> Result<Self> {
        let rows = Vec::from_iter(rows);
        let classes = rows.iter().flat_map(|(_, labels, shares)| {
            labels.iter().chain(shares.iter().map(|(class, _)| class))
        });
        // The result may have kept codes such as 2.1 and 2.10 apart.
        let mut zeros: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for class in BTreeSet::from_iter(classes) {
            zeros.entry(spelling::key(class)).or_default().extend(spelling::code_zeros(class));
        }
        let key = |name: &String| {
            let key = spelling::key(name);
            let is_code = zeros.get(&key).is_some_and(|zeros| zeros.len() > 1);
            spelling::code_key(name).filter(|_| is_code).unwrap_or(key)
        };
        let keys = |names: &[String]| names.iter().map(key).collect::<BTreeSet<_>>();
        // For each class, twice its right ticks, and all its given and true ones.
        let mut counts: BTreeMap<String, [f64; 2]> = BTreeMap::new();
        let (mut n_items, mut n_exact, mut losses) = (0, 0.0, (0.0, 0.0));
        for (item, labels, shares) in rows {
            let Some((given, known)) = truth.0.get(&item).map(|known| (keys(&labels), keys(known)))
            else {
                continue;
            };
            for class in given.iter().chain(&known) {
                let count = counts.entry(class.clone()).or_default();
                *count = [
                    count[0] + f64::from(given.contains(class) && known.contains(class)),
                    count[1] + 1.0,
                ];
            }
            let mut shares: BTreeMap<String, f64> =
                shares.iter().map(|(class, share)| (key(class), *share)).collect();
            if !shares.is_empty() {
                known.iter().for_each(|class| _ = shares.entry(class.clone()).or_insert(0.0));
            }
            for (class, share) in shares {
                let right = if known.contains(&class) { share } else { 1.0 - share };
                losses = (losses.0 + 1.0, losses.1 - right.clamp(CLIP, 1.0 - CLIP).ln());
            }
            (n_items, n_exact) = (n_items + 1, n_exact + f64::from(given == known));
        }
        if n_items == 0 {
            return Err(Error::input(format!(
                "none of the items with known classes ({}) is in the result",
                text::list(truth.0.keys().take(3))
            )));
        }
        let f1 = |[right, all]: [f64; 2]| if all > 0.0 { right / all } else { 1.0 };
        Ok(Self {
            n_items,
            micro_f1: f1([0, 1].map(|side| counts.values().map(|count| count[side]).sum())),
            macro_f1: f1([counts.values().copied().map(f1).sum(), counts.len() as f64]),
            exact: n_exact / n_items as f64,
            log_loss: (losses.0 > 0.0).then(|| losses.1 / losses.0),
        })
    }

    /// How many items were scored.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// F1 over all pairs of item and class.
    pub fn micro_f1(&self) -> f64 {
        self.micro_f1
    }

    /// The mean of each class's F1.
    pub fn macro_f1(&self) -> f64 {
        self.macro_f1
    }

    /// The share of items that have exactly their true classes.
    pub fn accuracy(&self) -> f64 {
        self.exact
    }

    /// The mean over all pairs of item and class, if the result has probabilities.
    pub fn log_loss(&self) -> Option<f64> {
        self.log_loss
    }
}
