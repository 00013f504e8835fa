//! Names and types.

use std::sync::Arc;

use super::{Builtin, Class, Enum, Expr, Parameter, Symbol};
use crate::source::Span;

/// The template that `T C::*` is an instance of, with the arguments `T` and `C`.
pub const MEMBER_POINTER: &str = "__member_pointer";

/// `::a::b<int>::c`.
/// Operators are named as in `operator()`, `operator+=`, `operator new`; destructors as in `~T`.
#[derive(Clone, Debug)]
pub struct Name {
    pub root: NameRoot,
    /// Empty only after `NameRoot::Type`.
    pub segments: Vec<Segment>,
    /// The name follows `typename`.
    pub has_typename: bool,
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

/// A bare name is always `Type`, whatever it turns out to name.
/// `f(x)` and `a[1]` are always `Expression`, unless they start with a type keyword.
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
    /// The result, the parameters, and whether the function has neither `noexcept` nor a C `...`.
    Function(Box<TypeExpr>, Vec<Parameter>, bool),
    /// A class defined in place, as in `struct { .. } x;`. The declarators of one definition share it.
    Class(Arc<Class>),
    Enum(Arc<Enum>),
    /// Types with `vector_size` or a similar attribute, and whatever else is not modelled.
    Unknown,
}

impl Name {
    /// The identifier, if that is the whole name.
    pub fn simple(&self) -> Option<Symbol> {
        match (&self.root, self.segments.as_slice()) {
            (
                NameRoot::Relative,
                [
                    Segment {
                        identifier,
                        arguments: None,
                    },
                ],
            ) => Some(*identifier),
            _ => None,
        }
    }

    /// The identifier that ordinary lookup starts from.
    pub fn first(&self) -> Option<Symbol> {
        matches!(self.root, NameRoot::Relative)
            .then(|| self.segments.first())
            .flatten()
            .map(|first| first.identifier)
    }

    pub fn last(&self) -> Symbol {
        self.segments
            .last()
            .map_or_else(Symbol::default, |last| last.identifier)
    }

    pub fn last_arguments(&self) -> Option<&[TemplateArgument]> {
        self.segments.last()?.arguments.as_deref()
    }
}

impl TypeExpr {
    pub fn holds_auto(&self) -> bool {
        match self {
            TypeExpr::Auto | TypeExpr::DecltypeAuto => true,
            TypeExpr::Const(inner)
            | TypeExpr::Volatile(inner)
            | TypeExpr::Restrict(inner)
            | TypeExpr::Pointer(inner)
            | TypeExpr::Reference(inner)
            | TypeExpr::RvalueReference(inner) => inner.holds_auto(),
            _ => false,
        }
    }

    /// `int(a)` is parsed as a function type, but is a cast where `a` is a value.
    pub fn as_cast_of_name(&self) -> Option<(&TypeExpr, &Name)> {
        let TypeExpr::Function(result, parameters, _) = self else {
            return None;
        };
        match parameters.as_slice() {
            [
                Parameter {
                    name: None,
                    ty: TypeExpr::Named(name),
                    pack: false,
                    ..
                },
            ] => Some((result, name)),
            _ => None,
        }
    }

    pub fn without_const_reference(&self) -> &TypeExpr {
        match self {
            TypeExpr::Const(inner)
            | TypeExpr::Reference(inner)
            | TypeExpr::RvalueReference(inner) => inner.without_const_reference(),
            other => other,
        }
    }
}
