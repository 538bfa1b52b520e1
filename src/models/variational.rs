use statrs::function::gamma::ln_gamma;

use super::settings;
use crate::error::at_least_one;
use crate::fitting::Options;
use crate::fitting::fixed_point::{self, FixedPoint};
use crate::fitting::restarts::{self, Attempt};
use crate::kernel::{self, Kernel, Layout, Shape, StateTable};
use crate::numeric::elementary::{self, digamma};
use crate::numeric::{parallel, random, simplex, vector, vectorized};
use crate::settings::Limits;
use crate::{AnnotationModel, Annotations, Error, Fit, Monitor, Result};

/// Independent Bayesian classifier combination (Kim and Ghahramani 2012), in the variational
/// form of Simpson and colleagues (2013).
///
/// It is Dawid-Skene with the matrices integrated out, under Dirichlet rows of 4 on the
/// diagonal and 1 elsewhere. It stops when no parameter moves by `tolerance` (10⁻⁴), or after
/// 1,000 rounds. The matrices that it reports are posterior means.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Ibcc, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Ibcc::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Ibcc(Options);

settings!(Ibcc, "ibcc", [init, max_iterations, tolerance]);

/// Enhanced BCC (Li, Rubinstein and Cohn 2019): [`Ibcc`] with hidden subtypes of each class,
/// so that workers can err together.
///
/// Starts are random, and the best of three is kept; the authors use 39 `restarts`. The
/// objective is the evidence lower bound, up to a constant. The matrices that it reports are
/// averaged over subtypes.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Ebcc, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Ebcc::new().subtypes(3).fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Ebcc(Options);

settings!(Ebcc, "ebcc", [subtypes, init, restarts, seed, max_iterations, tolerance]);

const LIMITS: Limits = Limits { max_iterations: 1000, tolerance: 1e-4 };
const RIGHT: f64 = 4.0;
const WRONG: f64 = 1.0;
/// The prior weight of all a class's subtypes. Being below 1, it lets unneeded ones die out.
const SUBTYPE_WEIGHT: f64 = 0.1;
const MAX_SUBTYPES: usize = 1000;

impl AnnotationModel for Ibcc {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let priors = Priors { classes: vec![1.0; data.n_classes()], n_subtypes: 1 };
        priors.fit(Self::NAME, data, &self.0, 1, monitor)
    }
}

impl AnnotationModel for Ebcc {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let n_subtypes = at_least_one("subtypes", self.0.settings.subtypes.unwrap_or(10))?;
        if n_subtypes > MAX_SUBTYPES {
            return Err(Error::setting(format!("`subtypes` may be at most {MAX_SUBTYPES}")));
        }
        if !data.has_evidence() {
            // With nothing to compare, subtypes would explain any label away.
            return Priors { classes: vec![1.0; data.n_classes()], n_subtypes: 1 }.fit(
                Self::NAME,
                data,
                &self.0,
                1,
                monitor,
            );
        }
        // The vote's totals, kept above zero for a class that nobody chose.
        let mut classes = vec![1e-3; data.n_classes()];
        data.all_vote_shares()?
            .chunks_exact(data.n_classes())
            .for_each(|shares| vector::add(&mut classes, shares));
        Priors { classes, n_subtypes }.fit(
            Self::NAME,
            data,
            &self.0,
            self.0.settings.n_starts(2)?,
            monitor,
        )
    }
}

struct Priors {
    classes: Vec<f64>,
    n_subtypes: usize,
}

struct Variational {
    table: StateTable,
    counts: StateTable,
    end: FixedPoint,
}

