//! The four crowds of Padrós Zamora (2021), and the figures published for them.

use std::error::Error;
use std::path::Path;

use crowdlabel::models::{DawidSkene, Init, Prior};
use crowdlabel::{AnnotationModel, Annotations, Matrix, Parameters};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Gamma};

pub struct Experiment {
    pub name: &'static str,
    pub n_items: usize,
    pub most_labels: usize,
    pub fewest_labels: usize,
    pub repeats: u64,
    pub start: fn() -> Init,
    /// KL of prevalence and confusion before repair, the same after, and the share of failed runs.
    pub published: [f64; 5],
    /// `None` for the reference crowd, which is a fit and not a draw.
    draw: Option<fn(&mut ChaCha8Rng) -> crowdlabel::Result<Parameters>>,
}

pub const EXPERIMENTS: [Experiment; 4] = [
    Experiment {
        name: "reference",
        n_items: 1000,
        fewest_labels: 6,
        most_labels: 20,
        repeats: 500,
        start: Init::random,
        published: [0.390957, 1.156477, 0.000912, 0.013486, 0.075],
        draw: None,
    },
    Experiment {
        name: "poor",
        n_items: 800,
        fewest_labels: 6,
        most_labels: 36,
        repeats: 500,
        start: Init::random,
        published: [0.4596, 5.575, 0.3706, 3.602, 0.905],
        draw: Some(poor),
    },
    Experiment {
        name: "balanced",
        n_items: 500,
        fewest_labels: 6,
        most_labels: 60,
        repeats: 500,
        start: Init::pooled,
        published: [0.0219, 2.978354, 0.003041, 0.615390, 0.161],
        draw: Some(balanced),
    },
    Experiment {
        name: "unbalanced",
        n_items: 1000,
        fewest_labels: 8,
        most_labels: 36,
        repeats: 400,
        start: Init::pooled,
        published: [0.857524, 1.370039, 0.002148, 0.120153, 0.214],
        draw: Some(unbalanced),
    },
];

impl Experiment {
    pub fn crowd(&self, reference: &Parameters, seed: u64) -> crowdlabel::Result<Parameters> {
        self.draw.map_or_else(
            || Ok(reference.clone()),
            |draw| draw(&mut ChaCha8Rng::seed_from_u64(seed)),
        )
    }
}

/// The general fit of the thesis's `multinomial.json`, or else its pooled fit for all 20 workers.
pub fn reference(file: Option<&Path>) -> Result<Parameters, Box<dyn Error>> {
    let Some(file) = file else {
        let pooled = [
            [0.68293363, 0.10402475, 0.21304162],
            [0.21832192, 0.59436654, 0.18731154],
            [0.09335238, 0.10484805, 0.80179957],
        ];
        return Ok(Parameters::new([0.11447845, 0.29650916, 0.58901239], [pooled; 20])?);
    };
    let json: serde_json::Value = serde_json::from_slice(&std::fs::read(file)?)?;
    let column = |key| json[key].as_array().ok_or(format!("{} has no list {key}", file.display()));
    let data = Annotations::from_columns(column("t_A")?, column("w_A")?, column("ann")?)?;
    Ok(DawidSkene::new().prior(Prior::flat()).fit(&data)?.parameters().ok_or("no parameters")?)
}

fn poor(rng: &mut ChaCha8Rng) -> crowdlabel::Result<Parameters> {
    let rows = [
        [37, 11, 7, 12, 33],
        [17, 40, 16, 12, 15],
        [6, 5, 27, 31, 31],
        [5, 3, 19, 31, 42],
        [2, 1, 5, 19, 73],
    ];
    crowd(50, [15; 5], rows, rng)
}

fn balanced(rng: &mut ChaCha8Rng) -> crowdlabel::Result<Parameters> {
    crowd(100, [30; 4], mostly_right(70, rng), rng)
}

fn unbalanced(rng: &mut ChaCha8Rng) -> crowdlabel::Result<Parameters> {
    let prevalence =
        std::array::from_fn(|class| if class == 0 { 75 } else { rng.random_range(10..=15) });
    crowd(36, prevalence, mostly_right(65, rng), rng)
}

fn mostly_right(least: u32, rng: &mut ChaCha8Rng) -> [[u32; 4]; 4] {
    std::array::from_fn(|class| {
        std::array::from_fn(
            |label| if label == class { rng.random_range(least..=least + 10) } else { 12 },
        )
    })
}

fn crowd<const K: usize>(
    n_workers: usize,
    prevalence: [u32; K],
    rows: [[u32; K]; K],
    rng: &mut ChaCha8Rng,
) -> crowdlabel::Result<Parameters> {
    let mut dirichlet = |concentrations: [u32; K]| {
        let draws = concentrations
            .map(|a| Gamma::new(f64::from(a), 1.0).expect("a is positive").sample(rng));
        draws.map(|draw| draw / draws.iter().sum::<f64>())
    };
    Parameters::new(
        dirichlet(prevalence),
        (0..n_workers).map(|_| Matrix::from(rows.map(&mut dirichlet))),
    )
}
