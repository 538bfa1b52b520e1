//! Feeds each crowd to a live project in random order, with a refit at each doubling.

use crowdlabel::live::Live;
use crowdlabel::{Result, Scheme};
use rand::seq::SliceRandom;

use crate::crowds::{Crowd, mean, stream};

const FIRST_REFIT: usize = 100;
const N_ORDERS: u64 = 4;

pub fn run(crowds: &[Crowd]) -> Result<()> {
    for crowd in crowds {
        let [as_it_ends, refitted] = gaps(crowd)?;
        println!(
            "{:<24}{as_it_ends:>+8.4} as it ends, {refitted:>+8.4} after a last refit",
            crowd.name
        );
    }
    Ok(())
}

/// How far the live project is above a batch fit, on average.
fn gaps(crowd: &Crowd) -> Result<[f64; 2]> {
    let all = (0..N_ORDERS).map(|seed| gaps_in_order(crowd, seed)).collect::<Result<Vec<_>>>()?;
    Ok([0, 1].map(|index| mean(all.iter().map(|gaps| gaps[index]))))
}

fn gaps_in_order(crowd: &Crowd, seed: u64) -> Result<[f64; 2]> {
    let mut labels: Vec<_> = crowd.triples(|_| usize::MAX).collect();
    labels.shuffle(&mut stream(seed));
    let (mut live, mut next_refit) = (Live::new(Scheme::new(), 0.95)?, FIRST_REFIT);
    for (item, worker, label) in labels {
        live.push(item, worker, label)?;
        if live.n_labels() == next_refit {
            next_refit *= 2;
            live.refit()?;
        }
    }
    let (truths, batch) = (crowd.truths(), crowd.accuracy(&crowd.fit(|_| usize::MAX)?)?);
    let as_it_ends =
        mean(live.items().map(|item| f64::from(item.class() == Some(truths[item.name()]))));
    Ok([as_it_ends - batch, crowd.accuracy(&live.refit()?)? - batch])
}

#[test]
#[ignore = "needs the public data"]
fn a_live_project_ends_close_to_a_batch_fit() {
    for crowd in crate::crowds::large(&crate::public_crowds()) {
        let [as_it_ends, refitted] = gaps(&crowd).unwrap();
        assert!(
            as_it_ends >= -0.015 && refitted >= -0.005,
            "{}: {as_it_ends} {refitted}",
            crowd.name
        );
    }
}
