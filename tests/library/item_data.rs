//! The items' own data, and items that several columns name.

use crowdlabel::io::{Format, Reader, Source};
use crowdlabel::multilabel::SetFit;
use crowdlabel::ranking::{Ranker, Ranking};
use crowdlabel::*;

use crate::support::*;

const LONG: &str = "item,worker,label,system\na,ann,x,s1\na,bo,x,\nb,ann,y,s2\nb,bo,y,s2\n";
const KEYED: &str = "doc,system,worker,label\n\
    d1,s1,ann,x\nd1,s1,bo,x\nd1,s2,ann,y\nd1,s2,bo,y\nd2,s1,ann,x\nd2,s1,bo,y\n";

fn read(reader: &Reader, text: &str) -> Result<Annotations> {
    reader.read_from("labels", text.as_bytes())
}

fn keeping(column: &str) -> Reader {
    Reader::new().keep([column])
}

fn keyed() -> Annotations {
    read(&Reader::new().item("doc,system"), KEYED).unwrap()
}

fn cells(rows: &[[&str; 3]]) -> ItemData {
    let mut data = ItemData::new();
    rows.iter().for_each(|[item, column, value]| data.insert(item, column, value).unwrap());
    data
}

fn systems() -> ItemData {
    cells(&[["a", "system", "s1"], ["b", "system", "s2"]])
}

#[test]
fn a_cell_is_filled_once_and_an_empty_one_says_nothing() {
    let mut data = cells(&[["a", "text", "hi"], ["b", "n", ""], ["a", "text", ""]]);
    assert!(data.items().eq(["a", "b"]) && data.columns().eq(["text", "n"]));
    assert_eq!(
        [data.get("a", "text"), data.get("b", "n"), data.get("c", "n")],
        [Some("hi"), None, None]
    );
    assert_refused(data.insert("a", "text", "ho"), &["\"a\"", "\"text\"", "\"hi\"", "\"ho\""]);
    assert_refused(data.insert("", "text", "ho"), &["item is empty"]);
    assert!(ItemData::new().is_empty() && !data.is_empty());
}

#[test]
fn later_cells_win_and_some_item_must_match() {
    let data = read(&keeping("system"), LONG).unwrap();
    let more = cells(&[["a", "system", "s9"], ["b", "system", ""], ["new", "text", "hi"]]);
    let expected = cells(&[["a", "system", "s9"], ["b", "system", "s2"], ["new", "text", "hi"]]);
    assert_eq!(data.with_item_data(&more).unwrap().item_data(), &expected);
    assert_eq!(data.item_data(), &systems());
    assert_refused(
        data.with_item_data(&cells(&[["z", "text", "hi"]])),
        &["(\"z\")", "(\"a\", \"b\")"],
    );
}

#[test]
fn every_layout_keeps_a_column() {
    let nested = r#"[{"id":"a","COL":"s1","annotations":[{"worker":"ann","label":"x"},{"worker":"bo","label":"x"}]},
        {"id":"b","COL":"s2","annotations":[{"worker":"ann","label":"y"},{"worker":"bo","label":"y"}]}]"#;
    let layouts = [
        (None, "item,worker,label,COL\na,ann,x,s1\na,bo,x,\nb,ann,y,s2\nb,bo,y,s2\n"),
        (None, "item,COL,ann,bo\na,s1,x,x\nb,s2,y,y\n"),
        (Some(Format::Wide), "item,COL,ann,bo\na,s1,x,x\nb,s2,y,y\n"),
        (Some(Format::Counts), "item,x,y,COL\na,2,0,s1\nb,0,2,s2\n"),
        (None, "item,label,count,COL\na,x,2,s1\nb,y,2,s2\n"),
        (None, "item,COL,labels\na,s1,\"['x','x']\"\nb,s2,\"['y','y']\"\n"),
        (None, "item,worker,COL,x,y\na,ann,s1,1,0\na,bo,s1,1,0\nb,ann,s2,0,1\nb,bo,s2,0,1\n"),
        (
            None,
            "HITId,WorkerId,Input.id,Input.COL,Answer.c\na,ann,1,s1,x\na,bo,1,s1,x\nb,ann,2,s2,y\nb,bo,2,s2,y\n",
        ),
        (None, nested),
    ];
    // These would otherwise pass for a worker, a label and a count.
    for column in ["system", "model", "category", "weight"] {
        for (format, text) in layouts {
            let reader =
                format.into_iter().fold(Reader::new().keep([column, "absent"]), Reader::format);
            let text = text.replace("COL", column);
            let data = read(&reader, &text).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!(
                data.item_data(),
                &cells(&[["a", column, "s1"], ["b", column, "s2"]]),
                "{text}"
            );
            assert!(data.n_labels() == 4 && data.classes().iter().eq(["x", "y"]), "{text}");
            assert!(data.warnings().is_empty(), "{text}: {:?}", data.warnings());
        }
    }
    let sets = "item,worker,label,system\na,ann,x|y,s1\nb,ann,,s2\n";
    let (ticks, _) =
        keeping("system").read_ticks([stream(sets)], None, Monitor::default()).unwrap();
    assert_eq!(ticks.item_data(), &systems());
}

