//! The typed syntax tree. It keeps what evaluation needs, and names are not resolved yet.

use std::sync::Arc;

use super::LazyBody;
pub use crate::preprocess::Symbol;
use crate::source::Span;

/// A translation unit. Declarations are shared between the units that expand a header alike.
#[derive(Debug, Default)]
pub struct Unit {
    pub declarations: Vec<Arc<Declaration>>,
    /// Every attribute of the unit in any syntax, those in unparsed bodies too.
    pub attributes: Vec<Attribute>,
}

/// `[[intel::name(..)]]` or `__attribute__((name(..)))`, without its namespace.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: Symbol,
    pub span: Span,
}

// Names and types

/// `::a::b<int>::c`. Operators are named as in `operator()`, `operator+=`, `operator new`; destructors as in `~T`.
#[derive(Clone, Debug)]
pub struct Name {
    pub root: NameRoot,
    /// Empty only after `NameRoot::Type`.
    pub segments: Vec<Segment>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NameRoot {
    Relative,
    Global,
    /// `decltype(x)::member`.
    Type(Box<TypeExpr>),
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub identifier: Symbol,
    pub arguments: Option<Vec<TemplateArgument>>,
}

#[derive(Clone, Debug)]
pub struct TemplateArgument {
    pub kind: TemplateArgumentKind,
    /// Followed by `...`.
    pub expands: bool,
    pub span: Span,
}

/// A bare name is always `Type`, whatever it turns out to name. `f(x)` and `a[1]` are always `Expression`,
/// unless they start with a type keyword.
#[derive(Clone, Debug)]
pub enum TemplateArgumentKind {
    Type(TypeExpr),
    Expression(Expr),
}

/// A type with its declarator applied: `int *a[3]` is `Array(Pointer(int))`.
#[derive(Clone, Debug)]
pub enum TypeExpr {
    Builtin(Builtin),
    Named(Name),
    /// `class Name` or `struct Name`, which declares the name if nothing else has.
    Elaborated(Name),
    Auto,
    DecltypeAuto,
    Decltype(Box<Expr>),
    Const(Box<TypeExpr>),
    Volatile(Box<TypeExpr>),
    /// `* __restrict`.
    Restrict(Box<TypeExpr>),
    Pointer(Box<TypeExpr>),
    Reference(Box<TypeExpr>),
    RvalueReference(Box<TypeExpr>),
    Array(Box<TypeExpr>, Option<Box<Expr>>),
    Function(Box<TypeExpr>, Vec<Parameter>),
    /// A class defined in place, as in `struct { .. } x;`. The declarators of one definition share it.
    Class(Arc<Class>),
    Enum(Arc<Enum>),
    /// Pointers to members, types with `vector_size` and its kin, and whatever else is not modelled.
    Unknown,
}

/// Only the language's keywords: `size_t` and `uint8_t` are `Named`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Void,
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    WideChar,
    Char8,
    Char16,
    Char32,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Float16,
    Float,
    Double,
    LongDouble,
}

// Declarations

#[derive(Debug)]
pub enum Declaration {
    /// `namespace a::b` is nested. `extern "C" { }` is dissolved into its parent.
    Namespace {
        name: Option<Symbol>,
        inline: bool,
        members: Vec<Arc<Declaration>>,
    },
    NamespaceAlias(Symbol, Name),
    UsingNamespace(Name),
    /// `using a::b;`, and `using Base::Base;`.
    Using(Name),
    /// `using A = B;` and `typedef`.
    Alias(Alias),
    /// A definition or a forward declaration. One with declarators comes first as this, where it has a name.
    Class(Arc<Class>),
    Enum(Arc<Enum>),
    /// One for each declarator; data members too.
    Variable(Variable),
    /// `auto [a, b] = e;`.
    Bindings(Bindings),
    /// Friends that are defined in the class too.
    Function(Function),
    /// `template void f<int>(int);` and `template class C<int>;`. The function has no body.
    Instantiation(Box<Declaration>),
    /// A deduction guide for the named class template.
    Guide(Function),
    Unparsed(Unparsed),
}

/// Text that could not be parsed.
#[derive(Clone, Debug)]
pub struct Unparsed {
    pub span: Span,
    /// Its identifiers in order: whatever they name may have been used or declared here.
    pub identifiers: Vec<Symbol>,
    /// The limit that stopped the parse, in words; none for a syntax error.
    pub limit: Option<&'static str>,
}

/// One `template <...>` head. An explicit specialisation has no parameters.
#[derive(Clone, Debug, Default)]
pub struct TemplateHead {
    pub parameters: Vec<TemplateParameter>,
    /// It has a `requires` clause or a concept in place of `typename`.
    pub constrained: bool,
}

