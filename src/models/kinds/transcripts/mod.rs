//! Finds an item's transcript. The answers are aligned word by word, and each slot is put to a vote in which the more accurate
//! workers count for more.

mod compounds;
mod network;

use network::{GAP, Network, Vocabulary};

use super::marks::sealed::Model;
use super::marks::{Case, Consensus, Constants, tempered};
use crate::data::marks::Word;
use crate::numeric::{elementary, parallel, simplex};
use crate::{Monitor, Result};

const N_ROUNDS: usize = 3;
/// The words' worth of belief that a worker is as accurate as the others.
const PRIOR_WORDS: f64 = 20.0;
/// Even a worker who is mostly wrong decides where there is nobody else.
const LEAST_WEIGHT: f64 = 0.01;

struct Election<'a> {
    weights: &'a [f64],
    gap_weight: f64,
}

impl Model for Word {
    fn fit(
        cases: &[Case<'_, Word>],
        n_workers: usize,
        constants: &Constants,
        monitor: Monitor<'_>,
    ) -> Result<Vec<Consensus<Word>>> {
        let steps = monitor.counter("aligning", cases.len());
        let networks =
            parallel::map(cases.len(), |item| steps.step().map(|()| Network::new(&cases[item])));
        let networks = networks.into_iter().collect::<Result<Vec<_>>>()?;
        let gap_weight = constants.gap_weight;
        let mut weights = vec![1.0; n_workers];
        for _ in 0..N_ROUNDS {
            let election = Election { weights: &weights, gap_weight };
            let mut totals = vec![[0.0; 2]; n_workers];
            for (worker, n_right, n_slots) in
                parallel::map(networks.len(), |item| election.records(&networks[item])).concat()
            {
                totals[worker] = [totals[worker][0] + n_right, totals[worker][1] + n_slots];
            }
            let [n_right, n_slots] =
                [0, 1].map(|at| totals.iter().map(|total| total[at]).sum::<f64>());
            let usual = (n_right + 1.0) / (n_slots + 2.0);
            let accuracy = |[n_right, n_slots]: [f64; 2]| {
                (n_right + PRIOR_WORDS * usual) / (n_slots + PRIOR_WORDS)
            };
            weights = totals.into_iter().map(|total| weight(accuracy(total), usual)).collect();
        }
        let election = Election { weights: &weights, gap_weight };
        Ok(parallel::map(networks.len(), |item| election.consensus(&networks[item])))
    }

    fn distance(found: &[Self], truth: &[Self]) -> usize {
        let mut vocabulary = Vocabulary::default();
        let [found, truth] = [found, truth].map(|words| vocabulary.numbers(words));
        let mut costs = Vec::from_iter(0..=truth.len() as u32);
        for word in found {
            let mut diagonal = costs[0];
            costs[0] += 1;
            for (at, &other) in truth.iter().enumerate() {
                let least =
                    (diagonal + u32::from(word != other)).min(costs[at].min(costs[at + 1]) + 1);
                diagonal = std::mem::replace(&mut costs[at + 1], least);
            }
        }
        costs[truth.len()] as usize
    }
}

/// The log odds of being right. In a crowd that is right less than four times in five, those would leave most workers no
/// say, although their wrong words seldom coincide. So they are then measured from a lower point.
fn weight(accuracy: f64, usual: f64) -> f64 {
    let origin = (elementary::logit(usual) - elementary::logit(0.8)).min(0.0);
    (elementary::logit(accuracy) - origin).max(LEAST_WEIGHT)
}

impl Election<'_> {
    /// The number of the word that wins a slot, or [`GAP`], and its share of the vote. A tie goes to the more central voice.
    fn winner(
        &self,
        network: &Network<'_>,
        slot: impl Iterator<Item = (u32, u32)>,
        tally: &mut Vec<(u32, f64)>,
    ) -> (u32, f64) {
        tally.clear();
        for ((_, number), voice) in slot.zip(&network.voices) {
            let Some(worker) = voice.worker else { return (number, 1.0) };
            let weight = self.weights[worker] * if number == GAP { self.gap_weight } else { 1.0 };
            match tally.iter_mut().find(|(other, _)| *other == number) {
                Some((_, total)) => *total += weight,
                None => tally.push((number, weight)),
            }
        }
        let best =
            tally.iter().fold(
                tally[0],
                |best, &other| if other.1 > best.1 + simplex::TIE { other } else { best },
            );
        (best.0, best.1 / tally.iter().map(|(_, total)| total).sum::<f64>())
    }

    /// Each worker, with the slots in which they have the winner, and all those in which either has a word.
    fn records(&self, network: &Network<'_>) -> Vec<(usize, f64, f64)> {
        // A worker who is alone would seem to be always right.
        if network.voices.len() < 2 {
            return Vec::new();
        }
        let mut counts = vec![[0.0; 2]; network.voices.len()];
        let mut tally = Vec::new();
        for slot in network.slots() {
            let (winner, _) = self.winner(network, slot.clone(), &mut tally);
            for ((_, number), [n_right, n_slots]) in
                slot.zip(&mut counts).filter(|((_, number), _)| [*number, winner] != [GAP; 2])
            {
                *n_right += f64::from(number == winner);
                *n_slots += 1.0;
            }
        }
        network
            .voices
            .iter()
            .zip(counts)
            .filter_map(|(voice, [n_right, n_slots])| Some((voice.worker?, n_right, n_slots)))
            .collect()
    }

    fn consensus(&self, network: &Network<'_>) -> Consensus<Word> {
        let n_voices = network.voices.len() as f64;
        let mut found = Consensus { marks: Vec::new(), confidences: Vec::new(), confidence: 0.0 };
        let mut tally = Vec::new();
        // The expected share of the words that are wrong, added or left out.
        let mut doubt = 0.0;
        let mut winners =
            Vec::from_iter(network.slots().map(|slot| self.winner(network, slot, &mut tally)));
        for slot in compounds::repeated_parts(
            network,
            &Vec::from_iter(winners.iter().map(|&(winner, _)| winner)),
        ) {
            winners[slot].0 = GAP;
        }
        for (slot, (winner, share)) in network.slots().zip(winners) {
            doubt += 1.0 - share;
            if winner != GAP {
                let alike = slot.zip(&network.voices).filter(|((_, number), _)| *number == winner);
                found
                    .marks
                    .push(Word::commonest(alike.map(|((at, _), voice)| &voice.words[at as usize])));
                found.confidences.push(tempered(share, n_voices));
            }
        }
        found.confidence =
            tempered((1.0 - doubt / found.marks.len().max(1) as f64).max(0.0), n_voices);
        found
    }
}
