use approx::assert_abs_diff_eq;
use serde_json::json;

use crate::support::*;

#[test]
fn a_crowd_simulated_from_a_summary_has_its_parameters() {
    let workspace = Workspace::new();
    let summary = json!({"classes": ["no", "yes"], "prevalence": [0.8, 0.2], "confusion": {"ann": [[1, 0], [0, 1]], "bo": [[0, 1], [0, 1]]}});
    workspace.write("summary.json", &summary.to_string());
    let labels =
        workspace.table("simulate --parameters summary.json --items 4000 --truth truth.csv");
    let of = |worker: &str| {
        labels
            .iter()
            .filter(|row| row["worker"] == worker)
            .map(|row| row["label"].as_str())
            .collect::<Vec<_>>()
    };
    assert!(
        of("ann") == column(&table(&workspace.read("truth.csv")), "truth")
            && of("bo") == ["yes"; 4000]
    );
    assert_abs_diff_eq!(
        of("ann").iter().filter(|&&label| label == "yes").count() as f64,
        800.0,
        epsilon = 80.0
    );
}

#[test]
fn next_asks_for_new_items_and_then_doubtful_ones() {
    let workspace = Workspace::new();
    workspace.write("items.txt", "i1\nfresh\n");
    let plan =
        workspace.table("next integer-labels.csv --budget 4 --items items.txt --policy opt-kg");
    let mut items = column(&plan, "item");
    assert_eq!(items[0], "fresh");
    // A second label for `fresh` ties with one for either doubtful item.
    items.sort();
    assert_eq!(items.join(" ").replace("i4", "i3"), "fresh fresh i3 i3");
    let assigned = workspace.run("next integer-labels.csv --budget 9 --items items.txt --assign");
    assert!(
        column(&table(&assigned.stdout), "item") == ["fresh"; 3]
            && assigned.stderr.contains("not used up")
    );
    workspace.fails("next integer-labels.csv --budget 0", 2, &["budget of zero"]);
}

#[test]
fn evaluate_takes_plain_labels_and_refuses_unrelated_truth() {
    let workspace = Workspace::new();
    workspace.write("result.csv", "item,label\na,1\nb,3\nc,2\n");
    workspace.write("truth.csv", "item,truth\na,1\nb,1\n");
    let scores = workspace.json("evaluate result.csv --truth truth.csv --ordinal --json");
    assert_eq!(
        [&scores["accuracy"], &scores["l1"], &scores["log_loss"], &scores["confusion"][0]],
        [&json!(0.5), &json!(1.0), &json!(null), &json!([1.0, 0.0, 1.0])]
    );
    workspace.fails(
        "evaluate result.csv --truth cloned-judges.truth.csv",
        1,
        &["cloned-judges.truth.csv", "none of the items"],
    );
}

#[test]
fn compare_scores_the_models_that_apply() {
    let compared =
        Workspace::new().json("compare cloned-judges.csv --truth cloned-judges.truth.csv --json");
    let models = compared["models"].as_array().unwrap();
    assert_eq!(
        (models.len(), &models[0]["accuracy"], &models[1]["accuracy"]),
        (15, &json!(1.0), &json!(8.0 / 12.0))
    );
    assert_eq!(compared["agreement"][0][1], 8.0 / 12.0);
}

#[test]
fn agreement_explains_an_undefined_or_misleading_alpha() {
    let workspace = Workspace::new();
    assert!(
        workspace.run("agreement alpha-undefined.csv").stdout.contains("undefined: all labels")
    );
    let undefined = workspace.json("agreement alpha-undefined.csv --json");
    assert_eq!((undefined.get("alpha"), &undefined["pairwise"]), (Some(&json!(null)), &json!(1.0)));
    let dissent = workspace.run("agreement alpha-one-dissent.csv");
    assert!(
        dissent.stdout.contains("0.8333") && dissent.stderr.contains("although most labels agree")
    );
}

#[test]
fn workers_review_and_plan_describe_a_project() {
    let workspace = Workspace::new();
    let workers = workspace.json("workers cloned-judges.csv --json");
    assert_eq!(
        workers
            .as_array()
            .unwrap()
            .iter()
            .map(|row| &row["flags"])
            .filter(|flags| *flags == "copying")
            .count(),
        4
    );
    let review = workspace.json("review integer-labels.csv --model majority --json");
    assert_eq!((review.as_array().unwrap().len(), &review[1]["votes"]), (2, &json!("1 ×2, 0 ×1")));
    let plan = workspace.json("plan integer-labels.csv --labels-per-item 1,9 --json");
    assert!(plan[0]["accuracy"].as_f64().unwrap() < plan[1]["accuracy"].as_f64().unwrap());
}

#[test]
fn sample_gives_a_row_for_each_parameter() {
    let posterior = Workspace::new().table("sample integer-labels.csv --model pooled --draws 200");
    assert_eq!(
        column(&posterior, "parameter"),
        [&["prevalence"; 2][..], &["confusion"; 4]].concat()
    );
    assert_abs_diff_eq!(numbers(&posterior, "mean").iter().sum::<f64>(), 3.0, epsilon = 1e-9);
}

#[test]
fn every_command_copes_with_degenerate_labels() {
    let workspace = Workspace::new();
    let rows = |n: usize, row: fn(usize) -> String| {
        format!("item,worker,label\n{}", (0..n).map(row).collect::<String>())
    };
    let inputs = [
        rows(1, |_| "a,w,x\n".into()),
        rows(30, |n| format!("{},{},x\n", n / 3, n % 3)),
        rows(30, |n| format!("{},{},?\n", n / 3, n % 3)),
        rows(600, |n| format!("a,{n},{}\n", ["x", "y"][n % 7 / 5])),
        rows(60, |n| format!("{},{},{}\n", n / 3, n % 3 + n / 30 * 3, ["x", "y"][n / 3 % 2])),
        "item,x,y\na,3,0\nb,1,2\nc,0,3\n".into(),
    ];
    for input in inputs {
        workspace.write("labels.csv", &input);
        for command in [
            "aggregate",
            "report",
            "workers",
            "review",
            "agreement",
            "next --budget 3",
            "plan",
            "compare",
            "sample --draws 20",
        ] {
            let outcome = workspace
                .shell(&format!("crowdlabel {command} labels.csv --classes x,y --external '?'"));
            let is_refused = outcome.code == Some(1) && outcome.stderr.contains("needs");
            assert!(
                ((outcome.code == Some(0) && !outcome.stdout.is_empty()) || is_refused)
                    && !outcome.stdout.contains("NaN"),
                "{command} on {input}: {}",
                outcome.stderr
            );
        }
    }
}

#[test]
fn completions_name_the_commands() {
    assert!(Workspace::new().run("completions bash").stdout.contains("--labels-per-item"));
}

#[test]
fn dropping_workers_is_reading_the_file_without_them() {
    let workspace = Workspace::with_examples();
    let rows = workspace.read("pets.csv");
    let is_kept = |row: &&str| !row.contains(",w7,") && !row.contains(",w8,");
    workspace.write("fewer.csv", &String::from_iter(rows.split_inclusive('\n').filter(is_kept)));
    let sorted = |arguments| {
        let mut rows = Vec::from_iter(workspace.run(arguments).stdout.lines().map(String::from));
        rows.sort();
        rows
    };
    assert_eq!(sorted("convert pets.csv --drop-workers w7,w8"), sorted("convert fewer.csv"));
    let workers = workspace.run("workers pets.csv --drop-workers w7,w8,nobody");
    assert!(workers.stderr.contains("\"nobody\"") && !workers.stdout.contains("w8"));
}
