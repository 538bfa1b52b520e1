//! Recognises what crowdlabel wrote, which often lies beside the labels.

use foldhash::HashSet;

/// For each output, some names of columns or keys that labels do not have together.
const SIGNATURES: [&str; 27] = [
    "n_items kendall_tau",
    "item labels n_labels",
    "item score rank n_comparisons",
    "worker n_labels reliability bias",
    "worker n_labels precision recall",
    "item label tied n_labels",
    "item label confidence n_labels votes",
    "item n_labels gain",
    "worker n_labels spammer_score",
    "worker_a worker_b cohen_kappa",
    "parameter mean r_hat",
    "observed expected",
    "labels_per_item accuracy",
    "measure estimate lower upper",
    "n_checked n_unchecked",
    "n_items level alpha",
    "n_items accuracy macro_f1",
    "model held_out converged",
    "models agreement",
    "model n_labels prevalence",
    "item result n_labels answers",
    "worker n_labels word_error_rate",
    "n_items f1 precision recall",
    "n_items word_error_rate",
    "n_items pairwise_f1",
    "n_items pairwise_word_error_rate",
    "worker_a worker_b n_items f1",
];

pub fn is_named<'a>(names: impl IntoIterator<Item = &'a str>) -> bool {
    let names: HashSet<&str> = names.into_iter().map(str::trim).collect();
    names.contains("lp__")
        || SIGNATURES.iter().any(|signature| signature.split(' ').all(|name| names.contains(name)))
}

/// The outputs that are no table: a saved fit, the report, and aligned text.
pub fn begins(text: &[u8]) -> bool {
    let starts: [&[u8]; 5] = [
        b"{\"format\":\"crowdlabel-",
        b"<!doctype html",
        b"n_items  ",
        b"The result is right on",
        b"# stan_version",
    ];
    let first_line =
        String::from_utf8_lossy(text.split(|&byte| byte == b'\n').next().unwrap_or_default());
    starts.iter().any(|start| text.starts_with(start)) || is_named(first_line.split("  "))
}
