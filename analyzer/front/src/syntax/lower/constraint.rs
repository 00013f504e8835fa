//! Concepts, `requires` clauses and `requires` expressions.

use super::Lowering;
use super::declaration::Context;
use crate::syntax::ast::{
    Builtin, Declaration, Expr, ExprKind, Initializer, Name, Requirement, Requires, Specifiers,
    TypeExpr, Variable,
};
use crate::syntax::code::{Extent, Hint};
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::word::Word;

impl Lowering<'_> {
    /// `extent` starts after the keyword, and lacks the `;`.
    pub(super) fn concept(&mut self, extent: Extent, context: Context) -> Parsed<Declaration> {
        let (code, at) = (self.code, extent.start);
        require(code.word(at) == Word::Identifier && code.word(at + 1) == Word::Assign)?;
        Ok(Declaration::Variable(Variable {
            templates: context.templates,
            specifiers: Specifiers {
                is_constexpr: true,
                is_concept: true,
                ..context.specifiers
            },
            name: self.name(at..at + 1)?,
            ty: TypeExpr::Builtin(Builtin::Bool),
            initializer: Some(Initializer::Copy(self.expression(at + 2..extent.end))),
            bit_width: None,
            layout: Default::default(),
            span: code.span(extent),
            statement: None,
            type_span: code.span_at(at),
        }))
    }

    /// The `requires` clause whose keyword is at `at`.
    pub(super) fn constraint(&mut self, at: usize) -> Box<Expr> {
        Box::new(self.expression(at + 1..self.code.constraint_end(at)))
    }

    /// Whether `name`, which starts at `start`, is a concept and not a type.
    pub(super) fn starts_with_concept(&self, start: usize, name: &Name) -> bool {
        const STANDARD_ENDINGS: [&str; 9] = [
            "integral",
            "_point",
            "able",
            "_as",
            "_to",
            "_from",
            "range",
            "_iterator",
            "regular",
        ];
        let code = self.code;
        let end = code.name_end(start).unwrap_or(start);
        code.outermost(start..end)
            .any(|at| code.hint(at) == Hint::Concept)
            || name.first().is_some_and(|first| first == "std")
                && STANDARD_ENDINGS
                    .iter()
                    .any(|end| name.last().ends_with(end))
    }

    /// The concept in a parameter such as `const Concept auto &a`.
    pub(super) fn concept_before_auto(&mut self, parameter: Extent) -> Option<Box<Name>> {
        let start = self.code.skip(parameter.start, Word::Const);
        let end = self.code.find(start..parameter.end, Word::Auto)?;
        self.whole_name(start..end).ok().map(Box::new)
    }

    /// The expression whose keyword is at `at`.
    pub(super) fn requires(&mut self, at: usize) -> Parsed<ExprKind> {
        let code = self.code;
        let open = code.skip(at + 1, Word::OpenParen);
        let parameters = self.signature(at + 1..open)?.parameters;
        let mut requirements = Vec::new();
        let (mut start, close) = (open + 1, code.close(open));
        while start < close {
            let end = code
                .find(start..close, Word::Semicolon)
                .ok_or(Failure::Syntax)?;
            requirements.push(self.requirement(start..end)?);
            start = end + 1;
        }
        Ok(ExprKind::Requires(Box::new(Requires {
            parameters,
            requirements,
        })))
    }

    fn requirement(&mut self, extent: Extent) -> Parsed<Requirement> {
        let (code, at) = (self.code, extent.start);
        let (value, suffix) = match code.word(at) {
            Word::Requires => return Ok(Requirement::Nested(self.expression(at + 1..extent.end))),
            Word::Typename if code.name_end(at + 1) == Some(extent.end) => {
                return self.type_id(extent).map(Requirement::Type);
            }
            Word::OpenBrace => (code.inside(at), code.after(at)),
            _ => (extent.clone(), extent.end),
        };
        let arrow = code.skip(suffix, Word::Noexcept);
        let concept = (arrow < extent.end).then(|| self.whole_name(arrow + 1..extent.end));
        Ok(Requirement::Expression {
            value: Expr {
                span: code.span(value.clone()),
                kind: ExprKind::Parenthesized(Box::new(self.expression(value))),
            },
            is_noexcept: arrow > suffix,
            concept: concept.transpose()?,
        })
    }
}
