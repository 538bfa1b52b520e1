//! Formats of output, and what happens when writing goes wrong.

use crate::support::*;

#[test]
fn every_format_reads_back_as_the_same_result() {
    let workspace = Workspace::new();
    for name in ["a.csv", "a.tsv", "a.jsonl", "a.json", "a.parquet", "a.csv.gz"] {
        workspace.run(&format!("aggregate cloned-judges.csv --model majority -o {name}"));
        assert_eq!(
            workspace.json(&format!("evaluate {name} --truth cloned-judges.truth.csv --json"))["accuracy"],
            8.0 / 12.0,
            "{name}"
        );
    }
    assert!(
        workspace.read("a.tsv").starts_with("item\tlabel")
            && workspace.read("a.jsonl").starts_with(r#"{"item":"i1","label":"a""#)
    );
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let workspace = Workspace::new();
    for (command, option, extension) in [
        ("aggregate", "-o", ".ods"),
        ("aggregate", "-o", ".svg"),
        ("aggregate", "--summary", ".csv"),
        ("aggregate", "--save", ".parquet"),
        ("workers --json", "-o", ".csv"),
        ("report", "-o", ".pdf"),
        ("sample", "--save-draws", ".nc"),
    ] {
        workspace.fails(
            &format!("{command} cloned-judges.csv {option} a{extension}"),
            2,
            &[extension],
        );
    }
    assert!(!workspace.has_leftovers());
    workspace.run("aggregate cloned-judges.csv -o a.out");
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let workspace = Workspace::new();
    workspace.write("labels.csv", "item,worker,label\n=1+1,w,-1\n\"@a,\"\"b\",w,-1\n");
    let outcome = workspace.run("aggregate labels.csv -o result.csv");
    let result = table(&workspace.read("result.csv"));
    assert_eq!(
        (column(&result, "item"), column(&result, "label")),
        (vec!["'=1+1", "'@a,\"b"], vec!["-1", "-1"])
    );
    assert!(outcome.stderr.contains("2 cells"));
    assert_eq!(workspace.table("aggregate labels.csv --raw")[0]["item"], "=1+1");
    assert_eq!(workspace.json("evaluate result.csv --truth labels.csv --json")["n_items"], 2);
}

#[test]
fn a_failed_run_leaves_every_file_as_it_was() {
    let workspace = Workspace::new();
    workspace.run("simulate -o labels.csv");
    ["result.csv", "project.fit"].into_iter().for_each(|name| workspace.write(name, "old"));
    workspace.fails(
        "aggregate labels.csv --classes 0 -o result.csv",
        1,
        &["not one of the classes"],
    );
    workspace.fails(
        "aggregate labels.csv -o result.csv --summary /dev/full",
        1,
        &["/dev/full", "No space"],
    );
    workspace.fails(
        "aggregate labels.csv --save project.fit > /dev/full",
        1,
        &["standard output", "No space"],
    );
    workspace.fails("aggregate labels.csv -o labels.csv", 2, &["also an input"]);
    let full_disk = workspace.shell(
        "trap '' XFSZ; ulimit -f 8; crowdlabel aggregate labels.csv --save project.fit > /dev/null",
    );
    assert!(
        full_disk.code == Some(1) && full_disk.stderr.contains("project.fit"),
        "{}",
        full_disk.stderr
    );
    assert!(
        workspace.read("result.csv") == "old"
            && workspace.read("project.fit") == "old"
            && !workspace.has_leftovers()
    );
}

#[test]
fn a_closed_pipe_is_no_error_and_files_are_still_written() {
    let workspace = Workspace::new();
    assert_eq!(workspace.run("simulate --items 100000000 | head -1").stdout, "item,worker,label\n");
    workspace.run("simulate --items 20000 --truth truth.csv | head -1");
    assert_eq!(table(&workspace.read("truth.csv")).len(), 20_000);
}

#[test]
fn an_interrupt_leaves_nothing_behind() {
    let workspace = Workspace::new();
    workspace.write("labels.csv", "old");
    let wait_for_work = "until compgen -G '.crowdlabel-*' > /dev/null; do sleep 0.01; done";
    let outcome = workspace.shell(&format!(
        "crowdlabel simulate --items 1000000000 -o labels.csv & {wait_for_work}; kill $!; wait $!"
    ));
    assert!(
        outcome.code == Some(130)
            && workspace.read("labels.csv") == "old"
            && !workspace.has_leftovers()
    );
}

#[test]
fn a_descriptor_is_appended_to() {
    let workspace = Workspace::new();
    for output in ["/dev/stdout >>", "/dev/fd/3 3>>", "link >>"] {
        workspace.write("log", "old\n");
        workspace.shell("ln -s /dev/stdout link");
        workspace.run(&format!("aggregate r1.csv -o {output} log"));
        assert!(workspace.read("log").starts_with("old\nitem,label"), "{output}");
    }
}

#[test]
fn a_fit_is_saved_when_the_reader_of_a_named_pipe_leaves() {
    let workspace = Workspace::new();
    workspace.run("simulate --items 20000 -o labels.csv");
    for (output, fit) in [("/dev/stdout", "a.fit"), ("/dev/fd/3 3>&1", "b.fit")] {
        workspace.run(&format!(
            "aggregate labels.csv --model majority -o {output} --save {fit} | head -1"
        ));
        assert_eq!(crowdlabel::Fit::load(workspace.path(fit)).unwrap().items().len(), 20_000);
    }
}

#[test]
fn a_dangling_link_is_written_through() {
    let workspace = Workspace::new();
    workspace.shell("mkdir runs; ln -s runs/today.csv latest.csv");
    workspace.run("aggregate r1.csv -o latest.csv");
    assert!(workspace.path("latest.csv").is_symlink());
    assert_eq!(table(&workspace.read("runs/today.csv")).len(), 2);
}

#[test]
fn a_hang_up_ends_a_run_unless_it_is_under_nohup() {
    for (prefix, code) in [("nohup", 0), ("", 130)] {
        let workspace = Workspace::new();
        // Once the pipe is open at both ends, the run has set its handlers and waits for labels.
        let outcome = workspace.shell(&format!(
            "mkfifo pipe; {prefix} crowdlabel aggregate pipe -o result.csv & \
             exec 3> pipe; kill -HUP $!; sleep 0.3; (cat r1.csv >&3); exec 3>&-; wait $!"
        ));
        assert_eq!(outcome.code, Some(code), "{}", outcome.stderr);
        assert_eq!(workspace.path("result.csv").exists(), code == 0);
        assert!(!workspace.has_leftovers());
    }
}

#[test]
fn little_memory_may_refuse_work_but_changes_no_answer() {
    let workspace = Workspace::new();
    workspace.run("simulate --items 20000 --workers 450 --num-classes 32 -o labels.csv");
    let aggregate = "crowdlabel aggregate labels.csv --threads 1 --max-iterations 3";
    let free = workspace.shell(aggregate).stdout;
    assert_eq!(free.lines().count(), 20_001);
    for kilobytes in [100_000, 130_000] {
        let tight = workspace.shell(&format!("ulimit -v {kilobytes}; {aggregate}"));
        let is_refused = tight.code == Some(1) && tight.stderr.contains("of memory");
        assert!(is_refused || tight.stdout == free, "{kilobytes}: {}", tight.stderr);
    }
}
