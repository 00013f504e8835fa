//! The few pragmas that change what the code means. All others are dropped.

use rustc_hash::FxHashMap;

use super::lexed::tokenize;
use super::limits::MAX_NESTING;
use super::macros::Definition;
use super::unit::{Item, Unit};
use super::{Symbol, Token, TokenKind};
use crate::source::Span;

/// The packing after a `#pragma pack` that may or may not be compiled. It is not a power of two, so
/// no class has a layout under it.
const UNKNOWN_PACKING: u32 = 255;

#[derive(Default)]
pub(super) struct Pragmas {
    pushed_macros: FxHashMap<Symbol, Vec<Option<Definition>>>,
    /// In bytes; 0 is the default.
    packing: u32,
    pushed_packings: Vec<(Option<Symbol>, u32)>,
}

impl Unit<'_> {
    /// Executes the argument of `_Pragma`.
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
            "omp" if starts_parallel_region(operands) => {
                (self.output.parallel_regions).push(self.output.tokens.len())
            }
            "omp" | "acc" => self.use_device_addresses(operands, name.span),
            "weak" if let [symbol, ..] = operands => self.emit_text(
                &format!("__attribute__((weak({})))", symbol.text),
                name.span,
            ),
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
            // Pass the packing on to the parser.
            self.emit_text(&format!("__pragma_pack({})", self.pragmas.packing), span);
        }
    }

    /// Makes the packing unknown. The stack is lost too, since the unread pragma may have pushed or
    /// popped.
    pub(super) fn lose_packing(&mut self, span: Span) {
        self.pragmas.packing = UNKNOWN_PACKING;
        self.pragmas.pushed_packings.clear();
        self.emit_text(&format!("__pragma_pack({UNKNOWN_PACKING})"), span);
    }

    /// In the statement after the pragma, the listed names mean device addresses. So they are
    /// passed to an unknown function, in a form that leaves the statement a single statement.
    fn use_device_addresses(&mut self, clauses: &[Item], span: Span) {
        let names = device_names(&self.expand_alone(clauses));
        if !names.is_empty() {
            let addresses: Vec<_> = names.iter().map(|name| format!("&{name}")).collect();
            let call = format!("__pragma_rebinds({})", addresses.join(","));
            self.emit_text(&format!("if ({call}, false); else"), span);
        }
    }

    pub(super) fn emit_text(&mut self, text: &str, span: Span) {
        let tokens = tokenize(text);
        let items = tokens.iter().map(|token| Item::new(token, span));
        let tokens = items.map(|Item { kind, text, .. }| Token { kind, text, span });
        self.output.tokens.extend(tokens);
    }
}

fn starts_parallel_region(operands: &[Item]) -> bool {
    let word = |position: usize| operands.get(position).map(|item| item.text.as_str());
    word(0) == Some("parallel") && !matches!(word(1), Some("for" | "loop" | "sections"))
}

/// The variables of the clauses by which OpenMP and OpenACC name device addresses.
fn device_names(clauses: &[Item]) -> Vec<Symbol> {
    const CLAUSES: [&str; 6] = [
        "use_device",
        "use_device_ptr",
        "use_device_addr",
        "is_device_ptr",
        "has_device_addr",
        "deviceptr",
    ];
    let (mut names, mut depth, mut is_in_clause) = (Vec::new(), 0, false);
    for (before, item) in clauses.iter().zip(clauses.iter().skip(1)) {
        let (before, text) = (before.text.as_str(), item.text.as_str());
        if depth == 0 {
            is_in_clause = CLAUSES.contains(&before);
        }
        depth += i32::from(matches!(text, "(" | "[")) - i32::from(matches!(text, ")" | "]"));
        let starts_item = depth == 1 && matches!(before, "(" | ",");
        if is_in_clause && starts_item && item.kind == TokenKind::Identifier {
            names.push(item.text);
        }
    }
    names
}

fn string_content(item: &Item) -> Option<&'static str> {
    item.text.as_str().split_once('"')?.1.strip_suffix('"')
}
