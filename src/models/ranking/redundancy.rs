//! How far comparisons repeat each other, as the factor by which that multiplies a variance.
//!
//! A thing may do better in one cluster than in others, and a worker may like it better than the crowd does.
//! Either is a random effect that all its comparisons in that *cell* share. The effects' variance is measured
//! from the products of those comparisons' residuals.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::cell::{Cell, Gatherer};
use super::clusters::Clusters;
use super::objective::Point;
use super::spread::Moments;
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

/// What the residuals are taken from: a fit, and for each worker a further step in their sharpness, or for none.
#[derive(Clone, Copy)]
struct View<'a> {
    point: Point<'a>,
    tilts: &'a [f64],
}

impl<'a> Redundancy<'a> {
    pub fn new(data: &'a Comparisons, terms: &'a Terms) -> Self {
        let worker = |&row: &u32| data.rows[row as usize].worker;
        let mut by_worker: Vec<u32> = (0..data.rows.len() as u32).collect();
        by_worker.sort_by_key(worker);
        let clusters = Clusters::find(data, &by_worker);
        if let Some(clusters) = &clusters {
            by_worker.sort_by_key(|row| (worker(row), clusters.of_row[*row as usize]));
        }
        Self { data, terms, clusters, by_worker }
    }

    /// The factor for what is learned of each worker, from a fit that takes all to be alike.
    pub fn of_workers(&self, point: Point<'_>) -> Vec<f64> {
        if self.terms.n_workers == 0 {
            return Vec::new();
        }
        // A worker who is sharper or duller than the rest has no tastes on that account.
        let tilt = |(worker, own): (usize, &[Term])| {
            let sums = own.iter().fold([0.0, f64::MIN_POSITIVE], |[slopes, bends], term| {
                let (slope, bend) = point.slopes(term, point.worker(worker));
                let d = point.difference(term);
                [slopes + slope * d, bends + bend * d * d]
            });
            sums[0] / sums[1]
        };
        let tilts: Vec<f64> = self.terms.by_worker().map(tilt).collect();
        let of_workers = self.worker_cells(View { point, tilts: &tilts });
        let view = View { point, tilts: &[] };
        let mut gatherer = self.gatherer();
        let within = self.within_clusters(&self.cluster_cells(view));
        let tastes = self.tastes(&of_workers.concat());
        let rate = |cells: &[Cell]| {
            let [growth, bend] =
                [Cell::growth, |cell: &Cell| cell.bend].map(|of| cells.iter().map(of).sum::<f64>());
            growth / bend.max(f64::MIN_POSITIVE)
        };
        let factor = |(worker, own): (usize, &[u32])| {
            let by_cluster = if within > 0.0 {
                self.cells_by_cluster(own, view, &mut gatherer)
            } else {
                Vec::new()
            };
            1.0 + within * rate(&by_cluster)
                + of_workers.get(worker).map_or(0.0, |cells| tastes * rate(cells))
        };
        self.workers().enumerate().map(factor).collect()
    }

    /// The factor for each thing's score.
    pub fn of_things(&self, point: Point<'_>) -> Vec<f64> {
        let view = View { point, tilts: &[] };
        let of_clusters = self.cluster_cells(view);
        let of_workers = self.worker_cells(view).concat();
        let variances = [self.within_clusters(&of_clusters), self.tastes(&of_workers)];
        let mut factors = vec![1.0; self.terms.n_things];
        for (cells, variance) in [of_clusters, of_workers].iter().zip(variances) {
            let bends = self.bends(cells);
            for it in cells.iter() {
                factors[it.thing] += variance * it.growth() / bends[it.thing];
            }
        }
        factors
    }

    /// A worker's ranking that is not recognised, as when pairs are missing, shows here too.
    fn tastes(&self, cells: &[Cell]) -> f64 {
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
        let bends = self.bends(cells);
        let mut moments = Moments::default();
        let mut concentrations = vec![0.0; bends.len()];
        for it in cells.iter() {
            concentrations[it.thing] += (it.bend / bends[it.thing]).powi(2);
        }
        let mut n_free = 0.0;
        for cell in cells.iter().filter(|cell| cell.growth() > 0.0) {
            // Fitting the thing's score took up a share of the cell's residuals.
            let share = cell.bend / bends[cell.thing];
            let left = 1.0 - share;
            let of_effect = 1.0 - 2.0 * share + concentrations[cell.thing];
            let chance = cell.squares[0] * (1.0 - share / cell.n_parts).recip();
            moments.add_excess(
                cell.slope.powi(2) - left * chance,
                left * cell.bend,
                cell.growth() * of_effect,
            );
            n_free += left;
        }
        // The things' scores sum to 0, so one thing's cells only mirror the others'.
        (moments, n_free * (1.0 - (bends.len() as f64).recip()))
    }

