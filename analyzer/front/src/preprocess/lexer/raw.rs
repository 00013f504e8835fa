//! The tokens and comments of a text as it is written: no directive runs, and no macro expands.

use std::ops::Range;

use super::{JoinedText, Lexer, TokenKind, line_length};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawToken<'a> {
    /// `None` for a comment.
    pub kind: Option<TokenKind>,
    /// The text, with continued lines joined. A digraph is spelled as the punctuator that it stands
    /// for.
    pub text: &'a str,
    /// The byte range in the text as written.
    pub range: Range<usize>,
    /// Only comments precede the token on its line. False for a comment.
    pub starts_line: bool,
    /// The token is part of a directive, such as its `#`. False for a comment.
    pub in_directive: bool,
}

impl RawToken<'_> {
    pub fn is_comment(&self) -> bool {
        self.kind.is_none()
    }

    /// Whether it is a `/*` that the text does not close.
    pub fn is_unclosed_comment(&self) -> bool {
        let body = self.text.strip_prefix("/*");
        body.is_some_and(|body| !body.ends_with("*/"))
    }
}

/// The preprocessor's lexer, for tools that read or edit source text.
pub struct RawLexer<'a>(JoinedText<'a>);

impl<'a> RawLexer<'a> {
    pub fn new(text: &'a str) -> Self {
        RawLexer(JoinedText::new(text))
    }

    /// The tokens and comments, in order.
    pub fn tokens(&self) -> impl Iterator<Item = RawToken<'_>> {
        // The lexer skips comments, so a second one follows it through the gaps between tokens.
        let (mut lexer, mut gap) = (self.0.lexemes(), self.0.lexemes());
        let mut next = lexer.next();
        let mut in_directive = false;
        std::iter::from_fn(move || {
            let gap_end = next.map_or(usize::MAX, |token| token.start as usize);
            if let Some(comment) = gap.comment_before(gap_end, lexer.at) {
                return Some(comment);
            }
            let token = next?;
            gap.at = lexer.at;
            next = lexer.next();
            if token.starts_line {
                in_directive = token.text == "#";
            }
            Some(RawToken {
                kind: Some(token.kind),
                text: token.text,
                range: token.start as usize..token.end as usize,
                starts_line: token.starts_line,
                in_directive,
            })
        })
    }
}

impl<'a> Lexer<'a> {
    /// The next comment that starts before the next token. That token starts at `token_start` in
    /// the text as written, and ends at `token_end` in the joined text.
    fn comment_before(&mut self, token_start: usize, token_end: usize) -> Option<RawToken<'a>> {
        // Between tokens, only a comment starts with a slash.
        let slash = self.at + self.text[self.at..token_end].find('/')?;
        let start = self.original_offset(slash) as usize;
        if start >= token_start {
            return None;
        }
        let rest = &self.text[slash..];
        let length = match rest.strip_prefix("/*") {
            Some(body) => body.find("*/").map_or(rest.len(), |end| end + 4),
            None => line_length(rest.as_bytes()),
        };
        self.at = slash + length;
        Some(RawToken {
            kind: None,
            text: &rest[..length],
            range: start..self.original_offset(self.at - 1) as usize + 1,
            starts_line: false,
            in_directive: false,
        })
    }
}

/// Where the comments are, with their delimiters, in order.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let lexer = RawLexer::new(text);
    let comments = lexer.tokens().filter(RawToken::is_comment);
    comments.map(|comment| comment.range).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_header_names_hold_no_comments() {
        let text = "#include <a//b>\na = \"// no \\\" é\"; n = 1'000; /* é *//**/ c = '\"'; \
                    // two \\\r\n lines\r\nR\"x(/* \")x\" a / b /\\\n* c */ /= // last";
        let found = comments(text).into_iter().map(|range| &text[range]);
        assert_eq!(
            found.collect::<Vec<_>>(),
            [
                "/* é */",
                "/**/",
                "// two \\\r\n lines",
                "/\\\n* c */",
                "// last"
            ]
        );
    }

    #[test]
    fn a_directive_ends_with_its_logical_line() {
        let lexer = RawLexer::new("a # b\n/**/ #if c /*\n*/ \\\n d\ne <% /*/");
        let tokens: Vec<_> = lexer.tokens().collect();
        let texts = |is_meant: fn(&RawToken) -> bool| {
            Vec::from_iter(tokens.iter().filter(|it| is_meant(it)).map(|it| it.text))
        };
        assert_eq!(texts(|it| it.in_directive), ["#", "if", "c", "d"]);
        assert_eq!(texts(|it| it.starts_line), ["a", "#", "e"]);
        assert_eq!(texts(|it| it.is_unclosed_comment()), ["/*/"]);
    }

    #[test]
    fn any_prefix_is_split_in_order_at_characters() {
        let text = "\"é\\é\" 'é' R\"é(é)é\" /* é\\\n */ a/\\\n/ é\\\n\n\u{a0}/ é\\";
        for (end, _) in text.char_indices() {
            let mut done = 0;
            for token in RawLexer::new(&text[..end]).tokens() {
                assert!(
                    done <= token.range.start && text[..end].get(token.range.clone()).is_some()
                );
                done = token.range.end;
            }
        }
    }
}
