//! Buys real labels by three rules. Each item starts with two, and each round buys 0.4 an item.

use crowdlabel::allocate::Buyer;
use crowdlabel::{Fit, Result};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::crowds::{Crowd, by_study, stream};
use crate::plot;

const START: usize = 2;
const ROUND: f64 = 0.4;
const N_ROUNDS: usize = 4;
/// Four leave a noise of 0.002, which is as large as the gap between the first two rules.
const N_SHUFFLES: u64 = 16;

#[derive(Clone, Copy)]
enum Rule {
    Next,
    LeastConfident,
    Uniform,
}

pub fn run(crowds: &[Crowd]) -> Result<()> {
    let rules = [
        ("next", Rule::Next),
        ("least confident", Rule::LeastConfident),
        ("uniform", Rule::Uniform),
    ];
    let (mut series, mut curves) = (Vec::new(), Vec::new());
    for (name, rule) in rules {
        let curve = mean_curve(crowds, rule)?;
        println!("{name:<16}{curve:.4?}");
        let points = curve
            .iter()
            .zip(0..)
            .map(|(&accuracy, round)| (labels_after(f64::from(round)), [accuracy; 3]));
        series.push(plot::Series { name, points: points.collect() });
        curves.push(curve);
    }
    let (ours, goal) = (&curves[0], curves[2][N_ROUNDS]);
    if let Some(round) = (0..N_ROUNDS).find(|&round| ours[round + 1] >= goal) {
        let rounds = round as f64 + (goal - ours[round]) / (ours[round + 1] - ours[round]);
        println!(
            "next matches uniform at {:.2} labels an item, against {:.2}",
            labels_after(rounds),
            labels_after(N_ROUNDS as f64)
        );
    }
    let panel = plot::Panel {
        title: "Accuracy, public crowds replayed".to_owned(),
        x_label: "labels an item",
        is_logarithmic: false,
        series,
    };
    std::fs::create_dir_all("target")?;
    Ok(std::fs::write("target/replay.svg", plot::svg(&[panel]).map_err(std::io::Error::other)?)?)
}

fn labels_after(rounds: f64) -> f64 {
    START as f64 + ROUND * rounds
}

fn mean_curve(crowds: &[Crowd], rule: Rule) -> Result<Vec<f64>> {
    let trials: Vec<_> =
        crowds.iter().flat_map(|crowd| (0..N_SHUFFLES).map(move |seed| (crowd, seed))).collect();
    let curve = |&(crowd, seed): &(&Crowd, u64)| curve(&crowd.shuffled(seed), rule);
    let curves = trials.par_iter().map(curve).collect::<Result<Vec<_>>>()?;
    let at = |round: usize| {
        by_study(trials.iter().zip(&curves).map(|(&(crowd, _), curve)| (crowd, curve[round])))
    };
    Ok((0..=N_ROUNDS).map(at).collect())
}

/// The accuracy at the start, and after each round.
fn curve(crowd: &Crowd, rule: Rule) -> Result<Vec<f64>> {
    let stock: Vec<usize> = crowd.items.iter().map(|item| item.votes.len()).collect();
    let mut held: Vec<usize> = stock.iter().map(|&n| n.min(START)).collect();
    let mut fit = crowd.fit(|item| held[item])?;
    let mut curve = vec![crowd.accuracy(&fit)?];
    for _ in 0..N_ROUNDS {
        let mut budget = (ROUND * stock.len() as f64) as usize;
        for item in order(rule, &fit, &held, &stock, budget)? {
            if budget > 0 && held[item] < stock[item] {
                (held[item], budget) = (held[item] + 1, budget - 1);
            }
        }
        fit = crowd.fit(|item| held[item])?;
        curve.push(crowd.accuracy(&fit)?);
    }
    Ok(curve)
}

fn order(
    rule: Rule,
    fit: &Fit,
    held: &[usize],
    stock: &[usize],
    budget: usize,
) -> Result<Vec<usize>> {
    Ok(match rule {
        Rule::Next => {
            let exhausted = (0..held.len()).filter(|&item| held[item] == stock[item]);
            // More than the budget, since an item may run out of real labels.
            let requests = Buyer::new().skip(exhausted).batch(fit, 3 * budget)?;
            requests.iter().map(|request| request.item()).collect()
        }
        Rule::LeastConfident => fit.items_by_doubt().iter().map(|item| item.id().index()).collect(),
        Rule::Uniform => {
            let mut items = Vec::from_iter(0..held.len());
            items.shuffle(&mut stream(0));
            items.sort_by_key(|&item| held[item]);
            items
        }
    })
}

#[test]
#[ignore = "needs the public data"]
fn next_ends_above_both_simple_rules() {
    let crowds = crate::public_crowds();
    let [next, least_confident, uniform] = [Rule::Next, Rule::LeastConfident, Rule::Uniform]
        .map(|rule| mean_curve(&crowds, rule).unwrap()[N_ROUNDS]);
    assert!(next > least_confident && next > uniform, "{next} {least_confident} {uniform}");
}
