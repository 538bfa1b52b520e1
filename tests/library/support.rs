use std::path::{Path, PathBuf};

use crowdlabel::io::Reader;
use crowdlabel::models::{self, Options, Prior};
use crowdlabel::simulate::Simulation;
use crowdlabel::{Annotations, Error, Fit, Matrix, Parameters, Truth, WarningKind, metrics};
use proptest::test_runner::{Config, RngSeed};

pub const TEN_SETS: [&str; 10] =
    ["bluebird", "web", "dog", "rte", "CF", "MS", "ZenCrowd_in", "product", "trec", "adult"];
pub const LIKELIHOOD_MODELS: [&str; 4] =
    ["pooled", "dawid-skene", "class-conditional", "homogeneous"];

pub type Triples = Vec<(String, String, String)>;

pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

pub fn case(name: &str) -> Annotations {
    Reader::new().read(fixture(&format!("cases/{name}.csv"))).unwrap()
}

pub fn case_truth(name: &str) -> Truth {
    Reader::new().read_truth(fixture(&format!("cases/{name}.csv"))).unwrap()
}

pub fn public(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("CROWDLABEL_DATA").expect("CROWDLABEL_DATA names the public data"))
        .join(name)
}

pub fn public_set(name: &str) -> (Annotations, Truth) {
    let (reader, directory) = (Reader::new(), public(name));
    (
        reader.read(directory.join("label.csv")).unwrap(),
        reader.read_truth(directory.join("truth.csv")).unwrap(),
    )
}

/// The synthetic set of Padrós Zamora (2021).
pub fn multinomial() -> Annotations {
    let json: serde_json::Value =
        serde_json::from_slice(&std::fs::read(public("multinomial.json")).unwrap()).unwrap();
    let [items, workers, labels] =
        ["t_A", "w_A", "ann"].map(|key| json[key].as_array().unwrap().clone());
    Annotations::from_columns(&items, &workers, &labels).unwrap()
}

pub fn simulated(simulation: Simulation) -> (Annotations, Truth) {
    simulation.crowd().unwrap().annotations().unwrap()
}

pub fn triples(data: &Annotations) -> Triples {
    let votes =
        data.items().ids().flat_map(|item| data.labels_on(item).map(move |vote| (item, vote)));
    let names = votes.map(|(item, (worker, label))| {
        (&data.items()[item], &data.workers()[worker.unwrap()], &data.label_names()[label])
    });
    names.map(|(item, worker, label)| (item.into(), worker.into(), label.into())).collect()
}

pub fn flat() -> Options {
    Options::new().prior(Prior::flat())
}

pub fn fit_with(model: &str, options: Options, data: &Annotations) -> Fit {
    models::by_name(model, options)
        .unwrap()
        .fit(data)
        .unwrap_or_else(|error| panic!("{model}: {error}"))
}

pub fn fit(model: &str, data: &Annotations) -> Fit {
    fit_with(model, Options::new(), data)
}

pub fn accuracy(fit: &Fit, truth: &Truth) -> f64 {
    metrics::evaluate(fit, truth).unwrap().accuracy()
}

pub fn classes(fit: &Fit) -> Vec<&str> {
    fit.items().map(|item| item.class()).collect()
}

pub fn warns(fit: &Fit, kind: WarningKind) -> bool {
    fit.warnings().iter().any(|warning| warning.kind() == kind)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, phrases: &[&str]) -> Error {
    let Err(error) = result else { panic!("expected an error with {phrases:?}") };
    assert!(
        phrases.iter().all(|phrase| error.to_string().contains(phrase)),
        "{phrases:?} in {error}"
    );
    error
}

/// Workers whose accuracies run evenly from `lowest` to 0.95, and whose errors spread evenly.
pub fn one_coin_workers(n_workers: usize, k: usize, lowest: f64) -> Parameters {
    let matrix = |worker: usize| {
        let right = lowest + (0.95 - lowest) * worker as f64 / (n_workers - 1) as f64;
        let cells = (0..k * k)
            .map(|cell| if cell % (k + 1) == 0 { right } else { (1.0 - right) / (k - 1) as f64 });
        Matrix::new(k, k, cells.collect::<Vec<_>>()).unwrap()
    };
    Parameters::new(vec![1.0 / k as f64; k], (0..n_workers).map(matrix)).unwrap()
}

pub fn on_threads<T: Send>(n_threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(n_threads).build().unwrap().install(work)
}

pub fn saved(fit: &Fit) -> String {
    let mut bytes = Vec::new();
    fit.write_to(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// A copy of this worker shares the most errors.
pub fn least_accurate_worker(data: &Annotations, truth: &Truth) -> String {
    let (rows, known) = (triples(data), std::collections::HashMap::<_, _>::from_iter(truth.iter()));
    let accuracy = |worker: &&str| {
        let own = rows.iter().filter(|row| row.1 == *worker);
        mean(own.map(|row| f64::from(known[row.0.as_str()] == row.2)))
    };
    data.workers().iter().min_by(|a, b| accuracy(a).total_cmp(&accuracy(b))).unwrap().to_owned()
}
