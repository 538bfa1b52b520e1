//! What each release saved. The expected values are that release's own output.

use std::path::Path;

use approx::assert_abs_diff_eq;
use crowdlabel::io::Reader;
use crowdlabel::live::Live;
use crowdlabel::multilabel::SetFit;
use crowdlabel::ranking::Ranking;
use crowdlabel::*;

use crate::support::*;

#[track_caller]
fn assert_is_pinned(found: &Fit, pinned: &Path) {
    let expected = Reader::new().read_result(pinned).unwrap();
    assert_eq!(found.data().items(), expected.data().items());
    assert_abs_diff_eq!(found.probabilities(), expected.probabilities(), epsilon = 1e-12);
}

/// Each fixture of a format under its name, both as it opens and once it is saved again.
fn fits(format: u32) -> Vec<(String, [Fit; 2])> {
    let open = |path: &Path| {
        let (name, _) = path.file_name().unwrap().to_str().unwrap().split_once('.').unwrap();
        let old = Fit::load(path).unwrap();
        (name.to_owned(), [Fit::read_from(saved(&old).as_bytes()).unwrap(), old])
    };
    let entries = fixture(&format!("format-{format}")).read_dir().unwrap();
    entries.map(|entry| open(&entry.unwrap().path())).collect()
}

#[test]
fn a_fit_predicts_what_its_release_did() {
    for (format, n_fixtures) in [(1, 23), (2, 29)] {
        let fits = fits(format);
        assert_eq!(fits.len(), n_fixtures);
        for (name, fit) in
            fits.iter().flat_map(|(name, both)| both.iter().map(move |it| (name, it)))
        {
            if fit.model() == "bwa" {
                assert_refused(fit.predictor().predict(fit.data()), &["cannot predict"]);
                continue;
            }
            let pinned = |ending| fixture(&format!("format-{format}-predictions/{name}.{ending}"));
            let reader = Reader::new().scheme(fit.data().scheme());
            let mut batch = reader.read(pinned("batch.csv")).unwrap();
            if pinned("classifier.csv").exists() {
                let classifier =
                    reader.read_probabilities(pinned("classifier.csv"), &batch).unwrap();
                batch = batch.with_probabilities(&[classifier]).unwrap();
            }
            assert_is_pinned(&fit.predictor().predict(&batch).unwrap(), &pinned("csv"));
        }
    }
}

#[test]
fn format_1_still_opens() {
    let fit = Fit::load(fixture("format-1/dawid-skene.fit")).unwrap();
    assert_eq!(triples(fit.data()), triples(&case("gold-against-crowd")));
    assert_eq!((fit.data().n_gold(), classes(&fit)), (4, ["cat", "dog"].repeat(3)));
    assert_eq!(classes(&fit.predictor().predict(&case("worker-history")).unwrap()), ["cat"]);

    let auto = Fit::load(fixture("format-1/auto.fit")).unwrap();
    assert!(warns(&auto, WarningKind::Copies));
    assert_eq!(
        accuracy(
            &auto.predictor().predict(&case("cloned-judges")).unwrap(),
            &case_truth("cloned-judges.truth")
        ),
        1.0
    );
    let weighted = Fit::load(fixture("format-1/auto-many-classes.fit")).unwrap();
    assert_eq!(
        classes(
            &weighted
                .predictor()
                .predict(&Annotations::from_triples([("new", "w1", "17")]).unwrap())
                .unwrap()
        ),
        ["17"]
    );
}

