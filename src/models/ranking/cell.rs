//! Sums over the comparisons of one thing that share a cluster or a worker.

/// Some comparisons of one thing. The slope and the `load` are in log odds, and the `bend` in scores.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub thing: usize,
    pub slope: f64,
    pub load: f64,
    pub bend: f64,
    /// The sums of the squares of its parts' slopes and loads.
    pub squares: [f64; 2],
    pub n_parts: f64,
}

impl Cell {
    /// What a unit of the effects' variance adds to the variance of its slope.
    pub fn growth(&self) -> f64 {
        if self.n_parts > 1.0 { (self.load * self.load - self.squares[1]).max(0.0) } else { 0.0 }
    }

    fn absorb(&mut self, other: &Self) {
        self.slope += other.slope;
        self.load += other.load;
        self.bend += other.bend;
        self.squares = [0, 1].map(|at| self.squares[at] + other.squares[at]);
        self.n_parts += other.n_parts;
    }

    pub fn as_one_part(&self) -> Self {
        Self { squares: [self.slope.powi(2), self.load.powi(2)], n_parts: 1.0, ..*self }
    }
}

/// Gathers cells by their things. It has a slot for each thing, which need never be cleared.
pub(super) struct Gatherer(pub Vec<usize>);

impl Gatherer {
    pub fn gather(&mut self, parts: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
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
