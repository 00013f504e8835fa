//! One line of source, safe and short enough for a terminal.

use std::ops::Range;

use syclcheck_analyzer::Fix;
use syclcheck_analyzer::source::{Sources, Span};

use crate::output::printable;

/// The most characters shown before, under and after the carets.
pub const WIDEST_PART: usize = 160;

pub struct Excerpt {
    pub line: usize,
    pub text: String,
    /// The bytes of `text` to underline.
    pub marked: Range<usize>,
}

impl Excerpt {
    /// The line where the span starts.
    pub fn new(span: Span, sources: &Sources) -> Self {
        let (line, [before, marked, after]) = split_line(span, sources);
        Excerpt::from_parts(line, before, marked, after)
    }

    /// The line as a fix leaves it, where it adds text to one line and does no more.
    pub fn after_fix(fix: &Fix, sources: &Sources) -> Option<Self> {
        let [edit] = fix.edits.as_slice() else {
            return None;
        };
        let (line, [before, old, after]) = split_line(edit.span, sources);
        let is_one_line = old == sources.slice(edit.span) && !edit.replacement.contains('\n');
        (is_one_line && !edit.replacement.is_empty())
            .then(|| Excerpt::from_parts(line, before, &edit.replacement, after))
    }

    fn from_parts(line: usize, before: &str, marked: &str, after: &str) -> Self {
        let mut text = match before.char_indices().nth_back(WIDEST_PART) {
            Some((cut, _)) => format!("...{}", printable(&before[cut..])),
            None => printable(before).into_owned(),
        };
        let start = text.len();
        let is_whole = push_clipped(&mut text, marked);
        let marked = start..text.len().max(start + 1);
        if is_whole {
            push_clipped(&mut text, after);
        }
        Excerpt { line, text, marked }
    }
}

/// Whether all of `part` had room.
fn push_clipped(text: &mut String, part: &str) -> bool {
    let cut = part.char_indices().nth(WIDEST_PART).map(|(cut, _)| cut);
    *text += &printable(&part[..cut.unwrap_or(part.len())]);
    if cut.is_some() {
        *text += "...";
    }
    cut.is_none()
}

/// The number of the span's first line, and its text before, under and after the span.
pub fn split_line(span: Span, sources: &Sources) -> (usize, [&str; 3]) {
    let file = sources.file(span.file);
    let (text, starts) = (file.text(), file.line_starts());
    let line = starts.partition_point(|&start| start <= span.start);
    let first = starts[line - 1] as usize;
    let next = starts.get(line).map_or(text.len(), |&next| next as usize);
    let whole = text[first..next].trim_end_matches(['\n', '\r']);
    let [start, end] = [span.start, span.end.max(span.start)]
        .map(|offset| whole.floor_char_boundary(offset as usize - first));
    (line, [&whole[..start], &whole[start..end], &whole[end..]])
}
