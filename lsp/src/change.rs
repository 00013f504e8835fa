//! How one version of a text differs from an earlier one: all between their common start and end.

use std::ops::Range;

pub struct Change<'t> {
    before: &'t [u8],
    now: &'t [u8],
    start: usize,
    /// The length of the common end.
    rest: usize,
}

impl<'t> Change<'t> {
    pub fn between(before: &'t str, now: &'t str) -> Self {
        let (before, now) = (before.as_bytes(), now.as_bytes());
        let is_same = |(old, new): &(&u8, &u8)| old == new;
        let start = before.iter().zip(now).take_while(is_same).count();
        let from_end = before[start..].iter().rev().zip(now[start..].iter().rev());
        let rest = from_end.take_while(is_same).count();
        Change {
            before,
            now,
            start,
            rest,
        }
    }

    /// None inside what was replaced.
    pub fn new_offset(&self, old: usize) -> Option<usize> {
        match self.before.len().checked_sub(old)? {
            _ if old <= self.start => Some(old),
            from_end if from_end <= self.rest => Some(self.now.len() - from_end),
            _ => None,
        }
    }

    /// The new text, up to the last statement that ends in it or on its last line.
    pub fn finished_part(&self) -> Range<usize> {
        let code = last_code(self.up_to_common_lines(self.now));
        let finished = code.iter().rposition(|&byte| byte == b';').unwrap_or(0);
        self.start..finished.min(self.now.len() - self.rest)
    }

    /// Whether its last line now runs on into the next, and did not before. Such a fragment may
    /// well parse, as `sycl::` does above a call.
    pub fn ends_open(&self) -> bool {
        let is_closed = |text| match last_code(self.up_to_common_lines(text)) {
            [.., b':', b':'] => false,
            [] | [.., b';' | b'{' | b'}' | b',' | b'(' | b':'] | [.., b'*', b'/'] => true,
            _ => false,
        };
        is_closed(self.before) && !is_closed(self.now)
    }

    /// Either version, without the lines that both end with.
    fn up_to_common_lines(&self, text: &'t [u8]) -> &'t [u8] {
        let lines = |text: &'t [u8]| text.split_inclusive(is_break).rev();
        let common = lines(self.before)
            .zip(lines(self.now))
            .take_while(|(a, b)| a == b);
        &text[..text.len() - common.map(|(line, _)| line.len()).sum::<usize>()]
    }
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The text without the blank lines, directives and `//` comments at its end.
fn last_code(text: &[u8]) -> &[u8] {
    let mut start = text.len();
    for line in text.split_inclusive(is_break).rev() {
        start -= line.len();
        let comment = line.windows(2).position(|pair| pair == b"//");
        let code = line[..comment.unwrap_or(line.len())].trim_ascii_end();
        if !matches!(code.trim_ascii_start(), [] | [b'#', ..]) {
            return &text[..start + code.len()];
        }
    }
    &[]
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
