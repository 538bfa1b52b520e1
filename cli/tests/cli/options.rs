//! No option is ignored in silence.

use std::collections::HashMap;
use std::fs;

use crate::support::*;

/// A value that matters to the files below, for each option that takes one.
const VALUES: &str = "against=q allowance=.1 answers=spans to=bio by=colour cost=none.csv reference=w1,w2,w3 accuracy=.6 also=q budget=7 chains=2 checked=gold.csv classes=dog,cat \
    cluster=judge coins=1 count=judge confidence=.6 confidence-scale=log control=length_difference draw=5 draws=30 drop-workers=w1 encoding=utf-16le exclude=w1 \
    external=bird,city fit=pets.fit format=wide gold=gold.csv header-row=2 hops=2 lbfgs=history=3 init=random \
    item=worker item-data=none.csv keep=colour save-probabilities=/dev/stdout items=list.txt label=worker labels-per-item=2 left=model_b left-score=judge left-wins=1 \
    right-score=judge scale=elo level=.5 limit=1 \
    max-error=.3 max-iterations=1 max-per-worker=1 merge-spellings=false min-items=70 \
    missing=cat,city model=pooled models=pooled num-classes=2 optimizer=em output=out.csv \
    parameters=none.json patterns=out.csv pictures=/dev/null/q penalty=1 policy=kg positive=cat prevalence=.2,.3,.5 \
    prior=flat prior-accuracy=.6 probabilities=none.csv question=worker records=q relabel=none \
    repeats=first restarts=2 right=model_a save=/dev/stdout save-draws=/dev/stdout seed=5 \
    separator=tab sheet=q skew=1 skip=list.txt spammers=.5 subtypes=2 summary=/dev/stdout \
    target=.9 title=q tolerance=.1 total-items=9000 truth=/dev/null/q unlabelled=list.txt \
    unsure=.1 update=pets.fit warmup=5 worker=item worker-from=file workers=/dev/stdout";

/// Each way to run a command, and the options that act only on what its file lacks: an answer with
/// several labels, a row without an item, a confidence, a thing compared with itself, a winner who is missing, a formula, or a kind
/// that is not recognised.
const RUNS: [(&str, &str); 25] = [
    ("aggregate pets.csv", "skip-several"),
    ("aggregate pets.csv --all-questions", "skip-several"),
    ("aggregate tags.csv --multi-label", ""),
    ("agreement pets.csv", "skip-several"),
    ("agreement pets.csv --pairs", "skip-several"),
    ("agreement tags.csv --multi-label", ""),
    ("audit pets.csv --draw 9", "skip-several raw"),
    ("audit pets.csv --checked gold.csv", "skip-several"),
    ("convert pets.csv", "skip-several"),
    ("estimate pets.csv --checked gold.csv", "skip-several raw"),
    ("evaluate result.csv --truth gold.csv", ""),
    ("evaluate sets.csv --truth tags-truth.csv", "multi-label"),
    ("evaluate ranking.csv --truth ranking.csv", "comparisons"),
    ("next pets.csv --budget 50", "skip-several"),
    ("next pets.csv --budget 50 --policy uniform", "skip-several"),
    ("plan --fit pets.fit", ""),
    ("predict pets.fit pets.csv", "skip-several"),
    ("rank battles.csv", "skip-self missing"),
    ("report --fit pets.fit", ""),
    ("review pets.csv", "skip-several"),
    ("sample pets.csv --draws 20 --warmup 20", "skip-several"),
    ("simulate", "raw"),
    ("workers pets.csv", "skip-several"),
    ("workers battles.csv", "skip-self missing comparisons"),
    ("workers tags.csv --multi-label", ""),
];

#[test]
fn every_option_has_an_effect_or_draws_a_warning() {
    let workspace = Workspace::with_examples();
    for (file, rows) in [
        ("pets.csv", "i1,w8,dog\ni2,w2,Cat\n=x,=y,cat\n=x,w1,dog\ni1,=y,dog\ni2,=y,dog\n"),
        ("tags.csv", "i2,w9,City\n=x,=y,city\n=x,=y,beach\n"),
        ("battles.csv", "=j,=a,elm,model_a,3\n"),
    ] {
        workspace.write(file, &(workspace.read(file) + rows));
    }
    workspace.write("list.txt", &String::from_iter((150..330).map(|n| format!("i{n}\n"))));
    workspace.run(
        "aggregate pets.csv --save pets.fit -o result.csv && head -60 pets-truth.csv > gold.csv",
    );
    workspace.run("aggregate tags.csv --multi-label -o sets.csv");
    workspace.run("rank battles.csv -o ranking.csv");
    let outcome = |arguments: &str| {
        let Outcome { code, stdout, stderr } = workspace.shell(&format!("crowdlabel {arguments}"));
        (code, stdout, stderr)
    };

    let values: HashMap<_, _> = VALUES.split(' ').filter_map(|pair| pair.split_once('=')).collect();
    let interface = fs::read_to_string(root().join("cli/tests/interface.txt")).unwrap();
    let mut ignored = Vec::new();
    for (run, idle) in RUNS {
        let (plain, prefix) = (outcome(run), format!("{} --", run.split(' ').next().unwrap()));
        assert_eq!((plain.0, &outcome(run)), (Some(0), &plain), "{run}");
        let is_idle = |option: &str| {
            idle.split(' ')
                .chain(["threads", "quiet", "skip-unnamed", "ignore-confidence"])
                .any(|it| it == option)
        };
        let options = interface.lines().filter_map(|line| line.strip_prefix(&prefix));
        let is_given =
            |option: &str| run.split(' ').any(|word| word.strip_prefix("--") == Some(option));
        for option in options.filter(|it| !it.contains(' ') && !is_idle(it) && !is_given(it)) {
            let line = format!("{run} --{option} {}", values.get(option).unwrap_or(&""));
            let changed = outcome(&line);
            assert!(!changed.2.contains("a value is required"), "give --{option} a value");
            ignored.extend((changed == plain).then_some(line));
        }
    }
    assert_eq!(ignored, [""; 0]);
}
