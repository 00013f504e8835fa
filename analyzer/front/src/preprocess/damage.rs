//! Damage after which a file's text can't be read as the intended program.

use super::lexed::LexedFile;
use super::unit::Unit;
use super::{Problem, ProblemKind};
use crate::source::{FileId, Span};

/// Whether the start of a file is text. Compilers ignore a few stray control characters, and
/// padding at the end. Compressed data has about three times as many as this allows.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    const SAMPLE_BYTES: usize = 8 << 10;
    const BYTES_PER_CONTROL: usize = 32;
    let padding = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
    let sample = &bytes[..SAMPLE_BYTES.min(bytes.len() - padding)];
    // Sums of bytes, which the compiler turns into vector instructions.
    let is_control = |&byte: &u8| u8::from((byte < 0x20) & !matches!(byte, 9..=13 | 0x1a | 0x1b));
    let in_chunk = |chunk: &[u8]| usize::from(chunk.iter().map(is_control).sum::<u8>());
    let controls: usize = sample.chunks(128).map(in_chunk).sum();
    (bytes.is_empty() || !sample.is_empty()) && controls <= 1 + sample.len() / BYTES_PER_CONTROL
}

/// Whether a line starts with the first or the middle marker of a merge conflict. The last one
/// could also close seven template argument lists.
pub(super) fn is_conflict_marker(text: &str, at: usize) -> bool {
    let (before, line) = text.split_at(at);
    (line.starts_with("<<<<<<<") || line.starts_with("======="))
        && (before.is_empty() || before.ends_with('\n'))
}

/// An error that a compiler rejects in any branch of an `#if`.
#[derive(Clone, Copy)]
pub(super) enum Damage {
    NoText,
    /// An unclosed comment, with the offset of its `/*`.
    OpenComment(u32),
    OpenRawString(u32),
}

impl Unit<'_> {
    /// Reports what is wrong with a file as a whole, when it is first entered.
    pub(super) fn report_file_faults(&mut self, lexed: &LexedFile, file: FileId) {
        if let Some(damage) = lexed.damage {
            let (start, end, message) = match damage {
                Damage::NoText => (
                    0,
                    0,
                    "it is not text in UTF-8, or in UTF-16 with a byte order mark",
                ),
                Damage::OpenComment(at) => (at, at + 2, "`/*` without `*/`"),
                Damage::OpenRawString(at) => (at, at + 1, "a raw string without its end"),
            };
            let span = Span {
                file,
                start,
                end,
                expansion: None,
            };
            // The `#endif`s that the damage hides are not reported separately.
            return self.report_damage(span, message);
        }
        for &index in &lexed.unbalanced {
            let directive = &lexed.directives[index];
            let (name, span) = (lexed.line(directive).0, lexed.span(directive, file));
            match directive.branch_end == index {
                true => self.report(span, ProblemKind::Malformed, format!("#{name} without #if")),
                false => self.report_damage(span, &format!("#{name} without #endif")),
            }
        }
    }

    /// Only the first damage in each file is recorded, however many other problems the unit has.
    pub(super) fn report_damage(&mut self, span: Span, message: &str) {
        let is_known = |it: &Problem| it.kind == ProblemKind::Damage && it.span.file == span.file;
        if !self.output.problems.iter().rev().any(is_known) {
            self.output.problems.push(Problem {
                span,
                kind: ProblemKind::Damage,
                message: message.into(),
            });
        }
    }
}
