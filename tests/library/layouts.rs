//! Random votes, written in every layout and container, read back the same.

use std::io::Write;
use std::path::Path;

use crowdlabel::Error;
use crowdlabel::io::Reader;
use crowdlabel::output::{Cell, Records, TableWriter};
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use crate::support::*;

type Table = Vec<Vec<String>>;

#[derive(Clone, Debug)]
struct Votes {
    workers: Vec<String>,
    classes: Vec<String>,
    /// Each item's name, and each worker's label of it.
    items: Vec<(String, Vec<Option<usize>>)>,
}

fn votes() -> impl Strategy<Value = Votes> {
    let classes = [
        ["cat", "dog", "it's a \"fox\", really"],
        ["0", "1", "2"],
        ["1", "2", "5"],
        ["oui", "non", "peut-être"],
    ];
    let workers = [
        ["ann", "bo", "cy", "di"],
        ["rater1", "rater2", "rater3", "rater4"],
        ["gpt-4o", "claude", "llama-70b", "qwen"],
    ];
    let label = proptest::option::weighted(0.85, 0..3_usize);
    let rows = proptest::collection::vec(proptest::collection::vec(label, 4), 8..30);
    let names = (
        proptest::sample::select(classes.to_vec()),
        proptest::sample::select(workers.to_vec()),
        proptest::sample::select(vec!["x", "-q", "10"]),
    );
    (names, rows).prop_map(|((classes, workers, prefix), mut rows)| {
        // Every worker and class occurs, and every item has a label.
        (0..3).for_each(|class| rows[class] = vec![Some(class); 4]);
        rows.iter_mut().for_each(|row| _ = row[0].get_or_insert(0));
        let items =
            rows.into_iter().enumerate().map(|(n, row)| (format!("{prefix}{n}"), row)).collect();
        Votes {
            workers: workers.map(String::from).into(),
            classes: classes.map(String::from).into(),
            items,
        }
    })
}

impl Votes {
    fn triples(&self) -> Triples {
        let of_item = |(item, row): &(String, Vec<Option<usize>>)| -> Triples {
            let votes = self.workers.iter().zip(row);
            votes
                .filter_map(|(worker, label)| {
                    Some((item.clone(), worker.clone(), self.classes[(*label)?].clone()))
                })
                .collect()
        };
        self.items.iter().flat_map(of_item).collect()
    }

    fn tables(&self) -> Vec<(&'static str, Table)> {
        let all = self.triples();
        let table = |first: &[&str], rest: &[String], rows: Table| {
            let header =
                first.iter().map(|&name| name.to_owned()).chain(rest.iter().cloned()).collect();
            [vec![header], rows].concat()
        };
        let cell = |label: &Option<usize>| {
            label.map_or(String::new(), |label| self.classes[label].clone())
        };
        let long = all
            .iter()
            .map(|(item, worker, label)| vec![item.clone(), worker.clone(), label.clone()]);
        let wide = self
            .items
            .iter()
            .map(|(item, row)| [item.clone()].into_iter().chain(row.iter().map(cell)).collect());
        let wide = table(&["item"], &self.workers, wide.collect());
        let mut transposed: Table =
            (0..wide[0].len()).map(|at| wide.iter().map(|row| row[at].clone()).collect()).collect();
        transposed[0][0] = "annotator".to_owned();
        let ticks = |(item, worker, label): &(String, String, String)| {
            [item.clone(), worker.clone()]
                .into_iter()
                .chain(self.classes.iter().map(|class| u8::from(class == label).to_string()))
                .collect()
        };
        let lists = all.chunk_by(|a, b| a.0 == b.0).map(|own| {
            let (workers, labels): (Vec<_>, Vec<_>) =
                own.iter().map(|(_, worker, label)| (worker, label)).unzip();
            vec![own[0].0.clone(), json!(workers).to_string(), json!(labels).to_string()]
        });
        vec![
            ("long", table(&["task", "annotator", "answer"], &[], long.collect())),
            ("wide", wide),
            ("transposed", transposed),
            ("one-hot", table(&["id", "rater"], &self.classes, all.iter().map(ticks).collect())),
            ("lists", table(&["id", "annotators", "labels"], &[], lists.collect())),
        ]
    }

    fn documents(&self) -> Vec<Value> {
        let (mut by_item, mut by_worker, mut lists) = (json!({}), json!({}), Map::new());
        let mut records = Vec::new();
        for (item, worker, label) in self.triples() {
            (by_item[&item][&worker], by_worker[&worker][&item]) = (json!(label), json!(label));
            let list = lists.entry(&item).or_insert(json!([])).as_array_mut().unwrap();
            list.push(json!({"judge": worker, "verdict": label}));
            records.push(json!({"item": item, "worker": worker, "label": label}));
        }
        let nested: Vec<_> =
            lists.iter().map(|(item, list)| json!({"id": item, "judgments": list})).collect();
        let indexed: Map<_, _> = records
            .iter()
            .cloned()
            .enumerate()
            .map(|(at, record)| (at.to_string(), record))
            .collect();
        vec![
            by_item,
            by_worker,
            lists.into(),
            indexed.into(),
            json!({"name": "x", "data": {"records": records}}),
            json!({"examples": nested}),
        ]
    }

    fn of_each_worker(&self) -> Vec<(&str, Table)> {
        let table = |worker: &String| {
            let own = self
                .triples()
                .into_iter()
                .filter(|vote| vote.1 == *worker)
                .map(|(item, _, label)| vec![item, label]);
            [vec!["id".to_owned(), "label".to_owned()]].into_iter().chain(own).collect()
        };
        self.workers.iter().map(|worker| (&**worker, table(worker))).collect()
    }
}

