//! How well an argument converts to a parameter.

use syclcheck_front::syntax::ast::{Builtin, TypeExpr};

use super::deduce::{Deduction, Match};
use super::entities::{Callee, ClassId, Entity, FunctionId};
use super::overload::{Candidate, Given, Rank, Resolution, Typed};
use super::types::{Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::ledger::Metered;
use crate::library::{Class, Kind};

/// `None` if there is no conversion, and `Some(None)` if an unknown type leaves that undecided.
pub(super) type Fit = Option<Option<Rank>>;

pub(super) const OPEN: Fit = Some(None);

impl Tables<'_> {
    pub fn is_scalar(&self, ty: Type) -> bool {
        match self.types.kind(ty) {
            TypeKind::Library(item, _) => matches!(item.kind, Kind::Enum(_)),
            kind => matches!(
                kind,
                TypeKind::Builtin(_) | TypeKind::Enum(_) | TypeKind::Pointer(_) | TypeKind::Null
            ),
        }
    }

    pub fn points(&self, ty: Type) -> bool {
        matches!(
            self.types.kind(ty),
            TypeKind::Pointer(_) | TypeKind::Array(..) | TypeKind::Null
        ) || matches!(
            self.types.library_class(ty),
            Some(Class::MultiPtr | Class::Annotated)
        ) && !self.types.element(ty).is_unknown()
    }

    /// Whether the type is a standard container with no conversion function and no public base.
    pub(super) fn is_plain_container(&self, ty: Type) -> bool {
        matches!(
            self.types.library_class(ty),
            Some(
                Class::Array
                    | Class::Vector
                    | Class::Pair
                    | Class::Complex
                    | Class::IntegerSequence
            )
        )
    }

    /// Only a class keeps its `const` as a temporary.
    pub fn as_prvalue(&self, ty: Type) -> Type {
        ty.unqualified()
            .const_if(ty.is_const() && !self.is_scalar(ty))
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn rank<G: Given>(&mut self, operand: &G, parameter: Type) -> Fit {
        let target = self.types.referee(parameter);
        let binding = match self.types.kind(parameter).clone() {
            _ if operand.ty().is_unknown() || target.is_unknown() => Rank::Exact,
            // `std::cout` is modelled as a value, but is a variable.
            _ if self.types.library_class(target) == Some(Class::OutputStream) => Rank::Exact,
            TypeKind::Reference(_)
                if !target.is_const() && (!operand.is_lvalue() || operand.ty().is_const()) =>
            {
                return None;
            }
            TypeKind::Reference(_) if target.is_volatile() && !operand.is_lvalue() => return None,
            TypeKind::Reference(_)
                if target.is_const() && (!operand.is_lvalue() || !operand.ty().is_const()) =>
            {
                Rank::Bound
            }
            TypeKind::RvalueReference(_)
                if (operand.is_lvalue() || operand.ty().is_const() && !target.is_const())
                    && self.base_path(operand.ty(), target).is_some() =>
            {
                return None;
            }
            _ => Rank::Exact,
        };
        if let Some(elements) = operand.list() {
            return self.rank_list(elements, target);
        }
        let source = match self.types.kind(target) {
            TypeKind::Array(..) | TypeKind::Function(..) => operand.ty().unqualified(),
            _ => self.types.decay(operand.ty()),
        };
        if (self.types.is_pointer(target) || target.unqualified() == Type::NULL)
            && operand.is_literal_zero()
        {
            return Some(Some(Rank::Conversion));
        }
        let fit = self.rank_types(source, target.unqualified(), operand.may_convert())?;
        let needs_temporary = fit.is_some_and(|rank| rank > Rank::Qualified)
            && self.base_path(source, target).is_none();
        if needs_temporary
            && matches!(self.types.kind(parameter), TypeKind::Reference(_))
            && !target.is_const()
        {
            return None;
        }
        Some(fit.map(|rank| rank.max(binding)))
    }

    fn rank_list<G: Given>(&mut self, elements: &[G], target: Type) -> Fit {
        match (elements, self.types.library_class(target)) {
            (_, Some(Class::InitializerList)) => {
                let element = self.types.type_argument(target, 0);
                let fits = |it: &G| self.conversion_validity(it, element) != Match::No;
                elements.iter().all(fits).then_some(Some(Rank::Exact))
            }
            (_, Some(Class::Range | Class::Id))
                if self
                    .types
                    .value_argument(target, 0)
                    .is_some_and(|it| it as usize != elements.len()) =>
            {
                None
            }
            ([only], _) if self.is_scalar(target) => self.rank(only, target),
            ([_, _, ..], _) if self.is_scalar(target) => None,
            ([], _) if self.is_scalar(target) => Some(Some(Rank::Exact)),
            ([_, _, ..], _) if self.no_constructor_takes(target, elements) => None,
            _ => Some(Some(Rank::UserDefined)),
        }
    }

    fn no_constructor_takes<G: Given>(&mut self, ty: Type, elements: &[G]) -> bool {
        self.body_of(ty).is_some_and(|body| {
            !body.is_damaged
                && !body.inherits_constructors
                && !self.is_aggregate(&body)
                && self.list_constructors(&body).is_empty()
                && elements.iter().all(|it| self.is_scalar(it.ty()))
                && matches!(
                    self.resolve_overload(&body.constructors, None, None, elements),
                    Resolution::NoneViable
                )
        })
    }

    pub fn rank_types(&mut self, from: Type, to: Type, user_defined: bool) -> Fit {
        let known = |rank| Some(Some(rank));
        match (self.types.kind(from).clone(), self.types.kind(to).clone()) {
            (TypeKind::Unknown, _) | (_, TypeKind::Unknown) => OPEN,
            _ if from == to => known(Rank::Exact),
            (TypeKind::Builtin(from), TypeKind::Builtin(to)) => {
                let promotes =
                    from.promoted() == to || (from, to) == (Builtin::Float, Builtin::Double);
                known(if promotes {
                    Rank::Promotion
                } else {
                    Rank::Conversion
                })
            }
            (TypeKind::Enum(id), TypeKind::Builtin(to)) if !self.entities[id].syntax.scoped => {
                let fixed = self.entities[id].syntax.underlying.as_ref();
                match fixed.map(|_| self.underlying_type(id)) {
                    None if to == Builtin::Int => known(Rank::Promotion),
                    Some(Some(own)) if to == own => known(Rank::Qualified),
                    Some(Some(own)) if to == own.promoted() => known(Rank::Promotion),
                    Some(None) => OPEN,
                    _ => known(Rank::Conversion),
                }
            }
            (TypeKind::Null, TypeKind::Pointer(_))
            | (TypeKind::Pointer(_), TypeKind::Builtin(Builtin::Bool)) => known(Rank::Conversion),
            (TypeKind::Pointer(_), TypeKind::Pointer(_))
                if self.types.is_iterator(from) && !self.types.is_iterator(to) =>
            {
                None
            }
            (TypeKind::Pointer(from), TypeKind::Pointer(to)) => {
                match self.types.same(from.unqualified(), to.unqualified()) {
                    _ if from.is_const() && !to.is_const() => None,
                    _ if from.is_volatile() && !to.is_volatile() => None,
                    Some(true) => known(Rank::Qualified),
                    _ if to.unqualified() == Type::VOID => known(Rank::Conversion),
                    Some(false) if self.types.is_pointer(from) && self.types.is_pointer(to) => OPEN,
                    Some(false) => self.base_path(from, to).map(|_| Some(Rank::Conversion)),
                    None => OPEN,
                }
            }
            (TypeKind::Array(..), TypeKind::Array(..)) => {
                self.types.same(from, to).is_none().then_some(None)
            }
            _ if self.base_path(from, to).is_some() => known(Rank::Conversion),
            (TypeKind::Pointer(_), _) if self.types.is_member_pointer(to) => None,
            (_, TypeKind::Pointer(_)) if self.types.is_member_pointer(from) => None,
            // A member of a base converts to a member of the derived class.
            _ if self.types.is_member_pointer(from) && self.types.is_member_pointer(to) => {
                let [from, to] = [from, to].map(|it| self.types.type_argument(it, 0));
                let is_plain = |ty| !matches!(self.types.kind(ty), TypeKind::Function(.., false));
                let differs = self.types.same(from.unqualified(), to.unqualified()) == Some(false);
                (!differs || !is_plain(from)).then_some(None)
            }
            _ if self.is_scalar(from) && self.is_scalar(to) => None,
            (TypeKind::Class(a), TypeKind::Class(b))
                if self.types.same(from, to).is_none()
                    && self.entities[a].template == self.entities[b].template =>
            {
                OPEN
            }
            (TypeKind::Library(a, _), TypeKind::Library(b, _))
                if a == b && self.types.same(from, to).is_none() =>
            {
                OPEN
            }
            _ if user_defined => self.rank_user_defined(from, to),
            _ => None,
        }
    }

    /// The best rank that a conversion may have when `rank` can't decide it.
    pub(super) fn best_possible_rank(&mut self, from: Type, parameter: Type) -> Rank {
        let (from, to) = (
            self.types.decay(from),
            self.types.referee(parameter).unqualified(),
        );
        let is_library_class = self.types.library_class(to).is_some();
        match [from, to].map(|ty| self.class_of(ty).is_some()) {
            _ if from.is_unknown() || to.is_unknown() => Rank::Exact,
            [false, true] => Rank::UserDefined,
            [false, false] if self.is_scalar(from) && is_library_class => Rank::UserDefined,
            [true, false] if self.is_scalar(to) => Rank::UserDefined,
            [true, _] if self.types.same(from, to) == Some(false) => {
                match self.is_base_of(to, from) {
                    Some(false) => Rank::UserDefined,
                    _ => Rank::Conversion,
                }
            }
            _ => Rank::Exact,
        }
    }

    fn rank_user_defined(&mut self, from: Type, to: Type) -> Fit {
        let by_function = match self.implicit_conversions(from, Some(to)) {
            Some(results) => results
                .into_iter()
                .map(|result| self.rank_types(result, to, false))
                .max()
                .flatten(),
            None => OPEN,
        };
        let by_function = by_function.map(|fit| fit.map(|_| Rank::UserDefined));
        if let Some(class) = self.class_of(to) {
            return by_function.max(self.rank_constructors(from, class));
        }

        if by_function.is_some() {
            return by_function;
        }
        self.rank_library(from, to)
    }

    /// The result types of a class's conversion functions. None if they are not all known.
    fn implicit_conversions(&mut self, ty: Type, wanted: Option<Type>) -> Option<Vec<Type>> {
        let Some(class) = self.class_of(ty) else {
            return Some(Vec::new());
        };
        let all = match self.find_in_class(class, "operator".into()) {
            Entity::Missing => return Some(Vec::new()),
            Entity::Functions(all) => all,
            _ => return None,
        };
        let mut results = Vec::new();
        for &id in all.iter() {
            let function = self.entities[id];
            if !function.syntax.specifiers.is_explicit {
                let signature = &function.syntax.signature;
                let scope = match function.head.is_some() || signature.requires.is_some() {
                    true => match self.conversion_candidate(id, wanted?) {
                        Some(candidate) => candidate.certain.then_some(candidate.scope)?,
                        None => continue,
                    },
                    false => function.scope,
                };
                let result = self.resolve_type(signature.result.as_ref()?, scope);
                results.push(self.types.decay(result));
            }
        }
        for base in self.class_body(class)?.bases.clone() {
            if !self.is_plain_container(base) {
                self.class_of(base)?;
            }
            results.extend(self.implicit_conversions(base, wanted)?);
        }
        results.dedup();
        Some(results)
    }

    /// A conversion template or a constrained conversion, with what the wanted type deduces.
    pub fn conversion_candidate(&mut self, id: FunctionId, wanted: Type) -> Option<Candidate> {
        let function = self.entities[id];
        let mut deduction = Deduction::new(function.head, function.scope);
        let pattern = function
            .syntax
            .signature
            .result
            .as_ref()?
            .without_const_reference();
        let ((deduced, finished), validity) = self.watching(|this| {
            let deduced = this.deduce(pattern, wanted.unqualified(), &mut deduction);
            let finished = (deduced != Match::No)
                .then(|| this.finish_deduction(deduction, deduced == Match::Maybe));
            (deduced, finished.flatten())
        });
        let (arguments, scope) = finished.filter(|_| validity != Match::No)?;
        let callee = Callee::Function(id);
        let verdict = self
            .allows(callee, &arguments, &[], scope)
            .min(validity)
            .min(deduced);
        (verdict != Match::No).then(|| Candidate {
            certain: verdict == Match::Yes,
            scope,
            ..Candidate::assumed(callee, arguments, [].into())
        })
    }

    /// The one scalar type that the class converts to.
    pub(super) fn only_conversion(&mut self, ty: Type) -> Option<Type> {
        match self.implicit_conversions(ty, None)?.as_slice() {
            &[only] => Some(only),
            [] if self.types.library_class(ty) == Some(Class::Number(2)) => {
                Some(Type::of(Builtin::Float))
            }
            [] => self.arithmetic_type(ty).map(Type::of),
            _ => None,
        }
    }

    fn rank_constructors(&mut self, from: Type, class: ClassId) -> Fit {
        let Some(body) = self.class_body(class).filter(|body| !body.is_damaged) else {
            return OPEN;
        };
        let mut best = None;
        if body.inherits_constructors {
            let bases = self.constructor_bases(&body).into_iter();
            let each = bases.map(|position| match self.class_of(body.bases[position]) {
                // A base's copy constructor is not inherited.
                Some(_) if self.base_path(from, body.bases[position]).is_some() => OPEN,
                Some(base) => self.rank_constructors(from, base),
                None => OPEN,
            });
            best = each.max().unwrap_or(OPEN);
        }
        for &id in &body.constructors {
            let function = self.entities[id];
            let [first, rest @ ..] = function.syntax.signature.parameters.as_slice() else {
                continue;
            };
            if function.syntax.specifiers.is_explicit
                || rest.iter().any(|it| it.default.is_none() && !it.pack)
            {
                continue;
            }
            if function.head.is_some() {
                let is_lvalue = matches!(first.ty, TypeExpr::Reference(_));
                let operand = Typed {
                    ty: from,
                    is_lvalue,
                    may_convert: false,
                };
                let span = function.syntax.name.span;
                match self.deeper(span, OPEN, |this| {
                    let candidate = this.candidate(Callee::Function(id), &[], &[operand])?;
                    Some(candidate.is_surely_viable().then_some(Rank::UserDefined))
                }) {
                    Some(Some(_)) => return Some(Some(Rank::UserDefined)),
                    open => best = best.or(open),
                }
                continue;
            }
            let parameter = self.resolve_type(&first.ty, function.scope);
            match self.rank_types(from, self.types.referee(parameter).unqualified(), false) {
                Some(Some(_)) => return Some(Some(Rank::UserDefined)),
                open => best = best.or(open),
            }
        }
        best
    }

    /// The built-in type that an operand of this type has in arithmetic.
    pub fn arithmetic_type(&mut self, ty: Type) -> Option<Builtin> {
        match (self.types.kind(ty), self.types.library_class(ty)) {
            (&TypeKind::Builtin(builtin), _) => (builtin != Builtin::Void).then_some(builtin),
            (&TypeKind::Enum(id), _) => match self.underlying_type(id) {
                Some(Builtin::UnsignedInt) | None
                    if self.entities[id].syntax.underlying.is_none() =>
                {
                    let is_large = |it: &Option<i128>| it.is_some_and(|it| it > i32::MAX.into());
                    Some(match self.entities[id].values.iter().any(is_large) {
                        true => Builtin::UnsignedInt,
                        false => Builtin::Int,
                    })
                }
                other => other,
            },
            (_, Some(Class::Id | Class::Item)) if self.types.value_argument(ty, 0) == Some(1) => {
                Some(Builtin::UnsignedLong)
            }
            (_, Some(Class::IntegralConstant | Class::AtomicRef)) => {
                self.types.type_argument(ty, 0).builtin()
            }
            (TypeKind::Library(..), None) if self.is_scalar(ty) => Some(Builtin::Int),
            _ => None,
        }
    }
}
