//! How far comparisons repeat each other, as the factor by which that multiplies a variance.
//!
//! A thing may do better in one cluster than in others, and a worker may like it better than the crowd does.
//! Either is a random effect that all its comparisons in that *cell* share. The effects' variance is measured
//! from the products of those comparisons' residuals.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::clusters::Clusters;
use super::objective::Point;
use super::spread::Moments;
use super::terms::Terms;
use crate::Comparisons;
use crate::numeric::normal;

/// In a ranking, two comparisons that share a thing have the correlation ⅓ among equals. That is this variance
/// times a comparison's curvature of ¼.
const OF_A_RANKING: f64 = 4.0 / 3.0;
/// Tastes count only if they are this many standard errors above none.
const CLEAR: f64 = 2.0;

pub(super) struct Redundancy<'a> {
    data: &'a Comparisons,
    terms: &'a Terms,
    clusters: Option<Clusters>,
    /// The rows, by worker and then by cluster.
    by_worker: Vec<u32>,
}

/// Some comparisons of one thing. The slope and the `load` are in log odds, and the `bend` in scores.
#[derive(Clone, Copy, Default)]
struct Cell {
    thing: usize,
    slope: f64,
    load: f64,
    bend: f64,
    /// The sums of the squares of its parts' slopes and loads.
    squares: [f64; 2],
    n_parts: f64,
}

impl Cell {
    /// What a unit of the effects' variance adds to the variance of its slope.
    fn growth(&self) -> f64 {
        if self.n_parts > 1.0 { (self.load * self.load - self.squares[1]).max(0.0) } else { 0.0 }
    }

    fn absorb(&mut self, other: &Self) {
        self.slope += other.slope;
        self.load += other.load;
        self.bend += other.bend;
        self.squares = [0, 1].map(|at| self.squares[at] + other.squares[at]);
        self.n_parts += other.n_parts;
    }

    fn as_one_part(&self) -> Self {
        Self { squares: [self.slope.powi(2), self.load.powi(2)], n_parts: 1.0, ..*self }
    }
}

/// Gathers cells by their things.
struct Gatherer(Vec<usize>);

impl Gatherer {
    fn gather(&mut self, parts: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
        let mut cells: Vec<Cell> = Vec::new();
        for part in parts {
            match cells.get_mut(self.0[part.thing]).filter(|cell| cell.thing == part.thing) {
                Some(cell) => cell.absorb(&part),
                None => {
                    self.0[part.thing] = cells.len();
                    cells.push(part);
                }
            }
        }
        cells
    }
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

    /// The factor for what is learned of each worker.
    pub fn of_workers(&self, point: Point<'_>) -> Vec<f64> {
        if self.clusters.is_none() || self.terms.n_workers == 0 {
            return vec![1.0; self.terms.n_workers];
        }
        let (variance, mut gatherer) =
            (self.within_clusters(&self.cluster_cells(point)), self.gatherer());
        let factor = |own: &[u32]| {
            let cells = self.cells_by_cluster(own, point, &mut gatherer);
            let [growth, bend] =
                [Cell::growth, |cell: &Cell| cell.bend].map(|of| cells.iter().map(of).sum::<f64>());
            1.0 + variance * growth / bend.max(f64::MIN_POSITIVE)
        };
        self.workers().map(factor).collect()
    }

    /// The factor for each thing's score.
    pub fn of_things(&self, point: Point<'_>) -> Vec<f64> {
        let (of_clusters, of_workers) = (self.cluster_cells(point), self.worker_cells(point));
        let variances = [self.within_clusters(&of_clusters), self.variance(&of_workers, CLEAR)];
        let mut factors = vec![1.0; self.terms.n_things];
        for (cells, variance) in [of_clusters, of_workers].iter().zip(variances) {
            let bends = self.bends(cells);
            cells
                .iter()
                .for_each(|it| factors[it.thing] += variance * it.growth() / bends[it.thing]);
        }
        factors
    }

