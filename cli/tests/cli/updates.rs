//! Saved work is safe: an update holds what reading all the files would.

use crowdlabel::Fit;

use crate::support::*;

fn with_first_round(options: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.run(&format!("aggregate r1.csv --save r.fit {options}"));
    workspace
}

/// The vote has no start, so the two must agree to the byte.
#[track_caller]
fn assert_as_if_read_together(
    workspace: &Workspace,
    batch: &str,
    first: &str,
    later: &str,
) -> Table {
    workspace.run(&format!("aggregate r1.csv --model majority --save r.fit {first}"));
    let updated = workspace.run(&format!("aggregate {batch} --update r.fit {later}")).stdout;
    let together = format!("aggregate r1.csv {batch} --model majority {first} {later}");
    assert_eq!(updated, workspace.run(&together).stdout);
    table(&updated)
}

#[test]
fn corrections_replace_the_old_labels() {
    let workspace = Workspace::new();
    for (first, later) in [("", "--repeats last"), ("--repeats last", "")] {
        let result = assert_as_if_read_together(&workspace, "r2.csv", first, later);
        assert_eq!(
            (column(&result, "label"), column(&result, "n_labels")),
            (vec!["dog"; 2], vec!["2"; 2])
        );
    }
    workspace.run("aggregate r1.csv r2.csv --repeats first --save r.fit");
    workspace.fails(
        "aggregate r2.csv --update r.fit --repeats last",
        2,
        &["--repeats", "dropped 2"],
    );
}

#[test]
fn gold_reaches_items_of_earlier_and_later_batches() {
    let workspace = Workspace::new();
    let result = assert_as_if_read_together(&workspace, "r2.csv", "", "--gold gold-both.csv");
    assert_eq!(column(&result, "label"), ["dog", "cat"]);
    workspace.write("ahead.csv", "item,truth\na,cat\nc,cat\n");
    workspace.write("c.csv", "item,worker,label\nc,ann,dog\n");
    let result = assert_as_if_read_together(&workspace, "c.csv", "--gold ahead.csv", "");
    assert_eq!(column(&result, "label"), ["cat", "dog", "cat"]);
}

#[test]
fn an_update_honours_what_labels_are_said_to_mean() {
    let workspace = Workspace::new();
    for first in ["", "--classes cat,dog"] {
        let result =
            assert_as_if_read_together(&workspace, "unsure.csv", first, "--external 'not sure'");
        assert_eq!(column(&result, "tied"), ["false", "false", "true"]);
    }
    assert_as_if_read_together(&workspace, "r2.csv", "", "--classes dog,eel,cat");
    assert_as_if_read_together(&workspace, "r2.csv", "", "--external cat");
    workspace.run("aggregate r2.csv --update r.fit --classes dog,cat --ordinal --save o.fit");
    assert!(Fit::load(workspace.path("o.fit")).unwrap().data().is_ordinal());
    workspace.fails(
        "aggregate r2.csv --update r.fit --classes dog",
        1,
        &["earlier data", "\"cat\""],
    );
    workspace.fails("aggregate r2.csv --update r.fit --ordinal", 1, &["no order", "--classes"]);
}

#[test]
fn rows_without_names_are_new_items_or_refused() {
    let workspace = Workspace::new();
    workspace.run("aggregate w1.csv --save w.fit");
    assert_eq!(workspace.table("aggregate w2.csv --update w.fit --save w.fit").len(), 4);
    assert!(workspace.run("aggregate w1.csv --update w.fit").stderr.contains("counted twice"));
    workspace.fails("aggregate w2.csv --update w.fit", 1, &["w2.csv, line 2", "column of items"]);
}

