//! Each input in `tests/data/files` stands for a kind of file that is easy to misread.

use crate::support::*;

fn convert(arguments: &str) -> Outcome {
    Workspace::new().shell(&format!(
        "cd '{}' && crowdlabel convert {arguments}",
        root().join("tests/data/files").display()
    ))
}

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    lines
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/data/files").join(name)).unwrap()
}

#[track_caller]
fn assert_votes(arguments: &str, expected: &str) {
    let Outcome { stdout, stderr, .. } = convert(arguments);
    // The parts of an item's name follow the votes.
    let n_parts = stdout.lines().next().map_or(0, |header| header.matches(',').count() - 2);
    let votes = stdout.lines().filter_map(|line| line.rsplitn(n_parts + 1, ',').last());
    assert_eq!(
        sorted(&Vec::from_iter(votes).join("\n")),
        sorted(expected),
        "{arguments}: {stderr}"
    );
}

fn expected_of(input: &str) -> String {
    fixture(&format!("{}.expected.csv", input.split(['.', ' ']).next().unwrap()))
}

#[test]
fn these_are_read_with_no_options() {
    let inputs = "counts-with-total.csv crowdflower.csv dissenter-dropped.csv file-is-worker gold-as-worker.csv \
        keyed-records.json ls-own-install ls-project-each ls-storage one-hot.csv placeholder.csv potato qualtrics.csv \
        same-header.csv sheet-each.xlsx vote-list.jsonl worker-first-b.csv worker-first.json worker-list.csv \
        long-as-wide.csv wrapped-records.json zoo-survey.csv class-lists.jsonl counts-times-list.jsonl human-and-judge.csv \
        nested-counts.json worker-map.jsonl";
    inputs.split(' ').for_each(|input| assert_votes(input, &expected_of(input)));
}

#[test]
fn options_say_the_same() {
    for arguments in [
        "ls-own-install-b --worker-from file",
        "placeholder-b.csv --missing -1",
        "same-header.csv --format wide --worker 2,3,4",
        "worker-list.csv --worker coder1_label,coder2_label",
        "worker-first.json --transpose",
        "worker-first-b.csv --transpose",
        "sheet-each.xlsx --worker-from sheet",
        "wrapped-records.json --records instances --format votes",
        "one-hot.csv --format one-hot",
    ] {
        assert_votes(arguments, &expected_of(arguments));
    }
    assert_votes(
        "ls-own-install-b",
        &expected_of("ls-own-install-b").replace(",lea,", ",1,").replace(",max,", ",2,"),
    );
}

/// The options that an error offers first.
fn first_suggestion(error: &str) -> Option<&str> {
    let options = &error[error.find("; use --")? + "; use ".len()..];
    [" (", ", or ", " to leave"]
        .iter()
        .filter_map(|end| options.split(end).next())
        .min_by_key(|it| it.len())
}

#[test]
fn the_first_suggestion_for_every_refused_sample_gives_its_votes() {
    // These have no file of expected votes.
    let others = [
        ("doccano_multi_csv.zip", "\n1,ann,cat|dog\n"),
        ("label_intlist.parquet", ",1|2\n"),
        ("pd_wide_default.json", "\na,ann,cat\n"),
        ("raters-in-rows.csv", "\nunit1,ann,3\nunit1,bo,4\nunit1,cy,4\nunit1,di,5\n"),
    ];
    let mut n_refused = 0;
    for entry in root().join("tests/data/files").read_dir().unwrap() {
        let input = entry.unwrap().file_name().into_string().unwrap();
        let Outcome { code, stderr, .. } = convert(&input);
        let is_sample = !input.contains(".expected.") && !input.starts_with("stan_");
        let Some(options) = first_suggestion(&stderr).filter(|_| code == Some(1) && is_sample)
        else {
            continue;
        };
        assert!(stderr.matches(", or --").count() < 3, "{stderr}");
        let arguments = format!("{input} {options}");
        match others.iter().find(|(other, _)| *other == input) {
            Some((_, votes)) => assert!(convert(&arguments).stdout.contains(votes), "{arguments}"),
            None => assert_votes(&arguments, &expected_of(&input).replace(",[]", ",")),
        }
        n_refused += 1;
    }
    assert_eq!(n_refused, 14);
    assert_eq!(convert("zoo-versions.csv --label '7/T0/*'").stdout.lines().count(), 21);
    assert_votes("pd_wide_default.json --transpose", &fixture("plain.csv"));
    let raters = root().join("tests/data/files/raters-in-rows.csv");
    let agreement = Workspace::new()
        .json(&format!("agreement '{}' --transpose --ordinal --json", raters.display()));
    assert!((agreement["alpha"].as_f64().unwrap() - 0.755).abs() < 5e-4);
}

