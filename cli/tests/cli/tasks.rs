//! One table of cases, whose outcomes are the same in Rust and on the command line. Python's tests run it too.

use crowdlabel::tasks::{self, Argument, Arity, Reading, Task};
use serde_json::{Value, json};

use crate::support::*;

/// The options that are given by their position.
const POSITIONAL: [(&str, &str); 2] = [("predict", "fit"), ("evaluate", "result")];

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(values) => values.iter().flat_map(texts).collect(),
        Value::String(text) => vec![text.clone()],
        other => vec![other.to_string()],
    }
}

fn flag(option: &str) -> Option<String> {
    Some(format!("--{}", option.replace('_', "-")))
}

/// The task of a case, and its command line.
fn both_forms(case: &Value, workspace: &Workspace) -> (crowdlabel::Result<Box<dyn Task>>, String) {
    let verb = case["verb"].as_str().unwrap();
    let (mut task, mut line) = (tasks::by_verb(verb).unwrap(), verb.to_owned());
    let mut refusals = Vec::new();
    for option in task.options() {
        let Some(value) = case["options"].get(option.name()) else { continue };
        let mut values = texts(value);
        if ["FILE", "FIT", "RESULT"].contains(&option.placeholder()) {
            values = values.iter().map(|name| workspace.path(name).display().to_string()).collect();
        }
        let arguments = Vec::from_iter(values.iter().cloned().map(Argument::Text));
        refusals.extend(task.set(option.name(), &arguments).err());
        let (flag, value) = (flag(option.name()).unwrap(), values.join(","));
        if POSITIONAL.contains(&(verb, option.name())) {
            line = line.replacen(verb, &format!("{verb} {value}"), 1);
        } else if option.name() == "files" {
            line += &format!(" {}", values.join(" "));
        } else if option.arity() == Arity::Flag {
            line += &format!(" {flag}");
        } else {
            line += &format!(" {flag} {value}");
        }
    }
    (refusals.pop().map_or(Ok(task), Err), line)
}

#[test]
fn every_case_has_one_outcome_in_rust_and_on_the_command_line() {
    let workspace = Workspace::with_examples().with_files_of("tests/data/tasks");
    for case in workspace.read("cases.jsonl").lines() {
        let case: Value = serde_json::from_str(case).unwrap();
        let expected = |key: &str| case[key].as_str();
        let extension = if case["verb"] == "report" { "html" } else { "csv" };
        let [ours, theirs] = ["rust", "shell"].map(|name| format!("{name}.{extension}"));

        let (task, line) = both_forms(&case, &workspace);
        let outcome = task.and_then(|mut task| {
            task.set("output", &[Argument::Input(workspace.path(&ours).into())])?;
            task.run()
        });
        let shell = workspace.shell(&format!("crowdlabel {line} -o {theirs}"));
        match outcome {
            Ok(outcome) => {
                assert_eq!((expected("error"), shell.code), (None, Some(0)), "{line}");
                let (warnings, notes): (Vec<_>, Vec<_>) =
                    shell.stderr.lines().partition(|line| line.starts_with("warning: "));
                let shown =
                    outcome.warnings().iter().map(|it| format!("warning: {}", it.describe(flag)));
                assert_eq!(Vec::from_iter(shown), warnings, "{line}");
                assert_eq!(
                    Vec::from_iter(outcome.notes().iter().map(|it| it.describe(flag))),
                    notes
                );
                let has =
                    |phrase| outcome.warnings().iter().any(|it| it.to_string().contains(phrase));
                assert!(expected("warning").is_none_or(has), "{line}: {warnings:?}");

                let table = workspace.read(&ours);
                assert_eq!(table, workspace.read(&theirs), "{line}");
                let rows = Vec::from_iter(table.lines());
                assert!(expected("header").is_none_or(|it| it == rows[0]), "{line}: {}", rows[0]);
                assert!(expected("row").is_none_or(|it| table.contains(it)), "{line}: {table}");
                let n_rows = rows.len() as u64 - 1;
                assert_eq!(case["n_rows"].as_u64().unwrap_or(n_rows), n_rows, "{line}");
            }
            Err(error) => {
                let kind = format!("{:?}", error.kind());
                assert_eq!(expected("error"), Some(kind.as_str()), "{line}: {error}");
                assert!(
                    error.to_string().contains(expected("message").unwrap()),
                    "{line}: {error}"
                );
                assert_eq!(shell.code, Some(if kind == "Setting" { 2 } else { 1 }), "{line}");
                let shown = format!("error: {}\n", error.describe(flag));
                assert!(shell.stderr.ends_with(&shown), "{line}: {}", shell.stderr);
            }
        }
    }
    assert!(!workspace.has_leftovers());
}

