//! Saving a fit of spans, boxes or transcripts.

use std::borrow::Cow;
use std::io::{Read, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::envelope::{self, Kind, SectionWriter, damaged};
use super::file::{expanded, replace, with_file};
use crate::data::marks::markings::settle;
use crate::marks::{Consensus, Mark, MarkFit, Markings};
use crate::{ItemData, Result, Warning};

#[derive(Serialize, Deserialize)]
struct AnswersSection<'a, M: Clone> {
    items: Vec<Cow<'a, str>>,
    workers: Vec<Cow<'a, str>>,
    /// For each item, each worker's position with their marks.
    answers: Vec<Vec<(u32, Cow<'a, [M]>)>>,
    /// Each item's position with its marks.
    gold: Vec<(u32, Cow<'a, [M]>)>,
    item_data: ItemData,
}

#[derive(Serialize, Deserialize)]
struct ResultSection<'a, M: Clone> {
    items: Cow<'a, [Consensus<M>]>,
    warnings: Cow<'a, [Warning]>,
}

impl<M: Mark + Serialize + DeserializeOwned> MarkFit<M> {
    /// Saves it with its data, as [`Fit::save`](crate::Fit::save) does.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), |writer| self.write_to(writer))
    }

    /// Writes what [`save`](Self::save) does.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_to(&self, writer: impl Write) -> Result<()> {
        fn listed<M: Clone>(
            marks: &std::collections::BTreeMap<u32, std::sync::Arc<[M]>>,
        ) -> Vec<(u32, Cow<'_, [M]>)> {
            marks.iter().map(|(&position, marks)| (position, Cow::from(&marks[..]))).collect()
        }
        let data = self.data();
        let answers = AnswersSection {
            items: data.items().map(Cow::from).collect(),
            workers: data.workers().map(Cow::from).collect(),
            answers: data.answers.iter().map(listed).collect(),
            gold: listed(&data.gold),
            item_data: data.item_data.clone(),
        };
        let mut sections = SectionWriter::begin(writer, Kind::of_marks(M::KIND))?;
        sections.write("answers", &answers)?;
        sections.write(
            "result",
            &ResultSection { items: Cow::from(&self.found), warnings: Cow::from(&self.warnings) },
        )?;
        sections.finish()
    }

    /// Opens what was saved.
    ///
    /// # Errors
    /// As [`Fit::load`](crate::Fit::load).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        with_file(path.as_ref(), Self::read_from)
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn read_from(reader: impl Read) -> Result<Self> {
        let mut sections = envelope::open_sections(expanded(reader)?, Kind::of_marks(M::KIND))?;
        let answers: AnswersSection<'_, M> = sections.read_plain("answers")?;
        let result: ResultSection<'_, M> = sections.read_plain("result")?;
        sections.finish()?;
        let data = answers.restore().map_err(damaged)?;
        let is_sound = |found: &Consensus<M>| {
            found.marks.len() == found.confidences.len()
                && M::settle(&mut found.marks.clone()).is_ok()
        };
        if result.items.len() != data.answers.len() || !result.items.iter().all(is_sound) {
            return Err(damaged("its parts contradict each other"));
        }
        Ok(Self { data: data.into(), found: result.items.into(), warnings: result.warnings.into() })
    }
}

impl<M: Mark> AnswersSection<'_, M> {
    fn restore(self) -> Result<Markings<M>> {
        let contradiction = || crate::Error::input("its parts contradict each other");
        let mut data = Markings { workers: self.workers.iter().collect(), ..Markings::new() };
        for (item, answers) in self.items.iter().zip(self.answers) {
            data.enter(item);
            for (worker, marks) in answers {
                data.push(
                    item,
                    self.workers.get(worker as usize).ok_or_else(contradiction)?,
                    marks.into_owned(),
                )?;
            }
        }
        for (item, marks) in self.gold {
            let mut marks = marks.into_owned();
            settle(&mut marks)?;
            data.answers.get(item as usize).ok_or_else(contradiction)?;
            data.gold.insert(item, marks.into());
        }
        Ok(Markings { item_data: self.item_data, ..data })
    }
}
