//! Keeps the workers' names off a page for outsiders.

use crate::{Fit, Warning, WarningKind};

/// These are made of numbers and the names of classes. Any other may quote a worker, or a file or
/// column that is named after one.
const NAMELESS: [WarningKind; 8] = [
    WarningKind::RepeatedLabels,
    WarningKind::Unidentifiable,
    WarningKind::NotConverged,
    WarningKind::DoubtfulRelabelling,
    WarningKind::RestartsDisagree,
    WarningKind::Collapsed,
    WarningKind::NeedsChecking,
    WarningKind::BiasedSample,
];

/// The same fit, with the workers numbered in order of first appearance.
pub(super) fn applied(fit: &Fit) -> Fit {
    let mut fit = fit.clone();
    fit.data = fit.data.with_worker_names(|worker| format!("Worker {}", worker + 1));
    fit.warnings.retain(|warning| warning.kind() != WarningKind::Copies);
    let n_warnings = fit.warnings.len();
    fit.warnings.retain(|warning| NAMELESS.contains(&warning.kind()));
    if fit.warnings.len() < n_warnings {
        let notice = "notices about the input are not shown, since they may name workers";
        fit.warnings.push(Warning::new(WarningKind::Other, notice));
    }
    fit
}
