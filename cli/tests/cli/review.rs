//! The loop from a fit to a reviewer's sheet, and back.

use calamine::Reader as _;

use crate::support::*;

/// Does as a reviewer would in Excel, and returns the sheet's rows.
fn fill_in(workspace: &Workspace, name: &str, truth: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    let mut workbook: calamine::Xlsx<_> = calamine::open_workbook(workspace.path(name)).unwrap();
    let cells = workbook.worksheet_range_at(0).unwrap().unwrap();
    let mut rows =
        Vec::from_iter(cells.rows().map(|row| Vec::from_iter(row.iter().map(ToString::to_string))));
    let column = rows[0].iter().position(|name| name == "truth").unwrap();
    for row in &mut rows[1..] {
        assert_eq!(row[column], "");
        row[column] = truth(&row[0]);
    }
    let mut filled = rust_xlsxwriter::Workbook::new();
    filled.add_worksheet().write_row_matrix(0, 0, rows.clone()).unwrap();
    filled.save(workspace.path(name)).unwrap();
    rows
}

fn go_round(workspace: &Workspace, labels: &str, truth: &str) {
    let truth = table(&workspace.read(truth));
    let truth_of =
        |item: &str| truth.iter().find(|row| row["item"] == item).unwrap()["truth"].clone();
    workspace.run(&format!("aggregate {labels} --save project.fit"));

    workspace.run("review --fit project.fit --limit 50 --output sheet.xlsx");
    let rows = fill_in(workspace, "sheet.xlsx", truth_of);
    let result =
        workspace.table("aggregate --update project.fit --gold sheet.xlsx --save project.fit");

    let fixed = Vec::from_iter(result.iter().filter(|row| row["confidence"] == "1.0"));
    assert_eq!([fixed.len(), rows.len()], [50, 51]);
    assert!(fixed.iter().all(|row| row["label"] == truth_of(&row["item"])));
    workspace.fails("review --fit project.fit --output sheet.xlsx", 1, &["erase"]);
}

#[test]
fn a_sheet_goes_straight_back_in() {
    go_round(&Workspace::with_examples(), "pets.csv", "pets-truth.csv");
}

#[test]
#[ignore = "needs the public data"]
fn so_does_that_of_dog() {
    let workspace = Workspace::new();
    ["dog/label.csv", "dog/truth.csv"].into_iter().for_each(|file| workspace.copy(&public(file)));
    go_round(&workspace, "label.csv", "truth.csv");
}

#[test]
fn sheets_have_the_items_text_and_a_draw_hides_the_result() {
    let workspace = Workspace::new();
    workspace
        .write("labels.csv", "item,text,worker,label,gold\n007,=1+1,ann,x,x\n007,=1+1,bo,y,x\n");
    workspace.run("review labels.csv --output review.xlsx");
    let rows = fill_in(&workspace, "review.xlsx", |_| String::new());
    assert_eq!([&rows[1][0], &rows[1][5], &rows[1][7]], ["007", "ambiguous", "=1+1"]);
    workspace.run("audit labels.csv --draw 1 --output sample.xlsx");
    assert_eq!(
        fill_in(&workspace, "sample.xlsx", |_| "x".into()),
        [["item", "truth", "text"], ["007", "x", "=1+1"]]
    );
    assert_eq!(
        column(&workspace.table("aggregate labels.csv --checked sample.xlsx"), "confidence"),
        ["1.0"]
    );
}

#[test]
fn review_says_why_each_item_is_in_doubt() {
    let workspace = Workspace::new();
    // Three workers always agree, and two only guess.
    let votes = |item: usize| [item % 2, item % 2, item % 2, item / 2 % 2, item / 4 % 2];
    let rows = (0..200).flat_map(|item| {
        votes(item)
            .into_iter()
            .zip("abcde".chars())
            .map(move |(label, worker)| format!("{item},{worker},{label}\n"))
    });
    let more = "outvoted,a,1\noutvoted,d,0\noutvoted,e,0\nsplit,a,0\nsplit,b,1\nalone,d,1\n";
    workspace.write("labels.csv", &format!("item,worker,label\n{}{more}", String::from_iter(rows)));
    workspace.run("review labels.csv --confidence 1 --output sheet.csv");
    let sheet = table(&workspace.read("sheet.csv"));
    let doubt = |item| &sheet.iter().find(|row| row["item"] == item).unwrap()["doubt"];
    assert_eq!(
        ["outvoted", "split", "alone"].map(doubt),
        ["mislabelled", "ambiguous", "few labels"]
    );
}

#[test]
fn a_saved_fit_has_the_text_for_a_later_review() {
    let workspace = Workspace::new();
    workspace.write("labels.csv", "item,worker,label,text\n1,ann,x,Hello\n1,bo,y,Hello\n");
    assert!(!workspace.run("aggregate labels.csv --save project.fit").stdout.contains("Hello"));
    assert_eq!(workspace.json("review --fit project.fit --json")[0]["text"], "Hello");
}

#[test]
fn a_draw_hides_a_result_that_is_among_the_items_columns() {
    let workspace = Workspace::with_examples();
    workspace.run("aggregate pets.csv --output result.csv");
    let sheet = workspace.run("audit pets.csv --item-data result.csv --draw 2").stdout;
    assert!(sheet.starts_with("item,truth,n_labels\n"), "{sheet}");
}

#[test]
fn reviewed_transcripts_go_back_in() {
    let workspace = Workspace::with_examples();
    let said = workspace
        .run("review calls.csv --answers transcripts --confidence 1 --output sheet.xlsx")
        .stderr;
    assert!(!said.contains("warning"), "{said}");
    fill_in(
        &workspace,
        "sheet.xlsx",
        |item| if item == "c1" { "Call me.".into() } else { String::new() },
    );
    let result = workspace.table("aggregate calls.csv --answers transcripts --gold sheet.xlsx");
    assert_eq!(column(&result, "text"), ["Call me.", "The parcel arrived, but it was empty."]);
}
