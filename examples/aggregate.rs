//! Reads a file of labels, and prints each item's class and confidence.

use std::error::Error;
use std::io::Write;

use crowdlabel::AnnotationModel;
use crowdlabel::io::Reader;
use crowdlabel::models::Auto;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "examples/data/pets.csv".into());
    let fit = Auto::new().fit(&Reader::new().read(path)?)?;
    fit.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));

    let mut out = std::io::stdout().lock();
    for item in fit.items() {
        writeln!(out, "{}\t{}\t{:.3}", item.name(), item.class(), item.confidence())?;
    }
    Ok(())
}
