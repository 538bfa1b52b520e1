//! Turns a [`Start`] into a point.

use rand::RngExt;

use super::{Evaluator, Optimization, Problem, Unrestricted};
use crate::fitting::Start;
use crate::kernel::StateTable;
use crate::numeric::random::Stream;
use crate::numeric::{simplex, vector};
use crate::settings::Prior;
use crate::{Annotations, Parameters, Result};

pub(crate) fn starting_point(
    evaluator: &mut Evaluator<'_>,
    start: &Start,
    optimization: Optimization<'_>,
    stream: &mut Stream,
) -> Result<Vec<f64>> {
    let problem = evaluator.problem;
    let data = problem.data();
    let parameters = match start {
        Start::Random => return Ok(random_point(problem, stream)),
        Start::Identity => Some(near_identity(data)),
        Start::Pooled => Some(pooled_fit(evaluator, optimization, stream)?),
        Start::Parameters(parameters) => Some(parameters.clone()),
        Start::Fit(fit) => fit.parameters_for(data)?,
        Start::Vote | Start::Probabilities(_) | Start::Classes(_) => None,
    };
    Ok(match parameters {
        Some(parameters) => nearest_point(problem, parameters),
        None => {
            evaluator.kernel.tally(
                #[inline(always)]
                |item, posterior| start.posterior(data, item, posterior),
            );
            problem.maximize(evaluator.kernel.counts())
        }
    })
}

fn random_point(problem: &Problem<'_>, stream: &mut Stream) -> Vec<f64> {
    let mut point: Vec<f64> =
        (0..problem.dimension()).map(|_| stream.random_range(-2.0..2.0_f64).exp()).collect();
    problem.normalize(&mut point);
    point
}

fn near_identity(data: &Annotations) -> Parameters {
    let n_classes = data.n_classes();
    let n_answers = data.n_answers();
    let total = 1.0 + 0.05 * n_answers as f64;
    let mut confusion = vec![0.05 / total; n_classes * n_answers];
    for right in confusion.iter_mut().step_by(n_answers + 1) {
        *right = 1.05 / total;
    }
    Parameters::unnamed(data.uniform(), confusion, n_answers)
}

fn pooled_fit(
    evaluator: &mut Evaluator<'_>,
    optimization: Optimization<'_>,
    stream: &mut Stream,
) -> Result<Parameters> {
    let data = evaluator.problem.data();
    let mut options = optimization.options.clone();
    options.settings.prevalence.clone_from(&evaluator.problem.fixed_prevalence);
    options.settings.prior = options.settings.prior.map(Prior::without_names);
    let problem = Problem::new(
        "pooled",
        &Unrestricted::POOLED,
        data,
        &options,
        (1, optimization.n_points()),
    )?;
    let mut point = random_point(&problem, stream);
    point[..data.n_classes()].copy_from_slice(&majority_prevalence(data));
    let mut pooled = Evaluator::new(&problem);
    let run = optimization.run(&mut pooled, point)?;
    evaluator.kernel.n_passes += pooled.kernel.n_passes;
    Ok(problem.parameters(&run.climb.point))
}

/// The share of items that each class wins, with one item added to each so that none is empty.
fn majority_prevalence(data: &Annotations) -> Vec<f64> {
    let mut prevalence = vec![1.0; data.n_classes()];
    let mut shares = vec![0.0; data.n_classes()];
    for item in 0..data.n_items() {
        data.vote_shares(item, &mut shares);
        let winners = simplex::winners(&shares);
        let credit = f64::from(data.votes.copies(item)) / winners.clone().count() as f64;
        for class in winners {
            prevalence[class] += credit;
        }
    }
    simplex::normalize(&mut prevalence);
    prevalence
}

/// The point of the family whose matrices are closest to the given ones.
pub(super) fn nearest_point(problem: &Problem<'_>, mut parameters: Parameters) -> Vec<f64> {
    if problem.shape().n_matrices == 1 {
        let mut total = vec![0.0; parameters.n_classes() * parameters.n_answers];
        for matrix in parameters.confusion() {
            vector::add(&mut total, matrix.as_slice());
        }
        parameters.confusion = total;
    }
    let mut table = StateTable::zeros(problem.shape());
    table.states_mut().copy_from_slice(&parameters.prevalence);
    table.set_matrices(&parameters.confusion);
    let mut point = vec![0.0; problem.dimension()];
    problem.collect(&table, &mut point);
    problem.normalize(&mut point);
    point
}
