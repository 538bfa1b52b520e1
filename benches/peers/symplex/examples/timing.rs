//! Times 50 iterations of symplex's Dawid-Skene on three columns of little-endian `u32`.

use std::error::Error;
use std::time::Instant;

use symplex::stats::aggregation::{DawidSkeneOpts, LabelTable, dawid_skene};

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = std::fs::read(std::env::args().nth(1).ok_or("name the file")?)?;
    let values: Vec<usize> =
        bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word) as usize).collect();
    let columns: Vec<&[usize]> = values.chunks(values.len() / 3).collect();
    let size = |column: usize| columns[column].iter().max().map_or(0, |top| top + 1);

    let began = Instant::now();
    let mut rows = vec![vec![None; size(1)]; size(0)];
    (0..columns[0].len()).for_each(|n| rows[columns[0][n]][columns[1][n]] = Some(columns[2][n]));
    let options = DawidSkeneOpts { max_iter: 50, tol: f64::MIN_POSITIVE, ..Default::default() };
    let fit = dawid_skene(&LabelTable::new(rows, size(2))?, &options)?;
    println!("{} {} {}", began.elapsed().as_secs_f64(), fit.iterations, fit.log_likelihood);
    Ok(())
}
