//! Branches, loops and `try`.

use super::Lowering;
use crate::syntax::ast::{
    Block, Declaration, Expr, ExprKind, If, Loop, RangeFor, Statement, StatementKind, Switch,
};
use crate::syntax::code::Extent;
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::word::Word;

/// A statement, and the index after it.
type Step = (StatementKind, usize);

impl Lowering<'_> {
    /// None unless a control statement with a complete header starts `within`.
    pub(super) fn control(&mut self, within: Extent) -> Option<Step> {
        let (code, start) = (self.code, within.start);
        let open = code.skip(start + 1, Word::Specifier);
        let rest = code.after(open)..within.end;
        Some(match (code.word(start), code.word(open)) {
            (Word::If, Word::OpenParen) => self.branch(open > start + 1, open, rest),
            (Word::While, Word::OpenParen) => {
                let (body, end) = self.substatement(rest);
                (self.repeat(None, code.inside(open), None, body), end)
            }
            (Word::For, Word::OpenParen) => {
                let (body, end) = self.substatement(rest);
                self.or_unparsed(start..end, |this| this.for_loop(open, body))
            }
            (Word::Switch, Word::OpenParen) => self.switch(open, rest),
            (Word::Do, _) => self.do_loop(within),
            (Word::Try, Word::OpenBrace) => {
                let end = code.handlers_end(code.after(open));
                self.or_unparsed(start..end, |this| this.try_block(open))
            }
            _ => return None,
        })
    }

    fn or_unparsed(
        &mut self,
        extent: Extent,
        lower: impl FnOnce(&mut Self) -> Parsed<StatementKind>,
    ) -> Step {
        let kind = lower(self)
            .unwrap_or_else(|failure| self.unparsed_statement(extent.clone(), failure).kind);
        (kind, extent.end)
    }

    /// The statement that a header governs, with any label or unknown macro before it.
    fn substatement(&mut self, within: Extent) -> (Statement, usize) {
        let start = within.start;
        let mut statements = Vec::new();
        let mut at = start;
        while at < within.end {
            let (statement, next) = self.statement(at..within.end);
            let is_prefix = !matches!(
                self.code.word_before(next),
                Word::Semicolon | Word::CloseBrace
            );
            if !is_prefix && statements.is_empty() {
                return (statement, next);
            }
            statements.push(statement);
            at = next;
            if !is_prefix {
                let end = self.code.span_at(at - 1);
                let block = StatementKind::Block(Block { statements, end });
                return (self.statement_of(block, start..at), at);
            }
        }
        (self.unparsed_statement(start..at, Failure::Syntax), at)
    }

    /// A declaration or expression that ends with the `;` at the end of `extent`.
    fn init(&mut self, extent: Extent) -> Statement {
        let (kind, _) = self.or_unparsed(extent.clone(), |this| this.simple(extent.clone()));
        self.statement_of(kind, extent)
    }

    /// The value to test, after the statement that declares it, if any.
    fn condition(&mut self, extent: Extent) -> (Option<Statement>, Expr) {
        if !self.code.is_condition_declaration(extent.clone()) {
            return (None, self.expression(extent));
        }
        let declarations = self.local(extent.clone()).unwrap_or_default();
        let [Declaration::Variable(variable)] = &declarations[..] else {
            return (None, self.unparsed(extent, Failure::Syntax));
        };
        let value = Expr {
            kind: ExprKind::Name(variable.name.clone()),
            span: variable.name.span,
        };
        let kind = StatementKind::Declarations(declarations);
        (Some(self.statement_of(kind, extent)), value)
    }

    /// The header of an `if` or `switch`.
    fn header(&mut self, open: usize) -> (Vec<Statement>, Expr) {
        let mut inside = self.code.inside(open);
        let mut init = Vec::new();
        if let Some(semicolon) = self.code.find(inside.clone(), Word::Semicolon) {
            init.push(self.init(inside.start..semicolon + 1));
            inside.start = semicolon + 1;
        }
        let (declaration, value) = self.condition(inside);
        init.extend(declaration);
        (init, value)
    }

    fn branch(&mut self, is_constexpr: bool, open: usize, rest: Extent) -> Step {
        let (init, condition) = self.header(open);
        let (then, mut end) = self.substatement(rest.clone());
        let mut otherwise = None;
        if end < rest.end && self.code.word(end) == Word::Else {
            let (statement, next) = self.substatement(end + 1..rest.end);
            (otherwise, end) = (Some(statement), next);
        }
        let branch = If {
            is_constexpr,
            init,
            condition,
            then,
            otherwise,
        };
        (StatementKind::If(Box::new(branch)), end)
    }

    fn repeat(
        &mut self,
        init: Option<Statement>,
        test: Extent,
        step: Option<Expr>,
        body: Statement,
    ) -> StatementKind {
        let (test_declaration, condition) =
            (!test.is_empty()).then(|| self.condition(test)).unzip();
        StatementKind::Loop(Box::new(Loop {
            init,
            test_declaration: test_declaration.flatten(),
            condition,
            step,
            body,
        }))
    }

    fn for_loop(&mut self, open: usize, body: Statement) -> Parsed<StatementKind> {
        let code = self.code;
        let (mut at, close) = (open + 1, code.close(open));
        let mut init = None;
        if let Some(first) = code.find(at..close, Word::Semicolon) {
            init = (first > at).then(|| self.init(at..first + 1));
            at = first + 1;
        }
        if let Some(second) = code.find(at..close, Word::Semicolon) {
            let step = (second + 1 < close).then(|| self.expression(second + 1..close));
            return Ok(self.repeat(init, at..second, step, body));
        }
        let colon = code.find(at..close, Word::Colon).ok_or(Failure::Syntax)?;
        let element = self.local(at..colon)?.pop();
        let is_variable = |element: &Declaration| {
            matches!(element, Declaration::Variable(_) | Declaration::Bindings(_))
        };
        Ok(StatementKind::RangeFor(Box::new(RangeFor {
            init,
            element: element.filter(is_variable).ok_or(Failure::Syntax)?,
            range: self.expression(colon + 1..close),
            body,
        })))
    }

    fn do_loop(&mut self, within: Extent) -> Step {
        let code = self.code;
        let (body, keyword) = self.substatement(within.start + 1..within.end);
        let has_test =
            code.word(keyword) == Word::While && code.word(keyword + 1) == Word::OpenParen;
        let test_end = if has_test {
            code.after(keyword + 1)
        } else {
            keyword
        };
        let end = code.skip(test_end, Word::Semicolon);
        self.or_unparsed(within.start..end, |this| {
            require(has_test && end > test_end)?;
            let test = this.expression(code.inside(keyword + 1));
            Ok(StatementKind::DoWhile(Box::new(body), test))
        })
    }

    fn switch(&mut self, open: usize, rest: Extent) -> Step {
        let code = self.code;
        let (mut init, value) = self.header(open);
        let mut cases: Vec<(Option<Expr>, Vec<Statement>)> = Vec::new();
        if rest.is_empty() || code.word(rest.start) != Word::OpenBrace {
            let mut at = rest.start;
            while let Some(colon) = self.label_colon(at..rest.end) {
                cases.push((self.label_value(at..colon), Vec::new()));
                at = colon + 1;
            }
            let (statement, end) = self.substatement(at..rest.end);
            return self.or_unparsed(open - 1..end, |_| {
                cases.last_mut().ok_or(Failure::Syntax)?.1.push(statement);
                Ok(StatementKind::Switch(Box::new(Switch {
                    init,
                    value,
                    cases,
                })))
            });
        }
        let (mut at, close) = (rest.start + 1, code.close(rest.start));
        while at < close {
            if let Some(colon) = self.label_colon(at..close) {
                cases.push((self.label_value(at..colon), Vec::new()));
                at = colon + 1;
                continue;
            }
            let (statement, next) = self.statement(at..close);
            match cases.last_mut() {
                Some((_, statements)) => statements.push(statement),
                None => init.push(statement),
            }
            at = next;
        }
        let switch = Switch { init, value, cases };
        (StatementKind::Switch(Box::new(switch)), close + 1)
    }

    /// None for `default`.
    fn label_value(&mut self, label: Extent) -> Option<Expr> {
        (self.code.word(label.start) == Word::Case)
            .then(|| self.expression(label.start + 1..label.end))
    }

    /// The `:` of the `case` or `default` that starts `within`.
    pub(super) fn label_colon(&self, within: Extent) -> Option<usize> {
        let code = self.code;
        if !matches!(code.word(within.start), Word::Case | Word::Default) {
            return None;
        }
        let mut conditionals = 0;
        for at in code.outermost(within.start + 1..within.end) {
            match code.word(at) {
                Word::Question => conditionals += 1,
                Word::Colon if conditionals == 0 => return Some(at),
                Word::Colon => conditionals -= 1,
                Word::Semicolon | Word::Default => break,
                word if word.starts_statement() => break,
                _ => {}
            }
        }
        None
    }

    /// The block at `open` and its handlers.
    pub(super) fn try_block(&mut self, open: usize) -> Parsed<StatementKind> {
        let code = self.code;
        let mut handlers = Vec::new();
        let mut at = code.after(open);
        while code.word(at) == Word::Catch {
            let body = code.after(at + 1);
            require(code.word(at + 1) == Word::OpenParen && code.word(body) == Word::OpenBrace)?;
            let catches_all = code.word(at + 2) == Word::Ellipsis;
            let parameter = (!catches_all).then(|| self.parameter(code.inside(at + 1)));
            handlers.push((parameter.transpose()?, self.block(body)));
            at = code.after(body);
        }
        Ok(StatementKind::Try(self.block(open), handlers))
    }
}
