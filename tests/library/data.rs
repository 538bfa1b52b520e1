//! Building annotations.

use crowdlabel::io::Reader;
use crowdlabel::*;

use crate::support::*;

fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn classes_sort_by_value_or_by_code_point() {
    let classes = |labels: &[&str]| {
        let data =
            Annotations::from_triples(labels.iter().map(|label| (label, "w", label))).unwrap();
        names(data.classes().iter())
    };
    assert_eq!(classes(&["10", "-1", "9"]), "-1 9 10");
    assert_eq!(classes(&["10", "b", "9", "Z"]), "10 9 Z b");
}

#[test]
fn declared_classes_keep_their_order_and_precede_external_labels() {
    let scheme = Scheme::new().classes(["low", "high", "never"]).external(["?"]);
    let data =
        AnnotationsBuilder::new(scheme).triples([("a", "w", "?"), ("a", "v", "high")]).unwrap();
    assert_eq!(names(data.label_names().iter()), "low high never ?");
    assert_eq!(fit("majority", &data).probabilities().as_slice(), [0.0, 1.0, 0.0]);
}

#[test]
fn integer_columns_are_names_not_positions() {
    let data =
        Annotations::from_columns(&[u64::MAX, 3, u64::MAX], &[-5, -5, 8], &[1, 0, 1]).unwrap();
    assert_eq!(names(data.items().iter()), "18446744073709551615 3");
    assert_eq!(names(data.workers().iter()), "-5 8");
    assert_eq!(classes(&fit("majority", &data)), ["1", "0"]);
}

#[test]
fn an_item_that_comes_back_is_the_same_item() {
    for items in [
        ["9", "10", "11", "10"],
        ["10", "11", "9", "11"],
        ["a long name 1", "a long name 2", "b", "a long name 2"],
    ] {
        let data = Annotations::from_triples(
            items.iter().zip(["w", "w", "w", "v"]).map(|(item, worker)| (item, worker, "x")),
        )
        .unwrap();
        assert_eq!(
            data.items().ids().map(|item| data.labels_on(item).len()).collect::<Vec<_>>(),
            [1, 2, 1]
        );
    }
}

#[test]
fn counts_do_not_mix_with_named_workers() {
    let counts = Annotations::from_counts(&["a"], &["cat"], &[2]).unwrap();
    assert_refused(case("single-worker").extended(&counts), &["cannot be mixed"]);
}

#[test]
fn bad_input_names_its_place_and_cause() {
    let read = |text: &str| {
        Reader::new()
            .scheme(Scheme::new().classes(["cat", "dog"]))
            .read_from("x.csv", text.as_bytes())
    };
    assert_refused(read(""), &["x.csv", "empty"]);
    assert_refused(read("item,worker\na,w\n"), &["x.csv, line 1", "label"]);
    assert_refused(read("item,worker,label\na,w,cat\nb,w\n"), &["x.csv, line 3", "2 fields"]);
    let error =
        assert_refused(read("item,worker,label\na,w,cat\nb,w,eel\n"), &["\"eel\"", "`classes`"]);
    assert_eq!((error.kind(), error.line(), error.column()), (ErrorKind::Input, Some(3), Some(3)));

    assert_refused(Annotations::from_columns(&[1, 2], &[1], &[1, 2]), &["differ in length"]);
    assert_refused(Annotations::from_counts(&["a"], &["x", "y"], &[1]), &["1 count"]);
    assert_refused(
        Annotations::from_triples([("a", "w", "x"), ("a", "v", " ")]),
        &["index 1", "empty"],
    );
    let ordinal = AnnotationsBuilder::new(Scheme::new().ordinal(true));
    assert_refused(ordinal.triples([("a", "w", "low")]), &["no order", "`classes`"]);
}

#[test]
fn bad_gold_is_refused() {
    let data = case("single-worker");
    let gold = |pairs: &[(&str, &str)]| data.with_gold(&Truth::from_pairs(pairs.iter().copied()));
    assert_refused(gold(&[("i1", "eel")]), &["\"i1\"", "\"eel\"", "not one of the classes"]);
    assert_refused(gold(&[("i1", "cat"), ("i1", "dog")]), &["two different classes"]);
    assert_refused(gold(&[("elsewhere", "cat")]), &["none of the items"]);
}

#[test]
fn a_fit_from_a_users_model_is_checked() {
    let data = case("single-worker");
    let build = |probabilities: &[f64]| Fit::builder("mine", &data, probabilities.to_vec()).build();
    assert_eq!(classes(&build(&[0.0, 1.0, 0.6, 0.4, 0.5, 0.5]).unwrap()), ["dog", "cat", "cat"]);
    assert_refused(build(&[0.5, 0.5]), &["mine", "3 × 2"]);
    assert_refused(build(&[0.0, 1.0, f64::NAN, 0.4, 0.5, 0.5]), &["row 2", "NaN"]);
}

#[test]
fn no_way_in_takes_an_empty_name() {
    assert_refused(Annotations::from_triples([("i", "", "x")]), &["worker is empty"]);
    assert_refused(Annotations::from_columns(&["i", ""], &[1, 2], &[0, 0]), &["index 1", "item"]);
    assert_refused(Annotations::from_columns(&[1, 2], &["w", ""], &[0, 0]), &["index 1", "worker"]);
    assert_refused(Annotations::from_counts(&[""], &["x"], &[1]), &["item is empty"]);
    assert_refused(AnnotationsBuilder::default().push_item(""), &["item is empty"]);
    assert_refused(AnnotationsBuilder::default().push_worker(""), &["worker is empty"]);
}
