//! Overload resolution: which of the candidates a call goes to.

use super::entities::ClosureId;
use std::rc::Rc;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, FunctionBody, Receiver};

use super::deduce::Deduction;
use super::entities::*;
use super::scope::{ScopeId, Scopes};
use super::types::{Argument, Type, TypeKind};
use super::{Constants, Sema};

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    /// As good as exact, unless another overload's reference binds without adding `const`, or binds
    /// to an rvalue.
    Bound,
    /// A qualification conversion: the pointee gains `const`.
    Qualified,
    Promotion,
    Conversion,
    UserDefined,
    Ellipsis,
}

/// What overload resolution sees of a call's argument.
pub trait Given: Clone {
    /// The argument's type, which is never a reference.
    fn ty(&self) -> Type;
    fn is_lvalue(&self) -> bool;
    fn is_literal_zero(&self) -> bool;
    /// The elements, if the argument is a braced list.
    fn list(&self) -> Option<&[Self]>;
    /// A replacement argument that fits any parameter.
    fn untyped(&self) -> Self;
    /// False inside a user-defined conversion, which can't contain another.
    fn may_convert(&self) -> bool {
        true
    }
}

/// An argument of which only the type and value category are known.
#[derive(Clone, Copy)]
pub struct Typed {
    pub ty: Type,
    pub is_lvalue: bool,
    pub may_convert: bool,
}

impl Typed {
    pub fn unconverted(operand: &impl Given) -> Typed {
        Typed {
            ty: operand.ty(),
            is_lvalue: operand.is_lvalue(),
            may_convert: false,
        }
    }
}

impl Given for Typed {
    fn ty(&self) -> Type {
        self.ty
    }

    fn is_lvalue(&self) -> bool {
        self.is_lvalue
    }

    fn is_literal_zero(&self) -> bool {
        false
    }

    fn list(&self) -> Option<&[Self]> {
        None
    }

    fn untyped(&self) -> Self {
        Typed {
            ty: Type::UNKNOWN,
            ..*self
        }
    }

    fn may_convert(&self) -> bool {
        self.may_convert
    }
}

/// A function that a call could go to.
#[derive(Clone)]
pub struct Candidate {
    pub callee: Callee,
    pub arguments: Rc<[Argument]>,
    pub parameters: Rc<[Type]>,
    /// The rank of each argument. None where an unknown type leaves it undecided.
    pub(super) ranks: Vec<Option<Rank>>,
    /// Whether substitution certainly succeeds.
    pub(super) certain: bool,
    /// The rank and type of the implicit object parameter. The type is unknown for a static member,
    /// which accepts any object.
    pub(super) object: Option<(Rank, Type)>,
    /// The scope that binds the template parameters.
    pub(super) scope: ScopeId,
}

pub enum Resolution {
    Chosen(Candidate),
    NoneViable,
    Ambiguous,
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// `object` is the type of `*this`, for members: an rvalue reference where it is an rvalue.
    pub fn resolve_overload<G: Given>(
        &mut self,
        functions: &[FunctionId],
        explicit: Option<&[Argument]>,
        object: Option<Type>,
        operands: &[G],
    ) -> Resolution {
        if explicit.is_none()
            && let Some(chosen) = self.exact_overload(functions, object, operands)
        {
            return Resolution::Chosen(chosen);
        }
        let viable = self.viable(functions, explicit, object, operands);
        self.best(viable, object, operands)
    }

    /// An operator's members and free functions compete. The first operand is the members' object.
    pub fn resolve_operator<G: Given>(
        &mut self,
        members: &[FunctionId],
        free: &[FunctionId],
        operands: &[G],
    ) -> Resolution {
        let ([first, rest @ ..], [_, ..]) = (operands, members) else {
            return self.resolve_overload(free, None, None, operands);
        };
        let object = Some(self.object_type(first));
        let mut viable = self.viable(members, None, object, rest);
        viable.extend(self.viable(free, None, None, operands));
        self.best(viable, object, rest)
    }

    /// For a class that takes its call operators from lambdas.
    pub fn resolve_closures<G: Given>(
        &mut self,
        closures: &[ClosureId],
        operands: &[G],
    ) -> Resolution {
        let candidates = closures
            .iter()
            .filter_map(|&id| self.candidate(Callee::Closure(id), &[], operands));
        let viable = candidates.collect();
        self.best(viable, None, operands)
    }

    /// The object as `resolve_overload` takes it.
    pub fn object_type<G: Given>(&mut self, object: &G) -> Type {
        match object.is_lvalue() {
            true => object.ty(),
            false => self.types.rvalue_reference(object.ty()),
        }
    }

    fn viable<G: Given>(
        &mut self,
        functions: &[FunctionId],
        explicit: Option<&[Argument]>,
        object: Option<Type>,
        operands: &[G],
    ) -> Vec<Candidate> {
        let mut viable: Vec<Candidate> = Vec::new();
        // A sole candidate is the one called, unless SFINAE asks whether the call is valid.
        let has_choice = functions.len() > 1 || self.is_watching();
        for &id in functions {
            let function = self.entities[id];
            if function.is_specialization() || explicit.is_some() && function.head.is_none() {
                continue;
            }
            let object = match object
                .filter(|_| has_choice || self.is_operator(id))
                .map(|it| self.object_fit(id, functions, it))
            {
                Some(None) if has_choice => continue,
                fit => fit.map(|fit| fit.unwrap_or((Rank::Exact, Type::UNKNOWN))),
            };
            if let Some(candidate) =
                self.function_candidate(id, explicit.unwrap_or_default(), operands)
                && !viable
                    .iter()
                    .any(|earlier| self.redeclares(earlier, &candidate))
            {
                viable.push(Candidate {
                    object,
                    ..candidate
                });
            }
        }
        viable
    }

