//! Trials on public sets in which judges rate several systems.

use std::collections::BTreeMap;
use std::path::Path;

use crowdlabel::audit::{Auditor, Subset};
use crowdlabel::estimate::Estimator;
use crowdlabel::io::Reader;
use crowdlabel::models::Auto;
use crowdlabel::quality::ReplacementTest;
use crowdlabel::{AnnotationModel, Fit, Monitor, Result, Scheme, Truth, io::Source};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::{covers, mean, mean_of};

const N_CHECKED: usize = 200;
const Z: f64 = 1.959_964;
/// Each set, with the classes that pass.
const SETS: [(&str, &[&str]); 3] = [
    ("systems_summeval", &["4", "5"]),
    ("systems_refusal", &["refused"]),
    ("systems_stories", &["4", "5"]),
];

struct Set {
    fit: Fit,
    /// Each item's true class.
    classes: Vec<String>,
}

pub fn print(directory: &Path, n_draws: u64) -> Result<()> {
    let sets = SETS
        .iter()
        .map(|(name, _)| Set::read(&directory.join(name)))
        .collect::<Result<Vec<_>>>()?;
    println!(
        "| By system | Covered | Worst group | Width ÷ the sample's | Error ÷ the sample's | Differences covered | Paired |"
    );
    println!("|---|{}", "--:|".repeat(6));
    for (set, (name, passes)) in sets.iter().zip(SETS) {
        print_row(&format!("`{name}`"), &set.by_system(Some(passes), n_draws)?);
        if passes.len() > 1 {
            print_row("its mean rating", &set.by_system(None, n_draws)?);
        }
    }
    println!(
        "\n| One group | Covered | Distance from `audit` | Width ÷ `audit`'s | Width ÷ PPI++'s |\n|---|{}",
        "--:|".repeat(4)
    );
    for (set, (name, passes)) in sets.iter().zip(SETS) {
        print_row(&format!("`{name}`"), &set.as_one_group(passes, n_draws)?);
    }

    let files = ["label.csv", "people.csv"]
        .map(|file| Source::path(directory.join("systems_summeval").join(file)));
    let (data, _) =
        Reader::new().scheme(Scheme::new().ordinal(true)).read_all(files, Monitor::default())?;
    println!();
    for found in ReplacementTest::new(["e0", "e1", "e2"]).run(&data)? {
        println!("{} {found}", &data.workers()[found.worker()]);
    }
    let judges = Set::read(&directory.join("llmjudge"))?;
    let size =
        |seed| Ok(Subset::fewest(&judges.check(&judges.sample(300, seed))?)?.workers().len());
    println!(
        "\nThe subsets of `llmjudge` have {:?} judges.",
        (0..20).map(size).collect::<Result<Vec<_>>>()?
    );
    Ok(())
}

fn print_row(name: &str, figures: &[f64]) {
    println!(
        "| {name} | {} |",
        Vec::from_iter(figures.iter().map(|it| format!("{it:.3}"))).join(" | ")
    );
}

impl Set {
    fn read(folder: &Path) -> Result<Self> {
        let truth = Reader::new().read_truth(folder.join("truth.csv"))?;
        let truth = BTreeMap::from_iter(truth.iter());
        let are_ratings = truth.values().all(|class| class.parse::<u8>().is_ok());
        let mut data = Reader::new()
            .scheme(Scheme::new().ordinal(are_ratings))
            .read(folder.join("label.csv"))?;
        if folder.join("items.csv").exists() {
            data = data.with_item_data(&Reader::new().read_item_data(folder.join("items.csv"))?)?;
        }
        let classes = data.items().iter().map(|item| truth[item].to_owned()).collect();
        Ok(Self { fit: Auto::new().fit(&data)?, classes })
    }

    fn sample(&self, n_items: usize, seed: u64) -> Vec<usize> {
        rand::seq::index::sample(&mut ChaCha8Rng::seed_from_u64(seed), self.classes.len(), n_items)
            .into_vec()
    }

    /// The model never sees the checked items, so it need not be fitted again.
    fn check(&self, sample: &[usize]) -> Result<Fit> {
        let pairs = sample
            .iter()
            .filter_map(|&item| Some((self.fit.item_at(item)?.name(), &self.classes[item])));
        let data = self.fit.data().with_checked(&Truth::from_pairs(pairs))?;
        Fit::builder("auto", &data, self.fit.probabilities().into_vec()).build()
    }

    /// Whether each item passes, or else its rating.
    fn outcomes(&self, passes: Option<&[&str]>) -> Vec<f64> {
        let outcome = |class: &String| {
            passes.map_or(class.parse().unwrap_or(f64::NAN), |it| it.contains(&&**class).into())
        };
        self.classes.iter().map(outcome).collect()
    }

