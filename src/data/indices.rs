//! Annotations from labels that are already numbered.

use std::fmt::Display;

use super::builder::repeats_notice;
use super::statements::Statements;
use super::vocabulary::MAX_LABELS;
use super::votes::{MAX_VOTES, Votes};
use super::{Annotations, AnnotationsBuilder, Catalog, ItemId, Names, Scheme, WorkerId, grouping};
use crate::numeric::memory;
use crate::{Error, Result};

impl Annotations {
    /// From three columns of positions, counting from 0, among this many items, workers and
    /// classes.
    ///
    /// Results keep those positions, so row `i` of a fit's probabilities is item `i`, with or
    /// without labels. Everything is named by its position, but only when a name is asked for.
    ///
    /// ```
    /// use crowdlabel::{AnnotationModel, Annotations, models::Majority};
    ///
    /// let data = Annotations::from_indices([3, 2, 2], &[2, 0, 2], &[0, 0, 1], &[1, 0, 1])?;
    /// let fit = Majority::new().fit(&data)?;
    /// assert_eq!(fit.probabilities().as_slice(), [1.0, 0.0, 0.5, 0.5, 0.0, 1.0]);
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the columns differ in length, a position is out of range, or a size is zero or too large.
    pub fn from_indices(
        [n_items, n_workers, n_classes]: [usize; 3],
        items: &[impl Copy + Display + TryInto<u32>],
        workers: &[impl Copy + Display + TryInto<u32>],
        labels: &[impl Copy + Display + TryInto<u32>],
    ) -> Result<Self> {
        check_size("classes", n_classes, MAX_LABELS)?;
        let scheme = Scheme::new().classes((0..n_classes).map(|class| class.to_string()));
        Self::from_indices_with(scheme, [n_items, n_workers], items, workers, labels)
    }

    /// As [`from_indices`](Self::from_indices), under a scheme that declares the classes. A label is a position among
    /// those classes and then the scheme's external labels.
    ///
    /// ```
    /// use crowdlabel::{Annotations, Scheme};
    ///
    /// let scheme = Scheme::new().classes(["low", "high"]).ordinal(true).external(["not sure"]);
    /// let data = Annotations::from_indices_with(scheme, [1, 2], &[0, 0], &[0, 1], &[1, 2])?;
    /// assert_eq!(Vec::from_iter(data.iter()), [("0", Some("0"), "high"), ("0", Some("1"), "not sure")]);
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also if the scheme declares no classes, or contradicts itself.
    pub fn from_indices_with(
        scheme: Scheme,
        [n_items, n_workers]: [usize; 2],
        items: &[impl Copy + Display + TryInto<u32>],
        workers: &[impl Copy + Display + TryInto<u32>],
        labels: &[impl Copy + Display + TryInto<u32>],
    ) -> Result<Self> {
        super::builder::check_lengths([items.len(), workers.len(), labels.len()])?;
        check_size("items", n_items, MAX_VOTES)?;
        check_size("workers", n_workers, MAX_VOTES)?;
        if scheme.classes.is_none() {
            return Err(Error::setting(
                "labels that are positions need a scheme that declares its `classes`",
            ));
        }
        Votes::check_room(labels.len() as u64, 0)?;
        memory::check(
            n_items as f64 + n_workers as f64,
            || format!("holding {n_items} items and {n_workers} workers"),
            || "number them without gaps".to_owned(),
        )?;
        let terms = AnnotationsBuilder::new(scheme).build()?;
        let columns = [
            positions("item", items, n_items)?,
            positions("worker", workers, n_workers)?,
            positions("label", labels, terms.n_answers())?,
        ];
        Ok(terms.with_columns(
            Names::numbered(n_items),
            Names::numbered(n_workers),
            columns,
            Statements::NONE,
        ))
    }

    /// Labels under our scheme, from columns of items, workers and labels that are all in range.
    pub(crate) fn with_columns(
        &self,
        item_names: Names<ItemId>,
        worker_names: Names<WorkerId>,
        [items, workers, labels]: [Vec<u32>; 3],
        mut statements: Statements,
    ) -> Self {
        let n_items = item_names.len();
        let mut votes = if items.is_sorted() {
            let mut lengths = vec![0; n_items];
            items.iter().for_each(|&item| lengths[item as usize] += 1);
            Votes::from_lengths(lengths, workers, labels)
        } else {
            if !statements.is_empty() {
                let rows = (0..items.len() as u32).collect();
                let order =
                    grouping::by_item(n_items, [items.clone(), rows, labels.clone()]).workers;
                statements = statements.reordered(&order);
            }
            grouping::by_item(n_items, [items, workers, labels])
        };
        votes.statements = statements;
        let policy = self.catalog.repeats;
        let n_repeats = votes.settle_repeats(worker_names.len(), policy);
        let catalog = Catalog { workers: worker_names, n_repeats, ..self.catalog.copy() };
        Self::from_parts(
            item_names,
            catalog,
            votes,
            Vec::from_iter(repeats_notice(n_repeats, policy)),
        )
    }
}

fn check_size(things: &str, n: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&n) {
        return Ok(());
    }
    Err(Error::input(format!("there must be 1 to {most} {things}, not {n}")))
}

fn positions(
    thing: &str,
    column: &[impl Copy + Display + TryInto<u32>],
    n: usize,
) -> Result<Vec<u32>> {
    let positions: Vec<u32> =
        column.iter().map(|&value| value.try_into().unwrap_or(u32::MAX)).collect();
    match positions.iter().position(|&position| position as usize >= n) {
        None => Ok(positions),
        Some(index) => Err(Error::input(format!(
            "index {index}: there is no {thing} {}, since there are {n}, counting from 0",
            column[index]
        ))),
    }
}
