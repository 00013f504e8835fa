//! How one version of a text differs from an earlier one: the part between their common prefix and
//! suffix.

use std::ops::Range;

use syclcheck_analyzer::preprocess::{RawLexer, RawToken};

pub struct Change<'t> {
    before: &'t str,
    now: &'t str,
    start: usize,
    /// The length of the common suffix.
    rest: usize,
}

impl<'t> Change<'t> {
    pub fn between(before: &'t str, now: &'t str) -> Self {
        let is_same = |(old, new): &(u8, u8)| old == new;
        let start = before.bytes().zip(now.bytes()).take_while(is_same).count();
        let start = now.floor_char_boundary(start);
        let from_end = before[start..]
            .bytes()
            .rev()
            .zip(now[start..].bytes().rev());
        let rest = from_end.take_while(is_same).count();
        let rest = now.len() - now.ceil_char_boundary(now.len() - rest);
        Change {
            before,
            now,
            start,
            rest,
        }
    }

    /// Maps an offset to the new text. None inside the replaced part.
    pub fn new_offset(&self, old: usize) -> Option<usize> {
        match self.before.len().checked_sub(old)? {
            _ if old <= self.start => Some(old),
            from_end if from_end <= self.rest => Some(self.now.len() - from_end),
            _ => None,
        }
    }

    /// What was replaced, and what stands there now.
    pub fn replacement(&self) -> (Range<usize>, &'t str) {
        let new = &self.now[self.start..self.now.len() - self.rest];
        (self.start..self.before.len() - self.rest, new)
    }

    /// The new text, up to the last statement that ends in it or on its last line.
    pub fn finished_part(&self) -> Range<usize> {
        let lexer = RawLexer::new(self.up_to_common_lines(self.now));
        let last_end = lexer.tokens().filter(|it| it.text == ";").last();
        let finished = last_end.map_or(0, |it| it.range.start);
        self.start..finished.min(self.now.len() - self.rest)
    }

    /// Whether the last edited line now continues into the next, and did not before. Such a
    /// fragment may well parse, as `sycl::` does above a call.
    pub fn ends_open(&self) -> bool {
        let is_closed = |text| {
            let lexer = RawLexer::new(self.up_to_common_lines(text));
            let counts =
                |it: &RawToken| it.is_unclosed_comment() || !it.is_comment() && !it.in_directive;
            let last = lexer.tokens().filter(counts).last();
            last.is_none_or(|it| matches!(it.text, ";" | "{" | "}" | "," | "(" | ":"))
        };
        !is_closed(self.now) && is_closed(self.before)
    }

    /// Either version, without the lines that both end with.
    fn up_to_common_lines(&self, text: &'t str) -> &'t str {
        let lines = |text: &'t str| text.as_bytes().split_inclusive(is_break).rev();
        let common = lines(self.before)
            .zip(lines(self.now))
            .take_while(|(a, b)| a == b);
        &text[..text.len() - common.map(|(line, _)| line.len()).sum::<usize>()]
    }
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fragment_ends_open_and_a_finished_edit_does_not() {
        let before = "f();\n#if A\n\ng(a, // why\n  b +\n  c);";
        let ends_open = |old, new| Change::between(before, &before.replace(old, new)).ends_open();
        assert!(ends_open("\n\n", "\nsycl::\n"));
        assert!(ends_open("f();", "f()"));
        assert!(ends_open("a, ", "a "));
        assert!(!ends_open("\n\n", "\nh(); // more\n"));
        assert!(!ends_open("\n\n", "\n#include <x>\n"));
        assert!(!ends_open("b +", "b -"));
        assert!(!ends_open("why", "because"));
        assert!(!ends_open("f();", "f(\"http://x\");"));
        assert!(!ends_open("#if A", "#define A \\\n  1 +"));
        assert!(ends_open("f();", "f() /* later */"));
        assert!(ends_open("f();", "f(); /* to do;"));
    }

    #[test]
    fn offsets_move_with_the_text_after_the_change() {
        let change = Change::between("ab-cd-ef", "ab-x-ef");
        assert_eq!(
            [1, 4, 6, 9].map(|at| change.new_offset(at)),
            [Some(1), None, Some(5), None]
        );
    }
}
