//! Judges a plan by what it yields from a table's first rows.

use foldhash::{HashMap, HashSet};

use super::clues::{Clues, Peer, ask};
use super::layout::{Author, Layout, Plan, Vote};
use super::numbers::HIGHEST_RATING;
use super::regions::Regions;
use super::tally::{Counted, Tally};
use crate::data::spelling;
use crate::io::settings::{Answers, Format, Reader};
use crate::io::table::Row;
use crate::io::terms::cells::{self, Answer};
use crate::io::terms::columns::{ITEM, LABEL, TRUTH, WORKER};
use crate::io::terms::names;
use crate::{Error, Result, Suggestion};

/// No more columns than this are tried as a further part of the items' names.
const MAX_SPARE: usize = 24;
/// It takes this many items with several votes to be sure of a pattern in them.
const ENOUGH_ITEMS: usize = 10;

pub struct Trial<'a> {
    clues: Clues<'a>,
    plan: &'a Plan,
    rows: Vec<&'a Row>,
    pub tally: Tally,
    /// The first fault in a row. Reading would stop there.
    fault: Option<Error>,
}

/// Columns that tell apart rows which the plan takes for one item.
pub struct Distinction {
    pub problem: String,
    pub item: Suggestion,
    /// Whether more than a few rows are concerned.
    pub is_common: bool,
}

impl<'a> Trial<'a> {
    pub fn run(clues: Clues<'a>, plan: &'a Plan) -> Self {
        let (mut rows, mut tally, mut fault) = (Vec::new(), Tally::default(), None);
        let is_peer =
            |peer: &&Peer| peer.header == clues.header() && Some(&*peer.author) != clues.author;
        let peers = clues
            .peers
            .iter()
            .filter(is_peer)
            .map(|peer| (Some(&*peer.author), Vec::from_iter(&peer.rows)));
        let is_by_file = matches!(plan.layout.author(), Some(Author::Named(_)));
        for (author, own) in
            [(clues.author, Vec::from_iter(clues.table.data_rows()))].into_iter().chain(peers)
        {
            let first = if is_by_file { rows.len() } else { 0 };
            for row in own.into_iter().filter(|row| plan.reason_to_skip(row).is_none()) {
                let index = rows.len();
                let name = plan.key.as_ref().map_or_else(
                    || Ok((index - first).to_string().into()),
                    |key| key.of(row, "item"),
                );
                let outcome = plan.votes(row, |vote| {
                    let Vote::Given { by, label, count } = vote else { return Ok(()) };
                    match (&name, by, &plan.layout) {
                        (Ok(worker), Some(item), Layout::Transposed(_)) => {
                            tally.add(index, item, Some(worker), label, 1)
                        }
                        (Ok(item), ..) => tally.add(
                            index,
                            item,
                            if is_by_file { author } else { by },
                            label,
                            count,
                        ),
                        (Err(_), ..) if clues.reader.skip_unnamed => {}
                        (Err(_), ..) => {
                            return Err(ask(
                                "a row names no item",
                                [Suggestion::flag("skip_unnamed")],
                            ));
                        }
                    }
                    check_single(clues.reader, label)
                });
                fault = fault.or(outcome.err());
                rows.push(row);
            }
        }
        tally.is_partial |= !clues.table.is_sample_whole;
        tally.is_by_file = is_by_file;
        tally.is_of_sets = clues.reader.answers == Answers::Sets;
        Self { clues, plan, rows, tally, fault }
    }

