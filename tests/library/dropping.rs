//! Dropping workers, and updates without new files, for every kind of answer.

use crowdlabel::io::Reader;
use crowdlabel::multilabel::SetFit;
use crowdlabel::ranking::{Ranker, Ranking};
use crowdlabel::*;

use crate::item_data::stream;
use crate::support::*;

const UNKNOWN: &str = "there is no worker to drop called \"nobody\"";
const PAIRS: &str = "worker,left,right,winner,count,prompt,length\n\
    ann,a,b,a,2,p1,1\nbo,a,b,b,3,p2,2\nbo,c,d,c,1,p3,3\ncy,b,c,b,1,p1,-1\ncy,a,c,a,4,p4,0\n";

fn problems(warnings: &[Warning]) -> Vec<&str> {
    warnings.iter().map(Warning::problem).collect()
}

fn pairs(text: &str, earlier: Option<&Comparisons>) -> Comparisons {
    let reader = Reader::new().cluster("prompt").control("length");
    reader.read_comparisons([stream(text)], earlier, Monitor::default()).unwrap().0
}

#[test]
fn sets_lose_a_workers_answers_and_keep_their_items() {
    let answers = [
        ("a", "ann", vec!["x"]),
        ("a", "bo", vec!["y"]),
        ("b", "ann", vec![]),
        ("a", "cy", vec![]),
    ];
    let data = Ticks::from_answers(answers).unwrap().without_workers(["ann", "nobody"]);
    assert!(data.workers().iter().eq(["bo", "cy"]) && data.items().iter().eq(["a", "b"]));
    assert_eq!(problems(data.warnings()), [UNKNOWN]);

    let mut file = Vec::new();
    SetFit::new(&data).unwrap().write_to(&mut file).unwrap();
    let opened = SetFit::read_from(&file[..]).unwrap();
    let batch = stream("item,worker,label\nb,cy,x|y\n");
    let (data, _) =
        Reader::new().read_ticks([batch], Some(opened.data()), Monitor::default()).unwrap();
    let workers = SetFit::new(&data).unwrap().workers();
    assert!(
        workers
            .iter()
            .map(|it| (it.n_answers(), it.n_ticks()))
            .eq([(1, Some(1.0)), (2, Some(1.0))])
    );
}

#[test]
fn comparisons_lose_a_workers_rows_with_their_counts_and_clusters() {
    let data = pairs(PAIRS, None).without_workers(["bo", "nobody"]);
    assert!(data.workers().eq(["ann", "cy"]) && data.things().eq(["a", "b", "c"]));
    assert_eq!(data.len(), 2 + 1 + 4);
    assert_eq!(problems(data.warnings()).last(), Some(&UNKNOWN));

    let mut file = Vec::new();
    Ranker::new().rank(&data).unwrap().write_to(&mut file).unwrap();
    let opened = Ranking::read_from(&file[..]).unwrap();
    assert!(opened.places().iter().all(|place| place.score().is_finite()));
    let again = pairs(PAIRS, Some(opened.data()));
    assert_eq!(again.len(), 7 + 11);
    assert!(problems(again.warnings()).concat().contains("repeated from an earlier batch"));
    assert_refused(Ranker::new().rank(&data.without_workers(["ann", "cy"])), &["no comparisons"]);
}

#[test]
fn a_thing_that_loses_all_its_comparisons_is_not_ranked() {
    let mut data = Comparisons::new();
    data.push("bo", "c", "a", Winner::Left).unwrap();
    data.push("ann", "a", "b", Winner::Left).unwrap();
    data.push("ann", "a", "b", Winner::Right).unwrap();
    data.push_gold("c", "b").unwrap();
    data.push_gold("b", "a").unwrap();
    let ranking = Ranker::new().rank(&data.without_workers(["bo"])).unwrap();
    assert_eq!(Vec::from_iter(ranking.places().iter().map(|place| place.name())), ["b", "a"]);
}

#[test]
fn an_update_without_files_gives_the_earlier_data_under_the_new_scheme() {
    let monitor = Monitor::default;
    let reader = Reader::new().scheme(Scheme::new().classes(["y", "x", "z"]));
    let tables = [
        "item,worker,label\na,ann,x\na,bo,y\n",
        "item,label,count\na,x,30\nb,y,2\n",
        "ann,bo\nx,x\ny,y\n",
    ];
    for table in tables {
        let earlier = Reader::new().read_from("labels", table.as_bytes()).unwrap();
        let (data, account) = reader.clone().after(&earlier).read_all([], monitor()).unwrap();
        assert!(data.classes().iter().eq(["y", "x", "z"]) && data.items() == earlier.items());
        assert_eq!(data.n_labels(), earlier.n_labels());
        // Only items that are named after their rows cannot come again.
        assert_eq!(data.extended(&data).is_err(), earlier.extended(&earlier).is_err());
        assert!(data.warnings().is_empty(), "{:?}", data.warnings());
        assert_eq!(account.to_string(), "read no rows");
    }

    let earlier =
        Ticks::from_answers([("a", "ann", vec!["x", "y"]), ("b", "ann", vec![])]).unwrap();
    let earlier = earlier.with_gold(&Sets::from_pairs([("b", ["x"])])).unwrap();
    let (data, _) = reader.read_ticks([], Some(&earlier), monitor()).unwrap();
    assert!(data.classes().iter().eq(["y", "x", "z"]) && data.warnings().is_empty());
    let fit = SetFit::new(&data).unwrap();
    assert_eq!((fit.workers()[0].n_answers(), fit.labels(1)), (2, vec!["x"]));

    let (data, _) =
        Reader::new().read_comparisons([], Some(&pairs(PAIRS, None)), monitor()).unwrap();
    assert!(data.len() == 11 && data.warnings().is_empty());
}
