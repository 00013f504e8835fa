//! Where a `NOLINT` comment goes.

use std::ops::Range;

use lsp_types::TextEdit;
use syclcheck_analyzer::preprocess::RawLexer;

use crate::text::Text;

const OPENING: &str = "NOLINT(";

/// The edit that silences `rule` on the line where a finding starts.
pub fn edit(text: &Text, start: usize, rule: &str) -> TextEdit {
    let code = text.as_str();
    let insert = |at: usize, new: String| TextEdit::new(text.range(at..at), new);
    let line = text.line(text.position(start).line);
    // In a macro's definition or a raw string, a comment at the end would change the program.
    let trailing = format!(" // {OPENING}{rule})");
    let before = &code[..line.end];
    let with_comment = format!("{before}{trailing}");
    let lexer = RawLexer::new(&with_comment);
    let comments = lexer
        .tokens()
        .filter(|it| it.is_comment() && it.range.end > line.start);
    let comments: Vec<_> = comments.map(|it| it.range).collect();
    let list_in = |comment: &Range<usize>| {
        let start = comment.start.max(line.start);
        let found = before
            .get(start..comment.end.min(line.end))?
            .find(OPENING)?;
        Some(start + found + OPENING.len())
    };
    if let Some(list) = comments.iter().find_map(list_in) {
        return insert(list, format!("{rule}, "));
    }
    let is_comment = comments.last().map(|it| it.end) == Some(with_comment.len());
    match is_comment && !before.trim_end().ends_with('\\') {
        true => insert(line.end, trailing),
        false => insert(start, format!("/* {OPENING}{rule}) */ ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Encoding;

    #[test]
    fn the_comment_goes_where_it_changes_nothing() {
        for (before, after) in [
            ("f();\r\ng();", "f(); // NOLINT(r)\r\ng();"),
            ("f(); // why", "f(); // why // NOLINT(r)"),
            ("f(); // NOLINT(s)", "f(); // NOLINT(r, s)"),
            ("f(\"NOLINT(s)\");", "f(\"NOLINT(s)\"); // NOLINT(r)"),
            ("f(); \\\ng();", "/* NOLINT(r) */ f(); \\\ng();"),
            ("f(R\"(a\nb)\");", "/* NOLINT(r) */ f(R\"(a\nb)\");"),
        ] {
            let text = Text::new(before.into(), Encoding::Utf16);
            let edit = edit(&text, 0, "r");
            assert_eq!(
                text.edited([(Some(edit.range), edit.new_text)]).as_str(),
                after
            );
        }
    }
}
