//! Text with its lines, and the protocol's positions in it.

use std::ops;

use lsp_types::{Position, Range};

const BLOCK_BYTES: usize = 512;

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

/// A text with its line index. An offset or position outside the text, or inside a character, moves
/// back to a valid one.
#[derive(Clone, Debug)]
pub struct Text {
    string: String,
    /// For each block, how many lines end before it. An entry for each line could take eight
    /// times the text's size. While edits are applied, the blocks after the first edit are missing.
    lines_before: Vec<usize>,
    encoding: Encoding,
}

impl Text {
    pub fn new(string: String, encoding: Encoding) -> Self {
        let mut text = Text {
            string,
            lines_before: vec![0],
            encoding,
        };
        text.count_lines();
        text
    }

    fn count_lines(&mut self) {
        for block in self.lines_before.len() - 1..self.string.len() / BLOCK_BYTES {
            let start = block * BLOCK_BYTES;
            let lines = self.breaks_in(start..start + BLOCK_BYTES);
            self.lines_before.push(self.lines_before[block] + lines);
        }
    }

    /// The number of `line_ends`, which is quicker to count than to list.
    fn breaks_in(&self, range: ops::Range<usize>) -> usize {
        let bytes = &self.string.as_bytes()[range.clone()];
        match memchr::memchr(b'\r', bytes) {
            Some(_) => self.line_ends(range).count(),
            None => memchr::memchr_iter(b'\n', bytes).count(),
        }
    }

    /// The offset after each line break whose last byte is in the range.
    fn line_ends(&self, range: ops::Range<usize>) -> impl Iterator<Item = usize> {
        let (bytes, start) = (self.string.as_bytes(), range.start);
        let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[range]);
        let ends = breaks.map(move |at| start + at + 1);
        ends.filter(|&end| bytes[end - 1] == b'\n' || bytes.get(end) != Some(&b'\n'))
    }

    pub fn emptied(&self) -> Text {
        Text::new(String::new(), self.encoding)
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// The text with blanks for a byte order mark. The analyzer would drop the mark, and every
    /// offset would be off.
    pub fn for_analysis(&self) -> String {
        match self.string.strip_prefix('\u{feff}') {
            Some(rest) => format!("   {rest}"),
            None => self.string.clone(),
        }
    }

    /// The text with each range replaced in order. A range of `None` is the whole text.
    pub fn edited(&self, edits: impl IntoIterator<Item = (Option<Range>, String)>) -> Text {
        let mut text = self.clone();
        for (range, new) in edits {
            let old = range.map_or(0..text.string.len(), |range| text.offsets(range));
            // The edit may split a CRLF or form one, which changes the meaning of the byte before
            // it.
            (text.lines_before).truncate(old.start.saturating_sub(1) / BLOCK_BYTES + 1);
            text.string
                .reserve_exact(new.len().saturating_sub(old.len()));
            text.string.replace_range(old, &new);
        }
        text.string.shrink_to_fit();
        text.count_lines();
        text
    }

    /// The offsets of a line, without its end.
    pub fn line(&self, line: u32) -> ops::Range<usize> {
        let start = self.line_start(line as usize);
        let whole = &self.string[start..self.line_start((line as usize).saturating_add(1))];
        start..start + whole.trim_end_matches(['\n', '\r']).len()
    }

    pub fn line_start(&self, line: usize) -> usize {
        let Some(previous) = line.checked_sub(1) else {
            return 0;
        };
        let block = self.lines_before.partition_point(|&lines| lines < line) - 1;
        let mut ends = self.line_ends(block * BLOCK_BYTES..self.string.len());
        (ends.nth(previous - self.lines_before[block])).unwrap_or(self.string.len())
    }

    pub fn line_breaks(&self) -> usize {
        self.breaks_before(self.string.len())
    }

    fn breaks_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        self.lines_before[block] + self.breaks_in(block * BLOCK_BYTES..offset)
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
        let line = self.breaks_before(offset);
        let before = self.string[self.line_start(line)..offset].chars();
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
        assert_eq!(text.edited([(Some(backwards), "-".into())]).as_str(), "a-b");
    }

    #[test]
    fn lines_are_found_across_blocks_and_edits() {
        // With three bytes a line, some CRLF lies across two blocks.
        let mut lines = vec!["x\r\n".to_string(); BLOCK_BYTES * 2];
        let text = Text::new(lines.concat(), Encoding::Utf8);
        let edits = [700, 3, 171, 170, 1000].map(|line| {
            let new = "y".repeat(line);
            lines[line].insert_str(0, &new);
            let start = Position::new(line as u32, 0);
            (Some(Range::new(start, start)), new)
        });
        let (text, mut offset) = (text.edited(edits), 0);
        assert_eq!(text.as_str(), lines.concat());
        for (number, line) in (0..).zip(&lines) {
            let end = Position::new(number, line.len() as u32 - 2);
            assert_eq!(text.line(number), offset..offset + line.len() - 2);
            assert_eq!(text.position(offset + line.len() - 2), end);
            offset += line.len();
        }
    }
}
