//! The crowds that the constants are scored on.

use std::collections::BTreeMap;

use crowdlabel::AnnotationModel;
use crowdlabel::models::Majority;
use crowdlabel::models::tuning::{Constants, Part, Prepared};
use rayon::prelude::*;

use crate::grid::{Cell, Twist};
use crate::labels::Labels;
use crate::public::{Set, Variant};
use crate::score::Score;
use crate::{designs, grid};

/// The search sees this many cells of the grid, with other seeds than the grid's own check.
const N_CELLS: usize = 400;
const FIRST_SEED: u64 = 1000;
/// It sees no more than this many items of a cell, and no cell with more classes.
const CELL_ITEMS: usize = 600;
const CELL_CLASSES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Public(Variant),
    /// The accuracy should be this far above the vote's.
    Design(f64),
    Cell,
    Independent,
}

pub struct Trial {
    pub name: String,
    pub source: Source,
    /// A study, or a cell or design. Each counts once in a mean.
    pub group: String,
    pub kind: String,
    pub vote: Score,
    pub n_truths: usize,
    truth: Vec<Option<usize>>,
    /// `None` where there is nothing to compare, and `auto` is the vote.
    prepared: Option<Prepared>,
}

impl Trial {
    fn new(
        labels: &Labels,
        source: Source,
        group: &str,
        without: Option<Part>,
    ) -> crowdlabel::Result<Self> {
        let data = labels.annotations()?;
        let truth = labels.true_columns(&data);
        let has_overlap =
            labels.items.iter().any(|item| item.votes.iter().any(|vote| vote.0 != item.votes[0].0));
        Ok(Self {
            name: group.to_owned(),
            source,
            group: group.to_owned(),
            kind: "simulated".to_owned(),
            vote: Score::new(Majority::new().fit(&data)?.probabilities().as_slice(), &truth),
            n_truths: truth.iter().flatten().count(),
            truth,
            prepared: (has_overlap && data.classes().len() > 1)
                .then(|| Prepared::new(&data, without)),
        })
    }

    pub fn score(&self, constants: &Constants) -> Score {
        self.prepared.as_ref().map_or(self.vote, |prepared| {
            let probabilities =
                prepared.probabilities(constants).expect("the vote fitted in memory");
            Score::new(&probabilities, &self.truth)
        })
    }
}

/// Every public set in every variant, and the simulations.
pub fn all(sets: &[Set], without: Option<Part>) -> crowdlabel::Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for variant in Variant::ALL {
        for (seed, set) in (0..).zip(sets) {
            for labels in set.draws(variant, seed) {
                let trial = Trial::new(&labels, Source::Public(variant), &set.study, without)?;
                trials.push(Trial { name: set.name.clone(), kind: set.kind.clone(), ..trial });
            }
        }
    }
    for design in designs::designs() {
        let source = Source::Design(design.expected_gain);
        trials.push(Trial::new(&design.labels, source, design.name, without)?);
    }
    for labels in designs::independent_crowds() {
        trials.push(Trial::new(&labels, Source::Independent, "independent", without)?);
    }
    let cells = grid::sample(usize::MAX, 0).into_iter();
    // No constant can help where copies cannot be told from experts, so the search sees only the rest.
    let is_seen = |cell: &Cell| {
        let can_show_copies = cell.n_items > 100 && cell.minority.is_none();
        cell.n_classes <= CELL_CLASSES && (cell.twist != Twist::Copies || can_show_copies)
    };
    for mut cell in cells.filter(is_seen).take(N_CELLS) {
        let name = cell.to_string();
        cell.n_items = cell.n_items.min(CELL_ITEMS);
        for labels in cell.draws(CELL_ITEMS / 2, FIRST_SEED) {
            trials.push(Trial::new(&labels, Source::Cell, &name, without)?);
        }
    }
    Ok(trials)
}

/// Trials with their scores.
pub struct Outcomes<'a>(pub Vec<(&'a Trial, Score)>);

