//! What Potato, Qualtrics and pandas write, and codes that look like numbers.

use std::fs;

use serde_json::{Map, Value, json};

use crate::support::*;

fn with_inputs() -> Workspace {
    let space = Workspace::new();
    let files = root().join("tests/data/files");
    let copy = format!("cp -r '{}'/{{potato-,qualtrics-,codes,float-ids}}* .", files.display());
    assert_eq!(space.shell(&copy).code, Some(0));
    space
}

/// `expected` has a vote for each word.
#[track_caller]
fn assert_votes(space: &Workspace, arguments: &str, expected: &str) {
    let Outcome { stdout, stderr, .. } = space.run(&format!("convert {arguments}"));
    let [found, expected] = [&*stdout, expected].map(|votes| {
        let mut votes = Vec::from_iter(votes.split_whitespace());
        votes.retain(|&vote| vote != "item,worker,label");
        votes.sort_unstable();
        votes
    });
    assert_eq!(found, expected, "{arguments}: {stderr}");
}

fn write(space: &Workspace, name: &str, text: &str) {
    fs::create_dir_all(space.path(name).parent().unwrap()).unwrap();
    space.write(name, text);
}

/// A long table with a vote for each word.
fn write_votes(space: &Workspace, name: &str, votes: &str) {
    space.write(name, &format!("item,worker,label\n{}\n", votes.replace(' ', "\n")));
}

/// Each answer is the names and values of the inputs of the question `q`, on the items 0, 1 and so on.
fn write_state(space: &Workspace, folder: &str, user: &str, answers: &[&[(&str, &str)]]) {
    let input = |&(name, value): &(&str, &str)| json!([{"schema": "q", "name": name}, value]);
    let answers = answers.iter().map(|inputs| Value::from_iter(inputs.iter().map(input)));
    let answers = Map::from_iter((0..).map(|item: u8| item.to_string()).zip(answers));
    let state = json!({"user_id": user, "instance_id_ordering": Vec::from_iter(answers.keys()), "instance_id_to_label_to_value": answers});
    write(space, &format!("{folder}/{user}/user_state.json"), &state.to_string());
}

#[test]
fn exports_are_read_with_no_options() {
    let space = with_inputs();
    let inputs = "potato-pairwise potato-multirate potato-truefalse potato-current \
        potato-current/annotation_output potato-current/export potato-current/export/annotations.csv \
        potato-current/export/annotations.jsonl qualtrics-german.csv qualtrics-status.csv";
    for input in inputs.split(' ') {
        let name = input.split(['/', '.']).next().unwrap();
        assert_votes(&space, input, &space.read(&format!("{name}.expected.csv")));
    }
}

#[test]
fn potato_s_other_files_add_no_votes() {
    let space = with_inputs();
    let expected = space.read("potato-current.expected.csv");
    let (output, export) = ("potato-current/annotation_output", "potato-current/export");
    write(&space, &format!("{output}/user_config.json"), "{\"username\": \"ann\"}");
    write(&space, &format!("{output}/project.sqlite"), "SQLite");
    for format in ["csv", "jsonl"] {
        let text = space.read(&format!("{export}/annotations.{format}"));
        write(&space, &format!("{output}/exports/{format}/annotations.{format}"), &text);
    }
    let changes = "user_id,instance_id,new_label\nann,i0,positive\n";
    write(&space, &format!("{export}/annotation_changes.csv"), changes);
    for input in [output, export, &format!("{output}/exports")] {
        assert_votes(&space, input, &expected);
    }

    write(&space, "other/annotations.csv", "item,worker,label\n1,ann,a\n1,bo,b\n");
    write(&space, "other/trials.csv", "item,worker,label\n2,ann,a\n");
    assert_votes(&space, "other", "1,ann,a 1,bo,b 2,ann,a");
}

#[test]
fn potato_s_keys_are_not_ratings() {
    let space = Workspace::new();
    write_state(&space, "keys", "ann", &[&[("yes", "1")], &[("no", "2")], &[("yes", "1")]]);
    write_state(&space, "keys", "bo", &[&[("yes", "true"), ("no", "false")], &[("no", "n")]]);
    assert_votes(&space, "keys", "0,ann,yes 1,ann,no 2,ann,yes 0,bo,yes 1,bo,no");

    write_state(&space, "rows", "ann", &[&[("x", "1"), ("y", "2")], &[("x", "2"), ("y", "2")]]);
    space.fails("convert rows", 1, &["several questions", "q.x", "q.y"]);
    write_state(&space, "rows", "bo", &[&[("x", "1"), ("y", "3")]]);
    assert_votes(&space, "rows --label x", "0,ann,1 1,ann,2 0,bo,1");
    assert_votes(&space, "rows --label q.y", "0,ann,2 1,ann,2 0,bo,3");

    for name in ["number", "slider", "select-one", "scale_value", "confidence_level"] {
        write_state(&space, name, "ann", &[&[(name, "3"), ("justification", "it is")]]);
        assert_votes(&space, name, "0,ann,3");
    }
}

#[test]
fn potato_s_columns_are_told_from_others() {
    let space = Workspace::new();
    for (columns, rows, expected) in [
        ("q.1.a.b,q.1.c", "a.b,\n0,bo,,c", "0,ann,a.b 0,bo,c"),
        ("q.a,q.b,q", "a,b,b\n0,bo,a,,", "0,ann,b 0,bo,a"),
        ("annotator_origin,q.a,s._spans", "human,a,[]\n0,bo,llm,a,", "0,ann,a 0,bo,a"),
        ("label,meta.source", "a,web\n0,bo,b,web", "0,ann,a 0,bo,b"),
    ] {
        space.write("table.csv", &format!("instance_id,user_id,{columns}\n0,ann,{rows}\n"));
        assert_votes(&space, "table.csv", expected);
    }
}

