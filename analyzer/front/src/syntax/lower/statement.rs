//! Blocks and simple statements.

use super::Lowering;
use super::declaration::Context;
use crate::syntax::ast::Expr;
use crate::syntax::ast::ExprKind;
use crate::syntax::ast::{Block, Declaration, If, Statement, StatementKind};
use crate::syntax::code::Extent;
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::scan::Place;
use crate::syntax::word::Word;

impl Lowering<'_> {
    /// A body, with its handlers if it is a function-try-block.
    pub(super) fn function_block(&mut self, extent: Extent) -> Block {
        if self.code.after(extent.start) == extent.end {
            return self.block(extent.start);
        }
        let statement = match self.try_block(extent.start) {
            Ok(kind) => self.statement_of(kind, extent.clone()),
            Err(failure) => self.unparsed_statement(extent.clone(), failure),
        };
        Block {
            statements: vec![statement],
            end: self.code.span_at(extent.end - 1),
        }
    }

    pub(super) fn block(&mut self, open: usize) -> Block {
        let code = self.code;
        let (mut at, close) = (open + 1, code.close(open));
        let is_unclosed = code.word(close) == Word::MissingBrace;
        let mut statements = Vec::new();
        while at < close {
            let (mut statement, next) = self.statement(at..close);
            // The missing brace may be this statement's, which then consumed the block's.
            if is_unclosed && next == close && code.word_before(next) == Word::CloseBrace {
                statement = self.unparsed_statement(at..close, Failure::Syntax);
            }
            statements.push(statement);
            at = next;
        }
        if is_unclosed {
            statements.push(self.unparsed_statement(close..close + 1, Failure::Syntax));
        }
        Block {
            statements,
            end: code.span_at(close),
        }
    }

    /// The statement that starts `within`, and the index after it.
    pub(super) fn statement(&mut self, within: Extent) -> (Statement, usize) {
        let start = within.start;
        match self.below(1, |this| Ok(this.statement_kind(within.clone()))) {
            Ok((kind, end)) => (self.statement_of(kind, start..end), end),
            // The statement's end could only be found by going deeper.
            Err(failure) => (self.unparsed_statement(within.clone(), failure), within.end),
        }
    }

    pub(super) fn statement_of(&self, kind: StatementKind, extent: Extent) -> Statement {
        let span = self.code.span(extent);
        Statement { kind, span }
    }

    pub(super) fn unparsed_statement(&self, extent: Extent, failure: Failure) -> Statement {
        let unparsed = self.code.unparsed(extent.clone(), failure);
        self.statement_of(StatementKind::Unparsed(unparsed), extent)
    }

    fn statement_kind(&mut self, within: Extent) -> (StatementKind, usize) {
        let (code, start) = (self.code, within.start);
        if let Some(control) = self.control(within.clone()) {
            return control;
        }
        let (end, kind) = match code.word(start) {
            Word::OpenBrace => return (StatementKind::Block(self.block(start)), code.after(start)),
            Word::Identifier if code.word(start + 1) == Word::Colon => {
                return (StatementKind::Label(code.symbol(start)), start + 2);
            }
            Word::TooDeep => (code.after(start), Err(Failure::BracketDepth)),
            // A label inside another statement of its `switch`.
            Word::Case | Word::Default if let Some(colon) = self.label_colon(within.clone()) => {
                (colon + 1, Err(Failure::Syntax))
            }
            _ => {
                let end = code.item_end(within, Place::Block);
                (end, self.terminated(start..end))
            }
        };
        let unparsed = |failure| StatementKind::Unparsed(code.unparsed(start..end, failure));
        (kind.unwrap_or_else(unparsed), end)
    }

    fn terminated(&mut self, extent: Extent) -> Parsed<StatementKind> {
        let (code, start, last) = (self.code, extent.start, extent.end - 1);
        if code.word(last) != Word::Semicolon {
            return self.macro_block(extent);
        }
        Ok(match code.word(start) {
            Word::StaticAssert => StatementKind::Empty,
            Word::Asm => {
                let operands = (start..last).any(|at| code.word(at) == Word::Identifier);
                // PTX, vISA and AMDGCN all spell a barrier with these letters.
                let may_be_barrier = (start..last).any(|at| code.text(at).contains("bar"));
                require(!operands && !may_be_barrier)?;
                StatementKind::Empty
            }
            Word::Break if start + 1 == last => StatementKind::Break,
            Word::Continue if start + 1 == last => StatementKind::Continue,
            Word::Goto => StatementKind::Goto((start + 2 == last).then(|| code.symbol(start + 1))),
            Word::Return if start + 1 == last => StatementKind::Return(None),
            Word::Return => StatementKind::Return(Some(self.with_parentheses(start + 1..last))),
            _ => self.simple(extent)?,
        })
    }

    /// Keeps parentheses around a name or a member, as `decltype(auto)` makes a reference of it.
    pub(super) fn with_parentheses(&mut self, extent: Extent) -> Expr {
        let value = self.expression(extent.clone());
        let is_wrapped = self.code.word(extent.start) == Word::OpenParen
            && self.code.after(extent.start) == extent.end;
        match value.kind {
            ExprKind::Name(_) | ExprKind::Member { .. } if is_wrapped => Expr {
                span: value.span,
                kind: ExprKind::Parenthesized(Box::new(value)),
            },
            _ => value,
        }
    }

    /// A declaration or an expression, with its `;`.
    pub(super) fn simple(&mut self, extent: Extent) -> Parsed<StatementKind> {
        let code = self.code;
        let content = extent.start..extent.end - 1;
        if content.is_empty() {
            return Ok(StatementKind::Empty);
        }
        let is_alias = matches!(code.word(extent.start), Word::Using | Word::Namespace);
        if is_alias || code.is_declaration(content.clone()) {
            return self.local(extent).map(StatementKind::Declarations);
        }
        self.try_expression(content).map(StatementKind::Expression)
    }

    pub(super) fn local(&mut self, extent: Extent) -> Parsed<Vec<Declaration>> {
        let mut declarations = Vec::with_capacity(1);
        self.declare(extent, Context::new(Place::Block), &mut declarations)?;
        Ok(declarations)
    }

    /// `SECTION("a") { .. }`, where the macro's header is missing: the block may or may not run.
    fn macro_block(&mut self, extent: Extent) -> Parsed<StatementKind> {
        let (code, start) = (self.code, extent.start);
        let body = code.macro_body(start).ok_or(Failure::Syntax)?;
        require(code.after(body) == extent.end)?;
        Ok(StatementKind::If(Box::new(If {
            is_constexpr: false,
            init: Vec::new(),
            condition: self.unparsed(start..body, Failure::Syntax),
            then: self.statement(body..extent.end).0,
            otherwise: None,
        })))
    }
}