impl<'a> Outcomes<'a> {
    /// Each trial is fitted with the constants that `constants` gives for it.
    pub fn new(trials: &[&'a Trial], constants: impl Fn(&Trial) -> Constants + Sync) -> Self {
        let outcome = |&trial: &&'a Trial| (trial, trial.score(&constants(trial)));
        Self(trials.par_iter().with_max_len(8).map(outcome).collect())
    }

    pub fn only(&self, is_kept: impl Fn(&Trial) -> bool) -> Self {
        Self(self.0.iter().filter(|(trial, _)| is_kept(trial)).copied().collect())
    }

    pub fn of(&self, variant: Variant) -> Self {
        self.only(|trial| trial.source == Source::Public(variant))
    }

    /// The mean of a figure within each group.
    pub fn by_group(&self, figure: impl Fn(&Trial, &Score) -> f64) -> BTreeMap<&'a str, f64> {
        let mut groups: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for (trial, score) in &self.0 {
            groups.entry(&trial.group).or_default().push(figure(trial, score));
        }
        let mean = |figures: Vec<f64>| figures.iter().sum::<f64>() / figures.len() as f64;
        groups.into_iter().map(|(group, figures)| (group, mean(figures))).collect()
    }

    /// The mean over the groups.
    pub fn mean(&self, figure: impl Fn(&Score) -> f64) -> f64 {
        let groups = self.by_group(|_, score| figure(score));
        groups.values().sum::<f64>() / groups.len() as f64
    }

    /// How far each public trial with at least 50 truths is below the vote.
    pub fn shortfalls(&self) -> impl Iterator<Item = (&'a Trial, f64)> {
        let outcomes = self.0.iter().map(|&(it, score)| (it, it.vote.accuracy - score.accuracy));
        outcomes.filter(|(it, _)| matches!(it.source, Source::Public(_)) && it.n_truths >= 50)
    }

    /// For each simulated cell or design, how far it is below the accuracy that it calls for.
    pub fn simulated_shortfalls(&self) -> BTreeMap<&'a str, f64> {
        let simulated = self.only(|trial| matches!(trial.source, Source::Cell | Source::Design(_)));
        simulated.by_group(|trial, score| {
            let expected_gain = if let Source::Design(gain) = trial.source { gain } else { 0.0 };
            trial.vote.accuracy + expected_gain - score.accuracy
        })
    }
}

#[cfg(test)]
mod tests {
    use crowdlabel::models::tuning::CURRENT;

    use super::*;

    #[test]
    #[ignore = "needs the public data"]
    fn the_default_keeps_its_place_on_the_public_data() {
        let directory =
            std::env::var("CROWDLABEL_DATA").expect("CROWDLABEL_DATA names the public data");
        let trials = all(&crate::public::read(directory.as_ref()).unwrap(), None).unwrap();
        let outcomes = Outcomes::new(&Vec::from_iter(&trials), |_| CURRENT);
        crate::report::scoreboard(&[("auto", &outcomes)]);

        for variant in Variant::ALL {
            let gains =
                outcomes.of(variant).by_group(|trial, it| it.accuracy - trial.vote.accuracy);
            let gain = gains.values().sum::<f64>() / gains.len() as f64;
            assert!(
                gain >= if variant == Variant::Panel { 0.0 } else { 0.01 },
                "{variant:?}: {gain}"
            );
        }
        let [published, panel] = [Variant::Published, Variant::Panel].map(|it| outcomes.of(it));
        let wrong_when_sure =
            |some: &Outcomes<'_>| some.mean(|it| it.sure_and_wrong) / some.mean(|it| it.sure);
        let large = published.only(|trial| trial.n_truths >= 200);
        assert!(published.mean(|it| it.log_loss) <= 0.73);
        assert!(large.mean(|it| it.calibration_error) <= 0.12);
        assert!(published.mean(|it| it.sure) >= 0.15 && wrong_when_sure(&published) <= 0.05);
        assert!(panel.mean(|it| it.log_loss) <= 0.92 && wrong_when_sure(&panel) <= 0.1);
        let n_collapses = outcomes.shortfalls().filter(|it| it.1 > 0.1).count();
        assert!(50 * n_collapses <= outcomes.shortfalls().count(), "{n_collapses}");
    }
}
