mod account;
mod blend;
mod constants;
mod council;
mod panel;
mod passers_by;
mod population;
mod rules;
mod tallies;
mod work;

use council::Council;
use work::Work;

use super::settings;
use crate::fit::{Completion, Form, Seats};
use crate::fitting::Options;
use crate::fitting::dependence::Copies;
use crate::kernel::{Layout, Shape};
use crate::numeric::{memory, simplex, vector};
use crate::{AnnotationModel, Annotations, Fit, FitBuilder, Matrix, Monitor, Result, Scope, text};

/// The model to use unless you have a reason for another. It needs no truth and no tuning,
/// and its confidence allows for workers who err together.
///
/// 1. Copies of a worker, and a worker's repeats of a label, count once.
/// 2. It fits three models of the workers: confusion matrices, the same held close to the vote,
///    and one skill each. With very many classes, one weight each stands in for them.
/// 3. It measures how errors correlate. If they do not, the first model is the answer. Otherwise it
///    averages all three and the vote, and discounts each item's labels to what they are worth.
/// 4. Workers who give one label or abstain are taken for rules, and weighed as such.
///
/// The fit's [notes](Fit::notes) say what it found, and it warns with
/// [`NeedsChecking`](crate::WarningKind::NeedsChecking) when the answer is far from the labels.
/// Each model stops when the probabilities of the labels' items move by less than `tolerance`
/// (0.0005) on average, net over each worker, or after 500 rounds.
///
/// The confusion matrices count each worker's labels against the final probabilities. The table
/// `worth` gives how many independent labels 1, 2 … 100 labels are worth. `original` gives, for
/// each worker, the position of the one that they count as.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Auto(Options);

settings!(Auto, "auto", [init, max_iterations, tolerance]);

impl AnnotationModel for Auto {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let (limits, start) = (self.0.settings.limits(constants::LIMITS)?, self.0.start(data)?);
        start.require_item_level()?;
        data.require_labels()?;
        monitor.iteration(0)?;
        check_memory(data, 0.0)?;

        // The members see only labels that name a class, and only the items that have some.
        let items: Vec<usize> =
            (0..data.n_items()).filter(|&item| data.is_classified(item)).collect();
        let classified = data.selected(&items).classes_only();
        if data.n_classes() == 1 || items.is_empty() || !classified.has_evidence() {
            return Fit::learned(Self::NAME, &self.0.settings, data, data.all_vote_shares()?)
                .note("used the vote, since there is nothing to compare")
                .predicts_by(Form::Vote, None)
                .build();
        }
        let copies = (!data.is_anonymous()).then(|| Copies::find(&classified)).transpose()?;
        let originals = copies.as_ref().map_or(&[0][..], |copies| &copies.originals);
        let (counted, classified) = (data.merged(originals), classified.merged(originals));

        let seats = passers_by::seats(&classified, originals);
        let seat = |seats: &Seats| classified.reseated(&seats.of_workers, seats.len());
        let seated = seats.as_ref().map_or_else(|| classified.clone(), seat);
        check_memory(data, table_values(data, 3) + table_values(&seated, 11))?;

        let mut work = Work::new(limits, monitor);
        let council = Council::fit(&seated, &classified, &start.selected(data, &items), &mut work)?;
        let form = council.form(&seated).with_externals(data);
        let form = match seats {
            Some(seats) => Form::Seated(seats, form.into()),
            None => form,
        };
        let answer = Answer::new(form, &counted, &items)?;

        let mut notes = account::notes(&council, &classified);
        if seated.n_workers() != classified.n_workers() {
            notes.push("fitted the many workers who gave a single label as one".to_owned());
        }
        if counted.n_labels() < data.n_labels() {
            let dropped = text::count(data.n_labels() - counted.n_labels(), "label");
            notes.push(format!(
                "left out {dropped}, since this model counts repeats and copies once"
            ));
        }
        let warning = account::warning(&council, &counted, &answer.probabilities);
        let worth = |n: u32| council.worth(n.into());
        let column = |values: Vec<f64>| Matrix::with_columns(1, values);
        let scope = if data.is_anonymous() { Scope::Fit } else { Scope::Worker };
        let fit = self
            .record(answer, data, &counted, originals)
            .stopped(work.stop_reason, work.iterations, work.passes)
            .table("worth", Scope::Fit, column((1..=100).map(worth).collect()))
            .table("original", scope, column(originals.iter().map(|&at| at as f64).collect()))
            .warnings(copies.as_ref().and_then(|copies| copies.warning(data)))
            .warnings(warning);
        notes.into_iter().fold(fit, FitBuilder::note).build()
    }
}

impl Auto {
    /// Starts the fit. A copy takes the rows of its original.
    fn record(
        &self,
        Answer { form, prevalence, probabilities }: Answer,
        data: &Annotations,
        counted: &Annotations,
        originals: &[usize],
    ) -> FitBuilder {
        let by_worker = |rows: &[f64]| -> Vec<f64> {
            let len = rows.len() / originals.len();
            originals.iter().flat_map(|&worker| &rows[worker * len..][..len]).copied().collect()
        };
        let confusion = (council::matrix_share(data) > 0.0)
            .then(|| by_worker(&tallies::confusion(counted, &probabilities)));
        let fit = Fit::learned(Self::NAME, &self.0.settings, data, probabilities)
            .prevalence(prevalence)
            .predicts_by(form.with_rows(by_worker), Some(originals.to_vec()));
        confusion.into_iter().fold(fit, FitBuilder::confusion)
    }
}

/// The values in `n` tables of the workers' matrices and in a kernel's, if the data gets matrices.
fn table_values(data: &Annotations, n: usize) -> f64 {
    let shape = Shape::per_worker(data);
    let n_tables =
        if council::matrix_share(data) > 0.0 { n + Layout::n_chunks(data, shape) } else { 0 };
    n_tables as f64 * shape.size()
}

fn check_memory(data: &Annotations, table_values: f64) -> Result<()> {
    memory::check(
        3.0 * data.n_items() as f64 * data.n_classes() as f64 + table_values,
        || format!("the auto model for {}", data.size()),
        || "split the items".to_owned(),
    )
}

/// The blend, extended to every item and label.
struct Answer {
    form: Form,
    prevalence: Vec<f64>,
    probabilities: Vec<f64>,
}

impl Answer {
    /// `classified` are the items that the blend was fitted to.
    fn new(blend: Form, data: &Annotations, classified: &[usize]) -> Result<Self> {
        let k = data.n_classes();
        let mut probabilities = blend.probabilities(data)?;
        let mut prevalence = vec![0.0; k];
        classified
            .iter()
            .for_each(|item| vector::add(&mut prevalence, &probabilities[item * k..][..k]));
        simplex::normalize(&mut prevalence);

        let has_externals = data.n_answers() > k;
        let external_logs =
            if has_externals { tallies::external_logs(data, &probabilities) } else { Vec::new() };
        let completion = Completion { prevalence: prevalence.clone(), external_logs };
        let form = Form::Completed(completion, blend.into());
        if has_externals || classified.len() < data.n_items() {
            probabilities = form.probabilities(data)?;
        }
        Ok(Self { form, prevalence, probabilities })
    }
}
