//! Overload resolution: which of the candidates a call goes to.

use std::rc::Rc;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, FunctionBody};

use super::deduce::Deduction;
use super::entities::*;
use super::types::{Argument, Type};
use super::{Constants, Sema, Tables};

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    /// Exact, but for an added `const`, or an rvalue bound to an lvalue reference.
    Qualified,
    Promotion,
    Conversion,
    UserDefined,
    Ellipsis,
}

/// What overload resolution sees of a call's argument.
pub trait Given: Clone {
    /// Never a reference.
    fn ty(&self) -> Type;
    fn is_lvalue(&self) -> bool;
    fn is_literal_zero(&self) -> bool;
    /// The elements, where it is a braced list.
    fn list(&self) -> Option<&[Self]>;
    /// An argument in its place that fits any parameter.
    fn untyped(&self) -> Self;
}

/// A function that a call could go to.
pub struct Candidate {
    pub callee: Callee,
    pub arguments: Rc<[Argument]>,
    pub parameters: Rc<[Type]>,
    /// None where an unknown type leaves it open.
    pub(super) ranks: Vec<Option<Rank>>,
    /// Whether substitution certainly succeeds.
    pub(super) certain: bool,
    /// Breaks ties: plain functions, then the templates that spell out most.
    pub(super) specificity: i64,
}

pub enum Resolution {
    Chosen(Candidate),
    NoneViable,
    Ambiguous,
}

impl Tables<'_> {
    /// Whether two candidates are declarations of one function.
    fn redeclares(&self, a: &Candidate, b: &Candidate) -> bool {
        let (Callee::Function(first), Callee::Function(second)) = (a.callee, b.callee) else {
            return false;
        };
        let (first, second) = (self.entities[first].syntax, self.entities[second].syntax);
        let defined = |function: &ast::Function| !matches!(function.body, FunctionBody::Absent);
        a.parameters == b.parameters
            && a.arguments == b.arguments
            && a.specificity == b.specificity
            && first.signature.is_const == second.signature.is_const
            && !(defined(first) && defined(second))
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// `object` is the type of `*this`, for members.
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
        let mut viable: Vec<Candidate> = Vec::new();
        for &id in functions {
            let function = self.entities[id];
            let is_specialization = function.head.is_some_and(|head| head.parameters.is_empty());
            if is_specialization || explicit.is_some() && function.head.is_none() {
                continue;
            }
            let Some(mut candidate) =
                self.candidate(Callee::Function(id), explicit.unwrap_or_default(), operands)
            else {
                continue;
            };
            let is_method = function.class.is_some() && !function.syntax.specifiers.is_static;
            candidate.ranks.push(
                match (
                    object.filter(|_| is_method).map(Type::is_const),
                    function.syntax.signature.is_const,
                ) {
                    (Some(true), false) if functions.len() > 1 => continue,
                    (Some(false), true) => Some(Rank::Qualified),
                    _ => Some(Rank::Exact),
                },
            );
            if !viable
                .iter()
                .any(|earlier| self.redeclares(earlier, &candidate))
            {
                viable.push(candidate);
            }
        }
        let beats_all = |a: usize| (0..viable.len()).all(|b| a == b || viable[a].beats(&viable[b]));
        match (0..viable.len()).find(|&position| beats_all(position)) {
            Some(position) => Resolution::Chosen(viable.swap_remove(position)),
            None if viable.is_empty() => Resolution::NoneViable,
            None => Resolution::Ambiguous,
        }
    }

    /// The only function that takes so many arguments. The program compiles, so that is the one called,
    /// even where a conversion to its parameters is not modelled.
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
    /// For a function that is run without a call.
    pub fn assumed(callee: Callee, arguments: Rc<[Argument]>, parameters: Rc<[Type]>) -> Candidate {
        Candidate {
            callee,
            arguments,
            parameters,
            ranks: Vec::new(),
            certain: true,
            specificity: 0,
        }
    }

    /// A library function of the same name is likelier where this one needs a class conversion.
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

    fn beats(&self, other: &Candidate) -> bool {
        let mut better = self.specificity > other.specificity;
        let mut open = false;
        for (position, pair) in self.ranks.iter().zip(&other.ranks).enumerate() {
            match pair {
                (Some(mine), Some(theirs)) if mine > theirs => return false,
                (Some(mine), Some(theirs)) => better |= mine < theirs,
                // Nothing fits better than exactly, so the other can at best draw here.
                (Some(Rank::Exact), None) => open = true,
                _ if self.parameters.get(position) == other.parameters.get(position) => {}
                _ => return false,
            }
        }
        let all_exact = self.ranks.iter().all(|rank| *rank == Some(Rank::Exact));
        self.certain && (better || open && all_exact && self.specificity >= other.specificity)
    }
}
