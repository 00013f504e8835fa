//! Where a file's comments are.

use std::ops::Range;

/// The comments with their delimiters, in order. Text in literals is no comment.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(rest) = text.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        let length = match rest {
            [b'/', b'/', ..] => line_length(rest),
            [b'/', b'*', ..] => text[at + 2..].find("*/").map_or(rest.len(), |end| end + 4),
            [b'"' | b'\'', ..] => quoted_length(rest),
            [b'0'..=b'9', ..] => length_while(rest, |byte| is_word(byte) || byte == b'\''),
            [first, ..] if is_word(*first) => word_length(&text[at..]),
            _ => 1,
        };
        if length > 1 && rest[0] == b'/' {
            found.push(at..at + length);
        }
        at += length;
    }
    found
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn length_while(bytes: &[u8], holds: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| holds(byte)).count()
}

/// Up to the line's end, past those that a backslash continues.
fn line_length(bytes: &[u8]) -> usize {
    length_until(bytes, 0, b'\n')
}

/// A literal that is not closed ends with its line.
fn quoted_length(bytes: &[u8]) -> usize {
    length_until(bytes, 1, bytes[0]) + 1
}

fn length_until(bytes: &[u8], mut at: usize, end: u8) -> usize {
    loop {
        at += match bytes[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\n' | b'\r', ..] => 2,
            [b'\\', _, ..] if end != b'\n' => 2,
            [] | [b'\n' | b'\r', ..] => return at,
            [byte, ..] if byte == end => return at,
            _ => 1,
        };
    }
}

/// A word, with the raw string that it opens.
fn word_length(text: &str) -> usize {
    const LONGEST_DELIMITER: usize = 16;
    let length = length_while(text.as_bytes(), is_word);
    let (word, rest) = text.split_at(length);
    if matches!(word, "R" | "LR" | "uR" | "UR" | "u8R")
        && let Some(body) = rest.strip_prefix('"')
        && let Some(open) = body
            .bytes()
            .take(LONGEST_DELIMITER + 1)
            .position(|byte| byte == b'(')
    {
        let close = format!("){}\"", &body[..open]);
        return body
            .find(&close)
            .map_or(text.len(), |end| length + 1 + end + close.len());
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_hold_no_comments() {
        let text = "a = \"// no \\\" é\"; n = 1'000; /* é */ c = '\"'; // two \\\r\n lines\r\n\
                    R\"x(/* \")x\" a / b // last";
        let found: Vec<_> = comments(text)
            .into_iter()
            .map(|range| &text[range])
            .collect();
        assert_eq!(found, ["/* é */", "// two \\\r\n lines", "// last"]);
    }

    #[test]
    fn any_prefix_is_scanned() {
        let text = "\"é\\é\" 'é' R\"é(é)é\" /* é */ // é\\";
        for (end, _) in text.char_indices() {
            assert!(
                comments(&text[..end])
                    .iter()
                    .all(|range| text[..end].get(range.clone()).is_some())
            );
        }
    }
}
