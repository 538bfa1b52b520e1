use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const MARKUP: &str = "</td><img src=x onerror=console.error(1)><b id=bold>";
const LONG: &str =
    "Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch and some further words";

/// Each kind of report: its file, the positions of the columns that hold names, and its options.
const KINDS: [(&str, &[usize], &str); 7] = [
    ("pets.csv", &[0, 1, 2], "--checked pets-truth.csv --item-data texts.csv"),
    ("systems.csv", &[1, 3], "--checked systems-truth.csv --by system --positive pass"),
    ("battles.csv", &[0, 1, 2], ""),
    ("tags.csv", &[0, 1], "--multi-label"),
    ("names.csv", &[0, 1, 4], "--answers spans --item-data names-texts.csv"),
    ("animals.csv", &[0, 1, 6], "--answers boxes"),
    ("calls.csv", &[0, 1], "--answers transcripts"),
];

/// Gives every name in some columns markup, and makes it long.
fn spoil(workspace: &Workspace, file: &str, columns: &[usize], n_rows: usize) {
    let text = workspace.read(file);
    let row = |line: &str| {
        let spoiled = |(at, cell): (usize, &str)| match columns.contains(&at) && !cell.is_empty() {
            true => format!("{cell} {MARKUP} {LONG}"),
            false => cell.to_owned(),
        };
        Vec::from_iter(line.split(',').enumerate().map(spoiled)).join(",") + "\n"
    };
    let (header, rows) = text.split_once('\n').unwrap();
    workspace.write(
        file,
        &format!("{header}\n{}", String::from_iter(rows.lines().take(n_rows).map(row))),
    );
}

/// Writes the report of each kind beside its file.
fn hostile_reports() -> Workspace {
    let workspace = Workspace::with_examples();
    workspace.write("texts.csv", &workspace.read("pets-truth.csv").replacen("truth", "text", 1));
    workspace.write("calls.csv", &workspace.read("calls.csv").replace("back", MARKUP));
    workspace.write("tags.csv", &workspace.read("tags.csv").replace("beach", MARKUP));
    for file in ["texts.csv", "names-texts.csv"] {
        spoil(&workspace, file, &[0, 1], usize::MAX);
    }
    spoil(&workspace, "pets-truth.csv", &[0, 1], 100);
    spoil(&workspace, "systems-truth.csv", &[], 200);
    for (file, columns, options) in KINDS {
        spoil(&workspace, file, columns, usize::MAX);
        workspace.run(&format!(
            "report {file} {options} --title '</title><u>' --pictures {file}.d -o {file}.html"
        ));
    }
    workspace
}

#[test]
fn names_with_markup_are_escaped() {
    let workspace = hostile_reports();
    for (file, ..) in KINDS {
        let page = workspace.read(&format!("{file}.html"));
        assert!(
            ["<img", "<b id", "<u>"].iter().all(|tag| !page.contains(tag))
                && page.contains("onerror="),
            "{file}"
        );
        for picture in workspace.path(&format!("{file}.d")).read_dir().unwrap() {
            let svg = std::fs::read_to_string(picture.unwrap().path()).unwrap();
            assert!(
                svg.starts_with("<svg xmlns=") && page.contains(&svg) && !svg.contains("NaN"),
                "{file}"
            );
        }
    }
}

#[test]
#[ignore = "needs Chromium and Node"]
fn every_kind_of_page_works_in_a_browser_without_the_network() {
    let workspace = hostile_reports();
    let pages = KINDS.map(|(file, ..)| workspace.path(&format!("{file}.html")));
    let output = Command::new("node")
        .arg(root().join("cli/tests/browser.mjs"))
        .args(pages)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(seen, json!({"nViews": 4 * KINDS.len(), "faults": []}));
}

#[test]
fn pages_show_what_their_kind_has() {
    let workspace = Workspace::with_examples();
    let page = |arguments: &str| workspace.run(&format!("report {arguments}")).stdout;
    let spans = page("names.csv --answers spans --item-data names-texts.csv");
    assert!(spans.contains("<mark>Mira Okoye<small>person</small></mark> moved to <mark>Lisbon<small>place</small></mark>."));
    assert!(
        page("calls.csv --answers transcripts")
            .contains("Please <mark>call</mark> me back <mark>on</mark> Monday.")
    );
    assert!(page("animals.csv --answers boxes").contains(">dog 7"));
}

#[test]
fn no_kind_of_page_names_a_worker_under_pseudonyms() {
    let workspace = Workspace::with_examples();
    spoil(&workspace, "pets-truth.csv", &[], 100);
    workspace.write("texts.csv", "item,text\ni1,A dog\n");
    for (file, _, options) in KINDS {
        spoil(&workspace, file, &[usize::from(file != "battles.csv")], usize::MAX);
        let page = |more: &str| workspace.run(&format!("report {file} {options} {more}")).stdout;
        assert!(
            page("").contains("onerror") && !page("--pseudonyms").contains("onerror"),
            "{file}"
        );
    }
}

#[test]
fn a_leader_is_only_that_of_its_group() {
    let workspace = Workspace::new();
    workspace.write("wins.csv", "winner,loser,n\na,b,80\nb,a,20\nx,y,60\ny,x,40\n");
    assert!(
        workspace.run("report wins.csv --comparisons").stdout.contains("the best in its group")
    );
}

#[test]
fn ranks_never_fall_and_have_their_range() {
    let workspace = Workspace::new();
    // Three things in a clear order, and a newcomer who loses once to the second.
    let rows = "a,b,180\nb,a,20\nb,c,180\nc,b,20\nb,new,3\nnew,b,1\n";
    workspace.write("wins.csv", &format!("winner,loser,n\n{rows}"));
    let ranking = workspace.table("rank wins.csv");
    assert_eq!(column(&ranking, "item"), ["a", "b", "new", "c"]);
    assert!(numbers(&ranking, "rank").is_sorted());
    assert_eq!([&ranking[0]["best_rank"], &ranking[3]["worst_rank"]], ["1", "4"]);
    assert!(numbers(&ranking, "best_rank")[2] < 3.0 && numbers(&ranking, "worst_rank")[2] == 4.0);
}

#[test]
fn the_page_of_a_million_labels_is_under_five_megabytes() {
    let workspace = Workspace::new();
    workspace.run("simulate --items 200000 --workers 5000 --spammers 0.4 -o labels.csv");
    let labels = workspace.read("labels.csv");
    let asked = labels
        .lines()
        .skip(1)
        .take(240_000)
        .enumerate()
        .map(|(row, line)| format!("{line},q{}\n", row / 20_000));
    workspace.write(
        "questions.csv",
        &format!("item,worker,label,question\n{}", String::from_iter(asked)),
    );
    for arguments in ["labels.csv", "questions.csv --all-questions"] {
        let page = workspace.run(&format!("report {arguments}")).stdout;
        assert!(page.contains("These are the first") && page.len() < 5_000_000, "{}", page.len());
    }
}
