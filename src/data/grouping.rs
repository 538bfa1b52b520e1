//! Sorts scattered votes by item, keeping their order within each.
//!
//! A plain counting sort would miss the cache on every vote. This one first sorts each chunk of
//! votes by *band* of neighbouring items, and then each band by item, so both steps stay in it.
//!
//! Once its band is known, a vote's item and label fit in one *tag*. That frees a column to sort
//! into, so no more memory is needed.

use super::votes::Votes;
use crate::numeric::parallel;
use crate::numeric::vector::running_starts;

const CHUNK_VOTES: usize = 1 << 16;
const MIN_BAND_BITS: u32 = 12;
const USUAL_BANDS: usize = 256;

pub(super) fn by_item(n_items: usize, columns: [Vec<u32>; 3]) -> Votes {
    let [mut items, mut workers, mut labels] = columns;
    let spare_bits = labels.iter().fold(1, |all, label| all | label).leading_zeros();
    let band_bits = n_items.div_ceil(USUAL_BANDS).ilog2().max(MIN_BAND_BITS).min(spare_bits);
    let band_items = 1 << band_bits;
    let n_bands = n_items.div_ceil(band_items);

    let others = workers.chunks_mut(CHUNK_VOTES).zip(labels.chunks_mut(CHUNK_VOTES));
    let mut chunks: Vec<_> = (items.chunks_mut(CHUNK_VOTES).zip(others))
        .map(|(items, (workers, labels))| ([items, workers, labels], Vec::new()))
        .collect();
    parallel::for_each(&mut chunks, |_, (columns, starts)| {
        *starts = sort_by_band(columns, band_bits, n_bands);
    });
    let starts: Vec<Vec<u32>> = chunks.into_iter().map(|(_, starts)| starts).collect();
    let spans = |band: usize| {
        let chunks = starts.iter().zip((0..).step_by(CHUNK_VOTES));
        chunks.map(move |(starts, at)| at + starts[band] as usize..at + starts[band + 1] as usize)
    };
    let (tags, item_of) = (items, |tag: u32| tag as usize & (band_items - 1));

    let mut lengths = vec![0; n_items];
    parallel::for_each_chunk(&mut lengths, band_items, |first, lengths| {
        for span in spans(first / band_items) {
            tags[span].iter().for_each(|&tag| lengths[item_of(tag)] += 1);
        }
    });
    let place = |source: &[u32], shift: u32, mut target: &mut [u32]| {
        let own_part = |band| target.split_off_mut(..spans(band).map(|span| span.len()).sum());
        let mut parts: Vec<&mut [u32]> = (0..n_bands).filter_map(own_part).collect();
        parallel::for_each(&mut parts, |band, part| {
            let mut next: Vec<u32> =
                lengths[band * band_items..].iter().take(band_items).copied().collect();
            running_starts(&mut next);
            for span in spans(band) {
                for (&tag, &value) in tags[span.clone()].iter().zip(&source[span]) {
                    part[take_place(&mut next[item_of(tag)])] = value >> shift;
                }
            }
        });
    };
    // Each column is sorted into memory that another has just left.
    let mut sorted_workers = labels;
    place(&workers, 0, &mut sorted_workers);
    let mut sorted_labels = workers;
    place(&tags, band_bits, &mut sorted_labels);
    Votes::from_lengths(lengths, sorted_workers, sorted_labels)
}

/// Replaces items by tags, and sorts those and the workers. Returns the bands' bounds.
fn sort_by_band(columns: &mut [&mut [u32]; 3], band_bits: u32, n_bands: usize) -> Vec<u32> {
    let [items, workers, labels] = columns;
    let mut starts = vec![0; n_bands + 1];
    items.iter().for_each(|&item| starts[(item >> band_bits) as usize] += 1);
    running_starts(&mut starts);
    let (mut next, mut sorted) = (starts.clone(), vec![[0; 2]; items.len()]);
    for ((&item, &worker), &label) in items.iter().zip(&**workers).zip(&**labels) {
        let tag = label << band_bits | item & ((1 << band_bits) - 1);
        sorted[take_place(&mut next[(item >> band_bits) as usize])] = [tag, worker];
    }
    for ((tag, worker), vote) in items.iter_mut().zip(&mut **workers).zip(sorted) {
        [*tag, *worker] = vote;
    }
    starts
}

#[inline(always)]
fn take_place(next: &mut u32) -> usize {
    std::mem::replace(next, *next + 1) as usize
}
