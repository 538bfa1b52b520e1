//! Ten million labels from a file to a fit, with and without a stated confidence.
//!
//!     cargo bench --bench confidence

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crowdlabel::AnnotationModel;
use crowdlabel::io::Reader;
use crowdlabel::models::Auto;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const N_ITEMS: usize = 2_000_000;
const LABELS_PER_ITEM: usize = 5;
const CLASSES: [&str; 3] = ["cat", "dog", "fox"];
const COLUMNS: [&str; 3] = ["", ",confidence", ",p_cat,p_dog,p_fox"];
const N_TURNS: usize = 5;

fn main() -> Fallible<()> {
    // Each run has a process of its own, so that its peak of memory is its own.
    if let Some(path) = std::env::var_os("CROWDLABEL_BENCH_FILE") {
        return run(Path::new(&path));
    }
    let directory = tempfile::tempdir()?;
    let paths = [0, 1, 2].map(|form| directory.path().join(format!("{form}.csv")));
    (0..3).try_for_each(|form| write(&paths[form], form))?;
    let mut least = [[f64::MAX; 2]; 3];
    for form in (0..N_TURNS).flat_map(|_| 0..3) {
        let output = Command::new(std::env::current_exe()?)
            .env("CROWDLABEL_BENCH_FILE", &paths[form])
            .output()?;
        for (least, figure) in
            least[form].iter_mut().zip(String::from_utf8(output.stdout)?.split_whitespace())
        {
            *least = least.min(figure.parse()?);
        }
    }
    for (columns, [seconds, megabytes]) in COLUMNS.iter().zip(least) {
        let [time, memory] = [seconds / least[0][0], megabytes / least[0][1]];
        println!(
            "label{columns:<20}{seconds:>5.2} s ({time:.2}×){megabytes:>6.0} MB ({memory:.2}×)"
        );
    }
    Ok(())
}

/// Prints its seconds and, as Linux counts them, its megabytes.
fn run(path: &Path) -> Fallible<()> {
    let began = Instant::now();
    assert_eq!(Auto::new().fit(&Reader::new().read(path)?)?.items().len(), N_ITEMS);
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status
        .split_whitespace()
        .skip_while(|&word| word != "VmHWM:")
        .nth(1)
        .ok_or("no peak of memory")?;
    println!("{} {}", began.elapsed().as_secs_f64(), peak.parse::<f64>()? / 1024.0);
    Ok(())
}

fn write(path: &Path, form: usize) -> Fallible<()> {
    let (mut out, rng) = (BufWriter::new(File::create(path)?), &mut ChaCha8Rng::seed_from_u64(1));
    writeln!(out, "item,worker,label{}", COLUMNS[form])?;
    for vote in 0..N_ITEMS * LABELS_PER_ITEM {
        let (item, doubt) = (vote / LABELS_PER_ITEM, rng.random_range(1..30));
        let slip = if rng.random_ratio(2 * doubt, 100) { rng.random_range(1..3) } else { 0 };
        let (worker, label) = (
            vote % LABELS_PER_ITEM + LABELS_PER_ITEM * rng.random_range(0..200),
            (item + slip) % 3,
        );
        write!(out, "{item},w{worker},{}", CLASSES[label])?;
        for class in (0..3).filter(|&class| form == 2 || (form == 1 && class == label)) {
            write!(out, ",0.{:02}", if class == label { 100 - 2 * doubt } else { doubt })?;
        }
        writeln!(out)?;
    }
    Ok(out.flush()?)
}
