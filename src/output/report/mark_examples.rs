//! Shows the most doubtful items: spans on their text, boxes as a drawing, and transcripts with their doubtful words.

use super::layout::{Cell, Example, LONGEST_TEXT, Piece, Section, short_name};
use super::{Picture, Report};
use crate::ItemData;
use crate::data::marks::Span;
use crate::data::spelling;
use crate::marks::{Mark, MarkFit, MarkKind, MarkedItem};
use crate::output::percent::Percent;
use crate::output::pictures::boxes;
use crate::text::printable;

const MAX_EXAMPLES: usize = 12;
const MAX_ANSWERS: usize = 6;
/// How many tokens or words of a long text are shown.
const MAX_WORDS: usize = 100;

pub(super) fn section<M: Mark>(fit: &MarkFit<M>, report: &Report) -> Section {
    let mut items = fit.items_to_review(f64::INFINITY);
    items.retain(|item| item.answers().any(|(_, marks)| !marks.is_empty()));
    let items = items.into_iter().take(MAX_EXAMPLES);
    let about = fit.data().item_data();
    let name_of = |worker: &str| {
        short_name(
            &report.worker_name(fit.data().workers.find(worker).unwrap_or(0) as usize, worker),
        )
    };
    let section =
        |introduction: &str| Section::new("examples", "The most doubtful items", introduction);
    match M::KIND {
        MarkKind::Boxes => Section {
            pictures: items.map(|item| drawing(item, about)).collect(),
            ..section("Thin amber boxes are the workers', and thick blue ones are the result.")
        },
        MarkKind::Spans => Section {
            examples: items.filter_map(|item| spans_on_text(item, about, &name_of)).collect(),
            ..section(
                "Each text is shown with the result's spans, and then with those of some workers.",
            )
        },
        MarkKind::Transcripts => Section {
            examples: items.map(|item| transcript(item, &name_of)).collect(),
            ..section(
                "The words of the result on which the workers differ are marked. Some workers' transcripts follow.",
            )
        },
    }
}

fn title<M: Mark>(item: MarkedItem<'_, M>) -> String {
    format!("{}: {} sure", short_name(item.name()), Percent(item.confidence()))
}

fn drawing<M: Mark>(item: MarkedItem<'_, M>, about: &ItemData) -> Picture {
    let corners = |mark: &M| <[f64; 4]>::try_from(mark.place()).unwrap_or_default();
    let given = Vec::from_iter(item.answers().flat_map(|(_, marks)| marks).map(corners));
    let named = |(mark, &confidence): (&M, &f64)| {
        (
            corners(mark),
            format!("{} {}", mark.shared_label().map_or("", |label| label), Percent(confidence)),
        )
    };
    let found = Vec::from_iter(item.marks().iter().zip(item.confidences()).map(named));
    let [width, height] =
        ["width", "height"].map(|side| spelling::number(about.get(item.name(), side)?));
    let are_shares = given.iter().flatten().all(|&corner| corner < 2.0);
    let size = if are_shares { Some([1.0; 2]) } else { width.zip(height).map(Into::into) };
    boxes::draw("boxes", &title(item), size, &given, &found)
}

/// `None` if the item's text is not known.
fn spans_on_text<M: Mark>(
    item: MarkedItem<'_, M>,
    about: &ItemData,
    name_of: &impl Fn(&str) -> String,
) -> Option<Example> {
    let (units, separator, longest) = match Span::tokens(item.name(), about) {
        Some(tokens) => (tokens, " ", MAX_WORDS),
        None => {
            (about.get(item.name(), "text")?.split_inclusive(|_| true).collect(), "", LONGEST_TEXT)
        }
    };
    let range = |mark: &M| mark.place()[0] as usize..mark.place()[1] as usize;
    let disputed =
        item.answers().flat_map(|(_, marks)| marks).filter(|mark| !item.marks().contains(mark));
    let first = disputed.map(|mark| range(mark).start).min().unwrap_or(0);
    let start = first.saturating_sub(longest / 4).min(units.len().saturating_sub(longest));
    let shown = start..units.len().min(start + longest);

    let version = |marks: &[M]| {
        let spans = Vec::from_iter(
            marks
                .iter()
                .map(|mark| (range(mark), mark))
                .filter(|(own, _)| own.start < shown.end && own.end > shown.start),
        );
        let mut cuts = Vec::from_iter(
            spans
                .iter()
                .flat_map(|(own, _)| [own.start, own.end])
                .filter(|cut| shown.contains(cut))
                .chain([shown.start, shown.end]),
        );
        cuts.sort_unstable();
        cuts.dedup();
        let mut pieces = vec![plain(if shown.start > 0 { "…" } else { "" })];
        for cut in cuts.windows(2) {
            let ending = spans.iter().filter(|(own, _)| own.end.min(shown.end) == cut[1]);
            pieces.push(Piece {
                text: printable(
                    &units[cut[0]..cut[1]].join(separator).replace(char::is_whitespace, " "),
                ),
                is_marked: spans.iter().any(|(own, _)| own.contains(&cut[0])),
                labels: ending
                    .filter_map(|(_, mark)| Some(short_name(mark.shared_label()?)))
                    .collect(),
            });
            pieces.push(plain(separator));
        }
        pieces.push(plain(if shown.end < units.len() { "…" } else { "" }));
        pieces
    };
    Some(example(item, version(item.marks()), name_of, version))
}

fn transcript<M: Mark>(item: MarkedItem<'_, M>, name_of: &impl Fn(&str) -> String) -> Example {
    let words = item.marks();
    let unanimous = crate::models::kinds::marks::tempered(1.0, item.answers().len() as f64);
    let mut result = Vec::new();
    let mut written = String::new();
    for (at, &confidence) in item.confidences().iter().enumerate().take(MAX_WORDS) {
        // Only the words before it say whether a word starts with a space.
        let with_it = M::describe(&words[..=at]);
        let added = with_it.strip_prefix(&written).unwrap_or(&with_it);
        result.push(plain(if added.starts_with(char::is_whitespace) { " " } else { "" }));
        result.push(Piece {
            is_marked: confidence < unanimous - 1e-6,
            ..plain(&Cell::prose(added).text)
        });
        written = with_it;
    }
    result.push(plain(if words.len() > MAX_WORDS { "…" } else { "" }));
    example(item, result, name_of, |words| {
        vec![plain(&Cell::prose(&M::describe_answer(words)).text)]
    })
}

fn example<M: Mark>(
    item: MarkedItem<'_, M>,
    result: Vec<Piece>,
    name_of: &impl Fn(&str) -> String,
    version: impl Fn(&[M]) -> Vec<Piece>,
) -> Example {
    let answers =
        item.answers().take(MAX_ANSWERS).map(|(worker, marks)| (name_of(worker), version(marks)));
    Example {
        title: title(item),
        versions: [("Result".to_owned(), result)].into_iter().chain(answers).collect(),
    }
}

fn plain(text: &str) -> Piece {
    Piece { text: text.to_owned(), ..Piece::default() }
}
