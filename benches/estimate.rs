//! Rates by group beside aggregation, from file to file, on a million labels.
//!
//!     cargo bench --features tasks --bench estimate

use std::fmt::Write;
use std::fs;
use std::time::Instant;

use crowdlabel::tasks::{Aggregate, Estimate, Grouping, Output, Reading, Task};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const N_ITEMS: usize = 200_000;
const N_CHECKED: usize = 2000;
const N_TURNS: usize = 7;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let directory = tempfile::tempdir()?;
    let [labels, checked, result] =
        ["labels.csv", "checked.csv", "result.csv"].map(|name| directory.path().join(name));
    for n_groups in [100, 5000] {
        let (rng, mut rows, mut truth) =
            (&mut ChaCha8Rng::seed_from_u64(1), String::new(), String::new());
        for item in 0..N_ITEMS {
            let (group, class) = (item % n_groups, rng.random_range(0..4));
            for judge in 0..5 {
                let label = if rng.random_bool(0.7) { class } else { rng.random_range(0..4) };
                writeln!(rows, "i{item},j{judge},{label},s{group},p{}", item / n_groups)?;
            }
            if rng.random_ratio(N_CHECKED as u32, N_ITEMS as u32) {
                writeln!(truth, "i{item},{class}")?;
            }
        }
        fs::write(&labels, format!("item,worker,label,system,prompt\n{rows}"))?;
        fs::write(&checked, format!("item,truth\n{truth}"))?;

        let (reading, output) = (Reading::new().files([&*labels]), Output::new().output(&result));
        let by_system = || Grouping::new().by(["system"]);
        let estimate =
            Estimate::new().reading(reading.clone().checked([&*checked])).output(output.clone());
        let estimate = |grouping| estimate.clone().grouping(grouping);
        let tasks: [(&str, &dyn Task); 4] = [
            ("aggregate", &Aggregate::new().reading(reading).output(output)),
            ("estimate, one class", &estimate(by_system().positive(["3"]))),
            ("estimate, four classes", &estimate(by_system())),
            (
                "estimate, one class, by prompt",
                &estimate(by_system().positive(["3"]).cluster("prompt")),
            ),
        ];
        let mut least = [f64::MAX; 4];
        for at in (0..N_TURNS).flat_map(|_| 0..tasks.len()) {
            let began = Instant::now();
            tasks[at].1.run()?;
            least[at] = least[at].min(began.elapsed().as_secs_f64());
        }
        for ((name, _), seconds) in tasks.iter().zip(least) {
            println!(
                "{n_groups:>5} groups  {name:<32}{seconds:>6.2} s ({:.1}×)",
                seconds / least[0]
            );
        }
    }
    Ok(())
}
