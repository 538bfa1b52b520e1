//! Reading must take time in proportion to the files of a directory, and to the columns of a table.
//!
//!     cargo bench --bench reading

use std::fs;
use std::path::Path;
use std::time::Instant;

use crowdlabel::Result;
use crowdlabel::io::Reader;

type Write = fn(&Path, usize) -> std::io::Result<()>;

const SHAPES: [(&str, usize, Write); 4] = [
    ("a file for each worker", 1000, files),
    ("a column for each worker", 2000, |path, n| {
        table(path, "item", (0..n).map(|worker| format!("rater{worker}")))
    }),
    ("a column for each item", 2000, |path, n| {
        table(path, "rater", (0..n).map(|item| format!("doc{item}")))
    }),
    ("a key for each worker", 2000, records),
];
const N_ROWS: usize = 20;

fn main() -> Result<()> {
    for (name, size, write) in SHAPES {
        let [small, large] = [seconds(write, size)?, seconds(write, 10 * size)?];
        println!(
            "{name:<26}{size:>6}: {:>6.1} ms; ten times as many take {:.1} times as long",
            1e3 * small,
            large / small
        );
    }
    Ok(())
}

/// The least of five reads.
fn seconds(write: Write, size: usize) -> Result<f64> {
    let directory = tempfile::tempdir()?;
    write(directory.path(), size)?;
    (0..5).try_fold(f64::MAX, |least, _| {
        let began = Instant::now();
        assert_eq!(Reader::new().read(directory.path())?.n_labels(), size * N_ROWS);
        Ok(least.min(began.elapsed().as_secs_f64()))
    })
}

fn label(row: usize, column: usize) -> &'static str {
    ["cat", "dog", "fox"][(row + column * column / 7) % 3]
}

fn files(directory: &Path, n: usize) -> std::io::Result<()> {
    (0..n).try_for_each(|worker| {
        let rows: String =
            (0..N_ROWS).map(|item| format!("i{item},{}\n", label(item, worker))).collect();
        fs::write(directory.join(format!("w{worker}.csv")), format!("item,label\n{rows}"))
    })
}

fn table(
    directory: &Path,
    first: &str,
    names: impl Iterator<Item = String>,
) -> std::io::Result<()> {
    let names: Vec<String> = names.collect();
    let row = |row| {
        format!(
            "r{row},{}\n",
            (0..names.len()).map(|column| label(row, column)).collect::<Vec<_>>().join(",")
        )
    };
    fs::write(
        directory.join("labels.csv"),
        format!("{first},{}\n{}", names.join(","), (0..N_ROWS).map(row).collect::<String>()),
    )
}

fn records(directory: &Path, n: usize) -> std::io::Result<()> {
    let fields = |item| {
        (0..n)
            .map(|worker| format!(r#","rater{worker}":"{}""#, label(item, worker)))
            .collect::<String>()
    };
    fs::write(
        directory.join("labels.jsonl"),
        (0..N_ROWS)
            .map(|item| format!("{{\"item\":{item}{}}}\n", fields(item)))
            .collect::<String>(),
    )
}
