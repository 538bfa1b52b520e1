//! Carries out the plan of a table of comparisons.

use super::outcome;
use super::plan::Plan;
use crate::Suggestion;
use crate::io::answers::Account;
use crate::io::settings::{Format, Missing, Reader};
use crate::io::table::{Files, InputTable, Row, Source, Suitability};
use crate::io::terms::{columns, own_output};
use crate::remedy::remedy;
use crate::{Comparisons, Error, Monitor, Result, Warning, WarningKind, Winner};

impl Reader {
    /// Reads comparisons, and accounts for their rows. They follow any `earlier` ones.
    ///
    /// The winner may be a thing's name, its side (`left`, `a`, `model_a`, `1`), a verdict such as `A>B`, or a
    /// tie; [`label`](Self::label) names its column. Other codes need [`left_wins`](Self::left_wins), and a number
    /// for each side [`left_score`](Self::left_score).
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all), or if a thing is compared with itself, or a winner is neither.
    pub fn read_comparisons<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        earlier: Option<&Comparisons>,
        monitor: Monitor<'a>,
    ) -> Result<(Comparisons, Account)> {
        let mut data = Comparisons { warnings: Vec::new(), ..earlier.cloned().unwrap_or_default() };
        let mut account = Account::default();
        // All of the earlier data counts as a batch too, and may well be one of those.
        data.close_batch(0);
        let judge = |table: &InputTable<'_>, _: &str| {
            if Plan::new(self, table).is_ok() { Suitability::Whole } else { Suitability::None }
        };
        let warnings =
            Files::new(sources, monitor)?.for_each(self, &judge, &mut |content, file| {
                if content.is_own_output() {
                    return Ok(());
                }
                let mut table = content.into_table(self)?;
                if !own_output::is_named(table.header.iter().map(String::as_str)) {
                    let n_before = data.rows.len();
                    let reader = self.in_memory(table.is_in_memory());
                    let remarks = reader.take_comparisons(
                        &mut table,
                        file.author,
                        &mut data,
                        &mut account,
                    )?;
                    let remarks = remarks.into_iter().chain(data.close_batch(n_before));
                    data.warnings.extend(remarks.map(|it| it.within(file.name.display())));
                }
                Ok(())
            })?;
        data.warnings.extend(warnings);
        if self.cluster.is_none() && !data.clusters.is_empty() && account.n_rows_used > 0 {
            let problem = "the earlier comparisons have clusters, and the new ones are taken to be independent";
            let warning = Warning::new(WarningKind::UnusedInput, problem);
            data.warnings.push(warning.with_remedy("give `cluster` again"));
        }
        match data.is_empty() {
            true => Err(Error::input(format!("there are no comparisons: {account}"))),
            false => Ok((data, account)),
        }
    }

    /// Adds what is known of the order: comparisons, or `item` and `score`.
    ///
    /// # Errors
    /// As [`read_comparisons`](Self::read_comparisons) and [`Comparisons::push_gold`].
    pub fn read_gold_order<'a>(
        &self,
        source: impl Into<Source<'a>>,
        data: &mut Comparisons,
    ) -> Result<()> {
        let n_earlier = data.gold.len();
        self.with_table(source.into(), |table, file| {
            let mut known = Comparisons::new();
            match Plan::new(self, table) {
                Ok(_) => {
                    _ = self.take_comparisons(table, None, &mut known, &mut Account::default())?
                }
                Err(_) => self.take_levels(table, &mut known)?,
            }
            known.rows.iter().try_for_each(|row| {
                match (
                    row.things.map(|thing| known.things.strings().get(thing as usize)),
                    row.winner,
                ) {
                    ([better, worse], Winner::Left) | ([worse, better], Winner::Right) => {
                        data.push_gold(better, worse).map_err(|error| error.in_file(file))
                    }
                    (_, Winner::Tie) => Ok(()),
                }
            })
        })?;
        // Gold that an update gives again is no more certain than it was.
        let added = data.gold.split_off(n_earlier);
        let earlier = foldhash::HashSet::from_iter(data.gold.clone());
        data.gold.extend(added.into_iter().filter(|pair| !earlier.contains(pair)));
        Ok(())
    }

    /// Each thing with a score beats one of the next level, and loses to one of the last.
    fn take_levels(&self, table: &mut InputTable<'_>, known: &mut Comparisons) -> Result<()> {
        let mut scores = self.scores_in(table)?;
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        let levels = Vec::from_iter(scores.chunk_by(|a, b| a.0 == b.0));
        let mut pairs = levels.windows(2).flat_map(|pair| {
            pair[0]
                .iter()
                .cycle()
                .zip(pair[1].iter().cycle())
                .take(pair[0].len().max(pair[1].len()))
        });
        pairs.try_for_each(|(better, worse)| known.push("gold", &better.1, &worse.1, Winner::Left))
    }

    /// Returns what to say of the table.
    fn take_comparisons(
        &self,
        table: &mut InputTable<'_>,
        author: Option<&str>,
        data: &mut Comparisons,
        account: &mut Account,
    ) -> Result<Vec<Warning>> {
        let plan = Plan::new(self, table).map_err(|error| table.blame_header(error))?;
        let missing = Missing::new(self, &self.scheme);
        let remarks =
            plan.shared_prompts(table).into_iter().chain(plan.outcome.guess(self)).collect();
        let cancelled = columns::named(&table.header, "was_cancelled");
        account.formats.push(Format::Long);
        if let Some(column) = plan.count {
            account.counted_by = Some(table.header[column].clone());
        }
        let take = |row: &Row, skipped: Option<&'static str>| {
            account.n_rows += 1;
            let things = plan.sides.map(|column| row.cell(column));
            let is_with_itself = things[0] == things[1] && !things[0].is_empty();
            let skipped = skipped
                .or(cancelled.filter(|&column| row.cell(column) == "true").map(|_| "cancelled"))
                .or((self.skip_self && is_with_itself).then_some("of a thing with itself"));
            let results = match skipped {
                Some(_) => None,
                None => plan.outcome.of(row, &missing)?,
            };
            let Some(results) = results else {
                *account.skipped.entry(skipped.unwrap_or("without a winner")).or_default() += 1;
                return Ok(());
            };
            let worker = plan
                .worker
                .map_or(Ok(author.unwrap_or("all")), |column| row.name(column, "worker"))?;
            let details = plan.details(row, &missing)?;
            account.n_rows_used += 1;
            let mut results = outcome::WINNERS.into_iter().zip(results).filter(|&(_, n)| n > 0.0);
            results
                .try_for_each(|(winner, n)| {
                    let details = details.count(n * details.count.unwrap_or(1.0));
                    data.push_with(worker, things[0], things[1], winner, details)
                })
                .map_err(|error| match is_with_itself {
                    true => error.with_remedy(remedy!(
                        "use {skip} to leave such rows out",
                        skip = Suggestion::flag("skip_self")
                    )),
                    false => error,
                })
                .map_err(|error| error.at(row.place(plan.sides[1])))
        };
        table.visit(usize::MAX, take).map(|_| remarks)
    }
}
