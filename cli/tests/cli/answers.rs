//! Comparisons, several labels in one answer, and several questions.

use crate::support::*;

#[test]
fn every_form_of_comparisons_gives_the_same_ranking() {
    let workspace = Workspace::new();
    let forms = [
        "worker,left,right,winner\nu,x,y,x\nu,y,z,z\nv,x,z,tie\n",
        "worker,left,right,label\nu,x,y,left\nu,y,z,Right\nv,x,z,draw\n",
        "judge;model_a;model_b;winner\nu;x;y;model_a\nu;y;z;model_b\nv;x;z;tie (bothbad)\nv;x;y;\n",
        "annotator,model_a,model_b,winner_model_a,winner_model_b,winner_tie\nu,x,y,1,0,0\nu,y,z,0,1,0\nv,x,z,0,0,1\n",
        r#"{"judge":"u","model_a":"x","model_b":"y","winner":"model_a","conversation_a":[],"conversation_b":[]}
{"judge":"u","model_a":"y","model_b":"z","winner":"model_b"}
{"judge":"v","model_a":"x","model_b":"z","winner":"tie"}"#,
        &format!("[{}]", [(1, "x", "y", "left"), (1, "y", "z", "right"), (2, "x", "z", "tie")].map(|(by, a, b, side)| format!(
            r#"{{"id":1,"data":{{"text1":"{a}","text2":"{b}"}},"annotations":[{{"completed_by":{by},"result":[{{"from_name":"pw","type":"pairwise","value":{{"selected":"{side}"}}}}]}}]}}"#
        )).join(",")),
    ];
    let rankings = forms.map(|form| {
        workspace.write("pairs", form);
        workspace.run("rank pairs").stdout
    });
    assert_eq!(column(&table(&rankings[0]), "item")[2], "y");
    assert!(rankings.iter().all(|ranking| *ranking == rankings[0]), "{rankings:#?}");
}

#[test]
fn ties_counts_codes_and_scores_are_read_as_their_plain_comparisons() {
    let workspace = Workspace::new();
    workspace.fails("rank binary-winner.csv", 1, &["\"is_A_chosen\"", "--left-wins 1"]);
    let by_ranks = "--left-score system1rank --right-score system2rank --lower-wins";
    workspace.fails("rank side-numbers.csv", 1, &[by_ranks]);
    workspace.write(
        "tallies.csv",
        "left,right,wins_left,wins_right,n\nash,elm,9,3,12\nelm,fir,11,3,14\n",
    );
    for (name, options, plain) in [
        ("tie-column", "", "tie-column"),
        ("counted-pairs", "", "counted-pairs"),
        ("tallies", "", "counted-pairs"),
        ("binary-winner", "--left-wins 1", "binary-winner"),
        ("side-numbers", by_ranks, "side-numbers"),
    ] {
        let [found, expected] = [format!("{name}.csv {options}"), format!("{plain}.expected.csv")]
            .map(|arguments| workspace.table(&format!("rank {arguments}")));
        for name in ["score", "lower", "rank", "n_comparisons"] {
            let mut pairs = numbers(&found, name).into_iter().zip(numbers(&expected, name));
            assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-6), "{found:?} {expected:?}");
        }
    }

    let rows = |winners: [&str; 3]| {
        let [first, second, third] = winners;
        format!("left,right,winner\nx,y,{first}\ny,z,{second}\nx,z,{third}\n")
    };
    workspace.write("pairs.csv", &rows(["x", "z", "tie"]));
    let expected = workspace.run("rank pairs.csv").stdout;
    for (winners, options) in [
        (["1", "0", "0.5"], "--left-wins 1"),
        (["0.0", "1.0", "0.5"], "--left-wins 0"),
        (["True", "False", "draw"], "--left-wins true"),
        (["-1", "1", "0"], "--left-wins -1"),
        (["1", "-1", "0"], "--left-wins 1,-1"),
        (["1", "2", "0"], "--left-wins 1,2,0"),
        (["H", "V", "tie"], "--left-wins H"),
        (["1", "2", "1.5"], ""),
        (["A>B", "[[B>>A]]", "A=B"], ""),
        (["x > y", "y < z", "x = z"], ""),
    ] {
        workspace.write("pairs.csv", &rows(winners));
        assert_eq!(
            workspace.run(&format!("rank pairs.csv {options}")).stdout,
            expected,
            "{winners:?}"
        );
    }
    workspace.write("pairs.csv", &(rows(["win", "loss", "tie"]) + "x,y,NA\n"));
    assert_eq!(workspace.run("rank pairs.csv --left-wins win").stdout, expected);
    workspace.write("pairs.csv", "left,right,winner,draw\nx,y,1,17\ny,z,2,4\nx,z,tie,1\n");
    assert_eq!(workspace.run("rank pairs.csv").stdout, expected);
    let numbered: String = [1, 2, 3, 5, 6, 7].map(|n| format!("x,y,x,{n}\n")).concat();
    workspace.write("numbered.csv", &format!("left,right,winner,n\n{numbered}"));
    assert_eq!(workspace.table("rank numbered.csv")[0]["n_comparisons"], "6");
    workspace.write("counted.csv", "left,right,winner,n\nx,y,x,2\nx,y,y,-1\n");
    workspace.fails("rank counted.csv", 1, &["line 3, column 4", "the count -1"]);
}

