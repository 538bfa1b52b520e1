//! The linear assignment problem, by shortest augmenting paths (Jonker and Volgenant 1987).

/// The best way to give each row of a square matrix its own column.
#[derive(Debug)]
pub(crate) struct Assignment {
    /// The column of each row.
    pub columns: Vec<usize>,
    /// How much each cell falls short under the dual prices: zero on the assignment, never below.
    slack: Vec<f64>,
}

/// Maximises the total of the chosen cells of the `n × n` matrix `gain`, in O(n³).
///
/// Rows stay in place when nothing does better than that by more than rounding.
pub(crate) fn maximize(gain: &[f64], n: usize) -> Assignment {
    let mut search = Search::new(gain, n);
    (0..n).for_each(|row| search.assign(row));
    let slack = (0..n * n).map(|cell| search.slack(cell / n, cell % n).max(0.0)).collect();

    let mut columns = vec![0; n];
    for (column, row) in search.owner.iter().enumerate() {
        columns[row.expect("every column has been given out")] = column;
    }
    let best: f64 = columns.iter().enumerate().map(|(row, column)| gain[row * n + column]).sum();
    let in_place: f64 = gain.iter().step_by(n + 1).sum();
    if best - in_place <= 1e-12 * best.abs() {
        columns = (0..n).collect();
    }
    Assignment { columns, slack }
}

impl Assignment {
    /// How much less the second-best assignment gains; infinite if there is no other.
    ///
    /// Any other assignment differs by cycles of rows that take each other's columns, so this is
    /// the cheapest cycle in the slacks (Floyd-Warshall, O(n³)).
    pub fn margin(&self) -> f64 {
        let n = self.columns.len();
        let takes = |row: usize, other: usize| match row == other {
            true => f64::INFINITY,
            false => self.slack[row * n + self.columns[other]],
        };
        let mut cost: Vec<f64> = (0..n * n).map(|cell| takes(cell / n, cell % n)).collect();
        let mut onward = vec![0.0; n];
        for via in 0..n {
            onward.copy_from_slice(&cost[via * n..][..n]);
            for from in cost.chunks_exact_mut(n) {
                let first_leg = from[via];
                super::vector::zip_with(from, &onward, |direct, rest| direct.min(first_leg + rest));
            }
        }
        cost.iter().step_by(n + 1).copied().fold(f64::INFINITY, f64::min)
    }
}

struct Search<'a> {
    gain: &'a [f64],
    row_price: Vec<f64>,
    column_price: Vec<f64>,
    owner: Vec<Option<usize>>,
}

impl<'a> Search<'a> {
    fn new(gain: &'a [f64], n: usize) -> Self {
        let row_price = gain.chunks_exact(n.max(1)).map(super::simplex::max).collect();
        Self { gain, row_price, column_price: vec![0.0; n], owner: vec![None; n] }
    }

    fn slack(&self, row: usize, column: usize) -> f64 {
        self.row_price[row] + self.column_price[column] - self.gain[row * self.owner.len() + column]
    }

    /// Finds `newcomer` a column by Dijkstra's algorithm over the slacks, moving others aside.
    fn assign(&mut self, newcomer: usize) {
        let n = self.owner.len();
        let mut distance: Vec<f64> = (0..n).map(|column| self.slack(newcomer, column)).collect();
        let mut came_from: Vec<Option<usize>> = vec![None; n];
        let mut settled = vec![false; n];
        let free = loop {
            let nearest = (0..n)
                .filter(|&column| !settled[column])
                .min_by(|&a, &b| distance[a].total_cmp(&distance[b]))
                .expect("an unassigned row leaves a column free");
            settled[nearest] = true;
            let Some(row) = self.owner[nearest] else { break nearest };
            for column in (0..n).filter(|&column| !settled[column]) {
                let detour = distance[nearest] + self.slack(row, column);
                if detour < distance[column] {
                    (distance[column], came_from[column]) = (detour, Some(nearest));
                }
            }
        };

        self.row_price[newcomer] -= distance[free];
        for column in (0..n).filter(|&column| settled[column]) {
            if let Some(row) = self.owner[column] {
                self.row_price[row] -= distance[free] - distance[column];
                self.column_price[column] += distance[free] - distance[column];
            }
        }

        let mut column = free;
        while let Some(previous) = came_from[column] {
            self.owner[column] = self.owner[previous];
            column = previous;
        }
        self.owner[column] = Some(newcomer);
    }
}
