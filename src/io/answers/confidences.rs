//! The confidence of the labels that are being read. It stays as it was written until each worker's scale is known.

use foldhash::HashMap;

use super::scales::{self, Misfit, Size, Sizes};
use crate::data::statements::Chance;
use crate::io::plan::Stated;
use crate::io::settings::{Answers, Reader};
use crate::io::table::Row;
use crate::io::terms::{stated, words};
use crate::{AnnotationsBuilder, ConfidenceScale, Error, Result, text};

pub struct Confidences<'a> {
    told: Option<ConfidenceScale>,
    /// What an earlier pass found, and this one is to find the place of.
    sought: Option<&'a Misfit>,
    /// The votes of the earlier data.
    n_earlier: usize,
    /// For each later vote; NaN if it has none.
    numbers: Vec<f32>,
    /// The spelling of each class of the table's distributions.
    spellings: Vec<u32>,
    probabilities: Vec<f64>,
    /// An export has the label and the confidence as two answers of one record. These are that record's, each by the
    /// fingerprints of its item and its worker.
    answered: Vec<([u64; 2], usize)>,
    /// Each with what its question is about, as `Answer.mood` in `Answer.mood.confidence`.
    claimed: HashMap<[u64; 2], Vec<(String, f32)>>,
    /// The question that the labels answer.
    question: String,
    /// The name of the last column or question of confidence.
    pub name: String,
    is_named_by_user: bool,
}

impl<'a> Confidences<'a> {
    pub fn new(reader: &Reader, sought: Option<&'a Misfit>, builder: &AnnotationsBuilder) -> Self {
        Self {
            told: reader.confidence_scale,
            sought,
            n_earlier: builder.n_votes(),
            numbers: Vec::new(),
            spellings: Vec::new(),
            probabilities: Vec::new(),
            answered: Vec::new(),
            claimed: HashMap::default(),
            question: String::new(),
            name: String::new(),
            is_named_by_user: reader.confidence.is_some(),
        }
    }

    /// Whether an export's question asks how sure the worker is of their answer to another.
    pub fn is_asked_by(question: &str, reader: &Reader) -> bool {
        let is_named = |given: &str| {
            [question, stated::own_name(question).1].map(words::key).contains(&words::key(given))
        };
        let is_given = |given: &str| {
            is_named(given)
                || question.strip_suffix(given).is_some_and(|it| it.ends_with(stated::JOINTS))
        };
        let is_usual =
            || stated::is_confidence(question) || reader.earlier_confidence().is_some_and(is_given);
        reader.answers == Answers::Single
            && reader.confidence.as_deref().map_or_else(is_usual, is_given)
            && !reader.label.as_deref().is_some_and(is_named)
    }

    /// Whether every row has to come here singly.
    pub fn is_seeking(&self) -> bool {
        self.sought.is_some()
    }

    pub fn begin_table(&mut self, stated: &Stated, builder: &mut AnnotationsBuilder) -> Result<()> {
        if stated.confidence.is_some() {
            stated.name.clone_into(&mut self.name);
        }
        let spellings = stated.shares.iter().map(|(_, class)| builder.spelling(class));
        let spellings = spellings.collect::<Result<_>>();
        self.spellings =
            spellings.map_err(|error| error.within("in the columns of probabilities"))?;
        Ok(())
    }

    /// Takes what a row states of the vote that was added last.
    pub fn take(
        &mut self,
        stated: &Stated,
        row: &Row,
        builder: &mut AnnotationsBuilder,
    ) -> Result<()> {
        let position = builder.n_votes() - 1;
        if !stated.shares.is_empty() && stated.distribution(row, &mut self.probabilities)? {
            let shares = self.probabilities.iter().map(|&share| Chance::new(share));
            for (&spelling, share) in self.spellings.iter().zip(shares) {
                builder.statements.add_share(position, spelling as usize, share);
            }
        }
        if let Some(column) = stated.confidence {
            let number = self.number(row.cell(column), builder.worker_of(position));
            self.set(position, &[number.map_err(|error| error.at(row.place(column)))?]);
        }
        Ok(())
    }

    /// Takes a block's statements, for the votes from `first` on.
    pub fn take_block(
        &mut self,
        first: usize,
        numbers: &[f32],
        shares: &[Vec<Chance>],
        builder: &mut AnnotationsBuilder,
    ) {
        if !numbers.is_empty() {
            self.set(first, numbers);
        }
        for (&spelling, column) in self.spellings.iter().zip(shares) {
            builder.statements.add_shares(first, spelling as usize, column);
        }
    }

    /// A cell as a number; NaN if it states nothing, and `None` if it is no confidence.
    #[inline]
    pub fn parse(&self, cell: &str) -> Option<f32> {
        let Some(number) = stated::number(cell).or_else(|| self.word(cell)) else {
            return stated::is_blank(cell).then_some(f32::NAN);
        };
        // A percentage with its sign has been made a probability already.
        let is_scaled_twice = self.told == Some(ConfidenceScale::Percent) && cell.ends_with('%');
        Some(if is_scaled_twice { 100.0 * number } else { number } as f32)
    }

    fn word(&self, cell: &str) -> Option<f64> {
        let is_allowed =
            !cell.is_empty() && self.told.is_none_or(|scale| scale == ConfidenceScale::Score);
        is_allowed.then(|| stated::confidence(cell))?
    }

