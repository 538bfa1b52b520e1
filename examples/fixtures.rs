//! Writes the fixtures of a new format of saved files, with what each predicts. It is run once, at that format's release.
//!
//! ```text
//! cargo run --all-features --example fixtures -- tests/data/format-N
//! ```
//!
//! Between them the fixtures hold every kind of file and form of predictor, and most optional fields.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crowdlabel::io::{Format, Reader, Source};
use crowdlabel::lbfgs::Lbfgs;
use crowdlabel::live::Live;
use crowdlabel::marks::{BoundingBox, KnownMarks, Mark, MarkFit, Markings, Span, Word};
use crowdlabel::models::{self, Optimizer, Options, Penalty, Prior};
use crowdlabel::multilabel::SetFit;
use crowdlabel::output::{self, Records, TableWriter};
use crowdlabel::ranking::{Ranker, Scale};
use crowdlabel::relabel::{Method, Permutation};
use crowdlabel::simulate::Simulation;
use crowdlabel::{
    Annotations, AnnotationsBuilder, Fit, ItemData, Monitor, Probabilities, Result, Scheme, Sets,
    Truth,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const CLASSES: [&str; 3] = ["0", "1", "2"];

struct Folders {
    fits: PathBuf,
    predictions: PathBuf,
    kinds: PathBuf,
}

fn main() -> Result<()> {
    let Some(name) = std::env::args().nth(1) else {
        return Err(std::io::Error::other("name the folder of the fixtures").into());
    };
    let [fits, predictions, kinds] =
        ["", "-predictions", "-kinds"].map(|ending| PathBuf::from(format!("{name}{ending}")));
    // This fails if they exist, since a fixture is never made again.
    [&fits, &predictions, &kinds].into_iter().try_for_each(fs::create_dir)?;
    let folders = Folders { fits, predictions, kinds };

    for (name, fit) in of_every_model()?.into_iter().chain(with_settings()?).chain(of_auto()?) {
        folders.pin(&name, &fit)?;
    }
    ranking(&folders.kinds)?;
    sets(&folders.kinds)?;
    live(&folders.kinds)?;
    let (reader, monitor) = (Reader::new(), Monitor::default());
    marks::<Span>(
        &folders.kinds,
        "spans",
        &reader.read_markings([example("names")], None, monitor)?.0,
    )?;
    marks::<BoundingBox>(
        &folders.kinds,
        "boxes",
        &reader.read_markings([example("animals")], None, monitor)?.0,
    )?;
    marks::<Word>(
        &folders.kinds,
        "transcripts",
        &reader.read_markings([example("calls")], None, monitor)?.0,
    )
}

impl Folders {
    /// The batch has the first items again, with one label from a new worker.
    fn pin(&self, name: &str, fit: &Fit) -> Result<()> {
        let data = fit.data();
        let is_large = data.classes().len() > CLASSES.len();
        let compressed = if is_large { ".gz" } else { "" };
        fit.save(self.fits.join(format!("{name}.fit{compressed}")))?;
        let path = |ending: &str| self.predictions.join(format!("{name}.{ending}"));
        if !is_large {
            write(&output::items(fit), &path("result.csv"))?;
        }
        if fit.model() == "bwa" {
            return Ok(());
        }

        let items = Vec::from_iter(data.items().iter().take(6));
        let mut batch = data.filter_items(|item| items.contains(&item));
        if data.is_anonymous() {
            batch = Annotations::from_triples([
                ("a", "ann", "0"),
                ("a", "bo", "1"),
                ("b", "ann", "2"),
            ])?;
        }
        let newcomer = Annotations::from_triples([(
            items[0],
            "newcomer",
            data.classes().iter().next().unwrap_or_default(),
        )])?;
        write(&output::labels(&batch.extended(&newcomer)?), &path("batch.csv"))?;
        let reader = Reader::new().scheme(data.scheme());
        let mut batch = reader.read(path("batch.csv"))?;
        if name.ends_with("witnesses") {
            let rows = batch.items().iter().map(|item| format!("{item},0.5,0.3,0.2\n"));
            fs::write(
                path("classifier.csv"),
                format!("item,p_0,p_1,p_2\n{}", String::from_iter(rows)),
            )?;
            batch = batch.with_probabilities(&[
                reader.read_probabilities(path("classifier.csv"), &batch)?
            ])?;
        }
        write(&output::items(&fit.predictor().predict(&batch)?), &path("csv"))
    }
}

fn write(table: &Records<'_>, path: &Path) -> Result<()> {
    let (mut writer, file) = (TableWriter::csv(), File::create(path)?);
    writer.write(table, &file)?;
    writer.finish(&file)
}

fn crowd(n_items: usize, n_classes: usize) -> Result<(Annotations, Truth)> {
    Simulation::new()
        .items(n_items)
        .workers(6)
        .classes(n_classes)
        .labels_per_item(4)
        .crowd()?
        .annotations()
}

fn rebuilt(data: &Annotations, scheme: Scheme) -> Result<Annotations> {
    AnnotationsBuilder::new(scheme).triples(votes(data))
}

fn votes(data: &Annotations) -> impl Iterator<Item = (&str, &str, &str)> {
    data.iter().map(|(item, worker, label)| (item, worker.unwrap_or_default(), label))
}

fn fit(model: &str, options: Options, data: &Annotations) -> Result<Fit> {
    models::by_name(model, options)?.fit(data)
}

fn of_every_model() -> Result<Vec<(String, Fit)>> {
    let (binary, nominal) = (crowd(24, 2)?.0, crowd(24, 3)?.0);
    let ordinal = rebuilt(&nominal, Scheme::new().ordinal(true))?;
    let of_model = |model: &str| {
        let data = match model {
            "belief-propagation" | "random-effects" => &binary,
            "minimax-ordinal" | "latent-trait" => &ordinal,
            _ => &nominal,
        };
        Ok((model.to_owned(), fit(model, Options::new(), data)?))
    };
    models::names().map(of_model).collect()
}

fn with_settings() -> Result<Vec<(String, Fit)>> {
    let data = crowd(24, 3)?.0;
    let many = Simulation::new().items(12).workers(60).classes(200).crowd()?.annotations()?.0;
    let beliefs = Prior::diagonal(0.5, 2.0).accuracy(0.7, 4.0).accuracy_of("w1", 0.9, 8.0);
    let searching = Options::new()
        .prior(beliefs)
        .prevalence([0.2, 0.3, 0.5])
        .lbfgs(Lbfgs::new().history(4))
        .relabel(Method::Algorithm2)
        .restarts(2)
        .hops(2)
        .seed(7);
    let counts = Prior::counts([1.0; 3], [[3.0, 1.0, 1.0], [1.0, 3.0, 1.0], [1.0, 1.0, 3.0]]);
    let cut_short = Options::new()
        .prior(counts)
        .optimizer(Optimizer::Em)
        .relabel(None)
        .max_iterations(2)
        .tolerance(0.0);
    let cases = [
        ("dawid-skene", "settings", searching, &data),
        ("dawid-skene", "sparse", Options::new(), &many),
        ("pooled", "settings", cut_short, &data),
        ("minimax", "settings", Options::new().penalty(Penalty::apart(0.5, 0.25)), &data),
    ];
    let case =
        |(model, name, options, data)| Ok((format!("{model}-{name}"), fit(model, options, data)?));
    cases.into_iter().map(case).collect()
}

fn of_auto() -> Result<Vec<(String, Fit)>> {
    let (plain, truth) = crowd(40, 3)?;
    let auto = |data: &Annotations| fit("auto", Options::new(), data);
    let read = |reader: Reader, text: &str| reader.read_from("labels.csv", text.as_bytes());

    let unsure = votes(&plain).chain([("i1", "shy", "unsure"), ("i2", "shy", "unsure")]);
    let gold = Truth::from_pairs(truth.iter().take(3).chain([("later", "1")]));
    let gold = AnnotationsBuilder::new(Scheme::new().external(["unsure"]))
        .triples(unsure)?
        .with_gold(&gold)?;

    let (poor, _) = Simulation::new()
        .items(150)
        .workers(5)
        .classes(3)
        .labels_per_item(5)
        .accuracy(0.7)
        .crowd()?
        .annotations()?;
    let copied =
        votes(&poor).filter(|vote| vote.1 == "w1").map(|(item, _, label)| (item, "copy", label));
    let copies = Annotations::from_triples(votes(&poor).chain(copied))?;

    let [mut stated, mut distributions] = [(); 2].map(|()| AnnotationsBuilder::new(Scheme::new()));
    for (index, (item, worker, label)) in votes(&plain).enumerate() {
        let is_right = truth.iter().any(|known| known == (item, label));
        let sure = if is_right { 0.8 } else { 0.5 } + 0.05 * (index % 3) as f64;
        stated.push_with_confidence(item, worker, label, sure)?;
        let shares =
            CLASSES.map(|class| (class, if class == label { sure } else { (1.0 - sure) / 2.0 }));
        distributions.push_with_distribution(item, worker, label, &shares)?;
    }
    let stated = stated.build()?;

    let mut classifier = Probabilities::new(CLASSES);
    for (index, (item, class)) in truth.iter().enumerate() {
        // Its mistakes are sure ones, and so are disputes.
        let class = if index % 8 == 0 { "0" } else { class };
        classifier.push(item, &CLASSES.map(|own| if own == class { 0.9 } else { 0.05 }))?;
    }
    let weighted = truth.iter().take(20).zip([1.0, 3.0].into_iter().cycle());
    let checked =
        Truth::from_weighted(weighted.map(|((item, class), weight)| (item, class, weight)))?;
    let witnesses = stated.with_checked(&checked)?.with_probabilities(&[classifier])?;

    let keyed = "doc,part,worker,label,text\na,1,ann,2.1,Hi\na,1,bo,2.10,Hi\na,2,ann,2.10,Ho\na,2,bo,2.10,Ho\nb,1,ann,REFUSED,Ha\nb,1,bo,2.1,Ha\n";
    let one_judge = "item,worker,label,confidence\na,judge,0,90\nb,judge,1,65\nc,judge,1,80\n";
    let fits = [
        ("gold", auto(&gold)?),
        ("ratings", auto(&rebuilt(&plain, Scheme::new().ordinal(true))?)?),
        ("copies", auto(&copies)?),
        (
            "counts",
            auto(&read(
                Reader::new().format(Format::Counts),
                "item,0,1,2\na,3000000,2,1\nb,1,7,2\nc,0,1,5\n",
            )?)?,
        ),
        ("vote", auto(&Annotations::from_triples([("a", "ann", "0"), ("b", "bo", "1")])?)?),
        ("stated", auto(&stated)?),
        ("distributions", auto(&distributions.build()?)?),
        ("one-judge", auto(&read(Reader::new(), one_judge)?)?),
        ("witnesses", auto(&witnesses)?),
        ("permuted", auto(&plain)?.permuted(&Permutation::new(vec![1, 2, 0])?)?),
        (
            "keyed",
            auto(&read(
                Reader::new().item("doc,part").keep(["text"]).missing(["REFUSED"]),
                keyed,
            )?)?,
        ),
    ];
    Ok(fits.map(|(name, fit)| (format!("auto-{name}"), fit)).into())
}

fn example(name: &str) -> Source<'static> {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("examples/data/{name}.csv")).into()
}

