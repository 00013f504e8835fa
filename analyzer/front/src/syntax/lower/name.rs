//! Qualified names.

use super::Lowering;
use crate::syntax::ast::{Expr, ExprKind, Name, NameRoot, Segment, Symbol, TypeExpr};
use crate::syntax::code::Extent;
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::word::Word;

impl Lowering<'_> {
    /// Fails unless `extent` is exactly a name.
    pub(super) fn whole_name(&mut self, extent: Extent) -> Parsed<Name> {
        require(self.code.name_end(extent.start) == Some(extent.end))?;
        self.name(extent)
    }

    /// `extent` is one that `name_end` found.
    pub(super) fn name(&mut self, extent: Extent) -> Parsed<Name> {
        let code = self.code;
        let (root, mut at) = match code.word(extent.start) {
            Word::Scope => (NameRoot::Global, extent.start + 1),
            Word::Decltype => {
                let ty = Box::new(self.decltype(extent.start + 1));
                (NameRoot::Type(ty), code.after(extent.start + 1) + 1)
            }
            _ => (NameRoot::Relative, extent.start),
        };
        // Most names have one or two segments, and a vector would start with room for four.
        let scopes = code.outermost(at..extent.end);
        let scopes = scopes.filter(|&at| code.word(at) == Word::Scope);
        let mut segments = Vec::with_capacity(scopes.count() + 1);
        while at < extent.end {
            let start = code.skip(at, Word::Template);
            let open = code.identifier_end(start).ok_or(Failure::Syntax)?;
            let arguments = (code.word(open) == Word::OpenAngle).then(|| {
                let arguments = code.list(code.inside(open));
                self.below(1, |this| {
                    Ok(arguments.map(|a| this.template_argument(a)).collect())
                })
            });
            segments.push(Segment {
                identifier: self.identifier(start..open),
                arguments: arguments.transpose()?,
            });
            at = code.skip(open, Word::OpenAngle) + 1;
        }
        Ok(Name {
            root,
            segments,
            has_typename: extent.start > 0 && code.word(extent.start - 1) == Word::Typename,
            span: code.span(extent),
        })
    }

    fn identifier(&self, extent: Extent) -> Symbol {
        let code = self.code;
        if extent.len() == 1 || code.is_conversion(extent.start) {
            return code.symbol(extent.start);
        }
        let mut text = String::from(code.text(extent.start));
        if matches!(code.word(extent.start + 1), Word::New | Word::Delete) {
            text.push(' ');
        }
        // The second half of `>>` is stray.
        let parts = (extent.start + 1..extent.end).filter(|&at| code.word(at) != Word::Stray);
        text.extend(parts.map(|at| code.text(at)));
        text.as_str().into()
    }

    fn decltype(&mut self, open: usize) -> TypeExpr {
        let inside = self.code.inside(open);
        if inside.len() == 1 && self.code.word(inside.start) == Word::Auto {
            return TypeExpr::DecltypeAuto;
        }
        let mut value = self.expression(inside.clone());
        let first = inside.start;
        if self.code.word(first) == Word::OpenParen && self.code.after(first) == inside.end {
            value = Expr {
                kind: ExprKind::Parenthesized(Box::new(value)),
                span: self.code.span(inside),
            };
        }
        TypeExpr::Decltype(Box::new(value))
    }

    pub(super) fn empty_name(&self, at: usize) -> Name {
        self.plain_name(Symbol::default(), at)
    }

    pub(super) fn plain_name(&self, identifier: Symbol, at: usize) -> Name {
        Name {
            root: NameRoot::Relative,
            segments: vec![Segment {
                identifier,
                arguments: None,
            }],
            has_typename: false,
            span: self.code.span_at(at),
        }
    }
}
