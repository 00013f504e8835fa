//! Lambda expressions.

use super::Lowering;
use crate::syntax::ast::{Capture, CaptureMode, Lambda};
use crate::syntax::code::Extent;
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::word::{AMPERSAND, STAR, Word};

impl Lowering<'_> {
    pub(super) fn lambda(&mut self, extent: Extent) -> Parsed<Lambda> {
        let (code, introducer) = (self.code, extent.start);
        let (mut default, mut captures) = (None, Vec::new());
        for part in code.list(code.inside(introducer)) {
            match (code.word(part.start), part.len()) {
                (Word::Assign, 1) => default = Some(CaptureMode::Copy),
                (AMPERSAND, 1) => default = Some(CaptureMode::Reference),
                _ => captures.push(self.capture(part)?),
            }
        }
        let mut at = code.after(introducer);
        let mut template = None;
        if code.word(at) == Word::OpenAngle {
            let (head, next) = self.template_head(at)?;
            (template, at) = (Some(head), next);
        }
        let body = code.find(at..extent.end, Word::OpenBrace);
        let body = body.ok_or(Failure::Syntax)?;
        let mut signature = self.signature(at..body)?;
        signature.is_const = !code
            .outermost(at..body)
            .any(|at| code.text(at) == "mutable");
        signature.attributes = self.kernel_attributes(code.after(introducer)..body + 1);
        Ok(Lambda {
            default,
            captures,
            template,
            signature,
            body: self.block(body),
            introducer: code.span_at(introducer),
        })
    }

    fn capture(&mut self, extent: Extent) -> Parsed<Capture> {
        let code = self.code;
        let first = code.word(extent.start);
        let marker = usize::from(matches!(first, AMPERSAND | STAR));
        let name = code.skip(extent.start + marker, Word::Ellipsis);
        let is_this = code.text(name) == "this";
        require(is_this || (code.word(name) == Word::Identifier && first != STAR))?;
        let rest = code.skip(name + 1, Word::Ellipsis);
        let initializer = match code.word(rest) {
            _ if rest == extent.end => None,
            Word::Assign => Some(self.expression(rest + 1..extent.end)),
            Word::OpenParen | Word::OpenBrace if code.after(rest) == extent.end => {
                Some(self.expression(code.inside(rest)))
            }
            _ => return Err(Failure::Syntax),
        };
        let by_reference = first == AMPERSAND || (is_this && first != STAR);
        Ok(Capture {
            name: code.symbol(name),
            mode: match by_reference {
                true => CaptureMode::Reference,
                false => CaptureMode::Copy,
            },
            initializer,
            span: code.span(extent),
        })
    }
}
