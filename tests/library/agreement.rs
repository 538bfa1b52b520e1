use approx::assert_abs_diff_eq;
use crowdlabel::agreement::{self, Agreement, Level};
use crowdlabel::io::Reader;
use crowdlabel::*;

use crate::support::*;

fn nominal(data: &Annotations) -> Agreement {
    agreement::measure(data, Level::Nominal, 0).unwrap()
}

#[test]
fn alpha_matches_krippendorffs_worked_example() {
    // "Computing Krippendorff's Alpha-Reliability" (2011), with 4 observers and 12 units.
    let observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."];
    let cells = observers.iter().enumerate().flat_map(|(worker, row)| {
        row.char_indices().map(move |(item, label)| (item, worker, label))
    });
    let data = Annotations::from_triples(
        cells
            .filter(|cell| cell.2 != '.')
            .map(|(i, w, l)| (i.to_string(), w.to_string(), l.to_string())),
    )
    .unwrap();
    for (level, expected) in
        [(Level::Nominal, 0.743), (Level::Ordinal, 0.815), (Level::Interval, 0.849)]
    {
        assert_abs_diff_eq!(
            agreement::measure(&data, level, 0).unwrap().alpha().unwrap(),
            expected,
            epsilon = 5e-4
        );
    }
}

#[test]
fn the_sample_votes_match_hand_arithmetic() {
    let data = Reader::new().read(fixture("exports/expected.csv")).unwrap();
    let found = nominal(&data);
    // Pairs agree in 11 of 18, and the three classes are equally common.
    let expected = [97.0 / 216.0, 11.0 / 18.0, 0.5, (11.0 / 18.0 - 1.0 / 3.0) / (2.0 / 3.0)];
    assert_abs_diff_eq!(
        [found.alpha(), found.pairwise(), found.unanimous(), found.fleiss_kappa()]
            .map(Option::unwrap)[..],
        expected,
        epsilon = 1e-12
    );
    // w1 and w2 agree on 4 of 6, with chance (2 × 2 + 2 × 3 + 2 × 1) / 36.
    assert_abs_diff_eq!(
        agreement::pairs(&data, 1).unwrap()[0].kappa().unwrap(),
        0.5,
        epsilon = 1e-12
    );
    assert!(agreement::pairs(&data, 7).unwrap().is_empty());
    assert_refused(agreement::measure(&data, Level::Ordinal, 0), &["order", "`classes`"]);
    assert_refused(agreement::measure(&data, Level::Interval, 0), &["numbers"]);
}

#[test]
fn alpha_can_be_undefined_or_zero_beside_high_agreement() {
    let undefined = nominal(&case("alpha-undefined"));
    assert_eq!(
        (undefined.alpha(), undefined.fleiss_kappa(), undefined.pairwise()),
        (None, None, Some(1.0))
    );
    assert!(undefined.why_undefined().unwrap().contains("the same"));
    let dissent = nominal(&case("alpha-one-dissent"));
    assert_eq!(dissent.alpha(), Some(0.0));
    assert_abs_diff_eq!(dissent.pairwise().unwrap(), 5.0 / 6.0);
}

#[test]
fn the_bootstrap_interval_covers_the_true_alpha() {
    // Two labels agree with probability 0.68, and would with 0.5 by chance.
    let parameters = Parameters::new([0.5, 0.5], [[[0.8, 0.2], [0.2, 0.8]]]).unwrap();
    let covered = (0..200).map(|seed| {
        let (data, _) = simulated(
            simulate::Simulation::new().parameters(parameters.clone()).items(150).seed(seed),
        );
        let (lower, upper) = nominal(&data).alpha_interval().unwrap();
        f64::from(lower <= 0.36 && 0.36 <= upper)
    });
    assert_abs_diff_eq!(mean(covered), 0.95, epsilon = 0.04);
}

#[test]
#[ignore = "needs the public data"]
fn dog_has_its_reference_alpha() {
    assert_abs_diff_eq!(nominal(&public_set("dog").0).alpha().unwrap(), 0.5194, epsilon = 5e-5);
}
