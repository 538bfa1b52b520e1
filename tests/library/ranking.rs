use crowdlabel::io::{Reader, Source};
use crowdlabel::quality::FlagKind;
use crowdlabel::ranking::{Ranker, Ranking, kendall_tau};
use crowdlabel::{Comparisons, Monitor, WarningKind, Winner};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// Thing `n` is named by its number. Sound workers follow Bradley-Terry with the log odds in `scores`.
#[derive(Clone, Copy)]
struct Tournament {
    n_things: usize,
    n_comparisons: usize,
    /// Of the 30 workers. Even ones answer at random, and odd ones always choose the first.
    n_bad: usize,
    /// The share of the comparisons that the last three workers make.
    busy_share: f64,
    /// The log odds for each unit of length. The worse a thing is, the longer it tends to be.
    taste: f64,
}

const USUAL: Tournament =
    Tournament { n_things: 20, n_comparisons: 1500, n_bad: 0, busy_share: 0.0, taste: 0.0 };

fn plain() -> Ranker {
    Ranker::new().workers(false).prior(false)
}

impl Tournament {
    fn play(self, seed: u64, is_controlled: bool) -> (Comparisons, Vec<f64>) {
        let (mut rng, mut data) = (ChaCha8Rng::seed_from_u64(seed), Comparisons::new());
        let scores: Vec<f64> = (0..self.n_things).map(|_| rng.random_range(-1.5..1.5)).collect();
        for _ in 0..self.n_comparisons {
            let first = if rng.random_bool(self.busy_share) { 27 } else { 0 };
            let worker = rng.random_range(first..30);
            let left = rng.random_range(0..self.n_things);
            let right = (left + rng.random_range(1..self.n_things)) % self.n_things;
            let lead = scores[left] - scores[right];
            let length = rng.random_range(-2.0..2.0) - lead;
            let chance = match worker < self.n_bad {
                true => [0.5, 1.0][worker % 2],
                false => (1.0 + (-lead - self.taste * length).exp()).recip(),
            };
            let winner = if rng.random_bool(chance) { Winner::Left } else { Winner::Right };
            let [worker, left, right] = [worker, left, right].map(|n| n.to_string());
            match is_controlled {
                true => data.push_controlled(&worker, &left, &right, winner, length).unwrap(),
                false => data.push(&worker, &left, &right, winner).unwrap(),
            }
        }
        let centre = mean(scores.iter().copied());
        (data, scores.iter().map(|score| score - centre).collect())
    }
}

fn true_score(name: &str, scores: &[f64]) -> f64 {
    scores[name.parse::<usize>().unwrap()]
}

fn squared_error(ranking: &Ranking, scores: &[f64]) -> f64 {
    mean(
        ranking
            .places()
            .iter()
            .map(|place| (place.score() - true_score(place.name(), scores)).powi(2)),
    )
}

fn tau(ranking: &Ranking, truth: &[(String, f64)]) -> f64 {
    kendall_tau(ranking.scores(), truth.to_vec()).unwrap().0
}

fn numbered(scores: &[f64]) -> Vec<(String, f64)> {
    scores.iter().enumerate().map(|(n, &score)| (n.to_string(), score)).collect()
}

#[test]
fn kendalls_tau_is_that_of_all_the_pairs() {
    let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
    for n in [10, 33, 200] {
        let [x, y] = [4, 7].map(|n_values| {
            Vec::from_iter((0..n).map(|_| f64::from(rng.random_range(0..n_values))))
        });
        let sign = |values: &[f64], i: usize, j: usize| {
            f64::from(values[i] > values[j]) - f64::from(values[i] < values[j])
        };
        let product = |a: &[f64], b: &[f64]| {
            (0..n * n).map(|at| sign(a, at / n, at % n) * sign(b, at / n, at % n)).sum::<f64>()
        };
        let expected = product(&x, &y) / (product(&x, &x) * product(&y, &y)).sqrt();
        assert!((kendall_tau(numbered(&x), numbered(&y)).unwrap().0 - expected).abs() < 1e-12);
    }
    assert_refused(kendall_tau([("a", 1.0), ("a", 2.0)], [("a", 1.0)]), &["two different scores"]);
    assert_refused(kendall_tau([("a", f64::NAN)], [("a", 1.0)]), &["\"a\" is NaN"]);
}