    fn number(&self, cell: &str, worker: &str) -> Result<f32> {
        let number = self.parse(cell).ok_or_else(|| {
            Error::input(format!(
                "the confidence {} is neither a number nor a word such as low or high",
                text::quote(cell)
            ))
            .with_remedy("leave the cell empty if there is none, or use `ignore_confidence`")
        })?;
        match self.sought.filter(|it| {
            !number.is_nan() && Size::of(it.number) == Size::of(number) && it.worker == worker
        }) {
            Some(misfit) => Err(misfit.error(cell, self.told.is_some())),
            None => Ok(number),
        }
    }

    fn set(&mut self, first: usize, numbers: &[f32]) {
        let start = first - self.n_earlier;
        self.numbers.resize(self.numbers.len().max(start + numbers.len()), f32::NAN);
        self.numbers[start..][..numbers.len()].copy_from_slice(numbers);
    }

    /// Takes in that the current record has given the vote at this position.
    pub fn note_answer(&mut self, question: &str, names: [&str; 2], position: usize) {
        question.clone_into(&mut self.question);
        self.answered.push((fingerprints(names), position));
    }

    /// Takes the current record's answer to the question of confidence.
    pub fn claim(
        &mut self,
        question: &str,
        names @ [_, worker]: [&str; 2],
        cell: &str,
    ) -> Result<()> {
        let subject = if self.is_named_by_user { "" } else { stated::own_name(question).0 };
        let claim = (subject.to_owned(), self.number(cell, worker)?);
        self.claimed.entry(fingerprints(names)).or_default().push(claim);
        Ok(())
    }

    #[inline]
    pub fn end_record(&mut self) {
        while let Some((names, position)) = self.answered.pop() {
            let is_about_it = |(subject, _): &&(String, f32)| {
                let rest = self.question.strip_prefix(subject);
                subject.is_empty()
                    || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(stated::JOINTS))
            };
            let claims = self.claimed.get(&names).into_iter().flatten().filter(is_about_it);
            if let Some(&(_, number)) = claims.max_by_key(|(subject, _)| subject.len()) {
                self.set(position, &[number]);
            }
        }
        self.claimed.clear();
    }

    /// Each worker's scale, if they stated anything.
    pub fn scales(
        &self,
        builder: &AnnotationsBuilder,
    ) -> std::result::Result<Vec<Option<ConfidenceScale>>, Misfit> {
        let (names, workers) = builder.vote_workers();
        let mut sizes =
            vec![Sizes::default(); if self.numbers.is_empty() { 0 } else { names.len() }];
        for (&number, &worker) in
            self.numbers.iter().zip(&workers[self.n_earlier..]).filter(|(it, _)| !it.is_nan())
        {
            sizes[worker as usize].add(number);
        }
        // A few numbers that could be on any scale go by the earlier files.
        let earlier = builder
            .stating
            .scales
            .values()
            .next()
            .filter(|&first| builder.stating.scales.values().all(|it| it == first));
        let commonest = Sizes::commonest(&sizes)
            .or(earlier.copied())
            .or(stated::is_logarithm(&self.name).then_some(ConfidenceScale::Log))
            .unwrap_or(ConfidenceScale::Probability);
        let scale = |(id, (own, worker)): (u32, (&Sizes, &str))| {
            let expected = builder.stating.scales.get(worker).copied().unwrap_or(commonest);
            let is_told = self.told.is_some();
            let scale = self.told.unwrap_or_else(|| own.scale(expected));
            match own.stray(scale, is_told) {
                Some(size) => {
                    let is_stray =
                        |(&it, &by): (&f32, &u32)| by == id && !it.is_nan() && Size::of(it) == size;
                    let position = self
                        .numbers
                        .iter()
                        .zip(&workers[self.n_earlier..])
                        .position(is_stray)
                        .unwrap_or(0);
                    Err(Misfit {
                        worker: worker.to_owned(),
                        scale,
                        number: self.numbers[position],
                        position,
                    })
                }
                None => Ok((own.len() > 0).then_some(scale)),
            }
        };
        (0..).zip(sizes.iter().zip(names.iter())).map(scale).collect()
    }

    /// Hands the builder every number as a probability.
    pub fn finish(self, builder: &mut AnnotationsBuilder) -> Result<()> {
        let changed = |_| Error::input("the confidence changed while it was being read");
        let scales = self.scales(builder).map_err(changed)?;
        if scales.iter().all(Option::is_none) {
            return Ok(());
        }
        let (names, workers) = builder.vote_workers();
        let chance = |(number, &worker): (f32, &u32)| match scales[worker as usize] {
            Some(scale) if !number.is_nan() => Chance::new(scales::probability(number, scale)),
            _ => Chance::UNSTATED,
        };
        let confidences =
            self.numbers.into_iter().zip(&workers[self.n_earlier..]).map(chance).collect();
        let found = Vec::from_iter(
            names.iter().zip(scales).filter_map(|(name, scale)| Some((name.to_owned(), scale?))),
        );
        builder.stating.scales.extend(found);
        if self.is_named_by_user {
            builder.stating.column = Some(self.name);
        }
        builder.statements.set_confidences(self.n_earlier, confidences);
        Ok(())
    }
}

fn fingerprints(names: [&str; 2]) -> [u64; 2] {
    names.map(|name| text::fingerprint(name.as_bytes()))
}
