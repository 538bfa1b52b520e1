use approx::assert_abs_diff_eq;
use serde_json::json;

use crate::support::*;

#[test]
fn the_vote_is_written_with_its_ties() {
    let outcome = Workspace::new()
        .run("aggregate - --model majority --classes dog,cat,eel < repeat-votes.csv");
    let expected = "item,label,confidence,tied,n_labels,p_dog,p_cat,p_eel\ni1,cat,0.6,false,5,0.4,0.6,0.0\ni2,dog,0.5,true,4,0.5,0.5,0.0\n";
    assert_eq!(outcome.stdout, expected);
    assert!(outcome.stderr.contains("3 repeated labels") && outcome.stderr.contains("--repeats"));
}

#[test]
fn the_summary_has_the_fit_and_null_for_what_a_model_lacks() {
    let workspace = Workspace::new();
    let summary = |options| {
        workspace
            .json(&format!("aggregate gold-against-crowd.csv -o result.csv --summary - {options}"))
    };
    let steered = summary(
        "--model dawid-skene --prior flat --optimizer em --gold gold-against-crowd.gold.csv",
    );
    assert_eq!(
        (&steered["classes"], &steered["n_labels"], &steered["converged"]),
        (&json!(["cat", "dog"]), &json!(18), &json!(true))
    );
    assert_abs_diff_eq!(steered["confusion"]["w2"][0][1].as_f64().unwrap(), 1.0, epsilon = 1e-6);
    assert_abs_diff_eq!(
        steered["log_likelihood"].as_f64().unwrap(),
        6.0 * 0.5_f64.ln(),
        epsilon = 1e-6
    );
    assert_eq!(column(&table(&workspace.read("result.csv")), "label")[4..], ["cat", "dog"]);
    let vote = summary("--model majority");
    assert!(
        ["log_likelihood", "prevalence", "confusion"]
            .iter()
            .all(|key| vote.get(key) == Some(&json!(null)))
    );
}

#[test]
fn a_large_matrix_that_all_share_is_in_the_summary_once() {
    let workspace = Workspace::new();
    workspace.run("simulate --items 3000 --workers 6000 --num-classes 100 -o crowd.csv");
    let summary = workspace.json("aggregate crowd.csv --model pooled -o result.csv --summary -");
    assert_eq!(Vec::from_iter(summary["confusion"].as_object().unwrap().keys()), ["all"]);
}

#[test]
fn a_file_of_classes_can_be_the_start() {
    let first_class = |repair| {
        let options = format!(
            "--model dawid-skene --prior flat --init label-switch-12.init.csv --relabel {repair}"
        );
        Workspace::new().table(&format!("aggregate label-switch-12.csv {options}"))[0]["label"]
            .clone()
    };
    assert_ne!(first_class("none"), first_class("assignment"));
}

#[test]
fn bad_data_is_status_1_and_bad_usage_status_2() {
    let workspace = Workspace::new();
    let files = [
        ("empty.csv", ""),
        ("two.csv", "item,label\na,x\n"),
        ("ragged.csv", "item,worker,label\na,w,x\nb,w\n"),
        ("gold.csv", "item,truth\ni1,eel\n"),
    ];
    files.into_iter().for_each(|(name, text)| workspace.write(name, text));
    workspace.fails("aggregate absent.csv", 1, &["absent.csv"]);
    workspace.fails("aggregate empty.csv", 1, &["empty.csv", "empty"]);
    workspace.fails("aggregate two.csv", 1, &["two.csv, line 1", "--worker"]);
    workspace.fails("aggregate ragged.csv", 1, &["ragged.csv, line 3", "2 fields"]);
    workspace.fails(
        "aggregate single-worker.csv --classes cat",
        1,
        &["line 3, column 3", "\"dog\"", "--classes"],
    );
    workspace.fails(
        "aggregate single-worker.csv --gold gold.csv",
        1,
        &["gold.csv, line 2", "\"eel\""],
    );
    workspace.fails("aggregate single-worker.csv --model minimax-ordinal", 1, &["--ordinal"]);
    workspace.fails(
        "aggregate label-switch-12.csv --model belief-propagation",
        1,
        &["two classes"],
    );
    workspace.fails(
        "aggregate single-worker.csv --model pooled --prior NaN",
        2,
        &["--prior", "NaN"],
    );
    workspace.fails(
        "aggregate single-worker.csv --model majority --restarts 3",
        2,
        &["majority", "--restarts"],
    );
    workspace.fails("aggregate single-worker.csv --threads 0", 2, &["--threads"]);
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let workspace = Workspace::new();
    workspace.run("simulate --items 30000 --skew 0.5 -o labels.csv");
    let [one, three] = [1, 3]
        .map(|threads| workspace.run(&format!("aggregate labels.csv --threads {threads}")).stdout);
    assert!(one.lines().count() == 30_001 && one == three);
}

#[test]
fn a_saved_fit_predicts_and_is_updated_in_place() {
    let workspace = Workspace::new();
    workspace.run("aggregate cloned-judges.csv --save project.fit");
    workspace.write(
        "batch.csv",
        "item,worker,label\nnew,j1,A\nnew,j2,a\nnew,k1,b\nnew,k2,b\nnew,k3,b\n",
    );
    assert_eq!(column(&workspace.table("predict project.fit batch.csv"), "label"), ["a"]);
    assert_eq!(
        workspace.table("aggregate batch.csv --update project.fit --save project.fit").len(),
        13
    );
    assert_eq!(crowdlabel::Fit::load(workspace.path("project.fit")).unwrap().data().n_labels(), 89);

    workspace.write("cut.fit", &workspace.read("project.fit")[..500]);
    workspace.fails("predict cut.fit batch.csv", 1, &["cut.fit", "cut off"]);
    workspace.fails(
        "predict project.fit single-worker.csv",
        1,
        &["single-worker.csv, line 2", "\"cat\""],
    );
    assert_abs_diff_eq!(
        numbers(&workspace.table("predict worker-history.model.csv worker-history.csv"), "p_cat")
            [0],
        0.8,
        epsilon = 1e-12
    );
}