    /// Fails if the plan must not be carried out unasked. What the user has `told` is not called into question.
    pub fn check(&self, told: &Reader) -> Result<()> {
        let (clues, votes) = (self.clues, self.plan.layout.votes());
        let names = clues.names(&votes);
        let is_guess = told.label.is_none()
            && matches!(self.plan.layout, Layout::Long { label, .. } if LABEL.mention(clues.name(label)).is_none());
        let is_key_told = told.item.is_some() || told.scheme.repeats.is_some();
        if let Some(regions) =
            self.regions().filter(|_| !is_key_told && told.answers == Answers::Single)
        {
            Err(regions.error(clues))
        } else if told.worker.is_none() && self.are_workers_labels() {
            Err(Error::input(format!("the column of workers holds labels, as {names} does")))
        } else if told.label.is_none() && self.is_one_label_copied(is_guess) {
            Err(Error::input(format!(
                "{names} is the same for all of an item's workers, so it may not hold their labels"
            )))
        } else if is_guess && (!self.are_labels_few() || self.do_repeats_differ()) {
            Err(LABEL.missing(clues.header()))
        } else if told.format.is_none()
            && !told.transpose
            && told.worker.is_none()
            && self.is_turned_round()
        {
            let hints = [Suggestion::flag("transpose"), Suggestion::set("format", Format::Wide)];
            Err(ask("the workers may be the rows, or the columns", hints))
        } else if let Some(panel) = self.panel_within().filter(|_| clues.reader.worker.is_none()) {
            let others =
                Vec::from_iter(votes.iter().copied().filter(|it| panel.binary_search(it).is_err()));
            let problem = format!(
                "the columns {} agree with no worker, so they may say something else",
                clues.names(&others)
            );
            Err(ask(problem, [&panel, &votes].map(|columns| clues.set("worker", columns))))
        } else if let Some(found) = self.distinction().filter(|it| it.is_common && !is_key_told) {
            Err(ask(found.problem, [found.item]))
        } else {
            Ok(())
        }
    }

    /// Fails if the plan is not worth suggesting. That takes more than to be carried out.
    pub fn check_as_suggestion(&mut self, told: &Reader) -> Result<()> {
        self.check(told)?;
        self.fault.take().map_or(Ok(()), Err)?;
        let (tally, layout) = (&self.tally, &self.plan.layout);
        // Where the item and the worker are known, their repeats are real.
        let reader = self.clues.reader;
        let are_names_sure = layout.author().is_some()
            && (&reader.item, &reader.worker) == (&told.item, &told.worker);
        let (n_overlapping, votes) = (tally.agreements().len(), layout.votes());
        let makes_sense = tally.labels.len() > 1
            && (!tally.are_decimals() || told.scheme.ordinal)
            && (tally.are_labels_shared() || told.scheme.ordinal)
            && (tally.is_by_file && tally.n_workers() == 1
                || tally.is_partial
                || 5 * n_overlapping >= tally.n_items())
            && (are_names_sure || 4 * self.n_repeats(&[]) <= tally.votes.len())
            && !self.do_repeats_differ()
            && (n_overlapping < ENOUGH_ITEMS || tally.kappa().is_none_or(|kappa| kappa > -0.15))
            && self.do_counts_add_up()
            && Regions::find(self.clues)
                .is_none_or(|it| it.columns.iter().all(|at| !votes.contains(at)));
        if makes_sense { Ok(()) } else { Err(Error::input("the reading makes no sense")) }
    }

    fn are_labels_few(&self) -> bool {
        self.tally.are_labels_shared()
            || self.tally.is_partial
            || self.tally.votes.len() < ENOUGH_ITEMS
    }

    /// As in `id,human,judge`: no item has two workers, and their names are labels.
    pub fn are_workers_labels(&self) -> bool {
        let (tally, Layout::Long { author: Author::Column(worker), label, .. }) =
            (&self.tally, &self.plan.layout)
        else {
            return false;
        };
        let as_labels =
            Vec::from_iter(tally.workers.strings().iter().map(|name| tally.label(name)));
        let as_label = |vote: &Counted| as_labels[vote.worker? as usize];
        let share = |holds: &dyn Fn(&Counted) -> bool| {
            tally.votes.iter().filter(|vote| holds(vote)).count() as f64 / tally.votes.len() as f64
        };
        // Workers and classes are both often numbered.
        let are_numbers = tally.labels.iter().all(|label| spelling::number(label).is_some());
        let is_chance = || {
            let is_same = share(&|vote| as_label(vote) == Some(vote.label));
            LABEL.tier(self.clues.name(*label)).is_some()
                || (tally.is_partial && is_same < 0.1 + 1.0 / tally.labels.len() as f64)
        };
        tally.n_items() == tally.votes.len()
            && tally.n_workers() > 1
            && WORKER.tier(self.clues.name(*worker)) != Some(0)
            && share(&|vote| as_label(vote).is_some()) > 0.5
            && !(are_numbers && is_chance())
    }

