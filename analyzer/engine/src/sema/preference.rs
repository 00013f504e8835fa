//! Which of the viable functions is the best.

use crate::library::Class;
use std::cmp::Ordering;

use smallvec::SmallVec;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Builtin, Symbol};

use super::constraints::Constraints;
use super::entities::Callee;
use super::overload::{Candidate, Given, Rank, Resolution};
use super::types::{Type, TypeKind};
use super::{Constants, Sema, Tables};

/// How one argument is passed to one parameter.
#[derive(Clone, Copy)]
struct Passing {
    rank: Option<Rank>,
    parameter: Type,
    /// The index among the written parameters. None for the object.
    position: Option<usize>,
}

impl Candidate {
    fn passings(&self) -> impl Iterator<Item = Passing> {
        let object = self.object.map(|(rank, parameter)| Passing {
            rank: Some(rank),
            parameter,
            position: None,
        });
        object
            .into_iter()
            .chain(self.ranks.iter().enumerate().map(|(at, &rank)| Passing {
                rank,
                parameter: self.parameters.get(at).copied().unwrap_or(Type::UNKNOWN),
                position: Some(at),
            }))
    }
}

impl<'a> Tables<'a> {
    pub(super) fn constraints_of<'r>(&self, candidate: &'r Candidate) -> Constraints<'a, 'r> {
        let (head, signature, _) = self.callee_parts(candidate.callee);
        Constraints {
            head,
            signature: Some(signature),
            arguments: &candidate.arguments,
            parameters: &candidate.parameters,
            scope: candidate.scope,
        }
    }

    /// The names in a parameter's type, without the template's own parameters. They distinguish
    /// unknown types.
    fn spelling(&self, candidate: &Candidate, position: Option<usize>) -> Vec<Symbol> {
        let (head, signature, _) = self.callee_parts(candidate.callee);
        let is_own =
            |name| head.is_some_and(|it| it.parameters.iter().any(|it| it.name == Some(name)));
        let mut names = Vec::new();
        if let Some(parameter) =
            position.and_then(|at| signature.parameters.get(at).or(signature.parameters.last()))
        {
            Node::Type(&parameter.ty).any_name(|name| {
                names.extend(Some(name.last()).filter(|&it| !is_own(it)));
                false
            });
        }
        names
    }

    fn compare_bindings(&self, a: Type, b: Type) -> Ordering {
        if !self.types.is_reference(a) || !self.types.is_reference(b) {
            return Ordering::Equal;
        }
        // An rvalue reference is viable only for an rvalue, which it binds better.
        let is_lvalue = |ty| matches!(self.types.kind(ty), TypeKind::Reference(_));
        let (to_a, to_b) = (self.types.referee(a), self.types.referee(b));
        let by_const = match to_a.unqualified() == to_b.unqualified() {
            true => to_a.is_const().cmp(&to_b.is_const()),
            false => Ordering::Equal,
        };
        is_lvalue(a).cmp(&is_lvalue(b)).then(by_const)
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub(super) fn best<G: Given>(
        &mut self,
        mut viable: Vec<Candidate>,
        object: Option<Type>,
        operands: &[G],
    ) -> Resolution {
        if viable.len() < 2 {
            return viable
                .pop()
                .map_or(Resolution::NoneViable, Resolution::Chosen);
        }
        let object = object.map(|ty| self.types.referee(ty));
        let sources: SmallVec<[Type; 8]> = object
            .into_iter()
            .chain(operands.iter().map(Given::ty))
            .collect();
        self.unwatched(|this| {
            let mut beats = |a: usize, b: usize| this.beats(&viable[a], &viable[b], &sources);
            let best =
                (1..viable.len()).fold(0, |best, next| if beats(next, best) { next } else { best });
            match (0..viable.len()).all(|other| other == best || beats(best, other)) {
                true => Resolution::Chosen(viable.swap_remove(best)),
                false => Resolution::Ambiguous,
            }
        })
    }

    fn beats(&mut self, mine: &Candidate, theirs: &Candidate, sources: &[Type]) -> bool {
        if !mine.certain {
            return false;
        }
        let (mut is_better, mut may_lose) = (false, !theirs.certain);
        for ((a, b), &source) in mine.passings().zip(theirs.passings()).zip(sources) {
            let order = match (a.rank, b.rank) {
                (Some(_), Some(_)) => self.compare_passings(a, b, source),
                (Some(rank), None)
                    if rank.max(Rank::Qualified) < self.best_possible_rank(source, b.parameter) =>
                {
                    Some(Ordering::Less)
                }
                _ => (a.parameter == b.parameter
                    && (!self.types.is_vague(a.parameter)
                        || self.spelling(mine, a.position) == self.spelling(theirs, b.position)))
                .then_some(Ordering::Equal),
            };
            match order {
                Some(Ordering::Greater) => return false,
                Some(order) => is_better |= order.is_lt(),
                // Nothing beats an exact match, so the other candidate can at best tie here.
                None if a.rank == Some(Rank::Exact) => may_lose = true,
                None => return false,
            }
        }
        // The program compiles, so a candidate that would tie with this one must not be viable.
        is_better
            || self
                .break_tie(mine, theirs)
                .is_some_and(|it| it.is_lt() || it.is_eq() && may_lose)
    }

    /// `Less` if the first is better.
    fn compare_passings(&mut self, a: Passing, b: Passing, source: Type) -> Option<Ordering> {
        if a.position.is_none() && (a.parameter.is_unknown() || b.parameter.is_unknown()) {
            return Some(Ordering::Equal);
        }
        let [rank, other] = [a.rank?, b.rank?].map(|it| it.max(Rank::Bound));
        let [to_a, to_b] = [a, b].map(|it| self.types.referee(it.parameter).unqualified());
        let by_target = match rank {
            _ if rank != other => return Some(rank.cmp(&other)),
            _ if to_a == to_b => Ordering::Equal,
            Rank::Conversion => self.compare_targets(to_a, to_b, source),
            Rank::UserDefined if self.is_scalar(to_a) && self.is_scalar(to_b) => {
                let result = self.only_conversion(source)?;
                self.rank_types(result, to_a, false)??
                    .cmp(&self.rank_types(result, to_b, false)??)
            }
            Rank::UserDefined | Rank::Ellipsis => return Some(Ordering::Equal),
            _ => Ordering::Equal,
        };
        // Without `&` or `&&`, a member function takes lvalues and rvalues alike.
        let [a, b] = match a.position.is_none() != b.position.is_none() {
            true => [a, b].map(|it| match self.types.is_reference(it.parameter) {
                true => self.types.reference(it.parameter),
                false => it.parameter,
            }),
            false => [a.parameter, b.parameter],
        };
        Some(by_target.then(self.compare_bindings(a, b)))
    }

    /// The nearer base comes first, then `void *`, then `bool`.
    fn compare_targets(&mut self, a: Type, b: Type, source: Type) -> Ordering {
        let source = self.types.decay(source);
        let points = self.types.is_pointer(source);
        if !points
            && self.class_of(source).is_none()
            && self.types.library_class(source) != Some(Class::Marker)
        {
            return Ordering::Equal;
        }
        let [(a_order, a), (b_order, b)] = [a, b].map(|ty| match self.types.element(ty) {
            _ if !points => (0, ty),
            _ if ty.builtin() == Some(Builtin::Bool) => (2, ty),
            to => (u8::from(to.unqualified() == Type::VOID), to),
        });
        let by_bases = self
            .base_path(b, a)
            .is_some()
            .cmp(&self.base_path(a, b).is_some());
        let by_const = match a.unqualified() == b.unqualified() {
            true => a.is_const().cmp(&b.is_const()),
            false => Ordering::Equal,
        };
        a_order.cmp(&b_order).then(by_bases).then(by_const)
    }

    /// Chooses between two candidates with equal ranks. `Less` if the first is chosen.
    fn break_tie(&mut self, mine: &Candidate, theirs: &Candidate) -> Option<Ordering> {
        let is_template = |it: &Candidate| !it.arguments.is_empty();
        let mut order = is_template(mine).cmp(&is_template(theirs));
        let (Callee::Function(a), Callee::Function(b)) = (mine.callee, theirs.callee) else {
            return Some(order).filter(|it| it.is_ne());
        };
        if order.is_eq() && is_template(mine) {
            let with_object = mine.ranks.len() != theirs.ranks.len();
            order = self.order_functions(
                [a, b],
                mine.ranks.len().max(theirs.ranks.len()),
                with_object,
            )?;
        }
        if order.is_eq() {
            order = self.order_constraints([mine, theirs].map(|it| self.constraints_of(it)))?;
        }
        // A member hides the equivalent one that `using` brings in from a base.
        if let (Some(a), Some(b)) = (self.entities[a].class, self.entities[b].class)
            && order.is_eq()
            && mine.parameters == theirs.parameters
        {
            let (a, b) = (self.entities[a].ty, self.entities[b].ty);
            order = self
                .base_path(b, a)
                .is_some()
                .cmp(&self.base_path(a, b).is_some());
        }
        Some(order)
    }
}
