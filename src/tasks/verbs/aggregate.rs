use std::time::Instant;

use super::prelude::*;
use crate::marks::MarkKind;
use crate::tasks::AnyMarkFit;
use crate::tasks::files::View;

request! {
    /// Find each item's class and its probabilities, or its spans, boxes or transcript
    pub struct Aggregate {
        /// Write prevalence, confusion matrices and more, as JSON
        summary: Option<PathBuf> as "FILE",
        /// Write spans as BIO tags, or boxes as COCO, in place of a table
        to: Option<String> as "FORMAT" in ["bio", "coco"],
    }
    with {
        saving: Saving,
        reading: Reading without [fit],
        fitting: Fitting,
        output: Output without [json],
    }
}

impl Perform for Aggregate {
    fn saving(&self, _: Seal) -> Option<&Saving> {
        Some(&self.saving)
    }

    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.exclude("all_questions", &["summary", "save", "update", "to"])?;
        job.exclude("update", &["model", "init"])?;
        let save = self.saving.open(job)?;
        let (view, document) = match self.to {
            Some(_) => (View::Unwritten, self.output.open_document(job)?),
            None => (self.output.open_table(job)?, None),
        };
        if self.reading.all_questions {
            let fits = self.fitting.fit_questions(&self.reading, job)?;
            self.fitting.check_seed(fits.first().map(|(_, fit)| fit), job);
            return view.show(Finding::Questions(fits), job);
        }
        let earlier = self.saving.earlier()?;
        let kind = self.reading.kind(
            None,
            earlier.as_ref(),
            &Kind::and_marks(&[Kind::Classes, Kind::Sets]),
            job,
        )?;
        if kind != Kind::Classes {
            job.refuse(&["summary"], kind.noun())?;
        }
        match (self.to.as_deref(), kind) {
            (None, _)
            | (Some("bio"), Kind::Marks(MarkKind::Spans))
            | (Some("coco"), Kind::Marks(MarkKind::Boxes)) => {}
            _ => {
                return Err(Error::setting(format!(
                    "`to` is bio for spans or coco for boxes, and these are {}",
                    kind.noun()
                )));
            }
        }
        self.fitting.check(kind, earlier.as_ref(), job)?;
        let summary = job.outputs.open(self.summary.as_deref())?;
        let summary = summary.map(|file| file.holding("a summary", &["json"])).transpose()?;

        let began = Instant::now();
        let reader = self.reading.reader();
        let answers =
            self.reading.read(kind, reader, earlier.as_ref().map(Fitted::answers), job)?;
        let reading = began.elapsed();
        let fitted = self.fitting.fit(&answers, earlier.as_ref(), job)?;
        let durations = [reading, began.elapsed() - reading];
        if earlier.is_none() {
            self.fitting.check_seed(fitted.classes().ok(), job);
        }

        fitted.sum_up(job);
        let finding = view.show(Finding::Fit(fitted.clone()), job)?;
        match (document, &fitted) {
            (Some(file), Fitted::Marks(AnyMarkFit::Spans(fit))) => file
                .holding("BIO tags", &["txt", "tsv"])?
                .write_whole(|out| output::write_bio(fit, out))?,
            (Some(file), Fitted::Marks(AnyMarkFit::Boxes(fit))) => {
                file.holding("COCO", &["json"])?.write_whole(|out| output::write_coco(fit, out))?
            }
            _ => {}
        }
        if let Some(file) = summary {
            let spell = |setting: &str| job.listener.spell(setting);
            file.write(|out| output::write_summary(fitted.classes()?, durations, spell, out))?;
        }
        if let Some(file) = save {
            file.write(|out| fitted.write_to(out))?;
        }
        Ok(finding)
    }
}
