use approx::assert_abs_diff_eq;

use crate::support::*;

const SWITCHED: &str = "# stan_version_major = 2\nlp__,p.1,p.2,m.1.1,m.2.1,m.1.2,m.2.2,z.1,z.2\n# kept\n-3.50,0.70,0.30,0.1,0.8,0.9,0.2,a,b\n";

#[test]
fn fields_move_and_everything_else_stays() {
    let workspace = Workspace::new();
    workspace.write("fit.csv", SWITCHED);
    let repaired = SWITCHED.replace("0.70,0.30,0.1,0.8,0.9,0.2", "0.30,0.70,0.8,0.1,0.2,0.9");
    let outcome = workspace.run("relabel fit.csv --tau p --pi m");
    assert!(
        outcome.stdout == repaired
            && outcome.stderr.contains("(2, 1)")
            && outcome.stderr.contains("--also")
    );
    assert_eq!(
        workspace.run("relabel fit.csv --tau p --pi m --also z --method algorithm2").stdout,
        repaired.replace("a,b", "b,a")
    );
}

/// The repaired rows of a file, and what was said of it.
fn repaired(text: &str, options: &str) -> (String, String) {
    let workspace = Workspace::new();
    workspace.write("fit.csv", text);
    let outcome = workspace.run(&format!("relabel fit.csv {options}"));
    (outcome.stdout.split_once('\n').unwrap().1.trim_end().to_owned(), outcome.stderr)
}

#[test]
fn sensitivities_and_specificities_trade_places() {
    let case = Workspace::new().read("stan-se-sp.csv");
    let right = "-9,0.2,0.8,0.7,0.75,0.95,0.9,0.92";
    assert_eq!(repaired(&case, "").0, right);
    assert_eq!(repaired(&case.replace("se.", "a.").replace("sp.", "b."), "--se a --sp b").0, right);
    // Two populations, classes from 0, and a number that needs its exponent.
    let (rows, said) = repaired(
        "prev[1],prev[2],Se[1],Sp[1],z[1],z[2],youden\n0.9,0.6,1.5e-05,0.25,1,1,-0.75\n",
        "",
    );
    assert_eq!(rows, "0.1,0.4,0.75,0.999985,0,0,-0.75");
    assert!(said.contains("stale: youden"));
    // A rare class that is over-called is no switch.
    assert_eq!(repaired("prev,se.1,sp.1\n0.15,0.97,0.40\n", "").0, "0.15,0.97,0.40");
}

#[test]
fn sampled_classes_are_recoded_and_what_is_left_is_named() {
    let workspace = Workspace::new();
    for options in ["--tau pi --pi theta", ""] {
        let outcome = workspace.run(&format!("relabel stan-z.csv {options}"));
        let rows = table(&outcome.stdout);
        assert_eq!(["z.1", "z.2", "z.3"].map(|name| column(&rows, name)[0]), ["2", "1", "1"]);
        assert!(outcome.stderr.contains("stale: log_p_z;"));
    }
    // A cycle of three, in which a class is not its own inverse. Labels and effects stay.
    let header = "tau.1,tau.2,tau.3,pi.1.1,pi.1.2,pi.1.3,pi.2.1,pi.2.2,pi.2.3,pi.3.1,pi.3.2,pi.3.3,c.1,c.2,y_rep.1,z";
    let text = format!("{header}\n.5,.3,.2,0,1,0,0,0,1,1,0,0,1,3,1,0.5\n");
    let (rows, said) = repaired(&text, "--recode c");
    assert!(
        rows == ".2,.5,.3,1,0,0,0,1,0,0,0,1,2,1,1,0.5" && said.contains("stale: z;"),
        "{rows} {said}"
    );
    workspace.write("fit.csv", &text);
    workspace.fails("relabel fit.csv --recode z", 1, &["line 2", "\"0.5\" is not a class"]);
}

#[test]
fn class_conditional_models_switch_only_with_two_classes() {
    let two = "pi.1,pi.2,theta.1.1,theta.2.1,theta.1.2,theta.2.2\n0.3,0.7,0.1,0.2,0.25,0.3\n";
    assert_eq!(repaired(two, "").0, "0.7,0.3,0.75,0.7,0.9,0.8");
    let (rows, said) =
        repaired("pi.1,pi.2,pi.3,theta.1.1,theta.1.2,theta.1.3\n0.3,0.3,0.4,0.1,0.1,0.9\n", "");
    assert!(rows == "0.3,0.3,0.4,0.1,0.1,0.9" && said.contains("no permutation mends"));
}

