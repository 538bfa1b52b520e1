//! Sums over the comparisons of one thing that share a cluster or a worker.

/// Some comparisons of one thing. The slope and the `load` are in log odds, and the `curvature` in scores.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub thing: usize,
    pub slope: f64,
    pub load: f64,
    pub curvature: f64,
    /// The sums of the squares of its parts' slopes and loads.
    pub squared_slopes: f64,
    pub squared_loads: f64,
    pub n_parts: f64,
}

impl Cell {
    /// What a unit of the effects' variance adds to the variance of its slope.
    pub fn growth(&self) -> f64 {
        if self.n_parts > 1.0 { (self.load * self.load - self.squared_loads).max(0.0) } else { 0.0 }
    }

    fn absorb(&mut self, other: &Self) {
        self.slope += other.slope;
        self.load += other.load;
        self.curvature += other.curvature;
        self.squared_slopes += other.squared_slopes;
        self.squared_loads += other.squared_loads;
        self.n_parts += other.n_parts;
    }

    pub fn as_one_part(&self) -> Self {
        Self {
            squared_slopes: self.slope.powi(2),
            squared_loads: self.load.powi(2),
            n_parts: 1.0,
            ..*self
        }
    }
}

/// Sums cells by their things, in a sparse set. A thing's slot counts only if the
/// cell that it points to is that thing's, so the slots need never be cleared.
pub(super) struct CellAccumulator(pub Vec<usize>);

impl CellAccumulator {
    pub fn sum_by_thing(&mut self, parts: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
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