    fn by_system(&self, passes: Option<&[&str]>, n_draws: u64) -> Result<Vec<f64>> {
        let (data, outcomes) = (self.fit.data(), self.outcomes(passes));
        let systems = Vec::from_iter(
            data.items().iter().filter_map(|item| data.item_data().get(item, "system")),
        );
        let of = |system: &str, items: &[usize]| {
            Vec::from_iter(
                items.iter().filter(|&&item| systems[item] == system).map(|&item| outcomes[item]),
            )
        };
        let all = Vec::from_iter(0..outcomes.len());
        let mut truths = BTreeMap::from_iter(systems.iter().map(|&system| (system, 0.0)));
        truths.iter_mut().for_each(|(system, truth)| *truth = mean(of(system, &all)));
        let estimator = passes
            .map_or(Estimator::new().mean(), |it| Estimator::new().positive(it.to_vec()))
            .by(["system"]);

        let figures = mean_of(n_draws, |seed| {
            let sample = self.sample(N_CHECKED, seed);
            let (fit, mut figures) = (self.check(&sample)?, vec![0.0; 6]);
            for rate in estimator.estimate(&fit)?.rows() {
                let (truth, own) = (truths[&*rate.group()[0]], of(&rate.group()[0], &sample));
                let (lower, upper) = rate.interval().unwrap_or_default();
                figures[0] += upper - lower;
                figures[1] +=
                    if passes.is_some() { wilson_width(&own) } else { normal_width(&own) };
                figures[2] += (rate.value() - truth).abs();
                figures[3] += (mean(own) - truth).abs();
                figures.push(covers(rate.interval(), truth));
            }
            let baseline = systems[sample[0]];
            let against = estimator.clone().against(baseline);
            for (at, estimator) in [(4, against.clone()), (5, against.cluster("prompt"))] {
                let found = estimator.estimate(&fit)?;
                figures[at] =
                    mean(found.rows().iter().map(|it| {
                        covers(it.interval(), truths[&*it.group()[0]] - truths[baseline])
                    }));
            }
            Ok(figures)
        })?;
        let covered = figures[6..].iter().copied();
        let ratios = [figures[0] / figures[1], figures[2] / figures[3]];
        Ok([[mean(covered.clone()), covered.fold(1.0, f64::min)], ratios, [figures[4], figures[5]]]
            .concat())
    }

    /// `audit` has no interval for classes together, so it is compared on the first that passes.
    fn as_one_group(&self, passes: &[&str], n_draws: u64) -> Result<Vec<f64>> {
        let (data, outcomes) = (self.fit.data(), self.outcomes(Some(passes)));
        let classes =
            Vec::from_iter(passes.iter().filter_map(|name| Some(data.classes().id(name)?.index())));
        let fitted = self
            .fit
            .items()
            .map(|item| classes.iter().map(|&class| item.probabilities()[class]).sum());
        let voted = data
            .items()
            .ids()
            .map(|item| mean(data.labels_on(item).map(|(_, label)| label.index() as f64)));
        let guesses = [Vec::from_iter(fitted), Vec::from_iter(voted)];
        let figures = mean_of(n_draws, |seed| {
            let sample = self.sample(N_CHECKED, seed);
            let fit = self.check(&sample)?;
            let estimate = |passes: &[&str]| {
                Estimator::new()
                    .positive(passes.to_vec())
                    .estimate(&fit)
                    .map(|it| it.rows()[0].clone())
            };
            let (together, first, audited) = (
                estimate(passes)?,
                estimate(&passes[..1])?,
                Auditor::new().audit(&fit)?.shares()[classes[0]],
            );
            let width =
                |interval: Option<(f64, f64)>| interval.map_or(1.0, |(lower, upper)| upper - lower);
            Ok(vec![
                covers(together.interval(), mean(outcomes.iter().copied())),
                (first.value() - audited.estimate()).abs(),
                width(first.interval()),
                audited.upper() - audited.lower(),
                width(together.interval()),
                ppi_width(&sample, &outcomes, &guesses[0]),
                ppi_width(&sample, &outcomes, &guesses[1]),
            ])
        })?;
        Ok(vec![
            figures[0],
            figures[1],
            figures[2] / figures[3],
            figures[4] / figures[5].min(figures[6]),
        ])
    }
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    mean(a.iter().zip(b).map(|(a, b)| a * b)) - mean(a.iter().copied()) * mean(b.iter().copied())
}

fn wilson_width(outcomes: &[f64]) -> f64 {
    let n = outcomes.len() as f64;
    2.0 * Z * (covariance(outcomes, outcomes) / n + Z * Z / (4.0 * n * n)).sqrt()
        / (1.0 + Z * Z / n)
}

/// Of the usual interval for a mean, with Student's quantile by its expansion in 1 ÷ n.
fn normal_width(outcomes: &[f64]) -> f64 {
    let freedom = outcomes.len().max(2) as f64 - 1.0;
    2.0 * (Z + (Z.powi(3) + Z) / (4.0 * freedom))
        * (covariance(outcomes, outcomes).max(0.0) / freedom).sqrt()
}

/// Of PPI++ (Angelopoulos, Duchi and Zrnic 2023) with its best weight, as in ppi_py's `ppi_mean_ci` but unclipped.
fn ppi_width(sample: &[usize], outcomes: &[f64], guesses: &[f64]) -> f64 {
    let [checked, guessed] =
        [outcomes, guesses].map(|all| Vec::from_iter(sample.iter().map(|&item| all[item])));
    let (n, n_others, variance) =
        (sample.len() as f64, (guesses.len() - sample.len()) as f64, covariance(guesses, guesses));
    let weight = covariance(&checked, &guessed) / ((1.0 + n / n_others) * variance);
    let residuals = Vec::from_iter(
        checked.iter().zip(guessed).map(|(outcome, guess)| outcome - weight * guess),
    );
    2.0 * Z
        * (covariance(&residuals, &residuals) / n + weight * weight * variance / n_others).sqrt()
}

#[test]
#[ignore = "needs the public data, in the directory that CROWDLABEL_DATA names"]
fn rates_by_system_beat_each_system_s_own_sample() {
    let directory = std::path::PathBuf::from(std::env::var_os("CROWDLABEL_DATA").unwrap());
    for (name, passes) in SETS {
        let found = Set::read(&directory.join(name)).unwrap().by_system(Some(passes), 100).unwrap();
        let [covered, worst, width, error, apart, paired] = found[..] else { unreachable!() };
        assert!(
            covered >= 0.94 && worst >= 0.88 && width <= 0.9 && error <= 0.7,
            "{name}: {found:?}"
        );
        assert!(apart.min(paired) >= 0.93, "{name}: {found:?}");
    }
}
