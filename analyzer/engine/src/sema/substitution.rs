//! Makes a function a candidate for a call: deduces its arguments, and substitutes them.

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Parameter, Signature, TemplateHead, TypeExpr};

use super::deduce::{Deduction, Match, structure};
use super::entities::*;
use super::overload::{Candidate, Given, Rank};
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
        let mut deduction = Deduction::new(head, home);
        if operands.len() < required
            || operands.len() > written.len() && !open_ended
            || !deduction.give(explicit)
        {
            return None;
        }
        let (deduced, autos) = self.deduce_call(written, operands, &mut deduction);
        if deduced == Match::No {
            return None;
        }
        let (arguments, scope) = self.finish_deduction(deduction, deduced == Match::Maybe)?;
        let parameters = self.parameter_types(written, &autos, scope);
        let result = signature
            .result
            .as_ref()
            .filter(|result| head.is_some() && may_fail(result));
        let result = result.map(|result| self.resolve_result(result, written, &parameters, scope));
        if parameters.iter().chain(&result).any(|ty| ty.is_invalid())
            || operands.len() > parameters.len() && !signature.variadic
        {
            return None;
        }
        let mut ranks = Vec::with_capacity(operands.len() + 1);
        for (position, operand) in operands.iter().enumerate() {
            ranks.push(match parameters.get(position) {
                Some(&parameter) => self.rank(operand, parameter)?,
                None => Some(Rank::Ellipsis),
            });
        }
        let unnamed = head
            .iter()
            .flat_map(|head| &head.parameters)
            .zip(arguments.iter())
            .filter(|(parameter, _)| parameter.name.is_none());
        let certain = !head.is_some_and(|head| head.constrained)
            && !result.is_some_and(Type::is_unknown)
            && unnamed
                .into_iter()
                .all(|(_, argument)| !self.types.is_vague_argument(argument));
        let specificity = head.map_or(i64::MAX, |head| specificity(written, head));
        let arguments = if autos.is_empty() {
            arguments
        } else {
            arguments.iter().cloned().chain(autos).collect()
        };
        Some(Candidate {
            callee,
            arguments,
            parameters: parameters.into(),
            ranks,
            certain,
            specificity,
        })
    }

    /// Also gives what each `auto` parameter stood for.
    fn deduce_call<G: Given>(
        &mut self,
        written: &'a [Parameter],
        operands: &[G],
        deduction: &mut Deduction<'a>,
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
            _ => Match::Yes,
        }
    }

    /// With packs expanded, and arrays and functions as pointers.
    pub fn parameter_types(
        &mut self,
        written: &'a [Parameter],
        autos: &[Argument],
        scope: ScopeId,
    ) -> Vec<Type> {
        let mut autos = autos.iter();
        let mut types = Vec::with_capacity(written.len());
        for parameter in written {
            if parameter.ty.holds_auto() {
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
        for ty in &mut types {
            if matches!(
                self.types.kind(*ty),
                TypeKind::Array(..) | TypeKind::Function(..)
            ) {
                *ty = self.types.decay(*ty);
            }
        }
        types
    }

    /// A return type, which may name the parameters.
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
        Node::Name(name) => name
            .segments
            .iter()
            .any(|segment| segment.identifier.starts_with("enable_if")),
        Node::Type(ty) => matches!(ty, TypeExpr::Decltype(_)),
        _ => false,
    })
}

fn specificity(parameters: &[Parameter], head: &TemplateHead) -> i64 {
    let weight = |parameter: &Parameter| match parameter.pack {
        true => -1,
        false => 2 * structure(Node::Type(parameter.ty.without_const_reference()), head),
    };
    parameters.iter().map(weight).sum()
}
