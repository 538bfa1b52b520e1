//! A plan is judged by what it yields, and so is every suggestion.

use crowdlabel::io::{Account, Reader, Source, WorkerFrom};
use crowdlabel::*;

use crate::support::*;

const WORKERS: [&str; 3] = ["ann", "bo", "cy"];

/// Workers mostly give an item's own label, of `n`.
fn label(item: usize, worker: usize, n: usize) -> usize {
    (item * item / 3 + usize::from((item + 2 * worker).is_multiple_of(7))) % n
}

fn pet(item: usize, worker: usize) -> &'static str {
    ["cat", "dog", "fox"][label(item, worker, 3)]
}

/// A row for each of three workers on each item.
fn long(header: &str, n_items: usize, row: impl Fn(usize, usize) -> String) -> String {
    lines(header, 3 * n_items, |at| row(at / 3, at % 3))
}

fn lines(header: &str, n_rows: usize, row: impl Fn(usize) -> String) -> String {
    let rows = (0..n_rows).map(row);
    Some(header.to_owned())
        .filter(|it| !it.is_empty())
        .into_iter()
        .chain(rows)
        .map(|it| it + "\n")
        .collect()
}

fn read_with(reader: Reader, files: &[&str]) -> Result<(Annotations, Account)> {
    let source =
        |(text, name): (&&str, &str)| Source::bytes(format!("{name}.csv"), text.as_bytes());
    reader.read_all(files.iter().zip(WORKERS).map(source), Monitor::default())
}

fn read(text: &str) -> Result<Annotations> {
    read_with(Reader::new(), &[text]).map(|(data, _)| data)
}

/// The numbers of items, workers and labels.
fn size(data: &Annotations) -> [usize; 3] {
    [data.items().len(), data.workers().len(), data.n_labels()]
}

fn suggestions<T>(outcome: Result<T>) -> Vec<String> {
    let error = assert_refused(outcome, &[]);
    error.remedy().unwrap().suggestions().iter().map(ToString::to_string).collect()
}

