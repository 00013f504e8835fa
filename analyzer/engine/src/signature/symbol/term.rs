//! Types and names in canonical form: equal terms share a substitution.

use std::rc::Rc;

use syclcheck_front::syntax::ast::Builtin;

use super::writer;

/// A type, or another template argument.
#[derive(Clone, PartialEq, Eq)]
pub enum Term {
    /// A code that is always spelled out, and never substituted.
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
    /// A template parameter that is a template.
    TemplateParameter(usize),
    /// Such a parameter with its arguments.
    Applied(Rc<Term>, Rc<[Term]>),
    /// A function's type: its result, then its parameters.
    Signature(Rc<[Term]>),
    /// A pointer to a member: the class, then the member's type.
    MemberPointer(Rc<[Term]>),
    /// An expression that names a template parameter, as the pieces that spell it.
    Expression(Rc<[Term]>),
    /// An address, as the pieces that spell it.
    Address(Rc<[Term]>),
    /// `decltype` of an expression, with the code that opens it.
    Decltype(&'static str, Rc<[Term]>),
    /// A function or variable in an expression, or as a reference's argument.
    Entity(Rc<Function>),
    /// A function's parameter in an expression of its signature.
    FunctionParameter {
        position: usize,
        qualifier: &'static str,
        is_in_result: bool,
    },
    /// A piece of an expression that holds no type.
    Text(Rc<str>),
    Pack(Rc<[Term]>),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Length {
    Absent,
    Number(u64),
    Expression(Rc<[Term]>),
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
    /// A dependent member before `::`, which shares no substitution with the type of its name.
    Qualifier(&'static str),
    /// The variable or data member whose initializer holds a lambda.
    Initializer(&'static str),
    /// A conversion function, by its target.
    Conversion(Term),
    /// The mangled name of a function or variable, and what distinguishes it from its overloads.
    Function(String, usize),
    /// A lambda's parameters, and how many earlier lambdas have the same ones.
    Closure(Rc<[Term]>, usize),
}

#[derive(PartialEq, Eq)]
pub struct Function {
    pub name: Term,
    /// The codes of a member function's `const`, `&` and `&&`.
    pub qualifiers: &'static str,
    /// A template's result, then the parameters. Empty for `main`, C functions and variables.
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

    /// A template instance if there are arguments, and otherwise a plain name.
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
            // The qualifiers of one type share a substitution.
            (Term::Derived("r", inner), true, false) => Term::Derived("rK", inner),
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
            function @ Term::Signature(_) => function.derived("P"),
            Term::Derived("K" | "V" | "VK" | "r" | "rK", inner) => Rc::unwrap_or_clone(inner),
            other => other,
        }
    }

    /// A value converted to its parameter's type. `None` for a term that is not a value.
    pub fn converted(self, ty: Term) -> Option<Term> {
        match self {
            Term::Value(_, value) => Some(Term::Value(Rc::new(ty), value)),
            Term::ValueParameter(..) | Term::Expression(_) => Some(self),
            _ => None,
        }
    }

    /// The pieces that spell a value inside an expression.
    pub fn pieces(self) -> Option<Vec<Term>> {
        match self {
            Term::ValueParameter(index, _) => Some(vec![Term::text(writer::parameter(index))]),
            Term::Expression(pieces) => Some(pieces.to_vec()),
            Term::Value(..) | Term::Text(_) | Term::FunctionParameter { .. } => Some(vec![self]),
            _ => None,
        }
    }

    pub fn text(text: String) -> Term {
        Term::Text(text.into())
    }

    /// The term followed by `...`.
    pub fn expansion(self) -> Option<Term> {
        match self {
            _ if !self.is_dependent() => None,
            ty if ty.is_type() => Some(ty.derived("Dp")),
            value => Some(Term::Expression(
                [vec![Term::Code("sp")], value.pieces()?].concat().into(),
            )),
        }
    }

    /// The term without its `...`.
    pub fn pattern(&self) -> Term {
        match self {
            Term::Derived("Dp", inner) => (**inner).clone(),
            Term::Expression(pieces) if self.is_expansion() => Term::Expression(pieces[1..].into()),
            other => other.clone(),
        }
    }

    /// Whether the term is a pack expansion.
    pub fn is_expansion(&self) -> bool {
        match self {
            Term::Expression(pieces) => pieces.first() == Some(&Term::Code("sp")),
            _ => matches!(self, Term::Derived("Dp", _)),
        }
    }

    pub fn is_type(&self) -> bool {
        !self.is_value() && !matches!(self, Term::TemplateParameter(_) | Term::Pack(_))
    }

    pub fn is_value(&self) -> bool {
        matches!(
            self,
            Term::Value(..)
                | Term::ValueParameter(..)
                | Term::Expression(_)
                | Term::Address(_)
                | Term::Entity(_)
        )
    }

    /// Whether the term contains a template parameter of the function being named.
    pub fn is_dependent(&self) -> bool {
        self.any(&mut |part| {
            matches!(
                part,
                Term::Parameter { .. }
                    | Term::ValueParameter(..)
                    | Term::Expression(_)
                    | Term::Decltype(..)
                    | Term::TemplateParameter(_)
                    | Term::Applied(..)
                    | Term::Array(Length::Expression(_), _)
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

    /// Whether `test` holds for any part. The function around a local name is not entered.
    fn any(&self, test: &mut dyn FnMut(&Term) -> bool) -> bool {
        let parts = match self {
            Term::Derived(_, inner) | Term::Array(_, inner) => std::slice::from_ref(&**inner),
            Term::Instance(_, all)
            | Term::Applied(_, all)
            | Term::Signature(all)
            | Term::MemberPointer(all)
            | Term::Expression(all)
            | Term::Decltype(_, all)
            | Term::Pack(all) => all,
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
