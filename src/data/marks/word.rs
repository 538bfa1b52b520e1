//! A word of a transcript.

use std::borrow::Cow;
use std::fmt;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{MarkKind, Marking};

/// One word of a transcript, with its punctuation. In a script that has no spaces between words, such as Chinese, Japanese or
/// Thai, each character counts as one.
///
/// ```
/// use crowdlabel::marks::Word;
///
/// let words = Word::split("Well, she said 你好!");
/// assert_eq!(Vec::from_iter(words.iter().map(Word::text)), ["Well,", "she", "said", "你", "好!"]);
/// assert_eq!(Word::join(&words), "Well, she said 你好!");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Word(
    /// With the white space before it. The first word of a text has a space, if its script has those.
    Box<str>,
);

impl Word {
    /// The words of a text.
    pub fn split(text: &str) -> Vec<Self> {
        let text = text.trim();
        let mut starts = vec![0];
        // Where the last white space since a letter began.
        let mut boundary = None;
        let mut last_letter = None;
        let mut is_after_space = false;
        for (at, character) in text.char_indices() {
            if character.is_whitespace() {
                // A dash between two spaces stays with the word before it.
                if !is_after_space {
                    boundary = Some(at);
                }
            } else if is_letter(character) && !is_combining_mark(character) {
                if last_letter.is_some_and(|last| {
                    boundary.is_some() || is_unspaced(last) || is_unspaced(character)
                }) {
                    starts.push(boundary.unwrap_or(at));
                }
                boundary = None;
                last_letter = Some(character);
            }
            is_after_space = character.is_whitespace();
        }
        let ends = starts.iter().copied().skip(1).chain([text.len()]);
        let word = |(&start, end): (&usize, usize)| match &text[start..end] {
            first if start == 0 && !first.contains(is_unspaced) => Self(format!(" {first}").into()),
            word => Self(word.into()),
        };
        starts.iter().zip(ends).filter(|&(&start, end)| start < end).map(word).collect()
    }

    /// The text that some words make.
    pub fn join(words: &[Self]) -> String {
        let mut text = String::new();
        for Self(word) in words {
            // Words from different transcripts must not run together.
            let is_spaced_letter =
                |character: char| is_letter(character) && !is_unspaced(character);
            if text.ends_with(is_spaced_letter) && word.starts_with(is_spaced_letter) {
                text.push(' ');
            }
            text.push_str(if text.is_empty() { word.trim_start() } else { word });
        }
        text
    }

    /// The word as it was written.
    pub fn text(&self) -> &str {
        self.0.trim_start()
    }

    /// What is compared: its letters, digits and apostrophes in lower case, and what changes the value of a number.
    pub(crate) fn key(&self) -> Cow<'_, str> {
        let [before, core, _] = self.parts();
        let is_negative =
            before.ends_with(['-', '−']) && core.starts_with(|first: char| first.is_ascii_digit());
        if !is_negative
            && core.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'\''))
        {
            return core.into();
        }
        let plain = Vec::from_iter(
            core.nfkc().map(|character| if character == '’' { '\'' } else { character }),
        );
        let counts = |&at: &usize| {
            let n_digits_after =
                || plain[at + 1..].iter().take_while(|it| it.is_ascii_digit()).count();
            let follows_digit = at > 0 && plain[at - 1].is_ascii_digit();
            match plain[at] {
                '.' | ':' | '/' => follows_digit && n_digits_after() > 0,
                // Before three digits it only marks the thousands.
                ',' => follows_digit && ![0, 3].contains(&n_digits_after()),
                character => is_letter(character) || character == '\'',
            }
        };
        let letters = (0..plain.len()).filter(counts).flat_map(|at| plain[at].to_lowercase());
        is_negative.then_some('-').into_iter().chain(letters).collect()
    }

    /// What comes before its first letter, the letters, and what comes after its last.
    fn parts(&self) -> [&str; 3] {
        let rest = self.0.trim_start_matches(|character| !is_letter(character));
        let core = rest.trim_end_matches(|character| !is_letter(character));
        [&self.0[..self.0.len() - rest.len()], core, &rest[core.len()..]]
    }

    /// The word with the case, and the punctuation on each side, that most of these forms of it have. The first wins a tie.
    pub(crate) fn commonest<'a>(forms: impl Iterator<Item = &'a Self>) -> Self {
        let forms = Vec::from_iter(forms.map(Self::parts));
        let commonest = |part: usize| {
            let n_alike =
                |form: &&[&str; 3]| forms.iter().filter(|other| other[part] == form[part]).count();
            forms.iter().rev().max_by_key(n_alike).map_or("", |form| form[part])
        };
        Self([0, 1, 2].map(commonest).concat().into())
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text())
    }
}

impl Marking for Word {
    const KIND: MarkKind = MarkKind::Transcripts;
    const NOUN: &'static str = "word";
    const LIMITS: [usize; 2] = [30_000, 300_000];

    fn describe(words: &[Self]) -> String {
        Self::join(words)
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric()
        || character == '_'
        || (!character.is_ascii() && is_combining_mark(character))
}

/// Whether it is of a script that is written without spaces.
fn is_unspaced(character: char) -> bool {
    matches!(
        character,
        '\u{0E00}'..='\u{0FFF}' // Thai, Lao and Tibetan
            | '\u{1000}'..='\u{109F}' // Myanmar
            | '\u{1780}'..='\u{17FF}' // Khmer
            | '\u{3005}'..='\u{3007}' // Han marks of repetition
            | '\u{3040}'..='\u{30FF}' // Kana
            | '\u{3400}'..='\u{9FFF}' // Han
            | '\u{F900}'..='\u{FAFF}'
            | '\u{FF66}'..='\u{FF9F}' // Kana of half width
            | '\u{20000}'..='\u{3FFFF}'
    )
}
