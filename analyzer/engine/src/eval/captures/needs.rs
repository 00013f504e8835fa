//! Whether an operand or argument is odr-used, judging by what it is passed to.

use syclcheck_front::syntax::ast::*;

use super::walker::{Need, Walker};
use crate::library::{self, Class, Function, Kind};
use crate::machine::value::Operand;
use crate::sema::entities::{Callee, Entity, FunctionId};
use crate::sema::overload::Resolution;
use crate::sema::types::{Type, TypeKind};

impl<'a> Walker<'_, 'a> {
    pub(super) fn as_subscript(&mut self, object: &'a Expr) -> Need {
        let ty = self.type_of(object);
        match self.evaluator.sema.class_of(ty).map(|class| {
            self.evaluator
                .sema()
                .find_in_class(class, "operator[]".into())
        }) {
            Some(Entity::Functions(all)) => self.by_declarations(&all, 0),
            _ if ty.is_unknown() => Need::Unknown,
            _ => Need::Value,
        }
    }

    /// The need of an argument, if all overloads agree on whether its parameter is a reference.
    fn by_declarations(&mut self, functions: &[FunctionId], position: usize) -> Need {
        let parameter = |&id: &FunctionId| {
            let parameters = &self.evaluator.sema.entities[id].syntax.signature.parameters;
            parameters
                .get(position)
                .or(parameters.last().filter(|last| last.pack))
        };
        let needs: Vec<Need> = functions
            .iter()
            .filter_map(parameter)
            .map(|parameter| need_of(&parameter.ty))
            .collect();
        needs
            .iter()
            .copied()
            .reduce(|a, b| if a == b { a } else { Need::Unknown })
            .unwrap_or(Need::Unknown)
    }

    pub(super) fn as_initializer(&mut self, ty: Type, values: &'a [Expr], position: usize) -> Need {
        if let Some(body) = self.evaluator.sema().body_of(ty) {
            return match body.constructors.is_empty() {
                true if self.evaluator.sema().is_plain_data(ty) => self.as_member_of(ty, values),
                true => Need::Unknown,
                false => self.by_resolution(&body.constructors, None, values, position),
            };
        }
        match self.evaluator.sema.types.kind(ty) {
            TypeKind::Reference(_) | TypeKind::RvalueReference(_) => Need::Object,
            TypeKind::Array(element, _) => self.as_initializer(*element, values, position),
            &TypeKind::Library(item, _) => self.constructing(item, ty, values),
            _ if self.evaluator.sema.is_scalar(ty) => Need::Value,
            _ => Need::Unknown,
        }
    }

    pub(super) fn as_converted(&mut self, to: Type, value: &'a Expr) -> Need {
        match self.evaluator.sema.types.library_item(to) {
            Some(item) => self.constructing(item, to, std::slice::from_ref(value)),
            None => self.as_initializer(to, &[], 0),
        }
    }

    /// The need of an argument of `name(values)`.
    pub(super) fn as_named_argument(
        &mut self,
        name: &'a Name,
        values: &'a [Expr],
        position: usize,
    ) -> Need {
        let scope = self.evaluator.scope;
        match self.evaluator.sema().lookup(name, scope) {
            Entity::Library(item, _) if let Kind::Function(function) = item.kind => {
                function_need(function, item.is_sycl())
            }
            entity @ Entity::Library(item, _) if matches!(item.kind, Kind::Class(_)) => {
                // A class without written template arguments may deduce them.
                let ty = match name.last_arguments() {
                    Some(_) => self.evaluator.sema().named_type(entity, name, scope),
                    None => Type::UNKNOWN,
                };
                self.constructing(item, ty, values)
            }
            Entity::Functions(all) => self.by_resolution(&all, Some(name), values, position),
            Entity::LibraryMember(ty, _)
                if self.evaluator.sema.types.library_class(ty) == Some(Class::Pipe) =>
            {
                Need::Object
            }
            entity if entity.is_type() => {
                let ty = self.evaluator.sema().named_type(entity, name, scope);
                self.as_initializer(ty, values, position)
            }
            entity if entity.is_value() => {
                let ty = self.evaluator.evaluate_name(name).ty;
                match self.evaluator.sema.types.kind(ty) {
                    &TypeKind::Closure(id) => {
                        let (_, signature, _) =
                            self.evaluator.sema.callee_parts(Callee::Closure(id));
                        signature
                            .parameters
                            .get(position)
                            .map_or(Need::Unknown, |parameter| need_of(&parameter.ty))
                    }
                    _ => match self.evaluator.sema().find_in_type(ty, "operator()".into()) {
                        Entity::Functions(all) => self.by_declarations(&all, position),
                        _ => Need::Unknown,
                    },
                }
            }
            _ => match library::find("sycl", name.last().as_str()).map(|item| item.kind) {
                Some(Kind::Function(function)) if name.segments.len() == 1 => {
                    function_need(function, true)
                }
                _ => Need::Unknown,
            },
        }
    }

    pub(super) fn as_method_argument(
        &mut self,
        owner: Type,
        name: &'a Name,
        values: &'a [Expr],
        position: usize,
    ) -> Need {
        match (
            self.evaluator.sema().find_in_type(owner, name.last()),
            self.evaluator.sema.types.library_class(owner),
        ) {
            (Entity::Functions(all), _) => self.by_resolution(&all, Some(name), values, position),
            (_, Some(Class::Reducer)) => Need::Object,
            // The coordinates are taken by reference.
            (_, Some(Class::Accessor)) if matches!(name.last().as_str(), "read" | "write") => {
                Need::Object
            }
            (_, Some(Class::SubGroup)) if name.last() == "store" => Need::Unknown,
            (_, Some(Class::Array)) if name.last() == "fill" => Need::Object,
            (_, Some(Class::Opaque | Class::Inert | Class::ExactWidth) | None) => Need::Unknown,
            _ => Need::Value,
        }
    }

    fn by_resolution(
        &mut self,
        functions: &[FunctionId],
        name: Option<&'a Name>,
        values: &'a [Expr],
        position: usize,
    ) -> Need {
        let is_template_copy = self.by_declarations(functions, position) == Need::Value
            && functions.len() == 1
            && self.evaluator.sema.entities[functions[0]].head.is_some();
        if is_template_copy && !self.may_be_float(&values[position]) {
            return Need::Value;
        }
        let scope = self.evaluator.scope;
        let operands: Vec<Operand> = values
            .iter()
            .map(|value| self.evaluator.unevaluated(value, scope))
            .collect();
        let explicit = name
            .and_then(Name::last_arguments)
            .map(|written| self.evaluator.sema().resolve_arguments(written, scope));
        let Resolution::Chosen(chosen) =
            self.evaluator
                .sema()
                .resolve_overload(functions, explicit.as_deref(), None, &operands)
        else {
            return self.by_declarations(functions, position);
        };
        let (Some(&parameter), Some(operand)) =
            (chosen.parameters.get(position), operands.get(position))
        else {
            return Need::Value;
        };
        let referee = self.evaluator.sema.types.referee(parameter).unqualified();
        match self.evaluator.sema.types.is_reference(parameter) {
            true if referee == operand.ty.unqualified() => Need::Object,
            _ if is_template_copy && !self.holds_half(referee) => Need::Value,
            // The reference binds to a converted copy.
            _ => self.as_converted(referee, &values[position]),
        }
    }
}

pub(super) fn need_of(parameter: &TypeExpr) -> Need {
    if matches!(
        parameter,
        TypeExpr::Reference(_) | TypeExpr::RvalueReference(_)
    ) {
        Need::Object
    } else {
        Need::Value
    }
}

fn function_need(function: Function, is_sycl: bool) -> Need {
    match function {
        Function::Described(description) if description.takes_references => Need::Object,
        Function::Described(_)
        | Function::Print(_)
        | Function::Assert
        | Function::CopyBytes
        | Function::SetBytes => Need::Value,
        Function::Minimum | Function::Maximum if is_sycl => Need::Value,
        Function::Minimum | Function::Maximum | Function::MakeTuple | Function::Get => Need::Object,
        _ => Need::Unknown,
    }
}
