//! Types and names in canonical form: equal terms share a substitution.

use std::rc::Rc;

use syclcheck_front::syntax::ast::Builtin;

/// A type, or another template argument.
#[derive(Clone, PartialEq, Eq)]
pub enum Term {
    /// Always spelled out.
    Code(&'static str),
    /// A pointer, reference, qualifier or pack expansion, by its code.
    Derived(&'static str, Rc<Term>),
    Array(Length, Rc<Term>),
    Parameter {
        index: usize,
        pack: bool,
    },
    Name(Rc<Name>),
    /// A template with its arguments.
    Instance(Rc<Name>, Rc<[Term]>),
    Value(Rc<Term>, i128),
    /// A template parameter that is a value, with its type.
    ValueParameter(usize, Rc<Term>),
    /// Already mangled.
    Expression(Rc<str>),
    Pack(Rc<[Term]>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Absent,
    Number(u64),
    Parameter(usize),
}

#[derive(PartialEq, Eq)]
pub struct Name {
    pub parent: Parent,
    pub part: Part,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Parent {
    Global,
    Std,
    Scope(Term),
    Function(Rc<Function>),
}

#[derive(PartialEq, Eq)]
pub enum Part {
    Identifier(&'static str),
    /// Its mangled name, and what tells it from its overloads.
    Function(String, usize),
    /// Its parameters, and how many lambdas with the same come before it.
    Closure(Rc<[Term]>, usize),
}

#[derive(PartialEq, Eq)]
pub struct Function {
    pub name: Term,
    pub is_const: bool,
    /// A template's result, then the parameters. Empty for `main` and C functions.
    pub signature: Vec<Term>,
}

const MAX_PARTS: usize = 4_096;

pub const VOID: Term = Term::Code("v");

impl Parent {
    pub fn child(self, identifier: &'static str) -> Rc<Name> {
        self.with(Part::Identifier(identifier))
    }

    pub fn with(self, part: Part) -> Rc<Name> {
        Rc::new(Name { parent: self, part })
    }
}

impl Term {
    pub fn builtin(builtin: Builtin) -> Term {
        use Builtin::*;
        Term::Code(match builtin {
            Void => "v",
            Bool => "b",
            Char | UnsignedPlainChar => "c",
            SignedChar => "a",
            UnsignedChar => "h",
            WideChar | WideChar16 => "w",
            Char8 => "Du",
            Char16 => "Ds",
            Char32 => "Di",
            Short => "s",
            UnsignedShort => "t",
            Int => "i",
            UnsignedInt => "j",
            Long | Long32 => "l",
            UnsignedLong | UnsignedLong32 => "m",
            LongLong => "x",
            UnsignedLongLong => "y",
            Float16 => "DF16_",
            Float => "f",
            Double => "d",
            LongDouble | LongDouble64 => "e",
        })
    }

    /// A name that is a template's only where there are arguments.
    pub fn named(name: Rc<Name>, arguments: Vec<Term>) -> Term {
        match arguments.is_empty() {
            true => Term::Name(name),
            false => Term::Instance(name, arguments.into()),
        }
    }

    pub fn derived(self, code: &'static str) -> Term {
        match (code, self) {
            ("R" | "O", same @ Term::Derived("R", _)) => same,
            ("R" | "O", Term::Derived("O", inner)) => Term::Derived(code, inner),
            (_, inner) => Term::Derived(code, Rc::new(inner)),
        }
    }

    pub fn qualified(self, is_const: bool, is_volatile: bool) -> Term {
        match (self, is_const, is_volatile) {
            (same, false, false) | (same @ Term::Derived("R" | "O", _), ..) => same,
            (Term::Array(length, element), ..) => {
                let element = Rc::unwrap_or_clone(element).qualified(is_const, is_volatile);
                Term::Array(length, Rc::new(element))
            }
            (Term::Derived(code @ ("K" | "V" | "VK"), inner), ..) => Rc::unwrap_or_clone(inner)
                .qualified(is_const || code != "V", is_volatile || code != "K"),
            (plain, true, true) => plain.derived("VK"),
            (plain, true, false) => plain.derived("K"),
            (plain, false, true) => plain.derived("V"),
        }
    }

    /// The type that a parameter of this type has in a signature.
    pub fn decayed(self) -> Term {
        match self {
            Term::Array(_, element) => Term::Derived("P", element),
            Term::Derived("K" | "V" | "VK", inner) => Rc::unwrap_or_clone(inner),
            other => other,
        }
    }

    /// A value converted to its parameter's type; none for what is no value.
    pub fn converted(self, ty: Term) -> Option<Term> {
        match self {
            Term::Value(_, value) => Some(Term::Value(Rc::new(ty), value)),
            Term::ValueParameter(..) => Some(self),
            _ => None,
        }
    }

    pub fn is_type(&self) -> bool {
        !matches!(
            self,
            Term::Value(..) | Term::ValueParameter(..) | Term::Expression(_) | Term::Pack(_)
        )
    }

    /// Whether a template parameter of the function being named occurs in it.
    pub fn is_dependent(&self) -> bool {
        self.any(&mut |part| {
            matches!(
                part,
                Term::Parameter { .. }
                    | Term::ValueParameter(..)
                    | Term::Expression(_)
                    | Term::Array(Length::Parameter(_), _)
            )
        })
    }

    /// Terms share their parts, so each alias can double the time that it takes to compare them.
    pub fn is_small(&self) -> bool {
        let mut parts = 0;
        !self.any(&mut |_| {
            parts += 1;
            parts > MAX_PARTS
        })
    }

    /// The function that a local name lies in is not entered.
    fn any(&self, test: &mut dyn FnMut(&Term) -> bool) -> bool {
        let parts = match self {
            Term::Derived(_, inner) | Term::Array(_, inner) => std::slice::from_ref(&**inner),
            Term::Instance(_, all) | Term::Pack(all) => all,
            _ => &[],
        };
        let scope = match self.name().map(|it| &it.parent) {
            Some(Parent::Scope(scope)) => Some(scope),
            _ => None,
        };
        test(self) || parts.iter().chain(scope).any(|part| part.any(test))
    }

    pub fn name(&self) -> Option<&Name> {
        match self {
            Term::Name(name) | Term::Instance(name, _) => Some(name),
            _ => None,
        }
    }
}
