//! Times 50 iterations of Dawid-Skene from three columns of little-endian `u32`, for `peers`.
//!
//! It prints the median seconds of five runs, the iterations and the log-likelihood.

use std::error::Error;
use std::time::Instant;

use crowdlabel::models::{DawidSkene, Optimizer, Prior};
use crowdlabel::{AnnotationModel, Annotations};

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        println!("benches/peers/run.py runs this one");
        return Ok(());
    };
    let values: Vec<u32> =
        std::fs::read(path)?.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let columns: Vec<&[u32]> = values.chunks(values.len() / 3).collect();
    let model = DawidSkene::new()
        .prior(Prior::flat())
        .optimizer(Optimizer::Em)
        .max_iterations(50)
        .tolerance(0.0);
    let run = |_| {
        let began = Instant::now();
        let fit = model.fit(&Annotations::from_columns(columns[0], columns[1], columns[2])?)?;
        Ok((began.elapsed(), fit.n_iterations(), fit.log_likelihood().unwrap_or(f64::NAN)))
    };
    let mut runs = (0..5).map(run).collect::<crowdlabel::Result<Vec<_>>>()?;
    runs.sort_by_key(|run| run.0);
    let (time, iterations, log_likelihood) = runs[2];
    println!("{} {iterations} {log_likelihood}", time.as_secs_f64());
    Ok(())
}
