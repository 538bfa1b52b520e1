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

fn pair(cells: &[(u8, u8, usize)]) -> Annotations {
    let items = cells.iter().flat_map(|&(a, b, n)| vec![[("a", a), ("b", b)]; n]).enumerate();
    let votes = items.flat_map(|(item, both)| {
        both.map(|(worker, label)| (item.to_string(), worker, label.to_string()))
    });
    Annotations::from_triples(votes).unwrap()
}

#[test]
fn weighted_kappa_and_ac1_match_hand_arithmetic() {
    // a gives 1, 2 and 5 to 5, 3 and 2 items, and b to 3, 4 and 3.
    let data = pair(&[(1, 1, 3), (1, 2, 1), (1, 5, 1), (2, 2, 2), (2, 5, 1), (5, 2, 1), (5, 5, 1)]);
    let found = |level| agreement::measure(&data, level, 0).unwrap();
    // They agree on 6, and chance pairs 1 with 2 in 29%, 2 with 5 in 17%, and 1 with 5 in 21%.
    let by_rank = 1.0 - (1.0 + 2.0 + 4.0) / 10.0 / (0.29 + 0.17 + 4.0 * 0.21);
    let by_value = 1.0 - (1.0 + 2.0 * 9.0 + 16.0) / 10.0 / (0.29 + 9.0 * 0.17 + 16.0 * 0.21);
    let chance = (0.4 * 0.6 + 0.35 * 0.65 + 0.25 * 0.75) / 2.0;
    assert_abs_diff_eq!(
        [
            found(Level::Ordinal).weighted_kappa(),
            found(Level::Interval).weighted_kappa(),
            nominal(&data).gwet_ac1()
        ]
        .map(Option::unwrap)[..],
        [by_rank, by_value, (0.6 - chance) / (1.0 - chance)],
        epsilon = 1e-12
    );
    assert_eq!(nominal(&data).weighted_kappa(), None);
}

#[test]
fn repeats_are_not_compared_with_each_other() {
    let (data, _) = simulated(simulate::Simulation::new().items(60).workers(5).labels_per_item(3));
    let mut rows = triples(&data);
    rows.extend(rows.clone().into_iter().enumerate().flat_map(|(at, row)| vec![row; at % 4]));
    rows.extend(vec![("alone".to_owned(), "w1".to_owned(), "0".to_owned()); 3]);
    let [once, often] = [data, Annotations::from_triples(rows).unwrap()].map(|data| {
        let found = agreement::measure(&data, Level::Ordinal, 0).unwrap();
        [found.alpha(), found.pairwise(), found.fleiss_kappa(), found.weighted_kappa()]
            .map(Option::unwrap)
    });
    assert_abs_diff_eq!(once[..], often, epsilon = 1e-12);

    // a says x or y, and b says x: half of their pairs agree.
    let split = Annotations::from_triples([("1", "a", "x"), ("1", "a", "y"), ("1", "b", "x")]);
    assert_eq!(nominal(&split.unwrap()).pairwise(), Some(0.5));
}

#[test]
fn intervals_hold_in_small_samples_and_are_no_wider_than_they_need_be() {
    for (n_items, share, right) in [(30, 0.1, 0.9), (30, 0.1, 0.95), (100, 0.5, 0.8)] {
        let workers = [[[right, 1.0 - right], [1.0 - right, right]]; 2];
        let parameters = Parameters::new([1.0 - share, share], workers).unwrap();
        let (agree, rate) =
            (1.0 - 2.0 * right * (1.0 - right), share * right + (1.0 - share) * (1.0 - right));
        let split = 2.0 * rate * (1.0 - rate);
        let (kappa, ac1) = (1.0 - (1.0 - agree) / split, (agree - split) / (1.0 - split));
        let mut covered = [const { Vec::new() }; 6];
        for seed in 0..600 {
            let simulation =
                simulate::Simulation::new().parameters(parameters.clone()).labels_per_item(2);
            let (data, _) = simulated(simulation.items(n_items).seed(seed));
            let found = agreement::measure(&data, Level::Ordinal, seed).unwrap();
            let claims = [
                (found.alpha_interval(), kappa),
                (found.fleiss_kappa_interval(), kappa),
                (found.weighted_kappa_interval(), kappa),
                (agreement::pairs(&data, 1).unwrap()[0].kappa_interval(), kappa),
                (found.gwet_ac1_interval(), ac1),
                (found.pairwise_interval(), agree),
            ];
            for (covered, (interval, truth)) in covered.iter_mut().zip(claims) {
                covered.extend(
                    interval.map(|(lower, upper)| f64::from((lower..=upper).contains(&truth))),
                );
            }
        }
        let covered = covered.map(mean);
        println!("{n_items} items, {right} right: {covered:.3?}");
        assert!(covered.iter().all(|&share| share >= 0.91 && (n_items < 100 || share <= 0.98)));
    }
}

#[test]
#[ignore = "needs the public data"]
fn dog_has_its_reference_alpha() {
    assert_abs_diff_eq!(nominal(&public_set("dog").0).alpha().unwrap(), 0.5194, epsilon = 5e-5);
}
