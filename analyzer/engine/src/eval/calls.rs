//! Resolves and evaluates calls.

pub(super) mod function_objects;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Arguments, Expr, ExprKind, Name, Symbol};
use syclcheck_graph::Event;

use super::instantiation::implicit;
use super::unlisted::hidden_calls;
use super::{Evaluator, categories, result_types};
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::Execution;
use crate::machine::value::{Operand, Place, Value};
use crate::models::{CallSite, Concrete};
use crate::sema::deduce::Match;
use crate::sema::entities::{Callee, Entity, FunctionId};
use crate::sema::overload::{Resolution, Typed};
use crate::sema::types::{Argument, Type, TypeKind};

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate_call(
        &mut self,
        callee: &'a Expr,
        arguments: &'a Arguments,
        span: Span,
    ) -> Operand {
        let site = CallSite::new(span, arguments);
        match &callee.kind {
            ExprKind::Name(name) => self.call_name(name, arguments, site),
            ExprKind::Member {
                object,
                arrow,
                name,
            } => {
                let owner = self.member_owner(object, *arrow);
                let head = Some(object.span).filter(|_| !arrow);
                let site = CallSite {
                    head,
                    template_arguments: name.last_arguments().unwrap_or_default(),
                    dispatches: name.segments.len() == 1,
                    ..site
                };
                let (explicit, operands) = (
                    self.explicit_arguments(name),
                    self.evaluate_all(&arguments.values),
                );
                let entity = self.member_entity(owner.ty, name);
                let is_other = match self.sema.types.library_class(owner.ty) {
                    Some(class) => !matches!(class, Class::Queue | Class::Handler),
                    None => matches!(entity, Entity::Functions(_) | Entity::Field(..)),
                };
                self.count_call(span, is_other, &operands);
                match entity {
                    entity @ (Entity::Field(..) | Entity::Static(_)) => {
                        let member = self.member_operand(&owner, entity, name);
                        self.call_object(&member, &operands, &site)
                    }
                    Entity::Functions(all) => self.call_functions(
                        &all,
                        explicit.as_deref(),
                        Some(&owner),
                        &operands,
                        &site,
                    ),
                    Entity::Missing if self.sema.is_watching() => {
                        Operand::of_type(Type::INVALID, span)
                    }
                    _ => {
                        self.call_method(&owner, name.last(), explicit.as_deref(), &operands, &site)
                    }
                }
            }
            _ => {
                let (object, operands) =
                    (self.evaluate(callee), self.evaluate_all(&arguments.values));
                self.call_object(&object, &operands, &site)
            }
        }
    }

    fn call_name(
        &mut self,
        name: &'a Name,
        arguments: &'a Arguments,
        site: CallSite<'a>,
    ) -> Operand {
        let site = CallSite {
            template_arguments: name.last_arguments().unwrap_or_default(),
            dispatches: name.segments.len() == 1,
            ..site
        };
        let entity = self.lookup(name);
        if matches!(entity, Entity::Unknown)
            && let Some(answer) = result_types::of_builtin_trait(self, name, arguments)
        {
            return answer;
        }
        if entity.is_type() {
            let template = self.sema.bare_template(&entity, name);
            let ty = if template.is_some() {
                Type::UNKNOWN
            } else {
                self.named_type(entity, name)
            };
            let operands = self.evaluate_all(&arguments.values);
            let Some(template) = template else {
                self.judge_construction(ty, &operands);
                return self.construct_temporary(ty, &operands, &site);
            };
            let (ty, value) = self.construct_deduced(template, &operands, &site);
            return self.machine().temporary(ty, value, site.span);
        }
        if matches!(
            entity,
            Entity::Local(_)
                | Entity::Static(_)
                | Entity::Field(..)
                | Entity::Constant(..)
                | Entity::Address(..)
        ) {
            let (object, operands) = (
                self.entity_operand(entity, name),
                self.evaluate_all(&arguments.values),
            );
            return self.call_object(&object, &operands, &site);
        }
        let (explicit, operands) = (
            self.explicit_arguments(name),
            self.evaluate_all(&arguments.values),
        );
        let explicit = explicit.as_deref();
        if matches!(entity, Entity::Unknown) {
            let path = name.segments.iter().rev().map(|it| it.identifier);
            if let Some(result) = self.call_described(path, explicit, &operands, &site) {
                return result;
            }
            self.skip_if_unread_macro(name);
        }
        let functions = self.callable_functions(&entity, name, &operands);
        let this = self.frame.this.clone();
        let callees = functions.iter().copied().map(Callee::Function);
        let seen = categories::as_written(self, callees, &operands, &site);
        let resolution = self.sema().resolve_overload(
            &functions,
            explicit,
            this.as_ref().map(|this| this.ty),
            &seen,
        );
        let fallback = self.library_callee(&entity, name, &operands);
        let is_own = match &resolution {
            Resolution::Chosen(chosen) => {
                fallback.is_none() || chosen.is_plausible_beside_library()
            }
            _ => fallback.is_none() && !functions.is_empty(),
        };
        self.count_call(site.span, is_own, &operands);
        if self.sema.is_watching()
            && matches!(resolution, Resolution::NoneViable)
            && fallback.is_none()
            && self.has_no_other_callee(&entity, name, &operands)
        {
            self.sema.judge(Match::No);
            return Operand::of_type(Type::INVALID, site.span);
        }
        let library_name = match (&entity, fallback) {
            _ if is_own => None,
            (_, Some(item)) if item.is_sycl() => Some("sycl"),
            _ if name.segments.len() == 2 && name.first().is_some_and(|it| it == "std") => {
                Some("std")
            }
            (_, Some(item)) => Some(item.namespace),
            (Entity::Unknown, None) if name.segments.len() == 1 => Some(""),
            _ => None,
        };
        let result = match (resolution, fallback, entity) {
            (Resolution::Ambiguous, Some(item), _)
                if self.needs_class_conversion(&functions, explicit, &operands) =>
            {
                self.models().call_library(item, explicit, &operands, &site)
            }
            (Resolution::NoneViable, None, Entity::Unknown) if self.is_in_oneapi(name) => {
                (self.models()).call_undescribed(&name.last(), &operands, site.span)
            }
            (Resolution::NoneViable, None, Entity::Unknown)
                if self.is_in_unread_namespace(name) =>
            {
                self.machine.emit(Event::UnseenWork, site.span);
                self.unknown_call(&name.last(), &operands, Type::UNKNOWN, site.span)
            }
            (Resolution::Chosen(chosen), Some(item), _)
                if !chosen.is_plausible_beside_library() =>
            {
                self.models().call_library(item, explicit, &operands, &site)
            }
            (Resolution::NoneViable, Some(item), _) => {
                self.models().call_library(item, explicit, &operands, &site)
            }
            (Resolution::NoneViable, _, Entity::LibraryMember(ty, member)) => {
                let result = self
                    .models()
                    .call_library_static(ty, member, &operands, &site);
                result_types::of_method(self, (ty, &member), &[], &operands, result)
            }
            (Resolution::NoneViable, _, Entity::UnlistedLibrary) => {
                self.call_unlisted(name.last(), &operands, site.span)
            }
            (Resolution::NoneViable, _, Entity::Missing) => {
                Operand::of_type(Type::INVALID, site.span)
            }
            (Resolution::NoneViable, ..) if !functions.is_empty() => {
                self.call_functions(&functions, explicit, this.as_ref(), &operands, &site)
            }
            (resolution, ..) => {
                self.call_resolved(resolution, name.last(), this.as_ref(), &operands, &site)
            }
        };
        match library_name {
            Some(namespace) => {
                let (callee, explicit) = (
                    (namespace, name.last().as_str()),
                    explicit.unwrap_or_default(),
                );
                if namespace == "std" {
                    hidden_calls::note_members(self, callee.1, explicit, &operands, site.span);
                }
                result_types::of_function(self, callee, explicit, &operands, result)
            }
            None => result,
        }
    }

    /// Reports a call to the census. `is_other` says that its callee is known, and is not a
    /// command.
    fn count_call(&mut self, span: Span, is_other: bool, operands: &[Operand]) {
        let is_live = self.machine.mode.is_live() && !self.machine.path.dead;
        self.census.note_call(span, is_live, is_other);
        if let [_, owner, ..] = operands
            && is_live
            && self.census.is_free(span)
        {
            let is_known = match (self.sema.types.library_class(owner.ty), owner.as_place()) {
                (Some(Class::Queue), Some(place)) => {
                    let value = self.machine().value_at(&place, owner.ty, span);
                    matches!(value, Value::Queue(_))
                }
                (class, _) => class.is_some(),
            };
            if is_known {
                self.census.note_known_queue(span);
            }
        }
    }

    /// Whether none of the functions takes the operands without a user-defined conversion.
    fn needs_class_conversion(
        &mut self,
        functions: &[FunctionId],
        explicit: Option<&[Argument]>,
        operands: &[Operand],
    ) -> bool {
        let strict = Vec::from_iter(operands.iter().map(Typed::unconverted));
        matches!(
            self.sema()
                .resolve_overload(functions, explicit, None, &strict),
            Resolution::NoneViable
        )
    }

    /// For transfer plans: whether an undeclared name can only belong to the C, C++ or system
    /// library.
    fn leaves_only_the_system(&self) -> bool {
        let planning = &self.machine.planning;
        planning.is_on && !planning.has_device_kit && !self.misses_headers
    }

    /// Whether a method of an object of unknown type certainly does no SYCL work.
    pub(super) fn is_host_method(&mut self, name: Symbol, operands: &[Operand]) -> bool {
        self.leaves_only_the_system()
            && !self.may_work(&[name])
            && !["memcpy", "copy"].iter().any(|it| name.contains(it))
            && !name.is_empty()
            && Concrete::of(self).is_some_and(|mut it| !it.hands_over_sycl(operands))
    }

    /// Whether constructing an object of unknown type certainly does no SYCL work.
    pub(super) fn is_host_construction(&mut self, operands: &[Operand]) -> bool {
        let mut classes = self.sema.entities.templates.iter();
        self.leaves_only_the_system()
            && (operands.is_empty() || !classes.any(|it| self.may_work(it.name.as_slice())))
            && Concrete::of(self).is_some_and(|mut it| !it.hands_over_sycl(operands))
    }

    /// Calls a SYCL or standard function that no table lists.
    fn call_unlisted(&mut self, name: Symbol, operands: &[Operand], span: Span) -> Operand {
        if let Some(mut concrete) = Concrete::of(self) {
            if let Some(result) = concrete.call(&name, operands, span) {
                return result;
            }
            if concrete.is_given_a_queue(operands) {
                concrete.emit(Event::UnseenWork, span);
            }
        }
        self.models().decline(&name, operands, span)
    }

    fn call_undeclared(&mut self, name: Symbol, operands: &[Operand], span: Span) -> Operand {
        let is_closed = self.has_read_all(&name) && !self.machine.planning.has_device_kit;
        if let Some(mut concrete) = Concrete::of(self)
            && let Some(result) = concrete.call_undeclared(&name, is_closed, operands, span)
        {
            return result;
        }
        self.machine.blind_spots.has_unread_name |= self.misses_headers;
        // Only a system header can declare this name, so it is a C function unless it is one of
        // these.
        if self.has_read_all(&name)
            && !super::unseen::is_macro_like(&name)
            && !matches!(
                &*name,
                "advance" | "exchange" | "ref" | "align" | "bind" | "swap"
            )
        {
            return self.models().call_undescribed(&name, operands, span);
        }
        self.machine.emit(Event::UnseenWork, span);
        self.unknown_call(&name, operands, Type::UNKNOWN, span)
    }

    pub fn call_functions(
        &mut self,
        functions: &[FunctionId],
        explicit: Option<&[Argument]>,
        object: Option<&Operand>,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let receiver = object.map(|object| self.sema().object_type(object));
        let callees = functions.iter().copied().map(Callee::Function);
        let seen = categories::as_written(self, callees, operands, site);
        let resolution = match self
            .sema()
            .resolve_overload(functions, explicit, receiver, &seen)
        {
            Resolution::NoneViable
                if !self.machine.mode.is_unevaluated()
                    || self.machine.mode.probing && !self.sema.is_watching() =>
            {
                self.sema()
                    .only_possibility(functions, explicit, operands)
                    .map_or(Resolution::NoneViable, Resolution::Chosen)
            }
            // A member's name has no other candidates, so substitution fails.
            Resolution::NoneViable
                if functions
                    .iter()
                    .all(|&id| self.sema.entities[id].class.is_some()) =>
            {
                return Operand::of_type(Type::INVALID, site.span);
            }
            resolution => resolution,
        };
        let name = functions
            .first()
            .map(|&id| self.sema.entities[id].syntax.name.last())
            .unwrap_or_default();
        self.call_resolved(resolution, name, object, operands, site)
    }

    pub fn call_resolved(
        &mut self,
        resolution: Resolution,
        name: Symbol,
        object: Option<&Operand>,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let Resolution::Chosen(chosen) = resolution else {
            self.note_unknown_callee(name, operands, site.span);
            let is_declared = matches!(resolution, Resolution::Ambiguous)
                || self.sema.entities.has_function_named(name);
            if !is_declared {
                return self.call_undeclared(name, operands, site.span);
            }
            self.note_unresolved(name, site.span);
            let all = [object.cloned().as_slice(), operands].concat();
            return self.unknown_call(&name, &all, Type::UNKNOWN, site.span);
        };
        if let (Callee::Function(id), Some(receiver), true) =
            (chosen.callee, object, site.dispatches)
            && let Some((whole, overrides)) = self.overrides(id, receiver)
        {
            // The default arguments are those of the function that the call names.
            let operands = &*self.with_default_arguments(&chosen, operands);
            return match self
                .sema()
                .resolve_overload(&overrides, None, Some(whole.ty), operands)
            {
                Resolution::Chosen(overriding) => {
                    self.invoke(&overriding, Some(&whole), None, operands, site.span)
                }
                _ => {
                    self.note_unfollowed(&[name], site.span);
                    let instance = self.sema().instance_of(&chosen);
                    self.note_call(instance, false);
                    let result = self.declared_result(instance).unwrap_or(Type::UNKNOWN);
                    self.unknown_call("", &[&[whole], operands].concat(), result, site.span)
                }
            };
        }
        self.invoke(&chosen, object, None, operands, site.span)
    }

    /// Notes a call to one of the program's functions whose overload resolution failed.
    fn note_unresolved(&mut self, name: Symbol, span: Span) {
        if self.machine.mode.probing || self.machine.mode.is_unevaluated() {
            return;
        }
        self.agenda.unresolved.insert(name);
        self.note_unfollowed(&[name], span);
        if self.machine.mode.is_live() && self.machine.command.is_none() {
            let reason = "this call could not be resolved, \
                so what it is given counts as unknown";
            self.note_skipped(span, reason);
        }
    }

    /// `object.name(operands)`.
    pub fn call_method(
        &mut self,
        object: &Operand,
        name: Symbol,
        explicit: Option<&[Argument]>,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        if let Some(class) = self.sema.types.library_class(object.ty) {
            if name == "operator()"
                && let Some(result) =
                    function_objects::call_standard(self, object.ty, operands, site.span)
            {
                return result;
            }
            if matches!(name.as_str(), "assign" | "fill" | "swap") {
                hidden_calls::note_operators(self, std::slice::from_ref(object), site.span);
            }
            let explicit = explicit.unwrap_or_default();
            let result =
                (self.models()).call_library_method(class, object, name, explicit, operands, site);
            return result_types::of_method(self, (object.ty, &name), explicit, operands, result);
        }
        match (self.sema().find_in_type(object.ty, name), name.as_str()) {
            (Entity::Functions(all), _) => {
                self.call_functions(&all, explicit, Some(object), operands, site)
            }
            (_, "operator()") => {
                self.call_object_with(object, explicit.unwrap_or_default(), operands, site)
            }
            _ if self.machine.is_inert(object)
                && operands.iter().all(|it| self.sema.is_scalar(it.ty)) =>
            {
                self.models().call_on_inert(&name, operands, site.span)
            }
            (Entity::Missing, _) if self.machine.mode.is_unevaluated() => {
                Operand::of_type(Type::INVALID, site.span)
            }
            _ => match self.models().library_receiver(object, name, operands) {
                Some(receiver) => self.call_method(&receiver, name, explicit, operands, site),
                None => {
                    self.note_unknown_callee(name, operands, site.span);
                    if !self.machine.is_inert(object) && !self.is_host_method(name, operands) {
                        self.machine.emit(Event::UnseenWork, site.span);
                    }
                    self.unknown_call(
                        "",
                        &[std::slice::from_ref(object), operands].concat(),
                        Type::UNKNOWN,
                        site.span,
                    )
                }
            },
        }
    }

    /// `object(operands)`.
    pub fn call_object(
        &mut self,
        object: &Operand,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let result = self.call_object_with(object, &[], operands, site);
        result_types::of_method(self, (object.ty, "operator()"), &[], operands, result)
    }

    /// `explicit` holds the template arguments for a lambda.
    fn call_object_with(
        &mut self,
        object: &Operand,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        if let Some(class) = self.sema.class_of(object.ty) {
            if let Entity::Functions(all) = self.sema().find_in_class(class, "operator()".into()) {
                return self.call_functions(&all, None, Some(object), operands, site);
            }
            if let Some(result) = function_objects::call_overloaded(self, object, operands, site) {
                return result;
            }
            self.note_unknown_callee(Symbol::default(), std::slice::from_ref(object), site.span);
        }
        if self.sema.is_watching()
            && !self.sema.types.is_pointer(object.ty)
            && !matches!(self.sema.types.kind(object.ty), TypeKind::Function(..))
            && self.sema().is_self_contained(object.ty)
        {
            self.sema.judge(Match::No);
        }
        let (value, closure_type) = (
            self.machine().peek(object),
            self.sema.types.kind(object.ty).clone(),
        );
        match value {
            Value::Closure(closure) => {
                let callee = Callee::Closure(closure.id);
                let seen = categories::as_written(self, std::iter::once(callee), operands, site);
                if let Some(chosen) = self.sema().candidate(callee, explicit, &seen) {
                    return self.invoke(&chosen, None, Some(&closure), operands, site.span);
                }
                if operands
                    .iter()
                    .all(|it| self.sema.types.library_item(it.ty).is_none())
                {
                    self.sema.judge(Match::No);
                }
            }
            Value::Functions(all, explicit) => {
                self.close_names_in(object.span);
                return self.call_functions(&all, explicit.as_deref(), None, operands, site);
            }
            Value::Wrapped(cell) => {
                return self.call_object(
                    &Operand::place(self.machine.store[cell].ty, Place::Cell(cell), object.span),
                    operands,
                    site,
                );
            }
            _ if self
                .sema
                .types
                .library_class(object.ty)
                .is_some_and(|class| class != Class::Function) =>
            {
                return self.call_method(object, "operator()".into(), None, operands, site);
            }
            // The closure's captures are unknown, but the kernels that it launches are still
            // compiled.
            _ if matches!(closure_type, TypeKind::Closure(_)) && self.machine.mode.is_live() => {
                let unknown = Operand::of_type(object.ty, object.span);
                let result = self.machine().sandbox(Execution::Dead, |this| {
                    this.call_object_with(&unknown, explicit, operands, site).ty
                });
                self.note_unfollowed(&["submit".into()], site.span);
                return self.unknown_call("", operands, result, site.span);
            }
            _ if object.ty.is_unknown() => {
                self.note_unknown_callee("operator()".into(), operands, site.span)
            }
            _ => {}
        }
        let function = self.sema.types.kind(self.sema.types.element(object.ty));
        if let TypeKind::Function(_, parameters, _) = function.clone()
            && self.sema.is_watching()
        {
            let fits = |(operand, &ty)| self.sema().conversion_validity(operand, ty);
            let verdict = match parameters.len() == operands.len() {
                true => operands.iter().zip(parameters.iter()).map(fits).min(),
                false => Some(Match::No),
            };
            self.sema.judge(verdict.unwrap_or(Match::Yes));
        }
        implicit::note_argument_conversions(self, object.ty, operands);
        let result = match *self.sema.types.kind(self.sema.types.element(object.ty)) {
            TypeKind::Function(result, ..) => result,
            _ => Type::UNKNOWN,
        };
        self.unknown_call(
            "",
            &[std::slice::from_ref(object), operands].concat(),
            result,
            site.span,
        )
    }
}