    /// Whether the labels agree along the other direction of a grid, and not along this one.
    fn is_turned_round(&self) -> bool {
        let tally = &self.tally;
        let is_worker =
            |name: &str| WORKER.mention(name).is_some_and(|tier| tier < 2) && name.len() < 20;
        let may_be = match self.plan.layout {
            Layout::Wide { weight: None, .. } => tally.n_workers() > tally.n_items(),
            Layout::Transposed(_) => !self.clues.reader.transpose,
            _ => false,
        };
        let kappas =
            may_be.then(|| tally.kappa().zip(tally.kappa_with(|vote| vote.worker))).flatten();
        (matches!(self.plan.layout, Layout::Wide { .. })
            && tally.n_items() > 1
            && tally.items.strings().iter().all(is_worker))
            || kappas.is_some_and(|(own, other)| own < 0.1 && other > own + 0.2)
    }

    /// The columns that are named as workers, if they agree well and the other columns hardly agree with them.
    fn panel_within(&self) -> Option<Vec<usize>> {
        let (Layout::Wide { workers, .. }, tally) = (&self.plan.layout, &self.tally) else {
            return None;
        };
        let named =
            workers.iter().filter(|(column, _)| names::is_of_worker(self.clues.name(*column)));
        let id = |author: &Author| {
            if let Author::Named(name) = author { tally.workers.find(name) } else { None }
        };
        let (panel, ids): (Vec<usize>, HashSet<_>) =
            named.map(|(column, author)| (*column, id(author))).unzip();
        if panel.len() < 2 || panel.len() == workers.len() || tally.n_items() < ENOUGH_ITEMS {
            return None;
        }
        let within = tally.kappa_with(|vote| ids.contains(&vote.worker).then_some(vote.item))?;
        let [n_within, n_all] = [panel.len(), workers.len()].map(|n| (n * (n - 1)) as f64);
        let beyond = (tally.kappa()? * n_all - within * n_within) / (n_all - n_within);
        (within > 0.25 && beyond < within / 5.0).then_some(panel)
    }

    /// Whether the label is the item's own, such as its truth or its topic, while another column has the votes.
    fn is_one_label_copied(&self, is_guess: bool) -> bool {
        let Layout::Long { author: Author::Column(worker), label, .. } = self.plan.layout else {
            return false;
        };
        let (clues, agreements) = (self.clues, self.tally.agreements());
        if clues.table.is_listed(worker) && !clues.table.is_listed(label) {
            return true;
        }
        let is_rival = |column: usize| {
            let has_our_labels = clues.cells(column).all(|cell| self.tally.label(cell).is_some());
            clues.may_hold_labels(column)
                && (is_guess || has_our_labels)
                && self.groups(&[column]).len() > self.tally.n_items()
        };
        agreements.len() >= ENOUGH_ITEMS
            && agreements.iter().all(|&share| share == 1.0)
            && self.spare().into_iter().any(is_rival)
    }

    /// A worker who really labels an item again mostly says the same.
    fn do_repeats_differ(&self) -> bool {
        let (votes, n_repeats) = (&self.tally.votes, self.n_repeats(&[]));
        let distinct: HashSet<_> = votes.iter().map(|it| (it.item, it.worker, it.label)).collect();
        4 * n_repeats > votes.len() && 10 * (votes.len() - distinct.len()) < n_repeats
    }