fn note_on(item: &str) -> Result<ItemData> {
    let mut notes = ItemData::new();
    notes.insert(item, "note", "the first")?;
    Ok(notes.keep(["note"]))
}

fn ranking(folder: &Path) -> Result<()> {
    let mut text = String::from("worker,left,right,winner,longer,prompt,count\n");
    for row in 0..120 {
        let (left, right) = (row % 5, (row + 1 + row / 5 % 4) % 5);
        let worker = ["ann", "bo", "contrary"][row % 3];
        let winner = match (left > right) ^ (worker == "contrary") ^ (row % 11 == 0) {
            _ if row % 13 == 0 => "tie",
            true => "left",
            false => "right",
        };
        text += &format!(
            "{worker},t{left},t{right},{winner},{},p{},{}\n",
            row % 7,
            row / 6,
            1 + row % 2
        );
    }
    let reader = Reader::new().control("longer").cluster("prompt");
    let (mut data, _) = reader.read_comparisons(
        [Source::bytes("pairs.csv", text.as_bytes())],
        None,
        Monitor::default(),
    )?;
    data.push_gold("t4", "t0")?;
    let ranking = Ranker::new().scale(Scale::Elo).rank(&data.with_item_data(&note_on("t0")?)?)?;
    ranking.save(folder.join("ranking.fit"))?;
    write(&output::ranking(&ranking), &folder.join("ranking.csv"))
}