fn written(table: &Table, mut writer: TableWriter) -> Vec<u8> {
    let cell = |text: &String| if text.is_empty() { Cell::Missing } else { text.clone().into() };
    let records = Records::new(&table[0], table.len() - 1, |at, row| {
        row.extend(table[at + 1].iter().map(cell))
    });
    let mut bytes = Vec::new();
    writer.write(&records, &mut bytes).and_then(|()| writer.finish(&mut bytes)).unwrap();
    bytes
}

fn zipped(members: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive
            .start_file(
                name,
                zip::write::SimpleFileOptions::default()
                    .compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn workbook(sheets: &[(&str, Table)]) -> Vec<u8> {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let each = |part: &dyn Fn(usize, &str) -> String| {
        sheets.iter().enumerate().map(|(at, (name, _))| part(at, name)).collect::<String>()
    };
    let listed = each(&|at, name| format!(r#"<sheet name="{name}" sheetId="{at}" r:id="r{at}"/>"#));
    let linked = each(&|at, _| {
        format!(
            r#"<Relationship Id="r{at}" Type="{RELATION}/worksheet" Target="worksheets/{at}.xml"/>"#
        )
    });
    let row = |row: &Vec<String>| {
        format!(
            "<row>{}</row>",
            row.iter()
                .map(|text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#))
                .collect::<String>()
        )
    };
    let parts = [
        (
            "_rels/.rels".to_owned(),
            format!(
                r#"<Relationships><Relationship Id="r" Type="{RELATION}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
            ),
        ),
        (
            "xl/workbook.xml".to_owned(),
            format!(r#"<workbook xmlns:r="{RELATION}"><sheets>{listed}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels".to_owned(),
            format!("<Relationships>{linked}</Relationships>"),
        ),
    ];
    let cells = sheets.iter().enumerate().map(|(at, (_, table))| {
        (
            format!("xl/worksheets/{at}.xml"),
            format!(
                "<worksheet><sheetData>{}</sheetData></worksheet>",
                table.iter().map(row).collect::<String>()
            ),
        )
    });
    zipped(parts.into_iter().chain(cells).map(|(name, xml)| (name, xml.into_bytes())))
}

fn containers(table: &Table) -> Vec<Vec<u8>> {
    let writers = [
        TableWriter::csv(),
        TableWriter::tsv(),
        TableWriter::json_lines(),
        TableWriter::json(),
        TableWriter::parquet(),
    ];
    let mut files: Vec<Vec<u8>> = writers.map(|writer| written(table, writer)).into();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&files[0]).unwrap();
    let titled = format!(
        "\u{feff}Round 1\r\n\r\n{}",
        String::from_utf8_lossy(&files[1]).replace('\t', ";").replace('\n', "\r\n\r\n")
    );
    files.extend([
        gzip.finish().unwrap(),
        zipped([("labels.csv".to_owned(), files[0].clone())]),
        titled.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        workbook(&[("About", vec![vec!["Round 1".to_owned()]]), ("Data", table.clone())]),
    ]);
    files
}

/// A reader for each option that an error suggests.
fn suggested(error: &Error) -> Vec<Reader> {
    let suggestions = error.remedy().map_or(&[][..], crowdlabel::Remedy::suggestions);
    let reader = |suggestion: &crowdlabel::Suggestion| match Vec::from_iter(suggestion.changes())[..]
    {
        [("format", format)] => Some(Reader::new().format(format.parse().unwrap())),
        [("transpose", "true")] => Some(Reader::new().transpose(true)),
        _ => None,
    };
    suggestions.iter().filter_map(reader).collect()
}

fn check(path: &Path, bytes: &[u8], votes: &Votes) -> Result<(), String> {
    std::fs::write(path, bytes).unwrap();
    let sorted = |mut triples: Triples| {
        triples.sort();
        triples
    };
    let is_right = |data: &crowdlabel::Annotations| {
        !data.is_anonymous() && sorted(triples(data)) == sorted(votes.triples())
    };
    match Reader::new().read(path) {
        Ok(data) if is_right(&data) => Ok(()),
        Ok(data) => Err(format!("misread as {data:?}")),
        Err(error) => {
            let tried: Result<Vec<_>, _> =
                suggested(&error).iter().map(|reader| reader.read(path)).collect();
            tried
                .is_ok_and(|tried| tried.iter().any(is_right))
                .then_some(())
                .ok_or(error.to_string())
        }
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 50, ..config(40) })]

    #[test]
    fn votes_come_back_or_a_suggested_option_gives_them(votes in votes()) {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("labels");
        for (layout, table) in votes.tables() {
            for (container, bytes) in containers(&table).iter().enumerate() {
                prop_assert_eq!(check(&path, bytes, &votes), Ok(()), "{} in container {}", layout, container);
            }
        }
        for document in votes.documents() {
            prop_assert_eq!(check(&path, document.to_string().as_bytes(), &votes), Ok(()), "{}", document);
        }
        let own = votes.of_each_worker();
        let files = |name: fn(&str) -> String| zipped(own.iter().map(|(worker, table)| (name(worker), written(table, TableWriter::csv()))));
        for bytes in [workbook(&own), files(|worker| format!("{worker}.csv")), files(|worker| format!("{worker}/labels.csv"))] {
            prop_assert_eq!(check(&path, &bytes, &votes), Ok(()), "one table for each worker");
        }
    }
}
