//! Expressions.

use std::sync::Arc;

use super::{
    Arguments, Block, Builtin, LiteralType, Name, Parameter, Signature, Symbol, TemplateArgument,
    TemplateHead, TypeExpr, Unparsed,
};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Parentheses are dropped, except where they change what `decltype` or `decltype(auto)` gives.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Integers, characters, `true` and `false`, with the type that the language gives them.
    Integer(u64, LiteralType),
    Float(f64, Builtin),
    /// Adjacent string literals, joined. Holds the length in characters without the final zero; one
    /// letter for each argument that it takes as a `printf` format, such as `s*p`; and the text, if
    /// it is short and of plain characters.
    String(u64, Symbol, Option<Symbol>),
    Null,
    This,
    Name(Name),
    Parenthesized(Box<Expr>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    /// `a = b`, or with an operator `a += b`.
    Assign(Option<BinaryOperator>, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `f(a)`, and `T(a)` or `T{a}` where `T` is a name. Only name lookup tells them apart.
    Call(Box<Expr>, Arguments),
    /// `int(a)`, `decltype(x){a}`, `(T){a}`.
    Construct(Box<TypeExpr>, Arguments),
    Member {
        object: Box<Expr>,
        arrow: bool,
        name: Name,
    },
    Subscript(Box<Expr>, Box<Expr>),
    /// `(T)e` and the named casts. Where `T` is a bare name it may be a value: `(a) - b`, `(f)(x)`.
    Cast(Box<TypeExpr>, Box<Expr>),
    /// A bare name is `Type`, as in a template argument.
    SizeOf(Box<TemplateArgument>),
    AlignOf(Box<TemplateArgument>),
    SizeOfPack(Symbol),
    New(Box<New>),
    Delete(Box<Expr>),
    Throw(Option<Box<Expr>>),
    Lambda(Arc<Lambda>),
    /// `{a, b}` with no type before it.
    List(Arguments),
    /// `.field = e` in a list.
    Designated(Symbol, Box<Expr>),
    /// `e...` in an argument list.
    Expansion(Box<Expr>),
    /// `(left op ... op right)`; one side is absent in a unary fold.
    Fold(BinaryOperator, Option<Box<Expr>>, Option<Box<Expr>>),
    Requires(Box<Requires>),
    /// `typeid(..)`, `noexcept(..)`, `offsetof` and literals with a suffix: a value of unknown type
    /// that runs nothing.
    Opaque,
    Unparsed(Unparsed),
}

/// `requires (T a) { .. }`.
#[derive(Clone, Debug)]
pub struct Requires {
    pub parameters: Vec<Parameter>,
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Debug)]
pub enum Requirement {
    /// `e;` or `{ e } noexcept -> Concept;`, with `e` as `Parenthesized`.
    Expression {
        value: Expr,
        is_noexcept: bool,
        concept: Option<Name>,
    },
    Type(TypeExpr),
    /// `requires e;`.
    Nested(Expr),
}

#[derive(Clone, Debug)]
pub struct New {
    /// For `new T[n][4]`, `T[4]`.
    pub ty: TypeExpr,
    pub count: Option<Expr>,
    pub placement: Vec<Expr>,
    pub arguments: Option<Arguments>,
}

#[derive(Debug)]
pub struct Lambda {
    pub default: Option<CaptureMode>,
    pub captures: Vec<Capture>,
    pub template: Option<TemplateHead>,
    pub signature: Signature,
    pub body: Block,
    /// The `[`.
    pub introducer: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureMode {
    Copy,
    Reference,
}

/// A capture. `this` is named `this`, by `Reference`, and `*this` is named `this`, by `Copy`.
#[derive(Debug)]
pub struct Capture {
    pub name: Symbol,
    pub mode: CaptureMode,
    pub initializer: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    AddressOf,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Comma,
}

impl Expr {
    pub fn simple_name(&self) -> Option<Symbol> {
        match &self.kind {
            ExprKind::Name(name) => name.simple(),
            _ => None,
        }
    }
}

impl BinaryOperator {
    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Equal
                | Self::NotEqual
                | Self::Less
                | Self::LessEqual
                | Self::Greater
                | Self::GreaterEqual
        )
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::And => "&&",
            Self::Or => "||",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::Comma => ",",
        }
    }
}