    /// Each thing's total.
    fn bends(&self, cells: &[Cell]) -> Vec<f64> {
        let mut bends = vec![f64::MIN_POSITIVE; self.terms.n_things];
        for cell in cells.iter() {
            bends[cell.thing] += cell.bend;
        }
        bends
    }

    /// For each cluster and thing. Their parts are comparisons.
    fn cluster_cells(&self, view: View<'_>) -> Vec<Cell> {
        let Some(clusters) = &self.clusters else { return Vec::new() };
        let mut rows = self.by_worker.clone();
        rows.sort_by_key(|&row| clusters.of_row[row as usize]);
        self.cells_by_cluster(&rows, view, &mut self.gatherer())
    }

    /// For each worker and thing. Their parts are clusters, whose own effects are then not counted again.
    fn worker_cells(&self, view: View<'_>) -> Vec<Vec<Cell>> {
        let mut gatherer = self.gatherer();
        let of_worker = |own: &[u32]| match self.clusters {
            None => gatherer.gather(own.iter().flat_map(|&row| self.of_row(row, view))),
            Some(_) => {
                let cells = self.cells_by_cluster(own, view, &mut gatherer);
                gatherer.gather(cells.iter().map(Cell::as_one_part))
            }
        };
        self.workers().filter(|_| self.terms.n_workers > 1).map(of_worker).collect()
    }

    /// `rows` are in order of their clusters.
    fn cells_by_cluster(&self, rows: &[u32], view: View<'_>, gatherer: &mut Gatherer) -> Vec<Cell> {
        let cluster = |&row: &u32| self.clusters.as_ref().map_or(row, |it| it.of_row[row as usize]);
        let gather =
            |own: &[u32]| gatherer.gather(own.iter().flat_map(|&row| self.of_row(row, view)));
        rows.chunk_by(|a, b| cluster(a) == cluster(b)).flat_map(gather).collect()
    }

    /// A row as a cell of its left thing, and as one of its right.
    fn of_row(&self, row: u32, view: View<'_>) -> [Cell; 2] {
        let things = self.data.rows[row as usize].things;
        let n_parts = self.data.count(row as usize).max(1.0);
        let mut slope = 0.0;
        let mut load = 0.0;
        let mut bend = 0.0;
        for term in self.terms.of_row(self.data, row as usize) {
            let habits @ (sharpness, _) = view.point.worker(term.worker as usize);
            let (own_slope, own_bend) = view.point.slopes(&term, habits);
            let tilt = view.tilts.get(term.worker as usize).unwrap_or(&0.0);
            let own_slope = own_slope - tilt * own_bend * view.point.difference(&term);
            slope += sharpness * if term.things == things { own_slope } else { -own_slope };
            load += sharpness * own_bend;
            bend += sharpness * sharpness * own_bend;
        }
        let squares = [slope * slope / n_parts, load * load / n_parts];
        let cell =
            |thing: u32, slope| Cell { thing: thing as usize, slope, load, bend, squares, n_parts };
        [cell(things[0], slope), cell(things[1], -slope)]
    }

    fn workers(&self) -> impl Iterator<Item = &[u32]> {
        let worker = |&row: &u32| self.data.rows[row as usize].worker;
        self.by_worker.chunk_by(move |a, b| worker(a) == worker(b))
    }

    fn gatherer(&self) -> Gatherer {
        Gatherer(vec![0; self.terms.n_things])
    }
}

/// A variance that few cells show is widened as Student's t is.
fn widened(variance: f64, n_free: f64) -> f64 {
    let student = StudentsT::new(0.0, 1.0, n_free.clamp(1.0, 1e3));
    variance * student.map_or(1.0, |t| t.inverse_cdf(0.975) / normal::quantile(0.975)).powi(2)
}
