//! How far comparisons repeat each other, as the factor by which that multiplies a variance.
//!
//! A thing may do better in one cluster than in others, and a worker may like it better than the crowd does.
//! Either is a random effect that all its comparisons in that *cell* share. The effects' variance is measured
//! from the products of those comparisons' residuals.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::cell::{Cell, CellAccumulator};
use super::clusters::{Clusters, Grouping};
use super::point::{Derivatives, Point};
use super::priors::Moments;
use super::terms::{Term, Terms};
use crate::Comparisons;
use crate::numeric::normal;

/// In a ranking, two comparisons that share a thing have the correlation ⅓ among equals. That is this variance
/// times a comparison's curvature of ¼.
const OF_A_RANKING: f64 = 4.0 / 3.0;
/// In standard errors. Tastes count only if they are this far above none.
const CLEAR: f64 = 2.0;

pub(super) struct Redundancy<'a> {
    data: &'a Comparisons,
    terms: &'a Terms,
    clusters: Option<Clusters>,
    /// The rows, by worker and then by cluster.
    by_worker: Vec<u32>,
}

/// What the residuals are taken from: a fit, and perhaps a Newton step in each worker's sharpness.
#[derive(Clone, Copy)]
struct Residuals<'a> {
    point: Point<'a>,
    newton_steps: &'a [f64],
}

impl<'a> Redundancy<'a> {
    pub fn new(
        data: &'a Comparisons,
        terms: &'a Terms,
        Grouping { clusters, by_worker }: Grouping,
    ) -> Self {
        Self { data, terms, clusters, by_worker }
    }

    /// The factor for what is learned of each worker, from a fit that takes all to be alike.
    pub fn of_workers(&self, point: Point<'_>) -> Vec<f64> {
        if self.terms.n_workers == 0 {
            return Vec::new();
        }
        // A worker who is sharper or duller than the rest has no tastes on that account.
        let newton_step = |(worker, own): (usize, &[Term])| {
            let effects = point.worker(worker);
            let mut sharpness = Derivatives { slope: 0.0, curvature: f64::MIN_POSITIVE };
            for term in own {
                sharpness.add(point.derivatives(term, effects), point.difference(term));
            }
            sharpness.slope / sharpness.curvature
        };
        let newton_steps: Vec<f64> = self.terms.by_worker().map(newton_step).collect();
        let of_workers = self.worker_cells(Residuals { point, newton_steps: &newton_steps });
        let residuals = Residuals { point, newton_steps: &[] };
        let mut accumulator = self.accumulator();
        let within = self.within_clusters(&self.cluster_cells(residuals));
        let taste_variance = self.taste_variance(&of_workers.concat());
        let rate = |cells: &[Cell]| {
            let growth: f64 = cells.iter().map(Cell::growth).sum();
            let curvature: f64 = cells.iter().map(|cell| cell.curvature).sum();
            growth / curvature.max(f64::MIN_POSITIVE)
        };
        let factor = |(worker, own): (usize, &[u32])| {
            let by_cluster = if within > 0.0 {
                self.cells_by_cluster(own, residuals, &mut accumulator)
            } else {
                Vec::new()
            };
            1.0 + within * rate(&by_cluster)
                + of_workers.get(worker).map_or(0.0, |cells| taste_variance * rate(cells))
        };
        self.workers().enumerate().map(factor).collect()
    }

    /// The factor for each thing's score.
    pub fn of_things(&self, point: Point<'_>) -> Vec<f64> {
        let residuals = Residuals { point, newton_steps: &[] };
        let of_clusters = self.cluster_cells(residuals);
        let of_workers = self.worker_cells(residuals).concat();
        let variances = [self.within_clusters(&of_clusters), self.taste_variance(&of_workers)];
        let mut factors = vec![1.0; self.terms.n_things];
        for (cells, variance) in [of_clusters, of_workers].iter().zip(variances) {
            let curvatures = self.curvatures(cells);
            for cell in cells {
                factors[cell.thing] += variance * cell.growth() / curvatures[cell.thing];
            }
        }
        factors
    }

    /// A worker's ranking that is not recognised, as when pairs are missing, shows here too.
    fn taste_variance(&self, cells: &[Cell]) -> f64 {
        let (moments, n_free) = self.moments(cells);
        widened(moments.variance(CLEAR), n_free)
    }

    /// Independent comparisons of things that are far apart seldom have a cycle either, and so may be taken for
    /// rankings. Their residuals then tell.
    fn within_clusters(&self, cells: &[Cell]) -> f64 {
        let (moments, n_free) = self.moments(cells);
        if self.n_rankings() > 0 && moments.upper_bound(CLEAR) > OF_A_RANKING {
            OF_A_RANKING
        } else {
            widened(moments.variance(0.0), n_free)
        }
    }

    pub fn n_rankings(&self) -> usize {
        self.clusters.as_ref().map_or(0, |clusters| clusters.n_rankings)
    }