#[test]
fn parquet_keeps_a_column() {
    let rows = [["a", "s1", "x", "x"], ["b", "s2", "y", "y"]];
    let records = output::Records::new(["item", "system", "ann", "bo"], 2, move |index, row| {
        row.extend(rows[index].map(output::Cell::from));
    });
    let mut file = Vec::new();
    let mut writer = output::TableWriter::parquet();
    writer.write(&records, &mut file).unwrap();
    writer.finish(&mut file).unwrap();
    assert_eq!(keeping("system").read_from("labels", &file[..]).unwrap().item_data(), &systems());
}

#[test]
fn an_export_of_records_keeps_its_tasks_fields() {
    let task = |id: &str, system: &str| {
        let result = r#"[{"from_name":"c","value":{"choices":["x"]}}]"#;
        format!(
            r#"{{"id":"{id}","data":{{"system":"{system}"}},"annotations":[{{"completed_by":1,"result":{result}}}]}}"#
        )
    };
    let export = format!("[{},{}]", task("a", "s1"), task("b", "s2"));
    assert_eq!(read(&keeping("system"), &export).unwrap().item_data(), &systems());
}

#[test]
fn a_row_without_a_label_or_a_name_keeps_its_cells() {
    let data = read(&keeping("text"), "item,text,ann,bo\na,hi,x,x\nb,ho,,\nc,hu,y,y\n").unwrap();
    assert_eq!(data.item_data().get("b", "text"), Some("ho"));
    let data = read(&keeping("system"), "system,ann,bo\ns1,x,x\ns1,y,y\ns2,x,y\n").unwrap();
    assert_eq!(data.item_data().get("3", "system"), Some("s2"));
}

#[test]
fn a_column_that_differs_within_an_item_is_refused_however_late() {
    let rows = (0..20_000).map(|row| format!("i{},w{},x,s1\n", row / 2, row % 2));
    let text = format!("item,worker,label,system\n{}i0,w2,y,s2\n", String::from_iter(rows));
    let error = assert_refused(
        read(&keeping("system"), &text),
        &["\"i0\"", "\"system\"", "\"s1\"", "\"s2\""],
    );
    assert_eq!((error.line(), error.column()), (Some(20_002), Some(4)));
}

#[test]
fn an_update_keeps_the_earlier_columns_unasked() {
    let earlier = read(&keeping("system"), LONG).unwrap();
    let earlier = earlier.with_item_data(&cells(&[["a", "label", "known"]])).unwrap();
    let reader = Reader::new().after(&earlier);
    for batch in
        ["item,system,ann,bo\nc,s3,x,x\n", "item,worker,label,system\nc,ann,x,s3\nc,bo,y,s3\n"]
    {
        let data = read(&reader, batch).unwrap();
        let found = ["a", "c"].map(|item| data.item_data().get(item, "system"));
        assert_eq!(found, [Some("s1"), Some("s3")]);
        assert_eq!((data.workers().len(), data.n_labels()), (2, 6));
    }
}

