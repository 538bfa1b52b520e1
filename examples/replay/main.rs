//! Replays public crowds against our advice: what to buy, what that gives, and whom to drop.
//!
//!     cargo run --release --features tuning --example replay -- DATA [buying|planning|dropping|streaming]
//!
//! It draws the buying curves in `target/replay.svg`.

mod buying;
mod choice;
mod crowds;
mod dropping;
mod planning;
#[path = "../support/plot.rs"]
mod plot;
mod streaming;

use crowdlabel::Result;
use crowds::Crowd;

type Section = fn(&[Crowd]) -> Result<()>;

const SECTIONS: [(&str, Section); 4] = [
    ("buying", buying::run),
    ("planning", planning::run),
    ("dropping", dropping::run),
    ("streaming", streaming::run),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let directory = arguments.next().ok_or("give the directory of the public data")?;
    let (crowds, only) = (crowds::read(directory.as_ref())?, arguments.next());
    for (name, run) in
        SECTIONS.into_iter().filter(|(name, _)| only.as_deref().is_none_or(|only| only == *name))
    {
        let crowds = match name {
            "buying" | "planning" => crowds.clone(),
            _ => crowds::large(&crowds),
        };
        println!("\n{name}, on {} sets", crowds.len());
        run(&crowds)?;
    }
    Ok(())
}

#[cfg(test)]
fn public_crowds() -> Vec<Crowd> {
    let directory =
        std::env::var_os("CROWDLABEL_DATA").expect("CROWDLABEL_DATA names the public data");
    let crowds = crowds::read(directory.as_ref()).unwrap();
    assert!(crowds.len() >= 10);
    crowds
}
