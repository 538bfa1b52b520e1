//! Two classes, and workers who err together.

mod curves;
mod surface;

pub(crate) use curves::Curves;
pub(crate) use surface::Surface;

use super::settings;
use crate::fit::{Form, Matrices};
use crate::fitting::Options;
use crate::{AnnotationModel, Annotations, Fit, Matrix, Monitor, Result, Scope, relabel};

/// The latent class model with random effects of Qu, Tan and Kutner (1996), for two classes.
///
/// Each item has a standard normal effect t that all workers feel. In class c, worker j gives the
/// second label with probability Φ(a<sub>jc</sub> + b<sub>c</sub> t). It is fitted by L-BFGS from the
/// [`DawidSkene`](super::DawidSkene) fit, with three starts for the slopes b. Those have a standard
/// normal prior, whatever the `prior` on the rest, which narrows if the workers outnumber the items.
/// External labels are left out.
///
/// The confusion matrices are averages over the items. The table `correlation` has b² / (1 + b²) for
/// each class: how far two workers' impressions of an item go together. For intervals, give a
/// [`Sampler`](crate::sample::Sampler) the model [`RandomEffects`](crate::sample::Model::RandomEffects).
///
/// ```
/// use crowdlabel::{AnnotationModel, models::RandomEffects, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(2).crowd()?.annotations()?;
/// let fit = RandomEffects::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RandomEffects(Options);

settings!(
    RandomEffects,
    "random-effects",
    [lbfgs, init, prior, prevalence, max_iterations, tolerance]
);

impl AnnotationModel for RandomEffects {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        if data.n_classes() == 1 {
            data.require_workers("the random-effects model")?;
            let fit = Fit::learned(Self::NAME, &self.0.settings, data, data.all_vote_shares()?);
            return fit
                .prevalence(data.uniform())
                .class_confusion(vec![1.0; data.n_workers()])
                .build();
        }
        let surface = Surface::new(data, &self.0)?;
        let best = surface.summit(monitor)?;
        let (climb, log_likelihood) = best.result;
        let curves = surface.curves(&climb.point);
        let (averages, table) = (curves.averages(), curves.to_table());
        let doubt = relabel::assignment(&averages, surface.workloads())?.warning();
        // The model was fitted without external labels, so they say nothing.
        let silence = vec![1.0; data.n_answers() - data.n_classes()];
        let matrices = table.to_matrices();
        let rows = matrices.chunks_exact(data.n_classes());
        let confusion = Vec::from_iter(rows.flat_map(|row| row.iter().chain(&silence)).copied());
        let form = Form::Matrices(Matrices {
            n_subtypes: table.shape.n_subtypes,
            prevalence: table.states().to_vec(),
            confusion: confusion.into(),
        });
        Fit::learned(Self::NAME, &self.0.settings, data, best.probabilities)
            .prevalence(averages.prevalence)
            .class_confusion(averages.confusion)
            .predicts_by(form, None)
            .log_likelihood(log_likelihood)
            .objective(best.objective)
            .stopped(climb.stop_reason, climb.iterations, best.n_passes)
            .starts(best.n_starts, best.n_agreeing)
            .table("correlation", Scope::Fit, Matrix::from([curves.correlations()]))
            .warnings(surface.identification_warning())
            .warnings(doubt.filter(|_| data.can_doubt_order()).into_iter().chain(best.warning))
            .build()
    }
}
