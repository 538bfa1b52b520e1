use super::prelude::*;
use crate::error::open_share;
use crate::plan::{ErrorBounds, Forecast, Outlook};

const USUAL_SIZES: [usize; 7] = [1, 3, 5, 7, 9, 11, 15];

request! {
    /// Forecast the accuracy that these workers reach with more or fewer labels on each item
    ///
    /// lower and upper are a range that holds for about eight crowds in ten. `checked` narrows it.
    pub struct Plan {
        /// The numbers of labels to forecast for [default: 1,3,5,7,9,11,15]
        labels_per_item: Vec<usize> as "N,M",
        /// Find the fewest labels that reach this accuracy
        target: Option<f64> as "P",
        /// Say what this many more labels would give
        budget: Option<usize> as "N",
        /// The items of the whole project, if the labels are from a pilot on some of them
        total_items: Option<usize> as "N",
    }
    with {
        reading: Reading without [item_data, keep],
        fitting: Fitting,
        output: Output,
    }
}

impl Perform for Plan {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.exclude("target", &["labels_per_item", "budget"])?;
        job.exclude("budget", &["labels_per_item"])?;
        let target = self.target.map(|target| open_share("target", target)).transpose()?;
        let view = self.output.open_text(job)?;
        let fitted = self.fitting.fit_project(&self.reading, None, &[Kind::Classes], job)?;
        let fit = fitted.classes()?;

        let mut forecast = Forecast::monitored(fit, self.fitting.chosen_seed(), job.monitor)?;
        if let Some(total_items) = self.total_items {
            forecast = forecast.for_items(total_items)?;
        }
        let verdict = forecast.verdict()?;
        job.note_all(verdict.doubt());
        let advice =
            if verdict.would_more_help() { "would help" } else { "on every item would add little" };
        job.note(format!("more labels {advice}: {verdict}"));
        let outlooks = match (target, self.budget) {
            (Some(target), _) => reach(&forecast, target, job)?,
            (_, Some(budget)) => vec![forecast.for_budget(budget)?],
            _ if self.labels_per_item.is_empty() => forecast.at(&USUAL_SIZES)?,
            _ => forecast.at(&self.labels_per_item)?,
        };
        if let Some(bounds) = ErrorBounds::of(fit)? {
            let (slowest, fastest) = bounds.exponents();
            job.note(format!(
                "by the Gao-Zhou bounds, each further independent worker lowers ln(error) by \
                 {slowest:.3} to {fastest:.3}"
            ));
            job.warn_of(&bounds.warning());
        }
        view.show(Finding::shown(outlooks, |outlooks| output::outlooks(outlooks).into()), job)
    }
}

/// The outlooks that meet a target, or else the best that there is.
fn reach(forecast: &Forecast<'_>, target: f64, job: &mut Job<'_>) -> Result<Vec<Outlook>> {
    let Some(reach) = forecast.for_target(target)? else {
        let problem = format!(
            "by this forecast, more labels from these workers will not reach {target}; that takes better \
             workers or guidelines"
        );
        job.warn(WarningKind::Other, problem);
        return forecast.at(&[Forecast::MOST_SEARCHED]);
    };
    let likely = reach.expected();
    let sure = reach.assured();
    let safety = match sure {
        Some(sure) => format!("or {} to be safe", sure.labels_per_item()),
        None => "but no number of labels makes it certain".to_owned(),
    };
    let labels = count(likely.labels_per_item() as usize, "label");
    job.note(format!("an accuracy of {target} should take {labels} per item, {safety}"));
    Ok([likely].into_iter().chain(sure.filter(|&sure| sure != likely)).collect())
}
