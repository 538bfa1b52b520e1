//! What scripts and readers rely on: options, output columns, and the examples in the docs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::*;

/// Each command's output, with arguments that bring out all its columns or keys.
const OUTPUTS: [(&str, &str); 31] = [
    ("convert", "cloned-judges.csv"),
    ("aggregate", "cloned-judges.csv --save project.fit"),
    ("aggregate --summary", "- -o result.csv cloned-judges.csv"),
    ("predict", "project.fit cloned-judges.csv"),
    ("sample", "cloned-judges.csv --draws 10"),
    ("sample --patterns", "- -o posterior.csv two-tests.csv --draws 10"),
    ("simulate", ""),
    ("next", "cloned-judges.csv --budget 1"),
    ("next --assign", "repeat-votes.csv --budget 1"),
    ("workers --json", "cloned-judges.csv"),
    ("review --json", "cloned-judges.csv --confidence 1"),
    ("audit --draw", "5 cloned-judges.csv"),
    ("audit --json", "crowd.csv --checked sample.csv --max-error 0.5 --subset"),
    ("audit --output", "audit.csv crowd.csv --checked sample.csv && cat audit.csv"),
    ("audit --by", "system --draw 8 systems.csv"),
    ("estimate", "systems.csv --checked systems-truth.csv --by system"),
    ("workers --reference", "r1,r2,r3 systems.csv systems-references.csv --json"),
    ("workers --by", "system systems.csv --json"),
    ("plan --json", "cloned-judges.csv"),
    ("agreement --json", "cloned-judges.csv"),
    ("agreement --output", "agreement.csv cloned-judges.csv && cat agreement.csv"),
    ("evaluate --json", "result.csv --truth cloned-judges.truth.csv"),
    ("rank", "battles.csv"),
    ("rank --workers", "- -o ranking.csv battles.csv"),
    ("evaluate --comparisons --json", "ranking.csv --truth ranking.csv"),
    ("aggregate --multi-label", "tags.csv -o sets.csv && cat sets.csv"),
    ("workers --multi-label --json", "tags.csv"),
    ("agreement --multi-label --json", "tags.csv"),
    ("evaluate --multi-label --json", "sets.csv --truth tags-truth.csv"),
    ("aggregate --all-questions", "cloned-judges.csv"),
    ("compare --json", "cloned-judges.csv --models auto --truth cloned-judges.truth.csv"),
];

fn keys(json: &Value, path: &str, found: &mut BTreeSet<String>) {
    json.as_array().into_iter().flatten().for_each(|element| keys(element, path, found));
    for (key, value) in json.as_object().into_iter().flatten() {
        found.insert(format!("{path}.{key}"));
        if !["confusion", "tables", "shares", "workers"].contains(&key.as_str()) {
            keys(value, &format!("{path}.{key}"), found);
        }
    }
}

fn interface() -> BTreeSet<String> {
    let (workspace, mut found) = (Workspace::with_examples(), BTreeSet::new());
    // Fish's completions have a line for each option and its values.
    let completions = workspace.run("completions fish").stdout.replace("\\t''", "");
    for entry in
        completions.split("complete -c crowdlabel -n \"__fish_crowdlabel_using_subcommand ").skip(1)
    {
        let (command, rest) = entry.split_once(['"', ';']).unwrap();
        let names: Vec<&str> = rest.split(" -d ").next().unwrap().split_whitespace().collect();
        let values = rest.rsplit_once(" -a \"").map_or("", |(_, values)| values);
        for pair in names.windows(2).filter(|pair| ["-s", "-l"].contains(&pair[0])) {
            let option =
                format!("{command} {}{}", if pair[0] == "-s" { "-" } else { "--" }, pair[1]);
            found.extend(
                values
                    .lines()
                    .filter_map(|line| line.split(['\\', '"']).next())
                    .map(|value| format!("{option} {value}")),
            );
            found.insert(option);
        }
    }
    workspace.run(
        "simulate --workers 6 -o crowd.csv --truth truth.csv && head -61 truth.csv > sample.csv",
    );
    for (command, arguments) in OUTPUTS {
        let output = workspace.run(&format!("{command} {arguments}")).stdout;
        match serde_json::from_str(&output) {
            Ok(json) => keys(&json, &format!("{command} writes "), &mut found),
            Err(_) => found.extend(
                output
                    .lines()
                    .next()
                    .unwrap()
                    .split(',')
                    .zip(1..)
                    .map(|(name, n)| format!("{command} writes column {n} {name}")),
            ),
        }
    }
    found
}

