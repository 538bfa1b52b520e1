//! Annotations from labels that are already numbered.

use std::fmt::Display;

use super::builder::repeats_notice;
use super::vocabulary::MAX_LABELS;
use super::votes::{MAX_VOTES, Votes};
use super::{Annotations, Catalog, Names, Repeats, grouping};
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
        super::builder::check_lengths([items.len(), workers.len(), labels.len()])?;
        let sizes = [
            ("items", n_items, MAX_VOTES),
            ("workers", n_workers, MAX_VOTES),
            ("classes", n_classes, MAX_LABELS),
        ];
        for (things, n, most) in sizes {
            if !(1..=most).contains(&n) {
                return Err(Error::input(format!("there must be 1 to {most} {things}, not {n}")));
            }
        }
        Votes::check_room(labels.len() as u64, 0)?;
        memory::check(
            n_items as f64 + n_workers as f64,
            || format!("holding {n_items} items and {n_workers} workers"),
            || "number them without gaps".to_owned(),
        )?;

        let items = positions("item", items, n_items)?;
        let workers = positions("worker", workers, n_workers)?;
        let labels = positions("label", labels, n_classes)?;
        let mut votes = if items.is_sorted() {
            let mut lengths = vec![0; n_items];
            items.iter().for_each(|&item| lengths[item as usize] += 1);
            Votes::from_lengths(lengths, workers, labels)
        } else {
            grouping::by_item(n_items, [items, workers, labels])
        };
        let n_repeats = votes.settle_repeats(n_workers, Repeats::All);

        let catalog = Catalog {
            workers: Names::numbered(n_workers),
            classes: Names::numbered(n_classes),
            labels: Names::numbered(n_classes),
            is_declared: true,
            ordinal: false,
            repeats: Repeats::All,
            merge_spellings: false,
            anonymous: false,
            items_are_rows: false,
            n_repeats,
            origin: Default::default(),
        };
        let warnings = repeats_notice(n_repeats, Repeats::All).into_iter().collect();
        Ok(Self::from_parts(Names::numbered(n_items), catalog, votes, warnings))
    }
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