#[test]
fn a_thing_that_is_always_first_keeps_its_lead() {
    let workspace = Workspace::new();
    let outcome = workspace.run("rank rank-fixed-side.csv");
    let ranking = table(&outcome.stdout);
    assert!(
        outcome.stderr.contains("cannot be told apart") && column(&ranking, "rank") == ["1", "2"]
    );
    // 80 wins of 100 are odds of 4, which are 241 points of Elo.
    assert!((numbers(&ranking, "score")[0] - 4.0_f64.ln() / 2.0).abs() < 0.05, "{ranking:?}");
    let elo =
        workspace.table("rank rank-fixed-side.csv --scale elo --prior flat --model bradley-terry");
    assert!((numbers(&elo, "score")[0] - (1000.0 + 200.0 * 4.0_f64.log10())).abs() < 1e-3);

    let ranking = workspace.table("rank rank-baseline.csv");
    let place = |name| column(&ranking, "item").iter().position(|item| *item == name);
    assert!(place("fir") < place("base"));
}

#[test]
fn intervals_hold_the_scores_of_weakly_linked_leagues() {
    let workspace = Workspace::new();
    let (ranking, truth) = (
        workspace.table("rank rank-weak-link.csv"),
        table(&workspace.read("rank-weak-link.truth.csv")),
    );
    let is_held = |known: &&std::collections::HashMap<String, String>| {
        let place = ranking.iter().find(|place| place["item"] == known["item"]).unwrap();
        let [lower, score, upper] = [&place["lower"], &known["score"], &place["upper"]]
            .map(|it| it.parse::<f64>().unwrap());
        (lower..=upper).contains(&score)
    };
    assert!(truth.iter().filter(is_held).count() >= 55);
}

#[test]
fn clusters_are_asked_for_and_saved() {
    let workspace = Workspace::new();
    let row = |n: usize| format!("q{},x,y,{}\n", n / 10, if n < 70 { "x" } else { "y" });
    let rows: String = (0..100).map(row).collect();
    workspace.write("a.csv", &format!("question_id,left,right,winner\n{rows}"));
    let width = |arguments: &str| {
        let ranking = workspace.table(arguments);
        numbers(&ranking, "upper")[0] - numbers(&ranking, "lower")[0]
    };
    assert!(workspace.run("rank a.csv").stderr.contains("--cluster question_id"));
    // Ten copies of each of ten verdicts are worth ten verdicts.
    let ratio = width("rank a.csv --cluster question_id --save a.fit") / width("rank a.csv");
    assert!((10.0_f64.sqrt()..4.2).contains(&ratio), "{ratio}");
    workspace.write("b.csv", "left,right,winner\nx,y,x\n");
    assert!(width("rank b.csv --update a.fit") > 3.0 * width("rank a.csv"));
    assert!(workspace.run("rank b.csv --update a.fit").stderr.contains("give --cluster again"));
}