#[test]
fn format_2_keeps_its_results_labels_and_settings() {
    for (name, both) in fits(2) {
        let plain = fixture(&format!("format-2-predictions/{name}.result.csv"));
        let pinned = if plain.exists() { plain } else { plain.with_extension("csv.gz") };
        both.iter().for_each(|fit| assert_is_pinned(fit, &pinned));
    }
    let open = |name| Fit::load(fixture(&format!("format-2/{name}.fit"))).unwrap();
    let [gold, counts, witnesses] = ["auto", "auto-counts", "auto-witnesses"].map(open);
    assert_eq!((gold.data().n_gold(), gold.data().n_labels()), (3, 150));
    assert_eq!((counts.data().n_labels(), witnesses.data().n_checked()), (3_000_049, 30));

    let tuned = open("dawid-skene-settings");
    let settings = serde_json::to_value(tuned.options()).unwrap();
    assert_eq!([&settings["hops"], &settings["restarts"], &settings["seed"]], [2, 2, 7]);
    assert_eq!(tuned.prevalence().unwrap(), [0.2, 0.3, 0.5]);

    // The fit has a.jpg and b.jpg as tasks 1 and 2, and REFUSED as missing. The export has b.jpg and c.jpg.
    let later = Reader::new().after(open("auto-export").data());
    let later = later.read(fixture("format-2-predictions/auto-export.later.json")).unwrap();
    assert_eq!((later.items().len(), later.classes().len(), later.n_labels()), (3, 2, 6));
}

#[test]
fn diagnostics_are_taken_from_the_tables_of_format_2_and_kept_in_format_3() {
    let fits = std::collections::HashMap::<_, _>::from_iter(fits(2));
    for fit in &fits["auto-copies"] {
        let originals = fit.table("original").unwrap().as_slice().iter().enumerate();
        let n_copies = originals.filter(|&(worker, &original)| original != worker as f64).count();
        let groups = fit.dependence().unwrap().copies();
        assert!(n_copies > 0);
        assert_eq!(groups.iter().map(|group| group.len() - 1).sum::<usize>(), n_copies);
    }
    for fit in fits["auto"].iter().chain(&fits["auto-independent"]) {
        let n_labels = fit.data().n_labels() / fit.items().len();
        let saved = fit.table("worth").unwrap()[(n_labels - 1, 0)];
        assert_abs_diff_eq!(fit.dependence().unwrap().worth(n_labels), saved, epsilon = 1e-9);
    }
    for fit in &fits["auto-witnesses"] {
        assert!(audit::Auditor::new().audit(fit).unwrap().accuracy().is_some());
    }
    assert!(fits["dawid-skene"][0].dependence().is_none());
}

/// The rows of a pinned table, as numbers from column `first` on.
fn numbers(name: &str, first: usize) -> Vec<f64> {
    let text = std::fs::read_to_string(fixture(&format!("format-2-kinds/{name}.csv"))).unwrap();
    let cells = text.lines().skip(1).flat_map(|row| row.split(',').skip(first));
    cells.map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn a_ranking_in_format_2_opens() {
    let ranking = Ranking::load(fixture("format-2-kinds/ranking.fit")).unwrap();
    let row = |place: &ranking::Place| {
        let (lower, upper) = place.interval();
        [place.score(), lower, upper, place.rank() as f64, place.n_comparisons() as f64]
    };
    assert_eq!(Vec::from_iter(ranking.places().iter().flat_map(row)), numbers("ranking", 1));
    assert!(ranking.control_effect().is_some() && ranking.data().len() == 150);
}

#[test]
fn sets_in_format_2_predict_what_their_release_did() {
    let fit = SetFit::load(fixture("format-2-kinds/sets.fit")).unwrap();
    let batch = [fixture("format-2-kinds/sets.batch.csv").into()];
    let (batch, _) = Reader::new().read_ticks(batch, None, Monitor::default()).unwrap();
    let found = fit.predict(&batch).unwrap();
    assert_abs_diff_eq!(found.probabilities().as_slice(), &numbers("sets", 3)[..], epsilon = 1e-12);
}

#[test]
fn a_live_project_in_format_2_goes_on() {
    let mut live = Live::load(fixture("format-2-kinds/live.fit")).unwrap();
    let found: Vec<f64> = live.items().flat_map(|item| item.probabilities().to_vec()).collect();
    assert_abs_diff_eq!(found[..], numbers("live", 1)[..], epsilon = 1e-12);
    assert!(live.withdraw("unlabelled", "w1"), "its open request is kept");
    live.push("unlabelled", "w1", "cat").unwrap();
    assert_eq!(live.refit().unwrap().data().n_labels(), 121);
}
