//! Splits text into preprocessing tokens.

pub(super) mod raw;

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::TokenKind;

/// A token that is not interned yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme<'a> {
    pub(crate) kind: TokenKind,
    pub(crate) text: &'a str,
    /// The offset in the text before lines were joined.
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) starts_line: bool,
    pub(crate) after_space: bool,
}

/// Text with its continued lines joined.
pub(crate) struct JoinedText<'a> {
    text: Cow<'a, str>,
    /// For each line continuation, its offset in `text`, and the total bytes removed up to and
    /// including it.
    joints: Vec<(u32, u32)>,
}

impl<'a> JoinedText<'a> {
    pub(crate) fn new(original: &'a str) -> Self {
        let bytes = original.as_bytes();
        let (mut text, mut joints, mut copied) = (String::new(), Vec::new(), 0);
        for backslash in memchr_iter(b'\\', bytes) {
            let blanks = run_length(&bytes[backslash + 1..], |b| matches!(b, b' ' | b'\t'));
            let line_end = backslash + 1 + blanks;
            let next_line = match bytes[line_end..] {
                [b'\r', b'\n', ..] => line_end + 2,
                [b'\n' | b'\r', ..] => line_end + 1,
                _ => continue,
            };
            text.push_str(&original[copied..backslash]);
            copied = next_line;
            if joints.is_empty() {
                text.reserve_exact(original.len() - text.len());
                joints.reserve_exact(memchr_iter(b'\\', &bytes[backslash..]).count());
            }
            joints.push((text.len() as u32, (copied - text.len()) as u32));
        }
        let text = match copied {
            0 => Cow::Borrowed(original),
            _ => Cow::Owned(text + &original[copied..]),
        };
        JoinedText { text, joints }
    }

    pub(crate) fn lexemes(&self) -> Lexer<'_> {
        Lexer {
            text: &self.text,
            at: 0,
            joints: &self.joints,
            removed: 0,
            state: State::StartOfText,
            open_comment: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    StartOfText,
    AfterHash,
    AfterInclude,
    Plain,
}

pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    joints: &'a [(u32, u32)],
    removed: u32,
    state: State,
    /// Where an unclosed comment starts. Set once the last token is read.
    pub(super) open_comment: Option<u32>,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Lexeme<'a>;

    #[inline]
    fn next(&mut self) -> Option<Lexeme<'a>> {
        let previous_end = self.at;
        let starts_line = self.skip_blanks() || self.state == State::StartOfText;
        let start = self.at;
        let rest = &self.text.as_bytes()[start..];
        let may_name_header = self.state == State::AfterInclude && !starts_line;
        let (kind, length) = match may_name_header.then(|| header_name(rest)).flatten() {
            Some(length) => (TokenKind::String, length),
            None => measure(rest)?,
        };
        self.at += length;
        let text = without_digraph(&self.text[start..self.at]);
        self.state = match (self.state, text) {
            (_, "#") if starts_line => State::AfterHash,
            (State::AfterHash, "include" | "include_next" | "import") => State::AfterInclude,
            _ => State::Plain,
        };
        Some(Lexeme {
            kind,
            text,
            start: self.original_offset(start),
            end: self.original_offset(self.at - 1) + 1,
            starts_line,
            after_space: start != previous_end,
        })
    }
}

impl Lexer<'_> {
    /// Offsets must be asked for in order.
    fn original_offset(&mut self, offset: usize) -> u32 {
        while let [(joint, removed), later @ ..] = self.joints
            && *joint as usize <= offset
        {
            (self.removed, self.joints) = (*removed, later);
        }
        offset as u32 + self.removed
    }

    /// Skips white space and comments, and says whether a line ended.
    #[inline]
    fn skip_blanks(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            self.at += match rest {
                [b' ', b' ', b' ', b' ', ..] => 4,
                [b' ' | b'\t' | 0 | 0x0b | 0x0c | 0x1a, ..] => 1,
                [b'\n' | b'\r', ..] => {
                    line_ended = true;
                    1
                }
                [b'/', b'/', ..] => line_length(rest),
                [b'/', b'*', comment @ ..] => {
                    let mut slashes = memchr_iter(b'/', comment);
                    let end = slashes.find(|&slash| comment[..slash].ends_with(b"*"));
                    if end.is_none() {
                        self.open_comment = Some(self.original_offset(self.at));
                    }
                    end.map_or(rest.len(), |slash| slash + 3)
                }
                [0x80..=0xff, ..] => match wide_blank(rest) {
                    Some(length) => length,
                    None => return line_ended,
                },
                _ => return line_ended,
            };
        }
    }
}

/// No-break, typographic and ideographic spaces, and a stray byte order mark.
fn wide_blank(rest: &[u8]) -> Option<usize> {
    match rest {
        [0xc2, 0xa0, ..] => Some(2),
        [0xe2, 0x80, 0x80..=0x8b, ..] | [0xe3, 0x80, 0x80, ..] | [0xef, 0xbb, 0xbf, ..] => Some(3),
        _ => None,
    }
}

fn run_length(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| belongs(byte)).count()
}

/// The length of the leading run of ASCII letters, digits and underscores.
fn word_length(bytes: &[u8]) -> usize {
    static IS_OF_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    run_length(bytes, |byte| IS_OF_WORD[usize::from(byte)])
}

fn line_length(rest: &[u8]) -> usize {
    memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
}

