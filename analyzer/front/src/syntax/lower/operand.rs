//! What operators work on: literals, names, constructions and the other self-contained forms.

use super::Lowering;
use super::expression::measure;
use super::literal;
use super::spelling::{fold_dots, is_decltype, new_parts};
use crate::syntax::ast::{BinaryOperator, Builtin, Expr, ExprKind, New, TypeExpr};
use crate::syntax::code::Extent;
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::word::{SHIFT_RIGHT, Word};

impl Lowering<'_> {
    /// `extent` is one that `operand_end` found.
    pub(super) fn operand(&mut self, extent: Extent) -> Parsed<ExprKind> {
        let (code, at) = (self.code, extent.start);
        Ok(match code.word(at) {
            Word::Number => literal::number(code.text(at)),
            Word::Character => literal::character(code.text(at)),
            Word::String => literal::string(extent.map(|at| code.text(at))),
            Word::Identifier if extent.len() > 1 && code.word(at + 1) == Word::String => {
                ExprKind::Opaque
            }
            Word::Constant => match code.text(at) {
                "true" => ExprKind::Integer(1, Builtin::Bool.into()),
                "false" => ExprKind::Integer(0, Builtin::Bool.into()),
                "this" => ExprKind::This,
                _ => ExprKind::Null,
            },
            Word::OpenBrace => ExprKind::List(self.arguments(at)),
            Word::OpenParen if code.after(at) < extent.end => {
                self.construct(code.inside(at), code.after(at))?
            }
            Word::OpenParen => self.fold(at)?,
            Word::OpenBracket => ExprKind::Lambda(self.lambda(extent)?.into()),
            Word::Cast => {
                let ty = self.type_id(code.inside(at + 1))?;
                let value = self.try_expression(code.inside(code.after(at + 1)))?;
                ExprKind::Cast(Box::new(ty), Box::new(value))
            }
            Word::Sizeof if code.word(at + 1) == Word::Ellipsis => {
                ExprKind::SizeOfPack(code.symbol(at + 3))
            }
            word @ (Word::Sizeof | Word::Alignof) => {
                measure(word, self.type_or_expression(code.inside(at + 1), false))
            }
            Word::Requires => self.requires(at)?,
            Word::Noexcept | Word::Unevaluated => ExprKind::Opaque,
            Word::Throw => ExprKind::Throw(self.optional(at + 1..extent.end)?),
            Word::New => self.allocation(at)?,
            Word::Scope if code.word(at + 1) == Word::New => self.allocation(at + 1)?,
            _ => self.named(extent)?,
        })
    }

    fn optional(&mut self, extent: Extent) -> Parsed<Option<Box<Expr>>> {
        let value = (!extent.is_empty()).then(|| self.try_expression(extent));
        Ok(value.transpose()?.map(Box::new))
    }

    /// A name, or a type with or without arguments.
    fn named(&mut self, extent: Extent) -> Parsed<ExprKind> {
        let (code, start) = (self.code, extent.start);
        let name_end = code.name_end(start);
        if name_end == Some(extent.end) && !is_decltype(code, extent.clone()) {
            return self.name(extent).map(ExprKind::Name);
        }
        let open = name_end.or_else(|| Some(code.type_end(start)?.0));
        let open = open.ok_or(Failure::Syntax)?;
        if open >= extent.end || !matches!(code.word(open), Word::OpenParen | Word::OpenBrace) {
            return Ok(ExprKind::Opaque);
        }
        if name_end.is_none() || is_decltype(code, start..open) {
            return self.construct(start..open, open);
        }
        let callee = Expr {
            kind: ExprKind::Name(self.name(start..open)?),
            span: code.span(start..open),
        };
        Ok(ExprKind::Call(Box::new(callee), self.arguments(open)))
    }

    fn construct(&mut self, ty: Extent, open: usize) -> Parsed<ExprKind> {
        let ty = Box::new(self.type_id(ty)?);
        Ok(ExprKind::Construct(ty, self.arguments(open)))
    }

    fn fold(&mut self, open: usize) -> Parsed<ExprKind> {
        let code = self.code;
        let inside = code.inside(open);
        let dots = fold_dots(code, open).ok_or(Failure::Syntax)?;
        let (mut left, mut right) = (None, None);
        let mut operator = dots + 1;
        if dots + 1 < inside.end {
            right = self.optional(code.after(dots + 1)..inside.end)?;
        }
        if dots > inside.start {
            operator = dots - 1 - usize::from(code.word_before(dots - 1) == SHIFT_RIGHT);
            left = self.optional(inside.start..operator)?;
        }
        require(left.is_some() || right.is_some())?;
        match code.word(operator) {
            Word::Binary(operator) => Ok(ExprKind::Fold(operator, left, right)),
            Word::Comma => Ok(ExprKind::Fold(BinaryOperator::Comma, left, right)),
            _ => Err(Failure::Syntax),
        }
    }

    fn allocation(&mut self, keyword: usize) -> Parsed<ExprKind> {
        let code = self.code;
        let parts = new_parts(code, keyword).ok_or(Failure::Syntax)?;
        let bounds: Vec<usize> = code.outermost(parts.bounds).collect();
        let mut ty = self.below(bounds.len(), |this| this.type_id(parts.ty))?;
        for &open in bounds.iter().rev() {
            let bound = self.below(bounds.len(), |this| this.optional(code.inside(open)))?;
            ty = TypeExpr::Array(Box::new(ty), bound);
        }
        let arguments = parts.arguments.map(|open| self.arguments(open));
        let (ty, count) = match ty {
            TypeExpr::Array(element, Some(count)) => (*element, Some(*count)),
            // `new int[]{1, 2}`.
            TypeExpr::Array(element, None) => {
                let values = arguments.as_ref().ok_or(Failure::Syntax)?;
                let kind =
                    ExprKind::Integer(values.values.len() as u64, Builtin::UnsignedLong.into());
                let span = values.span;
                (*element, Some(Expr { kind, span }))
            }
            ty => (ty, None),
        };
        let placement = parts.placement.map(|open| self.arguments(open).values);
        Ok(ExprKind::New(Box::new(New {
            ty,
            count,
            placement: placement.unwrap_or_default(),
            arguments,
        })))
    }
}
