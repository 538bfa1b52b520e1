//! What workers said of their own labels: a confidence, or a probability for every class.

use crate::numeric::{memory, simplex};
use crate::{Error, Result, text};

/// A probability in ten-millionths, which takes half the room of a float and keeps decimals exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Chance(pub u32);

impl Chance {
    const UNITS: f64 = 1e7;
    pub const ZERO: Self = Self(0);
    pub const UNSTATED: Self = Self(u32::MAX);

    /// The probability must be between 0 and 1.
    #[inline(always)]
    pub fn new(probability: f64) -> Self {
        Self((probability * Self::UNITS + 0.5) as u32)
    }

    #[inline(always)]
    pub fn value(self) -> f64 {
        f64::from(self.0) / Self::UNITS
    }

    #[cfg(feature = "serde")]
    fn is_probability(self) -> bool {
        self.value() <= 1.0
    }
}

/// What a worker said of one label.
#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Confidence(Chance),
    /// Labels with their probabilities.
    Distribution(Vec<(u32, Chance)>),
}

impl Statement {
    pub fn confidence(confidence: f64) -> Result<Self> {
        match (0.0..=1.0).contains(&confidence) {
            true => Ok(Self::Confidence(Chance::new(confidence))),
            false => {
                Err(Error::input(format!("the confidence {confidence} is not between 0 and 1")))
            }
        }
    }

    /// `number` is called only once all else is found in order. It gives `None` for a label to leave out.
    pub fn distribution(
        shares: &[(&str, f64)],
        mut number: impl FnMut(&str) -> Result<Option<u32>>,
    ) -> Result<Self> {
        if let Some((class, share)) = shares.iter().find(|(_, share)| !(0.0..=1.0).contains(share))
        {
            let class = text::quote(class);
            return Err(Error::input(format!(
                "the probability of {class} is {share}, which is not between 0 and 1"
            )));
        } else if shares.iter().any(|(class, _)| class.trim().is_empty()) {
            return Err(Error::input("a probability has no class"));
        }
        let total: f64 = shares.iter().map(|(_, share)| share).sum();
        if !is_whole(total, shares.len()) {
            return Err(sum_error(total));
        }
        let mut numbered = Vec::with_capacity(shares.len());
        for &(class, share) in shares {
            numbered.extend(number(class)?.map(|label| (label, Chance::new(share / total))));
        }
        Ok(Self::Distribution(numbered))
    }

    #[cfg(feature = "json")]
    pub fn suits(&self, n_labels: usize) -> bool {
        match self {
            Self::Confidence(confidence) => confidence.is_probability(),
            Self::Distribution(shares) => shares
                .iter()
                .all(|&(label, share)| (label as usize) < n_labels && share.is_probability()),
        }
    }
}

/// Whether probabilities sum to 1, give or take the rounding of each to two decimals.
pub(crate) fn is_whole(total: f64, n_shares: usize) -> bool {
    (total - 1.0).abs() <= (0.005 * n_shares as f64).clamp(0.02, 0.05) + simplex::TIE
}

pub(crate) fn sum_error(total: f64) -> Error {
    Error::input(format!("the probabilities sum to {}, and not to 1", (total * 1e4).round() / 1e4))
}

/// The statements of some votes, by position. A column ends where it has nothing more to say, so
/// data without statements takes no room.
#[derive(Clone, Debug, Default)]
pub(crate) struct Statements {
    pub confidences: Vec<Chance>,
    /// A column for each label. A vote with no distribution has zeros.
    pub shares: Vec<Vec<Chance>>,
}

impl Statements {
    pub const NONE: Self = Self { confidences: Vec::new(), shares: Vec::new() };