    fn within_clusters(&self, cells: &[Cell]) -> f64 {
        match &self.clusters {
            Some(clusters) if clusters.are_rankings => OF_A_RANKING,
            _ => self.variance(cells, 0.0),
        }
    }

    /// The variance of the cells' effects, widened as Student's t is if few cells show it.
    fn variance(&self, cells: &[Cell], margin: f64) -> f64 {
        let (bends, mut moments) = (self.bends(cells), Moments::default());
        let mut concentrations = vec![0.0; bends.len()];
        cells.iter().for_each(|it| concentrations[it.thing] += (it.bend / bends[it.thing]).powi(2));
        let mut n_free = 0.0;
        for cell in cells.iter().filter(|cell| cell.growth() > 0.0) {
            // Fitting the thing's score took up a share of the cell's residuals.
            let share = cell.bend / bends[cell.thing];
            let (left, of_effect) = (1.0 - share, 1.0 - 2.0 * share + concentrations[cell.thing]);
            let chance = cell.squares[0] * (1.0 - share / cell.n_parts).recip();
            moments.add_excess(
                cell.slope.powi(2) - left * chance,
                left * cell.bend,
                cell.growth() * of_effect,
            );
            n_free += left;
        }
        // The things' scores sum to 0, so one thing's cells only mirror the others'.
        let n_free = (n_free * (1.0 - (bends.len() as f64).recip())).max(1.0);
        let widening = StudentsT::new(0.0, 1.0, n_free.min(1e3))
            .map_or(1.0, |t| t.inverse_cdf(0.975) / normal::quantile(0.975));
        moments.variance(margin) * widening * widening
    }

    /// Each thing's total.
    fn bends(&self, cells: &[Cell]) -> Vec<f64> {
        let mut bends = vec![f64::MIN_POSITIVE; self.terms.n_things];
        cells.iter().for_each(|cell| bends[cell.thing] += cell.bend);
        bends
    }

    /// For each cluster and thing. Their parts are comparisons.
    fn cluster_cells(&self, point: Point<'_>) -> Vec<Cell> {
        let Some(clusters) = &self.clusters else { return Vec::new() };
        let mut rows = self.by_worker.clone();
        rows.sort_by_key(|&row| clusters.of_row[row as usize]);
        self.cells_by_cluster(&rows, point, &mut self.gatherer())
    }

    /// For each worker and thing. Their parts are clusters, whose own effects are then not counted again.
    fn worker_cells(&self, point: Point<'_>) -> Vec<Cell> {
        let mut gatherer = self.gatherer();
        let of_worker = |own: &[u32]| match self.clusters {
            None => gatherer.gather(own.iter().flat_map(|&row| self.of_row(row, point))),
            Some(_) => {
                let cells = self.cells_by_cluster(own, point, &mut gatherer);
                gatherer.gather(cells.iter().map(Cell::as_one_part))
            }
        };
        self.workers().filter(|_| self.terms.n_workers > 1).flat_map(of_worker).collect()
    }

    /// `rows` are in order of their clusters.
    fn cells_by_cluster(
        &self,
        rows: &[u32],
        point: Point<'_>,
        gatherer: &mut Gatherer,
    ) -> Vec<Cell> {
        let cluster = |&row: &u32| self.clusters.as_ref().map_or(row, |it| it.of_row[row as usize]);
        let gather =
            |own: &[u32]| gatherer.gather(own.iter().flat_map(|&row| self.of_row(row, point)));
        rows.chunk_by(|a, b| cluster(a) == cluster(b)).flat_map(gather).collect()
    }

    /// A row as a cell of its left thing, and as one of its right.
    fn of_row(&self, row: u32, point: Point<'_>) -> [Cell; 2] {
        let (things, n_parts) =
            (self.data.rows[row as usize].things, self.data.count(row as usize).max(1.0));
        let (mut slope, mut load, mut bend) = (0.0, 0.0, 0.0);
        for term in self.terms.of_row(self.data, row as usize) {
            let habits @ (sharpness, _) = point.worker(term.worker as usize);
            let (own_slope, own_bend) = point.slopes(&term, habits);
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
