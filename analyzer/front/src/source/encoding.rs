//! From a file's bytes to text, and from edits of that text back to bytes.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Why edits could not be applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditError {
    /// Two edits overlap, or one lies outside the text or inside a character.
    BadRange,
    /// The named encoding lacks a character of a replacement.
    Unencodable(&'static str),
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            EditError::BadRange => f.write_str("the edits overlap or lie outside the file"),
            EditError::Unencodable(name) => write!(f, "the new text can't be written in {name}"),
        }
    }
}

impl std::error::Error for EditError {}

/// A file's text, and how it is saved.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Content {
    pub(super) text: String,
    encoding: &'static Encoding,
    bom_length: usize,
    /// Kept because decoding can lose some. `None` where the text is the file.
    bytes: Option<Vec<u8>>,
}

/// The file's content with ASCII as plain bytes, at no cost unless it is UTF-16.
pub(crate) fn ascii_compatible(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, bom_length) = declared(bytes).unwrap_or((UTF_8, 0));
    let body = &bytes[bom_length..];
    if encoding == UTF_8 {
        return Cow::Borrowed(body);
    }
    let (text, _) = encoding.decode_without_bom_handling(body);
    Cow::Owned(text.into_owned().into_bytes())
}

/// What the first bytes say: a byte order mark, or the zeros of ASCII in UTF-16.
fn declared(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(bytes).or(match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=127, 0, 1..=127, ..] => Some((UTF_16BE, 0)),
        _ => None,
    })
}

fn detect(bytes: &[u8]) -> (&'static Encoding, usize) {
    let (encoding, bom_length) = declared(bytes).unwrap_or((UTF_8, 0));
    let body = &bytes[bom_length..];
    if encoding != UTF_8 || str::from_utf8(body).is_ok() {
        (encoding, bom_length)
    } else if is_shift_jis(body) {
        (SHIFT_JIS, bom_length)
    } else {
        (WINDOWS_1252, bom_length)
    }
}

/// An accented Latin-1 letter and its neighbour often form a valid kanji, but one inside a word.
fn is_shift_jis(bytes: &[u8]) -> bool {
    let Some(text) = SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes) else {
        return false;
    };
    let mut double_bytes = text.match_indices(|c| shift_jis_width(c) == 2);
    double_bytes.any(|(at, character)| {
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let is_kana = character.starts_with(|c| ('\u{3041}'..='\u{30ff}').contains(&c));
        let in_word =
            text[..at].ends_with(is_letter) || text[at + character.len()..].starts_with(is_letter);
        is_kana || !in_word
    })
}

fn shift_jis_width(character: char) -> usize {
    match character {
        '\0'..='\u{80}' | '\u{ff61}'..='\u{ff9f}' => 1,
        _ => 2,
    }
}

impl Content {
    pub(super) fn decode(bytes: Vec<u8>) -> Content {
        let (encoding, bom_length) = detect(&bytes);
        let (text, bytes) = if encoding == UTF_8 && bom_length == 0 {
            (String::from_utf8(bytes).unwrap_or_default(), None)
        } else {
            let (text, _) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
            (text.into_owned(), Some(bytes))
        };
        Content {
            text,
            encoding,
            bom_length,
            bytes,
        }
    }

    /// The file's bytes with ranges of its text replaced. The edits are sorted.
    pub(super) fn edit(
        &self,
        edits: &[(Range<usize>, Cow<'_, str>)],
    ) -> Result<Vec<u8>, EditError> {
        let text = &self.text;
        let bytes = self.bytes.as_deref().unwrap_or(text.as_bytes());
        let (bom, mut rest) = bytes.split_at(self.bom_length);
        let mut edited = bom.to_vec();
        let mut take = |range: Range<usize>| {
            let length = self.saved_length(text.get(range).ok_or(EditError::BadRange)?);
            let taken;
            (taken, rest) = rest.split_at(length.min(rest.len()));
            Ok(taken)
        };
        let mut done = 0;
        for (range, replacement) in edits {
            edited.extend_from_slice(take(done..range.start)?);
            take(range.clone())?;
            edited.extend(self.encode(replacement)?);
            done = range.end;
        }
        edited.extend_from_slice(rest);
        Ok(edited)
    }

    fn saved_length(&self, text: &str) -> usize {
        if self.encoding == UTF_8 {
            text.len()
        } else if self.encoding == WINDOWS_1252 {
            text.chars().count()
        } else if self.encoding == SHIFT_JIS {
            text.chars().map(shift_jis_width).sum()
        } else {
            2 * text.encode_utf16().count()
        }
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>, EditError> {
        if self.encoding == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        match self.encoding.encode(text) {
            (bytes, _, false) => Ok(bytes.into_owned()),
            _ => Err(EditError::Unencodable(self.encoding.name())),
        }
    }
}