#[test]
fn containers_and_platforms_hold_the_plain_votes() {
    let plain = fixture("plain.csv");
    let inputs = "codec_brotli.parquet hive spark mturk_radio.csv pd_long_index.json pd_merged.xlsx r_write_table.txt zip_same_names.zip";
    inputs.split(' ').for_each(|input| assert_votes(input, &plain));

    // The items a to f, the workers, and the labels cat and dog, as each of these names them.
    let renamed = |first: u8, workers: [&str; 3], labels: [&str; 2]| {
        let row = |row: &std::collections::HashMap<String, String>| {
            let worker = workers
                [["ann", "bo", "cy"].iter().position(|&name| name == row["worker"]).unwrap()];
            format!(
                "{},{worker},{}\n",
                row["item"].as_bytes()[0] - b'a' + first,
                labels[usize::from(row["label"] == "dog")]
            )
        };
        format!("item,worker,label\n{}", table(&plain).iter().map(row).collect::<String>())
    };
    let (names, numbers, pets) = (["ann", "bo", "cy"], ["1", "2", "3"], ["cat", "dog"]);
    for (input, expected) in [
        ("pd_set_index.parquet", renamed(2, names, pets)),
        ("pd_split_ids.json", renamed(2, names, pets)),
        ("doccano_source_csv.zip", renamed(1, names, pets)),
        ("zoo_dropdown.csv", renamed(97, names, pets)),
        ("zoo_dropdown_v2.csv", renamed(97, names, pets)),
        ("item_decimal.parquet", renamed(197, names, ["1", "0"])),
        ("ls_rating.csv", renamed(1, numbers, ["5", "2"])),
        ("ls_pair.csv", renamed(1, numbers, ["left", "right"])),
        ("ls_tax.csv", renamed(1, numbers, ["pet > cat", "pet > dog"])),
        ("ls_tax_min.json", renamed(1, numbers, ["pet > cat", "pet > dog"])),
    ] {
        assert_votes(input, &expected);
    }
}

#[test]
fn the_rest_have_their_outcomes() {
    for (arguments, code, phrase) in [
        (
            "patterns-total.csv",
            0,
            "skipped 1 giving totals\nusing 225 labels on 75 items from 3 workers, 2 classes",
        ),
        ("two-column-key.csv", 1, "(18 items, 3 workers, the labels yes and no)"),
        ("argilla_hub.parquet", 0, "18 labels on 6 items from 3 workers"),
        ("later-sheet.xlsx", 0, "18 labels on 6 items from 3 workers"),
        ("pd_filtered_index.parquet --format wide", 0, "13 items from 3 workers"),
        ("item_uuid.parquet", 0, "\n4f3f2898-69e3-5a0d-820a-c4e87987dbce,ann,cat\n"),
        ("item_decimal.parquet --gold decimal_truth.csv", 0, "the gold of 2 items"),
        ("ls_boxes_min.json --label animal", 0, "12 labels on 4 items"),
        ("ls_full_peritem.json", 0, "54 labels on 18 items"),
        ("ls_full_polygon.json", 1, "36 not about a class"),
        ("errors.xlsx", 0, "\"#REF!\", \"#VALUE!\" in 4 cells as no label"),
        ("comma.csv --ordinal", 0, "read \"2,50\" as \"2,5\""),
        ("placeholder-b.csv", 0, "use --missing -1"),
        ("tags-one-per-row.csv", 0, "several labels"),
        ("label_intlist.parquet", 1, "not a single label"),
        ("doccano_multi_csv.zip", 1, "not a single label"),
        ("doccano_multi_csv.zip --skip-several", 0, "1 with several labels"),
        (
            "agreement-repeats.csv >/dev/null && crowdlabel agreement agreement-repeats.csv",
            0,
            " 0.2500\n",
        ),
        ("plain.csv >/dev/null && crowdlabel relabel stan_z.csv", 0, ",2,2,1\n"),
        (
            "plain.csv >/dev/null && crowdlabel relabel stan_sigfigs2.csv",
            0,
            "0.33,0.8,0.1,0.1,0.1,0.8,0.1,0.1,0.1,0.8\n",
        ),
        (
            "plain.csv >/dev/null && crowdlabel aggregate plain.csv --model dawid-skene --init stan_rater.csv",
            0,
            "\na,cat,",
        ),
    ] {
        let outcome = convert(arguments);
        let said = outcome.stderr + &outcome.stdout;
        assert!(outcome.code == Some(code) && said.contains(phrase), "{arguments}: {said}");
    }
}

