//! Serves a simulated crowd from several threads, until every item is settled or has been put to all.
//!
//!     cargo run --release --example live_service

use std::sync::Mutex;
use std::thread;

use crowdlabel::live::Live;
use crowdlabel::{Result, Scheme};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CLASSES: [&str; 3] = ["cat", "dog", "fox"];
const N_ITEMS: usize = 1000;
/// Each worker's name and accuracy. The last one guesses.
const WORKERS: [(&str, f64); 8] = [
    ("w1", 0.9),
    ("w2", 0.9),
    ("w3", 0.85),
    ("w4", 0.85),
    ("w5", 0.8),
    ("w6", 0.8),
    ("w7", 0.75),
    ("w8", 0.33),
];

struct Service {
    live: Live,
    next_refit: usize,
}

impl Service {
    fn answer(&mut self, item: &str, worker: &str, label: &str) -> Result<()> {
        self.live.push(item, worker, label)?;
        if self.live.n_labels() >= self.next_refit {
            self.next_refit *= 2;
            self.live.refit()?;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let live = serve()?;
    let n_settled = live.items().filter(|item| item.is_settled()).count();
    println!(
        "{} labels settled {n_settled} of {N_ITEMS} items; accuracy {:.3}",
        live.n_labels(),
        accuracy(&live)
    );
    for worker in live.workers() {
        let flag = if worker.is_flagged() { ", flagged" } else { "" };
        println!(
            "{}: {} labels, {:.2} right{flag}",
            worker.name(),
            worker.n_labels(),
            worker.accuracy()
        );
    }
    Ok(())
}

fn serve() -> Result<Live> {
    let mut live = Live::new(Scheme::new().classes(CLASSES), 0.95)?;
    (0..N_ITEMS).try_for_each(|item| live.add_item(&item.to_string()))?;
    let service = Mutex::new(Service { live, next_refit: 200 });
    thread::scope(|scope| {
        let service = &service;
        let threads: Vec<_> =
            (0..WORKERS.len()).map(|worker| scope.spawn(move || work(service, worker))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("no worker panics"))
    })?;
    let mut live = service.into_inner().expect("no worker panics").live;
    live.refit().map(|_| live)
}

fn work(service: &Mutex<Service>, index: usize) -> Result<()> {
    let ((worker, accuracy), mut rng) = (WORKERS[index], ChaCha8Rng::seed_from_u64(index as u64));
    let lock = || service.lock().expect("no worker panics");
    loop {
        // The lock is not held while the worker thinks.
        let Some(item) = lock().live.ask_for(worker)? else { return Ok(()) };
        thread::sleep(std::time::Duration::from_millis(1));
        let slip = if rng.random_bool(accuracy) { 0 } else { rng.random_range(1..CLASSES.len()) };
        lock().answer(&item, worker, class_of(&item, slip))?;
    }
}

/// The true class, or the one this many places after it.
fn class_of(item: &str, slip: usize) -> &'static str {
    CLASSES[(item.bytes().map(usize::from).sum::<usize>() + slip) % CLASSES.len()]
}

fn accuracy(live: &Live) -> f64 {
    live.items().filter(|item| item.class() == Some(class_of(item.name(), 0))).count() as f64
        / N_ITEMS as f64
}

#[test]
fn the_service_labels_its_items_well() {
    let live = serve().unwrap();
    assert!(accuracy(&live) > 0.92 && live.n_labels() < WORKERS.len() * N_ITEMS);
}