fn played(games: &[(&str, &str, Winner, usize)]) -> Comparisons {
    let mut data = Comparisons::new();
    for &(left, right, winner, n) in games {
        (0..n).for_each(|_| data.push("ann", left, right, winner).unwrap());
    }
    data
}

#[test]
fn two_things_differ_by_their_log_odds() {
    let (wins, losses) = (("a", "b", Winner::Left, 6), ("a", "b", Winner::Right, 2));
    let ranking = plain().rank(&played(&[wins, losses])).unwrap();
    let (best, error) = (&ranking.places()[0], (1.0 / 6.0 + 1.0 / 2.0_f64).sqrt() / 2.0);
    assert!((best.score() - 3.0_f64.ln() / 2.0).abs() < 1e-7);
    assert!((best.interval().1 - best.score() - 1.96 * error).abs() < 1e-3);

    // With a margin t, the log odds of a win are d − t, and of a loss −d − t.
    let tied = plain().rank(&played(&[wins, losses, ("b", "a", Winner::Tie, 2)])).unwrap();
    let difference = ((6.0 / 4.0_f64).ln() - (2.0 / 8.0_f64).ln()) / 2.0;
    assert!((tied.places()[0].score() - difference / 2.0).abs() < 1e-7);
}

#[test]
fn plain_scores_are_those_of_zermelos_iteration() {
    let wins = [[0, 7, 3, 1], [2, 0, 5, 0], [4, 1, 0, 9], [1, 2, 3, 0]];
    let names = ["0", "1", "2", "3"];
    let games =
        (0..16).map(|at| (names[at / 4], names[at % 4], Winner::Left, wins[at / 4][at % 4]));
    let mut strengths = [1.0_f64; 4];
    for a in (0..4).cycle().take(8000) {
        let rates =
            (0..4).map(|b| (wins[a][b] + wins[b][a]) as f64 / (strengths[a] + strengths[b]));
        strengths[a] = wins[a].iter().sum::<usize>() as f64 / rates.sum::<f64>();
    }
    let expected = strengths.map(|strength| strength.ln() - mean(strengths.map(f64::ln)));
    let ranking = plain().rank(&played(&Vec::from_iter(games))).unwrap();
    assert!(squared_error(&ranking, &expected).sqrt() < 1e-7);
}

#[test]
fn intervals_cover_also_where_a_few_workers_do_most() {
    for (ranker, busy_share) in [(Ranker::new(), 0.0), (Ranker::new(), 0.9), (plain(), 0.0)] {
        let coverage = mean((0..100).flat_map(|seed| {
            let (data, scores) = Tournament { busy_share, ..USUAL }.play(seed, false);
            let covers = |place: &crowdlabel::ranking::Place| {
                let (lower, upper) = place.interval();
                f64::from((lower..=upper).contains(&true_score(place.name(), &scores)))
            };
            Vec::from_iter(ranker.rank(&data).unwrap().places().iter().map(covers))
        }));
        println!("{ranker:?}, {busy_share}: {coverage}");
        assert!((0.92..=0.98).contains(&coverage), "{ranker:?}, {busy_share}: {coverage}");
    }
}

#[test]
fn careless_workers_are_named_and_do_less_harm() {
    let (mut gains, mut flags) = (Vec::new(), [Vec::new(), Vec::new()]);
    for seed in 0..20 {
        let (data, scores) =
            Tournament { n_things: 60, n_comparisons: 3000, n_bad: 9, ..USUAL }.play(seed, false);
        let [ours, plain] = [Ranker::new(), plain()].map(|ranker| ranker.rank(&data).unwrap());
        assert!(squared_error(&ours, &scores) < squared_error(&plain, &scores));
        gains.push(tau(&ours, &numbered(&scores)) - tau(&plain, &numbered(&scores)));
        for (name, judge) in ours.judges() {
            let (worker, kind) =
                (name.parse::<usize>().unwrap(), judge.flags().first().map(|flag| flag.kind()));
            flags[usize::from(worker < 9)].push(f64::from(kind.is_some()));
            assert_eq!(kind == Some(FlagKind::Constant), worker < 9 && worker % 2 == 1);
        }
    }
    let ([wrongly, rightly], gain) = (flags.map(mean), mean(gains));
    println!("τ gains {gain}; {rightly} of the bad are named, and {wrongly} of the sound");
    assert!(gain > 0.0 && rightly > 0.9 && wrongly < 0.02, "{gain}, {rightly}, {wrongly}");
}

