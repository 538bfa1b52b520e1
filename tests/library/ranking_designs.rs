//! Intervals and flags of rankings, where the comparisons are not a random mix of independent pairs.

use crowdlabel::ranking::{Ranker, Ranking};
use crowdlabel::{ComparisonDetails, Comparisons, WarningKind, Winner};
use rand::seq::{SliceRandom, index};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// Things and workers are named by their numbers, and every worker is sound.
struct Study {
    rng: ChaCha8Rng,
    scores: Vec<f64>,
    data: Comparisons,
    /// The share of a ranking's pairs that are left out.
    loss: f64,
}

impl Study {
    fn new(seed: u64, n_things: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let scores = (0..n_things).map(|_| rng.random_range(-1.5..1.5)).collect();
        Self { rng, scores, data: Comparisons::new(), loss: 0.0 }
    }

    fn push(&mut self, worker: usize, pair: [usize; 2], left_wins: bool, cluster: Option<usize>) {
        let [worker, left, right] = [worker, pair[0], pair[1]].map(|n| n.to_string());
        let cluster = cluster.map(|cluster| cluster.to_string()).unwrap_or_default();
        let winner = if left_wins { Winner::Left } else { Winner::Right };
        let details = ComparisonDetails::new().cluster(&cluster);
        self.data.push_with(&worker, &left, &right, winner, details).unwrap();
    }

    /// One of eight workers compares the pair, with a `bias` for the first.
    fn play(&mut self, [left, right]: [usize; 2], bias: f64) {
        let lead = self.scores[left] - self.scores[right] + bias;
        let (worker, left_wins) =
            (self.rng.random_range(0..8), self.rng.random_bool((1.0 + (-lead).exp()).recip()));
        self.push(worker, [left, right], left_wins, None);
    }

    fn play_among(&mut self, things: std::ops::Range<usize>, n_comparisons: usize) {
        for _ in 0..n_comparisons {
            let pair = index::sample(&mut self.rng, things.len(), 2);
            self.play([0, 1].map(|at| things.start + pair.index(at)), 0.0);
        }
    }

    /// Each half of the things plays among itself, and three comparisons link them.
    fn leagues(mut self, gap: f64, n_comparisons: usize) -> Self {
        let half = self.scores.len() / 2;
        self.scores[..half].iter_mut().for_each(|score| *score += gap);
        self.play_among(0..half, n_comparisons / 2);
        self.play_among(half..2 * half, n_comparisons / 2);
        (0..3).for_each(|thing| self.play([thing, half + thing], 0.0));
        self
    }

    /// The scores with Gumbel noise. Each pair of these follows Bradley-Terry.
    fn impressions(&mut self) -> Vec<f64> {
        self.scores.iter().map(|score| score - (-self.rng.random::<f64>().ln()).ln()).collect()
    }

    fn pairs_among(&mut self, n_things: usize) -> Vec<[usize; 2]> {
        let things = index::sample(&mut self.rng, self.scores.len(), n_things).into_vec();
        (0..n_things)
            .flat_map(|a| (0..a).map(move |b| [a, b]))
            .map(|it| it.map(|at| things[at]))
            .collect()
    }

    fn rankings(mut self, n_workers: usize, n_each: usize, length: usize) -> Self {
        for turn in 0..n_workers * n_each {
            let (seen, mut pairs) = (self.impressions(), self.pairs_among(length));
            pairs.retain(|_| self.loss == 0.0 || !self.rng.random_bool(self.loss));
            if n_each == 1 {
                pairs.shuffle(&mut self.rng);
            }
            pairs
                .into_iter()
                .for_each(|it| self.push(turn % n_workers, it, seen[it[0]] > seen[it[1]], None));
        }
        self
    }

    /// Each judge goes by the answers that the things gave to the prompt with this chance, and else by others.
    fn prompts(mut self, n_prompts: usize, n_shown: usize, n_judges: usize, chance: f64) -> Self {
        for prompt in 0..n_prompts {
            let (shared, pairs) = (self.impressions(), self.pairs_among(n_shown));
            for (judge, &pair) in
                (0..n_judges).flat_map(|it| pairs.iter().map(move |pair| (it, pair)))
            {
                let seen =
                    if self.rng.random_bool(chance) { shared.clone() } else { self.impressions() };
                self.push(judge, pair, seen[pair[0]] > seen[pair[1]], Some(prompt));
            }
        }
        self
    }

