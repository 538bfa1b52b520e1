//! Tables of typed columns in memory.

use std::ops::ControlFlow;

use crowdlabel::io::{Column, Format, Reader, Source, Table};
use crowdlabel::tasks::{Aggregate, Reading, Task};
use crowdlabel::{Annotations, ErrorKind, Monitor};

fn texts(cells: &str) -> Column {
    Column::texts(cells.split(','))
}

fn long(items: Column, workers: Column, labels: Column) -> Table {
    Table::new([("item", items), ("worker", workers), ("label", labels)]).unwrap()
}

fn votes(labels: Column) -> Table {
    long(texts("x,x,y,y"), texts("ann,bo,ann,bo"), labels)
}

fn wide() -> Table {
    Table::new([("ann", "a,a,b"), ("bo", "a,,b"), ("cy", "a,b,b")].map(|(w, it)| (w, texts(it))))
        .unwrap()
}

fn triples(data: &Annotations) -> Vec<[&str; 3]> {
    let of_item = |item| {
        data.labels_on(item).map(move |(worker, label)| {
            [&data.items()[item], &data.workers()[worker.unwrap()], &data.label_names()[label]]
        })
    };
    data.items().ids().flat_map(of_item).collect()
}

#[test]
fn each_type_reads_as_its_text_and_a_null_as_no_label() {
    for (labels, [first, second]) in [
        (texts("NA,,null,NA"), ["NA", "null"]),
        (
            Column::integers([Some(-1), None, Some(i64::MAX), Some(-1)]),
            ["-1", "9223372036854775807"],
        ),
        (Column::floats([0.0, f64::NAN, 2.5, -0.0]), ["0", "2.5"]),
        (Column::booleans([Some(true), None, Some(false), Some(true)]), ["true", "false"]),
        (Column::coded(texts("b,a"), [Some(1), None, Some(0), Some(1)]).unwrap(), ["a", "b"]),
    ] {
        let data = Reader::new().read_table(&votes(labels)).unwrap();
        assert_eq!(triples(&data), [["x", "ann", first], ["y", "ann", second], ["y", "bo", first]]);
    }
    let data = Reader::new().missing(["NA"]).read_table(&votes(texts("NA,a,b,NA"))).unwrap();
    assert_eq!(data.n_labels(), 2);
}

#[test]
fn a_table_that_cannot_be_made_says_why() {
    let uneven = Table::new([("item", texts("x,y")), ("label", texts("a"))]);
    let errors = [
        (uneven.unwrap_err(), r#"the column "label" has 1 row, but "item" has 2"#),
        (wide().with_row_names(texts("p")).unwrap_err(), r#"the index has 1 row, but "ann" has 3"#),
        (Table::new(Vec::<(&str, _)>::new()).unwrap_err(), "the table has no columns"),
        (Column::coded(texts("a,b"), [0, 2]).unwrap_err(), "the code 2 is past the 2 values"),
    ];
    for (error, message) in errors {
        assert_eq!((error.kind(), error.problem()), (ErrorKind::Input, message));
    }
}

#[test]
fn a_long_table_gives_what_its_csv_does() {
    let label = |row: usize| match row {
        40_000 => "late",
        _ => ["a", " b", "", "é"][row % 7 % 4],
    };
    let rows = || 0..50_000;
    let table = Table::new([
        ("label", Column::texts(rows().map(label))),
        ("seconds", Column::floats(rows().map(|row| row as f64 / 8.0))),
        ("item", Column::integers(rows().map(|row| row as i64 / 5))),
        ("worker", Column::texts(rows().map(|row| format!("w{} ", row % 11)))),
    ]);
    let line = |row| format!("{},{},{},w{} \n", label(row), row as f64 / 8.0, row / 5, row % 11);
    let csv = format!("label,seconds,item,worker\n{}", String::from_iter(rows().map(line)));
    let [ours, theirs] = [Source::table("t", table.unwrap()), Source::stream("t", csv.as_bytes())]
        .map(|source| Reader::new().read_all([source], Monitor::default()).unwrap());
    assert_eq!(triples(&ours.0), triples(&theirs.0));
    assert_eq!(ours.1.to_string(), theirs.1.to_string());
}

#[test]
fn a_fault_far_down_is_placed_and_reading_can_be_cancelled() {
    let rows = || 0..40_000;
    let table = long(
        Column::integers(rows().map(|row| row / 4)),
        Column::integers(rows().map(|row| (row != 33_333).then_some(row % 4))),
        Column::booleans(rows().map(|row| row % 3 == 0)),
    );
    let error = Reader::new().read_table(&table).unwrap_err();
    assert_eq!(error.to_string(), "the table, row 33333, column 1: the worker is empty");
    assert_eq!((error.row(), error.column(), error.line()), (Some(33_333), Some(2), None));

    let stopped =
        Reader::new().read_all([(&table).into()], Monitor::new(&|_| ControlFlow::Break(())));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn row_names_are_the_items_unless_an_update_has_them_already() {
    let named = |names| wide().with_row_names(texts(names)).unwrap();
    let reader = Reader::new().format(Format::Wide);
    let first = reader.read_table(&named("p,q,r")).unwrap();
    assert_eq!(Vec::from_iter(first.items().iter()), ["p", "q", "r"]);
    let later = |names| reader.clone().after(&first).read_table(&named(names)).unwrap();
    assert_eq!(Vec::from_iter(later("s,t,u").items().iter()), ["p", "q", "r", "s", "t", "u"]);
    assert_eq!(later("p,q,r").items().len(), 6);
    assert_eq!(reader.read_table(&named("p,,r")).unwrap_err().row(), Some(1));
}

#[test]
fn a_table_serves_known_classes_questions_and_tasks() {
    let labels = votes(texts("NA,NA,EU,EU"));
    let gold = |classes| Table::new([("item", texts("x,y")), ("truth", texts(classes))]).unwrap();
    assert_eq!(
        Reader::new().read_truth(&gold("NA,")).unwrap().iter().collect::<Vec<_>>(),
        [("x", "NA")]
    );
    let run =
        |gold| Aggregate::new().reading(Reading::new().files([labels.clone()]).gold(gold)).run();
    assert_eq!(run(gold("NA,EU")).unwrap().table().unwrap().n_rows(), 2);

    let columns = [
        ("item", "x,x,x,x"),
        ("worker", "ann,bo,ann,bo"),
        ("question", "size,size,colour,colour"),
        ("label", "big,big,red,NA"),
    ];
    let table = Table::new(columns.map(|(name, cells)| (name, texts(cells)))).unwrap();
    let (found, _) = Reader::new().read_questions([(&table).into()], Monitor::default()).unwrap();
    let sizes = Vec::from_iter(found.iter().map(|(name, data)| (name.as_str(), data.n_labels())));
    assert_eq!(sizes, [("size", 2), ("colour", 2)]);
}