#[test]
fn it_survives_all_that_is_done_to_labels() {
    let truth = |item| Truth::from_pairs([(item, "x")]);
    let mut classifier = Probabilities::new(["x", "y"]);
    classifier.push("unlabelled", &[0.5, 0.5]).unwrap();
    let data = read(&keeping("system"), LONG).unwrap();
    let data = data.with_gold(&truth("a")).unwrap().with_checked(&truth("b")).unwrap();
    let data = data.with_probabilities(&[classifier]).unwrap().without_workers(["bo"]);
    let fit = fit("auto", &data);
    let opened = Fit::read_from(saved(&fit).as_bytes()).unwrap();
    let passed: Fit = serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap();
    for fit in [&fit, &opened, &passed] {
        assert_eq!(fit.data().item_data(), &systems());
    }

    let batch = read(&keeping("system"), "item,worker,label,system\nc,ann,y,s3\n").unwrap();
    assert_eq!(
        fit.predictor().predict(&batch).unwrap().data().item_data(),
        &cells(&[["c", "system", "s3"]])
    );
    assert!(data.extended(&batch).unwrap().item_data().items().eq(["a", "b", "c"]));
    let edited = saved(&fit).replace("\"s2\"", "\"s7\"");
    assert!(Predictor::read_from(edited.as_bytes()).is_ok(), "a predictor does not read it");
}

#[test]
fn sets_and_comparisons_save_it_and_update_it() {
    let ticks = Ticks::from_answers([("a", "ann", ["x"]), ("b", "ann", ["y"])]).unwrap();
    let ticks = ticks.with_item_data(&systems()).unwrap();
    let mut file = Vec::new();
    SetFit::new(&ticks).unwrap().write_to(&mut file).unwrap();
    let opened = SetFit::read_from(&file[..]).unwrap();
    assert_eq!(opened.predict(&ticks).unwrap().data().item_data(), &systems());
    let batch = stream("item,worker,label,system\nc,bo,x,s3\n");
    let (ticks, _) =
        Reader::new().read_ticks([batch], Some(opened.data()), Monitor::default()).unwrap();
    assert_eq!(
        ["a", "c"].map(|item| ticks.item_data().get(item, "system")),
        [Some("s1"), Some("s3")]
    );

    let mut pairs = Comparisons::new();
    pairs.push("ann", "a", "b", Winner::Left).unwrap();
    let mut file = Vec::new();
    Ranker::new()
        .rank(&pairs.with_item_data(&systems()).unwrap())
        .unwrap()
        .write_to(&mut file)
        .unwrap();
    let opened = Ranking::read_from(&file[..]).unwrap();
    let batch = stream("worker,left,right,winner,system\nbo,a,b,b,s9\n");
    let (pairs, _) = keeping("system")
        .read_comparisons([batch], Some(opened.data()), Monitor::default())
        .unwrap();
    assert_eq!(pairs.item_data(), &systems());
}

#[test]
fn a_file_of_item_data_names_each_item_once() {
    let read = |text| Reader::new().read_item_data(stream(text));
    assert_eq!(read("system,item\ns1,a\ns2,b\ns1,a\n").unwrap(), systems());
    assert_eq!(read("id,question\na,why\n").unwrap(), cells(&[["a", "question", "why"]]));
    assert_refused(read("stars,text\n2,hi\n"), &["\"stars\"", "call that column item"]);
    let error = assert_refused(read("item,system\na,s1\na,s2\n"), &["\"a\"", "\"s1\"", "\"s2\""]);
    assert_eq!((error.line(), error.column()), (Some(3), Some(2)));
    assert_refused(read("item,system\n"), &["no rows"]);
}