#[test]
fn a_task_is_plain_data() {
    let reading = Reading::new().files(["a.csv"]).classes(["1e3", "2"]).ordinal(true);
    let task = tasks::Next::new().budget(50).reading(reading);
    let map = json!({"budget": 50, "files": ["a.csv"], "classes": ["1e3", 2], "ordinal": true});
    assert_eq!(serde_json::to_value(&task).unwrap(), map);
    let read: tasks::Next = serde_json::from_value(map.clone()).unwrap();
    assert_eq!(serde_json::to_value(&read).unwrap(), map);

    let error = serde_json::from_value::<tasks::Next>(json!({"bugdet": 50})).unwrap_err();
    assert!(error.to_string().contains("no option \"bugdet\""));
}

#[test]
fn a_task_takes_labels_and_fits_from_memory() {
    let labels = [("a", "ann", "cat"), ("a", "bo", "cat"), ("b", "ann", "dog"), ("b", "bo", "cat")];
    let labels = crowdlabel::Annotations::from_triples(labels).unwrap();
    let vote = tasks::Fitting::new().model("majority");
    let task = tasks::Aggregate::new().reading(Reading::new().files([labels])).fitting(vote);
    let fit = task.run().unwrap().fit().unwrap().clone();
    let review = tasks::Review::new().reading(Reading::new().fit(fit.clone())).run().unwrap();
    assert_eq!(review.table().unwrap().n_rows(), 1);

    let task = tasks::Aggregate::new().reading(Reading::new().fit(fit));
    assert_eq!(task.run().unwrap_err().problem(), "this task takes no `fit`");
    assert!(serde_json::to_value(&task).is_err());
}

#[test]
fn truth_may_name_an_item_by_the_columns_that_a_result_has() {
    let workspace = Workspace::new().with_files_of("tests/data/tasks");
    workspace.run("aggregate parts.csv --item system,prompt --model majority -o result.csv");
    // The vote is wrong on a's first prompt only.
    let scores = workspace.json("evaluate <(cat result.csv) --truth <(cat parts-truth.csv) --json");
    assert_eq!([&scores["n_items"], &scores["accuracy"]], [&json!(3), &json!(2.0 / 3.0)]);
}

#[test]
fn a_prediction_names_and_keeps_as_its_fit_did() {
    let workspace = Workspace::new().with_files_of("tests/data/tasks");
    workspace.run("aggregate parts.csv --item system,prompt --keep text --save parts.fit");
    workspace.write("new.csv", "prompt,system,worker,label,text\n7,a,ann,pass,x\n7,b,ann,fail,y\n");
    let rows = workspace.table("predict parts.fit new.csv");
    assert_eq!([column(&rows, "item"), column(&rows, "text")], [["a | 7", "b | 7"], ["x", "y"]]);
}

#[test]
fn other_files_are_joined_on_the_column_that_named_the_items() {
    let workspace = Workspace::new();
    workspace.write("labels.csv", "qid,worker,label\n1,a,cat\n1,b,cat\n2,a,dog\n2,b,dog\n");
    workspace.write("about.csv", "id,qid,label,truth\n2,1,one,dog\n1,2,two,dog\n");
    workspace.run("aggregate labels.csv --item qid --save a.fit");
    for labels in ["labels.csv --item qid", "--update a.fit"] {
        let line = format!("aggregate {labels} --item-data - --keep label < about.csv");
        assert_eq!(column(&workspace.table(&line), "item_label"), ["one", "two"]);
    }
    workspace.write("gold.csv", "id,qid,truth\n2,1,dog\n");
    let rows = workspace.table("aggregate labels.csv --item qid --gold gold.csv");
    assert_eq!(column(&rows, "label"), ["dog", "dog"]);
}

#[test]
fn kept_columns_do_not_mislead_the_commands_that_read_a_result() {
    let workspace = Workspace::with_examples();
    workspace.write("about.csv", "item,labels,score,rank,gold\ni1,x,1,1,cat\n");
    let keep = "--item-data about.csv --keep labels,score,rank,gold";
    let accuracy = |options: &str| {
        workspace.run(&format!("aggregate pets.csv {options} -o result.csv"));
        workspace.json("evaluate result.csv --truth pets-truth.csv --json")["accuracy"].clone()
    };
    assert_eq!(accuracy(keep), accuracy(""));
    workspace.run(&format!("audit pets.csv --draw 30 {keep} | sed '2,$s/,/,cat/' > sample.csv"));
    assert_eq!(workspace.json("audit pets.csv --checked sample.csv --json")["n_checked"], 30);
}

#[test]
fn gold_that_a_ranking_has_counts_once() {
    let workspace = Workspace::with_examples();
    workspace.write("gold.csv", "item,score\nash,1\nbirch,2\ncedar,3\n");
    let once = workspace.run("rank battles.csv --gold gold.csv --save a.fit").stdout;
    assert_eq!(workspace.run("rank --update a.fit --gold gold.csv").stdout, once);
}

#[test]
fn the_sampler_does_not_write_over_a_classifiers_file() {
    let workspace = Workspace::with_examples();
    workspace.write("classifier.csv", "item,bird,cat,dog\ni1,0.05,0.05,0.9\n");
    workspace.fails("sample pets.csv --probabilities classifier.csv", 2, &["no earlier result"]);
    for _ in 0..2 {
        workspace.run("sample pets.csv --draws 10 --probabilities result.csv");
    }
}