impl Priors {
    fn fit(
        &self,
        model: &str,
        data: &Annotations,
        options: &Options,
        n_starts: usize,
        monitor: Monitor<'_>,
    ) -> Result<Fit> {
        let (limits, start) = (options.settings.limits(LIMITS)?, options.start(data)?);
        start.require_item_level()?;
        data.require_workers(&format!("the {model} model"))?;
        let shape = Shape { n_subtypes: self.n_subtypes, ..Shape::per_worker(data) };
        kernel::check_memory(
            model,
            data,
            shape,
            n_starts.min(parallel::width()),
            5.0 * shape.size(),
        )?;
        let (layout, added) = (Layout::new(data, shape), added_counts(shape));

        let attempt = |index: usize| {
            let (mut kernel, stream) = (Kernel::new(&layout), options.settings.stream(index));
            kernel.tally(|item, states| {
                // Each item has its own stretch of the stream, whichever thread takes it.
                let mut stream = stream.clone();
                stream.set_word_pos((item as u128) << 32);
                let mut classes = vec![0.0; shape.n_classes];
                start.posterior(data, item, &mut classes);
                for (subtypes, &share) in states.chunks_exact_mut(self.n_subtypes).zip(&classes) {
                    subtypes.fill(1.0);
                    if self.n_subtypes > 1 && share > 0.0 {
                        random::dirichlet(subtypes, &mut stream);
                    }
                    vector::scale(subtypes, share);
                }
            });
            let mut totals = StateTable::zeros(Shape { n_answers: 1, ..shape });
            let end = fixed_point::iterate(&mut kernel, limits, monitor, |counts, table| {
                self.update(counts, &added, &mut totals, table)
            })?;
            let run =
                Variational { table: kernel.table.clone(), counts: kernel.counts().clone(), end };
            Ok(Attempt {
                objective: self.lower_bound(&run, &added),
                n_passes: kernel.n_passes,
                result: run,
            })
        };
        let posteriors = |run: &Variational| kernel::posteriors(data, &mut run.table.clone());
        let best = restarts::best_of(n_starts, shape.n_classes, attempt, posteriors)?;

        let Variational { counts, end, .. } = best.result;
        let mut prevalence = self.class_counts(&counts);
        simplex::normalize(&mut prevalence);
        let mut merged = StateTable::zeros(Shape::per_worker(data));
        merged.fill_with(|worker, class, label| {
            let subtypes =
                &counts.row(shape.row(worker, label))[class * self.n_subtypes..][..self.n_subtypes];
            subtypes.iter().sum::<f64>() + if class == label { RIGHT } else { WRONG }
        });
        let mut confusion = merged.to_matrices();
        simplex::normalize_rows(&mut confusion, shape.n_answers);
        Fit::learned(model, &options.settings, data, best.probabilities)
            .prevalence(prevalence)
            .confusion(confusion)
            .objective(best.objective)
            .stopped(end.stop_reason, end.iterations, best.n_passes)
            .starts(best.n_starts, best.n_agreeing)
            .warnings(best.warning)
            .build()
    }

    fn class_counts(&self, counts: &StateTable) -> Vec<f64> {
        let classes = counts.states().chunks_exact(self.n_subtypes).zip(&self.classes);
        classes.map(|(subtypes, prior)| prior + subtypes.iter().sum::<f64>()).collect()
    }

    /// Sets each probability to the exponential of its expected logarithm.
    fn update(
        &self,
        counts: &StateTable,
        added: &[f64],
        totals: &mut StateTable,
        table: &mut StateTable,
    ) {
        let stride = counts.shape.stride();
        vectorized!(for ((block, counts), totals) in
            table.blocks_mut().zip(counts.blocks()).zip(totals.blocks_mut())
        {
            block.copy_from_slice(counts);
            vector::add(block, added);
            totals.fill(0.0);
            block.chunks_exact(stride).for_each(
                #[inline(always)]
                |row| vector::add(totals, row),
            );
        });
        // Long runs vectorise where one worker's rows would be too short.
        vectorized!(for values in [&mut table.values, &mut totals.values] {
            for value in values.iter_mut() {
                *value = elementary::exp(digamma(*value + f64::MIN_POSITIVE));
            }
        });
        let n_states = counts.shape.n_states();
        vectorized!(for (block, totals) in table.blocks_mut().zip(totals.blocks()) {
            for row in block.chunks_exact_mut(stride) {
                vector::zip_with(row, totals, |weight, total| weight / total);
                row[n_states..].fill(0.0);
            }
        });

        let (classes, each) = (self.class_counts(counts), SUBTYPE_WEIGHT / self.n_subtypes as f64);
        let all = digamma(classes.iter().sum());
        let states = table.states_mut().chunks_exact_mut(self.n_subtypes);
        for ((states, counts), &class) in
            states.zip(counts.states().chunks_exact(self.n_subtypes)).zip(&classes)
        {
            let log_class =
                digamma(class) - all - digamma(SUBTYPE_WEIGHT + counts.iter().sum::<f64>());
            vector::zip_with(states, counts, |_, count| (log_class + digamma(each + count)).exp());
        }
    }

    /// ln B of every Dirichlet posterior, plus the entropy of the items' states.
    fn lower_bound(&self, Variational { table, counts, end }: &Variational, added: &[f64]) -> f64 {
        let shape = counts.shape;
        let mut bound = ln_beta(self.class_counts(counts).into_iter());
        for subtypes in counts.states().chunks_exact(self.n_subtypes) {
            bound += ln_beta(
                subtypes.iter().map(|count| count + SUBTYPE_WEIGHT / self.n_subtypes as f64),
            );
        }
        for block in counts.blocks() {
            for state in 0..shape.n_states() {
                bound += ln_beta(
                    (0..shape.n_answers)
                        .map(|label| shape.cell(state, label))
                        .map(|cell| block[cell] + added[cell]),
                );
            }
        }
        bound + end.log_evidence
            - vector::sum_pairs(&counts.values, &table.values, |n, p| n * elementary::ln(p))
    }
}

/// The prior of one worker, laid out as a block of a table.
fn added_counts(shape: Shape) -> Vec<f64> {
    let mut added = vec![WRONG; shape.n_answers * shape.stride()];
    (0..shape.n_states())
        .for_each(|state| added[shape.cell(state, state / shape.n_subtypes)] = RIGHT);
    added
}

fn ln_beta(concentrations: impl Iterator<Item = f64> + Clone) -> f64 {
    concentrations.clone().map(ln_gamma).sum::<f64>() - ln_gamma(concentrations.sum())
}
