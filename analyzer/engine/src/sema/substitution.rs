//! Makes a function a candidate for a call: deduces its arguments, and substitutes them.

use std::rc::Rc;

use smallvec::SmallVec;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Parameter, Signature, TemplateHead, TypeExpr};

use super::constraints::Constraints;
use super::deduce::{Deduction, Match};
use super::entities::*;
use super::overload::{Candidate, Given, Rank, Typed};
use super::scope::{ScopeId, ScopeKind};
use super::types::{Argument, Type, TypeKind};
use super::{Constants, Sema, Tables};
use crate::ledger::Metered;

impl<'a> Tables<'a> {
    pub fn callee_parts(
        &self,
        callee: Callee,
    ) -> (Option<&'a TemplateHead>, &'a Signature, ScopeId) {
        match callee {
            Callee::Function(id) => {
                let Function {
                    syntax,
                    scope,
                    head,
                    ..
                } = self.entities[id];
                (head, &syntax.signature, scope)
            }
            Callee::Closure(id) => {
                let Closure { syntax, scope, .. } = self.entities[id];
                (syntax.template.as_ref(), &syntax.signature, scope)
            }
        }
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn candidate<G: Given>(
        &mut self,
        callee: Callee,
        explicit: &[Argument],
        operands: &[G],
    ) -> Option<Candidate> {
        let (head, signature, home) = self.callee_parts(callee);
        self.charge(1 + operands.len()).then_some(())?;
        let written = signature.parameters.as_slice();
        let required = written
            .iter()
            .filter(|parameter| parameter.default.is_none() && !parameter.pack)
            .count();
        let open_ended = signature.variadic || written.iter().any(|parameter| parameter.pack);
        // A function is not yet declared in its own signature.
        let mut deduction = Deduction::new(
            head,
            if head.is_some() && self.is_namespace(home) {
                home.just_before()
            } else {
                home
            },
        );
        if operands.len() < required
            || operands.len() > written.len() && !open_ended
            || !deduction.give(explicit)
        {
            return None;
        }
        // An argument that a class was deduced from must be of that class, or derive from it.
        let mut unconverted = SmallVec::<[usize; 4]>::new();
        let (substituted, mut validity) = self.watching(|this| {
            let (deduced, autos) =
                this.deduce_call(written, operands, &mut deduction, &mut unconverted);
            (deduced != Match::No).then_some(())?;
            let (arguments, scope) = this.finish_deduction(deduction, deduced == Match::Maybe)?;
            let parameters = this.parameter_types(written, &autos, scope);
            let arguments = match autos.is_empty() {
                true => arguments,
                false => arguments.iter().cloned().chain(autos).collect(),
            };
            Some((arguments, parameters, scope))
        });
        let (arguments, parameters, scope) = substituted?;
        if arguments.is_empty() {
            validity = Match::Yes;
        }
        let defaults = written.iter().filter(|it| it.default.is_some()).count();
        if validity == Match::No
            || parameters.iter().any(|ty| ty.is_invalid())
            || operands.len() > parameters.len() && !signature.variadic
            || operands.len() + defaults < parameters.len()
                && !arguments.iter().any(|it| self.types.is_vague_argument(it))
        {
            return None;
        }
        let ranks = self.unwatched(|this| {
            let rank = |(position, operand): (usize, &G)| match parameters.get(position) {
                Some(&parameter) if unconverted.contains(&position) => {
                    this.rank(&Typed::unconverted(operand), parameter)
                }
                Some(&parameter) => this.rank(operand, parameter),
                None => Some(Some(Rank::Ellipsis)),
            };
            operands
                .iter()
                .enumerate()
                .map(rank)
                .collect::<Option<Vec<_>>>()
        })?;
        validity = validity.min(self.allows(callee, &arguments, &parameters, scope));
        (validity != Match::No).then(|| Candidate {
            callee,
            arguments,
            parameters: parameters.into(),
            ranks,
            certain: validity == Match::Yes,
            object: None,
            scope,
        })
    }

    /// Whether the constraints hold and the result is a valid type. `scope` binds the arguments.
    pub(super) fn allows(
        &mut self,
        callee: Callee,
        arguments: &Rc<[Argument]>,
        parameters: &[Type],
        scope: ScopeId,
    ) -> Match {
        let (head, signature, _) = self.callee_parts(callee);
        let constraints = Constraints {
            head,
            signature: Some(signature),
            arguments,
            parameters,
            scope,
        };
        let result = signature
            .result
            .as_ref()
            .filter(|it| !arguments.is_empty() && may_fail(it));
        if result.is_none() && !constraints.exist() {
            return Match::Yes;
        }
        let key = (callee, arguments.clone());
        if let Some(&known) = self.entities.allowed_arguments.get(&key) {
            return known;
        }
        // A member's result may name its own overload set, and so lead back here.
        self.entities
            .allowed_arguments
            .insert(key.clone(), Match::Maybe);
        let mut verdict = self.satisfies(constraints);
        if let Some(result) = result
            && verdict != Match::No
        {
            let resolve = |this: &mut Self| {
                this.resolve_result(result, &signature.parameters, parameters, scope)
            };
            verdict = verdict.min(self.watching(resolve).1);
        }
        // What is unknown while a class is being completed may be known later.
        match verdict {
            Match::Maybe => self.entities.allowed_arguments.remove(&key),
            _ => self.entities.allowed_arguments.insert(key, verdict),
        };
        verdict
    }

    /// False if `definition` belongs to a different template than `declared`, although their
    /// parameter types are equal for this call. Such pairs usually differ in an `enable_if`.
    pub(super) fn may_define(
        &mut self,
        definition: FunctionId,
        declared: FunctionId,
        chosen: &Candidate,
    ) -> bool {
        let function = self.entities[definition];
        let Some(head) = function.head else {
            return true;
        };
        let scope = self.scopes.open(function.scope, ScopeKind::Parameters);
        let (fits, validity) = self.watching(|this| {
            this.bind_parameters(head, &chosen.arguments, scope);
            let mut pairs = head.parameters.iter().zip(chosen.arguments.iter());
            pairs.all(|(parameter, argument)| {
                this.fit_argument(parameter, argument.clone(), scope)
                    .is_some()
            })
        });
        fits && validity != Match::No
            && self.unwatched(|this| this.may_be_one_template(definition, declared))
            && {
                let own = Constraints {
                    head: Some(head),
                    signature: Some(&function.syntax.signature),
                    scope,
                    ..self.constraints_of(chosen)
                };
                self.order_constraints([own, self.constraints_of(chosen)])
                    .is_none_or(|it| it.is_eq())
            }
            && self.allows(
                Callee::Function(definition),
                &chosen.arguments,
                &chosen.parameters,
                scope,
            ) != Match::No
    }

    /// Deduces from a call's arguments. Also returns the type deduced for each `auto` parameter.
    fn deduce_call<G: Given>(
        &mut self,
        written: &'a [Parameter],
        operands: &[G],
        deduction: &mut Deduction<'a>,
        unconverted: &mut SmallVec<[usize; 4]>,
    ) -> (Match, Vec<Argument>) {
        let (mut result, mut autos) = (Match::Yes, Vec::new());
        for (position, parameter) in written.iter().enumerate() {
            let rest = operands.get(position..).unwrap_or_default();
            let mut found = Vec::new();
            let mut one = |this: &mut Self, index: usize, deduction: &mut Deduction<'a>| {
                let operand = &rest[index];
                let verdict = match operand.list() {
                    Some(_) => this.deduce_from_list(&parameter.ty, operand, deduction),
                    None => this.deduce_from_value(
                        &parameter.ty,
                        operand.ty(),
                        operand.is_lvalue(),
                        deduction,
                    ),
                };
                if std::mem::take(&mut deduction.matched_class)
                    && this.class_of(operand.ty()).is_some()
                {
                    unconverted.push(position + index);
                }
                found.push(Argument::Type(
                    deduction.auto.take().unwrap_or(Type::UNKNOWN),
                ));
                verdict
            };
            if parameter.pack {
                result = result.min(self.deduce_pack(
                    Node::Type(&parameter.ty),
                    rest.len(),
                    deduction,
                    one,
                ));
            } else if !rest.is_empty() {
                result = result.min(one(self, 0, deduction));
            }
            if parameter.ty.holds_auto() {
                autos.push(if parameter.pack {
                    Argument::Pack(found.into())
                } else {
                    found.pop().unwrap_or(Argument::Unknown)
                });
            }
        }
        (result, autos)
    }