#[test]
fn predict_honours_what_labels_are_said_to_mean() {
    let workspace = with_first_round("");
    let usual = workspace.table("predict r.fit r2.csv");
    let reordered = workspace.run("predict r.fit r2.csv --classes dog,cat").stdout;
    assert!(reordered.starts_with("item,label,confidence,tied,n_labels,p_dog,p_cat\n"));
    assert_eq!(table(&reordered), usual);

    workspace.write("mixed.csv", &(workspace.read("r2.csv") + "a,cy,not sure\n"));
    let mixed = workspace.table("predict r.fit mixed.csv --external 'not sure'");
    assert_eq!((&mixed[0]["p_dog"], &mixed[0]["n_labels"][..]), (&usual[0]["p_dog"], "3"));
    workspace.fails("predict r.fit mixed.csv", 1, &["line 4", "--update", "--external"]);
    workspace.fails("predict r.fit r2.csv --external cat", 2, &["--external", "as a class"]);
    workspace.fails("predict r.fit r2.csv --classes dog,eel", 2, &["--classes", "\"cat\""]);
    workspace.fails("predict r.fit r2.csv --ordinal", 2, &["--ordinal", "without an order"]);
}

#[test]
fn an_update_keeps_the_settings() {
    let workspace = with_first_round("--model dawid-skene --prevalence 0.9,0.1 --restarts 2");
    let summary = |options| {
        workspace.json(&format!("aggregate --update r.fit -o r.csv --summary - {options}"))
    };
    let kept = summary("r2.csv");
    assert_eq!((&kept["starts"], &kept["prevalence"][0]), (&3.into(), &0.9.into()));
    assert_eq!(summary("r2.csv --restarts 0")["starts"], 1);
    assert_eq!(summary("r2.csv --classes dog,cat")["prevalence"][0], 0.1);
    assert!(summary("unsure.csv")["warnings"].to_string().contains("give --prevalence again"));
}

/// A command, the columns that it reads, and a row in which `%s` stands for a new name.
const KINDS: [(&str, &str, &str); 4] = [
    ("aggregate", "item,worker,label", "%s,ann,cat"),
    ("aggregate --format counts", "item,cat,dog", "%s,3,1"),
    ("aggregate --multi-label", "item,worker,label", "%s,ann,cat|dog"),
    ("rank", "left,right,winner", "%s,old,old"),
];

#[test]
fn updates_at_once_lose_no_batch_of_any_kind() {
    for (command, header, row) in KINDS {
        let (workspace, batch) = (Workspace::new(), format!("printf '{header}\\n{row}\\n' new$n"));
        workspace.shell(&format!("n=0; {batch} | crowdlabel {command} - --save r.fit"));
        // Each batch comes late, so that every update has begun before any can end.
        let update =
            format!("(sleep 0.2; {batch}) | crowdlabel {command} - --update r.fit --save r.fit");
        let outcome = workspace.shell(&format!("for n in 1 2 3 4; do {update} & done; wait"));
        assert!(!outcome.stderr.contains("error"), "{}", outcome.stderr);
        let last = workspace.shell(&format!("n=5; {update}")).stdout;
        assert_eq!(last.matches("\nnew").count(), 6, "{command}: {last}");
        assert!(!workspace.has_leftovers());
    }
}

#[test]
fn a_batch_of_any_kind_that_is_applied_twice_draws_a_warning() {
    for (command, header, row) in KINDS {
        let workspace = Workspace::new();
        let write = |name: &str, numbers: std::ops::Range<usize>| {
            let rows: String =
                numbers.map(|n| row.replace("%s", &format!("new{n}")) + "\n").collect();
            workspace.write(name, &format!("{header}\n{rows}"));
        };
        write("a.csv", 0..30);
        write("b.csv", 30..32);
        write("grown.csv", 0..40);
        let warns = |arguments: &str| {
            workspace.run(&format!("{command} {arguments}")).stderr.contains("repeated")
        };
        assert!(
            !warns("a.csv --save r.fit") && !warns("b.csv --update r.fit --save r.fit"),
            "{command}"
        );
        for again in ["a.csv --update r.fit", "b.csv --update r.fit", "grown.csv --update r.fit"] {
            assert!(warns(again), "{command} {again}");
        }
    }
}

#[test]
fn the_next_run_clears_what_a_killed_one_left() {
    let workspace = with_first_round("");
    let is_begun = "ls -a | grep -q 'tmp$'";
    workspace.shell(&format!(
        "mkfifo slow; crowdlabel aggregate slow --update r.fit --save r.fit -o a.csv & \
         until {is_begun}; do sleep 0.05; done; kill -9 $!; wait"
    ));
    assert!(workspace.has_leftovers());
    assert_eq!(workspace.table("aggregate r2.csv --update r.fit --save r.fit").len(), 2);
    assert!(!workspace.has_leftovers());
}

