use std::collections::BTreeSet;

use super::prelude::*;
use crate::data::spelling;
use crate::io::Reader;
use crate::multilabel::SetFit;
use crate::{ErrorKind, ItemData, Predictor, saved};

request! {
    /// Score new labels with a saved fit, or with confusion matrices that you know
    pub struct Predict {
        /// A saved fit, or a table with the columns worker, truth, label and prob
        fit: Option<Input> as "FIT",
        /// With a table of matrices, the share of each class in sorted order [default: equal]
        prevalence: Vec<f64> as "P,Q",
    }
    with {
        reading: Reading without [fit],
        output: Output without [json],
    }
    requires [fit, files]
}

impl Perform for Predict {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        let fit = super::required("fit", &self.fit)?;
        let view = self.output.open_table(job)?;
        let prediction = if fit.holds_fit()? {
            job.refuse(&["prevalence"], "a saved fit, which has its own")?;
            self.with_fit(fit, job)?
        } else {
            self.of_classes(&self.known_workers(fit, job)?, job)?
        };
        prediction.announce(job);
        view.show(Finding::Fit(prediction), job)
    }
}

impl Predict {
    fn with_fit(&self, fit: &Input, job: &mut Job<'_>) -> Result<Fitted> {
        // The predictor of a large fit opens far sooner than its labels.
        if let Some(path) = fit.path()
            && saved::with_file(path, saved::identify)?.0 == saved::Kind::CLASSES
        {
            return self.of_classes(&Predictor::load(path)?, job);
        }
        match fit.fit()? {
            Fitted::Classes(fit) => self.of_classes(fit.predictor(), job),
            Fitted::Sets(fit) => self.of_sets(&fit, job),
            Fitted::Marks(fit) => {
                Err(Error::input(format!("a fit of {} cannot predict", fit.data().kind()))
                    .with_remedy("add the new answers with aggregate and `update`"))
            }
            Fitted::Ranking(_) => Err(Error::input("a ranking cannot predict")
                .with_remedy("add the new comparisons with rank and `update`")),
        }
    }

    fn known_workers(&self, table: &Input, job: &Job<'_>) -> Result<Predictor> {
        let known = Reader::new().read_known_workers(table.source(job)?);
        let known = known.map_err(|error| match error.kind() {
            ErrorKind::Input => error.within("this is no saved fit, nor a table of matrices"),
            _ => error,
        })?;
        let prevalence = Some(&self.prevalence[..]).filter(|shares| !shares.is_empty());
        let fit = known.to_fit(prevalence).map_err(|error| error.in_file(table.name()))?;
        Ok(fit.predictor)
    }

    fn of_classes(&self, predictor: &Predictor, job: &mut Job<'_>) -> Result<Fitted> {
        if self.reading.multi_label {
            return Err(Error::input("`multi_label` needs a fit of answers with several labels"));
        }
        let kind = self.reading.kind(None, None, &[Kind::Classes], job)?;
        let predictor = predictor.under(&self.reading.scheme())?;
        let reader = self.reading.reader().scheme(predictor.scheme());
        let batch = self.read_batch(kind, reader, predictor.item_columns(), job)?;
        Ok(predictor.predict_monitored(batch.classes()?, job.monitor)?.into())
    }

    /// Its items are named as the fit's were, and it keeps those of the fit's columns that it has.
    fn read_batch(
        &self,
        kind: Kind,
        reader: Reader,
        columns: &ItemData,
        job: &mut Job<'_>,
    ) -> Result<Answers> {
        let batch = self.reading.read(kind, reader.keyed_as(columns), None, job)?;
        if !self.reading.keep.is_empty() {
            return Ok(batch);
        }
        let is_there = |name: &&str| batch.item_data().columns().any(|own| own == *name);
        batch.with_item_data(&ItemData::new().keep(columns.kept_columns().filter(is_there)))
    }

    fn of_sets(&self, fit: &SetFit, job: &mut Job<'_>) -> Result<Fitted> {
        let kind = self.reading.kind(Some(Kind::Sets), None, &[Kind::Sets], job)?;
        let mut scheme = self.reading.scheme();
        // A small batch may not show by itself that 2.1 and 2.10 are different codes.
        let classes = fit.data().classes();
        if BTreeSet::from_iter(classes.iter().map(spelling::key)).len() < classes.len() {
            scheme.classes.get_or_insert_with(|| classes.iter().map(String::from).collect());
        }
        let reader = self.reading.reader().scheme(scheme);
        match self.read_batch(kind, reader, &fit.data().item_data().outline(), job)? {
            Answers::Sets(batch) => Ok(fit.predict(&batch)?.into()),
            other => Err(other.kind().cannot_be_served()),
        }
    }
}