    fn deduce_from_list<G: Given>(
        &mut self,
        pattern: &'a TypeExpr,
        list: &G,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        match (pattern.without_const_reference(), list.list()) {
            (TypeExpr::Named(name), Some([first, ..])) if name.last() == "initializer_list" => {
                let element = Argument::Type(self.types.decay(first.ty()));
                self.deduce_arguments(
                    name.last_arguments().unwrap_or_default(),
                    &[element],
                    deduction,
                )
            }
            (array @ TypeExpr::Array(..), Some(all @ [first, ..])) => {
                let element = self.types.decay(first.ty());
                let actual = self.types.array(element, Some(all.len() as u64));
                self.deduce(array, actual, deduction)
            }
            _ => Match::Yes,
        }
    }

    /// The parameter types, with packs expanded, and arrays and functions decayed to pointers.
    pub fn parameter_types(
        &mut self,
        written: &'a [Parameter],
        autos: &[Argument],
        scope: ScopeId,
    ) -> Vec<Type> {
        let mut autos = autos.iter();
        let mut types = Vec::with_capacity(written.len());
        for (position, parameter) in written.iter().enumerate() {
            let is_decltype = &mut |node| matches!(node, Node::Type(TypeExpr::Decltype(_)));
            if position > 0 && !parameter.pack && Node::Type(&parameter.ty).any(is_decltype) {
                let earlier = Vec::from_iter(types.iter().map(|&ty| self.as_parameter(ty)));
                types.push(self.resolve_result(
                    &parameter.ty,
                    &written[..position],
                    &earlier,
                    scope,
                ));
            } else if parameter.ty.holds_auto() {
                let deduced =
                    Argument::flatten(&[autos.next().cloned().unwrap_or(Argument::Unknown)]);
                types.extend(
                    deduced
                        .iter()
                        .map(|auto| self.resolve_with_auto(&parameter.ty, auto.ty(), scope)),
                );
            } else if parameter.pack {
                let scopes = self
                    .expansion_scopes(Node::Type(&parameter.ty), scope)
                    .unwrap_or_default();
                types.extend(
                    scopes
                        .into_iter()
                        .map(|scope| self.resolve_type(&parameter.ty, scope)),
                );
            } else {
                types.push(self.resolve_type(&parameter.ty, scope));
            }
        }
        types.iter_mut().for_each(|ty| *ty = self.as_parameter(*ty));
        types
    }

    fn as_parameter(&mut self, ty: Type) -> Type {
        match self.types.kind(ty) {
            TypeKind::Array(..) | TypeKind::Function(..) => self.types.decay(ty),
            _ => ty,
        }
    }

    /// Resolves a return type or a later parameter's type, which may name the parameters.
    pub fn resolve_result(
        &mut self,
        result: &'a TypeExpr,
        written: &'a [Parameter],
        parameters: &[Type],
        scope: ScopeId,
    ) -> Type {
        if !Node::Type(result).any(&mut |node| matches!(node, Node::Expr(_))) {
            return self.resolve_type(result, scope);
        }
        let scope = self.scopes.open(scope, ScopeKind::Parameters);
        self.host
            .declare_unknown_parameters(written, parameters, scope);
        self.resolve_type(result, scope)
    }
}

/// Whether substituting into a return type can rule a template out.
fn may_fail(result: &TypeExpr) -> bool {
    Node::Type(result).any(&mut |node| match node {
        Node::Name(name) => name.segments.len() > 1 || name.last_arguments().is_some(),
        Node::Type(ty) => matches!(ty, TypeExpr::Decltype(_)),
        _ => false,
    })
}
