//! Patterns that stay counts, which only tasks can ask for.

use approx::assert_abs_diff_eq;

use crate::agreement::{self, Level};
use crate::io::Reader;
use crate::{Annotations, Fit, sample};

fn patterns(factor: u64, is_folded: bool) -> Annotations {
    let rows =
        [("n,n,n", 410), ("n,n,y", 52), ("n,y,n", 38), ("y,n,", 21), ("y,y,n", 1), ("y,y,y", 160)];
    let rows = rows.map(|(labels, n)| format!("{labels},{}\n", n * factor)).concat();
    let table = format!("ann,bo,cy,n\n{rows}");
    Reader::new().fold_patterns(is_folded).read_from("patterns.csv", table.as_bytes()).unwrap()
}

fn votes(data: &Annotations) -> Vec<(&str, Vec<impl PartialEq + std::fmt::Debug>)> {
    data.items().ids().map(|item| (&data.items()[item], data.labels_on(item).collect())).collect()
}

#[test]
fn folded_patterns_give_what_their_copies_would() {
    let both = [true, false].map(|is_folded| patterns(1, is_folded));
    assert_eq!(both.each_ref().map(|data| data.items().len()), [6, 682]);
    let [folded, whole] = both.each_ref().map(|data| {
        let measured = agreement::measure(data, Level::Nominal, 0).unwrap();
        (measured.with_cohen(data, 600, 0), agreement::pairs(data, 662).unwrap())
    });
    assert_eq!((folded.0, folded.1.len(), folded.1[0].n_items()), (whole.0, 1, 682));
    assert_eq!(folded.1[0].kappa(), whole.1[0].kappa());

    for model in ["pooled", "dawid-skene", "random-effects"] {
        let sampler = sample::Sampler::new().model(model.parse().unwrap()).warmup(50).draws(50);
        let [folded, whole] = both.each_ref().map(|data| sampler.sample(data).unwrap());
        assert_eq!((folded.notes(), folded.warnings()), (whole.notes(), whole.warnings()));
        let [folded, whole] = [folded, whole].map(|posterior| posterior.to_fit().unwrap());
        assert_eq!(votes(folded.data()), votes(whole.data()));
        let [folded, whole] = [&folded, &whole].map(Fit::probabilities);
        assert_abs_diff_eq!(folded.as_slice(), whole.as_slice(), epsilon = 1e-6);
    }
}

#[test]
fn a_billion_labels_in_six_patterns_are_measured_and_sampled() {
    let data = patterns(500_000, true);
    assert_eq!(data.n_labels(), (3 * 682 - 21) * 500_000);
    // ann and bo agree on 410 + 52 + 1 + 160 items in 682.
    let pair = &agreement::pairs(&data, 2).unwrap()[0];
    assert_eq!((pair.n_items(), pair.agreement()), (682 * 500_000, 623.0 / 682.0));
    let posterior = sample::Sampler::new().sample(&data).unwrap();
    let (lower, upper) = posterior.prevalence()[0].interval();
    assert!(upper - lower < 0.001);
}
