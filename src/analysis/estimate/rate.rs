//! What one group's checked items say of its rate.

use std::collections::BTreeMap;

use super::Measure;
use super::interval::{Doubt, finite_factor};
use super::regression::Guesses;
use crate::data::groups::Groups;
use crate::numeric::{simplex, vector};
use crate::{Error, Fit, Result};

/// The items, and what is known of them.
pub(super) struct Population<'a> {
    pub fit: &'a Fit,
    pub groups: Groups,
    /// For each group.
    pub checks: Vec<Vec<Check>>,
    /// For each item: where the fit holds what it would say without the check, if it is checked.
    held_out: Vec<Option<u32>>,
    clusters: Option<Vec<u32>>,
}

/// A checked item.
pub(super) struct Check {
    /// Among its group's items.
    pub position: usize,
    pub class: usize,
    /// How many items it stands for. A group's weights sum to its number of items without gold.
    pub weight: f64,
}

/// A group's mean outcome, from 0 to 1.
pub(super) struct Rate {
    pub value: f64,
    /// The part of that which gold and checked items make up.
    pub known: f64,
    pub interval: (f64, f64),
    /// About new items like the group's.
    pub beyond: Doubt,
    /// Each cluster's part in the error of that, in the clusters' order.
    pub influences: Vec<(u32, f64)>,
}

/// A group's sums over the items that have no gold.
struct Sample {
    n_items: usize,
    /// Kish's effective number of checked items.
    n_effective: f64,
    center: f64,
    residual_variance: f64,
    /// That of the center, which is the larger where the items with the most weight have the most errors.
    weighted_variance: f64,
    guess_variance: f64,
    /// For each of the group's items, gold too: how far its own part is from the center, and what it adds as a check.
    deviations: Vec<[f64; 2]>,
}

impl<'a> Population<'a> {
    pub fn new(fit: &'a Fit, groups: Groups, cluster: Option<&String>) -> Result<Self> {
        let data = fit.data();
        if data.n_checked() > 0 && fit.diagnostics.held_out.is_empty() {
            return Err(Error::unsupported("a prediction has not learned from its checked items")
                .with_remedy("fit these labels, with those as `checked`"));
        }
        let (mut held_out, mut classes) = (vec![None; data.n_items()], Vec::new());
        for (row, (item, class)) in (0..).zip(data.checked_classes()) {
            held_out[item] = Some(row);
            classes.push(class.index());
        }
        let checks = |items: &Vec<u32>| {
            let check = |(position, &item): (usize, &u32)| {
                let class = classes[held_out[item as usize]? as usize];
                Some(Check { position, class, weight: data.sampling_weight(item as usize) })
            };
            let mut checks = Vec::from_iter(items.iter().enumerate().filter_map(check));
            let n_items =
                items.iter().filter(|&&item| !data.prior(item as usize).is_known()).count();
            let total: f64 = checks.iter().map(|check| check.weight).sum();
            checks
                .iter_mut()
                .for_each(|check| check.weight = check.weight / total * n_items as f64);
            checks
        };
        let clusters =
            cluster.map(|column| Groups::new(data, std::slice::from_ref(column))).transpose()?;
        let checks = groups.items.iter().map(checks).collect();
        Ok(Self {
            fit,
            groups,
            checks,
            held_out,
            clusters: clusters.as_ref().map(Groups::of_items),
        })
    }

    pub fn is_checked(&self) -> bool {
        self.fit.data().n_checked() > 0
    }

