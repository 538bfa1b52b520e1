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

pub(super) fn of(position: usize) -> String {
    format!("Worker {}", position + 1)
}

/// The same fit, with the workers numbered in order of first appearance.
pub(super) fn applied(fit: &Fit) -> Fit {
    let mut fit = fit.clone();
    fit.data = fit.data.with_worker_names(of);
    fit.warnings = nameless(&fit.warnings);
    fit
}

pub(super) fn nameless(warnings: &[Warning]) -> Vec<Warning> {
    // The flags say all that the warning of copies does.
    let others = warnings.iter().filter(|warning| warning.kind() != WarningKind::Copies).cloned();
    let (mut shown, hidden): (Vec<_>, Vec<_>) =
        others.partition(|warning| NAMELESS.contains(&warning.kind()));
    if !hidden.is_empty() {
        shown.push(Warning::new(
            WarningKind::Other,
            "some warnings about the input are not shown, since they may name workers",
        ));
    }
    shown
}
