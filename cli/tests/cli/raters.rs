//! Raters with no reference standard.

use approx::assert_abs_diff_eq;

use crate::support::*;

fn mean_of(table: &Table, parameter: &str, worker: &str, class: &str) -> f64 {
    let wanted = [("parameter", parameter), ("worker", worker), ("class", class)];
    let row = table.iter().find(|row| wanted.iter().all(|&(column, value)| row[column] == value));
    row.unwrap()["mean"].parse().unwrap()
}

#[test]
fn a_rare_class_that_tests_over_call_stays_rare() {
    let workspace = Workspace::new();
    for model in ["dawid-skene", "class-conditional"] {
        for start in ["vote", "random --seed 1", "random --seed 2"] {
            let options =
                format!("low-specificity.csv --model {model} --prior flat --init {start}");
            let fit = workspace.json(&format!("aggregate {options} -o result.csv --summary -"));
            let test = &fit["confusion"]["test_a"];
            let found =
                [&fit["prevalence"][1], &test[1][1], &test[0][0]].map(|it| it.as_f64().unwrap());
            assert_abs_diff_eq!(found[..], [0.15, 0.97, 0.4], epsilon = 0.005);
        }
    }
    let posterior = workspace.table("sample low-specificity.csv --prior flat --positive pos");
    let rows = [("prevalence", ""), ("sensitivity", "test_a"), ("specificity", "test_a")];
    let found = rows.map(|(parameter, worker)| mean_of(&posterior, parameter, worker, "pos"));
    assert_abs_diff_eq!(found[..], [0.15, 0.97, 0.4], epsilon = 0.03);
}

#[test]
fn every_command_says_when_two_orders_are_close() {
    let workspace = Workspace::new();
    workspace.run("simulate --items 20000 --workers 30 --labels-per-item 30 --num-classes 2 --accuracy 0.54 -o close.csv");
    let commands = ["aggregate", "workers", "review", "plan", "report"]
        .map(|it| format!("{it} --model pooled"));
    let others = ["compare --models pooled", "sample --model pooled --warmup 50 --draws 50"]
        .map(String::from);
    for command in commands.iter().chain(&others) {
        let said = workspace.run(&format!("{command} close.csv")).stderr;
        assert!(said.contains("may be switched"), "{command}: {said}");
    }
}

#[test]
fn two_tests_cannot_give_five_parameters_without_a_word() {
    let workspace = Workspace::new();
    for command in ["sample", "aggregate --model dawid-skene"] {
        let said = workspace.run(&format!("{command} two-tests.csv")).stderr;
        assert!(said.contains("5 parameters cannot come from 3 degrees of freedom"), "{said}");
    }
    let stated = "--prior-accuracy 0.7 --prior-accuracy test_a=0.95:5000 --positive 1";
    let posterior = workspace.table(&format!("sample two-tests.csv {stated}"));
    assert_abs_diff_eq!(mean_of(&posterior, "sensitivity", "test_a", "1"), 0.95, epsilon = 0.01);
    workspace.fails("sample two-tests.csv --prior-accuracy 0.9:firm", 2, &["after the colon"]);
    workspace.fails("sample two-tests.csv --prior-accuracy c=0.9", 2, &["\"c\"", "\"test_a\""]);
}

#[test]
fn saved_draws_hold_the_posterior_with_workers_in_sorted_order() {
    let workspace = Workspace::new();
    let counts = workspace.read("low-specificity.csv").replace("test_a", "test_z");
    workspace.write("tests.csv", &counts);
    let sample = "sample tests.csv --positive pos --draws 50 --patterns patterns.csv --save-draws";
    let posterior = workspace.table(&format!("{sample} all.csv"));
    workspace.run(&format!("{sample} 'chain-{{chain}}.csv'"));
    let draws = table(&workspace.read("all.csv"));
    assert_abs_diff_eq!(
        numbers(&draws, "pi.4.2.2").iter().sum::<f64>() / 200.0,
        mean_of(&posterior, "sensitivity", "test_z", "pos"),
        epsilon = 1e-12
    );
    assert_eq!(table(&workspace.read("chain-2.csv")), draws[50..100]);
    let repair = workspace.run("relabel all.csv");
    assert!(repair.stdout == workspace.read("all.csv") && repair.stderr.contains("R-hat"));

    // The file was made from the model, so its counts are the expected ones.
    let patterns = table(&workspace.read("patterns.csv"));
    assert_eq!(column(&patterns, "label_test_z"), column(&table(&counts), "test_z"));
    assert_eq!(column(&patterns, "observed"), column(&table(&counts), "n"));
    assert_abs_diff_eq!(
        numbers(&patterns, "expected")[..],
        numbers(&patterns, "observed")[..],
        epsilon = 1.0
    );
    workspace.run("simulate --items 50 -o crowd.csv");
    workspace.fails("sample crowd.csv --draws 10 --patterns none.csv", 1, &["all workers"]);
}

#[test]
fn agreement_has_the_right_outcome_for_each_case() {
    let workspace = Workspace::new();
    let number = |arguments: &str, key: &str| {
        workspace.json(&format!("agreement {arguments} --json"))[key].as_f64().unwrap()
    };
    assert_abs_diff_eq!(number("alpha-self-pairs.csv", "alpha"), 0.2, epsilon = 0.01);
    assert!(number("alpha-zero-width.csv", "alpha_lower") < 0.8);
    assert_abs_diff_eq!(
        number("weighted-kappa.csv --ordinal", "weighted_kappa"),
        0.9054,
        epsilon = 5e-5
    );
    let text = workspace.run("agreement weighted-kappa.csv --ordinal").stdout;
    assert!(text.contains("quadratic") && text.contains("0.5213"));
}

#[test]
fn tied_items_count_for_their_classes_equally() {
    let page = Workspace::new().run("report ties-skew-shares.csv").stdout;
    assert_eq!(page.matches("100 · 50%").count(), 2);
}

#[test]
fn patterns_keep_their_counts_however_they_are_given() {
    let workspace = Workspace::new();
    let with_count = |count: &str| {
        let rows = format!("x,x,x,{count}\nx,y,x,20\ny,y,y,30\ny,y,x,5\n");
        workspace.write("p.csv", &format!("ann,bo,cy,n\n{rows}"));
    };
    with_count("1e+05");
    for options in ["", "--worker ann,bo"] {
        assert_eq!(
            workspace.json(&format!("agreement p.csv --json {options}"))["n_items"],
            100_055
        );
    }
    with_count("2.5");
    workspace.fails("agreement p.csv", 1, &["line 2", "\"2.5\" is not a count"]);
    workspace.write("p.csv", "item,ann,bo,n\np1,x,x,70\np2,x,y,20\np3,y,y,30\n");
    assert!(workspace.run("agreement p.csv").stderr.contains("--format patterns"));
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_fit_in_memory_is_refused_and_leaves_no_file() {
    let workspace = Workspace::with_examples();
    workspace.write("p.csv", "ann,bo,cy,n\nx,x,y,30000000\nx,y,y,5\n");
    let capped = |line: &str| {
        workspace.shell(&format!("ulimit -v 1000000; crowdlabel {line} --threads 2 -o out.csv"))
    };
    for line in ["aggregate p.csv", "next pets.csv --budget 100000000"] {
        let refused = capped(line);
        assert_eq!((refused.code, refused.stderr.contains("of memory")), (Some(1), true), "{line}");
        assert!(!workspace.path("out.csv").exists() && !workspace.has_leftovers());
    }
    assert_eq!(capped("agreement p.csv").code, Some(0));
}
