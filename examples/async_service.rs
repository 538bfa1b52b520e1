//! Serves predictions and live labels from async tasks, while refits run in the background.
//!
//!     cargo run --release --example async_service

use std::sync::{Arc, Mutex, MutexGuard};

use crowdlabel::Result;
use crowdlabel::typed::{Labels, Live, Predictor};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use tokio::sync::{oneshot, watch};
use tokio::task::{JoinSet, spawn_blocking, yield_now};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
enum Pet {
    Dog,
    Cat,
    Fox,
}

const PETS: [Pet; 3] = [Pet::Dog, Pet::Cat, Pet::Fox];
const N_ITEMS: u64 = 2000;
/// The accuracy of each simulated worker. The last one guesses.
const WORKERS: [f64; 8] = [0.9, 0.9, 0.85, 0.85, 0.8, 0.8, 0.75, 0.33];

struct Service {
    /// Fitting happens outside this lock, which a refit takes only to copy the labels and to hand in its result.
    live: Mutex<Live<u64, usize, Pet>>,
    /// How many labels have arrived.
    n_labels: watch::Sender<usize>,
    /// That of the latest refit.
    predictor: watch::Sender<Option<Predictor<usize, Pet>>>,
}

impl Service {
    fn live(&self) -> MutexGuard<'_, Live<u64, usize, Pet>> {
        self.live.lock().expect("no task panics")
    }

    /// What a handler for a new label does.
    fn label(&self, item: u64, worker: usize, label: Pet) -> Result<()> {
        self.live().push(item, worker, &label)?;
        self.n_labels.send_modify(|n| *n += 1);
        Ok(())
    }

    /// What a handler for a prediction does. It waits for the first refit, and takes no lock on the project.
    async fn predict(&self, labels: &[(usize, Pet)]) -> Result<serde_json::Value> {
        let mut latest = self.predictor.subscribe();
        let predictor =
            latest.wait_for(Option::is_some).await.expect("the service is alive").clone();
        let batch = Labels::new(PETS, labels.iter().map(|&(worker, label)| ((), worker, label)))?;
        let fit = predictor.expect("it was waited for").predict(&batch)?;
        Ok(serde_json::json!(fit.item(&())))
    }

    async fn refit(self: &Arc<Self>) -> Result<()> {
        let service = Arc::clone(self);
        let work = move || {
            let refit = service.live().start_refit();
            let refitted = refit.run()?;
            let fit = service.live().finish_refit(refitted)?;
            let n_meanwhile = service.live().n_labels() - fit.labels().n_labels();
            println!(
                "refitted {} labels, while {n_meanwhile} more arrived",
                fit.labels().n_labels()
            );
            service.predictor.send_replace(Some(fit.predictor()));
            Ok(())
        };
        spawn_blocking(work).await.expect("fitting does not panic")
    }

    /// Refits one at a time, until `stop` is dropped.
    async fn refit_at_each_doubling(
        self: Arc<Self>,
        mut stop: oneshot::Receiver<()>,
    ) -> Result<()> {
        let mut n_labels = self.n_labels.subscribe();
        let mut due = 200;
        loop {
            due = tokio::select! {
                n = n_labels.wait_for(|&n| n >= due) => 2 * *n.expect("the service is alive"),
                _ = &mut stop => break,
            };
            self.refit().await?;
        }
        self.refit().await
    }
}

/// Answers requests until every item is settled, or has been put to this worker.
async fn work(service: Arc<Service>, worker: usize) -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(worker as u64);
    loop {
        let Some(item) = service.live().ask_for(worker).copied() else { return Ok(()) };
        yield_now().await;
        let slip = if rng.random_bool(WORKERS[worker]) { 0 } else { rng.random_range(1..3) };
        service.label(item, worker, PETS[(item + slip) as usize % 3])?;
    }
}

#[cfg_attr(not(test), tokio::main)]
#[cfg_attr(test, tokio::test(flavor = "multi_thread"))]
async fn main() -> Result<()> {
    let mut live = Live::new(PETS, 0.95)?;
    (0..N_ITEMS).for_each(|item| live.add_item(item));
    let service = Arc::new(Service {
        live: Mutex::new(live),
        n_labels: watch::Sender::new(0),
        predictor: watch::Sender::new(None),
    });

    let (stop, stopped) = oneshot::channel();
    let refits = tokio::spawn(Arc::clone(&service).refit_at_each_doubling(stopped));
    let workers =
        JoinSet::from_iter((0..WORKERS.len()).map(|worker| work(Arc::clone(&service), worker)));
    let answer = service.predict(&[(0, Pet::Fox), (1, Pet::Fox), (7, Pet::Cat)]).await?;
    println!("a prediction while labels arrive: {answer}");
    workers.join_all().await.into_iter().collect::<Result<()>>()?;
    drop(stop);
    refits.await.expect("no task panics")?;

    let live = service.live();
    let n_right =
        live.items().filter(|item| *item.class() == PETS[*item.id() as usize % 3]).count();
    println!("{} labels got {n_right} of {N_ITEMS} items right", live.n_labels());
    assert!(answer["class"] == "Fox" && n_right as f64 > 0.9 * N_ITEMS as f64);
    Ok(())
}