#[test]
fn a_bad_comparison_is_an_error_with_its_place() {
    let workspace = Workspace::new();
    workspace.write("self.csv", "worker,left,right,winner\nu,x,y,x\nu,y,y,y\n");
    workspace.fails(
        "rank self.csv",
        1,
        &["line 3", "\"y\" is compared with itself", "--skip-self"],
    );
    assert!(workspace.run("rank self.csv --skip-self").stderr.contains("skipped 1"));
    workspace.write("other.csv", "worker,left,right,winner\nu,x,y,x\nu,x,y,z\n");
    workspace.fails("rank other.csv", 1, &["line 3, column 4", "\"z\" is neither"]);
    workspace.fails("rank other.csv --control worker", 1, &["line 2", "not a number"]);
    workspace.fails("aggregate other.csv", 1, &["use rank"]);
}

#[test]
fn a_saved_ranking_grows_and_names_its_judges() {
    let workspace = Workspace::with_examples();
    workspace.shell("head -301 battles.csv > a.csv && sed 2,301d battles.csv > b.csv");
    workspace.run("rank a.csv --save a.fit");
    let whole = workspace.run("rank battles.csv --workers judges.csv").stdout;
    assert_eq!(workspace.run("rank b.csv --update a.fit --save a.fit").stdout, whole);
    let judges = table(&workspace.read("judges.csv"));
    assert_eq!((&*judges[0]["worker"], &*judges[0]["flags"]), ("j6", "constant"));
    assert_eq!(
        workspace.json("workers --fit a.fit --json"),
        workspace.json("workers battles.csv --json")
    );
    workspace.write("order.csv", "item,score\nash,2\noak,1\n");
    workspace.write("pairs.csv", "better,worse\nash,oak\n");
    let [by_scores, by_pairs] = ["order", "pairs"]
        .map(|name| workspace.run(&format!("rank battles.csv --gold {name}.csv")).stdout);
    assert!(by_scores == by_pairs && by_pairs != whole);
    workspace.fails("predict a.fit b.csv", 1, &["ranking"]);
}

#[test]
fn every_form_of_sets_gives_the_same_answers() {
    let workspace = Workspace::new();
    for form in [
        "item,worker,tags\n1,u,cat|dog\n1,v,\n2,u,dog\n",
        "item,worker,tags\n1,u,\"dog, cat\"\n1,v,\n2,u,dog\n2,v,NA\n",
        "item,worker,tags\n1,u,\"['cat', 'dog']\"\n1,v,[]\n2,u,['dog']\n2,v,\n",
        "item,worker,tags\n1,u,\"{cat,dog}\"\n1,v,{}\n2,u,{dog}\n",
        "item,worker,tag\n1,u,cat\n1,v,\n2,u,dog\n1,u,dog\n",
        "item,worker,cat,dog\n1,u,1,1\n1,v,0,0\n2,u,0,1\n2,v,,\n",
        r#"[{"item":1,"worker":"u","labels":["cat","dog"]},{"item":1,"worker":"v","labels":[]},
            {"item":2,"worker":"u","labels":["dog"]},{"item":2,"worker":"v","labels":null}]"#,
    ] {
        workspace.write("sets", form);
        let answers = workspace.run("convert sets --multi-label").stdout;
        assert_eq!(answers, "item,worker,label\n1,u,cat|dog\n1,v,\n2,u,dog\n", "{form}");
    }
}

#[test]
fn empty_lists_and_late_joiners_do_not_stop_the_splitting() {
    let workspace = Workspace::new();
    let first_line = |name| {
        workspace
            .run(&format!("aggregate {name} --multi-label"))
            .stdout
            .lines()
            .next()
            .unwrap()
            .matches(",p_")
            .count()
    };
    assert_eq!(first_line("tags-brackets.csv"), 3);
    let rows: String = (0..1500).map(|n| format!("{n},ann,{}\n", ["a", "b"][n % 2])).collect();
    workspace.write("late.csv", &format!("item,worker,label\n{rows}0,bo,a;b\n"));
    assert_eq!(first_line("late.csv"), 2);
}

