//! Builds a macro's replacement: arguments, `#`, `##` and `__VA_OPT__`.

use std::ops::Range;

use smallvec::SmallVec;

use super::TokenKind;
use super::lexer::JoinedText;
use super::macros::{Definition, Part, Role};
use super::unit::{Item, Unit};
use crate::source::{Expansion, ExpansionId, Span};

/// New text counts against the macro budget as one token for this many bytes.
const BYTES_PER_TOKEN: usize = 8;

/// In a macro with more parts than this, a row of numbers has one origin for all its tokens.
const TABLE_PARTS: usize = 1024;

/// One use of a macro.
pub(super) struct Call<'m> {
    pub(super) definition: &'m Definition,
    pub(super) name: Item,
    /// The span from the name to the closing bracket.
    pub(super) span: Span,
    /// The tokens from bracket to bracket.
    pub(super) tokens: Vec<Item>,
    pub(super) arguments: SmallVec<[Range<usize>; 4]>,
    /// Each argument is expanded once, and only if needed, since `__COUNTER__` would reveal the
    /// difference.
    expanded: Vec<Option<Vec<Item>>>,
}

impl<'m> Call<'m> {
    pub(super) fn new(definition: &'m Definition, name: Item) -> Self {
        Call {
            definition,
            name,
            span: name.span,
            tokens: Vec::new(),
            arguments: SmallVec::new(),
            expanded: Vec::new(),
        }
    }

    pub(super) fn argument(&self, index: usize) -> &[Item] {
        let range = self.arguments.get(index).cloned();
        &self.tokens[range.unwrap_or_default()]
    }

    fn is_variadic_parameter(&self, part: &Part) -> bool {
        let is_last =
            matches!(part.role, Role::Parameter(index) if index + 1 == self.arguments.len());
        is_last && self.definition.is_variadic && !part.is_stringified
    }
}

