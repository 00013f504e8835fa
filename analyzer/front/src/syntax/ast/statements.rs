//! Statements.

use super::{Declaration, Expr, Parameter, Symbol, Unparsed};
use crate::source::Span;

#[derive(Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// The closing brace.
    pub end: Span,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    /// `;`, `static_assert` and `asm` without operands.
    Empty,
    Expression(Expr),
    /// In a body, `T x(y);` is always a variable, and `f(x);` is always a call.
    Declarations(Vec<Declaration>),
    Block(Block),
    If(Box<If>),
    /// `for` and `while`.
    Loop(Box<Loop>),
    DoWhile(Box<Statement>, Expr),
    RangeFor(Box<RangeFor>),
    Switch(Box<Switch>),
    Return(Option<Expr>),
    Break,
    Continue,
    /// None for a computed `goto`.
    Goto(Option<Symbol>),
    /// A label alone: the statement that it marks follows as its sibling.
    Label(Symbol),
    Try(Block, Vec<(Option<Parameter>, Block)>),
    Unparsed(Unparsed),
}

/// `if (T x = e)` is lowered to an `init` and the condition `x`; `while` and `switch` likewise.
#[derive(Debug)]
pub struct If {
    pub is_constexpr: bool,
    pub init: Vec<Statement>,
    pub condition: Expr,
    pub then: Statement,
    pub otherwise: Option<Statement>,
}

#[derive(Debug)]
pub struct Loop {
    pub init: Option<Statement>,
    /// The declaration of `while (T x = e)`, which runs before each test.
    pub test_declaration: Option<Statement>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Statement,
}

#[derive(Debug)]
pub struct RangeFor {
    pub init: Option<Statement>,
    /// A `Variable` or `Bindings` without an initializer.
    pub element: Declaration,
    pub range: Expr,
    pub body: Statement,
}

#[derive(Debug)]
pub struct Switch {
    pub init: Vec<Statement>,
    pub value: Expr,
    /// One entry for each label, in order, where `None` is `default`. Control falls through from
    /// one to the next.
    pub cases: Vec<(Option<Expr>, Vec<Statement>)>,
}
