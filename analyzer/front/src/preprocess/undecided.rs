//! Conditionals on macros that are unknown, because of a flag such as `-march=native` or a `Doubt`.
//!
//! No branch of such a conditional is read. Its code becomes a hole, and the macros that it defines
//! become unknown too.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::holes::HOLE;
use super::lexed::{LexedFile, RawToken};
use super::macros::Macro;
use super::replacement::Replacement;
use super::unit::{Item, Unit};
use super::{ProblemKind, Symbol, TokenKind};
use crate::command::UNKNOWN_VALUE;
use crate::source::{FileId, Span};

impl Unit<'_> {
    /// Whether a name with no known definition may still be defined.
    pub(super) fn is_undecided(&mut self, name: Symbol) -> bool {
        let depends_on_pass = &mut self.output.depends_on_pass;
        self.undecided.contains_key(&name)
            || !self.macros.contains_key(&name)
                && self.predefined.is_unknown(&name, depends_on_pass)
            || self.refuses_guess(name)
    }

    /// A macro that may expand to `q.wait()` becomes a hole. One that expands to a number or a type
    /// is only an unknown name.
    pub(super) fn mark_if_undecided(&mut self, mut item: Item) -> Item {
        match (self.undecided.get(&item.text), self.options.doubt) {
            (Some(Replacement::Code), _) | (Some(Replacement::MayDropArguments), Some(_)) => {
                self.emit_text(&format!("@{HOLE}"), item.span);
            }
            // The macro's own name would be mistaken for a macro of the missing header, which may
            // do anything.
            (Some(Replacement::Value), Some(_)) => item.text = UNKNOWN_VALUE.into(),
            _ => {}
        }
        item
    }

    /// Whether the directive opens an include guard, whose name no flag would define.
    pub(super) fn opens_guard(&self, lexed: &LexedFile, index: usize) -> bool {
        let directive = &lexed.directives[index];
        let (keyword, operands) = lexed.line(directive);
        let words = operands.iter().map(|token| token.text.as_str());
        let words: Vec<_> = words.filter(|it| !matches!(*it, "(" | ")")).collect();
        let (("ifndef", &[name]) | ("if", &["!", "defined", name])) = (keyword, &words[..]) else {
            return false;
        };
        let Some(next) = lexed.directives.get(index + 1) else {
            return false;
        };
        let ("define", [defined, value @ ..]) = lexed.line(next) else {
            return false;
        };
        // `#ifndef N`, `#define N 64`, `#endif` gives a default, which is there to be overridden.
        let encloses_file = (lexed.directives[..index].iter().rev())
            .all(|it| lexed.line(it).0 == "pragma")
            && directive.branch_end + 1 == lexed.directives.len()
            && lexed.directives[directive.branch_end].tokens.start > next.tokens.end;
        defined.text == name
            && (value.is_empty() || encloses_file)
            && !self.undecided.contains_key(&defined.text)
    }

    /// Skips the branch that `first` opens and those after it. Returns their `#endif`.
    pub(super) fn pass_over_branches(
        &mut self,
        lexed: &LexedFile,
        first: usize,
        file: FileId,
    ) -> usize {
        let mut end = first;
        while let Some(branch) = lexed.directives.get(end)
            && lexed.line(branch).0 != "endif"
        {
            self.note_skipped(lexed, end);
            end = branch.branch_end;
        }
        let opening = &lexed.directives[first];
        let span = lexed.span(opening, file);
        let all = first..end.min(lexed.directives.len());
        let length = all.clone().map(|index| tokens_after(lexed, index).end);
        let length = length.max().unwrap_or_default() - opening.tokens.start;
        if self.spend(length, span).is_none() {
            return end;
        }
        let mut names = self.names_used(lexed, all.clone());
        let (mut has_code, mut has_macros) = (false, false);
        for directive in &lexed.directives[all.clone()] {
            match lexed.line(directive) {
                (keyword @ ("define" | "undef"), operands @ [name, ..]) => {
                    let before = self.macros.insert(name.text, None).flatten();
                    let here = Macro::parse(operands).ok().filter(|_| keyword == "define");
                    let bodies = before.as_deref().into_iter().chain(&here);
                    let replacements = bodies.map(|it| self.replacement(it));
                    let widest = replacements
                        .chain(self.undecided.get(&name.text).copied())
                        .max();
                    self.undecided
                        .insert(name.text, widest.unwrap_or(Replacement::Value));
                    has_macros = true;
                }
                ("include" | "include_next" | "import", operands) => {
                    let span = lexed.span(directive, file);
                    if !self.include_if_closed(&Item::all(operands, file), span) {
                        self.output.undecided_includes.push(span);
                        (has_code, self.guesses.misses_text) = (true, true);
                    }
                }
                ("pragma", [name, ..]) if name.text == "pack" => self.lose_packing(span),
                _ => {}
            }
        }
        let last = code(lexed, all.clone()).last();
        self.output.reaches_sycl |= code(lexed, all.clone()).any(|token| token.text == "sycl");
        if has_code || last.is_some() {
            let ends_statement = last.is_none_or(|it| matches!(it.text.as_str(), ";" | "}"));
            let first_branch = code(lexed, first..opening.branch_end.min(all.end));
            let is_self_contained = ends_statement && !has_code && !has_macros;
            let names = (is_self_contained && self.options.doubt.is_some())
                .then(|| self.plain_names(code(lexed, all.clone())));
            let hole = match names.flatten() {
                Some(names) => format!("@(@ {names})"),
                None => format!("@{HOLE}"),
            };
            self.leave_hole(&hole, first_branch, ends_statement, span);
        }
        if has_code || last.is_some() || has_macros {
            names.extend(has_code.then(|| Symbol::from(HOLE)));
            self.output.undecided_code.push((span, names));
            let message = "the compile command leaves this condition unknown, so its branches \
                were not read";
            self.report(span, ProblemKind::Undecided, message);
        }
        end
    }

    /// The names in the code, which are all that it can use. `None` where a macro may add others.
    fn plain_names<'t>(&self, code: impl Iterator<Item = &'t RawToken>) -> Option<String> {
        let mut names = Vec::new();
        for token in code.filter(|it| it.kind == TokenKind::Identifier) {
            let name = token.text;
            let is_macro_like = name.len() > 1 && !name.contains(|c: char| c.is_ascii_lowercase());
            if !is_macro_like && !self.macros.contains_key(&name) {
                names.push(name.as_str());
            } else if !self.is_value_macro(name) {
                return None;
            }
        }
        Some(names.join(" "))
    }

    /// The names in the branches and in the macros that they use or define.
    fn names_used(&self, lexed: &LexedFile, directives: Range<usize>) -> Vec<Symbol> {
        let lines = lexed.directives[directives.clone()].iter();
        let defined = lines.filter_map(|directive| match lexed.line(directive) {
            ("define", operands) => Some(operands),
            _ => None,
        });
        let tokens = code(lexed, directives).chain(defined.flatten());
        let mut open: Vec<_> = tokens.map(|token| token.text).collect();
        let mut names = FxHashSet::default();
        while let Some(name) = open.pop() {
            if names.insert(name)
                && let Some(Some(definition)) = self.macros.get(&name)
            {
                open.extend(definition.body.iter().map(|part| part.token.text));
            }
        }
        names.into_iter().collect()
    }

    /// Emits a hole, keeping the brackets that the branch closes or leaves open, so that those
    /// around it match.
    fn leave_hole<'t>(
        &mut self,
        hole: &str,
        branch: impl Iterator<Item = &'t RawToken>,
        ends_statement: bool,
        span: Span,
    ) {
        let (mut closed, mut opened) = (Vec::new(), Vec::new());
        for text in branch.map(|token| token.text.as_str()) {
            match text {
                "(" | "[" | "{" => opened.push(text),
                ")" | "]" | "}" if opened.pop().is_none() => closed.push(text),
                _ => {}
            }
        }
        // Code that opens a block may decide what happens to all that the block holds.
        let is_balanced = closed.is_empty() && opened.is_empty();
        let mut text = if is_balanced {
            hole.to_owned()
        } else {
            format!("@{HOLE}")
        };
        for bracket in closed {
            text += &format!("{}{bracket} @{HOLE}", if bracket == "}" { ";" } else { "" });
        }
        text.extend(opened);
        self.emit_text(&(text + if ends_statement { ";" } else { "" }), span);
    }
}

/// The tokens between a directive and the next.
fn tokens_after(lexed: &LexedFile, directive: usize) -> Range<usize> {
    let next = lexed.directives.get(directive + 1);
    lexed.directives[directive].tokens.end..next.map_or(lexed.tokens.len(), |it| it.tokens.start)
}

fn code(lexed: &LexedFile, directives: Range<usize>) -> impl Iterator<Item = &RawToken> {
    directives.flat_map(|index| &lexed.tokens[tokens_after(lexed, index)])
}
