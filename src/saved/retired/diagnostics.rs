//! Formats 1 and 2 kept a fit's diagnostics among its tables.

use crate::fit::{Dependence, Diagnostics, Dispute};
use crate::{ClassId, Fit, Matrix};

/// The tables that a model's documentation listed stay in the fit.
pub(crate) fn take_diagnostics(fit: &mut Fit) -> Diagnostics {
    let mut diagnostics = Diagnostics { dependence: dependence(fit), ..Diagnostics::default() };
    if fit.data.n_checked() > 0 {
        diagnostics.held_out = take(fit, "held_out").map(Matrix::into_vec).unwrap_or_default();
        let swayed = take(fit, "swayed").and_then(|table| table.as_slice().first().copied());
        diagnostics.swayed_share = swayed.unwrap_or(0.0);
    }
    if fit.data.n_classifiers() > 0
        && let Some(table) = take(fit, "disputed")
    {
        let dispute = |(item, row): (usize, &[f64])| match *row {
            [strength, class] if strength > 0.0 => {
                Some(Dispute { item, class: ClassId(class as u32), strength })
            }
            _ => None,
        };
        diagnostics.disputes = table.rows().enumerate().filter_map(dispute).collect();
    }
    diagnostics
}

fn take(fit: &mut Fit, name: &str) -> Option<Matrix<'static>> {
    let position = fit.tables.iter().position(|table| table.name == name)?;
    Some(fit.tables.remove(position).values)
}

/// The table `worth` followed another curve. The redundancy is that which agrees with it at the
/// data's own number of labels an item.
fn dependence(fit: &Fit) -> Option<Dependence> {
    let worths = fit.table("worth").filter(|_| fit.model() == "auto")?.as_slice();
    let per_item = fit.data.n_labels() as f64 / fit.data.n_items().max(1) as f64;
    let n_labels = per_item.round().min(worths.len() as f64).max(2.0);
    let worth = worths.get(n_labels as usize - 1)?;
    Some(Dependence {
        redundancy: ((n_labels / worth - 1.0) / (n_labels - 1.0)).clamp(0.0, 1.0),
        copies: Dependence::groups(fit.predictor.originals.as_deref().unwrap_or_default()),
    })
}