    /// Counts of an item's votes take from one another, so their sum varies little. Ratings rise and fall together.
    fn do_counts_add_up(&self) -> bool {
        let number = |row: &Row, column: usize| spelling::number(row.cell(column)).unwrap_or(0.0);
        let columns = self.plan.layout.votes();
        let variance = |value: &dyn Fn(&Row) -> f64| {
            let mean = self.rows.iter().map(|row| value(row)).sum::<f64>() / self.rows.len() as f64;
            self.rows.iter().map(|row| (value(row) - mean).powi(2)).sum::<f64>()
        };
        let of_sum = variance(&|row| columns.iter().map(|&column| number(row, column)).sum());
        let of_parts: f64 =
            columns.iter().map(|&column| variance(&|row| number(row, column))).sum();
        match self.plan.layout {
            _ if self.rows.len() < 4 => true,
            Layout::Counts(_) => {
                of_sum < 1.5 * of_parts
                    || self.tally.votes.iter().any(|it| it.count > HIGHEST_RATING)
            }
            // A few ratings may have one sum by chance, but hardly with zeros or fractions among them.
            Layout::Wide { .. } => {
                let is_rating = |label: &String| spelling::number(label).is_none_or(|it| it >= 1.0);
                of_sum >= 0.01 * of_parts
                    || (self.rows.len() < 20 && self.tally.labels.iter().all(is_rating))
            }
            _ => true,
        }
    }

    /// The columns of spans or boxes, if an item's rows differ in them.
    fn regions(&self) -> Option<Regions> {
        let regions = Regions::find(self.clues).filter(|_| self.plan.layout.author().is_some())?;
        // One start and end for each worker may be when they worked.
        let are_times = regions.columns.len() == 2 && self.n_repeats(&[]) == 0;
        (!are_times && 10 * self.groups(&regions.columns).len() > 11 * self.tally.n_items())
            .then_some(regions)
    }

    /// The columns that are not read, and may say which item a row is about; those with short cells first.
    pub fn spare(&self) -> Vec<usize> {
        let (clues, used) = (self.clues, self.plan.columns());
        let is_spare = |column: &usize| {
            let name = clues.name(*column);
            // Where a row is one label, its number is that label's.
            let numbers_rows = || {
                (names::is_index(name) || names::is_identifier(name)) && clues.is_unique(*column)
            };
            let is_of_label = names::is_of_occasion(name)
                || (names::is_aside(name) && self.tally.n_workers() == 1)
                || WORKER.mention(name).is_some_and(|tier| tier < 2)
                || (self.plan.layout.author().is_some() && numbers_rows());
            !is_of_label && !used.contains(column) && TRUTH.tier(name) != Some(0)
        };
        let mut spare = Vec::from_iter(clues.all_columns().filter(is_spare).take(MAX_SPARE));
        spare.sort_by_cached_key(|&column| clues.cells(column).any(|cell| cell.len() > 40));
        spare
    }

    /// Whether other columns keep a worker from answering an item again, or split its votes into equal parts.
    pub fn distinction(&self) -> Option<Distinction> {
        let key = self
            .plan
            .key
            .as_ref()
            .filter(|_| !matches!(self.plan.layout, Layout::Transposed(_)))?;
        let (clues, spare, n_repeats) = (self.clues, self.spare(), self.n_repeats(&[]));
        let first = &spare[..spare.len().min(if n_repeats > 0 { 6 } else { 0 })];
        let pairs = (0..first.len()).flat_map(|b| (0..b).map(move |a| vec![first[a], first[b]]));
        let n_shared =
            |more: &[usize]| self.groups(more).into_iter().filter(|&n| n > 1).sum::<u64>();
        let ends_repeats = |more: &Vec<usize>| {
            n_repeats > 0
                && 10 * self.n_repeats(more) <= n_repeats
                && (self.tally.n_workers() == 1 || n_shared(more) >= n_shared(&[]) / 2)
        };
        let has_many_repeats = 10 * n_repeats >= self.tally.votes.len();
        let split = spare.iter().find(|&&column| !has_many_repeats && self.is_split_by(column));
        let singles = spare.iter().map(|&column| vec![column]);
        let more = split
            .map(|&column| vec![column])
            .or_else(|| singles.chain(pairs).find(ends_repeats))?;
        let names_rows = more.len() == 1
            && clues.is_unique(more[0])
            && clues.cells(more[0]).count() >= self.rows.len();
        let mut longer = if names_rows { more.clone() } else { [&key.0[..], &more].concat() };
        longer.sort_unstable();
        let more = if more.iter().any(|&it| clues.name(it).is_empty()) {
            "their index".to_owned()
        } else {
            clues.names(&more)
        };
        Some(Distinction {
            problem: format!(
                "rows with the same {} differ in {more}, so they may be different items",
                clues.names(&key.0)
            ),
            item: clues.set("item", &longer),
            is_common: split.is_some() || has_many_repeats,
        })
    }

