//! BIO tags, and their variants IO, BIOES and BILOU.

/// What CoNLL files have where a worker did not see the sentence.
pub const UNSEEN: &str = "?";

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "json"), expect(dead_code, reason = "only JSON's feature reads spans"))]
pub struct Tag<'a> {
    /// `None` for O. It is empty for a bare B or I.
    pub label: Option<&'a str>,
    pub may_continue: bool,
    pub may_be_continued: bool,
}

impl<'a> Tag<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (prefix, label) = text.split_once(['-', '_']).unwrap_or((text, ""));
        let (may_continue, may_be_continued) = match (prefix, label) {
            ("O", "") => {
                return Some(Self { label: None, may_continue: false, may_be_continued: false });
            }
            ("B", _) => (false, true),
            ("I" | "M", _) => (true, true),
            ("E" | "L", _) => (true, false),
            ("S" | "U", _) => (false, false),
            _ => return None,
        };
        Some(Self { label: Some(label), may_continue, may_be_continued })
    }
}

/// Whether the cells that are not empty are all tags, among which is an O or one with a label.
pub fn are_tags<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut filled = cells.filter(|cell| !["", UNSEEN].contains(cell));
    filled.clone().all(|cell| Tag::parse(cell).is_some())
        && filled.any(|cell| cell == "O" || cell.len() > 2)
}
