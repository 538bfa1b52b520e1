//! Every export in `tests/data/exports` holds the same 18 invented votes.

use std::collections::{BTreeSet, HashMap};

use crowdlabel::io::{Format, Reader, Source};
use crowdlabel::*;

use crate::support::*;

type Votes = BTreeSet<(String, String, String)>;

fn export(name: &str) -> std::path::PathBuf {
    fixture(&format!("exports/{name}"))
}

fn clean() -> String {
    std::fs::read_to_string(export("expected.csv")).unwrap()
}

fn expected() -> Votes {
    let row = |line: &str| line.split(',').map(String::from).collect::<Vec<_>>();
    clean()
        .lines()
        .skip(1)
        .map(row)
        .map(|row| (row[0].clone(), row[1].clone(), row[2].clone()))
        .collect()
}

/// The votes, with a platform's own ids mapped back.
fn votes(data: &Annotations, platform: &str) -> Votes {
    let text = std::fs::read_to_string(export("id_map.csv")).unwrap();
    let rows = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let map: HashMap<_, _> =
        rows.filter(|row| row[0] == platform).map(|row| ((row[1], row[2]), row[3])).collect();
    let name = |kind, raw: String| {
        map.get(&(kind, &raw[..])).map_or(raw.clone(), |name| (*name).to_owned())
    };
    assert_eq!(data.n_labels(), 18);
    triples(data)
        .into_iter()
        .map(|(item, worker, label)| {
            (name("item", item), name("worker", worker), name("label", label))
        })
        .collect()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Annotations> {
    Reader::new().read_from("x", bytes.as_ref())
}

#[test]
fn every_export_gives_the_same_votes() {
    let exports = [
        ("mturk_single.csv", ""),
        ("mturk_multi.csv", ""),
        ("mturk_taskanswers.csv", ""),
        ("toloka.tsv", ""),
        ("prodigy.jsonl", "prodigy"),
        ("argilla_nested.json", "argilla"),
        ("argilla_flat.json", "argilla"),
        ("doccano", "doccano"),
        ("doccano.zip", "doccano"),
        ("peerannot", "positional"),
        ("peerannot/answers.json", "positional"),
        ("wide.csv", ""),
        ("wide_excel_semicolon.csv", ""),
        ("wide.xlsx", ""),
        ("long.parquet", ""),
        ("long.csv.gz", ""),
    ];
    for (name, platform) in exports {
        assert_eq!(
            votes(&Reader::new().read(export(name)).unwrap(), platform),
            expected(),
            "{name}"
        );
    }
}

#[test]
fn several_questions_are_listed_and_one_can_be_chosen() {
    let exports = [
        ("labelstudio.json", "labelstudio", "animal"),
        ("labelstudio_min.json", "labelstudio", "animal"),
        ("labelstudio.csv", "labelstudio", "animal"),
        ("zooniverse_classifications.csv", "zooniverse", "500/T0"),
    ];
    for (name, platform, question) in exports {
        assert_refused(
            Reader::new().read(export(name)),
            &["several questions", "`label`", question],
        );
        assert_eq!(
            votes(&Reader::new().label(question).read(export(name)).unwrap(), platform),
            expected(),
            "{name}"
        );
    }
    assert_refused(
        Reader::new().label("colour").read(export("labelstudio.json")),
        &["no question \"colour\"", "animal"],
    );
}

#[test]
fn a_platforms_gold_is_used_and_its_skips_are_counted() {
    let (data, account) =
        Reader::new().read_all([Source::path(export("toloka.tsv"))], Monitor::default()).unwrap();
    let gold = data
        .items()
        .ids()
        .filter_map(|item| Some((&data.items()[item], &data.classes()[data.gold(item)?])));
    assert_eq!(
        gold.collect::<Vec<_>>(),
        Reader::new()
            .read_truth(export("expected_gold_toloka.csv"))
            .unwrap()
            .iter()
            .collect::<Vec<_>>()
    );
    assert_eq!(
        account.skipped().map(|(reason, _)| reason).collect::<Vec<_>>(),
        ["empty", "rejected"]
    );
    assert_eq!(account.n_rows(), 18 + account.skipped().map(|(_, count)| count).sum::<usize>());
    assert_eq!((account.formats(), account.n_rows_used()), (&[Format::Toloka][..], 18));
}

#[test]
fn a_collaborative_doccano_export_is_refused() {
    assert_refused(
        Reader::new().read(export("doccano_collaborative_all.jsonl")),
        &["collaborative", "merges"],
    );
}

#[test]
fn counts_and_patterns_are_recognised() {
    let counts = Reader::new().read(export("expected_counts.csv")).unwrap();
    assert!(counts.is_anonymous());
    assert_eq!(
        fit("majority", &counts).probabilities(),
        fit("majority", &read(clean()).unwrap()).probabilities()
    );
    let patterns = read("rater_1,rater_2,n\n1,1,3\n1,2,2\n2,2,0\n").unwrap();
    assert_eq!((patterns.items().len(), patterns.n_labels()), (5, 10));
    let ambiguous = "item,ann,bo\na,1,2\nb,2,2\nc,1,1\n";
    assert_refused(read(ambiguous), &["line 1", "`format`"]);
    let n_labels = |format| {
        Reader::new().format(format).read_from("x", ambiguous.as_bytes()).unwrap().n_labels()
    };
    assert_eq!((n_labels(Format::Wide), n_labels(Format::Counts)), (6, 9));
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    let text = clean();
    let utf16 = |order: fn(u16) -> [u8; 2], text: &str| {
        text.encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let marked = format!("\u{feff}{text}");
    let texts = [
        text.replace(',', ";"),
        text.replace(',', "\t"),
        text.replace(',', "|"),
        text.replace(',', " "),
        text.replace(',', ", "),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', ",\n"),
        text.replace('\n', "\n\n,,\n"),
        text.trim_end().to_owned(),
        format!("Pets, round 1\n\n{text}"),
        format!("sep=;\n{}", text.replace(',', ";")),
        format!("{text}item,worker,label\n"),
        marked.clone(),
        text.replace("item,worker,label", "Task ID,ANNOTATOR,Answer"),
        text.replacen("cat", " CAT", 1),
        text.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
    ];
    let encoded = [
        utf16(u16::to_le_bytes, &marked),
        utf16(u16::to_be_bytes, &marked),
        utf16(u16::to_le_bytes, &text),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(
            votes(&read(&bytes).unwrap(), ""),
            expected(),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_legacy_encoding_is_found_however_late_it_shows() {
    let filler: String = (0..20_000).map(|n| format!("i{n},ann,tea\n")).collect();
    let data =
        read([b"item,worker,label\n", filler.as_bytes(), b"last,Ren\xe9e,caf\xe9\n"].concat())
            .unwrap();
    assert_eq!(triples(&data).pop().unwrap(), ("last".into(), "Renée".into(), "café".into()));
    assert!(data.warnings()[0].to_string().contains("`encoding`"));
}

#[test]
fn json_comes_in_many_shapes() {
    let shapes = [
        r#"[{"item": "a", "worker": "w", "label": 1}, {"item": "a", "worker": "v", "label": 2.0}]"#,
        "{\"task\": \"a\", \"judge\": \"w\", \"verdict\": [1]}\n{\"judge\": \"v\", \"task\": \"a\", \"verdict\": 2}",
        r#"{"data": [{"item": "a", "worker": "w", "label": 1}, {"item": "a", "worker": "v", "label": 2}]}"#,
        r#"{"item": ["a", "a"], "worker": ["w", "v"], "label": [1, 2]}"#,
        r#"{"item": {"0": "a", "1": "a"}, "worker": {"0": "w", "1": "v"}, "label": {"0": 1, "1": 2}}"#,
        r#"[["item", "worker", "label"], ["a", "w", 1], ["a", "v", 2]]"#,
        r#"[{"id": "a", "votes": [{"rater": "w", "rating": 1}, {"rater": "v", "rating": 2}]}]"#,
        r#"{"a": {"w": 1, "v": 2}}"#,
    ];
    for json in shapes {
        let found = triples(&read(json).unwrap_or_else(|error| panic!("{json}: {error}")));
        assert_eq!(
            found,
            [("a".into(), "w".into(), "1".into()), ("a".into(), "v".into(), "2".into())],
            "{json}"
        );
    }
}

#[test]
fn each_file_can_be_one_worker() {
    let files = [
        ("runs/gpt-4.1.csv", "id,verdict\na,yes\n"),
        ("runs/claude.jsonl", r#"{"id": "a", "verdict": "no"}"#),
    ];
    let (data, _) = Reader::new()
        .read_all(
            files.map(|(name, text)| Source::stream(name, text.as_bytes())),
            Monitor::default(),
        )
        .unwrap();
    assert_eq!(data.workers().iter().collect::<Vec<_>>(), ["gpt-4.1", "claude"]);
}

#[test]
fn labels_merge_but_identifiers_do_not() {
    let text = "item,worker,label\n007,w,1\n7,w,1.0\n7,W,1\n8,w,NA\n";
    let data = read(text).unwrap();
    assert_eq!((data.items().len(), data.workers().len(), data.classes().len()), (2, 2, 1));
    assert!(data.warnings().iter().any(|warning| warning.to_string().contains(r#""1.0" as "1""#)));
    let exact = Reader::new()
        .scheme(Scheme::new().merge_spellings(false))
        .missing([""])
        .read_from("x", text.as_bytes())
        .unwrap();
    assert_eq!(exact.classes().iter().collect::<Vec<_>>(), ["1", "1.0", "NA"]);
}

#[test]
fn a_table_without_known_names_needs_its_columns_given() {
    let bare = clean().split_once('\n').unwrap().1.to_owned();
    for text in [bare.clone(), format!("pic,who,what\n{bare}")] {
        assert_refused(
            read(&text),
            &["line 1", "(6 items, 3 workers, the labels cat, dog and bird)"],
        );
        assert_eq!(
            votes(
                &Reader::new()
                    .item("1")
                    .worker("2")
                    .label("3")
                    .read_from("x", text.as_bytes())
                    .unwrap(),
                ""
            ),
            expected()
        );
    }
}

#[test]
fn probable_mistakes_get_a_hint() {
    let hint = |row: fn(usize) -> String| {
        let data =
            read(format!("item,worker,label\n{}", (0..60).map(row).collect::<String>())).unwrap();
        data.warnings()
            .iter()
            .find(|warning| warning.kind() == WarningKind::SuspectInput)
            .map(ToString::to_string)
            .unwrap_or_default()
    };
    assert!(hint(|n| format!("{},{},note {n}\n", n / 3, n % 3)).contains("free text"));
    assert!(
        hint(|n| format!("{},{},w{}\n", n / 5, n % 2, n % 5))
            .contains("`worker` and `label` swapped")
    );
    assert!(
        hint(|n| format!("{},{},{}\n", n % 2, n / 2, n % 3))
            .contains("`item` and `worker` swapped")
    );
    assert!(hint(|n| format!("{n},{},{}\n", n % 3, n % 2)).contains("one label"));
    assert!(
        hint(|n| format!("{},{},{}\n", n / 3, n % 3, ["cat", "**Cat**."][n % 2]))
            .contains(r#""**Cat**." and "cat""#)
    );
    assert_eq!(hint(|n| format!("{},{},{}\n", n / 3, n % 3, n % 2)), "");
    assert_eq!(hint(|n| format!("{},{},{}\n", n / 3, n % 3, ["*", "**", "5", ".5"][n % 4])), "");
}

#[test]
fn what_could_be_misread_is_refused() {
    assert_refused(
        read("item,cat,dog,bird\na,3,0,0\nb,1,2,0\nc,n/a,0,3\n"),
        &["line 4, column 2", "not a count"],
    );
    assert_refused(read("item,cat,dog\na,0.8,0.2\nb,0.2,0.8\n"), &["`format`"]);
    assert_refused(read("item,gpt,claude,gemini\na,1,1,0\nb,0,1,1\nc,1,0,1\n"), &["`format`"]);
    assert_refused(
        read("id,ann,ann_mood,bo,bo_mood\n1,yes,high,yes,low\n2,no,low,yes,high\n"),
        &["different kinds", "`worker`"],
    );
    assert_refused(read("item,worker,answer,prediction\n1,w,A,B\n"), &["could each be the label"]);
    assert_refused(
        Reader::new().format(Format::Wide).read_from("x", &b"worker,i1,i2\nann,x,y\nbo,x,x\n"[..]),
        &["transpose"],
    );
    let review = "item,label,confidence,votes,mine\na,dog,0.5,x,bird\n";
    assert_refused(
        Reader::new().read_truth(Source::stream("x", review.as_bytes())),
        &["column named truth"],
    );
}

#[test]
fn only_workers_vote() {
    let nested =
        read(r#"{"id": "a", "label": "dog", "annotations": [{"annotator": "x", "label": "cat"}]}"#)
            .unwrap();
    assert_eq!(triples(&nested), [("a".into(), "x".into(), "cat".into())]);
    assert_eq!(
        read("id,ann,bo,correct_answer,agree\n1,yes,yes,yes,yes\n2,no,yes,no,no\n")
            .unwrap()
            .workers()
            .len(),
        2
    );
    let files = [("labels.csv", clean()), ("known.csv", "item,truth\nimg1,cat\n".to_owned())];
    let sources = files.iter().map(|(name, text)| Source::stream(name, text.as_bytes()));
    assert_eq!(
        votes(&Reader::new().read_all(sources, Monitor::default()).unwrap().0, ""),
        expected()
    );
}

#[test]
fn errors_name_their_place() {
    let place = |error: Error| (error.line(), error.column(), error.json_path().map(str::to_owned));
    let refused = |text: &str, phrase| place(assert_refused(read(text), &["x, ", phrase]));
    assert_eq!(
        refused("item,worker,label\r\n\r\n\"a\r\nb\",w,x\r\nc,,x\r\n", "worker is empty"),
        (Some(5), Some(2), None)
    );
    assert_eq!(
        refused("item,worker,label\na,w,\"x\nb,w,y\n", "never closes"),
        (Some(2), Some(3), None)
    );
    assert_eq!(
        refused("item,worker,label\na,w,x\nb,w,y,z\nc,w,x\n", "4 fields"),
        (Some(3), Some(4), None)
    );
    assert_eq!(refused("item,worker,label\na,w,x\0\n", "NUL"), (Some(2), None, None));
    assert_eq!(refused("{\"item\": None}\n", "null for None"), (Some(1), Some(10), None));
    assert_eq!(refused("{\"item\": 1}\n{\"item\": x}\n", "not valid"), (Some(2), Some(10), None));
    assert_eq!(
        refused(r#"{"a": {"w": ["x", "y"]}}"#, "not a single label"),
        (None, None, Some(r#"$["a"]["w"]"#.into()))
    );
    assert_refused(
        read(b"item,worker,label\n\xc3\xa9,w,x\nb,w,\xff\n"),
        &["line 3, column 3", "UTF-8"],
    );
    for name in ["long.csv.gz", "long.parquet", "wide.xlsx", "labelstudio.json"] {
        let bytes = std::fs::read(export(name)).unwrap();
        assert_refused(read(&bytes[..bytes.len() / 2]), &["cut off"]);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    use std::io::{Read, Write, repeat};
    let endless = |start: &'static str, byte: u8| {
        Reader::new().read_from("x", start.as_bytes().chain(repeat(byte)))
    };
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    (0..100).for_each(|_| bomb.write_all(&[b'\n'; 1 << 20]).unwrap());
    let many_labels: String = (0..100_001).map(|n| format!("a,w,x{n}\n")).collect();
    let refusals = [
        (endless("item,worker,label\na,w,", b'x'), "longer than"),
        (endless("item", b','), "columns"),
        (endless("{\"item\": 1}\n{\"item\": \"", b'x'), "longer than"),
        (read("[".repeat(1000) + &"]".repeat(1000)), "nested"),
        (read(bomb.finish().unwrap()), "expands"),
        (read(format!("item,worker,label\n{many_labels}")), "different labels"),
        (read("a,b,n\n1,1,99999999999\n"), "labels"),
    ];
    for (outcome, phrase) in refusals {
        assert_eq!(assert_refused(outcome, &[phrase]).kind(), ErrorKind::TooLarge);
    }
}

#[test]
fn truth_gets_the_same_tolerance() {
    for text in [
        "a,cat\nb,dog\n",
        "Known\n\nTask;Gold label\r\na;cat\r\nb;dog\r\nc;\r\n",
        "truth,photo\ncat,a\ndog,b",
        r#"{"a": "cat", "b": "dog"}"#,
    ] {
        let truth = Reader::new().read_truth(Source::stream("x", text.as_bytes())).unwrap();
        assert_eq!(truth.iter().collect::<Vec<_>>(), [("a", "cat"), ("b", "dog")], "{text}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_caries_patterns_give_the_reference_fit() {
    let fit = fit_with(
        "dawid-skene",
        flat(),
        &Reader::new().read(public("caries/patterns.csv")).unwrap(),
    );
    approx::assert_abs_diff_eq!(fit.log_likelihood().unwrap(), -7410.941976, epsilon = 1e-6);
}

#[test]
fn a_missing_file_says_so_to_programs_too() {
    let error = Reader::new().read(fixture("no such file")).unwrap_err();
    assert_eq!(error.io_kind(), Some(std::io::ErrorKind::NotFound));
}

#[test]
fn two_stray_quotes_do_not_swallow_the_rows_between_them() {
    let text = "item,worker,label,note\n1,a,x,ok\n1,b,x,\"so-so\n2,a,y,ok\n2,b,y,\"so-so\n";
    assert_refused(read(text), &["line 3", "column 4", "a quote opens here"]);
    let proper = "item,worker,label,note\n1,a,x,\"two \"\"\nlines\" \n1,b,x,\"so\"-so\n";
    assert_eq!(read(proper).unwrap().n_labels(), 2);
}

#[test]
fn joined_files_may_each_bring_a_byte_order_mark_and_a_quoted_header() {
    let part = |row| format!("\u{feff}\"label\",\"item\",\"worker\"\n{row}\n");
    let data = read(part("\"x\",1,a") + &part("\"y\",2,a")).unwrap();
    assert_eq!(data.classes().iter().collect::<Vec<_>>(), ["x", "y"]);
}

#[test]
fn a_first_character_that_happens_to_be_utf8_does_not_decide() {
    // In GBK, the bytes of 猫 are also those of è in UTF-8.
    let rows = b"1,a,\xc3\xa8\n2,a,\xb9\xb7\n3,a,\xc6\xe4\xcb\xfb\xb6\xaf\xce\xef\n";
    let data = read([&b"item,worker,label\n"[..], rows].concat()).unwrap();
    assert!(["猫", "狗", "其他动物"].iter().all(|class| data.classes().id(class).is_some()));
}

#[test]
fn python_may_write_nan_and_a_record_may_carry_a_huge_list() {
    let lines = r#"{"item": "NaN?", "ann": "x", "bo": NaN, "loss": -Infinity}
        {"item": "b", "ann": "x", "bo": "x", "loss": 1}"#;
    assert_eq!(triples(&read(lines).unwrap())[0], ("NaN?".into(), "ann".into(), "x".into()));
    let record = format!(
        r#"{{"item": "a", "mask": [{}0], "worker": "w", "label": "x"}}"#,
        "0,".repeat(1_100_000)
    );
    for text in [record.clone(), format!("{record}\n{record}")] {
        assert_eq!(triples(&read(text).unwrap())[0], ("a".into(), "w".into(), "x".into()));
    }
}

#[test]
fn shapes_that_people_publish_have_their_items_and_workers() {
    let shapes: [(&str, [usize; 3]); 12] = [
        (",label,label\nworker,ann,bo\nitem,,\na,x,y\nb,x,x\n", [4, 2, 2]),
        (r#"{"label": {"('a', 'ann')": "x", "('a', 'bo')": "y", "('b', 'ann')": "x"}}"#, [3, 2, 2]),
        (
            r#"{"version": 1, "data": {"rater1": {"a": "x", "b": "x"}, "rater2": {"a": "y"}}}"#,
            [3, 2, 2],
        ),
        (r#"{"ann": [{"file": "a", "mood": "x"}], "bo": [{"file": "a", "mood": "y"}]}"#, [2, 1, 2]),
        (
            r#"{"id": "t", "parts": [{"text": "a", "votes": [{"worker": "u", "label": "x"}, {"worker": "v", "label": "x"}]}, {"text": "b", "votes": [{"worker": "u", "label": "y"}]}]}"#,
            [3, 2, 2],
        ),
        ("doc,sentence,ann,bo\nA,1,x,x\nA,2,y,x\nB,1,y,y\nB,2,x,x\n", [8, 4, 2]),
        ("id,worker_1,label_1,worker_2,label_2\na,u,x,v,x\nb,w,y,u,x\n", [4, 2, 3]),
        ("id,r1,r2,num_raters,label_maj\na,x,x,2,x\nb,y,y,2,y\nc,y,,1,y\n", [5, 3, 2]),
        ("item,source,label,label_2\na,web,x,x\nb,news,y,x\n", [4, 2, 2]),
        ("item,cat,dog,All\na,3,0,3\nb,1,1,2\nc,0,2,2\nAll,4,3,7\n", [7, 3, 0]),
        ("id,said\na,\"1, 1, -2\"\nb,\"0, 1, 1, 1\"\n", [7, 2, 0]),
        ("1,,,1\n,2,2,\n1,,2,\n,1,,1\n", [8, 4, 4]),
    ];
    for (text, expected) in shapes {
        let data = read(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!([data.n_labels(), data.items().len(), data.workers().len()], expected, "{text}");
    }
    assert_refused(
        read("use1,use2,rater,score\na,b,u,1\nb,a,v,2\na,c,u,1\na,c,v,1\n"),
        &["both orders", "`item` use1,use2"],
    );
}

#[test]
fn an_error_has_the_systems_as_its_source() {
    let error = Reader::new().read(fixture("no-such-file.csv")).unwrap_err();
    let source =
        std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!([Some(source.kind()), error.io_kind()], [Some(std::io::ErrorKind::NotFound); 2]);
}
