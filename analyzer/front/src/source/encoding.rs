//! From a file's bytes to text, and from edits of that text back to bytes.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why edits could not be applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditError {
    /// Two edits overlap, or one lies outside the text or inside a character.
    BadRange,
    /// The named encoding lacks a character of a replacement.
    Unencodable(&'static str),
    /// The file has bytes that don't round-trip in the named encoding, so no edit can be positioned
    /// safely.
    Misencoded(&'static str),
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            EditError::BadRange => f.write_str("the edits overlap or lie outside the file"),
            EditError::Unencodable(name) => write!(f, "the new text can't be written in {name}"),
            EditError::Misencoded(name) => write!(f, "the file is neither UTF-8 nor valid {name}"),
        }
    }
}

impl std::error::Error for EditError {}

/// A file's text, and how it is saved.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Content {
    /// A lone CR is LF here, so that a line of the text always ends in LF.
    pub(super) text: String,
    /// The line end of the first line.
    pub(super) line_end: &'static str,
    encoding: &'static Encoding,
    bom_length: usize,
    /// The original bytes, kept because decoding can lose some. `None` if they equal the text.
    bytes: Option<Vec<u8>>,
}

/// The file's content with ASCII as plain bytes, at no cost unless it is UTF-16.
pub(crate) fn ascii_compatible(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let body = &bytes[bom_length..];
    if encoding == UTF_8 {
        return Cow::Borrowed(body);
    }
    let (text, _) = encoding.decode_without_bom_handling(body);
    Cow::Owned(text.into_owned().into_bytes())
}

/// The encoding, and the length of the byte order mark.
fn detect(bytes: &[u8]) -> (&'static Encoding, usize) {
    /// The detector reads only a few megabytes a second.
    const SAMPLE_BYTES: usize = 64 << 10;
    let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let body = &bytes[bom_length..];
    if encoding != UTF_8 || str::from_utf8(body).is_ok() {
        return (encoding, bom_length);
    }
    let end = Encoding::ascii_valid_up_to(body) + SAMPLE_BYTES;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&body[..end.min(body.len())], end >= body.len());
    (detector.guess(None, Utf8Detection::Deny), bom_length)
}

fn lone_carriage_returns(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n"))
}

impl Content {
    pub(super) fn decode(bytes: Vec<u8>) -> Content {
        let (encoding, bom_length) = detect(&bytes);
        let (mut text, mut bytes) = if encoding == UTF_8 && bom_length == 0 {
            (String::from_utf8(bytes).unwrap_or_default(), None)
        } else {
            let (text, _) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
            (text.into_owned(), Some(bytes))
        };
        let line_end = match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        if lone_carriage_returns(&text).next().is_some() {
            let mut changed = text.clone().into_bytes();
            lone_carriage_returns(&text).for_each(|at| changed[at] = b'\n');
            bytes.get_or_insert(text.into_bytes());
            text = String::from_utf8(changed).unwrap_or_default();
        }
        Content {
            text,
            line_end,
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
        // UTF-16 may end in half a code unit.
        let is_utf16 = self.encoding.output_encoding() != self.encoding;
        if !is_utf16 && self.encode(text).map(|saved| saved.len()) != Ok(rest.len()) {
            return Err(EditError::Misencoded(self.encoding.name()));
        }
        let mut edited = bom.to_vec();
        let mut take = |range: Range<usize>| {
            let length = self
                .encode(text.get(range).ok_or(EditError::BadRange)?)?
                .len();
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