    /// Of the cells' effects, with their degrees of freedom.
    fn moments(&self, cells: &[Cell]) -> (Moments, f64) {
        let curvatures = self.curvatures(cells);
        let mut moments = Moments::default();
        let mut concentrations = vec![0.0; curvatures.len()];
        for cell in cells {
            concentrations[cell.thing] += (cell.curvature / curvatures[cell.thing]).powi(2);
        }
        let mut n_free = 0.0;
        for cell in cells.iter().filter(|cell| cell.growth() > 0.0) {
            // Fitting the thing's score took up a share of the cell's residuals.
            let share = cell.curvature / curvatures[cell.thing];
            let left = 1.0 - share;
            let of_effect = 1.0 - 2.0 * share + concentrations[cell.thing];
            let chance = cell.squared_slopes * (1.0 - share / cell.n_parts).recip();
            moments.add_excess(
                cell.slope.powi(2) - left * chance,
                left * cell.curvature,
                cell.growth() * of_effect,
            );
            n_free += left;
        }
        // The things' scores sum to 0, so one thing's cells only mirror the others'.
        (moments, n_free * (1.0 - (curvatures.len() as f64).recip()))
    }

    /// Each thing's total.
    fn curvatures(&self, cells: &[Cell]) -> Vec<f64> {
        let mut curvatures = vec![f64::MIN_POSITIVE; self.terms.n_things];
        for cell in cells {
            curvatures[cell.thing] += cell.curvature;
        }
        curvatures
    }

    /// For each cluster and thing. Their parts are comparisons.
    fn cluster_cells(&self, residuals: Residuals<'_>) -> Vec<Cell> {
        let Some(clusters) = &self.clusters else { return Vec::new() };
        let mut rows = self.by_worker.clone();
        rows.sort_by_key(|&row| clusters.of_row[row as usize]);
        self.cells_by_cluster(&rows, residuals, &mut self.accumulator())
    }

    /// For each worker and thing. Their parts are clusters, whose own effects are then not counted again.
    fn worker_cells(&self, residuals: Residuals<'_>) -> Vec<Vec<Cell>> {
        if self.terms.n_workers <= 1 {
            return Vec::new();
        }
        let mut accumulator = self.accumulator();
        let of_worker = |own: &[u32]| match self.clusters {
            None => {
                accumulator.sum_by_thing(own.iter().flat_map(|&row| self.of_row(row, residuals)))
            }
            Some(_) => {
                let cells = self.cells_by_cluster(own, residuals, &mut accumulator);
                accumulator.sum_by_thing(cells.iter().map(Cell::as_one_part))
            }
        };
        self.workers().map(of_worker).collect()
    }

    /// `rows` are in order of their clusters.
    fn cells_by_cluster(
        &self,
        rows: &[u32],
        residuals: Residuals<'_>,
        accumulator: &mut CellAccumulator,
    ) -> Vec<Cell> {
        let cluster = |&row: &u32| self.clusters.as_ref().map_or(row, |it| it.of_row[row as usize]);
        let sum_by_thing = |own: &[u32]| {
            accumulator.sum_by_thing(own.iter().flat_map(|&row| self.of_row(row, residuals)))
        };
        rows.chunk_by(|a, b| cluster(a) == cluster(b)).flat_map(sum_by_thing).collect()
    }

    /// A row as a cell of its left thing, and as one of its right.
    fn of_row(&self, row: u32, residuals: Residuals<'_>) -> [Cell; 2] {
        let things = self.data.rows[row as usize].things;
        let n_parts = self.data.count(row as usize).max(1.0);
        let mut slope = 0.0;
        let mut load = 0.0;
        let mut curvature = 0.0;
        for term in self.terms.of_row(self.data, row as usize) {
            let effects = residuals.point.worker(term.worker as usize);
            let sharpness = effects.sharpness;
            let odds = residuals.point.derivatives(&term, effects);
            let newton_step = residuals.newton_steps.get(term.worker as usize).unwrap_or(&0.0);
            let residual =
                odds.slope - newton_step * odds.curvature * residuals.point.difference(&term);
            slope += sharpness * if term.things == things { residual } else { -residual };
            load += sharpness * odds.curvature;
            curvature += sharpness * sharpness * odds.curvature;
        }
        let [left, right] = things.map(|thing| thing as usize);
        let squared_slopes = slope * slope / n_parts;
        let squared_loads = load * load / n_parts;
        let cell =
            Cell { thing: left, slope, load, curvature, squared_slopes, squared_loads, n_parts };
        [cell, Cell { thing: right, slope: -slope, ..cell }]
    }

    fn workers(&self) -> impl Iterator<Item = &[u32]> {
        let worker = |&row: &u32| self.data.rows[row as usize].worker;
        self.by_worker.chunk_by(move |a, b| worker(a) == worker(b))
    }

    fn accumulator(&self) -> CellAccumulator {
        CellAccumulator(vec![0; self.terms.n_things])
    }
}

/// A variance that few cells show is widened as Student's t is.
fn widened(variance: f64, n_free: f64) -> f64 {
    let student = StudentsT::new(0.0, 1.0, n_free.clamp(1.0, 1e3));
    variance * student.map_or(1.0, |t| t.inverse_cdf(0.975) / normal::quantile(0.975)).powi(2)
}
