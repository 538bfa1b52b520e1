//! Adds later labels to earlier ones, with the result of taking them all at once.

use super::{Annotations, AnnotationsBuilder, Repeats, Scheme};
use crate::{Error, Result, Warning, WarningKind, text};

impl Annotations {
    /// These labels followed by a batch of new ones. Items and workers are matched by name, and the
    /// batch's gold, checked items, probabilities and item data win over ours.
    ///
    /// What the batch's [`Scheme`] says holds for all the labels: external labels, an order, a
    /// choice among repeats, and declared classes if ours are among them.
    ///
    /// # Errors
    /// If our classes were declared and the batch has another label, the batch asks for repeats
    /// that we have dropped, or its items are only the numbers of rows and we have those too.
    pub fn extended(&self, batch: &Self) -> Result<Self> {
        self.require_comparable_names(batch, "typed::Labels::extended or typed::Fit::update")?;
        if batch.catalog.items_are_rows {
            batch.items().iter().try_for_each(|row| self.require_new_row(row))?;
        }
        let mut builder = AnnotationsBuilder::after(self, self.scheme_asked_by(batch))?;
        builder.push_all(batch)?;
        builder.item_data = batch.item_data.clone();
        let mut data = builder.build()?;
        data.inherit_gold(batch)?;
        data.inherit_evidence(batch)?;
        data.inherit_warnings(&batch.warnings);
        Ok(data)
    }

    /// Adds those of a kind that we do not have.
    pub(super) fn inherit_warnings(&mut self, warnings: &[Warning]) {
        for warning in warnings {
            if self.warnings.iter().all(|own| own.kind() != warning.kind()) {
                self.warn(warning.clone());
            }
        }
    }

    /// What a batch's scheme says beyond the defaults.
    pub(super) fn scheme_asked_by(&self, batch: &Self) -> Scheme {
        let mut scheme = batch.scheme();
        let has_our_classes =
            self.classes().iter().all(|ours| batch.label_names().id(ours).is_some());
        if !batch.catalog.is_declared || !has_our_classes || batch.classes() == self.classes() {
            scheme.classes = None;
        }
        scheme.repeats.take_if(|repeats| *repeats == Repeats::All);
        Scheme { merge_spellings: None, ..scheme }
    }

    /// Our scheme, but for what `given` says.
    fn scheme_under(&self, given: Scheme) -> Result<Scheme> {
        let ours = self.scheme();
        if self.n_dropped_repeats() > 0
            && given.repeats.is_some_and(|new| Some(new) != ours.repeats)
        {
            let dropped = text::count(self.n_dropped_repeats(), "repeated label");
            let problem =
                format!("`repeats` cannot change, since the earlier data has dropped {dropped}");
            return Err(Error::setting(problem).with_remedy("read all the files again"));
        }
        let has_merged = self.warnings.iter().any(|w| w.kind() == WarningKind::MergedSpellings);
        if has_merged && given.merge_spellings == Some(false) {
            let problem = "`merge_spellings` cannot change, since the earlier data has merged some";
            return Err(Error::setting(problem).with_remedy("read all the files again"));
        }

        let keeps_its_role = |label: &String| given.declared().all(|new| new != label);
        let mut external: Vec<String> = ours.external.into_iter().filter(keeps_its_role).collect();
        external.extend(given.external.iter().cloned());
        let declared = ours.classes.filter(|_| self.catalog.is_declared);
        let declared = declared.map(|classes| classes.into_iter().filter(keeps_its_role).collect());
        Ok(Scheme {
            classes: given.classes.or(declared),
            external,
            ordinal: given.ordinal || ours.ordinal,
            repeats: given.repeats.or(ours.repeats),
            merge_spellings: given.merge_spellings.or(ours.merge_spellings),
            missing: if given.missing.is_empty() { ours.missing } else { given.missing },
            stating: ours.stating.then(given.stating),
            is_for_prediction: false,
        })
    }

    fn n_dropped_repeats(&self) -> usize {
        if self.catalog.repeats == Repeats::All { 0 } else { self.n_repeats() }
    }

    /// Checks that a later item, which is named after its row, would not be taken for one of ours.
    pub(crate) fn require_new_row(&self, name: &str) -> Result<()> {
        if self.items().id(name).is_none() {
            return Ok(());
        }
        let name = text::quote(name);
        Err(Error::input(format!(
            "no column names the items, and the earlier data already has a row called {name}"
        ))
        .with_remedy("add a column of items"))
    }
}

impl AnnotationsBuilder {
    /// A builder that holds `earlier`, under its scheme but for what `given` says.
    pub(crate) fn after(earlier: &Annotations, given: Scheme) -> Result<Self> {
        let mut builder = Self::new(earlier.scheme_under(given)?);
        builder.push_all(earlier).map_err(|error| error.within("in the earlier data"))?;
        builder.batches = earlier.catalog.origin.batches.clone();
        // All of the earlier data counts as a batch too, and may well be one of those.
        builder.end_batch();
        builder.earlier = Some(earlier.clone());
        Ok(builder)
    }

    pub(super) fn push_all(&mut self, data: &Annotations) -> Result<()> {
        self.tasks.extend(data.catalog.origin.tasks.clone());
        for (key, &is_apart) in &data.catalog.origin.codes {
            *self.codes.entry(key.clone()).or_default() |= is_apart;
        }
        self.n_repeats += data.n_dropped_repeats();
        data.workers().iter().try_for_each(|worker| self.push_worker(worker))?;
        if self.scheme().classes.is_none() {
            data.classes().iter().try_for_each(|class| self.push_label(class))?;
        }
        let spelling = |label| self.vocabulary.intern(data.label_names().at(label as usize));
        let statements = data.votes.statements.clone().relabelled(spelling)?;
        self.statements.append(self.n_votes(), &statements);
        for (index, item) in data.items().iter().enumerate() {
            self.push_item(item)?;
            for (worker, label, count) in data.votes.counted(index) {
                let label = data.label_names().at(label);
                match data.is_anonymous() {
                    true => self.push_count(item, label, count as u64)?,
                    false => self.push(item, data.workers().at(worker), label)?,
                }
            }
        }
        Ok(())
    }
}