impl Unit<'_> {
    pub(super) fn substitute(
        &mut self,
        call: &mut Call<'_>,
        parts: &[Part],
        out: &mut Vec<Item>,
    ) -> Option<()> {
        let mut pasted_to: Option<&Part> = None;
        let mut left_is_empty = true;
        let mut table_row = None;
        for part in parts {
            if parts.len() > TABLE_PARTS && pasted_to.is_none() && is_table_entry(part) {
                let span = *table_row.get_or_insert_with(|| self.body_span(call, part));
                out.push(Item::new(&part.token, span));
                self.spend(1, call.span)?;
                continue;
            }
            table_row = None;
            let start = out.len();
            self.append(call, part, pasted_to.is_some(), out)?;
            self.spend((out.len() - start).max(1), call.span)?;
            let is_empty = out.len() == start;
            match pasted_to {
                // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma before no arguments.
                Some(left) if left.token.text == "," && call.is_variadic_parameter(part) => {
                    out.truncate(out.len() - usize::from(is_empty && !left_is_empty));
                    left_is_empty = true;
                }
                Some(left) if !left_is_empty && !is_empty => self.paste(call, left, out, start)?,
                Some(_) => {}
                None => left_is_empty = true,
            }
            left_is_empty &= is_empty;
            pasted_to = part.is_pasted.then_some(part);
        }
        Some(())
    }

    fn append(
        &mut self,
        call: &mut Call<'_>,
        part: &Part,
        follows_paste: bool,
        out: &mut Vec<Item>,
    ) -> Option<()> {
        let start = out.len();
        match &part.role {
            Role::Literal => out.push(Item::new(&part.token, self.body_span(call, part))),
            &Role::Parameter(index) => {
                let is_operand = follows_paste || part.is_pasted || part.is_stringified;
                out.extend_from_slice(match is_operand {
                    true => call.argument(index),
                    false => self.expanded_argument(call, index)?,
                });
                self.mark_as_argument(call, part, index, &mut out[start..]);
            }
            Role::Optional(parts) => {
                let variadic = call.arguments.len().checked_sub(1)?;
                if !self.expanded_argument(call, variadic)?.is_empty() {
                    self.substitute(call, parts, out)?;
                }
            }
        }
        if part.is_stringified {
            self.spend_on_text(&out[start..], call.span)?;
            let text = string_literal(&spell(&out[start..]));
            out.truncate(start);
            out.push(self.made_token(call, part, TokenKind::String, &text));
        }
        if let Some(first) = out.get_mut(start) {
            first.after_space = part.token.after_space;
        }
        Some(())
    }

    fn expanded_argument<'c>(
        &mut self,
        call: &'c mut Call<'_>,
        index: usize,
    ) -> Option<&'c [Item]> {
        call.expanded.resize(call.arguments.len(), None);
        if call.expanded.get(index)?.is_none() {
            let expanded =
                self.nested(call.name, |unit| unit.expand_alone(call.argument(index)))?;
            call.expanded[index] = Some(expanded);
        }
        call.expanded[index].as_deref()
    }

    /// Tokens written in the call keep their span. Those that came from a macro keep their
    /// expansion history.
    fn mark_as_argument(&mut self, call: &Call<'_>, part: &Part, index: usize, items: &mut [Item]) {
        let written = call.argument(index);
        let (Some(first), Some(last)) = (written.first(), written.last()) else {
            return;
        };
        let extent = Some((first.span.start, last.span.end));
        let mut id = None;
        for item in items
            .iter_mut()
            .filter(|item| item.span.expansion.is_none())
        {
            let id = id.get_or_insert_with(|| self.add_expansion(call, part, extent));
            item.span.expansion = Some(*id);
        }
    }

    /// Joins the tokens before and at `seam`. If they don't form one token, they stay two.
    fn paste(
        &mut self,
        call: &Call<'_>,
        left: &Part,
        out: &mut Vec<Item>,
        seam: usize,
    ) -> Option<()> {
        self.spend_on_text(&out[seam - 1..=seam], call.span)?;
        let text = [out[seam - 1].text.as_str(), &out[seam].text].concat();
        let joined = JoinedText::new(&text);
        let first = joined.lexemes().next();
        if let Some(whole) = first.filter(|it| it.start == 0 && it.end as usize == text.len()) {
            out[seam - 1] = Item {
                after_space: out[seam - 1].after_space,
                ..self.made_token(call, left, whole.kind, whole.text)
            };
            out.remove(seam);
        }
        Some(())
    }

    pub(super) fn spend_on_text(&mut self, items: &[Item], span: Span) -> Option<()> {
        let bytes: usize = items.iter().map(|item| item.text.len()).sum();
        self.spend(bytes / BYTES_PER_TOKEN, span)
    }

    fn made_token(&mut self, call: &Call<'_>, part: &Part, kind: TokenKind, text: &str) -> Item {
        Item {
            kind,
            text: text.into(),
            ..Item::new(&part.token, self.body_span(call, part))
        }
    }

    fn body_span(&mut self, call: &Call<'_>, part: &Part) -> Span {
        Span {
            expansion: Some(self.add_expansion(call, part, None)),
            ..call.span
        }
    }

    fn add_expansion(
        &mut self,
        call: &Call<'_>,
        part: &Part,
        argument: Option<(u32, u32)>,
    ) -> ExpansionId {
        self.expansions.add(Expansion {
            name: call.name.text,
            place: call.definition.file.map(|file| part.token.span(file)),
            argument,
            parent: call.name.span.expansion,
        })
    }
}

fn is_table_entry(part: &Part) -> bool {
    let is_entry = part.token.kind == TokenKind::Number || matches!(&*part.token.text, "," | "-");
    is_entry && !part.is_pasted
}

/// The tokens as written, with one space wherever there was any.
pub(super) fn spell(items: &[Item]) -> String {
    let mut text = String::new();
    for item in items {
        if item.after_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&item.text);
    }
    text
}

pub(super) fn string_literal(content: &str) -> String {
    let mut literal = String::with_capacity(content.len() + 2);
    literal.push('"');
    for character in content.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            '\n' => literal.push_str("\\n"),
            '\r' => {}
            _ => literal.push(character),
        }
    }
    literal + "\""
}
