use std::process::Command;

use crate::support::*;

const MARKUP: &str = "<img src=x onerror=console.error(1)>";

fn hostile_report() -> Workspace {
    let workspace = Workspace::new();
    let labels = workspace.run("simulate --items 300 --workers 9 --skew 1 --spammers 0.2").stdout;
    let labels = labels
        .replace(",w1,", &format!(",{MARKUP},"))
        .replace("\ni", "\n</td><script>i")
        .replace(",0\n", ",\"\"\"><b id=bold>\"\n");
    workspace.write("labels.csv", &labels);
    workspace.run("report labels.csv --title '</title><u>' -o report.html");
    workspace
}

#[test]
fn names_with_markup_are_escaped() {
    let page = hostile_report().read("report.html");
    assert!(
        !page.contains("<img")
            && !page.contains("<b id")
            && !page.contains("<u>")
            && page.matches("<script").count() == 1
    );
    assert!(page.contains("onerror=console.error(1)"));
}

#[test]
#[ignore = "needs Chromium and Node"]
fn the_page_works_in_a_browser_without_the_network() {
    let workspace = hostile_report();
    let output = Command::new("node")
        .arg(root().join("cli/tests/browser.mjs"))
        .arg(workspace.path("report.html"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seen: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&seen["errors"], &seen["requests"], &seen["overflows"]),
        (&serde_json::json!([]), &serde_json::json!([]), &false.into())
    );
    assert!(seen["workers"].as_array().unwrap().contains(&MARKUP.into()));

    let loads = |key: &str| {
        seen[key].as_array().unwrap().iter().map(|n| n.as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert!(["unsorted", "ascending", "descending"].iter().all(|key| loads(key).len() == 9));
    assert!(
        !loads("unsorted").is_sorted()
            && loads("ascending").is_sorted()
            && loads("descending").iter().rev().is_sorted()
    );
}

#[test]
#[ignore = "needs the public data"]
fn the_page_for_adult_is_under_three_megabytes() {
    let workspace = Workspace::new();
    workspace.copy(&public("adult/label.csv"));
    let page = workspace.run("report label.csv").stdout;
    assert!(page.trim_end().ends_with("</html>") && page.len() < 3_000_000);
}