    /// What the fit says of an item without knowing its check.
    pub fn blind_probabilities(&self, item: usize) -> &'a [f64] {
        let k = self.fit.data().n_classes();
        match self.held_out[item] {
            Some(row) => &self.fit.diagnostics.held_out[row as usize * k..][..k],
            None => self.fit.posterior(item),
        }
    }

    /// The fit's own view.
    pub fn judged_rate(&self, group: usize, measure: &Measure) -> Rate {
        let items = &self.groups.items[group];
        let expected =
            |&item: &u32| vector::dot(self.fit.posterior(item as usize), &measure.outcomes);
        let value = items.iter().map(expected).sum::<f64>() / items.len() as f64;
        let beyond = Doubt::plain(value, f64::INFINITY);
        Rate { value, known: 0.0, interval: (0.0, 1.0), beyond, influences: Vec::new() }
    }

    pub fn rate(&self, group: usize, measure: &Measure, guesses: &Guesses<'_>, level: f64) -> Rate {
        let (items, checks) = (&self.groups.items[group], &self.checks[group]);
        let gold = |&item: &u32| {
            self.fit.data().prior(item as usize).class().map(|class| measure.outcomes[class])
        };
        let gold = Vec::from_iter(items.iter().map(gold));
        let (n_items, of_gold) = (items.len() as f64, gold.iter().flatten().sum::<f64>());
        let sample = Sample::new(&gold, checks, measure, guesses);

        // The unchecked items bound the rate, whatever the sample says.
        let known = of_gold + checks.iter().map(|check| measure.outcomes[check.class]).sum::<f64>();
        let n_open = (sample.n_items - checks.len()) as f64;
        let open = items
            .iter()
            .zip(&guesses.fitted)
            .filter(|&(&item, _)| self.fit.data().is_open(item as usize));
        let value = (known + open.map(|(_, guess)| guess).sum::<f64>()) / n_items;
        let whole = |rate: f64| {
            (of_gold + sample.n_items as f64 * rate).clamp(known, known + n_open) / n_items
        };

        let (beyond, influences) = self.beyond(group, &sample, whole(sample.center));
        let interval = if self.clusters.is_some() {
            beyond.interval(level, None)
        } else if checks.is_empty() {
            (whole(0.0), whole(1.0))
        } else {
            let factor = finite_factor(sample.n_effective, sample.n_items);
            let center = ((whole(sample.center) * n_items - of_gold) / sample.n_items as f64)
                .clamp(0.0, 1.0);
            let plain = Doubt::plain(
                center,
                (factor * sample.residual_variance).max(sample.weighted_variance),
            );
            let (lower, upper) = Doubt { factor, guess_variance: sample.guess_variance, ..plain }
                .interval(level, guesses.forecast);
            (whole(lower), whole(upper))
        };
        Rate { value, known: known / n_items, interval, beyond, influences }
    }

    /// The error is the sum of each item's part, and the parts of a cluster's items may go together. Without
    /// clusters, each item is one.
    fn beyond(&self, group: usize, sample: &Sample, center: f64) -> (Doubt, Vec<(u32, f64)>) {
        let (items, checks) = (&self.groups.items[group], &self.checks[group]);
        let n_items = items.len() as f64;
        if checks.is_empty() && sample.n_items > 0 {
            return (Doubt::plain(center, f64::INFINITY), Vec::new());
        }
        let shift = sample.deviations.iter().map(|[own, _]| own).sum::<f64>() / n_items;
        let parts = Vec::from_iter(
            sample.deviations.iter().map(|[own, check]| (own - shift + check) / n_items),
        );
        let n_gold = (items.len() - sample.n_items) as f64;
        let factor = (checks.iter().map(|check| check.weight.powi(2)).sum::<f64>() + n_gold)
            / (n_items * n_items);
        let apart = Doubt {
            factor,
            guess_variance: sample.guess_variance,
            ..Doubt::plain(center, vector::dot(&parts, &parts))
        };
        let Some(clusters) = &self.clusters else { return (apart, Vec::new()) };

        // For each cluster: its part in the error, in the error of the checks, and in the weights of what is known.
        let mut sums = BTreeMap::<u32, [f64; 3]>::new();
        for ((&item, part), [_, check]) in items.iter().zip(parts).zip(&sample.deviations) {
            let is_gold = self.fit.data().prior(item as usize).is_known();
            vector::add(
                sums.entry(clusters[item as usize]).or_default(),
                &[part, *check, f64::from(is_gold)],
            );
        }
        for check in checks {
            sums.entry(clusters[items[check.position] as usize]).or_default()[2] += check.weight;
        }
        let squares = |at: usize| sums.values().map(|sums| sums[at] * sums[at]).sum::<f64>();
        let n_known = sums.values().filter(|sums| sums[2] > 0.0).count();
        // Checks that show no error cannot show whether errors go together either, so then they are taken to.
        let of_checks_apart: f64 = sample.deviations.iter().map(|[_, check]| check * check).sum();
        let worst = (squares(2) / (n_items * n_items)).max(factor);
        let factor = match sample.residual_variance > LEAST_VARIANCE || checks.is_empty() {
            true => (factor * squares(1) / of_checks_apart.max(simplex::TIE)).clamp(factor, worst),
            false => worst,
        };
        let variance = match n_known {
            ..2 => f64::INFINITY,
            _ => (squares(0) * n_known as f64 / (n_known - 1) as f64).max(apart.variance),
        };
        let together =
            Doubt { variance, factor, freedom: Some(n_known.saturating_sub(1)), ..apart };
        (together, sums.into_iter().map(|(cluster, [part, ..])| (cluster, part)).collect())
    }
}

/// Residuals that vary less than this show no error.
const LEAST_VARIANCE: f64 = 1e-3;

impl Sample {
    fn new(
        gold: &[Option<f64>],
        checks: &[Check],
        measure: &Measure,
        guesses: &Guesses<'_>,
    ) -> Self {
        let n_items = gold.iter().filter(|gold| gold.is_none()).count();
        let mean = |values: &[f64]| {
            values
                .iter()
                .zip(gold)
                .filter(|(_, gold)| gold.is_none())
                .map(|(it, _)| it)
                .sum::<f64>()
                / n_items.max(1) as f64
        };
        let mean_residual = |guesses: &[f64]| {
            let residual = |check: &Check| {
                check.weight * (measure.outcomes[check.class] - guesses[check.position])
            };
            checks.iter().map(residual).sum::<f64>() / n_items.max(1) as f64
        };
        let center = mean(&guesses.fitted) + mean_residual(&guesses.fitted);

        // An item's own check draws its guess closer, which would hide some of the error.
        let mut blind = guesses.fitted.clone();
        checks
            .iter()
            .zip(guesses.left_out)
            .for_each(|(check, &guess)| blind[check.position] = guess);
        let (mean_guess, bias) = (mean(&blind), mean_residual(&blind));
        let deviation = |(guess, gold): (&f64, &Option<f64>)| {
            [gold.map_or(guess - mean_guess, |it| it - center), 0.0]
        };
        let mut deviations = Vec::from_iter(blind.iter().zip(gold).map(deviation));
        let (mut residual_variance, mut weighted_variance) = (0.0, 0.0);
        for check in checks {
            let residual = measure.outcomes[check.class] - blind[check.position] - bias;
            deviations[check.position][1] = check.weight * residual;
            residual_variance += check.weight * residual * residual / n_items as f64;
            weighted_variance +=
                check.weight * (check.weight - 1.0).max(0.0) * (residual / n_items as f64).powi(2);
        }
        Self {
            n_items,
            n_effective: (n_items as f64).powi(2)
                / checks.iter().map(|it| it.weight * it.weight).sum::<f64>(),
            center,
            residual_variance,
            weighted_variance,
            guess_variance: mean(&Vec::from_iter(
                blind.iter().map(|guess| (guess - mean_guess).powi(2)),
            )),
            deviations,
        }
    }
}
