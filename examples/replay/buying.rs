//! Buys real labels by three rules, and derives the constant of `next`.
//!
//! Each item starts with two, and each round buys 0.4 an item.

use crowdlabel::allocate::Buyer;
use crowdlabel::{Fit, Result};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::choice::{Choice, best};
use crate::crowds::{Crowd, by_study, stream};
use crate::plot;

const START: usize = 2;
const ROUND: f64 = 0.4;
const N_ROUNDS: usize = 4;
const N_SHUFFLES: u64 = 8;
const REACHES: [f64; 6] = [0.75, 1.5, 3.0, 6.0, 12.0, 24.0];

#[derive(Clone, Copy)]
enum Rule {
    /// With its constant at this value.
    Next(f64),
    LeastConfident,
    Uniform,
}

pub fn run(crowds: &[Crowd]) -> Result<()> {
    let (reach, left_out) = derive(crowds)?;
    println!(
        "all studies choose the reach {reach}; below, each has the one that the others choose"
    );
    let rules = [
        ("next", left_out),
        ("least confident", curves(crowds, Rule::LeastConfident)?),
        ("uniform", curves(crowds, Rule::Uniform)?),
    ];
    let (mut series, mut curves) = (Vec::new(), Vec::new());
    for (name, own) in rules {
        let curve = mean_curve(&own);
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

/// For each shuffle of each crowd.
type Curves<'a> = Vec<(&'a Crowd, Vec<f64>)>;

/// The reach that all studies choose, and the curves of each under the one that the others do.
fn derive(crowds: &[Crowd]) -> Result<(f64, Curves<'_>)> {
    let tried = REACHES.iter().map(|&reach| curves(crowds, Rule::Next(reach)));
    let tried = tried.collect::<Result<Vec<_>>>()?;
    let choice = Choice::new(crowds, |is_seen| {
        best(0..REACHES.len(), |&index| {
            let seen = tried[index].iter().filter(|(crowd, _)| is_seen(crowd));
            -by_study(seen.map(|(crowd, curve)| (*crowd, curve.iter().sum())))
        })
    });
    let left_out = tried[0]
        .iter()
        .enumerate()
        .map(|(at, (crowd, _))| tried[*choice.without(crowd)][at].clone());
    Ok((REACHES[*choice.of_all()], left_out.collect()))
}

fn curves(crowds: &[Crowd], rule: Rule) -> Result<Curves<'_>> {
    let trials: Vec<_> =
        crowds.iter().flat_map(|crowd| (0..N_SHUFFLES).map(move |seed| (crowd, seed))).collect();
    trials
        .into_par_iter()
        .map(|(crowd, seed)| Ok((crowd, curve(&crowd.shuffled(seed), rule)?)))
        .collect()
}

fn mean_curve(curves: &Curves<'_>) -> Vec<f64> {
    (0..=N_ROUNDS)
        .map(|round| by_study(curves.iter().map(|(crowd, curve)| (*crowd, curve[round]))))
        .collect()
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
        Rule::Next(reach) => {
            let exhausted = (0..held.len()).filter(|&item| held[item] == stock[item]);
            let exhausted = exhausted.filter_map(|item| Some(fit.item_at(item)?.name()));
            // More than the budget, since an item may run out of real labels.
            let requests = Buyer::new().reach(reach).skip(exhausted).batch(fit, 3 * budget)?;
            requests.iter().filter_map(|purchase| Some(purchase.item_id()?.index())).collect()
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
fn with_each_study_left_out_next_ends_above_both_simple_rules() {
    let crowds = crate::public_crowds();
    let (reach, left_out) = derive(&crowds).unwrap();
    assert_eq!(reach, Buyer::REACH);
    let next = mean_curve(&left_out)[N_ROUNDS];
    for rule in [Rule::LeastConfident, Rule::Uniform] {
        let simple = mean_curve(&curves(&crowds, rule).unwrap())[N_ROUNDS];
        assert!(next > simple, "{next} {simple}");
    }
}
