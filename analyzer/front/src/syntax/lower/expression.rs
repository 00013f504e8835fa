//! Expressions, from the tree that tree-sitter gives their operators.

use super::Lowering;
use super::spelling::{fold_dots, operand_end, spell};
use crate::syntax::ast::{
    Arguments, BinaryOperator, Expr, ExprKind, TemplateArgument, TemplateArgumentKind,
    UnaryOperator,
};
use crate::syntax::code::Extent;
use crate::syntax::grammar::{Kind, Node, Phrase};
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::word::{AMPERSAND, MINUS, PLUS, STAR, Word};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, extent: Extent) -> Expr {
        self.try_expression(extent.clone())
            .unwrap_or_else(|failure| self.unparsed(extent, failure))
    }

    pub(super) fn try_expression(&mut self, extent: Extent) -> Parsed<Expr> {
        let code = self.code;
        require(!extent.is_empty())?;
        // A lone operand or a negative number has no structure to find.
        // This keeps tables of literals cheap.
        if code.word(extent.start) != Word::Tilde
            && operand_end(code, extent.clone()) == Some(extent.end)
        {
            return self.leaf(extent);
        }
        if extent.len() == 2
            && code.word(extent.start) == MINUS
            && code
                .text(extent.start + 1)
                .starts_with(|c: char| c.is_ascii_digit())
        {
            let number = self.below(1, |this| this.leaf(extent.start + 1..extent.end))?;
            return Ok(Expr {
                kind: ExprKind::Unary(UnaryOperator::Minus, number.into()),
                span: code.span(extent),
            });
        }
        let mut phrase = Phrase::expression();
        spell(code, extent, &mut phrase)?;
        self.node(phrase.parse()?.root())
    }

    pub(super) fn unparsed(&self, extent: Extent, failure: Failure) -> Expr {
        let unparsed = self.code.unparsed(extent, failure);
        Expr {
            span: unparsed.span,
            kind: ExprKind::Unparsed(unparsed),
        }
    }

    /// The list in the bracket at `open`.
    pub(super) fn arguments(&mut self, open: usize) -> Arguments {
        let code = self.code;
        let mut values = Vec::with_capacity(code.list(code.inside(open)).count());
        values.extend(code.list(code.inside(open)).map(|part| self.element(part)));
        Arguments {
            values,
            braced: code.word(open) == Word::OpenBrace,
            span: code.span(open..code.after(open)),
        }
    }

    fn element(&mut self, extent: Extent) -> Expr {
        let (code, at) = (self.code, extent.start);
        let is_designated = code.word(at) == Word::Dot
            && code.word(at + 1) == Word::Identifier
            && matches!(code.word(at + 2), Word::Assign | Word::OpenBrace);
        if !is_designated {
            return self.expression(extent);
        }
        let value = self.expression(code.skip(at + 2, Word::Assign)..extent.end);
        Expr {
            kind: ExprKind::Designated(code.symbol(at + 1), Box::new(value)),
            span: code.span(extent),
        }
    }

    fn leaf(&mut self, extent: Extent) -> Parsed<Expr> {
        let (code, at) = (self.code, extent.start);
        let is_group = code.word(at) == Word::OpenParen
            && code.after(at) == extent.end
            && fold_dots(code, at).is_none();
        if is_group {
            // `({ .. })` is a statement expression.
            require(code.word(at + 1) != Word::OpenBrace)?;
            return self.try_expression(code.inside(at));
        }
        Ok(Expr {
            kind: self.below(1, |this| this.operand(extent.clone()))?,
            span: code.span(extent),
        })
    }

    fn node(&mut self, node: Node) -> Parsed<Expr> {
        if node.kind() == Kind::Leaf {
            return self.leaf(node.extent());
        }
        Ok(Expr {
            kind: self.below(1, |this| this.node_kind(node))?,
            span: self.code.span(node.extent()),
        })
    }

    fn child(&mut self, node: Node, position: usize) -> Parsed<Box<Expr>> {
        self.node(node.child(position)?).map(Box::new)
    }

    fn node_kind(&mut self, node: Node) -> Parsed<ExprKind> {
        Ok(match node.kind() {
            Kind::Prefix => self.prefix(node)?,
            Kind::Field => self.postfix(node)?,
            Kind::Binary | Kind::Assignment => self.infix(node)?,
            Kind::Conditional => ExprKind::Conditional(
                self.child(node, 0)?,
                self.child(node, 1)?,
                self.child(node, 2)?,
            ),
            Kind::Call => ExprKind::Call(self.child(node, 0)?, self.call_arguments(node)?),
            Kind::Subscript => {
                let object = self.child(node, 0)?;
                let indices = self.call_arguments(node)?.values.into_iter();
                let index = indices.reduce(|left, right| Expr {
                    span: left.span.to(right.span),
                    kind: ExprKind::Binary(BinaryOperator::Comma, left.into(), right.into()),
                });
                ExprKind::Subscript(object, Box::new(index.ok_or(Failure::Syntax)?))
            }
            Kind::Expansion => ExprKind::Expansion(self.child(node, 0)?),
            _ => return Err(Failure::Syntax),
        })
    }

    fn call_arguments(&mut self, call: Node) -> Parsed<Arguments> {
        let list = call.child(1)?;
        let count = list.children().count();
        // The indices of `a[i, j]` become a chain.
        let levels = if call.kind() == Kind::Call { 0 } else { count };
        let mut values = Vec::with_capacity(count);
        for argument in list.children() {
            values.push(self.below(levels.saturating_sub(1), |this| this.node(argument))?);
        }
        Ok(Arguments {
            values,
            braced: false,
            span: self.code.span(list.extent()),
        })
    }

    fn prefix(&mut self, node: Node) -> Parsed<ExprKind> {
        let (code, at) = (self.code, node.first_piece().start);
        let operand = self.child(node, 0)?;
        let operator = match code.word(at) {
            PLUS => UnaryOperator::Plus,
            MINUS => UnaryOperator::Minus,
            STAR => UnaryOperator::Dereference,
            AMPERSAND => UnaryOperator::AddressOf,
            Word::Not => UnaryOperator::Not,
            Word::Tilde => UnaryOperator::Complement,
            Word::Step if code.text(at) == "++" => UnaryOperator::PreIncrement,
            Word::Step => UnaryOperator::PreDecrement,
            Word::OpenParen => {
                let ty = self.type_id(code.inside(at))?;
                return Ok(ExprKind::Cast(Box::new(ty), operand));
            }
            word @ (Word::Sizeof | Word::Alignof) => {
                let operand = TemplateArgument {
                    span: operand.span,
                    kind: TemplateArgumentKind::Expression(*operand),
                    expands: false,
                };
                return Ok(measure(word, operand));
            }
            _ => return Ok(ExprKind::Delete(operand)),
        };
        Ok(ExprKind::Unary(operator, operand))
    }

    fn postfix(&mut self, node: Node) -> Parsed<ExprKind> {
        let piece = node.last_piece();
        let object = self.child(node, 0)?;
        Ok(match self.code.text(piece.start) {
            "++" => ExprKind::Unary(UnaryOperator::PostIncrement, object),
            "--" => ExprKind::Unary(UnaryOperator::PostDecrement, object),
            access => ExprKind::Member {
                object,
                arrow: access == "->",
                name: self.name(piece.start + 1..piece.end)?,
            },
        })
    }

    fn infix(&mut self, node: Node) -> Parsed<ExprKind> {
        let at = node.child(0)?.extent().end;
        let (left, right) = (self.child(node, 0)?, self.child(node, 1)?);
        Ok(match self.code.word(at) {
            Word::Binary(operator) => ExprKind::Binary(operator, left, right),
            Word::Comma => ExprKind::Binary(BinaryOperator::Comma, left, right),
            Word::Assign => ExprKind::Assign(None, left, right),
            Word::Compound(operator) => ExprKind::Assign(Some(operator), left, right),
            // `<=>`, `.*` and `->*` are not modelled, and become a call of the operator's name.
            _ => {
                let name = format!("operator{}", self.code.text(at));
                let callee = Expr {
                    kind: ExprKind::Name(self.plain_name(name.as_str().into(), at)),
                    span: self.code.span_at(at),
                };
                let arguments = Arguments {
                    values: vec![*left, *right],
                    braced: false,
                    span: self.code.span(node.extent()),
                };
                ExprKind::Call(Box::new(callee), arguments)
            }
        })
    }
}

/// `keyword` is `sizeof` or `alignof`.
pub fn measure(keyword: Word, operand: TemplateArgument) -> ExprKind {
    match keyword {
        Word::Sizeof => ExprKind::SizeOf(Box::new(operand)),
        _ => ExprKind::AlignOf(Box::new(operand)),
    }
}
