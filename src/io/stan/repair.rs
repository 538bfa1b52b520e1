//! A file of draws with its classes in order, and what that did for its chains.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::file::{Line, StanFile, no_draw};
use super::settings::Stan;
use crate::numeric::{convergence, parallel};
use crate::relabel::Permutation;
use crate::{Result, Warning, WarningKind, text};

/// CmdStan writes this after any warm-up draws that it saves.
const END_OF_WARMUP: &str = "# Adaptation terminated";

/// A file of draws with its classes in order.
#[derive(Clone, Debug)]
pub struct StanRepair {
    text: String,
    permutations: Vec<(Permutation, usize)>,
    warnings: Vec<Warning>,
    chains: BTreeMap<String, Chain>,
}

/// Each draw of the prevalence and the workers' parameters, before and after its repair.
type Chain = Vec<[Vec<f64>; 2]>;

impl StanRepair {
    pub(super) fn new(stan: &Stan, file: &StanFile<'_>) -> Result<Self> {
        let (mut text, mut chains) = (String::new(), BTreeMap::<String, Chain>::new());
        let (mut uses, mut doubts) = (BTreeMap::<Vec<usize>, usize>::new(), Vec::new());
        let (columns, mut n_stuck) = (file.program.columns(), 0);
        for line in file.lines() {
            let (mut row, parameters) = match line? {
                Line::Draw(row, parameters) => (row, *parameters),
                Line::Other(line) => {
                    if line.starts_with(END_OF_WARMUP) {
                        chains.clear();
                    }
                    text += line;
                    continue;
                }
            };
            let (mut permutation, doubt) = stan.choose(&parameters)?;
            if !file.program.can_switch() && !permutation.is_identity() {
                (permutation, n_stuck) =
                    (Permutation::identity(file.program.n_classes), n_stuck + 1);
            }
            let before = row.numbers(&columns)?;
            file.permute(&mut row, &permutation);
            let chain = file.variables.chain.map(|column| row.fields[column].to_string());
            chains
                .entry(chain.unwrap_or_default())
                .or_default()
                .push([before, row.numbers(&columns)?]);
            text += &row.fields.join(",");
            text += row.ending;
            doubts.extend(doubt);
            *uses.entry(permutation.0).or_default() += 1;
        }
        let mut permutations: Vec<_> =
            uses.into_iter().map(|(to, n)| (Permutation(to), n)).collect();
        permutations.sort_by_key(|&(_, n_draws)| Reverse(n_draws));
        if permutations.is_empty() {
            return Err(no_draw());
        }

        let rows = text::grouped_count(doubts.len(), "row");
        let doubt = doubts.into_iter().next().map(|doubt| doubt.within(format_args!("in {rows}")));
        let has_moved = permutations.iter().any(|(permutation, _)| !permutation.is_identity());
        let stale = (has_moved && !file.suspects.is_empty()).then(|| stale(&file.suspects));
        let warnings =
            [doubt, (n_stuck > 0).then(|| stuck(n_stuck)), stale].into_iter().flatten().collect();
        Ok(Self { text, permutations, warnings, chains })
    }

    /// The repaired file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each permutation that was applied and its number of draws, commonest first.
    pub fn permutations(&self) -> &[(Permutation, usize)] {
        &self.permutations
    }

    /// Doubtful choices, and variables that may now be stale.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The largest split R-hat of the prevalence and the workers' parameters over the chains in these
    /// files, before and after their repair. Chains are cut to the length of the shortest.
    ///
    /// It is `None` if one has fewer than 8 draws, or if they differ in their number of parameters.
    pub fn r_hat<'a>(repairs: impl IntoIterator<Item = &'a Self>) -> Option<(f64, f64)> {
        let chains: Vec<&Chain> =
            repairs.into_iter().flat_map(|repair| repair.chains.values()).collect();
        let len = chains
            .iter()
            .map(|chain| chain.len())
            .min()
            .filter(|&len| len >= convergence::MIN_DRAWS)?;
        let n_parameters = chains[0][0][0].len();
        let largest = |side: usize| {
            let r_hats = parallel::map(n_parameters, |parameter| {
                let draws =
                    chains.iter().flat_map(|chain| &chain[..len]).map(|draw| draw[side][parameter]);
                convergence::diagnose(&draws.collect::<Vec<_>>(), chains.len()).0
            });
            r_hats.into_iter().fold(0.0, f64::max)
        };
        chains
            .iter()
            .all(|chain| chain[0][0].len() == n_parameters)
            .then(|| (largest(0), largest(1)))
    }
}

fn stale(suspects: &[String]) -> Warning {
    let problem = format!("left as they were, and so perhaps stale: {}", suspects.join(", "));
    Warning::new(WarningKind::UnusedInput, problem).with_remedy(
        "give `also` those whose last index is the class, and `recode` those that hold classes",
    )
}

fn stuck(n_rows: usize) -> Warning {
    let problem = format!(
        "in {} the classes look switched, which no permutation mends in a class-conditional model of \
         more than two",
        text::grouped_count(n_rows, "row")
    );
    Warning::new(WarningKind::DoubtfulRelabelling, problem)
        .with_remedy("fit it again, from high accuracies")
}
