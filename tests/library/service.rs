//! What a service needs: results to return, calls to cancel, and refits in the background.

use std::ops::ControlFlow;
use std::sync::Mutex;

use crowdlabel::live::Live;
use crowdlabel::simulate::Simulation;
use crowdlabel::*;
use serde_json::json;

use crate::support::*;

/// It fails to compile unless they are.
const _: () = {
    const fn can_be_returned<T: Send + Sync + serde::Serialize>() {}
    macro_rules! results {
        ($($type:ty),*) => { $(can_be_returned::<$type>();)* };
    }
    results! {
        Fit, Item<'_>, Error, Warning, Progress<'_>, output::Records<'_>, typed::Fit<u64, u32, bool>, typed::Item<'_, u64, bool>,
        typed::LiveItem<'_, u64, bool>, live::LiveItem<'_>, live::LiveWorker<'_>, live::Assignment, quality::WorkerQuality,
        quality::Advice, quality::Batches, quality::Replacement, agreement::Agreement, audit::Audit, audit::Draw, audit::Subset,
        estimate::Estimates, plan::Outlook, plan::Reach, plan::Verdict, allocate::Purchases, ranking::Ranking, multilabel::SetFit,
        multilabel::SetScores, metrics::Scores, sample::Posterior, compare::ModelComparison, tasks::Outcome
    }
};

#[test]
fn results_are_serialised_with_names_and_intervals() {
    let data =
        Annotations::from_triples([("a", "ann", "cat"), ("a", "bo", "cat"), ("b", "bo", "dog")])
            .unwrap();
    let vote = fit("majority", &data);
    assert_eq!(
        json!(vote.item("b")),
        json!({"item": "b", "class": "dog", "confidence": 1.0, "is_tied": false, "n_labels": 1, "probabilities": {"cat": 0.0, "dog": 1.0}})
    );
    let workers = quality::workers(&vote).unwrap();
    assert_eq!(
        (&json!(workers)[1]["name"], &json!(workers)[1]["accuracy_interval"]),
        (&json!("bo"), &json!(workers[1].accuracy_interval()))
    );

    let table = output::items(&vote).into_owned();
    drop(vote);
    assert_eq!(
        json!(table)[0],
        json!({"item": "a", "label": "cat", "confidence": 1.0, "tied": false, "n_labels": 2, "p_cat": 1.0, "p_dog": 0.0})
    );
    assert_eq!(
        (table.counts("n_labels").unwrap(), table.flags("tied").unwrap()),
        (vec![Some(2), Some(1)], vec![Some(false); 2])
    );
    assert_refused(table.numbers("label"), &["\"label\"", "Text"]);
    assert_refused(table.texts("class"), &["no column \"class\"", "label"]);
}

