//! Attributes may appear almost anywhere, and all are listed. Those that affect layout stay among
//! the tokens, and those that affect a function keep their position.

use std::sync::Arc;

use super::Cleaner;
use crate::preprocess::{Token, TokenKind};
use crate::source::Span;
use crate::syntax::ast::{Attribute, Symbol};
use crate::syntax::code::{Extent, PlacedAttribute};
use crate::syntax::word::Word;

impl Cleaner<'_> {
    /// `[[a, b::c(d)]]`, perhaps with `using b:`.
    pub(super) fn standard_attributes(&mut self, at: usize) -> Option<usize> {
        let close = self.bracket_end(at)?;
        let start = at + if self.text(at + 2) == "using" { 5 } else { 2 };
        self.attribute_list(start..close - 1);
        Some(close + 1)
    }

    /// `__attribute__((a, b(c)))`.
    pub(super) fn gnu_attributes(&mut self, at: usize) -> Option<usize> {
        let close = self.bracket_end(at + 1)?;
        self.attribute_list(at + 3..close - 1);
        Some(close + 1)
    }

    /// `__declspec(a b(c))`.
    pub(super) fn microsoft_attributes(&mut self, at: usize) -> Option<usize> {
        let close = self.bracket_end(at + 1)?;
        self.attribute_list(at + 2..close);
        Some(close + 1)
    }

    /// The partner of the bracket at `open`, if it comes before the statement's end.
    pub(super) fn bracket_end(&mut self, open: usize) -> Option<usize> {
        if open < self.unclosed_until || !matches!(self.text(open), "(" | "[") {
            return None;
        }
        let mut depth = 0usize;
        let mut at = open;
        loop {
            match self.text(at) {
                "(" | "[" => depth += 1,
                ")" | "]" if depth == 1 => return Some(at),
                ")" | "]" => depth -= 1,
                ";" | "" => break,
                _ => {}
            }
            at += 1;
        }
        self.unclosed_until = at;
        None
    }

    fn attribute_list(&mut self, list: Extent) {
        let mut at = list.start;
        while at < list.end {
            let token = self.input[at];
            at += 1;
            if token.kind != TokenKind::Identifier || self.text(at) == "::" {
                continue;
            }
            let arguments = at..self.bracket_end(at).map_or(at, |close| close + 1);
            at = arguments.end;
            self.attribute(token, arguments);
        }
    }

    fn names_declared_around(&self, attribute: usize) -> Vec<(Symbol, Span)> {
        const MOST_TOKENS: usize = 64;
        let before = (0..attribute).rev().take(MOST_TOKENS);
        let after = (attribute..self.input.len()).take(MOST_TOKENS);
        (before.take_while(|&at| !matches!(self.text(at), ";" | "{" | "}")))
            .chain(after.take_while(|&at| !matches!(self.text(at), ";" | "{" | "=")))
            .filter(|&at| self.input[at].kind == TokenKind::Identifier)
            .filter(|&at| {
                matches!(
                    self.text(at + 1),
                    "(" | "[" | "{" | "=" | "," | ";" | "__attribute__"
                )
            })
            .map(|at| (self.input[at].text, self.input[at].span))
            .collect()
    }

    fn attribute(&mut self, mut token: Token, arguments: Extent) {
        let text = token.text.as_str();
        if let Some(plain) = text.strip_prefix("__").and_then(|t| t.strip_suffix("__")) {
            token.text = plain.into();
        }
        let is_alone = |around: &[Token]| {
            matches!(around[0].text.as_str(), "(" | ",")
                && around[1].kind == TokenKind::Identifier
                && matches!(around[2].text.as_str(), ")" | ",")
        };
        let alone = self.input[arguments.clone()]
            .windows(3)
            .filter(|around| is_alone(around));
        self.attributes.push(Attribute {
            name: token.text,
            operands: alone.map(|around| around[1].text).collect(),
            declared: match token.text.as_str() {
                "weak" | "cleanup" => self.names_declared_around(arguments.start),
                _ => Vec::new(),
            },
            span: token.span,
        });
        if bears_on_function(&token.text) {
            let tokens = &self.input[arguments.clone()];
            // An attribute among the arguments would start a repair of its own, to any depth.
            let is_flat = !tokens
                .iter()
                .any(|it| bears_on_function(it.text.trim_matches('_')));
            self.output.kernel_attributes.push(PlacedAttribute {
                position: self.output.tokens.len(),
                name: token.text,
                arguments: Arc::new(super::repair(if is_flat { tokens } else { &[] }).0),
            });
        }
        if bears_on_layout(&token.text) {
            self.push(token, Word::Layout);
            for argument in &self.input[arguments] {
                self.push(*argument, Word::of(argument));
            }
        }
    }
}

fn bears_on_layout(name: &str) -> bool {
    matches!(
        name,
        "aligned"
            | "align"
            | "packed"
            | "no_unique_address"
            | "ms_struct"
            | "vector_size"
            | "ext_vector_type"
            | "matrix_type"
            | "mode"
    )
}

fn bears_on_function(name: &str) -> bool {
    matches!(
        name,
        "sycl_explicit_simd"
            | "add_ir_attributes_function"
            | "reqd_work_group_size"
            | "reqd_sub_group_size"
            | "intel_reqd_sub_group_size"
            | "named_sub_group_size"
            | "kernel_args_restrict"
            | "device_has"
            | "noreturn"
    )
}