fn warnings(data: &Annotations) -> String {
    data.warnings().iter().map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn a_second_column_of_the_item_is_asked_about_however_far_down_it_shows() {
    for n_prompts in [6, 700] {
        let row = |item: usize, worker: usize| {
            let (system, prompt) = (["alpha", "beta"][item / n_prompts], item % n_prompts);
            format!("{prompt},{system},{},{}", WORKERS[worker], pet(item, worker))
        };
        let text = long("item,system,worker,label", 2 * n_prompts, row);
        let items = if n_prompts == 6 { "12" } else { "1,400" };
        assert_refused(
            read(&text),
            &[&format!("`item` item,system ({items} items, 3 workers, the labels")],
        );
        let (told, _) = read_with(Reader::new().item("item"), &[&text]).unwrap();
        assert_eq!(size(&told), [n_prompts, 3, 6 * n_prompts]);
        assert!(warnings(&told).contains("repeated labels"));
        // A round is no part of an item.
        assert_eq!(size(&read(&text.replacen("system", "round", 1)).unwrap()), size(&told));
    }
}

#[test]
fn rows_of_counts_are_not_summed_in_silence() {
    let counts = |row: usize| ["5,0,0", "1,4,0", "0,2,3"][row % 3];
    let text = lines("item,cat,dog,fox", 30, |row| format!("{},{}", row.min(28), counts(row)));
    assert!(warnings(&read(&text).unwrap()).contains("added the votes of 1 row"));
    let text = lines("item,view,cat,dog,fox", 12, |row| {
        format!("{},{},{}", row / 2, ["front", "side"][row % 2], counts(row))
    });
    assert_eq!(suggestions(read(&text))[0], "`format` counts `item` item,view");
}

#[test]
fn a_list_in_a_record_does_not_multiply_its_counts() {
    let record = |item: usize| {
        let events = vec![r#"{"kind": "view", "answer": "seen"}"#; 1 + item % 3].join(", ");
        format!(
            r#"{{"id": {item}, "log": [{events}], "tally": {{"cat": {}, "dog": {}}}}}"#,
            9 * (item % 2),
            10 - 9 * (item % 2)
        )
    };
    let reader = Reader::new().format(io::Format::Counts).worker("tally.cat,tally.dog");
    let (data, _) = read_with(reader, &[&lines("", 9, record)]).unwrap();
    assert_eq!((size(&data), data.classes().iter().collect()), ([9, 0, 90], vec!["cat", "dog"]));
}

#[test]
fn maps_of_workers_and_of_counts_are_read_however_many_their_keys() {
    let votes = |item: usize| {
        let entries =
            (0..3).map(|worker| format!(r#""u{}": "{}""#, item + worker, pet(item, worker)));
        format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
    };
    let records = lines("", 1200, |item| {
        format!(r#"{{"id": {item}, "label": "cat", "checks": {}}}"#, votes(item))
    });
    let cells =
        lines("id,checks", 1200, |item| format!("{item},\"{}\"", votes(item).replace('"', "'")));
    for text in [records, cells] {
        let data = read(&text).unwrap();
        assert_eq!(
            (size(&data), &triples(&data)[4]),
            ([1200, 1202, 3600], &("1".into(), "u2".into(), "cat".into()))
        );
    }
    let counts = |item: usize| {
        ["{'cat': 5}", "Counter({'dog': 4, 'cat': 1})", "{'fox': 3, 'dog': 2}"][item % 3]
    };
    let data = read(&lines("id,crowd", 6, |item| format!("{item},\"{}\"", counts(item)))).unwrap();
    assert_eq!((size(&data), data.classes().len()), ([6, 0, 30], 3));
}

#[test]
fn classes_may_list_their_workers() {
    let row = |item: usize| {
        let choosers = |class| {
            Vec::from_iter((0..3).filter(|&it| pet(item, it) == class).map(|it| WORKERS[it]))
                .join(";")
        };
        format!("{item},{}", ["cat", "dog", "fox"].map(choosers).join(","))
    };
    let mut found = triples(&read(&lines("item,cat,dog,fox", 12, row)).unwrap());
    let plain = long("item,worker,label", 12, |item, it| {
        format!("{item},{},{}", WORKERS[it], pet(item, it))
    });
    let mut expected = triples(&read(&plain).unwrap());
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn blocks_of_questions_are_told_by_their_agreement() {
    for header in ["id,ann_pet,ann_host,bo_pet,bo_host", "id,pet.ann,host.ann,pet.bo,host.bo"] {
        let row = |item: usize| {
            format!(
                "{item},{},{},{},{}",
                pet(item, 0),
                pet(item / 3 + 1, 0),
                pet(item, 1),
                pet(item / 3 + 1, 1)
            )
        };
        let text = lines(header, 60, row);
        assert_eq!(suggestions(read(&text)), ["`label` pet", "`label` host"]);
        let (questions, _) = Reader::new()
            .read_questions([Source::bytes("x", text.as_bytes())], Monitor::default())
            .unwrap();
        let sizes = Vec::from_iter(questions.iter().map(|(name, data)| (&**name, size(data))));
        assert_eq!(sizes, [("pet", [60, 2, 120]), ("host", [60, 2, 120])]);
    }
    // Two models with two prompts each are four workers.
    let row =
        |item: usize| format!("{item},{}", [0, 1, 2, 3].map(|worker| pet(item, worker)).join(","));
    assert_eq!(
        size(&read(&lines("id,big_plain,big_cot,small_plain,small_cot", 60, row)).unwrap()),
        [60, 4, 240]
    );
}

#[test]
fn files_are_aligned_by_row_only_on_request_and_if_equally_long() {
    let files = [0, 1, 2].map(|worker| lines("label", 9, |item| pet(item, worker).to_owned()));
    let files = files.each_ref().map(String::as_str);
    assert_eq!(suggestions(read_with(Reader::new(), &files)), ["`worker_from` file"]);
    let by_file = || Reader::new().worker_from(WorkerFrom::File);
    assert_eq!(size(&read_with(by_file(), &files).unwrap().0), [9, 3, 27]);
    assert_refused(read_with(by_file(), &[files[0], "label\ncat\ndog\n"]), &["2 rows", "has 9"]);
}

#[test]
fn a_label_that_is_the_items_own_is_not_given_to_each_worker() {
    let text = long("item,worker,label,guess", 12, |item, it| {
        format!("{item},{},{},{}", WORKERS[it], pet(item, 3), pet(item, it))
    });
    assert_eq!(suggestions(read(&text))[0], "`label` guess");
    // A worker's age is no label, however many such columns there are.
    let text = long("item,worker,age,sex,pet", 12, |item, it| {
        format!("{item},{},3{it},{},{}", WORKERS[it], it % 2, pet(item, it))
    });
    assert_eq!(read(&text).unwrap().classes().iter().collect::<Vec<_>>(), ["cat", "dog", "fox"]);
}

#[test]
fn spans_boxes_and_scores_are_not_classes() {
    let spans = long("item,worker,start,end,label", 12, |item, it| {
        format!("{},{it},{},{},PER", item / 2, 5 * item + it, 5 * item + 4)
    });
    assert_refused(read(&spans), &["\"start\", \"end\" mark spans"]);
    let boxes = long("image,rater,x,y,width,height", 12, |item, it| {
        format!("{item},{it},{},{},{},9", 7 * item + it, item + it, 30 + it)
    });
    assert_refused(read(&boxes), &["mark boxes"]);
    // Workers who are given a span label it as a whole.
    let given = long("item,worker,start,end,label", 12, |item, it| {
        format!("{item},{it},{item},{},{}", item + 4, pet(item, it))
    });
    assert_eq!(size(&read(&given).unwrap()), [12, 3, 36]);

    let score = |item: usize, worker: usize| format!("0.{}", 101 + 13 * item + 2 * worker);
    let scores =
        long("item,worker,score", 40, |item, it| format!("{item},{it},{}", score(item, it)));
    assert_refused(read(&scores), &["decimal scores"]);
    assert_refused(
        read(&lines("item,ann,bo", 40, |item| {
            format!("{item},{},{}", score(item, 0), score(item, 1))
        })),
        &["decimal scores"],
    );
    assert!(read_with(Reader::new().scheme(Scheme::new().ordinal(true)), &[&scores]).is_ok());
    let codes = long("item,worker,code", 90, |item, it| {
        format!("{item},{it},{}.{}", item % 9, 1 + label(item, it, 4))
    });
    assert!(read(&codes).unwrap().classes().len() > 20);
}

#[test]
fn what_is_left_out_or_ignored_is_named() {
    let text =
        long("item,worker,label,note", 3, |item, it| format!("{item},{it},{},hm", pet(item, it)));
    let (_, account) = read_with(Reader::new(), &[&text]).unwrap();
    assert!(account.to_string().ends_with("left out the column \"note\""), "{account}");
    let reader = Reader::new().format(io::Format::Wide).label("ann");
    let (data, _) = read_with(reader, &["item,ann,bo\n1,cat,cat\n2,dog,cat\n"]).unwrap();
    assert!(warnings(&data).contains("ignored `label`"));
    let (data, _) =
        read_with(Reader::new().separator(';'), &[r#"{"a": {"w": 1, "v": 2}}"#]).unwrap();
    assert!(warnings(&data).contains("ignored `separator`"));
}

#[test]
fn a_table_without_a_header_may_list_its_votes() {
    let text = lines("", 30, |item| {
        format!("w{item}\t0.{}\t{:?}", 11 + 2 * item, [0, 1, 2, 3].map(|it| label(item, it, 5)))
    });
    assert_eq!(suggestions(read(&text)), ["`format` votes"]);
}

#[test]
fn a_blank_line_keeps_its_place_among_aligned_rows() {
    let files = ["label\ncat\n\ndog\nfox\n", "label\ncat\ncat\n\nfox\n"];
    let (data, _) = read_with(Reader::new().worker_from(WorkerFrom::File), &files).unwrap();
    let labels = Vec::from_iter(triples(&data).into_iter().map(|(item, _, label)| item + &label));
    assert_eq!(labels, ["1cat", "1cat", "3dog", "4fox", "4fox", "2cat"]);
    let sure = [0, 1]
        .map(|it| lines("label,confidence", 9, |item| format!("{},{}", pet(item, it), item + it)));
    let sure = read_with(Reader::new().worker_from(WorkerFrom::File), &[&sure[0], &sure[1]]);
    assert_eq!(size(&sure.unwrap().0), [9, 2, 18]);
}

#[test]
fn columns_about_the_item_are_neither_workers_nor_classes() {
    let votes = |item: usize| [0, 1, 2].map(|worker| label(item, worker, 3).to_string()).join(",");
    let wide = lines("id,difficulty,rater1,rater2,rater3", 30, |item| {
        format!("{item},{},{}", item / 5 % 3, votes(item))
    });
    assert_eq!(suggestions(read(&wide))[0], "`worker` rater1,rater2,rater3");
    let people =
        lines("participant,coder1,coder2,coder3", 12, |item| format!("P{item},{}", votes(item)));
    assert_eq!(size(&read(&people).unwrap()), [12, 3, 36]);
    let counts = lines("cat,image,length,dog", 12, |item| {
        format!("{},p{item},{},{}", item % 6, 7 * item * item, 5 - item % 6)
    });
    assert_eq!(size(&read(&counts).unwrap()), [12, 0, 60]);
    let tally = lines("item,source,label,votes", 8, |row| {
        format!("{},{},{},{}", row / 2, row / 4, ["cat", "dog"][row % 2], 1 + row % 2)
    });
    assert_eq!(size(&read(&tally).unwrap()), [4, 0, 12]);
}

#[test]
fn parts_of_an_item_that_different_workers_saw_are_told_by_their_agreement() {
    let row = |item: usize, it: usize| {
        format!(
            "{},{},w{},{}",
            item / 2,
            ["old", "new"][item % 2],
            (3 * item + it) % 11,
            pet(5 * item, it)
        )
    };
    assert_eq!(
        suggestions(read(&long("prompt,system,worker,label", 30, row))),
        ["`item` prompt,system"]
    );
}

#[test]
fn counts_in_rows_and_sets_are_not_merged_in_silence_either() {
    let counts = lines("item,label,count", 8, |row| {
        format!("{},{},3", row % 2, ["cat", "dog"][row / 2 % 2])
    });
    assert!(warnings(&read(&counts).unwrap()).contains("added the votes of 4 rows"));
    let sets = long("item,system,worker,label", 1400, |item, it| {
        format!("{},{},{it},{}|owl", item % 700, item / 700, pet(item, it))
    });
    let outcome =
        Reader::new().read_ticks([Source::bytes("x", sets.as_bytes())], None, Monitor::default());
    assert_eq!(suggestions(outcome), ["`item` item,system"]);
}

#[test]
fn other_objects_and_times_are_not_taken_for_votes_or_spans() {
    let files = [0, 1].map(|it| {
        lines("", 1100, |item| {
            format!(
                r#"{{"id": {item}, "label": "{}", "flags": {{"spam": false, "f{}": false}}}}"#,
                pet(item, it),
                item % 2
            )
        })
    });
    assert_eq!(
        size(&read_with(Reader::new(), &[&files[0], &files[1]]).unwrap().0),
        [1100, 2, 2200]
    );
    let timed = long("item,worker,label,start,end", 12, |item, it| {
        format!("{item},{it},{},{},{}", pet(item, it), 9 * item + it, 9 * item + 7)
    });
    assert_eq!(size(&read(&timed).unwrap()), [12, 3, 36]);
    assert_refused(read_with(Reader::new().worker("wroker"), &[&timed]), &["no column \"wroker\""]);
}
