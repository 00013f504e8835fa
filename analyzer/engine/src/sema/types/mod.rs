//! Interned types: two types are the same exactly when they are equal.

mod table;

use std::rc::Rc;

use syclcheck_front::syntax::ast::Builtin;

use crate::library::Item;
use crate::sema::entities::{
    AliasId, ClassId, ClosureId, EnumId, FunctionId, InstanceId, StaticId, TemplateId,
};

pub use table::Types;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    index: u32,
    qualifiers: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Unknown,
    /// Substitution failed, which rules a template out.
    Invalid,
    Null,
    Builtin(Builtin),
    Pointer(Type),
    Reference(Type),
    RvalueReference(Type),
    Array(Type, Option<u64>),
    /// The result, the parameters, and whether the function has neither `noexcept` nor a C `...`.
    Function(Type, Rc<[Type]>, bool),
    Class(ClassId),
    Enum(EnumId),
    Closure(ClosureId),
    Library(&'static Item, Rc<[Argument]>),
}

/// A template's argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Type),
    Value(Type, i128),
    /// A pointer or a reference, with that type.
    Address(Type, Referent),
    Template(TemplateName),
    Pack(Rc<[Argument]>),
    Unknown,
}

/// What a template argument points or refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Null,
    Variable(StaticId),
    Function(InstanceId),
    /// An overloaded name and its explicit arguments, until the parameter's type has chosen one
    /// function.
    Overloads(Rc<Vec<FunctionId>>, Option<Rc<[Argument]>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemplateName {
    Class(TemplateId),
    Alias(AliasId),
    Library(&'static Item),
}

impl Argument {
    pub fn ty(&self) -> Type {
        match self {
            Argument::Type(ty) => *ty,
            _ => Type::UNKNOWN,
        }
    }

    pub fn value(&self) -> Option<i128> {
        match self {
            Argument::Value(_, value) => Some(*value),
            _ => None,
        }
    }

    pub fn int(value: i64) -> Argument {
        Argument::Value(Type::INT, value.into())
    }

    /// A number of dimensions, where zero means unknown.
    pub fn dimensions(count: usize) -> Argument {
        match count {
            0 => Argument::Unknown,
            _ => Argument::Value(Type::INT, count as i128),
        }
    }

    /// The arguments with each pack's elements in its place.
    pub fn flatten(arguments: &[Argument]) -> Vec<Argument> {
        arguments
            .iter()
            .flat_map(Argument::elements)
            .cloned()
            .collect()
    }

    fn elements(&self) -> &[Argument] {
        match self {
            Argument::Pack(elements) => elements,
            single => std::slice::from_ref(single),
        }
    }
}

const CONST: u8 = 1;
const VOLATILE: u8 = 2;
const RESTRICT: u8 = 4;
/// After `UNKNOWN`, `INVALID` and `NULL`.
const FIRST_BUILTIN: u32 = 3;

impl Type {
    pub const UNKNOWN: Type = Type::at(0);
    pub const INVALID: Type = Type::at(1);
    pub const NULL: Type = Type::at(2);
    pub const VOID: Type = Type::of(Builtin::Void);
    pub const BOOL: Type = Type::of(Builtin::Bool);
    pub const INT: Type = Type::of(Builtin::Int);
    pub const SIZE: Type = Type::of(Builtin::UnsignedLong);

    const fn at(index: u32) -> Type {
        Type {
            index,
            qualifiers: 0,
        }
    }

    pub const fn of(builtin: Builtin) -> Type {
        Type::at(FIRST_BUILTIN + builtin as u32)
    }

    pub fn builtin(self) -> Option<Builtin> {
        Builtin::ALL
            .get(self.index.checked_sub(FIRST_BUILTIN)? as usize)
            .copied()
    }

    /// True for an invalid type too.
    pub fn is_unknown(self) -> bool {
        self.index <= Type::INVALID.index
    }

    pub fn is_invalid(self) -> bool {
        self.index == Type::INVALID.index
    }

    pub fn is_const(self) -> bool {
        self.qualifiers & CONST != 0
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers & VOLATILE != 0
    }

    pub fn is_restrict(self) -> bool {
        self.qualifiers & RESTRICT != 0
    }

    pub fn unqualified(self) -> Type {
        Type::at(self.index)
    }

    pub fn constant(self) -> Type {
        self.const_if(true)
    }

    pub fn const_if(self, is_const: bool) -> Type {
        Type {
            qualifiers: self.qualifiers | if is_const { CONST } else { 0 },
            ..self
        }
    }

    pub fn volatile(self) -> Type {
        Type {
            qualifiers: self.qualifiers | VOLATILE,
            ..self
        }
    }

    pub fn restricted(self) -> Type {
        Type {
            qualifiers: self.qualifiers | RESTRICT,
            ..self
        }
    }

    pub fn without_const(self) -> Type {
        Type {
            qualifiers: self.qualifiers & !CONST,
            ..self
        }
    }

    pub fn without_volatile(self) -> Type {
        Type {
            qualifiers: self.qualifiers & !VOLATILE,
            ..self
        }
    }
}