#[derive(Clone, Debug)]
pub struct TemplateParameter {
    pub name: Option<Symbol>,
    pub kind: TemplateParameterKind,
    pub pack: bool,
    pub default: Option<TemplateArgument>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TemplateParameterKind {
    Type,
    Value(TypeExpr),
    Template,
}

#[derive(Debug)]
pub struct Alias {
    pub template: Option<TemplateHead>,
    pub name: Symbol,
    pub ty: TypeExpr,
}

/// What changes size or alignment.
#[derive(Clone, Debug, Default)]
pub struct LayoutAttributes {
    /// `alignas(..)` and `aligned(..)`.
    pub alignments: Vec<TemplateArgument>,
    pub packed: bool,
    /// The `#pragma pack` value in force.
    pub pack: Option<u32>,
    /// Another attribute that bears on layout, such as `no_unique_address`.
    pub unknown: bool,
}

#[derive(Debug)]
pub struct Class {
    /// Outermost first: a member class defined outside its template has several.
    pub templates: Vec<TemplateHead>,
    /// A specialisation has arguments on its last segment.
    pub name: Option<Name>,
    pub union: bool,
    pub bases: Vec<Base>,
    /// None for a forward declaration. An anonymous union or struct member is a `Variable` with an empty name.
    pub members: Option<Vec<Declaration>>,
    pub layout: LayoutAttributes,
    /// The last identifier of the name, or else the class key.
    pub span: Span,
}

#[derive(Debug)]
pub struct Base {
    pub ty: TypeExpr,
    pub is_virtual: bool,
    pub public: bool,
    pub expands: bool,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Option<Symbol>,
    pub scoped: bool,
    pub underlying: Option<TypeExpr>,
    pub enumerators: Vec<(Symbol, Option<Expr>)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Specifiers {
    /// `static` or `thread_local`.
    pub is_static: bool,
    pub is_extern: bool,
    /// `constexpr` or `consteval`.
    pub is_constexpr: bool,
    pub is_inline: bool,
    pub is_virtual: bool,
    pub is_explicit: bool,
    pub is_friend: bool,
    pub is_mutable: bool,
    /// Declared under `private:` or `protected:`.
    pub is_hidden: bool,
    /// Declared with `extern "C"`.
    pub c_linkage: bool,
}

#[derive(Debug)]
pub struct Variable {
    pub templates: Vec<TemplateHead>,
    pub specifiers: Specifiers,
    pub name: Name,
    pub ty: TypeExpr,
    pub initializer: Option<Initializer>,
    pub bit_width: Option<Expr>,
    pub layout: LayoutAttributes,
    /// From the first specifier (for later declarators, from the declarator) to the end of the initializer.
    pub span: Span,
    /// The declaration as a whole, with its `;`, where this is its only declarator.
    pub statement: Option<Span>,
    /// The written type without the declarator.
    pub type_span: Span,
}

#[derive(Debug)]
pub struct Bindings {
    pub ty: TypeExpr,
    pub names: Vec<Symbol>,
    /// None in a range-based `for`.
    pub initializer: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Initializer {
    /// `= e`, where `e` is no braced list.
    Copy(Expr),
    /// `(a, b)`, `{a, b}` or `= {a, b}`.
    Arguments(Arguments),
}

#[derive(Clone, Debug)]
pub struct Arguments {
    pub values: Vec<Expr>,
    pub braced: bool,
    /// With the brackets.
    pub span: Span,
}

#[derive(Debug)]
pub struct Function {
    /// Outermost first: a member defined outside its class template has the class's head too.
    pub templates: Vec<TemplateHead>,
    pub specifiers: Specifiers,
    /// A conversion function is named `operator` alone, and `result` is its target.
    pub name: Name,
    pub signature: Signature,
    pub member_initializers: Vec<(Name, Arguments)>,
    pub body: FunctionBody,
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// Empty for `(void)`.
    pub parameters: Vec<Parameter>,
    /// The trailing return type where there is one. None for constructors, destructors and lambdas without one.
    pub result: Option<TypeExpr>,
    /// Ends in a C `...`.
    pub variadic: bool,
    /// A `const` member function, or a lambda that isn't `mutable`.
    pub is_const: bool,
}

#[derive(Debug)]
pub enum FunctionBody {
    /// Only declared; pure virtual functions too.
    Absent,
    Defaulted,
    Deleted,
    Present(LazyBody),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Option<Symbol>,
    pub ty: TypeExpr,
    pub pack: bool,
    pub default: Option<Expr>,
    pub span: Span,
}

// Statements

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
    Goto,
    /// A label alone: the statement that it marks follows as its sibling.
    Label,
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
    /// One for each label, in order; none stands for `default`. Control falls from one into the next.
    pub cases: Vec<(Option<Expr>, Vec<Statement>)>,
}

// Expressions

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Parentheses are dropped, except in `Decltype`, where `(x)` stays as `Parenthesized`.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Integers, characters, `true` and `false`, with the type that the language gives them.
    Integer(u64, Builtin),
    Float(f64, Builtin),
    /// Adjacent literals joined; the length in characters without the final zero.
    String(u64),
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
    /// `typeid(..)`, `noexcept(..)`, `requires`, `offsetof` and literals with a suffix: a value of no
    /// known type that runs nothing.
    Opaque,
    Unparsed(Unparsed),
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

/// `this` is named `this`, by `Reference`; `*this` is the same by `Copy`.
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
