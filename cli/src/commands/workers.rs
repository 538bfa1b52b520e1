use anyhow::Result;
use crowdlabel::quality;

use crate::args::{ModelArgs, ReadArgs};
use crate::console::{Console, count};
use crate::output::{Cell, Outputs, Records, ShowArgs};
use crate::results;

/// Measure each worker, and flag those who need a closer look
///
/// Flagged workers come first, then the least accurate. lower and upper are a 95% interval.
/// spammer_score runs from 0 to 1, where labels have nothing to do with the class.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel workers labels.csv
  crowdlabel workers labels.csv --gold known.csv --output workers.csv")]
pub struct Workers {
    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Workers {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.input.inputs().chain(self.model.inputs()));
        let view = self.show.open(&mut outputs)?;
        let fit = self.model.read_and_fit(&self.input, console)?;
        let (data, mut workers) = (fit.data(), quality::workers(&fit)?);
        results::sort_by_concern(&mut workers);
        let n_flagged = workers.iter().filter(|worker| !worker.flags().is_empty()).count();
        console.note(format!("flagged {n_flagged} of {}", count(workers.len(), "worker")));

        let columns = [
            "worker",
            "n_labels",
            "accuracy",
            "lower",
            "upper",
            "spammer_score",
            "confuses",
            "with",
            "flags",
            "evidence",
        ];
        let records = Records::new(columns, workers.len(), |index, row| {
            let worker = &workers[index];
            let ((lower, upper), confusion) =
                (worker.accuracy_interval(), worker.commonest_confusion());
            let flags = || worker.flags().iter();
            row.extend([data.workers()[worker.id()].into(), worker.n_labels().into()]);
            row.extend(
                [worker.accuracy(), Some(lower), Some(upper), worker.spammer_score()]
                    .map(Cell::from),
            );
            row.push(confusion.map(|(class, ..)| &data.classes()[class]).into());
            row.push(confusion.map(|(_, label, _)| &data.label_names()[label]).into());
            row.push(
                flags().map(|flag| flag.kind().to_string()).collect::<Vec<_>>().join(" ").into(),
            );
            row.push(flags().map(ToString::to_string).collect::<Vec<_>>().join("; ").into());
        });
        view.show_table(&records, console)?;
        outputs.commit()
    }
}