#[test]
fn every_long_call_has_a_total_and_can_be_cancelled() {
    let (data, truth) = simulated(Simulation::new().items(300));
    let fit = fit("auto", &data.with_checked(&truth.iter().take(100).collect()).unwrap());
    let live = Live::from_annotations(&data, 0.9).unwrap();
    type Call<'a> = &'a dyn Fn(Monitor<'_>) -> Result<()>;
    let calls: [Call<'_>; 12] = [
        &|monitor| models::Auto::new().fit_monitored(&data, monitor).map(drop),
        &|monitor| models::DawidSkene::new().fit_monitored(&data, monitor).map(drop),
        &|monitor| fit.predictor().predict_monitored(&data, monitor).map(drop),
        &|monitor| quality::workers_monitored(&fit, monitor).map(drop),
        &|monitor| {
            agreement::measure_monitored(&data, agreement::Level::Nominal, 0, monitor).map(drop)
        },
        &|monitor| estimate::Estimator::new().estimate_monitored(&fit, monitor).map(drop),
        &|monitor| audit::Subset::fewest_monitored(&fit, monitor).map(drop),
        &|monitor| plan::Forecast::monitored(&fit, 0, monitor)?.at(&[3]).map(drop),
        &|monitor| allocate::Buyer::new().batch_monitored(&fit, 10, monitor).map(drop),
        &|monitor| output::Report::new().page(&fit, monitor).map(drop),
        &|monitor| {
            sample::Sampler::new().warmup(10).draws(10).sample_monitored(&data, monitor).map(drop)
        },
        &|monitor| live.start_refit().run_monitored(monitor).map(drop),
    ];
    for (index, call) in calls.into_iter().enumerate() {
        let heard = Mutex::new(Vec::new());
        call(Monitor::new(&|progress| {
            heard.lock().unwrap().push((progress.done(), progress.total()));
            ControlFlow::Continue(())
        }))
        .unwrap();
        assert!(
            heard.into_inner().unwrap().iter().all(|&(done, total)| Some(done) <= total),
            "{index}"
        );
        assert_eq!(
            call(Monitor::new(&|_| ControlFlow::Break(()))).unwrap_err().kind(),
            ErrorKind::Cancelled,
            "{index}"
        );
    }
}

#[test]
fn labels_that_arrive_during_a_refit_are_kept_and_scored() {
    let (data, truth) = simulated(Simulation::new().items(600).classes(3));
    let (early, late) = data.split(0.3, 0).unwrap();
    let mut live = Live::from_annotations(&early, 0.9).unwrap();
    assert_eq!(triples(&live.annotations().unwrap()), triples(&early));

    let mut waited = live.clone();
    let refit = live.start_refit();
    let expected = waited.refit().unwrap();
    for project in [&mut live, &mut waited] {
        late.iter()
            .for_each(|(item, worker, label)| project.push(item, worker.unwrap(), label).unwrap());
        project.push("late", "newcomer", "1").unwrap();
    }
    assert_eq!(
        live.finish_refit(refit.run().unwrap()).unwrap().probabilities(),
        expected.probabilities()
    );
    assert_eq!(live.n_labels(), waited.n_labels());
    let n_right = |live: &Live| {
        truth
            .iter()
            .filter(|&(item, class)| live.item(item).unwrap().class() == Some(class))
            .count()
    };
    assert!(n_right(&live) > 540 && n_right(&live).abs_diff(n_right(&waited)) <= 6);
}

#[test]
fn a_live_project_refuses_data_that_it_would_lose() {
    let repeated = Annotations::from_triples([("a", "ann", "x"), ("a", "ann", "y")]).unwrap();
    assert_refused(Live::from_annotations(&repeated, 0.9), &["1 repeated label", "`repeats`"]);
    assert_refused(
        Live::from_annotations(&Annotations::from_counts(&["a"], &["x"], &[2]).unwrap(), 0.9),
        &["who gave each label"],
    );
}

#[test]
fn a_class_may_appear_during_a_refit() {
    let data = Annotations::from_triples([
        ("a", "ann", "x"),
        ("a", "bo", "x"),
        ("b", "ann", "y"),
        ("b", "bo", "y"),
    ])
    .unwrap();
    let mut live = Live::from_annotations(&data, 0.9).unwrap();
    let refit = live.start_refit();
    ["ann", "bo"].into_iter().for_each(|worker| live.push("a", worker, "z").unwrap());
    live.finish_refit(refit.run().unwrap()).unwrap();
    assert_eq!(["a", "b"].map(|item| live.item(item).unwrap().class()), [Some("z"), Some("y")]);
}

#[test]
fn a_refit_that_finishes_late_does_not_replace_a_newer_one() {
    let (early, late) = simulated(Simulation::new().items(300)).0.split(0.98, 0).unwrap();
    let mut live = Live::from_annotations(&early, 0.9).unwrap();
    let stale = live.start_refit();
    late.iter().for_each(|(item, worker, label)| live.push(item, worker.unwrap(), label).unwrap());
    live.refit().unwrap();
    let before = json!(Vec::from_iter(live.items()));
    assert_eq!(live.finish_refit(stale.run().unwrap()).unwrap().items().len(), 6);
    assert_eq!(json!(Vec::from_iter(live.items())), before);
}
