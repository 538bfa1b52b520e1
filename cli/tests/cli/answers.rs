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