    fn is_operator(&self, id: FunctionId) -> bool {
        self.entities[id].syntax.name.last().starts_with("operator")
    }

    fn object_fit(
        &mut self,
        id: FunctionId,
        all: &[FunctionId],
        object: Type,
    ) -> Option<(Rank, Type)> {
        let Function { syntax, class, .. } = self.entities[id];
        let Some(class) = class.filter(|_| !syntax.specifiers.is_static) else {
            return Some((Rank::Exact, Type::UNKNOWN));
        };
        let is_rvalue = matches!(self.types.kind(object), TypeKind::RvalueReference(_));
        let (object, is_const) = (self.types.referee(object), syntax.signature.is_const);
        let binds = match syntax.signature.receiver {
            Receiver::Any => true,
            Receiver::Lvalue => is_const || !is_rvalue,
            Receiver::Rvalue => is_rvalue,
        };
        if !binds || object.is_const() && !is_const {
            return None;
        }
        // What `using` brings in from a base counts as the class's own.
        let is_inherited = [all.first(), all.last()]
            .iter()
            .flatten()
            .all(|&&it| self.entities[it].class == Some(class));
        let owner = if is_inherited {
            self.entities[class].ty
        } else {
            object.unqualified()
        };
        let rank = match owner == object.unqualified() {
            true if is_const == object.is_const() && !is_rvalue => Rank::Exact,
            true => Rank::Bound,
            false => Rank::Conversion,
        };
        Some((
            rank,
            match syntax.signature.receiver {
                Receiver::Rvalue => self.types.rvalue_reference(owner.const_if(is_const)),
                _ => self.types.reference(owner.const_if(is_const)),
            },
        ))
    }

    /// Whether two candidates are declarations of one function.
    fn redeclares(&mut self, a: &Candidate, b: &Candidate) -> bool {
        let (Callee::Function(one), Callee::Function(other)) = (a.callee, b.callee) else {
            return false;
        };
        if a.parameters != b.parameters || a.arguments != b.arguments {
            return false;
        }
        if self.are_copies(one, other) {
            return true;
        }
        let (first, second) = (self.entities[one], self.entities[other]);
        let defined = |function: &ast::Function| !matches!(function.body, FunctionBody::Absent);

        let definitions = usize::from(defined(first.syntax)) + usize::from(defined(second.syntax));
        // Two templates may differ only in a condition whose value is not known.
        (definitions == 1 || definitions == 0 && a.certain && b.certain)
            && first.class.is_none()
            && second.class.is_none()
            && self.may_be_one_template(one, other)
            && self
                .order_constraints([a, b].map(|it| self.constraints_of(it)))
                .is_none_or(|it| it.is_eq())
    }

    /// The only function that takes this many arguments. The program compiles, so that is the one
    /// called, even if a conversion to its parameters is not modelled.
    pub fn only_possibility<G: Given>(
        &mut self,
        functions: &[FunctionId],
        explicit: Option<&[Argument]>,
        operands: &[G],
    ) -> Option<Candidate> {
        let untyped = |operand: &G| operand.untyped();
        let mut possible: Vec<Candidate> = Vec::new();
        for &id in functions {
            let (head, signature, _) = self.callee_parts(Callee::Function(id));
            let deduction = Deduction::new(head, self.entities[id].scope);
            let deduces = |position: usize| {
                signature
                    .parameters
                    .get(position)
                    .is_none_or(|it| it.pack || deduction.depends(Node::Type(&it.ty)))
            };
            let loose: Vec<_> = operands
                .iter()
                .enumerate()
                .map(|(at, it)| if deduces(at) { it.clone() } else { untyped(it) })
                .collect();
            let candidate =
                self.candidate(Callee::Function(id), explicit.unwrap_or_default(), &loose);
            possible.extend(candidate.filter(|candidate| {
                !possible
                    .iter()
                    .any(|earlier| self.redeclares(earlier, candidate))
            }));
        }
        possible.pop().filter(|_| possible.is_empty())
    }
}

impl Candidate {
    /// A candidate for a function that is run without a call.
    pub fn assumed(callee: Callee, arguments: Rc<[Argument]>, parameters: Rc<[Type]>) -> Candidate {
        Candidate {
            callee,
            arguments,
            parameters,
            ranks: Vec::new(),
            certain: true,
            object: None,
            scope: Scopes::GLOBAL,
        }
    }

    /// A library function of the same name is likelier if this one needs a user-defined conversion.
    pub fn is_plausible_beside_library(&self) -> bool {
        self.ranks
            .iter()
            .all(|rank| rank.is_none_or(|rank| rank < Rank::UserDefined))
    }

    pub fn fits_exactly(&self) -> bool {
        self.certain
            && self
                .ranks
                .iter()
                .all(|rank| rank.is_some_and(|rank| rank <= Rank::Qualified))
    }

    pub fn is_surely_viable(&self) -> bool {
        self.certain && self.ranks.iter().all(Option::is_some)
    }
}