#[test]
fn classes_that_all_tick_are_kept_where_others_hedge() {
    let sets = Workspace::new().table("aggregate tags-hedge.csv --multi-label");
    assert_eq!(column(&sets, "labels"), ["b", "a|b"]);
}

#[test]
fn a_later_set_replaces_the_earlier_one() {
    let workspace = Workspace::new();
    for (option, answer) in [("", "b"), ("--repeats first", "a"), ("--repeats all", "a|b")] {
        let outcome = workspace.run(&format!("convert tags-correction.csv --multi-label {option}"));
        assert!(outcome.stderr.contains("1 repeated answer"), "{}", outcome.stderr);
        assert!(outcome.stdout.contains(&format!("i1,ann,{answer}\n")), "{}", outcome.stdout);
    }
    let ticks: String = (0..5).map(|item| format!("{item},ann,a\n{item},ann,b\n")).collect();
    workspace.write("ticks.csv", &format!("item,worker,label\n{ticks}9,ann,\"c, d\"\n4,ann,[]\n"));
    assert_eq!(
        column(&workspace.table("convert ticks.csv --multi-label"), "label")[3..5],
        ["a|b", ""]
    );
    workspace.write("hot.csv", "item,worker,a,b\n1,ann,1,0\n1,bo,0,1\n1,ann,0,1\n");
    assert_eq!(column(&workspace.table("convert hot.csv --multi-label"), "label"), ["b", "b"]);
    workspace.write("fix.csv", "item,worker,label\ni2,ann,b\ni2,bo,b\n");
    for (option, classes) in [("", "b"), ("--repeats first", "a|b")] {
        workspace.run(&format!("aggregate tags-hedge.csv --multi-label --save t.fit {option}"));
        let sets = workspace.table("aggregate fix.csv --multi-label --update t.fit");
        assert_eq!(sets[1]["labels"], classes);
    }
}

#[test]
fn a_batch_of_empty_answers_is_predicted_and_not_fitted() {
    let workspace = Workspace::with_examples();
    workspace.write("none.csv", "item,worker,label\nx,w1,[]\nx,w2,[]\n");
    workspace.run("aggregate tags.csv --multi-label --save tags.fit");
    assert_eq!(workspace.table("predict tags.fit none.csv --multi-label")[0]["labels"], "");
    workspace.fails("aggregate none.csv --multi-label", 1, &["no answer ticks a class"]);
    workspace.run("agreement none.csv --multi-label");
}

#[test]
fn sets_take_gold_and_are_saved_or_the_command_says_that_it_cannot() {
    let workspace = Workspace::with_examples();
    workspace.fails("aggregate tags.csv", 1, &["--multi-label"]);
    workspace.fails("review tags.csv --multi-label", 2, &["cannot serve --multi-label"]);
    let fitted = workspace.run("aggregate tags.csv --multi-label --save tags.fit").stdout;
    assert_eq!(workspace.run("predict tags.fit tags.csv --multi-label").stdout, fitted);
    assert_eq!(workspace.json("workers tags.csv --multi-label --json")[0]["worker"], "w4");
    workspace.run("aggregate tags.csv --multi-label --gold tags-truth.csv -o known.csv");
    assert_eq!(workspace.json("evaluate known.csv --truth tags-truth.csv --json")["micro_f1"], 1.0);
}

#[test]
fn each_question_is_answered_as_it_would_be_alone() {
    let workspace = Workspace::new();
    workspace.write(
        "survey.csv",
        "item,worker,topic,<tone>\n1,u,x,pos\n1,v,x,pos\n2,u,y,neg\n2,v,y,pos\n3,u,x,\n",
    );
    let all = workspace.table("aggregate survey.csv --all-questions");
    for question in ["topic", "<tone>"] {
        let own: Table = all.iter().filter(|row| row["question"] == question).cloned().collect();
        let alone = workspace.table(&format!("aggregate survey.csv --label '{question}'"));
        assert!(
            ["item", "label", "confidence"]
                .iter()
                .all(|name| column(&own, name) == column(&alone, name))
        );
    }
    workspace.run("report survey.csv --all-questions -o report.html");
    let page = workspace.read("report.html");
    assert!(page.contains(">topic<") && page.contains("tone") && !page.contains("<tone>"));
}
