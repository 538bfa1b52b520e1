//! Splits and joins comparisons.

use super::{Comparison, Comparisons, Preference};
use crate::Result;
use crate::data::dropping::Remaining;
use crate::data::split::{deal, in_order_of_names, positions_of};

impl Comparisons {
    /// The comparisons that `keep` accepts. A thing or a worker that is left with none goes too, and so does that
    /// thing's gold.
    #[must_use]
    pub fn filter(&self, mut keep: impl FnMut(&Preference<'_>) -> bool) -> Self {
        self.with_only(&positions_of(self.iter().map(|preference| keep(&preference))))
    }

    /// The same data [without](Self::filter) these workers' comparisons. A name that is no worker's draws a warning.
    #[must_use]
    pub fn without_workers(&self, workers: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let find = |name: &str| Some(self.workers.find(name)? as usize);
        let remaining = Remaining::without(workers, self.workers().len(), find);
        let stays = self.rows.iter().map(|row| remaining.position(row.worker).is_some());
        let mut data = self.with_only(&positions_of(stays));
        data.warnings.extend(remaining.warning);
        data
    }

    /// Splits the comparisons at random. The second part has this `share` of them, and the first has the rest. A
    /// [cluster](crate::ComparisonDetails::cluster) stays together and counts as one, and so does a row with a count.
    ///
    /// # Errors
    /// If the share is not between 0 and 1, or there are fewer than two to choose from.
    pub fn split(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        let n_clusters = self.cluster_names.strings().len();
        let unit = |row: usize| {
            self.clusters.get(row).copied().flatten().map_or(n_clusters + row, |it| it as usize)
        };
        let mut units = in_order_of_names(self.cluster_names.strings().iter());
        units.extend((0..self.rows.len()).map(unit).filter(|&unit| unit >= n_clusters));
        let part = |units: Vec<usize>| {
            self.with_only(&positions_of(
                (0..self.rows.len()).map(|row| units.binary_search(&unit(row)).is_ok()),
            ))
        };
        Ok(deal(units, share, seed)?.map(part).into())
    }

    /// These comparisons followed by a batch of new ones, with the gold and the item data of both. Things and workers are
    /// matched by name.
    ///
    /// # Errors
    /// If only one of the two has controls.
    pub fn extended(&self, batch: &Self) -> Result<Self> {
        let mut data = Self { warnings: batch.warnings.clone(), ..self.clone() };
        data.close_batch(0);
        for (row, Preference { worker, left, right, winner, .. }) in batch.iter().enumerate() {
            data.push_with(worker, left, right, winner, batch.details(row))?;
        }
        let repeated = data.close_batch(self.rows.len());
        data.warnings.extend(repeated);
        let known = foldhash::HashSet::from_iter(data.gold.clone());
        let gold = Vec::from_iter(batch.gold_in(&data).filter(|pair| !known.contains(pair)));
        data.gold.extend(gold);
        data.item_data = self.item_data.merged(&batch.item_data)?;
        Ok(data)
    }

    fn with_only(&self, rows: &[usize]) -> Self {
        let mut data = Self {
            batches: self.batches.clone(),
            item_data: self.item_data.clone(),
            warnings: self.warnings.clone(),
            ..Self::default()
        };
        for &index in rows {
            let row = self.rows[index];
            let worker = data.workers.intern(self.workers.strings().get(row.worker as usize));
            let things = row
                .things
                .map(|thing| data.things.intern(self.things.strings().get(thing as usize)));
            data.push_row(Comparison { worker, things, ..row }, self.details(index));
        }
        data.gold = self.gold_in(&data).collect();
        data
    }

    /// Our gold in the terms of `other`, as far as that has the things.
    fn gold_in(&self, other: &Self) -> impl Iterator<Item = [u32; 2]> {
        self.gold.iter().filter_map(|pair| {
            let [better, worse] =
                pair.map(|thing| other.things.find(self.things.strings().get(thing as usize)));
            Some([better?, worse?])
        })
    }
}
