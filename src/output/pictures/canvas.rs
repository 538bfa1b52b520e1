//! Shapes and text in SVG.

use askama::filters::{Html, escape};

use super::Picture;
use crate::text::printable;

/// Narrow enough for its text to be read on a phone, or in one column of a paper.
pub const WIDTH: f64 = 440.0;
pub const FONT_SIZE: f64 = 13.0;
/// A name that is wider than this would squeeze what stands beside it.
const WIDEST_BESIDE: f64 = 180.0;
const ROW_HEIGHT: f64 = 22.0;
const GAP: f64 = 10.0;

/// A name, by which the report's style sheet gives another value on a dark page, and the value on white.
#[derive(Clone, Copy)]
pub struct Color(&'static str, &'static str);

pub const INK: Color = Color("ink", "#1b2430");
pub const SOFT: Color = Color("soft", "#5a6675");
pub const WASH: Color = Color("wash", "#eceff3");
pub const BLUE: Color = Color("blue", "#2563a8");
pub const AMBER: Color = Color("amber", "#e09a2d");
pub const PAPER: Color = Color("paper", "#fff");

/// Which part of a text is at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub struct Canvas(String);

impl Canvas {
    pub fn rectangle(
        &mut self,
        [x, y, width, height]: [f64; 4],
        Color(name, value): Color,
        opacity: f64,
    ) {
        self.0 += &format!(
            r#"<rect class="{name}" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{value}" fill-opacity="{opacity:.2}"/>"#
        );
    }

    pub fn dot(&mut self, [x, y]: [f64; 2], radius: f64, Color(name, value): Color, hint: &str) {
        self.0 += &format!(
            r#"<circle class="{name}" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{value}"><title>{}</title></circle>"#,
            escaped(hint)
        );
    }

    /// `steps` is the data of an SVG path.
    pub fn path(&mut self, steps: &str, Color(name, value): Color, thickness: f64) {
        self.0 += &format!(
            r#"<path class="{name}" d="{steps}" fill="none" stroke="{value}" stroke-width="{thickness}"/>"#
        );
    }

    pub fn line(&mut self, [x0, y0]: [f64; 2], [x1, y1]: [f64; 2], color: Color, thickness: f64) {
        self.path(&format!("M{x0:.1} {y0:.1}L{x1:.1} {y1:.1}"), color, thickness);
    }

    /// `y` is the middle of the line.
    pub fn text(&mut self, place: [f64; 2], anchor: Anchor, color: Color, text: &str) {
        self.turned_text(place, anchor, color, text, 0.0);
    }

    pub fn turned_text(
        &mut self,
        [x, y]: [f64; 2],
        anchor: Anchor,
        Color(name, value): Color,
        text: &str,
        degrees: f64,
    ) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let turn = if degrees == 0.0 {
            String::new()
        } else {
            format!(r#" transform="rotate({degrees} {x:.1} {y:.1})""#)
        };
        self.0 += &format!(
            r#"<text class="{name}" x="{x:.1}" y="{:.1}" text-anchor="{anchor}" fill="{value}"{turn}>{}</text>"#,
            y + 0.35 * FONT_SIZE,
            escaped(text)
        );
    }

    pub fn finish(self, name: &str, caption: &str, height: f64) -> Picture {
        let Color(paper, white) = PAPER;
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0}" width="{WIDTH}" height="{height:.0}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}"><title>{}</title><rect class="{paper}" width="100%" height="100%" fill="{white}"/>{}</svg>"#,
            escaped(caption),
            self.0
        );
        Picture { name: name.to_owned(), caption: caption.to_owned(), svg }
    }
}

/// Rows that each have a name: beside them or, if some name is long, on a line above.
pub struct Rows {
    top: f64,
    /// Where the room beside the names starts.
    pub left: f64,
    are_names_above: bool,
}

impl Rows {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>, top: f64) -> Self {
        let widest = widest(names);
        let are_names_above = widest > WIDEST_BESIDE;
        Self { top, left: if are_names_above { GAP } else { widest + GAP }, are_names_above }
    }

    /// Where a row starts, and the one before it ends.
    pub fn edge(&self, row: usize) -> f64 {
        self.top + row as f64 * ROW_HEIGHT * if self.are_names_above { 1.8 } else { 1.0 }
    }

    /// The top and the bottom of the part of a row that its name leaves free.
    pub fn beside_name(&self, row: usize) -> [f64; 2] {
        [self.edge(row + 1) - ROW_HEIGHT, self.edge(row + 1)]
    }

    /// Draws a row's name, and returns the middle of the line for the rest.
    pub fn name(&self, canvas: &mut Canvas, row: usize, name: &str) -> f64 {
        canvas.text(
            [0.0, self.edge(row) + ROW_HEIGHT / 2.0],
            Anchor::Start,
            INK,
            &shortened(name, WIDTH),
        );
        self.edge(row + 1) - ROW_HEIGHT / 2.0
    }
}

pub fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> f64 {
    texts.map(|text| printable(text).chars().map(width).sum()).fold(0.0, f64::max)
}

/// Lines that each fit the picture.
pub fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if widest([format!("{line} {word}").as_str()].into_iter()) <= WIDTH => {
                line.extend([" ", word])
            }
            _ => lines.push(shortened(word, WIDTH)),
        }
    }
    lines
}

/// A text that fits this room. Its middle is left out, since names often differ at their ends.
pub fn shortened(text: &str, room: f64) -> String {
    let text = printable(text);
    if widest([text.as_str()].into_iter()) <= room {
        return text;
    }
    let within = |characters: &mut dyn Iterator<Item = char>, share: f64| {
        let mut left = share * (room - width('…'));
        Vec::from_iter(characters.take_while(|&character| {
            left -= width(character);
            left >= 0.0
        }))
    };
    let end = within(&mut text.chars().rev(), 0.3);
    within(&mut text.chars(), 0.7).into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

/// About that of the widest usual font, since the reader's is not known.
fn width(character: char) -> f64 {
    let ems = match character {
        'i' | 'l' | 'j' | 't' | 'f' | 'r' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '('
        | ')' | '-' | '/' | '·' => 0.38,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '\u{1100}'..='\u{2012}' | '\u{2014}'.. => 1.0,
        '<' | '>' | '=' | '+' | '&' | '#' => 0.84,
        _ if character.is_uppercase() => 0.75,
        _ => 0.64,
    };
    ems * FONT_SIZE
}

fn escaped(text: &str) -> String {
    // XML forbids these two, even as references.
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let Ok(escaped) = escape(text, Html);
    escaped.to_string()
}