fn sets(folder: &Path) -> Result<()> {
    let (data, _) = Reader::new().read_ticks([example("tags")], None, Monitor::default())?;
    let fit = SetFit::new(&data.with_gold(&Sets::from_pairs([("i1", ["beach", "city"])]))?)?;
    fit.save(folder.join("sets.fit"))?;
    write(&output::sets(&fit), &folder.join("sets.csv"))?;
    let batch = data.filter_items(|item| ["i2", "i3", "i4"].contains(&item));
    write(&output::ticks(&batch), &folder.join("sets.batch.csv"))?;
    write(&output::sets(&fit.predict(&batch)?), &folder.join("sets.predicted.csv"))
}

fn live(folder: &Path) -> Result<()> {
    let mut live = Live::new(Scheme::new().classes(CLASSES).external(["unsure"]), 0.95)?;
    votes(&crowd(24, 3)?.0).try_for_each(|(item, worker, label)| live.push(item, worker, label))?;
    live.push("i1", "shy", "unsure")?;
    live.push_with_confidence("i2", "judge", "1", 0.8)?;
    live.push_with_distribution("i3", "judge", "2", &[("1", 0.25), ("2", 0.75)])?;
    live.set_class("i4", Some("0"))?;
    live.refit()?;
    live.add_item("unlabelled")?;
    for _ in 0..2 {
        live.ask_for("w1")?;
    }
    if let Some(item) = live.ask_for("w2")? {
        live.withdraw(&item, "w2");
    }
    live.save(folder.join("live.fit"))?;
    let row = |item: crowdlabel::live::LiveItem<'_>| {
        let shares = item.probabilities().iter().map(|share| format!(",{share}"));
        format!("{}{}\n", item.name(), String::from_iter(shares))
    };
    Ok(fs::write(
        folder.join("live.csv"),
        format!("item,p_0,p_1,p_2\n{}", String::from_iter(live.items().map(row))),
    )?)
}

fn marks<M: Mark + Serialize + DeserializeOwned>(
    folder: &Path,
    kind: &str,
    data: &Markings<M>,
) -> Result<()> {
    let (item, _, marks) = data.iter().next().expect("the example has answers");
    let gold = KnownMarks::from_pairs([(item, marks.to_vec())])?;
    let fit = MarkFit::new(&data.with_gold(&gold)?.with_item_data(&note_on(item)?)?)?;
    fit.save(folder.join(format!("{kind}.fit")))?;
    write(&output::marks(&fit), &folder.join(format!("{kind}.csv")))
}