    /// If it is not, there may still be [no statement](Self::has_any).
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.confidences.is_empty() && self.shares.is_empty()
    }

    pub fn has_any(&self) -> bool {
        self.confidences.iter().any(|&it| it != Chance::UNSTATED) || self.has_distributions()
    }

    pub fn has_distributions(&self) -> bool {
        self.shares.iter().flatten().any(|&it| it != Chance::ZERO)
    }

    #[inline(always)]
    pub fn has_distribution(&self, position: usize) -> bool {
        self.shares.iter().any(|column| column.get(position).is_some_and(|&it| it != Chance::ZERO))
    }

    /// Whether any distribution can speak of this label.
    pub fn has_column(&self, label: usize) -> bool {
        self.shares.get(label).is_some_and(|column| !column.is_empty())
    }

    #[inline(always)]
    pub fn share(&self, position: usize, label: usize) -> f64 {
        self.shares.get(label).and_then(|column| column.get(position)).map_or(0.0, |it| it.value())
    }

    /// The stated probability of a vote's own label.
    #[inline(always)]
    pub fn confidence(&self, position: usize, label: usize) -> Option<f64> {
        match self.has_distribution(position) {
            true => self.has_column(label).then(|| self.share(position, label)),
            false => self.bare_confidence(position),
        }
    }

    #[inline(always)]
    fn bare_confidence(&self, position: usize) -> Option<f64> {
        self.confidences.get(position).filter(|&&it| it != Chance::UNSTATED).map(|it| it.value())
    }

    /// Writes the stated probability of each class, and returns whether there is a distribution that speaks of the label.
    pub fn write_distribution(&self, position: usize, label: usize, row: &mut [f64]) -> bool {
        let is_stated = self.has_distribution(position) && self.has_column(label);
        if is_stated {
            row.iter_mut()
                .enumerate()
                .for_each(|(class, share)| *share = self.share(position, class));
            simplex::normalize(row);
        }
        is_stated
    }

    pub fn set(&mut self, position: usize, statement: &Statement) {
        match statement {
            Statement::Confidence(confidence) => {
                *cell(&mut self.confidences, position, Chance::UNSTATED) = *confidence
            }
            Statement::Distribution(shares) => {
                for &(label, share) in shares {
                    self.add_share(position, label as usize, share);
                }
            }
        }
    }

    #[inline]
    pub fn add_share(&mut self, position: usize, label: usize, share: Chance) {
        cell(cell(&mut self.shares, label, Vec::new()), position, Chance::ZERO).0 += share.0;
    }

    /// As [`add_share`](Self::add_share), for the votes from `first` on.
    #[cfg(feature = "csv")]
    pub fn add_shares(&mut self, first: usize, label: usize, shares: &[Chance]) {
        let column = cell(&mut self.shares, label, Vec::new());
        column.resize(column.len().max(first + shares.len()), Chance::ZERO);
        column[first..].iter_mut().zip(shares).for_each(|(own, share)| own.0 += share.0);
    }

    /// Refuses distributions over very many classes before they fill the memory.
    pub fn check_room(&self, n_votes: usize, n_labels: usize) -> Result<()> {
        if n_labels <= self.shares.len() && !n_votes.is_power_of_two() {
            return Ok(());
        }
        memory::check(
            n_votes as f64 * n_labels as f64 / 2.0,
            || format!("holding a probability for each of {}", text::count(n_labels, "class")),
            || "give only each label's confidence".to_owned(),
        )
    }

    /// Sets the confidences of the votes from `first` on, which have none yet.
    #[cfg(feature = "csv")]
    pub fn set_confidences(&mut self, first: usize, confidences: Vec<Chance>) {
        if first == 0 {
            self.confidences = confidences;
        } else {
            self.confidences.resize(first, Chance::UNSTATED);
            self.confidences.extend(confidences);
        }
    }

    /// Gives the votes from `first` on, which have no statement yet, those of `more`.
    pub fn append(&mut self, first: usize, more: &Self) {
        let append = |own: &mut Vec<Chance>, more: &[Chance], blank| {
            if !more.is_empty() {
                own.resize(first, blank);
                own.extend(more);
            }
        };
        append(&mut self.confidences, &more.confidences, Chance::UNSTATED);
        for (label, column) in more.shares.iter().enumerate() {
            append(cell(&mut self.shares, label, Vec::new()), column, Chance::ZERO);
        }
    }

    /// Adds the statement of one of the votes of `from`, which all of ours have come from.
    #[inline(always)]
    pub fn push_from(&mut self, from: &Self, position: usize) {
        if !from.is_empty() {
            self.push_with(from, |column, blank| column.get(position).copied().unwrap_or(blank));
        }
    }

    /// As [`push_from`](Self::push_from), for the mean of several.
    #[inline(always)]
    pub fn push_mean(&mut self, from: &Self, positions: impl Iterator<Item = usize> + Clone) {
        if from.is_empty() {
            return;
        }
        let n_confidences = positions.clone().filter_map(|at| from.bare_confidence(at)).count();
        let n_distributions = positions.clone().filter(|&at| from.has_distribution(at)).count();
        self.push_with(from, |column, blank| {
            let stated =
                positions.clone().filter_map(|at| column.get(at)).filter(|&&it| it != blank);
            match if blank == Chance::ZERO { n_distributions } else { n_confidences } {
                0 => blank,
                n => Chance::new(stated.map(|it| it.value()).sum::<f64>() / n as f64),
            }
        });
    }

    fn push_with(&mut self, from: &Self, pick: impl Fn(&[Chance], Chance) -> Chance) {
        if !from.confidences.is_empty() {
            self.confidences.push(pick(&from.confidences, Chance::UNSTATED));
        }
        self.shares.resize_with(from.shares.len(), Vec::new);
        for (own, column) in self.shares.iter_mut().zip(&from.shares) {
            own.extend((!column.is_empty()).then(|| pick(column, Chance::ZERO)));
        }
    }

    /// The statements of the votes at these positions, which name each vote once.
    pub fn reordered(mut self, positions: &[u32]) -> Self {
        let shares = self.shares.iter_mut().map(|column| (column, Chance::ZERO));
        for (column, blank) in shares.chain([(&mut self.confidences, Chance::UNSTATED)]) {
            if !column.is_empty() {
                *column = positions
                    .iter()
                    .map(|&at| column.get(at as usize).copied().unwrap_or(blank))
                    .collect();
            }
        }
        self
    }

    /// Under new numbers for the labels. Those that get one number are added up.
    pub fn relabelled(self, mut renumber: impl FnMut(u32) -> Result<u32>) -> Result<Self> {
        let mut new = Self { confidences: self.confidences, shares: Vec::new() };
        for (column, label) in self.shares.into_iter().zip(0..).filter(|(it, _)| !it.is_empty()) {
            let label = renumber(label)? as usize;
            if new.has_column(label) {
                column
                    .into_iter()
                    .enumerate()
                    .for_each(|(at, share)| new.add_share(at, label, share));
            } else {
                *cell(&mut new.shares, label, Vec::new()) = column;
            }
        }
        Ok(new)
    }

    /// Whether they are about these votes and labels, which those of a damaged file may not be.
    #[cfg(feature = "serde")]
    pub fn suit(&self, n_votes: usize, n_labels: usize) -> bool {
        // Shares that were added up may have been rounded up.
        let is_share = |share: &Chance| share.value() < 1.01;
        self.shares.len() <= n_labels
            && self.shares.iter().chain([&self.confidences]).all(|column| column.len() <= n_votes)
            && self.shares.iter().flatten().all(is_share)
            && self.confidences.iter().all(|&it| it.is_probability() || it == Chance::UNSTATED)
    }
}

/// Lengthens a list with blanks until it has this position.
#[inline(always)]
fn cell<T: Clone>(list: &mut Vec<T>, position: usize, blank: T) -> &mut T {
    if list.len() <= position {
        list.resize(position + 1, blank);
    }
    &mut list[position]
}
