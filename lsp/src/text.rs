//! Text with its lines, and the protocol's positions in it.

use std::ops;

use lsp_types::{Position, Range};

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    fn width(self, character: char) -> usize {
        match self {
            Encoding::Utf8 => character.len_utf8(),
            Encoding::Utf16 => character.len_utf16(),
        }
    }
}

/// An offset or position outside the text, or inside a character, moves back to a valid one.
#[derive(Clone, Debug)]
pub struct Text {
    string: String,
    line_starts: Vec<usize>,
    encoding: Encoding,
}

impl Text {
    pub fn new(string: String, encoding: Encoding) -> Self {
        let ends = string.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = ends.filter(|&at| !string[at..].starts_with("\r\n"));
        Text {
            line_starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect(),
            string,
            encoding,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// With blanks for a byte order mark. The analyzer would drop it, and every offset would be off.
    pub fn for_analysis(&self) -> String {
        match self.string.strip_prefix('\u{feff}') {
            Some(rest) => format!("   {rest}"),
            None => self.string.clone(),
        }
    }

    /// With `range` replaced, or everything.
    pub fn edited(&self, range: Option<Range>, new: &str) -> Text {
        let old = range.map_or(0..self.string.len(), |range| self.offsets(range));
        let parts = [&self.string[..old.start], new, &self.string[old.end..]];
        Text::new(parts.concat(), self.encoding)
    }

    /// The offsets of a line, without its end.
    pub fn line(&self, line: u32) -> ops::Range<usize> {
        let start = self.line_start(line as usize);
        let whole = &self.string[start..self.line_start((line as usize).saturating_add(1))];
        start..start + whole.trim_end_matches(['\n', '\r']).len()
    }

    pub fn line_start(&self, line: usize) -> usize {
        *self.line_starts.get(line).unwrap_or(&self.string.len())
    }

    /// How the first line ends.
    pub fn line_end(&self) -> &str {
        match &self.string[self.line(0).end..self.line_start(1)] {
            "" => "\n",
            end => end,
        }
    }

    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line);
        let mut units = 0;
        let mut characters = self.string[line.clone()].char_indices();
        let found = characters.find(|&(_, character)| {
            units += self.encoding.width(character);
            units > position.character as usize
        });
        found.map_or(line.end, |(at, _)| line.start + at)
    }

    pub fn offsets(&self, range: Range) -> ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.string.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = self.string[self.line_starts[line]..offset].chars();
        let units: usize = before.map(|it| self.encoding.width(it)).sum();
        Position::new(line as u32, units as u32)
    }

    pub fn range(&self, offsets: ops::Range<usize>) -> Range {
        Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    /// The identifier that touches an offset; empty where there is none.
    pub fn word(&self, offset: usize) -> ops::Range<usize> {
        let (before, after) = self
            .string
            .split_at(self.string.floor_char_boundary(offset));
        let start = before.trim_end_matches(is_word).len();
        start..self.string.len() - after.trim_start_matches(is_word).len()
    }
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_follow_the_encoding_and_every_line_end_counts() {
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            let text = Text::new("a\r\nb\rc\né😀x".into(), encoding);
            let x = text.as_str().len() - 1;
            assert_eq!(text.position(x), Position::new(3, column));
            assert_eq!(text.offset(Position::new(3, column)), x);
            assert_eq!(text.line_end(), "\r\n");
        }
    }

    #[test]
    fn a_place_that_does_not_exist_moves_back() {
        let text = Text::new("a😀\r\nb".into(), Encoding::Utf16);
        assert_eq!(text.offset(Position::new(0, 2)), 1);
        assert_eq!(text.offset(Position::new(0, 99)), 5);
        assert_eq!(text.offset(Position::new(u32::MAX, u32::MAX)), 8);
        assert_eq!(text.position(3), Position::new(0, 1));
        assert_eq!(text.position(99), Position::new(1, 1));
        let backwards = Range::new(Position::new(1, 0), Position::new(0, 1));
        assert_eq!(text.edited(Some(backwards), "-").as_str(), "a-b");
    }
}
