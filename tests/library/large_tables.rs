//! Tables long enough to be read in blocks, against the votes that they were written from.

use std::collections::HashMap;

use crowdlabel::io::{Account, Reader, Source};
use crowdlabel::{Annotations, Monitor, Result};
use proptest::prelude::*;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

type Vote = (String, String, String);

#[derive(Clone, Copy, Debug)]
enum Order {
    Sorted,
    Grouped,
    SortedTwice,
    Shuffled,
}

/// Names on both sides of the length up to which they are their own key.
fn votes(n_items: usize, order: Order, rng: &mut ChaCha8Rng) -> Vec<Vote> {
    let prefix = *["", "i", "item", "bild é ", "images/2024/"].choose(rng).unwrap();
    let mut items: Vec<usize> = (0..n_items).collect();
    match order {
        Order::Grouped => items.shuffle(rng),
        Order::SortedTwice => items.extend(0..n_items),
        _ => {}
    }
    let mut votes = Vec::new();
    for item in items {
        for _ in 0..rng.random_range(1..6) {
            let worker = format!("{prefix}{}", rng.random_range(0..20 + item / 4));
            let label = match rng.random_range(0..20_000) {
                0 => format!("rare \"{}\"", rng.random_range(0..3)),
                n => ["cat", "dog", "not, sure", "a rather long label"][n % 4].to_owned(),
            };
            votes.push((format!("{prefix}{item}"), worker, label));
        }
    }
    if let Order::Shuffled = order {
        votes.shuffle(rng);
    }
    votes
}

/// Each item's votes in the order given, and the items in order of first appearance.
fn grouped(mut votes: Vec<Vote>) -> Vec<Vote> {
    let mut firsts = HashMap::new();
    votes.iter().zip(0..).for_each(|(vote, at)| _ = firsts.entry(vote.0.clone()).or_insert(at));
    votes.sort_by_cached_key(|vote| firsts[&vote.0]);
    votes
}

fn read(text: &str) -> Result<(Annotations, Account)> {
    Reader::new().read_all([Source::stream("x", text.as_bytes())], Monitor::default())
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn any_way_of_writing_the_votes_reads_back(
        order in prop::sample::select(&[Order::Sorted, Order::Grouped, Order::SortedTwice, Order::Shuffled]),
        separator in prop::sample::select(&[",", "\t", ";"]),
        ending in prop::sample::select(&["\n", "\r\n"]),
        (quotes_all, has_notes) in any::<(bool, bool)>(),
        one_odd_row_in in prop::sample::select(&[50, 5_000, 50_000]),
        seed in any::<u64>(),
    ) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let votes = votes(12_000, order, rng);
        let line = |cells: [&str; 4]| {
            let cell = |text: &&str| match quotes_all || text.contains([',', '"', '\n']) {
                true => format!("\"{}\"", text.replace('"', "\"\"")),
                false => (*text).to_owned(),
            };
            cells[usize::from(!has_notes)..].iter().map(cell).collect::<Vec<_>>().join(separator) + ending
        };
        let header = line(["notes", "worker", "label", "item"]);
        let (mut text, mut n_skipped, mut n_unanswered) = (header.clone(), 0, 0);
        for (item, worker, label) in &votes {
            let note = *["", "fine", "two\nlines, \"quoted\""].choose(rng).unwrap();
            let odd = rng.random_ratio(1, one_odd_row_in).then(|| rng.random_range(0..6));
            text += &match odd {
                Some(0) => line([note, &format!(" {worker}"), &format!("{label}\u{a0}"), &format!("{item} ")]),
                _ => line([note, worker, label, item]),
            };
            text += &match odd {
                Some(1) => line([note, "absent", "NA", "unseen"]),
                Some(2) => line([note, "absent", "", "unseen"]),
                Some(3) => header.clone(),
                Some(4) => line([""; 4]),
                Some(5) => ending.to_owned(),
                _ => String::new(),
            };
            n_unanswered += usize::from(matches!(odd, Some(1 | 2)));
            n_skipped += usize::from(matches!(odd, Some(1..=4)));
        }

        let (data, account) = read(&text).unwrap();
        prop_assert_eq!((account.n_rows(), account.n_rows_used()), (votes.len() + n_skipped, votes.len()));
        let unanswered = account.skipped().find(|(reason, _)| *reason == "without a label");
        prop_assert_eq!(unanswered.map_or(0, |(_, count)| count), n_unanswered);
        prop_assert!(data.workers().id("absent").is_none() && data.items().id("unseen").is_none());
        prop_assert!(triples(&data) == grouped(votes));

        let n_lines = text.matches('\n').count() as u64;
        let faulty = text.clone() + &line(["", "", "cat", "last"]) + &text[header.len()..];
        let error = read(&faulty).unwrap_err();
        prop_assert_eq!((error.line(), error.column()), (Some(n_lines + 1), Some(1 + u64::from(has_notes))));
    }
}

#[test]
fn many_scattered_items_keep_their_votes_in_order() {
    let votes = votes(60_000, Order::Shuffled, &mut ChaCha8Rng::seed_from_u64(1));
    let data = Annotations::from_triples(votes.iter().cloned()).unwrap();
    assert!(triples(&data) == grouped(votes));
}

#[test]
fn a_stray_quote_far_down_is_part_of_its_cell() {
    let rows = |items: std::ops::Range<usize>| -> String {
        items.map(|item| format!("i{item},w{},cat\n", item % 7)).collect()
    };
    let strays = "a 5\" disk,w1,cat\na 3\" disk,w2,cat\n";
    let text = format!("item,worker,label\n{}{strays}{}", rows(0..30_000), rows(30_000..60_000));
    let (data, _) = read(&text).unwrap();
    assert_eq!(data.n_labels(), 60_002);
    let names: Vec<&str> = data.items().iter().skip(29_999).take(4).collect();
    assert_eq!(names, ["i29999", "a 5\" disk", "a 3\" disk", "i30000"]);
}

#[test]
fn a_long_row_and_a_short_one_do_not_cancel_out() {
    let rows = "i,w,cat\n".repeat(30_000);
    let text = format!("item,worker,label\n{rows}i,w,cat,i\nw,cat\n{rows}");
    assert_refused(read(&text), &["line 30002", "4 fields"]);
}
