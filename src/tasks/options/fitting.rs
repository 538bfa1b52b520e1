//! Which model to fit, and how.

use super::{Priors, Reading};
use crate::lbfgs::Lbfgs;
use crate::models::{self, Init, Optimizer, Options, Penalty};
use crate::multilabel::SetFit;
use crate::relabel::Method;
use crate::tasks::answers::Kind;
use crate::tasks::job::Job;
use crate::tasks::request::{Given, Value, request};
use crate::tasks::{Answers, Fitted, Input};
use crate::{Annotations, Error, Fit, ItemData, Remedy, Result, quality, text};

const DEFAULT_MODEL: &str = "auto";

request! {
    /// A model and its settings. One that the model cannot honour is an error.
    pub struct Fitting {
        /// The model [default: auto]
        model: Option<String> as "NAME" in models::names(),
        /// How to climb to the optimum
        optimizer: Option<Optimizer> as "NAME",
        /// Settings of L-BFGS, as in history=5,gradient_tolerance=1e-6. The others are max_iterations, max_step,
        /// parameter_tolerance, objective_tolerance and relative_tolerance
        lbfgs: Option<Lbfgs> as "NAME=X,…",
        /// How to repair label switching [default: assignment]
        relabel: Option<String> as "METHOD" in Method::choices().into_iter().chain(["none"]),
        /// For minimax: how strongly scores are pulled to zero, or "cv" to cross-validate it. Two numbers, as in
        /// 2:50, are the precisions of the workers' scores and of the items'
        penalty: Option<Penalty> as "GAMMA",
        /// For belief-propagation: 1 accuracy for each worker, or 2 (the default)
        coins: Option<usize> as "N",
        /// For ebcc: the subtypes of each class [default: 10]
        subtypes: Option<usize> as "N",
        /// Also fit from this many random starts, and keep the best
        restarts: Option<usize> as "N",
        /// Search harder: look this many times for a higher peak near the best so far
        hops: Option<usize> as "N",
        /// Seeds whatever is random [default: 0]
        seed: Option<u64> as "N",
        /// Give up, with a warning, after this many iterations
        max_iterations: Option<usize> as "N",
        /// Stop once an iteration changes the fit by less than this
        tolerance: Option<f64> as "X",
    }
    with {
        priors: Priors,
    }
}

