//! Finds words that would come out twice, because some workers write one word where others write several.
//!
//! With "well known" against "well-known", the compound can win one slot while "well" wins its own against gaps.

use super::network::{GAP, Network};

/// The slots whose winner is a part of the compound that wins another.
pub(super) fn repeated_parts(network: &Network<'_>, winners: &[u32]) -> Vec<usize> {
    let mut repeated = Vec::new();
    for (slot, votes) in network.slots().enumerate().filter(|&(slot, _)| winners[slot] != GAP) {
        let numbers = votes.map(|(_, number)| number);
        let Some(writer) = numbers.clone().position(|number| number == winners[slot]) else {
            continue;
        };
        for (other, _) in
            numbers.enumerate().filter(|&(_, number)| number != winners[slot] && number != GAP)
        {
            let parts = parts_of(network, slot, writer, other).unwrap_or_default();
            repeated.extend(
                parts.into_iter().filter(|&part| network.number(part, other) == winners[part]),
            );
        }
    }
    repeated
}

/// The further slots in which `other` spells out the word that `writer` has in this one, if they do.
fn parts_of(network: &Network<'_>, slot: usize, writer: usize, other: usize) -> Option<Vec<usize>> {
    let compound = network.word(slot, writer)?.key();
    let (mut before, mut after) = compound.split_once(&*network.word(slot, other)?.key())?;
    let is_free = |at: &usize| network.word(*at, writer).is_none();
    let with_word = |at: usize| Some((at, network.word(at, other)?.key()));
    let mut earlier = (0..slot).rev().take_while(is_free).filter_map(with_word);
    let mut later = (slot + 1..network.n_slots()).take_while(is_free).filter_map(with_word);
    let mut parts = Vec::new();
    while !before.is_empty() {
        let (at, part) = earlier.next()?;
        before = before.strip_suffix(&*part)?;
        parts.push(at);
    }
    while !after.is_empty() {
        let (at, part) = later.next()?;
        after = after.strip_prefix(&*part)?;
        parts.push(at);
    }
    Some(parts)
}
