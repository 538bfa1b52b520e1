//! The names and cells in which workers state their confidence.

use super::words;
use crate::data::spelling;
use crate::data::statements::{is_whole, sum_error};
use crate::{Error, Result, text};

/// `score` and `probability` are not among them, since those are as often the probability of one fixed class.
const NAMES: [&str; 8] = [
    "confidence",
    "conf",
    "certainty",
    "confidencescore",
    "confidencelevel",
    "confidencerating",
    "logprob",
    "logprobability",
];
const PREFIXES: [&str; 4] = ["p_", "prob_", "probability_", "logprob_"];
/// Words, without their spaces, as scores. No score is 1, which could be a probability.
const WORDS: [(f64, &str); 5] = [
    (
        1.5,
        "verylow notatall notatallconfident notatallsure veryunsure veryuncertain guess guessing",
    ),
    (2.0, "low unsure uncertain notsure notconfident notveryconfident slightlyconfident"),
    (
        3.0,
        "medium moderate somewhat somewhatsure somewhatconfident fairlysure fairlyconfident moderatelyconfident",
    ),
    (4.0, "high sure confident"),
    (5.0, "veryhigh verysure veryconfident extremelyconfident completelyconfident certain"),
];

/// What stands between the parts of an export's name for a question.
pub const JOINTS: [char; 3] = ['.', ':', '/'];

/// What comes before a name's last part, and that part.
pub fn own_name(name: &str) -> (&str, &str) {
    name.rsplit_once(JOINTS).unwrap_or(("", name))
}

pub fn is_confidence(name: &str) -> bool {
    NAMES.contains(&&*words::key(own_name(name).1))
}

pub fn is_logarithm(name: &str) -> bool {
    words::key(name).contains("logprob")
}

/// The class whose probability a column holds.
pub fn class_of(name: &str) -> Option<&str> {
    let after = |prefix: &&str| {
        name.split_at_checked(prefix.len()).filter(|(own, _)| own.eq_ignore_ascii_case(prefix))
    };
    PREFIXES.iter().find_map(after).map(|(_, class)| class).filter(|class| !class.is_empty())
}

/// Whether a cell states nothing. `NaN` is not among these: it is what a failed calculation gives.
#[inline]
pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "NA" | "N/A" | "#N/A" | "<NA>" | "null" | "NULL" | "None")
}

/// A number or a percentage, which comes as a probability. It may be −∞, the logarithm of 0.
#[inline]
pub fn number(cell: &str) -> Option<f64> {
    match cell.parse::<f64>() {
        Ok(number) => (number < f64::INFINITY).then_some(number),
        Err(_) => unusual_number(cell),
    }
}

#[cold]
fn unusual_number(cell: &str) -> Option<f64> {
    // Before three digits too, a comma here is a decimal one.
    let decimal = |text: &str| spelling::number(&text.replace(',', ".").replace('−', "-"));
    match cell.strip_suffix('%') {
        Some(percent) => {
            decimal(percent).filter(|it| (0.0..=100.0).contains(it)).map(|it| it / 100.0)
        }
        None => decimal(cell),
    }
}

/// A number, or the score that a word stands for.
#[inline]
pub fn confidence(cell: &str) -> Option<f64> {
    number(cell).filter(|it| it.is_finite()).or_else(|| {
        let key = words::key(cell);
        WORDS
            .iter()
            .find(|(_, words)| words.split(' ').any(|word| word == key))
            .map(|&(score, _)| score)
    })
}

/// A cell of a distribution. An empty one is NaN.
#[inline]
pub fn share(cell: &str) -> Result<f64> {
    match number(cell) {
        Some(number) => Ok(number),
        None if is_blank(cell) => Ok(f64::NAN),
        None => Err(Error::input(format!("the probability {} is not a number", text::quote(cell)))),
    }
}

/// Turns a row of [shares](share), which may be percentages or logarithms, into probabilities. Returns `false` if
/// all are empty.
#[inline]
pub fn distribution(shares: &mut [f64]) -> Result<bool> {
    let filled = || shares.iter().filter(|share| !share.is_nan());
    if filled().next().is_none() {
        return Ok(false);
    }
    // A logarithm of 1 may have been rounded up.
    let are_logs = filled().any(|&it| it < 0.0) && filled().all(|&it| it < 1e-6);
    if let Some(negative) = filled().find(|&&it| it < 0.0 && !are_logs) {
        return Err(Error::input(format!("the probability {negative} is below 0")));
    }
    for share in shares.iter_mut() {
        *share = if share.is_nan() {
            0.0
        } else if are_logs {
            share.exp()
        } else {
            *share
        };
    }
    let total: f64 = shares.iter().sum();
    if !is_whole(total, shares.len()) && !is_whole(total / 100.0, shares.len()) {
        return Err(sum_error(total));
    }
    shares.iter_mut().for_each(|share| *share /= total);
    Ok(true)
}