#[test]
fn qualtrics_is_read_in_any_language() {
    let space = Workspace::new();
    space.write(
        "survey.csv",
        "StartDate,Status,ResponseId,DistributionChannel,Q1,Q2\n\
         Startdatum,Antworttyp,Antwort-ID,Verteilungskanal,Bild 1?,Bild 2?\n\
         2024-01-01,IP-Adresse,R_a,anonymous,x,y\n\
         2024-01-01,Importiert,R_b,,x,y\n\
         2024-01-01,48,R_c,email,x,x\n\
         2024-01-01,Umfragevorschau,R_d,,y,y\n\
         2024-01-01,Imported Spam,R_e,,y,y\n\
         2024-01-01,Esikatselu,R_f,preview,y,y\n",
    );
    assert_votes(&space, "survey.csv", "Q1,R_a,x Q2,R_a,y Q1,R_b,x Q2,R_b,y Q1,R_c,x Q2,R_c,x");
}

#[test]
fn codes_are_apart_if_one_worker_uses_both() {
    let space = with_inputs();
    let rows = table(&space.read("codes.csv"));
    let votes = rows.iter().flat_map(|row| {
        ["coder1", "coder2"].map(|coder| format!("{},{coder},{}", row["item"], row[coder]))
    });
    let votes = Vec::from_iter(votes).join(" ");
    write_votes(&space, "reversed.csv", &Vec::from_iter(votes.rsplit(' ')).join(" "));
    for arguments in ["codes.csv", "reversed.csv", "codes.csv --classes 2.1,2.10,2.2,3.1"] {
        assert_votes(&space, arguments, &votes);
    }
    assert_votes(
        &space,
        "codes.csv --ordinal",
        &votes.replace("2.10", "2.1").replace("2.1", "2.10"),
    );

    write_votes(&space, "sets.csv", "a,ann,3.1|2.1 a,bo,2.1 b,ann,2.10 b,bo,3.1");
    assert!(space.run("convert sets.csv --multi-label").stdout.contains("b,ann,2.10"));

    for (short, long, other) in
        [("1", "1.0", "ann"), ("2.5", "2.50", "ann"), ("0.1", "0.10", "ann"), ("2.1", "2.10", "bo")]
    {
        let votes = format!("a,ann,{short} b,ann,{short} c,{other},{long} c,cy,7");
        write_votes(&space, "numbers.csv", &votes);
        assert_votes(&space, "numbers.csv", &votes.replace(long, short));
    }
}

#[test]
fn a_saved_fit_keeps_its_reading_of_codes() {
    let space = with_inputs();
    let label_of = |arguments: &str, item: &str| {
        let rows = space.table(arguments);
        rows.iter().find(|row| row["item"] == item).unwrap()["label"].clone()
    };
    space.write("gold.csv", "item,truth\n1,\"2,10\"\n");
    assert_eq!(label_of("aggregate codes.csv --gold gold.csv", "1"), "2.10");
    space.run("aggregate codes.csv --save codes.fit");
    write_votes(&space, "new.csv", "x,coder1,2.10 x,coder2,2.10 y,coder1,3.1");
    assert_eq!(label_of("predict codes.fit new.csv", "x"), "2.10");
    assert_eq!(label_of("aggregate new.csv --update codes.fit", "1"), "2.1");

    space.run("aggregate codes.csv --multi-label --save sets.fit");
    write_votes(&space, "new.csv", "x,coder1,2.10 y,coder2,2.1");
    assert_eq!(column(&space.table("predict sets.fit new.csv"), "labels"), ["2.10", "2.1"]);

    // The fit has bo's first vote as 2.1, which bo never wrote.
    write_votes(&space, "old.csv", "a,ann,2.1 a,bo,2.10 b,ann,2.1 c,ann,3 c,bo,3");
    write_votes(&space, "new.csv", "d,bo,2.10 d,cy,2.10");
    space.run("aggregate old.csv --save numbers.fit");
    assert_eq!(label_of("aggregate new.csv --update numbers.fit", "d"), "2.1");
}

#[test]
fn sets_of_codes_are_scored_apart() {
    let space = Workspace::new();
    space.write("result.csv", "item,labels\na,2.1\nb,2.10\n");
    space.write("truth.csv", "item,truth\na,2.10\nb,2.10\n");
    let scores = space.run("evaluate result.csv --truth truth.csv --multi-label").stdout;
    let accuracy = scores.lines().find(|line| line.starts_with("accuracy")).unwrap();
    assert!(accuracy.ends_with("0.5000"), "{scores}");
}

#[test]
fn ids_that_became_floats_draw_a_warning() {
    let space = with_inputs();
    write_votes(&space, "old.csv", "1,7,a 1,8,a 2,7,b 2,8,b");
    write_votes(&space, "new.csv", "3,7.0,a 3,8.0,a");
    space.write("key.csv", "doc,part,worker,label\n1,x,ann,a\n1.0,x,bo,b\n");
    space.run("aggregate old.csv --save old.fit");
    let [items, workers] = [
        "\"1\" and \"1.0\" are taken as different items",
        "\"7.0\" are taken as different workers",
    ];
    for (arguments, warning) in [
        ("convert float-ids.csv", items),
        ("convert float-ids.csv --multi-label", items),
        ("convert key.csv --item doc,part", "\"1.0 | x\" are taken as different items"),
        ("convert old.csv new.csv", workers),
        ("aggregate new.csv --update old.fit", workers),
    ] {
        assert!(space.run(arguments).stderr.contains(warning), "{arguments}");
    }
    assert!(!space.run("convert new.csv").stderr.contains("taken as different"));
}
