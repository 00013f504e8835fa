//! Where the tokens of unexpanded text start and end.

pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| is_word_part(c) && !c.is_ascii_digit()) && !word.ends_with('"')
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The length of what `text` starts with, which is never 0, and whether that is a token.
pub(super) fn scan(text: &str) -> (usize, bool) {
    let first = text.chars().next().unwrap_or(' ');
    let through = |from: usize, end: &str| {
        (text[from..].find(end)).map_or(text.len(), |at| from + at + end.len())
    };
    match first {
        ' ' | '\n' => (text.len() - text.trim_ascii_start().len(), false),
        '(' | ')' | ',' | ';' | '.' | '{' | '}' | '[' | ']' => (1, true),
        _ if first.is_whitespace() || first == '\\' => (first.len_utf8(), false),
        '/' if text.starts_with("/*") => (through(2, "*/"), false),
        '/' if text.starts_with("//") => (logical_line(text), false),
        '#' => (logical_line(text), false),
        '"' | '\'' => (quoted(text, first), true),
        _ if is_word_part(first) => {
            let in_number = |c| first.is_ascii_digit() && matches!(c, '\'' | '.');
            let length = (text.find(|c| !is_word_part(c) && !in_number(c))).unwrap_or(text.len());
            let is_raw = matches!(&text[..length], "R" | "LR" | "uR" | "UR" | "u8R");
            let raw = text[length..].strip_prefix('"').filter(|_| is_raw);
            match raw.and_then(|rest| rest.split_once('(')) {
                Some((delimiter, _)) => (through(length, &format!("){delimiter}\"")), true),
                None => (length, true),
            }
        }
        _ => {
            let mut pairs = ["::", "->", "++", "--", "&&", "==", "!=", "<=", "+="].iter();
            let pair = pairs.find(|&pair| text.starts_with(pair));
            (pair.map_or(first.len_utf8(), |pair| pair.len()), true)
        }
    }
}

fn logical_line(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    let end = ends.find(|&at| !text[..at].trim_end_matches('\r').ends_with('\\'));
    end.unwrap_or(text.len())
}

/// A literal that isn't closed ends with its line, as an apostrophe under `#if 0` does.
fn quoted(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '\n' => return at,
            _ if character == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}
