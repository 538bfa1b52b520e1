//! From labels to a claim: drawing, checking, auditing, and classifiers.

use crate::support::*;

/// `labels.csv`, `truth.csv`, and `sample.csv` with 150 drawn items filled in.
fn checked_crowd() -> Workspace {
    let workspace = Workspace::new();
    workspace
        .run("simulate --items 1000 --workers 6 --accuracy 0.75 -o labels.csv --truth truth.csv");
    let (drawn, truth) =
        (workspace.run("audit labels.csv --draw 150"), workspace.read("truth.csv"));
    assert!(drawn.stdout.starts_with("item,truth\n") && drawn.stderr.contains("±"));
    let answer = |row: &str| truth.lines().find(|line| line.starts_with(row)).unwrap();
    workspace.write("sample.csv", &drawn.stdout.lines().map(answer).collect::<Vec<_>>().join("\n"));
    workspace
}

#[test]
fn the_threshold_accepts_what_aggregate_gives_that_confidence() {
    let workspace = checked_crowd();
    let audit = workspace.json("audit labels.csv --checked sample.csv --max-error 0.1 --json");
    let confidence = audit["threshold"]["confidence"].as_f64().unwrap();
    let result =
        numbers(&workspace.table("aggregate labels.csv --checked sample.csv"), "confidence");
    assert_eq!(result.iter().filter(|&&own| own == 1.0).count(), 150);
    let n_accepted = result.iter().filter(|own| (confidence..1.0).contains(own)).count();
    assert_eq!(audit["threshold"]["share"], n_accepted as f64 / 850.0);
    let shares = audit["shares"].as_object().unwrap().values();
    assert!(
        (shares.map(|share| share["estimate"].as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 0.02
    );

    let strict = "audit labels.csv --checked sample.csv --max-error 0.001";
    assert!(workspace.json(&format!("{strict} --json"))["threshold"].is_null());
    assert!(workspace.run(strict).stdout.contains("can be shown to have at most 0.1% errors"));
}

#[test]
fn every_command_that_fits_takes_checked_items() {
    let workspace = checked_crowd();
    for command in [
        "aggregate",
        "workers",
        "review",
        "plan",
        "report",
        "compare --models auto",
        "sample --draws 10",
        "next --budget 200",
    ] {
        let [plain, checked] = ["", "--checked sample.csv"].map(|option| {
            workspace.run(&format!("{command} labels.csv {option} | cut -c1-36")).stdout
        });
        assert_ne!(plain, checked, "{command}");
    }
    workspace.fails("aggregate labels.csv --checked sample.csv -o sample.csv", 2, &["sample.csv"]);
}

#[test]
fn the_report_and_evaluate_say_what_is_proved() {
    let workspace = checked_crowd();
    assert!(workspace.run("report labels.csv").stdout.contains("These figures assume the model."));
    let page = workspace.run("report labels.csv --checked sample.csv --level 0.9").stdout;
    assert!(
        ["850 unchecked items", "90% probability", "<circle"]
            .iter()
            .all(|part| page.contains(part))
    );

    workspace.run("aggregate labels.csv -o blind.csv");
    let text = workspace.run("evaluate blind.csv --truth sample.csv").stdout;
    assert!(text.contains("of the 850 unchecked items") && text.contains("####"), "{text}");
    workspace.run("aggregate labels.csv --checked sample.csv -o told.csv");
    let told = workspace.run("evaluate told.csv --truth sample.csv");
    assert!(told.stderr.contains("it was told them") && !told.stdout.contains("unchecked"));
}

#[test]
fn empty_rows_are_named_and_bad_ones_are_placed() {
    let workspace = checked_crowd();
    let sample = workspace.read("sample.csv");
    let more = workspace.run("audit labels.csv --checked sample.csv --draw 2").stdout;
    let skipped: Vec<&str> = more.lines().skip(1).collect();
    workspace.write("gaps.csv", &format!("{sample}\n{}", skipped.join("\n")));
    let notes = workspace.run("audit labels.csv --checked gaps.csv").stderr;
    assert!(notes.contains("leaves 2 of its 152 rows empty"), "{notes}");
    assert!(skipped.iter().all(|row| notes.contains(&format!("{:?}", row.trim_end_matches(',')))));

    for (row, phrase) in [("zz,1", "not in the data: \"zz\""), ("i1,horse", "\"horse\"")] {
        workspace.write("bad.csv", &format!("item,truth\ni2,0\n{row}"));
        workspace.fails("audit labels.csv --checked bad.csv", 1, &["bad.csv", "3", phrase]);
    }
    workspace.write("few.csv", "item,truth\ni2,0\n");
    workspace.fails("audit labels.csv --checked few.csv", 1, &["needs 10"]);
    workspace.fails("audit labels.csv", 2, &["--draw"]);
    workspace.fails("audit labels.csv --draw 1001", 2, &["--draw asks for 1001"]);
    workspace.fails("audit labels.csv --checked sample.csv --level 95", 2, &["below 1"]);
}

#[test]
fn a_drawn_name_that_looks_like_a_formula_comes_back() {
    let workspace = Workspace::new();
    workspace.write("labels.csv", "item,worker,label\n=a,x,yes\n=a,y,yes\n=b,x,no\n=b,y,no\n");
    let drawn = workspace.run("audit labels.csv --draw 2").stdout;
    assert!(drawn.contains("'=a,"));
    workspace.write("sample.csv", &drawn.replace(",\n", ",no\n"));
    assert_eq!(
        column(&workspace.table("aggregate labels.csv --checked sample.csv"), "label"),
        ["no", "no"]
    );
}

#[test]
fn probabilities_are_read_under_either_naming_and_answer_unlabelled_items() {
    let workspace = checked_crowd();
    let truth = table(&workspace.read("truth.csv"));
    let row = |(item, class): (&str, &str)| {
        let shares = ["0", "1", "2"].map(|own| if own == class { "0.8" } else { "0.1" });
        format!("{item},{}\n", shares.join(","))
    };
    let pairs = column(&truth, "item").into_iter().zip(column(&truth, "truth"));
    let rows: String = pairs.chain([("extra", "2")]).map(row).collect();
    let results = ["item,0,1,2", "item,p_0,p_1,p_2"].map(|header| {
        workspace.write("model.csv", &format!("{header}\n{rows}"));
        workspace.run("aggregate labels.csv --probabilities model.csv --save informed.fit").stdout
    });
    assert_eq!(results[0], results[1]);
    assert!(results[0].lines().last().unwrap().starts_with("extra,2,"));
    let predicted = workspace.table("predict informed.fit labels.csv --probabilities model.csv");
    assert_eq!(column(&predicted, "label"), column(&table(&results[0]), "label"));
    let review = workspace.json("review labels.csv --probabilities model.csv --json");
    assert!(review[0]["disputed"].is_string());

    for (row, phrase) in [
        ("i1,0.5,0.1,0.1", "sum to 0.7"),
        ("i1,NaN,0.5,0.5", "NaN"),
        ("i1,,0.5,0.5", "not a number"),
    ] {
        workspace.write("bad.csv", &format!("item,p_0,p_1,p_2\n{row}\n"));
        workspace.fails("aggregate labels.csv --probabilities bad.csv", 1, &["bad.csv", phrase]);
    }
}

#[test]
fn a_draw_does_not_erase_a_sample_that_is_being_checked() {
    let (workspace, draw) = (Workspace::with_examples(), "audit pets.csv --draw 5 -o sample.csv");
    workspace.run(draw);
    workspace.run(draw);
    workspace.write("sample.csv", "item,truth\ni1,dog\ni2,\n");
    workspace.fails(draw, 1, &["sample.csv", "erase"]);
    assert_eq!(workspace.read("sample.csv"), "item,truth\ni1,dog\ni2,\n");
}
