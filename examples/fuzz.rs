//! Feeds the readers damaged copies of the sample exports, and fails on a panic or a slow read.
//!
//! ```text
//! cargo run --release --all-features --example fuzz -- SECONDS [PARTS,OF,FILE,NAMES]
//! ```
//!
//! A failing input is written to `target/fuzz-failure`.

use std::error::Error;
use std::panic::catch_unwind;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use crowdlabel::io::{Format, Reader, Source, WorkerFrom};
use crowdlabel::{Fit, Monitor};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const SLOW: Duration = Duration::from_secs(5);
const TOKENS: [&[u8]; 20] = [
    b"\"",
    b",",
    b"\n",
    b"\r",
    b"\t",
    b"[",
    b"]",
    b"{",
    b"}",
    b":",
    b"null",
    b"[]",
    b"{}",
    b"-1",
    b"1e999",
    b"\xff",
    b"\xc3\xa9",
    b"true",
    b"n",
    b"18446744073709551616",
];

fn main() -> Result<(), Box<dyn Error>> {
    let seconds = env::args().nth(1).ok_or("give the seconds to run for")?.parse()?;
    let n_runs = fuzz(&env::args().nth(2).unwrap_or_default(), |_, spent| {
        spent < Duration::from_secs(seconds)
    })?;
    println!("{n_runs} inputs, no panic and none slow");
    Ok(())
}

fn fuzz(part: &str, goes_on: impl Fn(u64, Duration) -> bool) -> Result<u64, Box<dyn Error>> {
    let mut seeds = Vec::new();
    for directory in [
        "files",
        "files/ls-storage",
        "files/rows-aligned",
        "files/ticks-per-file",
        "files/potato/ida",
        "exports",
        "exports/doccano",
        "exports/peerannot",
        "format-1",
        "cases",
    ] {
        for entry in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(directory))?
        {
            let path = entry?.path();
            if path.is_file()
                && part.split(',').any(|part| path.to_string_lossy().contains(part))
                && !path.to_string_lossy().contains(".expected.")
                && path.metadata()?.len() < 20_000
            {
                seeds.push(fs::read(path)?);
            }
        }
    }
    if "long table".contains(part) {
        // Only past its first rows is a table read in blocks.
        let rows = (0..1500).map(|row| format!("{},{},\"{}\"\n", row / 3, row % 7, row % 2));
        seeds.push(format!("item,worker,label\n{}", rows.collect::<String>()).into_bytes());
    }
    seeds.sort();
    let (rng, began, mut n_runs) = (&mut ChaCha8Rng::seed_from_u64(1), Instant::now(), 0);
    let formats: Vec<Format> = Format::names().map(str::parse).collect::<Result<_, _>>()?;
    while goes_on(n_runs, began.elapsed()) {
        let mut bytes = seeds.choose(rng).ok_or("no sample has that in its name")?.clone();
        (0..rng.random_range(1..6)).for_each(|_| damage(&mut bytes, rng));
        let format = formats.choose(rng).copied().filter(|_| rng.random_bool(0.3));
        let fails = || {
            let started = Instant::now();
            catch_unwind(|| read_every_way(&bytes, format, n_runs)).is_err()
                || started.elapsed() > SLOW
        };
        // A second try tells a slow read from a machine that stalled.
        if fails() && fails() {
            fs::write("target/fuzz-failure", bytes)?;
            return Err(format!("input {n_runs} failed, with the format {format:?}").into());
        }
        n_runs += 1;
    }
    Ok(n_runs)
}

fn damage(bytes: &mut Vec<u8>, rng: &mut ChaCha8Rng) {
    let at = rng.random_range(0..=bytes.len());
    let span = at..bytes.len().min(at + (1 << rng.random_range(0..8)));
    match rng.random_range(0..12) {
        0 => bytes.truncate(at),
        1..3 => drop(bytes.drain(span)),
        3..5 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = rng.random()),
        5..7 => {
            let (copy, to) = (bytes[span].to_vec(), rng.random_range(0..=bytes.len()));
            bytes.splice(to..to, copy);
        }
        // Swapping a whole quoted string for a token keeps JSON valid, which reaches the platforms.
        7..10 => {
            let mut quotes = (at..bytes.len()).filter(|&index| bytes[index] == b'"');
            if let (Some(open), Some(close)) = (quotes.next(), quotes.next()) {
                bytes.splice(open..=close, TOKENS[rng.random_range(10..14)].iter().copied());
            }
        }
        _ => drop(bytes.splice(at..at, TOKENS[rng.random_range(0..TOKENS.len())].iter().copied())),
    }
}

/// Errors are expected; only returning matters.
fn read_every_way(bytes: &[u8], format: Option<Format>, turn: u64) {
    let reader = format.into_iter().fold(Reader::new(), Reader::format);
    let source = |name| Source::bytes(name, bytes);
    match turn % 13 {
        0 => drop(reader.read_truth(source("a"))),
        1 => drop((reader.read_result(source("a")), reader.read_items(source("a")))),
        2 => drop((
            reader.read_known_workers(source("a")).and_then(|known| known.to_fit(None)),
            Fit::read_from(bytes),
        )),
        3 | 4 => {
            drop(reader.label("animal").read_all([source("a"), source("b")], Monitor::default()))
        }
        5 => drop(reader.transpose(true).read_from("a", bytes)),
        6 => drop(reader.read_all([source("a"), source("b")], Monitor::default())),
        7 => drop(reader.read_ticks([source("a")], None, Monitor::default())),
        8 => drop(reader.read_questions([source("a")], Monitor::default())),
        9 => drop(reader.worker_from(WorkerFrom::File).skip_unnamed(true).read_from("a", bytes)),
        _ => drop(reader.read_from("a", bytes)),
    }
}

#[test]
fn twenty_thousand_damaged_files_cause_no_panic() {
    assert_eq!(fuzz("", |n_runs, _| n_runs < 20_000).unwrap(), 20_000);
}