/// In a header's name, neither a backslash nor `//` means anything.
fn header_name(rest: &[u8]) -> Option<usize> {
    let close = match rest.first()? {
        b'<' => b'>',
        b'"' => b'"',
        _ => return None,
    };
    Some(memchr(close, &rest[1..line_length(rest)])? + 2)
}

/// The kind and length of the token that `rest` starts with.
#[inline]
fn measure(rest: &[u8]) -> Option<(TokenKind, usize)> {
    Some(match rest {
        [] => return None,
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest)),
        [b'"' | b'\'', ..] => quoted(rest, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80..=0xff, ..] | [b'\\', b'u' | b'U', ..] => {
            word(rest)
        }
        _ => match punctuator_length(rest) {
            Some(length) => (TokenKind::Punctuator, length),
            None => (TokenKind::Other, 1),
        },
    })
}

fn identifier_length(rest: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += word_length(&rest[length..]);
        match rest[length..] {
            [b'$', ..] => {}
            [b'\\', b'u' | b'U', ..] => {}
            [0x80..=0xff, ..] if wide_blank(&rest[length..]).is_none() => {}
            _ => return length,
        }
        length += 1;
    }
}

/// An identifier, or a literal with a prefix.
fn word(rest: &[u8]) -> (TokenKind, usize) {
    let length = identifier_length(rest);
    let literal = match (rest.get(length), &rest[..length]) {
        (Some(b'"' | b'\''), b"L" | b"u" | b"U" | b"u8") => Some(quoted(rest, length)),
        (Some(b'"'), b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => raw_string(rest, length),
        _ => None,
    };
    literal.unwrap_or((TokenKind::Identifier, length))
}

fn number_length(rest: &[u8]) -> usize {
    let mut length = 0;
    loop {
        let word = word_length(&rest[length..]);
        length += word;
        length += match rest[length..] {
            [b'+' | b'-', ..] if word > 0 && b"eEpP".contains(&rest[length - 1]) => 1,
            [b'\'', digit, ..] if digit.is_ascii_alphanumeric() => 2,
            [b'.', ..] => 1,
            _ => return length,
        };
    }
}

fn quoted(rest: &[u8], open: usize) -> (TokenKind, usize) {
    let kind = match rest[open] {
        b'"' => TokenKind::String,
        _ => TokenKind::Character,
    };
    let mut at = open + 1;
    loop {
        at += match rest[at..] {
            [] | [b'\n' | b'\r', ..] => return (TokenKind::Other, at),
            [b'\\', b'\\' | b'"' | b'\'', ..] => 2,
            [byte, ..] if byte == rest[open] => return (kind, with_suffix(rest, at + 1)),
            _ => 1,
        };
    }
}

fn raw_string(rest: &[u8], open: usize) -> Option<(TokenKind, usize)> {
    const LONGEST_DELIMITER: usize = 16;
    let inside = &rest[open + 1..];
    let mut head = inside.iter().take(LONGEST_DELIMITER + 1);
    let delimiter = &inside[..head.position(|&byte| byte == b'(')?];
    let close = [b")", delimiter, b"\""].concat();
    Some(match memmem::find(&inside[delimiter.len()..], &close) {
        Some(at) => {
            let end = open + 1 + delimiter.len() + at + close.len();
            (TokenKind::String, with_suffix(rest, end))
        }
        None => (TokenKind::Other, rest.len()),
    })
}

/// The end of a literal with its suffix. Other names after a literal are macros, as in `"%"PRIu64`.
fn with_suffix(rest: &[u8], end: usize) -> usize {
    let length = identifier_length(&rest[end..]);
    match rest[end..end + length] {
        [b'_', b'_', ..] => end,
        [b'_', ..] | [b's'] | [b's', b'v'] => end + length,
        _ => end,
    }
}

#[inline]
fn punctuator_length(rest: &[u8]) -> Option<usize> {
    Some(match rest {
        [b',' | b';' | b'(' | b')' | b'{' | b'}' | b'[' | b']', ..] => 1,
        [b'%', b':', b'%', b':', ..] => 4,
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'<', b'=', b'>', ..] => 3,
        [b'.', b'.', b'.', ..] | [b'-', b'>', b'*', ..] => 3,
        [b'<', b':', b':', b':' | b'>', ..] => 2,
        // `vector<::T>` holds no digraph.
        [b'<', b':', b':', ..] => 1,
        [
            first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b':' | b'#'),
            second,
            ..,
        ] if first == second => 2,
        [first, b'=', ..] if b"+-*/%^&|<>=!".contains(first) => 2,
        [b'-' | b':' | b'%', b'>', ..] | [b'.', b'*', ..] => 2,
        [b'<', b':' | b'%', ..] | [b'%', b':', ..] => 2,
        [b'@' | b'`' | b'\\', ..] => return None,
        [byte, ..] if byte.is_ascii_punctuation() => 1,
        _ => return None,
    })
}

fn without_digraph(text: &str) -> &str {
    match text.as_bytes() {
        b"<%" => "{",
        b"%>" => "}",
        b"<:" => "[",
        b":>" => "]",
        b"%:" => "#",
        b"%:%:" => "##",
        _ => text,
    }
}

/// The operator that a word such as `and` stands for.
pub(super) fn alternative_operator(word: &str) -> Option<&'static str> {
    Some(match word {
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        "xor" => "^",
        "compl" => "~",
        "bitand" => "&",
        "bitor" => "|",
        "and_eq" => "&=",
        "or_eq" => "|=",
        "xor_eq" => "^=",
        "not_eq" => "!=",
        _ => return None,
    })
}