#[test]
fn booleans_followed_by_digits_are_two_classes() {
    let workspace = Workspace::new();
    workspace.write("one.csv", "item,worker,label\na,ann,True\nb,ann,False\nb,bo,False\n");
    workspace.write("two.csv", "item,worker,label\nc,ann,1\nc,bo,1\nd,bo,0\n");
    workspace.run("aggregate one.csv --save r.fit");
    let updated = workspace.table("aggregate two.csv --update r.fit");
    assert_eq!(column(&updated, "label"), ["True", "False", "True", "False"]);
    assert_eq!(column(&workspace.table("predict r.fit two.csv --quiet"), "n_labels"), ["2", "1"]);
    workspace.run("aggregate two.csv --save digits.fit");
    assert_eq!(
        column(&workspace.table("aggregate one.csv --update digits.fit"), "label"),
        ["1", "0", "1", "0"]
    );
}

#[test]
fn a_compressed_fit_opens_again() {
    let workspace = Workspace::new();
    workspace.run("aggregate r1.csv --save r.fit.gz");
    assert_eq!(column(&workspace.table("predict r.fit.gz r2.csv"), "label"), ["dog"]);
    assert_eq!(workspace.table("aggregate r2.csv --update r.fit.gz --save r.fit.gz").len(), 2);
    assert_eq!(workspace.shell("gzip -t r.fit.gz").code, Some(0));
}

#[test]
fn a_fit_remembers_what_stands_for_no_label() {
    let workspace = Workspace::new();
    workspace.write("one.csv", "item,worker,label\na,ann,1\na,bo,REFUSED\nb,ann,2\nb,bo,2\n");
    workspace.write("two.csv", "item,worker,label\nc,ann,REFUSED\nc,bo,2\n");
    workspace.run("aggregate one.csv --missing REFUSED --ordinal --save r.fit");
    assert_eq!(column(&workspace.table("predict r.fit two.csv"), "n_labels"), ["1"]);
    workspace.run("aggregate two.csv --update r.fit --save r.fit");
    let again = workspace.table("aggregate two.csv --update r.fit");
    assert_eq!(column(&again, "n_labels"), ["1", "2", "2"]);
}

#[test]
fn tasks_that_are_numbered_afresh_are_matched_by_their_data() {
    let export = |worker: u32, images: [&str; 2]| {
        let choice = r#"{"from_name":"pet","type":"choices","value":{"choices":["cat"]}}"#;
        let task = |(id, image)| {
            let annotation = format!(r#"{{"completed_by":{worker},"result":[{choice}]}}"#);
            format!(r#"{{"id":{id},"data":{{"image":"{image}"}},"annotations":[{annotation}]}}"#)
        };
        format!("[{}]", Vec::from_iter((1..).zip(images).map(task)).join(","))
    };
    let workspace = Workspace::new();
    workspace.write("one.json", &export(1, ["a.jpg", "b.jpg"]));
    workspace.write("two.json", &export(2, ["b.jpg", "c.jpg"]));
    workspace.run("aggregate one.json --save r.fit");
    let updated = workspace.run("aggregate two.json --update r.fit --save r.fit");
    assert!(updated.stderr.contains("matched by their data"));
    assert_eq!(column(&table(&updated.stdout), "n_labels"), ["1", "2", "1"]);
    let again = workspace.table("aggregate two.json --update r.fit");
    assert_eq!(column(&again, "n_labels"), ["1", "3", "2"]);
}

#[test]
fn a_report_claims_nothing_for_items_that_came_after_the_sample() {
    let workspace = Workspace::with_examples();
    workspace.run("aggregate pets.csv > /dev/null; head -61 pets-truth.csv > checked.csv");
    workspace.run("aggregate pets.csv --checked checked.csv --save r.fit");
    assert!(workspace.run("report --fit r.fit").stdout.contains("The result is right on"));
    workspace.write("later.csv", "item,worker,label\nnew,w1,cat\n");
    workspace.run("aggregate later.csv --update r.fit --save r.fit");
    let page = workspace.run("report --fit r.fit").stdout;
    assert!(page.contains("prove nothing") && !page.contains("The result is right on"));
}