#[test]
fn faults_name_their_place() {
    let workspace = Workspace::new();
    let fails = |text: &str, phrases: &[&str]| {
        workspace.write("fit.csv", text);
        workspace.fails("relabel fit.csv --tau p --pi m", 1, phrases);
    };
    fails(&SWITCHED.replace("p.", "q."), &["fit.csv", "line 2", "no variable p", "--tau"]);
    fails(&SWITCHED[..SWITCHED.len() - 12], &["line 4", "cut off"]);
    fails(SWITCHED.trim_end(), &["line 4", "cut off"]);
    fails(&SWITCHED.replace("0.8", "0.6"), &["line 4", "row 2", "sum to 0.8"]);
    fails(&SWITCHED.replace("z.1", "p.3"), &["3 classes", "2 × 2"]);
    workspace.fails("relabel fit.csv other.csv", 2, &["--output-dir"]);
}

#[test]
#[ignore = "needs the public data"]
fn cmdstans_optimum_and_chains_are_repaired() {
    let workspace = Workspace::new();
    public("stan").read_dir().unwrap().for_each(|entry| workspace.copy(&entry.unwrap().path()));
    for method in ["assignment", "algorithm2"] {
        let optimum = workspace.table(&format!("relabel optimum-switched.csv --method {method}"));
        let found = ["tau.1", "tau.2", "tau.3", "pi.7.1.1", "pi.7.2.2", "pi.7.3.3"]
            .map(|name| numbers(&optimum, name)[0]);
        assert_abs_diff_eq!(
            found[..],
            [0.1125469, 0.2970831, 0.5903700, 0.6434117, 0.6049599, 0.8191305],
            epsilon = 1e-4
        );

        let said = workspace
            .run(&format!("relabel chain-?.csv --output-dir repaired --method {method}"))
            .stderr;
        let permutations = ["(3, 2, 1)", "(1, 3, 2)", "(2, 3, 1)", "(2, 1, 3)"];
        let line = |(sigma, chain)| format!("chain-{chain}.csv: σ = {sigma} in 100 rows\n");
        let (moves, r_hats) = said.split_once("R-hat was at most ").unwrap();
        assert_eq!(moves, permutations.iter().zip(1..).map(line).collect::<String>());
        let (before, after) =
            r_hats.lines().next().unwrap().split_once(", and is at most ").unwrap();
        assert!(before.parse::<f64>().unwrap() > 5.0 && after.parse::<f64>().unwrap() < 1.05);
        let draws: Table = (1..=4)
            .flat_map(|chain| table(&workspace.read(&format!("repaired/chain-{chain}.csv"))))
            .collect();
        let means = ["tau.1", "tau.2", "tau.3"]
            .map(|name| numbers(&draws, name).iter().sum::<f64>() / 400.0);
        assert_abs_diff_eq!(means[..], [0.1134, 0.2966, 0.5900], epsilon = 1e-4);
    }
}

#[test]
#[ignore = "needs the public data"]
fn restarts_escape_cmdstans_local_optimum() {
    let workspace = Workspace::new();
    workspace.copy(&public("stan/optimum-local.csv"));
    let json: serde_json::Value =
        serde_json::from_slice(&std::fs::read(public("multinomial.json")).unwrap()).unwrap();
    workspace.write(
        "labels.json",
        &serde_json::json!({"item": json["t_A"], "worker": json["w_A"], "label": json["ann"]})
            .to_string(),
    );
    let log_likelihood = |options| {
        let fixed = "aggregate labels.json --model dawid-skene --prior flat --init optimum-local.csv -o result.csv --summary -";
        workspace.json(&format!("{fixed} {options}"))["log_likelihood"].as_f64().unwrap()
    };
    assert_abs_diff_eq!(
        log_likelihood("--optimizer em --max-iterations 1"),
        -8583.08,
        epsilon = 0.01
    );
    assert_abs_diff_eq!(log_likelihood("--restarts 4"), -8309.3316, epsilon = 1e-3);
}

#[test]
fn a_scale_called_tau_is_left_alone() {
    let workspace = Workspace::new();
    let (before, after) = (
        table(&workspace.read("stan-tau-scale.csv")),
        workspace.table("relabel stan-tau-scale.csv"),
    );
    assert_eq!(column(&after, "tau"), column(&before, "tau"));
    assert_eq!(column(&after, "pi.1"), column(&before, "pi.2"));

    workspace.write("tests.csv", "prev,tau,se.1,se.2,sp.1,sp.2\n0.8,0.21,0.1,0.2,0.3,0.1\n");
    let repaired = &workspace.table("relabel tests.csv")[0];
    assert_eq!([&repaired["prev"], &repaired["tau"]], ["0.2", "0.21"]);
    workspace.write("other.csv", &workspace.read("tests.csv").replace("prev", "p"));
    workspace.fails("relabel other.csv", 1, &["tau may be a scale", "--tau"]);
}
