//! Declarations.

use std::sync::Arc;

use super::{Expr, Name, Symbol, TemplateArgument, TypeExpr};
use crate::source::Span;
use crate::syntax::LazyBody;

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
    /// A class definition or forward declaration. A named class with declarators is emitted as this
    /// first, then as its variables.
    Class(Arc<Class>),
    Enum(Arc<Enum>),
    /// One variable for each declarator, including data members.
    Variable(Variable),
    /// `auto [a, b] = e;`.
    Bindings(Bindings),
    /// A function, including a friend that is defined in its class.
    Function(Function),
    /// `template void f<int>(int);` and `template class C<int>;`. The function has no body.
    Instantiation(Box<Declaration>),
    /// An instantiation after `extern`, so another unit holds the instance.
    ExternInstantiation(Box<Declaration>),
    /// A deduction guide for the named class template.
    Guide(Function),
    Unparsed(Unparsed),
}

/// Text that could not be parsed.
#[derive(Clone, Debug)]
pub struct Unparsed {
    pub span: Span,
    /// The text's identifiers in order. Whatever they name may have been used or declared here.
    pub identifiers: Vec<Symbol>,
    /// The text contains a `return`, `break`, `continue` or `goto`.
    pub has_jump: bool,
    /// The limit that stopped the parse, in words. None for a syntax error.
    pub limit: Option<&'static str>,
}

/// One `template <...>` head. An explicit specialisation has no parameters.
#[derive(Clone, Debug, Default)]
pub struct TemplateHead {
    pub parameters: Vec<TemplateParameter>,
    pub requires: Option<Box<Expr>>,
}

impl TemplateHead {
    pub fn is_constrained(&self) -> bool {
        self.requires.is_some() || self.parameters.iter().any(|it| it.concept.is_some())
    }
}

#[derive(Clone, Debug)]
pub struct TemplateParameter {
    pub name: Option<Symbol>,
    pub kind: TemplateParameterKind,
    pub pack: bool,
    pub default: Option<TemplateArgument>,
    /// A concept in place of `typename`, or before `auto`.
    pub concept: Option<Box<Name>>,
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

/// The attributes that change size or alignment.
#[derive(Clone, Debug, Default)]
pub struct LayoutAttributes {
    /// `alignas(..)` and `aligned(..)`.
    pub alignments: Vec<TemplateArgument>,
    pub packed: bool,
    /// The `#pragma pack` value in force.
    pub pack: Option<u32>,
    /// `no_unique_address`.
    pub may_overlap: bool,
    /// Another attribute that affects layout.
    pub unknown: bool,
}

#[derive(Debug)]
pub struct Class {
    /// Outermost first: a member class defined outside its template has several.
    pub templates: Vec<TemplateHead>,
    /// A specialisation has arguments on its last segment.
    pub name: Option<Name>,
    pub union: bool,
    pub is_final: bool,
    pub bases: Vec<Base>,
    /// None for a forward declaration.
    /// An anonymous union or struct member is a `Variable` with an empty name.
    pub members: Option<Vec<Declaration>>,
    pub layout: LayoutAttributes,
    /// The last identifier of the name, or else the class key.
    pub span: Span,
}

#[derive(Debug)]
pub struct Base {
    pub ty: TypeExpr,
    pub is_virtual: bool,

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
    /// The keyword `static` itself, which gives a name internal linkage.
    pub is_internal: bool,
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
    /// A concept is kept as a variable template of type `bool`.
    pub is_concept: bool,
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
    /// From the first specifier, or from a later declarator, to the end of the initializer.
    pub span: Span,
    /// The whole declaration with its `;`, if this is its only declarator.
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
    /// `= e`, where `e` is not a braced list.
    Copy(Expr),
    /// `(a, b)`, `{a, b}` or `= {a, b}`.
    Arguments(Arguments),
}

#[derive(Clone, Debug)]
pub struct Arguments {
    pub values: Vec<Expr>,
    pub braced: bool,
    /// The span, including the brackets.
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
    /// The trailing return type where there is one.
    /// None for constructors, destructors and lambdas without one.
    pub result: Option<TypeExpr>,
    /// Ends in a C `...`.
    pub variadic: bool,
    /// A `const` member function, or a lambda that isn't `mutable`.
    pub is_const: bool,
    pub receiver: Receiver,
    pub requires: Option<Box<Expr>>,
    /// `volatile`, `__restrict` or `static` follows the parameters.
    pub has_rare_suffix: bool,
    pub exceptions: Exceptions,
    /// The attributes of this declaration alone.
    pub attributes: Vec<KernelAttribute>,
}

/// An attribute of a function or lambda that affects a kernel's signature or launch.
#[derive(Clone, Debug)]
pub struct KernelAttribute {
    /// The name without its namespace.
    pub name: Symbol,
    pub arguments: Vec<Expr>,
}

/// A member function's ref-qualifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Receiver {
    #[default]
    Any,
    Lvalue,
    Rvalue,
}

/// A function's exception specification.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exceptions {
    #[default]
    Allowed,
    /// A bare `noexcept`.
    RuledOut,
    /// `noexcept(..)` or `throw(..)`.
    Conditional,
}

#[derive(Debug)]
pub enum FunctionBody {
    /// The function is only declared, or is pure virtual.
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
    /// A concept before `auto`.
    pub concept: Option<Box<Name>>,
    pub span: Span,
}

impl Variable {
    pub fn initial_values(&self) -> &[Expr] {
        match &self.initializer {
            Some(Initializer::Copy(value)) => std::slice::from_ref(value),
            Some(Initializer::Arguments(arguments)) => &arguments.values,
            None => &[],
        }
    }
}
