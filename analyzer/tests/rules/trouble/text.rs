//! A program cut into pieces that can be rewritten. It shares no code with the lexer under test.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A number, a string or a character.
    Literal,
    /// One character of an operator or a bracket.
    Mark,
    /// White space or a comment.
    Gap,
}

#[derive(Clone)]
pub struct Piece {
    pub kind: Kind,
    pub text: String,
    pub in_directive: bool,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn run_of(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn quoted(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let end = text[1..].find(|c| {
        let ends = !escaped && (c == quote || c == '\n');
        escaped = !escaped && c == '\\';
        ends
    });
    end.map_or(text.len(), |end| end + 2)
}

fn first_piece(text: &str, first: char) -> (Kind, usize) {
    match first {
        '/' if text.starts_with("//") => (Kind::Gap, run_of(text, |c| c != '\n')),
        '/' if text.starts_with("/*") => (Kind::Gap, text.find("*/").unwrap() + 2),
        '\\' if text.starts_with("\\\n") => (Kind::Gap, 2),
        '"' | '\'' => (Kind::Literal, quoted(text, first)),
        '0'..='9' => (
            Kind::Literal,
            run_of(text, |c| is_word(c) || ".'".contains(c)),
        ),
        _ if is_word(first) => (Kind::Word, run_of(text, is_word)),
        _ if first.is_whitespace() => (Kind::Gap, first.len_utf8()),
        _ => (Kind::Mark, first.len_utf8()),
    }
}

pub fn pieces(mut rest: &str) -> Vec<Piece> {
    let (mut pieces, mut in_directive) = (Vec::new(), false);
    while let Some(first) = rest.chars().next() {
        let (kind, length) = first_piece(rest, first);
        in_directive |= first == '#';
        pieces.push(Piece {
            kind,
            text: rest[..length].into(),
            in_directive,
        });
        in_directive &= first != '\n';
        rest = &rest[length..];
    }
    pieces
}

pub fn joined(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

/// Where the code outside directives reads `wanted`, as ranges of pieces.
pub fn occurrences(pieces: &[Piece], wanted: &str) -> Vec<std::ops::Range<usize>> {
    let length = self::pieces(wanted).len();
    let windows = pieces.windows(length).enumerate();
    windows
        .filter(|(_, window)| !window[0].in_directive && wanted.starts_with(&window[0].text))
        .filter(|(_, window)| joined(window) == wanted)
        .map(|(start, _)| start..start + length)
        .collect()
}

pub fn replace(pieces: &mut [Piece], text: &str) {
    pieces.iter_mut().for_each(|piece| piece.text.clear());
    pieces[0].text = text.into();
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(pieces: &[Piece], open: usize) -> usize {
    let mut depth = 0;
    let closes = |piece: &Piece| {
        match piece.text.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    open + pieces[open..].iter().position(closes).unwrap()
}
