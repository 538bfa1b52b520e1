//! Phrases for messages.

/// `1 item`, `2 items`.
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", plural_ending(n, noun))
}

/// `12,000 items`.
pub(crate) fn grouped_count(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(n), plural_ending(n, noun))
}

/// `12,000`.
pub(crate) fn grouped(n: usize) -> String {
    match n {
        ..1000 => n.to_string(),
        _ => format!("{},{:03}", grouped(n / 1000), n % 1000),
    }
}

fn plural_ending(n: usize, noun: &str) -> &'static str {
    match (n, noun.ends_with(['s', 'x'])) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    }
}

/// A user's text in quotes, escaped and cut short, so that it cannot swamp a message.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// `"a", "b", "c"`, ending in `and 7 more` if the list is long.
pub(crate) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    abridge(names.into_iter().map(|name| quote(name.as_ref())))
}

/// As [`list`], for phrases that need no quotes.
pub(crate) fn abridge(phrases: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 12;
    let mut phrases = phrases.into_iter();
    let shown = phrases.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match phrases.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// `1.5 GB`.
pub(crate) fn bytes(n: f64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|&(size, _)| n >= size) {
        Some((size, unit)) => format!("{:.1} {unit}", n / size),
        None => format!("{n} bytes"),
    }
}

/// The text with escapes for the characters that would move a terminal's cursor, or turn its direction.
pub(crate) fn printable(text: &str) -> String {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    text.chars()
        .for_each(|c| if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) });
    shown
}

/// Undoes what keeps a spreadsheet from running text as a formula.
pub(crate) fn without_apostrophe(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']))
        .unwrap_or(cell)
}

/// 64-bit FNV-1a. Saved fits hold these, so it must not follow a crate's changes.
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