    fn coverage(&self, ranking: &Ranking) -> f64 {
        let centre = mean(self.scores.iter().copied());
        mean(ranking.places().iter().map(|place| {
            let (lower, upper) = place.interval();
            let score = self.scores[place.name().parse::<usize>().unwrap()];
            f64::from((lower..=upper).contains(&(score - centre)))
        }))
    }
}

#[track_caller]
fn assert_sound(name: &str, n_seeds: u64, study: impl Fn(u64) -> Study) {
    let (coverages, flagged): (Vec<_>, Vec<_>) = (0..n_seeds)
        .map(|seed| {
            let study = study(seed);
            let ranking = Ranker::new().rank(&study.data).unwrap();
            let flagged = ranking.judges().map(|(_, judge)| f64::from(!judge.flags().is_empty()));
            (study.coverage(&ranking), mean(flagged))
        })
        .unzip();
    let (coverage, flagged) = (mean(coverages), mean(flagged));
    println!("{name}: {coverage:.3} covered, {flagged:.3} flagged");
    assert!((0.92..=0.98).contains(&coverage) && flagged <= 0.02, "{name}: {coverage}, {flagged}");
}

fn against_a_baseline(seed: u64, n_things: usize, flipped: f64, bias: f64) -> Study {
    let mut study = Study::new(seed, n_things);
    for turn in 0..200 * (n_things - 1) {
        let other = 1 + turn % (n_things - 1);
        let pair = if study.rng.random_bool(flipped) { [other, 0] } else { [0, other] };
        study.play(pair, bias);
    }
    study
}

#[test]
fn intervals_cover_where_a_side_is_fixed() {
    assert_sound("two things", 1000, |seed| against_a_baseline(seed, 2, 0.0, 0.0));
    assert_sound("a baseline", 100, |seed| against_a_baseline(seed, 10, 0.0, 0.0));
    assert_sound("nearly fixed", 400, |seed| against_a_baseline(seed, 2, 0.01, 0.2));
    assert_sound("a true bias", 100, |seed| against_a_baseline(seed, 10, 0.15, 0.7));
}

#[test]
fn intervals_cover_across_a_weak_link() {
    assert_sound("leagues", 300, |seed| Study::new(seed, 20).leagues((seed % 4) as f64, 1000));
    assert_sound("a chain", 200, |seed| {
        let mut study = Study {
            scores: Vec::from_iter((0..40).map(|rung| 0.5 * f64::from(rung))),
            ..Study::new(seed, 0)
        };
        (0..39).for_each(|rung| study.play_among(rung..rung + 2, 30));
        study
    });
}

#[test]
fn intervals_cover_where_rankings_were_broken_into_pairs() {
    assert_sound("one each", 100, |seed| Study::new(seed, 12).rankings(25, 1, 12));
    assert_sound("few and long", 60, |seed| Study::new(seed, 30).rankings(6, 1, 30));
    assert_sound("some pairs missing", 100, |seed| {
        Study { loss: 0.05, ..Study::new(seed, 12) }.rankings(25, 1, 12)
    });
    assert_sound("several each", 100, |seed| Study::new(seed, 20).rankings(10, 8, 6));
    assert_sound("one judge", 100, |seed| Study::new(seed, 8).rankings(1, 150, 4));
}

#[test]
fn independent_round_robins_are_not_widened_as_rankings_would_be() {
    let widths = [false, true].map(|is_shuffled| {
        let mut study = Study::new(0, 3);
        study.scores = vec![-2.0, 0.0, 2.0];
        let mut games = Vec::from_iter(
            [[0_usize, 1], [0, 2], [1, 2]].into_iter().cycle().take(9000).map(|pair| {
                let lead = study.scores[pair[0]] - study.scores[pair[1]];
                (pair, study.rng.random_bool((1.0 + (-lead).exp()).recip()))
            }),
        );
        if is_shuffled {
            games.shuffle(&mut study.rng);
        }
        games.into_iter().for_each(|(pair, left_wins)| study.push(0, pair, left_wins, None));
        let ranking = Ranker::new().rank(&study.data).unwrap();
        ranking.places()[1].interval().1 - ranking.places()[1].score()
    });
    assert!((widths[0] / widths[1] - 1.0).abs() < 0.02, "{widths:?}");
}