#[test]
fn a_damaged_table_is_refused() {
    let parse = |cells: &str| {
        let text = format!(
            r#"{{"items":["a","b"],"columns":["system"],"key_columns":[],"kept_columns":[],"cells":{cells}}}"#
        );
        serde_json::from_str::<ItemData>(&text)
    };
    assert_eq!(parse(r#"[["s1","s2"]]"#).unwrap(), systems());
    assert!(parse(r#"[["s1"]]"#).is_err() && parse("[]").is_err());
}

#[test]
fn the_parts_of_a_name_are_item_data() {
    let recognised = read(&keeping("system_id"), &KEYED.replace("system", "system_id")).unwrap();
    assert!(recognised.item_data().key_columns().eq(["doc", "system_id"]));
    let data = keyed();
    assert!(data.items().iter().eq(["d1 | s1", "d1 | s2", "d2 | s1"]));
    assert!(data.item_data().key_columns().eq(["doc", "system"]));
    assert_eq!(data.item_data().get("d1 | s2", "system"), Some("s2"));
    assert!(read(&Reader::new(), LONG).unwrap().item_data().is_empty());
}

#[test]
fn side_files_name_an_item_by_its_columns_or_its_joined_name() {
    let data = keyed();
    let reader = Reader::new().beside(&data);
    for names in
        [["system,doc", "s2,d1"], ["item", "d1 | s2"], ["item,doc,system", "d1 | s2,d1,s2"]]
    {
        let table = |header: &str, row: &str| format!("{}{header}\n{}{row}\n", names[0], names[1]);
        let truth = reader.read_truth(stream(&table(",truth", ",y"))).unwrap();
        assert!(truth.iter().eq([("d1 | s2", "y")]));
        assert_eq!(reader.read_items(stream(&table("", ""))).unwrap(), ["d1 | s2"]);
        let sets = reader.read_sets(stream(&table(",truth", ",x|y"))).unwrap();
        assert_eq!(sets, Sets::from_pairs([("d1 | s2", ["x", "y"])]));
        let result = reader.read_result(stream(&table(",label", ",y"))).unwrap();
        assert_eq!(result.data().item_data().get("d1 | s2", "doc"), Some("d1"));
        let shares = reader.read_probabilities(stream(&table(",x,y", ",0.2,0.8")), &data).unwrap();
        assert_eq!(data.with_probabilities(&[shares]).unwrap().items().len(), 3);
        let more = reader.read_item_data(stream(&table(",text", ",hi"))).unwrap();
        let described = data.with_item_data(&more).unwrap();
        assert!(described.item_data().columns().eq(["doc", "system", "text"]));
        assert_eq!(described.item_data().get("d1 | s2", "text"), Some("hi"));
    }
}

#[test]
fn a_saved_fit_remembers_the_key_for_its_updates() {
    let earlier = Fit::read_from(saved(&fit("majority", &keyed())).as_bytes()).unwrap();
    let reader = Reader::new().after(earlier.data());
    let swapped = "system,doc,worker,label\ns1,d1,cy,x\ns3,d3,cy,x\n";
    let joined = "item,worker,label\nd1 | s1,cy,x\nd3 | s3,cy,x\n";
    let told = reader.clone().item("system,doc");
    for (reader, batch) in [(&reader, swapped), (&told, swapped), (&reader, joined)] {
        let data = read(reader, batch).unwrap();
        assert!(data.items().iter().eq(["d1 | s1", "d1 | s2", "d2 | s1", "d3 | s3"]));
        assert_eq!(data.item_data().get("d3 | s3", "doc"), Some("d3"));
    }
    let batch = read(&Reader::new().item("system,doc"), swapped).unwrap();
    assert_refused(keyed().extended(&batch), &["same order"]);
}

#[test]
fn two_keys_with_one_joined_name_are_refused() {
    let reader = Reader::new().item("a,b");
    let first = "a,b,worker,label\nx | y,z,ann,1\n";
    let both = read(&reader, &format!("{first}x,y | z,bo,1\n"));
    assert_eq!(assert_refused(both, &["two different items", "\"x | y | z\""]).line(), Some(3));
    let data = read(&reader, first).unwrap();
    let update = read(&Reader::new().after(&data), "a,b,worker,label\nx,y | z,bo,1\n");
    assert_refused(update, &["two different items"]);
    let beside = Reader::new().beside(&data);
    assert_refused(beside.read_truth(stream("a,b,truth\nx,y | z,1\n")), &["two different items"]);
    assert!(beside.read_truth(stream("a,b,truth\nx | y,z,1\n")).is_ok());
}

pub fn stream(text: &str) -> Source<'_> {
    Source::stream("table", text.as_bytes())
}
