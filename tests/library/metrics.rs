use approx::assert_abs_diff_eq;
use crowdlabel::*;

use crate::support::*;

fn result() -> Fit {
    let mut builder = AnnotationsBuilder::new(Scheme::new().classes(["0", "1", "2"]).ordinal(true));
    ["a", "b", "c", "unscored"].into_iter().for_each(|item| builder.push_item(item).unwrap());
    let probabilities = [[0.8, 0.2, 0.0], [0.5, 0.5, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    Fit::builder("given", &builder.build().unwrap(), probabilities.concat()).build().unwrap()
}

#[test]
fn scores_match_hand_arithmetic() {
    let scores =
        metrics::evaluate(&result(), &Truth::from_pairs([("a", "0"), ("b", "1"), ("c", "2")]))
            .unwrap();
    let found = [
        scores.accuracy(),
        scores.l1().unwrap(),
        scores.l2().unwrap(),
        scores.macro_f1(),
        scores.log_loss(),
        scores.calibration_error(),
    ];
    let expected = [
        1.5 / 3.0,
        2.5 / 3.0,
        (4.5_f64 / 3.0).sqrt(),
        (2.0 / 3.5 + 1.0 / 1.5 + 0.0) / 3.0,
        -(0.8_f64 * 0.5 * 1e-6).ln() / 3.0,
        (0.2 + 0.0 + 1.0) / 3.0,
    ];
    assert_abs_diff_eq!(found[..], expected, epsilon = 1e-12);
    assert_eq!((scores.count(1, 0), scores.count(0, 1), scores.n_items()), (0.5, 0.0, 3));
}

#[test]
fn truth_that_does_not_match_up_is_reported() {
    let scores =
        metrics::evaluate(&result(), &Truth::from_pairs([("a", "eel"), ("z", "0")])).unwrap();
    assert_eq!((scores.accuracy(), scores.warnings().len()), (0.0, 2));
    assert_refused(
        metrics::evaluate(&result(), &Truth::from_pairs([("z", "0")])),
        &["none of the items", "\"z\""],
    );
}
