//! Executes the lines that start with `#`.

use std::sync::Arc;

use super::condition;
use super::lexed::{LexedFile, RawToken};
use super::macros::{Definition, Macro};
use super::substitute::spell;
use super::unit::{Item, Unit};
use super::{ProblemKind, Symbol, TokenKind};
use crate::command::UNKNOWN_VALUE;
use crate::source::{FileId, Span};

/// An `#error` can be as long as its file.
const LONGEST_QUOTE: usize = 200;

impl Unit<'_> {
    /// Executes the next directive of the innermost file.
    pub(super) fn run_directive(&mut self) {
        let Some(frame) = self.frames.last_mut() else {
            return;
        };
        let (file, lexed, index) = (frame.file, Arc::clone(&frame.lexed), frame.next_directive);
        frame.continue_after(index);
        let directive = &lexed.directives[index];
        let (name, operands) = lexed.line(directive);
        let span = lexed.span(directive, file);
        match name {
            _ if lexed.tokens[directive.tokens.start].text != "#" => {
                self.report_damage(span, "a merge conflict is not resolved");
            }
            "if" | "ifdef" | "ifndef" => self.enter_true_branch(&lexed, index, file),
            "elif" | "elifdef" | "elifndef" | "else" => self.leave_conditional(&lexed, index),
            "define" => {
                let parse = || Macro::parse(operands).map(Arc::new);
                match directive.definition.get_or_init(parse) {
                    Ok(parsed) => {
                        let (shared, file) = (Arc::clone(parsed), Some(file));
                        self.macros
                            .insert(parsed.name, Some(Definition { shared, file }));
                    }
                    Err(why) => self.report(span, ProblemKind::Malformed, *why),
                }
            }
            "undef" => {
                if let Some(name) = operands.first() {
                    self.macros.insert(name.text, None);
                    self.undecided.remove(&name.text);
                }
            }
            "include" | "import" | "include_next" => {
                self.include(&Item::all(operands, file), span, name == "include_next");
            }
            "pragma" => self.run_pragma(&Item::all(operands, file)),
            "error" => {
                let items = Item::all(operands, file);
                self.spend_on_text(&items, span);
                let message = format!("#error {}", shortened(&spell(&items)));
                self.report(span, ProblemKind::ErrorDirective, message);
                self.mark_missing_text(span);
            }
            "embed" => {
                self.report(
                    span,
                    ProblemKind::Malformed,
                    "the file of `#embed` is not read",
                );
                self.mark_missing_text(span);
            }
            "" | "endif" | "line" | "warning" | "ident" | "sccs" => {}
            _ if name.starts_with(|c: char| c.is_ascii_digit()) => {}
            _ => {
                let message = format!("unknown directive '#{}'", shortened(name).escape_debug());
                self.report(span, ProblemKind::Malformed, message);
            }
        }
    }

    fn continue_after(&mut self, directive: usize) {
        if let Some(frame) = self.frames.last_mut() {
            frame.continue_after(directive);
        }
    }

    fn enter_true_branch(&mut self, lexed: &LexedFile, mut index: usize, file: FileId) {
        while let Some(branch) = lexed.directives.get(index) {
            match self.decide(lexed, index, file) {
                Some(false) => {}
                None if !self.opens_guard(lexed, index) => {
                    index = self.pass_over_branches(lexed, index, file);
                    break;
                }
                _ => break,
            }
            self.note_skipped(lexed, index);
            index = branch.branch_end;
        }
        self.continue_after(index);
    }

    /// Whether the directive's condition holds. `None` where that is not known.
    pub(super) fn test_branch(
        &mut self,
        lexed: &LexedFile,
        index: usize,
        file: FileId,
    ) -> Option<bool> {
        let branch = &lexed.directives[index];
        let (name, operands) = lexed.line(branch);
        let span = lexed.span(branch, file);
        match name {
            "if" | "elif" => self.holds(&Item::all(operands, file), span),
            "ifdef" | "elifdef" => self.names_macro(operands, span),
            "ifndef" | "elifndef" => self.names_macro(operands, span).map(|is| !is),
            _ => Some(true),
        }
    }

    fn leave_conditional(&mut self, lexed: &LexedFile, mut index: usize) {
        while let Some(branch) = lexed.directives.get(index)
            && lexed.line(branch).0 != "endif"
            && branch.branch_end != index
        {
            self.note_skipped(lexed, index);
            index = branch.branch_end;
        }
        self.continue_after(index);
    }

    fn names_macro(&mut self, operands: &[RawToken], span: Span) -> Option<bool> {
        let Some(name) = operands.first() else {
            self.report(span, ProblemKind::Malformed, "the macro's name is missing");
            return Some(false);
        };
        self.is_defined(name.text)
    }

    /// Whether the macro is defined, or `None` if that is unknown.
    pub(super) fn is_defined(&mut self, name: Symbol) -> Option<bool> {
        let is_defined = self.definition(name).is_some();
        (is_defined || !self.is_undecided(name)).then_some(is_defined)
    }

    /// Whether the condition is true, or `None` if unknown. A malformed condition is reported, and
    /// is unknown.
    fn holds(&mut self, operands: &[Item], span: Span) -> Option<bool> {
        let items = self.read_alone(operands, Self::next_in_condition);
        if self.spend_on_text(&items, span).is_none() {
            return Some(false);
        }
        let tokens: Vec<_> = items.into_iter().map(Item::into_token).collect();
        let unsigned_char = self.options.command.data_model.unsigned_char;
        condition::evaluate(&tokens, unsigned_char).unwrap_or_else(|why| {
            let message = format!("the condition is not understood: {}", shortened(&why));
            self.report(span, ProblemKind::Malformed, message);
            None
        })
    }

    fn next_in_condition(&mut self) -> Option<Item> {
        let item = self.next_expanded()?;
        let unknown = Item {
            text: UNKNOWN_VALUE.into(),
            ..item
        };
        if item.text != "defined" {
            let is_name = item.into_token().kind == TokenKind::Identifier
                && !matches!(item.text.as_str(), "true" | "false");
            let is_unknown = is_name && self.is_defined(item.text).is_none();
            return Some(if is_unknown { unknown } else { item });
        }
        let has_brackets = self.next_is("(") && self.next_raw().is_some();
        let name = self.next_raw()?;
        if has_brackets && self.next_is(")") {
            self.next_raw();
        }
        Some(
            self.is_defined(name.text)
                .map_or(unknown, |is_defined| Item {
                    kind: TokenKind::Number,
                    text: if is_defined { "1" } else { "0" }.into(),
                    ..item
                }),
        )
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_QUOTE)]
}