impl Fitting {
    pub(in crate::tasks) fn chosen_seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }

    /// The fit that a task describes: a saved one, or that of the labels.
    ///
    /// A saved one that is given more gold or checked items, or fewer workers, is fitted again as an update would.
    pub(in crate::tasks) fn fit_project(
        &self,
        reading: &Reading,
        kind: Option<Kind>,
        served: &[Kind],
        job: &mut Job<'_>,
    ) -> Result<Fitted> {
        let saved = reading.saved_fit(job)?;
        let kind = reading.kind(kind, saved.as_ref(), served, job)?;
        match saved {
            Some(saved) if !reading.changes_answers() => reading.describe_items(saved, job),
            _ => {
                self.check(kind, saved.as_ref(), job)?;
                let earlier = saved.as_ref().map(Fitted::answers);
                let answers = reading.read(kind, reading.reader(), earlier, job)?;
                self.fit(&answers, saved.as_ref(), job)
            }
        }
    }

    /// The same, with all that is known of each item among its columns, unless `keep` chooses some.
    pub(in crate::tasks) fn fit_for_reviewer(
        &self,
        reading: &Reading,
        served: &[Kind],
        job: &mut Job<'_>,
    ) -> Result<Fitted> {
        job.shows_items = true;
        let mut fitted = self.fit_project(reading, None, served, job)?;
        let answers = fitted.answers();
        let about = answers.item_data();
        let filled = Vec::from_iter(
            about.columns().filter(|column| about.cells(column).any(|cell| !cell.is_empty())),
        );
        if job.given(&["keep"]).is_empty() && !filled.is_empty() {
            fitted.add_item_data(&ItemData::new().keep(filled))?;
        }
        Ok(fitted)
    }

    /// The same for answers of any kind. Comparisons are recognised, or else `are_comparisons` says so.
    pub(in crate::tasks) fn fit_any_kind(
        &self,
        reading: &Reading,
        are_comparisons: bool,
        job: &mut Job<'_>,
    ) -> Result<Fitted> {
        let served = Kind::and_marks(&[Kind::Classes, Kind::Sets, Kind::Comparisons]);
        let mut fit_as = |kind| self.fit_project(reading, kind, &served, job);
        match fit_as(are_comparisons.then_some(Kind::Comparisons)) {
            Err(error)
                if suggests_comparisons(&error)
                    && reading.files.iter().all(Input::can_be_reread) =>
            {
                fit_as(Some(Kind::Comparisons))
            }
            fitted => fitted,
        }
    }

    /// Checks what can be checked before the labels are read.
    pub(in crate::tasks) fn check(
        &self,
        kind: Kind,
        earlier: Option<&Fitted>,
        job: &Job<'_>,
    ) -> Result<()> {
        if kind != Kind::Classes {
            let mut settings = job.given_in("Fitting", &["seed"]);
            settings.retain(|&name| name != "model" || self.chosen_model() != DEFAULT_MODEL);
            return job.refuse(&settings, &format!("{}, which have one model", kind.noun()));
        }
        let model = match earlier {
            Some(Fitted::Classes(earlier)) => earlier.model(),
            _ => self.chosen_model(),
        };
        // Any start will do here, since the real one may need the data.
        let init = self.priors.init.as_ref().map(|_| Init::vote());
        models::by_name(model, self.to_options(init)).map(drop)
    }

    pub(in crate::tasks) fn fit(
        &self,
        answers: &Answers,
        earlier: Option<&Fitted>,
        job: &mut Job<'_>,
    ) -> Result<Fitted> {
        let fitted: Fitted = match (answers, earlier) {
            (Answers::Classes(data), Some(Fitted::Classes(earlier))) => {
                models::refit(earlier, data, self.to_options(None), job.monitor)?.into()
            }
            (Answers::Classes(data), _) => self.fit_classes(data, job)?.into(),
            (Answers::Sets(data), _) => SetFit::monitored(data, job.monitor)?.into(),
            (Answers::Marks(data), _) => data.fit(job.monitor)?,
            (Answers::Comparisons(data), _) => {
                Fitted::ranker_after(earlier).rank_monitored(data, job.monitor)?.into()
            }
        };
        fitted.announce(job);
        if let (Fitted::Classes(fit), Some(Fitted::Classes(earlier))) = (&fitted, earlier) {
            job.warn_of(&quality::drift_since(earlier.data(), fit)?);
        }
        Ok(fitted)
    }

    pub(in crate::tasks) fn fit_questions(
        &self,
        reading: &Reading,
        job: &mut Job<'_>,
    ) -> Result<Vec<(String, Fit)>> {
        self.check(Kind::Classes, None, job)?;
        let mut fits = Vec::new();
        for (name, data) in reading.read_questions(job)? {
            let question = format!("question {}", text::quote(&name));
            job.note(format!("{question} has {}", data.size()));
            let fitted = self.fit(&data, None, job).map_err(|error| error.within(&question))?;
            fits.push((name, std::sync::Arc::unwrap_or_clone(fitted.into_classes()?)));
        }
        Ok(fits)
    }

    /// For tasks in which only a new fit could be random.
    pub(in crate::tasks) fn check_seed(&self, fit: Option<&Fit>, job: &mut Job<'_>) {
        let may_draw = !job.given(&["init", "penalty", "restarts", "hops"]).is_empty();
        let is_saved = !job.given(&["fit"]).is_empty();
        if !may_draw && (is_saved || fit.is_none_or(|fit| fit.n_starts() == 1)) {
            job.unused(&["seed"], "where nothing is random");
        }
    }

    fn chosen_model(&self) -> &str {
        self.model.as_deref().unwrap_or(DEFAULT_MODEL)
    }

    fn fit_classes(&self, data: &Annotations, job: &Job<'_>) -> Result<Fit> {
        let options = self.to_options(self.priors.to_init(data, job)?);
        models::by_name(self.chosen_model(), options)?.fit_monitored(data, job.monitor)
    }

    fn to_options(&self, init: Option<Init>) -> Options {
        // The one choice that is no method is "none".
        let relabel = self.relabel.as_deref().map(|name| Method::parse(name).ok());
        Options::new()
            .with(self.optimizer, Options::optimizer)
            .with(self.lbfgs.clone(), Options::lbfgs)
            .with(init, Options::init)
            .with(self.priors.to_prior(), Options::prior)
            .with_list(self.priors.prevalence.clone(), Options::prevalence)
            .with(relabel, Options::relabel)
            .with(self.penalty, Options::penalty)
            .with(self.coins, Options::coins)
            .with(self.subtypes, Options::subtypes)
            .with(self.restarts, Options::restarts)
            .with(self.hops, Options::hops)
            .with(self.seed, Options::seed)
            .with(self.max_iterations, Options::max_iterations)
            .with(self.tolerance, Options::tolerance)
    }
}

fn suggests_comparisons(error: &Error) -> bool {
    let suggestions = error.remedy().map_or(&[][..], Remedy::suggestions);
    suggestions.iter().any(|it| it.changes().eq([("comparisons", "true")]))
}
