//! Spans, boxes and transcripts, from files to files.

use serde_json::{Value, json};

use crate::support::{Workspace, column, numbers};

/// The rows that some files are read as, without the header.
fn read(files: &[(&str, &str)], options: &str) -> Vec<String> {
    let workspace = Workspace::new();
    files.iter().for_each(|(name, text)| workspace.write(name, text));
    let names = Vec::from_iter(files.iter().map(|(name, _)| *name)).join(" ");
    let rows = workspace.run(&format!("convert {names} --answers {options}")).stdout;
    rows.lines().skip(1).map(|row| row.replace(".0,", ",")).collect()
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn spans_are_read_from_tables_and_tags() {
    let expected = ["1,w1,0,2,PER", "1,w2,,,"];
    for text in [
        "item,worker,start,end,label\n1,w1,0,2,PER\n1,w2,,,\n",
        "doc_id;annotator;start_offset;end_offset;type\r\n1;w1;0;2;PER\r\n1;w2;;;\r\n",
        "item,worker,spans\n1,w1,\"[[0,2,\"\"PER\"\"]]\"\n1,w2,[]\n",
        "item,worker,spans\n1,w1,\"[(0, 2, 'PER')]\"\n1,w2,[]\n",
        "item,worker,tags\n1,w1,\"['B-PER', 'I-PER']\"\n1,w2,\"['O', 'O']\"\n",
        "item,worker,tags\n1,w1,B-PER I-PER O\n1,w2,O O O\n",
        "item,token,w1,w2\n1,Mira,B-PER,O\n1,Okoye,I-PER,O\n1,left,O,O\n",
        "item,worker,token,tag\n1,w1,Mira,B-PER\n1,w1,Okoye,E-PER\n1,w2,Mira,O\n1,w2,Okoye,O\n",
        "-DOCSTART- O O O\n\nMira I-PER O ?\nOkoye I-PER O ?\n\" O O ?\n",
    ] {
        assert_eq!(read(&[("in.txt", text)], "spans"), expected, "{text}");
    }
    let files = [
        ("w1.conll", "Mira NNP B-PER\nOkoye NNP I-PER\n"),
        ("w2.conll", "Mira NNP O\nOkoye NNP O\n"),
    ];
    assert_eq!(read(&files, "spans"), expected);
}

#[test]
fn boxes_are_read_by_corners_by_size_and_from_coco() {
    let expected = ["a.jpg,w1,10,20,40,60,cat", "a.jpg,w2,,,,,"];
    for (names, numbers) in [
        ("x0,y0,x1,y1", "10,20,40,60"),
        ("x1,y1,x2,y2", "10,20,40,60"),
        ("x,y,width,height", "10,20,30,40"),
        ("x_center,y_center,w,h", "25,40,30,40"),
    ] {
        let text = format!("image,worker,{names},class\na.jpg,w1,{numbers},cat\na.jpg,w2,,,,,\n");
        assert_eq!(read(&[("in.csv", &text)], "boxes"), expected, "{text}");
    }
    let coco = |id: u8, annotations: Value| {
        let categories = json!([{"id": 3, "name": "cat"}]);
        json!({"images": [{"id": id, "file_name": "a.jpg"}], "annotations": annotations, "categories": categories}).to_string()
    };
    let one = coco(
        1,
        json!([{"id": 1, "image_id": 1, "category_id": 3, "bbox": [10, 20, 30, 40], "iscrowd": 0}]),
    );
    assert_eq!(read(&[("w1.json", &one), ("w2.json", &coco(9, json!([])))], "boxes"), expected);
}

#[test]
fn label_studio() {
    let export = |result: Value| {
        let annotations = json!([
            {"completed_by": 4, "was_cancelled": false, "result": [result]},
            {"completed_by": 5, "was_cancelled": false, "result": []},
            {"completed_by": 6, "was_cancelled": true, "result": []},
        ]);
        json!([{"id": 1, "data": {"text": "Mira left"}, "annotations": annotations}]).to_string()
    };
    let span = json!({"from_name": "label", "type": "labels", "value": {"start": 0, "end": 4, "text": "Mira", "labels": ["PER"]}});
    assert_eq!(read(&[("in.json", &export(span))], "spans"), ["1,4,0,4,PER", "1,5,,,"]);
    let value = json!({"x": 10, "y": 20, "width": 30, "height": 40, "rotation": 0, "rectanglelabels": ["cat"]});
    let region = json!({"from_name": "label", "original_width": 200, "original_height": 100, "value": value});
    assert_eq!(read(&[("in.json", &export(region))], "boxes"), ["1,4,20,20,80,60,cat", "1,5,,,,,"]);
    let text =
        json!({"from_name": "transcription", "type": "textarea", "value": {"text": ["Good day."]}});
    assert_eq!(read(&[("in.json", &export(text))], "transcripts"), ["1,4,Good day.", "1,5,"]);
}

#[test]
fn doccano_and_prodigy() {
    let doccano = |label: Value| {
        lines(&[json!({"id": 1, "text": "Mira left", "label": label, "Comments": []})])
    };
    let files = [
        ("ann.jsonl", &*doccano(json!([[0, 4, "PER"]]))),
        ("bo.jsonl", &doccano(json!([[5, 9, "ACT"]]))),
    ];
    assert_eq!(read(&files, "spans"), ["1,ann,0,4,PER", "1,bo,5,9,ACT"]);

    let prodigy = |worker: &str, answer: &str, spans: Value| json!({"text": "Mira left", "_input_hash": 7, "_task_hash": 8, "_annotator_id": worker, "answer": answer, "spans": spans});
    let span = json!([{"start": 0, "end": 4, "token_start": 0, "token_end": 0, "label": "PER"}]);
    let text = lines(&[
        prodigy("ann", "accept", span.clone()),
        prodigy("bo", "accept", json!([])),
        prodigy("cy", "ignore", span),
    ]);
    assert_eq!(read(&[("in.jsonl", &text)], "spans"), ["7,ann,0,4,PER", "7,bo,,,"]);
    let region = json!([{"label": "cat", "type": "rect", "points": [[10, 20], [10, 60], [40, 60], [40, 20]]}]);
    assert_eq!(
        read(&[("in.jsonl", &lines(&[prodigy("ann", "accept", region)]))], "boxes"),
        ["7,ann,10,20,40,60,cat"]
    );
}

#[test]
fn offsets_that_count_an_emoji_twice_are_corrected() {
    for (start, end) in [(3, 6), (5, 8)] {
        let result = json!({"from_name": "label", "value": {"start": start, "end": end, "text": "Bob", "labels": ["PER"]}});
        let task = json!([{"id": 1, "data": {"text": "😀😀 Bob met"}, "annotations": [{"completed_by": 4, "result": [result]}]}]);
        assert_eq!(read(&[("in.json", &task.to_string())], "spans"), ["1,4,3,6,PER"]);
        let example = lines(&[
            json!({"id": 1, "text": "😀😀 Bob met", "label": [[start, end, "PER"]], "Comments": []}),
        ]);
        assert_eq!(
            read(&[("a.jsonl", &example), ("b.jsonl", &example)], "spans"),
            ["1,a,3,6,PER", "1,b,3,6,PER"]
        );
    }
}

#[test]
fn transcripts_may_be_in_columns_or_in_segments() {
    let wide = "file,whisper,aws\na.wav,null,NA\nb.wav,Hello,\n";
    assert_eq!(
        read(&[("in.csv", wide)], "transcripts --worker whisper,aws"),
        ["a.wav,whisper,null", "a.wav,aws,NA", "b.wav,whisper,Hello"]
    );
    assert_eq!(
        read(&[("in.csv", "item,worker,text\n1,ann,null\n")], "transcripts"),
        ["1,ann,null"]
    );
    let segment = |start: u8, text: &str| json!({"from_name": "text", "value": {"start": start, "end": start + 5, "text": [text]}});
    let annotation =
        json!({"completed_by": 4, "result": [segment(10, "later"), segment(5, "sooner")]});
    let task = json!([{"id": 1, "data": {}, "annotations": [annotation]}]);
    assert_eq!(read(&[("in.json", &task.to_string())], "transcripts"), ["1,4,sooner later"]);
}

#[test]
fn an_update_does_not_take_one_sentence_for_another() {
    let workspace = Workspace::new();
    workspace.write("monday.conll", "Bob B-PER B-PER\nran O O\n");
    workspace.write("tuesday.conll", "in O O\nRome B-LOC B-LOC\n");
    workspace.run("aggregate monday.conll --answers spans --save spans.fit");
    workspace.fails(
        "aggregate tuesday.conll --update spans.fit",
        1,
        &["two different values", "# id ="],
    );
    workspace.write("tuesday.conll", "# id = t1\nin O O\nRome B-LOC B-LOC\n");
    assert_eq!(
        column(&workspace.table("aggregate tuesday.conll --update spans.fit"), "item"),
        ["1", "t1"]
    );
    workspace.run("aggregate --update spans.fit --to bio --output result.txt");
    assert_eq!(workspace.json("evaluate spans.fit --truth result.txt --json")["f1"], 1.0);
}

#[test]
fn bad_marks_are_errors_with_their_place() {
    let workspace = Workspace::with_examples();
    let spans = "item,worker,start,end,label\ns1,ann,0,4,x\n";
    let boxes = "item,worker,x0,y0,x1,y1,label\ni,ann,10,10,50,50,x\n";
    for (text, options, cause) in [
        (format!("{spans}s1,bo,5,3,x\n"), "spans", "before its start"),
        (format!("{spans}s1,bo,1.5,3,x\n"), "spans", "1.5"),
        (format!("{spans}s1,bo,20,28,x\n"), "spans --item-data names-texts.csv", "past the text"),
        (format!("{boxes}i,bo,10,10,10,50,x\n"), "boxes", "no area"),
        (format!("{boxes}i,bo,0.1,0.1,0.5,0.5,x\n"), "boxes", "shares of the image"),
        (format!("{boxes}i,bo,10,ten,50,50,x\n"), "boxes", "not a number"),
    ] {
        workspace.write("bad.csv", &text);
        workspace.fails(
            &format!("aggregate bad.csv --answers {options}"),
            1,
            &["bad.csv", "line 3", cause],
        );
    }
    workspace.write("yolo.csv", "item,worker,x,y,w,h,label\ni,ann,0.8,0.5,0.3,0.2,x\n");
    workspace.fails("aggregate yolo.csv --answers boxes", 1, &["centres", "cx"]);
    workspace.fails("aggregate names.csv", 1, &["--answers spans"]);
    workspace.fails("plan names.csv --answers spans", 1, &["spans", "aggregate"]);
}

#[test]
fn results_are_written_as_bio_and_coco() {
    let workspace = Workspace::with_examples();
    workspace.run("aggregate names.csv --answers spans --item-data names-texts.csv --to bio --output names.txt");
    let first = "Mira\tB-person\nOkoye\tI-person\nmoved\tO\nto\tO\nLisbon\tB-place\n.\tO\n\n";
    assert!(workspace.read("names.txt").starts_with(first));

    workspace
        .run("aggregate animals.csv --answers boxes --to coco --output coco.json --save boxes.fit");
    let coco: Value = serde_json::from_str(&workspace.read("coco.json")).unwrap();
    assert_eq!(coco["images"][1]["file_name"], "street.jpg");
    assert_eq!(workspace.json("evaluate boxes.fit --truth coco.json --json")["f1"], 1.0);
}

#[test]
fn gold_dropping_updates_and_review() {
    let workspace = Workspace::with_examples();
    workspace.run("aggregate calls.csv --answers transcripts --save calls.fit");
    assert_eq!(workspace.json("workers --fit calls.fit --json")[0]["worker"], "cy");
    let alone = workspace.table("aggregate --update calls.fit --drop-workers ann,bo");
    assert_eq!(column(&alone, "text")[0], "please tall me back on monday");

    workspace.write("gold.csv", "item,truth\nc1,Call me.\n");
    workspace.write("more.csv", "item,worker,text\nc3,ann,Goodbye.\n");
    let updated = workspace.table("aggregate more.csv --update calls.fit --gold gold.csv");
    assert_eq!(
        column(&updated, "text"),
        ["Call me.", "The parcel arrived, but it was empty.", "Goodbye."]
    );
    assert_eq!(numbers(&updated, "confidence")[0], 1.0);
    let doubtful =
        workspace.json("review --fit calls.fit --gold gold.csv --confidence 0.99 --json");
    assert_eq!((doubtful.as_array().unwrap().len(), &doubtful[0]["item"]), (1, &json!("c2")));
}
