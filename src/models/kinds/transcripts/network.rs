//! Aligns an item's transcripts, as ROVER does (Fiscus 1997): each slot holds one word of each transcript, or a gap.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::data::marks::Word;
use crate::models::kinds::marks::Case;

/// In place of a word's position in its transcript, or of its number.
pub(super) const GAP: u32 = u32::MAX;

pub(super) struct Network<'a> {
    /// Any gold first, and then the answers from the most central.
    pub voices: Vec<Voice<'a>>,
    /// Slots × voices: positions in each transcript.
    positions: Vec<u32>,
}

pub(super) struct Voice<'a> {
    /// `None` for gold.
    pub worker: Option<usize>,
    pub words: &'a [Word],
    numbers: Vec<u32>,
}

/// Gives words that differ only in case and punctuation the same number.
#[derive(Default)]
pub(super) struct Vocabulary<'a>(HashMap<Cow<'a, str>, u32>);

impl<'a> Vocabulary<'a> {
    pub fn numbers(&mut self, words: &'a [Word]) -> Vec<u32> {
        let number = |word: &'a Word| {
            let next = self.0.len() as u32;
            *self.0.entry(word.key()).or_insert(next)
        };
        words.iter().map(number).collect()
    }
}

#[derive(Clone, Copy)]
enum Move {
    Fill,
    LeaveGap,
    AddSlot,
}

impl<'a> Network<'a> {
    pub fn new(case: &Case<'a, Word>) -> Self {
        let mut vocabulary = Vocabulary::default();
        let mut voice = |worker, words| Voice { worker, words, numbers: vocabulary.numbers(words) };
        let answers =
            Vec::from_iter(case.answers.iter().map(|&(worker, words)| voice(Some(worker), words)));
        let gold = case.gold.map(|words| voice(None, words));
        let mut network = Self { voices: Vec::new(), positions: Vec::new() };
        for voice in gold.into_iter().chain(by_centrality(answers, vocabulary.0.len())) {
            network.add(voice, vocabulary.0.len());
        }
        network
    }

    /// For each slot, each voice's position and the number of its word there.
    pub fn slots(&self) -> impl Iterator<Item = impl Iterator<Item = (u32, u32)> + Clone> {
        self.positions.chunks_exact(self.voices.len().max(1)).map(|slot| {
            slot.iter()
                .zip(&self.voices)
                .map(|(&at, voice)| (at, voice.numbers.get(at as usize).copied().unwrap_or(GAP)))
        })
    }

    pub fn n_slots(&self) -> usize {
        self.positions.len() / self.voices.len().max(1)
    }

    /// `None` for a gap.
    pub fn word(&self, slot: usize, voice: usize) -> Option<&'a Word> {
        self.voices[voice].words.get(self.position(slot, voice))
    }

    pub fn number(&self, slot: usize, voice: usize) -> u32 {
        self.voices[voice].numbers.get(self.position(slot, voice)).copied().unwrap_or(GAP)
    }

    fn position(&self, slot: usize, voice: usize) -> usize {
        self.positions[slot * self.voices.len() + voice] as usize
    }

    fn add(&mut self, voice: Voice<'a>, n_numbers: usize) {
        let n_voices = self.voices.len();
        let mut slots = self.positions.chunks_exact(n_voices.max(1));
        let mut words = 0..voice.numbers.len() as u32;
        let mut positions = Vec::new();
        for step in self.align(&voice.numbers, n_numbers) {
            match step {
                Move::AddSlot => positions.extend(std::iter::repeat_n(GAP, n_voices)),
                Move::Fill | Move::LeaveGap => positions.extend(slots.next().into_iter().flatten()),
            }
            positions.extend(if matches!(step, Move::LeaveGap) { Some(GAP) } else { words.next() });
        }
        self.positions = positions;
        self.voices.push(voice);
    }

    /// The cheapest moves. A word or a gap costs the voices in its slot that differ from it, and a new slot costs them all.
    fn align(&self, words: &[u32], n_numbers: usize) -> Vec<Move> {
        let n_voices = self.voices.len() as u32;
        let mut costs = Vec::from_iter((0..=words.len() as u32).map(|n_words| n_words * n_voices));
        let mut n_alike = vec![0; n_numbers];
        // Slots × words, at two bits each: an hour of speech has 10⁸ of them.
        let row_len = words.len().div_ceil(4);
        let mut moves = Vec::new();
        let mut n_slots = 0;
        for slot in self.slots() {
            let numbers = slot.map(|(_, number)| number).filter(|&number| number != GAP);
            numbers.clone().for_each(|number| n_alike[number as usize] += 1);
            let gap_cost = numbers.clone().count() as u32;
            moves.resize(moves.len() + row_len, 0_u8);
            let row = &mut moves[n_slots * row_len..];
            let mut diagonal = costs[0];
            costs[0] += gap_cost;
            for (at, &word) in words.iter().enumerate() {
                let choices = [
                    diagonal + n_voices - n_alike[word as usize],
                    costs[at + 1] + gap_cost,
                    costs[at] + n_voices,
                ];
                let least = choices[0].min(choices[1]).min(choices[2]);
                let choice = u8::from(choices[0] > least) * (1 + u8::from(choices[1] > least));
                row[at / 4] |= choice << (at % 4 * 2);
                diagonal = std::mem::replace(&mut costs[at + 1], least);
            }
            numbers.for_each(|number| n_alike[number as usize] = 0);
            n_slots += 1;
        }
        let mut path = Vec::new();
        let mut n_words = words.len();
        while n_slots + n_words > 0 {
            let step = match (n_slots.checked_sub(1), n_words.checked_sub(1)) {
                (None, _) => Move::AddSlot,
                (_, None) => Move::LeaveGap,
                (Some(slot), Some(at)) => [Move::Fill, Move::LeaveGap, Move::AddSlot]
                    [usize::from(moves[slot * row_len + at / 4] >> (at % 4 * 2) & 3)],
            };
            n_slots -= usize::from(!matches!(step, Move::AddSlot));
            n_words -= usize::from(!matches!(step, Move::LeaveGap));
            path.push(step);
        }
        path.reverse();
        path
    }
}

/// Those first whose words, in any order, differ least from the others'.
fn by_centrality(mut voices: Vec<Voice<'_>>, n_numbers: usize) -> Vec<Voice<'_>> {
    let bags = Vec::from_iter(voices.iter().map(|voice| bag(&voice.numbers, n_numbers)));
    voices.sort_by_cached_key(|voice| {
        let own = bag(&voice.numbers, n_numbers);
        let distance = |other: &Vec<u32>| {
            let surplus = |a: &[u32], b: &[u32]| {
                a.iter().zip(b).map(|(a, b)| u64::from(a.saturating_sub(*b))).sum::<u64>()
            };
            surplus(&own, other).max(surplus(other, &own))
        };
        bags.iter().map(distance).sum::<u64>()
    });
    voices
}

fn bag(numbers: &[u32], n_numbers: usize) -> Vec<u32> {
    let mut counts = vec![0; n_numbers];
    numbers.iter().for_each(|&number| counts[number as usize] += 1);
    counts
}