#[test]
fn options_and_columns_are_those_that_are_recorded() {
    let recorded = fs::read_to_string(root().join("cli/tests/interface.txt")).unwrap();
    let (recorded, current): (BTreeSet<String>, _) =
        (recorded.lines().map(String::from).collect(), interface());
    let listed =
        |lines: Vec<&String>| lines.into_iter().map(|line| format!("\n{line}")).collect::<String>();
    assert!(
        current.is_superset(&recorded),
        "these are gone, which needs an upgrade step in the changelog:{}",
        listed(recorded.difference(&current).collect())
    );
    assert!(
        current == recorded,
        "add these to interface.txt:{}",
        listed(current.difference(&recorded).collect())
    );
}

/// The lines of each block that opens with `fence`.
fn blocks<'a>(
    page: &'a str,
    fence: &'a str,
) -> impl Iterator<Item = impl Iterator<Item = &'a str>> {
    page.split(fence).skip(1).map(|block| block.lines().take_while(|line| *line != "```"))
}

/// Runs each block of a page that opens with `fence`: its `$` lines in a shell, and its other lines must
/// be in their output. Returns the number of commands.
fn run_blocks(page: &Path, fence: &str, workspace: &Workspace) -> usize {
    let mut n_commands = 0;
    for block in blocks(&fs::read_to_string(page).unwrap(), fence) {
        let mut output = String::new();
        for line in block {
            if let Some(command) = line.strip_prefix("$ ") {
                let outcome = workspace.shell(command);
                assert_eq!(
                    outcome.code,
                    Some(0),
                    "{}: {command}: {}",
                    page.display(),
                    outcome.stderr
                );
                (output, n_commands) = (outcome.stderr + &outcome.stdout, n_commands + 1);
            } else {
                assert!(
                    line.split('…').all(|part| output.contains(part)),
                    "{}: {line} is not in\n{output}",
                    page.display()
                );
            }
        }
    }
    n_commands
}

fn manual(checkout: &Path) -> Vec<PathBuf> {
    let mut pages = vec![checkout.join("README.md")];
    let mut folders = vec![checkout.join("docs")];
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "md") {
                pages.push(path);
            }
        }
    }
    pages
}

#[test]
fn the_manual_is_short_and_its_links_lead_somewhere() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|it: char| !it.is_alphanumeric() && it != '-', "")
    };
    let mut n_words = 0;
    for page in manual(root()) {
        let text = fs::read_to_string(&page).unwrap();
        n_words += text.split_whitespace().count();
        for link in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(
                target.exists()
                    && (heading.is_empty() || has_heading(fs::read_to_string(target).unwrap())),
                "{}: {link}",
                page.display()
            );
        }
    }
    assert!(n_words <= 20_000, "{n_words}");
}

#[test]
fn the_short_help_fits_one_screen() {
    let workspace = Workspace::new();
    assert!(workspace.run("aggregate -h").stdout.lines().count() <= 24);
    assert!(!workspace.run("rank --help").stdout.contains("--ordinal"));
}

#[test]
fn the_examples_in_the_docs_run_and_show_real_output() {
    let mut n_commands = 0;
    for page in manual(root()) {
        n_commands += run_blocks(&page, "```console\n", &Workspace::with_examples());
    }
    assert!(n_commands >= 15);
}

#[test]
#[ignore = "needs the release's manual, in the directory that CROWDLABEL_RELEASE names"]
fn the_commands_of_the_releases_manual_still_run() {
    let release = PathBuf::from(std::env::var_os("CROWDLABEL_RELEASE").unwrap());
    let mut n_commands = 0;
    for page in manual(&release) {
        let (text, workspace) = (fs::read_to_string(&page).unwrap(), Workspace::with_examples());
        // What they print is not compared, since a better answer is no break.
        let lines = blocks(&text, "```console\n").flatten();
        for command in lines.filter_map(|line| line.strip_prefix("$ ")) {
            let outcome = workspace.shell(command);
            assert_eq!(outcome.code, Some(0), "{}: {command}: {}", page.display(), outcome.stderr);
            n_commands += 1;
        }
    }
    assert!(n_commands >= 15);
}

#[test]
#[ignore = "needs the public data"]
fn the_study_of_caries_runs_and_shows_real_output() {
    let workspace = Workspace::new();
    fs::copy(public("caries/patterns.csv"), workspace.path("caries.csv")).unwrap();
    assert!(
        run_blocks(&root().join("docs/evidence/accuracy.md"), "```console caries\n", &workspace)
            >= 2
    );
}
