//! Turns text in any encoding into UTF-8.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::lookahead::{HEAD_BYTES, peek};
use crate::{Error, Result, text};

/// `on_guess` hears the name of an encoding that nothing declared.
pub fn decode<'a>(
    head: &[u8],
    stream: impl Read + 'a,
    given: Option<&str>,
    on_guess: impl Fn(&str) + 'a,
) -> Result<Box<dyn Read + 'a>> {
    let named = |name: &str| {
        let unknown = || {
            Error::setting(format!("`encoding` {} is not known", text::quote(name)))
                .with_remedy("try windows-1252 or utf-16")
        };
        Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(unknown)
    };
    let declared = match (given.map(named).transpose()?, head) {
        (_, [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..]) => {
            return Err(Error::unsupported("the text is UTF-32").with_remedy("save it as UTF-8"));
        }
        (given, _) if Encoding::for_bom(head).is_some() || given.is_some() => {
            Encoding::for_bom(head).map(|(marked, _)| marked).or(given)
        }
        (_, [1..=127, 0, 1..=127, 0, ..]) => Some(UTF_16LE),
        (_, [0, 1..=127, 0, 1..=127, ..]) => Some(UTF_16BE),
        _ => None,
    };
    Ok(match declared {
        Some(encoding) => transcode(stream, encoding),
        None => Box::new(Undeclared { stream: Box::new(stream), on_guess: Some(on_guess) }),
    })
}

/// UTF-8 passes untouched, so that its faults are reported with their place, not replaced.
fn transcode<'a>(stream: impl Read + 'a, encoding: &'static Encoding) -> Box<dyn Read + 'a> {
    match encoding == UTF_8 {
        true => Box::new(stream),
        false => Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(stream)),
    }
}

/// ASCII reads the same in every candidate, so the choice waits for the first byte that is not.
struct Undeclared<'a, F> {
    stream: Box<dyn Read + 'a>,
    /// `None` once the choice is made.
    on_guess: Option<F>,
}

impl<F: Fn(&str)> Read for Undeclared<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(on_guess) = &self.on_guess else { return self.stream.read(buffer) };
        let n_read = self.stream.read(buffer)?;
        let n_ascii = Encoding::ascii_valid_up_to(&buffer[..n_read]);
        if n_ascii == n_read {
            return Ok(n_read);
        }

        // The detector needs the start of the word, so the last ASCII letters wait with it.
        let letters = buffer[..n_ascii].iter().rev().take(32);
        let n_plain = n_ascii - letters.take_while(|byte| byte.is_ascii_alphabetic()).count();
        let unread = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        let rest = Cursor::new(buffer[n_plain..n_read].to_vec()).chain(unread);
        let (head, rest) = peek(rest).map_err(io::Error::other)?;
        let encoding = match is_mostly_utf8(&head) {
            true => UTF_8,
            false => {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(&head, head.len() < HEAD_BYTES);
                let guess = detector.guess(None, Utf8Detection::Deny);
                on_guess(guess.name());
                guess
            }
        };
        (self.stream, self.on_guess) = (transcode(rest, encoding), None);
        if n_plain > 0 { Ok(n_plain) } else { self.stream.read(buffer) }
    }
}

/// Such text is UTF-8, perhaps damaged. Other encodings make a valid character only now and then.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut n_valid, mut n_invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        n_valid += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        n_invalid += usize::from(!chunk.invalid().is_empty());
    }
    n_valid >= n_invalid
}
