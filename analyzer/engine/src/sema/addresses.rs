//! Functions that are named without a call, and addresses as template arguments.

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::TypeExpr;

use super::deduce::Deduction;
use super::entities::{Callee, FunctionId, InstanceId};
use super::overload::{Resolution, Typed};
use super::scope::ScopeId;
use super::types::{Argument, Referent, Type, TypeKind};
use super::{Constants, Sema};

impl Referent {
    /// Whether both are one entity. None while an overload is still to be chosen.
    pub(super) fn same(&self, other: &Referent) -> Option<bool> {
        let is_open = |it: &Referent| matches!(it, Referent::Overloads(..));
        (!is_open(self) && !is_open(other)).then(|| self == other)
    }
}

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The function that a name denotes in any context: its only overload, with nothing to deduce.
    pub fn only_function(
        &mut self,
        all: &[FunctionId],
        explicit: Option<&[Argument]>,
    ) -> Option<InstanceId> {
        let is_meant = |id: &&FunctionId| {
            let head = self.entities[**id].head;
            head.map_or(explicit.is_none(), |head| !head.parameters.is_empty())
        };
        let meant: Vec<FunctionId> = all.iter().filter(is_meant).copied().collect();
        let mut only = None;
        for id in meant {
            let parameters = self.settled_parameters(id, explicit.unwrap_or_default())?;
            let instance = self.function_taking(&[id], explicit, &parameters)?;
            if *only.get_or_insert(instance) != instance {
                return None;
            }
        }
        only
    }

    /// The function's parameter types. None if a template argument is left to deduce.
    fn settled_parameters(&mut self, id: FunctionId, explicit: &[Argument]) -> Option<Vec<Type>> {
        let (head, signature, home) = self.callee_parts(Callee::Function(id));
        let mut deduction = Deduction::new(head, home);
        let mut parameters = signature.parameters.iter();
        if !deduction.give(explicit) || parameters.any(|it| deduction.depends(Node::Type(&it.ty))) {
            return None;
        }
        let (_, scope) = self.finish_deduction(deduction, false)?;
        Some(self.parameter_types(&signature.parameters, &[], scope))
    }

    /// The overload that matches `target`: a function type, or a pointer or reference to one.
    pub fn function_of_type(
        &mut self,
        all: &[FunctionId],
        explicit: Option<&[Argument]>,
        target: Type,
    ) -> Option<InstanceId> {
        let pointer = self.types.decay(target);
        match self.types.kind(self.types.element(pointer)).clone() {
            TypeKind::Function(_, parameters, _) => {
                self.function_taking(all, explicit, &parameters)
            }
            _ => None,
        }
        .or_else(|| self.only_function(all, explicit))
    }

    /// The overload with exactly these parameters.
    pub fn function_taking(
        &mut self,
        all: &[FunctionId],
        explicit: Option<&[Argument]>,
        parameters: &[Type],
    ) -> Option<InstanceId> {
        let fitting = |&ty: &Type| Typed {
            ty: self.types.referee(ty),
            is_lvalue: matches!(self.types.kind(ty), TypeKind::Reference(_)),
            may_convert: false,
        };
        let operands: Vec<_> = parameters.iter().map(fitting).collect();
        let takes_them = |&id: &FunctionId| {
            let callee = Callee::Function(id);
            let candidate = self.candidate(callee, explicit.unwrap_or_default(), &operands);
            candidate.is_some_and(|it| {
                it.parameters.len() == parameters.len()
                    && it.parameters.iter().zip(parameters).all(|(own, wanted)| {
                        self.types.same(own.unqualified(), wanted.unqualified()) != Some(false)
                    })
            })
        };
        let matching: Vec<_> = all.iter().copied().filter(takes_them).collect();
        match self.resolve_overload(&matching, explicit, None, &operands) {
            Resolution::Chosen(chosen) => Some(self.instance_of(&chosen)),
            _ => None,
        }
    }

    /// The argument for a non-type parameter of the written type. `given` is a reference if a
    /// variable is named without `&`.
    pub(super) fn fit_address(
        &mut self,
        written: &'a TypeExpr,
        given: Type,
        referent: Referent,
        scope: ScopeId,
    ) -> Option<Argument> {
        let is_reference = matches!(written, TypeExpr::Reference(_));
        let deduced = match written {
            _ if is_reference && matches!(referent, Referent::Overloads(..)) => {
                self.types.element(given)
            }
            _ if is_reference => self.types.referee(given),
            TypeExpr::Pointer(_) => {
                let pointer = self.types.decay(given);
                self.types.element(pointer)
            }
            _ => self.types.decay(given),
        };
        let ty = self.resolve_with_auto(written, deduced, scope);
        if ty.is_invalid() || ty.builtin().is_some() && !self.types.is_reference(given) {
            return None;
        }
        let ty = match self.types.kind(ty) {
            TypeKind::Function(..) | TypeKind::Array(..) => self.types.decay(ty),
            _ => ty.unqualified(),
        };
        let referent = match referent {
            Referent::Overloads(all, explicit) => self
                .function_of_type(&all, explicit.as_deref(), ty)
                .filter(|&it| !self.has_vague_arguments(it))
                .map(Referent::Function),
            // What is passed is the variable's value, which is not known.
            Referent::Variable(_)
                if self.types.is_reference(given)
                    && !self.types.is_reference(ty)
                    && !matches!(
                        self.types.kind(self.types.referee(given)),
                        TypeKind::Array(..)
                    ) =>
            {
                None
            }
            other => Some(other),
        };
        if let Some(Referent::Function(instance)) = referent {
            self.host.note_address_taken(instance);
        }
        Some(referent.map_or(Argument::Unknown, |it| Argument::Address(ty, it)))
    }

    /// Whether the instance has unknown arguments, and so may represent several instantiations.
    pub fn has_vague_arguments(&self, instance: InstanceId) -> bool {
        let instance = &self.entities[instance];
        let mut arguments = instance.arguments.iter();
        arguments.any(|it| self.types.is_vague_argument(it))
            || self.is_vague_scope(self.callee_parts(instance.callee).2)
    }
}