#[test]
fn intervals_cover_where_comparisons_share_prompts() {
    assert_sound("all pairs", 100, |seed| Study::new(seed, 6).prompts(40, 6, 3, 0.7));
    assert_sound("one pair", 150, |seed| Study::new(seed, 6).prompts(120, 2, 8, 0.8));
    assert_sound("few prompts", 400, |seed| Study::new(seed, 2).prompts(12, 2, 30, 0.4));
    assert_sound("nothing shared", 100, |seed| Study::new(seed, 6).prompts(40, 4, 3, 0.0));
}

#[test]
fn intervals_cover_among_thousands_of_things() {
    assert_sound("mixed", 1, |seed| {
        let mut study = Study::new(seed, 3000);
        study.play_among(0..3000, 30_000);
        study
    });
    assert_sound("a ladder", 6, |seed| {
        let mut study = Study::new(seed, 3000);
        study.scores.sort_by(f64::total_cmp);
        (0..2900).for_each(|first| study.play_among(first..first + 101, 12));
        study.play_among(0..20, 100);
        study.play_among(2980..3000, 100);
        study
    });
}

#[test]
fn the_gap_between_large_leagues_is_as_doubtful_as_its_links() {
    // Three even games give the gap a variance of 4 ÷ 3, and each score has a quarter of that.
    let mut study = Study::new(0, 1200);
    study.scores.fill(0.0);
    let ranking = Ranker::new().rank(&study.leagues(0.0, 60_000).data).unwrap();
    let error = mean(ranking.places().iter().map(|it| (it.interval().1 - it.score()) / 1.96));
    assert!((0.5..1.0).contains(&error), "{error}");
}

#[test]
fn a_control_that_only_names_the_things_takes_nothing_out() {
    let mut data = Comparisons::new();
    for turn in 0..100 {
        let (pair, lead) = [(["new", "old"], 50.0), (["old", "new"], -50.0)][turn % 2];
        let winner = if (turn < 80) == (lead > 0.0) { Winner::Left } else { Winner::Right };
        data.push_controlled("ann", pair[0], pair[1], winner, lead).unwrap();
    }
    let ranking = Ranker::new().rank(&data).unwrap();
    assert!((ranking.places()[0].score() - 4.0_f64.ln() / 2.0).abs() < 0.05);
    data.push_gold("new", "old").unwrap();
    assert_eq!(Ranker::new().workers(false).rank(&data).unwrap().control_effect(), None);
    assert_eq!(ranking.warnings()[0].kind(), WarningKind::Unidentifiable);
}

#[test]
fn a_long_ladder_has_its_known_scores_in_any_order_of_the_rows() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let wins = Vec::from_iter((0..1500).map(|_| rng.random_range(3..=7)));
    let mut rows =
        Vec::from_iter((0..wins.len()).flat_map(|rung| (0..10_u32).map(move |game| (rung, game))));
    let [first, second] = [(); 2].map(|()| {
        rows.shuffle(&mut rng);
        let mut study = Study::new(0, 0);
        rows.iter().for_each(|&(rung, game)| {
            study.push(game as usize, [rung + 1, rung], game < wins[rung], None)
        });
        study.data
    });
    let scores = |ranker: Ranker, data| {
        let ranking = ranker.rank(data).unwrap();
        assert!(
            ranking.warnings().iter().all(|warning| warning.kind() != WarningKind::NotConverged)
        );
        let mut scores = vec![0.0; wins.len() + 1];
        ranking.scores().for_each(|(name, score)| scores[name.parse::<usize>().unwrap()] = score);
        scores
    };
    let plain = || Ranker::new().workers(false);
    approx::assert_abs_diff_eq!(
        scores(plain(), &first)[..],
        scores(plain(), &second)[..],
        epsilon = 0.02
    );

    // Without a prior, each rung is the log odds of its own ten games.
    let height: f64 = wins.iter().map(|&n| (f64::from(n) / f64::from(10 - n)).ln()).sum();
    let flat = scores(plain().prior(false), &first);
    approx::assert_abs_diff_eq!(flat[wins.len()] - flat[0], height, epsilon = 0.02);
}
