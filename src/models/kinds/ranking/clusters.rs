//! Which comparisons belong together: those that were given a cluster, or the pairs of one whole ranking.

use foldhash::{HashMap, HashSet};

use crate::{Comparisons, Winner};

/// Blocks of all pairs are rankings if this share of their rows is in blocks that have no cycle.
const ORDERLY: f64 = 0.9;

pub(super) struct Clusters {
    /// Each row's. One that belongs to none has a number of its own.
    pub of_row: Vec<u32>,
    /// 0 if the clusters were given.
    pub n_rankings: usize,
}

pub(super) struct Grouping {
    pub clusters: Option<Clusters>,
    /// The rows, by worker and then by cluster.
    pub by_worker: Vec<u32>,
}

impl Grouping {
    pub fn new(data: &Comparisons) -> Self {
        let worker = |&row: &u32| data.rows[row as usize].worker;
        let mut by_worker: Vec<u32> = (0..data.rows.len() as u32).collect();
        by_worker.sort_by_key(worker);
        let clusters = Clusters::find(data, &by_worker);
        if let Some(clusters) = &clusters {
            by_worker.sort_by_key(|row| (worker(row), clusters.of_row[*row as usize]));
        }
        Self { clusters, by_worker }
    }
}

impl Clusters {
    fn find(data: &Comparisons, by_worker: &[u32]) -> Option<Self> {
        let n_rows = data.rows.len();
        if !data.clusters.is_empty() {
            let n_named = data.cluster_names.strings().len();
            let of =
                |row| data.clusters.get(row).copied().flatten().unwrap_or((n_named + row) as u32);
            return Some(Self { of_row: (0..n_rows).map(of).collect(), n_rankings: 0 });
        }
        let workers = by_worker
            .chunk_by(|&a, &b| data.rows[a as usize].worker == data.rows[b as usize].worker);
        let mut scan = Scan::default();
        let blocks: Vec<&[u32]> = workers.flat_map(|own| blocks(data, own, &mut scan)).collect();
        let rankings: Vec<&[u32]> =
            blocks.iter().copied().filter(|it| is_order(data, it)).collect();
        let [n_in_blocks, n_ranked] =
            [&blocks, &rankings].map(|all| all.iter().map(|it| it.len()).sum::<usize>());
        // Among few things, some triangles of rows are there by chance.
        if 2 * n_ranked < n_rows || (n_ranked as f64) < ORDERLY * n_in_blocks as f64 {
            return None;
        }
        let mut of_row: Vec<u32> = (0..n_rows as u32).collect();
        // Leaving out those with a cycle would make even independent comparisons look alike.
        for block in blocks {
            for &row in block {
                of_row[row as usize] = block[0];
            }
        }
        Some(Self { of_row, n_rankings: rankings.len() })
    }
}

/// The stretches of one worker's rows that hold each pair of three or more things once. All their rows
/// together may be one, in any order.
fn blocks<'a>(data: &Comparisons, mut rows: &'a [u32], scan: &mut Scan) -> Vec<&'a [u32]> {
    if scan.run(data, rows, false).0 == rows.len() {
        return vec![rows];
    }
    let mut blocks = Vec::new();
    while !rows.is_empty() {
        let (n_complete, n_seen) = scan.run(data, rows, true);
        if n_complete > 0 {
            blocks.push(&rows[..n_complete]);
            rows = &rows[n_complete..];
        } else {
            rows = &rows[n_seen..];
        }
    }
    blocks
}

#[derive(Default)]
struct Scan {
    things: HashSet<u32>,
    pairs: HashSet<[u32; 2]>,
}

impl Scan {
    /// Goes on until a pair repeats. Returns the length of the longest start that holds all its things' pairs,
    /// and how many rows were looked at, which is at least one.
    ///
    /// A ranking that is written thing by thing is complete again after each. So one that `may_stop` waits no
    /// longer than a further thing would take.
    fn run(&mut self, data: &Comparisons, rows: &[u32], may_stop: bool) -> (usize, usize) {
        // Clearing costs as much as the room that is kept, so one long scan must not slow all the later ones.
        const KEPT_ROOM: usize = 256;
        self.things.clear();
        self.things.shrink_to(KEPT_ROOM);
        self.pairs.clear();
        self.pairs.shrink_to(KEPT_ROOM);
        let mut n_complete = 0;
        let mut n_ranked = 0;
        for (at, &row) in rows.iter().enumerate() {
            let [a, b] = data.rows[row as usize].things;
            let is_late = may_stop && n_complete > 0 && at >= n_complete + n_ranked;
            if is_late
                || data.count(row as usize) != 1.0
                || !self.pairs.insert([a.min(b), a.max(b)])
            {
                return (n_complete, at.max(1));
            }
            self.things.extend([a, b]);
            let n = self.things.len();
            if n > 2 && self.pairs.len() == n * (n - 1) / 2 {
                n_complete = at + 1;
                n_ranked = n;
            }
        }
        (n_complete, rows.len())
    }
}

/// Whether, in every pair of a block, the winner is the one that has more wins.
fn is_order(data: &Comparisons, block: &[u32]) -> bool {
    let rows = || block.iter().map(|&row| data.rows[row as usize]);
    let lead = |winner| i64::from(winner == Winner::Left) - i64::from(winner == Winner::Right);
    let mut leads: HashMap<u32, i64> = HashMap::default();
    for row in rows() {
        *leads.entry(row.things[0]).or_default() += lead(row.winner);
        *leads.entry(row.things[1]).or_default() -= lead(row.winner);
    }
    rows().all(|row| (leads[&row.things[0]] - leads[&row.things[1]]).signum() == lead(row.winner))
}
