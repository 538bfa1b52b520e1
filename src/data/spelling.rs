//! The one rule for when two spellings are the same label, and for the order of names.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

/// What is left of a label without its case, spacing, Unicode form and number spelling. True is 1, and
/// false is 0.
pub(crate) fn key(label: &str) -> String {
    let visible = label.nfkc().filter(|c| !matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}'));
    // Going through upper case also folds ß with SS and ς with σ.
    let folded: String =
        visible.flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect();
    let spaced = folded.split_whitespace().collect::<Vec<_>>().join(" ");
    let digits = match spaced.as_str() {
        "true" => "1".into(),
        "false" => "0".into(),
        other => with_point(other),
    };
    plain_decimal(&digits).unwrap_or(spaced)
}

/// How many zeros end a label that may be a code, as `2.1` and `2.10` are a chapter's first and tenth.
///
/// `2.0`, `2.50`, `2.250` and `0.10` are far more often numbers.
pub(crate) fn code_zeros(label: &str) -> Option<usize> {
    let (chapter, section) = label.trim().split_once(['.', ','])?;
    let digit = section.trim_end_matches('0');
    let is_code = chapter.parse::<u32>().is_ok_and(|chapter| chapter > 0)
        && matches!(digit.as_bytes(), [b'1'..=b'4' | b'6'..=b'9']);
    is_code.then(|| section.len() - digit.len())
}

/// A [`key`] that also tells `2.1` from `2.10`, if the label may be a code.
pub(crate) fn code_key(label: &str) -> Option<String> {
    code_zeros(label).map(|zeros| format!("{}Z{zeros}", key(label)))
}

pub(crate) fn is_boolean(label: &str) -> bool {
    ["true", "false"].iter().any(|word| label.trim().eq_ignore_ascii_case(word))
}

/// A decimal comma as a point. Before exactly three digits it may mark thousands, and stays.
fn with_point(text: &str) -> Cow<'_, str> {
    match text.split_once(',') {
        Some((whole, fraction)) if !whole.is_empty() && ![0, 3].contains(&fraction.len()) => {
            format!("{whole}.{fraction}").into()
        }
        _ => text.into(),
    }
}

/// A decimal without its needless sign, zeros and point. This works on digits, not floats, so
/// that long numbers stay distinct.
fn plain_decimal(text: &str) -> Option<String> {
    let negative = text.starts_with(['-', '−']);
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let (mantissa, exponent) = match unsigned.split_once('e') {
        // Exports sign the exponent or use a point; a bare `1e2` is more likely a code.
        Some((mantissa, power)) if mantissa.contains('.') || power.starts_with(['+', '-']) => {
            (mantissa, i64::from(power.parse::<i16>().ok()?))
        }
        _ => (unsigned, 0),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let trimmed = digits.trim_end_matches('0');
    let power = exponent + whole.len() as i64 - trimmed.len() as i64;
    Some(match trimmed.trim_start_matches('0') {
        "" => "0".to_owned(),
        // No label can spell this key, since folding leaves no capitals.
        significant => format!("{}{significant}E{power}", if negative { "-" } else { "" }),
    })
}

pub(crate) fn number(name: &str) -> Option<f64> {
    with_point(name.trim()).parse().ok().filter(|value: &f64| value.is_finite())
}

/// The positions of `names`, sorted by value if all are numbers and otherwise by code point.
pub(crate) fn sorted_order(names: &[&str]) -> Vec<usize> {
    let values: Option<Vec<f64>> = names.iter().map(|name| number(name)).collect();
    let by_value =
        |a: usize, b: usize| values.as_ref().map_or(Ordering::Equal, |v| v[a].total_cmp(&v[b]));
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| by_value(a, b).then_with(|| names[a].cmp(names[b])));
    order
}

#[cfg(test)]
mod tests {
    use super::key;

    #[test]
    fn spellings_of_one_label_share_a_key() {
        let groups: [&[&str]; 7] = [
            &["not sure", " Not  Sure", "NOT\u{a0}SURE\u{200b}"],
            &["café", "cafe\u{301}", "CAFÉ"],
            &["straße", "STRASSE"],
            &["1", "1.0", "+1", "01", "１", "1.000e+00", "True"],
            &["0", "-0.0", ".0", "FALSE"],
            &["-0.5", "-0,50", "−.50", "-5e-1"],
            &["100", "1.0e2"],
        ];
        for group in groups {
            assert!(group.iter().all(|label| key(label) == key(group[0])), "{group:?}");
        }
    }

    #[test]
    fn different_labels_keep_different_keys() {
        let labels = [
            "1",
            "-1",
            "10",
            "0.1",
            "100",
            "1e2",
            "1,000",
            "1.2.0",
            "cafe",
            "café",
            "a b",
            "ab",
            "-",
            ".",
            "12345678901234567890",
            "12345678901234567891",
        ];
        let keys: std::collections::HashSet<_> = labels.iter().map(|label| key(label)).collect();
        assert_eq!(keys.len(), labels.len());
    }
}