    /// Without repeats to go by, a column must split items into parts that each look like an item: all with
    /// several votes, and either all with as many, or each with a value of its own.
    fn is_split_by(&self, column: usize) -> bool {
        let (clues, tally) = (self.clues, &self.tally);
        let worker = self.plan.layout.author().and_then(Author::column);
        // Each part may also be a group of the workers, who agree no better among themselves.
        let is_telling = || {
            let mut parts = HashMap::default();
            let within = tally.kappa_with(|vote| {
                let next = parts.len() as u32;
                Some(*parts.entry(self.item(vote, &[column])).or_insert(next))
            });
            within.zip(tally.kappa()).is_some_and(|(within, whole)| within > whole + 0.15)
                && worker.is_none_or(|worker| !clues.describes(column, worker))
        };
        let mut sizes = self.groups(&[column]);
        sizes.sort_unstable();
        let n_alike = sizes.chunk_by(PartialEq::eq).map(<[u64]>::len).max().unwrap_or(0);
        let n_single = sizes.iter().filter(|&&size| size < 2).count();
        let has_own_values = 2 * clues.n_values(column) > sizes.len() && clues.n_values(column) > 4;
        10 * sizes.len() > 11 * self.tally.n_items()
            && 10 * n_single <= sizes.len()
            && (10 * n_alike >= 9 * sizes.len() || has_own_values)
            && (tally.n_workers() == 0 || ITEM.tier(clues.name(column)).is_some() || is_telling())
    }

    /// A vote's item, if these columns were part of its name.
    fn item(&self, vote: &Counted, more: &[usize]) -> (u32, Vec<&'a str>) {
        (vote.item, more.iter().map(|&column| self.rows[vote.row].cell(column)).collect())
    }

    /// How many votes each such item would have.
    fn groups(&self, more: &[usize]) -> Vec<u64> {
        let mut sizes: HashMap<_, u64> = HashMap::default();
        for vote in &self.tally.votes {
            let size = sizes.entry(self.item(vote, more)).or_default();
            *size = size.saturating_add(vote.count.min(u32::MAX.into()));
        }
        sizes.into_values().collect()
    }

    /// How many votes take a place that an earlier row has filled: that of a worker, a tick or a count on an item.
    fn n_repeats(&self, more: &[usize]) -> usize {
        let (layout, mut first_rows) = (&self.plan.layout, HashMap::default());
        let is_counted = matches!(layout, Layout::Long { count: Some(_), .. });
        let has_label = is_counted
            || (self.clues.reader.answers == Answers::Sets
                && matches!(layout, Layout::Long { .. }));
        let is_repeat = |vote: &&Counted| {
            let place = (self.item(vote, more), vote.worker, has_label.then_some(vote.label));
            *first_rows.entry(place).or_insert(vote.row) != vote.row
        };
        match layout.author() {
            Some(Author::Unknown) if !is_counted => 0,
            _ => self.tally.votes.iter().filter(is_repeat).count(),
        }
    }
}

fn check_single(reader: &Reader, label: &str) -> Result<()> {
    match Answer::of(label) {
        Answer::Listed(labels)
            if labels.len() > 1 && reader.answers == Answers::Single && !reader.skip_several =>
        {
            Err(ask("an answer has several labels", [Suggestion::flag("multi_label")]))
        }
        Answer::Nested => Err(cells::not_single(label)),
        _ => Ok(()),
    }
}