#[test]
fn a_taste_for_length_is_taken_out() {
    let tournament = Tournament { n_comparisons: 6000, taste: 0.8, ..USUAL };
    let [(swayed, _), (controlled, scores)] = [false, true].map(|it| tournament.play(1, it));
    let [swayed, controlled] = [swayed, controlled].map(|data| Ranker::new().rank(&data).unwrap());
    assert!(squared_error(&swayed, &scores) > 0.3 && squared_error(&controlled, &scores) < 0.02);
    assert!((controlled.control_effect().unwrap() - 0.8).abs() < 0.08);
}

#[test]
fn a_thing_that_never_loses_is_finite_and_groups_are_kept_apart() {
    let data = played(&[("a", "b", Winner::Left, 40), ("x", "y", Winner::Tie, 3)]);
    let ranking = Ranker::new().rank(&data).unwrap();
    let places = ranking.places().iter().map(|place| (place.group(), place.rank()));
    assert_eq!(Vec::from_iter(places), [(1, 1), (1, 2), (2, 1), (2, 1)]);
    assert!(ranking.places().iter().all(|place| place.interval().1.is_finite()));
    assert_eq!(ranking.warnings()[0].kind(), WarningKind::Unidentifiable);
    assert_refused(plain().rank(&data), &["\"b\"", "infinite"]);
}

#[test]
fn things_that_are_spelled_alike_draw_a_warning() {
    let data = played(&[("ash", "elm", Winner::Left, 1), ("Ash", "elm", Winner::Left, 1)]);
    let warning = Ranker::new().rank(&data).unwrap().warnings()[0].to_string();
    assert!(warning.contains(r#""ash", "Ash""#), "{warning}");
}

#[test]
fn gold_outweighs_a_few_comparisons() {
    let mut data = played(&[("a", "b", Winner::Left, 3), ("a", "b", Winner::Right, 1)]);
    data.push_gold("b", "a").unwrap();
    assert_eq!(Ranker::new().rank(&data).unwrap().places()[0].name(), "b");
    assert_refused(data.push_gold("b", "c"), &["\"c\"", "nobody compared"]);
}

#[test]
fn threads_and_saving_change_no_bit() {
    let (data, _) = Tournament { n_comparisons: 150_000, n_bad: 4, ..USUAL }.play(0, true);
    let [one, three] = [1, 3].map(|n| on_threads(n, || Ranker::new().rank(&data).unwrap()));
    let mut file = Vec::new();
    three.write_to(&mut file).unwrap();
    let opened = Ranking::read_from(file.as_slice()).unwrap();
    let shown = |it: &Ranking| format!("{:?} {:?}", it.places(), Vec::from_iter(it.judges()));
    assert_eq!(shown(&one), shown(&opened));
    assert_eq!(shown(&one), shown(&opened.ranker().rank(opened.data()).unwrap()));
}

#[test]
#[ignore = "needs the public data"]
fn the_public_orders_are_found_as_well_as_by_crowd_kit() {
    let taus = ["rank_nfl2010", "rank_presidents", "rank_us_cities", "readability"].map(|name| {
        let (reader, folder) = (Reader::new().skip_self(true), public(name));
        let source = Source::path(folder.join("label.csv"));
        let (data, _) = reader.read_comparisons([source], None, Monitor::default()).unwrap();
        tau(
            &Ranker::new().rank(&data).unwrap(),
            &reader.read_scores(folder.join("truth.csv")).unwrap(),
        )
    });
    assert!(mean(taus) >= 0.624, "{taus:?}");
}
