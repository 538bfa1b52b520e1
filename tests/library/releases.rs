//! What each release saved. The expected values are that release's own output.

use std::path::Path;

use approx::assert_abs_diff_eq;
use crowdlabel::io::Reader;
use crowdlabel::live::Live;
use crowdlabel::marks::{BoundingBox, MarkFit, Span, Word};
use crowdlabel::multilabel::SetFit;
use crowdlabel::output::{Records, TableWriter};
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
    for (format, n_fixtures) in [(1, 23), (2, 29), (3, 32)] {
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
fn numbers(format: u32, name: &str, first: usize) -> Vec<f64> {
    let text =
        std::fs::read_to_string(fixture(&format!("format-{format}-kinds/{name}.csv"))).unwrap();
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
    assert_eq!(Vec::from_iter(ranking.places().iter().flat_map(row)), numbers(2, "ranking", 1));
    assert!(ranking.control_effect().is_some() && ranking.data().len() == 150);
}

#[test]
fn sets_in_format_2_predict_what_their_release_did() {
    let fit = SetFit::load(fixture("format-2-kinds/sets.fit")).unwrap();
    let batch = [fixture("format-2-kinds/sets.batch.csv").into()];
    let (batch, _) = Reader::new().read_ticks(batch, None, Monitor::default()).unwrap();
    let found = fit.predict(&batch).unwrap();
    assert_abs_diff_eq!(
        found.probabilities().as_slice(),
        &numbers(2, "sets", 3)[..],
        epsilon = 1e-12
    );
}

#[test]
fn a_live_project_in_format_2_goes_on() {
    let mut live = Live::load(fixture("format-2-kinds/live.fit")).unwrap();
    let found: Vec<f64> = live.items().flat_map(|item| item.probabilities().to_vec()).collect();
    assert_abs_diff_eq!(found[..], numbers(2, "live", 1)[..], epsilon = 1e-12);
    assert!(live.withdraw("unlabelled", "w1"), "its open request is kept");
    live.push("unlabelled", "w1", "cat").unwrap();
    assert_eq!(live.refit().unwrap().data().n_labels(), 121);
}

#[test]
fn format_3_keeps_its_results_labels_and_settings() {
    let fits = std::collections::HashMap::<_, _>::from_iter(fits(3));
    for (name, both) in fits.iter().filter(|(name, _)| *name != "dawid-skene-sparse") {
        let pinned = fixture(&format!("format-3-predictions/{name}.result.csv"));
        both.iter().for_each(|fit| assert_is_pinned(fit, &pinned));
    }
    let [witnesses, keyed, copies, tuned] =
        ["auto-witnesses", "auto-keyed", "auto-copies", "dawid-skene-settings"]
            .map(|name| &fits[name][1]);
    assert!(witnesses.data().has_confidence() && witnesses.data().n_checked() == 20);
    assert_eq!(keyed.data().item_data().get("a | 2", "text"), Some("Ho"));
    assert_eq!(Vec::from_iter(keyed.data().classes().iter()), ["2.1", "2.10"]);
    assert_eq!(copies.dependence().unwrap().copies().len(), 1);
    let settings = serde_json::to_value(tuned.options()).unwrap();
    assert_eq!([&settings["hops"], &settings["lbfgs"]["history"], &settings["seed"]], [2, 4, 7]);
}

/// Nothing is lost on the way in, and no name in today's format changes unnoticed.
#[test]
fn todays_format_is_saved_again_byte_for_byte() {
    let files = ["format-3", "format-3-kinds"].map(|folder| fixture(folder).read_dir().unwrap());
    let paths = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut n_files = 0;
    for path in paths.filter(|path| path.extension().unwrap() == "fit") {
        let mut again = Vec::new();
        if path.ends_with("live.fit") {
            Live::load(&path).unwrap().write_to(&mut again).unwrap();
        } else {
            tasks::Fitted::load(&path).unwrap().write_to(&mut again).unwrap();
        }
        assert!(again == std::fs::read(&path).unwrap(), "{path:?} is saved differently");
        n_files += 1;
    }
    assert_eq!(n_files, 37);
}

/// Later releases may add columns at the end.
#[track_caller]
fn assert_table_is_pinned(table: &Records<'_>, name: &str) {
    let (mut writer, mut text) = (TableWriter::csv(), Vec::new());
    writer.write(table, &mut text).unwrap();
    writer.finish(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let pinned = std::fs::read_to_string(fixture(&format!("format-3-kinds/{name}.csv"))).unwrap();
    assert_eq!(text.lines().count(), pinned.lines().count());
    for (found, pinned) in text.lines().zip(pinned.lines()) {
        assert!(format!("{found},").starts_with(&format!("{pinned},")), "{found} is not {pinned}");
    }
}

#[test]
fn the_other_kinds_in_format_3_keep_their_results() {
    let path = |kind| fixture(&format!("format-3-kinds/{kind}.fit"));
    assert_table_is_pinned(&output::ranking(&Ranking::load(path("ranking")).unwrap()), "ranking");
    assert_table_is_pinned(&output::sets(&SetFit::load(path("sets")).unwrap()), "sets");
    assert_table_is_pinned(&output::marks(&MarkFit::<Span>::load(path("spans")).unwrap()), "spans");
    assert_table_is_pinned(
        &output::marks(&MarkFit::<BoundingBox>::load(path("boxes")).unwrap()),
        "boxes",
    );
    assert_table_is_pinned(
        &output::marks(&MarkFit::<Word>::load(path("transcripts")).unwrap()),
        "transcripts",
    );
}

#[test]
fn sets_in_format_3_predict_what_their_release_did() {
    let fit = SetFit::load(fixture("format-3-kinds/sets.fit")).unwrap();
    let batch = [fixture("format-3-kinds/sets.batch.csv").into()];
    let (batch, _) = Reader::new().read_ticks(batch, None, Monitor::default()).unwrap();
    let (found, pinned) = (fit.predict(&batch).unwrap(), numbers(3, "sets.predicted", 3));
    assert_abs_diff_eq!(found.probabilities().as_slice(), &pinned[..], epsilon = 1e-12);
}

#[test]
fn a_live_project_in_format_3_goes_on() {
    let mut live = Live::load(fixture("format-3-kinds/live.fit")).unwrap();
    let found: Vec<f64> = live.items().flat_map(|item| item.probabilities().to_vec()).collect();
    assert_abs_diff_eq!(found[..], numbers(3, "live", 1)[..], epsilon = 1e-12);
    assert!(live.withdraw("unlabelled", "w1"), "its open request is kept");
    let fit = live.refit().unwrap();
    assert!(fit.data().has_confidence() && fit.data().n_labels() == 24 * 4 + 3);
}
