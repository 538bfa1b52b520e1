use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use crowdlabel::compare::{self, Holdout};
use crowdlabel::io::Reader;
use crowdlabel::models::{self, Options};
use crowdlabel::{Annotations, ErrorKind, Fit, Truth, Warning, metrics};
use serde_json::json;

use crate::args::{self, ReadArgs};
use crate::console::Console;
use crate::output::{self, Cell, Outputs, Records, ShowArgs};
use crate::results;

/// Fit several models, and show them side by side
///
/// held_out is the mean log-probability of a fifth of the labels under a fit to the rest; higher
/// is better. It shows which model explains the labels, which is not always the most accurate.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel compare labels.csv
  crowdlabel compare labels.csv --models auto,majority,dawid-skene --truth truth.csv")]
pub struct Compare {
    /// The models [default: all that apply]
    #[arg(long, value_name = "A,B", value_delimiter = ',', visible_alias = "model")]
    #[arg(value_parser = PossibleValuesParser::new(models::names()))]
    models: Vec<String>,

    /// True classes to score the models against; they do not steer the fits
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// Seeds the held-out labels, and the models that start at random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    show: ShowArgs,
}

struct Entry {
    fit: Fit,
    cells: Vec<(&'static str, Cell<'static>)>,
}

impl Compare {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.input.inputs().chain(self.truth.as_deref()));
        let view = self.show.open(&mut outputs)?;
        let data = self.input.read(console)?;
        console.warn(data.warnings());
        let truth = self
            .truth
            .as_deref()
            .map(|path| Reader::new().read_truth(args::source(path)))
            .transpose()?;
        let holdout =
            Holdout::new(&data, self.seed).inspect_err(|error| console.warn([error])).ok();

        let (mut entries, mut left_out) = (Vec::new(), Vec::new());
        let names: Vec<&str> = if self.models.is_empty() {
            models::names().collect()
        } else {
            args::trimmed(&self.models)
        };
        for name in names {
            match self.entry(name, &data, holdout.as_ref(), truth.as_ref(), console) {
                Err(error)
                    if self.models.is_empty()
                        && matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::TooLarge) =>
                {
                    left_out.push(name)
                }
                outcome => entries.push(outcome?),
            }
        }
        ensure!(!entries.is_empty(), "no model applies to these labels");
        warn_once(&entries, &data, console);
        if !left_out.is_empty() {
            console.note(format!(
                "left out the models that do not apply or are too large: {}",
                left_out.join(", ")
            ));
        }

        let same = |a: &Entry| {
            entries
                .iter()
                .map(|b| compare::same_class_share(&a.fit, &b.fit))
                .collect::<Result<Vec<_>, _>>()
        };
        let same = entries.iter().map(same).collect::<Result<Vec<_>, _>>()?;
        let records = Records::new(
            entries[0].cells.iter().map(|(name, _)| *name),
            entries.len(),
            |index, row| {
                row.extend(entries[index].cells.iter().map(|(_, cell)| cell.clone()));
            },
        );
        let numbers = std::iter::once("same class, %".to_owned())
            .chain((1..=entries.len()).map(|number| number.to_string()));
        let agreement = Records::new(numbers, entries.len(), |index, row| {
            row.push(format!("{:>2} {}", index + 1, entries[index].fit.model()).into());
            row.extend(same[index].iter().map(|share| Cell::Count((100.0 * share).round() as u64)));
        });
        let text = || format!("{}\n{}", output::aligned(&records), output::aligned(&agreement));
        view.show(
            &records,
            text,
            || json!({"models": output::objects(&records), "agreement": same}),
            console,
        )?;
        outputs.commit()
    }

    fn entry(
        &self,
        name: &str,
        data: &Annotations,
        holdout: Option<&Holdout>,
        truth: Option<&Truth>,
        console: &Console,
    ) -> crowdlabel::Result<Entry> {
        let (model, began) =
            (models::by_name(name, Options::new().seed(self.seed))?, Instant::now());
        let fit = console.watch(|monitor| model.fit_monitored(data, monitor))?;
        let seconds = began.elapsed().as_secs_f64();
        let held_out = holdout.and_then(|holdout| {
            console.watch(|monitor| holdout.score_monitored(&*model, monitor)).ok()
        });
        let confidence =
            fit.items().map(|item| item.confidence()).sum::<f64>() / fit.items().len() as f64;
        let mut cells = vec![
            ("model", name.to_owned().into()),
            ("held_out", held_out.into()),
            ("confidence", confidence.into()),
        ];
        if let Some(truth) = truth {
            let measures = results::measures(&metrics::evaluate(&fit, truth)?, true).into_iter();
            cells.extend(
                measures
                    .filter(|(_, value)| value.is_some())
                    .map(|(name, value)| (name, value.into())),
            );
        }
        cells.extend([("converged", fit.is_converged().into()), ("seconds", seconds.into())]);
        Ok(Entry { fit, cells })
    }
}

/// Gives each of the fits' own warnings once, after the models that have it.
fn warn_once(entries: &[Entry], data: &Annotations, console: &Console) {
    let mut warnings: Vec<(&Warning, Vec<&str>)> = Vec::new();
    for Entry { fit, .. } in entries {
        for warning in &fit.warnings()[data.warnings().len()..] {
            match warnings.iter_mut().find(|(known, _)| *known == warning) {
                Some((_, models)) => models.push(fit.model()),
                None => warnings.push((warning, vec![fit.model()])),
            }
        }
    }
    console
        .warn(warnings.iter().map(|(warning, models)| format!("{}: {warning}", models.join(", "))));
}
