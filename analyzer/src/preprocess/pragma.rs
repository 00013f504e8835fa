//! The few pragmas that change what the code means. All others are dropped.

use rustc_hash::FxHashMap;

use super::lexed::tokenize;
use super::limits::MAX_NESTING;
use super::macros::Definition;
use super::unit::{Item, Unit};
use super::{Symbol, Token, TokenKind};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Pragmas {
    pushed_macros: FxHashMap<Symbol, Vec<Option<Definition>>>,
    /// In bytes; 0 is the default.
    packing: u32,
    pushed_packings: Vec<(Option<Symbol>, u32)>,
}

impl Unit<'_> {
    /// Takes the argument of `_Pragma`.
    pub(super) fn run_quoted_pragma(&mut self, argument: &[Item], span: Span) -> Option<()> {
        let literal = self.expand_alone(argument);
        self.spend_on_text(&literal, span)?;
        let content = string_content(literal.first()?)?;
        let tokens = tokenize(&content.replace("\\\"", "\"").replace("\\\\", "\\"));
        self.spend(tokens.len(), span)?;
        let items: Vec<_> = tokens.iter().map(|token| Item::new(token, span)).collect();
        self.run_pragma(&items);
        Some(())
    }

    pub(super) fn run_pragma(&mut self, items: &[Item]) {
        let [name, operands @ ..] = items else {
            return;
        };
        let quoted_name = || operands.get(1).and_then(string_content).map(Symbol::from);
        match name.text.as_str() {
            "once" => self.never_enter_again(),
            "pack" => self.pack(operands, name.span),
            "push_macro" => {
                if let Some(name) = quoted_name() {
                    let definition = self.definition(name);
                    let pushed = self.pragmas.pushed_macros.entry(name);
                    pushed.or_default().push(definition);
                }
            }
            "pop_macro" => {
                let pushed = &mut self.pragmas.pushed_macros;
                let popped =
                    quoted_name().and_then(|name| Some((name, pushed.get_mut(&name)?.pop()?)));
                self.macros.extend(popped);
            }
            _ => {}
        }
    }

    fn pack(&mut self, operands: &[Item], span: Span) {
        let operands = self.expand_alone(operands);
        let of_kind = |kind| {
            let items = operands.iter().filter(move |item| item.kind == kind);
            items.map(|item| item.text)
        };
        let size = of_kind(TokenKind::Number).find_map(|text| text.parse().ok());
        let mut words = of_kind(TokenKind::Identifier);
        let (action, label) = (words.next(), words.next());
        let before = self.pragmas.packing;
        let pushed = &mut self.pragmas.pushed_packings;
        let otherwise = match action.as_deref() {
            None => 0,
            Some("push") => {
                pushed.push((label, before));
                before
            }
            Some("pop") => {
                let is_meant = |(name, _): &(_, _)| label.is_none() || *name == label;
                let mut latest = pushed.iter().rev().take(MAX_NESTING);
                let index = pushed.len() - latest.position(is_meant).map_or(0, |back| back + 1);
                pushed
                    .drain(index..)
                    .next()
                    .map_or(before, |(_, size)| size)
            }
            Some(_) => before,
        };
        self.pragmas.packing = size.unwrap_or(otherwise);
        if self.pragmas.packing != before {
            self.announce_packing(span);
        }
    }

    /// Tells the parser, as `__pragma_pack ( N )`.
    fn announce_packing(&mut self, span: Span) {
        let size = self.pragmas.packing.to_string();
        let tokens = [
            (TokenKind::Identifier, "__pragma_pack"),
            (TokenKind::Punctuator, "("),
            (TokenKind::Number, &size),
            (TokenKind::Punctuator, ")"),
        ];
        self.output.tokens.extend(tokens.map(|(kind, text)| Token {
            kind,
            text: text.into(),
            span,
        }));
    }
}

fn string_content(item: &Item) -> Option<&'static str> {
    item.text.as_str().split_once('"')?.1.strip_suffix('"')
}