#[test]
fn our_own_outputs_are_not_read_as_votes() {
    let workspace = Workspace::new();
    workspace.shell("mkdir d");
    workspace.run(
        "simulate --items 60 --workers 5 --labels-per-item 3 -o d/labels.csv --truth d/truth.csv",
    );
    let before = workspace.run("convert d").stdout;
    let tables = [
        "aggregate",
        "review --confidence 1",
        "workers",
        "agreement",
        "agreement --pairs",
        "plan",
        "next --budget 9 --assign",
        "compare --models auto",
    ];
    for (number, command) in tables.iter().enumerate() {
        for extension in ["csv", "json", "jsonl", "parquet", "txt"] {
            workspace.run(&format!("{command} d/labels.csv -o d/out{number}.{extension}"));
        }
    }
    workspace.run("aggregate d --save d/project.fit --summary d/summary.json && crowdlabel report d -o d/report.html");
    workspace.run("audit d --draw 10 -o d/sample.csv && crowdlabel sample d --draws 20 -o d/posterior.csv --save-draws d/draws.csv");
    workspace.run("evaluate d/out0.csv --truth d/truth.csv -o d/scores.json && crowdlabel review d -o d/out1.csv");
    workspace.run("convert d -o d/votes.csv");
    assert_eq!(workspace.run("convert d").stdout, before);
    workspace.fails("aggregate d/out1.csv", 1, &["own output"]);
    workspace.fails("aggregate d -o d/labels.csv", 2, &["also an input"]);
}

#[test]
fn a_guarded_name_comes_back_as_it_was() {
    let workspace = Workspace::new();
    let rows: String = (0..40_000)
        .map(|n| format!("-aB{},@w{},{}\n", n / 2, n % 2, ["=x", "+"][n / 2 % 2]))
        .collect();
    workspace.write("raw.csv", &format!("item,worker,label\n{rows}"));
    workspace.run("convert raw.csv -o guarded.csv");
    assert!(workspace.read("guarded.csv").contains("\n'-aB0,'@w0,'=x\n"));
    assert!(workspace.run("convert guarded.csv --raw").stdout == workspace.read("raw.csv"));
    workspace.write("gold.csv", "item,truth\n'-aB0,'+\n");
    assert_eq!(
        workspace.table("aggregate raw.csv --gold gold.csv --raw --model majority")[0]["label"],
        "+"
    );
}

#[test]
fn files_of_truth_share_the_classes_and_the_missing_values() {
    let workspace = Workspace::new();
    workspace.write("labels.csv", "doc,who,region\na,ann,EU\na,bo,EU\nb,ann,NA\nb,bo,EU\n");
    workspace.write("gold.csv", "item,truth\na,NA\nb,-\n");
    let result = "aggregate labels.csv --worker who --label region --classes EU,NA --missing - --gold gold.csv";
    assert_eq!(workspace.table(result)[0]["label"], "NA");
    let scores = workspace
        .json(&format!("{result} | crowdlabel evaluate - --truth gold.csv --missing - --json"));
    assert_eq!((&scores["n_items"], &scores["accuracy"]), (&1.into(), &1.0.into()));
}

#[test]
#[ignore = "needs Python, for a terminal"]
fn no_escape_reaches_a_terminal() {
    let workspace = Workspace::new();
    workspace
        .write("a\u{1b}[2J.csv", "item,ann,bo,note\nx\u{1b}[31m,é\u{9b}1m,é\u{9b}1m,hm\ny,b,b,\n");
    let on_terminal = "python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' crowdlabel convert a*2J.csv < /dev/null";
    let shown = workspace.shell(on_terminal).stdout;
    assert!(
        !shown.contains(['\u{1b}', '\u{9b}'])
            && shown.contains("x\\u{1b}[31m,ann,é\\u{9b}1m")
            && shown.contains("2J.csv"),
        "{shown:?}"
    );
    assert!(
        workspace.run("convert a*2J.csv").stdout.contains("x\u{1b}[31m"),
        "a pipe gets the data as it is"
    );
}

#[test]
fn free_text_is_noticed_before_the_fit() {
    let workspace = Workspace::new();
    let rows: String = (0..40).map(|n| format!("{},{},thought {n}\n", n / 2, n % 2)).collect();
    workspace.write("labels.csv", &format!("item,worker,label\n{rows}"));
    let said = workspace.run("aggregate labels.csv").stderr;
    assert!(
        said.find("free text").unwrap() < said.find("mean confidence").unwrap()
            && said.matches("free text").count() == 1
    );
}

#[test]
fn the_only_line_of_json_lines_has_the_limit_too() {
    let (workspace, text) = (Workspace::new(), "x".repeat(32_000_000));
    workspace
        .write("one.jsonl", &format!(r#"{{"item":1,"worker":"w","label":"a","text":"{text}"}}"#));
    workspace.fails("convert one.jsonl", 1, &["line 1", "limit of 32.0 MB"]);
}

#[test]
fn long_numbers_in_json_keep_their_digits() {
    let (workspace, ids) =
        (Workspace::new(), ["123456789012345678901234567890", "123456789012345678901234567891"]);
    let rows =
        ids.map(|id| format!(r#"{{"item":{id},"worker":"w","label":0.12345678901234567890123}}"#));
    workspace.write("long.jsonl", &rows.join("\n"));
    assert_eq!(column(&workspace.table("convert long.jsonl"), "item"), ids);
}
