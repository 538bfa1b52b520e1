//! The commands that describe a project agree with each other.

use approx::assert_abs_diff_eq;

use crate::support::*;

fn project() -> Workspace {
    let workspace = Workspace::new();
    workspace
        .run("simulate --items 400 --workers 12 --labels-per-item 4 --spammers 0.25 -o labels.csv");
    workspace
}

#[test]
fn every_command_tells_the_story_of_the_delivered_labels() {
    let workspace = project();
    let delivered = workspace.table("aggregate labels.csv --save project.fit");
    let page = workspace.run("report labels.csv").stdout;
    assert_eq!(page, workspace.run("report --fit project.fit").stdout);
    let says = |phrase: &str| assert!(page.to_lowercase().contains(phrase), "{phrase}");

    let confidences = numbers(&delivered, "confidence");
    let review = workspace.json("review --fit project.fit --json");
    let review = review.as_array().unwrap();
    assert_eq!(review.len(), confidences.iter().filter(|&&confidence| confidence < 0.9).count());
    says(&format!("that leaves {} items for a second look", review.len()));
    for row in review {
        let own = delivered.iter().find(|own| own["item"] == row["item"]).unwrap();
        assert_eq!(own["label"], row["label"]);
    }

    let workers = workspace.run("workers labels.csv -o workers.csv").stderr;
    let rows = table(&workspace.read("workers.csv"));
    let flagged: Vec<_> =
        rows.iter().filter(|row| !row["flags"].is_empty()).map(|row| &*row["worker"]).collect();
    says(&format!("{} of 12 workers need a closer look", flagged.len()));
    says(workers.lines().find(|line| line.starts_with("dropping")).unwrap());
    let assigned = workspace.table("next labels.csv --budget 200 --assign");
    assert!(column(&assigned, "worker").iter().all(|worker| !flagged.contains(worker)));

    let plan = workspace.run("plan labels.csv --labels-per-item 4 -o plan.csv").stderr;
    let verdict = plan.lines().find(|line| line.starts_with("more labels")).unwrap();
    verdict.split(": ").for_each(says);
    let today = numbers(&table(&workspace.read("plan.csv")), "accuracy")[0];
    assert_abs_diff_eq!(today, confidences.iter().sum::<f64>() / 400.0, epsilon = 1e-6);
}

#[test]
fn tied_items_count_for_their_classes_equally() {
    let workspace = Workspace::new();
    let rows: String = (0..10).map(|item| format!("{item},ann,x\n{item},bo,y\n")).collect();
    workspace.write("ties.csv", &format!("item,worker,label\n{rows}"));
    let page = workspace.run("report ties.csv --model majority").stdout;
    assert_eq!(page.matches("5 · 50%").count(), 2);
    let [x, y] = [">x</text>", ">y</text>"].map(|name| page.matches(name).count());
    assert!(x == y && x > 2);
}

#[test]
fn a_page_for_a_client_names_no_worker() {
    let workspace = project();
    // Enough labels for the other workers to show that the copy shares errors.
    workspace.run("simulate --items 1500 --workers 12 --labels-per-item 8 -o labels.csv");
    let labels = workspace.read("labels.csv").replace(",w", ",Person-");
    let copy: String = labels
        .lines()
        .filter(|line| line.contains(",Person-1,"))
        .map(|line| line.replace("Person-1", "Person-echo") + "\n")
        .collect();
    workspace.write("labels.csv", &(labels.replacen("Person-orker", "worker", 1) + &copy));
    assert!(workspace.run("report labels.csv").stdout.contains("Person-echo"));
    let page = workspace.run("report labels.csv --pseudonyms").stdout;
    assert!(!page.contains("Person") && page.contains("Worker 13") && page.contains("copying"));
    workspace.fails("report --fit project.fit --model mace", 2, &["--model"]);
}

#[test]
fn next_keeps_to_its_limits_under_every_policy() {
    let workspace = project();
    workspace.write("skip.txt", &(3..=400).map(|item| format!("i{item}\n")).collect::<String>());
    for policy in ["auto", "opt-kg", "kg", "uniform"] {
        let next = format!("next labels.csv --policy {policy} --budget 100");
        let items = workspace.table(&format!("{next} --skip skip.txt"));
        assert!(column(&items, "item").iter().all(|item| ["i1", "i2"].contains(item)));
        let rows = workspace.table(&format!("{next} --assign --exclude w1,w2 --max-per-worker 3"));
        let load = |name: &str| rows.iter().filter(|row| row["worker"] == name).count();
        assert!(
            load("w1") + load("w2") == 0
                && (3..=12).map(|n| load(&format!("w{n}"))).max() == Some(3)
        );
    }
    workspace.fails("next labels.csv --budget 1 --assign --exclude nobody", 1, &["nobody"]);

    workspace.write("empty.csv", "item,worker,label\n");
    let first = workspace.table("next empty.csv --classes x,y --items skip.txt --budget 398");
    assert_eq!(
        column(&first, "item").into_iter().collect::<std::collections::HashSet<_>>().len(),
        398
    );
}

#[test]
fn plan_answers_for_a_target_and_a_budget() {
    let workspace = project();
    let bought = workspace.json("plan labels.csv --budget 1000 --json");
    assert_eq!(
        (&bought[0]["labels_per_item"], &bought[0]["more_labels"]),
        (&6.5.into(), &1000.into())
    );
    let target = bought[0]["accuracy"].as_f64().unwrap();
    assert_eq!(
        workspace.json(&format!("plan labels.csv --target {target} --json"))[0]["labels_per_item"],
        7
    );
    assert!(
        workspace.run("plan cloned-judges.csv --target 0.9999").stderr.contains("will not reach")
    );
}
